/* Keeps the value of each path under its spelt-out name. A rule is evaluated against those
 * values and what the reader took from its event. */
#include "core/rules/weft-rule-engine.h"

#include "core/base/weft-text.h"
#include "core/rules/weft-rule-reader.h"

/* Further paths stay empty. */
#define MAX_PATHS 500000

typedef struct
{
  WeftDatum value; /* owns its text */
  guint32 note;
} Node;

struct _WeftRuleMachine
{
  WeftRules *rules;
  GHashTable *nodes; /* by path */
  GString *paths;    /* those being spelt, innermost last */
  WeftDatum operands[WEFT_MAX_RULE_TERMS];
};

static void
free_node (gpointer data)
{
  g_free ((char *) ((Node *) data)->value.text);
  g_free (data);
}

WeftRuleEngine *
weft_rule_engine_new (WeftRules *rules)
{
  WeftRuleEngine *self = g_new0 (WeftRuleEngine, 1);

  self->rules = weft_rules_ref (rules);
  self->nodes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_node);
  self->paths = g_string_new (NULL);
  return self;
}

void
weft_rule_engine_free (WeftRuleEngine *self)
{
  weft_rules_unref (self->rules);
  g_hash_table_unref (self->nodes);
  g_string_free (self->paths, TRUE);
  g_free (self);
}

static WeftDatum evaluate (WeftRuleEngine *self, const WeftTerm *term);

/* Appends the path to `paths`, as a key or as it is shown. Fails if an index has no value. */
static gboolean
spell (WeftRuleEngine *self, const WeftTerm *step, gboolean as_shown)
{
  for (; step != NULL; step = step->right)
    {
      weft_text_puts (self->paths, step->name);
      if (step->left != NULL)
        {
          WeftDatum index = evaluate (self, step->left);

          if (index.kind == WEFT_DATUM_NONE)
            return FALSE;
          g_string_append_c (self->paths, '[');
          /* An enum, a hexadecimal number and a plain one name the same place. */
          if (index.kind == WEFT_DATUM_NUMBER)
            index = (WeftDatum){ index.kind, index.number, .is_hex = as_shown && index.is_hex };
          weft_datum_append (index, self->paths);
          g_string_append_c (self->paths, ']');
        }
      if (step->right != NULL)
        g_string_append_c (self->paths, '/');
    }
  return TRUE;
}

static WeftDatum
look_up (WeftRuleEngine *self, const WeftTerm *path)
{
  gsize start = self->paths->len;
  const Node *node = spell (self, path, FALSE)
                         ? g_hash_table_lookup (self->nodes, self->paths->str + start)
                         : NULL;

  g_string_truncate (self->paths, start);
  return node != NULL ? node->value : (WeftDatum){ WEFT_DATUM_NONE };
}

static WeftDatum
evaluate (WeftRuleEngine *self, const WeftTerm *term)
{
  WeftDatum left, right;

  if (term->kind == WEFT_TERM_CONSTANT)
    return term->constant;
  if (term->kind == WEFT_TERM_PATH)
    return look_up (self, term);
  if (term->kind == WEFT_TERM_FIELD || term->kind == WEFT_TERM_SECTION)
    return self->operands[term->operand];

  left = evaluate (self, term->left);
  right = evaluate (self, term->right);
  switch (term->kind)
    {
    case WEFT_TERM_ADD:
      return weft_datum_add (left, 1, right);
    case WEFT_TERM_SUBTRACT:
      return weft_datum_add (left, -1, right);
    case WEFT_TERM_AND:
      return weft_datum_from_number (left.number && right.number);
    default:
      return weft_datum_from_number (weft_datum_equal (left, right)
                                     == (term->kind == WEFT_TERM_EQUAL));
    }
}

static void
assign (WeftRuleEngine *self, const WeftRule *rule, WeftAssignmentFunc func, gpointer data)
{
  WeftAssignment assignment = { rule->target, .value = evaluate (self, rule->value) };
  g_autofree char *old_text = NULL;
  Node *node;

  g_string_truncate (self->paths, 0);
  if (rule->path->left != NULL)
    assignment.subject = evaluate (self, rule->path->left);
  if (!spell (self, rule->path, FALSE))
    return;
  if ((node = g_hash_table_lookup (self->nodes, self->paths->str)) == NULL)
    {
      if (g_hash_table_size (self->nodes) == MAX_PATHS)
        return;
      g_hash_table_insert (self->nodes, g_strdup (self->paths->str), node = g_new0 (Node, 1));
    }

  if (rule->target == WEFT_TARGET_LANE && node->note == 0)
    {
      g_string_truncate (self->paths, 0);
      spell (self, rule->path, TRUE);
    }
  assignment.path = self->paths->str;
  assignment.is_about_thread =
      assignment.subject.kind == WEFT_DATUM_NUMBER && g_str_equal (rule->path->name, "thread");
  assignment.is_change = !weft_datum_equal (node->value, assignment.value);
  assignment.note = &node->note;
  if (assignment.is_change)
    {
      old_text = (char *) node->value.text;
      node->value = assignment.value;
      if (node->value.text != NULL)
        node->value.text =
            memcpy (g_malloc (node->value.length + 1), node->value.text, node->value.length);
    }
  func (&assignment, data);
}

static WeftDatum
take (const guint8 **readings)
{
  WeftReadingHead head;
  WeftDatum datum;

  memcpy (&head, *readings, sizeof head);
  *readings += sizeof head;
  datum = (WeftDatum){ head.kind, head.number, .is_hex = head.is_hex };
  if (head.length != G_MAXUINT32)
    {
      datum.text = (const char *) *readings;
      *readings += datum.length = head.length;
    }
  return datum;
}

void
weft_rule_engine_run (WeftRuleEngine *self,
                      const guint8 *readings,
                      WeftAssignmentFunc func,
                      gpointer data)
{
  gint64 number;

  while ((number = take (&readings).number) != WEFT_END_OF_RULES)
    {
      const WeftRule *rule = g_ptr_array_index (self->rules->rules, number);

      for (guint i = 0; i < rule->operands->len; i++)
        self->operands[i] = take (&readings);
      if (rule->condition == NULL || evaluate (self, rule->condition).number)
        assign (self, rule, func, data);
    }
}
