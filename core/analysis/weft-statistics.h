/* Where the time of a range went. Not for the main thread. */
#pragma once

#include "core/analysis/report/weft-report.h"
#include "core/base/weft-progress.h"

typedef enum
{
  WEFT_STATISTICS_THREADS,
  WEFT_STATISTICS_PROCESSES,
  WEFT_STATISTICS_CPUS,
  WEFT_STATISTICS_INTERRUPTS,
  WEFT_STATISTICS_SYSCALLS,
  WEFT_STATISTICS_EVENTS,
  WEFT_N_STATISTICS
} WeftStatisticsKind;

/* For scripts, such as "threads". */
const char *weft_statistics_kind_name (WeftStatisticsKind kind);

/* With `by_name`, threads or processes of one name count as one, as when two traces are compared.
 * Calls and interrupts count in the range in which they start. */
WeftReport *weft_statistics_compute (WeftIndex *index,
                                     WeftStatisticsKind kind,
                                     WeftRange range,
                                     gboolean by_name,
                                     WeftProgress *progress,
                                     GError **error);
