#include "core/base/weft-pack.h"

#include <string.h>
#include <xxhash.h>

#include "core/base/weft-time.h"

guint32
weft_checksum (const guint8 *bytes, gsize length)
{
  return XXH3_64bits (bytes, length);
}

void
weft_pack_number (GByteArray *out, guint64 value)
{
  guint8 bytes[WEFT_MAX_VARINT_BYTES];

  g_byte_array_append (out, bytes, weft_varint_put (bytes, value) - bytes);
}

void
weft_pack_after (GByteArray *out, gint64 value, gint64 base)
{
  weft_pack_number (out, (guint64) value - (guint64) base);
}

void
weft_pack_string (GByteArray *out, const char *text)
{
  g_byte_array_append (out, (const guint8 *) text, strlen (text) + 1);
}

guint64
weft_unpack_number (WeftUnpacker *self)
{
  guint64 value = 0;

  if (!self->failed)
    self->next = weft_varint_get (self->next, &value);
  self->failed |= self->next > self->end;
  return self->failed ? 0 : value;
}

guint64
weft_unpack_below (WeftUnpacker *self, guint64 limit)
{
  guint64 value = weft_unpack_number (self);

  self->failed |= value >= limit;
  return self->failed ? 0 : value;
}

guint
weft_unpack_count (WeftUnpacker *self)
{
  return weft_unpack_below (self, self->failed ? 0 : MIN (self->end - self->next, G_MAXINT));
}

gint64
weft_unpack_after (WeftUnpacker *self, gint64 base)
{
  return (gint64) ((guint64) base + weft_unpack_number (self));
}

gint64
weft_unpack_time (WeftUnpacker *self, gint64 base)
{
  WeftTime time = weft_unpack_after (self, base);

  self->failed |= time < WEFT_TIME_MIN || time > WEFT_TIME_MAX;
  return self->failed ? 0 : time;
}

const char *
weft_unpack_string (WeftUnpacker *self)
{
  const char *text = (const char *) self->next;
  const guint8 *terminator = self->failed ? NULL : memchr (text, 0, self->end - self->next);

  if (terminator == NULL)
    {
      self->failed = TRUE;
      return "";
    }
  self->next = terminator + 1;
  return text;
}
