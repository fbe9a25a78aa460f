/* Traces, channels and event types with their counts. Check boxes write a clause of the filter. */
#pragma once

#include <adwaita.h>

#include "ui/session/weft-session.h"

#define WEFT_TYPE_TYPES_PANEL (weft_types_panel_get_type ())
G_DECLARE_FINAL_TYPE (WeftTypesPanel, weft_types_panel, WEFT, TYPES_PANEL, GtkBox)

GtkWidget *weft_types_panel_new (WeftSession *session);
