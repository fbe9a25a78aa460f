#include "core/filter/weft-comparison.h"

#include <glib/gi18n-lib.h>

#include "core/base/weft-text.h"
#include "core/base/weft-time-text.h"
#include "core/decode/weft-log-level.h"

/* "Unequal to a list" is "equal to none of it", so only equality is tested for both. */
static inline WeftRelation
positive_relation (const WeftNode *node)
{
  return node->relation == WEFT_UNEQUAL ? WEFT_EQUAL : node->relation;
}

static inline gboolean
conclude (const WeftNode *node, gboolean any_holds)
{
  return any_holds != (node->relation == WEFT_UNEQUAL);
}

static gboolean
test_labels (const WeftLiteral *literal, WeftRelation relation, const WeftType *type, guint64 value)
{
  for (guint i = 0; i < type->labels->len; i++)
    {
      const WeftLabel *label = &g_array_index (type->labels, WeftLabel, i);

      if (weft_type_label_applies (type, label, value)
          && weft_literal_test_text (literal, relation, label->name, strlen (label->name)))
        return TRUE;
    }
  return FALSE;
}

/* A negative value that is shown in hexadecimal equals what is shown. */
static gboolean
equals_bit_pattern (const WeftLiteral *literal, const WeftType *type, WeftWide value)
{
  return value < 0 && type->bits > 0 && type->bits <= 64 && literal->is_integer && type->base != 10
         && literal->integer == value + ((WeftWide) 1 << type->bits);
}

gboolean
weft_node_test_integer (const WeftNode *node, const WeftType *type, WeftWide value)
{
  WeftRelation relation = positive_relation (node);
  gboolean by_label = type != NULL && type->labels != NULL && node->mask == NULL
                      && (relation == WEFT_EQUAL || relation == WEFT_MATCHES);

  if (node->mask != NULL)
    value &= node->mask->integer;
  if (node->values->len == 0)
    return value != 0;

  for (guint i = 0; i < node->values->len; i++)
    {
      const WeftLiteral *literal = weft_node_value (node, i);

      if (weft_literal_test_integer (literal, relation, value)
          || (type != NULL && relation == WEFT_EQUAL && equals_bit_pattern (literal, type, value))
          || (by_label && test_labels (literal, relation, type, (guint64) value)))
        return conclude (node, TRUE);
    }
  return conclude (node, FALSE);
}

gboolean
weft_node_test_text (const WeftNode *node, const char *text, gsize length)
{
  if (node->mask != NULL)
    return FALSE;
  for (guint i = 0; i < node->values->len; i++)
    if (weft_literal_test_text (weft_node_value (node, i), positive_relation (node), text, length))
      return conclude (node, TRUE);
  return conclude (node, FALSE);
}

static gboolean
test_real (const WeftNode *node, const WeftValue *value)
{
  if (node->mask != NULL)
    return FALSE;
  for (guint i = 0; i < node->values->len; i++)
    if (weft_literal_test_real (weft_node_value (node, i), positive_relation (node), value->real,
                                value->type->bits))
      return conclude (node, TRUE);
  return conclude (node, FALSE);
}

/* Blobs compare as their hexadecimal text, and so do integers that are too wide for a literal. */
static gboolean
test_bytes (const WeftNode *node, const WeftValue *value)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (WeftLiteral) number = NULL;

  weft_value_append_bytes (text, value);
  if (value->type->kind == WEFT_TYPE_INTEGER)
    number = weft_literal_new (text->str, text->len, FALSE);
  if (number != NULL && number->is_integer)
    return weft_node_test_integer (node, NULL, number->integer);
  return weft_node_test_text (node, text->str, text->len);
}

gboolean
weft_node_test_value (const WeftNode *node, const WeftValue *value)
{
  const WeftType *type;

  if (value == NULL)
    return FALSE;
  type = value->type;
  if (type->kind == WEFT_TYPE_BLOB || weft_type_is_wide_integer (type))
    return test_bytes (node, value);
  if (type->kind <= WEFT_TYPE_BOOLEAN)
    return weft_node_test_integer (node, type, weft_type_widen (type, value->u));
  if (type->kind == WEFT_TYPE_REAL)
    return test_real (node, value);
  return weft_type_is_text (type)
         && weft_node_test_text (node, (const char *) value->bytes, value->length);
}

/* `value` is NULL for any value of the type. */
static gboolean
finds_label (const WeftNode *node, const WeftType *type, const WeftValue *value)
{
  for (guint i = 0; type->labels != NULL && i < type->labels->len; i++)
    {
      const WeftLabel *label = &g_array_index (type->labels, WeftLabel, i);

      if ((value == NULL || weft_type_label_applies (type, label, value->u))
          && weft_literal_occurs_in (weft_node_value (node, 0), label->name, strlen (label->name)))
        return !weft_type_is_wide_integer (type);
    }
  return FALSE;
}

gboolean
weft_node_may_find_in (const WeftNode *node, const WeftType *type)
{
  if (type == NULL)
    return FALSE;
  for (guint i = 0; i < weft_type_n_members (type); i++)
    if (weft_node_may_find_in (node, weft_type_member (type, i)->type))
      return TRUE;
  return weft_type_is_text (type) || finds_label (node, type, NULL)
         || weft_node_may_find_in (node, type->element);
}

gboolean
weft_node_finds_in (const WeftNode *node, const WeftValue *value)
{
  for (const WeftValue *end = weft_value_next_sibling (value); value < end; value++)
    if (weft_type_is_text (value->type) ? weft_literal_occurs_in (
            weft_node_value (node, 0), (const char *) value->bytes, value->length)
                                        : finds_label (node, value->type, value))
      return TRUE;
  return FALSE;
}

typedef struct
{
  const WeftNode *node;
  const WeftLiteral *literal;
} Pairing;

static gboolean
names_a_label (const WeftLiteral *literal, const WeftType *type)
{
  for (guint i = 0; i < type->labels->len; i++)
    {
      const char *name = g_array_index (type->labels, WeftLabel, i).name;

      if (weft_literal_test_text (literal, WEFT_EQUAL, name, strlen (name)))
        return TRUE;
    }
  return FALSE;
}

/* Whether comparing a value of `type` with the literal means anything. */
static gboolean
is_comparable (const WeftType *type, gconstpointer data)
{
  const WeftNode *node = ((const Pairing *) data)->node;
  const WeftLiteral *literal = ((const Pairing *) data)->literal;

  if (node->mask != NULL)
    return type->kind <= WEFT_TYPE_BOOLEAN && literal->is_number;
  if (weft_type_is_text (type) || type->kind == WEFT_TYPE_BLOB || weft_type_is_wide_integer (type))
    return TRUE;
  if (type->kind > WEFT_TYPE_REAL)
    return FALSE;
  if (node->relation == WEFT_MATCHES)
    return type->labels != NULL;
  return literal->is_number
         || (type->labels != NULL && positive_relation (node) == WEFT_EQUAL
             && names_a_label (literal, type));
}

static gboolean
is_container (const WeftType *type, gconstpointer data)
{
  return type->kind >= WEFT_TYPE_STRUCT;
}

static gboolean
check_pairing (const WeftNode *node,
               const WeftLiteral *literal,
               WeftSyntax *syntax,
               const WeftTrace *trace)
{
  static const WeftType text_type = { WEFT_TYPE_STRING }, number_type = { WEFT_TYPE_INTEGER };
  gboolean is_text = node->subject <= WEFT_NAME_CHANNEL || node->subject == WEFT_NAME_COMM;
  Pairing pairing = { node, literal };

  if (node->path == NULL
          ? is_comparable (is_text ? &text_type : &number_type, &pairing)
          : trace->horizon <= WEFT_TIME_MAX
                || weft_field_path_any_type_in_trace (node->path, trace, is_comparable, &pairing))
    return TRUE;

  if (node->path != NULL
      && weft_field_path_any_type_in_trace (node->path, trace, is_container, NULL))
    return weft_syntax_fail (syntax, node->name->offset,
                             _ ("“%s” holds several values; choose one, as in a.b or a[0]"),
                             node->name->source);
  if (node->mask != NULL && literal->is_number)
    return weft_syntax_fail (syntax, node->name->offset,
                             _ ("“%s” is not an integer, so & cannot test its bits"),
                             node->name->source);
  if (node->relation == WEFT_MATCHES)
    return weft_syntax_fail (syntax, node->name->offset,
                             _ ("“%s” is a number, and ~ matches only text"), node->name->source);
  return weft_syntax_fail (syntax, literal->offset,
                           _ ("“%s” is a number, and cannot be compared with “%s”"),
                           node->name->source, literal->source);
}

static gboolean
bind_value (const WeftNode *node, WeftLiteral *literal, WeftSyntax *syntax, const WeftTrace *trace)
{
  g_autoptr (GError) error = NULL;
  WeftTime time;

  if (node->relation == WEFT_MATCHES && !weft_literal_prepare_regex (literal, &error))
    return weft_syntax_fail (syntax, literal->offset, "%s", error->message);
  if (node->subject == WEFT_NAME_TIME && node->mask == NULL)
    {
      if (!weft_time_parse (literal->source, weft_trace_time_base (trace), &time, &error))
        return weft_syntax_fail (syntax, literal->offset, "%s", error->message);
      weft_literal_set_integer (literal, time);
    }
  if (node->path != NULL && node->path->origin == WEFT_ORIGIN_LOG_LEVEL
      && weft_log_level_parse (literal->source) >= 0)
    weft_literal_set_integer (literal, weft_log_level_parse (literal->source));
  return check_pairing (node, literal, syntax, trace);
}

gboolean
weft_node_bind (WeftNode *node, WeftSyntax *syntax, const WeftTrace *trace)
{
  g_autoptr (GError) error = NULL;

  if (node->kind == WEFT_NODE_SEARCH)
    weft_literal_prepare_search (g_ptr_array_index (node->values, 0));
  if (node->kind != WEFT_NODE_TEST)
    return TRUE;

  node->subject = weft_filter_name_parse (node->name->source);
  if (node->subject == WEFT_NAME_FIELD
      && (node->path = weft_field_path_find (node->name->source, trace, &error)) == NULL)
    return weft_syntax_fail (syntax, node->name->offset, "%s", error->message);

  if (node->mask != NULL && !node->mask->is_integer)
    return weft_syntax_fail (syntax, node->mask->offset,
                             _ ("& takes a whole number; to join two conditions, write &&"));
  if (node->mask != NULL && !check_pairing (node, node->mask, syntax, trace))
    return FALSE;
  for (guint i = 0; i < node->values->len; i++)
    if (!bind_value (node, g_ptr_array_index (node->values, i), syntax, trace))
      return FALSE;
  return TRUE;
}
