#include "core/analysis/tracks/weft-counter.h"

#include <math.h>

#include "core/filter/weft-field-path.h"
#include "core/filter/weft-filter.h"

struct _WeftCounter
{
  WeftProducer producer;
  WeftFieldPath *path;
  WeftFilter *filter;
  WeftPlot *plot;
  int has_plot; /* atomic */
};

/* A direct integer member, which is read without decoding the rest; or else no field. */
static gpointer
probe (WeftProducer *producer, const WeftSource *source, const WeftEventClass *class)
{
  const WeftFieldPath *path = ((WeftCounter *) producer)->path;
  WeftField field;

  if (!weft_field_path_fits (path, class))
    return NULL;
  field = weft_decoder_find_field (source->decoder, class, path->scope,
                                   g_array_index (path->steps, WeftPathStep, 0).name);
  if (field.type != NULL
      && (field.type->kind != WEFT_TYPE_INTEGER || weft_type_is_wide_integer (field.type)))
    field.type = NULL;
  return g_memdup2 (&field, sizeof field);
}

static gboolean
wants_stream (WeftProducer *producer, const WeftStream *stream)
{
  const WeftFilter *filter = ((WeftCounter *) producer)->filter;

  return filter == NULL || weft_filter_wants_stream (filter, stream);
}

static double
value_to_real (const WeftValue *value)
{
  if (value == NULL || value->type->kind > WEFT_TYPE_REAL
      || weft_type_is_wide_integer (value->type))
    return NAN;
  return value->type->kind == WEFT_TYPE_REAL ? value->real
         : value->type->is_signed            ? (double) value->s
                                             : (double) value->u;
}

static void
map (WeftWorker *worker, const WeftEvent *event, gconstpointer data)
{
  const WeftField *field = data;
  const WeftCounter *self = (WeftCounter *) worker->producer;
  double real;

  if (self->filter != NULL && !weft_filter_matches (self->filter, worker->inspector, event))
    return;
  if (field->type != NULL)
    real = value_to_real (
        &(WeftValue){ .type = field->type, .s = weft_event_read_integer (event, field) });
  else
    real = value_to_real (
        weft_field_path_resolve (self->path, weft_inspector_get_fields (worker->inspector, event)));
  if (isfinite (real))
    *(double *) weft_scan_job_emit (worker->job, sizeof real) = real;
}

static void
fold (WeftProducer *producer, const WeftRecord *const *records, guint n_records)
{
  WeftCounter *self = (WeftCounter *) producer;

  if (self->plot == NULL)
    self->plot = weft_plot_new (producer->store);
  for (guint i = 0; i < n_records; i++)
    weft_plot_add (self->plot, records[i]->order, *(const double *) weft_record_data (records[i]));
  g_atomic_int_set (&self->has_plot, TRUE);
}

/* The store has it all. */
static void
pack (WeftProducer *producer, GByteArray *out)
{
}

static void
unpack (WeftProducer *producer, WeftUnpacker *in, const WeftTrace *trace)
{
  g_atomic_int_set (&((WeftCounter *) producer)->has_plot, weft_plots_count (producer->store) == 1);
}

static void
free_counter (WeftProducer *producer)
{
  WeftCounter *self = (WeftCounter *) producer;

  g_free (self->plot);
  weft_field_path_free (self->path);
  g_clear_pointer (&self->filter, weft_filter_unref);
}

WeftCounter *
weft_counter_get (WeftIndex *index, const char *field, const char *filter, GError **error)
{
  g_return_val_if_fail (index != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  static const WeftProducerClass class = { .name = "counter",
                                           .version = 1,
                                           .probe = probe,
                                           .wants_stream = wants_stream,
                                           .map = map,
                                           .fold = fold,
                                           .pack = pack,
                                           .unpack = unpack,
                                           .free = free_counter };
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);
  g_autoptr (WeftFieldPath) path = weft_field_path_parse (field, error);
  WeftFilter *compiled = NULL;
  WeftCounter *self;

  if (path == NULL || !weft_field_path_check (path, field, trace, error)
      || (filter != NULL && (compiled = weft_filter_new (trace, filter, NULL, error)) == NULL))
    return NULL;

  self = g_new0 (WeftCounter, 1);
  self->producer = (WeftProducer){ &class, g_strjoin ("\n", field, filter, NULL) };
  if (compiled != NULL
      && (weft_filter_needs_index (compiled) || weft_inspector_needs_index (index)))
    self->producer.needs = WEFT_NEEDS_ALL_STATES;
  self->path = g_steal_pointer (&path);
  self->filter = compiled;
  return weft_index_add_producer (index, &self->producer);
}

WeftCounter *
weft_counter_ref (WeftCounter *self)
{
  weft_index_ref (self->producer.index);
  return self;
}

void
weft_counter_unref (WeftCounter *self)
{
  weft_index_unref (self->producer.index);
}

gboolean
weft_counter_build (WeftCounter *self, WeftProgress *progress, GError **error)
{
  g_return_val_if_fail (self != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  return weft_producer_build (&self->producer, progress, error);
}

WeftCounterBin *
weft_counter_get_bins (WeftCounter *self, const WeftGrid *grid)
{
  g_return_val_if_fail (self != NULL, NULL);
  g_return_val_if_fail (grid != NULL, NULL);

  return weft_plot_get_bins (g_atomic_int_get (&self->has_plot) ? self->producer.store : NULL, 0,
                             grid);
}
