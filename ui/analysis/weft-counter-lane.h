/* A lane that plots a numeric field. */
#pragma once

#include "ui/analysis/weft-chart-lane.h"

#define WEFT_TYPE_COUNTER_LANE (weft_counter_lane_get_type ())
G_DECLARE_FINAL_TYPE (WeftCounterLane, weft_counter_lane, WEFT, COUNTER_LANE, WeftChartLane)

/* Adds one for `expression` (see weft-counter.h) of the events called `event_name` that pass the
 * present filter, or says why it cannot. */
void weft_counter_lane_add (WeftSession *session, const char *event_name, const char *expression);
