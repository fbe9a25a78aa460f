/* How long wake-ups, system calls, interrupts or spans take. Both topics take one of the kinds
 * below, and heed `name`, `min_ns` and `below_ns`. */
#pragma once

#include "core/analysis/latency/weft-instances.h"

/* In the summary. */
#define WEFT_LATENCY_NAME_COLUMN 0
#define WEFT_LATENCY_TID_COLUMN 1

/* A new array of WeftKind: those of WeftLatencyKind, and then the spans. Never waits. */
GArray *weft_latency_list_kinds (WeftIndex *index);

/* Builds what the question's kind needs, and gives the query for it, which points into `question`.
 */
gboolean weft_latency_prepare (const WeftQuestion *question,
                               WeftLatencyQuery *query,
                               WeftProgress *progress,
                               GError **error);

/* For each thread or name: name, tid, count, min_ns, median_ns, p99_ns, max_ns, jitter_ns,
 * total_ns, lossy. With the histogram and the worst instances. */
WeftReport *
weft_topic_latency (const WeftQuestion *question, WeftProgress *progress, GError **error);
/* Longest first: start_ns, duration_ns, tid, name, detail, cpu, lossy. */
WeftReport *
weft_topic_instances (const WeftQuestion *question, WeftProgress *progress, GError **error);

/* The least duration of a bar, which may be one past the last. */
gint64 weft_histogram_bar_begin (guint bar);
