/* One page that needs no other file and runs no script: the trace's summary, the findings, and each
 * bookmark with its note and a picture of its view. */
#pragma once

#include "core/base/weft-output.h"
#include "core/bookmarks/weft-bookmarks.h"
#include "core/index/weft-index.h"

/* About the findings and bookmarks within `range`. Builds the index. Flushes `output`, and leaves
 * it to the caller to finish. Not for the main thread. */
gboolean weft_html_report_write (WeftIndex *index,
                                 const WeftBookmarkList *bookmarks,
                                 WeftRange range,
                                 WeftOutput *output,
                                 WeftProgress *progress,
                                 GError **error);
