/* The store, against plain arrays. */
#include "core/store/weft-store.h"

#define N_LANES 5

static void
assert_step (const WeftStep *step, const WeftStep *expected)
{
  g_assert_cmpint (step->begin, ==, expected->begin);
  g_assert_cmpint (step->end, ==, expected->end);
  g_assert_cmpuint (step->state, ==, expected->state);
  g_assert_cmpuint (step->detail, ==, expected->detail);
  g_assert_cmpuint (step->extra, ==, expected->extra);
}

static WeftTime
fill (WeftStore *store, GArray **lanes, GRand *random)
{
  WeftTime time = -5000;

  weft_store_lock (store);
  for (guint i = 0; i < N_LANES; i++)
    g_assert_cmpuint (weft_store_add_lane (store), ==, i);
  for (guint i = 0; i < 20000; i++)
    {
      /* The last lane stays empty, and the one before it sparse. */
      guint lane = g_rand_int_range (random, 0, i % 500 == 0 ? N_LANES - 1 : N_LANES - 2);
      WeftStep step = { .state = g_rand_int_range (random, 0, WEFT_STORE_STATES) };

      step.begin = time += (gint64) g_rand_int_range (random, 0, 3)
                           << g_rand_int_range (random, 0, 36);
      step.detail =
          g_rand_boolean (random) ? 0 : g_rand_int (random) >> g_rand_int_range (random, 0, 32);
      step.extra = g_rand_boolean (random)
                       ? 7
                       : (guint64) g_rand_int (random) << g_rand_int_range (random, 0, 33);
      weft_store_append (store, lane, step.begin, step.state, step.detail, step.extra);
      g_array_append_val (lanes[lane], step);
    }
  g_assert_true (weft_store_advance (store, time += 10, NULL));
  weft_store_unlock (store);

  for (guint lane = 0; lane < N_LANES; lane++)
    for (guint i = 0; i < lanes[lane]->len; i++)
      g_array_index (lanes[lane], WeftStep, i).end =
          i + 1 < lanes[lane]->len ? g_array_index (lanes[lane], WeftStep, i + 1).begin : time;
  return time;
}

static void
check_range (WeftStore *store, guint lane, const GArray *steps, WeftRange range)
{
  g_autoptr (WeftLaneReader) reader = weft_lane_reader_new (store, lane, range);
  const WeftStep *all = (const WeftStep *) steps->data;
  gint64 sums[WEFT_STORE_STATES], expected[WEFT_STORE_STATES] = { 0 };
  guint next = 0;
  WeftStep step;

  while (next + 1 < steps->len && all[next + 1].begin <= range.begin)
    next++;
  for (; next < steps->len && all[next].begin <= range.end; next++)
    {
      g_assert_true (weft_lane_reader_next (reader, &step));
      assert_step (&step, &all[next]);
    }
  g_assert_false (weft_lane_reader_next (reader, &step));

  for (guint i = 0; i < steps->len; i++)
    expected[all[i].state] += CLAMP (range.end, all[i].begin, all[i].end) - all[i].begin;
  weft_lane_reader_sum (reader, range.end, sums);
  g_assert_cmpmem (sums, sizeof sums, expected, sizeof expected);
}

static void
test_random (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (WeftStore) store = weft_store_new ();
  GArray *lanes[N_LANES];
  WeftTime end;

  for (guint i = 0; i < N_LANES; i++)
    lanes[i] = g_array_new (FALSE, FALSE, sizeof (WeftStep));
  end = fill (store, lanes, random);

  for (guint lane = 0; lane < N_LANES; lane++)
    {
      check_range (store, lane, lanes[lane], WEFT_RANGE_ALL);
      for (guint i = 0; i < 200; i++)
        {
          WeftTime begin = i % 2 ? (WeftTime) g_rand_double_range (random, -1e4, (double) end)
                                 : g_array_index (lanes[0], WeftStep, i * 20).begin;

          check_range (
              store, lane, lanes[lane],
              (WeftRange){ begin, begin + ((end / 4) >> g_rand_int_range (random, 0, 50)) });
        }
    }
  for (guint i = 0; i < N_LANES; i++)
    g_array_unref (lanes[i]);
}

/* Enough lanes to exhaust the memory that their newest steps share. */
static void
test_many_lanes (void)
{
  enum
  {
    N_MANY = 150000,
    N_STEPS = 60
  };
  g_autoptr (WeftStore) store = weft_store_new ();

  weft_store_lock (store);
  for (guint lane = 0; lane < N_MANY; lane++)
    weft_store_add_lane (store);
  for (gint64 i = 0; i < N_STEPS; i++)
    for (guint lane = 0; lane < N_MANY; lane++)
      weft_store_append (store, lane, i * 100, i % 2, lane, 0);
  weft_store_advance (store, (gint64) N_STEPS * 100, NULL);
  weft_store_unlock (store);

  for (guint lane = 0; lane < N_MANY; lane += 997)
    {
      g_autoptr (WeftLaneReader) reader = weft_lane_reader_new (store, lane, WEFT_RANGE_ALL);
      WeftStep step;

      for (gint64 i = 0; i < N_STEPS; i++)
        {
          g_assert_true (weft_lane_reader_next (reader, &step));
          assert_step (&step, &(WeftStep){ i * 100, i * 100 + 100, i % 2, lane, 0 });
        }
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  g_test_add_func ("/store/random", test_random);
  g_test_add_func ("/store/many-lanes", test_many_lanes);
  return g_test_run ();
}
