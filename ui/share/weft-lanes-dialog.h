/* The dialog that lists the user's lanes, to add to, edit and remove them. */
#pragma once

#include "ui/session/weft-session.h"

#define WEFT_TYPE_LANES_DIALOG (weft_lanes_dialog_get_type ())
G_DECLARE_FINAL_TYPE (WeftLanesDialog, weft_lanes_dialog, WEFT, LANES_DIALOG, AdwWindow)

/* Offers the actions "user-lanes.list", and "user-lanes.add" with an event's name and a field's
 * path or "". `view` holds a reference to `session`. */
void weft_lanes_dialog_install (GtkWidget *view, WeftSession *session);
