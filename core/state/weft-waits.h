/* How a thread's waits begin and end. Private to the model. */
#pragma once

#include "core/state/weft-moment.h"

/* For WEFT_FACT_WAKING and WEFT_FACT_WAKE. */
void weft_waits_wake (const WeftMoment *now, const WeftFact *fact);
void weft_waits_migrate (const WeftMoment *now, const WeftFact *fact);
void weft_waits_sleep (const WeftMoment *now, const WeftFact *fact);
/* Decides what the wait of a thread that is being switched in has been. */
void weft_waits_end (const WeftMoment *now, WeftModelThread *thread);
