/* One digest of all that a producer can read from a trace. Not for the main thread. */
#pragma once

#include "core/trace/weft-trace.h"

char *weft_trace_digest (const WeftTrace *trace);
