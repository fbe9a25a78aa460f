/* Goes through the rows of some chunks in order. Private to the queries; for one thread. */
#pragma once

#include "core/filter/weft-filter.h"
#include "core/index/weft-chunks.h"

typedef struct _WeftRowWalk WeftRowWalk;

/* Takes `start.open`. `table` and `filter` may be NULL. All must outlive the walk. */
WeftRowWalk *weft_row_walk_new (WeftTrace *trace,
                                WeftChunks *table,
                                WeftChunkStart start,
                                const WeftFilter *filter,
                                WeftInspector *inspector);
void weft_row_walk_free (WeftRowWalk *self);

/* NULL at the end. Valid until the next call. */
const WeftEvent *weft_row_walk_next (WeftRowWalk *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftRowWalk, weft_row_walk_free)
