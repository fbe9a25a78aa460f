/* Builds a session's index in the background, and fetches its catalog now and then. For the main
 * thread. */
#pragma once

#include "core/index/weft-index.h"

typedef struct _WeftIndexer WeftIndexer;

/* Called whenever there is news. `error` says why indexing has just failed, or is NULL. */
typedef void (*WeftIndexerFunc) (gpointer data, const GError *error);

WeftIndexer *weft_indexer_new (WeftIndex *index, WeftIndexerFunc func, gpointer data);
void weft_indexer_free (WeftIndexer *self);

/* Indexes up to the end of `trace`: the index's own, or a successor. */
void weft_indexer_run (WeftIndexer *self, WeftTrace *trace);
void weft_indexer_stop (WeftIndexer *self);
gboolean weft_indexer_is_running (const WeftIndexer *self);
WeftCatalog *weft_indexer_get_catalog (const WeftIndexer *self);
