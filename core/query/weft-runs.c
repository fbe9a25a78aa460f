#include "core/query/weft-runs.h"

/* A wake-up names the CPU that the thread ran on last, and takes at most this to choose another. */
#define MAX_CHOICE_NS 200000

/* An open-ended reader would copy the lane's whole table of blocks. */
static gboolean
advance (WeftRuns *self)
{
  WeftTime end = self->next.end;

  if (weft_intervals_next (self->intervals, &self->next))
    return self->has_next = TRUE;
  if (end <= self->until)
    return self->has_next = FALSE;

  weft_intervals_free (self->intervals);
  self->until = weft_time_clamp ((__int128) end + MAX_CHOICE_NS);
  self->intervals =
      weft_intervals_new (self->index, &self->lane, (WeftRange){ end - 1, self->until });
  /* The first is the one that was read last. */
  weft_intervals_next (self->intervals, &self->next);
  return self->has_next = weft_intervals_next (self->intervals, &self->next);
}

WeftRuns
weft_runs_open (WeftIndex *index, const WeftLaneKey *lane, WeftRange range)
{
  WeftRuns self = { .index = index, .lane = *lane, .until = range.end, .stop = range.end };

  self.intervals = weft_intervals_new (index, lane, range);
  self.has_next = weft_intervals_next (self.intervals, &self.next);
  return self;
}

static gboolean
goes_on (const WeftRuns *self, const WeftInterval *run)
{
  if (!weft_states_are_alike (run->state, self->next.state))
    return FALSE;
  if (weft_state_is_running (run->state))
    return run->end <= self->stop;
  return !weft_state_is_runnable (run->state) || run->cpu == self->next.cpu
         || (run->state == WEFT_STATE_WOKEN && run->end - run->begin < MAX_CHOICE_NS);
}

gboolean
weft_runs_next (WeftRuns *self, WeftInterval *run)
{
  if (!self->has_next)
    return FALSE;

  *run = self->next;
  while (advance (self) && goes_on (self, run))
    {
      run->end = self->next.end;
      run->cpu = self->next.cpu;
    }
  return TRUE;
}

void
weft_runs_clear (WeftRuns *self)
{
  g_clear_pointer (&self->intervals, weft_intervals_free);
}
