/* Who runs on a CPU, and when that is unknown. Private to the model. */
#pragma once

#include "core/state/weft-moment.h"

/* For the three kinds of switches. */
void weft_switches_apply (WeftMoment *now, const WeftFact *fact);
void weft_switches_follow (const WeftMoment *now, const WeftFact *fact);
/* Nothing tells who has the CPU after a thread that is followed alone. */
void weft_switches_leave (const WeftMoment *now, const WeftModelThread *thread);
/* These two need a moment with a CPU. */
void weft_switches_resume (const WeftMoment *now, const WeftFact *fact);
void weft_switches_idle (const WeftMoment *now);
/* For WEFT_FACT_GAP, WEFT_FACT_GAP_END and WEFT_FACT_END. Without a CPU, they are about all. */
void weft_switches_forget (const WeftMoment *now, WeftFactKind kind);
/* Call before a fact of `kind` about `thread`, which may be NULL, puts it on `cpu`. */
void weft_switches_review_wait (const WeftMoment *now,
                                WeftModelThread *thread,
                                WeftFactKind kind,
                                guint cpu);
