#include "core/analysis/tracks/weft-pass.h"

struct _WeftPass
{
  WeftIndex *index;
  const WeftPassFuncs *funcs;
  gpointer data;
  WeftStore *store; /* atomic */

  GMutex mutex;          /* held throughout a run */
  WeftTime frontier;     /* all records before it have been folded */
  guint64 n_at_frontier; /* and so have this many at it */

  /* Of the current run. */
  GPtrArray *probes; /* for each event type */
  WeftProgress *progress;
  guint64 n_to_skip;
  GError *error;
};

typedef struct
{
  WeftPass *pass;
  WeftInspector *inspector;
  gpointer data;
} Worker;

WeftPass *
weft_pass_new (WeftIndex *index, const WeftPassFuncs *funcs, gpointer data)
{
  WeftPass *self = g_new0 (WeftPass, 1);

  self->index = weft_index_ref (index);
  self->funcs = funcs;
  self->data = data;
  self->frontier = WEFT_TIME_MIN;
  g_mutex_init (&self->mutex);
  return self;
}

void
weft_pass_free (WeftPass *self)
{
  g_clear_pointer (&self->store, weft_store_free);
  weft_index_unref (self->index);
  g_mutex_clear (&self->mutex);
  g_free (self);
}

WeftStore *
weft_pass_get_store (WeftPass *self)
{
  return g_atomic_pointer_get (&self->store);
}

static gboolean
wants_stream (const WeftStream *stream, gpointer data)
{
  WeftPass *self = data;

  for (guint i = 0; i < stream->class->event_classes->len; i++)
    {
      const WeftEventClass *class = g_ptr_array_index (stream->class->event_classes, i);

      if (g_ptr_array_index (self->probes, stream->source->first_event_type + class->index) != NULL)
        return self->funcs->wants_stream == NULL || self->funcs->wants_stream (stream, self->data);
    }
  return FALSE;
}

static gpointer
worker_new (gpointer data)
{
  WeftPass *self = data;
  Worker worker = { self, weft_inspector_new (self->index),
                    self->funcs->worker_new != NULL ? self->funcs->worker_new (self->data)
                                                    : self->data };

  return g_memdup2 (&worker, sizeof worker);
}

static void
worker_free (gpointer worker, gpointer data)
{
  WeftPass *self = data;

  if (self->funcs->worker_free != NULL)
    self->funcs->worker_free (((Worker *) worker)->data);
  weft_inspector_free (((Worker *) worker)->inspector);
  g_free (worker);
}

static void
map (WeftScanJob *job, gpointer data)
{
  Worker *worker = data;
  WeftPass *self = worker->pass;
  gpointer *probes = self->probes->pdata + weft_scan_job_get_stream (job)->source->first_event_type;
  const WeftEvent *event;

  while ((event = weft_scan_job_next (job)) != NULL)
    if (probes[event->class->index] != NULL)
      self->funcs->map (job, event, probes[event->class->index], worker->inspector, worker->data);
}

static gboolean
consume (const WeftRecord *const *records, guint n_records, gpointer data)
{
  WeftPass *self = data;
  gboolean written;

  weft_store_lock (self->store);
  for (guint i = 0; i < n_records; i++)
    {
      if (records[i]->order != self->frontier)
        {
          self->frontier = records[i]->order;
          self->n_at_frontier = self->n_to_skip = 0;
        }
      if (self->n_to_skip > 0)
        self->n_to_skip--;
      else
        {
          self->n_at_frontier++;
          self->funcs->fold (records[i], self->data);
        }
    }
  written = weft_store_advance (self->store, self->frontier, &self->error);
  weft_store_unlock (self->store);
  return written;
}

static gboolean
report_progress (WeftTime frontier, double fraction, gpointer data)
{
  weft_progress_set (((WeftPass *) data)->progress, fraction);
  return TRUE;
}

static GPtrArray *
make_probes (const WeftPass *self, const WeftTrace *trace)
{
  GPtrArray *probes = g_ptr_array_new_with_free_func (g_free);

  g_ptr_array_set_size (probes, (int) trace->n_event_types);
  for (guint i = 0; i < trace->sources->len; i++)
    {
      const WeftSource *source = weft_trace_source (trace, i);

      for (guint j = 0; j < source->schema->event_classes->len; j++)
        probes->pdata[source->first_event_type + j] = self->funcs->probe (
            source, g_ptr_array_index (source->schema->event_classes, j), self->data);
    }
  return probes;
}

gboolean
weft_pass_run (WeftPass *self, WeftProgress *progress, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (self->index);
  g_autoptr (GPtrArray) probes = NULL;
  WeftScan scan = { .trace = trace,
                    .range = { self->frontier, WEFT_TIME_MAX },
                    .jobs = weft_index_get_jobs (self->index),
                    .data = self,
                    .wants_stream = wants_stream,
                    .worker_new = worker_new,
                    .worker_free = worker_free,
                    .map = map,
                    .consume = consume,
                    .progress = report_progress };
  gboolean written;

  if (self->frontier >= trace->horizon)
    return TRUE;
  if (self->store == NULL)
    g_atomic_pointer_set (&self->store, weft_store_new (error));
  if (self->store == NULL)
    return FALSE;

  self->probes = probes = make_probes (self, trace);
  self->progress = progress;
  self->n_to_skip = self->n_at_frontier;
  if (!weft_scan_run (&scan, weft_progress_get_cancellable (progress), error)
      || self->error != NULL)
    {
      if (self->error != NULL && error != NULL && *error == NULL)
        *error = g_steal_pointer (&self->error);
      g_clear_error (&self->error);
      return FALSE;
    }

  if (self->funcs->finish != NULL)
    self->funcs->finish (self->data);
  weft_store_lock (self->store);
  written = weft_store_advance (self->store, MIN (trace->range.end, trace->horizon), error);
  weft_store_unlock (self->store);
  if (written)
    {
      self->frontier = trace->horizon;
      self->n_at_frontier = 0;
    }
  return written;
}
