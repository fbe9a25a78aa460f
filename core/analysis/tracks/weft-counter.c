/* Level 0 is a lane of the samples. Each level above it sums up blocks of the level below, each in
 * three steps: the minimum at the block's begin, and the maximum and last value at its end. */
#include "core/analysis/tracks/weft-counter.h"

#include <math.h>

#include "core/filter/weft-field-path.h"
#include "core/filter/weft-filter.h"

#define N_LEVELS 7
#define BLOCK_LENGTH 32

enum
{
  STEP_FIRST,
  STEP_FURTHER
};

typedef struct
{
  WeftRange range;
  WeftCounterBin values;
} Block;

typedef union
{
  double real;
  guint64 bits;
} Number;

struct _WeftCounter
{
  WeftProducer producer;
  WeftFieldPath *path;
  WeftFilter *filter;
  int has_lanes; /* atomic; their numbers are their levels */
  Block open[N_LEVELS];
  guint open_length[N_LEVELS];
};

typedef struct
{
  const WeftGrid *grid;
  WeftCounterBin *bins;
  WeftLaneReader *readers[N_LEVELS];
} Query;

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
merge_values (WeftCounterBin *bin, WeftCounterBin later)
{
  *bin = (WeftCounterBin){ fmin (bin->min, later.min), fmax (bin->max, later.max), later.last };
}

static void
add_sample (WeftCounter *self, const WeftRecord *record)
{
  WeftStore *store = self->producer.store;
  double real = *(const double *) weft_record_data (record);
  Block block = { { record->order, record->order }, { real, real, real } };

  for (guint level = 0; level < N_LEVELS && !self->has_lanes; level++)
    weft_store_add_lane (store);
  if (!self->has_lanes)
    g_atomic_int_set (&self->has_lanes, TRUE);

  weft_store_append (store, 0, record->order, STEP_FIRST, 0, (Number){ real }.bits);
  for (guint level = 1; level < N_LEVELS; level++)
    {
      Block *open = &self->open[level];

      if (self->open_length[level]++ == 0)
        *open = block;
      open->range.end = block.range.end;
      merge_values (&open->values, block.values);
      if (self->open_length[level] < BLOCK_LENGTH)
        break;

      block = *open;
      self->open_length[level] = 0;
      weft_store_append (store, level, block.range.begin, STEP_FIRST, 0,
                         (Number){ block.values.min }.bits);
      weft_store_append (store, level, block.range.end, STEP_FURTHER, 0,
                         (Number){ block.values.max }.bits);
      weft_store_append (store, level, block.range.end, STEP_FURTHER, 0,
                         (Number){ block.values.last }.bits);
    }
}

static void
fold (WeftProducer *producer, const WeftRecord *const *records, guint n_records)
{
  for (guint i = 0; i < n_records; i++)
    add_sample ((WeftCounter *) producer, records[i]);
}

/* The store has it all. */
static void
pack (WeftProducer *producer, GByteArray *out)
{
}

static void
unpack (WeftProducer *producer, WeftUnpacker *in, const WeftTrace *trace)
{
  g_atomic_int_set (&((WeftCounter *) producer)->has_lanes,
                    weft_store_get_n_lanes (producer->store) == N_LEVELS);
}

static void
free_counter (WeftProducer *producer)
{
  WeftCounter *self = (WeftCounter *) producer;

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

static double
step_value (const WeftStep *step)
{
  return (Number){ .bits = step->extra }.real;
}

static gboolean
read_block (WeftLaneReader *reader, guint level, Block *block)
{
  WeftStep first, max, last;

  do
    if (!weft_lane_reader_next (reader, &first))
      return FALSE;
  while (first.state != STEP_FIRST);

  max = last = first;
  if (level > 0 && !(weft_lane_reader_next (reader, &max) && weft_lane_reader_next (reader, &last)))
    return FALSE;
  *block = (Block){ { first.begin, last.begin },
                    { step_value (&first), step_value (&max), step_value (&last) } };
  return TRUE;
}

/* Takes the blocks that fall into one bin as they are, and looks into the others. Samples at the
 * very edge of a block may be met twice, which changes nothing. */
static void
visit (Query *query, guint level, WeftRange range)
{
  const WeftGrid *grid = query->grid;
  WeftTime rest = range.begin;
  Block block;

  weft_lane_reader_seek (query->readers[level], range.begin - 1);
  while (read_block (query->readers[level], level, &block))
    {
      WeftRange part = weft_range_intersect (range, block.range);
      gint64 bin = (part.begin - grid->begin) / grid->bin_ns;

      if (block.range.begin > range.end)
        return;
      if (part.begin > part.end)
        continue;
      if (block.range.begin >= range.begin && block.range.end <= range.end
          && (part.end - grid->begin) / grid->bin_ns == bin)
        merge_values (&query->bins[bin], block.values);
      else
        visit (query, level - 1, part);
      rest = part.end;
    }
  /* The latest samples are in no block yet. */
  if (level > 0)
    visit (query, level - 1, (WeftRange){ rest, range.end });
}

WeftCounterBin *
weft_counter_get_bins (WeftCounter *self, const WeftGrid *grid)
{
  g_return_val_if_fail (self != NULL, NULL);
  g_return_val_if_fail (grid != NULL, NULL);

  WeftRange range = { grid->begin,
                      weft_time_clamp (grid->begin + (__int128) grid->bin_ns * grid->n_bins - 1) };
  Query query = { grid, g_new (WeftCounterBin, grid->n_bins) };
  double last = NAN;
  WeftStep before;

  for (guint i = 0; i < grid->n_bins; i++)
    query.bins[i] = (WeftCounterBin){ NAN, NAN, NAN };
  if (!g_atomic_int_get (&self->has_lanes))
    return query.bins;

  for (guint level = 0; level < N_LEVELS; level++)
    query.readers[level] = weft_lane_reader_new (self->producer.store, level,
                                                 (WeftRange){ range.begin - 1, WEFT_TIME_MAX });
  if (weft_lane_reader_next (query.readers[0], &before) && before.begin < range.begin)
    last = step_value (&before);
  visit (&query, N_LEVELS - 1, range);
  for (guint level = 0; level < N_LEVELS; level++)
    weft_lane_reader_free (query.readers[level]);

  for (guint i = 0; i < grid->n_bins; i++)
    last = query.bins[i].last = isnan (query.bins[i].last) ? last : query.bins[i].last;
  return query.bins;
}
