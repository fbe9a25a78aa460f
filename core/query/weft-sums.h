/* Where a thread's or a CPU's time went within a scope. Not for the main thread. */
#pragma once

#include "core/query/weft-intervals.h"
#include "core/query/weft-scope.h"

/* With CPUs in the scope, only its time on them, in their queues, or asleep since leaving them. */
WeftThreadTimes
weft_thread_sum (WeftIndex *index, const WeftThread *thread, const WeftScope *scope);
/* How often the trace shows it being switched in. */
guint64
weft_thread_count_switches (WeftIndex *index, const WeftThread *thread, const WeftScope *scope);

/* The first three add up to the range. An interrupt also counts towards what it interrupted. */
typedef struct
{
  gint64 busy_ns;
  gint64 idle_ns;
  gint64 unknown_ns;
  gint64 irq_ns;
  gint64 softirq_ns;
} WeftCpuTimes;

WeftCpuTimes weft_cpu_sum (WeftIndex *index, const WeftCpu *cpu, WeftRange range);
