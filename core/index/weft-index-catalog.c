#include "core/index/weft-index-private.h"

static void
count_event_types (WeftIndexData *data, const WeftTrace *trace, GArray *all)
{
  for (guint i = 0; i < trace->sources->len; i++)
    {
      const WeftSource *source = weft_trace_source (trace, i);
      guint n_classes = source->schema->event_classes->len;
      const GArray *counts = weft_index_data_get_counts (data, i, n_classes);

      for (guint class = 0; class < n_classes; class ++)
        g_array_index (all, guint64, source->first_event_type + class) =
            g_array_index (counts, guint64, class);
    }
}

/* A CPU is listed as soon as it has a stream, so that the first picture has its lane. */
static void
add_stream_cpus (WeftIndex *self, const WeftTrace *trace, GArray *cpus)
{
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

WeftCatalog *
weft_index_dup_catalog (WeftIndex *self)
{
  WeftCatalog *catalog = weft_catalog_new ();
  gboolean complete = weft_index_is_complete (self);
  WeftTime frontier = weft_index_get_frontier (self);
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (self);
  WeftIndexData *data = weft_index_get_data (self);

  catalog->complete = complete;
  catalog->range =
      (WeftRange){ trace->range.begin, CLAMP (frontier - 1, trace->range.begin, trace->range.end) };
  g_array_set_size (catalog->event_counts, trace->n_event_types);
  g_array_set_size (catalog->stream_counts, trace->streams->len);
  weft_diagnostics_append_all (catalog->diagnostics, trace->diagnostics);

  if (data != NULL)
    {
      weft_store_lock (data->store);
      weft_model_fill_catalog (data->model, catalog);
      count_event_types (data, trace, catalog->event_counts);
      weft_store_unlock (data->store);

      catalog->n_events = weft_chunks_get_n_rows (data->chunks);
      weft_chunks_count_streams (data->chunks, catalog->stream_counts);
      weft_diagnostics_append_all (catalog->diagnostics, data->diagnostics);
    }
  add_stream_cpus (self, trace, catalog->cpus);
  catalog->n_lost_events = count_lost_events (catalog->diagnostics);
  return catalog;
}

gboolean
weft_index_get_thread (WeftIndex *self, WeftThreadId id, WeftThread *thread)
{
  WeftIndexData *data = weft_index_get_data (self);
  gboolean found;

  if (data == NULL)
    return FALSE;

  weft_store_lock (data->store);
  if ((found = id < data->model->threads->len))
    *thread =
        weft_model_describe_thread (data->model, g_ptr_array_index (data->model->threads, id));
  weft_store_unlock (data->store);
  return found;
}

WeftThreadId
weft_index_find_thread (WeftIndex *self, guint machine, gint64 tid, WeftTime time)
{
  WeftIndexData *data = weft_index_get_data (self);
  const WeftModelThread *thread;

  if (data == NULL)
    return WEFT_NO_THREAD;

  weft_store_lock (data->store);
  thread = weft_model_find_thread (data->model, machine, tid, time);
  weft_store_unlock (data->store);
  return thread != NULL ? thread->id : WEFT_NO_THREAD;
}
