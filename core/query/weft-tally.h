/* How many events a scope holds, and where. Not for the main thread. */
#pragma once

#include "core/query/weft-scope.h"

typedef struct
{
  guint64 n_events;
  guint64 *types; /* for each event type */
  /* For each of the catalog's threads and CPUs, whether it ran any of them. */
  guint8 *threads;
  guint8 *cpus;
} WeftTally;

/* Without a `catalog` it notes no threads or CPUs. `diagnostics` gets the damage, and may be NULL.
 * Fails only when it is cancelled. */
gboolean weft_tally_take (WeftTally *self,
                          WeftIndex *index,
                          const WeftScope *scope,
                          const WeftCatalog *catalog,
                          WeftDiagnostics *diagnostics,
                          WeftProgress *progress,
                          GError **error);
void weft_tally_clear (WeftTally *self);

/* The WeftThreadIds of the threads that live within `scope`, by host, id and birth. A filter keeps
 * those that were running for an event of the scope. NULL only when cancelled. */
GArray *weft_scope_list_threads (const WeftScope *scope,
                                 WeftIndex *index,
                                 const WeftCatalog *catalog,
                                 WeftProgress *progress,
                                 GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (WeftTally, weft_tally_clear)
