/* The inside of an index, for the code that builds and queries it. */
#pragma once

#include "core/index/weft-rows-producer.h"
#include "core/index/weft-states-producer.h"
#include "core/state/weft-dialect.h"

struct _WeftIndex
{
  WeftIndexOptions options; /* without rules that say nothing about threads and CPUs */
  WeftRules *rules;
  WeftRange range; /* all of time, unless this is a preview */
  WeftNames *names;
  gboolean owns_names;
  WeftRowsProducer *rows;
  WeftStatesProducer *states;
  struct _WeftCodeMap *code_map; /* or NULL */
  struct _WeftSymbols *symbols;
  WeftCatalog *catalog; /* once it is final */
  char *trace_digest;   /* once it is needed */

  GMutex mutex; /* held only briefly */
  WeftTrace *trace;
  GHashTable *dialects; /* by decoder */
  GPtrArray *producers;
  GPtrArray *passes; /* the first has the rows and the states */
  GPtrArray *symbol_paths;

  GMutex preview_mutex;
  GQueue previews; /* the most recently used first */
  WeftNames *preview_names;
};

/* Any thread may call this. The result lives as long as the index. */
const WeftDialect *weft_index_get_dialect (WeftIndex *self, const WeftSource *source);

/* The index that knows most about `range`: `self`, or a preview that it keeps. */
WeftIndex *weft_index_dup_view (WeftIndex *self, WeftRange range, GCancellable *cancellable);
