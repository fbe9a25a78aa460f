/* Feeds the model of threads and CPUs from rules. */
#pragma once

#include "core/rules/weft-rule-engine.h"
#include "core/state/weft-model.h"

/* Runs the rules of one event, as weft_scheduler_apply() takes one fact. */
void weft_rule_facts_apply (WeftRuleEngine *rules,
                            const guint8 *readings,
                            WeftModel *model,
                            WeftModelMachine *machine,
                            WeftTime time);

/* Whether rules that say who runs take the place of such built-in facts. */
static inline gboolean
weft_rule_facts_replace (WeftFactKind kind)
{
  return kind == WEFT_FACT_IDLE || (kind >= WEFT_FACT_SWITCH && kind <= WEFT_FACT_FREE);
}
