/* The states of threads, as a topic. */
#pragma once

#include "core/analysis/report/weft-question.h"

/* Thread by thread, and cut to the range: start_ns, end_ns, tid, name, state, cpu, detail. */
WeftReport *
weft_topic_states (const WeftQuestion *question, WeftProgress *progress, GError **error);
/* The same for `threads` (WeftThreadId; NULL for all), as far as the index is built. */
WeftReport *
weft_states_list (const WeftQuestion *question, const GArray *threads, WeftProgress *progress);

/* Tells what the threads' times in a finished report leave out, for want of events. */
void weft_states_add_notes (const WeftCatalog *catalog, WeftReport *report);
