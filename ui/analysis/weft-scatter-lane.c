#include "ui/analysis/weft-scatter-lane.h"

#include <glib/gi18n.h>

#include "core/analysis/latency/weft-latency.h"
#include "core/analysis/latency/weft-scatter.h"
#include "core/base/weft-text.h"
#include "ui/widgets/weft-view-actions.h"

#define MARGIN 10
#define HEIGHT (WEFT_SCATTER_LEVELS + 2 * MARGIN)
#define RADIUS 1.5

struct _WeftScatterLane
{
  WeftLane parent_instance;
  WeftQuestion *question;
  WeftScatterAxis axis;
  gint64 threshold_ns;
};

G_DEFINE_FINAL_TYPE (WeftScatterLane, weft_scatter_lane, WEFT_TYPE_LANE)

static gpointer
weft_scatter_lane_compute (WeftTileSource *source,
                           WeftIndex *index,
                           const WeftGrid *grid,
                           gboolean *provisional,
                           GCancellable *cancellable)
{
  const WeftScatterLane *self = WEFT_SCATTER_LANE (source);
  WeftProgress progress = { cancellable };
  WeftLatencyQuery query;

  return weft_latency_prepare (self->question, &query, &progress, NULL)
             ? weft_scatter_fill (self->question->index, query, self->axis, grid, &progress)
             : NULL;
}

static double
level_to_y (const WeftCanvas *canvas, guint level)
{
  return canvas->y + canvas->height - MARGIN
         - level * (canvas->height - 2 * MARGIN) / WEFT_SCATTER_LEVELS;
}

static void
paint_tile (WeftCanvas *canvas, gconstpointer tile, const WeftGrid *grid, gpointer data)
{
  const WeftScatterLane *self = data;
  guint threshold = weft_scatter_get_level (self->axis, self->threshold_ns);
  const guint64 *bins = tile;

  for (WeftPixelColumn column = { 0 };
       bins != NULL && weft_canvas_next_column (canvas, grid, &column);)
    {
      guint64 levels = 0;

      for (guint i = column.first_bin; i < column.first_bin + column.n_bins; i++)
        levels |= bins[i];
      for (; levels != 0; levels &= levels - 1)
        {
          guint level = __builtin_ctzll (levels);
          double y = level_to_y (canvas, level), radius = level > threshold ? RADIUS + 1 : RADIUS;

          weft_canvas_fill (canvas, column.x0 - radius, column.x0 + radius, y - radius, y + radius,
                            level > threshold ? canvas->palette->loss : canvas->palette->accent);
        }
    }
}

static void
draw_line (WeftScatterLane *self, WeftCanvas *canvas, gint64 ns, GdkRGBA color)
{
  g_autofree char *text = weft_duration_format (ns);
  double y = level_to_y (canvas, weft_scatter_get_level (self->axis, ns));
  double right = canvas->x + canvas->width;
  double x = ns == self->threshold_ns ? MAX (right - 70, canvas->x) : canvas->x;
  double width = weft_canvas_label (canvas, x, right, y, text, color);

  weft_canvas_fill (canvas, canvas->x, x, y, y + 1, weft_color_fade (color, 0.6));
  weft_canvas_fill (canvas, x + width + 8, right, y, y + 1,
                    ns == self->threshold_ns ? weft_color_fade (color, 0.6)
                                             : canvas->palette->line);
}

static void
weft_scatter_lane_draw (WeftLane *lane, WeftCanvas *canvas)
{
  WeftScatterLane *self = WEFT_SCATTER_LANE (lane);

  draw_line (self, canvas, self->axis.min_ns, canvas->palette->dim_text);
  draw_line (self, canvas, self->axis.max_ns, canvas->palette->dim_text);
  draw_line (self, canvas, self->threshold_ns, canvas->palette->loss);
  weft_canvas_paint_tiles (canvas, WEFT_TILE_SOURCE (lane), paint_tile, lane);
}

static gboolean
weft_scatter_lane_pick (WeftLane *lane,
                        WeftIndex *index,
                        WeftTime time,
                        gint64 slack,
                        double y,
                        WeftLaneItem *item)
{
  const WeftScatterLane *self = WEFT_SCATTER_LANE (lane);
  double share = 1 - (y - MARGIN) / (weft_lane_get_height (lane) - 2 * MARGIN);
  WeftLatencyQuery query;
  WeftInstance instance;
  WeftReportRow place = { 0 };

  if (!weft_latency_prepare (self->question, &query, NULL, NULL)
      || !weft_scatter_pick (self->question->index, query, self->axis,
                             (WeftRange){ time - slack, time + slack },
                             (int) (share * WEFT_SCATTER_LEVELS), &instance))
    return FALSE;
  weft_instance_locate (&instance, &place);
  item->title = g_strdup (instance.name);
  item->text = g_strdup (instance.detail);
  item->range = place.range;
  item->is_elsewhere = place.has_lane;
  item->lane = place.lane;
  return TRUE;
}

static void
weft_scatter_lane_finalize (GObject *object)
{
  weft_question_free (WEFT_SCATTER_LANE (object)->question);
  G_OBJECT_CLASS (weft_scatter_lane_parent_class)->finalize (object);
}

static void
weft_scatter_lane_class_init (WeftScatterLaneClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = weft_scatter_lane_finalize;
  WEFT_TILE_SOURCE_CLASS (klass)->compute = weft_scatter_lane_compute;
  WEFT_TILE_SOURCE_CLASS (klass)->free_tile = g_free;
  WEFT_LANE_CLASS (klass)->draw = weft_scatter_lane_draw;
  WEFT_LANE_CLASS (klass)->pick = weft_scatter_lane_pick;
}

static void
weft_scatter_lane_init (WeftScatterLane *self)
{
  weft_lane_set_height (WEFT_LANE (self), HEIGHT);
  weft_lane_set_group (WEFT_LANE (self), _ ("Latency"));
  weft_lane_set_removable (WEFT_LANE (self), TRUE);
}

/* Whole bars of the histogram, and room above the threshold. */
static WeftScatterAxis
fit_axis (const guint64 *histogram, gint64 threshold_ns)
{
  WeftScatterAxis axis = { MAX (threshold_ns / 2, 1), MAX (threshold_ns, 1) * 2 };

  for (guint bar = 1; histogram != NULL && bar < WEFT_HISTOGRAM_BARS - 1; bar++)
    if (histogram[bar] > 0)
      axis = (WeftScatterAxis){ MIN (axis.min_ns, weft_histogram_bar_begin (bar)),
                                MAX (axis.max_ns, weft_histogram_bar_begin (bar + 1)) };
  return axis;
}

void
weft_scatter_lane_add (WeftSession *session, const WeftInquiry *inquiry, gint64 threshold_ns)
{
  g_return_if_fail (WEFT_IS_SESSION (session));
  g_return_if_fail (inquiry != NULL && inquiry->report != NULL);

  g_autoptr (WeftScatterLane) self = g_object_new (WEFT_TYPE_SCATTER_LANE, NULL);
  g_autoptr (GArray) kinds = weft_latency_list_kinds (inquiry->question->index);
  int kind = weft_question_find_kind (inquiry->question, kinds, NULL);
  g_autofree char *name =
      inquiry->question->name != NULL ? weft_text_line (inquiry->question->name, -1) : NULL;
  const char *title = kind >= 0 ? g_array_index (kinds, WeftKind, kind).title : _ ("Latency");

  self->question = weft_question_copy (inquiry->question);
  self->threshold_ns = CLAMP (threshold_ns, 1, G_MAXINT64 / 2);
  self->axis = fit_axis (inquiry->report->histogram, self->threshold_ns);
  weft_lane_set_title (WEFT_LANE (self), name != NULL ? name : title, name != NULL ? title : NULL);
  weft_watch (session, "growth-indexed", weft_tile_source_invalidate, self);
  g_list_store_append (weft_session_get_extra_lanes (session), self);
}
