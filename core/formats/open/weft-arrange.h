/* Makes one trace of what the front ends have loaded. Private to weft_trace_open(), which calls
 * these in order. */
#pragma once

#include "core/formats/open/weft-open.h"

/* Only for the successor of a growing trace. Its old packets are copies, with final times. */
gboolean weft_arrange_succession (WeftTrace *trace, const WeftTrace *previous, GError **error);
/* Sets the title and the sources' names, and numbers the event types. */
void weft_arrange_names (WeftTrace *trace, const WeftTrace *previous);
/* WeftOffset: those that put ftrace and perf on the axis of LTTng in user space, where all use the
 * monotonic clock; and then the user's, which replace them. */
GArray *weft_arrange_offsets (const WeftTrace *trace, const WeftOpenOptions *options);
/* Applies the offsets, puts the packets in order, and finds the first and last event. */
gboolean weft_arrange_times (WeftTrace *trace, const WeftOpenOptions *options, GError **error);
void weft_arrange_machines (WeftTrace *trace);
