#include "ui/analysis/weft-wakeup-arrows.h"

#include "core/analysis/causes/weft-wakeups.h"
#include "core/base/weft-limits.h"
#include "ui/timeline/weft-lane.h"

/* For one tile. */
#define MAX_ARROWS 40
#define MAX_TRACE_BYTES (16 * WEFT_MIB)
/* An arrow's head may reach into the next tile. */
#define MARGIN_BINS 8

struct _WeftWakeupArrows
{
  WeftOverlay parent_instance;
  WeftLaneKey thread;
};

G_DEFINE_FINAL_TYPE (WeftWakeupArrows, weft_wakeup_arrows, WEFT_TYPE_OVERLAY)

static gpointer
weft_wakeup_arrows_compute (WeftTileSource *source,
                            WeftIndex *index,
                            const WeftGrid *grid,
                            gboolean *provisional,
                            GCancellable *cancellable)
{
  WeftRange range = { weft_time_clamp (grid->begin - (__int128) MARGIN_BINS * grid->bin_ns),
                      weft_time_clamp (grid->begin
                                       + (__int128) (grid->n_bins + MARGIN_BINS) * grid->bin_ns) };
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);
  g_autoptr (GArray) wakeups = NULL;

  *provisional = range.end >= weft_index_get_frontier (index);
  if (weft_trace_estimate_bytes (trace, range) > MAX_TRACE_BYTES)
    return NULL;
  wakeups = weft_wakeups_find (index, &WEFT_WAKEUP_ARROWS (source)->thread, range, MAX_ARROWS + 1,
                               &(WeftProgress){ cancellable });
  return wakeups != NULL && wakeups->len <= MAX_ARROWS ? g_steal_pointer (&wakeups) : NULL;
}

static void
paint_tile (WeftCanvas *canvas, gconstpointer tile, const WeftGrid *grid, gpointer data)
{
  const GArray *wakeups = tile;

  for (guint i = 0; wakeups != NULL && i < wakeups->len; i++)
    {
      const WeftWakeup *wakeup = &g_array_index (wakeups, WeftWakeup, i);
      double x = weft_canvas_time_to_x (canvas, wakeup->time), from, to;

      if (wakeup->by_thread && weft_canvas_find_lane (canvas, &wakeup->waker, &from)
          && weft_canvas_find_lane (canvas, &wakeup->woken, &to) && from != to)
        weft_canvas_arrow (canvas, x, from, x, to, weft_color_fade (canvas->palette->text, 0.8));
    }
}

static void
weft_wakeup_arrows_draw (WeftOverlay *overlay, WeftCanvas *canvas)
{
  weft_canvas_paint_tiles (canvas, WEFT_TILE_SOURCE (overlay), paint_tile, NULL);
}

static void
weft_wakeup_arrows_class_init (WeftWakeupArrowsClass *klass)
{
  WEFT_TILE_SOURCE_CLASS (klass)->compute = weft_wakeup_arrows_compute;
  WEFT_TILE_SOURCE_CLASS (klass)->free_tile = (GDestroyNotify) g_array_unref;
  WEFT_OVERLAY_CLASS (klass)->draw = weft_wakeup_arrows_draw;
}

static void
weft_wakeup_arrows_init (WeftWakeupArrows *self)
{
}

void
weft_wakeup_arrows_update (WeftSession *session)
{
  const WeftLaneKey *lane = weft_selection_get_lane (weft_session_get_selection (session));
  GListStore *overlays = weft_session_get_overlays (session);
  g_autoptr (WeftWakeupArrows) arrows = NULL;

  for (guint i = g_list_model_get_n_items (G_LIST_MODEL (overlays)); i-- > 0;)
    {
      g_autoptr (GObject) overlay = g_list_model_get_item (G_LIST_MODEL (overlays), i);

      if (!WEFT_IS_WAKEUP_ARROWS (overlay))
        continue;
      if (lane != NULL && weft_lane_key_equal (lane, &WEFT_WAKEUP_ARROWS (overlay)->thread))
        return;
      g_list_store_remove (overlays, i);
    }
  if (lane == NULL || lane->kind != WEFT_LANE_THREAD)
    return;

  arrows = g_object_new (WEFT_TYPE_WAKEUP_ARROWS, NULL);
  arrows->thread = *lane;
  g_list_store_append (overlays, arrows);
}
