/* The reads and writes of system calls, by the file that their descriptor stood for. */
#pragma once

#include "core/analysis/resources/weft-series.h"

/* The kinds of its series, which are the accounts of its ledger. A label replaces the name. */
typedef enum
{
  WEFT_FILE_KNOWN,
  WEFT_FILE_UNKNOWN, /* unless it has a label */
  WEFT_FILE_NONE,    /* of calls whose descriptor is unknown, or for which there is no room */
  WEFT_FILE_CLOSED,  /* no account: it exists if the trace shows any descriptor being closed */
} WeftFileKind;

#define WEFT_LEDGER_FILES 0

/* A producer, which belongs to the index. It is slower than the others, since it needs each call's
 * thread, and so has a pass of its own. Never waits. */
WeftSeriesSet *weft_files_get (WeftIndex *index);
