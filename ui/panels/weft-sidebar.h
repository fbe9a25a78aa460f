/* Details, Bookmarks, Event Types and Trace. Offers the window sidebar.show and sidebar.toggle. */
#pragma once

#include <adwaita.h>

#include "ui/session/weft-session.h"

#define WEFT_TYPE_SIDEBAR (weft_sidebar_get_type ())
G_DECLARE_FINAL_TYPE (WeftSidebar, weft_sidebar, WEFT, SIDEBAR, GtkBox)

GtkWidget *weft_sidebar_new (WeftSession *session);
