#include "core/query/weft-tally.h"

#include "core/scan/weft-scan.h"

typedef struct
{
  WeftIndex *index;
  WeftTrace *trace;
  const WeftScope *scope;
  const WeftCatalog *catalog;
  WeftProgress *progress;
  WeftTally *total;
} Count;

/* Counts its own share, so that nothing has to be put in order. */
typedef struct
{
  const Count *count;
  WeftInspector *inspector;
  WeftTally found;
} Worker;

static WeftTally
new_tally (const Count *count)
{
  const WeftCatalog *catalog = count->catalog;

  return (WeftTally){ 0, g_new0 (guint64, count->trace->n_event_types),
                      g_malloc0 (catalog != NULL ? catalog->threads->len : 0),
                      g_malloc0 (catalog != NULL ? catalog->cpus->len : 0) };
}

void
weft_tally_clear (WeftTally *self)
{
  g_clear_pointer (&self->types, g_free);
  g_clear_pointer (&self->threads, g_free);
  g_clear_pointer (&self->cpus, g_free);
}

static gpointer
worker_new (gpointer data)
{
  const Count *count = data;

  return g_memdup2 (&(Worker){ count, weft_inspector_new (count->index), new_tally (count) },
                    sizeof (Worker));
}

static void
worker_free (gpointer worker_data, gpointer data)
{
  g_autofree Worker *worker = worker_data;
  const Count *count = data;

  for (guint i = 0; i < count->trace->n_event_types; i++)
    {
      count->total->types[i] += worker->found.types[i];
      count->total->n_events += worker->found.types[i];
    }
  for (guint i = 0; count->catalog != NULL && i < count->catalog->threads->len; i++)
    count->total->threads[i] |= worker->found.threads[i];
  for (guint i = 0; count->catalog != NULL && i < count->catalog->cpus->len; i++)
    count->total->cpus[i] |= worker->found.cpus[i];
  weft_tally_clear (&worker->found);
  weft_inspector_free (worker->inspector);
}

/* FALSE if the event's thread or CPU is not in the scope. */
static gboolean
note_place (Worker *worker, const WeftEvent *event)
{
  const Count *count = worker->count;
  const WeftRunner *runner = weft_inspector_get_runner (worker->inspector, event);
  WeftCpu cpu = { event->stream->source->machine,
                  weft_inspector_get_cpu (worker->inspector, event) };
  WeftLaneKey thread = weft_index_identify_thread (count->index, cpu.machine,
                                                   weft_runner_get_id (runner), event->order);
  WeftThreadId id;
  guint place;

  if (!weft_scope_has_cpu (count->scope, cpu.machine, cpu.number)
      || !weft_scope_has_thread (count->scope, &thread))
    return FALSE;
  if (count->catalog == NULL)
    return TRUE;
  if (g_array_binary_search (count->catalog->cpus, &cpu, weft_cpu_compare, &place))
    worker->found.cpus[place] = TRUE;
  if ((id = weft_index_find_thread (count->index, cpu.machine, weft_runner_get_id (runner),
                                    event->order))
      < count->catalog->threads->len)
    worker->found.threads[id] = TRUE;
  return TRUE;
}

static void
count_stretch (WeftScanJob *job, gpointer data)
{
  Worker *worker = data;
  const WeftScope *scope = worker->count->scope;
  gboolean needs_place =
      worker->count->catalog != NULL || (scope->lanes != NULL && scope->lanes->len > 0);
  guint64 *types = worker->found.types + weft_scan_job_get_stream (job)->source->first_event_type;
  const WeftEvent *event;

  while ((event = weft_scan_job_next (job)) != NULL)
    if ((scope->filter == NULL || weft_filter_matches (scope->filter, worker->inspector, event))
        && (!needs_place || note_place (worker, event)))
      types[event->class->index]++;
}

static gboolean
wants_stream (const WeftStream *stream, gpointer data)
{
  guint machine = ((Count *) data)->scope->machine;

  return machine == WEFT_ANY_MACHINE || machine == stream->source->machine;
}

static gboolean
report_progress (WeftTime frontier, double fraction, gpointer data)
{
  weft_progress_set (((Count *) data)->progress, fraction);
  return TRUE;
}

gboolean
weft_tally_take (WeftTally *self,
                 WeftIndex *index,
                 const WeftScope *scope,
                 const WeftCatalog *catalog,
                 WeftDiagnostics *diagnostics,
                 WeftProgress *progress,
                 GError **error)
{
  g_return_val_if_fail (self != NULL, FALSE);
  g_return_val_if_fail (index != NULL, FALSE);
  g_return_val_if_fail (scope != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);
  Count count = { index, trace, scope, catalog, progress, self };
  WeftScan scan = { .trace = trace,
                    .range = scope->range,
                    .jobs = weft_index_get_jobs (index),
                    .diagnostics = diagnostics,
                    .data = &count,
                    .wants_stream = wants_stream,
                    .worker_new = worker_new,
                    .worker_free = worker_free,
                    .map = count_stretch,
                    .progress = report_progress };

  *self = new_tally (&count);
  return weft_scan_run (&scan, weft_progress_get_cancellable (progress), error);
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

GArray *
weft_scope_list_threads (const WeftScope *scope,
                         WeftIndex *index,
                         const WeftCatalog *catalog,
                         WeftProgress *progress,
                         GError **error)
{
  g_return_val_if_fail (scope != NULL, NULL);
  g_return_val_if_fail (index != NULL, NULL);
  g_return_val_if_fail (catalog != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  gboolean by_events = scope->filter != NULL;
  g_auto (WeftTally) tally = { 0 };
  GArray *chosen;

  if (by_events && !weft_tally_take (&tally, index, scope, catalog, NULL, progress, error))
    return NULL;

  chosen = g_array_new (FALSE, FALSE, sizeof (WeftThreadId));
  for (WeftThreadId id = 0; id < catalog->threads->len; id++)
    {
      const WeftThread *thread = weft_catalog_thread (catalog, id);
      WeftLaneKey key;

      if (!weft_range_overlaps (scope->range, (WeftRange){ thread->birth, thread->death }))
        continue;
      key = weft_lane_key_for_thread (thread);
      if (weft_scope_has_thread (scope, &key) && (!by_events || tally.threads[id]))
        g_array_append_val (chosen, id);
    }
  g_array_sort_with_data (chosen, compare_threads, (gpointer) catalog);
  return chosen;
}
