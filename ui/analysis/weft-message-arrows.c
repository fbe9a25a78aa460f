#include "ui/analysis/weft-message-arrows.h"

/* For one tile. */
#define MAX_ARROWS 24
/* An arrow's head may reach into the next tile. */
#define MARGIN_BINS 8

struct _WeftMessageArrows
{
  WeftOverlay parent_instance;
  WeftTracks *tracks;
};

G_DEFINE_FINAL_TYPE (WeftMessageArrows, weft_message_arrows, WEFT_TYPE_OVERLAY)

typedef struct
{
  WeftRange range;
  WeftLaneKey from;
  WeftLaneKey to;
} Arrow;

static gpointer
weft_message_arrows_compute (WeftTileSource *source,
                             WeftIndex *index,
                             const WeftGrid *grid,
                             gboolean *provisional,
                             GCancellable *cancellable)
{
  WeftTracks *tracks = WEFT_MESSAGE_ARROWS (source)->tracks;
  __int128 margin = (__int128) MARGIN_BINS * grid->bin_ns;
  WeftRange range = { weft_time_clamp (grid->begin - margin),
                      weft_time_clamp (grid->begin + (__int128) grid->n_bins * grid->bin_ns
                                       + margin) };
  g_autoptr (GArray) list = weft_tracks_list (tracks);
  g_autoptr (GArray) arrows = g_array_new (FALSE, FALSE, sizeof (Arrow));

  for (guint i = 0; i < list->len; i++)
    {
      const WeftTrack *track = &g_array_index (list, WeftTrack, i);
      g_autoptr (WeftBarReader) reader = weft_bar_reader_new (tracks, track, range);
      Arrow arrow = { .to = track->thread };
      WeftBar bar;

      while (weft_bar_reader_next (reader, &bar)
             && weft_tracks_get_sender (tracks, &bar, &arrow.from))
        {
          if (arrows->len == MAX_ARROWS)
            return NULL;
          arrow.range = (WeftRange){ bar.begin, bar.end };
          g_array_append_val (arrows, arrow);
        }
    }
  return g_steal_pointer (&arrows);
}

static void
paint_tile (WeftCanvas *canvas, gconstpointer tile, const WeftGrid *grid, gpointer data)
{
  const GArray *arrows = tile;

  for (guint i = 0; arrows != NULL && i < arrows->len; i++)
    {
      const Arrow *arrow = &g_array_index (arrows, Arrow, i);
      double from, to;

      if (weft_canvas_find_lane (canvas, &arrow->from, &from)
          && weft_canvas_find_lane (canvas, &arrow->to, &to) && from != to)
        weft_canvas_arrow (canvas, weft_canvas_time_to_x (canvas, arrow->range.begin), from,
                           weft_canvas_time_to_x (canvas, arrow->range.end), to,
                           canvas->palette->accent);
    }
}

static void
weft_message_arrows_draw (WeftOverlay *overlay, WeftCanvas *canvas)
{
  weft_canvas_paint_tiles (canvas, WEFT_TILE_SOURCE (overlay), paint_tile, NULL);
}

static void
weft_message_arrows_finalize (GObject *object)
{
  weft_tracks_unref (WEFT_MESSAGE_ARROWS (object)->tracks);
  G_OBJECT_CLASS (weft_message_arrows_parent_class)->finalize (object);
}

static void
weft_message_arrows_class_init (WeftMessageArrowsClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = weft_message_arrows_finalize;
  WEFT_TILE_SOURCE_CLASS (klass)->compute = weft_message_arrows_compute;
  WEFT_TILE_SOURCE_CLASS (klass)->free_tile = (GDestroyNotify) g_array_unref;
  WEFT_OVERLAY_CLASS (klass)->draw = weft_message_arrows_draw;
}

static void
weft_message_arrows_init (WeftMessageArrows *self)
{
}

WeftOverlay *
weft_message_arrows_new (WeftTracks *tracks)
{
  WeftMessageArrows *self = g_object_new (WEFT_TYPE_MESSAGE_ARROWS, NULL);

  self->tracks = weft_tracks_ref (tracks);
  return WEFT_OVERLAY (self);
}
