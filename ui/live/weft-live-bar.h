/* Says how a live source is doing, and lets the user stop it, save it or go back to its newest
 * events. */
#pragma once

#include "ui/live/weft-live-feed.h"

#define WEFT_TYPE_LIVE_BAR (weft_live_bar_get_type ())
G_DECLARE_FINAL_TYPE (WeftLiveBar, weft_live_bar, WEFT, LIVE_BAR, GtkBox)

GtkWidget *weft_live_bar_new (WeftSession *session, WeftLiveFeed *feed);
/* Whether there are events that only the spool holds, which goes with the session. */
gboolean weft_live_bar_has_unsaved (WeftLiveBar *self);
/* Asks where to save the trace, and saves it there with its bookmarks. */
void weft_live_bar_save (WeftLiveBar *self);
