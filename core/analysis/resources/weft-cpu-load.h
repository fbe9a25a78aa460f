/* The time of one machine's CPUs, shared out among its busiest processes. Those of one name count
 * as one. Not for the main thread; several others may read at once. */
#pragma once

#include "core/index/weft-index.h"

/* The shares after those of the processes. */
enum
{
  WEFT_LOAD_OTHERS = 10,
  WEFT_LOAD_UNKNOWN,
  WEFT_LOAD_IDLE,
  WEFT_N_LOAD_SHARES
};

typedef struct
{
  gint64 ns[WEFT_N_LOAD_SHARES];
  gint64 all_ns;
} WeftCpuShares;

typedef struct _WeftCpuLoad WeftCpuLoad;

/* NULL if no thread ran there. `index` must outlive it. */
WeftCpuLoad *weft_cpu_load_new (WeftIndex *index, const WeftCatalog *catalog, guint machine);
void weft_cpu_load_free (WeftCpuLoad *self);

/* The index's names of the processes, busiest first, and NULL for a share that is not used. */
const char *weft_cpu_load_get_name (const WeftCpuLoad *self, guint share);
/* A new array with the shares between each two of the `n_bins` + 1 rising `edges`. */
WeftCpuShares *weft_cpu_load_read (WeftCpuLoad *self, const WeftTime *edges, guint n_bins);
