/* Pairs the marks that begin and end spans, and gives each span a row under its thread. Private to
 * the spans. */
#pragma once

#include "core/analysis/tracks/weft-span-probes.h"
#include "core/analysis/tracks/weft-tracks.h"

typedef struct _WeftSpanPairs WeftSpanPairs;

/* Spans either nest within a thread, or are told apart by their key and value alone, so that they
 * may overlap and may end on another thread. */
WeftSpanPairs *weft_span_pairs_new (gboolean nested);
void weft_span_pairs_free (WeftSpanPairs *self);

void weft_span_pairs_begin (WeftSpanPairs *self,
                            WeftTracks *tracks,
                            WeftTime time,
                            const WeftMark *mark,
                            guint32 name);
/* An end without a begin is ignored. */
void
weft_span_pairs_end (WeftSpanPairs *self, WeftTracks *tracks, WeftTime time, const WeftMark *mark);
