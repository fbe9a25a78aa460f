/* The half of weft-filter-text.h that builds clauses. */
#include "core/filter/weft-filter-text.h"

#include "core/base/weft-text.h"
#include "core/filter/weft-comparison.h"

/* A container stands for this many of its values at most, to keep the filter readable. */
#define MAX_CLAUSES 32

char *
weft_filter_quote (const char *text, gssize length)
{
  const char *end = text + (length < 0 ? strlen (text) : (gsize) length);
  GString *quoted = g_string_new ("\"");

  while (text < end)
    {
      const char *stop;
      g_autoptr (GString) part = g_string_new (NULL);

      g_utf8_validate_len (text, end - text, &stop);
      weft_text_append (part, text, stop - text, WEFT_ESCAPE_QUOTED);
      g_string_replace (part, "*", "\\*", 0);
      g_string_replace (part, "?", "\\?", 0);
      g_string_append_len (quoted, part->str + 1, (gssize) part->len - 2);
      if (stop < end)
        g_string_append_printf (quoted, "\\x%02x", (guchar) *stop++);
      text = stop;
    }
  return g_string_free (g_string_append_c (quoted, '"'), FALSE);
}

char *
weft_filter_clause_for_integer (const char *name, gint64 value)
{
  return g_strdup_printf ("%s == %" G_GINT64_FORMAT, name, value);
}

char *
weft_filter_clause_for_text (const char *name, const char *text, gssize length)
{
  g_autofree char *quoted = weft_filter_quote (text, length);

  return g_strdup_printf ("%s == %s", name, quoted);
}

/* The label that stands for this value and no other, or NULL. */
static const char *
find_exact_label (const WeftValue *value)
{
  const GArray *labels = value->type->labels_are_bits ? NULL : value->type->labels;
  const char *name = NULL;
  guint uses = 0;

  for (guint i = 0; labels != NULL && i < labels->len; i++)
    {
      const WeftLabel *label = &g_array_index (labels, WeftLabel, i);

      if (label->bounds.low == value->u && label->bounds.high == value->u)
        name = label->name;
    }
  for (guint i = 0; name != NULL && i < labels->len; i++)
    uses += g_str_equal (g_array_index (labels, WeftLabel, i).name, name);
  return uses == 1 ? name : NULL;
}

static void
append_quoted (GString *clause, const char *text, gssize length)
{
  g_autofree char *quoted = weft_filter_quote (text, length);

  g_string_append (clause, quoted);
}

static void
append_literal (GString *clause, const WeftValue *value)
{
  const WeftType *type = value->type;
  const char *label;

  if (weft_type_is_text (type))
    append_quoted (clause, (const char *) value->bytes, (gssize) value->length);
  else if (type->kind == WEFT_TYPE_BLOB || weft_type_is_wide_integer (type))
    {
      weft_value_append_bytes (g_string_append_c (clause, '"'), value);
      g_string_append_c (clause, '"');
    }
  else if (type->kind == WEFT_TYPE_REAL)
    weft_text_append_real (clause, value->real);
  else if (type->kind == WEFT_TYPE_BOOLEAN)
    g_string_append (clause, value->u ? "true" : "false");
  else if ((label = find_exact_label (value)) != NULL)
    append_quoted (clause, label, -1);
  else if (type->is_signed && value->s < 0)
    weft_text_append_signed (clause, value->s);
  else
    weft_text_append_in_base (clause, value->u, type->base);
}

char *
weft_filter_clause_for_scalar (const char *path, const WeftValue *value)
{
  GString *clause;

  g_return_val_if_fail (path != NULL, NULL);
  g_return_val_if_fail (value != NULL, NULL);

  if (value->type->kind >= WEFT_TYPE_STRUCT)
    return NULL;
  clause = g_string_append (g_string_new (path), " == ");
  append_literal (clause, value);
  return g_string_free (clause, FALSE);
}

char *
weft_filter_clause_for_value (const WeftFields *fields, const WeftValue *value)
{
  GString *clause = g_string_new (NULL);
  guint count = 0;

  g_return_val_if_fail (value != NULL, NULL);

  for (const WeftValue *end = weft_value_next_sibling (value); value < end && count < MAX_CLAUSES;
       value++)
    {
      g_autofree char *path = NULL;

      if (value->type->kind >= WEFT_TYPE_STRUCT)
        continue;
      path = weft_field_path_of (fields, value);
      g_string_append_printf (clause, "%s%s == ", count++ > 0 ? " && " : "", path);
      append_literal (clause, value);
    }
  return g_string_free (clause, count == 0);
}

/* In parentheses if && would otherwise change its meaning; NULL if it is blank. */
static char *
as_operand (const char *text)
{
  g_auto (WeftSyntax) syntax = { 0 };
  gboolean sound = weft_syntax_parse (&syntax, text != NULL ? text : "");

  if (sound && syntax.root == NULL)
    return NULL;
  g_strstrip (syntax.text);
  if (sound && syntax.root->kind != WEFT_NODE_OR)
    return g_strdup (syntax.text);
  return g_strdup_printf ("(%s)", syntax.text);
}

char *
weft_filter_keep_only (const char *filter, const char *clause)
{
  g_autofree char *first = as_operand (filter);
  g_autofree char *second = as_operand (clause);

  return first != NULL ? g_strjoin (" && ", first, second, NULL) : g_strdup (clause);
}

char *
weft_filter_exclude (const char *filter, const char *clause)
{
  /* Unlike !=, this keeps the events that lack the field. */
  g_autofree char *negation = g_strdup_printf ("!(%s)", clause);

  return weft_filter_keep_only (filter, negation);
}
