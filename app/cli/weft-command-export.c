#include "weft-commands.h"

#include <glib/gi18n.h>

#include "core/index/weft-code-map.h"
#include "core/sql/weft-sql.h"
#include "weft-cli-analysis.h"
#include "weft-console.h"

static GStrv column_lists;
static gboolean symbolize;

static GStrv
split_columns (void)
{
  g_autofree char *joined = column_lists != NULL ? g_strjoinv (",", column_lists) : NULL;
  GStrv columns = joined != NULL ? g_strsplit (joined, ",", -1) : NULL;

  for (guint i = 0; columns != NULL && columns[i] != NULL; i++)
    g_strstrip (columns[i]);
  return columns;
}

/* Writes what the trace has within the options' range, and leaves the options set for the rest. */
static gboolean
export_known_part (WeftCli *cli, WeftExportOptions *options, GError **error)
{
  guint64 n_rows;

  if (weft_export_needs_index (cli->index, options) && !weft_cli_build_index (cli, error))
    return FALSE;
  if (cli->live == NULL && !weft_output_is_terminal (cli->output))
    weft_console_begin_progress (_ ("Exporting"));
  if (!weft_export_events (cli->index, options, cli->output, &n_rows, cli->cancellable, error))
    return FALSE;

  options->continues = TRUE;
  options->limit -= n_rows;
  options->range.begin = MAX (options->range.begin, cli->trace->horizon);
  return TRUE;
}

static gboolean
export_database (WeftCli *cli, GError **error)
{
  g_autoptr (WeftQuestion) question = NULL;
  WeftProgress progress;

  if (column_lists != NULL || cli->arguments.fail_if != NULL)
    return weft_cli_refuse (error, _ ("A database has every table and column; it takes no %s"),
                            column_lists != NULL ? "--columns" : "--fail-if");
  /* As a filter, --tid and --cpu would leave out the threads that have no event in the range. */
  if (!weft_cli_set_filter (cli, cli->arguments.filter, error))
    return FALSE;
  question = weft_cli_new_question (cli, NULL, NULL);
  progress = weft_cli_begin_work (cli, _ ("Exporting"));
  return weft_sql_export (question, cli->output, NULL, &progress, error)
         && weft_cli_build_index (cli, error);
}

/* The rows are events, so that --fail-if is an ordinary filter. */
static gboolean
compile_gate (WeftCli *cli, WeftFilter **gate, GError **error)
{
  g_clear_pointer (&cli->style.gate, weft_gate_free);
  if (cli->arguments.fail_if == NULL
      || (*gate = weft_filter_new (cli->trace, cli->arguments.fail_if, NULL, error)) != NULL)
    return TRUE;
  g_prefix_error (error, "--fail-if: ");
  return FALSE;
}

static void
say_passed_over (WeftCli *cli)
{
  g_auto (GStrv) reasons = weft_symbols_list_passed_over (weft_index_get_symbols (cli->index));

  for (guint i = 0; reasons[i] != NULL; i++)
    weft_console_say (reasons[i]);
}

static gboolean
export_rows (WeftCli *cli, GError **error)
{
  g_autoptr (WeftFilter) gate = NULL;
  g_auto (GStrv) columns = split_columns ();
  WeftExportOptions options = weft_cli_export_options (cli);

  options.filter = cli->scope.filter;
  options.names_addresses = symbolize || cli->arguments.symbols != NULL;
  options.diagnostics = cli->diagnostics;
  options.columns = (const char *const *) columns;
  if (!weft_export_check_columns (cli->trace, options.columns, error)
      || !compile_gate (cli, &gate, error))
    return FALSE;
  options.gate = gate;
  options.n_gate_matches = &cli->n_gate_matches;
  /* New event types may come after the header has been written. */
  if (columns == NULL && cli->live != NULL && options.format == WEFT_TABLE_CSV)
    options.columns = weft_export_default_columns;

  do
    if (!export_known_part (cli, &options, error))
      return FALSE;
  while (options.limit > 0 && options.range.begin <= options.range.end && weft_cli_advance (cli));

  /* Only the end of a live trace shows that a name was misspelt, and not merely early. */
  if (cli->live != NULL && cli->trace->horizon > WEFT_TIME_MAX && !weft_cli_advance (cli)
      && !weft_cli_compile_filter (cli, error))
    return FALSE;
  say_passed_over (cli);
  return !g_cancellable_set_error_if_cancelled (cli->cancellable, error);
}

static gboolean
run_export (WeftCli *cli, GError **error)
{
  gboolean is_database =
      cli->arguments.format == NULL && weft_sql_is_database_path (cli->arguments.output);

  /* Neither can be added to. */
  while ((is_database || cli->style.format == WEFT_TABLE_XLSX) && weft_cli_advance (cli))
    ;
  return (is_database ? export_database : export_rows) (cli, error);
}

const WeftCommand weft_command_export = {
  .name = "export",
  .summary = N_ ("Write events, in time order"),
  .details =
      N_ ("Columns are time_ns, elapsed_s, trace, channel, cpu, tid, pid, comm, event, context,\n"
          "fields, loglevel, and any field: next_tid, fields.tid, context.vpid, packet.cpu_id, "
          "a.b[0].\n"
          "With -o FILE.sqlite it writes the tables of “query”.\n"
          "\n"
          "  weft-cli export --from +1.9s --limit 100 TRACE\n"
          "  weft-cli export --filter 'event == \"sched_switch\"' -o switches.csv TRACE\n"
          "  weft-cli export --follow net://localhost/host/TARGET/SESSION\n"),
  .flags = WEFT_COMMAND_SCOPE | WEFT_COMMAND_EVENTS | WEFT_COMMAND_FILTER | WEFT_COMMAND_LIMIT
           | WEFT_COMMAND_FOLLOWS | WEFT_COMMAND_DATABASE | WEFT_COMMAND_SYMBOLS,
  .options =
      (const GOptionEntry[]){
          { "columns", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &column_lists,
            N_ ("Exactly these columns"), "A,B" },
          { "symbolize", 0, 0, G_OPTION_ARG_NONE, &symbolize,
            N_ ("Write addresses as function, file and line; --symbols does so too") },
          G_OPTION_ENTRY_NULL,
      },
  .run = run_export,
};
