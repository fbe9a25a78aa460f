/* One table that a page wants, and after its job the answer. */
#pragma once

#include "core/analysis/latency/weft-latency.h"
#include "core/analysis/weft-statistics.h"

/* It owns the index, and the query's spans and group. */
typedef struct
{
  WeftIndex *index;
  WeftLatencyQuery query; /* for statistics, only its range and `by_name` */
} WeftInquirySide;

typedef struct
{
  gboolean is_latency;
  WeftStatisticsKind statistics;
  WeftInquirySide subject;
  WeftInquirySide baseline; /* without an index if there is none */
  WeftProgress progress;

  WeftReport *report;   /* set against the baseline */
  WeftLatency *latency; /* the subject's */
} WeftInquiry;

WeftInquiry *weft_inquiry_new (WeftIndex *index, WeftRange range);
/* About the same instances as `other`, without its baseline. */
WeftInquiry *weft_inquiry_new_like (const WeftInquiry *other);
WeftInquiry *weft_inquiry_ref (WeftInquiry *self);
void weft_inquiry_unref (WeftInquiry *self);

/* A WeftJob's `work`, given an inquiry. Returns that if it succeeds. */
gpointer weft_inquiry_answer (gpointer data, GCancellable *cancellable, GError **error);
