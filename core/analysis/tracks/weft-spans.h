/* Begin and end events, paired into bars under their thread. Each kind is a producer, and so
 * belongs to its index. None of these functions waits. */
#pragma once

#include "core/analysis/report/weft-report.h"
#include "core/analysis/tracks/weft-tracks.h"
#include "core/rules/weft-rules.h"

#define WEFT_SPANS_FUNCTIONS "function"
#define WEFT_SPANS_CALLBACKS "ros2-callback"
#define WEFT_SPANS_BLOCK_IO "block-io"

typedef struct _WeftSpans WeftSpans;

/* A new array of the built-in kinds whose events the trace declares, those of the index's rules,
 * and those defined since. A rule that does not suit the trace is left out, and sets `error`. */
GPtrArray *weft_spans_list (WeftIndex *index, GError **error);
/* One of those, or any built-in kind; or NULL. */
WeftSpans *weft_spans_find (WeftIndex *index, const char *name);
/* Fails with WEFT_ERROR_USAGE if a filter or a field does not suit the trace. */
WeftSpans *
weft_spans_define (WeftIndex *index, const WeftSpanDefinition *definition, GError **error);
/* The same kind as `model`, for another trace. */
WeftSpans *weft_spans_get_like (WeftIndex *index, const WeftSpans *model, GError **error);

const char *weft_spans_get_name (const WeftSpans *self);
/* Translated, if it is a built-in kind. */
const char *weft_spans_get_title (const WeftSpans *self);
/* See WeftKind. */
const char *weft_spans_get_events_to_record (const WeftSpans *self);
WeftTracks *weft_spans_get_tracks (WeftSpans *self);

/* Notes what keeps the spans, once they are built, from being whole or named. */
void weft_spans_add_notes (WeftSpans *self, WeftReport *report);
