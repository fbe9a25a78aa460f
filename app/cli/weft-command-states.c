/* `threads`, `cpus` and `states`. */
#include "weft-commands.h"

#include <glib/gi18n.h>

#include "core/analysis/weft-state-report.h"
#include "core/analysis/weft-statistics.h"
#include "weft-cli-analysis.h"
#include "weft-cli-gate.h"

static gboolean
run_threads (WeftCli *cli, GError **error)
{
  return weft_cli_build_index (cli, error) && weft_cli_check_scope (cli, error)
         && weft_cli_ask (cli, weft_topic_threads, NULL, error);
}

const WeftCommand weft_command_threads = {
  .name = "threads",
  .summary = N_ ("List the threads, with their time in each state"),
  .details = N_ ("--filter keeps the threads that were running for an event that matches.\n"
                 "\n"
                 "  weft-cli threads --from +1s --to +2s --filter 'cpu == 1' TRACE\n"),
  .flags = WEFT_COMMAND_SCOPE | WEFT_COMMAND_FILTER | WEFT_COMMAND_LIMIT,
  .run = run_threads,
};

static gboolean
run_cpus (WeftCli *cli, GError **error)
{
  return weft_cli_ask (cli, weft_topic_cpus, NULL, error);
}

const WeftCommand weft_command_cpus = {
  .name = "cpus",
  .summary = N_ ("List the CPUs, with their load"),
  .details =
      N_ ("Busy (a thread runs), idle and unknown add up to the whole range. Time in interrupts\n"
          "and softirqs is part of those three, and is also counted apart.\n"
          "--filter keeps the CPUs that have an event that matches.\n"),
  .flags = WEFT_COMMAND_SCOPE | WEFT_COMMAND_FILTER | WEFT_COMMAND_LIMIT,
  .run = run_cpus,
};

static gboolean
run_states (WeftCli *cli, GError **error)
{
  return weft_cli_build_index (cli, error) && weft_cli_check_scope (cli, error)
         && weft_cli_ask (cli, weft_topic_states, NULL, error);
}

const WeftCommand weft_command_states = {
  .name = "states",
  .summary = N_ ("List a thread’s states as intervals"),
  .details =
      N_ ("Without --tid, lists every thread’s, or those of the threads that were running for an\n"
          "event that matches --filter. Intervals are cut at --from and --to.\n"
          "\n"
          "  weft-cli states --tid 210 --from +1.9s --to +2s TRACE\n"),
  .flags = WEFT_COMMAND_SCOPE | WEFT_COMMAND_FILTER | WEFT_COMMAND_LIMIT,
  .run = run_states,
};
