/* Statistics, and the comparison of two ranges or traces. */
#include <glib/gi18n.h>

#include "core/analysis/latency/weft-latency.h"
#include "core/analysis/weft-statistics.h"
#include "weft-cli-analysis.h"
#include "weft-commands.h"
#include "weft-console.h"

static char *table;
static char *kind;
static GStrv baseline_traces;
static char *baseline_from;
static char *baseline_to;

static WeftReport *
compute_statistics (WeftCli *cli, gboolean by_name, GError **error)
{
  WeftStatisticsKind chosen = 0;
  WeftProgress progress;

  while (table != NULL && !g_str_equal (table, weft_statistics_kind_name (chosen)))
    if (++chosen == WEFT_N_STATISTICS)
      {
        weft_cli_refuse (
            error,
            _ ("--of takes threads, processes, cpus, interrupts, syscalls or events, not “%s”"),
            table);
        return NULL;
      }
  if (!weft_cli_build_index (cli, error))
    return NULL;

  progress = weft_cli_begin_work (cli, _ ("Measuring"));
  return weft_statistics_compute (cli->index, chosen, cli->range, by_name, &progress, error);
}

static gboolean
run_stats (WeftCli *cli, GError **error)
{
  g_autoptr (WeftReport) report = compute_statistics (cli, FALSE, error);

  return report != NULL && weft_cli_write_report (cli, report, error);
}

#define OF_OPTION                                                                                  \
  {                                                                                                \
    "of", 0, 0, G_OPTION_ARG_FILENAME, &table,                                                     \
        N_ ("threads (the default), processes, cpus, interrupts, syscalls or events"),             \
        N_ ("TABLE")                                                                               \
  }

const WeftCommand weft_command_stats = {
  .name = "stats",
  .summary = N_ ("Show where the time went"),
  .details = N_ ("  weft-cli stats --of syscalls --from +1s --to +2s --limit 10 TRACE\n"),
  .flags = WEFT_COMMAND_RANGE | WEFT_COMMAND_LIMIT,
  .options = (const GOptionEntry[]){ OF_OPTION, G_OPTION_ENTRY_NULL },
  .run = run_stats,
};

static WeftReport *
compute_side (WeftCli *cli, GError **error)
{
  g_autoptr (WeftSpans) spans = NULL;
  g_autoptr (WeftLatency) latency = NULL;
  WeftLatencyQuery query;
  WeftProgress progress;

  weft_console_end_progress ();
  if (kind == NULL)
    return compute_statistics (cli, baseline_traces != NULL, error);
  if (!weft_cli_prepare_latency (cli, kind, &query, &spans, error))
    return NULL;

  query.by_name = baseline_traces != NULL;
  progress = weft_cli_begin_work (cli, _ ("Measuring"));
  latency = weft_latency_compute (cli->index, &query, 0, &progress, error);
  return latency != NULL ? weft_report_ref (latency->groups) : NULL;
}

/* The baseline is a run of its own, which shares the trace unless it names another. */
static gboolean
open_baseline (const WeftCli *cli, WeftCli *baseline, GError **error)
{
  baseline->arguments = (WeftArguments){ .traces = g_strdupv (baseline_traces),
                                         .symbols = g_strdupv (cli->arguments.symbols),
                                         .rules = g_strdup (cli->arguments.rules),
                                         .from = g_strdup (baseline_from),
                                         .to = g_strdup (baseline_to),
                                         .no_cache = cli->arguments.no_cache };
  if (baseline_traces == NULL)
    {
      baseline->trace = weft_trace_ref (cli->trace);
      baseline->index = weft_index_ref (cli->index);
      baseline->rules = cli->rules != NULL ? weft_rules_ref (cli->rules) : NULL;
    }
  if ((baseline->trace != NULL || weft_cli_open_trace (baseline, error))
      && weft_cli_read_times (baseline, error))
    return TRUE;
  g_prefix_error (error, "%s: ", _ ("Baseline"));
  return FALSE;
}

static gboolean
run_compare (WeftCli *cli, GError **error)
{
  WeftCli baseline = { .command = cli->command, .jobs = cli->jobs };
  g_autoptr (WeftReport) before = NULL;
  g_autoptr (WeftReport) now = NULL;
  g_autoptr (WeftReport) change = NULL;

  if (baseline_traces == NULL && baseline_from == NULL && baseline_to == NULL)
    return weft_cli_refuse (
        error, _ ("“compare” needs --baseline TRACE, or --baseline-from and --baseline-to"));
  if (kind != NULL && table != NULL)
    return weft_cli_refuse (error, _ ("Give either --of or --kind"));

  baseline.cancellable = g_object_ref (cli->cancellable);
  if (open_baseline (cli, &baseline, error) && (before = compute_side (&baseline, error)) != NULL
      && weft_index_check (baseline.index, error))
    now = compute_side (cli, error);
  if (now != NULL && baseline_traces != NULL)
    weft_console_warn_of (baseline.catalog->diagnostics);
  weft_cli_clear (&baseline);
  if (now == NULL)
    return FALSE;

  change = weft_report_compare (now, before);
  return weft_cli_write_report (cli, change, error);
}

const WeftCommand weft_command_compare = {
  .name = "compare",
  .summary = N_ ("Set statistics or latencies against another range or trace"),
  .details =
      N_ ("Each measure is followed by the baseline’s and the change; the largest increase comes\n"
          "first. Threads of two traces are matched by name.\n"
          "\n"
          "  weft-cli compare --kind wakeup --baseline GOOD BAD\n"
          "  weft-cli compare --from +2s --to +3s --baseline-from +0s --baseline-to +1s TRACE\n"),
  .flags = WEFT_COMMAND_RANGE | WEFT_COMMAND_LIMIT | WEFT_COMMAND_SYMBOLS,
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
