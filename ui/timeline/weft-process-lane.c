#include "ui/timeline/weft-process-lane.h"

#include "ui/timeline/weft-state-painter.h"

struct _WeftProcessLane
{
  WeftLane parent_instance;
  GArray *threads;
};

G_DEFINE_FINAL_TYPE (WeftProcessLane, weft_process_lane, WEFT_TYPE_LANE)

static gpointer
weft_process_lane_compute (WeftTileSource *source,
                           WeftIndex *index,
                           const WeftGrid *grid,
                           gboolean *provisional,
                           GCancellable *cancellable)
{
  const GArray *threads = WEFT_PROCESS_LANE (source)->threads;
  WeftTile *tile = weft_tile_compute_sum (index, (const WeftLaneKey *) threads->data, threads->len,
                                          grid, cancellable);

  *provisional = tile && tile->provisional;
  return tile;
}

static void
weft_process_lane_draw (WeftLane *lane, WeftCanvas *canvas)
{
  weft_canvas_paint_tiles (canvas, WEFT_TILE_SOURCE (lane), weft_paint_sum_tile, NULL);
}

static void
weft_process_lane_finalize (GObject *object)
{
  g_array_unref (WEFT_PROCESS_LANE (object)->threads);
  G_OBJECT_CLASS (weft_process_lane_parent_class)->finalize (object);
}

static void
weft_process_lane_class_init (WeftProcessLaneClass *class)
{
  G_OBJECT_CLASS (class)->finalize = weft_process_lane_finalize;
  WEFT_TILE_SOURCE_CLASS (class)->compute = weft_process_lane_compute;
  WEFT_TILE_SOURCE_CLASS (class)->free_tile = (GDestroyNotify) weft_tile_unref;
  WEFT_LANE_CLASS (class)->draw = weft_process_lane_draw;
}

static void
weft_process_lane_init (WeftProcessLane *self)
{
}

WeftLane *
weft_process_lane_new (GArray *threads)
{
  WeftProcessLane *self = g_object_new (WEFT_TYPE_PROCESS_LANE, NULL);

  self->threads = g_array_ref (threads);
  return WEFT_LANE (self);
}

gboolean
weft_process_lane_is_of (WeftProcessLane *self, const GArray *threads)
{
  return self->threads->len == threads->len
         && memcmp (self->threads->data, threads->data, threads->len * sizeof (WeftLaneKey)) == 0;
}
