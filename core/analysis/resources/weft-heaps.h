/* The blocks that processes have allocated and not freed. For one thread at a time. */
#pragma once

#include "core/analysis/resources/weft-series.h"

typedef struct _WeftHeaps WeftHeaps;

WeftHeaps *weft_heaps_new (WeftSeriesSet *set);
void weft_heaps_free (WeftHeaps *self);

/* These put the bytes in use into `heap`, which may be NULL. It ends if there are too many blocks
 * to follow. An address of 0 is none. */
void weft_heaps_change (WeftHeaps *self,
                        WeftTimeSeries *heap,
                        WeftTime time,
                        guint64 freed,
                        guint64 allocated,
                        guint64 size);
/* A program starts in that process. */
void weft_heaps_restart (WeftHeaps *self, WeftTimeSeries *heap, WeftTime time);
