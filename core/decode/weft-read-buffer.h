/* The part of a file that a cursor holds in memory. Reading, unlike mapping, keeps resident memory
 * flat and turns a file that shrinks into a short read. Private to the decoder. */
#pragma once

#include "core/base/weft-file.h"

typedef struct
{
  WeftFile *file;
  guint64 offset; /* of bytes[0] in the file */
  gsize length;
  gsize capacity;
  guint8 *bytes;
} WeftReadBuffer;

static inline gboolean
weft_read_buffer_holds (const WeftReadBuffer *self, const WeftFile *file, guint64 offset)
{
  return self->file == file && offset >= self->offset && offset - self->offset < self->length;
}

void weft_read_buffer_load (WeftReadBuffer *self, WeftFile *file, guint64 offset, gsize length);
/* Holds bytes that are in no file. */
void weft_read_buffer_adopt (WeftReadBuffer *self, GByteArray *bytes);
void weft_read_buffer_clear (WeftReadBuffer *self);
