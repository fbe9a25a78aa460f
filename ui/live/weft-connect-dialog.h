/* Lists the sessions of an LTTng relay daemon, once the user has asked for its address.
 *
 * Signal "chosen" (const char *url). */
#pragma once

#include <adwaita.h>

#define WEFT_TYPE_CONNECT_DIALOG (weft_connect_dialog_get_type ())
G_DECLARE_FINAL_TYPE (WeftConnectDialog, weft_connect_dialog, WEFT, CONNECT_DIALOG, AdwWindow)

/* Lists the sessions at `address` at once, unless that is NULL. */
GtkWindow *weft_connect_dialog_new (GtkWindow *parent, const char *address);
