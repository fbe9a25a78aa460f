/* The commands that lead from the worst case to its cause. */
#include <glib/gi18n.h>

#include "core/analysis/causes/weft-cause-reports.h"
#include "core/analysis/latency/weft-latency.h"
#include "core/analysis/tracks/weft-clues.h"
#include "core/analysis/tracks/weft-spans.h"
#include "weft-cli-analysis.h"
#include "weft-cli-gate.h"
#include "weft-commands.h"

static char *kind;
static char *name;
static gboolean summary;

static gboolean
run_latency (WeftCli *cli, GError **error)
{
  g_autoptr (WeftQuestion) question =
      weft_cli_new_question (cli, summary ? weft_topic_latency : weft_topic_instances, kind);
  const WeftSpans *spans;

  if (kind == NULL)
    return weft_cli_refuse (error, _ ("“%s” needs %s"), cli->command->name, "--kind KIND");
  spans = name != NULL ? weft_spans_find (cli->index, kind) : NULL;
  question->name = spans != NULL ? weft_spans_spell_label (spans, name) : g_strdup (name);
  return weft_cli_answer (cli, question, error);
}

const WeftCommand weft_command_latency = {
  .name = "latency",
  .summary = N_ ("List wake-ups, calls, interrupts or spans, longest first"),
  .details = N_ (
      "KIND is wakeup, cycle, timer, syscall, irq, softirq, or one that “spans” lists, such as\n"
      "function or block-io. --from and --to keep the instances that start between them.\n"
      "\n"
      "  weft-cli latency --kind wakeup --tid 210 --limit 5 TRACE\n"
      "  weft-cli latency --kind function --summary TRACE\n"),
  .flags = WEFT_COMMAND_SCOPE | WEFT_COMMAND_SYMBOLS | WEFT_COMMAND_LIMIT,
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

static gboolean
ask_about_thread (WeftCli *cli, WeftTopic topic, GError **error)
{
  if (cli->arguments.tid == NULL)
    return weft_cli_refuse (error, _ ("“%s” needs %s"), cli->command->name, "--tid N");
  if (topic != weft_topic_wakeups)
    weft_clues_get (cli->index);
  return weft_cli_build_index (cli, error) && weft_cli_ask (cli, topic, NULL, error);
}

static gboolean
run_why (WeftCli *cli, GError **error)
{
  if (summary && cli->at != WEFT_TIME_NONE)
    return weft_cli_refuse (error, _ ("“%s” needs %s"), "why --summary", "--from T --to T");
  if (summary)
    return weft_cli_check_gate_causes (cli, error)
           && ask_about_thread (cli, weft_topic_budget, error);
  if (cli->arguments.from != NULL && cli->arguments.to != NULL && cli->at == WEFT_TIME_NONE)
    return ask_about_thread (cli, weft_topic_why, error);
  if (cli->at == WEFT_TIME_NONE)
    return weft_cli_refuse (error, _ ("“%s” needs %s"), cli->command->name, "--at T");
  cli->scope.range = (WeftRange){ cli->at, cli->at };
  return ask_about_thread (cli, weft_topic_why, error);
}

const WeftCommand weft_command_why = {
  .name = "why",
  .summary = N_ ("Explain what a thread’s wait was waiting for"),
  .details = N_ (
      "The rows tile the wait that holds T with what its waker was doing, or the waker’s waker\n"
      "while that was blocked too. A thread that was running at T gives no rows. With\n"
      "--from and --to it is the longest wait between them, and --summary adds up the whole "
      "range.\n"
      "\n"
      "  weft-cli why --tid 210 --at 1798176113.03 TRACE\n"
      "  weft-cli why --tid 210 --from +1.8s --to +1.9s --summary TRACE\n"),
  .flags = WEFT_COMMAND_SCOPE | WEFT_COMMAND_AT | WEFT_COMMAND_LIMIT,
  .options = (const GOptionEntry[]){ { "summary", 0, 0, G_OPTION_ARG_NONE, &summary,
                                       N_ ("Where the time went, by cause and culprit") },
                                     G_OPTION_ENTRY_NULL },
  .run = run_why,
};

static gboolean
run_wakeups (WeftCli *cli, GError **error)
{
  return ask_about_thread (cli, weft_topic_wakeups, error);
}

const WeftCommand weft_command_wakeups = {
  .name = "wakeups",
  .summary = N_ ("List who woke a thread, and whom it woke"),
  .details = N_ ("  weft-cli wakeups --tid 212 TRACE\n"),
  .flags = WEFT_COMMAND_SCOPE | WEFT_COMMAND_LIMIT,
  .run = run_wakeups,
};
