/* A lane that shows a chart, tells its values under the pointer, and exports them. */
#pragma once

#include "core/analysis/resources/weft-chart.h"
#include "ui/timeline/weft-lane.h"

#define WEFT_TYPE_CHART_LANE (weft_chart_lane_get_type ())
G_DECLARE_DERIVABLE_TYPE (WeftChartLane, weft_chart_lane, WEFT, CHART_LANE, WeftLane)

struct _WeftChartLaneClass
{
  WeftLaneClass parent_class;
};

/* Until it has one, it says that the values are being read. It gets the chart's title and height.
 */
void weft_chart_lane_set_chart (WeftChartLane *self, WeftChart *chart);
