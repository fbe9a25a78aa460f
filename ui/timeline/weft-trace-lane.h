/* The lanes that every trace has: those of its CPUs, threads and streams. */
#pragma once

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
/* The CPU whose losses concern it; -1 for a thread, whose states show them. */
int weft_trace_lane_get_cpu (WeftTraceLane *self);
/* The filter that matches its events. */
const char *weft_trace_lane_get_filter (WeftTraceLane *self);

/* A thread's id as its tracer's users know it. */
char *weft_thread_format_id (const WeftThread *thread);
