#include "core/trace/weft-event.h"

#include "core/decode/weft-bits.h"
#include "core/decode/weft-decoder-private.h"

void
weft_event_decode (const WeftEvent *event, WeftFields *fields)
{
  WeftValueReader reader = { event->data,      event->body_bit, event->end_bit,
                             event->registers, fields,          NULL };

  /* The cursor has walked these very bits, so that reading them cannot fail. */
  weft_fields_begin (fields);
  weft_value_reader_add_root (&reader, event->stream->class->event_context, event->class->context);
  weft_value_reader_add_root (&reader, event->class->payload, NULL);
  weft_fields_finish (fields);
}

/* Whether a value can be read where it lies, knowing nothing but its start. */
static gboolean
is_plain (const WeftType *type)
{
  switch (type->kind)
    {
    case WEFT_TYPE_INTEGER:
    case WEFT_TYPE_BOOLEAN:
      return type->bits > 0 && type->bits <= 64 && type->unit_bits == 0;
    case WEFT_TYPE_STRING:
    case WEFT_TYPE_TEXT:
      return type->encoding == WEFT_ENCODING_UTF8 && type->prefix == NULL;
    default:
      return FALSE;
    }
}

static gboolean
is_whole_bytes (const WeftType *type)
{
  return type->kind == WEFT_TYPE_INTEGER && !type->big_endian && !type->mirrored
         && type->unit_bits == 0 && type->align % 8 == 0 && type->bits % 8 == 0 && type->bits <= 64;
}

static gboolean
locate (const WeftDecoder *self,
        const WeftType *scope,
        guint first_location,
        WeftField *field,
        const char *name)
{
  int index = weft_type_find_member (scope, name);
  const WeftLocation *location;

  if (index < 0)
    return FALSE;

  location = &g_array_index (self->locations, WeftLocation, first_location + index);
  field->name = weft_type_member (scope, index)->name;
  field->type = weft_type_member (scope, index)->type;
  field->mark = location->mark != WEFT_SPARE_MARK && is_plain (field->type) ? location->mark : -1;
  field->offset_bits = location->offset_bits;
  if (field->mark >= 0 && is_whole_bytes (field->type))
    {
      field->mask = weft_bits_mask (field->type->bits);
      field->sign = field->type->is_signed ? field->mask / 2 + 1 : 0;
    }
  field->is_comm = field->mark >= 0 && field->type->kind == WEFT_TYPE_TEXT
                   && field->type->source == NULL && field->type->length == 16;
  return TRUE;
}

WeftField
weft_decoder_find_field (const WeftDecoder *self,
                         const WeftEventClass *class,
                         WeftFieldScope scope,
                         const char *name)
{
  guint own = self->events[class->index].first_location;
  guint shared = self->streams[class->stream_class->index].first_location;
  WeftField field = { .scope = WEFT_FIELD_SCOPE_PAYLOAD, .mark = -1 };

  if ((scope & WEFT_FIELD_SCOPE_PAYLOAD)
      && locate (self, class->payload, own + weft_type_n_members (class->context), &field, name))
    return field;

  field.scope = WEFT_FIELD_SCOPE_CONTEXT;
  if ((scope & WEFT_FIELD_SCOPE_CONTEXT)
      && !locate (self, class->stream_class->event_context, shared, &field, name))
    locate (self, class->context, own, &field, name);
  return field;
}

/* The slow way, for a field that has no fixed place in a marked run. */
static const WeftValue *
decode_field (const WeftEvent *event, const WeftField *field, WeftFields *fields)
{
  weft_event_decode (event, fields);
  return weft_value_find_member (
      field->scope == WEFT_FIELD_SCOPE_PAYLOAD ? fields->payload : fields->context, field->name);
}

G_GNUC_NO_INLINE static gint64
decode_integer (const WeftEvent *event, const WeftField *field)
{
  g_autoptr (WeftFields) fields = weft_fields_new ();
  const WeftValue *value = decode_field (event, field, fields);

  return value != NULL && value->type->kind <= WEFT_TYPE_BOOLEAN
                 && !weft_type_is_wide_integer (value->type)
             ? value->s
             : 0;
}

gint64
weft_event_read_any_integer (const WeftEvent *event, const WeftField *field)
{
  if (G_UNLIKELY (field->type == NULL))
    return 0;
  if (G_UNLIKELY (field->mark < 0))
    return decode_integer (event, field);
  if (G_UNLIKELY (field->type->kind > WEFT_TYPE_BOOLEAN))
    return 0;
  return (gint64) weft_bits_read_integer (
      event->data, event->marks[field->mark] + field->offset_bits, field->type);
}

G_GNUC_NO_INLINE static const char *
decode_text (const WeftEvent *event, const WeftField *field, gsize *length)
{
  g_autoptr (WeftFields) fields = weft_fields_new ();
  const WeftValue *value = decode_field (event, field, fields);

  /* Converted text would not outlive `fields`. */
  if (value == NULL
      || (value->type->kind != WEFT_TYPE_STRING && value->type->kind != WEFT_TYPE_TEXT)
      || value->type->encoding != WEFT_ENCODING_UTF8)
    return NULL;

  *length = value->length;
  return (const char *) value->bytes;
}

const char *
weft_event_read_text (const WeftEvent *event, const WeftField *field, gsize *length)
{
  const WeftType *type = field->type;
  const char *text;
  guint64 start, room;

  *length = 0;
  if (type == NULL || type->kind <= WEFT_TYPE_REAL)
    return NULL;
  if (G_UNLIKELY (field->mark < 0))
    return decode_text (event, field, length);

  start = event->marks[field->mark] + field->offset_bits;
  room = (event->end_bit - start) / 8;
  if (type->kind == WEFT_TYPE_TEXT)
    room = MIN (room, type->source != NULL ? event->registers[type->source->reg] : type->length);
  text = (const char *) event->data + start / 8;
  *length = strnlen (text, room);
  return text;
}
