/* Rules as they are parsed. Private to the rules. */
#pragma once

#include "core/rules/weft-rules.h"

/* In one rule, which bounds how deep they nest. */
#define WEFT_MAX_RULE_TERMS 256

typedef enum
{
  WEFT_TERM_CONSTANT,
  WEFT_TERM_PATH,    /* `name`, an optional index in `left`, and the rest of the path in `right` */
  WEFT_TERM_FIELD,   /* a path whose rest leads into the event */
  WEFT_TERM_SECTION, /* or into its stream's context */
  WEFT_TERM_ADD,
  WEFT_TERM_SUBTRACT,
  WEFT_TERM_EQUAL,
  WEFT_TERM_UNEQUAL,
  WEFT_TERM_AND,
} WeftTermKind;

typedef struct _WeftTerm WeftTerm;

struct _WeftTerm
{
  WeftTermKind kind;
  const char *name;
  WeftDatum constant;
  WeftTerm *left;
  WeftTerm *right;
  guint operand; /* a field's or section's place among its rule's */
};

typedef enum
{
  WEFT_TARGET_LANE,
  WEFT_TARGET_CPU_THREAD,
  WEFT_TARGET_THREAD_NAME
} WeftTarget;

typedef struct
{
  guint line;
  const char *event;   /* a pattern */
  WeftTerm *condition; /* or NULL */
  WeftTerm *path;
  WeftTerm *value;
  WeftTarget target;
  GPtrArray *operands; /* the terms that read the event */
} WeftRule;

typedef struct
{
  WeftRules *rules;
  guint line; /* of the latest token */
  gboolean after_newline;
  guint n_terms;
  GPtrArray *operands;
  GError *error;
} WeftRulesParser;

/* Those that return a value give NULL or FALSE once they have set the parser's error. */
void weft_rules_parser_fail (WeftRulesParser *self, const char *format, ...) G_GNUC_PRINTF (2, 3);
WeftTerm *weft_rules_parser_add_term (WeftRulesParser *self, WeftTerm term);
/* Makes a path that is read, and not assigned to, a field or a section if it is one. */
WeftTerm *weft_rules_parser_read_path (WeftRulesParser *self, WeftTerm *path);
gboolean weft_rules_parser_add_rule (WeftRulesParser *self, WeftRule rule);
gboolean weft_rules_parser_begin_span (WeftRulesParser *self, const char *name);
gboolean weft_rules_parser_set_part (WeftRulesParser *self, WeftSpanPart part, const char *text);
void weft_rules_parser_add_counter (WeftRulesParser *self, const char *text);
/* In the lexer. */
gboolean weft_rules_parser_run (WeftRulesParser *self);
