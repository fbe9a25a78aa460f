#include "core/analysis/weft-statistics.h"

#include <glib/gi18n-lib.h>

#include "core/analysis/latency/weft-instances.h"
#include "core/analysis/resources/weft-transfers.h"
#include "core/analysis/weft-state-report.h"
#include "core/query/weft-sums.h"
#include "core/query/weft-tally.h"
#include "core/query/weft-threads.h"
#include "core/state/weft-priority.h"

#define ADDS_UP WEFT_MEASURE_ADDS_UP
#define MAIN (WEFT_MEASURE_MAIN | WEFT_MEASURE_ADDS_UP)
#define NEW_REPORT(question, columns)                                                              \
  weft_question_new_report (question, columns, G_N_ELEMENTS (columns))

enum
{
  OF_THREADS,
  OF_PROCESSES,
  OF_CPUS,
  OF_INTERRUPTS,
  OF_SYSCALLS,
  OF_EVENTS,
  OF_TRANSFERS, /* the first of each WeftTransfersKind */
};

GArray *
weft_statistics_list_kinds (void)
{
  const WeftKind kinds[] = {
    { "threads", _ ("Threads"), WEFT_RECORD_SCHEDULER },
    { "processes", _ ("Processes"), WEFT_RECORD_SCHEDULER },
    { "cpus", _ ("CPUs"), WEFT_RECORD_SCHEDULER },
    { "interrupts", _ ("Interrupts"), WEFT_RECORD_INTERRUPTS },
    { "syscalls", _ ("System Calls"), WEFT_RECORD_SYSCALLS },
    { "events", _ ("Event Counts") },
    { "disks", _ ("Disks"), "-k 'block_rq_*,lttng_statedump_*'" },
    { "files", _ ("Files"), WEFT_RECORD_SYSCALLS },
    { "network", _ ("Network"), "-k 'net_*'" },
  };

  return g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (WeftKind)), kinds,
                              G_N_ELEMENTS (kinds));
}

/* The row for `name` on one host. In a comparison of two traces, hosts count as one. */
static WeftReportRow *
find_row (const WeftQuestion *question,
          WeftReport *report,
          guint machine,
          const char *group,
          const char *name)
{
  g_autofree char *identity =
      g_strdup_printf ("%u/%s/%s", question->compared != NULL ? 0 : machine, group, name);
  WeftReportRow *row = weft_report_find_row (report, identity, name);

  row->lane.machine = machine;
  return row;
}

/* Whether a thread never wanted one of the scope's CPUs. */
static gboolean
is_elsewhere (const WeftQuestion *question, WeftThreadTimes times)
{
  return weft_scope_get_cpu (&question->scope) != NULL && times.running_ns + times.runnable_ns == 0;
}

/* Where a whole host has none of something, it was not recorded, and 0 would be a claim. */
static gboolean
has_syscalls (const WeftCatalog *catalog, guint machine)
{
  for (guint i = 0; i < catalog->threads->len; i++)
    if (weft_catalog_thread (catalog, i)->times.syscall_ns > 0
        && weft_catalog_thread (catalog, i)->machine == machine)
      return TRUE;
  return FALSE;
}

/* Likewise: for each machine, interrupt times that are not 0 if it has any. */
static WeftCpuTimes *
find_interrupts (WeftIndex *index, const WeftCatalog *catalog)
{
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);
  WeftCpuTimes *totals = g_new0 (WeftCpuTimes, trace->machines->len);

  for (guint i = 0; i < catalog->cpus->len; i++)
    {
      const WeftCpu *cpu = &g_array_index (catalog->cpus, WeftCpu, i);
      WeftCpuTimes times = weft_cpu_sum (index, cpu, WEFT_RANGE_ALL);

      totals[cpu->machine].irq_ns |= times.irq_ns;
      totals[cpu->machine].softirq_ns |= times.softirq_ns;
    }
  return totals;
}

/* Busy, idle, interrupts, softirqs and unknown. */
static void
set_cpu_cells (WeftReportCell *cell, WeftCpuTimes times, const WeftCpuTimes *machine)
{
  gboolean is_known = times.busy_ns + times.idle_ns > 0 || times.unknown_ns == 0;

  cell++->number = is_known ? times.busy_ns : WEFT_NO_NUMBER;
  cell++->number = is_known ? times.idle_ns : WEFT_NO_NUMBER;
  cell++->number =
      times.irq_ns > 0 || (is_known && machine->irq_ns > 0) ? times.irq_ns : WEFT_NO_NUMBER;
  cell++->number = times.softirq_ns > 0 || (is_known && machine->softirq_ns > 0) ? times.softirq_ns
                                                                                 : WEFT_NO_NUMBER;
  cell->number = times.unknown_ns;
}

/* Where no state is known, 0 would be a claim. `cells` start at the running time. */
static void
blank_if_unknown (WeftReportCell *cells)
{
  if (cells[0].number == 0 && cells[2].number == 0 && cells[3].number == 0 && cells[4].number > 0)
    cells[0].number = cells[1].number = cells[2].number = cells[3].number = cells[5].number =
        WEFT_NO_NUMBER;
}

/* The one that it had last within `range`. */
static int
find_priority (WeftIndex *index, const WeftThread *thread, WeftRange range)
{
  WeftLaneKey lane = weft_lane_key_for_thread (thread);
  WeftInterval last;

  return weft_interval_at (index, &lane, MIN (range.end, thread->seen.end) - 1, &last)
             ? last.priority
             : WEFT_NO_PRIORITY;
}

static WeftReport *
count_threads (const WeftQuestion *question,
               const WeftCatalog *catalog,
               gboolean processes,
               WeftProgress *progress,
               GError **error)
{
  const WeftReportColumn columns[] = {
    { "name", N_ ("Name"), WEFT_UNIT_TEXT },
    { processes ? "pid" : "tid", processes ? N_ ("PID") : N_ ("TID"), WEFT_UNIT_ID },
    { "running_ns", N_ ("Running"), WEFT_UNIT_DURATION, MAIN },
    { "syscall_ns", N_ ("In System Calls"), WEFT_UNIT_DURATION, ADDS_UP },
    { "runnable_ns", N_ ("Runnable"), WEFT_UNIT_DURATION, ADDS_UP },
    { "blocked_ns", N_ ("Blocked"), WEFT_UNIT_DURATION, ADDS_UP },
    { "unknown_ns", N_ ("Unknown"), WEFT_UNIT_DURATION, ADDS_UP },
    { "cpu_percent", N_ ("CPU Share"), WEFT_UNIT_SHARE, ADDS_UP },
    { "priority", N_ ("Priority"), WEFT_UNIT_TEXT },
  };
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (question->index);
  WeftRange range = weft_range_intersect (question->scope.range, trace->range);
  g_autofree gboolean *is_linux = g_new (gboolean, trace->machines->len);
  WeftScope unfiltered = { question->scope.range, question->scope.machine, question->scope.lanes };
  g_autoptr (GArray) chosen =
      weft_scope_list_threads (&unfiltered, question->index, catalog, progress, error);
  WeftReport *report =
      chosen != NULL
          ? weft_question_new_report (question, columns, G_N_ELEMENTS (columns) - processes)
          : NULL;
  g_autofree gboolean *knows_syscalls = g_new (gboolean, trace->machines->len);

  for (guint machine = 0; machine < trace->machines->len; machine++)
    {
      is_linux[machine] = weft_priorities_are_linux (trace, machine);
      knows_syscalls[machine] = has_syscalls (catalog, machine);
    }
  for (guint i = 0; chosen != NULL && i < chosen->len && !weft_progress_is_cancelled (progress);
       i++)
    {
      const WeftThread *thread =
          weft_catalog_thread (catalog, g_array_index (chosen, WeftThreadId, i));
      const WeftThread *owner =
          processes ? weft_catalog_find_leader (catalog, question->index, thread) : thread;
      gint64 id = processes && thread->pid >= 0 ? thread->pid : thread->tid;
      g_autofree char *identity = NULL;
      WeftThreadTimes times;
      WeftReportRow *row;
      WeftReportCell *cell;

      times = weft_thread_sum (question->index, thread, &question->scope);
      if (!thread->has_states || is_elsewhere (question, times))
        continue;
      identity = question->compared != NULL
                     ? g_strdup (owner->name)
                     : g_strdup_printf ("%u/%" G_GINT64_FORMAT "/%" G_GINT64_FORMAT, owner->machine,
                                        id, owner->tid == id ? owner->birth : 0);
      row = weft_report_find_row (report, identity, owner->name);
      row->has_lane = TRUE;
      row->lane = weft_lane_key_for_thread (owner);
      row->hex_id = owner->hex_id;

      cell = row->cells + 1;
      cell++->number = question->compared != NULL ? WEFT_NO_NUMBER : id;
      cell++->number += times.running_ns;
      cell->number = knows_syscalls[thread->machine] && cell->number != WEFT_NO_NUMBER
                         ? cell->number + times.syscall_ns
                         : WEFT_NO_NUMBER;
      cell++;
      cell++->number += times.runnable_ns;
      cell++->number += times.blocked_ns;
      cell->number += MIN (times.unknown_ns, G_MAXINT64 - cell->number);
      cell++;
      cell++->number = (gint64) (10000.0 * (double) row->cells[2].number
                                     / (double) MAX (range.end - range.begin, 1)
                                 + 0.5);
      if (!processes && question->compared == NULL)
        {
          int priority = find_priority (question->index, thread, range);
          g_autofree char *text = weft_priority_describe (priority, is_linux[thread->machine]);

          /* The most urgent sort first, and the unknown last. */
          *cell = (WeftReportCell){ .number = text != NULL ? priority : G_MAXINT,
                                    .text = weft_report_keep (report, text) };
        }
      weft_progress_set (progress, (double) i / chosen->len);
    }
  for (guint i = 0; report != NULL && i < report->rows->len; i++)
    blank_if_unknown (((WeftReportRow *) report->rows->pdata[i])->cells + 2);
  return report;
}

static WeftReport *
count_cpus (const WeftQuestion *question, const WeftCatalog *catalog)
{
  static const WeftReportColumn columns[] = {
    { "name", N_ ("Name"), WEFT_UNIT_TEXT },
    { "load_percent", N_ ("Load"), WEFT_UNIT_SHARE, WEFT_MEASURE_MAIN },
    { "busy_ns", N_ ("Busy"), WEFT_UNIT_DURATION, ADDS_UP },
    { "idle_ns", N_ ("Idle"), WEFT_UNIT_DURATION, ADDS_UP },
    { "irq_ns", N_ ("Interrupts"), WEFT_UNIT_DURATION, ADDS_UP },
    { "softirq_ns", N_ ("Softirqs"), WEFT_UNIT_DURATION, ADDS_UP },
    { "unknown_ns", N_ ("Unknown"), WEFT_UNIT_DURATION, ADDS_UP },
  };
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (question->index);
  g_autofree WeftCpuTimes *machines = find_interrupts (question->index, catalog);
  WeftReport *report = NEW_REPORT (question, columns);

  for (guint i = 0; i < catalog->cpus->len; i++)
    {
      const WeftCpu *cpu = &g_array_index (catalog->cpus, WeftCpu, i);
      g_autofree char *identity = g_strdup_printf ("%u/%05d", cpu->machine, cpu->number);
      g_autofree char *name = g_strdup_printf (
          "%s CPU %d",
          trace->machines->len > 1 ? (char *) trace->machines->pdata[cpu->machine] : "",
          cpu->number);
      WeftCpuTimes times = weft_cpu_sum (question->index, cpu, question->scope.range);
      gint64 known_ns = times.busy_ns + times.idle_ns;
      WeftReportRow *row;
      WeftReportCell *cell;

      if (!cpu->has_states || !weft_scope_has_cpu (&question->scope, cpu->machine, cpu->number))
        continue;
      row = weft_report_find_row (report, identity, g_strchug (name));
      row->has_lane = TRUE;
      row->lane = weft_lane_key_for_cpu (cpu, WEFT_LANE_CPU);
      cell = row->cells + 1;
      cell++->number = known_ns > 0
                           ? (gint64) (10000.0 * (double) times.busy_ns / (double) known_ns + 0.5)
                           : WEFT_NO_NUMBER;
      set_cpu_cells (cell, times, &machines[cpu->machine]);
    }
  return report;
}

enum
{
  CALL_NAME,
  CALL_KIND,
  CALL_COUNT,
  CALL_TOTAL,
  CALL_MAX
};

typedef struct
{
  const WeftQuestion *question;
  WeftReport *report;
  WeftLatencyKind kind;
  GHashTable *rows; /* the latest for the address of each name */
} CallCount;

static void
add_calls (const WeftInstance *instances, guint n_instances, gpointer data)
{
  CallCount *count = data;

  for (const WeftInstance *call = instances; call < instances + n_instances; call++)
    {
      const char *name = weft_instance_get_group (call, count->kind);
      WeftReportRow *row = g_hash_table_lookup (count->rows, name);

      if (row == NULL || row->lane.machine != call->thread.machine)
        {
          const char *kind = count->kind == WEFT_LATENCY_IRQ       ? "irq"
                             : count->kind == WEFT_LATENCY_SOFTIRQ ? "softirq"
                                                                   : "syscall";

          row = find_row (count->question, count->report, call->thread.machine, kind, name);
          row->cells[CALL_KIND].text = kind;
          g_hash_table_insert (count->rows, (char *) name, row);
        }
      row->cells[CALL_COUNT].number++;
      row->cells[CALL_TOTAL].number += call->duration_ns;
      if (call->duration_ns > row->cells[CALL_MAX].number)
        {
          row->cells[CALL_MAX].number = call->duration_ns;
          weft_instance_locate (call, row);
        }
    }
}

static WeftReport *
count_calls (const WeftQuestion *question,
             WeftLatencyKind first,
             WeftLatencyKind last,
             WeftProgress *progress)
{
  static const WeftReportColumn columns[] = {
    { "name", N_ ("Name"), WEFT_UNIT_TEXT },
    { "kind", N_ ("Kind"), WEFT_UNIT_TEXT },
    { "count", N_ ("Count"), WEFT_UNIT_COUNT, ADDS_UP },
    { "total_ns", N_ ("Total"), WEFT_UNIT_DURATION, MAIN },
    { "max_ns", N_ ("Maximum"), WEFT_UNIT_DURATION },
  };
  WeftReport *report = NEW_REPORT (question, columns);

  for (WeftLatencyKind kind = first; kind <= last; kind++)
    {
      g_autoptr (GHashTable) rows = g_hash_table_new (NULL, NULL);

      weft_instances_find (question->index, &(WeftLatencyQuery){ kind, NULL, question->scope },
                           add_calls, &(CallCount){ question, report, kind, rows }, progress, NULL);
    }
  return report;
}

static WeftReport *
count_events (const WeftQuestion *question, const WeftCatalog *catalog, WeftProgress *progress)
{
  static const WeftReportColumn columns[] = {
    { "name", N_ ("Name"), WEFT_UNIT_TEXT },
    { "count", N_ ("Count"), WEFT_UNIT_COUNT, MAIN },
    { "share_percent", N_ ("Share"), WEFT_UNIT_SHARE, ADDS_UP },
  };
  const WeftScope *scope = &question->scope;
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (question->index);
  WeftReport *report = NEW_REPORT (question, columns);
  const guint64 *counts = (guint64 *) catalog->event_counts->data;
  guint64 total = catalog->n_events;
  g_auto (WeftTally) tally = { 0 };

  if (!catalog->complete || catalog->event_counts->len != trace->n_event_types
      || scope->range.begin > trace->range.begin || scope->range.end < trace->range.end
      || scope->machine != WEFT_ANY_MACHINE || scope->lanes != NULL || scope->filter != NULL)
    {
      weft_tally_take (&tally, question->index, scope, NULL, NULL, progress, NULL);
      counts = tally.types;
      total = tally.n_events;
    }

  for (guint i = 0; i < trace->sources->len; i++)
    {
      const WeftSource *source = weft_trace_source (trace, i);

      for (guint j = 0; j < source->schema->event_classes->len; j++)
        {
          const WeftEventClass *class = g_ptr_array_index (source->schema->event_classes, j);
          WeftReportCell *cells;

          if (counts[source->first_event_type + j] == 0)
            continue;
          cells = find_row (question, report, source->machine, "", class->name)->cells;
          cells[1].number += (gint64) counts[source->first_event_type + j];
          cells[2].number = (gint64) (10000.0 * (double) cells[1].number / (double) total + 0.5);
        }
    }
  return report;
}

static WeftCatalog *
build_catalog (const WeftQuestion *question, WeftProgress *progress, GError **error)
{
  return weft_index_build (question->index, progress, error)
             ? weft_index_dup_catalog (question->index)
             : NULL;
}

WeftReport *
weft_topic_statistics (const WeftQuestion *question, WeftProgress *progress, GError **error)
{
  g_return_val_if_fail (question != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  g_autoptr (GArray) kinds = weft_statistics_list_kinds ();
  int kind = weft_question_find_kind (question, kinds, error);
  g_autoptr (WeftCatalog) catalog = kind >= 0 ? build_catalog (question, progress, error) : NULL;
  WeftReport *report;

  if (catalog == NULL)
    return NULL;
  if (kind == OF_CPUS)
    report = count_cpus (question, catalog);
  else if (kind == OF_INTERRUPTS)
    report = count_calls (question, WEFT_LATENCY_IRQ, WEFT_LATENCY_SOFTIRQ, progress);
  else if (kind == OF_SYSCALLS)
    report = count_calls (question, WEFT_LATENCY_SYSCALL, WEFT_LATENCY_SYSCALL, progress);
  else if (kind == OF_EVENTS)
    report = count_events (question, catalog, progress);
  else if (kind >= OF_TRANSFERS)
    report = weft_transfers_count (question, kind - OF_TRANSFERS, progress, error);
  else
    report = count_threads (question, catalog, kind == OF_PROCESSES, progress, error);
  if (report == NULL)
    return NULL;
  report->to_record = g_array_index (kinds, WeftKind, kind).to_record;
  report->heeds_filter = kind == OF_EVENTS;
  if (kind == OF_THREADS || kind == OF_PROCESSES)
    weft_states_add_notes (catalog, report);
  if (kind == OF_CPUS && weft_scope_get_thread (&question->scope) != NULL)
    weft_report_note (report, "%s", _ ("This table covers all threads."));
  weft_report_sort (report);
  return report;
}

WeftReport *
weft_topic_threads (const WeftQuestion *question, WeftProgress *progress, GError **error)
{
  g_return_val_if_fail (question != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  static const WeftReportColumn columns[] = {
    { "tid", .unit = WEFT_UNIT_ID },
    { "pid", .unit = WEFT_UNIT_ID },
    { "name" },
    { "running_ns", .unit = WEFT_UNIT_DURATION },
    { "runnable_ns", .unit = WEFT_UNIT_DURATION },
    { "blocked_ns", .unit = WEFT_UNIT_DURATION },
    { "switches", .unit = WEFT_UNIT_COUNT },
    { "unknown_ns", .unit = WEFT_UNIT_DURATION },
  };
  g_autoptr (WeftCatalog) catalog = build_catalog (question, progress, error);
  g_autoptr (GArray) chosen =
      catalog != NULL
          ? weft_scope_list_threads (&question->scope, question->index, catalog, progress, error)
          : NULL;
  WeftReport *report = chosen != NULL ? NEW_REPORT (question, columns) : NULL;

  for (guint i = 0;
       chosen != NULL && i < chosen->len && weft_question_wants_row (question, report, progress);
       i++)
    {
      const WeftThread *thread =
          weft_catalog_thread (catalog, g_array_index (chosen, WeftThreadId, i));
      WeftThreadTimes times = weft_thread_sum (question->index, thread, &question->scope);
      /* Without states, or with none but unknown ones, 0 would be a claim. */
      gboolean is_known =
          thread->has_states
          && (times.running_ns + times.runnable_ns + times.blocked_ns > 0 || times.unknown_ns == 0);
      WeftReportRow *row;
      WeftReportCell *cell;

      if (is_elsewhere (question, times))
        continue;
      row = weft_report_add_row (report, NULL);
      cell = row->cells;
      row->lane = weft_lane_key_for_thread (thread);
      row->hex_id = thread->hex_id;
      cell++->number = thread->tid;
      cell++->number = weft_number_unless_negative (thread->pid);
      cell++->text = weft_report_keep (report, thread->name);
      cell[4].number = thread->has_states ? times.unknown_ns : WEFT_NO_NUMBER;
      if (!is_known)
        continue;
      cell++->number = times.running_ns;
      cell++->number = times.runnable_ns;
      cell++->number = times.blocked_ns;
      cell->number =
          (gint64) weft_thread_count_switches (question->index, thread, &question->scope);
    }
  if (report == NULL)
    return NULL;
  report->heeds_filter = TRUE;
  weft_states_add_notes (catalog, report);
  return report;
}

WeftReport *
weft_topic_cpus (const WeftQuestion *question, WeftProgress *progress, GError **error)
{
  g_return_val_if_fail (question != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  static const WeftReportColumn columns[] = {
    { "cpu", .unit = WEFT_UNIT_ID },
    { "busy_ns", .unit = WEFT_UNIT_DURATION },
    { "idle_ns", .unit = WEFT_UNIT_DURATION },
    { "irq_ns", .unit = WEFT_UNIT_DURATION },
    { "softirq_ns", .unit = WEFT_UNIT_DURATION },
    { "unknown_ns", .unit = WEFT_UNIT_DURATION },
  };
  const WeftScope *scope = &question->scope;
  gboolean by_events = scope->filter != NULL || weft_scope_get_thread (scope) != NULL;
  g_autoptr (WeftCatalog) catalog = build_catalog (question, progress, error);
  g_auto (WeftTally) tally = { 0 };
  g_autofree WeftCpuTimes *machines = NULL;
  WeftReport *report;

  if (catalog == NULL
      || (by_events
          && !weft_tally_take (&tally, question->index, scope, catalog, NULL, progress, error)))
    return NULL;

  machines = find_interrupts (question->index, catalog);
  report = NEW_REPORT (question, columns);
  report->heeds_filter = TRUE;
  for (guint i = 0; i < catalog->cpus->len; i++)
    {
      const WeftCpu *cpu = &g_array_index (catalog->cpus, WeftCpu, i);
      WeftCpuTimes times = weft_cpu_sum (question->index, cpu, scope->range);
      WeftReportRow *row;
      WeftReportCell *cell;

      if (!weft_scope_has_cpu (scope, cpu->machine, cpu->number) || (by_events && !tally.cpus[i]))
        continue;
      row = weft_report_add_row (report, NULL);
      row->lane = weft_lane_key_for_cpu (cpu, WEFT_LANE_CPU);
      cell = row->cells;
      cell++->number = cpu->number;
      set_cpu_cells (cell, times, &machines[cpu->machine]);
    }
  return report;
}
