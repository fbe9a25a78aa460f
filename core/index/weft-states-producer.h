/* The producer of threads, CPUs and their states: from a known tracer's events, and from the rules
 * that say who runs. */
#pragma once

#include "core/index/weft-producer.h"
#include "core/rules/weft-rule-engine.h"
#include "core/state/weft-model.h"

typedef struct
{
  WeftProducer producer;
  WeftModel *model; /* needs the store's lock */

  /* Private. */
  WeftRuleEngine *engine; /* or NULL */
  gboolean has_begun;
  const WeftTrace *trace; /* these of the scan under way */
  WeftRange range;
  WeftModelMachine **machines;  /* for each stream */
  gboolean *scheduled_by_rules; /* for each source */
} WeftStatesProducer;

/* Adds it to an index that is being made. */
WeftStatesProducer *weft_states_producer_add (WeftIndex *index);
