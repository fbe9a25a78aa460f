#include "core/filter/weft-filter-syntax.h"

#include <glib/gi18n-lib.h>

#include "core/base/weft-limits.h"
#include "core/base/weft-text-file.h"
#include "core/base/weft-text.h"

const char *const weft_filter_names[] = { "event", "trace", "channel", "cpu", "time",
                                          "tid",   "pid",   "comm",    NULL };

WeftFilterName
weft_filter_name_parse (const char *name)
{
  WeftFilterName subject = 0;

  while (subject < WEFT_NAME_FIELD && !g_str_equal (name, weft_filter_names[subject]))
    subject++;
  return subject;
}

static void
node_free (gpointer data)
{
  WeftNode *node = data;

  g_ptr_array_unref (node->children);
  g_ptr_array_unref (node->values);
  g_clear_pointer (&node->path, weft_field_path_free);
  g_free (node);
}

gboolean
weft_syntax_parse (WeftSyntax *self, const char *text)
{
  g_autofree char *valid = weft_text_valid (text, -1);

  self->text = weft_text_straighten (valid);
  self->nodes = g_ptr_array_new_with_free_func (node_free);
  self->literals = g_ptr_array_new_with_free_func ((GDestroyNotify) weft_literal_free);
  weft_syntax_run_parser (self);
  return self->mistake == NULL;
}

void
weft_syntax_clear (WeftSyntax *self)
{
  g_clear_pointer (&self->nodes, g_ptr_array_unref);
  g_clear_pointer (&self->literals, g_ptr_array_unref);
  g_clear_pointer (&self->text, g_free);
  g_clear_pointer (&self->mistake, g_free);
}

gboolean
weft_syntax_fail (WeftSyntax *self, guint offset, const char *format, ...)
{
  g_autofree char *message = NULL;
  va_list arguments;

  if (self->mistake != NULL)
    return FALSE;
  va_start (arguments, format);
  message = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  self->mistake = weft_text_line (message, -1);
  self->mistake_offset = offset;
  return FALSE;
}

WeftLiteral *
weft_syntax_add_literal (WeftSyntax *self, const char *text, gsize length, gboolean quoted)
{
  WeftLiteral *literal = weft_literal_new (text, length, quoted);

  literal->offset = self->token_offset;
  g_ptr_array_add (self->literals, literal);
  return literal;
}

WeftNode *
weft_syntax_add_node (WeftSyntax *self, WeftNodeKind kind, WeftLiteral *name)
{
  WeftNode *node = g_new (WeftNode, 1);

  *node = (WeftNode){
    .kind = kind, .name = name, .children = g_ptr_array_new (), .values = g_ptr_array_new ()
  };
  g_ptr_array_add (self->nodes, node);
  return node;
}

static void
adopt (WeftNode *parent, WeftNode *child)
{
  g_ptr_array_add (parent->children, child);
  parent->depth = MAX (parent->depth, child->depth + 1);
}

WeftNode *
weft_syntax_combine (WeftSyntax *self, WeftNodeKind kind, WeftNode *first, WeftNode *second)
{
  WeftNode *node = first;

  /* A chain of one operator stays flat, however long it is. */
  if (second == NULL || first->kind != kind)
    adopt (node = weft_syntax_add_node (self, kind, NULL), first);
  if (second != NULL)
    adopt (node, second);
  if (node->depth <= WEFT_MAX_NESTING)
    return node;

  weft_syntax_fail (self, self->token_offset, _ ("The filter is nested more than %d levels deep"),
                    WEFT_MAX_NESTING);
  return NULL;
}

WeftNode *
weft_node_compare (WeftNode *node, WeftRelation relation, WeftLiteral *value)
{
  node->relation = relation;
  g_ptr_array_add (node->values, value);
  return node;
}
