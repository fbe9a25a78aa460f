/* Names functions, callbacks and disks from the marks that describe them, which may come after the
 * first span. Private to the spans. */
#pragma once

#include "core/analysis/tracks/weft-span-probes.h"
#include "core/analysis/tracks/weft-symbols.h"
#include "core/analysis/tracks/weft-tracks.h"

typedef struct _WeftSpanNames WeftSpanNames;

/* Takes `symbols`, which may be NULL. */
WeftSpanNames *weft_span_names_new (WeftSymbols *symbols);
void weft_span_names_free (WeftSpanNames *self);

/* For a mark that neither begins nor ends a span. */
void weft_span_names_learn (WeftSpanNames *self, const WeftMark *mark);
/* The name in `tracks` for the code at the key of a mark, and for the device that is its value. */
guint32 weft_span_names_for_code (WeftSpanNames *self, WeftTracks *tracks, const WeftMark *mark);
guint32 weft_span_names_for_disk (WeftSpanNames *self, WeftTracks *tracks, const WeftMark *mark);
/* Gives the names their text, as far as it is known now. */
void weft_span_names_resolve (WeftSpanNames *self, WeftTracks *tracks);
