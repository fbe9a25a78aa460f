#include "core/state/weft-lives.h"

#include "core/state/weft-switches.h"

/* Ends the thread that had the id, whose exit the trace did not show. */
static WeftModelThread *
replace_thread (const WeftMoment *now, gint64 tid)
{
  WeftModelThread *old = weft_moment_find_thread (now, tid);
  WeftModelCpu *cpu = old != NULL ? weft_moment_find_cpu (now, old->cpu) : NULL;

  if (cpu != NULL && cpu->current == old)
    {
      weft_moment_doubt_cpu (now, cpu, WEFT_TIME_MIN);
      cpu->is_in_gap = TRUE;
    }
  if (old != NULL && !old->is_dead)
    weft_moment_end_thread (now, old);
  return weft_moment_create_thread (now, tid, now->time);
}

/* Events that lack the namespace find it too, as long as it is the latest with that id. */
static void
set_alias (const WeftMoment *now, WeftModelThread *thread, guint32 space, guint32 vtid)
{
  if (vtid == 0 || vtid == thread->info.tid)
    return;
  thread->vtid = vtid;
  weft_model_set_alias (now->machine, space, vtid, thread);
  weft_model_set_alias (now->machine, 0, vtid, thread);
}

static void
fork_thread (const WeftMoment *now, const WeftFact *fact)
{
  const WeftModelThread *parent = weft_moment_meet_thread (now, &fact->thread);
  gboolean is_firmware = (now->flags & WEFT_FACT_FIRMWARE) != 0;
  WeftModelThread *child;

  if (!weft_is_thread_id (fact->other.tid))
    return;

  /* Old kernels wake a child before they report the fork. */
  child = weft_moment_find_thread (now, fact->other.tid);
  if (child == NULL || child->is_dead || child->info.switches > 0
      || (child->state != WEFT_STATE_WOKEN && !(is_firmware && !child->info.has_states)))
    {
      child = replace_thread (now, fact->other.tid);
      if (!(now->flags & WEFT_FACT_NO_SWITCHES))
        weft_moment_set_state (now, child, WEFT_STATE_BLOCKED);
    }
  if (parent != NULL && child->name == 0 && !is_firmware)
    child->name = parent->name;
  weft_moment_learn (now, child, &fact->other);
  set_alias (now, child, fact->space, fact->vtid);
}

static void
exec_program (const WeftMoment *now, const WeftFact *fact)
{
  WeftModelThread *caller =
      weft_is_thread_id (fact->other.tid) && fact->other.tid != fact->thread.tid
          ? weft_moment_find_thread (now, fact->other.tid)
          : NULL;
  WeftModelThread *thread;

  /* A thread that is not the leader goes on under the leader's id. */
  if (caller != NULL && now->cpu != NULL && caller == now->cpu->current
      && weft_is_thread_id (fact->thread.tid))
    {
      thread = replace_thread (now, fact->thread.tid);
      thread->syscall = caller->syscall;
      thread->priority = caller->priority;
      thread->is_heir = TRUE;
      caller->info.heir = thread->id;
      weft_moment_end_thread (now, caller);
      weft_moment_occupy_cpu (now, now->time, thread, FALSE);
    }
  if ((thread = weft_moment_meet_thread (now, &fact->thread)) != NULL
      && thread->info.pid == WEFT_NO_TID)
    thread->info.pid = thread->info.tid;
}

static void
exit_thread (const WeftMoment *now, const WeftFact *fact)
{
  WeftModelThread *thread = weft_moment_find_thread (now, fact->thread.tid);

  /* Older kernels free the leader that an execve() has replaced under the id that lives on. */
  if (thread != NULL && fact->head.kind == WEFT_FACT_FREE && thread->is_heir && !thread->is_exiting)
    {
      thread->is_heir = FALSE;
      return;
    }
  if (thread != NULL && fact->head.kind == WEFT_FACT_FREE)
    thread->may_live = FALSE;
  if (thread == NULL || thread->is_dead)
    return;
  weft_moment_learn (now, thread, &fact->thread);
  thread->is_exiting = TRUE;
  /* perf lets go of it here, before its last switch. */
  if (thread->is_followed)
    weft_switches_leave (now, thread);
  if (thread->is_followed
      || (fact->head.kind == WEFT_FACT_FREE && !weft_state_is_running (thread->state)))
    weft_moment_end_thread (now, thread);
}

static gboolean
are_all_cpus_known (const WeftMoment *now)
{
  for (guint i = 0; i < now->machine->cpus->len; i++)
    if (weft_moment_find_cpu (now, i) != NULL && !weft_moment_find_cpu (now, i)->is_known)
      return FALSE;
  return TRUE;
}

/* The state dump does not tell running from ready. A CPU that never switches runs one of those. */
static void
place_ready_thread (const WeftMoment *now, WeftModelThread *thread, guint number)
{
  WeftMoment there = { now->model, now->machine, weft_moment_find_cpu (now, number), now->time,
                       now->flags };

  if (there.cpu != NULL && there.cpu->current != NULL && there.cpu->current->is_inferred)
    weft_moment_doubt_cpu (now, there.cpu, WEFT_TIME_MIN);
  else if (there.cpu != NULL ? there.cpu->is_known : are_all_cpus_known (now))
    {
      thread->cpu = number;
      weft_moment_set_state (now, thread, WEFT_STATE_PREEMPTED);
    }
  else if (there.cpu != NULL && there.cpu->has_no_switch && !there.cpu->is_in_gap)
    {
      there.cpu->has_no_switch = FALSE;
      weft_moment_occupy_cpu (&there, now->time, thread, FALSE);
      thread->is_inferred = TRUE;
    }
}

static void
describe (const WeftMoment *now, const WeftFact *fact)
{
  WeftModelThread *thread = weft_moment_find_thread (now, fact->thread.tid);
  const WeftModelThread *parent =
      weft_is_thread_id (fact->other.tid) ? weft_moment_find_thread (now, fact->other.tid) : NULL;

  /* A zombie is still listed. */
  if (thread != NULL && thread->is_dead && fact->state == WEFT_STATE_UNKNOWN && parent == NULL)
    return;
  if (thread == NULL && parent != NULL && now->time > now->model->begin
      && weft_is_thread_id (fact->thread.tid))
    weft_moment_create_thread (now, fact->thread.tid, now->time);
  if ((thread = weft_moment_meet_thread (now, &fact->thread)) != NULL)
    set_alias (now, thread, fact->space, fact->vtid);
  if (thread != NULL && thread->name == 0 && parent != NULL)
    thread->name = parent->name;
  if (thread == NULL || thread->state != WEFT_STATE_UNKNOWN || (now->flags & WEFT_FACT_NO_SWITCHES))
    return;
  if (fact->state == WEFT_STATE_PREEMPTED)
    place_ready_thread (now, thread, fact->target_cpu);
  else if (fact->state != WEFT_STATE_UNKNOWN)
    weft_moment_set_state (now, thread, fact->state);
}

static gboolean
may_be_called (const WeftModelThread *thread, WeftName name)
{
  return thread != NULL && !thread->is_dead
         && (name == 0 || thread->name == 0 || thread->name == name);
}

/* The thread that logs with an id of its PID namespace; NULL if that is a new one of the host. */
static WeftModelThread *
find_virtual (const WeftMoment *now, const WeftFact *fact)
{
  const WeftFactThread *said = &fact->thread;
  WeftModelThread *current = now->cpu != NULL ? now->cpu->current : NULL;
  WeftModelThread *same = weft_model_find_latest (now->machine, said->tid);
  WeftModelThread *alias = weft_model_find_alias (now->machine, fact->space, said->tid);
  gboolean is_contained = fact->space != 0 && fact->space != WEFT_ROOT_SPACE;

  if (fact->space == WEFT_ROOT_SPACE || (current != NULL && current == same))
    return same;
  if (current != NULL && current->vtid == said->tid)
    return current;
  if (is_contained && alias != NULL && !alias->is_dead)
    return alias;
  /* It may have moved between reading its CPU and its clock. */
  if (!is_contained && may_be_called (same, said->name) && weft_state_is_running (same->state))
    return same;
  if (current != NULL
      && (is_contained || fact->waker != WEFT_WAKER_NONE
          || (said->name != 0 && current->name == said->name)))
    return current;
  if (is_contained)
    {
      alias = weft_model_add_guest (now->model, now->machine, fact->space, said->tid);
      alias->info.seen = (WeftRange){ now->time, now->time };
      return alias;
    }
  return alias != NULL && !alias->is_dead
                 && (may_be_called (alias, said->name) || !may_be_called (same, said->name))
             ? alias
             : same;
}

static void
note_context (const WeftMoment *now, const WeftFact *fact)
{
  WeftFactThread said = fact->thread;
  gboolean is_virtual = (now->flags & WEFT_FACT_VIRTUAL) != 0;
  WeftModelThread *thread =
      is_virtual ? find_virtual (now, fact) : weft_moment_find_thread (now, said.tid);

  if (thread == NULL)
    thread = weft_moment_create_thread (now, said.tid, WEFT_TIME_MIN);
  if (is_virtual
      && (thread->info.tid != said.tid
          || weft_model_find_alias (now->machine, fact->space, said.tid) != NULL))
    weft_model_set_alias (now->machine, fact->space, said.tid, thread);
  if (now->cpu != NULL && (now->flags & WEFT_FACT_NO_SWITCHES))
    now->cpu->logger = thread;

  /* User space keeps the name that the thread had at its first event; the kernel knows better. */
  if (thread->info.has_states && thread->name != 0)
    said.name = 0;
  else if (thread->name == 0 && said.name == 0)
    said.name = fact->head.name;
  if (thread->info.pid != WEFT_NO_TID || thread->info.tid != said.tid)
    said.pid = WEFT_NO_TID;
  weft_moment_learn (now, thread, &said);
  thread->info.seen.end = MAX (thread->info.seen.end, fact->until);
}

void
weft_lives_apply (const WeftMoment *now, const WeftFact *fact)
{
  WeftModelThread *thread;

  switch (fact->head.kind)
    {
    case WEFT_FACT_FORK:
      fork_thread (now, fact);
      break;
    case WEFT_FACT_EXEC:
      exec_program (now, fact);
      break;
    case WEFT_FACT_DESCRIBE:
      describe (now, fact);
      break;
    case WEFT_FACT_ALIAS:
      if ((thread = weft_moment_find_thread (now, fact->thread.tid)) != NULL)
        set_alias (now, thread, fact->space, fact->vtid);
      break;
    case WEFT_FACT_CONTEXT:
      note_context (now, fact);
      break;
    default:
      exit_thread (now, fact);
    }
}
