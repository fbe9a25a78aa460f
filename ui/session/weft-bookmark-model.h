/* The bookmarks of the open trace, for the main thread: a GListModel of WeftBookmarkItem in time
 * order. Changes are saved in the background, one after the other, and show once they are on disk.
 * What other writers save shows too.
 *
 * Signals: "changed" after anything changed; "failed" (const char *message) when a change could not
 * be saved. */
#pragma once

#include <gio/gio.h>

#include "core/bookmarks/weft-bookmarks.h"

#define WEFT_TYPE_BOOKMARK_ITEM (weft_bookmark_item_get_type ())
G_DECLARE_FINAL_TYPE (WeftBookmarkItem, weft_bookmark_item, WEFT, BOOKMARK_ITEM, GObject)

const WeftBookmark *weft_bookmark_item_get (WeftBookmarkItem *self);

#define WEFT_TYPE_BOOKMARK_MODEL (weft_bookmark_model_get_type ())
G_DECLARE_FINAL_TYPE (WeftBookmarkModel, weft_bookmark_model, WEFT, BOOKMARK_MODEL, GObject)

/* Starts to read them. */
WeftBookmarkModel *weft_bookmark_model_new (WeftTrace *trace, WeftBookmarksFlags flags);
/* NULL until they are read. Valid until the next "changed". */
WeftBookmarkList *weft_bookmark_model_get_list (WeftBookmarkModel *self);

void weft_bookmark_model_add (WeftBookmarkModel *self, const WeftBookmark *bookmark);
void weft_bookmark_model_update (WeftBookmarkModel *self, const WeftBookmark *bookmark);
void weft_bookmark_model_remove (WeftBookmarkModel *self, guint64 id);
/* Undoes the latest removal that is not undone yet, if there is one. */
void weft_bookmark_model_undo_removal (WeftBookmarkModel *self);
/* For a trace that was opened again: takes what `earlier` could still undo or retry. */
void weft_bookmark_model_take_over (WeftBookmarkModel *self, WeftBookmarkModel *earlier);

/* Changes that failed are kept, so that nothing need be typed again. This gives the latest cause,
 * or NULL if there are none. */
const char *weft_bookmark_model_get_failure (WeftBookmarkModel *self);
void weft_bookmark_model_retry (WeftBookmarkModel *self);
