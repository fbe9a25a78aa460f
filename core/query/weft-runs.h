/* A thread's lane as runs: intervals that differ only in their system call, or in how the thread
 * sleeps, are joined. For one thread at a time, and not the main one. */
#pragma once

#include "core/query/weft-intervals.h"

typedef struct
{
  WeftInterval next; /* the first interval after the latest run */
  gboolean has_next;

  /* Private. */
  WeftIndex *index;
  WeftLaneKey lane;
  WeftIntervals *intervals;
  WeftTime until; /* of those */
  WeftTime stop;
} WeftRuns;

/* From the interval that holds the begin of `range`. It reads on beyond the end, though less
 * quickly, except that a running run stops there. */
WeftRuns weft_runs_open (WeftIndex *index, const WeftLaneKey *lane, WeftRange range);
/* `run` is its first interval, with the end of its last. A wait for a CPU is one run for each CPU
 * that it is queued on. */
gboolean weft_runs_next (WeftRuns *self, WeftInterval *run);
void weft_runs_clear (WeftRuns *self);

/* The wake-up that ends the latest run; or NULL. */
static inline const WeftInterval *
weft_runs_peek_woken (const WeftRuns *self)
{
  return self->has_next && self->next.state == WEFT_STATE_WOKEN ? &self->next : NULL;
}

static inline gboolean
weft_states_are_alike (WeftState a, WeftState b)
{
  return a == b || (weft_state_is_running (a) && weft_state_is_running (b))
         || (weft_state_is_blocked (a) && weft_state_is_blocked (b));
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (WeftRuns, weft_runs_clear)
