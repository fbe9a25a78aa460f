/* What Details shows while nothing is selected: the trace in a line, and what went wrong in it. */
#pragma once

#include "ui/session/weft-session.h"

#define WEFT_TYPE_FINDINGS_PANEL (weft_findings_panel_get_type ())
G_DECLARE_FINAL_TYPE (WeftFindingsPanel, weft_findings_panel, WEFT, FINDINGS_PANEL, AdwBin)

GtkWidget *weft_findings_panel_new (WeftSession *session);
