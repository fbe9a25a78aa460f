#include "core/query/weft-tiles.h"

#include "core/index/weft-lanes.h"

/* An interval gets a label from this many bins on. */
#define LABEL_BINS 4
/* The steps of a bin that are looked at to find the thread that stands out. */
#define SAMPLED_STEPS 24

typedef struct
{
  WeftIndex *index;
  WeftTile *tile;
  WeftLaneReader *reader;
  WeftTime labelled_until;
} Painter;

static WeftTime
bin_edge (const WeftGrid *grid, guint bin)
{
  return weft_time_clamp (grid->begin + (__int128) grid->bin_ns * bin);
}

WeftRange
weft_grid_get_range (const WeftGrid *grid)
{
  return (WeftRange){ bin_edge (grid, 0), bin_edge (grid, grid->n_bins) - 1 };
}

static gboolean
add_label (Painter *self, const WeftStep *step)
{
  WeftTileLabel label = { step->begin, step->end, step->state,
                          weft_lane_get_step_name (self->index, self->tile->lane.kind, step) };
  WeftThread thread;

  if (step->begin < self->labelled_until
      || (step->end - step->begin) / LABEL_BINS < self->tile->grid.bin_ns
      || step->state == WEFT_STATE_ABSENT)
    return FALSE;

  if (self->tile->lane.kind == WEFT_LANE_CPU
      && weft_index_get_thread (self->index, step->detail - 1, &thread))
    label.text = thread.name;
  g_array_append_val (self->tile->labels, label);
  self->labelled_until = step->end;
  return TRUE;
}

/* The interrupts that take a thread's time, where they are wide enough to see. */
static void
add_interrupts (Painter *self, const WeftStep *running)
{
  WeftRange range = weft_range_intersect ((WeftRange){ running->begin, running->end },
                                          weft_grid_get_range (&self->tile->grid));
  WeftLaneKey lane = { WEFT_LANE_IRQ, self->tile->lane.machine, weft_step_get_cpu (running) };
  g_autoptr (WeftLaneReader) reader = weft_lane_open (self->index, &lane, range, NULL);
  gint64 stride = self->tile->grid.bin_ns;
  WeftStep step;

  while (reader != NULL && range.begin < range.end && weft_lane_reader_next (reader, &step))
    {
      WeftTileLabel label = { MAX (step.begin, running->begin), MIN (step.end, running->end),
                              step.state, weft_lane_get_step_name (self->index, lane.kind, &step) };

      if (step.state >= WEFT_STATE_IRQ && label.end - label.begin >= stride)
        g_array_append_val (self->tile->labels, label);
      range.begin = MAX (step.end, weft_time_clamp ((__int128) range.begin + stride));
      weft_lane_reader_seek (reader, range.begin);
    }
}

/* Unlike shares, this does not add up, so that a crowded bin is judged by its first steps. The
 * reader is just past `step`. */
static guint32
find_prominent_tid (const Painter *self, WeftStep step, WeftRange bin)
{
  WeftThreadId best = WEFT_NO_THREAD;
  gint64 longest = -1;
  WeftThread thread;

  for (guint i = 0; i < SAMPLED_STEPS && step.begin < bin.end; i++)
    {
      gint64 length = MIN (step.end, bin.end) - MAX (step.begin, bin.begin);

      if (step.state == WEFT_STATE_RUNNING && step.detail != 0 && length > longest)
        {
          best = step.detail - 1;
          longest = length;
        }
      if (step.end >= bin.end || !weft_lane_reader_next (self->reader, &step))
        break;
    }
  return weft_index_get_thread (self->index, best, &thread) ? (guint32) thread.tid : 0;
}

/* Fills the bin at `index`, and those after it that the same step covers. Returns the next one. */
static guint
fill_bins (Painter *self, guint index)
{
  const WeftGrid *grid = &self->tile->grid;
  WeftRange bin = { bin_edge (grid, index), bin_edge (grid, index + 1) };
  WeftBin *bins = self->tile->bins;
  gint64 before[WEFT_STORE_STATES], after[WEFT_STORE_STATES];
  WeftStep step;

  weft_lane_reader_sum (self->reader, bin.begin, before);
  if (!weft_lane_reader_next (self->reader, &step) || step.end <= bin.begin)
    return grid->n_bins;
  if (step.begin >= bin.end)
    return index + 1;

  if (add_label (self, &step) && self->tile->lane.kind == WEFT_LANE_THREAD
      && weft_state_is_running (step.state))
    add_interrupts (self, &step);
  if (self->tile->lane.kind == WEFT_LANE_CPU)
    bins[index].tid = find_prominent_tid (self, step, bin);

  if (step.begin <= bin.begin && step.end >= bin.end)
    {
      bins[index].share[step.state] = 255;
      for (index++; index < grid->n_bins && bin_edge (grid, index + 1) <= step.end; index++)
        bins[index] = bins[index - 1];
      return index;
    }

  weft_lane_reader_sum (self->reader, bin.end, after);
  for (guint state = 0; state < WEFT_N_STATES; state++)
    {
      __int128 spent = (__int128) after[state] - before[state];

      bins[index].share[state] = CLAMP ((spent * 255 + grid->bin_ns - 1) / grid->bin_ns, 0, 255);
    }
  return index + 1;
}

WeftTile *
weft_tile_compute (WeftIndex *index,
                   const WeftLaneKey *lane,
                   const WeftGrid *grid,
                   GCancellable *cancellable)
{
  g_return_val_if_fail (grid != NULL, NULL);

  WeftRange range = weft_grid_get_range (grid);
  g_autoptr (WeftTile) tile = g_atomic_rc_box_new0 (WeftTile);
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);
  g_autoptr (WeftLaneReader) reader = NULL;
  g_autoptr (WeftIndex) view = NULL;
  Painter painter;

  tile->lane = *lane;
  tile->grid = *grid;
  tile->bins = g_new0 (WeftBin, grid->n_bins);
  tile->labels = g_array_new (FALSE, FALSE, sizeof (WeftTileLabel));
  /* A growing trace's lanes end at its last event, even if its horizon is later. */
  tile->provisional = range.end >= weft_index_get_frontier (index)
                      || (trace->horizon <= WEFT_TIME_MAX && range.end >= trace->range.end);

  view = weft_index_dup_view (index, range, cancellable);
  reader = weft_lane_open (view, lane, (WeftRange){ range.begin, range.end + 1 }, NULL);
  painter = (Painter){ view, tile, reader, G_MININT64 };
  for (guint bin = 0;
       reader != NULL && bin < grid->n_bins && !g_cancellable_is_cancelled (cancellable);)
    bin = fill_bins (&painter, bin);
  return g_cancellable_is_cancelled (cancellable) ? NULL : g_steal_pointer (&tile);
}

WeftTile *
weft_tile_compute_sum (WeftIndex *index,
                       const WeftLaneKey *threads,
                       guint n_threads,
                       const WeftGrid *grid,
                       GCancellable *cancellable)
{
  g_return_val_if_fail (n_threads > 0, NULL);

  g_autoptr (WeftTile) sum = weft_tile_compute (index, threads, grid, cancellable);

  for (guint i = 1; sum != NULL && i < n_threads; i++)
    {
      g_autoptr (WeftTile) tile = weft_tile_compute (index, &threads[i], grid, cancellable);

      if (tile == NULL)
        return NULL;
      for (guint bin = 0; bin < grid->n_bins; bin++)
        for (guint state = 0; state < WEFT_N_STATES; state++)
          sum->bins[bin].share[state] =
              MIN (sum->bins[bin].share[state] + tile->bins[bin].share[state], 255);
    }
  if (sum != NULL)
    g_array_set_size (sum->labels, 0);
  return g_steal_pointer (&sum);
}

static void
tile_clear (gpointer data)
{
  WeftTile *self = data;

  g_free (self->bins);
  g_array_unref (self->labels);
}

void
weft_tile_unref (WeftTile *self)
{
  g_atomic_rc_box_release_full (self, tile_clear);
}

static void
add_previewed (WeftIndex *index, WeftCatalog *catalog, const WeftCatalog *preview)
{
  guint n_known = catalog->threads->len;

  for (guint i = 0; i < preview->threads->len; i++)
    {
      const WeftThread *thread = weft_catalog_thread (preview, i);
      WeftThreadId id = weft_index_find_thread (index, thread->machine, thread->tid, WEFT_TIME_MAX);
      WeftThread *known = id < n_known ? &g_array_index (catalog->threads, WeftThread, id) : NULL;

      if (known == NULL || thread->birth > catalog->range.end || known->death != WEFT_TIME_MAX)
        {
          WeftThread added = *thread;

          /* Its key must not lead to the dead thread that had the id. */
          if (known != NULL)
            added.birth = MAX (added.birth, thread->seen.begin);
          g_array_append_val (catalog->threads, added);
        }
      else
        {
          known->seen = weft_range_union (known->seen, thread->seen);
          known->has_states |= thread->has_states;
        }
    }

  for (guint i = 0; i < preview->cpus->len; i++)
    {
      const WeftCpu *cpu = &g_array_index (preview->cpus, WeftCpu, i);
      guint place;

      if (g_array_binary_search (catalog->cpus, cpu, weft_cpu_compare, &place))
        g_array_index (catalog->cpus, WeftCpu, place).has_states |= cpu->has_states;
      else
        {
          g_array_append_vals (catalog->cpus, cpu, 1);
          g_array_sort (catalog->cpus, weft_cpu_compare);
        }
    }
}

WeftCatalog *
weft_catalog_for_range (WeftIndex *index, WeftRange range, GCancellable *cancellable)
{
  g_autoptr (WeftIndex) view = weft_index_dup_view (index, range, cancellable);
  WeftCatalog *catalog = weft_index_dup_catalog (index);

  if (view != index && !catalog->complete && range.end > catalog->range.end)
    {
      g_autoptr (WeftCatalog) preview = weft_index_dup_catalog (view);

      add_previewed (index, catalog, preview);
    }
  return catalog;
}
