/* `threads`, `cpus` and `states`. */
#include "weft-commands.h"

#include <glib/gi18n.h>

#include "core/query/weft-intervals.h"
#include "weft-console.h"
#include "weft-matches.h"

static gboolean
prepare (WeftCli *cli, WeftMatches *matches, GError **error)
{
  return weft_cli_build_index (cli, error)
         && (cli->filter == NULL || weft_matches_find (matches, cli, cli->filter, error));
}

static int
compare_threads (gconstpointer first, gconstpointer second, gpointer catalog)
{
  const WeftThread *a = weft_catalog_thread (catalog, *(const WeftThreadId *) first);
  const WeftThread *b = weft_catalog_thread (catalog, *(const WeftThreadId *) second);

  if (a->machine != b->machine)
    return a->machine < b->machine ? -1 : 1;
  if (a->tid != b->tid)
    return a->tid < b->tid ? -1 : 1;
  return (a->birth > b->birth) - (a->birth < b->birth);
}

/* The WeftThreadIds that --tid, --filter and the range leave, by id and birth. */
static GArray *
choose_threads (WeftCli *cli, GError **error)
{
  g_autoptr (GArray) chosen = g_array_new (FALSE, FALSE, sizeof (WeftThreadId));
  g_auto (WeftMatches) matches = { 0 };
  gboolean tid_exists = FALSE;

  if (!prepare (cli, &matches, error))
    return NULL;
  for (WeftThreadId id = 0; id < cli->catalog->threads->len; id++)
    {
      const WeftThread *thread = weft_catalog_thread (cli->catalog, id);

      if (cli->arguments.tid != NULL && thread->tid != cli->tid)
        continue;
      tid_exists = TRUE;
      if ((cli->filter == NULL || matches.threads[id])
          && weft_range_overlaps (cli->range, (WeftRange){ thread->birth, thread->death }))
        g_array_append_val (chosen, id);
    }
  if (cli->arguments.tid != NULL && !tid_exists)
    {
      weft_cli_refuse (error, _ ("No thread has the id %s; “weft-cli threads” lists them"),
                       cli->arguments.tid);
      return NULL;
    }
  g_array_sort_with_data (chosen, compare_threads, cli->catalog);
  return g_steal_pointer (&chosen);
}

static guint64
count_switches (WeftCli *cli, const WeftLaneKey *lane, WeftRange range)
{
  g_autoptr (WeftIntervals) intervals =
      weft_intervals_new (cli->index, lane, (WeftRange){ range.begin - 1, range.end });
  WeftInterval interval;
  gboolean was_running = FALSE;
  guint64 count = 0;

  while (weft_intervals_next (intervals, &interval))
    {
      gboolean running = weft_state_is_running (interval.state);

      /* A thread that runs as the trace begins was switched in before it. */
      count += running && !was_running && interval.begin >= range.begin
               && interval.begin > cli->trace->range.begin;
      was_running = running;
    }
  return count;
}

/* The catalog's totals are for the whole trace. */
static void
total_within (WeftCli *cli, WeftThread *thread, WeftRange range)
{
  WeftLaneKey lane = weft_lane_key_for_thread (thread);
  gint64 sums[WEFT_N_STATES] = { 0 };

  if (range.begin <= range.end)
    weft_lane_sum (cli->index, &lane, range, sums);
  thread->running_ns = sums[WEFT_STATE_RUNNING] + sums[WEFT_STATE_SYSCALL];
  thread->runnable_ns = sums[WEFT_STATE_PREEMPTED] + sums[WEFT_STATE_WOKEN];
  thread->blocked_ns = sums[WEFT_STATE_BLOCKED] + sums[WEFT_STATE_UNINTERRUPTIBLE];
  thread->switches = range.begin <= range.end ? count_switches (cli, &lane, range) : 0;
}

static gboolean
run_threads (WeftCli *cli, GError **error)
{
  static const WeftColumn columns[] = { { "tid" },        { "pid" },         { "name" },
                                        { "running_ns" }, { "runnable_ns" }, { "blocked_ns" },
                                        { "switches" },   { NULL } };
  WeftRange whole = cli->trace->range, range = weft_range_intersect (cli->range, whole);
  g_autoptr (GArray) chosen = choose_threads (cli, error);
  g_autoptr (WeftTable) table = NULL;

  if (chosen == NULL)
    return FALSE;
  table = weft_table_new (cli->output, columns, cli->style);
  for (guint i = 0; i < MIN (chosen->len, cli->limit); i++)
    {
      WeftThread thread =
          *weft_catalog_thread (cli->catalog, g_array_index (chosen, WeftThreadId, i));

      if (g_cancellable_set_error_if_cancelled (cli->cancellable, error))
        return FALSE;
      if (range.begin > whole.begin || range.end < whole.end)
        total_within (cli, &thread, range);
      weft_table_add_id (table, thread.tid, thread.hex_id);
      weft_table_add_id (table, thread.pid, FALSE);
      weft_table_add_text (table, thread.name);
      weft_table_add_duration (table, thread.running_ns);
      weft_table_add_duration (table, thread.runnable_ns);
      weft_table_add_duration (table, thread.blocked_ns);
      weft_table_add_integer (table, (gint64) thread.switches);
    }
  return weft_table_finish (table, error);
}

const WeftCommand weft_command_threads = {
  .name = "threads",
  .summary = N_ ("List the threads, with their time in each state"),
  .details = N_ ("--filter keeps the threads that were running for an event that matches.\n"
                 "\n"
                 "  weft-cli threads --from +1s --to +2s --filter 'cpu == 1' TRACE\n"),
  .flags = WEFT_COMMAND_RANGE | WEFT_COMMAND_FILTER | WEFT_COMMAND_TID | WEFT_COMMAND_LIMIT,
  .run = run_threads,
};

static void
add_cpu (WeftCli *cli, WeftTable *table, const WeftCpu *cpu)
{
  WeftRange range = weft_range_intersect (cli->range, cli->trace->range);
  WeftLaneKey threads = weft_lane_key_for_cpu (cpu, WEFT_LANE_CPU),
              interrupts = weft_lane_key_for_cpu (cpu, WEFT_LANE_IRQ);
  gint64 own[WEFT_N_STATES] = { 0 }, interrupted[WEFT_N_STATES] = { 0 };
  gint64 length = MAX (range.end - range.begin, 0);

  if (length > 0)
    {
      weft_lane_sum (cli->index, &threads, range, own);
      weft_lane_sum (cli->index, &interrupts, range, interrupted);
    }
  weft_table_add_integer (table, cpu->number);
  weft_table_add_duration (table, own[WEFT_STATE_RUNNING]);
  weft_table_add_duration (table, own[WEFT_STATE_IDLE]);
  weft_table_add_duration (table, interrupted[WEFT_STATE_IRQ]);
  weft_table_add_duration (table, interrupted[WEFT_STATE_SOFTIRQ]);
  weft_table_add_duration (table, length - own[WEFT_STATE_RUNNING] - own[WEFT_STATE_IDLE]);
  if (cli->trace->machines->len > 1)
    weft_table_add_text (table, g_ptr_array_index (cli->trace->machines, cpu->machine));
}

static gboolean
run_cpus (WeftCli *cli, GError **error)
{
  const WeftColumn columns[] = { { "cpu" },
                                 { "busy_ns" },
                                 { "idle_ns" },
                                 { "irq_ns" },
                                 { "softirq_ns" },
                                 { "unknown_ns" },
                                 { cli->trace->machines->len > 1 ? "host" : NULL },
                                 { NULL } };
  g_auto (WeftMatches) matches = { 0 };
  g_autoptr (WeftTable) table = NULL;

  if (!prepare (cli, &matches, error))
    return FALSE;
  table = weft_table_new (cli->output, columns, cli->style);
  for (guint i = 0; i < cli->catalog->cpus->len; i++)
    if (cli->filter == NULL || matches.cpus[i])
      add_cpu (cli, table, &g_array_index (cli->catalog->cpus, WeftCpu, i));
  return weft_table_finish (table, error);
}

const WeftCommand weft_command_cpus = {
  .name = "cpus",
  .summary = N_ ("List the CPUs, with their load"),
  .details =
      N_ ("Busy (a thread runs), idle and unknown add up to the whole range. Time in interrupts\n"
          "and softirqs is part of those three, and is also counted apart.\n"
          "--filter keeps the CPUs that have an event that matches.\n"),
  .flags = WEFT_COMMAND_RANGE | WEFT_COMMAND_FILTER,
  .run = run_cpus,
};

static gboolean
run_states (WeftCli *cli, GError **error)
{
  WeftExportOptions options = weft_cli_export_options (cli);
  g_autoptr (GArray) chosen = choose_threads (cli, error);

  if (chosen == NULL)
    return FALSE;
  if (!weft_output_is_terminal (cli->output))
    weft_console_begin_progress (_ ("Exporting"), NULL);
  return weft_export_states (cli->index, chosen, &options, cli->output, NULL, cli->cancellable,
                             error);
}

const WeftCommand weft_command_states = {
  .name = "states",
  .summary = N_ ("List a thread’s states as intervals"),
  .details =
      N_ ("Without --tid, lists every thread’s, or those of the threads that were running for an\n"
          "event that matches --filter. Intervals are cut at --from and --to.\n"
          "\n"
          "  weft-cli states --tid 210 --from +1.9s --to +2s TRACE\n"),
  .flags = WEFT_COMMAND_RANGE | WEFT_COMMAND_FILTER | WEFT_COMMAND_TID | WEFT_COMMAND_LIMIT,
  .run = run_states,
};
