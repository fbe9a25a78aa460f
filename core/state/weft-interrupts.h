/* What interrupts a CPU, and so who makes a wake-up there. Private to the model. All but the last
 * need a moment with a CPU. */
#pragma once

#include "core/state/weft-moment.h"

/* For the facts from WEFT_FACT_IRQ_ENTRY to WEFT_FACT_RECEIVE. */
void weft_interrupts_apply (const WeftMoment *now, const WeftFactHead *head);
/* Forgets those whose exit was missed. */
void weft_interrupts_drop (const WeftMoment *now, WeftModelCpu *cpu);
/* On PREEMPT_RT a thread can be switched out within a softirq, and takes that along. */
void weft_interrupts_pause (const WeftMoment *now, WeftModelThread *thread);
void weft_interrupts_resume (const WeftMoment *now, WeftModelThread *thread);

/* As weft_step_pack_waker() gives it; 0 if the trace does not tell. */
guint64 weft_interrupts_find_waker (const WeftMoment *now, const WeftFact *fact);
