/* What to record, in the words of the tracer at hand. Any thread may call. */
#pragma once

#include "core/trace/weft-trace.h"

/* A command that records the scheduler; NULL unless the tracer is one of Linux's. */
const char *weft_advise_on_scheduler (const WeftTrace *trace);
