/* Exact quantiles of many series of numbers, of any length, in bounded memory: the numbers wait on
 * disk, except that the small ones of long series are only counted. One thread at a time adds;
 * afterwards any thread may ask. */
#pragma once

#include "core/base/weft-progress.h"

#define WEFT_QUANTILES_BUCKETS 65536

typedef struct
{
  guint64 count;
  gint64 min;
  gint64 max;

  /* Private. */
  guint32 lane;
  guint64 *counts; /* of each small value that is not in the lane; or NULL */
} WeftSeries;

typedef struct _WeftQuantiles WeftQuantiles;

WeftQuantiles *weft_quantiles_new (void);
void weft_quantiles_free (WeftQuantiles *self);

/* Adding goes between these two; the second reports a write that failed. */
void weft_quantiles_begin (WeftQuantiles *self);
gboolean weft_quantiles_end (WeftQuantiles *self, GError **error);

/* Private: the long way for what follows. */
void weft_quantiles_store (WeftQuantiles *self, WeftSeries *series, gint64 value);

/* A series starts out zeroed. `value` is not negative. */
static inline void
weft_quantiles_add (WeftQuantiles *self, WeftSeries *series, gint64 value)
{
  if (series->counts != NULL && value < WEFT_QUANTILES_BUCKETS)
    series->counts[value]++;
  else
    weft_quantiles_store (self, series, value);
  series->count++;
  series->min = MIN (series->min, value);
  series->max = MAX (series->max, value);
}

/* The least value that `percent` of the series do not exceed (the nearest rank). */
gint64 weft_quantiles_get (WeftQuantiles *self,
                           const WeftSeries *series,
                           guint percent,
                           WeftProgress *progress);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftQuantiles, weft_quantiles_free)
