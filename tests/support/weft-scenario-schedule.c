/* A toy kernel that takes random steps. */
#include "weft-scenario.h"

#define FIRST_TID 100
#define START_NS G_GINT64_CONSTANT (1700000000000000000)

typedef struct
{
  int tid; /* 0 if idle */
  gboolean has_started;
  gboolean in_irq;
  gboolean in_softirq;
} Cpu;

typedef struct
{
  WeftScenarioKind pending_exit; /* WEFT_SCENARIO_SWITCH outside a system call */
  guint cpu;                     /* where it is queued, or ran last */
  int waker;
  gboolean is_overtaken; /* it is on its way to sleep, and its wake-up has begun already */
  gboolean in_function;
} Thread;

typedef struct
{
  WeftScenario *scenario;
  const WeftScenarioSchedule *schedule;
  GRand *random;
  WeftScenarioEvent event; /* the time and CPU of the step in hand */
  Cpu *cpus;
  GArray *blocked;
  GArray *runnable;
  GArray *waking; /* another CPU is to queue them */
  Thread *threads;
} Kernel;

static guint
roll (Kernel *kernel, guint sides)
{
  return g_rand_int (kernel->random) % sides;
}

static void
add (Kernel *kernel, WeftScenarioKind kind, int tid, int other, gint64 value, const char *text)
{
  kernel->event.time += kernel->schedule->races;
  weft_scenario_add (kernel->scenario, (WeftScenarioEvent){ kernel->event.time, kernel->event.cpu,
                                                            kind, tid, other, value, text });
}

static Thread *
get_thread (Kernel *kernel, int tid)
{
  return &kernel->threads[tid - FIRST_TID];
}

static void
note (Kernel *kernel, int tid, WeftState state)
{
  const Thread *thread = get_thread (kernel, tid);

  if (state == WEFT_STATE_RUNNING && thread->pending_exit != WEFT_SCENARIO_SWITCH)
    state = WEFT_STATE_SYSCALL;
  if (kernel->schedule->truth != NULL)
    g_array_append_vals (
        kernel->schedule->truth,
        &(WeftScenarioChange){ kernel->event.time, tid, state, thread->cpu, thread->waker }, 1);
}

static void
move (Kernel *kernel, int tid, guint cpu)
{
  if (kernel->schedule->races && get_thread (kernel, tid)->cpu != cpu)
    add (kernel, WEFT_SCENARIO_MIGRATE, tid, 0, cpu, NULL);
  get_thread (kernel, tid)->cpu = cpu;
}

/* 0 if there is none. */
static int
take_any (Kernel *kernel, GArray *tids)
{
  guint index;
  int tid;

  if (tids->len == 0)
    return 0;

  index = roll (kernel, tids->len);
  tid = g_array_index (tids, int, index);
  g_array_remove_index_fast (tids, index);
  return tid;
}

static void
switch_threads (Kernel *kernel, Cpu *cpu)
{
  static const WeftState states[] = { WEFT_STATE_PREEMPTED, WEFT_STATE_BLOCKED,
                                      WEFT_STATE_UNINTERRUPTIBLE };
  int next = take_any (kernel, kernel->runnable);
  gboolean is_overtaken = cpu->tid != 0 && get_thread (kernel, cpu->tid)->is_overtaken;
  guint state = cpu->tid == 0  ? WEFT_SCENARIO_PREEMPTED
                : is_overtaken ? WEFT_SCENARIO_SLEEPING
                               : roll (kernel, 3);

  if (next != 0)
    move (kernel, next, kernel->event.cpu);
  add (kernel, WEFT_SCENARIO_SWITCH, cpu->tid, next, state, NULL);
  if (cpu->tid != 0)
    {
      g_array_append_val (is_overtaken                       ? kernel->waking
                          : state == WEFT_SCENARIO_PREEMPTED ? kernel->runnable
                                                             : kernel->blocked,
                          cpu->tid);
      get_thread (kernel, cpu->tid)->is_overtaken = FALSE;
      note (kernel, cpu->tid, is_overtaken ? WEFT_STATE_OFF_CPU : states[state]);
    }
  if (next != 0)
    note (kernel, next, WEFT_STATE_RUNNING);
  cpu->tid = next;
  cpu->has_started = TRUE;
}

static void
begin_wakeup (Kernel *kernel, int tid)
{
  const Cpu *cpu = &kernel->cpus[kernel->event.cpu];
  Thread *thread = get_thread (kernel, tid);

  add (kernel, WEFT_SCENARIO_WAKING, tid, 0, thread->cpu, NULL);
  thread->waker = cpu->in_irq || cpu->in_softirq ? -1 : cpu->tid;
}

static void
end_wakeup (Kernel *kernel, int tid, guint cpu)
{
  move (kernel, tid, cpu);
  if (kernel->schedule->races)
    add (kernel, WEFT_SCENARIO_WAKEUP, tid, 0, cpu, NULL);
  note (kernel, tid, WEFT_STATE_WOKEN);
  g_array_append_val (kernel->runnable, tid);
}

/* The target has said that it will sleep, and is still on its CPU. */
static void
wake_running_thread (Kernel *kernel)
{
  guint cpu = roll (kernel, weft_scenario_get_n_cpus (kernel->scenario));
  int tid = kernel->cpus[cpu].tid;

  if (tid == 0 || cpu == kernel->event.cpu || get_thread (kernel, tid)->is_overtaken)
    return;
  begin_wakeup (kernel, tid);
  if (roll (kernel, 2) == 0)
    add (kernel, WEFT_SCENARIO_WAKEUP, tid, 0, cpu, NULL);
  else
    get_thread (kernel, tid)->is_overtaken = TRUE;
}

static void
take_remote_wakeup (Kernel *kernel)
{
  add (kernel, WEFT_SCENARIO_IRQ_ENTRY, 0, 0, 1, "IPI");
  end_wakeup (kernel, take_any (kernel, kernel->waking), kernel->event.cpu);
  add (kernel, WEFT_SCENARIO_IRQ_EXIT, 0, 0, 1, NULL);
}

static void
wake_thread (Kernel *kernel)
{
  int tid = take_any (kernel, kernel->blocked);
  guint cpu;

  if (tid == 0)
    {
      add (kernel, WEFT_SCENARIO_SAMPLE, 0, 0, 0, "nobody sleeps");
      return;
    }
  cpu = roll (kernel, weft_scenario_get_n_cpus (kernel->scenario));
  if (!kernel->schedule->races)
    move (kernel, tid, cpu);
  begin_wakeup (kernel, tid);
  note (kernel, tid, WEFT_STATE_OFF_CPU);
  if (kernel->schedule->races && roll (kernel, 3) == 0)
    g_array_append_val (kernel->waking, tid);
  else
    end_wakeup (kernel, tid, cpu);
}

static void
toggle_function (Kernel *kernel, int tid)
{
  Thread *thread = get_thread (kernel, tid);

  add (kernel, thread->in_function ? WEFT_SCENARIO_RETURN : WEFT_SCENARIO_CALL, tid, 0, 0x1000,
       NULL);
  thread->in_function = !thread->in_function;
}

/* FALSE if it leaves the step to the plainer kernel. */
static gboolean
take_racy_step (Kernel *kernel, Cpu *cpu)
{
  const Thread *thread = cpu->tid != 0 ? get_thread (kernel, cpu->tid) : NULL;
  gboolean in_thread = thread != NULL && !cpu->in_irq && !cpu->in_softirq;
  guint percent = roll (kernel, 100);

  if (in_thread && thread->is_overtaken)
    switch_threads (kernel, cpu);
  else if (percent < 3)
    wake_running_thread (kernel);
  else if (percent < 20 && kernel->waking->len > 0 && !cpu->in_irq)
    take_remote_wakeup (kernel);
  else if (percent < 30 && in_thread && thread->pending_exit == WEFT_SCENARIO_SWITCH)
    toggle_function (kernel, cpu->tid);
  else
    return FALSE;
  return TRUE;
}

static void
toggle_syscall (Kernel *kernel, const Cpu *cpu)
{
  WeftScenarioKind *pending = &get_thread (kernel, cpu->tid)->pending_exit;
  WeftScenarioKind entry =
      roll (kernel, 4) > 0 ? WEFT_SCENARIO_ENTER_FUTEX : WEFT_SCENARIO_ENTER_READ;

  add (kernel, *pending != WEFT_SCENARIO_SWITCH ? *pending : entry, 0, 0, roll (kernel, 1000),
       NULL);
  *pending = *pending != WEFT_SCENARIO_SWITCH ? WEFT_SCENARIO_SWITCH : entry + 1;
  note (kernel, cpu->tid, WEFT_STATE_RUNNING);
}

static void
toggle_irq (Kernel *kernel, Cpu *cpu)
{
  static const char *const devices[] = { "eth0", "nvme0q1" };
  guint device = roll (kernel, G_N_ELEMENTS (devices));

  add (kernel, cpu->in_irq ? WEFT_SCENARIO_IRQ_EXIT : WEFT_SCENARIO_IRQ_ENTRY, 0, 0, 30 + device,
       devices[device]);
  cpu->in_irq = !cpu->in_irq;
}

static void
toggle_softirq (Kernel *kernel, Cpu *cpu)
{
  add (kernel, cpu->in_softirq ? WEFT_SCENARIO_SOFTIRQ_EXIT : WEFT_SCENARIO_SOFTIRQ_ENTRY, 0, 0, 3,
       NULL);
  cpu->in_softirq = !cpu->in_softirq;
}

/* The mix is close to that of a busy server. */
static void
take_step (Kernel *kernel, Cpu *cpu)
{
  guint percent = roll (kernel, 100);

  if (!cpu->has_started)
    percent = 20;
  else if (kernel->schedule->races && take_racy_step (kernel, cpu))
    return;
  if (percent < 7)
    wake_thread (kernel);
  else if (cpu->in_irq || percent < 9)
    toggle_irq (kernel, cpu);
  else if (cpu->in_softirq || percent < 11)
    toggle_softirq (kernel, cpu);
  else if (percent < 20 || (cpu->tid == 0 && kernel->runnable->len == 0 && cpu->has_started))
    add (kernel, WEFT_SCENARIO_SAMPLE, 0, 0, roll (kernel, 10000), percent % 2 ? "odd" : "even");
  else if (percent < 28 || cpu->tid == 0)
    switch_threads (kernel, cpu);
  else
    toggle_syscall (kernel, cpu);
}

void
weft_scenario_add_schedule (WeftScenario *self, const WeftScenarioSchedule *schedule)
{
  guint n_cpus = weft_scenario_get_n_cpus (self);
  g_autoptr (GRand) random = g_rand_new_with_seed (schedule->seed);
  g_autofree Cpu *cpus = g_new0 (Cpu, n_cpus);
  g_autoptr (GArray) blocked = g_array_new (FALSE, FALSE, sizeof (int));
  g_autoptr (GArray) runnable = g_array_new (FALSE, FALSE, sizeof (int));
  g_autoptr (GArray) waking = g_array_new (FALSE, FALSE, sizeof (int));
  g_autofree Thread *threads = g_new0 (Thread, schedule->n_threads);
  Kernel kernel = { self,     schedule, random, { .time = START_NS }, cpus, blocked,
                    runnable, waking,   threads };

  for (int tid = FIRST_TID; tid < FIRST_TID + (int) schedule->n_threads; tid++)
    g_array_append_val (blocked, tid);

  for (guint64 i = 0; i < schedule->n_events; i++)
    {
      guint previous_cpu = kernel.event.cpu;

      kernel.event.cpu = schedule->lopsided && roll (&kernel, 200) > 0 ? 0 : roll (&kernel, n_cpus);
      /* Equal times are read in the order of the CPUs. A long pause needs LTTng's long header. */
      if (!schedule->ties || kernel.event.cpu < previous_cpu || roll (&kernel, 2) == 0)
        kernel.event.time += 1 + roll (&kernel, roll (&kernel, 5000) > 0 ? 4000 : 400000000);
      take_step (&kernel, &cpus[kernel.event.cpu]);
    }
}
