/* Instances as dots: along the time axis by their start, and on a logarithmic one by their
 * duration. Not for the main thread. */
#pragma once

#include "core/analysis/latency/weft-instances.h"
#include "core/query/weft-tiles.h"

#define WEFT_SCATTER_LEVELS 64

/* Durations beyond it are on its first or last level. */
typedef struct
{
  gint64 min_ns; /* at least 1 */
  gint64 max_ns; /* more than that */
} WeftScatterAxis;

/* From 0 to WEFT_SCATTER_LEVELS - 1. Any thread may call it. */
guint weft_scatter_get_level (WeftScatterAxis axis, gint64 ns);

/* A new array with a bit for each level in each bin; NULL if it was cancelled. */
guint64 *weft_scatter_fill (WeftIndex *index,
                            WeftLatencyQuery query,
                            WeftScatterAxis axis,
                            const WeftGrid *grid,
                            WeftProgress *progress);
/* Of those that start within `range`, the one nearest to `level`, and of those the longest. */
gboolean weft_scatter_pick (WeftIndex *index,
                            WeftLatencyQuery query,
                            WeftScatterAxis axis,
                            WeftRange range,
                            int level,
                            WeftInstance *instance);
