/* The choices in the Export dialog.
 *
 * Signals: "changed"; "activated" when Enter is pressed in the file name. */
#pragma once

#include "ui/dialogs/weft-export-request.h"
#include "ui/session/weft-session.h"

#define WEFT_TYPE_EXPORT_FORM (weft_export_form_get_type ())
G_DECLARE_FINAL_TYPE (WeftExportForm, weft_export_form, WEFT, EXPORT_FORM, GtkBox)

WeftExportForm *weft_export_form_new (WeftSession *session);
/* What is chosen now. Its path is NULL if no name is typed. */
WeftExportRequest *weft_export_form_dup_request (WeftExportForm *self);
/* Later forms start in the folder of `path`. */
void weft_export_form_remember_folder (const char *path);
