/* The event that a bookmark is attached to. It is known by its time, name, thread and trace, all of
 * which outlast a cut. */
#pragma once

#include "core/bookmarks/weft-bookmarks.h"
#include "core/query/weft-rows.h"

/* Moves `bookmark` to the row's event. It then points into the row's trace. */
void weft_bookmark_attach (WeftBookmark *bookmark, const WeftRow *row);

/* A page whose first row is that event; NULL if the trace has none such, or when cancelled. Not for
 * the main thread. */
WeftRowPage *weft_bookmark_find_event (const WeftBookmark *bookmark,
                                       WeftIndex *index,
                                       GCancellable *cancellable);
