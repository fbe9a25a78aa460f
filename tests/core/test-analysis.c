/* Holds the analyses against a naive replay of random schedules, and against small stories. */
#include <math.h>

#include "core/analysis/causes/weft-wakeups.h"
#include "core/analysis/causes/weft-why-text.h"
#include "core/analysis/latency/weft-latency.h"
#include "core/analysis/latency/weft-quantiles.h"
#include "core/analysis/latency/weft-ranking.h"
#include "core/analysis/tracks/weft-counter.h"
#include "core/analysis/weft-statistics.h"
#include "weft-scenario.h"

#define N_CPUS 3
#define N_THREADS 7
#define FIRST_TID 100
#define T0 G_GINT64_CONSTANT (1700000000000000000)

/* How things stand from one event until the next. */
typedef struct
{
  WeftTime time;
  int running[N_CPUS];
  struct
  {
    WeftState state;
    int cpu;
    int waker; /* of a woken thread; 0 for an interrupt or idle */
  } threads[N_THREADS];
} Moment;

typedef struct
{
  WeftScenario *scenario;
  WeftIndex *index;
  GArray *moments;
  GArray *instances[WEFT_LATENCY_CYCLE];
} Replay;

static void
note_instance (Replay *replay, WeftLatencyKind kind, WeftTime start, WeftTime end, int tid)
{
  WeftInstance instance = { start,
                            end - start,
                            { WEFT_LANE_THREAD, 0, tid, tid >= 0 ? WEFT_TIME_MIN : 0 } };

  if (start != 0)
    g_array_append_val (replay->instances[kind], instance);
}

static void
replay_events (Replay *replay, const GArray *events)
{
  WeftTime woken[N_THREADS] = { 0 }, entered[N_THREADS] = { 0 }, irq[N_CPUS] = { 0 },
           softirq[N_CPUS] = { 0 };
  Moment now = { 0 };

  for (guint i = 0; i < events->len; i++)
    {
      const WeftScenarioEvent *event = &g_array_index (events, WeftScenarioEvent, i);
      int cpu = (int) event->cpu, current = now.running[cpu], thread = event->tid - FIRST_TID,
          next = event->other - FIRST_TID;

      now.time = event->time;
      if (event->kind == WEFT_SCENARIO_SWITCH)
        {
          if (thread >= 0)
            now.threads[thread].state =
                event->value == WEFT_SCENARIO_PREEMPTED ? WEFT_STATE_PREEMPTED : WEFT_STATE_BLOCKED;
          if (next >= 0)
            {
              note_instance (replay, WEFT_LATENCY_WAKEUP, woken[next], now.time, event->other);
              woken[next] = 0;
              now.threads[next].state = WEFT_STATE_RUNNING;
              now.threads[next].cpu = cpu;
            }
          now.running[cpu] = event->other;
        }
      else if (event->kind == WEFT_SCENARIO_WAKING
               && (now.threads[thread].state == WEFT_STATE_BLOCKED
                   || now.threads[thread].state == WEFT_STATE_UNKNOWN))
        {
          woken[thread] = now.time;
          now.threads[thread].state = WEFT_STATE_WOKEN;
          now.threads[thread].waker = irq[cpu] != 0 || softirq[cpu] != 0 ? 0 : current;
        }
      else if (event->kind == WEFT_SCENARIO_ENTER_FUTEX || event->kind == WEFT_SCENARIO_ENTER_READ)
        entered[current - FIRST_TID] = now.time;
      else if (event->kind == WEFT_SCENARIO_EXIT_FUTEX || event->kind == WEFT_SCENARIO_EXIT_READ)
        {
          note_instance (replay, WEFT_LATENCY_SYSCALL, entered[current - FIRST_TID], now.time,
                         current);
          entered[current - FIRST_TID] = 0;
        }
      else if (event->kind == WEFT_SCENARIO_IRQ_ENTRY || event->kind == WEFT_SCENARIO_SOFTIRQ_ENTRY)
        (event->kind == WEFT_SCENARIO_IRQ_ENTRY ? irq : softirq)[cpu] = now.time;
      else if (event->kind == WEFT_SCENARIO_IRQ_EXIT || event->kind == WEFT_SCENARIO_SOFTIRQ_EXIT)
        {
          WeftTime *start = &(event->kind == WEFT_SCENARIO_IRQ_EXIT ? irq : softirq)[cpu];

          note_instance (replay,
                         event->kind == WEFT_SCENARIO_IRQ_EXIT ? WEFT_LATENCY_IRQ
                                                               : WEFT_LATENCY_SOFTIRQ,
                         *start, now.time, -1);
          *start = 0;
        }
      g_array_append_val (replay->moments, now);
    }
}

static void
replay_set_up (Replay *replay, gconstpointer data)
{
  guint seed = GPOINTER_TO_UINT (data);

  replay->scenario = weft_scenario_new (&(WeftScenarioOptions){ .n_cpus = N_CPUS });
  weft_scenario_add_schedule (replay->scenario, &(WeftScenarioSchedule){ seed, N_THREADS, 30000 });
  replay->index = weft_scenario_build_index (replay->scenario, &(WeftIndexOptions){ seed, TRUE });
  replay->moments = g_array_new (FALSE, FALSE, sizeof (Moment));
  for (guint i = 0; i < WEFT_LATENCY_CYCLE; i++)
    replay->instances[i] = g_array_new (FALSE, FALSE, sizeof (WeftInstance));
  replay_events (replay, weft_scenario_get_events (replay->scenario));
}

static void
replay_tear_down (Replay *replay, gconstpointer data)
{
  for (guint i = 0; i < WEFT_LATENCY_CYCLE; i++)
    g_array_unref (replay->instances[i]);
  g_array_unref (replay->moments);
  weft_index_unref (replay->index);
  weft_scenario_free (replay->scenario);
}

static const Moment *
moment (const Replay *replay, guint index)
{
  return &g_array_index (replay->moments, Moment, index);
}

static WeftRange
middle_part (const Replay *replay)
{
  return (WeftRange){ moment (replay, 5000)->time, moment (replay, 21000)->time };
}

static WeftLaneKey
thread_lane (gint64 tid)
{
  return (WeftLaneKey){ WEFT_LANE_THREAD, 0, tid, WEFT_TIME_MIN };
}

static gint64
cell (const WeftReport *report, guint row, const char *key)
{
  for (guint i = 0; i < report->n_columns; i++)
    if (g_str_equal (report->columns[i].key, key))
      return weft_report_row (report, row)->cells[i].number;
  g_assert_not_reached ();
}

/* Longest first. */
static GArray *
expect_instances (const Replay *replay, const WeftLatencyQuery *query)
{
  GArray *expected = g_array_new (FALSE, FALSE, sizeof (WeftInstance));

  for (guint i = 0; i < replay->instances[query->kind]->len; i++)
    {
      const WeftInstance *instance =
          &g_array_index (replay->instances[query->kind], WeftInstance, i);

      if (instance->start >= query->scope.range.begin && instance->start <= query->scope.range.end
          && weft_scope_has_thread (&query->scope, &instance->thread))
        g_array_append_vals (expected, instance, 1);
    }
  g_array_sort (expected, weft_instance_compare);
  g_assert_cmpuint (expected->len, >, 10);
  return expected;
}

static WeftReport *
ask (WeftIndex *index, WeftTopic topic, const char *kind, WeftRange range)
{
  g_autoptr (WeftQuestion) question = weft_question_new (index, topic, kind);

  question->scope.range = range;
  question->n_worst = 5;
  return weft_ask (question, NULL, NULL);
}

static void
test_listing (Replay *replay, gconstpointer data)
{
  for (guint i = 0; i < 3 * WEFT_LATENCY_CYCLE; i++)
    {
      WeftLatencyQuery query = {
        i / 3, .scope = { i % 3 == 0 ? WEFT_RANGE_ALL : middle_part (replay), WEFT_ANY_MACHINE }
      };
      guint64 limit = i % 3 == 2 ? 7 : G_MAXUINT64;
      g_autoptr (GArray) expected = expect_instances (replay, &query);
      g_autoptr (WeftRanking) ranking = weft_ranking_new (limit, 50);
      WeftInstance found;
      guint n = 0;

      g_assert_true (
          weft_instances_find (replay->index, &query, weft_ranking_add, ranking, NULL, NULL));
      g_assert_true (weft_ranking_finish (ranking, NULL));
      for (; weft_ranking_next (ranking, &found); n++)
        {
          g_assert_cmpuint (n, <, expected->len);
          g_assert_cmpmem (&found, G_STRUCT_OFFSET (WeftInstance, name),
                           &g_array_index (expected, WeftInstance, n),
                           G_STRUCT_OFFSET (WeftInstance, name));
          g_assert_false (found.lossy);
        }
      g_assert_cmpuint (n, ==, MIN (limit, expected->len));
    }
}

static void
test_summary (Replay *replay, gconstpointer data)
{

  g_autoptr (WeftReport) latency =
      ask (replay->index, weft_topic_latency, "wakeup", WEFT_RANGE_ALL);

  g_assert_cmpuint (latency->rows->len, ==, N_THREADS);
  for (guint row = 0; row < N_THREADS; row++)
    {
      WeftLaneKey thread = { WEFT_LANE_THREAD, 0, cell (latency, row, "tid"), WEFT_ANY_BIRTH };
      g_autoptr (GArray) lanes =
          g_array_append_val (g_array_new (FALSE, FALSE, sizeof thread), thread);
      WeftLatencyQuery one = { .scope = { WEFT_RANGE_ALL, 0, lanes } };
      g_autoptr (GArray) expected = expect_instances (replay, &one);
      const WeftInstance *sorted = (WeftInstance *) expected->data;
      guint n = expected->len;

      g_assert_cmpint (cell (latency, row, "count"), ==, n);
      g_assert_cmpint (cell (latency, row, "min_ns"), ==, sorted[n - 1].duration_ns);
      g_assert_cmpint (cell (latency, row, "median_ns"), ==, sorted[n / 2].duration_ns);
      g_assert_cmpint (cell (latency, row, "p99_ns"), ==, sorted[n / 100].duration_ns);
      g_assert_cmpint (cell (latency, row, "max_ns"), ==, sorted[0].duration_ns);
      g_assert_cmpint (weft_report_row (latency, row)->range.begin, ==, sorted[0].start);
    }
  for (guint bar = 0; bar < WEFT_HISTOGRAM_BARS; bar++)
    {
      guint count = 0;

      for (guint i = 0; i < replay->instances[WEFT_LATENCY_WAKEUP]->len; i++)
        {
          gint64 ns =
              g_array_index (replay->instances[WEFT_LATENCY_WAKEUP], WeftInstance, i).duration_ns;

          count += ns >= weft_histogram_bar_begin (bar) && ns < weft_histogram_bar_begin (bar + 1);
        }
      g_assert_cmpuint (latency->histogram[bar], ==, count);
    }
}

/* Whom `tid` waits for at a moment. Sets `at` to where that thread's state ends. */
static int
follow_wakers (const Replay *replay, int tid, guint now, guint *at)
{
  for (;;)
    {
      WeftState state = moment (replay, now)->threads[tid - FIRST_TID].state;

      for (*at = now; *at + 1 < replay->moments->len
                      && moment (replay, *at)->threads[tid - FIRST_TID].state == state;)
        ++*at;
      if (state != WEFT_STATE_BLOCKED
          || moment (replay, *at)->threads[tid - FIRST_TID].state != WEFT_STATE_WOKEN
          || moment (replay, *at)->threads[tid - FIRST_TID].waker == 0)
        return tid;
      tid = moment (replay, *at)->threads[tid - FIRST_TID].waker;
    }
}

static void
collect_step (const WeftWhyStep *step, gpointer steps)
{
  g_array_append_vals (steps, step, 1);
}

static void
check_why (const Replay *replay, int tid, guint now)
{
  g_autoptr (GArray) steps = g_array_new (FALSE, FALSE, sizeof (WeftWhyStep));
  WeftState state = moment (replay, now)->threads[tid - FIRST_TID].state;
  WeftLaneKey lane = thread_lane (tid);
  g_autoptr (WeftCatalog) catalog = weft_index_dup_catalog (replay->index);
  WeftWhy why;

  g_assert_true (weft_why_explain (replay->index, catalog, &lane, moment (replay, now)->time,
                                   collect_step, steps, &why, NULL, NULL));
  g_assert_cmpint (steps->len == 0, ==, state == WEFT_STATE_RUNNING);
  while (steps->len > 0 && moment (replay, now - 1)->threads[tid - FIRST_TID].state == state)
    now--;

  for (guint i = 0; i < steps->len; i++)
    {
      const WeftWhyStep *step = &g_array_index (steps, WeftWhyStep, i);

      g_assert_cmpint (step->begin, ==, moment (replay, now)->time);
      for (; moment (replay, now)->time < step->end; now++)
        {
          guint end;
          int other = follow_wakers (replay, tid, now, &end) - FIRST_TID;
          WeftState doing = moment (replay, now)->threads[other].state;
          int cpu = moment (replay, doing == WEFT_STATE_WOKEN ? end : now)->threads[other].cpu;

          g_assert_cmpint (moment (replay, now)->threads[tid - FIRST_TID].state, ==, state);
          g_assert_cmpint (step->thread->tid, ==, other + FIRST_TID);
          g_assert_cmpstr (weft_state_name (step->state), ==, weft_state_name (doing));
          g_assert_cmpint (step->behind != NULL ? step->behind->tid : step->is_cpu_idle - 1, ==,
                           weft_state_is_runnable (doing) ? moment (replay, now)->running[cpu]
                                                          : -1);
        }
    }
  g_assert_true (steps->len == 0 || moment (replay, now)->threads[tid - FIRST_TID].state != state);
}

static void
test_why (Replay *replay, gconstpointer data)
{
  for (guint now = 5000; now < 25000; now += 37)
    check_why (replay, FIRST_TID + (int) (now % N_THREADS), now);
}

static void
test_wakeups (Replay *replay, gconstpointer data)
{
  WeftLaneKey lane = thread_lane (FIRST_TID);
  g_autoptr (GArray) found =
      weft_wakeups_find (replay->index, &lane, middle_part (replay), 60, NULL);
  WeftTime after_latest = middle_part (replay).begin;
  WeftWakeup next;
  guint n = 0;

  g_assert_cmpuint (found->len, ==, 60);
  for (guint now = 5000; n < found->len; now++)
    for (int i = 0; i < N_THREADS; i++)
      {
        const Moment *here = moment (replay, now);

        if (here->threads[i].state != WEFT_STATE_WOKEN
            || here[-1].threads[i].state == WEFT_STATE_WOKEN
            || (i != 0 && here->threads[i].waker != FIRST_TID))
          continue;
        g_assert_cmpint (g_array_index (found, WeftWakeup, n).time, ==, here->time);
        g_assert_cmpint (g_array_index (found, WeftWakeup, n).woken.id, ==, FIRST_TID + i);
        n++;
        g_assert_true (
            i == 0 ? weft_wakeups_find_waker (replay->index, &lane, here->time - 1, &next)
                   : weft_wakeups_find_woken (replay->index, &lane, after_latest, &next, NULL));
        g_assert_cmpint (next.time, ==, here->time);
        after_latest = i == 0 ? after_latest : here->time + 1;
      }
}

static void
test_statistics (Replay *replay, gconstpointer data)
{
  g_autoptr (WeftReport) part =
      ask (replay->index, weft_topic_statistics, "threads", middle_part (replay));
  g_autoptr (WeftReport) all = ask (replay->index, weft_topic_statistics, "events", WEFT_RANGE_ALL);
  g_autoptr (WeftReport) some =
      ask (replay->index, weft_topic_statistics, "events", middle_part (replay));
  g_autoptr (WeftReport) change = weft_report_compare (all, some);
  gint64 n_outside = 0;

  g_assert_cmpuint (part->rows->len, ==, N_THREADS);
  for (guint row = 0; row < N_THREADS; row++)
    {
      gint64 sums[WEFT_N_STATES] = { 0 };

      for (guint now = 5000; now < 21000; now++)
        sums[moment (replay, now)->threads[cell (part, row, "tid") - FIRST_TID].state] +=
            moment (replay, now + 1)->time - moment (replay, now)->time;
      g_assert_cmpint (cell (part, row, "running_ns"), ==, sums[WEFT_STATE_RUNNING]);
      g_assert_cmpint (cell (part, row, "runnable_ns"), ==,
                       sums[WEFT_STATE_WOKEN] + sums[WEFT_STATE_PREEMPTED]);
      g_assert_cmpint (cell (part, row, "blocked_ns"), ==, sums[WEFT_STATE_BLOCKED]);
    }
  for (guint row = 0; row < change->rows->len; row++)
    n_outside += cell (change, row, "change_count");
  g_assert_cmpint (n_outside, ==, replay->moments->len - 16001);
}

static void
test_quantiles (void)
{
  g_autoptr (WeftQuantiles) quantiles = weft_quantiles_new ();
  WeftSeries spread = { 0 }, crowded = { 0 }, even = { 0 };

  /* All are shuffled, as 7919 and 200000 have no common factor. */
  weft_quantiles_begin (quantiles);
  for (gint64 i = 0; i < 200000; i++)
    {
      gint64 rank = i * 7919 % 200000;

      weft_quantiles_add (quantiles, &spread, rank * rank);
      weft_quantiles_add (quantiles, &even, rank);
      weft_quantiles_add (quantiles, &crowded, rank == 199999 ? G_MAXINT64 : 5 + rank / 60000);
    }
  g_assert_true (weft_quantiles_end (quantiles, NULL));
  g_assert_cmpint (weft_quantiles_get (quantiles, &spread, 50, NULL), ==,
                   G_GINT64_CONSTANT (99999) * 99999);
  g_assert_cmpint (weft_quantiles_get (quantiles, &spread, 99, NULL), ==,
                   G_GINT64_CONSTANT (197999) * 197999);
  g_assert_cmpint (weft_quantiles_get (quantiles, &crowded, 50, NULL), ==, 6);
  g_assert_cmpint (weft_quantiles_get (quantiles, &crowded, 99, NULL), ==, 8);
  for (guint percent = 1; percent <= 100; percent++)
    g_assert_cmpint (weft_quantiles_get (quantiles, &even, percent, NULL), ==, percent * 2000 - 1);
}

static void
add_story (WeftScenario *scenario, const WeftScenarioEvent *events, guint n_events)
{
  for (guint i = 0; i < n_events; i++)
    {
      WeftScenarioEvent event = events[i];

      event.time = T0 + event.time * 1000;
      weft_scenario_add (scenario, event);
    }
}

static void
test_chain_ends_at_disk (void)
{
  static const WeftScenarioEvent story[] = {
    { 0, 0, WEFT_SCENARIO_SWITCH, 0, 2 },
    { 1, 0, WEFT_SCENARIO_ENTER_READ },
    { 2, 0, WEFT_SCENARIO_BLOCK_ISSUE, 2, 0, 64 },
    { 3, 0, WEFT_SCENARIO_BLOCK_ISSUE, 2, 0, 128 },
    { 4, 0, WEFT_SCENARIO_SWITCH, 2, 1, WEFT_SCENARIO_UNINTERRUPTIBLE },
    { 10, 0, WEFT_SCENARIO_SWITCH, 1, 0, WEFT_SCENARIO_SLEEPING },
    { 50, 0, WEFT_SCENARIO_IRQ_ENTRY, 0, 0, 9, "nvme0q1" },
    { 51, 0, WEFT_SCENARIO_BLOCK_COMPLETE, 0, 0, 64 },
    { 55, 0, WEFT_SCENARIO_BLOCK_COMPLETE, 0, 0, 128 },
    { 60, 0, WEFT_SCENARIO_WAKING, 2 },
    { 61, 0, WEFT_SCENARIO_IRQ_EXIT, 0, 0, 9 },
    { 62, 0, WEFT_SCENARIO_SWITCH, 0, 2 },
    { 70, 0, WEFT_SCENARIO_WAKING, 1 },
    { 71, 0, WEFT_SCENARIO_SWITCH, 2, 1 },
  };
  g_autoptr (WeftScenario) scenario = weft_scenario_new (&(WeftScenarioOptions){ .n_cpus = 1 });
  g_autoptr (GArray) steps = g_array_new (FALSE, FALSE, sizeof (WeftWhyStep));
  g_autoptr (WeftIndex) index = NULL;
  g_autoptr (WeftCatalog) catalog = NULL;
  g_autoptr (WeftReport) latency = NULL;
  g_autofree char *sentence = NULL;
  WeftLaneKey lane = thread_lane (1);
  WeftWhy why;

  add_story (scenario, story, G_N_ELEMENTS (story));
  index = weft_scenario_build_index (scenario, NULL);
  catalog = weft_index_dup_catalog (index);
  g_assert_true (
      weft_why_explain (index, catalog, &lane, T0 + 20000, collect_step, steps, &why, NULL, NULL));
  g_assert_cmpuint (steps->len, ==, 3);
  g_assert_cmpstr (sentence = weft_why_to_sentence (&why), ==,
                   "thread-1 waited 60 µs for thread-2, which was waiting in read for the disk "
                   "(nvme0q1) for 50 µs.");

  latency = ask (index, weft_topic_latency, WEFT_SPANS_BLOCK_IO, WEFT_RANGE_ALL);
  g_assert_cmpuint (latency->worst->rows->len, ==, 2);
  g_assert_cmpint (cell (latency->worst, 0, "duration_ns"), ==, 52000);
  g_assert_cmpint (cell (latency->worst, 1, "duration_ns"), ==, 49000);
  g_assert_cmpint (cell (latency->worst, 1, "tid"), ==, 2);
}

static void
test_losses_are_flagged (void)
{
  static const WeftScenarioEvent story[] = {
    { 0, 0, WEFT_SCENARIO_SWITCH, 0, 1 }, { 1, 0, WEFT_SCENARIO_ENTER_READ },
    { 2, 0, WEFT_SCENARIO_EXIT_READ },    { 10, 0, WEFT_SCENARIO_ENTER_READ },
    { 90, 0, WEFT_SCENARIO_EXIT_READ },   { 20, 1, WEFT_SCENARIO_SAMPLE },
  };
  g_autoptr (WeftScenario) scenario = weft_scenario_new (&(WeftScenarioOptions){ .n_cpus = 2 });
  g_autoptr (WeftIndex) index = NULL;
  g_autoptr (WeftReport) latency = NULL;

  add_story (scenario, story, G_N_ELEMENTS (story));
  weft_scenario_lose (scenario, T0 + 30000, 1, 4);
  add_story (scenario, &(WeftScenarioEvent){ 40, 1, WEFT_SCENARIO_SAMPLE }, 1);
  index = weft_scenario_build_index (scenario, NULL);
  latency = ask (index, weft_topic_latency, "syscall", WEFT_RANGE_ALL);
  g_assert_cmpint (cell (latency->worst, 0, "lossy"), ==, TRUE);
  g_assert_cmpint (cell (latency->worst, 1, "lossy"), ==, FALSE);
  g_assert_cmpint (cell (latency, 0, "lossy"), ==, 1);
}

static void
check_bins (const WeftChart *chart, const GArray *events, const WeftGrid *grid)
{
  g_autofree WeftCounterBin *bins = weft_chart_read (chart, 1, grid);
  const WeftScenarioEvent *event = (WeftScenarioEvent *) events->data, *end = event + events->len;
  double last = NAN;

  for (guint i = 0; i < grid->n_bins && grid->begin + i * grid->bin_ns <= chart->range.end; i++)
    {
      double min = NAN, max = NAN;

      for (; event < end && event->time < grid->begin + (i + 1) * grid->bin_ns; event++)
        {
          last = (double) event->value;
          min = event->time >= grid->begin ? fmin (min, last) : min;
          max = event->time >= grid->begin ? fmax (max, last) : max;
        }
      g_assert_true (isnan (min) ? isnan (bins[i].min) : bins[i].min == min && bins[i].max == max);
      g_assert_true (isnan (last) ? isnan (bins[i].last) : bins[i].last == last);
    }
}

static void
test_counter (void)
{
  g_autoptr (WeftScenario) scenario = weft_scenario_new (&(WeftScenarioOptions){ .n_cpus = 1 });
  g_autoptr (GRand) random = g_rand_new_with_seed (5);
  g_autoptr (GCancellable) cancelled = g_cancellable_new ();
  g_autoptr (WeftIndex) index = NULL;
  g_autoptr (WeftChart) chart = NULL;
  WeftCounter *counter;
  WeftTime time = T0;

  for (guint i = 0; i < 70000; i++)
    weft_scenario_add (
        scenario,
        (WeftScenarioEvent){ time += g_rand_int_range (random, 0, i % 5000 == 0 ? 50000 : 4), 0,
                             WEFT_SCENARIO_SAMPLE,
                             .value = g_rand_int_range (random, -1000000, 1000000) });
  index = weft_scenario_build_index (scenario, NULL);
  counter = weft_counter_get (index, "value", "event == \"sample\"", NULL);
  g_cancellable_cancel (cancelled);
  g_assert_null (weft_counter_build (counter, &(WeftProgress){ cancelled }, NULL));
  chart = weft_counter_build (counter, NULL, NULL);

  for (gint64 bin_ns = 1; bin_ns < 1000000; bin_ns = bin_ns * 3 / 2 + 1)
    check_bins (chart, weft_scenario_get_events (scenario),
                &(WeftGrid){ T0 - 20 * bin_ns + g_rand_int_range (random, 0, (int) (time - T0)),
                             bin_ns, 64 });
}

/* Bursts of short spans around a long one, which must keep its name at any zoom. */
static void
test_bars_follow_the_bins (void)
{
  static const WeftSpanDefinition definition = { "work",
                                                 { "value == 1", "value == 0", NULL, "text" } };
  g_autoptr (WeftScenario) scenario = weft_scenario_new (&(WeftScenarioOptions){ .n_cpus = 1 });
  g_autoptr (WeftIndex) index = NULL;
  WeftSpans *spans;
  g_autoptr (GArray) tracks = NULL;
  g_autoptr (GArray) bars = NULL;
  const WeftBar *bar;
  WeftTime time = T0;

  for (int i = 0; i < 40002; i++)
    {
      weft_scenario_add (scenario,
                         (WeftScenarioEvent){ time, 0, WEFT_SCENARIO_SAMPLE, .value = i % 2 == 0,
                                              .text = i == 20000 ? "long" : "short" });
      time += i == 20000 ? 50000 : 10;
    }
  index = weft_scenario_build_index (scenario, NULL);
  spans = weft_spans_define (index, &definition, NULL);
  g_assert_true (weft_producer_build (&weft_spans_get_tracks (spans)->producer, NULL, NULL));
  tracks = weft_tracks_list (weft_spans_get_tracks (spans));
  g_assert_cmpuint (tracks->len, ==, 1);

  bars = weft_tracks_get_bars (weft_spans_get_tracks (spans), (WeftTrack *) tracks->data,
                               &(WeftGrid){ T0, 7001, 100 });
  bar = (const WeftBar *) bars->data;
  g_assert_cmpuint (bars->len, ==, 3);
  g_assert_true (bar[0].is_many && bar[2].is_many);
  g_assert_cmpstr (bar[1].name, ==, "long");
  g_assert_cmpint (bar[1].end - bar[1].begin, ==, 50000);
  g_assert_cmpint (bar[0].begin, ==, T0);
  g_assert_cmpint (bar[2].end, ==, time - 10);
}

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *name;
    void (*func) (Replay *, gconstpointer);
  } replays[] = { { "listing", test_listing },
                  { "summary", test_summary },
                  { "why", test_why },
                  { "wakeups", test_wakeups },
                  { "statistics", test_statistics } };

  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  for (guint seed = 1; seed <= 3; seed++)
    for (guint i = 0; i < G_N_ELEMENTS (replays); i++)
      {
        g_autofree char *path = g_strdup_printf ("/analysis/replay/%s/%u", replays[i].name, seed);

        g_test_add (path, Replay, GUINT_TO_POINTER (seed), replay_set_up, replays[i].func,
                    replay_tear_down);
      }
  g_test_add_func ("/analysis/quantiles", test_quantiles);
  g_test_add_func ("/analysis/chain-ends-at-disk", test_chain_ends_at_disk);
  g_test_add_func ("/analysis/losses-are-flagged", test_losses_are_flagged);
  g_test_add_func ("/analysis/bars-follow-the-bins", test_bars_follow_the_bins);
  g_test_add_func ("/analysis/counter", test_counter);
  return g_test_run ();
}
