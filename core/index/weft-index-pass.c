/* One pass over a trace: extractors work in parallel, and their facts are folded in time order. */
#include "index/weft-extractor.h"
#include "state/weft-scheduler.h"

typedef struct
{
  WeftIndex *index;
  WeftIndexData *data;
  const WeftTrace *trace;
  WeftRange range;
  WeftModelMachine **machines; /* for each stream */
  GError *error;
} Pass;

static gpointer
worker_new (gpointer data)
{
  const Pass *pass = data;

  return weft_extractor_new (pass->index, pass->trace);
}

static void
worker_free (gpointer worker, gpointer data)
{
  const Pass *pass = data;

  weft_store_lock (pass->data->store);
  weft_extractor_add_counts (worker, pass->data);
  weft_store_unlock (pass->data->store);
  weft_extractor_free (worker);
}

static gboolean
fold (const WeftRecord *const *records, guint n_records, gpointer data)
{
  const Pass *pass = data;
  WeftModel *model = pass->data->model;

  if (!pass->trace->has_events)
    return TRUE;

  weft_store_lock (pass->data->store);
  for (guint i = 0; i < n_records; i++)
    {
      const WeftFactHead *head = weft_record_data (records[i]);

      if (G_UNLIKELY (head->kind == WEFT_FACT_FOREIGN))
        weft_chunks_append (pass->data->chunks, &((const WeftChunkRecord *) head)->chunk);
      else
        weft_scheduler_apply (model, pass->machines[records[i]->stream],
                              CLAMP (records[i]->order, pass->range.begin, pass->range.end), head);
    }
  weft_store_unlock (pass->data->store);
  return TRUE;
}

static gboolean
publish (WeftTime frontier, double fraction, gpointer data)
{
  Pass *pass = data;
  gboolean written;

  weft_store_lock (pass->data->store);
  written = weft_store_advance (pass->data->store, MIN (frontier, pass->range.end), &pass->error);
  weft_store_unlock (pass->data->store);

  /* Reaching the horizon is left to the caller, who has the counts to add first. */
  weft_index_set_frontier (pass->index, MIN (frontier, pass->trace->horizon - 1), fraction);
  return written;
}

gboolean
weft_index_run_pass (WeftIndex *self,
                     const WeftTrace *trace,
                     WeftRange range,
                     GCancellable *cancellable,
                     GError **error)
{
  g_autofree WeftModelMachine **machines = g_new (WeftModelMachine *, trace->streams->len);
  Pass pass = { self,
                self->data,
                trace,
                weft_range_intersect (
                    range, (WeftRange){ WEFT_TIME_MIN, MAX (trace->horizon - 1, range.begin) }),
                machines,
                NULL };
  WeftScan scan = {
    .trace = trace,
    .range = pass.range,
    .jobs = self->options.jobs,
    .diagnostics = self->data->diagnostics,
    .data = &pass,
    .worker_new = worker_new,
    .worker_free = worker_free,
    .map = weft_extractor_map,
    .consume = fold,
    .progress = publish,
  };

  /* Damage can lie before the first event and after the last, and in a trace without any. */
  if (self->range.end == WEFT_TIME_MAX)
    scan.range = (WeftRange){ self->frontier, WEFT_TIME_MAX };

  weft_store_lock (self->data->store);
  if (weft_chunks_get_n_rows (self->data->chunks) == 0)
    self->data->model->begin = range.begin;
  for (guint i = 0; i < trace->streams->len; i++)
    machines[i] =
        weft_model_get_machine (self->data->model, weft_trace_stream (trace, i)->source->machine);
  weft_store_unlock (self->data->store);

  if (!weft_scan_run (&scan, cancellable, error))
    {
      g_clear_error (&pass.error);
      return FALSE;
    }
  if (pass.error == NULL)
    return TRUE;

  g_propagate_error (error, pass.error);
  return FALSE;
}
