#include "core/analysis/tracks/weft-marker-counters.h"

#include "core/analysis/resources/weft-probing.h"
#include "core/analysis/tracks/weft-markers.h"
#include "core/analysis/tracks/weft-span-kinds.h"

#define MAX_COUNTERS 2000
#define MAX_NAME_BYTES 1024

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
fold (WeftProducer *producer, const WeftRecord *const *records, guint n_records)
{
  WeftSeriesSet *set = (WeftSeriesSet *) producer;

  for (guint i = 0; i < n_records; i++)
    {
      const Sample *sample = weft_record_data (records[i]);

      weft_series_put_level (set,
                             weft_series_get (set, 0, sample->machine, sample->pid, sample->name),
                             records[i]->order, sample->value);
    }
}

WeftSeriesSet *
weft_marker_counters_get (WeftIndex *index)
{
  g_return_val_if_fail (index != NULL, NULL);

  static const WeftProducerClass class = { .name = "marker-counters",
                                           .version = 2,
                                           .probe = probe,
                                           .map = map,
                                           .fold = fold,
                                           .pack = weft_series_set_pack,
                                           .unpack = weft_series_set_unpack,
                                           .free = weft_series_set_clear };
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);
  WeftSeriesSet *self;

  if (!weft_trace_suits (trace, &class))
    return NULL;
  self = g_new0 (WeftSeriesSet, 1);
  self->producer = (WeftProducer){ &class, g_strdup ("") };
  weft_series_set_init (self, MAX_COUNTERS);
  return weft_index_add_producer (index, &self->producer);
}

GPtrArray *
weft_marker_counters_list (WeftIndex *index, WeftProgress *progress, GError **error)
{
  g_return_val_if_fail (index != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  g_autoptr (GPtrArray) charts = g_ptr_array_new_with_free_func ((GDestroyNotify) weft_chart_unref);
  WeftSeriesSet *set = weft_marker_counters_get (index);
  g_autoptr (GArray) list = NULL;
  gboolean is_full;

  if (set == NULL)
    return g_steal_pointer (&charts);
  if (!weft_producer_build (&set->producer, progress, error))
    return NULL;
  list = weft_series_set_list (set, &is_full);
  for (guint i = 0; i < list->len; i++)
    {
      const WeftTimeSeries *series = &g_array_index (list, WeftTimeSeries, i);
      WeftChart *chart = weft_chart_new (index, series->machine, set->producer.store,
                                         WEFT_CHART_LEVEL, WEFT_QUANTITY_PLAIN);

      chart->title = series->name;
      chart->subtitle = weft_chart_print (chart, "%" G_GINT64_FORMAT, series->id);
      chart->name = weft_chart_print (chart, "%s|%s", chart->subtitle, chart->title);
      weft_chart_add (chart, series, "", "");
      g_ptr_array_add (charts, chart);
    }
  return g_steal_pointer (&charts);
}
