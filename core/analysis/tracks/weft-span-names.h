/* Names functions, locks, callbacks and disks from the marks that describe them, which may come
 * after the first span. Private to the spans. */
#pragma once

#include "core/analysis/report/weft-report.h"
#include "core/analysis/tracks/weft-span-probes.h"
#include "core/analysis/tracks/weft-tracks.h"

typedef struct _WeftSpanNames WeftSpanNames;

WeftSpanNames *weft_span_names_new (WeftNaming naming);
void weft_span_names_free (WeftSpanNames *self);

/* For a mark that neither begins nor ends a span. */
void weft_span_names_learn (WeftSpanNames *self, const WeftMark *mark);
/* The name in `tracks` for what a mark is about, or for a failed attempt on that. */
guint32
weft_span_names_get (WeftSpanNames *self, WeftTracks *tracks, WeftTime time, const WeftMark *mark);
/* The topic or service that a mark's key belongs to, or NULL. Equal ones are the same pointer. */
const char *weft_span_names_find_label (WeftSpanNames *self, const WeftMark *mark);
/* What a name from weft_span_names_get() stands for; 0 if it is shared by many. */
guint64 weft_span_names_get_key (WeftSpanNames *self, guint32 name);
gboolean weft_span_names_is_timer (WeftSpanNames *self, const WeftMark *mark);
/* Whether what the key now stands for has had a span. */
gboolean weft_span_names_has_begun (WeftSpanNames *self, const WeftMark *mark);
/* Gives the names their text, as far as it is known now. */
void weft_span_names_resolve (WeftSpanNames *self, WeftTracks *tracks);
/* Notes why symbols gave some of them none. The store must be locked. */
void weft_span_names_add_notes (WeftSpanNames *self, WeftTracks *tracks, WeftReport *report);

/* What the trace says about each name. Symbols are left out, as their files may change. */
void weft_span_names_pack (WeftSpanNames *self, GByteArray *out);
void weft_span_names_unpack (WeftSpanNames *self, WeftUnpacker *in);
