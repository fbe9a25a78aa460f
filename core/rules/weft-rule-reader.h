/* The half of the rules that runs in parallel: takes from an event all that its rules read. A
 * reader is for one worker, and one trace. */
#pragma once

#include "core/rules/weft-rules.h"
#include "core/trace/weft-event.h"

#define WEFT_END_OF_RULES G_MAXUINT32

/* Readings are, for each rule that applies, a head with its number and then a head and the text for
 * each of its operands. They end with a head that has WEFT_END_OF_RULES, and are not aligned. */
typedef struct
{
  gint64 number;
  guint32 length; /* of the text; G_MAXUINT32 if there is none */
  guint16 kind;
  guint16 is_hex;
} WeftReadingHead;

typedef struct _WeftRuleReader WeftRuleReader;

WeftRuleReader *weft_rule_reader_new (const WeftRules *rules);
void weft_rule_reader_free (WeftRuleReader *self);

/* NULL if no rule applies to the event. Valid until the next call. */
const GByteArray *weft_rule_reader_read (WeftRuleReader *self, const WeftEvent *event);

/* Whether any rule applies to the class, and whether one says who runs on a CPU of the source. */
gboolean weft_rules_apply_to (const WeftRules *rules, const WeftEventClass *class);
gboolean weft_rules_schedule (const WeftRules *rules, const WeftSource *source);
