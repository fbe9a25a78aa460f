/* A numeric field over time, whose minima and maxima survive at every zoom. Any thread but the main
 * one may read while it is built. */
#pragma once

#include "core/analysis/tracks/weft-plot.h"
#include "core/index/weft-producer.h"

typedef struct _WeftCounter WeftCounter;

/* A producer, which belongs to the index. Never waits. `filter` (or NULL) picks the events. Fails
 * with WEFT_ERROR_USAGE. */
WeftCounter *
weft_counter_get (WeftIndex *index, const char *field, const char *filter, GError **error);
/* These keep the index. */
WeftCounter *weft_counter_ref (WeftCounter *self);
void weft_counter_unref (WeftCounter *self);

/* See weft_producer_build(). */
gboolean weft_counter_build (WeftCounter *self, WeftProgress *progress, GError **error);
/* A new array with the grid's bins. The cost follows their number, not that of the events. */
WeftCounterBin *weft_counter_get_bins (WeftCounter *self, const WeftGrid *grid);
