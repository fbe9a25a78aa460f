/* Builds the lists that a store publishes. Private to the store. */
#pragma once

#include "core/bookmarks/weft-bookmarks.h"

/* Copies the WeftBookmarks in `items` and sorts them. The caller fills in the other members. */
WeftBookmarkList *weft_bookmark_list_new (const GArray *items);
gboolean weft_bookmark_list_equal (const WeftBookmarkList *a, const WeftBookmarkList *b);
