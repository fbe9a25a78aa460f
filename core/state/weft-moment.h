/* What the parts of the scheduler model share: where and when a fact holds, and the ways to change
 * a thread or a CPU then. Private to the model.
 *
 * A later fact may show that the latest step of a lane was wrong. A step that is appended at the
 * same time takes its place, which is all the rewriting that the model does. */
#pragma once

#include "core/state/weft-model.h"
#include "core/store/weft-store-private.h"

typedef struct
{
  WeftModel *model;
  WeftModelMachine *machine;
  WeftModelCpu *cpu; /* NULL if the event has none */
  WeftTime time;
  WeftFactFlags flags;
} WeftMoment;

/* `origin` is a waker, WEFT_STEP_FOUND_RUNNING, or 0. */
void weft_moment_append_state (const WeftMoment *now,
                               WeftModelThread *thread,
                               WeftTime time,
                               WeftState state,
                               guint64 origin);
/* `thread` may be NULL. */
void weft_moment_append_cpu (const WeftMoment *now,
                             WeftModelCpu *cpu,
                             WeftTime time,
                             WeftState state,
                             WeftModelThread *thread);
/* Has `thread` run on the moment's CPU from `since` on; NULL is the idle thread. */
void weft_moment_occupy_cpu (const WeftMoment *now,
                             WeftTime since,
                             WeftModelThread *thread,
                             gboolean is_switch);
/* Makes a CPU, and whoever was thought to run on it, unknown from `since`, or from that thread's
 * latest step if that is later. */
void weft_moment_doubt_cpu (const WeftMoment *now, WeftModelCpu *cpu, WeftTime since);
gboolean weft_moment_is_idle_thread (const WeftMoment *now, const WeftModelThread *thread);

WeftModelThread *weft_moment_create_thread (const WeftMoment *now, gint64 tid, WeftTime birth);
void weft_moment_end_thread (const WeftMoment *now, WeftModelThread *thread);
/* The living thread that a fact names; NULL for an idle thread, or if nobody is known. */
WeftModelThread *weft_moment_meet_thread (const WeftMoment *now, const WeftFactThread *said);

static inline void
weft_moment_set_state (const WeftMoment *now, WeftModelThread *thread, WeftState state)
{
  weft_moment_append_state (now, thread, now->time, state, 0);
}

/* Replaces the thread's latest step. */
static inline void
weft_moment_revise_state (const WeftMoment *now, WeftModelThread *thread, WeftState state)
{
  weft_moment_append_state (now, thread, thread->since, state, 0);
}

/* The latest thread with that id, dead or alive; or NULL. */
static inline WeftModelThread *
weft_moment_find_thread (const WeftMoment *now, gint64 tid)
{
  WeftModelThread *current = now->cpu != NULL ? now->cpu->current : NULL;

  if (tid == WEFT_CURRENT_TID || (current != NULL && current->info.tid == tid && !current->is_dead))
    return current;
  return weft_model_find_latest (now->machine, tid);
}

static inline void
weft_moment_learn (const WeftMoment *now, WeftModelThread *thread, const WeftFactThread *said)
{
  thread->info.seen.end = MAX (thread->info.seen.end, now->time);
  if (said->name != 0)
    thread->name = said->name;
  if (said->pid > 0)
    thread->info.pid = said->pid;
  if (said->priority != WEFT_NO_PRIORITY)
    thread->priority = said->priority;
}

static inline gboolean
weft_is_thread_id (gint64 tid)
{
  return tid != 0 && tid != WEFT_NO_TID && tid != WEFT_CURRENT_TID;
}

static inline WeftModelCpu *
weft_moment_find_cpu (const WeftMoment *now, guint number)
{
  return number < now->machine->cpus->len ? now->machine->cpus->pdata[number] : NULL;
}
