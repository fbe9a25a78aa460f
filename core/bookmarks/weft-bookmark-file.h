/* One bookmarks file, as it was when read. Private to the store. */
#pragma once

#include "core/base/weft-loose-xml.h"

/* An element of the file that has an id. */
typedef struct
{
  guint64 id;
  WeftXml *element;
  WeftXml *parent;
  gboolean is_removal; /* not a location: it hides the one of that id in a read-only file */
} WeftBookmarkEntry;

typedef struct
{
  WeftXml *document;
  GArray *entries; /* WeftBookmarkEntry, as read */
  GError *error;   /* why there are fewer entries than the file may hold; or NULL */
} WeftBookmarkFile;

/* A file that does not exist has no entries. `name` is for messages. */
WeftBookmarkFile *weft_bookmark_file_read (const char *path, const char *name);
void weft_bookmark_file_free (WeftBookmarkFile *self);

/* The location or the removal of `id`; or NULL. */
const WeftBookmarkEntry *
weft_bookmark_file_find (const WeftBookmarkFile *self, guint64 id, gboolean is_removal);

/* Gives the location that `id` is to have from now on, in place of `current`, which may be NULL. A
 * result of NULL removes it. */
typedef WeftXml *(*WeftBookmarkEdit) (const WeftXml *current, gpointer data);

/* Edits the file as it is now, while other writers wait, and replaces it atomically and durably.
 * With `hide`, a removal is recorded. Refuses a file that it cannot read in full. */
gboolean weft_bookmark_file_edit (const char *path,
                                  guint64 id,
                                  WeftBookmarkEdit edit,
                                  gpointer data,
                                  gboolean hide,
                                  GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftBookmarkFile, weft_bookmark_file_free)
