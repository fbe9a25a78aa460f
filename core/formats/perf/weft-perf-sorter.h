/* Puts the events of each stream in time order, in bounded memory, through a file. Events of equal
 * time keep their order. For one thread at a time. */
#pragma once

#include <gio/gio.h>

/* Precedes each event's fields, in this machine's byte order and without alignment. */
typedef struct
{
  guint64 time;
  guint32 id;
  guint32 size; /* of the fields */
} WeftPerfHead;

/* The id of a head that stands for no event: some may be missing after it. It ends its block. */
#define WEFT_PERF_GAP G_MAXUINT32

/* Events that follow one another in the file. */
typedef struct
{
  guint64 offset;
  guint64 first_time;
  guint64 last_time;
  guint32 size;
  guint32 checksum;
  gboolean has_gap;
} WeftPerfBlock;

typedef struct _WeftPerfSorter WeftPerfSorter;

/* Writes to the empty file `fd`, which stays the caller's, whenever it holds `max_bytes`. */
WeftPerfSorter *weft_perf_sorter_new (int fd, gsize max_bytes);
void weft_perf_sorter_free (WeftPerfSorter *self);

/* Streams are small numbers. Does nothing once the file has failed. */
void
weft_perf_sorter_add (WeftPerfSorter *self, guint stream, WeftPerfHead head, const guint8 *fields);
/* For each stream up to the highest, an array of its WeftPerfBlock in order. */
GPtrArray *
weft_perf_sorter_finish (WeftPerfSorter *self, GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftPerfSorter, weft_perf_sorter_free)
