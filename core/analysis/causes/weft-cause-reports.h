/* Waits and wake-ups, as topics. All are about the scope's thread, and answer from as much of the
 * index as is built. */
#pragma once

#include "core/analysis/report/weft-question.h"

#define WEFT_WHY_NAME_COLUMN 3
#define WEFT_BUDGET_CAUSE_COLUMN 0 /* whose number is the WeftCause */
#define WEFT_BUDGET_CULPRIT_COLUMN 2
#define WEFT_BUDGET_DURATION_COLUMN 3

/* The steps of the wait that holds the scope's instant, or of the longest within its range:
 * start_ns, end_ns, tid, name, state, behind_tid, behind_name, cpu, detail, cause. */
WeftReport *weft_topic_why (const WeftQuestion *question, WeftProgress *progress, GError **error);
/* Where the scope's range went, largest first: cause, culprit_tid, culprit_name, duration_ns, text.
 * A row leads to its culprit, and to its longest typical step. */
WeftReport *
weft_topic_budget (const WeftQuestion *question, WeftProgress *progress, GError **error);
/* To and from the thread: time_ns, waker_tid, waker_name, tid, name, latency_ns, cpu. */
WeftReport *
weft_topic_wakeups (const WeftQuestion *question, WeftProgress *progress, GError **error);
