/* The bytes that went to and from each disk, file and network interface. */
#pragma once

#include "core/analysis/report/weft-question.h"

typedef enum
{
  WEFT_TRANSFERS_DISKS,
  WEFT_TRANSFERS_FILES,
  WEFT_TRANSFERS_NETWORK,
} WeftTransfersKind;

/* For topics: name, count, bytes, and those by direction. A transfer counts where it ends. */
WeftReport *weft_transfers_count (const WeftQuestion *question,
                                  WeftTransfersKind kind,
                                  WeftProgress *progress,
                                  GError **error);
