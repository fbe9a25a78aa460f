/* The times that no span can be followed across: the end of a recording that another follows after
 * a pause, and either edge of a gap in a stream. Private to the spans. */
#pragma once

#include "core/trace/weft-trace.h"

typedef struct _WeftSpanCuts WeftSpanCuts;

WeftSpanCuts *weft_span_cuts_new (void);
void weft_span_cuts_free (WeftSpanCuts *self);

/* Adds the pauses between `sources`, which it sorts, that end at `since` or later. */
void weft_span_cuts_add_pauses (WeftSpanCuts *self,
                                const WeftTrace *trace,
                                GPtrArray *sources,
                                WeftTime since);
void weft_span_cuts_add (WeftSpanCuts *self, WeftTime time, guint machine);
/* Takes the earliest cut, if it is before `now`. */
gboolean weft_span_cuts_take (WeftSpanCuts *self, WeftTime now, WeftTime *time, guint *machine);
