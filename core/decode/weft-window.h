/* The part of a file that a cursor holds in memory. Reading, unlike mapping, keeps resident memory
 * flat and turns a file that shrinks into a short read. Private to the decoder. */
#pragma once

#include "trace/weft-file.h"

typedef struct
{
  WeftFile *file;
  guint64 offset; /* of bytes[0] in the file */
  gsize length;
  gsize capacity;
  guint8 *bytes;
} WeftWindow;

static inline gboolean
weft_window_holds (const WeftWindow *self, const WeftFile *file, guint64 offset)
{
  return self->file == file && offset >= self->offset && offset - self->offset < self->length;
}

void weft_window_load (WeftWindow *self, WeftFile *file, guint64 offset, gsize length);
/* Holds bytes that are in no file. */
void weft_window_adopt (WeftWindow *self, GByteArray *bytes);
void weft_window_clear (WeftWindow *self);
