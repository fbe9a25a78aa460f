/* Says how a live source is doing, and lets the user stop it, save it or go back to its newest
 * events. */
#pragma once

#include "live/weft-live-feed.h"

#define WEFT_TYPE_LIVE_BAR (weft_live_bar_get_type ())
G_DECLARE_FINAL_TYPE (WeftLiveBar, weft_live_bar, WEFT, LIVE_BAR, GtkBox)

GtkWidget *weft_live_bar_new (WeftSession *session, WeftLiveFeed *feed);
