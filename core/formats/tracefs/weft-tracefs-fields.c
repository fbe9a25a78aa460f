/* The types of a record's fields, and the bytes that they describe. A record that needs no change
 * is copied. Any other becomes its fields one after another. */
#include "core/formats/tracefs/weft-tracefs-private.h"

#include "core/base/weft-limits.h"

static const WeftTracefsField *
field_at (const WeftTracefsEvent *event, guint index)
{
  return &g_array_index (event->fields, WeftTracefsField, index);
}

/* Whether the field's numbers are addresses that the file has names or strings for. */
static gboolean
is_named (const WeftTracefsEvents *set, const WeftTracefsField *field)
{
  if (field->shown_as == 's')
    return field->is_pointer && g_hash_table_size (set->strings) > 0;
  return (field->shown_as == 'f' || field->shown_as == 'F') && set->kallsyms != NULL;
}

void
weft_tracefs_event_measure (WeftTracefsEvent *self)
{
  self->size = 0;
  self->is_plain = TRUE;
  for (guint i = 0; i < self->fields->len; i++)
    {
      const WeftTracefsField *field = field_at (self, i);

      self->is_plain &= field->place == WEFT_TRACEFS_FIXED && field->offset >= self->size
                        && !is_named (self->set, field);
      self->size =
          MAX (self->size, field->offset + (field->place == WEFT_TRACEFS_REST ? 0 : field->size));
    }
}

/* The caller has made sure of room for it. */
static WeftType *
new_type (WeftSchema *schema, WeftTypeKind kind, guint length)
{
  WeftType *type = weft_schema_new_type (schema, kind, NULL);

  type->align = 8;
  type->length = length;
  return type;
}

static WeftType *
new_integer (WeftSchema *schema, guint size, gboolean big_endian)
{
  WeftType *type = new_type (schema, WEFT_TYPE_INTEGER, 0);

  type->bits = size * 8;
  type->big_endian = big_endian;
  return type;
}

static WeftType *
describe_element (const WeftTracefsEvents *set, const WeftTracefsField *field, WeftSchema *schema)
{
  WeftType *type;

  if (is_named (set, field))
    return new_type (schema, WEFT_TYPE_STRING, 0);

  type = new_integer (schema, field->element_size, set->big_endian);
  type->is_signed = field->is_signed && !field->is_pointer;
  if (field->is_pointer || (field->shown_as != 0 && !field->is_signed))
    type->base = 16;
  return type;
}

static WeftType *
describe_field (const WeftTracefsEvents *set, const WeftTracefsField *field, WeftSchema *schema)
{
  gboolean is_fixed = field->place == WEFT_TRACEFS_FIXED;
  WeftType *type;

  if (field->is_text)
    return is_fixed ? new_type (schema, WEFT_TYPE_TEXT, field->size)
                    : new_type (schema, WEFT_TYPE_STRING, 0);
  if (!field->is_array)
    return describe_element (set, field, schema);

  type = new_type (schema, WEFT_TYPE_ARRAY, is_fixed ? field->size / field->element_size : 0);
  type->element = describe_element (set, field, schema);
  if (!is_fixed)
    type->prefix = new_integer (schema, 4, G_BYTE_ORDER == G_BIG_ENDIAN);
  return type;
}

gboolean
weft_tracefs_event_describe (const WeftTracefsEvent *self,
                             WeftSchema *schema,
                             WeftEventClass *class,
                             GError **error)
{
  WeftType *scope;
  guint end = 0;

  g_return_val_if_fail (self != NULL, FALSE);
  g_return_val_if_fail (class != NULL, FALSE);

  if (!weft_schema_has_room (schema, 4 * self->fields->len + 8, error))
    return FALSE;

  weft_schema_keep (schema, weft_tracefs_events_ref ((WeftTracefsEvents *) self->set),
                    (GDestroyNotify) weft_tracefs_events_unref);
  if (class->context == NULL)
    class->context = new_type (schema, WEFT_TYPE_STRUCT, 0);
  class->payload = new_type (schema, WEFT_TYPE_STRUCT, 0);
  /* The fields of these two already say more than their formats would. */
  class->print = self->is_stack || strcmp (self->name, "bprint") == 0 ? NULL : weft_tracefs_print;
  class->print_data = self;
  scope = class->context;
  for (guint i = 0; i < self->fields->len; i++)
    {
      const WeftTracefsField *field = field_at (self, i);
      const char *name = weft_schema_intern (schema, field->name);

      if (!g_str_has_prefix (name, "common_"))
        scope = class->payload;
      if (self->is_plain && field->offset > end)
        weft_type_add_member (scope, NULL, new_type (schema, WEFT_TYPE_BLOB, field->offset - end),
                              NULL);
      weft_type_add_member (scope, strcmp (name, "common_type") != 0 ? name : NULL,
                            describe_field (self->set, field, schema), NULL);
      end = field->offset + field->size;
    }
  return TRUE;
}

static void
append_text (GByteArray *out, const char *text, gsize length)
{
  g_byte_array_append (out, (const guint8 *) text, length);
  g_byte_array_append (out, (const guint8 *) "", 1);
}

static void
append_name (GByteArray *out, const WeftTracefsEvents *set, char shown_as, guint64 address)
{
  guint64 start = address;
  const char *name = shown_as == 's' ? g_hash_table_lookup (set->strings, &address)
                                     : weft_kallsyms_find (set->kallsyms, address, &start);
  char number[24] = "";

  if (name == NULL)
    g_snprintf (number, sizeof number, "0x%" G_GINT64_MODIFIER "x", address);
  else if (shown_as == 'F')
    g_snprintf (number, sizeof number, "+0x%" G_GINT64_MODIFIER "x", address - start);
  if (name != NULL)
    g_byte_array_append (out, (const guint8 *) name, strlen (name));
  append_text (out, number, strlen (number));
}

static gboolean
encode_field (const WeftTracefsEvents *set,
              const WeftTracefsField *field,
              const guint8 *record,
              gsize size,
              GByteArray *out)
{
  gsize offset = field->offset;
  gsize length = field->place == WEFT_TRACEFS_REST ? MAX (size, offset) - offset : field->size;
  guint32 count;

  if (field->place == WEFT_TRACEFS_LOCATED || field->place == WEFT_TRACEFS_RELATIVE)
    {
      guint32 location = weft_tracefs_number (record + offset, 4, set->big_endian);

      offset = (location & 0xffff) + (field->place == WEFT_TRACEFS_RELATIVE ? offset + 4 : 0);
      length = location >> 16;
      if (offset + length > size)
        return FALSE;
    }
  record += offset;

  if (field->is_message)
    {
      g_autofree char *message = weft_tracefs_format_message (
          set, weft_tracefs_number (record - set->long_size, set->long_size, set->big_endian),
          record, length);

      append_text (out, message, strlen (message));
      return TRUE;
    }
  if (field->is_text && field->place != WEFT_TRACEFS_FIXED)
    {
      length = strnlen ((const char *) record, length);
      /* The kernel ends each marker with a line break. */
      length -= field->place == WEFT_TRACEFS_REST && length > 0 && record[length - 1] == '\n';
      append_text (out, (const char *) record, length);
      return TRUE;
    }

  count = length / field->element_size;
  if (field->place != WEFT_TRACEFS_FIXED)
    g_byte_array_append (out, (const guint8 *) &count, sizeof count);
  if (!is_named (set, field))
    g_byte_array_append (out, record, field->is_text ? length : count * field->element_size);
  else
    for (; count > 0; count--, record += field->element_size)
      append_name (out, set, field->shown_as,
                   weft_tracefs_number (record, field->element_size, set->big_endian));
  return TRUE;
}

/* The size of a stack's record without its unused frames. A kernel stack says how many it has,
 * and either kind may end in zeros or in all ones. */
static gsize
trim_stack (const WeftTracefsEvent *self, const guint8 *record, gsize size)
{
  const WeftTracefsField *frames = field_at (self, self->fields->len - 1);
  const WeftTracefsField *count = field_at (self, MAX (self->fields->len, 2) - 2);
  guint word = frames->element_size;
  gsize end = frames->offset;

  if (strcmp (count->name, "size") == 0 && count->place == WEFT_TRACEFS_FIXED && count->size == 4)
    size = MIN (
        size, end + word * weft_tracefs_number (record + count->offset, 4, self->set->big_endian));
  for (; end + word <= size; end += word)
    {
      guint64 address = weft_tracefs_number (record + end, word, self->set->big_endian);

      if (address == 0 || address == G_MAXUINT64 >> (64 - word * 8))
        break;
    }
  return end;
}

WeftType *
weft_tracefs_event_describe_stack (const WeftTracefsEvent *self, WeftSchema *schema)
{
  g_return_val_if_fail (self != NULL && self->is_stack, NULL);

  return describe_field (self->set, field_at (self, self->fields->len - 1), schema);
}

void
weft_tracefs_event_encode_stack (const WeftTracefsEvent *self, GBytes *record, GByteArray *out)
{
  static const guint32 no_frames;
  gsize size = 0;
  const guint8 *bytes = record != NULL ? g_bytes_get_data (record, &size) : NULL;

  if (bytes == NULL || size < self->size)
    g_byte_array_append (out, (const guint8 *) &no_frames, sizeof no_frames);
  else
    encode_field (self->set, field_at (self, self->fields->len - 1), bytes,
                  trim_stack (self, bytes, size), out);
}

gboolean
weft_tracefs_event_encode (const WeftTracefsEvent *self,
                           const guint8 *record,
                           gsize size,
                           GByteArray *out)
{
  guint start = out->len;

  if (size < self->size)
    return FALSE;
  if (self->is_plain)
    {
      g_byte_array_append (out, record, self->size);
      return TRUE;
    }

  if (self->is_stack)
    size = trim_stack (self, record, size);
  for (guint i = 0; i < self->fields->len; i++)
    if (!encode_field (self->set, field_at (self, i), record, size, out)
        || out->len - start > WEFT_MAX_EVENT_BYTES)
      {
        g_byte_array_set_size (out, start);
        return FALSE;
      }
  return TRUE;
}
