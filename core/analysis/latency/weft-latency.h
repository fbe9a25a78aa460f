/* How long wake-ups, system calls, interrupts or spans take. Computing is not for the main thread;
 * the result never changes and may go to any thread. */
#pragma once

#include "core/analysis/latency/weft-instances.h"
#include "core/analysis/report/weft-report.h"

/* Three bars to a decade: 1, 2, 5, 10... */
#define WEFT_HISTOGRAM_BARS 56

/* In the report of groups. */
#define WEFT_LATENCY_NAME_COLUMN 0
#define WEFT_LATENCY_TID_COLUMN 1

typedef struct
{
  /* For each thread or name: name, tid, count, min_ns, median_ns, p99_ns, max_ns, jitter_ns,
   * total_ns, lossy.
   */
  WeftReport *groups;
  WeftReport *worst; /* the longest instances */
  guint64 count;
  guint64 histogram[WEFT_HISTOGRAM_BARS];
} WeftLatency;

WeftLatency *weft_latency_compute (WeftIndex *index,
                                   const WeftLatencyQuery *query,
                                   guint n_worst,
                                   WeftProgress *progress,
                                   GError **error);
WeftLatency *weft_latency_ref (WeftLatency *self);
void weft_latency_unref (WeftLatency *self);

/* The least duration of a bar, which may be one past the last. */
gint64 weft_histogram_bar_begin (guint bar);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftLatency, weft_latency_unref)
