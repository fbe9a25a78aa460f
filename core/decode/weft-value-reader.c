#include <math.h>

#include "core/base/weft-limits.h"
#include "core/decode/weft-bits.h"
#include "core/decode/weft-decoder-private.h"

/* Programs count values loosely, so this only stops what they could not see coming. */
#define MAX_VALUES (2 * WEFT_MAX_EVENT_VALUES)

static WeftDecodeStatus read_value (WeftValueReader *self, const WeftType *type, const char *name);

static WeftValue *
add_value (WeftValueReader *self, const WeftType *type, const char *name)
{
  guint index = weft_fields_add (self->fields, type, name);

  return &self->fields->values[index];
}

/* Bit `index` of a field of any width, 0 being the least significant. */
static guint
bit_of (const WeftValueReader *self, guint64 start, const WeftType *type, guint64 index)
{
  guint64 offset = type->big_endian != type->mirrored ? type->bits - 1 - index : index;

  return weft_bits_read (self->data, start + offset, 1, type->big_endian);
}

/* IEEE 754 in any width. */
static double
read_odd_real (const WeftValueReader *self, guint64 start, const WeftType *type)
{
  guint exponent_bits = MIN (type->exponent_bits, type->bits - 1);
  guint fraction_bits = type->bits - 1 - exponent_bits;
  double exponent = 0, fraction = 0, magnitude;
  double all_ones = ldexp (1, (int) exponent_bits) - 1;

  for (guint i = 0; i < exponent_bits; i++)
    exponent = exponent * 2 + bit_of (self, start, type, type->bits - 2 - i);
  for (guint i = 0; i < fraction_bits; i++)
    fraction = (fraction + bit_of (self, start, type, i)) / 2;

  if (exponent == all_ones)
    magnitude = fraction == 0 ? INFINITY : NAN;
  else
    {
      double power = MAX (exponent, 1) - floor (all_ones / 2);

      magnitude = ldexp (fraction + (exponent != 0), (int) CLAMP (power, -4096, 4096));
    }
  return bit_of (self, start, type, type->bits - 1) ? -magnitude : magnitude;
}

static double
read_real (const WeftValueReader *self, guint64 start, const WeftType *type)
{
  union
  {
    guint64 bits64;
    double binary64;
    guint32 bits32;
    float binary32;
  } pun;

  if (!type->mirrored && type->bits == 64 && type->exponent_bits == 11)
    {
      pun.bits64 = weft_bits_read (self->data, start, 64, type->big_endian);
      return pun.binary64;
    }
  if (!type->mirrored && type->bits == 32 && type->exponent_bits == 8)
    {
      pun.bits32 = weft_bits_read (self->data, start, 32, type->big_endian);
      return pun.binary32;
    }
  return read_odd_real (self, start, type);
}

static void
read_wide (WeftValueReader *self, guint64 start, WeftValue *value)
{
  const WeftType *type = value->type;
  gsize length = ((gsize) type->bits + 7) / 8;
  guint8 *bytes = weft_fields_allocate (self->fields, length);
  gboolean any = FALSE;

  for (guint64 i = 0; i < type->bits; i++)
    if (bit_of (self, start, type, i))
      {
        bytes[length - 1 - i / 8] |= 1 << i % 8;
        any = TRUE;
      }
  if (type->kind == WEFT_TYPE_BOOLEAN)
    value->u = any;
  else
    {
      value->bytes = bytes;
      value->length = length;
    }
}

static void
note_roles (WeftPacketInfo *info, const WeftType *type, guint64 value, guint bits)
{
  info->roles |= type->roles;
  for (guint role = 0; role < WEFT_N_ROLES; role++)
    if (type->roles & WEFT_ROLE_BIT (role))
      {
        info->value[role] = value;
        info->bits[role] = bits;
      }
}

static WeftDecodeStatus
read_scalar (WeftValueReader *self, const WeftType *type, const char *name)
{
  guint64 start = type->unit_bits != 0 ? weft_bits_fit_unit (self->position, type) : self->position;
  guint bits = type->bits;
  WeftValue *value;

  if (G_UNLIKELY (bits == 0))
    {
      guint64 number;
      WeftDecodeStatus status;

      self->position = weft_bits_align (start, 8);
      status = weft_bits_read_leb128 (self->data, &self->position, self->limit, type->is_signed,
                                      &number, &bits);
      if (status != WEFT_DECODE_OK)
        return status;
      value = add_value (self, type, name);
      value->u = number;
    }
  else
    {
      if ((self->position = start + bits) > self->limit)
        return WEFT_DECODE_SHORT;

      value = add_value (self, type, name);
      if (type->kind == WEFT_TYPE_REAL)
        value->real = read_real (self, start, type);
      else if (G_LIKELY (bits <= 64))
        value->u = weft_bits_read_integer (self->data, start, type);
      else
        read_wide (self, start, value);
    }

  if (bits <= 64)
    {
      self->registers[type->reg] = value->u;
      if (G_UNLIKELY (self->info != NULL) && type->roles != 0)
        note_roles (self->info, type, value->u, bits);
    }
  return WEFT_DECODE_OK;
}

static void
convert_to_utf8 (WeftValueReader *self, WeftValue *value)
{
  WeftEncoding encoding = value->type->encoding;
  guint unit = weft_encoding_unit_bytes (encoding);
  gboolean big_endian = encoding == WEFT_ENCODING_UTF16BE || encoding == WEFT_ENCODING_UTF32BE;
  char *text = (char *) weft_fields_allocate (self->fields, value->length * 2);
  gsize length = 0;

  for (gsize i = 0; i + unit <= value->length; i += unit)
    {
      gunichar code = weft_bits_read (value->bytes, i * 8, unit * 8, big_endian);

      if (unit == 2 && (code & 0xfc00) == 0xd800 && i + 4 <= value->length)
        {
          gunichar low = weft_bits_read (value->bytes, (i + 2) * 8, 16, big_endian);

          if ((low & 0xfc00) == 0xdc00)
            {
              code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
              i += 2;
            }
        }
      length += g_unichar_to_utf8 (g_unichar_validate (code) ? code : 0xfffd, text + length);
    }
  value->bytes = (const guint8 *) text;
  value->length = length;
}

static guint64
length_of (const WeftValueReader *self, const WeftType *type)
{
  return type->source != NULL ? self->registers[type->source->reg] : type->length;
}

static WeftDecodeStatus
read_bytes (WeftValueReader *self, const WeftType *type, const char *name)
{
  guint unit = weft_encoding_unit_bytes (type->encoding);
  guint64 start = weft_bits_align (self->position, 8);
  const guint8 *bytes = self->data + start / 8;
  guint64 length;
  WeftValue *value;

  if (start > self->limit)
    return WEFT_DECODE_SHORT;

  if (type->kind == WEFT_TYPE_STRING)
    length = weft_bits_find_terminator (bytes, (self->limit - start) / 8, unit) + unit;
  else
    length = length_of (self, type);
  if ((self->position = start + weft_bits_multiply (length, 8)) > self->limit)
    return WEFT_DECODE_SHORT;

  value = add_value (self, type, name);
  value->bytes = bytes;
  value->length =
      type->kind == WEFT_TYPE_BLOB ? length : weft_bits_find_terminator (bytes, length, unit);
  if (unit > 1 && type->kind != WEFT_TYPE_BLOB)
    convert_to_utf8 (self, value);
  return WEFT_DECODE_OK;
}

/* Reads a child of the container at `parent`, which stays a whole tree even if that fails. */
static WeftDecodeStatus
read_child (WeftValueReader *self, guint parent, const WeftType *type, const char *name)
{
  guint before = self->fields->n_values;
  WeftDecodeStatus status =
      before < MAX_VALUES ? read_value (self, type, name) : WEFT_DECODE_TOO_LARGE;
  WeftValue *container = &self->fields->values[parent];

  container->n_children += self->fields->n_values > before;
  container->span = self->fields->n_values - parent;
  return status;
}

/* Reads a field that is not shown. */
static WeftDecodeStatus
read_hidden (WeftValueReader *self, const WeftType *type)
{
  guint before = self->fields->n_values;
  WeftDecodeStatus status = read_value (self, type, NULL);

  self->fields->n_values = before;
  return status;
}

/* Most fields are such integers, and need none of read_value()'s questions. FALSE leaves it to
 * that. */
static inline gboolean
read_plain_member (WeftValueReader *self, guint parent, const WeftMember *member)
{
  const WeftType *type = member->type;
  WeftFields *fields = self->fields;
  guint64 start = weft_bits_align (self->position, type->align);
  guint index = fields->n_values;
  guint64 number;

  if (type->kind != WEFT_TYPE_INTEGER || type->bits - 1 >= 64 || type->unit_bits != 0
      || type->prefix != NULL || member->name == NULL || self->info != NULL
      || index >= MIN (fields->capacity, MAX_VALUES) || start + type->bits > self->limit)
    return FALSE;

  self->position = start + type->bits;
  self->registers[type->reg] = number = weft_bits_read_integer (self->data, start, type);
  fields->values[index] = (WeftValue){ type, member->name, .span = 1, .u = number };
  fields->n_values = index + 1;
  fields->values[parent].n_children++;
  fields->values[parent].span = index + 1 - parent;
  return TRUE;
}

static WeftDecodeStatus
read_members (WeftValueReader *self, guint parent, const WeftType *type)
{
  WeftDecodeStatus status = WEFT_DECODE_OK;

  for (guint i = 0; i < weft_type_n_members (type) && status == WEFT_DECODE_OK; i++)
    {
      const WeftMember *member = weft_type_member (type, i);

      if (read_plain_member (self, parent, member))
        continue;
      status = member->name != NULL ? read_child (self, parent, member->type, member->name)
                                    : read_hidden (self, member->type);
    }
  return status;
}

static WeftDecodeStatus
read_array (WeftValueReader *self, const WeftType *type, const char *name)
{
  guint parent = weft_fields_add (self->fields, type, name);
  WeftDecodeStatus status = WEFT_DECODE_OK;

  for (guint64 left = length_of (self, type); left > 0 && status == WEFT_DECODE_OK; left--)
    status = read_child (self, parent, type->element, NULL);
  return status;
}

static WeftDecodeStatus
read_option (WeftValueReader *self, const WeftType *type, const char *name)
{
  int chosen = weft_type_select (type, length_of (self, type));

  if (chosen >= 0)
    return read_value (self, weft_type_member (type, chosen)->type, name);
  if (type->kind != WEFT_TYPE_OPTIONAL)
    return WEFT_DECODE_BAD_SELECTOR;

  weft_fields_add (self->fields, type, name);
  return WEFT_DECODE_OK;
}

static void
note_uuid (WeftPacketInfo *info, const WeftValue *value)
{
  if (value->type->kind == WEFT_TYPE_ARRAY && value->n_children == sizeof info->uuid
      && value->span == sizeof info->uuid + 1)
    for (guint i = 0; i < sizeof info->uuid; i++)
      info->uuid[i] = value[1 + i].u;
  else if (value->type->kind == WEFT_TYPE_BLOB && value->length == sizeof info->uuid)
    memcpy (info->uuid, value->bytes, sizeof info->uuid);
  else
    return;
  info->roles |= WEFT_ROLE_BIT (WEFT_ROLE_UUID);
}

static WeftDecodeStatus
read_value (WeftValueReader *self, const WeftType *type, const char *name)
{
  guint index = self->fields->n_values;
  WeftDecodeStatus status = WEFT_DECODE_OK;

  if ((self->position = weft_bits_align (self->position, type->align)) > self->limit)
    return WEFT_DECODE_SHORT;
  if (G_UNLIKELY (type->prefix != NULL)
      && (status = read_hidden (self, type->prefix)) != WEFT_DECODE_OK)
    return status;

  switch (type->kind)
    {
    case WEFT_TYPE_INTEGER:
    case WEFT_TYPE_BOOLEAN:
    case WEFT_TYPE_REAL:
      return read_scalar (self, type, name);
    case WEFT_TYPE_STRUCT:
      return read_members (self, weft_fields_add (self->fields, type, name), type);
    case WEFT_TYPE_VARIANT:
    case WEFT_TYPE_OPTIONAL:
      return read_option (self, type, name);
    case WEFT_TYPE_STRING:
    case WEFT_TYPE_TEXT:
    case WEFT_TYPE_BLOB:
      status = read_bytes (self, type, name);
      break;
    case WEFT_TYPE_ARRAY:
      status = read_array (self, type, name);
      break;
    }
  if (G_UNLIKELY (self->info != NULL) && status == WEFT_DECODE_OK
      && (type->roles & WEFT_ROLE_BIT (WEFT_ROLE_UUID)))
    note_uuid (self->info, &self->fields->values[index]);
  return status;
}

WeftDecodeStatus
weft_value_reader_add_root (WeftValueReader *self, const WeftType *first, const WeftType *second)
{
  static const WeftType root_type = { .kind = WEFT_TYPE_STRUCT, .align = 1 };
  const WeftType *scopes[] = { first, second };
  guint root = weft_fields_add (self->fields, &root_type, NULL);
  WeftDecodeStatus status = WEFT_DECODE_OK;

  for (guint i = 0; i < G_N_ELEMENTS (scopes) && status == WEFT_DECODE_OK; i++)
    {
      if (scopes[i] == NULL)
        continue;
      if ((self->position = weft_bits_align (self->position, scopes[i]->align)) > self->limit)
        return WEFT_DECODE_SHORT;
      status = read_members (self, root, scopes[i]);
    }
  return status;
}
