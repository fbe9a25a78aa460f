/* From a lane's key to its steps. Private to the core, and not for the main thread. */
#pragma once

#include "core/index/weft-index-private.h"
#include "core/state/weft-lane-key.h"

/* NULL if the index has no such lane. Sets `thread`, which may be NULL, for a thread's. */
WeftLaneReader *
weft_lane_open (WeftIndex *index, const WeftLaneKey *lane, WeftRange range, WeftThreadId *thread);
/* The system call or interrupt in a step's `detail`, or NULL. */
const char *weft_lane_get_step_name (WeftIndex *index, WeftLaneKind kind, const WeftStep *step);
