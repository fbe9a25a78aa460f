/* The user's notes on a trace, kept in `info/bookmarks.xml`.
 *
 * Any thread may use a store. Opening, reloading and every change do I/O and block: they are not
 * for the main thread. A change is on disk when its call returns, and is applied to the file as it
 * is then, so that several writers lose nothing of each other's. */
#pragma once

#include "core/trace/weft-trace.h"

typedef struct
{
  guint64 id;        /* never 0 in a list; survives changes, reloads and other writers */
  const char *name;  /* UTF-8; never NULL in a list */
  const char *note;  /* likewise; white space around it is not kept */
  WeftRange range;   /* on the trace's axis, offsets included; an instant if both ends are equal */
  int cpu;           /* or -1 */
  gint64 tid;        /* or -1 */
  const char *color; /* a name such as "red", or "#rrggbb", as in the file; or NULL */
  const char *event; /* the name of the event that it is attached to; or NULL */
  const char *view;  /* see weft-view.h; or NULL */
  guint64 source;    /* the identity of the trace whose clock it moves with; 0 for its file's */
} WeftBookmark;

#define WEFT_BOOKMARK_INIT                                                                         \
  {                                                                                                \
    .name = "", .note = "", .cpu = -1, .tid = -1                                                   \
  }

/* A copy that owns its strings, for handing a change to a worker. */
WeftBookmark *weft_bookmark_copy (const WeftBookmark *self);
void weft_bookmark_free (WeftBookmark *self);

/* The bookmarks at one moment. A list never changes, and owns all that it points to. */
typedef struct
{
  guint length;
  const WeftBookmark *items; /* by begin, then end, then their order in the files */
  char *path;                /* the file that a new bookmark goes to; it may not exist yet */
  gboolean is_fallback;      /* `path` is in the user's data directory, not beside the trace */
  GStrv files;               /* every file that was or would be read: those worth monitoring */
  GStrv warnings;            /* translated sentences, not escaped; never NULL */

  /* Private. */
  GStringChunk *strings;
} WeftBookmarkList;

WeftBookmarkList *weft_bookmark_list_ref (WeftBookmarkList *self);
void weft_bookmark_list_unref (WeftBookmarkList *self);
/* NULL if there is none. */
const WeftBookmark *weft_bookmark_list_find (const WeftBookmarkList *self, guint64 id);

typedef enum
{
  WEFT_BOOKMARKS_DEFAULT = 0,
  /* Changes go to the user's data directory even if the trace's place is writable: for the demo. */
  WEFT_BOOKMARKS_PRIVATE = 1 << 0,
} WeftBookmarksFlags;

typedef struct _WeftBookmarks WeftBookmarks;

/* Reads the bookmarks of `trace`, which it refs. Writes nothing, and never fails: a file that
 * cannot be used becomes a warning. */
WeftBookmarks *weft_bookmarks_open (WeftTrace *trace, WeftBookmarksFlags flags);
void weft_bookmarks_unref (WeftBookmarks *self);

/* A reference to the latest list. Does no I/O and waits for none: the main thread may call it. */
WeftBookmarkList *weft_bookmarks_get_list (WeftBookmarks *self);
/* Takes in what others have saved. Returns whether the list is a new one. */
gboolean weft_bookmarks_reload (WeftBookmarks *self);

/* When one of these fails, the files are as they were. */

/* Ignores `bookmark->id`, and returns the new one's; or 0. */
guint64 weft_bookmarks_add (WeftBookmarks *self, const WeftBookmark *bookmark, GError **error);
/* Saves those members of `bookmark` that differ from the latest list's. If another writer has
 * removed it meanwhile, it comes back. */
gboolean weft_bookmarks_update (WeftBookmarks *self, const WeftBookmark *bookmark, GError **error);
/* Succeeds also if another writer was first. */
gboolean weft_bookmarks_remove (WeftBookmarks *self, guint64 id, GError **error);
/* Undoes this store's removal of `id`, with the attributes that Weft does not know. */
gboolean weft_bookmarks_restore (WeftBookmarks *self, guint64 id, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftBookmark, weft_bookmark_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftBookmarkList, weft_bookmark_list_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftBookmarks, weft_bookmarks_unref)
