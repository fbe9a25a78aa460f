/* Changes a file of rules one definition at a time, and leaves the rest as the user wrote it. A
 * definition is known by its text: the line of a rule or a counter, or the lines of a span. */
#pragma once

#include "core/rules/weft-rules.h"

/* In the file's order. */
GStrv weft_rules_list_definitions (const WeftRules *self);

/* Puts `after` in place of `before`, in the file as it is now. Without `before` it adds, unless the
 * file has that already; without `after` it removes. `chosen_path` is as for weft_rules_load(), and
 * `is_private` as for weft_info_choose_path(). Refuses what would spoil the file. Not for the main
 * thread. */
gboolean weft_rules_replace (const WeftTrace *trace,
                             const char *chosen_path,
                             gboolean is_private,
                             const char *before,
                             const char *after,
                             GError **error);

typedef enum
{
  WEFT_DRAFT_TASKS,
  WEFT_DRAFT_STATES,
  WEFT_DRAFT_SPAN,
  WEFT_DRAFT_COUNTER,
} WeftDraftKind;

/* A definition to start from, for a field of an event. Only a span has an `end_event`, and only it
 * gives more than "" if `field` is "". */
char *
weft_rules_draft (WeftDraftKind kind, const char *event, const char *end_event, const char *field);
/* Of a definition from weft_rules_list_definitions(). */
WeftDraftKind weft_rules_classify (const char *definition);
/* `filter` may be NULL. */
char *weft_rules_spell_counter (const char *field, const char *filter);
