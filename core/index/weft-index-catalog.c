#include "core/index/weft-index-private.h"

/* A CPU is listed as soon as it has a stream, so that the first picture has its lane. */
static void
add_stream_cpus (WeftIndex *self, const WeftTrace *trace, WeftCatalog *catalog)
{
  GArray *cpus = catalog->cpus;
  guint kept = 0;

  for (guint i = 0; i < trace->streams->len; i++)
    {
      const WeftStream *stream = weft_trace_stream (trace, i);
      const WeftDialect *dialect = weft_index_get_dialect (self, stream->source);
      WeftCpu cpu = { .machine = stream->source->machine,
                      .number = stream->cpu,
                      .has_states = dialect->streams[stream->class->index].has_switches };

      if (stream->cpu >= 0)
        g_array_append_val (cpus, cpu);
      if (cpu.has_states && !(dialect->flags & WEFT_FACT_FIRMWARE))
        {
          catalog->lacks_wakeups |= !(dialect->flags & WEFT_FACT_HAS_WAKEUPS);
          catalog->lacks_interrupts |=
              (dialect->flags & WEFT_FACT_HAS_WAKEUPS) && !dialect->sees_interrupts;
        }
    }

  g_array_sort (cpus, weft_cpu_compare);
  for (guint i = 0; i < cpus->len; i++)
    {
      WeftCpu *all = (WeftCpu *) cpus->data;

      if (kept > 0 && weft_cpu_compare (&all[kept - 1], &all[i]) == 0)
        all[kept - 1].has_states |= all[i].has_states;
      else
        all[kept++] = all[i];
    }
  g_array_set_size (cpus, kept);
}

static guint64
count_lost_events (WeftDiagnostics *diagnostics)
{
  g_autoptr (GArray) summary = weft_diagnostics_summarize (diagnostics);
  guint64 lost = 0;

  for (guint i = 0; i < summary->len; i++)
    {
      const WeftDiagnostic *diagnostic = &g_array_index (summary, WeftDiagnostic, i);

      if (diagnostic->kind == WEFT_DIAGNOSTIC_LOST_EVENTS
          && !g_uint64_checked_add (&lost, lost, diagnostic->amount))
        return G_MAXUINT64;
    }
  return lost;
}

static void
name_host (const WeftTrace *trace, WeftThread *thread)
{
  if (trace->machines->len > 1 && thread->machine < trace->machines->len)
    thread->host = g_intern_string (trace->machines->pdata[thread->machine]);
}

static WeftCatalog *
make_catalog (WeftIndex *self)
{
  const WeftModel *model = self->states->model;
  WeftCatalog *catalog = weft_catalog_new ();
  gboolean complete = weft_index_is_complete (self);
  WeftTime frontier = weft_index_get_frontier (self);
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (self);

  catalog->complete = complete;
  catalog->range =
      (WeftRange){ trace->range.begin, CLAMP (frontier - 1, trace->range.begin, trace->range.end) };
  weft_diagnostics_append_all (catalog->diagnostics, trace->diagnostics);

  weft_rows_producer_fill_catalog (self->rows, trace, catalog);
  weft_store_lock (model->store);
  weft_model_fill_catalog (model, catalog);
  weft_store_unlock (model->store);
  for (guint i = 0; i < catalog->threads->len; i++)
    name_host (trace, &g_array_index (catalog->threads, WeftThread, i));
  add_stream_cpus (self, trace, catalog);
  catalog->n_lost_events = count_lost_events (catalog->diagnostics);
  return catalog;
}

/* That of a finished trace is made once. */
WeftCatalog *
weft_index_dup_catalog (WeftIndex *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  if (weft_index_get_frontier (self) <= WEFT_TIME_MAX)
    return make_catalog (self);
  if (g_once_init_enter (&self->catalog))
    g_once_init_leave (&self->catalog, make_catalog (self));
  return weft_catalog_ref (self->catalog);
}

gboolean
weft_index_get_thread (WeftIndex *self, WeftThreadId id, WeftThread *thread)
{
  g_return_val_if_fail (self != NULL, FALSE);

  const WeftModel *model = self->states->model;
  gboolean found;

  weft_store_lock (model->store);
  if ((found = id < model->threads->len))
    *thread = weft_model_describe_thread (model, g_ptr_array_index (model->threads, id));
  weft_store_unlock (model->store);
  return found;
}

WeftThreadId
weft_index_find_thread (WeftIndex *self, guint machine, gint64 tid, WeftTime time)
{
  g_return_val_if_fail (self != NULL, WEFT_NO_THREAD);

  const WeftModel *model = self->states->model;
  const WeftModelThread *thread;

  weft_store_lock (model->store);
  thread = weft_model_find_thread (model, machine, tid, time);
  weft_store_unlock (model->store);
  return thread != NULL ? thread->id : WEFT_NO_THREAD;
}

WeftLaneKey
weft_index_identify_thread (WeftIndex *self, guint machine, gint64 tid, WeftTime time)
{
  const WeftModel *model = self->states->model;
  WeftLaneKey key = { WEFT_LANE_THREAD, machine, weft_id_is_virtual (tid) ? (guint32) tid : tid,
                      WEFT_TIME_MIN };
  const WeftModelThread *thread;

  /* The model learns of a container's thread only after the marks of its first event. */
  if (weft_id_is_contained (tid))
    key.birth = weft_guest_birth (tid >> 32);
  weft_store_lock (model->store);
  thread = weft_model_find_thread (model, machine, tid, time);
  if (thread != NULL && thread->info.birth <= time)
    key = weft_lane_key_for_thread (&thread->info);
  weft_store_unlock (model->store);
  return key;
}

gboolean
weft_index_get_thread_by_key (WeftIndex *self, const WeftLaneKey *key, WeftThread *thread)
{
  g_return_val_if_fail (self != NULL, FALSE);
  g_return_val_if_fail (key != NULL, FALSE);

  return weft_index_get_thread (
      self, weft_index_find_thread (self, key->machine, key->id, key->birth), thread);
}
