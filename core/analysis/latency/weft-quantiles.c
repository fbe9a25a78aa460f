/* Finds a rank without sorting the series. Each reading narrows the values to one of 65,536
 * buckets, until few enough are left to sort. */
#include "core/analysis/latency/weft-quantiles.h"

#include "core/store/weft-store.h"

#define MAX_SORTED 16384
#define N_BUCKETS WEFT_QUANTILES_BUCKETS
#define MAX_COUNTED_SERIES 64

/* Each series is a lane whose steps are all at time 1, and are read from time 0. */
struct _WeftQuantiles
{
  WeftStore *store;
  GPtrArray *counts;
};

WeftQuantiles *
weft_quantiles_new (void)
{
  return g_memdup2 (&(WeftQuantiles){ weft_store_new (), g_ptr_array_new_with_free_func (g_free) },
                    sizeof (WeftQuantiles));
}

void
weft_quantiles_free (WeftQuantiles *self)
{
  weft_store_free (self->store);
  g_ptr_array_unref (self->counts);
  g_free (self);
}

void
weft_quantiles_begin (WeftQuantiles *self)
{
  weft_store_lock (self->store);
}

gboolean
weft_quantiles_end (WeftQuantiles *self, GError **error)
{
  gboolean written = weft_store_advance (self->store, 2, error);

  weft_store_unlock (self->store);
  return written;
}

void
weft_quantiles_store (WeftQuantiles *self, WeftSeries *series, gint64 value)
{
  if (series->count == 0)
    {
      series->lane = weft_store_add_lane (self->store);
      series->min = value;
    }
  else if (series->count == N_BUCKETS && self->counts->len < MAX_COUNTED_SERIES)
    g_ptr_array_add (self->counts, series->counts = g_new0 (guint64, N_BUCKETS));
  weft_store_append (self->store, series->lane, 1, 0, 0, value);
}

static WeftLaneReader *
read_series (WeftQuantiles *self, const WeftSeries *series)
{
  return weft_lane_reader_new (self->store, series->lane, (WeftRange){ 0, 2 });
}

/* Narrows `part` to the bucket that holds the value of `rank`, which then counts from there. */
static void
narrow (WeftQuantiles *self, WeftSeries *part, guint64 *rank)
{
  g_autoptr (WeftLaneReader) reader = read_series (self, part);
  g_autofree guint64 *counts = g_new0 (guint64, N_BUCKETS);
  guint64 width = part->max - part->min;
  guint shift = 0, bucket = 0;
  WeftStep step;

  while (width >> shift >= N_BUCKETS)
    shift++;
  while (weft_lane_reader_next (reader, &step))
    if (step.extra - part->min <= width)
      counts[(step.extra - part->min) >> shift]++;
  while (bucket < N_BUCKETS - 1 && *rank >= counts[bucket])
    *rank -= counts[bucket++];

  part->count = counts[bucket];
  part->min += (gint64) bucket << shift;
  part->max = MIN (part->max, part->min + (((gint64) 1 << shift) - 1));
}

/* Narrows `part` to the small value of `rank`, or else to all the large ones. */
static void
narrow_counted (WeftQuantiles *self, WeftSeries *part, guint64 *rank)
{
  g_autoptr (WeftLaneReader) reader = read_series (self, part);
  g_autofree guint64 *counts = g_memdup2 (part->counts, N_BUCKETS * sizeof (guint64));
  WeftStep step;

  while (weft_lane_reader_next (reader, &step))
    if (step.extra < N_BUCKETS)
      counts[step.extra]++;
  for (part->min = 0; part->min < N_BUCKETS && *rank >= counts[part->min]; part->min++)
    {
      *rank -= counts[part->min];
      part->count -= counts[part->min];
    }
  if (part->min < N_BUCKETS)
    part->max = part->min;
}

static int
compare_values (gconstpointer a, gconstpointer b)
{
  guint64 x = *(const guint64 *) a, y = *(const guint64 *) b;

  return (x > y) - (x < y);
}

gint64
weft_quantiles_get (WeftQuantiles *self,
                    const WeftSeries *series,
                    guint percent,
                    WeftProgress *progress)
{
  guint64 rank = MAX ((series->count * percent + 99) / 100, 1) - 1;
  g_autoptr (WeftLaneReader) reader = NULL;
  g_autoptr (GArray) values = NULL;
  WeftSeries part = *series;
  WeftStep step;

  if (rank == 0 || rank == series->count - 1)
    return rank == 0 ? series->min : series->max;
  if (part.counts != NULL)
    narrow_counted (self, &part, &rank);
  while (part.count > MAX_SORTED && part.min < part.max && !weft_progress_is_cancelled (progress))
    narrow (self, &part, &rank);
  if (part.min >= part.max || part.count > MAX_SORTED)
    return part.min;

  reader = read_series (self, series);
  values = g_array_sized_new (FALSE, FALSE, sizeof (guint64), part.count);
  while (weft_lane_reader_next (reader, &step))
    if (step.extra - part.min <= (guint64) (part.max - part.min))
      g_array_append_val (values, step.extra);
  g_array_sort (values, compare_values);
  return rank < values->len ? g_array_index (values, gint64, rank) : part.max;
}
