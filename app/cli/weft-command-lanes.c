/* What the timeline shows besides states: spans, counters, and the lanes of rules. */
#include <glib/gi18n.h>

#include "core/analysis/tracks/weft-track-reports.h"
#include "weft-cli-analysis.h"
#include "weft-commands.h"

#define MAX_BINS 1000000

static char *kind;
static char *path_pattern;
static char *field;
static char *bins;

static gboolean
run_spans (WeftCli *cli, GError **error)
{
  return weft_cli_ask (cli, weft_topic_spans, kind, error);
}

const WeftCommand weft_command_spans = {
  .name = "spans",
  .summary = N_ ("List function calls, callbacks and other spans"),
  .details = N_ (
      "Without --kind, lists the kinds that the trace has. Rows are by thread, depth and time;\n"
      "a span whose end the trace does not show has none.\n"
      "\n"
      "  weft-cli spans --kind function --tid 210 --symbols ./program TRACE\n"),
  .flags = WEFT_COMMAND_SCOPE | WEFT_COMMAND_SYMBOLS | WEFT_COMMAND_LIMIT,
  .options = (const GOptionEntry[]){ { "kind", 0, 0, G_OPTION_ARG_FILENAME, &kind,
                                       N_ ("The spans to list"), N_ ("KIND") },
                                     G_OPTION_ENTRY_NULL },
  .run = run_spans,
};

static gboolean
run_lanes (WeftCli *cli, GError **error)
{
  g_autoptr (WeftQuestion) question = weft_cli_new_question (cli, weft_topic_lanes, NULL);

  question->name = g_strdup (path_pattern);
  return weft_cli_answer (cli, question, error);
}

const WeftCommand weft_command_lanes = {
  .name = "lanes",
  .summary = N_ ("List the values that state rules give their paths"),
  .details =
      N_ ("The paths cpu[]/thread and thread[]/name go to “threads”, “cpus” and “states” instead.\n"
          "\n"
          "  weft-cli lanes --rules firmware.rules --path 'thread[*]/syscall' TRACE\n"),
  .flags = WEFT_COMMAND_SCOPE | WEFT_COMMAND_LIMIT,
  .options =
      (const GOptionEntry[]){ { "path", 0, 0, G_OPTION_ARG_FILENAME, &path_pattern,
                                N_ ("Only the paths that match; takes * and ?"), N_ ("PATTERN") },
                              G_OPTION_ENTRY_NULL },
  .run = run_lanes,
};

static gboolean
run_counter (WeftCli *cli, GError **error)
{
  g_autoptr (WeftQuestion) question = weft_cli_new_question (cli, weft_topic_counter, field);
  gint64 n_bins = 100;

  if (field == NULL)
    return weft_cli_refuse (error, _ ("“%s” needs %s"), cli->command->name, "--field NAME");
  if (bins != NULL && !weft_cli_parse_number ("--bins", bins, 1, MAX_BINS, &n_bins, error))
    return FALSE;
  question->n_bins = n_bins;
  return weft_cli_answer (cli, question, error);
}

const WeftCommand weft_command_counter = {
  .name = "counter",
  .summary = N_ ("Show a numeric field’s minima and maxima over time"),
  .details =
      N_ ("The range is divided into equal bins. Those without a value are left out.\n"
          "\n"
          "  weft-cli counter --field runtime --filter 'event == sched_stat_runtime' TRACE\n"),
  .flags = WEFT_COMMAND_SCOPE | WEFT_COMMAND_FILTER | WEFT_COMMAND_EVENTS | WEFT_COMMAND_LIMIT,
  .options = (const GOptionEntry[]){ { "field", 0, 0, G_OPTION_ARG_FILENAME, &field,
                                       N_ ("The field, as a filter spells it"), N_ ("NAME") },
                                     { "bins", 0, 0, G_OPTION_ARG_FILENAME, &bins,
                                       N_ ("100 by default"), "N" },
                                     G_OPTION_ENTRY_NULL },
  .run = run_counter,
};
