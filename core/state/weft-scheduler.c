/* Replays the kernel's scheduler from facts. Each fact ends one step of a thread's or a CPU's
 * lane and begins the next. */
#include "core/state/weft-scheduler.h"

#include "core/store/weft-store-private.h"

/* Where and when a fact holds. */
typedef struct
{
  WeftModel *model;
  WeftModelMachine *machine;
  WeftModelCpu *cpu; /* NULL if the event has none */
  WeftTime time;
  gboolean is_firmware;
  gboolean by_rules;
} Scene;

static void
append_state (const Scene *scene,
              WeftModelThread *thread,
              WeftTime time,
              WeftState state,
              guint64 waker)
{
  if (!thread->info.has_states && thread->info.birth == WEFT_TIME_MIN && time > scene->model->begin)
    weft_store_append (scene->model->store, thread->info.lane, scene->model->begin,
                       WEFT_STATE_UNKNOWN, 0,
                       weft_step_pack_extra (WEFT_FACT_NO_CPU, WEFT_NO_PRIORITY));
  thread->info.has_states = TRUE;

  if (state == WEFT_STATE_UNKNOWN || state == WEFT_STATE_ABSENT)
    thread->syscall = 0;
  else if (!thread->is_listed)
    {
      thread->is_listed = TRUE;
      g_ptr_array_add (scene->machine->known, thread);
    }
  thread->state = state;
  thread->since = time;
  thread->extra = weft_step_pack_extra (thread->cpu, thread->priority) | waker;
  weft_store_append_inline (scene->model->store, thread->info.lane, time, state,
                            thread->syscall << 1 | WEFT_STEP_CONTINUES, thread->extra);
}

static void
set_state (const Scene *scene, WeftModelThread *thread, WeftState state)
{
  append_state (scene, thread, scene->time, state, 0);
}

static void
set_dead (const Scene *scene, WeftModelThread *thread)
{
  if (thread->info.has_states)
    set_state (scene, thread, WEFT_STATE_ABSENT);
  thread->is_dead = TRUE;
  thread->info.death = scene->time;
}

static void
learn (const Scene *scene, WeftModelThread *thread, const WeftFactThread *said)
{
  thread->info.seen.end = MAX (thread->info.seen.end, scene->time);
  if (said->name != 0)
    thread->name = said->name;
  if (said->pid > 0)
    thread->info.pid = said->pid;
  if (said->priority != WEFT_NO_PRIORITY)
    thread->priority = said->priority;
}

static WeftModelThread *
create_thread (const Scene *scene, gint64 tid, WeftTime birth)
{
  WeftModelThread *thread = weft_model_add_thread (scene->model, scene->machine, tid, birth);

  thread->info.seen = (WeftRange){ scene->time, scene->time };
  thread->info.hex_id = scene->is_firmware && (!scene->by_rules || tid > G_MAXUINT16);
  return thread;
}

static WeftModelThread *
find_thread (const Scene *scene, gint64 tid)
{
  if (tid == WEFT_CURRENT_TID)
    return scene->cpu != NULL ? scene->cpu->current : NULL;
  if (scene->cpu != NULL && scene->cpu->current != NULL && scene->cpu->current->info.tid == tid
      && !scene->cpu->current->is_dead)
    return scene->cpu->current;
  return weft_model_find_latest (scene->machine, tid);
}

static gboolean
is_thread_id (gint64 tid)
{
  return tid != 0 && tid != WEFT_NO_TID && tid != WEFT_CURRENT_TID;
}

/* The living thread that a fact names; NULL for an idle thread, or if nobody is known. A dead one's
 * id has been used again, by a fork that the trace does not show. */
static WeftModelThread *
meet_thread (const Scene *scene, const WeftFactThread *said)
{
  WeftModelThread *thread = said->tid != 0 ? find_thread (scene, said->tid) : NULL;

  if ((thread == NULL || thread->is_dead) && is_thread_id (said->tid))
    thread = create_thread (scene, said->tid, thread != NULL ? scene->time : WEFT_TIME_MIN);
  if (thread != NULL)
    learn (scene, thread, said);
  return thread;
}

static gboolean
runs_here (const Scene *scene, const WeftModelThread *thread)
{
  return weft_state_is_running (thread->state) && thread->cpu == scene->cpu->info.number;
}

static gboolean
is_idle (const Scene *scene, const WeftModelThread *thread)
{
  const char *name = thread != NULL && scene->is_firmware
                         ? weft_names_get (scene->model->names, thread->name)
                         : NULL;

  return thread == NULL
         || (name != NULL && (g_str_equal (name, "idle") || g_str_has_prefix (name, "idle ")));
}

static void
append_cpu (const Scene *scene, WeftTime time, WeftState state, WeftModelThread *thread)
{
  WeftModelCpu *cpu = scene->cpu;

  cpu->current = thread;
  cpu->is_known = state != WEFT_STATE_UNKNOWN;
  cpu->is_in_gap &= !cpu->is_known;
  cpu->info.has_states |= cpu->is_known;
  if (state == WEFT_STATE_IDLE)
    scene->machine->idle_at = time;
  weft_store_append_inline (
      scene->model->store, cpu->info.lane, time, state, thread != NULL ? thread->id + 1 : 0,
      weft_step_pack_extra (WEFT_FACT_NO_CPU,
                            (gint16) (thread != NULL ? thread->priority : WEFT_NO_PRIORITY)));
}

static void
occupy_cpu (const Scene *scene, WeftTime since, WeftModelThread *thread, gboolean is_switch)
{
  append_cpu (scene, since, is_idle (scene, thread) ? WEFT_STATE_IDLE : WEFT_STATE_RUNNING, thread);
  if (thread != NULL)
    {
      thread->cpu = scene->cpu->info.number;
      append_state (scene, thread, since,
                    thread->syscall != 0 ? WEFT_STATE_SYSCALL : WEFT_STATE_RUNNING,
                    is_switch ? 0 : WEFT_STEP_FOUND_RUNNING);
      thread->info.switches += is_switch;
    }
}

/* Whoever was thought to run has left unseen. */
static void
evict_current (const Scene *scene)
{
  if (scene->cpu->current != NULL && runs_here (scene, scene->cpu->current))
    set_state (scene, scene->cpu->current, WEFT_STATE_UNKNOWN);
  scene->cpu->current = NULL;
}

static void
append_irq (const Scene *scene, guint flags)
{
  WeftModelCpu *cpu = scene->cpu;
  guint depth = cpu->irq_depth;

  cpu->info.has_states = TRUE;
  weft_store_append_inline (scene->model->store, cpu->info.irq_lane, scene->time,
                            depth > 0 ? cpu->irqs[depth - 1].state : WEFT_STATE_ABSENT,
                            (depth > 0 ? cpu->irqs[depth - 1].name << 2 : 0) | flags, 0);
}

static void
drop_irqs (const Scene *scene)
{
  if (scene->cpu->irq_depth > 0)
    {
      scene->cpu->irq_depth = 0;
      append_irq (scene, 0);
    }
}

static void
enter_irq (const Scene *scene, WeftState state, WeftName name)
{
  WeftModelCpu *cpu = scene->cpu;

  /* A softirq interrupts no other interrupt: its exit was missed. */
  if (state == WEFT_STATE_SOFTIRQ || cpu->irq_depth == WEFT_MAX_IRQ_DEPTH)
    drop_irqs (scene);
  cpu->irqs[cpu->irq_depth].state = state;
  cpu->irqs[cpu->irq_depth++].name = name;
  append_irq (scene, WEFT_STEP_IRQ_ENTERED);
}

static void
exit_irq (const Scene *scene, WeftState state)
{
  WeftModelCpu *cpu = scene->cpu;

  if (cpu->irq_depth > 0 && cpu->irqs[cpu->irq_depth - 1].state == state)
    {
      cpu->irq_depth--;
      append_irq (scene, WEFT_STEP_IRQ_EXITED);
    }
  else if (state == WEFT_STATE_SOFTIRQ)
    drop_irqs (scene);
}

static void
switch_out (const Scene *scene, const WeftFact *fact)
{
  WeftModelCpu *cpu = scene->cpu;
  WeftModelThread *thread = meet_thread (scene, &fact->thread);
  WeftState state = fact->state;

  /* A first switch tells who ran before it, where no worker has looked ahead for that. */
  if (!cpu->is_known && fact->thread.tid != WEFT_NO_TID
      && (thread == NULL || !weft_state_is_running (thread->state)))
    occupy_cpu (scene,
                thread != NULL ? MAX (cpu->unknown_since, MAX (thread->since, thread->info.birth))
                               : cpu->unknown_since,
                thread, FALSE);
  drop_irqs (scene);

  if (thread != cpu->current)
    evict_current (scene);
  else if (thread != NULL && !runs_here (scene, thread) && weft_state_is_running (thread->state))
    return; /* Clocks of CPUs differ a little: it already runs on the next. */
  cpu->current = NULL;
  if (thread == NULL)
    return;

  thread->cpu = cpu->info.number;
  if (state == WEFT_STATE_ABSENT
      || (thread->is_exiting && (fact->dead_if_exiting || fact->head.kind == WEFT_FACT_SWITCH_OUT)))
    set_dead (scene, thread);
  else
    set_state (scene, thread,
               state == WEFT_STATE_OFF_CPU && thread->will_sleep ? WEFT_STATE_BLOCKED : state);
  thread->will_sleep = FALSE;
}

/* Some tracers report wake-ups but not sleeps. What ends the wait then shows what it was. */
static void
classify_wait (const Scene *scene, WeftModelThread *thread, WeftState state)
{
  if (thread->state == WEFT_STATE_OFF_CPU && scene->is_firmware && !scene->by_rules)
    append_state (scene, thread, thread->since, state, 0);
}

static void
switch_in (const Scene *scene, const WeftFactThread *said)
{
  WeftModelThread *thread = meet_thread (scene, said);

  if (thread != NULL && thread == scene->cpu->current && runs_here (scene, thread))
    return;

  evict_current (scene);
  if (thread != NULL)
    {
      /* The kernel would not have idled while it could run. */
      classify_wait (scene, thread,
                     scene->machine->idle_at >= thread->since && !is_idle (scene, thread)
                         ? WEFT_STATE_BLOCKED
                         : WEFT_STATE_PREEMPTED);
    }
  occupy_cpu (scene, scene->time, thread, TRUE);
}

static void
resume (const Scene *scene, const WeftFact *fact)
{
  WeftModelThread *thread;

  scene->cpu->is_in_gap = FALSE;
  if (scene->cpu->is_known)
    return;

  scene->cpu->unknown_since = scene->time;
  thread = meet_thread (scene, &fact->thread);
  if (fact->thread.tid == 0 || (thread != NULL && !weft_state_is_running (thread->state)))
    occupy_cpu (scene, scene->time, thread, FALSE);
}

/* Any thread that does not run elsewhere may have been woken or run among the missing events. */
static void
forget (const Scene *scene)
{
  GPtrArray *known = scene->machine->known;
  guint kept = 0;

  if (scene->cpu != NULL)
    {
      evict_current (scene);
      drop_irqs (scene);
      if (scene->cpu->is_known)
        append_cpu (scene, scene->time, WEFT_STATE_UNKNOWN, NULL);
      scene->cpu->unknown_since = scene->time;
      scene->cpu->is_in_gap = TRUE;
    }

  for (guint i = 0; i < known->len; i++)
    {
      WeftModelThread *thread = g_ptr_array_index (known, i);

      if (weft_state_is_running (thread->state))
        known->pdata[kept++] = thread;
      else
        {
          thread->is_listed = FALSE;
          if (thread->state != WEFT_STATE_UNKNOWN && !thread->is_dead)
            set_state (scene, thread, WEFT_STATE_UNKNOWN);
        }
    }
  g_ptr_array_set_size (known, (int) kept);
}

static guint64
find_waker (const WeftModelCpu *cpu)
{
  if (cpu != NULL && cpu->irq_depth > 0)
    return weft_step_pack_waker (
        cpu->irqs[cpu->irq_depth - 1].state == WEFT_STATE_IRQ ? WEFT_WAKER_IRQ : WEFT_WAKER_SOFTIRQ,
        cpu->irqs[cpu->irq_depth - 1].name);
  return cpu != NULL && cpu->current != NULL
             ? weft_step_pack_waker (WEFT_WAKER_THREAD, cpu->current->id)
             : 0;
}

/* Where a thread's switch cannot be seen, its wait would seem far longer than it was. */
static gboolean
is_target_in_gap (const Scene *scene, const WeftFact *fact)
{
  const WeftModelCpu *target =
      weft_model_find_cpu (scene->model, scene->machine->index, fact->target_cpu);

  return target != NULL && target->is_in_gap && target != scene->cpu;
}

static void
wake (const Scene *scene, const WeftFact *fact)
{
  WeftModelThread *thread = meet_thread (scene, &fact->thread);

  if (thread == NULL)
    return;

  thread->will_sleep = FALSE;
  if (weft_state_is_running (thread->state) || weft_state_is_runnable (thread->state))
    return;

  classify_wait (scene, thread, WEFT_STATE_BLOCKED);
  if (fact->target_cpu != WEFT_FACT_NO_CPU)
    thread->cpu = fact->target_cpu;

  if (is_target_in_gap (scene, fact))
    set_state (scene, thread, WEFT_STATE_UNKNOWN);
  else
    append_state (scene, thread, scene->time, WEFT_STATE_WOKEN, find_waker (scene->cpu));
}

static void
migrate (const Scene *scene, const WeftFact *fact)
{
  WeftModelThread *thread =
      is_target_in_gap (scene, fact) ? find_thread (scene, fact->thread.tid) : NULL;

  if (thread != NULL && !thread->is_dead && !weft_state_is_running (thread->state))
    set_state (scene, thread, WEFT_STATE_UNKNOWN);
}

static void
fall_asleep (const Scene *scene, const WeftFact *fact)
{
  WeftModelThread *thread = meet_thread (scene, &fact->thread);

  if (thread == NULL)
    return;

  if (weft_state_is_running (thread->state))
    thread->will_sleep = TRUE;
  else if (!weft_state_is_blocked (thread->state))
    set_state (scene, thread, WEFT_STATE_BLOCKED);
}

/* Ends the thread that had the id, whose exit the trace did not show. */
static WeftModelThread *
replace_thread (const Scene *scene, gint64 tid)
{
  WeftModelThread *old = find_thread (scene, tid);

  if (old != NULL && !old->is_dead)
    set_dead (scene, old);
  return create_thread (scene, tid, scene->time);
}

static void
fork_thread (const Scene *scene, const WeftFact *fact)
{
  const WeftModelThread *parent = meet_thread (scene, &fact->thread);
  WeftModelThread *child;

  if (!is_thread_id (fact->other.tid))
    return;

  /* Old kernels wake a child before they report the fork. */
  child = find_thread (scene, fact->other.tid);
  if (child == NULL || child->is_dead || child->info.switches > 0
      || (child->state != WEFT_STATE_WOKEN && !(scene->is_firmware && !child->info.has_states)))
    {
      child = replace_thread (scene, fact->other.tid);
      set_state (scene, child, WEFT_STATE_BLOCKED);
    }
  if (parent != NULL && child->name == 0 && !scene->is_firmware)
    child->name = parent->name;
  learn (scene, child, &fact->other);
}

static void
exec_program (const Scene *scene, const WeftFact *fact)
{
  WeftModelThread *caller = is_thread_id (fact->other.tid) && fact->other.tid != fact->thread.tid
                                ? find_thread (scene, fact->other.tid)
                                : NULL;
  WeftModelThread *thread;

  /* A thread that is not the leader goes on under the leader's id. */
  if (caller != NULL && scene->cpu != NULL && caller == scene->cpu->current
      && is_thread_id (fact->thread.tid))
    {
      thread = replace_thread (scene, fact->thread.tid);
      thread->syscall = caller->syscall;
      thread->priority = caller->priority;
      set_dead (scene, caller);
      occupy_cpu (scene, scene->time, thread, FALSE);
    }
  if ((thread = meet_thread (scene, &fact->thread)) != NULL && thread->info.pid == WEFT_NO_TID)
    thread->info.pid = thread->info.tid;
}

static void
end_thread (const Scene *scene, const WeftFact *fact)
{
  WeftModelThread *thread = find_thread (scene, fact->thread.tid);

  if (thread == NULL || thread->is_dead)
    return;

  learn (scene, thread, &fact->thread);
  thread->is_exiting = TRUE;
  if (fact->head.kind == WEFT_FACT_FREE && !weft_state_is_running (thread->state))
    set_dead (scene, thread);
}

static void
describe (const Scene *scene, const WeftFact *fact)
{
  WeftModelThread *thread = find_thread (scene, fact->thread.tid);

  /* A zombie is still listed. */
  if (thread != NULL && thread->is_dead && fact->state == WEFT_STATE_UNKNOWN)
    return;
  if ((thread = meet_thread (scene, &fact->thread)) != NULL && thread->state == WEFT_STATE_UNKNOWN
      && fact->state != WEFT_STATE_UNKNOWN)
    set_state (scene, thread, fact->state);
}

static void
note_context (const Scene *scene, const WeftFact *fact)
{
  WeftModelThread *thread = find_thread (scene, fact->thread.tid);
  WeftFactThread said = fact->thread;

  if (thread == NULL)
    thread = create_thread (scene, said.tid, WEFT_TIME_MIN);

  /* User space keeps the name that the thread had at its first event; the kernel knows better. */
  if (thread->info.has_states && thread->name != 0)
    said.name = 0;
  if (thread->info.pid != WEFT_NO_TID)
    said.pid = WEFT_NO_TID;
  learn (scene, thread, &said);
  thread->info.seen.end = MAX (thread->info.seen.end, fact->until);
}

static inline void
change_syscall (WeftModel *model, WeftModelThread *thread, WeftTime time, WeftName syscall)
{
  if (thread == NULL || (syscall == 0 && thread->syscall == 0)
      || !weft_state_is_running (thread->state))
    return;

  thread->syscall = syscall;
  thread->state = syscall != 0 ? WEFT_STATE_SYSCALL : WEFT_STATE_RUNNING;
  thread->since = thread->info.seen.end = time;
  weft_store_append_inline (model->store, thread->info.lane, time, thread->state, syscall << 1,
                            thread->extra);
}

static void
apply_on_cpu (const Scene *scene, const WeftFactHead *head)
{
  const WeftFact *fact = (const WeftFact *) head;

  switch (head->kind)
    {
    case WEFT_FACT_IRQ_ENTRY:
      enter_irq (scene, WEFT_STATE_IRQ, head->name);
      break;
    case WEFT_FACT_IRQ_EXIT:
      exit_irq (scene, WEFT_STATE_IRQ);
      break;
    case WEFT_FACT_SOFTIRQ_ENTRY:
      enter_irq (scene, WEFT_STATE_SOFTIRQ, head->name);
      break;
    case WEFT_FACT_SOFTIRQ_EXIT:
      exit_irq (scene, WEFT_STATE_SOFTIRQ);
      break;
    case WEFT_FACT_SWITCH:
      switch_out (scene, fact);
      scene->cpu->current = NULL;
      switch_in (scene, &fact->other);
      break;
    case WEFT_FACT_SWITCH_OUT:
      /* The kernel itself runs until the next thread comes in. */
      switch_out (scene, fact);
      append_cpu (scene, scene->time, WEFT_STATE_RUNNING, NULL);
      break;
    case WEFT_FACT_SWITCH_IN:
      switch_in (scene, &fact->thread);
      break;
    case WEFT_FACT_RESUME:
      resume (scene, fact);
      break;
    default:
      break;
    }
}

G_GNUC_NO_INLINE static void
apply (const Scene *scene, const WeftFactHead *head)
{
  const WeftFact *fact = (const WeftFact *) head;

  switch (head->kind)
    {
    case WEFT_FACT_GAP:
      forget (scene);
      break;
    case WEFT_FACT_WAKE:
      wake (scene, fact);
      break;
    case WEFT_FACT_MIGRATE:
      migrate (scene, fact);
      break;
    case WEFT_FACT_SLEEP:
      fall_asleep (scene, fact);
      break;
    case WEFT_FACT_FORK:
      fork_thread (scene, fact);
      break;
    case WEFT_FACT_EXEC:
      exec_program (scene, fact);
      break;
    case WEFT_FACT_EXIT:
    case WEFT_FACT_FREE:
      end_thread (scene, fact);
      break;
    case WEFT_FACT_DESCRIBE:
      describe (scene, fact);
      break;
    case WEFT_FACT_CONTEXT:
      note_context (scene, fact);
      break;
    case WEFT_FACT_NAME_SYSCALL:
    case WEFT_FACT_NAME_IRQ:
    case WEFT_FACT_NAME_SOFTIRQ:
      weft_names_redefine (scene->model->names, head->name, fact->thread.name);
      break;
    default:
      if (scene->cpu != NULL)
        apply_on_cpu (scene, head);
    }
}

static inline void
apply_one (const Scene *scene, const WeftFactHead *head)
{
  /* Two events in three are system calls. */
  if (head->kind <= WEFT_FACT_SYSCALL_EXIT && scene->cpu != NULL)
    change_syscall (scene->model, scene->cpu->current, scene->time, head->name);
  else
    apply (scene, head);
}

static void
apply_run (Scene *scene, const WeftFactRun *run)
{
  WeftTime begin = scene->time;

  for (guint i = 0; i < run->head.name; i++)
    {
      WeftFactHead head = weft_brief_fact_unpack (run->items[i].fact, run->head);

      scene->time = begin + run->items[i].elapsed_ns;
      apply_one (scene, &head);
    }
}

void
weft_scheduler_apply (WeftModel *model,
                      WeftModelMachine *machine,
                      WeftTime time,
                      const WeftFactHead *head)
{
  Scene scene = { model,
                  machine,
                  NULL,
                  time,
                  (head->flags & WEFT_FACT_FIRMWARE) != 0,
                  (head->flags & WEFT_FACT_BY_RULES) != 0 };

  if (head->cpu < machine->cpus->len)
    scene.cpu = g_ptr_array_index (machine->cpus, head->cpu);
  if (G_UNLIKELY (scene.cpu == NULL) && head->cpu != WEFT_FACT_NO_CPU)
    scene.cpu = weft_model_get_cpu (model, machine, head->cpu);

  if (head->kind == WEFT_FACT_RUN)
    apply_run (&scene, (const WeftFactRun *) head);
  else
    apply_one (&scene, head);
}
