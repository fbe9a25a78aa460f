#include "core/state/weft-moment.h"

void
weft_moment_append_state (const WeftMoment *now,
                          WeftModelThread *thread,
                          WeftTime time,
                          WeftState state,
                          guint64 origin)
{
  WeftModel *model = now->model;

  if (G_UNLIKELY (!thread->info.has_states) && thread->info.birth == WEFT_TIME_MIN
      && time > model->begin)
    weft_store_append (model->store, thread->info.lane, model->begin, WEFT_STATE_UNKNOWN,
                       WEFT_STEP_CONTINUES,
                       weft_step_pack_extra (WEFT_FACT_NO_CPU, WEFT_NO_PRIORITY));
  thread->info.has_states = TRUE;

  if (state == WEFT_STATE_UNKNOWN || state == WEFT_STATE_ABSENT)
    thread->syscall = thread->softirq = thread->woken_early = 0;
  else if (!thread->is_listed)
    {
      thread->is_listed = TRUE;
      g_ptr_array_add (now->machine->known, thread);
    }

  thread->state = state;
  thread->since = MAX (thread->since, time);
  thread->extra = weft_step_pack_extra (thread->cpu, thread->priority) | origin;
  weft_store_append_inline (model->store, thread->info.lane, time, state,
                            thread->syscall << 1 | WEFT_STEP_CONTINUES, thread->extra);
}

void
weft_moment_append_cpu (const WeftMoment *now,
                        WeftModelCpu *cpu,
                        WeftTime time,
                        WeftState state,
                        WeftModelThread *thread)
{
  cpu->current = thread;
  cpu->since = MAX (cpu->since, time);
  cpu->is_known = state != WEFT_STATE_UNKNOWN;
  cpu->is_vacant = state == WEFT_STATE_RUNNING && thread == NULL;
  cpu->is_in_gap &= !cpu->is_known;
  cpu->info.has_states |= cpu->is_known;
  if (state == WEFT_STATE_IDLE)
    now->machine->idle_at = MAX (now->machine->idle_at, time);
  weft_store_append_inline (
      now->model->store, cpu->info.lane, time, state, thread != NULL ? thread->id + 1 : 0,
      weft_step_pack_extra (WEFT_FACT_NO_CPU,
                            (gint16) (thread != NULL ? thread->priority : WEFT_NO_PRIORITY)));
}

/* Firmware calls it "idle", "IDLE", "idle 01", "IDLE1" or "IDLE/0". */
gboolean
weft_moment_is_idle_thread (const WeftMoment *now, const WeftModelThread *thread)
{
  const char *name;

  if (thread == NULL || !(now->flags & WEFT_FACT_FIRMWARE))
    return thread == NULL;
  name = weft_names_get (now->model->names, thread->name);
  return thread->is_idle
         || (name != NULL && g_ascii_strncasecmp (name, "idle", 4) == 0
             && name[4 + strspn (name + 4, " /0123456789")] == '\0');
}

void
weft_moment_occupy_cpu (const WeftMoment *now,
                        WeftTime since,
                        WeftModelThread *thread,
                        gboolean is_switch)
{
  /* Both lanes step at the same time, so that threads run for just as long as CPUs are busy. */
  if (thread != NULL && G_UNLIKELY (thread->since > since))
    {
      weft_moment_append_cpu (now, now->cpu, since, WEFT_STATE_UNKNOWN, NULL);
      since = thread->since;
    }
  weft_moment_append_cpu (
      now, now->cpu, since,
      weft_moment_is_idle_thread (now, thread) ? WEFT_STATE_IDLE : WEFT_STATE_RUNNING, thread);
  if (thread == NULL)
    return;
  thread->cpu = now->cpu->info.number;
  thread->info.switches += is_switch;
  thread->woken_early = thread->is_displaced = thread->is_inferred = FALSE;
  weft_moment_append_state (now, thread, now->cpu->since,
                            thread->syscall != 0 ? WEFT_STATE_SYSCALL : WEFT_STATE_RUNNING,
                            is_switch ? 0 : WEFT_STEP_FOUND_RUNNING);
}

void
weft_moment_doubt_cpu (const WeftMoment *now, WeftModelCpu *cpu, WeftTime since)
{
  WeftModelThread *thread = cpu->current;

  since = MAX (since, cpu->since);
  if (thread != NULL && weft_state_is_running (thread->state))
    weft_moment_append_state (now, thread, since = MAX (since, thread->since), WEFT_STATE_UNKNOWN,
                              0);
  if (cpu->is_known)
    weft_moment_append_cpu (now, cpu, since, WEFT_STATE_UNKNOWN, NULL);
}

WeftModelThread *
weft_moment_create_thread (const WeftMoment *now, gint64 tid, WeftTime birth)
{
  WeftModelThread *thread = weft_model_add_thread (now->model, now->machine, tid, birth);

  thread->since = MAX (thread->since, birth);
  thread->info.seen = (WeftRange){ now->time, now->time };
  thread->info.hex_id = (now->flags & WEFT_FACT_FIRMWARE)
                        && (!(now->flags & WEFT_FACT_BY_RULES) || tid > G_MAXUINT16);
  thread->info.is_real_time = (now->flags & WEFT_FACT_REAL_TIME) != 0;
  return thread;
}

void
weft_moment_end_thread (const WeftMoment *now, WeftModelThread *thread)
{
  if (thread->info.has_states)
    weft_moment_set_state (now, thread, WEFT_STATE_ABSENT);
  thread->is_dead = TRUE;
  thread->may_live = FALSE;
  thread->info.death = now->time;
}

WeftModelThread *
weft_moment_meet_thread (const WeftMoment *now, const WeftFactThread *said)
{
  WeftModelThread *thread = said->tid != 0 ? weft_moment_find_thread (now, said->tid) : NULL;

  if (G_UNLIKELY (thread != NULL && thread->may_live))
    {
      thread->is_dead = thread->may_live = FALSE;
      thread->info.death = WEFT_TIME_MAX;
      weft_moment_revise_state (now, thread, WEFT_STATE_BLOCKED);
    }
  /* A dead one's id has been used again, by a fork that the trace does not show. */
  if ((thread == NULL || thread->is_dead) && weft_is_thread_id (said->tid))
    thread = weft_moment_create_thread (now, said->tid, thread != NULL ? now->time : WEFT_TIME_MIN);
  if (thread != NULL)
    weft_moment_learn (now, thread, said);
  return thread;
}
