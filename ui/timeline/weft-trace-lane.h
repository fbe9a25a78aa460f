/* The lanes that every trace has: those of its CPUs, threads and streams. */
#pragma once

#include "core/trace/weft-gaps.h"
#include "ui/timeline/weft-lane.h"

#define WEFT_CPU_LANE_HEIGHT 28

#define WEFT_TYPE_TRACE_LANE (weft_trace_lane_get_type ())
G_DECLARE_FINAL_TYPE (WeftTraceLane, weft_trace_lane, WEFT, TRACE_LANE, WeftLane)

WeftLane *weft_trace_lane_new_for_cpu (WeftTrace *trace, const WeftCpu *cpu);
WeftLane *weft_trace_lane_new_for_thread (const WeftThread *thread);
WeftLane *weft_trace_lane_new_for_stream (WeftTrace *trace, guint index);
/* Takes in what a later catalog knows. */
void weft_trace_lane_update_thread (WeftTraceLane *self, const WeftThread *thread);

gboolean weft_trace_lane_has_states (WeftTraceLane *self);
/* Never for a thread, whose states show its gaps. */
gboolean weft_trace_lane_has_gap (WeftTraceLane *self, const WeftGap *gap);
/* The filter that matches its events. */
char *weft_trace_lane_dup_filter (WeftTraceLane *self,
                                  const WeftTrace *trace,
                                  const WeftCatalog *catalog);

/* A thread's id as its tracer's users know it. */
char *weft_thread_format_id (const WeftThread *thread);
