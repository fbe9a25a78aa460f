/* Follows each give of a semaphore to the thread that it releases. Private to the spans. */
#pragma once

#include "core/analysis/tracks/weft-span-names.h"
#include "core/analysis/tracks/weft-span-pairs.h"

typedef struct _WeftSpanGives WeftSpanGives;

/* All three must outlive it. */
WeftSpanGives *weft_span_gives_new (WeftTracks *tracks, WeftSpanPairs *pairs, WeftSpanNames *names);
void weft_span_gives_free (WeftSpanGives *self);

/* For the marks from WEFT_MARK_PEND to WEFT_MARK_RETURN. */
void weft_span_gives_fold (WeftSpanGives *self, WeftTime time, const WeftMark *mark);
/* Forgets who is waiting, as events are missing. */
void weft_span_gives_cut (WeftSpanGives *self);
