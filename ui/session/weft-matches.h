/* The rows that match an expression, counted in the background: the filter, or the search. For the
 * main thread.
 *
 * Signal "changed": there is a new row list. Signal "counted": its count, its progress or
 * weft_matches_is_counting() has changed; without an expression, that follows the indexing. */
#pragma once

#include "core/query/weft-rows.h"

#define WEFT_TYPE_MATCHES (weft_matches_get_type ())
G_DECLARE_FINAL_TYPE (WeftMatches, weft_matches, WEFT, MATCHES, GObject)

WeftMatches *weft_matches_new (WeftIndex *index);

/* NULL or blank text matches all. On failure nothing changes; see weft_filter_new(). */
gboolean
weft_matches_set_text (WeftMatches *self, const char *text, guint *error_column, GError **error);
/* NULL if there is no expression. */
const char *weft_matches_get_text (WeftMatches *self);
/* Never NULL. Take a reference before handing it to a worker. */
WeftRowList *weft_matches_get_rows (WeftMatches *self);

gboolean weft_matches_is_counting (WeftMatches *self);
/* Whether counting cannot begin until the trace is indexed. */
gboolean weft_matches_awaits_index (WeftMatches *self);
void weft_matches_stop_counting (WeftMatches *self);
void weft_matches_resume_counting (WeftMatches *self);

/* For the session: the index has advanced. */
void weft_matches_update (WeftMatches *self);
/* Likewise: there are new symbols, so that other events may match. */
void weft_matches_renew (WeftMatches *self);
