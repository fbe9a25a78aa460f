/* All about the chosen event, interval or range. */
#pragma once

#include <adwaita.h>

#include "ui/session/weft-session.h"

#define WEFT_TYPE_DETAILS_PANEL (weft_details_panel_get_type ())
G_DECLARE_FINAL_TYPE (WeftDetailsPanel, weft_details_panel, WEFT, DETAILS_PANEL, AdwBin)

GtkWidget *weft_details_panel_new (WeftSession *session);
