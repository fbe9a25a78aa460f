/* What the timeline shows besides states, as topics: spans, the lanes of rules, and counters. */
#pragma once

#include "core/analysis/report/weft-question.h"
#include "core/analysis/tracks/weft-spans.h"

/* Adds the producers of spans, resources and rule lanes that the trace has events for. Called
 * before indexing begins, it makes them part of that scan. Never waits. */
void weft_tracks_add_all (WeftIndex *index);

/* A new array with a WeftKind for each of weft_spans_list() that has durations. Never waits. */
GArray *weft_spans_list_kinds (WeftIndex *index);
/* The spans of the question's kind, built. `kinds` are those to offer if there are none. */
WeftSpans *weft_question_build_spans (const WeftQuestion *question,
                                      const GArray *kinds,
                                      WeftProgress *progress,
                                      GError **error);

/* By thread, depth and time: start_ns, end_ns, tid, depth, name, and for messages sender_tid.
 * Without a kind, the kinds. */
WeftReport *weft_topic_spans (const WeftQuestion *question, WeftProgress *progress, GError **error);
/* start_ns, end_ns, path, value. `name` is a pattern for the paths. */
WeftReport *weft_topic_lanes (const WeftQuestion *question, WeftProgress *progress, GError **error);
/* See weft_chart_tabulate_counter(). The kind is a counter's expression, or the name of one that
 * ftrace's markers set. */
WeftReport *
weft_topic_counter (const WeftQuestion *question, WeftProgress *progress, GError **error);
