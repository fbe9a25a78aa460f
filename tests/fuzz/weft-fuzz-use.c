#include <glib/gstdio.h>

#include "core/base/weft-cache-dir.h"
#include "core/export/weft-export.h"
#include "core/formats/open/weft-open.h"
#include "core/query/weft-activity.h"
#include "weft-fuzz.h"
#include "weft-scenario.h"

#define MAX_FILES 12
#define MAX_LANES 6

static const char separator[] = "\n@@ ";

static char *
scratch_path (const char *name)
{
  return g_build_filename (g_get_user_state_dir (), "fuzz", name, NULL);
}

char *
weft_fuzz_write (const char *name, const void *bytes, gsize length)
{
  char *path = scratch_path (name);
  g_autofree char *parent = g_path_get_dirname (path);

  /* It fails if an input uses one name for a file and a folder. */
  g_mkdir_with_parents (parent, 0700);
  g_file_set_contents_full (path, bytes, (gssize) length, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
  return path;
}

const char *
weft_fuzz_unpack (const guint8 *bytes, gsize length)
{
  static char *folder;
  const char *next = (const char *) bytes, *end = next + length;

  g_free (folder);
  folder = scratch_path ("input");
  weft_remove_tree (folder);
  g_mkdir_with_parents (folder, 0700);

  for (guint i = 0; i < MAX_FILES && end - next > 3; i++)
    {
      const char *content = memchr (next + 3, '\n', end - next - 3);
      g_autofree char *name = NULL;
      g_autofree char *relative = NULL;

      if (content == NULL)
        break;
      name = g_strndup (next + 3, MIN (content - next - 3, 60));
      relative = g_build_filename ("input", strstr (name, "..") == NULL ? name : "dots", NULL);
      next = memmem (content + 1, end - content - 1, separator, strlen (separator));
      g_free (weft_fuzz_write (relative, content + 1, (next != NULL ? next : end) - content - 1));
      next = next != NULL ? next + 1 : end;
    }
  return folder;
}

static void
use_lanes (WeftIndex *index, const WeftGrid *grid)
{
  g_autoptr (WeftCatalog) catalog = weft_index_dup_catalog (index);
  g_autoptr (GArray) diagnostics = weft_diagnostics_summarize (catalog->diagnostics);

  for (guint i = 0; i < diagnostics->len; i++)
    g_free (weft_diagnostic_to_string (&g_array_index (diagnostics, WeftDiagnostic, i)));
  for (guint i = 0; i < MIN (catalog->threads->len, MAX_LANES); i++)
    {
      WeftLaneKey key = weft_lane_key_for_thread (weft_catalog_thread (catalog, i));

      weft_tile_unref (weft_tile_compute (index, &key, grid, NULL));
    }
  for (guint i = 0; i < MIN (2 * catalog->cpus->len, MAX_LANES); i++)
    {
      WeftLaneKey key = weft_lane_key_for_cpu (&g_array_index (catalog->cpus, WeftCpu, i / 2),
                                               i % 2 ? WEFT_LANE_IRQ : WEFT_LANE_CPU);

      weft_tile_unref (weft_tile_compute (index, &key, grid, NULL));
    }
}

void
weft_fuzz_use_index (WeftIndex *index)
{
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);
  g_autoptr (WeftRowList) rows = weft_row_list_new (index, NULL);
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (WeftOutput) output = weft_output_new_for_string (text);
  WeftGrid grid = { trace->range.begin, (trace->range.end - trace->range.begin) / 16 + 1, 16 };
  WeftExportOptions options = WEFT_EXPORT_OPTIONS_INIT;

  use_lanes (index, &grid);
  weft_activity_unref (weft_activity_compute (rows, &grid, NULL));
  weft_row_page_unref (
      weft_row_list_fetch (rows, NULL, (gint64) weft_row_list_get_count (rows) / 2, 5, NULL, NULL));

  options.limit = 200;
  options.format = trace->n_bytes % 3;
  weft_export_events (index, &options, output, NULL, NULL, NULL);
  weft_export_states (index, NULL, &options, output, NULL, NULL, NULL);
}

void
weft_fuzz_use_trace (const char *path)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (WeftTrace) trace =
      weft_trace_open ((const char *[]){ path, NULL },
                       &(WeftOpenOptions){ .jobs = 1, .no_cache = TRUE }, NULL, &error);
  g_autoptr (WeftIndex) index = NULL;

  g_assert_true ((trace == NULL) == (error != NULL));
  if (trace == NULL)
    return;

  index = weft_index_new (trace, &(WeftIndexOptions){ .jobs = 1, .no_cache = TRUE });
  g_assert_true (weft_index_build (index, NULL, NULL));
  weft_fuzz_use_index (index);
}

WeftTrace *
weft_fuzz_get_trace (void)
{
  static WeftTrace *trace;

  if (trace == NULL)
    {
      g_autofree char *folder = scratch_path ("fixed");
      g_autoptr (WeftScenario) scenario =
          weft_scenario_new (&(WeftScenarioOptions){ 2, 1024, folder, .write_index = TRUE });

      weft_scenario_add_schedule (scenario, &(WeftScenarioSchedule){ 1, 4, 200 });
      trace = weft_scenario_open (scenario);
    }
  return trace;
}

const char *
weft_fuzz_get_trace_folder (void)
{
  return g_ptr_array_index (weft_trace_source (weft_fuzz_get_trace (), 0)->folders, 0);
}
