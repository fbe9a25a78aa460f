/* A kind of spans, between its producer and the functions that define and list the kinds. */
#pragma once

#include "core/analysis/tracks/weft-span-cuts.h"
#include "core/analysis/tracks/weft-span-gives.h"
#include "core/analysis/tracks/weft-span-messages.h"
#include "core/analysis/tracks/weft-spans.h"
#include "core/filter/weft-field-path.h"
#include "core/filter/weft-filter.h"

struct _WeftSpans
{
  WeftTracks tracks;
  char *name;
  WeftSpanKind kind; /* it has no name if the user defined it */
  WeftSpanPairs *pairs;
  WeftSpanNames *names;
  WeftSpanMessages *messages;
  WeftSpanGives *gives;
  WeftSpanCuts *cuts;
  guint64 tallies[WEFT_N_TALLIES];

  /* Of the scan under way. */
  const WeftTrace *trace;
  GPtrArray *probes; /* by event type, until the pass takes them */

  /* Of a kind that the user defined. */
  char *parts[WEFT_N_SPAN_PARTS];
  WeftFilter *begin;
  WeftFilter *end;
  WeftFieldPath *fields[WEFT_N_SPAN_PARTS];
};

extern const WeftProducerClass weft_spans_class;

/* It has no key yet, and belongs to no index. */
WeftSpans *weft_spans_new (const char *name, WeftSpanKind kind);

static inline gboolean
weft_spans_are_builtin (const WeftSpans *self)
{
  return self->kind.name != NULL;
}

static inline WeftSpanPart
weft_spans_get_end_key (const WeftSpans *self)
{
  return self->parts[WEFT_SPAN_END_KEY] != NULL ? WEFT_SPAN_END_KEY : WEFT_SPAN_KEY;
}
