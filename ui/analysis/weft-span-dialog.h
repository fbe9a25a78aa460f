/* Lets the user define a kind of spans with two filters and a key field. */
#pragma once

#include "ui/session/weft-session.h"

#define WEFT_TYPE_SPAN_DIALOG (weft_span_dialog_get_type ())
G_DECLARE_FINAL_TYPE (WeftSpanDialog, weft_span_dialog, WEFT, SPAN_DIALOG, AdwWindow)

void weft_span_dialog_show (GtkWindow *parent, WeftSession *session);
