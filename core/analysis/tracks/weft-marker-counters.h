/* The counters that programs set with ftrace's markers: one for each name and process. */
#pragma once

#include "core/analysis/resources/weft-chart.h"

/* A producer, which belongs to the index; or NULL if the trace declares no markers. Never waits. */
WeftSeriesSet *weft_marker_counters_get (WeftIndex *index);
/* A new array of WeftChart, named "PID|NAME" as in the markers themselves. It builds the producer.
 * Not for the main thread. */
GPtrArray *weft_marker_counters_list (WeftIndex *index, WeftProgress *progress, GError **error);
