/* Statistics, and the comparison of two ranges or traces. */
#include <glib/gi18n.h>

#include "core/analysis/latency/weft-latency.h"
#include "core/analysis/profile/weft-profile-reports.h"
#include "core/analysis/weft-baseline.h"
#include "core/analysis/weft-statistics.h"
#include "weft-cli-analysis.h"
#include "weft-commands.h"
#include "weft-console.h"

static char *table;
static char *kind;
static GStrv baseline_traces;
static char *baseline_from;
static char *baseline_to;

static gboolean
run_stats (WeftCli *cli, GError **error)
{
  return weft_cli_ask (cli, weft_topic_statistics, table != NULL ? table : "threads", error);
}

#define OF_OPTION                                                                                  \
  {                                                                                                \
    "of", 0, 0, G_OPTION_ARG_FILENAME, &table,                                                     \
        N_ ("threads (the default), processes, cpus, interrupts, syscalls, events, disks, files "  \
            "or network"),                                                                         \
        N_ ("TABLE")                                                                               \
  }

const WeftCommand weft_command_stats = {
  .name = "stats",
  .summary = N_ ("Show where the time went"),
  .details = N_ ("  weft-cli stats --of syscalls --from +1s --to +2s --limit 10 TRACE\n"),
  .flags = WEFT_COMMAND_SCOPE | WEFT_COMMAND_LIMIT,
  .options = (const GOptionEntry[]){ OF_OPTION, G_OPTION_ENTRY_NULL },
  .run = run_stats,
};

static gboolean
open_baseline (const WeftCli *cli, WeftQuestion *question, GError **error)
{
  g_autoptr (WeftTrace) trace = NULL;

  question->baseline = baseline_traces == NULL
                           ? weft_index_ref (cli->index)
                           : weft_baseline_open (cli->index, (const char *const *) baseline_traces,
                                                 cli->cancellable, error);
  trace = question->baseline != NULL ? weft_index_dup_trace (question->baseline) : NULL;
  if (trace != NULL
      && weft_cli_parse_range (trace, baseline_from, baseline_to, &question->baseline_range, error))
    return TRUE;
  g_prefix_error (error, "%s: ", _ ("Baseline"));
  return FALSE;
}

static gboolean
run_compare (WeftCli *cli, GError **error)
{
  g_autoptr (WeftQuestion) question =
      kind != NULL
          ? weft_cli_new_question (cli, weft_topic_latency, kind)
          : weft_cli_new_question (
              cli, weft_profile_is_kind (table) ? weft_topic_profile : weft_topic_statistics,
              table != NULL ? table : "threads");
  g_autoptr (WeftCatalog) other = NULL;

  if (baseline_traces == NULL && baseline_from == NULL && baseline_to == NULL)
    return weft_cli_refuse (
        error, _ ("“compare” needs --baseline TRACE, or --baseline-from and --baseline-to"));
  if (kind != NULL && table != NULL)
    return weft_cli_refuse (error, _ ("Give either --of or --kind"));
  if (!open_baseline (cli, question, error) || !weft_cli_answer (cli, question, error))
    return FALSE;

  if (baseline_traces != NULL)
    weft_console_warn_of ((other = weft_index_dup_catalog (question->baseline))->diagnostics);
  return TRUE;
}

const WeftCommand weft_command_compare = {
  .name = "compare",
  .summary = N_ ("Set statistics or latencies against another range or trace"),
  .details = N_ (
      "Each measure is followed by the baseline’s and the change; the largest increase comes\n"
      "first. Threads of two traces are matched by name. --of also takes the kinds of “profile”.\n"
      "\n"
      "  weft-cli compare --kind wakeup --baseline GOOD BAD\n"
      "  weft-cli compare --from +2s --to +3s --baseline-from +0s --baseline-to +1s TRACE\n"),
  .flags = WEFT_COMMAND_SCOPE | WEFT_COMMAND_SYMBOLS | WEFT_COMMAND_LIMIT,
  .options =
      (const GOptionEntry[]){
          OF_OPTION,
          { "kind", 0, 0, G_OPTION_ARG_FILENAME, &kind,
            N_ ("Compare these latencies instead; see “weft-cli latency --help”"), N_ ("KIND") },
          { "baseline", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &baseline_traces,
            N_ ("The trace to compare with; the same one by default"), N_ ("TRACE") },
          { "baseline-from", 0, 0, G_OPTION_ARG_FILENAME, &baseline_from,
            N_ ("The baseline starts at this time"), "T" },
          { "baseline-to", 0, 0, G_OPTION_ARG_FILENAME, &baseline_to,
            N_ ("The baseline ends at this time"), "T" },
          G_OPTION_ENTRY_NULL },
  .run = run_compare,
};
