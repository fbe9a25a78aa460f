#include "core/query/weft-sums.h"

static WeftRange
clip (WeftIndex *index, WeftRange range)
{
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);

  return weft_range_intersect (range, trace->range);
}

/* The catalog has those sums already. */
static gboolean
is_whole (WeftIndex *index, const WeftScope *scope)
{
  WeftRange whole = clip (index, WEFT_RANGE_ALL);

  return scope->range.begin <= whole.begin && scope->range.end >= whole.end
         && weft_scope_get_cpu (scope) == NULL;
}

static WeftIntervals *
read_intervals (WeftIndex *index, const WeftThread *thread, WeftRange range)
{
  WeftLaneKey lane = weft_lane_key_for_thread (thread);

  /* From just before it, so that intervals of no length at its begin are met. */
  return weft_intervals_new (index, &lane, (WeftRange){ range.begin - 1, range.end });
}

WeftThreadTimes
weft_thread_sum (WeftIndex *index, const WeftThread *thread, const WeftScope *scope)
{
  WeftLaneKey lane = weft_lane_key_for_thread (thread);
  WeftRange range = clip (index, scope->range);
  gint64 sums[WEFT_N_STATES] = { 0 };

  if (is_whole (index, scope))
    return thread->times;
  if (weft_scope_get_cpu (scope) == NULL)
    weft_lane_sum (index, &lane, range, sums);
  else
    {
      g_autoptr (WeftIntervals) intervals = read_intervals (index, thread, range);
      WeftInterval interval;

      while (weft_intervals_next (intervals, &interval))
        if (weft_scope_has_cpu (scope, thread->machine, interval.cpu))
          sums[interval.state] +=
              MAX (MIN (interval.end, range.end) - MAX (interval.begin, range.begin), 0);
    }
  return weft_thread_times_from_sums (sums);
}

guint64
weft_thread_count_switches (WeftIndex *index, const WeftThread *thread, const WeftScope *scope)
{
  g_autoptr (WeftIntervals) intervals = NULL;
  WeftInterval interval;
  guint64 count = 0;

  g_return_val_if_fail (index != NULL, 0);
  g_return_val_if_fail (thread != NULL, 0);
  g_return_val_if_fail (scope != NULL, 0);

  if (is_whole (index, scope))
    return thread->switches;
  intervals = read_intervals (index, thread, scope->range);
  while (weft_intervals_next (intervals, &interval))
    count += interval.switched_in && interval.begin >= scope->range.begin
             && weft_scope_has_cpu (scope, thread->machine, interval.cpu);
  return count;
}

WeftCpuTimes
weft_cpu_sum (WeftIndex *index, const WeftCpu *cpu, WeftRange range)
{
  WeftLaneKey threads = weft_lane_key_for_cpu (cpu, WEFT_LANE_CPU);
  WeftLaneKey interrupts = weft_lane_key_for_cpu (cpu, WEFT_LANE_IRQ);
  gint64 own[WEFT_N_STATES], interrupted[WEFT_N_STATES];

  range = clip (index, range);
  weft_lane_sum (index, &threads, range, own);
  weft_lane_sum (index, &interrupts, range, interrupted);
  return (WeftCpuTimes){ own[WEFT_STATE_RUNNING], own[WEFT_STATE_IDLE],
                         MAX (range.end - range.begin, 0) - own[WEFT_STATE_RUNNING]
                             - own[WEFT_STATE_IDLE],
                         interrupted[WEFT_STATE_IRQ], interrupted[WEFT_STATE_SOFTIRQ] };
}
