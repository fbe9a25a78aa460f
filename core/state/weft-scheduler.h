/* The rules by which facts change the states of threads and CPUs; docs/states.md has them in words.
 */
#pragma once

#include "core/state/weft-model.h"

/* Facts come in time order, from a thread that holds the store's lock. `head` is that of a whole
 * WeftFact unless its kind is brief. `size` counts its bytes, and those of a run behind it. */
void weft_scheduler_apply (WeftModel *model,
                           WeftModelMachine *machine,
                           WeftTime time,
                           const WeftFactHead *head,
                           gsize size);
