/* A file of state rules and span definitions; docs/rules.md has the language. Rules never change
 * once they are read, and any thread may use them. */
#pragma once

#include "core/rules/weft-datum.h"
#include "core/trace/weft-trace.h"

#define WEFT_RULES_FILE_NAME "states.rules"

typedef enum
{
  WEFT_SPAN_BEGIN,
  WEFT_SPAN_END,
  WEFT_SPAN_KEY,
  WEFT_SPAN_LABEL,
  WEFT_SPAN_END_KEY,
  WEFT_N_SPAN_PARTS
} WeftSpanPart;

typedef struct
{
  const char *name;
  const char *parts[WEFT_N_SPAN_PARTS]; /* two filters, and fields that may be NULL */
  const char *file;                     /* for messages; or NULL */
  guint lines[WEFT_N_SPAN_PARTS];
  guint first_line;
} WeftSpanDefinition;

/* What stands between a counter's field and its filter. */
#define WEFT_COUNTER_WHERE " where "

typedef struct
{
  const char *field;
  const char *filter; /* "" for all events */
  guint line;
} WeftCounterDefinition;

typedef struct _WeftRules WeftRules;

struct _WeftRules
{
  char *name;        /* the file's, for messages */
  char *chosen_path; /* NULL if they merely lie beside the trace */
  char *text;
  GArray *spans;        /* WeftSpanDefinition */
  GArray *counters;     /* WeftCounterDefinition */
  gboolean feeds_model; /* a rule sets `cpu[]/thread` or `thread[]/name` */
  gboolean has_lanes;   /* a rule sets another path */

  /* Private. */
  GPtrArray *rules;
  GPtrArray *terms;
  GStringChunk *strings;
};

/* These two fail with WEFT_ERROR_USAGE, and a message that starts with the file and line. */
WeftRules *weft_rules_parse (const char *text, const char *name, GError **error);
/* Fails if a rule names an event or a field that the trace does not declare. */
gboolean weft_rules_check (const WeftRules *self, const WeftTrace *trace, GError **error);
WeftRules *weft_rules_ref (WeftRules *self);
void weft_rules_unref (WeftRules *self);

/* Reads and checks the file at `path`, or if that is NULL the one beside the trace. Sets `rules` to
 * NULL if there is none. Not for the main thread. */
gboolean
weft_rules_load (const WeftTrace *trace, const char *path, WeftRules **rules, GError **error);
/* Whether a path, as in "last[3]/id", only carries values from one rule to those of other paths. */
gboolean weft_rules_path_is_scratch (const WeftRules *self, const char *path);
/* As the file has it. */
char *weft_span_definition_to_text (const WeftSpanDefinition *definition);
/* As the file spells it, such as "begin". */
const char *weft_span_part_name (WeftSpanPart part);
/* Whether it is the name of a built-in kind of latency. */
gboolean weft_span_name_is_reserved (const char *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftRules, weft_rules_unref)
