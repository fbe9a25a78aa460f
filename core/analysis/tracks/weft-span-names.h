/* Names functions, callbacks and disks from the marks that describe them, which may come after the
 * first span. Private to the spans. */
#pragma once

#include "core/analysis/tracks/weft-span-probes.h"
#include "core/analysis/tracks/weft-symbols.h"
#include "core/analysis/tracks/weft-tracks.h"

typedef struct _WeftSpanNames WeftSpanNames;

/* `by_symbols`: keys are addresses of code, to be looked up in the index's symbol paths. */
WeftSpanNames *weft_span_names_new (gboolean by_symbols);
void weft_span_names_free (WeftSpanNames *self);

/* For a mark that neither begins nor ends a span. */
void weft_span_names_learn (WeftSpanNames *self, const WeftMark *mark);
/* The name in `tracks` for the code at the key of a mark, and for the device that is its value. */
guint32 weft_span_names_for_code (WeftSpanNames *self, WeftTracks *tracks, const WeftMark *mark);
guint32 weft_span_names_for_disk (WeftSpanNames *self, WeftTracks *tracks, const WeftMark *mark);
/* Gives the names their text, as far as it is known now. */
void weft_span_names_resolve (WeftSpanNames *self, WeftTracks *tracks);

/* What the trace says about each name. Symbols are left out, as their files may change. */
void weft_span_names_pack (WeftSpanNames *self, GByteArray *out);
void weft_span_names_unpack (WeftSpanNames *self, WeftUnpacker *in);
