/* An index that follows a growing folder must end up as one that was built at once. */
#include <glib/gstdio.h>

#include "core/base/weft-cache-dir.h"
#include "core/export/weft-export.h"
#include "core/live/weft-live.h"
#include "core/query/weft-rows.h"
#include "weft-scenario.h"

#define N_STEPS 12
#define FILTER "event == sched_switch && tid > 103"

/* Makes each data file in `to` the first `step` twelfths of the one in `from`. */
static void
grow (const char *from, const char *to, guint step)
{
  g_autoptr (GDir) dir = g_dir_open (from, 0, NULL);
  const char *name;

  while ((name = g_dir_read_name (dir)) != NULL)
    {
      g_autofree char *source = g_build_filename (from, name, NULL);
      g_autofree char *target = g_build_filename (to, name, NULL);
      g_autofree char *bytes = NULL;
      gsize length, done;
      FILE *file;

      if (!g_file_get_contents (source, &bytes, &length, NULL))
        continue;
      length = g_str_equal (name, "metadata") ? length : length * step / N_STEPS;
      file = fopen (target, "ab");
      done = ftell (file);
      g_assert_cmpuint (fwrite (bytes + done, 1, length - done, file), ==, length - done);
      fclose (file);
    }
}

static char *
describe (WeftIndex *index, WeftRowList *rows)
{
  g_autoptr (WeftCatalog) catalog = weft_index_dup_catalog (index);
  WeftExportOptions options = WEFT_EXPORT_OPTIONS_INIT;
  GString *text = g_string_new (NULL);
  WeftOutput *output = weft_output_new_for_string (text);

  g_assert_true (weft_export_states (index, NULL, &options, output, NULL, NULL, NULL));
  weft_output_free (output);
  g_string_append_printf (text, "%" G_GUINT64_FORMAT " events\n", catalog->n_events);
  for (guint i = 0; i < catalog->event_counts->len; i++)
    g_string_append_printf (text, "%" G_GUINT64_FORMAT "\n",
                            g_array_index (catalog->event_counts, guint64, i));
  for (guint64 row = 0; row < weft_row_list_get_count (rows); row += 97)
    {
      g_autoptr (WeftRowPage) page = weft_row_list_fetch (rows, NULL, (gint64) row, 1, NULL, NULL);

      g_string_append_printf (text, "%" G_GINT64_FORMAT "\n",
                              g_array_index (page->rows, WeftRow, 0).time);
    }
  g_string_append_printf (text, "%" G_GUINT64_FORMAT " rows\n", weft_row_list_get_count (rows));
  return g_string_free (text, FALSE);
}

static WeftRowList *
new_rows (WeftIndex *index)
{
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);
  g_autoptr (WeftFilter) filter = weft_filter_new (trace, FILTER, NULL, NULL);

  return weft_row_list_new (index, filter);
}

static void
catch_up (WeftIndex *index, WeftRowList *rows)
{
  g_assert_true (weft_index_build (index, NULL, NULL));
  g_assert_true (weft_row_list_count (rows, NULL, NULL));
}

static char *
follow (const char *from, const char *folder)
{
  g_autoptr (WeftLive) live = weft_live_new ((const char *const[]){ folder, NULL }, NULL, NULL);
  g_autoptr (WeftIndex) index = NULL;
  g_autoptr (WeftRowList) rows = NULL;
  g_autoptr (WeftTrace) previous = NULL;
  g_autoptr (GError) error = NULL;
  WeftTrace *trace;

  grow (from, folder, 1);
  for (guint step = 2; (trace = weft_live_next (live, NULL, &error)) != NULL; step++)
    {
      /* Before the slow part, so that no stream is taken for a quiet one. */
      if (step <= N_STEPS)
        grow (from, folder, step);
      else
        weft_live_stop (live);

      if (previous == NULL)
        rows = new_rows (index = weft_index_new (trace, NULL));
      else
        {
          g_assert_cmpint (trace->horizon, >, previous->horizon);
          g_assert_true (weft_trace_source (trace, 0)->decoder
                         == weft_trace_source (previous, 0)->decoder);
          weft_index_set_trace (index, trace);
          weft_trace_unref (previous);
        }
      previous = trace;
      catch_up (index, rows);
    }
  g_assert_no_error (error);
  g_assert_cmpint (previous->horizon, ==, WEFT_TIME_MAX + 1);
  g_assert_cmpint (weft_live_get_state (live), ==, WEFT_LIVE_ENDED);
  return describe (index, rows);
}

static void
test_index_goes_on (void)
{
  g_autoptr (WeftScenario) scenario = weft_scenario_new (&(WeftScenarioOptions){ .n_cpus = 3 });
  g_autofree char *folder = g_dir_make_tmp ("weft-XXXXXX", NULL);
  g_autoptr (WeftIndex) index = NULL;
  g_autoptr (WeftRowList) rows = NULL;
  g_autofree char *at_once = NULL;
  g_autofree char *followed = NULL;

  weft_scenario_add_schedule (
      scenario, &(WeftScenarioSchedule){ .seed = 1, .n_threads = 12, .n_events = 60000 });
  index = weft_scenario_build_index (scenario, NULL);
  catch_up (index, rows = new_rows (index));
  g_assert_cmpuint (weft_row_list_get_count (rows), >, 1000);

  at_once = describe (index, rows);
  followed = follow (weft_scenario_finish (scenario), folder);
  g_assert_true (g_str_equal (followed, at_once));
  weft_remove_tree (folder);
}

static void
test_cancelling_and_stopping_an_empty_folder (void)
{
  g_autofree char *folder = g_dir_make_tmp ("weft-XXXXXX", NULL);
  g_autoptr (WeftLive) live = weft_live_new ((const char *const[]){ folder, NULL }, NULL, NULL);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;

  g_cancellable_cancel (cancellable);
  g_assert_null (weft_live_next (live, cancellable, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_cmpint (weft_live_get_state (live), ==, WEFT_LIVE_WAITING);

  g_clear_error (&error);
  weft_live_stop (live);
  g_assert_null (weft_live_next (live, NULL, &error));
  g_assert_nonnull (strstr (error->message, "No trace"));
  g_assert_cmpint (weft_live_get_state (live), ==, WEFT_LIVE_FAILED);
  g_rmdir (folder);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  g_test_add_func ("/live/index-goes-on", test_index_goes_on);
  g_test_add_func ("/live/empty-folder", test_cancelling_and_stopping_an_empty_folder);
  return g_test_run ();
}
