/* Exports events, thread states or a picture of the timeline, in the background. */
#pragma once

#include "ui/session/weft-session.h"

#define WEFT_TYPE_EXPORT_DIALOG (weft_export_dialog_get_type ())
G_DECLARE_FINAL_TYPE (WeftExportDialog, weft_export_dialog, WEFT, EXPORT_DIALOG, AdwWindow)

/* Offers the window export.open for as long as `view` is in it. `view` keeps `session` alive. */
void weft_export_dialog_install (GtkWidget *view, WeftSession *session);
