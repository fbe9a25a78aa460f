/* The compact form in which numbers and strings are kept in the cache. */
#pragma once

#include <glib.h>
#include <string.h>

/* These two may touch this many bytes, however short the number is. */
#define WEFT_MAX_VARINT_BYTES 9

/* A number takes seven bits a byte, as in LEB128. But its first bits tell its length, so that it is
 * one load or store, and not a loop whose end the processor must guess. */
static inline guint8 *
weft_varint_put (guint8 *out, guint64 value)
{
  guint length = (70 - __builtin_clzll (value | 1)) / 7;

  if (G_UNLIKELY (length > 8))
    {
      *out++ = 0;
      length = 8;
    }
  else
    value = (value << 1 | 1) << (length - 1);
  value = GUINT64_TO_LE (value);
  memcpy (out, &value, sizeof value);
  return out + length;
}

static inline const guint8 *
weft_varint_get (const guint8 *in, guint64 *value)
{
  guint64 word;
  guint length;

  if (G_UNLIKELY (*in == 0))
    {
      memcpy (&word, in + 1, sizeof word);
      *value = GUINT64_FROM_LE (word);
      return in + WEFT_MAX_VARINT_BYTES;
    }
  memcpy (&word, in, sizeof word);
  length = __builtin_ctz (*in) + 1;
  *value = GUINT64_FROM_LE (word) << (64 - 8 * length) >> (64 - 7 * length);
  return in + length;
}

/* Catches damage; it is no defence against forgery. */
guint32 weft_checksum (const guint8 *bytes, gsize length);

void weft_pack_number (GByteArray *out, guint64 value);
/* Short when `value` is a little more than `base`. */
void weft_pack_after (GByteArray *out, gint64 value, gint64 base);
void weft_pack_string (GByteArray *out, const char *text);

/* Reads what was packed. Once anything is amiss, `failed` is set and all values are 0 or "". The
 * buffer must have WEFT_MAX_VARINT_BYTES of room after `end`. */
typedef struct
{
  const guint8 *next;
  const guint8 *end;
  gboolean failed;
} WeftUnpacker;

guint64 weft_unpack_number (WeftUnpacker *self);
guint64 weft_unpack_below (WeftUnpacker *self, guint64 limit);
/* The number of items that follow, each of at least a byte. */
guint weft_unpack_count (WeftUnpacker *self);
gint64 weft_unpack_after (WeftUnpacker *self, gint64 base);
/* Like weft_unpack_after(), for a value that must be a valid time. */
gint64 weft_unpack_time (WeftUnpacker *self, gint64 base);
/* Points into the buffer. */
const char *weft_unpack_string (WeftUnpacker *self);
