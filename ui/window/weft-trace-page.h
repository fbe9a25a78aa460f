/* All the views of one session, laid out: the timeline, the pages below it, and the sidebar. One of
 * the three can be enlarged. A page gets its tab and its key from its place in the stack, and makes
 * itself invisible while the trace has nothing for it. */
#pragma once

#include "ui/window/weft-memory.h"

#define WEFT_TYPE_TRACE_PAGE (weft_trace_page_get_type ())
G_DECLARE_FINAL_TYPE (WeftTracePage, weft_trace_page, WEFT, TRACE_PAGE, AdwBin)

GtkWidget *weft_trace_page_new (WeftSession *session, WeftShape shape);
/* Fills in where the dividers are now. */
void weft_trace_page_get_shape (WeftTracePage *self, WeftShape *shape);
