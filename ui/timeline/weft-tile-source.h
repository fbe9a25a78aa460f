/* Something that workers reduce to tiles for the timeline. Subclass it, or WeftLane. */
#pragma once

#include "core/query/weft-tiles.h"

#define WEFT_TYPE_TILE_SOURCE (weft_tile_source_get_type ())
G_DECLARE_DERIVABLE_TYPE (WeftTileSource, weft_tile_source, WEFT, TILE_SOURCE, GObject)

struct _WeftTileSourceClass
{
  GObjectClass parent_class;

  /* Runs on workers, for several grids at once. A tile is whatever the painter needs; NULL stands
   * for an empty one. One that is `provisional` is asked for again as indexing advances. */
  gpointer (*compute) (WeftTileSource *self,
                       WeftIndex *index,
                       const WeftGrid *grid,
                       gboolean *provisional,
                       GCancellable *cancellable);
  GDestroyNotify free_tile;
  /* Optional: a tile's bytes, if they may be far more than 16 for each bin. */
  gsize (*measure_tile) (WeftTileSource *self, gconstpointer tile);
};

/* For the main thread. Has the tiles computed again; the old ones show meanwhile. */
void weft_tile_source_invalidate (WeftTileSource *self);
guint weft_tile_source_get_generation (WeftTileSource *self);
