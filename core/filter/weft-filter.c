/* A filter is compiled once for each event class. All that the class decides (its name, its trace,
 * the fields that it lacks) is folded away, so that most events cost one look into a table. */
#include "core/filter/weft-filter.h"

#include "core/base/weft-counted.h"
#include "core/base/weft-error.h"
#include "core/decode/weft-log-level.h"
#include "core/filter/weft-comparison.h"
#include "core/index/weft-addresses.h"
#include "core/index/weft-code-map.h"

#define N_BUCKETS 256

typedef enum
{
  PLAN_FALSE,
  PLAN_TRUE,
  PLAN_AND,
  PLAN_OR,
  PLAN_NOT,
  PLAN_BUILTIN,
  PLAN_INTEGER, /* these two read `field` where it lies */
  PLAN_TEXT,
  PLAN_VALUE, /* the rest decode the event */
  PLAN_SEARCH,
  PLAN_SEARCH_CODE, /* in the names of its addresses too */
} PlanKind;

/* A flat tree: an operator is followed by its operands. */
typedef struct
{
  PlanKind kind;
  guint span;
  const WeftNode *node;
  WeftField field;
} Plan;

/* The plans for one source with one version of its schema. */
typedef struct _Program Program;
struct _Program
{
  Program *next;
  guint source;
  WeftDecoder *decoder;
  GArray *plans;
  const Plan **by_class; /* NULL where nothing can match */
};

struct _WeftFilter
{
  WeftSyntax syntax;
  gboolean needs_index;
  gboolean reads_symbols;
  /* Lists by source index, newest first. Sources are compiled when they are first met, which is
   * what lets a filter go on with a growing trace. */
  Program **buckets;
};

static Plan *
plan_at (GArray *plans, guint index)
{
  return &g_array_index (plans, Plan, index);
}

static PlanKind
constant (gboolean value)
{
  return value ? PLAN_TRUE : PLAN_FALSE;
}

static PlanKind
choose_field_plan (Plan *plan, const WeftSource *source, const WeftEventClass *class)
{
  const WeftFieldPath *path = plan->node->path;
  const WeftType *type;

  if (!weft_field_path_fits (path, class))
    return PLAN_FALSE;
  if (path->origin == WEFT_ORIGIN_LOG_LEVEL)
    return constant (
        weft_node_test_integer (plan->node, weft_log_level_get_type (), class->log_level));
  if (path->steps->len > 1 || path->origin == WEFT_ORIGIN_PACKET)
    return PLAN_VALUE;

  plan->field = weft_decoder_find_field (source->decoder, class, path->scope,
                                         g_array_index (path->steps, WeftPathStep, 0).name);
  type = plan->field.type;
  if (type->kind <= WEFT_TYPE_BOOLEAN && type->bits <= 64)
    return PLAN_INTEGER;
  return weft_type_is_text (type) && type->encoding == WEFT_ENCODING_UTF8 ? PLAN_TEXT : PLAN_VALUE;
}

static PlanKind
choose_search_plan (const WeftNode *node, const WeftEventClass *class)
{
  if (weft_literal_occurs_in (weft_node_value (node, 0), class->name, strlen (class->name)))
    return PLAN_TRUE;
  if (weft_addresses_occur_in (class))
    return PLAN_SEARCH_CODE;
  if (weft_node_may_find_in (node, class->payload) || weft_node_may_find_in (node, class->context)
      || weft_node_may_find_in (node, class->stream_class->event_context))
    return PLAN_SEARCH;
  return PLAN_FALSE;
}

static PlanKind
choose_leaf_plan (Plan *plan, const WeftSource *source, const WeftEventClass *class)
{
  const WeftNode *node = plan->node;

  if (node->kind == WEFT_NODE_SEARCH)
    return choose_search_plan (node, class);
  if (node->subject == WEFT_NAME_EVENT)
    return constant (weft_node_test_text (node, class->name, strlen (class->name)));
  if (node->subject == WEFT_NAME_TRACE)
    return constant (weft_node_test_text (node, source->name, strlen (source->name)));
  return node->subject == WEFT_NAME_FIELD ? choose_field_plan (plan, source, class) : PLAN_BUILTIN;
}

static PlanKind compile_node (GArray *plans,
                              const WeftNode *node,
                              const WeftSource *source,
                              const WeftEventClass *class);

static PlanKind
compile_operands (GArray *plans,
                  const WeftNode *node,
                  const WeftSource *source,
                  const WeftEventClass *class)
{
  PlanKind decisive = constant (node->kind == WEFT_NODE_OR);
  guint start = plans->len;

  for (guint i = 0; i < node->children->len; i++)
    {
      PlanKind kind = compile_node (plans, g_ptr_array_index (node->children, i), source, class);

      if (node->kind == WEFT_NODE_NOT)
        return kind <= PLAN_TRUE ? constant (kind == PLAN_FALSE) : PLAN_NOT;
      if (kind == decisive)
        return decisive;
    }
  if (plans->len == start)
    return constant (decisive == PLAN_FALSE);
  return node->kind == WEFT_NODE_AND ? PLAN_AND : PLAN_OR;
}

/* Appends nothing if the result is a constant. */
static PlanKind
compile_node (GArray *plans,
              const WeftNode *node,
              const WeftSource *source,
              const WeftEventClass *class)
{
  guint start = plans->len;
  Plan plan = { .node = node };

  g_array_set_size (plans, start + 1);
  plan.kind = node->children->len > 0 ? compile_operands (plans, node, source, class)
                                      : choose_leaf_plan (&plan, source, class);
  plan.span = plans->len - start;
  *plan_at (plans, start) = plan;
  if (plan.kind <= PLAN_TRUE)
    g_array_set_size (plans, start);
  return plan.kind;
}

static Program *
program_new (const WeftNode *root, const WeftSource *source)
{
  static const Plan always = { PLAN_TRUE, 1 };
  const GPtrArray *classes = source->schema->event_classes;
  Program *program = g_new0 (Program, 1);
  g_autofree PlanKind *kinds = g_new (PlanKind, classes->len);
  guint next = 0;

  program->source = source->index;
  program->decoder = weft_decoder_ref (source->decoder);
  program->plans = g_array_new (FALSE, FALSE, sizeof (Plan));
  program->by_class = g_new0 (const Plan *, classes->len);
  for (guint i = 0; i < classes->len; i++)
    kinds[i] = root != NULL
                   ? compile_node (program->plans, root, source, g_ptr_array_index (classes, i))
                   : PLAN_TRUE;

  for (guint i = 0; i < classes->len; i++)
    {
      if (kinds[i] == PLAN_TRUE)
        program->by_class[i] = &always;
      else if (kinds[i] != PLAN_FALSE)
        next += (program->by_class[i] = plan_at (program->plans, next))->span;
    }
  return program;
}

/* Two threads may each add one for the same source, which is only a little waste. */
G_GNUC_NO_INLINE static const Program *
add_program (const WeftFilter *self, const WeftSource *source)
{
  Program **bucket = &self->buckets[source->index % N_BUCKETS];
  Program *program = program_new (self->syntax.root, source);

  do
    program->next = g_atomic_pointer_get (bucket);
  while (!g_atomic_pointer_compare_and_exchange (bucket, program->next, program));
  return program;
}

static inline const Plan *
find_plan (const WeftFilter *self, const WeftSource *source, const WeftEventClass *class)
{
  const Program *program = g_atomic_pointer_get (&self->buckets[source->index % N_BUCKETS]);

  while (program != NULL
         && G_UNLIKELY (program->decoder != source->decoder || program->source != source->index))
    program = program->next;
  if (G_UNLIKELY (program == NULL))
    program = add_program (self, source);
  return program->by_class[class->index];
}

static gboolean
test_builtin (const WeftNode *node, WeftInspector *inspector, const WeftEvent *event)
{
  const WeftRunner *runner;
  gint64 number;

  switch (node->subject)
    {
    case WEFT_NAME_CHANNEL:
      return weft_node_test_text (node, event->stream->channel, strlen (event->stream->channel));
    case WEFT_NAME_TIME:
      return weft_node_test_integer (node, NULL,
                                     event->time != WEFT_TIME_NONE ? event->time : event->order);
    case WEFT_NAME_CPU:
    case WEFT_NAME_PID:
      number = node->subject == WEFT_NAME_CPU ? weft_inspector_get_cpu (inspector, event)
                                              : weft_inspector_get_pid (inspector, event);
      return number >= 0 && weft_node_test_integer (node, NULL, number);
    default:
      runner = weft_inspector_get_runner (inspector, event);
      if (node->subject == WEFT_NAME_TID)
        return runner->known && weft_node_test_integer (node, NULL, runner->tid);
      return runner->comm[0] != '\0'
             && weft_node_test_text (node, runner->comm, strlen (runner->comm));
    }
}

static gboolean
finds_in_code (const WeftValue *value, const char *function, const char *line, gpointer node)
{
  const WeftLiteral *word = weft_node_value (node, 0);

  return weft_literal_occurs_in (word, function, strlen (function))
         || (line != NULL && weft_literal_occurs_in (word, line, strlen (line)));
}

static gboolean
evaluate (const Plan *plan, WeftInspector *inspector, const WeftEvent *event)
{
  const WeftFields *fields;
  const char *text;
  gsize length;

  switch (plan->kind)
    {
    case PLAN_AND:
    case PLAN_OR:
      for (const Plan *operand = plan + 1; operand < plan + plan->span; operand += operand->span)
        if (!evaluate (operand, inspector, event) == (plan->kind == PLAN_AND))
          return plan->kind == PLAN_OR;
      return plan->kind == PLAN_AND;
    case PLAN_NOT:
      return !evaluate (plan + 1, inspector, event);
    case PLAN_BUILTIN:
      return test_builtin (plan->node, inspector, event);
    case PLAN_INTEGER:
      return weft_node_test_integer (
          plan->node, plan->field.type,
          weft_type_widen (plan->field.type, weft_event_read_integer (event, &plan->field)));
    case PLAN_TEXT:
      text = weft_event_read_text (event, &plan->field, &length);
      return text != NULL && weft_node_test_text (plan->node, text, length);
    case PLAN_VALUE:
      return weft_node_test_value (plan->node,
                                   weft_field_path_read (plan->node->path, inspector, event));
    case PLAN_SEARCH:
    case PLAN_SEARCH_CODE:
      fields = weft_inspector_get_fields (inspector, event);
      return weft_node_finds_in (plan->node, fields->payload)
             || weft_node_finds_in (plan->node, fields->context)
             || (plan->kind == PLAN_SEARCH_CODE
                 && weft_addresses_find (inspector, event, fields, finds_in_code,
                                         (gpointer) plan->node));
    default:
      return plan->kind == PLAN_TRUE;
    }
}

gboolean
weft_filter_matches (const WeftFilter *self, WeftInspector *inspector, const WeftEvent *event)
{
  const Plan *plan = find_plan (self, event->stream->source, event->class);

  return plan != NULL && evaluate (plan, inspector, event);
}

/* Whether the plan can give `outcome` for any event of the stream. */
static gboolean
can_give (const Plan *plan, const WeftStream *stream, gboolean outcome)
{
  gboolean needs_all = (plan->kind == PLAN_AND) == outcome;

  if (plan->kind == PLAN_NOT)
    return can_give (plan + 1, stream, !outcome);
  if (plan->kind == PLAN_AND || plan->kind == PLAN_OR)
    {
      for (const Plan *operand = plan + 1; operand < plan + plan->span; operand += operand->span)
        if (can_give (operand, stream, outcome) != needs_all)
          return !needs_all;
      return needs_all;
    }
  if (plan->kind == PLAN_BUILTIN && plan->node->subject == WEFT_NAME_CHANNEL)
    return weft_node_test_text (plan->node, stream->channel, strlen (stream->channel)) == outcome;
  if (plan->kind == PLAN_BUILTIN && plan->node->subject == WEFT_NAME_CPU && stream->cpu >= 0)
    return weft_node_test_integer (plan->node, NULL, stream->cpu) == outcome;
  return TRUE;
}

gboolean
weft_filter_wants_stream (const WeftFilter *self, const WeftStream *stream)
{
  g_return_val_if_fail (self != NULL, FALSE);
  g_return_val_if_fail (stream != NULL, FALSE);

  const GPtrArray *classes = stream->class->event_classes;

  for (guint i = 0; i < classes->len; i++)
    {
      const Plan *plan = find_plan (self, stream->source, g_ptr_array_index (classes, i));

      if (plan != NULL && can_give (plan, stream, TRUE))
        return TRUE;
    }
  return FALSE;
}

gboolean
weft_filter_wants_class (const WeftFilter *self,
                         const WeftSource *source,
                         const WeftEventClass *class)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return find_plan (self, source, class) != NULL;
}

WeftFilter *
weft_filter_new (WeftTrace *trace, const char *text, guint *error_column, GError **error)
{
  g_autoptr (WeftFilter) self = g_atomic_rc_box_new0 (WeftFilter);
  WeftSyntax *syntax = &self->syntax;

  g_return_val_if_fail (trace != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  self->buckets = g_new0 (Program *, N_BUCKETS);
  weft_syntax_parse (syntax, text);
  for (guint i = 0; i < syntax->nodes->len && syntax->mistake == NULL; i++)
    {
      WeftNode *node = g_ptr_array_index (syntax->nodes, i);

      weft_node_bind (node, syntax, trace);
      self->reads_symbols |=
          node->kind == WEFT_NODE_SEARCH && weft_addresses_occur_in_trace (trace);
      self->needs_index |= node->subject == WEFT_NAME_PID;
    }
  self->needs_index |= self->reads_symbols && weft_code_map_applies (trace);
  if (syntax->mistake == NULL)
    return g_steal_pointer (&self);

  if (error_column != NULL)
    *error_column = g_utf8_strlen (syntax->text, syntax->mistake_offset);
  g_set_error_literal (error, WEFT_ERROR, WEFT_ERROR_USAGE, syntax->mistake);
  return NULL;
}

static void
filter_clear (gpointer data)
{
  WeftFilter *self = data;

  for (guint i = 0; i < N_BUCKETS; i++)
    while (self->buckets[i] != NULL)
      {
        g_autofree Program *program = self->buckets[i];

        self->buckets[i] = program->next;
        weft_decoder_unref (program->decoder);
        g_array_unref (program->plans);
        g_free (program->by_class);
      }
  g_free (self->buckets);
  weft_syntax_clear (&self->syntax);
}

WEFT_DEFINE_COUNTED (WeftFilter, weft_filter, filter_clear)

const char *
weft_filter_get_text (const WeftFilter *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return self->syntax.text;
}

gboolean
weft_filter_reads_symbols (const WeftFilter *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return self->reads_symbols;
}

gboolean
weft_filter_needs_index (const WeftFilter *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return self->needs_index;
}
