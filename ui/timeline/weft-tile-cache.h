/* The tiles that were drawn lately, within a bound on memory, and the workers that compute the
 * missing ones. For the main thread. */
#pragma once

#include "ui/timeline/weft-tile-source.h"

#define WEFT_TILE_BINS 512
#define WEFT_TILE_MAX_LEVEL 51

typedef struct
{
  WeftTileSource *source;
  int level;     /* a bin lasts 2^level ns */
  gint64 number; /* counted from the start of the trace */
} WeftTileKey;

typedef struct _WeftTileCache WeftTileCache;

/* `on_change` is called when something needs drawing again. Without it the cache has no workers,
 * and computes each tile as it is asked for. */
WeftTileCache *weft_tile_cache_new (WeftIndex *index, void (*on_change) (gpointer), gpointer data);
void weft_tile_cache_free (WeftTileCache *self);

gint64 weft_tile_cache_locate (const WeftTileCache *self, int level, WeftTime time);
WeftGrid weft_tile_cache_get_grid (const WeftTileCache *self, const WeftTileKey *key);

/* Has the tile computed, unless it is there and up to date. */
void weft_tile_cache_want (WeftTileCache *self, const WeftTileKey *key);
/* FALSE if it is not there yet. The tile may be NULL, and is valid until the frame ends. */
gboolean weft_tile_cache_peek (WeftTileCache *self, const WeftTileKey *key, gconstpointer *tile);
/* Cancels the work that this frame did not ask for. Returns whether it had all that it wanted. */
gboolean weft_tile_cache_end_frame (WeftTileCache *self);
/* More is known now: provisional tiles are out of date. */
void weft_tile_cache_advance (WeftTileCache *self);
