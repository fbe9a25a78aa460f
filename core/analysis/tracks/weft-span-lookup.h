/* Single spans, and what lies around them, among the kinds that have been built so far. Not for the
 * main thread. */
#pragma once

#include "core/analysis/tracks/weft-spans.h"
#include "core/query/weft-rows.h"

/* It belongs to the index. */
typedef struct
{
  WeftSpans *spans;
  WeftTrack track;
  WeftBar bar;
} WeftSpan;

typedef gboolean (*WeftSpanTest) (const WeftSpan *span, gconstpointer data);

/* The earliest span that overlaps `range` and passes `test` (or NULL), on `thread` or (NULL) on
 * any. */
gboolean weft_spans_search (WeftSpans *spans,
                            const WeftLaneKey *thread,
                            WeftRange range,
                            WeftSpanTest test,
                            gconstpointer data,
                            WeftSpan *found);
/* The span of `thread` (NULL: of none) that is exactly `range`, or that begins with it and has no
 * end. */
gboolean
weft_span_find (WeftIndex *index, const WeftLaneKey *thread, WeftRange range, WeftSpan *span);
/* Its duration without that of the spans within it; or -1 if it is not whole, or they do not nest.
 */
gint64 weft_span_get_self_ns (const WeftSpan *self);
/* For a ROS 2 message: the first that its callback publishes, or else the one whose callback has
 * published it. */
gboolean weft_span_find_hop (const WeftSpan *self, gboolean is_forward, WeftSpan *hop);

/* Pages with just the event that begins it, and the one that ends it. Either is NULL if it cannot
 * be told from others of its time. */
void weft_span_fetch_events (const WeftSpan *self, WeftRowPage **begin, WeftRowPage **end);
/* Likewise, the events that enter and leave the system call that `thread` is in at `time`. */
void weft_syscall_fetch_events (WeftIndex *index,
                                const WeftLaneKey *thread,
                                WeftTime time,
                                WeftRowPage **entry,
                                WeftRowPage **exit);
