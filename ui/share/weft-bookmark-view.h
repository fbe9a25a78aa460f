/* Between a session and what a bookmark keeps of it: its event and its view. For the main thread.
 */
#pragma once

#include "core/bookmarks/weft-bookmarks.h"
#include "ui/session/weft-session.h"

/* For WeftBookmark's `view`. Sets `is_plain`, which may be NULL, if there is only a range to keep.
 */
char *weft_bookmark_capture_view (WeftSession *session, gboolean *is_plain);

/* Selects the bookmark's place, and brings back its view. Its event and its pinned lanes follow
 * shortly. */
void weft_bookmark_visit (WeftSession *session, const WeftBookmark *bookmark);
