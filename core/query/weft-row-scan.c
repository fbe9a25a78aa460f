#include "core/query/weft-rows-private.h"

typedef struct
{
  const WeftRowView *view;
  const WeftRowScan *scan;
} Context;

typedef struct
{
  const Context *context;
  WeftInspector *inspector;
} Worker;

static gboolean
wants_stream (const WeftStream *stream, gpointer data)
{
  const WeftFilter *filter = ((const Context *) data)->view->list->filter;

  return filter == NULL || weft_filter_wants_stream (filter, stream);
}

static gpointer
worker_new (gpointer data)
{
  const Context *context = data;
  Worker worker = { context, weft_inspector_new (context->view->list->index) };

  return g_memdup2 (&worker, sizeof worker);
}

static void
worker_free (gpointer worker, gpointer data)
{
  weft_inspector_free (((Worker *) worker)->inspector);
  g_free (worker);
}

static void
map (WeftScanJob *job, gpointer data)
{
  const Worker *worker = data;
  const WeftFilter *filter = worker->context->view->list->filter;
  WeftChunker chunker = { 0 };
  const WeftEvent *event;

  while ((event = weft_scan_job_next_inline (job)) != NULL)
    if (filter == NULL || weft_filter_matches (filter, worker->inspector, event))
      {
        weft_chunker_add (&chunker, job);
        if (worker->context->scan->singly)
          weft_chunker_finish (&chunker, job);
      }
  weft_chunker_finish (&chunker, job);
}

static gboolean
consume (const WeftRecord *const *records, guint n_records, gpointer data)
{
  const WeftRowScan *scan = ((const Context *) data)->scan;

  for (guint i = 0; i < n_records; i++)
    if (!scan->consume (weft_record_data (records[i]), scan->data))
      return FALSE;
  return TRUE;
}

static gboolean
progress (WeftTime frontier, double fraction, gpointer data)
{
  const WeftRowScan *scan = ((const Context *) data)->scan;

  if (scan->progress != NULL)
    scan->progress (frontier, fraction, scan->data);
  return TRUE;
}

gboolean
weft_row_view_scan (const WeftRowView *self,
                    const WeftRowScan *scan,
                    GCancellable *cancellable,
                    GError **error)
{
  WeftScan run = {
    .trace = self->trace,
    .range = scan->range,
    .jobs = weft_index_get_jobs (self->list->index),
    .may_stop_soon = scan->singly,
    .data = &(Context){ self, scan },
    .wants_stream = wants_stream,
    .worker_new = worker_new,
    .worker_free = worker_free,
    .map = map,
    .consume = consume,
    .progress = progress,
  };

  return weft_scan_run (&run, cancellable, error);
}
