/* Things that happened one after another, as the rows of reports. Any thread may call these. */
#pragma once

#include "core/analysis/causes/weft-wakeups.h"
#include "core/analysis/causes/weft-why.h"
#include "core/analysis/latency/weft-instances.h"

/* Columns: start_ns, duration_ns, tid, name, detail, cpu, lossy. */
WeftReport *weft_listing_new_for_instances (void);
void weft_listing_add_instance (WeftReport *listing, const WeftInstance *instance);

/* Columns: start_ns, end_ns, tid, name, state, behind_tid, behind_name, cpu, detail, cause. */
WeftReport *weft_listing_new_for_steps (void);
void weft_listing_add_step (WeftReport *listing, const WeftWhyStep *step);

/* Columns: time_ns, waker_tid, waker_name, tid, name, latency_ns, cpu. */
WeftReport *weft_listing_new_for_wakeups (void);
void weft_listing_add_wakeup (WeftReport *listing, const WeftWakeup *wakeup);
