/* All the views of one session, laid out. */
#pragma once

#include "ui/window/weft-memory.h"

#define WEFT_TYPE_TRACE_PAGE (weft_trace_page_get_type ())
G_DECLARE_FINAL_TYPE (WeftTracePage, weft_trace_page, WEFT, TRACE_PAGE, AdwBin)

GtkWidget *weft_trace_page_new (WeftSession *session, WeftShape shape);
/* Fills in where the dividers are now. */
void weft_trace_page_get_shape (WeftTracePage *self, WeftShape *shape);
