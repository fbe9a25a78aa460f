/* Takes numbers from a piece of a perf.data, in the byte order of the machine that wrote it. */
#pragma once

#include <glib.h>

/* Once something is missing, `failed` is set, and all that is taken is 0 or NULL. */
typedef struct
{
  const guint8 *next;
  gsize left;
  gboolean big_endian;
  gboolean failed;
} WeftPerfBytes;

static inline const guint8 *
weft_perf_take (WeftPerfBytes *self, guint64 count, gsize size)
{
  const guint8 *start = self->next;

  if (self->failed || count > self->left || count * size > self->left)
    {
      self->failed = TRUE;
      return NULL;
    }
  self->next += count * size;
  self->left -= count * size;
  return start;
}

static inline WeftPerfBytes
weft_perf_take_part (WeftPerfBytes *self, guint64 count, gsize size)
{
  const guint8 *start = weft_perf_take (self, count, size);

  return (WeftPerfBytes){ start, self->failed ? 0 : count * size, self->big_endian, self->failed };
}

/* An unsigned integer of 2, 4 or 8 bytes. */
G_ALWAYS_INLINE static inline guint64
weft_perf_take_uint (WeftPerfBytes *self, gsize size)
{
  const guint8 *bytes = weft_perf_take (self, 1, size);
  guint64 value = 0;

  if (bytes != NULL)
    memcpy (&value, bytes, size);
  return self->big_endian ? GUINT64_FROM_BE (value) >> (64 - 8 * size) : GUINT64_FROM_LE (value);
}
