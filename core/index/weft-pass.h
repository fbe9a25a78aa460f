/* Producers that share one scan. A pass that is stopped keeps its scan, and goes on from there.
 * Private to the index. */
#pragma once

#include "core/index/weft-producer.h"

typedef struct _WeftPass WeftPass;

WeftPass *weft_pass_new (WeftIndex *index);
/* Does not free the producers. */
void weft_pass_free (WeftPass *self);

/* Needs the index's lock. FALSE if the pass is full, or has begun. */
gboolean weft_pass_add (WeftPass *self, WeftProducer *producer);

/* Brings all its producers up to the horizon of `trace`, and then finishes `wanted`. */
gboolean weft_pass_run (WeftPass *self,
                        WeftTrace *trace,
                        WeftProducer *wanted,
                        WeftProgress *progress,
                        GError **error);

/* A WeftGapFunc that tells the producers that want gaps. `data` is any WeftWorker of the job. */
void weft_pass_emit_gaps (guint packet, WeftTime order, gpointer data);
