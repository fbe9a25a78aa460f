/* The producer of row numbers, counts of events, and the damage that decoding meets. */
#pragma once

#include "core/index/weft-chunks.h"
#include "core/index/weft-producer.h"

typedef struct
{
  WeftProducer producer;
  WeftChunks *chunks;
  GPtrArray *counts;      /* for each source, a GArray with a guint64 for each event class */
  const WeftTrace *trace; /* of the scan under way */
} WeftRowsProducer;

WeftProducer *weft_rows_producer_new (void);
/* Adds the counts and the diagnostics. Not for the main thread. */
void weft_rows_producer_fill_catalog (WeftRowsProducer *self,
                                      const WeftTrace *trace,
                                      WeftCatalog *catalog);
