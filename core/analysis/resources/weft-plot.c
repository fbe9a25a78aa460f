/* Level 0 is a lane of the samples. Each level above it sums up blocks of the level below, each in
 * three steps: the minimum at the block's begin, and the maximum and last value at its end. */
#include "core/analysis/resources/weft-plot.h"

#include <math.h>

#include "core/base/weft-real.h"

#define N_LEVELS WEFT_PLOT_LANES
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

struct _WeftPlot
{
  WeftStore *store;
  guint32 first_lane;
  Block open[N_LEVELS];
  guint open_length[N_LEVELS];
};

typedef struct
{
  const WeftGrid *grid;
  WeftCounterBin *bins;
  WeftLaneReader *readers[N_LEVELS];
} Query;

WeftPlot *
weft_plot_new (WeftStore *store, guint32 *first_lane)
{
  WeftPlot *self = g_new0 (WeftPlot, 1);

  self->store = store;
  *first_lane = self->first_lane = weft_store_add_lane (store);
  for (guint level = 1; level < N_LEVELS; level++)
    weft_store_add_lane (store);
  return self;
}

static void
merge_values (WeftCounterBin *bin, WeftCounterBin later)
{
  *bin = (WeftCounterBin){ fmin (bin->min, later.min), fmax (bin->max, later.max), later.last };
}

void
weft_plot_add (WeftPlot *self, WeftTime time, double real)
{
  WeftStore *store = self->store;
  Block block = { { time, time }, { real, real, real } };

  weft_store_append (store, self->first_lane, time, STEP_FIRST, 0, weft_real_pack (real));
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
      weft_store_append (store, self->first_lane + level, block.range.begin, STEP_FIRST, 0,
                         weft_real_pack (block.values.min));
      weft_store_append (store, self->first_lane + level, block.range.end, STEP_FURTHER, 0,
                         weft_real_pack (block.values.max));
      weft_store_append (store, self->first_lane + level, block.range.end, STEP_FURTHER, 0,
                         weft_real_pack (block.values.last));
    }
}

static double
step_value (const WeftStep *step)
{
  return weft_real_unpack (step->extra);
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

void
weft_plot_read (WeftStore *store, guint32 first_lane, const WeftGrid *grid, WeftCounterBin *bins)
{
  WeftRange range = { grid->begin,
                      weft_time_clamp (grid->begin + (__int128) grid->bin_ns * grid->n_bins - 1) };
  Query query = { grid, bins };
  double last = NAN;
  WeftStep before;

  for (guint i = 0; i < grid->n_bins; i++)
    bins[i] = (WeftCounterBin){ NAN, NAN, NAN };
  for (guint level = 0; level < N_LEVELS; level++)
    query.readers[level] = weft_lane_reader_new (store, first_lane + level,
                                                 (WeftRange){ range.begin - 1, WEFT_TIME_MAX });
  if (weft_lane_reader_next (query.readers[0], &before) && before.begin < range.begin)
    last = step_value (&before);
  visit (&query, N_LEVELS - 1, range);
  for (guint level = 0; level < N_LEVELS; level++)
    weft_lane_reader_free (query.readers[level]);

  for (guint i = 0; i < grid->n_bins; i++)
    {
      bins[i].before = last;
      last = bins[i].last = isnan (bins[i].last) ? last : bins[i].last;
    }
}
