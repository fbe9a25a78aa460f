/* Reads values at any bit position. Private to the decoder. */
#pragma once

#include <string.h>

#include "core/decode/weft-decoder.h"

/* Every buffer has this many bytes after its data, so that a read needs no care near the end. */
#define WEFT_BITS_SLACK 16
/* No position or size exceeds this, so that adding an alignment and a size cannot overflow. */
#define WEFT_BITS_MAX (G_GUINT64_CONSTANT (1) << 60)

static inline guint64
weft_bits_align (guint64 position, guint64 align)
{
  return (position + align - 1) & ~(align - 1);
}

/* `bits` is from 1 to 64. */
static inline guint64
weft_bits_mask (guint bits)
{
  return G_MAXUINT64 >> (64 - bits);
}

static inline guint64
weft_bits_multiply (guint64 a, guint64 b)
{
  guint64 product;

  return g_uint64_checked_mul (&product, a, b) ? MIN (product, WEFT_BITS_MAX) : WEFT_BITS_MAX;
}

static inline guint64
weft_bits_read (const guint8 *data, guint64 position, guint bits, gboolean big_endian)
{
  const guint8 *first = data + position / 8;
  guint shift = position % 8;
  guint64 word;

  memcpy (&word, first, sizeof word);
  if (big_endian)
    {
      word = GUINT64_FROM_BE (word) << shift;
      if (G_UNLIKELY (shift + bits > 64))
        word |= first[8] >> (8 - shift);
      return word >> (64 - bits);
    }
  word = GUINT64_FROM_LE (word) >> shift;
  if (G_UNLIKELY (shift + bits > 64))
    word |= (guint64) first[8] << (64 - shift);
  return word & weft_bits_mask (bits);
}

static inline guint64
weft_bits_mirror (guint64 value, guint bits)
{
  guint64 mirrored = 0;

  for (guint i = 0; i < bits; i++)
    mirrored = mirrored << 1 | (value >> i & 1);
  return mirrored;
}

/* A fixed-length integer or boolean of up to 64 bits, sign-extended. */
static inline guint64
weft_bits_read_integer (const guint8 *data, guint64 position, const WeftType *type)
{
  guint64 value = weft_bits_read (data, position, type->bits, type->big_endian);

  if (G_UNLIKELY (type->mirrored))
    value = weft_bits_mirror (value, type->bits);
  if (G_UNLIKELY (type->kind == WEFT_TYPE_BOOLEAN))
    return value != 0;
  if (type->is_signed)
    return (guint64) ((gint64) (value << (64 - type->bits)) >> (64 - type->bits));
  return value;
}

/* Where a C bit-field starts. */
static inline guint64
weft_bits_fit_unit (guint64 position, const WeftType *type)
{
  guint64 used = position % type->unit_bits;

  return used > 0 && used + type->bits > type->unit_bits ? position - used + type->unit_bits
                                                         : position;
}

static inline guint
weft_encoding_unit_bytes (WeftEncoding encoding)
{
  return encoding == WEFT_ENCODING_UTF8 ? 1 : encoding <= WEFT_ENCODING_UTF16BE ? 2 : 4;
}

/* The bytes before the first zero code unit; `length` if there is none. */
static inline gsize
weft_bits_find_terminator (const guint8 *bytes, gsize length, guint unit)
{
  static const guint8 zero[4];

  if (G_LIKELY (unit == 1))
    return strnlen ((const char *) bytes, length);

  for (gsize i = 0; i + unit <= length; i += unit)
    if (memcmp (bytes + i, zero, unit) == 0)
      return i;
  return length;
}

/* Moves `position`, which is on a byte, past a LEB128 integer. */
static inline WeftDecodeStatus
weft_bits_read_leb128 (const guint8 *data,
                       guint64 *position,
                       guint64 limit,
                       gboolean is_signed,
                       guint64 *value,
                       guint *bits)
{
  guint8 byte;

  *value = 0;
  *bits = 0;
  do
    {
      guint group;

      if ((*position += 8) > limit)
        return WEFT_DECODE_SHORT;

      byte = data[*position / 8 - 1];
      group = byte & 0x7f;
      if (*bits < 64)
        *value |= (guint64) group << *bits;
      if (*bits >= 63)
        {
          /* Only copies of the sign may follow the 64th bit. */
          guint sign = is_signed && (gint64) *value < 0 ? 0x7f : 0;

          if (*bits == 63 ? group >> 1 != sign >> 1 : group != sign)
            return WEFT_DECODE_BAD_INTEGER;
        }
      *bits = MIN (*bits + 7, 64);
    }
  while (byte & 0x80);

  if (is_signed && *bits < 64 && (byte & 0x40))
    *value |= G_MAXUINT64 << *bits;
  return WEFT_DECODE_OK;
}
