/* The threads and CPUs of a machine as they are where a cut begins. The cut keeps that as text in
 * its metadata. Each model needs its store's lock. */
#pragma once

#include "core/schema/weft-cut-env.h"
#include "core/state/weft-model.h"

/* From a model that has been given the facts up to the cut. `roster` is another model of the same
 * trace, for what the tracer lists at its start. NULL if there is nothing to tell. */
char *weft_opening_describe (const WeftModel *model,
                             const WeftModel *roster,
                             guint machine,
                             gboolean with_states);
/* Before any fact of the machine. Leaves out what it cannot read. */
void weft_opening_apply (const char *text,
                         WeftModel *model,
                         guint machine,
                         WeftTime time,
                         WeftFactFlags flags);
