#include "core/index/weft-pass.h"

#include "core/index/weft-index-private.h"
#include "core/index/weft-section.h"
#include "core/index/weft-stretch.h"

struct _WeftPass
{
  WeftIndex *index;
  GPtrArray *producers;
  gboolean has_begun; /* needs the index's lock */
  GMutex mutex;       /* held throughout a run */

  /* Of the scan under way. */
  WeftScanRun *scan;
  WeftTrace *trace;
  WeftRange range;
  GPtrArray *active; /* the producers that take part, by their tag */
  GArray *taps;
  const WeftTap **taps_by_type;
  const WeftRecord *(*sorted)[WEFT_RECORDS_PER_CALL]; /* by tag */
  WeftProgress *progress;
  GError *error;
};

WeftPass *
weft_pass_new (WeftIndex *index)
{
  WeftPass *self = g_new0 (WeftPass, 1);

  self->index = index;
  self->producers = g_ptr_array_new ();
  self->active = g_ptr_array_new ();
  self->taps = g_array_new (FALSE, FALSE, sizeof (WeftTap));
  g_mutex_init (&self->mutex);
  return self;
}

static void
drop_scan (WeftPass *self)
{
  g_clear_pointer (&self->scan, weft_scan_run_free);
  g_clear_pointer (&self->trace, weft_trace_unref);
  g_clear_pointer (&self->taps_by_type, g_free);
  g_clear_pointer (&self->sorted, g_free);
  for (guint i = 0; i < self->taps->len; i++)
    g_free (g_array_index (self->taps, WeftTap, i).probe);
  g_array_set_size (self->taps, 0);
}

void
weft_pass_free (WeftPass *self)
{
  drop_scan (self);
  g_ptr_array_unref (self->producers);
  g_ptr_array_unref (self->active);
  g_array_unref (self->taps);
  g_mutex_clear (&self->mutex);
  g_free (self);
}

gboolean
weft_pass_add (WeftPass *self, WeftProducer *producer)
{
  if (self->has_begun || self->producers->len == WEFT_N_RECORD_TAGS)
    return FALSE;
  g_ptr_array_add (self->producers, producer);
  producer->pass = self;
  return TRUE;
}

static WeftProducer *
get_active (const WeftPass *self, guint tag)
{
  return g_ptr_array_index (self->active, tag);
}

static void
make_taps (WeftPass *self)
{
  const WeftTap *tap;

  for (guint i = 0; i < self->trace->sources->len; i++)
    {
      const WeftSource *source = weft_trace_source (self->trace, i);

      for (guint j = 0; j < source->schema->event_classes->len; j++)
        {
          for (guint tag = 0; tag < self->active->len; tag++)
            {
              WeftProducer *producer = get_active (self, tag);
              WeftTap wanted = { producer->class->map, NULL, tag };

              if (wanted.map != NULL)
                wanted.probe = producer->class->probe (producer, source,
                                                       source->schema->event_classes->pdata[j]);
              if (wanted.probe != NULL)
                g_array_append_val (self->taps, wanted);
            }
          g_array_append_vals (self->taps, &(WeftTap){ 0 }, 1);
        }
    }

  self->taps_by_type = g_new (const WeftTap *, self->trace->n_event_types + 1);
  tap = (const WeftTap *) self->taps->data;
  for (guint type = 0; type < self->trace->n_event_types; type++)
    for (self->taps_by_type[type] = tap->map != NULL ? tap : NULL; tap++->map != NULL;)
      continue;
}

static gboolean
has_tap (const WeftPass *self, const WeftStream *stream, guint tag)
{
  for (guint i = 0; i < stream->class->event_classes->len; i++)
    {
      const WeftEventClass *class = g_ptr_array_index (stream->class->event_classes, i);

      for (const WeftTap *tap = self->taps_by_type[stream->source->first_event_type + class->index];
           tap != NULL && tap->map != NULL; tap++)
        if (tap->tag == tag)
          return TRUE;
    }
  return FALSE;
}

static gboolean
is_wanted_by (const WeftPass *self, const WeftStream *stream, guint tag)
{
  WeftProducer *producer = get_active (self, tag);
  const WeftProducerClass *class = producer->class;

  return class->map == NULL
         || (has_tap (self, stream, tag)
             && (class->wants_stream == NULL || class->wants_stream (producer, stream)));
}

static gboolean
wants_stream (const WeftStream *stream, gpointer data)
{
  const WeftPass *self = data;

  for (guint tag = 0; tag < self->active->len; tag++)
    if (is_wanted_by (self, stream, tag))
      return TRUE;
  return FALSE;
}

void
weft_pass_emit_gaps (guint packet, WeftTime order, gpointer data)
{
  const WeftWorker *worker = data;
  const WeftPass *self = worker->producer->pass;
  WeftScanJob *job = worker->job;
  const WeftStream *stream = job->batch->stream;
  WeftTime until = packet + 1 < stream->packets->len
                       ? weft_stream_packet (stream, packet + 1)->begin
                       : WEFT_TIME_NONE;

  if (order > job->range.end || (until != WEFT_TIME_NONE && until < job->range.begin))
    return;
  for (guint tag = 0; tag < self->active->len; tag++)
    if (get_active (self, tag)->class->wants_gaps && is_wanted_by (self, stream, tag))
      {
        WeftTime *gap = weft_scan_job_emit_at (job, MAX (order, job->range.begin), sizeof *gap);
        WeftRecord *record = (WeftRecord *) gap - 1;

        record->tag = tag;
        record->kind = WEFT_RECORD_GAP;
        *gap = until;
      }
}

/* A WeftWorker for each tag. */
static gpointer
workers_new (gpointer data)
{
  const WeftPass *self = data;
  WeftWorker *workers = g_new0 (WeftWorker, self->active->len);
  WeftInspector *inspector = weft_inspector_new (self->index);

  for (guint tag = 0; tag < self->active->len; tag++)
    {
      WeftProducer *producer = get_active (self, tag);

      workers[tag] = (WeftWorker){ producer, NULL, inspector };
      if (producer->class->worker_new != NULL)
        workers[tag].data = producer->class->worker_new (producer, self->trace);
    }
  return workers;
}

static void
workers_free (gpointer worker_data, gpointer data)
{
  g_autofree WeftWorker *workers = worker_data;
  const WeftPass *self = data;

  for (guint tag = 0; tag < self->active->len; tag++)
    if (get_active (self, tag)->class->worker_free != NULL)
      get_active (self, tag)->class->worker_free (&workers[tag]);
  weft_inspector_free (workers->inspector);
}

static void
map (WeftScanJob *job, gpointer data)
{
  WeftWorker *workers = data, *leader = NULL;
  const WeftPass *self = workers->producer->pass;
  guint first_type = job->batch->stream->source->first_event_type;
  WeftStretch stretch = { job, workers, self->taps_by_type + first_type };

  if (workers->producer == &self->index->rows->producer)
    stretch.counts = (guint64 *) workers->data + first_type;
  for (guint tag = 0; tag < self->active->len; tag++)
    {
      workers[tag].job = job;
      workers[tag].n_jobs++;
      if (get_active (self, tag)->class->map_stretch != NULL)
        leader = &workers[job->tag = tag];
    }

  weft_cursor_set_gap_func (job->cursor, weft_pass_emit_gaps, workers);
  if (leader != NULL)
    leader->producer->class->map_stretch (leader, &stretch);
  else
    while (weft_stretch_next (&stretch) != NULL)
      continue;
}

/* Each producer gets its records at once. The states come before those that ask about them. */
static gboolean
fold (const WeftRecord *const *records, guint n_records, gpointer data)
{
  WeftPass *self = data;
  guint counts[WEFT_N_RECORD_TAGS];

  memset (counts, 0, self->active->len * sizeof *counts);
  for (guint i = 0; i < n_records; i++)
    self->sorted[records[i]->tag][counts[records[i]->tag]++] = records[i];
  for (guint tag = 0; tag < self->active->len; tag++)
    if (counts[tag] > 0)
      {
        WeftProducer *producer = get_active (self, tag);

        weft_store_lock (producer->store);
        producer->class->fold (producer, self->sorted[tag], counts[tag]);
        weft_store_unlock (producer->store);
      }
  return TRUE;
}

static void
set_frontier (WeftProducer *producer, WeftTime frontier, double fraction)
{
  g_atomic_int_set (&producer->progress, (int) (fraction * 1e6));
  __atomic_store_n (&producer->frontier, MAX (frontier, producer->frontier), __ATOMIC_RELEASE);
}

static gboolean
publish (WeftTime frontier, double fraction, gpointer data)
{
  WeftPass *self = data;

  for (guint tag = 0; tag < self->active->len; tag++)
    {
      WeftProducer *producer = get_active (self, tag);

      weft_store_lock (producer->store);
      weft_store_advance (producer->store, MIN (frontier, self->range.end),
                          self->error == NULL ? &self->error : NULL);
      weft_store_unlock (producer->store);
      /* The horizon is reached only once the workers have handed in what they counted. */
      set_frontier (producer, MIN (frontier, self->trace->horizon - 1), fraction);
    }
  weft_progress_set (self->progress, fraction);
  return self->error == NULL;
}

/* Producers that have not come from the cache all have the same frontier. */
static void
start_scan (WeftPass *self, WeftTrace *trace)
{
  WeftScan scan = { .trace = trace,
                    .jobs = self->index->options.jobs,
                    .data = self,
                    .wants_stream = wants_stream,
                    .worker_new = workers_new,
                    .worker_free = workers_free,
                    .map = map,
                    .consume = fold,
                    .progress = publish };

  self->range = weft_range_intersect (self->index->range, trace->range);
  self->range.end = MIN (self->range.end, MAX (trace->horizon - 1, self->range.begin));
  g_ptr_array_set_size (self->active, 0);
  for (guint i = 0; i < self->producers->len; i++)
    {
      WeftProducer *producer = g_ptr_array_index (self->producers, i);

      if (producer->frontier >= trace->horizon)
        continue;
      g_ptr_array_add (self->active, producer);
      /* Damage can lie before the first event and after the last, and in a trace without any. */
      scan.range = weft_range_intersect (self->index->range,
                                         (WeftRange){ producer->frontier, WEFT_TIME_MAX });
      if (producer->diagnostics != NULL)
        scan.diagnostics = producer->diagnostics;
      weft_store_lock (producer->store);
      if (producer->class->begin_scan != NULL)
        producer->class->begin_scan (producer, trace, self->range);
      weft_store_unlock (producer->store);
    }
  if (self->active->len == 0)
    return;

  self->trace = weft_trace_ref (trace);
  self->sorted = g_malloc_n (self->active->len, sizeof *self->sorted);
  make_taps (self);
  self->scan = weft_scan_run_new (&scan);
}

static gboolean
complete_scan (WeftPass *self, GError **error)
{
  g_autoptr (WeftTrace) trace = NULL;

  if (self->scan == NULL)
    return TRUE;
  if (!weft_scan_run_continue (self->scan, weft_progress_get_cancellable (self->progress)))
    {
      if (self->error != NULL)
        g_propagate_error (error, g_steal_pointer (&self->error));
      else
        weft_progress_check (self->progress, error);
      return FALSE;
    }

  trace = weft_trace_ref (self->trace);
  drop_scan (self);
  g_clear_error (&self->error);
  for (guint tag = 0; tag < self->active->len; tag++)
    {
      weft_section_save (get_active (self, tag), trace);
      set_frontier (get_active (self, tag), trace->horizon, 1);
    }
  return TRUE;
}

gboolean
weft_pass_run (WeftPass *self,
               WeftTrace *trace,
               WeftProducer *wanted,
               WeftProgress *progress,
               GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  gboolean is_first;

  g_mutex_lock (&self->index->mutex);
  is_first = !self->has_begun;
  self->has_begun = TRUE;
  g_mutex_unlock (&self->index->mutex);
  for (guint i = 0; is_first && i < self->producers->len; i++)
    if (weft_section_load (self->producers->pdata[i], trace))
      set_frontier (self->producers->pdata[i], trace->horizon, 1);

  self->progress = progress;
  if (!complete_scan (self, error))
    return FALSE;
  start_scan (self, trace);
  if (!complete_scan (self, error))
    return FALSE;

  if (wanted->class->finish != NULL)
    wanted->class->finish (wanted);
  return TRUE;
}
