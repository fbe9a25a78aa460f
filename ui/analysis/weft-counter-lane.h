/* A lane that plots a numeric field. */
#pragma once

#include "ui/timeline/weft-lane.h"

#define WEFT_TYPE_COUNTER_LANE (weft_counter_lane_get_type ())
G_DECLARE_FINAL_TYPE (WeftCounterLane, weft_counter_lane, WEFT, COUNTER_LANE, WeftLane)

/* Adds one for the field at `path` of the events called `event_name` that pass the present filter,
 * or says why it cannot. */
void weft_counter_lane_add (WeftSession *session, const char *event_name, const char *path);

/* Gives each counter that ftrace's markers set a lane, once the trace is indexed. Call it once. */
void weft_counter_lanes_add_markers (WeftSession *session);
