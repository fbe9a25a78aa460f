/* Row lists and activity, against the events that were written: with one worker and several, and
 * before, during and after indexing. */
#include "core/index/weft-index-private.h"
#include "core/query/weft-activity.h"
#include "weft-scenario.h"

typedef enum
{
  UNBUILT,
  HALF_BUILT,
  BUILT
} Stage;

typedef struct
{
  guint n_cpus;
  gsize packet_bytes;
  guint jobs;
  gboolean lopsided;
} Shape;

typedef struct
{
  const WeftScenarioEvent *event;
  int runner;
} Expected;

static const Shape shapes[] = {
  { 1, 4096, 1 },
  { 4, 512, 3 },
  { 3, 4 << 20, 2, TRUE },
  { 40, 4096, 4 },
};

static gboolean
is_rare_sample (const Expected *row)
{
  return row->event->kind == WEFT_SCENARIO_SAMPLE && row->event->value > 9900;
}

static gboolean
is_by_one_thread (const Expected *row)
{
  return row->runner == 103;
}

static GArray *
replay (const WeftScenario *scenario, gboolean (*keep) (const Expected *row))
{
  const GArray *events = weft_scenario_get_events (scenario);
  g_autofree int *running = g_new0 (int, weft_scenario_get_n_cpus (scenario));
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (Expected));

  for (guint i = 0; i < events->len; i++)
    {
      const WeftScenarioEvent *event = &g_array_index (events, WeftScenarioEvent, i);
      Expected row = { event, running[event->cpu] };

      if (keep == NULL || keep (&row))
        g_array_append_val (rows, row);
      if (event->kind == WEFT_SCENARIO_SWITCH)
        running[event->cpu] = event->other;
    }
  return rows;
}

static void
assert_page (const WeftRowPage *page, const GArray *expected, gint64 first, guint count)
{
  g_assert_cmpuint (page->rows->len, ==, CLAMP ((gint64) expected->len - first, 0, count));
  if (page->first_row >= 0)
    g_assert_cmpint (page->first_row, ==, first);
  if (count > 1)
    g_assert_cmpint (page->at_end, ==, first + count >= expected->len);

  for (guint i = 0; i < page->rows->len; i++)
    {
      const WeftRow *row = &g_array_index (page->rows, WeftRow, i);
      const Expected *wanted = &g_array_index (expected, Expected, first + i);

      g_assert_cmpint (row->time, ==, wanted->event->time);
      g_assert_cmpint (row->cpu, ==, wanted->event->cpu);
      g_assert_cmpstr (row->class->name, ==, weft_scenario_kind_get_name (wanted->event->kind));
      g_assert_true (row->runner.known);
      g_assert_cmpint (row->runner.tid, ==, wanted->runner);
      if (wanted->event->kind == WEFT_SCENARIO_SAMPLE)
        g_assert_cmpint (weft_value_find_member (row->fields->payload, "value")->s, ==,
                         wanted->event->value);
    }
}

static void
check_fetching (WeftRowList *list, const GArray *expected, GRand *random, Stage stage)
{
  g_assert_cmpuint (expected->len, >, 10);
  for (guint round = 0; round < 12; round++)
    {
      gint64 first = round == 0   ? 0
                     : round == 1 ? expected->len - 3
                                  : (guint) g_rand_int_range (random, 0, (int) expected->len);
      gint64 skip = g_rand_int_range (random, -70, 70);
      g_autoptr (WeftRowPage) page = weft_row_list_fetch (list, NULL, first, 30, NULL, NULL);
      g_autoptr (WeftRowPage) nearby = NULL;
      WeftEventId anchor;
      gint64 rank;

      assert_page (page, expected, first, 30);
      anchor = g_array_index (page->rows, WeftRow, 0).id;
      rank = weft_row_list_rank (list, &anchor);
      if (stage == BUILT || rank >= 0)
        g_assert_cmpint (rank, ==, first);

      nearby = weft_row_list_fetch (list, &anchor, skip, 1 + round, NULL, NULL);
      assert_page (nearby, expected, MAX (first + skip, 0), 1 + round);
    }
}

static void
check_activity (WeftRowList *list, const GArray *expected, GRand *random)
{
  WeftGrid grid = { g_array_index (expected, Expected,
                                   g_rand_int_range (random, 0, (int) expected->len))
                            .event->time
                        - 5,
                    1 << 14, 64 };
  g_autoptr (WeftActivity) activity = weft_activity_compute (list, &grid, NULL);
  float total[64] = { 0 };

  for (guint i = 0; i < expected->len; i++)
    {
      guint64 bin =
          (guint64) (g_array_index (expected, Expected, i).event->time - grid.begin) / grid.bin_ns;

      if (bin < grid.n_bins)
        total[bin]++;
    }
  g_assert_cmpint (weft_activity_get_detail (activity), ==, WEFT_ACTIVITY_EXACT);
  g_assert_cmpmem (weft_activity_get_total (activity), sizeof total, total, sizeof total);
}

static void
check_list (WeftIndex *index,
            const WeftScenario *scenario,
            const char *text,
            gboolean (*keep) (const Expected *row),
            Stage stage)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (stage);
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);
  g_autoptr (WeftFilter) filter = text != NULL ? weft_filter_new (trace, text, NULL, NULL) : NULL;
  g_autoptr (WeftRowList) list = weft_row_list_new (index, filter);
  g_autoptr (GArray) expected = replay (scenario, keep);

  if (stage == BUILT)
    {
      g_assert_true (weft_row_list_count (list, NULL, NULL));
      g_assert_true (weft_row_list_is_complete (list));
      g_assert_cmpuint (weft_row_list_get_count (list), ==, expected->len);
    }
  check_fetching (list, expected, random, stage);
  check_activity (list, expected, random);
}

static void
test_shape (gconstpointer data)
{
  const Shape *shape = data;
  g_autoptr (WeftScenario) scenario = weft_scenario_new (&(WeftScenarioOptions){
      shape->n_cpus, shape->packet_bytes, .write_index = shape->n_cpus == 4 });
  g_autoptr (WeftTrace) trace = NULL;
  g_autoptr (WeftIndex) index = NULL;

  weft_scenario_add_schedule (scenario, &(WeftScenarioSchedule){ shape->n_cpus, 12,
                                                                 shape->lopsided ? 150000 : 30000,
                                                                 shape->lopsided, TRUE });
  trace = weft_scenario_open (scenario);
  index = weft_index_new (trace, &(WeftIndexOptions){ shape->jobs, TRUE });

  for (Stage stage = UNBUILT; stage <= BUILT; stage++)
    {
      if (stage == HALF_BUILT)
        {
          /* Stops the pass in the middle, as a growing trace does. */
          trace->horizon = trace->range.begin + (trace->range.end - trace->range.begin) / 2;
          g_assert_true (weft_index_build (index, NULL, NULL));
          trace->horizon = WEFT_TIME_MAX + 1;
        }
      else if (stage == BUILT)
        g_assert_true (weft_index_build (index, NULL, NULL));

      check_list (index, scenario, NULL, NULL, stage);
      if (stage == HALF_BUILT)
        continue;
      check_list (index, scenario, "event == \"sample\" && value > 9900", is_rare_sample, stage);
      check_list (index, scenario, "tid == 103", is_by_one_thread, stage);
    }
}

/* The table alone: a trace with that many events would take minutes to read. */
static void
test_beyond_32_bits (void)
{
  g_autoptr (WeftChunks) chunks = weft_chunks_new ();
  guint64 row = (G_GUINT64_CONSTANT (1) << 32) + 5000;
  WeftChunkStart start;

  for (WeftTime time = 0; weft_chunks_get_n_rows (chunks) < row + 10000; time += 10)
    weft_chunks_append (
        chunks, &(WeftChunk){ .first = { time }, .last = time + 9, .n_rows = WEFT_CHUNK_ROWS });

  start = weft_chunks_find_row (chunks, row);
  g_assert_cmpuint (start.first_row, ==, row - row % WEFT_CHUNK_ROWS);
  g_assert_cmpuint (start.open->len, ==, 1);
  g_assert_cmpint (g_array_index (start.open, WeftChunk, 0).first.order, ==,
                   row / WEFT_CHUNK_ROWS * 10);
  g_array_unref (start.open);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (shapes); i++)
    {
      g_autofree char *path = g_strdup_printf ("/rows/cpus-%u", shapes[i].n_cpus);

      g_test_add_data_func (path, &shapes[i], test_shape);
    }
  g_test_add_func ("/rows/beyond-32-bits", test_beyond_32_bits);
  return g_test_run ();
}
