/* A lane that plots a numeric field. */
#pragma once

#include "ui/analysis/weft-chart-lane.h"

#define WEFT_TYPE_COUNTER_LANE (weft_counter_lane_get_type ())
G_DECLARE_FINAL_TYPE (WeftCounterLane, weft_counter_lane, WEFT, COUNTER_LANE, WeftChartLane)

/* For `expression` (see weft-counter.h) of the events that pass `filter`, which may be "". Fails if
 * they do not suit the trace. */
WeftLane *weft_counter_lane_new (WeftSession *session,
                                 const char *expression,
                                 const char *filter,
                                 GError **error);
