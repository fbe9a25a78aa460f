#include "core/export/weft-value-text.h"

#include <math.h>

#include "core/base/weft-real.h"
#include "core/export/weft-table.h"
#include "core/export/weft-workbook.h"

static inline void
append_decimal (GString *out, const WeftValue *value)
{
  if (value->type->is_signed)
    weft_text_append_signed (out, value->s);
  else
    weft_text_append_unsigned (out, value->u);
}

gboolean
weft_value_append_labels (GString *out,
                          const WeftValue *value,
                          const char *separator,
                          WeftEscape escape)
{
  const GArray *labels = value->type->labels;
  const char *previous = NULL;

  for (guint i = 0; labels != NULL && i < labels->len; i++)
    {
      const WeftLabel *label = &g_array_index (labels, WeftLabel, i);

      if (!weft_type_label_applies (value->type, label, value->u)
          || g_strcmp0 (previous, label->name) == 0)
        continue;
      if (previous != NULL)
        weft_text_put (out, separator, 1);
      weft_text_append (out, label->name, -1, escape);
      previous = label->name;
    }
  return previous != NULL;
}

static void
append_integer (GString *out, const WeftValue *value)
{
  const WeftType *type = value->type;

  if (G_UNLIKELY (weft_type_is_wide_integer (type)))
    weft_value_append_bytes (out, value);
  else if (type->labels != NULL && weft_value_append_labels (out, value, "|", WEFT_ESCAPE_LINE))
    return;
  else if (type->base == 10)
    append_decimal (out, value);
  else
    weft_text_append_in_base (
        out, type->bits > 0 ? value->u & (G_MAXUINT64 >> (64 - type->bits)) : value->u, type->base);
}

static void append_display (GString *out, const WeftValue *value, WeftEscape escape);

static void
append_children (GString *out, const WeftValue *parent, const char *prefix)
{
  for (const WeftValue *child = weft_value_first_child (parent); child < parent + parent->span;
       child = weft_value_next_sibling (child))
    {
      if (child != weft_value_first_child (parent))
        weft_text_puts (out, ", ");
      if (parent->type->kind == WEFT_TYPE_STRUCT)
        {
          if (prefix != NULL)
            weft_text_puts (out, prefix);
          weft_text_append (out, child->name, -1, WEFT_ESCAPE_LINE);
          weft_text_puts (out, "=");
        }
      append_display (out, child, WEFT_ESCAPE_QUOTED);
    }
}

static void
append_display (GString *out, const WeftValue *value, WeftEscape escape)
{
  switch (value->type->kind)
    {
    case WEFT_TYPE_INTEGER:
      append_integer (out, value);
      break;
    case WEFT_TYPE_BOOLEAN:
      weft_text_puts (out, value->u ? "true" : "false");
      break;
    case WEFT_TYPE_REAL:
      weft_text_append_real (out, value->type->bits == 32 ? weft_real_shorten_float (value->real)
                                                          : value->real);
      break;
    case WEFT_TYPE_STRING:
    case WEFT_TYPE_TEXT:
      weft_text_append (out, (const char *) value->bytes, (gssize) value->length, escape);
      break;
    case WEFT_TYPE_BLOB:
      weft_text_append_hex (out, value->bytes, value->length);
      break;
    case WEFT_TYPE_STRUCT:
      weft_text_puts (out, "{ ");
      append_children (out, value, NULL);
      weft_text_puts (out, value->n_children > 0 ? " }" : "}");
      break;
    case WEFT_TYPE_ARRAY:
      weft_text_puts (out, "[");
      append_children (out, value, NULL);
      weft_text_puts (out, "]");
      break;
    case WEFT_TYPE_VARIANT:
    case WEFT_TYPE_OPTIONAL:
      weft_text_puts (out, "null");
      break;
    }
}

void
weft_value_append_text (GString *out, const WeftValue *value)
{
  append_display (out, value, WEFT_ESCAPE_LINE);
}

char *
weft_value_to_text (const WeftValue *value)
{
  GString *text = g_string_new (NULL);

  weft_value_append_text (text, value);
  return g_string_free (text, FALSE);
}

void
weft_fields_append_text (GString *out, const WeftFields *fields)
{
  append_children (out, fields->payload, NULL);
  if (fields->payload->n_children > 0 && fields->context->n_children > 0)
    weft_text_puts (out, ", ");
  append_children (out, fields->context, "context.");
}

char *
weft_fields_to_text (const WeftFields *fields)
{
  GString *text = g_string_new (NULL);

  weft_fields_append_text (text, fields);
  return g_string_free (text, FALSE);
}

static void
append_json_children (GString *out, const WeftValue *parent)
{
  gboolean named = parent->type->kind == WEFT_TYPE_STRUCT;

  weft_text_put (out, named ? "{" : "[", 1);
  for (const WeftValue *child = weft_value_first_child (parent); child < parent + parent->span;
       child = weft_value_next_sibling (child))
    {
      if (child != weft_value_first_child (parent))
        weft_text_puts (out, ",");
      if (named)
        {
          weft_text_append (out, child->name, -1, WEFT_ESCAPE_JSON);
          weft_text_puts (out, ":");
        }
      weft_value_append_json (out, child);
    }
  weft_text_put (out, named ? "}" : "]", 1);
}

static void
append_json_integer (GString *out, const WeftValue *value)
{
  if (G_LIKELY (value->type->labels == NULL))
    {
      append_decimal (out, value);
      return;
    }
  weft_text_puts (out, "{\"value\":");
  append_decimal (out, value);
  weft_text_puts (out, ",\"labels\":[");
  weft_value_append_labels (out, value, ",", WEFT_ESCAPE_JSON);
  weft_text_puts (out, "]}");
}

void
weft_value_append_json (GString *out, const WeftValue *value)
{
  WeftTypeKind kind = value->type->kind;

  if (kind == WEFT_TYPE_INTEGER && !weft_type_is_wide_integer (value->type))
    append_json_integer (out, value);
  else if (kind == WEFT_TYPE_STRUCT || kind == WEFT_TYPE_ARRAY)
    append_json_children (out, value);
  else if (kind == WEFT_TYPE_REAL && isfinite (value->real))
    weft_text_append_real (out, value->real);
  else if (kind == WEFT_TYPE_INTEGER || kind == WEFT_TYPE_REAL || kind == WEFT_TYPE_BLOB)
    {
      weft_text_puts (out, "\"");
      append_display (out, value, WEFT_ESCAPE_JSON);
      weft_text_puts (out, "\"");
    }
  else
    append_display (out, value, WEFT_ESCAPE_JSON);
}

void
weft_value_append_csv (GString *out, const WeftValue *value, WeftEscape escape, gboolean raw)
{
  const WeftType *type = value->type;
  gsize start = out->len;

  if (weft_type_is_wide_integer (type))
    weft_value_append_bytes (out, value);
  else if (type->kind == WEFT_TYPE_REAL)
    weft_text_append_real (out, value->real);
  else if (type->kind == WEFT_TYPE_INTEGER)
    {
      if (weft_value_append_labels (out, value, "|", escape))
        weft_csv_quote_from (out, start, raw);
      else
        append_decimal (out, value);
    }
  else if (type->kind != WEFT_TYPE_OPTIONAL)
    {
      append_display (out, value, escape);
      weft_csv_quote_from (out, start, raw);
    }
}

void
weft_value_append_cell (GString *row, const WeftValue *value)
{
  const WeftType *type = value->type;
  gsize start = row->len;

  if (type->kind == WEFT_TYPE_OPTIONAL)
    weft_text_puts (row, WEFT_SHEET_EMPTY_CELL);
  else if (type->kind == WEFT_TYPE_REAL)
    weft_sheet_append_real (row, value->real);
  else if (type->kind == WEFT_TYPE_INTEGER && !weft_type_is_wide_integer (type) && type->base == 10
           && !weft_value_append_labels (row, value, "|", WEFT_ESCAPE_NONE))
    weft_sheet_append_integer (row, type->is_signed ? (__int128) value->s : value->u);
  else
    {
      append_display (g_string_truncate (row, start), value, WEFT_ESCAPE_NONE);
      weft_sheet_take_text (row, start);
    }
}
