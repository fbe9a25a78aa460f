/* For the header bar: how far indexing has come, and how much is wrong with the trace. */
#pragma once

#include "ui/session/weft-session.h"

#define WEFT_TYPE_TRACE_STATUS (weft_trace_status_get_type ())
G_DECLARE_FINAL_TYPE (WeftTraceStatus, weft_trace_status, WEFT, TRACE_STATUS, GtkBox)

GtkWidget *weft_trace_status_new (WeftSession *session);

/* "36,557 events · 2.5 s" */
char *weft_summarize_trace (WeftSession *session);
