#include "core/analysis/weft-statistics.h"

#include <glib/gi18n-lib.h>

#include "core/analysis/latency/weft-instances.h"
#include "core/scan/weft-scan.h"

#define ADDS_UP WEFT_MEASURE_ADDS_UP
#define MAIN (WEFT_MEASURE_MAIN | WEFT_MEASURE_ADDS_UP)

/* Rows by their identity. */
typedef struct
{
  WeftReport *report;
  GHashTable *rows;
} Table;

static void
table_clear (Table *table)
{
  g_clear_pointer (&table->report, weft_report_unref);
  g_hash_table_unref (table->rows);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Table, table_clear)

#define TABLE(columns)                                                                             \
  {                                                                                                \
    weft_report_new (columns, G_N_ELEMENTS (columns)), g_hash_table_new (g_str_hash, g_str_equal)  \
  }

/* The first column has the name. */
static WeftReportRow *
table_find (Table *table, const char *identity, const char *name)
{
  WeftReportRow *row = g_hash_table_lookup (table->rows, identity);

  if (row == NULL)
    {
      row = weft_report_add_row (table->report, identity);
      row->cells[0].text = weft_report_keep (table->report, name);
      g_hash_table_insert (table->rows, (char *) row->identity, row);
    }
  return row;
}

static WeftReport *
table_finish (Table *table, WeftProgress *progress, GError **error)
{
  if (!weft_progress_check (progress, error))
    return NULL;
  weft_report_sort (table->report);
  return g_steal_pointer (&table->report);
}

const char *
weft_statistics_kind_name (WeftStatisticsKind kind)
{
  static const char *const names[] = { "threads",    "processes", "cpus",
                                       "interrupts", "syscalls",  "events" };

  return names[kind];
}

/* A process is known by its main thread, or else by the first of its threads. */
static const WeftThread *
find_leader (WeftIndex *index, const WeftCatalog *catalog, const WeftThread *thread)
{
  WeftThreadId id =
      thread->pid >= 0 && thread->pid != thread->tid
          ? weft_index_find_thread (index, thread->machine, thread->pid, thread->seen.begin)
          : WEFT_NO_THREAD;

  return id < catalog->threads->len ? weft_catalog_thread (catalog, id) : thread;
}

static WeftReport *
count_threads (WeftIndex *index,
               gboolean processes,
               WeftRange range,
               gboolean by_name,
               WeftProgress *progress,
               GError **error)
{
  enum
  {
    NAME,
    ID,
    RUNNING,
    SYSCALL,
    RUNNABLE,
    BLOCKED,
    UNKNOWN
  };
  const WeftReportColumn columns[] = {
    { "name", N_ ("Name"), WEFT_UNIT_TEXT },
    { processes ? "pid" : "tid", processes ? N_ ("PID") : N_ ("TID"), WEFT_UNIT_ID },
    { "running_ns", N_ ("Running"), WEFT_UNIT_DURATION, MAIN },
    { "syscall_ns", N_ ("In System Calls"), WEFT_UNIT_DURATION, ADDS_UP },
    { "runnable_ns", N_ ("Runnable"), WEFT_UNIT_DURATION, ADDS_UP },
    { "blocked_ns", N_ ("Blocked"), WEFT_UNIT_DURATION, ADDS_UP },
    { "unknown_ns", N_ ("Unknown"), WEFT_UNIT_DURATION, ADDS_UP },
  };
  g_autoptr (WeftCatalog) catalog = weft_index_dup_catalog (index);
  g_auto (Table) table = TABLE (columns);

  for (guint i = 0; i < catalog->threads->len && !weft_progress_is_cancelled (progress); i++)
    {
      const WeftThread *thread = weft_catalog_thread (catalog, i), *owner;
      gint64 id = processes && thread->pid >= 0 ? thread->pid : thread->tid, sums[WEFT_N_STATES];
      WeftLaneKey lane = weft_lane_key_for_thread (thread);
      g_autofree char *identity = NULL;
      WeftReportRow *row;

      if (!thread->has_states
          || !weft_range_overlaps ((WeftRange){ thread->birth, thread->death }, range))
        continue;

      owner = processes ? find_leader (index, catalog, thread) : thread;
      identity = by_name
                     ? g_strdup (owner->name)
                     : g_strdup_printf ("%u/%" G_GINT64_FORMAT "/%" G_GINT64_FORMAT, owner->machine,
                                        id, owner->tid == id ? owner->birth : 0);
      row = table_find (&table, identity, owner->name);
      row->has_lane = TRUE;
      row->lane = weft_lane_key_for_thread (owner);
      row->hex_id = owner->hex_id;
      row->cells[ID].number = by_name ? WEFT_NO_NUMBER : id;

      weft_lane_sum (index, &lane, range, sums);
      row->cells[RUNNING].number += sums[WEFT_STATE_RUNNING] + sums[WEFT_STATE_SYSCALL];
      row->cells[SYSCALL].number += sums[WEFT_STATE_SYSCALL];
      row->cells[RUNNABLE].number += sums[WEFT_STATE_PREEMPTED] + sums[WEFT_STATE_WOKEN];
      row->cells[BLOCKED].number += sums[WEFT_STATE_BLOCKED] + sums[WEFT_STATE_UNINTERRUPTIBLE];
      row->cells[UNKNOWN].number += sums[WEFT_STATE_UNKNOWN] + sums[WEFT_STATE_OFF_CPU];
      weft_progress_set (progress, (double) i / catalog->threads->len);
    }
  return table_finish (&table, progress, error);
}

static WeftReport *
count_cpus (WeftIndex *index, WeftRange range)
{
  enum
  {
    NAME,
    LOAD,
    BUSY,
    IDLE,
    IRQ,
    SOFTIRQ,
    UNKNOWN
  };
  static const WeftReportColumn columns[] = {
    { "name", N_ ("Name"), WEFT_UNIT_TEXT },
    { "load_percent", N_ ("Load"), WEFT_UNIT_SHARE, WEFT_MEASURE_MAIN },
    { "busy_ns", N_ ("Busy"), WEFT_UNIT_DURATION, ADDS_UP },
    { "idle_ns", N_ ("Idle"), WEFT_UNIT_DURATION, ADDS_UP },
    { "irq_ns", N_ ("Interrupts"), WEFT_UNIT_DURATION, ADDS_UP },
    { "softirq_ns", N_ ("Softirqs"), WEFT_UNIT_DURATION, ADDS_UP },
    { "unknown_ns", N_ ("Unknown"), WEFT_UNIT_DURATION, ADDS_UP },
  };
  g_autoptr (WeftCatalog) catalog = weft_index_dup_catalog (index);
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);
  g_auto (Table) table = TABLE (columns);

  for (guint i = 0; i < catalog->cpus->len; i++)
    {
      const WeftCpu *cpu = &g_array_index (catalog->cpus, WeftCpu, i);
      WeftLaneKey interrupts = weft_lane_key_for_cpu (cpu, WEFT_LANE_IRQ);
      g_autofree char *identity = g_strdup_printf ("%u/%05d", cpu->machine, cpu->number);
      g_autofree char *name = g_strdup_printf (
          "%s CPU %d",
          trace->machines->len > 1 ? (char *) g_ptr_array_index (trace->machines, cpu->machine)
                                   : "",
          cpu->number);
      gint64 sums[WEFT_N_STATES], busy, idle;
      WeftReportRow *row;

      if (!cpu->has_states)
        continue;

      row = table_find (&table, identity, g_strchug (name));
      row->has_lane = TRUE;
      row->lane = weft_lane_key_for_cpu (cpu, WEFT_LANE_CPU);
      weft_lane_sum (index, &row->lane, range, sums);
      row->cells[BUSY].number = busy = sums[WEFT_STATE_RUNNING] + sums[WEFT_STATE_SYSCALL];
      row->cells[IDLE].number = idle = sums[WEFT_STATE_IDLE];
      row->cells[UNKNOWN].number = sums[WEFT_STATE_UNKNOWN];
      if (busy + idle > 0)
        row->cells[LOAD].number = (gint64) (10000.0 * (double) busy / (double) (busy + idle) + 0.5);
      weft_lane_sum (index, &interrupts, range, sums);
      row->cells[IRQ].number = sums[WEFT_STATE_IRQ];
      row->cells[SOFTIRQ].number = sums[WEFT_STATE_SOFTIRQ];
    }
  return table_finish (&table, NULL, NULL);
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
  Table *table;
  WeftLatencyKind kind;
  GHashTable *rows; /* by the address of their name */
} CallCount;

static void
add_calls (const WeftInstance *instances, guint n_instances, gpointer data)
{
  CallCount *count = data;

  for (const WeftInstance *call = instances; call < instances + n_instances; call++)
    {
      const char *name = weft_instance_get_group (call, count->kind);
      WeftReportRow *row = g_hash_table_lookup (count->rows, name);

      if (row == NULL)
        {
          const char *kind = count->kind == WEFT_LATENCY_IRQ       ? "irq"
                             : count->kind == WEFT_LATENCY_SOFTIRQ ? "softirq"
                                                                   : "syscall";
          g_autofree char *identity = g_strconcat (kind, "/", name, NULL);

          row = table_find (count->table, identity, name);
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
count_calls (WeftIndex *index,
             WeftLatencyKind first,
             WeftLatencyKind last,
             WeftRange range,
             WeftProgress *progress,
             GError **error)
{
  static const WeftReportColumn columns[] = {
    { "name", N_ ("Name"), WEFT_UNIT_TEXT },
    { "kind", N_ ("Kind"), WEFT_UNIT_TEXT },
    { "count", N_ ("Count"), WEFT_UNIT_COUNT, ADDS_UP },
    { "total_ns", N_ ("Total"), WEFT_UNIT_DURATION, MAIN },
    { "max_ns", N_ ("Maximum"), WEFT_UNIT_DURATION },
  };
  g_auto (Table) table = TABLE (columns);

  for (WeftLatencyKind kind = first; kind <= last; kind++)
    {
      g_autoptr (GHashTable) rows = g_hash_table_new (NULL, NULL);
      WeftLatencyQuery query = { .kind = kind, .range = range };
      CallCount count = { &table, kind, rows };

      weft_instances_find (index, &query, add_calls, &count, progress, NULL);
    }
  return table_finish (&table, progress, error);
}

typedef struct
{
  GArray *counts; /* guint64 for each event type */
  WeftProgress *progress;
} EventCount;

static gpointer
new_counts (gpointer data)
{
  return g_new0 (guint64, ((EventCount *) data)->counts->len);
}

static void
merge_counts (gpointer worker, gpointer data)
{
  GArray *counts = ((EventCount *) data)->counts;

  for (guint i = 0; i < counts->len; i++)
    g_array_index (counts, guint64, i) += ((guint64 *) worker)[i];
  g_free (worker);
}

static void
count_stretch (WeftScanJob *job, gpointer worker)
{
  guint64 *counts = (guint64 *) worker + weft_scan_job_get_stream (job)->source->first_event_type;
  const WeftEvent *event;

  while ((event = weft_scan_job_next (job)) != NULL)
    counts[event->class->index]++;
}

static gboolean
report_progress (WeftTime frontier, double fraction, gpointer data)
{
  weft_progress_set (((EventCount *) data)->progress, fraction);
  return TRUE;
}

static GArray *
count_event_types (WeftIndex *index,
                   const WeftTrace *trace,
                   WeftRange range,
                   WeftProgress *progress)
{
  g_autoptr (WeftCatalog) catalog = weft_index_dup_catalog (index);
  EventCount count = { NULL, progress };
  WeftScan scan = { .trace = trace,
                    .range = range,
                    .jobs = weft_index_get_jobs (index),
                    .data = &count,
                    .worker_new = new_counts,
                    .worker_free = merge_counts,
                    .map = count_stretch,
                    .progress = report_progress };

  if (catalog->complete && catalog->event_counts->len == trace->n_event_types
      && range.begin <= trace->range.begin && range.end >= trace->range.end)
    return g_array_ref (catalog->event_counts);

  count.counts =
      g_array_set_size (g_array_new (FALSE, TRUE, sizeof (guint64)), trace->n_event_types);
  weft_scan_run (&scan, weft_progress_get_cancellable (progress), NULL);
  return count.counts;
}

static WeftReport *
count_events (WeftIndex *index, WeftRange range, WeftProgress *progress, GError **error)
{
  enum
  {
    NAME,
    COUNT,
    SHARE
  };
  static const WeftReportColumn columns[] = {
    { "name", N_ ("Name"), WEFT_UNIT_TEXT },
    { "count", N_ ("Count"), WEFT_UNIT_COUNT, MAIN },
    { "share_percent", N_ ("Share"), WEFT_UNIT_SHARE, ADDS_UP },
  };
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);
  g_autoptr (GArray) counts = count_event_types (index, trace, range, progress);
  g_auto (Table) table = TABLE (columns);
  double total = 0;

  for (guint i = 0; i < counts->len; i++)
    total += (double) g_array_index (counts, guint64, i);
  for (guint i = 0; i < trace->sources->len; i++)
    {
      const WeftSource *source = weft_trace_source (trace, i);

      for (guint j = 0; j < source->schema->event_classes->len; j++)
        {
          const WeftEventClass *class = g_ptr_array_index (source->schema->event_classes, j);
          guint64 count = g_array_index (counts, guint64, source->first_event_type + j);
          WeftReportRow *row;

          if (count == 0)
            continue;
          row = table_find (&table, class->name, class->name);
          row->cells[COUNT].number += (gint64) count;
          row->cells[SHARE].number =
              (gint64) (10000.0 * (double) row->cells[COUNT].number / total + 0.5);
        }
    }
  return table_finish (&table, progress, error);
}

WeftReport *
weft_statistics_compute (WeftIndex *index,
                         WeftStatisticsKind kind,
                         WeftRange range,
                         gboolean by_name,
                         WeftProgress *progress,
                         GError **error)
{
  switch (kind)
    {
    case WEFT_STATISTICS_CPUS:
      return count_cpus (index, range);
    case WEFT_STATISTICS_INTERRUPTS:
      return count_calls (index, WEFT_LATENCY_IRQ, WEFT_LATENCY_SOFTIRQ, range, progress, error);
    case WEFT_STATISTICS_SYSCALLS:
      return count_calls (index, WEFT_LATENCY_SYSCALL, WEFT_LATENCY_SYSCALL, range, progress,
                          error);
    case WEFT_STATISTICS_EVENTS:
      return count_events (index, range, progress, error);
    default:
      return count_threads (index, kind == WEFT_STATISTICS_PROCESSES, range, by_name, progress,
                            error);
    }
}
