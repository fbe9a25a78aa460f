/* Aligns the clocks of several hosts. What is found is saved with the trace (see
 * weft-clock-file.h), which must then be opened again. These functions block: not for the main
 * thread. */
#pragma once

#include "core/base/weft-progress.h"
#include "core/trace/weft-trace.h"

/* A translated sentence if TCP segments arrive before they are sent; otherwise NULL. Of a large
 * trace it reads only a part. */
char *weft_sync_check (const WeftTrace *trace, guint jobs, WeftProgress *progress);

/* From the TCP segments that hosts exchange. Fails with WEFT_ERROR_NOT_FOUND if no two have any in
 * both directions. */
gboolean
weft_sync_by_segments (const WeftTrace *trace, guint jobs, WeftProgress *progress, GError **error);

/* Two events that the user takes to be simultaneous, on the trace's axis as it is. */
typedef struct
{
  WeftTime moved; /* on the host whose clock is corrected */
  WeftTime fixed;
} WeftSyncPair;

/* One pair gives the offset, and two also the drift. Fails with WEFT_ERROR_USAGE if they make no
 * sense. */
gboolean weft_sync_by_pairs (const WeftTrace *trace,
                             guint machine,
                             const WeftSyncPair *pairs,
                             guint n_pairs,
                             GError **error);

/* A measured map in words, translated. Any thread may call it. */
char *weft_sync_describe (const WeftClockMap *map);
