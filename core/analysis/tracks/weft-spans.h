/* Begin and end events, paired into bars under their thread. Each kind is a producer, and so
 * belongs to its index. None of these functions waits, unless it says so. */
#pragma once

#include "core/analysis/report/weft-report.h"
#include "core/analysis/tracks/weft-tracks.h"
#include "core/rules/weft-rules.h"

#define WEFT_SPANS_FUNCTIONS "function"
#define WEFT_SPANS_CALLBACKS "ros2-callback"
#define WEFT_SPANS_MESSAGES "ros2-message"
#define WEFT_SPANS_TIMERS "ros2-timer"
#define WEFT_SPANS_BLOCK_IO "block-io"
#define WEFT_SPANS_LOCK_WAITS "lock"
#define WEFT_SPANS_LOCK_HOLDS "lock-hold"
#define WEFT_SPANS_GIVES "lock-give"
#define WEFT_SPANS_MARKERS "marker"
#define WEFT_SPANS_MARKS "mark"
#define WEFT_SPANS_PAIRS "pair"

typedef struct _WeftSpans WeftSpans;

/* A new array of the built-in kinds whose events the trace declares, those of the index's rules,
 * and those defined since. A rule that does not suit the trace is left out, and sets `error`. A
 * rule takes the place of a built-in kind of its name. */
GPtrArray *weft_spans_list (WeftIndex *index, GError **error);
/* One of those, or any built-in kind; or NULL. */
WeftSpans *weft_spans_find (WeftIndex *index, const char *name);
/* Quicker: the built-in kind, if either of those has given it before; or NULL. */
WeftSpans *weft_spans_peek (WeftIndex *index, const char *name);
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
/* A copy of `label` as the bars have it: a decimal number becomes hexadecimal if their field is. */
char *weft_spans_spell_label (const WeftSpans *self, const char *label);

/* Whether the timeline shows them. Disk requests, for one, would give nearly every thread a lane.
 */
gboolean weft_spans_have_lanes (const WeftSpans *self);
/* Whether they are what the program was traced for, so that their table comes up first. */
gboolean weft_spans_come_first (const WeftSpans *self);
/* Whether they are so rarely wanted that indexing leaves them out. */
gboolean weft_spans_wait_for_request (const WeftSpans *self);
/* Whether they are marks without a duration. */
gboolean weft_spans_are_instants (const WeftSpans *self);
/* Whether the spans of a thread's deeper tracks lie within those of the tracks above. */
gboolean weft_spans_nest (const WeftSpans *self);
/* Whether events of `class` can have a part in them. */
gboolean weft_spans_want_class (const WeftSpans *self,
                                const WeftSource *source,
                                const WeftEventClass *class);

/* Of the lock that a bar of a built-in kind is about; or 0. May wait. */
guint64 weft_spans_get_address (WeftSpans *self, const WeftBar *bar);

/* Notes what keeps the spans, once they are built, from being whole or named. May wait. */
void weft_spans_add_notes (WeftSpans *self, WeftReport *report);
