/* Priorities in the words of those who set them. Any thread may call these. */
#pragma once

#include "core/trace/weft-trace.h"

/* Whether a machine's priorities are Linux's, and not a firmware's own numbers. It reads schemas.
 */
gboolean weft_priorities_are_linux (const WeftTrace *trace, guint machine);
#define WEFT_DEADLINE_PRIORITY (-101)

/* Such as "FIFO 80", "nice 19" or "deadline"; else the number. NULL for WEFT_NO_PRIORITY. Events do
 * not tell SCHED_RR from SCHED_FIFO, nor an inherited priority from a thread's own. */
char *weft_priority_describe (int priority, gboolean is_linux);
