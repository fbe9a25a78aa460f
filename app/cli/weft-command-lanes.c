/* What the timeline shows besides states: spans, counters, and the lanes of rules. */
#include <glib/gi18n.h>
#include <math.h>

#include "core/analysis/tracks/weft-counter.h"
#include "core/analysis/tracks/weft-rule-lanes.h"
#include "weft-cli-analysis.h"
#include "weft-commands.h"
#include "weft-console.h"

#define MAX_BINS 1000000

static char *kind;
static char *path_pattern;
static char *field;
static char *bins;

typedef void (*AddBarFunc) (WeftTable *table, const WeftTrack *track, const WeftBar *bar);

static int
compare_tracks (gconstpointer a, gconstpointer b)
{
  const WeftTrack *x = a, *y = b;

  return x->tid != y->tid       ? (x->tid > y->tid) - (x->tid < y->tid)
         : x->depth != y->depth ? (int) x->depth - (int) y->depth
                                : strcmp (x->title, y->title);
}

static gboolean
write_tracks (WeftCli *cli,
              WeftTracks *tracks,
              const WeftColumn *columns,
              AddBarFunc add_bar,
              GError **error)
{
  g_autoptr (WeftTable) table = weft_table_new (cli->output, columns, cli->style);
  g_autoptr (GArray) list = weft_tracks_list (tracks);
  guint64 n_rows = 0;

  g_array_sort (list, compare_tracks);
  for (guint i = 0; i < list->len; i++)
    {
      const WeftTrack *track = &g_array_index (list, WeftTrack, i);
      g_autoptr (WeftBarReader) reader = NULL;
      WeftBar bar;

      if ((cli->arguments.tid != NULL && track->tid != cli->tid)
          || (path_pattern != NULL && !g_pattern_match_simple (path_pattern, track->title)))
        continue;

      reader = weft_bar_reader_new (tracks, track, cli->range);
      for (; n_rows < cli->limit && !weft_table_has_failed (table)
             && weft_bar_reader_next (reader, &bar);
           n_rows++)
        {
          if (g_cancellable_set_error_if_cancelled (cli->cancellable, error))
            return FALSE;
          add_bar (table, track, &bar);
        }
    }
  return weft_table_finish (table, error);
}

static void
add_span (WeftTable *table, const WeftTrack *track, const WeftBar *bar)
{
  weft_table_add_time (table, bar->begin);
  weft_table_add_time (table, bar->is_whole ? bar->end : WEFT_TIME_NONE);
  weft_table_add_id (table, track->tid, FALSE);
  weft_table_add_integer (table, track->depth);
  weft_table_add_text (table, bar->name);
}

static gboolean
list_kinds (WeftCli *cli, GError **error)
{
  static const WeftColumn columns[] = { { "kind" }, { NULL } };
  g_autoptr (WeftTable) table = weft_table_new (cli->output, columns, cli->style);
  g_autoptr (GPtrArray) list = weft_cli_list_spans (cli, error);

  for (guint i = 0; list != NULL && i < list->len; i++)
    weft_table_add_text (table, weft_spans_get_name (g_ptr_array_index (list, i)));
  return list != NULL && weft_table_finish (table, error);
}

static gboolean
run_spans (WeftCli *cli, GError **error)
{
  static const WeftColumn columns[] = { { "start_ns" }, { "end_ns" }, { "tid" },
                                        { "depth" },    { "name" },   { NULL } };
  g_autoptr (WeftSpans) spans = NULL;

  if (kind == NULL)
    return list_kinds (cli, error);
  spans = weft_cli_build_spans (cli, kind, error);
  return spans != NULL
         && write_tracks (cli, weft_spans_get_tracks (spans), columns, add_span, error);
}

const WeftCommand weft_command_spans = {
  .name = "spans",
  .summary = N_ ("List function calls, callbacks and other spans"),
  .details = N_ (
      "Without --kind, lists the kinds that the trace has. Rows are by thread, depth and time;\n"
      "a span whose end the trace does not show has none.\n"
      "\n"
      "  weft-cli spans --kind function --tid 210 --symbols ./program TRACE\n"),
  .flags = WEFT_COMMAND_RANGE | WEFT_COMMAND_TID | WEFT_COMMAND_LIMIT | WEFT_COMMAND_SYMBOLS,
  .options = (const GOptionEntry[]){ { "kind", 0, 0, G_OPTION_ARG_FILENAME, &kind,
                                       N_ ("The spans to list"), N_ ("KIND") },
                                     G_OPTION_ENTRY_NULL },
  .run = run_spans,
};

static void
add_value (WeftTable *table, const WeftTrack *track, const WeftBar *bar)
{
  weft_table_add_time (table, bar->begin);
  weft_table_add_time (table, bar->end);
  weft_table_add_text (table, track->title);
  if (bar->name != NULL)
    weft_table_add_text (table, bar->name);
  else
    weft_table_add_integer (table, bar->number);
}

static gboolean
run_lanes (WeftCli *cli, GError **error)
{
  static const WeftColumn columns[] = {
    { "start_ns" }, { "end_ns" }, { "path" }, { "value" }, { NULL }
  };
  g_autoptr (WeftTracks) tracks = NULL;
  WeftProgress progress;

  if (cli->rules == NULL)
    return weft_cli_refuse (
        error, _ ("“lanes” needs --rules FILE, or info/states.rules beside the trace"));

  tracks = weft_rule_lanes_new (cli->index, cli->rules);
  progress = weft_cli_begin_work (cli, _ ("Applying rules"));
  if (!weft_tracks_build (tracks, &progress, error))
    return FALSE;
  weft_console_end_progress ();
  return write_tracks (cli, tracks, columns, add_value, error);
}

const WeftCommand weft_command_lanes = {
  .name = "lanes",
  .summary = N_ ("List the values that state rules give their paths"),
  .details =
      N_ ("The paths cpu[]/thread and thread[]/name go to “threads”, “cpus” and “states” instead.\n"
          "\n"
          "  weft-cli lanes --rules firmware.rules --path 'thread[*]/syscall' TRACE\n"),
  .flags = WEFT_COMMAND_RANGE | WEFT_COMMAND_TID | WEFT_COMMAND_LIMIT,
  .options =
      (const GOptionEntry[]){ { "path", 0, 0, G_OPTION_ARG_FILENAME, &path_pattern,
                                N_ ("Only the paths that match; takes * and ?"), N_ ("PATTERN") },
                              G_OPTION_ENTRY_NULL },
  .run = run_lanes,
};

static gboolean
write_bins (WeftCli *cli, WeftCounter *counter, gint64 n_bins, GError **error)
{
  static const WeftColumn columns[] = { { "start_ns" }, { "end_ns" }, { "min" },
                                        { "max" },      { "last" },   { NULL } };
  g_autoptr (WeftTable) table = weft_table_new (cli->output, columns, cli->style);
  WeftRange range = weft_range_intersect (cli->range, cli->trace->range);
  gint64 length = MAX (range.end - range.begin + 1, 0);
  WeftGrid grid = { range.begin, MAX ((length + n_bins - 1) / n_bins, 1) };
  g_autofree WeftCounterBin *values = NULL;

  /* The last bin may be shorter than the others, and so is asked for by itself. */
  while (grid.begin <= range.end)
    {
      grid.bin_ns = MIN (grid.bin_ns, range.end + 1 - grid.begin);
      grid.n_bins = (range.end + 1 - grid.begin) / grid.bin_ns;
      g_free (values);
      values = weft_counter_get_bins (counter, &grid);
      for (const WeftCounterBin *bin = values; bin < values + grid.n_bins;
           bin++, grid.begin += grid.bin_ns)
        if (!isnan (bin->min))
          {
            weft_table_add_time (table, grid.begin);
            weft_table_add_time (table, grid.begin + grid.bin_ns);
            weft_table_add_real (table, bin->min);
            weft_table_add_real (table, bin->max);
            weft_table_add_real (table, bin->last);
          }
    }
  return weft_table_finish (table, error);
}

static gboolean
run_counter (WeftCli *cli, GError **error)
{
  g_autoptr (WeftCounter) counter = NULL;
  WeftProgress progress;
  gint64 n_bins = 100;

  if (field == NULL)
    return weft_cli_refuse (error, _ ("“%s” needs %s"), cli->command->name, "--field NAME");
  if ((bins != NULL && !weft_cli_parse_number ("--bins", bins, 1, MAX_BINS, &n_bins, error))
      || (counter = weft_counter_new (cli->index, field, cli->arguments.filter, error)) == NULL
      || !weft_cli_build_index (cli, error))
    return FALSE;

  progress = weft_cli_begin_work (cli, _ ("Measuring"));
  if (!weft_counter_build (counter, &progress, error))
    return FALSE;
  weft_console_end_progress ();
  return write_bins (cli, counter, n_bins, error);
}

const WeftCommand weft_command_counter = {
  .name = "counter",
  .summary = N_ ("Show a numeric field’s minima and maxima over time"),
  .details =
      N_ ("The range is divided into equal bins. Those without a value are left out.\n"
          "\n"
          "  weft-cli counter --field runtime --filter 'event == sched_stat_runtime' TRACE\n"),
  .flags = WEFT_COMMAND_RANGE | WEFT_COMMAND_FILTER,
  .options = (const GOptionEntry[]){ { "field", 0, 0, G_OPTION_ARG_FILENAME, &field,
                                       N_ ("The field, as a filter spells it"), N_ ("NAME") },
                                     { "bins", 0, 0, G_OPTION_ARG_FILENAME, &bins,
                                       N_ ("100 by default"), "N" },
                                     G_OPTION_ENTRY_NULL },
  .run = run_counter,
};
