/* Finds threads in a catalog, to which they belong. It is the index's, and may be older than some
 * of its threads. Not for the main thread. */
#pragma once

#include "core/index/weft-index.h"

/* As weft_index_find_thread(); or NULL. */
const WeftThread *
weft_catalog_find_thread (const WeftCatalog *self, WeftIndex *index, const WeftLaneKey *lane);
/* The main thread of its process; or `thread` itself, if that is unknown. */
const WeftThread *
weft_catalog_find_leader (const WeftCatalog *self, WeftIndex *index, const WeftThread *thread);
