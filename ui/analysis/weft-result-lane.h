/* The rows of a query as a lane: bars named by their first text, or else as high as their first
 * number. */
#pragma once

#include "core/analysis/report/weft-report.h"
#include "ui/timeline/weft-lane.h"

#define WEFT_TYPE_RESULT_LANE (weft_result_lane_get_type ())
G_DECLARE_FINAL_TYPE (WeftResultLane, weft_result_lane, WEFT, RESULT_LANE, WeftLane)

/* Whether any row has a time. */
gboolean weft_result_lane_can_show (const WeftReport *report);
WeftLane *weft_result_lane_new (WeftReport *report);
