/* The commands that lead from the worst case to its cause. */
#include <glib/gi18n.h>

#include "core/analysis/latency/weft-latency.h"
#include "core/analysis/latency/weft-ranking.h"
#include "core/analysis/weft-listings.h"
#include "core/export/weft-report-writer.h"
#include "weft-cli-analysis.h"
#include "weft-commands.h"
#include "weft-console.h"

#define WAKEUPS_AT_ONCE 200000

static char *kind;
static char *name;
static gboolean summary;

static gboolean
list_instances (WeftCli *cli, const WeftLatencyQuery *query, WeftProgress *progress, GError **error)
{
  g_autoptr (WeftRanking) ranking = weft_ranking_new (cli->limit, WEFT_RANKING_RUN_LENGTH);
  g_autoptr (WeftReport) listing = weft_listing_new_for_instances ();
  g_autoptr (WeftReportWriter) writer = weft_report_writer_new (listing, cli->output, cli->style);
  WeftInstance instance;

  if (!weft_instances_find (cli->index, query, weft_ranking_add, ranking, progress, error)
      || !weft_ranking_finish (ranking, error))
    return FALSE;

  weft_console_end_progress ();
  while (weft_report_writer_drain (writer) && !weft_progress_is_cancelled (progress)
         && weft_ranking_next (ranking, &instance))
    weft_listing_add_instance (listing, &instance);
  return weft_progress_check (progress, error) && weft_report_writer_finish (writer, error);
}

static gboolean
run_latency (WeftCli *cli, GError **error)
{
  g_autoptr (WeftSpans) spans = NULL;
  g_autoptr (WeftLatency) latency = NULL;
  WeftLatencyQuery query;
  WeftProgress progress;

  if (!weft_cli_prepare_latency (cli, kind, &query, &spans, error))
    return FALSE;

  query.group = name;
  progress = weft_cli_begin_work (cli, _ ("Measuring"));
  if (!summary)
    return list_instances (cli, &query, &progress, error);
  latency = weft_latency_compute (cli->index, &query, 0, &progress, error);
  return latency != NULL && weft_cli_write_report (cli, latency->groups, error);
}

const WeftCommand weft_command_latency = {
  .name = "latency",
  .summary = N_ ("List wake-ups, calls, interrupts or spans, longest first"),
  .details = N_ (
      "KIND is wakeup, syscall, irq, softirq, block-io, function, ros2-callback, or the name of\n"
      "a span in the rules. --from and --to keep the instances that start between them.\n"
      "\n"
      "  weft-cli latency --kind wakeup --tid 210 --limit 5 TRACE\n"
      "  weft-cli latency --kind function --summary TRACE\n"),
  .flags = WEFT_COMMAND_RANGE | WEFT_COMMAND_TID | WEFT_COMMAND_LIMIT | WEFT_COMMAND_SYMBOLS,
  .options =
      (const GOptionEntry[]){
          { "kind", 0, 0, G_OPTION_ARG_FILENAME, &kind, N_ ("What to measure"), N_ ("KIND") },
          { "name", 0, 0, G_OPTION_ARG_FILENAME, &name,
            N_ ("Only this thread, call, interrupt or span"), N_ ("NAME") },
          { "summary", 0, 0, G_OPTION_ARG_NONE, &summary,
            N_ ("Count, minimum, median, p99 and maximum for each thread or name") },
          G_OPTION_ENTRY_NULL },
  .run = run_latency,
};

typedef struct
{
  WeftReport *listing;
  WeftReportWriter *writer;
} Steps;

static void
write_step (const WeftWhyStep *step, gpointer data)
{
  Steps *steps = data;

  weft_listing_add_step (steps->listing, step);
  weft_report_writer_drain (steps->writer);
}

static gboolean
run_why (WeftCli *cli, GError **error)
{
  g_autoptr (WeftReport) listing = weft_listing_new_for_steps ();
  g_autoptr (WeftReportWriter) writer = weft_report_writer_new (listing, cli->output, cli->style);
  g_autofree char *sentence = NULL;
  g_autofree char *ending = NULL;
  WeftLaneKey lane;
  WeftWhy why;

  if (cli->at == WEFT_TIME_NONE)
    return weft_cli_refuse (error, _ ("“%s” needs %s"), cli->command->name, "--at T");
  if (!weft_cli_find_thread (cli, cli->at, &lane, error)
      || !weft_why_explain (cli->index, &lane, cli->at, write_step, &(Steps){ listing, writer },
                            &why, &(WeftProgress){ cli->cancellable }, error)
      || ((why.n_steps > 0 || cli->style.format != WEFT_TABLE_TEXT)
          && !weft_report_writer_finish (writer, error)))
    return FALSE;

  sentence = weft_why_to_sentence (&why);
  ending = g_strconcat (why.n_steps > 0 ? "\n" : "", sentence, "\n", NULL);
  if (cli->style.format == WEFT_TABLE_TEXT)
    weft_output_write (cli->output, ending, strlen (ending));
  return TRUE;
}

const WeftCommand weft_command_why = {
  .name = "why",
  .summary = N_ ("Explain what a thread’s wait was waiting for"),
  .details = N_ (
      "The rows tile the wait that holds T with what its waker was doing, or the waker’s waker\n"
      "while that was blocked too. A thread that was running at T gives no rows.\n"
      "\n"
      "  weft-cli why --tid 210 --at 1798176113.03 TRACE\n"),
  .flags = WEFT_COMMAND_TID | WEFT_COMMAND_AT,
  .run = run_why,
};

/* Each round asks for one instant again, so that wake-ups at the same time are not split. */
static gboolean
run_wakeups (WeftCli *cli, GError **error)
{
  g_autoptr (WeftReport) listing = weft_listing_new_for_wakeups ();
  g_autoptr (WeftReportWriter) writer = weft_report_writer_new (listing, cli->output, cli->style);
  WeftProgress progress = { cli->cancellable };
  WeftRange range = cli->range;
  guint64 wanted = cli->limit;
  gboolean is_last = FALSE;
  WeftLaneKey lane;

  if (!weft_cli_find_thread (cli, range.begin, &lane, error))
    return FALSE;

  while (!is_last && wanted > 0 && weft_report_writer_drain (writer))
    {
      g_autoptr (GArray) found =
          weft_wakeups_find (cli->index, &lane, range, MIN (wanted, WAKEUPS_AT_ONCE), &progress);
      const WeftWakeup *wakeups;

      if (found == NULL)
        return weft_progress_check (&progress, error);

      wakeups = (const WeftWakeup *) found->data;
      is_last = found->len < WAKEUPS_AT_ONCE;
      if (!is_last)
        range.begin = MAX (wakeups[found->len - 1].time, wakeups[0].time + 1);
      for (guint i = 0; i < found->len && (is_last || wakeups[i].time < range.begin); i++, wanted--)
        {
          weft_listing_add_wakeup (listing, &wakeups[i]);
          weft_report_writer_drain (writer);
        }
    }
  return weft_report_writer_finish (writer, error);
}

const WeftCommand weft_command_wakeups = {
  .name = "wakeups",
  .summary = N_ ("List who woke a thread, and whom it woke"),
  .details = N_ ("  weft-cli wakeups --tid 212 TRACE\n"),
  .flags = WEFT_COMMAND_RANGE | WEFT_COMMAND_TID | WEFT_COMMAND_LIMIT,
  .run = run_wakeups,
};
