/* Exact quantiles of many series of numbers, of any length, in bounded memory: the numbers wait on
 * disk. One thread at a time adds; afterwards any thread may ask. */
#pragma once

#include "core/base/weft-progress.h"

typedef struct
{
  guint32 lane; /* private */
  guint64 count;
  gint64 min;
  gint64 max;
} WeftSeries;

typedef struct _WeftQuantiles WeftQuantiles;

WeftQuantiles *weft_quantiles_new (void);
void weft_quantiles_free (WeftQuantiles *self);

/* Adding goes between these two; the second reports a write that failed. */
void weft_quantiles_begin (WeftQuantiles *self);
gboolean weft_quantiles_end (WeftQuantiles *self, GError **error);
/* A series starts out zeroed. `value` is not negative. */
void weft_quantiles_add (WeftQuantiles *self, WeftSeries *series, gint64 value);

/* The least value that `percent` of the series do not exceed (the nearest rank). */
gint64 weft_quantiles_get (WeftQuantiles *self,
                           const WeftSeries *series,
                           guint percent,
                           WeftProgress *progress);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftQuantiles, weft_quantiles_free)
