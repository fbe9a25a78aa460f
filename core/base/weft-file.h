/* A data file of a trace. Any number may exist: descriptors are opened on demand and shared out of
 * one bounded pool. Any thread may call these functions. */
#pragma once

#include <glib.h>

typedef struct
{
  char *path;
  char *name;   /* for messages: UTF-8, and within the archive if it came from one */
  guint64 size; /* bytes, when it was opened */
  gint64 modified_ns;
  gint64 changed_ns; /* unlike the modification time, it cannot be set back */
  guint64 device;
  guint64 inode;

  /* Private. */
  guint8 head[128]; /* its first bytes, as far as it had any */
  int fd;
  guint readers;
  GList idle_link;
} WeftFile;

/* Fails unless `path` is a regular file that can be read. */
WeftFile *weft_file_new (const char *path, const char *name, GError **error);
WeftFile *weft_file_ref (WeftFile *self);
void weft_file_unref (WeftFile *self);

/* Whether it is `earlier` at a later time: the same file wherever it is now, or a copy that starts
 * alike and has taken its place, as rsync makes. */
gboolean weft_file_continues (const WeftFile *self, const WeftFile *earlier);

/* Returns the bytes read: fewer than `length` at the end of the file, and after an I/O error or if
 * the file was replaced or removed. */
gsize weft_file_read (WeftFile *self, guint64 offset, void *buffer, gsize length);

/* Like pread(), but goes on after a partial read. */
gsize weft_read_at (int fd, guint64 offset, void *buffer, gsize length);
/* Likewise for pwrite(). Sets errno if it fails. */
gboolean weft_write_at (int fd, guint64 offset, const void *bytes, gsize length);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftFile, weft_file_unref)
