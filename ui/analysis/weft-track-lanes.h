/* Builds tracks once the trace is indexed, and again as it grows, and keeps a lane on the timeline
 * for each thread or path that they have. For the main thread. */
#pragma once

#include "core/analysis/tracks/weft-tracks.h"
#include "ui/session/weft-session.h"

typedef struct _WeftTrackLanes WeftTrackLanes;

/* `title` is that of a kind of spans, or NULL for rules. `session` is not referenced. */
WeftTrackLanes *weft_track_lanes_new (WeftSession *session, WeftTracks *tracks, const char *title);
/* Leads an arrow to each bar that has a sender, for as long as the session lasts. */
void weft_track_lanes_add_arrows (WeftTrackLanes *self);
/* Takes its lanes off the timeline. */
void weft_track_lanes_free (WeftTrackLanes *self);
