/* A numeric field over time, whose minima and maxima survive at every zoom. Any thread but the main
 * one may read while it is built. */
#pragma once

#include "core/base/weft-progress.h"
#include "core/query/weft-tiles.h"

/* NaN where there is no value. */
typedef struct
{
  double min; /* of the values set within the bin */
  double max;
  double last; /* at the bin's end, which may have been set long before */
} WeftCounterBin;

typedef struct _WeftCounter WeftCounter;

/* These never wait. `filter` (or NULL) picks the events. Fails with WEFT_ERROR_USAGE. */
WeftCounter *
weft_counter_new (WeftIndex *index, const char *field, const char *filter, GError **error);
WeftCounter *weft_counter_ref (WeftCounter *self);
void weft_counter_unref (WeftCounter *self);

/* See weft_pass_run(). */
gboolean weft_counter_build (WeftCounter *self, WeftProgress *progress, GError **error);
/* A new array with the grid's bins. The cost follows their number, not that of the events. */
WeftCounterBin *weft_counter_get_bins (WeftCounter *self, const WeftGrid *grid);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftCounter, weft_counter_unref)
