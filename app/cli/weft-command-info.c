/* `info` and `index`. */
#include "weft-commands.h"

#include <glib/gi18n.h>

#include "core/analysis/profile/weft-profile-reports.h"
#include "core/analysis/tracks/weft-spans.h"
#include "core/analysis/tracks/weft-track-reports.h"
#include "core/base/weft-text.h"
#include "core/query/weft-tally.h"
#include "weft-console.h"

#define LABEL_WIDTH 13

/* Each once, joined by commas. */
static char *
list_formats (const WeftTrace *trace)
{
  g_autoptr (GPtrArray) formats = g_ptr_array_new_null_terminated (1, NULL, TRUE);

  for (guint i = 0; i < trace->sources->len; i++)
    {
      const char *format = weft_trace_source (trace, i)->schema->format;

      if (!g_ptr_array_find_with_equal_func (formats, format, g_str_equal, NULL))
        g_ptr_array_add (formats, (gpointer) format);
    }
  return g_strjoinv (", ", (char **) formats->pdata);
}

static gboolean
write_record (WeftCli *cli, guint64 n_events, GError **error)
{
  static const WeftColumn columns[] = { { "format" },   { "events" },      { "lost_events" },
                                        { "begin_ns" }, { "end_ns" },      { "cpus" },
                                        { "streams" },  { "threads" },     { "traces" },
                                        { "bytes" },    { "diagnostics" }, { NULL } };
  const WeftTrace *trace = cli->trace;
  gboolean timed = trace->has_time && trace->has_events;
  g_autofree char *formats = list_formats (trace);
  g_autoptr (GArray) summary = weft_diagnostics_summarize (cli->catalog->diagnostics);
  g_autoptr (GString) rows = g_string_new (NULL);
  g_autoptr (WeftOutput) rows_output = weft_output_new_for_string (rows);
  g_autoptr (WeftTable) table = weft_table_new (cli->output, columns, cli->style);

  weft_write_diagnostics (summary, rows_output, (WeftTableStyle){ WEFT_TABLE_JSONL }, NULL);
  weft_table_add_text (table, formats);
  weft_table_add_integer (table, (gint64) n_events);
  weft_table_add_integer (table, (gint64) MIN (cli->catalog->n_lost_events, G_MAXINT64));
  weft_table_add_time (table, timed ? trace->range.begin : WEFT_TIME_NONE);
  weft_table_add_time (table, timed ? trace->range.end : WEFT_TIME_NONE);
  weft_table_add_integer (table, cli->catalog->cpus->len);
  weft_table_add_integer (table, trace->streams->len);
  weft_table_add_integer (table, cli->catalog->threads->len);
  weft_table_add_integer (table, trace->sources->len);
  weft_table_add_integer (table, (gint64) trace->n_bytes);
  weft_table_add_rows (table, rows->str);
  return weft_table_finish (table, error);
}

/* Takes `value`. */
static void
print_fact (WeftCli *cli, const char *label, char *value)
{
  weft_output_print_line (cli->output, "%s%*s %s", label,
                          MAX (LABEL_WIDTH - (int) weft_text_width (label), 0), "", value);
  g_free (value);
}

static void
print_count (WeftCli *cli, const char *label, guint64 count)
{
  print_fact (cli, label, g_strdup_printf ("%" G_GUINT64_FORMAT, count));
}

static void
print_time (WeftCli *cli, const char *label, WeftTime time)
{
  g_autofree char *raw = weft_time_format (time, cli->style.base, WEFT_TIME_RAW);
  g_autofree char *utc = weft_time_format (time, cli->style.base, WEFT_TIME_UTC);

  print_fact (cli, label,
              cli->trace->has_wall_clock ? g_strdup_printf ("%s (%s)", raw, utc) : g_strdup (raw));
}

static char *
describe_source (const WeftSource *source)
{
  static const char *const keys[] = { "tracer_name", "hostname", "kernel_release", "procname" };
  GString *text = g_string_new (source->name);

  for (guint i = 0; i < G_N_ELEMENTS (keys); i++)
    {
      const char *value = weft_schema_get_env (source->schema, keys[i]);

      if (value != NULL)
        g_string_append_printf (text, ", %s", value);
    }
  return g_string_free (text, FALSE);
}

static void
print_summary (WeftCli *cli, guint64 n_events)
{
  const WeftTrace *trace = cli->trace;
  g_autoptr (GArray) summary = weft_diagnostics_summarize (cli->catalog->diagnostics);

  print_fact (cli, _ ("Format"), list_formats (trace));
  for (guint i = 0; i < trace->sources->len; i++)
    print_fact (cli, i == 0 ? _ ("Traces") : "", describe_source (weft_trace_source (trace, i)));
  print_count (cli, _ ("Events"), n_events);
  print_count (cli, _ ("Lost events"), cli->catalog->n_lost_events);
  if (trace->has_time && trace->has_events)
    {
      print_time (cli, _ ("Begin"), trace->range.begin);
      print_time (cli, _ ("End"), trace->range.end);
      print_fact (cli, _ ("Duration"),
                  weft_duration_format (trace->range.end - trace->range.begin));
    }
  else if (trace->has_events)
    print_fact (cli, _ ("Time"), g_strdup (_ ("none: events are in the order of their positions")));
  print_count (cli, _ ("CPUs"), cli->catalog->cpus->len);
  print_count (cli, _ ("Threads"), cli->catalog->threads->len);
  print_count (cli, _ ("Streams"), trace->streams->len);
  print_fact (cli, _ ("Size"), g_format_size (trace->n_bytes));
  for (guint i = 0; i < summary->len; i++)
    print_fact (cli, i == 0 ? _ ("Diagnostics") : "",
                weft_diagnostic_to_string (&g_array_index (summary, WeftDiagnostic, i)));
}

static gboolean
run_info (WeftCli *cli, GError **error)
{
  const WeftArguments *given = &cli->arguments;
  g_auto (WeftTally) matches = { 0 };
  WeftProgress progress;

  if (!weft_cli_build_index (cli, error))
    return FALSE;
  matches.n_events = cli->catalog->n_events;
  progress = weft_cli_begin_work (cli, _ ("Reading"));
  if ((given->filter != NULL || given->from != NULL || given->to != NULL)
      && !weft_tally_take (&matches, cli->index, &cli->scope, NULL, NULL, &progress, error))
    return FALSE;
  weft_console_end_progress ();
  if (cli->style.format != WEFT_TABLE_TEXT || cli->style.gate != NULL)
    return write_record (cli, matches.n_events, error);
  print_summary (cli, matches.n_events);
  return TRUE;
}

static gboolean
list_sessions (WeftCli *cli, GError **error)
{
  static const WeftColumn columns[] = { { "url" },      { "host" },    { "session" }, { "live" },
                                        { "timer_ns" }, { "streams" }, { "viewers" }, { NULL } };
  g_autoptr (GPtrArray) sessions =
      weft_live_list_sessions (cli->arguments.traces[0], cli->cancellable, error);
  g_autoptr (WeftTable) table = NULL;

  if (sessions == NULL)
    return FALSE;
  cli->style.base.has_time = TRUE;
  table = weft_table_new (cli->output, columns, cli->style);
  for (guint i = 0; i < sessions->len; i++)
    {
      const WeftLiveSession *session = g_ptr_array_index (sessions, i);

      weft_table_add_text (table, session->url);
      weft_table_add_text (table, session->host);
      weft_table_add_text (table, session->name);
      weft_table_add_boolean (table, session->timer_us > 0);
      weft_table_add_duration (table, (gint64) session->timer_us * 1000);
      weft_table_add_integer (table, session->n_streams);
      weft_table_add_integer (table, session->n_viewers);
    }
  return weft_table_finish (table, error);
}

const WeftCommand weft_command_info = {
  .name = "info",
  .summary = N_ ("Sum up a trace, or list the sessions of a relay"),
  .details = N_ ("With --from, --to or --filter, only the events that match are counted.\n"
                 "\n"
                 "  weft-cli info --format jsonl TRACE\n"
                 "  weft-cli info net://localhost\n"),
  .flags = WEFT_COMMAND_RANGE | WEFT_COMMAND_FILTER,
  .run = run_info,
  .run_on_relay = list_sessions,
};

static gboolean
run_index (WeftCli *cli, GError **error)
{
  g_autoptr (GPtrArray) producers = NULL;
  g_autoptr (GPtrArray) spans = NULL;

  weft_tracks_add_all (cli->index);
  weft_profile_add_producers (cli->index);
  if (!weft_cli_build_index (cli, error))
    return FALSE;
  /* Some can start only once the states are complete. */
  producers = weft_index_list_producers (cli->index, NULL);
  spans = weft_spans_list (cli->index, NULL);
  for (guint i = 0; i < spans->len; i++)
    if (weft_spans_wait_for_request (spans->pdata[i]))
      g_ptr_array_remove (producers, weft_spans_get_tracks (spans->pdata[i]));
  for (guint i = 0; i < producers->len; i++)
    if (!weft_producer_build (producers->pdata[i], &(WeftProgress){ cli->cancellable }, error))
      return FALSE;

  if (cli->style.format != WEFT_TABLE_TEXT || cli->style.gate != NULL)
    return write_record (cli, cli->catalog->n_events, error);
  print_count (cli, _ ("Events"), cli->catalog->n_events);
  print_count (cli, _ ("Threads"), cli->catalog->threads->len);
  return TRUE;
}

const WeftCommand weft_command_index = {
  .name = "index",
  .summary = N_ ("Build all that the window needs for a trace, and cache it"),
  .run = run_index,
};
