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
  WeftScenario *scenario;
  GRand *random;
  WeftScenarioEvent event; /* the time and CPU of the step in hand */
  Cpu *cpus;
  GArray *blocked;
  GArray *runnable;
  WeftScenarioKind *pending_exits; /* for each thread; WEFT_SCENARIO_SWITCH outside a system call */
} Kernel;

static guint
roll (Kernel *kernel, guint sides)
{
  return g_rand_int (kernel->random) % sides;
}

static void
add (Kernel *kernel, WeftScenarioKind kind, int tid, int other, gint64 value, const char *text)
{
  weft_scenario_add (kernel->scenario, (WeftScenarioEvent){ kernel->event.time, kernel->event.cpu,
                                                            kind, tid, other, value, text });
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
  int next = take_any (kernel, kernel->runnable);
  guint state = cpu->tid == 0 ? WEFT_SCENARIO_PREEMPTED : roll (kernel, 3);

  add (kernel, WEFT_SCENARIO_SWITCH, cpu->tid, next, state, NULL);
  if (cpu->tid != 0)
    g_array_append_val (state == WEFT_SCENARIO_PREEMPTED ? kernel->runnable : kernel->blocked,
                        cpu->tid);
  cpu->tid = next;
  cpu->has_started = TRUE;
}

static void
wake_thread (Kernel *kernel)
{
  int tid = take_any (kernel, kernel->blocked);

  if (tid == 0)
    {
      add (kernel, WEFT_SCENARIO_SAMPLE, 0, 0, 0, "nobody sleeps");
      return;
    }
  add (kernel, WEFT_SCENARIO_WAKING, tid, 0,
       roll (kernel, weft_scenario_get_n_cpus (kernel->scenario)), NULL);
  g_array_append_val (kernel->runnable, tid);
}

static void
toggle_syscall (Kernel *kernel, const Cpu *cpu)
{
  WeftScenarioKind *pending = &kernel->pending_exits[cpu->tid - FIRST_TID];
  WeftScenarioKind entry =
      roll (kernel, 4) > 0 ? WEFT_SCENARIO_ENTER_FUTEX : WEFT_SCENARIO_ENTER_READ;

  add (kernel, *pending != WEFT_SCENARIO_SWITCH ? *pending : entry, 0, 0, roll (kernel, 1000),
       NULL);
  *pending = *pending != WEFT_SCENARIO_SWITCH ? WEFT_SCENARIO_SWITCH : entry + 1;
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
  g_autofree WeftScenarioKind *pending_exits = g_new0 (WeftScenarioKind, schedule->n_threads);
  Kernel kernel = { self, random, { .time = START_NS }, cpus, blocked, runnable, pending_exits };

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
