#include "core/state/weft-switches.h"

#include "core/state/weft-interrupts.h"
#include "core/state/weft-waits.h"

/* Takes a thread off the CPU that it was thought to run on. If it was woken meanwhile, it had left
 * long ago; if not, the clocks of the two CPUs may merely differ a little. */
static void
take_from_other_cpu (const WeftMoment *now, WeftModelThread *thread)
{
  WeftModelCpu *other = weft_moment_find_cpu (now, thread->cpu);
  WeftName syscall = thread->syscall;
  gboolean had_left = thread->woken_early || thread->is_inferred;

  if (other == NULL || other->current != thread)
    return;
  weft_moment_doubt_cpu (now, other, had_left ? WEFT_TIME_MIN : now->time);
  other->since = MAX (other->since, now->time);
  other->is_in_gap = had_left;
  thread->syscall = had_left ? 0 : syscall;
}

/* A switch is from another thread than the last one was to. FALSE if it tells nothing more. */
static gboolean
reconcile (const WeftMoment *now, const WeftFact *fact, WeftModelThread *thread)
{
  WeftModelCpu *cpu = now->cpu;
  gboolean runs_elsewhere = thread != NULL && weft_state_is_running (thread->state);

  /* A first switch tells who ran before it, as does each where threads are only switched out. */
  if ((!cpu->is_known && !cpu->is_in_gap) || cpu->is_vacant)
    {
      WeftTime since = MAX (cpu->since, now->machine->recorded_since);

      if (fact->thread.tid != WEFT_NO_TID && !runs_elsewhere)
        weft_moment_occupy_cpu (
            now, thread != NULL && cpu->is_vacant ? MAX (since, thread->since) : since, thread,
            FALSE);
      return !runs_elsewhere;
    }

  /* Switches are missing, at times that nothing tells. */
  weft_moment_doubt_cpu (now, cpu, WEFT_TIME_MIN);
  if (runs_elsewhere)
    {
      thread->woken_early = TRUE;
      take_from_other_cpu (now, thread);
    }
  else if (thread != NULL && thread->info.has_states && thread->state != WEFT_STATE_UNKNOWN)
    weft_moment_revise_state (now, thread, WEFT_STATE_UNKNOWN);
  return TRUE;
}

static void
switch_out (const WeftMoment *now, const WeftFact *fact)
{
  WeftModelCpu *cpu = now->cpu;
  WeftModelThread *thread = weft_moment_meet_thread (now, &fact->thread);
  WeftState state = fact->state;

  if (G_UNLIKELY (thread != cpu->current || !cpu->is_known || cpu->is_vacant)
      && !reconcile (now, fact, thread))
    thread = NULL;
  if (G_UNLIKELY (cpu->irq_depth > 0))
    weft_interrupts_pause (now, thread);
  cpu->levels[0].work = WEFT_INTERRUPT_OTHER;
  cpu->current = NULL;
  if (thread == NULL)
    return;

  thread->cpu = cpu->info.number;
  if (state == WEFT_STATE_ABSENT
      || (thread->is_exiting && (fact->dead_if_exiting || (now->flags & WEFT_FACT_FIRMWARE))))
    {
      weft_moment_end_thread (now, thread);
      thread->may_live =
          fact->dead_if_exiting && (state != WEFT_STATE_ABSENT || !thread->is_exiting);
    }
  else
    weft_moment_set_state (now, thread,
                           state == WEFT_STATE_OFF_CPU && thread->will_sleep ? WEFT_STATE_BLOCKED
                                                                             : state);
  thread->will_sleep = FALSE;
}

static gboolean
has_gap (WeftModelMachine *machine)
{
  for (guint i = 0; !machine->is_whole && i < machine->cpus->len; i++)
    if (machine->cpus->pdata[i] != NULL && ((WeftModelCpu *) machine->cpus->pdata[i])->is_in_gap)
      return TRUE;
  machine->is_whole = TRUE;
  return FALSE;
}

/* A thread that is woken has slept since the latest gap, or something would have been seen of it.
 */
static void
settle_sleep (const WeftMoment *now, WeftModelThread *thread)
{
  const WeftModelMachine *machine = now->machine;

  if (machine->gap_ended_at == 0 || thread->since > machine->gap_ended_at)
    return;
  for (guint i = 0; i < machine->cpus->len; i++)
    if (weft_moment_find_cpu (now, i) != NULL && !weft_moment_find_cpu (now, i)->is_known)
      return;
  weft_moment_append_state (now, thread, machine->gap_ended_at, WEFT_STATE_BLOCKED, 0);
}

/* A thread that seems to have waited may have run on a CPU whose events are missing. It has not if
 * its wake-up says that it ran last where it was seen to, and hardly if it keeps to one CPU. */
void
weft_switches_review_wait (const WeftMoment *now,
                           WeftModelThread *thread,
                           WeftFactKind kind,
                           guint cpu)
{
  const WeftModelCpu *target = weft_moment_find_cpu (now, cpu);

  if (thread == NULL || thread->is_dead || weft_state_is_running (thread->state))
    return;
  thread->ran_beside_gap &= kind == WEFT_FACT_MIGRATE;
  thread->has_moved |= cpu != thread->cpu && MAX (cpu, thread->cpu) != WEFT_FACT_NO_CPU;

  if (G_LIKELY (!has_gap (now->machine)))
    {
      if (G_UNLIKELY (thread->state == WEFT_STATE_UNKNOWN) && kind == WEFT_FACT_WAKING)
        settle_sleep (now, thread);
      /* It was to run by a switch that is missing. */
      else if (kind != WEFT_FACT_SWITCH_IN && weft_state_is_runnable (thread->state)
               && target != NULL && target->is_in_gap)
        weft_moment_revise_state (now, thread, WEFT_STATE_UNKNOWN);
    }
  else if (thread->state != WEFT_STATE_UNKNOWN)
    {
      thread->woken_early = FALSE;
      if (kind == WEFT_FACT_WAKING ? cpu != thread->cpu || !weft_state_is_blocked (thread->state)
                                   : thread->has_moved)
        weft_moment_revise_state (now, thread, WEFT_STATE_UNKNOWN);
    }
}

static void
switch_in (const WeftMoment *now, const WeftFactThread *said)
{
  WeftModelThread *thread = weft_moment_meet_thread (now, said), *displaced = now->cpu->current;

  if (thread != NULL && thread == displaced)
    return;
  if (displaced != NULL)
    {
      weft_moment_doubt_cpu (now, now->cpu, now->time);
      displaced->is_displaced = TRUE;
    }
  if (thread != NULL && G_UNLIKELY (weft_state_is_running (thread->state)))
    take_from_other_cpu (now, thread);
  weft_switches_review_wait (now, thread, WEFT_FACT_SWITCH_IN, now->cpu->info.number);
  if (thread != NULL)
    weft_waits_end (now, thread);
  weft_moment_occupy_cpu (now, now->time, thread, TRUE);
  if (thread != NULL && G_UNLIKELY (thread->softirq != 0))
    weft_interrupts_resume (now, thread);
}

static WeftModelCpu *
find_vacant_cpu (const WeftMoment *now)
{
  WeftModelCpu *latest = NULL;

  for (guint i = 0; i < now->machine->cpus->len; i++)
    {
      WeftModelCpu *cpu = now->machine->cpus->pdata[i];

      if (cpu != NULL && cpu->current == NULL && (latest == NULL || cpu->since > latest->since))
        latest = cpu;
    }
  return latest;
}

/* Several cores may write one stream without their numbers. That shows when a thread is switched
 * out after another has come in: it has run on, so it gets a CPU of its own. */
static void
choose_unnumbered_cpu (WeftMoment *now, const WeftFact *fact)
{
  WeftModelMachine *machine = now->machine;
  WeftModelThread *thread = weft_moment_find_thread (now, fact->thread.tid);

  if (fact->head.kind == WEFT_FACT_SWITCH_OUT && thread != NULL && thread->is_displaced
      && thread->state == WEFT_STATE_UNKNOWN && machine->cpus->len < WEFT_FACT_NO_CPU)
    {
      machine->has_unnumbered_cpus = TRUE;
      now->cpu =
          find_vacant_cpu (now) ?: weft_model_get_cpu (now->model, machine, machine->cpus->len);
      weft_moment_occupy_cpu (now, thread->since, thread, FALSE);
    }
  else if (machine->has_unnumbered_cpus)
    now->cpu = (thread != NULL && weft_state_is_running (thread->state)
                    ? weft_moment_find_cpu (now, thread->cpu)
                    : find_vacant_cpu (now))
                   ?: weft_model_get_cpu (now->model, machine, 0);
}

void
weft_switches_apply (WeftMoment *now, const WeftFact *fact)
{
  if (G_UNLIKELY (now->flags & WEFT_FACT_NO_CPUS) && fact->head.kind != WEFT_FACT_SWITCH)
    choose_unnumbered_cpu (now, fact);
  if (now->cpu == NULL)
    return;

  now->cpu->has_no_switch = FALSE;
  if (fact->head.kind != WEFT_FACT_SWITCH_IN)
    switch_out (now, fact);
  if (fact->head.kind != WEFT_FACT_SWITCH_OUT)
    switch_in (now, fact->head.kind == WEFT_FACT_SWITCH ? &fact->other : &fact->thread);
  else /* The kernel itself runs until the next thread comes in. */
    weft_moment_append_cpu (now, now->cpu, now->time, WEFT_STATE_RUNNING, NULL);

  if (G_UNLIKELY (fact->is_contradicted))
    {
      weft_moment_doubt_cpu (now, now->cpu, now->time);
      now->cpu->is_in_gap = TRUE;
      now->machine->gap_ended_at = 0;
    }
}

static void
run_alone (const WeftMoment *now, WeftTime since, WeftModelThread *thread, gboolean is_switch)
{
  if (now->cpu != NULL)
    {
      weft_moment_doubt_cpu (now, now->cpu, WEFT_TIME_MIN);
      weft_moment_occupy_cpu (now, MAX (since, now->cpu->since), thread, is_switch);
      return;
    }
  thread->info.switches += is_switch;
  weft_moment_append_state (now, thread, since,
                            thread->syscall != 0 ? WEFT_STATE_SYSCALL : WEFT_STATE_RUNNING,
                            is_switch ? 0 : WEFT_STEP_FOUND_RUNNING);
}

void
weft_switches_leave (const WeftMoment *now, const WeftModelThread *thread)
{
  WeftModelCpu *cpu = weft_moment_find_cpu (now, thread->cpu);

  if (cpu != NULL && cpu->current == thread)
    weft_moment_append_cpu (now, cpu, thread->state == WEFT_STATE_UNKNOWN ? cpu->since : now->time,
                            WEFT_STATE_UNKNOWN, NULL);
}

/* Two arrivals in a row, or two departures, leave open what happened between them. */
void
weft_switches_follow (const WeftMoment *now, const WeftFact *fact)
{
  WeftModelThread *thread = weft_moment_meet_thread (now, &fact->thread);
  gboolean arrives = fact->head.kind == WEFT_FACT_ARRIVE;

  if (thread == NULL)
    return;

  if (!arrives && !thread->info.has_states)
    run_alone (now, thread->info.seen.begin, thread, FALSE);
  else if (arrives == weft_state_is_running (thread->state))
    weft_moment_revise_state (now, thread, WEFT_STATE_UNKNOWN);
  weft_switches_leave (now, thread);
  if (arrives)
    run_alone (now, now->time, thread, TRUE);
  else
    weft_moment_set_state (now, thread, fact->state);
  thread->is_followed = TRUE;
}

void
weft_switches_resume (const WeftMoment *now, const WeftFact *fact)
{
  WeftModelCpu *cpu = now->cpu;
  WeftModelThread *thread;

  cpu->is_in_gap = FALSE;
  if (cpu->is_known)
    return;

  cpu->since = MAX (cpu->since, now->time);
  cpu->has_no_switch = fact->thread.tid == WEFT_NO_TID;
  /* One that is known to wait or run elsewhere comes here later, by a switch that is missing. */
  thread = weft_moment_meet_thread (now, &fact->thread);
  if (fact->thread.tid == 0 || (thread != NULL && thread->state == WEFT_STATE_UNKNOWN))
    weft_moment_occupy_cpu (now, now->time, thread, FALSE);
}

void
weft_switches_idle (const WeftMoment *now)
{
  WeftModelThread *thread = now->cpu->current;
  const char *name = thread != NULL ? weft_names_get (now->model->names, thread->name) : NULL;

  /* Any thread may idle the CPU for a while, so a name that says otherwise counts. */
  if (thread == NULL || thread->is_idle || (name != NULL && !g_str_equal (name, "unknown")))
    return;
  thread->is_idle = TRUE;
  weft_moment_append_cpu (now, now->cpu, now->cpu->since, WEFT_STATE_IDLE, thread);
}

/* Any thread that does not run elsewhere may have been woken or run among the missing events. */
void
weft_switches_forget (const WeftMoment *now, WeftFactKind kind)
{
  GPtrArray *known = now->machine->known;
  gboolean were_missing = kind == WEFT_FACT_GAP_END;
  guint kept = 0;

  now->machine->is_whole = FALSE;
  now->machine->gap_ended_at = kind == WEFT_FACT_GAP_END ? now->time : 0;
  for (guint i = 0; i < now->machine->cpus->len; i++)
    {
      WeftModelCpu *cpu = now->machine->cpus->pdata[i];

      were_missing |= cpu != NULL && cpu->is_in_gap;
      if (cpu == NULL || (now->cpu != NULL && now->cpu != cpu))
        continue;
      weft_moment_doubt_cpu (now, cpu, now->time);
      weft_interrupts_drop (now, cpu);
      cpu->since = MAX (cpu->since, now->time);
      cpu->is_in_gap = kind == WEFT_FACT_GAP;
      cpu->gap_ended_at = now->machine->gap_ended_at;
      cpu->logger = cpu->sender = NULL;
    }

  for (guint i = 0; i < known->len; i++)
    {
      WeftModelThread *thread = g_ptr_array_index (known, i);
      gboolean is_in_doubt = were_missing || thread->woken_early || thread->ran_beside_gap;

      thread->ran_beside_gap = were_missing && weft_state_is_running (thread->state);
      if (weft_state_is_running (thread->state) && thread->cpu != WEFT_FACT_NO_CPU)
        known->pdata[kept++] = thread;
      else
        {
          thread->is_listed = FALSE;
          if (!thread->is_dead && (thread->state != WEFT_STATE_UNKNOWN || thread->syscall != 0))
            weft_moment_append_state (
                now, thread,
                is_in_doubt && thread->state != WEFT_STATE_UNKNOWN ? thread->since : now->time,
                WEFT_STATE_UNKNOWN, 0);
        }
    }
  g_ptr_array_set_size (known, (int) kept);
}
