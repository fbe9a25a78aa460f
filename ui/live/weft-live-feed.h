/* Brings a growing trace to the main thread, and hands each successor to its session.
 *
 * Signals: "started" (WeftTrace *) with the first events; "failed" (const char *message) if the
 * source ends without any; "changed" when the state or the message does. */
#pragma once

#include "core/live/weft-live.h"
#include "ui/session/weft-session.h"

#define WEFT_TYPE_LIVE_FEED (weft_live_feed_get_type ())
G_DECLARE_FINAL_TYPE (WeftLiveFeed, weft_live_feed, WEFT, LIVE_FEED, GObject)

/* Starts at once; see weft_live_new(). Dropping the feed disconnects. */
WeftLiveFeed *
weft_live_feed_new (const char *const *paths, const char *metadata, const WeftOpenOptions *options);
/* For the handler of "started". The session then keeps what was received on disk while it lives. */
void weft_live_feed_set_session (WeftLiveFeed *self, WeftSession *session);

WeftLive *weft_live_feed_get_live (WeftLiveFeed *self);
WeftLiveState weft_live_feed_get_state (WeftLiveFeed *self);
/* Fit to show. */
const char *weft_live_feed_get_message (WeftLiveFeed *self);
gboolean weft_live_feed_is_running (WeftLiveFeed *self);
