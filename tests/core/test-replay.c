/* States, sums and tiles on random schedules, against a naive replay. */
#include "core/query/weft-tiles.h"
#include "weft-scenario.h"

#define FIRST_TID 100
#define MAX_THREADS 1200
#define N_CPUS 4

typedef struct
{
  WeftTime time;
  WeftState state;
  int tid; /* who runs on a CPU, or who woke a thread; -1 for an interrupt */
} Change;

typedef struct
{
  guint n_threads;
  GArray *threads[MAX_THREADS];
  GArray *cpus[N_CPUS];
  guint switches[MAX_THREADS];
  WeftRange range;
} Replay;

static void
change (GArray *lane, WeftTime time, WeftState state, int tid)
{
  g_array_append_vals (lane, &(Change){ time, state, tid }, 1);
}

static void
replay_switch (Replay *replay, const WeftScenarioEvent *event, const gboolean *in_syscall)
{
  static const WeftState states[] = { WEFT_STATE_PREEMPTED, WEFT_STATE_BLOCKED,
                                      WEFT_STATE_UNINTERRUPTIBLE };

  if (event->tid != 0)
    change (replay->threads[event->tid - FIRST_TID], event->time, states[event->value], 0);
  if (event->other != 0)
    {
      change (replay->threads[event->other - FIRST_TID], event->time,
              in_syscall[event->other - FIRST_TID] ? WEFT_STATE_SYSCALL : WEFT_STATE_RUNNING, 0);
      replay->switches[event->other - FIRST_TID]++;
    }
  change (replay->cpus[event->cpu], event->time,
          event->other != 0 ? WEFT_STATE_RUNNING : WEFT_STATE_IDLE, event->other);
}

static void
replay_events (Replay *replay, const GArray *events)
{
  int running[N_CPUS] = { 0 }, depth[N_CPUS] = { 0 };
  gboolean in_syscall[MAX_THREADS] = { 0 };

  replay->range = (WeftRange){ g_array_index (events, WeftScenarioEvent, 0).time,
                               g_array_index (events, WeftScenarioEvent, events->len - 1).time };
  for (guint i = 0; i < replay->n_threads; i++)
    change (replay->threads[i] = g_array_new (FALSE, FALSE, sizeof (Change)), replay->range.begin,
            WEFT_STATE_UNKNOWN, 0);
  for (guint i = 0; i < N_CPUS; i++)
    change (replay->cpus[i] = g_array_new (FALSE, FALSE, sizeof (Change)), replay->range.begin,
            WEFT_STATE_IDLE, 0);

  for (guint i = 0; i < events->len; i++)
    {
      const WeftScenarioEvent *event = &g_array_index (events, WeftScenarioEvent, i);
      int current = running[event->cpu] - FIRST_TID;

      if (event->kind == WEFT_SCENARIO_SWITCH)
        {
          replay_switch (replay, event, in_syscall);
          running[event->cpu] = event->other;
        }
      else if (event->kind == WEFT_SCENARIO_WAKING)
        change (replay->threads[event->tid - FIRST_TID], event->time, WEFT_STATE_WOKEN,
                depth[event->cpu] > 0 ? -1 : running[event->cpu]);
      else if (event->kind <= WEFT_SCENARIO_EXIT_READ)
        {
          in_syscall[current] = !in_syscall[current];
          change (replay->threads[current], event->time,
                  in_syscall[current] ? WEFT_STATE_SYSCALL : WEFT_STATE_RUNNING, 0);
        }
      else if (event->kind <= WEFT_SCENARIO_SOFTIRQ_EXIT)
        depth[event->cpu] +=
            event->kind == WEFT_SCENARIO_IRQ_ENTRY || event->kind == WEFT_SCENARIO_SOFTIRQ_ENTRY
                ? 1
                : -1;
    }
}

static WeftTime
end_of (const Replay *replay, const GArray *lane, guint index)
{
  return index + 1 < lane->len ? g_array_index (lane, Change, index + 1).time : replay->range.end;
}

static void
sum (const Replay *replay, const GArray *lane, WeftRange range, gint64 *sums)
{
  memset (sums, 0, WEFT_N_STATES * sizeof *sums);
  for (guint i = 0; i < lane->len; i++)
    {
      const Change *one = &g_array_index (lane, Change, i);

      sums[one->state] +=
          MAX (0, MIN (end_of (replay, lane, i), range.end) - MAX (one->time, range.begin));
    }
}

static gint64
tid_of (WeftIndex *index, WeftThreadId id)
{
  WeftThread thread;

  return weft_index_get_thread (index, id, &thread) ? thread.tid : 0;
}

static void
check_intervals (WeftIndex *index, const WeftLaneKey *key, const Replay *replay, const GArray *lane)
{
  g_autoptr (WeftIntervals) intervals = weft_intervals_new (index, key, WEFT_RANGE_ALL);
  WeftInterval interval;

  for (guint i = 0; i < lane->len; i++)
    {
      const Change *expected = &g_array_index (lane, Change, i);

      if (end_of (replay, lane, i) == expected->time)
        continue;
      do
        g_assert_true (weft_intervals_next (intervals, &interval));
      while (interval.begin == interval.end);

      g_assert_cmpint (interval.begin, ==, expected->time);
      g_assert_cmpint (interval.end, ==, end_of (replay, lane, i));
      g_assert_cmpint (interval.state, ==, expected->state);
      if (key->kind == WEFT_LANE_CPU)
        g_assert_cmpint (tid_of (index, interval.thread), ==, expected->tid);
      else
        g_assert_cmpint (
            interval.waker_kind > WEFT_WAKER_THREAD ? -1 : tid_of (index, interval.waker_thread),
            ==, expected->tid);
    }
}

static void
check_summaries (WeftIndex *index,
                 const WeftLaneKey *key,
                 const Replay *replay,
                 const GArray *lane,
                 GRand *random)
{
  WeftGrid grid = { g_array_index (lane, Change, g_rand_int_range (random, 0, (int) lane->len)).time
                        - 100,
                    G_GINT64_CONSTANT (1) << g_rand_int_range (random, 0, 28), 32 };
  g_autoptr (WeftTile) tile = weft_tile_compute (index, key, &grid, NULL);
  gint64 sums[WEFT_N_STATES], expected[WEFT_N_STATES];

  weft_lane_sum (index, key, weft_grid_get_range (&grid), sums);
  sum (replay, lane, weft_grid_get_range (&grid), expected);
  g_assert_cmpmem (sums, sizeof sums, expected, sizeof expected);

  g_assert_false (tile->provisional);
  for (guint bin = 0; bin < grid.n_bins; bin++)
    {
      sum (replay, lane,
           (WeftRange){ grid.begin + bin * grid.bin_ns, grid.begin + (bin + 1) * grid.bin_ns },
           expected);
      for (guint state = 0; state < WEFT_N_STATES; state++)
        g_assert_cmpint (tile->bins[bin].share[state], ==,
                         (expected[state] * 255 + grid.bin_ns - 1) / grid.bin_ns);
    }
}

static void
check_index (WeftIndex *index, const Replay *replay)
{
  g_autoptr (WeftCatalog) catalog = weft_index_dup_catalog (index);
  g_autoptr (GRand) random = g_rand_new_with_seed (7);

  g_assert_cmpuint (catalog->threads->len, ==, replay->n_threads);
  g_assert_cmpuint (catalog->cpus->len, ==, N_CPUS);
  for (guint i = 0; i < replay->n_threads + N_CPUS; i++)
    {
      const WeftThread *thread = i < replay->n_threads ? weft_catalog_thread (catalog, i) : NULL;
      WeftLaneKey key = thread != NULL ? weft_lane_key_for_thread (thread)
                                       : (WeftLaneKey){ WEFT_LANE_CPU, 0, i - replay->n_threads };
      const GArray *lane =
          thread != NULL ? replay->threads[thread->tid - FIRST_TID] : replay->cpus[key.id];
      gint64 sums[WEFT_N_STATES];

      check_intervals (index, &key, replay, lane);
      for (guint round = 0; round < 8; round++)
        check_summaries (index, &key, replay, lane, random);
      if (thread == NULL)
        continue;

      sum (replay, lane, replay->range, sums);
      g_assert_cmpint (thread->times.running_ns, ==,
                       sums[WEFT_STATE_RUNNING] + sums[WEFT_STATE_SYSCALL]);
      g_assert_cmpint (thread->times.runnable_ns, ==,
                       sums[WEFT_STATE_PREEMPTED] + sums[WEFT_STATE_WOKEN]);
      g_assert_cmpint (thread->times.blocked_ns, ==,
                       sums[WEFT_STATE_BLOCKED] + sums[WEFT_STATE_UNINTERRUPTIBLE]);
      g_assert_cmpuint (thread->switches, ==, replay->switches[thread->tid - FIRST_TID]);
    }
}

/* Before anything is indexed, a tile comes from a preview, in which a CPU's lane is already right.
 */
static void
check_preview (WeftScenario *scenario, const Replay *replay)
{
  g_autoptr (WeftTrace) trace = weft_scenario_open (scenario);
  g_autoptr (WeftIndex) index = weft_index_new (trace, NULL);
  const Change *expected = &g_array_index (replay->cpus[0], Change, replay->cpus[0]->len / 2);
  WeftGrid grid = { expected->time, 1, 1 };
  g_autoptr (WeftTile) tile =
      weft_tile_compute (index, &(WeftLaneKey){ WEFT_LANE_CPU }, &grid, NULL);
  g_autoptr (WeftCatalog) catalog = weft_catalog_for_range (index, replay->range, NULL);

  g_assert_true (tile->provisional);
  g_assert_cmpuint (tile->bins[0].share[expected->state], ==, 255);
  g_assert_cmpint (tile->bins[0].tid, ==, expected->tid);
  g_assert_cmpuint (catalog->threads->len, ==, replay->n_threads);
}

static void
test_schedule (gconstpointer data)
{
  guint32 seed = GPOINTER_TO_UINT (data);
  g_autoptr (WeftScenario) scenario =
      weft_scenario_new (&(WeftScenarioOptions){ N_CPUS, 512 << seed % 4 * 3 });
  /* The last two write the cache and read it. */
  const WeftIndexOptions runs[] = { { 1, TRUE }, { 5, TRUE }, { 2, FALSE }, { 2, FALSE } };
  /* Many threads make the tables of ids and names grow. */
  Replay replay = { .n_threads = seed == 4 ? MAX_THREADS : 20 };

  weft_scenario_add_schedule (
      scenario, &(WeftScenarioSchedule){ seed, replay.n_threads, 80000, seed == 2, seed == 1 });
  weft_scenario_finish (scenario);
  replay_events (&replay, weft_scenario_get_events (scenario));

  if (seed != 1)
    check_preview (scenario, &replay);
  for (guint i = 0; i < G_N_ELEMENTS (runs); i++)
    {
      g_autoptr (WeftIndex) index = weft_scenario_build_index (scenario, &runs[i]);

      check_index (index, &replay);
    }
  for (guint i = 0; i < replay.n_threads; i++)
    g_array_unref (replay.threads[i]);
  for (guint i = 0; i < N_CPUS; i++)
    g_array_unref (replay.cpus[i]);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  for (guint seed = 0; seed < 5; seed++)
    {
      g_autofree char *path = g_strdup_printf ("/replay/seed-%u", seed);

      g_test_add_data_func (path, GUINT_TO_POINTER (seed), test_schedule);
    }
  return g_test_run ();
}
