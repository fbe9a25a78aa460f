/* Latency over time: a dot for each instance, and a line at a threshold. */
#pragma once

#include "ui/analysis/weft-inquiry.h"
#include "ui/timeline/weft-lane.h"

#define WEFT_TYPE_SCATTER_LANE (weft_scatter_lane_get_type ())
G_DECLARE_FINAL_TYPE (WeftScatterLane, weft_scatter_lane, WEFT, SCATTER_LANE, WeftLane)

/* Adds one for an answered question of weft_topic_latency(), over the whole trace. */
void weft_scatter_lane_add (WeftSession *session, const WeftInquiry *inquiry, gint64 threshold_ns);
