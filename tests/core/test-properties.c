/* What must hold for any trace. A toy kernel runs a random schedule and notes what really happened.
 * It is then recorded whole and in several poorer ways: an answer may get vaguer, but not false. */
#include "core/analysis/latency/weft-instances.h"
#include "core/base/weft-bisect.h"
#include "core/formats/open/weft-open.h"
#include "core/query/weft-sums.h"
#include "weft-scenario.h"

#define FIRST_TID 100
#define N_THREADS 9
#define N_CPUS 3
#define N_EVENTS 6000
#define FIRST_SPACE 4026532500U

#define KIND(name) (1U << WEFT_SCENARIO_##name)
#define WAKEUPS (KIND (WAKING) | KIND (WAKEUP))
#define EXITS (KIND (EXIT_FUTEX) | KIND (EXIT_READ))
#define INTERRUPTS (KIND (IRQ_ENTRY) | KIND (IRQ_EXIT) | KIND (SOFTIRQ_ENTRY) | KIND (SOFTIRQ_EXIT))

typedef struct
{
  const char *name;
  guint32 omitted;   /* kinds that are not enabled */
  gboolean is_exact; /* nothing may be vaguer */
  gboolean loses;    /* runs of events, which the tracer counts */
  guint32 dropped;   /* kinds of which one now and then is missing, and nothing says so */
  gboolean lacks_pid_ns;
} Recording;

static const Recording recordings[] = {
  { "whole", .is_exact = TRUE },
  { "without-pid-ns", .is_exact = TRUE, .lacks_pid_ns = TRUE },
  { "without-wakeup", KIND (WAKEUP), .is_exact = TRUE },
  { "without-migrations", KIND (MIGRATE), .is_exact = TRUE },
  { "without-waking", KIND (WAKING) },
  { "without-either", WAKEUPS },
  { "without-switches", KIND (SWITCH) },
  { "without-interrupts", INTERRUPTS },
  { "without-interrupt-exits", KIND (IRQ_EXIT) | KIND (SOFTIRQ_EXIT) },
  { "without-call-entries", KIND (ENTER_FUTEX) | KIND (ENTER_READ) },
  { "without-call-exits", EXITS },
  { "losses", .loses = TRUE },
  { "losses-without-wakeup", KIND (WAKEUP), .loses = TRUE },
  { "dropped-switches", .dropped = KIND (SWITCH) },
  { "dropped-wakeups", .dropped = WAKEUPS | KIND (MIGRATE) },
};

typedef struct
{
  const Recording *recording;
  GArray *truth;
  const GArray *events;
  GRand *random;
  WeftIndex *index;
  WeftCatalog *catalog;
  guint n_calls;
} Trial;

/* Two threads in three are in containers, under ids that others have too. */
static int
get_vtid (int tid)
{
  return (tid - FIRST_TID) % 3 == 0 ? tid : FIRST_TID + (tid - FIRST_TID) / 3;
}

static void
record (const Trial *trial, WeftScenario *kernel, WeftScenario *program)
{
  const Recording *recording = trial->recording;
  guint next_fault = N_EVENTS / 4, loss_ends = 0, losing_cpu = 0;

  for (guint i = 0; i < trial->events->len; i++)
    {
      WeftScenarioEvent event = g_array_index (trial->events, WeftScenarioEvent, i);
      gboolean is_due = i >= next_fault && i + N_EVENTS / 10 < trial->events->len;
      gboolean is_dropped = is_due && (recording->dropped >> event.kind & 1);

      if (is_due && recording->loses)
        {
          losing_cpu = g_rand_int_range (trial->random, 0, N_CPUS);
          loss_ends = i + g_rand_int_range (trial->random, 1, 300);
        }
      if (is_dropped || (is_due && recording->loses))
        next_fault = i + 400;
      if (i > 0 && i == loss_ends)
        weft_scenario_lose (kernel, event.time - 1, losing_cpu, 1);

      if (event.kind >= WEFT_SCENARIO_CALL)
        weft_scenario_add (program, event);
      else if (!is_dropped && (i >= loss_ends || event.cpu != losing_cpu))
        weft_scenario_add (kernel, event);
    }
  /* Without pid_ns, only the kernel's trace tells the containers apart, so it must last as long. */
  weft_scenario_add (
      kernel, (WeftScenarioEvent){
                  g_array_index (trial->events, WeftScenarioEvent, trial->events->len - 1).time + 1,
                  0, WEFT_SCENARIO_SAMPLE });
}

static gboolean
is_true (const Trial *trial, const WeftInterval *said, const WeftScenarioChange *real)
{
  gboolean is_exact = trial->recording->is_exact;
  gboolean is_woken = real->state == WEFT_STATE_WOKEN || real->state == WEFT_STATE_OFF_CPU;
  const WeftThread *waker = weft_waker_get_thread (trial->catalog, said);

  switch (said->state)
    {
    case WEFT_STATE_UNKNOWN:
      return !is_exact;
    case WEFT_STATE_OFF_CPU:
      return !is_exact && !weft_state_is_running (real->state);
    case WEFT_STATE_RUNNING:
    case WEFT_STATE_SYSCALL:
      return said->cpu == (int) real->cpu
             && (said->state == real->state || (real->state == WEFT_STATE_SYSCALL && !is_exact));
    case WEFT_STATE_WOKEN:
      if (said->waker_kind == WEFT_WAKER_NONE)
        return is_woken && (!is_exact || real->waker == 0);
      return is_woken
             && ((waker != NULL ? waker->tid : -1) == real->waker
                 || trial->catalog->lacks_interrupts);
    case WEFT_STATE_PREEMPTED:
      return real->state == WEFT_STATE_PREEMPTED;
    default:
      /* A sleep may end with either half of its wake-up. Without any, the tables say that it
       * includes the wait. Only what comes next shows that a wake-up overtook it. */
      return said->state == real->state || (real->state == WEFT_STATE_UNINTERRUPTIBLE && !is_exact)
             || (real->state == WEFT_STATE_OFF_CPU
                 && (!is_exact || said->end == trial->catalog->range.end))
             || (is_woken && trial->catalog->lacks_wakeups);
    }
}

static void
check_change (const Trial *trial, const WeftScenarioChange *real, WeftTime end)
{
  WeftLaneKey lane = { WEFT_LANE_THREAD, 0, real->tid, WEFT_TIME_MIN };
  g_autoptr (WeftIntervals) intervals =
      weft_intervals_new (trial->index, &lane, (WeftRange){ real->time, end });
  WeftInterval said;

  while (weft_intervals_next (intervals, &said))
    if (MAX (said.begin, real->time) < MIN (said.end, end) && !is_true (trial, &said, real))
      g_error ("Thread %d is said to be in state %d from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT
               ", but was in %d from %" G_GINT64_FORMAT " (waker %d)",
               real->tid, said.state, said.begin, said.end, real->state, real->time, real->waker);
}

static void
check_threads (const Trial *trial)
{
  const WeftScenarioChange *latest[N_THREADS] = { 0 };

  for (guint i = 0; i < trial->truth->len; i++)
    {
      const WeftScenarioChange *change = &g_array_index (trial->truth, WeftScenarioChange, i);

      if (latest[change->tid - FIRST_TID] != NULL)
        check_change (trial, latest[change->tid - FIRST_TID], change->time);
      latest[change->tid - FIRST_TID] = change;
    }
}

/* A thread's lane has one CPU at a time, so that this also keeps it off two at once. */
static void
check_runner (const Trial *trial, const WeftInterval *on_cpu)
{
  WeftLaneKey lane =
      weft_lane_key_for_thread (weft_catalog_thread (trial->catalog, on_cpu->thread));
  g_autoptr (WeftIntervals) intervals =
      weft_intervals_new (trial->index, &lane, (WeftRange){ on_cpu->begin, on_cpu->end });
  WeftInterval said;

  while (weft_intervals_next (intervals, &said))
    if (MAX (said.begin, on_cpu->begin) < MIN (said.end, on_cpu->end))
      {
        g_assert_true (weft_state_is_running (said.state));
        g_assert_cmpint (said.cpu, ==, on_cpu->cpu);
      }
}

static void
check_cpu (const Trial *trial, guint cpu)
{
  g_autoptr (WeftIntervals) intervals =
      weft_intervals_new (trial->index, &(WeftLaneKey){ WEFT_LANE_CPU, 0, cpu }, WEFT_RANGE_ALL);
  WeftInterval said;
  guint next = 0;

  while (weft_intervals_next (intervals, &said))
    {
      if (said.state == WEFT_STATE_RUNNING)
        check_runner (trial, &said);
      for (; next < trial->events->len; next++)
        {
          const WeftScenarioEvent *event = &g_array_index (trial->events, WeftScenarioEvent, next);

          if (event->time >= said.end)
            break;
          if (event->cpu == cpu && event->kind == WEFT_SCENARIO_SWITCH
              && said.state == WEFT_STATE_IDLE)
            g_assert_cmpint (event->other, ==, 0);
        }
    }
}

static WeftTime
pick_time (const Trial *trial, WeftTime from)
{
  return from
         + (WeftTime) (g_rand_double (trial->random) * (double) (trial->catalog->range.end - from));
}

static void
check_sums (const Trial *trial, WeftRange range)
{
  WeftScope scope = { range, WEFT_ANY_MACHINE };
  gint64 running_ns = 0, busy_ns = 0;

  for (guint i = 0; i < trial->catalog->threads->len; i++)
    {
      const WeftThread *thread = weft_catalog_thread (trial->catalog, i);
      WeftThreadTimes times = weft_thread_sum (trial->index, thread, &scope);

      if (thread->has_states)
        g_assert_cmpint (times.running_ns + times.runnable_ns + times.blocked_ns + times.unknown_ns,
                         ==, range.end - range.begin);
      running_ns += times.running_ns;
    }
  for (guint i = 0; i < trial->catalog->cpus->len; i++)
    {
      WeftCpuTimes times =
          weft_cpu_sum (trial->index, &g_array_index (trial->catalog->cpus, WeftCpu, i), range);

      g_assert_cmpint (times.unknown_ns, >=, 0);
      busy_ns += times.busy_ns;
    }
  g_assert_cmpint (running_ns, ==, busy_ns);
}

static const WeftScenarioEvent *
find_event (const Trial *trial, WeftTime time)
{
  return &g_array_index (
      trial->events, WeftScenarioEvent,
      WEFT_BISECT (trial->events->len, i,
                   g_array_index (trial->events, WeftScenarioEvent, i).time < time));
}

static void
check_calls (const WeftInstance *calls, guint n_calls, gpointer data)
{
  Trial *trial = data;

  for (const WeftInstance *call = calls; call < calls + n_calls; call++, trial->n_calls++)
    {
      const WeftScenarioEvent *entry = find_event (trial, call->start), *exit = entry + 1;
      g_autofree char *name = g_strdup_printf ("thread-%d", entry->tid);

      g_assert_cmpstr (call->name, ==, name);
      while (exit->kind != WEFT_SCENARIO_RETURN || exit->tid != entry->tid)
        exit++;
      g_assert_cmpint (call->duration_ns, ==, exit->time - entry->time);
      if (trial->recording->is_exact || call->thread.id != get_vtid (entry->tid))
        g_assert_cmpint (call->thread.id, ==, entry->tid);
    }
}

static void
check_functions (Trial *trial)
{
  WeftLatencyQuery query = { WEFT_LATENCY_SPAN, weft_spans_find (trial->index, "function"),
                             WEFT_SCOPE_ALL };
  guint n_returns = 0;

  g_assert_true (
      weft_producer_build ((WeftProducer *) weft_spans_get_tracks (query.spans), NULL, NULL));
  g_assert_true (weft_instances_find (trial->index, &query, check_calls, trial, NULL, NULL));
  for (guint i = 0; i < trial->events->len; i++)
    n_returns += g_array_index (trial->events, WeftScenarioEvent, i).kind == WEFT_SCENARIO_RETURN;
  g_assert_cmpuint (trial->n_calls, >=, trial->recording->is_exact ? n_returns : 1);
}

static void
try_recording (Trial *trial)
{
  const Recording *recording = trial->recording;
  g_autoptr (WeftScenario) kernel =
      weft_scenario_new (&(WeftScenarioOptions){ N_CPUS, .omitted = recording->omitted });
  g_autoptr (WeftScenario) program = weft_scenario_new (&(WeftScenarioOptions){
      N_CPUS,
      .domain = recording->lacks_pid_ns ? WEFT_SCENARIO_USER : WEFT_SCENARIO_USER_WITH_PID_NS });
  g_autoptr (WeftTrace) trace = NULL;
  g_autoptr (WeftIndex) index = NULL;
  g_autoptr (WeftCatalog) catalog = NULL;

  for (int i = 0; i < N_THREADS; i++)
    if (i % 3 != 0)
      weft_scenario_contain_thread (program, FIRST_TID + i, FIRST_SPACE + i % 3,
                                    get_vtid (FIRST_TID + i));
  record (trial, kernel, program);
  trace = weft_trace_open (
      (const char *[]){ weft_scenario_finish (kernel), weft_scenario_finish (program), NULL }, NULL,
      NULL, NULL);
  trial->index = index = weft_index_new (trace, &(WeftIndexOptions){ .no_cache = TRUE });
  weft_spans_find (index, "function");
  g_assert_true (weft_index_build (index, NULL, NULL));
  trial->catalog = catalog = weft_index_dup_catalog (index);

  check_threads (trial);
  for (guint cpu = 0; cpu < N_CPUS; cpu++)
    check_cpu (trial, cpu);
  check_sums (trial, catalog->range);
  for (guint round = 0; round < 10; round++)
    {
      WeftTime begin = pick_time (trial, catalog->range.begin);

      check_sums (trial, (WeftRange){ begin, pick_time (trial, begin) });
    }
  /* An event's thread is taken from the next switch alone, which cannot tell that one is missing.
   */
  if (!(recording->dropped & KIND (SWITCH)))
    check_functions (trial);
}

static void
test_recording (gconstpointer recording)
{
  for (guint32 seed = 0; seed < (g_test_thorough () ? 40 : 4); seed++)
    {
      g_autoptr (WeftScenario) scenario = weft_scenario_new (&(WeftScenarioOptions){ N_CPUS });
      g_autoptr (GArray) truth = g_array_new (FALSE, FALSE, sizeof (WeftScenarioChange));
      g_autoptr (GRand) random = g_rand_new_with_seed (seed);

      g_test_message ("Seed %u", seed);
      weft_scenario_add_schedule (
          scenario,
          &(WeftScenarioSchedule){ seed, N_THREADS, N_EVENTS, .races = TRUE, .truth = truth });
      try_recording (&(Trial){ recording, truth, weft_scenario_get_events (scenario), random });
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (recordings); i++)
    {
      g_autofree char *path = g_strconcat ("/properties/", recordings[i].name, NULL);

      g_test_add_data_func (path, &recordings[i], test_recording);
    }
  return g_test_run ();
}
