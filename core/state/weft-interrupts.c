#include "core/state/weft-interrupts.h"

/* Without its entry, an interrupt is taken to go on for this long after showing its work. */
#define WORK_NS 200000
/* One whose entry fell into a gap may go on for this long after it. */
#define LOST_ENTRY_NS 10000000

/* Whole names, which the kernel itself gives. A driver's may hold any word. */
static const struct
{
  const char *name;
  WeftInterruptWork work;
} known_work[] = {
  { "local_timer", WEFT_INTERRUPT_TIMER }, { "arch_timer", WEFT_INTERRUPT_TIMER },
  { "timer", WEFT_INTERRUPT_TIMER },       { "TIMER", WEFT_INTERRUPT_TIMER },
  { "HRTIMER", WEFT_INTERRUPT_TIMER },     { "BLOCK", WEFT_INTERRUPT_DISK },
  { "NET_RX", WEFT_INTERRUPT_NETWORK },
};

/* With these, one CPU has another complete its wake-up. */
static const char *const messengers[] = { "call_function", "call_function_single", "reschedule",
                                          "IPI", NULL };

static void
append (const WeftMoment *now, WeftModelCpu *cpu, guint flags, const WeftModelThread *carrier)
{
  const WeftModelLevel *level = &cpu->levels[cpu->irq_depth];

  cpu->info.has_states = TRUE;
  weft_store_append_inline (now->model->store, cpu->info.irq_lane, now->time,
                            cpu->irq_depth > 0 ? level->state : WEFT_STATE_ABSENT,
                            level->name << 2 | flags, carrier != NULL ? carrier->id + 1 : 0);
}

void
weft_interrupts_drop (const WeftMoment *now, WeftModelCpu *cpu)
{
  cpu->levels[0].work = WEFT_INTERRUPT_OTHER;
  if (cpu->irq_depth > 0)
    {
      cpu->irq_depth = 0;
      append (now, cpu, 0, NULL);
    }
}

void
weft_interrupts_pause (const WeftMoment *now, WeftModelThread *thread)
{
  WeftModelCpu *cpu = now->cpu;

  if (thread != NULL && cpu->irq_depth == 1 && cpu->levels[1].state == WEFT_STATE_SOFTIRQ)
    {
      thread->softirq = cpu->levels[cpu->irq_depth--].name;
      append (now, cpu, 0, thread);
    }
  weft_interrupts_drop (now, cpu);
}

void
weft_interrupts_resume (const WeftMoment *now, WeftModelThread *thread)
{
  now->cpu->levels[now->cpu->irq_depth = 1] =
      (WeftModelLevel){ thread->softirq, WEFT_STATE_SOFTIRQ };
  thread->softirq = 0;
  append (now, now->cpu, 0, thread);
}

static void
enter (const WeftMoment *now, WeftState state, WeftName name)
{
  WeftModelCpu *cpu = now->cpu;

  /* A softirq interrupts no other interrupt: its exit was missed. */
  if (state == WEFT_STATE_SOFTIRQ || cpu->irq_depth == WEFT_MAX_IRQ_DEPTH)
    weft_interrupts_drop (now, cpu);
  cpu->levels[++cpu->irq_depth] = (WeftModelLevel){ name, state };
  append (now, cpu, WEFT_STEP_IRQ_ENTERED, NULL);
}

static void
leave (const WeftMoment *now, WeftState state)
{
  WeftModelCpu *cpu = now->cpu;

  if (state == WEFT_STATE_IRQ)
    cpu->irq_left_at = now->time;
  if (cpu->irq_depth > 0 && cpu->levels[cpu->irq_depth].state == state)
    {
      cpu->irq_depth--;
      append (now, cpu, WEFT_STEP_IRQ_EXITED, NULL);
    }
  else if (state == WEFT_STATE_SOFTIRQ)
    weft_interrupts_drop (now, cpu);
}

static const char *
get_name (const WeftMoment *now, WeftName name)
{
  return weft_names_get (now->model->names, name) ?: "";
}

static void
set_work (const WeftMoment *now, WeftInterruptWork work, gboolean is_loopback)
{
  WeftModelLevel *level = &now->cpu->levels[now->cpu->irq_depth];

  level->work = work;
  level->is_loopback = is_loopback;
  now->cpu->work_at = now->time;
}

void
weft_interrupts_apply (const WeftMoment *now, const WeftFactHead *head)
{
  switch (head->kind)
    {
    case WEFT_FACT_IRQ_ENTRY:
    case WEFT_FACT_SOFTIRQ_ENTRY:
      enter (now, head->kind == WEFT_FACT_IRQ_ENTRY ? WEFT_STATE_IRQ : WEFT_STATE_SOFTIRQ,
             head->name);
      break;
    case WEFT_FACT_IRQ_EXIT:
    case WEFT_FACT_SOFTIRQ_EXIT:
      leave (now, head->kind == WEFT_FACT_IRQ_EXIT ? WEFT_STATE_IRQ : WEFT_STATE_SOFTIRQ);
      break;
    case WEFT_FACT_TIMER_BEGIN:
    case WEFT_FACT_TIMER_END:
      set_work (now,
                head->kind == WEFT_FACT_TIMER_BEGIN ? WEFT_INTERRUPT_TIMER : WEFT_INTERRUPT_OTHER,
                FALSE);
      break;
    case WEFT_FACT_DISK_DONE:
      set_work (now, WEFT_INTERRUPT_DISK, FALSE);
      break;
    case WEFT_FACT_SEND:
      if (g_str_equal (get_name (now, head->name), "lo") && now->cpu->irq_depth == 0)
        now->cpu->sender = now->cpu->current;
      break;
    default:
      set_work (now, WEFT_INTERRUPT_NETWORK, g_str_equal (get_name (now, head->name), "lo"));
    }
}

static guint64
pack_thread (const WeftModelThread *thread)
{
  return thread != NULL ? weft_step_pack_waker (WEFT_WAKER_THREAD, thread->id) : 0;
}

/* The kernel delivers a packet to a local socket at once, in a softirq within the sender's call. */
static const WeftModelThread *
find_local_sender (const WeftMoment *now, const WeftModelLevel *level)
{
  const WeftModelCpu *cpu = now->cpu;
  const char *call = cpu->current != NULL ? get_name (now, cpu->current->syscall) : "";

  if (level->work == WEFT_INTERRUPT_NETWORK)
    return level->is_loopback ? (cpu->sender ?: *call != '\0' ? cpu->current : NULL) : NULL;
  /* Without the network's events: no device has interrupted a call that sends. */
  return g_str_equal (get_name (now, level->name), "NET_RX") && cpu->irq_left_at != 0
                 && cpu->current != NULL && cpu->irq_left_at < cpu->current->since
                 && (g_str_has_prefix (call, "send") || g_str_has_prefix (call, "write"))
             ? cpu->current
             : NULL;
}

static guint64
pack_interrupt (const WeftMoment *now,
                const WeftFact *fact,
                WeftWakerKind kind,
                WeftModelLevel level)
{
  const char *name = get_name (now, level.name);
  const WeftModelThread *sender =
      kind == WEFT_WAKER_SOFTIRQ ? find_local_sender (now, &level) : NULL;

  if (sender != NULL)
    return pack_thread (sender);
  for (guint i = 0; level.work == WEFT_INTERRUPT_OTHER && i < G_N_ELEMENTS (known_work); i++)
    if (g_str_equal (name, known_work[i].name))
      level.work = known_work[i].work;
  if (fact->head.kind == WEFT_FACT_WAKE && level.work == WEFT_INTERRUPT_OTHER
      && g_strv_contains (messengers, name))
    return 0;
  return weft_step_pack_waker (kind, level.name << 2 | level.work);
}

/* Until a switch or a system call shows that its thread has the CPU. */
static gboolean
may_be_in_lost_interrupt (const WeftMoment *now)
{
  const WeftModelCpu *cpu = now->cpu;

  return cpu->gap_ended_at != 0 && now->time - cpu->gap_ended_at < LOST_ENTRY_NS
         && cpu->current != NULL && cpu->current->since <= cpu->gap_ended_at;
}

guint64
weft_interrupts_find_waker (const WeftMoment *now, const WeftFact *fact)
{
  const WeftModelCpu *cpu = now->cpu;
  WeftModelLevel level;
  WeftWakerKind seen, kind;

  if (cpu == NULL)
    return 0;
  level = cpu->levels[cpu->irq_depth];
  if (cpu->irq_depth > 0)
    seen = level.state == WEFT_STATE_IRQ ? WEFT_WAKER_IRQ : WEFT_WAKER_SOFTIRQ;
  else
    seen = level.work == WEFT_INTERRUPT_TIMER ? WEFT_WAKER_IRQ : WEFT_WAKER_THREAD;
  if ((kind = fact->waker ?: seen) == WEFT_WAKER_THREAD)
    return fact->waker == WEFT_WAKER_NONE && may_be_in_lost_interrupt (now)
               ? 0
               : pack_thread (cpu->current);

  /* The kernel's flags show an interrupt that was not recorded. */
  if (kind != seen)
    level.name = 0;
  if (kind != seen && level.work != WEFT_INTERRUPT_TIMER
      && (cpu->irq_depth > 0 || now->time - cpu->work_at > WORK_NS))
    level.work = WEFT_INTERRUPT_OTHER;
  return pack_interrupt (now, fact, kind, level);
}
