/* The compact form in which numbers and strings are kept in the cache. */
#pragma once

#include <glib.h>

#define WEFT_MAX_VARINT_BYTES 10

static inline guint8 *
weft_varint_put (guint8 *out, guint64 value)
{
  for (; value >= 0x80; value >>= 7)
    *out++ = value | 0x80;
  *out++ = value;
  return out;
}

/* Reads at most WEFT_MAX_VARINT_BYTES, whatever they hold. */
static inline const guint8 *
weft_varint_get (const guint8 *in, guint64 *value)
{
  *value = *in & 0x7f;
  for (guint shift = 7; (*in++ & 0x80) && shift < 64; shift += 7)
    *value |= (guint64) (*in & 0x7f) << shift;
  return in;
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
