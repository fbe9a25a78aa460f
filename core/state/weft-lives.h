/* Who a thread is: its birth and death, its names, and its ids in PID namespaces. Private to the
 * model. */
#pragma once

#include "core/state/weft-moment.h"

/* For the facts from WEFT_FACT_FORK to WEFT_FACT_CONTEXT. */
void weft_lives_apply (const WeftMoment *now, const WeftFact *fact);
