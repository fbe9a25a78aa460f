/* Begin and end events, paired into bars under their thread. Each kind is built by a pass of its
 * own, when it is wanted. */
#pragma once

#include "core/analysis/tracks/weft-tracks.h"
#include "core/rules/weft-rules.h"

#define WEFT_SPANS_FUNCTIONS "function"
#define WEFT_SPANS_CALLBACKS "ros2-callback"
#define WEFT_SPANS_BLOCK_IO "block-io"

typedef struct _WeftSpans WeftSpans;

/* These never wait. `symbol_paths` may be NULL: see weft_symbols_new(). */

/* NULL if `name` is none of the three above. */
WeftSpans *
weft_spans_new_builtin (WeftIndex *index, const char *name, const char *const *symbol_paths);
/* Fails with WEFT_ERROR_USAGE if a filter or a field does not suit the trace. */
WeftSpans *
weft_spans_new_defined (WeftIndex *index, const WeftSpanDefinition *definition, GError **error);
/* The same kind as `model`, for another trace. */
WeftSpans *weft_spans_new_like (WeftIndex *index,
                                const WeftSpans *model,
                                const char *const *symbol_paths,
                                GError **error);
/* A new array of the built-in kinds whose events the trace declares, and then those of `rules`
 * (or NULL). Fails if one of these does not suit the trace. */
GPtrArray *weft_spans_list (WeftIndex *index,
                            const WeftRules *rules,
                            const char *const *symbol_paths,
                            GError **error);
WeftSpans *weft_spans_ref (WeftSpans *self);
void weft_spans_unref (WeftSpans *self);

const char *weft_spans_get_name (const WeftSpans *self);
/* Translated, if it is a built-in kind. */
const char *weft_spans_get_title (const WeftSpans *self);
/* Build these, once the index is built. They live as long as `self`, and the reverse. */
WeftTracks *weft_spans_get_tracks (const WeftSpans *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftSpans, weft_spans_unref)
