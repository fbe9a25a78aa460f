/* Where the time and the memory went, by function. */
#include <glib/gi18n.h>

#include "core/analysis/profile/weft-profile-reports.h"
#include "weft-cli-analysis.h"
#include "weft-commands.h"

static char *kind;
static char *name;

static gboolean
write_folded (WeftCli *cli, const WeftQuestion *question, GError **error)
{
  g_autoptr (WeftReport) report = weft_cli_measure (cli, question, error);

  if (report != NULL)
    weft_profile_write_folded (weft_report_get_profile (report), cli->limit, cli->output);
  return report != NULL;
}

static gboolean
run_profile (WeftCli *cli, GError **error)
{
  g_autoptr (WeftQuestion) question = weft_cli_new_question (cli, weft_topic_profile, kind);
  gboolean is_folded = g_strcmp0 (cli->arguments.format, "folded") == 0;

  if (name != NULL && g_strcmp0 (kind, "samples") != 0)
    return weft_cli_refuse (error, _ ("“%s” needs %s"), "--name", "--of samples");
  if (is_folded && cli->arguments.fail_if != NULL)
    return weft_cli_refuse (error, _ ("Give either --fail-if or --format folded"));
  question->name = g_strdup (name);
  return is_folded ? write_folded (cli, question, error) : weft_cli_answer (cli, question, error);
}

const WeftCommand weft_command_profile = {
  .name = "profile",
  .summary = N_ ("Show which functions ran, waited or kept memory"),
  .details = N_ (
      "“self” is a function’s own share, and “total” adds what it called, with recursion counted\n"
      "once. They are nanoseconds for calls and waits, a number of samples, or bytes for leaks.\n"
      "--format folded writes the stacks instead, for flamegraph.pl and speedscope.\n"
      "\n"
      "  weft-cli profile --of calls --limit 10 TRACE\n"
      "  weft-cli profile --of waits --tid 332 --symbols kallsyms TRACE\n"),
  .flags = WEFT_COMMAND_SCOPE | WEFT_COMMAND_LIMIT | WEFT_COMMAND_SYMBOLS | WEFT_COMMAND_FOLDS,
  .options =
      (const GOptionEntry[]){
          { "of", 0, 0, G_OPTION_ARG_FILENAME, &kind,
            N_ ("calls, samples, waits or leaks; by default the first that the trace has"),
            N_ ("KIND") },
          { "name", 0, 0, G_OPTION_ARG_FILENAME, &name, N_ ("The samples of this event"),
            N_ ("NAME") },
          G_OPTION_ENTRY_NULL },
  .run = run_profile,
};
