/* Linux announces a wake-up in the waker, as soon as the thread has said that it will sleep. That
 * may be before it has left its CPU, and then it may leave or not; only what comes next tells. */
#include "core/state/weft-waits.h"

#include "core/state/weft-interrupts.h"

/* Where a thread's switch cannot be seen, its wait would seem far longer than it was. */
static gboolean
is_target_in_gap (const WeftMoment *now, const WeftFact *fact)
{
  const WeftModelCpu *target = weft_moment_find_cpu (now, fact->target_cpu);

  if (target != NULL && (target->is_known || target->is_in_gap || target == now->cpu))
    return target->is_in_gap && target != now->cpu;
  return fact->target_cpu != WEFT_FACT_NO_CPU
         && !(now->flags & (WEFT_FACT_FIRMWARE | WEFT_FACT_NO_SWITCHES))
         && now->machine->recorded != NULL
         && !g_hash_table_contains (now->machine->recorded, GINT_TO_POINTER (fact->target_cpu));
}

/* It is being queued with no further wake-up, so that the early one did end its sleep. */
static gboolean
confirm_early_wakeup (const WeftMoment *now, WeftModelThread *thread)
{
  if (!thread->woken_early || !weft_state_is_blocked (thread->state))
    return FALSE;
  thread->woken_early = FALSE;
  weft_moment_append_state (now, thread, thread->since, WEFT_STATE_WOKEN, thread->early_waker);
  return TRUE;
}

static void
move_to_queue (const WeftMoment *now, WeftModelThread *thread, guint16 cpu)
{
  if (cpu == WEFT_FACT_NO_CPU || cpu == thread->cpu)
    return;
  thread->cpu = cpu;
  weft_moment_append_state (now, thread, now->time, thread->state, thread->extra >> 32 << 32);
}

static void
requeue (const WeftMoment *now, WeftModelThread *thread, const WeftFact *fact)
{
  if (is_target_in_gap (now, fact))
    weft_moment_set_state (now, thread, WEFT_STATE_UNKNOWN);
  else if (weft_state_is_runnable (thread->state))
    move_to_queue (now, thread, fact->target_cpu);
}

/* Linux begins to wake only a sleeper, so that one which is woken already has run unseen. */
static void
wake_again (const WeftMoment *now, WeftModelThread *thread, const WeftFact *fact)
{
  if (fact->head.kind != WEFT_FACT_WAKING)
    requeue (now, thread, fact);
  else if (!(now->flags & (WEFT_FACT_FIRMWARE | WEFT_FACT_NO_SWITCHES)))
    weft_moment_revise_state (now, thread, WEFT_STATE_UNKNOWN);
}

void
weft_waits_wake (const WeftMoment *now, const WeftFact *fact)
{
  WeftModelThread *thread = weft_moment_meet_thread (now, &fact->thread);
  gboolean begins = fact->head.kind == WEFT_FACT_WAKING;

  if (thread != NULL && thread->state == WEFT_STATE_WOKEN)
    wake_again (now, thread, fact);
  if (thread == NULL || weft_state_is_runnable (thread->state)
      || (!begins && confirm_early_wakeup (now, thread)))
    return;
  thread->will_sleep = FALSE;
  thread->woken_early = begins && weft_state_is_running (thread->state);
  if (thread->woken_early)
    thread->early_waker = weft_interrupts_find_waker (now, fact);
  if (weft_state_is_running (thread->state))
    return;

  /* Some tracers report wake-ups but not sleeps. */
  if (thread->state == WEFT_STATE_OFF_CPU && (now->flags & WEFT_FACT_FIRMWARE))
    weft_moment_revise_state (now, thread, WEFT_STATE_BLOCKED);
  /* It has run on that CPU since it was last seen. */
  if (begins && is_target_in_gap (now, fact) && thread->state != WEFT_STATE_UNKNOWN)
    weft_moment_revise_state (now, thread, WEFT_STATE_UNKNOWN);

  if (fact->target_cpu != WEFT_FACT_NO_CPU)
    thread->cpu = fact->target_cpu;
  if (is_target_in_gap (now, fact))
    weft_moment_set_state (now, thread, WEFT_STATE_UNKNOWN);
  else
    weft_moment_append_state (now, thread, now->time, WEFT_STATE_WOKEN,
                              weft_interrupts_find_waker (now, fact));
}

void
weft_waits_migrate (const WeftMoment *now, const WeftFact *fact)
{
  WeftModelThread *thread = weft_moment_find_thread (now, fact->thread.tid);

  if (thread != NULL && !thread->is_dead && !weft_state_is_running (thread->state))
    requeue (now, thread, fact);
}

void
weft_waits_sleep (const WeftMoment *now, const WeftFact *fact)
{
  WeftModelThread *thread = weft_moment_meet_thread (now, &fact->thread);

  if (thread == NULL)
    return;
  if (weft_state_is_running (thread->state))
    thread->will_sleep = TRUE;
  else if (!weft_state_is_blocked (thread->state))
    weft_moment_set_state (now, thread, WEFT_STATE_BLOCKED);
}

void
weft_waits_end (const WeftMoment *now, WeftModelThread *thread)
{
  if (G_LIKELY (weft_state_is_runnable (thread->state)) || confirm_early_wakeup (now, thread)
      || !(now->flags & WEFT_FACT_HAS_WAKEUPS))
    return;

  if (!(now->flags & WEFT_FACT_FIRMWARE))
    {
      /* Its wake-up is missing, and with it the end of its sleep. */
      if (weft_state_is_blocked (thread->state))
        weft_moment_revise_state (now, thread, WEFT_STATE_OFF_CPU);
    }
  /* The kernel would not have idled while it could run. */
  else if (thread->state == WEFT_STATE_OFF_CPU)
    weft_moment_revise_state (now, thread,
                              now->machine->idle_at >= thread->since
                                      && !weft_moment_is_idle_thread (now, thread)
                                  ? WEFT_STATE_BLOCKED
                                  : WEFT_STATE_PREEMPTED);
}
