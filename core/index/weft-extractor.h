/* The parallel half of indexing: turns a job's events into facts and chunks, and counts them. An
 * extractor is for one worker. */
#pragma once

#include "core/index/weft-index-private.h"

typedef struct _WeftExtractor WeftExtractor;

WeftExtractor *weft_extractor_new (WeftIndex *index, const WeftTrace *trace);
/* A WeftScan's `map`. Each record is a WeftFactHead, a WeftFact or a WeftChunkRecord. */
void weft_extractor_map (WeftScanJob *job, gpointer extractor);
/* Adds its counts to `data`, whose store must be locked. */
void weft_extractor_add_counts (const WeftExtractor *self, WeftIndexData *data);
void weft_extractor_free (WeftExtractor *self);
