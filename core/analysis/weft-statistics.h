/* Where the time of a scope went, as topics. */
#pragma once

#include "core/analysis/report/weft-question.h"

/* A new array of WeftKind. Never waits. */
GArray *weft_statistics_list_kinds (void);
/* Takes one of those. Calls and interrupts count in the range in which they start. */
WeftReport *
weft_topic_statistics (const WeftQuestion *question, WeftProgress *progress, GError **error);

/* By id: tid, pid, name, running_ns, runnable_ns, blocked_ns, switches. */
WeftReport *
weft_topic_threads (const WeftQuestion *question, WeftProgress *progress, GError **error);
/* By number: cpu, busy_ns, idle_ns, irq_ns, softirq_ns, unknown_ns. */
WeftReport *weft_topic_cpus (const WeftQuestion *question, WeftProgress *progress, GError **error);
