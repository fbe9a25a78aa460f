/* Replays the kernel's scheduler from facts. Each fact ends one step of a thread's or a CPU's lane
 * and begins the next. */
#include "core/state/weft-scheduler.h"

#include "core/state/weft-interrupts.h"
#include "core/state/weft-lives.h"
#include "core/state/weft-switches.h"
#include "core/state/weft-waits.h"

/* Without switches, a thread has system calls and still no known state. */
G_GNUC_NO_INLINE static void
change_logged_syscall (const WeftMoment *now, WeftModelThread *thread, WeftName syscall)
{
  if (thread == NULL || thread->is_dead || (syscall == 0 && thread->syscall == 0))
    return;
  if (!thread->info.has_states)
    weft_moment_set_state (now, thread, WEFT_STATE_UNKNOWN);
  if (!thread->is_listed)
    g_ptr_array_add (now->machine->known, thread);
  thread->is_listed = TRUE;
  thread->syscall = syscall;
  thread->since = thread->info.seen.end = now->time;
  weft_store_append (now->model->store, thread->info.lane, now->time, thread->state, syscall << 1,
                     weft_step_pack_extra (now->cpu->info.number, thread->priority));
}

static inline gboolean
is_syscall (const WeftRunItem *item)
{
  return weft_brief_fact_unpack (item->fact, (WeftFactHead){ 0 }).kind <= WEFT_FACT_SYSCALL_EXIT;
}

/* Two events in three are system calls. Returns the first item that is none. */
static const WeftRunItem *
change_syscalls (const WeftMoment *now, const WeftRunItem *item, const WeftRunItem *end)
{
  WeftModelThread *thread = now->cpu->current;
  WeftStore *store = now->model->store;
  WeftStepWriter writer = weft_step_writer_open (store, weft_store_lane (store, thread->info.lane));
  WeftTime begin = now->time, since = WEFT_TIME_NONE;
  WeftName syscall = thread->syscall;
  guint64 extra = thread->extra;

  for (; item < end && is_syscall (item); item++)
    {
      WeftName name = weft_brief_fact_unpack (item->fact, (WeftFactHead){ 0 }).name;

      if (G_UNLIKELY ((name == 0) == (syscall == 0)))
        {
          if (name == 0)
            continue;
          /* The call before this one has no exit, and may have ended at once. */
          weft_step_writer_put (&writer, since != WEFT_TIME_NONE ? since : thread->since,
                                WEFT_STATE_RUNNING, WEFT_STEP_CONTINUES,
                                extra | WEFT_STEP_FOUND_RUNNING);
        }
      syscall = name;
      since = begin + item->elapsed_ns;
      weft_step_writer_put (&writer, since, name != 0 ? WEFT_STATE_SYSCALL : WEFT_STATE_RUNNING,
                            name << 1, extra);
    }

  weft_step_writer_close (&writer);
  if (since != WEFT_TIME_NONE)
    {
      thread->syscall = syscall;
      thread->state = writer.state;
      thread->since = thread->info.seen.end = since;
    }
  return item;
}

static void
change_syscall (const WeftMoment *now, const WeftFactHead *head)
{
  WeftRunItem item = { 0, weft_brief_fact_pack (head->kind, head->name) };

  if (now->cpu->current != NULL)
    change_syscalls (now, &item, &item + 1);
  else
    change_logged_syscall (now, now->cpu->logger, head->name);
}

/* Without switches nothing would end a wait. On a CPU without any, the thread may be running. */
static inline gboolean
is_wait_unfounded (const WeftMoment *now, const WeftModelThread *thread, const WeftFact *fact)
{
  const WeftModelCpu *target;

  if (now->flags & WEFT_FACT_NO_SWITCHES)
    return thread == NULL || !thread->is_followed;
  if (thread != NULL && thread->state != WEFT_STATE_UNKNOWN)
    return FALSE;
  target = weft_moment_find_cpu (now, fact->target_cpu);
  return target != NULL && target != now->cpu && target->has_no_switch && !target->is_known;
}

static void
queue_thread (const WeftMoment *now, const WeftFact *fact)
{
  WeftModelThread *thread = weft_moment_find_thread (now, fact->thread.tid);

  if (G_UNLIKELY (is_wait_unfounded (now, thread, fact)))
    {
      weft_moment_meet_thread (now, &fact->thread);
      return;
    }
  weft_switches_review_wait (now, thread, fact->head.kind, fact->target_cpu);
  if (fact->head.kind == WEFT_FACT_MIGRATE)
    weft_waits_migrate (now, fact);
  else
    weft_waits_wake (now, fact);
}

static void
apply (WeftMoment *now, const WeftFactHead *head)
{
  const WeftFact *fact = (const WeftFact *) head;

  switch (head->kind)
    {
    case WEFT_FACT_SYSCALL_ENTRY:
    case WEFT_FACT_SYSCALL_EXIT:
      if (now->cpu != NULL)
        change_syscall (now, head);
      break;
    case WEFT_FACT_IRQ_ENTRY ... WEFT_FACT_RECEIVE:
      if (now->cpu != NULL)
        weft_interrupts_apply (now, head);
      break;
    case WEFT_FACT_IDLE:
      if (now->cpu != NULL)
        weft_switches_idle (now);
      break;
    case WEFT_FACT_START:
      now->machine->recorded_since = now->time;
      break;
    case WEFT_FACT_END ... WEFT_FACT_GAP_END:
      weft_switches_forget (now, head->kind);
      break;
    case WEFT_FACT_SWITCH ... WEFT_FACT_SWITCH_IN:
      weft_switches_apply (now, fact);
      break;
    case WEFT_FACT_RESUME:
      if (now->cpu != NULL)
        weft_switches_resume (now, fact);
      break;
    case WEFT_FACT_ARRIVE:
    case WEFT_FACT_LEAVE:
      weft_switches_follow (now, fact);
      break;
    case WEFT_FACT_WAKING:
    case WEFT_FACT_WAKE:
    case WEFT_FACT_MIGRATE:
      queue_thread (now, fact);
      break;
    case WEFT_FACT_SLEEP:
      weft_waits_sleep (now, fact);
      break;
    case WEFT_FACT_FORK ... WEFT_FACT_CONTEXT:
      weft_lives_apply (now, fact);
      break;
    case WEFT_FACT_NAME_SYSCALL ... WEFT_FACT_NAME_SOFTIRQ:
      weft_names_redefine (now->model->names, head->name, fact->thread.name);
      break;
    default:
      break;
    }
}

static inline WeftMoment
find_moment (WeftModel *model, WeftModelMachine *machine, WeftTime time, const WeftFactHead *head)
{
  WeftMoment now = { model, machine, NULL, time, head->flags };

  if (head->cpu != WEFT_FACT_NO_CPU
      && !((head->flags & WEFT_FACT_NO_CPUS) && machine->has_unnumbered_cpus))
    now.cpu =
        weft_moment_find_cpu (&now, head->cpu) ?: weft_model_get_cpu (model, machine, head->cpu);
  return now;
}

void
weft_scheduler_apply (WeftModel *model,
                      WeftModelMachine *machine,
                      WeftTime time,
                      const WeftFactHead *head,
                      gsize size)
{
  const WeftRunItem *item =
      (gconstpointer) ((const guint8 *) head + weft_fact_kind_get_size (head->kind));
  const WeftRunItem *end = (gconstpointer) ((const guint8 *) head + size);
  WeftMoment now = find_moment (model, machine, time, head);

  apply (&now, head);
  if (G_UNLIKELY (head->flags & WEFT_FACT_NO_CPUS))
    now = find_moment (model, machine, time, head);
  while (item < end)
    if (is_syscall (item) && now.cpu != NULL && now.cpu->current != NULL)
      item = change_syscalls (&now, item, end);
    else
      {
        WeftFactHead brief = weft_brief_fact_unpack (item->fact, *head);

        now.time = time + item++->elapsed_ns;
        apply (&now, &brief);
        now.time = time;
      }
}
