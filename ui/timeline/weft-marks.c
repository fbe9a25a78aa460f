#include "ui/timeline/weft-marks.h"

#include <math.h>

#include "core/base/weft-text.h"
#include "ui/timeline/weft-canvas-private.h"

#define PICK_ROWS 200
/* Below the states, and not over them. */
#define MATCH_HEIGHT 3

struct _WeftActivitySource
{
  WeftTileSource parent_instance;
  WeftRowList *rows;
};

G_DEFINE_FINAL_TYPE (WeftActivitySource, weft_activity_source, WEFT_TYPE_TILE_SOURCE)

static gpointer
weft_activity_source_compute (WeftTileSource *source,
                              WeftIndex *index,
                              const WeftGrid *grid,
                              gboolean *provisional,
                              GCancellable *cancellable)
{
  WeftRowList *rows = WEFT_ACTIVITY_SOURCE (source)->rows;
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);
  gboolean counted = weft_row_list_is_complete (rows);
  WeftActivity *activity = weft_activity_compute (rows, grid, cancellable);

  if (!activity)
    return NULL;
  *provisional = grid->begin + (__int128) grid->bin_ns * grid->n_bins > trace->horizon
                 && trace->horizon <= WEFT_TIME_MAX;
  *provisional |= !counted && weft_activity_get_detail (activity) != WEFT_ACTIVITY_EXACT;
  return activity;
}

static gsize
weft_activity_source_measure_tile (WeftTileSource *source, gconstpointer tile)
{
  return weft_activity_get_size (tile);
}

static void
weft_activity_source_finalize (GObject *object)
{
  weft_row_list_unref (WEFT_ACTIVITY_SOURCE (object)->rows);
  G_OBJECT_CLASS (weft_activity_source_parent_class)->finalize (object);
}

static void
weft_activity_source_class_init (WeftActivitySourceClass *class)
{
  WeftTileSourceClass *source_class = WEFT_TILE_SOURCE_CLASS (class);

  G_OBJECT_CLASS (class)->finalize = weft_activity_source_finalize;
  source_class->compute = weft_activity_source_compute;
  source_class->measure_tile = weft_activity_source_measure_tile;
  source_class->free_tile = (GDestroyNotify) weft_activity_unref;
}

static void
weft_activity_source_init (WeftActivitySource *self)
{
}

WeftTileSource *
weft_activity_source_new (WeftRowList *rows)
{
  WeftActivitySource *self = g_object_new (WEFT_TYPE_ACTIVITY_SOURCE, NULL);

  self->rows = weft_row_list_ref (rows);
  return WEFT_TILE_SOURCE (self);
}

void
weft_activity_source_update (WeftTileSource **source, WeftMatches *matches)
{
  WeftRowList *rows = weft_matches_get_rows (matches);

  if (*source && WEFT_ACTIVITY_SOURCE (*source)->rows != rows)
    g_clear_object (source);
  if (!*source && weft_matches_get_text (matches))
    *source = weft_activity_source_new (rows);
}

float
weft_column_sum (const WeftPixelColumn *column, const float *counts)
{
  float sum = 0;

  for (guint i = 0; i < column->n_bins; i++)
    sum += counts[column->first_bin + i];
  return sum;
}

typedef struct
{
  WeftMarkOwner owner;
  GdkRGBA color;
  gboolean too_dense;
  float peak; /* rows in a bin */
} Marks;

static const float *
find_counts (const WeftActivity *activity, Marks *marks)
{
  const WeftLaneKey *lane = marks->owner.lane;

  if (!lane)
    return weft_activity_get_stream (activity, marks->owner.stream);
  marks->too_dense |=
      lane->kind == WEFT_LANE_THREAD && weft_activity_get_detail (activity) != WEFT_ACTIVITY_EXACT;
  return weft_activity_get_lane (activity, lane);
}

/* An event is an instant, however wide its bin. */
static double
mark_end (const WeftActivity *activity, const WeftPixelColumn *column, double width)
{
  return weft_activity_get_detail (activity) == WEFT_ACTIVITY_EXACT ? column->x0 + width
                                                                    : column->x1;
}

static void
find_peak (WeftCanvas *canvas, gconstpointer activity, const WeftGrid *grid, gpointer data)
{
  Marks *marks = data;
  const float *counts = find_counts (activity, marks);

  for (guint i = 0; counts && i < grid->n_bins; i++)
    marks->peak = MAX (marks->peak, counts[i]);
}

static void
paint_density (WeftCanvas *canvas, gconstpointer activity, const WeftGrid *grid, gpointer data)
{
  Marks *marks = data;
  const float *counts = find_counts (activity, marks);
  double bottom = canvas->y + canvas->height - 3, room = canvas->height - 6;
  WeftPixelColumn column = { 0 };

  while (counts && weft_canvas_next_column (canvas, grid, &column))
    {
      float count = weft_column_sum (&column, counts);
      /* A lone event still shows beside a burst. */
      double share = 0.2 + 0.8 * sqrtf (count / (float) column.n_bins / marks->peak);

      if (count > 0)
        weft_canvas_fill (canvas, column.x0, mark_end (activity, &column, 1), bottom - room * share,
                          bottom, weft_color_fade (marks->color, CLAMP (count, 0.3, 1)));
    }
}

static void
paint_strip (WeftCanvas *canvas,
             const WeftGrid *grid,
             const float *counts,
             void (*draw) (WeftCanvas *, double))
{
  WeftPixelColumn column = { 0 };

  while (counts && weft_canvas_next_column (canvas, grid, &column))
    if (weft_column_sum (&column, counts) > 0)
      draw (canvas, column.x0);
}

static void
draw_tick (WeftCanvas *canvas, double x)
{
  double bottom = canvas->y + canvas->height;

  weft_canvas_fill (canvas, x, x + 1, bottom - 3, bottom,
                    weft_color_fade (canvas->palette->mark, 0.6));
}

static void
draw_wedge (WeftCanvas *canvas, double x)
{
  for (int row = 0; row < 3; row++)
    weft_canvas_fill (canvas, x - 2 + row, x + 3 - row, canvas->y + 1 + row, canvas->y + 2 + row,
                      canvas->palette->mark);
}

static void
paint_ticks (WeftCanvas *canvas, gconstpointer activity, const WeftGrid *grid, gpointer data)
{
  const WeftLaneKey *lane = ((Marks *) data)->owner.lane;

  if (weft_activity_get_detail (activity) != WEFT_ACTIVITY_EXACT)
    return;
  if (canvas->priv->is_sparse)
    paint_strip (canvas, grid, weft_activity_get_lane (activity, lane), draw_tick);
  if (lane->kind == WEFT_LANE_THREAD)
    paint_strip (canvas, grid, weft_activity_get_user_events (activity, lane), draw_wedge);
}

static void
paint_matches (WeftCanvas *canvas, gconstpointer activity, const WeftGrid *grid, gpointer data)
{
  Marks marks = *(Marks *) data;
  const float *counts = find_counts (activity, &marks);
  double bottom = canvas->y + canvas->height;
  WeftPixelColumn column = { 0 };

  while (counts && weft_canvas_next_column (canvas, grid, &column))
    if (weft_column_sum (&column, counts) > 0)
      weft_canvas_fill (canvas, column.x0, mark_end (activity, &column, 2), bottom - MATCH_HEIGHT,
                        bottom, marks.color);
}

gboolean
weft_marks_draw_density (WeftCanvas *canvas, WeftMarkOwner owner, double opacity)
{
  Marks marks = { owner, weft_color_fade (canvas->palette->mark, opacity), .peak = 2 };

  weft_canvas_paint_tiles (canvas, canvas->priv->events, find_peak, &marks);
  weft_canvas_paint_tiles (canvas, canvas->priv->events, paint_density, &marks);
  return !marks.too_dense;
}

void
weft_marks_draw_ticks (WeftCanvas *canvas, WeftMarkOwner owner)
{
  weft_canvas_paint_tiles (canvas, canvas->priv->events, paint_ticks, &(Marks){ owner });
}

void
weft_marks_draw_matches (WeftCanvas *canvas, WeftMarkOwner owner)
{
  if (canvas->priv->filter)
    weft_canvas_paint_tiles (canvas, canvas->priv->filter, paint_matches,
                             &(Marks){ owner, canvas->palette->match });
  if (canvas->priv->search)
    weft_canvas_paint_tiles (canvas, canvas->priv->search, paint_matches,
                             &(Marks){ owner, canvas->palette->text });
}

static gboolean
owns (WeftMarkOwner owner, const WeftRow *row)
{
  if (!owner.lane)
    return row->stream->index == owner.stream;
  if (row->stream->source->machine != owner.lane->machine)
    return FALSE;
  if (owner.lane->kind == WEFT_LANE_THREAD)
    return row->runner.known && row->runner.tid == owner.lane->id;
  return row->cpu == owner.lane->id;
}

gboolean
weft_marks_pick (WeftMarkOwner owner,
                 WeftIndex *index,
                 WeftTime time,
                 gint64 slack,
                 WeftLaneItem *item)
{
  /* A filter for the lane could search the whole trace; the rows nearby cost next to nothing. */
  g_autoptr (WeftRowList) rows = weft_row_list_new (index, NULL);
  WeftEventId anchor = weft_event_id_at (time);
  g_autoptr (WeftRowPage) page =
      weft_row_list_fetch (rows, &anchor, -PICK_ROWS / 2, PICK_ROWS, NULL, NULL);
  const WeftRow *nearest = NULL;

  for (guint i = 0; page && i < page->rows->len; i++)
    {
      const WeftRow *row = &g_array_index (page->rows, WeftRow, i);

      if (ABS (row->id.order - time) <= slack && owns (owner, row))
        {
          nearest = row;
          slack = ABS (row->id.order - time);
        }
    }
  if (!nearest)
    return FALSE;
  item->title = weft_text_line (nearest->class->name, -1);
  item->range = (WeftRange){ nearest->id.order, nearest->id.order };
  item->has_event = TRUE;
  item->event = nearest->id;
  return TRUE;
}
