/* What the timeline draws: lanes reduced to bins. The cost follows the bins, not the events.
 * Computing is not for the main thread; the results never change and may go to any thread. */
#pragma once

#include "core/query/weft-intervals.h"

/* Bin I lasts from `begin` + I * `bin_ns` until the next. */
typedef struct
{
  WeftTime begin;
  gint64 bin_ns; /* at least 1 */
  guint n_bins;
} WeftGrid;

WeftRange weft_grid_get_range (const WeftGrid *grid);

typedef struct
{
  /* In 255ths of the bin, rounded up, so that no state is too brief to show. All are 0 outside the
   * trace, and where nothing is known yet. */
  guint8 share[WEFT_N_STATES];
  guint32 tid; /* on a CPU lane, the low bits of the id of the thread that stands out; or 0 */
} WeftBin;

/* An interval that is several bins wide, with its system call, interrupt or thread. On a thread's
 * lane, the interrupts within it follow it. */
typedef struct
{
  WeftTime begin;
  WeftTime end;
  WeftState state;
  const char *text; /* the index's; or NULL */
} WeftTileLabel;

typedef struct
{
  WeftLaneKey lane;
  WeftGrid grid;
  WeftBin *bins;
  GArray *labels;       /* WeftTileLabel */
  gboolean provisional; /* indexing has not passed it: ask again later */
} WeftTile;

/* Beyond the frontier, the grid's part of the trace is decoded at once if it is small enough.
 * Otherwise those bins stay empty, and weft_activity_compute() has something to show. Gives NULL
 * only when cancelled. */
WeftTile *weft_tile_compute (WeftIndex *index,
                             const WeftLaneKey *lane,
                             const WeftGrid *grid,
                             GCancellable *cancellable);
/* The shares of several threads, each added up to at most a whole bin, and no labels. */
WeftTile *weft_tile_compute_sum (WeftIndex *index,
                                 const WeftLaneKey *threads,
                                 guint n_threads,
                                 const WeftGrid *grid,
                                 GCancellable *cancellable);
void weft_tile_unref (WeftTile *self);

/* The index's catalog, followed by the threads and CPUs that only a preview of `range` knows. The
 * places of those are not lasting WeftThreadIds. */
WeftCatalog *weft_catalog_for_range (WeftIndex *index, WeftRange range, GCancellable *cancellable);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftTile, weft_tile_unref)
