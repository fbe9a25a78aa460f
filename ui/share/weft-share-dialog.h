/* The dialog that saves something for a colleague: a cut, a report, or the table of bookmarks. */
#pragma once

#include "ui/session/weft-session.h"

#define WEFT_TYPE_SHARE_DIALOG (weft_share_dialog_get_type ())
G_DECLARE_FINAL_TYPE (WeftShareDialog, weft_share_dialog, WEFT, SHARE_DIALOG, AdwWindow)

/* Offers the actions "share.cut", "share.report" and "share.bookmarks", which open it with that
 * choice. `view` holds a reference to `session`. */
void weft_share_dialog_install (GtkWidget *view, WeftSession *session);
