/* What a collapsed process shows: when its threads ran, and when they waited for a CPU. */
#pragma once

#include "ui/timeline/weft-lane.h"

#define WEFT_TYPE_PROCESS_LANE (weft_process_lane_get_type ())
G_DECLARE_FINAL_TYPE (WeftProcessLane, weft_process_lane, WEFT, PROCESS_LANE, WeftLane)

/* Keeps `threads`, an array of WeftLaneKey that must not change. */
WeftLane *weft_process_lane_new (GArray *threads);
gboolean weft_process_lane_is_of (WeftProcessLane *self, const GArray *threads);
