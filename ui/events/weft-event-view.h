/* The event list with its scrollbars, and what it says when it is empty. */
#pragma once

#include <adwaita.h>

#include "ui/session/weft-session.h"

#define WEFT_TYPE_EVENT_VIEW (weft_event_view_get_type ())
G_DECLARE_FINAL_TYPE (WeftEventView, weft_event_view, WEFT, EVENT_VIEW, AdwBin)

GtkWidget *weft_event_view_new (WeftSession *session);
