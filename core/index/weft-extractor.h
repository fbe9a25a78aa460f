/* The parallel half of the states' producer: turns events into facts. See WeftProducerClass. */
#pragma once

#include "core/index/weft-index-private.h"

/* The kinds of its records. */
enum
{
  WEFT_RECORD_FACT,     /* a WeftFactHead, and what its kind adds */
  WEFT_RECORD_READINGS, /* what the user's rules read from an event */
};

gpointer weft_extractor_new (WeftProducer *producer, const WeftTrace *trace);
void weft_extractor_free (WeftWorker *worker);
void weft_extractor_map (WeftWorker *worker, const WeftStretch *stretch);
