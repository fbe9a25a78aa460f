/* What the timeline shows besides states: spans, counters, resources, and the lanes of rules. */
#include <glib/gi18n.h>

#include "core/analysis/resources/weft-chart-report.h"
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
answer_in_bins (WeftCli *cli, WeftQuestion *question, gint64 n_bins, GError **error)
{
  if (bins != NULL && !weft_cli_parse_number ("--bins", bins, 1, MAX_BINS, &n_bins, error))
    return FALSE;
  question->n_bins = n_bins;
  return weft_cli_answer (cli, question, error);
}

static gboolean
run_counter (WeftCli *cli, GError **error)
{
  g_autoptr (WeftQuestion) question = weft_cli_new_question (cli, weft_topic_counter, field);

  if (field == NULL)
    return weft_cli_refuse (error, _ ("“%s” needs %s"), cli->command->name, "--field NAME");
  return answer_in_bins (cli, question, 100, error);
}

const WeftCommand weft_command_counter = {
  .name = "counter",
  .summary = N_ ("Show a numeric field’s minima and maxima over time"),
  .details = N_ (
      "The range is divided into equal bins. Those without a value are left out.\n"
      "In place of a field, give sum(FIELD) for its running sum, rate(FIELD) for its sum in each\n"
      "second, or slope(FIELD) for its growth in each second. “by KEY” splits any of them by\n"
      "another field, or by cpu, tid, pid, comm or event.\n"
      "\n"
      "  weft-cli counter --field 'rate(len) by name' --filter 'event == net_dev_xmit' TRACE\n"
      "  weft-cli counter --field runtime --filter 'event == sched_stat_runtime' TRACE\n"),
  .flags = WEFT_COMMAND_SCOPE | WEFT_COMMAND_FILTER | WEFT_COMMAND_EVENTS | WEFT_COMMAND_LIMIT,
  .options = (const GOptionEntry[]){ { "field", 0, 0, G_OPTION_ARG_FILENAME, &field,
                                       N_ ("The field, as a filter spells it"), N_ ("NAME") },
                                     { "bins", 0, 0, G_OPTION_ARG_FILENAME, &bins,
                                       N_ ("100 by default"), "N" },
                                     G_OPTION_ENTRY_NULL },
  .run = run_counter,
};

static gboolean
run_resources (WeftCli *cli, GError **error)
{
  g_autoptr (WeftQuestion) question = weft_cli_new_question (cli, weft_topic_resources, NULL);

  question->name = g_strdup (path_pattern);
  return answer_in_bins (cli, question, 1, error);
}

const WeftCommand weft_command_resources = {
  .name = "resources",
  .summary = N_ ("Show the use of CPUs, disks, networks and memory over time"),
  .details =
      N_ ("The range is divided into equal bins. A rate or a share is a bin’s mean; a heap or a\n"
          "frequency is that at its end, and has a minimum and a maximum.\n"
          "\n"
          "  weft-cli resources --name 'disk/*' --bins 100 TRACE\n"),
  .flags = WEFT_COMMAND_SCOPE | WEFT_COMMAND_LIMIT,
  .options =
      (const GOptionEntry[]){
          { "name", 0, 0, G_OPTION_ARG_FILENAME, &path_pattern,
            N_ ("Only the resources that match; takes * and ?"), N_ ("PATTERN") },
          { "bins", 0, 0, G_OPTION_ARG_FILENAME, &bins, N_ ("1 by default"), "N" },
          G_OPTION_ENTRY_NULL },
  .run = run_resources,
};
