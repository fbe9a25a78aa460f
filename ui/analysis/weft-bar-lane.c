#include "ui/analysis/weft-bar-lane.h"

#include <glib/gi18n.h>

#include "core/base/weft-real.h"
#include "core/base/weft-text.h"

#define MAX_ROWS 24
#define ROW_HEIGHT 17
#define MARGIN 2
#define MIN_LABEL_WIDTH 16
#define MIN_FAINT_WIDTH 4
#define CELL_BINS 8
#define WHOLE 1000

struct _WeftBarLane
{
  WeftLane parent_instance;
  WeftTracks *tracks;
  WeftTime end;
  gboolean has_values; /* few, so that each can have a colour of its own */
  WeftTrack rows[MAX_ROWS];
  int n_rows; /* atomic */
};

G_DEFINE_FINAL_TYPE (WeftBarLane, weft_bar_lane, WEFT_TYPE_LANE)

/* Cuts what stands for many bars into cells, whose `number` is the share of the time that they
 * take. */
static GArray *
get_bars (WeftBarLane *self, const WeftTrack *track, const WeftGrid *grid)
{
  g_autoptr (GArray) found = weft_tracks_get_bars (self->tracks, track, grid);
  GArray *bars = g_array_sized_new (FALSE, FALSE, sizeof (WeftBar), found->len);
  __int128 width = (__int128) grid->bin_ns * CELL_BINS;

  for (guint i = 0; i < found->len; i++)
    {
      WeftBar bar = g_array_index (found, WeftBar, i), cell = bar;

      if (!bar.is_many || bar.begin >= bar.end)
        g_array_append_val (bars, bar);
      for (; bar.is_many && cell.begin < bar.end; cell.begin = cell.end)
        {
          cell.end =
              MIN (bar.end, weft_time_clamp (grid->begin
                                             + ((cell.begin - grid->begin) / width + 1) * width));
          cell.number = (gint64) (WHOLE
                                  * (double) weft_tracks_sum (self->tracks, track,
                                                              (WeftRange){ cell.begin, cell.end })
                                  / (double) (cell.end - cell.begin));
          g_array_append_val (bars, cell);
        }
    }
  return bars;
}

/* A tile has an array of bars for each row. */
static gpointer
weft_bar_lane_compute (WeftTileSource *source,
                       WeftIndex *index,
                       const WeftGrid *grid,
                       gboolean *provisional,
                       GCancellable *cancellable)
{
  WeftBarLane *self = WEFT_BAR_LANE (source);
  GPtrArray *tile = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);

  for (int row = 0; row < g_atomic_int_get (&self->n_rows); row++)
    g_ptr_array_add (tile, get_bars (self, &self->rows[row], grid));
  return tile;
}

static gsize
weft_bar_lane_measure_tile (WeftTileSource *source, gconstpointer data)
{
  const GPtrArray *tile = data;
  gsize size = 0;

  for (guint row = 0; row < tile->len; row++)
    size += (((GArray *) g_ptr_array_index (tile, row))->len + 1) * sizeof (WeftBar);
  return size;
}

static char *
describe_bar (const WeftBar *bar)
{
  if (bar->is_real)
    return g_strdup_printf ("%.15g", weft_real_unpack (bar->number));
  if (bar->is_hex)
    return g_strdup_printf ("0x%" G_GINT64_MODIFIER "x", bar->number);
  return bar->name != NULL ? weft_text_line (bar->name, -1)
                           : g_strdup_printf ("%" G_GINT64_FORMAT, bar->number);
}

static WeftTime
find_end (const WeftBarLane *self, const WeftBar *bar)
{
  return !bar->is_whole && !bar->is_many && bar->begin <= self->end ? MIN (bar->end, self->end)
                                                                    : bar->end;
}

static void
paint_bar (const WeftBarLane *self, WeftCanvas *canvas, const WeftBar *bar, double y)
{
  double x0 = weft_canvas_time_to_x (canvas, bar->begin),
         x1 = weft_canvas_time_to_x (canvas, find_end (self, bar));
  double height = ROW_HEIGHT * weft_canvas_get_stretch (canvas) - 1;
  guint32 id = bar->name == NULL  ? (guint32) bar->number
               : self->has_values ? bar->name_id
                                  : g_str_hash (bar->name);
  /* A sliver in a faint colour would leave no mark. */
  GdkRGBA color = x1 - x0 < MIN_FAINT_WIDTH
                      ? weft_palette_thread (canvas->palette, id % WEFT_N_COLORS)
                      : weft_palette_bar (canvas->palette, id);

  if (bar->is_many)
    {
      weft_canvas_fill (canvas, x0, x1, y + (height - 2) * (1 - (double) bar->number / WHOLE),
                        y + height, weft_color_fade (canvas->palette->dim_text, 0.6));
      return;
    }
  /* The gap tells two bars in a row from one. */
  weft_canvas_fill (canvas, x0, x1 - x0 > 4 ? x1 - 1 : x1, y, y + height, color);
  if (x1 - x0 >= MIN_LABEL_WIDTH)
    {
      g_autofree char *text = describe_bar (bar);
      g_autofree char *label = weft_canvas_fit_function (canvas, x0, x1, text);

      weft_canvas_label (canvas, x0, x1, y + height / 2, label, weft_palette_text_on (color));
    }
}

/* A mark has no room for its text, which goes beside it as far as `limit`. */
static void
paint_mark (WeftCanvas *canvas, const WeftBar *bar, WeftTime limit, double y)
{
  double x = weft_canvas_time_to_x (canvas, bar->begin),
         end = weft_canvas_time_to_x (canvas, limit);
  g_autofree char *text = end - x >= MIN_LABEL_WIDTH ? describe_bar (bar) : NULL;

  weft_canvas_fill (canvas, x - 1, x + 1, y, y + ROW_HEIGHT - 1, canvas->palette->accent);
  if (text != NULL && x >= canvas->x)
    weft_canvas_label (canvas, x + 1, end, y + (ROW_HEIGHT - 1) / 2.0, text, canvas->palette->text);
}

static void
paint_tile (WeftCanvas *canvas, gconstpointer data, const WeftGrid *grid, gpointer self)
{
  const GPtrArray *tile = data;
  WeftTime tile_end = weft_time_clamp (grid->begin + (__int128) grid->n_bins * grid->bin_ns);

  for (guint row = 0; tile != NULL && row < tile->len; row++)
    {
      const GArray *bars = g_ptr_array_index (tile, row);
      double y = canvas->y + (MARGIN + row * ROW_HEIGHT) * weft_canvas_get_stretch (canvas);

      for (guint i = 0; i < bars->len; i++)
        {
          const WeftBar *bar = &g_array_index (bars, WeftBar, i);

          if (bar->is_whole && bar->begin == bar->end)
            paint_mark (canvas, bar, i + 1 < bars->len ? bar[1].begin : tile_end, y);
          else
            paint_bar (self, canvas, bar, y);
        }
    }
}

static void
weft_bar_lane_draw (WeftLane *lane, WeftCanvas *canvas)
{
  weft_canvas_paint_tiles (canvas, WEFT_TILE_SOURCE (lane), paint_tile, lane);
}

static gboolean
find_bar (WeftBarLane *self, int row, WeftRange range, WeftBar *bar)
{
  g_autoptr (WeftBarReader) reader = weft_bar_reader_new (self->tracks, &self->rows[row], range);

  return weft_bar_reader_next (reader, bar) && find_end (self, bar) >= range.begin;
}

static gboolean
weft_bar_lane_pick (WeftLane *lane,
                    WeftIndex *index,
                    WeftTime time,
                    gint64 slack,
                    double y,
                    WeftLaneItem *item)
{
  WeftBarLane *self = WEFT_BAR_LANE (lane);
  int row = CLAMP ((int) (y - MARGIN) / ROW_HEIGHT, 0, g_atomic_int_get (&self->n_rows) - 1);
  WeftBar bar;

  if (!find_bar (self, row, (WeftRange){ time, time }, &bar)
      && !find_bar (self, row, (WeftRange){ time - slack, time + slack }, &bar))
    return FALSE;

  item->title = describe_bar (&bar);
  item->text = bar.is_whole ? NULL : g_strdup (_ ("The trace does not show its end"));
  item->range = (WeftRange){ bar.begin, find_end (self, &bar) };
  return TRUE;
}

static void
weft_bar_lane_finalize (GObject *object)
{
  weft_tracks_unref (WEFT_BAR_LANE (object)->tracks);
  G_OBJECT_CLASS (weft_bar_lane_parent_class)->finalize (object);
}

static void
weft_bar_lane_class_init (WeftBarLaneClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = weft_bar_lane_finalize;
  WEFT_TILE_SOURCE_CLASS (klass)->compute = weft_bar_lane_compute;
  WEFT_TILE_SOURCE_CLASS (klass)->free_tile = (GDestroyNotify) g_ptr_array_unref;
  WEFT_TILE_SOURCE_CLASS (klass)->measure_tile = weft_bar_lane_measure_tile;
  WEFT_LANE_CLASS (klass)->draw = weft_bar_lane_draw;
  WEFT_LANE_CLASS (klass)->pick = weft_bar_lane_pick;
}

static void
weft_bar_lane_init (WeftBarLane *self)
{
}

WeftLane *
weft_bar_lane_new (WeftTracks *tracks, WeftTime end, gboolean has_values)
{
  WeftBarLane *self = g_object_new (WEFT_TYPE_BAR_LANE, NULL);

  self->tracks = weft_tracks_ref (tracks);
  self->end = end;
  self->has_values = has_values;
  return WEFT_LANE (self);
}

WeftTracks *
weft_bar_lane_get_tracks (WeftBarLane *self)
{
  return self->tracks;
}

void
weft_bar_lane_add_track (WeftBarLane *self, const WeftTrack *track)
{
  if (self->n_rows == MAX_ROWS)
    return;

  self->rows[self->n_rows] = *track;
  g_atomic_int_inc (&self->n_rows);
  weft_lane_set_height (WEFT_LANE (self), self->n_rows * ROW_HEIGHT + 2 * MARGIN);
}
