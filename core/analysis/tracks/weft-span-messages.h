/* Follows ROS 2's messages from their publishing to each subscriber's callback. A message is known
 * at both ends by the time stamp that the middleware gives it, or within a process by its place in
 * a queue. Private to the spans. */
#pragma once

#include "core/analysis/tracks/weft-span-names.h"
#include "core/analysis/tracks/weft-span-pairs.h"

typedef struct _WeftSpanMessages WeftSpanMessages;

/* All four must outlive it. */
WeftSpanMessages *weft_span_messages_new (WeftTracks *tracks,
                                          WeftSpanPairs *pairs,
                                          WeftSpanNames *names,
                                          guint64 tallies[WEFT_N_TALLIES]);
void weft_span_messages_free (WeftSpanMessages *self);

/* For the marks from WEFT_MARK_PUBLISH to WEFT_MARK_DELIVER. */
void weft_span_messages_fold (WeftSpanMessages *self, WeftTime time, const WeftMark *mark);
/* Forgets what each thread was in the middle of, as events are missing. */
void weft_span_messages_cut (WeftSpanMessages *self);
