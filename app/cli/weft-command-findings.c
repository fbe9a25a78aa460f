#include <glib/gi18n.h>

#include "core/analysis/findings/weft-findings.h"
#include "weft-cli-analysis.h"
#include "weft-cli-gate.h"
#include "weft-commands.h"

static gboolean
run_findings (WeftCli *cli, GError **error)
{
  gboolean is_for_people = cli->style.format == WEFT_TABLE_TEXT && cli->style.gate == NULL;

  /* "Nothing stands out" must not be the answer to a slip of the finger. */
  return weft_cli_check_gate_words (cli, "severity", (const char *[]){ "high", "low", NULL }, error)
         && weft_cli_check_gate_words (cli, "kind", weft_finding_kinds, error)
         && weft_cli_check_gate_causes (cli, error) && weft_cli_check_scope (cli, error)
         && weft_cli_ask (cli, weft_topic_findings, is_for_people ? WEFT_FINDINGS_BRIEF : NULL,
                          error);
}

const WeftCommand weft_command_findings = {
  .name = "findings",
  .summary = N_ ("Say what went wrong, and why"),
  .details = N_ (
      "Looks for late cycles, slow spans, starved threads, long interrupts, saturated CPUs and\n"
      "lost events. The most serious come first, and repeats are one row. CSV and JSON Lines have\n"
      "a column for each part of the sentence.\n"
      "\n"
      "  weft-cli findings TRACE\n"
      "  weft-cli findings --fail-if 'severity == high' TRACE\n"),
  .flags = WEFT_COMMAND_SCOPE | WEFT_COMMAND_SYMBOLS | WEFT_COMMAND_LIMIT,
  .run = run_findings,
};
