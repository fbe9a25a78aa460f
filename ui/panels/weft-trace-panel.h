/* What the trace is, and all that was lost or damaged in it. */
#pragma once

#include <adwaita.h>

#include "ui/session/weft-session.h"

#define WEFT_TYPE_TRACE_PANEL (weft_trace_panel_get_type ())
G_DECLARE_FINAL_TYPE (WeftTracePanel, weft_trace_panel, WEFT, TRACE_PANEL, AdwBin)

GtkWidget *weft_trace_panel_new (WeftSession *session);
