/* A lane of named bars, in a row for each of its tracks. */
#pragma once

#include "core/analysis/tracks/weft-tracks.h"
#include "ui/timeline/weft-lane.h"

#define WEFT_TYPE_BAR_LANE (weft_bar_lane_get_type ())
G_DECLARE_FINAL_TYPE (WeftBarLane, weft_bar_lane, WEFT, BAR_LANE, WeftLane)

/* A bar whose end the trace does not show is drawn up to `end` at most. With `has_values`, they are
 * a rule's and not spans. */
WeftLane *weft_bar_lane_new (WeftTracks *tracks, WeftTime end, gboolean has_values);
WeftTracks *weft_bar_lane_get_tracks (WeftBarLane *self);
/* Rows beyond the first few dozen are left out. */
void weft_bar_lane_add_track (WeftBarLane *self, const WeftTrack *track);
