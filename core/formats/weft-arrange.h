/* Makes one trace of what the front ends have loaded. Private to weft_trace_open(), which calls
 * these in order. */
#pragma once

#include "formats/weft-open.h"

/* Sets the title and the sources' names, and numbers the event types. */
void weft_arrange_names (WeftTrace *trace);
/* Applies the user's offsets, puts the packets in order, and finds the first and last event. */
gboolean weft_arrange_times (WeftTrace *trace, const WeftOpenOptions *options, GError **error);
void weft_arrange_machines (WeftTrace *trace);
