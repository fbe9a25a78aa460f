/* Searches and filters events. Offers the window search.focus, search.next and search.previous. */
#pragma once

#include <adwaita.h>

#include "ui/session/weft-session.h"

#define WEFT_TYPE_FILTER_BAR (weft_filter_bar_get_type ())
G_DECLARE_FINAL_TYPE (WeftFilterBar, weft_filter_bar, WEFT, FILTER_BAR, GtkBox)

GtkWidget *weft_filter_bar_new (WeftSession *session);
