/* An expression in the filter language, compiled against a trace. It never changes, and any thread
 * may use it. It also works on the successors of a growing trace. */
#pragma once

#include "core/index/weft-inspector.h"

typedef struct _WeftFilter WeftFilter;

/* Blank text matches everything. Fails with WEFT_ERROR_USAGE, and sets `error_column` (in
 * characters from 0; may be NULL). */
WeftFilter *
weft_filter_new (WeftTrace *trace, const char *text, guint *error_column, GError **error);
WeftFilter *weft_filter_ref (WeftFilter *self);
void weft_filter_unref (WeftFilter *self);

const char *weft_filter_get_text (const WeftFilter *self);
/* Whether it searches the names of addresses. */
gboolean weft_filter_reads_symbols (const WeftFilter *self);
/* Whether it asks for something that only a built index knows. */
gboolean weft_filter_needs_index (const WeftFilter *self);
/* FALSE if no event of the class, or of the stream, can match. */
gboolean weft_filter_wants_class (const WeftFilter *self,
                                  const WeftSource *source,
                                  const WeftEventClass *class);
gboolean weft_filter_wants_stream (const WeftFilter *self, const WeftStream *stream);
gboolean
weft_filter_matches (const WeftFilter *self, WeftInspector *inspector, const WeftEvent *event);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftFilter, weft_filter_unref)
