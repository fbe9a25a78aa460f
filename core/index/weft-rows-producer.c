#include "core/index/weft-rows-producer.h"

#include "core/base/weft-limits.h"

/* Needs the store's lock. Grows them to `n_classes` at least. */
static GArray *
get_counts (WeftRowsProducer *self, guint source, guint n_classes)
{
  GArray *counts;

  while (self->counts->len <= source)
    g_ptr_array_add (self->counts, g_array_new (FALSE, TRUE, sizeof (guint64)));
  counts = g_ptr_array_index (self->counts, source);
  return g_array_set_size (counts, MAX (counts->len, n_classes));
}

static void
begin_scan (WeftProducer *producer, const WeftTrace *trace, WeftRange range)
{
  ((WeftRowsProducer *) producer)->trace = trace;
}

/* A count for each event type, which weft_stretch_next() keeps. */
static gpointer
worker_new (WeftProducer *producer, const WeftTrace *trace)
{
  return g_new0 (guint64, trace->n_event_types + 1);
}

static void
worker_free (WeftWorker *worker)
{
  WeftRowsProducer *self = (WeftRowsProducer *) worker->producer;
  g_autofree guint64 *own = worker->data;

  weft_store_lock (worker->producer->store);
  for (guint i = 0; i < self->trace->sources->len; i++)
    {
      const WeftSource *source = weft_trace_source (self->trace, i);
      guint n_classes = source->schema->event_classes->len;
      GArray *counts = get_counts (self, i, n_classes);

      for (guint j = 0; j < n_classes; j++)
        g_array_index (counts, guint64, j) += own[source->first_event_type + j];
    }
  weft_store_unlock (worker->producer->store);
}

static void
fold (WeftProducer *producer, const WeftRecord *const *records, guint n_records)
{
  for (guint i = 0; i < n_records; i++)
    weft_chunks_append (((WeftRowsProducer *) producer)->chunks, weft_record_data (records[i]));
}

static void
pack_diagnostics (WeftDiagnostics *diagnostics, GByteArray *out)
{
  g_autoptr (GArray) list = weft_diagnostics_list (diagnostics);

  weft_pack_number (out, list->len);
  for (guint i = 0; i < list->len; i++)
    {
      const WeftDiagnostic *diagnostic = &g_array_index (list, WeftDiagnostic, i);

      weft_pack_number (out, diagnostic->kind);
      weft_pack_string (out, diagnostic->file);
      weft_pack_after (out, diagnostic->offset, -1);
      weft_pack_number (out, diagnostic->range.begin != WEFT_TIME_NONE);
      if (diagnostic->range.begin != WEFT_TIME_NONE)
        {
          weft_pack_after (out, diagnostic->range.begin, 0);
          weft_pack_after (out, diagnostic->range.end, diagnostic->range.begin);
        }
      weft_pack_number (out, diagnostic->amount);
      weft_pack_after (out, diagnostic->cpu, -1);
      weft_pack_number (out, diagnostic->count);
      weft_pack_string (out, diagnostic->cause);
    }
}

static void
unpack_diagnostics (WeftDiagnostics *diagnostics, WeftUnpacker *in)
{
  for (guint left = weft_unpack_count (in); left > 0 && !in->failed; left--)
    {
      WeftDiagnostic diagnostic = { .range = WEFT_RANGE_NONE };

      diagnostic.kind = weft_unpack_below (in, WEFT_N_DIAGNOSTIC_KINDS);
      diagnostic.file = weft_unpack_string (in);
      diagnostic.offset = weft_unpack_after (in, -1);
      if (weft_unpack_number (in))
        {
          diagnostic.range.begin = weft_unpack_time (in, 0);
          diagnostic.range.end = weft_unpack_time (in, diagnostic.range.begin);
        }
      diagnostic.amount = weft_unpack_number (in);
      diagnostic.cpu = (int) weft_unpack_below (in, WEFT_MAX_CPUS + 1) - 1;
      diagnostic.count = weft_unpack_number (in);
      diagnostic.cause = weft_unpack_string (in);
      weft_diagnostics_append (diagnostics, &diagnostic);
    }
}

static void
pack (WeftProducer *producer, GByteArray *out)
{
  WeftRowsProducer *self = (WeftRowsProducer *) producer;

  weft_chunks_pack (self->chunks, out);
  weft_pack_number (out, self->counts->len);
  for (guint i = 0; i < self->counts->len; i++)
    {
      const GArray *counts = g_ptr_array_index (self->counts, i);

      weft_pack_number (out, counts->len);
      for (guint j = 0; j < counts->len; j++)
        weft_pack_number (out, g_array_index (counts, guint64, j));
    }
  pack_diagnostics (producer->diagnostics, out);
}

static void
unpack (WeftProducer *producer, WeftUnpacker *in, const WeftTrace *trace)
{
  WeftRowsProducer *self = (WeftRowsProducer *) producer;

  weft_chunks_unpack (self->chunks, in, trace);
  for (guint i = 0, n_sources = weft_unpack_count (in); i < n_sources && !in->failed; i++)
    {
      GArray *counts = get_counts (self, i, weft_unpack_count (in));

      for (guint j = 0; j < counts->len; j++)
        g_array_index (counts, guint64, j) = weft_unpack_number (in);
    }
  unpack_diagnostics (producer->diagnostics, in);
}

static void
free_rows (WeftProducer *producer)
{
  WeftRowsProducer *self = (WeftRowsProducer *) producer;

  weft_chunks_free (self->chunks);
  g_ptr_array_unref (self->counts);
  weft_diagnostics_unref (producer->diagnostics);
}

WeftProducer *
weft_rows_producer_new (void)
{
  static const WeftProducerClass class = { .name = "rows",
                                           .version = 1,
                                           .worker_new = worker_new,
                                           .worker_free = worker_free,
                                           .begin_scan = begin_scan,
                                           .fold = fold,
                                           .pack = pack,
                                           .unpack = unpack,
                                           .free = free_rows };
  WeftRowsProducer *self = g_new0 (WeftRowsProducer, 1);

  self->producer.class = &class;
  /* Diagnostics are kept as they were worded, so that the language matters. */
  self->producer.key = g_strdup (weft_decode_status_describe (WEFT_DECODE_SHORT));
  self->producer.diagnostics = weft_diagnostics_new ();
  self->chunks = weft_chunks_new ();
  self->counts = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  return &self->producer;
}

void
weft_rows_producer_fill_catalog (WeftRowsProducer *self,
                                 const WeftTrace *trace,
                                 WeftCatalog *catalog)
{
  weft_store_lock (self->producer.store);
  for (guint i = 0; i < trace->sources->len; i++)
    {
      guint n_classes = weft_trace_source (trace, i)->schema->event_classes->len;

      g_array_append_vals (catalog->event_counts, get_counts (self, i, n_classes)->data, n_classes);
    }
  weft_store_unlock (self->producer.store);

  catalog->n_events = weft_chunks_get_n_rows (self->chunks);
  weft_chunks_count_streams (self->chunks,
                             g_array_set_size (catalog->stream_counts, trace->streams->len));
  weft_diagnostics_append_all (catalog->diagnostics, self->producer.diagnostics);
}
