#include "core/filter/weft-gate.h"

#include <glib/gi18n-lib.h>

#include "core/base/weft-error.h"
#include "core/filter/weft-comparison.h"

struct _WeftGate
{
  WeftSyntax syntax;
  WeftTimeBase base;
  GPtrArray *tests;    /* for each column, an array of the nodes that look at it */
  GHashTable *holding; /* the nodes that hold for this row */
  GHashTable *met;     /* the literals that a text has equalled */
  guint64 n_matches;
};

static void
prepare_node (WeftSyntax *syntax, const WeftNode *node)
{
  g_autoptr (GError) error = NULL;

  if (node->kind == WEFT_NODE_SEARCH)
    weft_syntax_fail (syntax, 0, _ ("Compare “%s” with something, as in “max_ns > 1ms”"),
                      weft_node_value (node, 0)->source);
  if (node->mask != NULL && !node->mask->is_integer)
    weft_syntax_fail (syntax, 0, _ ("& takes a whole number; to join two conditions, write &&"));
  if (node->relation == WEFT_MATCHES
      && !weft_literal_prepare_regex (node->values->pdata[0], &error))
    weft_syntax_fail (syntax, 0, "%s", error->message);
}

WeftGate *
weft_gate_new (const char *text, GError **error)
{
  g_return_val_if_fail (text != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  g_autoptr (WeftGate) self = g_new0 (WeftGate, 1);

  self->holding = g_hash_table_new (NULL, NULL);
  self->met = g_hash_table_new (NULL, NULL);
  if (weft_syntax_parse (&self->syntax, text) && self->syntax.root == NULL)
    weft_syntax_fail (&self->syntax, 0, "%s", _ ("The condition is empty"));
  for (guint i = 0; i < self->syntax.nodes->len && self->syntax.mistake == NULL; i++)
    prepare_node (&self->syntax, self->syntax.nodes->pdata[i]);
  return weft_gate_check (self, error) ? g_steal_pointer (&self) : NULL;
}

void
weft_gate_free (WeftGate *self)
{
  g_clear_pointer (&self->tests, g_ptr_array_unref);
  g_hash_table_unref (self->holding);
  g_hash_table_unref (self->met);
  weft_syntax_clear (&self->syntax);
  g_free (self);
}

static gboolean
names (const WeftNode *node, const char *key)
{
  g_autofree char *quoted = g_strconcat ("`", key, "`", NULL);

  return g_str_equal (node->name->source, key) || g_str_equal (node->name->source, quoted);
}

gboolean
weft_gate_set_columns (WeftGate *self, const char *const *keys, WeftTimeBase base)
{
  g_return_val_if_fail (self != NULL && self->tests == NULL, FALSE);
  g_return_val_if_fail (keys != NULL, FALSE);

  g_autofree char *all = g_strjoinv (", ", (char **) keys);

  self->base = base;
  self->tests = g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref);
  while (keys[self->tests->len] != NULL)
    g_ptr_array_add (self->tests, g_ptr_array_new ());
  for (guint i = 0; i < self->syntax.nodes->len; i++)
    {
      WeftNode *node = self->syntax.nodes->pdata[i];
      guint column = 0;

      if (node->kind != WEFT_NODE_TEST)
        continue;
      while (keys[column] != NULL && !names (node, keys[column]))
        column++;
      if (keys[column] == NULL)
        return weft_syntax_fail (&self->syntax, 0, _ ("There is no column “%s”; this table has %s"),
                                 node->name->source, all);
      g_ptr_array_add (self->tests->pdata[column], node);
    }
  return TRUE;
}

static void
note (WeftGate *self, WeftNode *node, gboolean holds)
{
  if (holds)
    g_hash_table_add (self->holding, node);
}

static gboolean
takes_numbers (WeftGate *self, const WeftNode *node)
{
  if (node->relation == WEFT_MATCHES)
    return weft_syntax_fail (&self->syntax, 0, _ ("“%s” is a number, and ~ matches only text"),
                             node->name->source);
  for (guint i = 0; i < node->values->len; i++)
    if (!weft_node_value (node, i)->is_number)
      return weft_syntax_fail (&self->syntax, 0,
                               _ ("“%s” is a number, and cannot be compared with “%s”"),
                               node->name->source, weft_node_value (node, i)->source);
  return TRUE;
}

void
weft_gate_add_integer (WeftGate *self, guint column, __int128 value)
{
  const GPtrArray *nodes = self->tests->pdata[column];

  for (guint i = 0; i < nodes->len && takes_numbers (self, nodes->pdata[i]); i++)
    note (self, nodes->pdata[i], weft_node_test_integer (nodes->pdata[i], NULL, value));
}

void
weft_gate_add_time (WeftGate *self, guint column, WeftTime time)
{
  const GPtrArray *nodes = self->tests->pdata[column];

  for (guint i = 0; i < nodes->len; i++)
    {
      WeftNode *node = nodes->pdata[i];
      WeftTime given;

      for (guint j = 0; j < node->values->len && node->subject != WEFT_NAME_TIME; j++)
        if (weft_time_parse (weft_node_value (node, j)->source, self->base, &given, NULL))
          weft_literal_set_integer (node->values->pdata[j], given);
      node->subject = WEFT_NAME_TIME;
    }
  weft_gate_add_integer (self, column, time);
}

void
weft_gate_add_real (WeftGate *self, guint column, double value)
{
  static const WeftType type = { WEFT_TYPE_REAL, .bits = 64 };
  const GPtrArray *nodes = self->tests->pdata[column];

  for (guint i = 0; i < nodes->len && takes_numbers (self, nodes->pdata[i]); i++)
    note (self, nodes->pdata[i],
          weft_node_test_value (nodes->pdata[i], &(WeftValue){ &type, .real = value }));
}

void
weft_gate_add_text (WeftGate *self, guint column, const char *text)
{
  const GPtrArray *nodes = self->tests->pdata[column];

  for (guint i = 0; i < nodes->len; i++)
    {
      WeftNode *node = nodes->pdata[i];

      note (self, node, weft_node_test_text (node, text, strlen (text)));
      for (guint j = 0; j < node->values->len; j++)
        if (weft_literal_test_text (weft_node_value (node, j), WEFT_EQUAL, text, strlen (text)))
          g_hash_table_add (self->met, node->values->pdata[j]);
    }
}

static gboolean
evaluate (const WeftGate *self, const WeftNode *node)
{
  if (node->kind == WEFT_NODE_TEST)
    return g_hash_table_contains (self->holding, node);
  if (node->kind == WEFT_NODE_NOT)
    return !evaluate (self, node->children->pdata[0]);
  for (guint i = 0; i < node->children->len; i++)
    if (evaluate (self, node->children->pdata[i]) == (node->kind == WEFT_NODE_OR))
      return node->kind == WEFT_NODE_OR;
  return node->kind == WEFT_NODE_AND;
}

gboolean
weft_gate_end_row (WeftGate *self)
{
  self->n_matches += evaluate (self, self->syntax.root);
  g_hash_table_remove_all (self->holding);
  return self->syntax.mistake == NULL;
}

gboolean
weft_gate_check (const WeftGate *self, GError **error)
{
  g_return_val_if_fail (self != NULL, FALSE);

  if (self->syntax.mistake != NULL)
    g_set_error (error, WEFT_ERROR, WEFT_ERROR_USAGE, "--fail-if: %s", self->syntax.mistake);
  return self->syntax.mistake == NULL;
}

gboolean
weft_gate_has_columns (const WeftGate *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return self->tests != NULL;
}

guint64
weft_gate_count_matches (const WeftGate *self)
{
  g_return_val_if_fail (self != NULL, 0);

  return self->n_matches;
}

GPtrArray *
weft_gate_list_unmet (const WeftGate *self, const char *key)
{
  g_return_val_if_fail (self != NULL, NULL);

  GPtrArray *unmet = g_ptr_array_new ();

  for (guint i = 0; i < self->syntax.nodes->len; i++)
    {
      const WeftNode *node = self->syntax.nodes->pdata[i];

      if (node->kind != WEFT_NODE_TEST || node->relation != WEFT_EQUAL || !names (node, key))
        continue;
      for (guint j = 0; j < node->values->len; j++)
        if (!g_hash_table_contains (self->met, weft_node_value (node, j)))
          g_ptr_array_add (unmet, weft_node_value (node, j)->text->str);
    }
  return unmet;
}
