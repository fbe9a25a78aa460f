#include "core/analysis/tracks/weft-marker-counters.h"

#include "core/analysis/tracks/weft-markers.h"
#include "core/analysis/tracks/weft-span-kinds.h"
#include "core/base/weft-text.h"

#define MAX_COUNTERS 2000
#define MAX_NAME_BYTES 1024

typedef struct
{
  WeftProducer producer;
  GArray *list;      /* needs the store's lock */
  GHashTable *plots; /* by machine, process and name */
  GStringChunk *names;
} Counters;

typedef struct
{
  double value;
  gint64 pid;
  guint machine;
  char name[]; /* terminated */
} Sample;

static gpointer
probe (WeftProducer *producer, const WeftSource *source, const WeftEventClass *class)
{
  WeftField line = { 0 };

  for (const WeftMarkSource *row = weft_marker_sources; row->event != NULL; row++)
    if (strcmp (row->event, class->name) == 0)
      line = weft_decoder_find_field (source->decoder, class, WEFT_FIELD_SCOPE_ANY, row->text);
  return line.type != NULL ? g_memdup2 (&line, sizeof line) : NULL;
}

static void
map (WeftWorker *worker, const WeftEvent *event, gconstpointer field)
{
  gsize length;
  const char *line = weft_event_read_text (event, field, &length);
  WeftMarker marker = weft_marker_parse (line, line != NULL ? length : 0);
  Sample *sample;

  if (marker.kind != WEFT_MARKER_COUNTER)
    return;
  length = MIN (marker.length, MAX_NAME_BYTES);
  sample = weft_scan_job_emit (worker->job, sizeof *sample + length + 1);
  *sample = (Sample){ marker.value, marker.pid, event->stream->source->machine };
  memcpy (sample->name, marker.name, length);
  sample->name[length] = '\0';
}

static void
add_counter (Counters *self, WeftMarkerCounter counter)
{
  g_autofree char *valid = weft_text_valid (counter.name, -1);

  counter.name = g_string_chunk_insert_const (self->names, valid);
  g_array_append_val (self->list, counter);
}

static void
fold (WeftProducer *producer, const WeftRecord *const *records, guint n_records)
{
  Counters *self = (Counters *) producer;

  for (guint i = 0; i < n_records; i++)
    {
      const Sample *sample = weft_record_data (records[i]);
      g_autofree char *key = g_strdup_printf ("%u/%" G_GINT64_FORMAT "/%s", sample->machine,
                                              sample->pid, sample->name);
      WeftPlot *plot = g_hash_table_lookup (self->plots, key);

      if (plot == NULL && self->list->len < MAX_COUNTERS)
        {
          plot = weft_plot_new (producer->store);
          g_hash_table_insert (self->plots, g_steal_pointer (&key), plot);
          add_counter (self, (WeftMarkerCounter){ sample->name, sample->pid, sample->machine });
        }
      if (plot != NULL)
        weft_plot_add (plot, records[i]->order, sample->value);
    }
}

static void
pack (WeftProducer *producer, GByteArray *out)
{
  const GArray *list = ((Counters *) producer)->list;

  for (guint i = 0; i < list->len; i++)
    {
      const WeftMarkerCounter *counter = &g_array_index (list, WeftMarkerCounter, i);

      weft_pack_string (out, counter->name);
      weft_pack_number (out, counter->pid);
      weft_pack_number (out, counter->machine);
    }
}

static void
unpack (WeftProducer *producer, WeftUnpacker *in, const WeftTrace *trace)
{
  for (guint left = weft_plots_count (producer->store); left > 0 && !in->failed; left--)
    {
      WeftMarkerCounter counter = { weft_unpack_string (in) };

      counter.pid = (gint64) weft_unpack_number (in);
      counter.machine = weft_unpack_below (in, trace->machines->len);
      add_counter ((Counters *) producer, counter);
    }
}

static void
free_counters (WeftProducer *producer)
{
  Counters *self = (Counters *) producer;

  g_array_unref (self->list);
  g_hash_table_unref (self->plots);
  g_string_chunk_free (self->names);
}

static gboolean
has_markers (const WeftTrace *trace)
{
  for (guint i = 0; i < trace->sources->len; i++)
    {
      const WeftSource *source = weft_trace_source (trace, i);

      for (guint j = 0; j < source->schema->event_classes->len; j++)
        {
          g_autofree gpointer found = probe (NULL, source, source->schema->event_classes->pdata[j]);

          if (found != NULL)
            return TRUE;
        }
    }
  return FALSE;
}

WeftProducer *
weft_marker_counters_get (WeftIndex *index)
{
  g_return_val_if_fail (index != NULL, NULL);

  static const WeftProducerClass class = { .name = "marker-counters",
                                           .version = 1,
                                           .probe = probe,
                                           .map = map,
                                           .fold = fold,
                                           .pack = pack,
                                           .unpack = unpack,
                                           .free = free_counters };
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);
  Counters *self;

  if (!has_markers (trace))
    return NULL;
  self = g_new0 (Counters, 1);
  self->producer = (WeftProducer){ &class, g_strdup ("") };
  self->list = g_array_new (FALSE, FALSE, sizeof (WeftMarkerCounter));
  self->plots = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->names = g_string_chunk_new (4096);
  return weft_index_add_producer (index, &self->producer);
}

GArray *
weft_marker_counters_list (WeftProducer *producer)
{
  GArray *list;

  g_return_val_if_fail (producer != NULL, NULL);

  weft_store_lock (producer->store);
  list = g_array_copy (((Counters *) producer)->list);
  weft_store_unlock (producer->store);
  return list;
}
