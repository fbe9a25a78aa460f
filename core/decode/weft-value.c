#include "core/decode/weft-decoder-private.h"

#include <string.h>

#include "core/base/weft-text.h"

const WeftValue *
weft_value_find_member (const WeftValue *value, const char *name)
{
  const WeftValue *child;

  if (value == NULL || value->type->kind != WEFT_TYPE_STRUCT)
    return NULL;

  child = weft_value_first_child (value);
  for (guint i = 0; i < value->n_children; i++, child = weft_value_next_sibling (child))
    if (strcmp (child->name, name) == 0)
      return child;
  return NULL;
}

const WeftValue *
weft_value_get_child (const WeftValue *value, guint64 index)
{
  const WeftValue *child;

  if (value == NULL || index >= value->n_children)
    return NULL;

  child = weft_value_first_child (value);
  while (index-- > 0)
    child = weft_value_next_sibling (child);
  return child;
}

WeftFields *
weft_fields_new (void)
{
  return g_new0 (WeftFields, 1);
}

void
weft_fields_free (WeftFields *self)
{
  g_clear_pointer (&self->buffers, g_ptr_array_unref);
  g_free (self->values);
  g_free (self->registers);
  g_free (self);
}

void
weft_fields_begin (WeftFields *self)
{
  self->n_values = 0;
  if (self->buffers != NULL && self->buffers->len > 0)
    g_ptr_array_set_size (self->buffers, 0);
}

void
weft_fields_finish (WeftFields *self)
{
  self->context = self->values;
  self->payload = weft_value_next_sibling (self->context);
}

guint8 *
weft_fields_allocate (WeftFields *self, gsize size)
{
  guint8 *buffer = g_malloc0 (size + 1);

  if (self->buffers == NULL)
    self->buffers = g_ptr_array_new_with_free_func (g_free);
  g_ptr_array_add (self->buffers, buffer);
  return buffer;
}

guint
weft_fields_add (WeftFields *self, const WeftType *type, const char *name)
{
  if (G_UNLIKELY (self->n_values == self->capacity))
    {
      self->capacity = MAX (self->capacity * 2, 32);
      self->values = g_renew (WeftValue, self->values, self->capacity);
    }
  self->values[self->n_values] = (WeftValue){ .type = type, .name = name, .span = 1 };
  return self->n_values++;
}

static gboolean
has_bytes (const WeftValue *value)
{
  WeftTypeKind kind = value->type->kind;

  return kind == WEFT_TYPE_STRING || kind == WEFT_TYPE_TEXT || kind == WEFT_TYPE_BLOB
         || weft_type_is_wide_integer (value->type);
}

/* Returns whether anything was left out. */
static gboolean
copy_value (WeftFields *copy, const WeftValue *value, gsize limit)
{
  guint index = weft_fields_add (copy, value->type, value->name);
  const WeftValue *child = weft_value_first_child (value);
  gboolean is_cut = FALSE;
  guint n;

  copy->values[index] = *value;
  if (has_bytes (value))
    {
      gsize length =
          value->type->kind == WEFT_TYPE_INTEGER ? value->length : MIN (value->length, limit);

      copy->values[index].bytes =
          memcpy (weft_fields_allocate (copy, length), value->bytes, length);
      copy->values[index].length = length;
      return length < value->length;
    }
  for (n = 0; n < value->n_children; n++, child = weft_value_next_sibling (child))
    {
      if (value->type->kind == WEFT_TYPE_ARRAY && copy->n_values - index > limit)
        break;
      is_cut |= copy_value (copy, child, limit);
    }
  copy->values[index].n_children = n;
  copy->values[index].span = copy->n_values - index;
  return is_cut || n < value->n_children;
}

WeftFields *
weft_fields_copy (const WeftFields *self, gsize limit)
{
  WeftFields *copy = weft_fields_new ();

  copy->is_abridged |= copy_value (copy, self->context, limit);
  copy->is_abridged |= copy_value (copy, self->payload, limit);
  weft_fields_finish (copy);
  return copy;
}

static void
append_wide (GString *out, const WeftValue *value)
{
  g_autofree guint8 *bytes = g_memdup2 (value->bytes, value->length);
  guint top_bits = (value->type->bits - 1) % 8 + 1;
  gsize start, zeros;

  if (value->type->is_signed && (bytes[0] >> (top_bits - 1) & 1))
    {
      guint carry = 1;

      for (gsize i = value->length; i-- > 0; carry >>= 8)
        bytes[i] = carry += (guint8) ~bytes[i];
      bytes[0] &= (1u << top_bits) - 1;
      weft_text_puts (out, "-");
    }
  weft_text_puts (out, "0x");
  start = out->len;
  weft_text_append_hex (out, bytes, value->length);
  zeros = MIN (strspn (out->str + start, "0"), out->len - start - 1);
  g_string_erase (out, (gssize) start, (gssize) zeros);
}

void
weft_value_append_bytes (GString *out, const WeftValue *value)
{
  if (value->type->kind == WEFT_TYPE_BLOB)
    weft_text_append_hex (out, value->bytes, value->length);
  else
    append_wide (out, value);
}
