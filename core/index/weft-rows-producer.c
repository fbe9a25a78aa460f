#include "core/index/weft-rows-producer.h"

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
  weft_diagnostics_pack (producer->diagnostics, out);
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
  weft_diagnostics_unpack (producer->diagnostics, in);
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
