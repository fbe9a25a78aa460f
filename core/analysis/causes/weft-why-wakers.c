/* What ends a wait: an interrupt, a timer, a disk, or another thread. */
#include "core/analysis/causes/weft-why-private.h"
#include "core/query/weft-runs.h"
#include "core/state/weft-linux.h"

/* From a request's completion to the wake-up that it brings. */
#define MAX_COMPLETION_NS 2000000

/* The disk that has just completed a request; or 0. */
static guint32
find_disk (const WeftWalk *walk, guint machine, WeftTime time, gint64 within_ns)
{
  g_autoptr (WeftLaneReader) reader =
      weft_clues_open (walk->clues, WEFT_CLUE_DISK, machine, 0, (WeftRange){ time, time });
  WeftClue clue;

  return weft_clues_next (reader, &clue) && clue.time <= time && time - clue.time <= within_ns
             ? clue.disk
             : 0;
}

const WeftThread *
weft_walk_find_waker (const WeftWalk *walk, WeftWhyStep *step, const WeftInterval *woken)
{
  static const WeftCause causes[] = { WEFT_CAUSE_UNKNOWN, WEFT_CAUSE_TIMER, WEFT_CAUSE_DISK,
                                      WEFT_CAUSE_NETWORK };
  const WeftThread *waker = woken != NULL ? weft_waker_get_thread (walk->catalog, woken) : NULL;
  guint machine = step->thread->machine;

  if (woken != NULL && woken->waker_kind >= WEFT_WAKER_IRQ)
    {
      step->ends_in_interrupt = TRUE;
      step->device = woken->waker_name;
      step->cause = causes[woken->waker_work];
    }
  /* Where interrupts are not recorded, the thread beneath one seems to be the waker. */
  if (step->cause == WEFT_CAUSE_UNKNOWN && (waker == NULL || walk->catalog->lacks_interrupts))
    {
      if (weft_syscall_sleeps (step->syscall))
        step->cause = WEFT_CAUSE_TIMER;
      else if (woken != NULL && step->state == WEFT_STATE_UNINTERRUPTIBLE
               && find_disk (walk, machine, woken->begin, MAX_COMPLETION_NS / 10) != 0)
        step->cause = WEFT_CAUSE_DISK;
    }
  if (woken != NULL && step->cause == WEFT_CAUSE_DISK)
    {
      step->disk = find_disk (walk, machine, woken->begin, MAX_COMPLETION_NS);
      step->device = weft_clues_get_disk_name (walk->clues, machine, step->disk) ?: step->device;
    }
  return step->cause == WEFT_CAUSE_UNKNOWN ? waker : NULL;
}

/* The address that a thread's call of futex() waits on; or 0. */
static guint64
find_futex (const WeftWalk *walk, const WeftThread *thread, const WeftInterval *run)
{
  WeftLaneKey lane = weft_lane_key_for_thread (thread);
  g_autoptr (WeftRowPage) entry = NULL;
  g_autoptr (WeftRowPage) exit = NULL;
  const WeftValue *address = NULL;

  weft_syscall_fetch_events (walk->index, &lane, run->end - 1, &entry, &exit);
  if (entry != NULL)
    {
      const WeftValue *payload = g_array_index (entry->rows, WeftRow, 0).fields->payload;
      const WeftValue *args = weft_value_find_member (payload, "args");

      address =
          args != NULL ? weft_value_get_child (args, 0) : weft_value_find_member (payload, "uaddr");
    }
  return address != NULL && address->type->kind == WEFT_TYPE_INTEGER ? address->u : 0;
}

gboolean
weft_walk_find_handover (const WeftWalk *walk,
                         const WeftThread *waiter,
                         const WeftInterval *wait,
                         const WeftThread *waker,
                         WeftRange range,
                         WeftInterval found[2])
{
  WeftLaneKey lane = weft_lane_key_for_thread (waker);
  gboolean is_worker = weft_thread_is_kernel_worker (waker), has_found = FALSE;
  g_auto (WeftRuns) runs = { 0 };
  WeftInterval run;
  guint64 futex;

  if (!is_worker && !weft_syscall_waits_for_lock (wait->detail))
    return FALSE;
  runs = weft_runs_open (walk->index, &lane, (WeftRange){ range.begin, wait->end });
  while (weft_runs_next (&runs, &run) && run.end <= wait->end)
    if (run.state == WEFT_STATE_BLOCKED && weft_runs_peek_woken (&runs) != NULL
        && (is_worker || weft_syscall_waits_for_lock (run.detail)))
      {
        found[0] = run;
        found[1] = runs.next;
        has_found = TRUE;
      }
  return has_found && found[0].begin > range.begin
         && (is_worker
             || ((futex = find_futex (walk, waker, found)) != 0
                 && futex == find_futex (walk, waiter, wait)));
}
