#include "core/decode/weft-read-buffer.h"

#include "core/decode/weft-bits.h"

void
weft_read_buffer_load (WeftReadBuffer *self, WeftFile *file, guint64 offset, gsize length)
{
  g_return_if_fail (self != NULL);

  if (self->file != file)
    {
      g_clear_pointer (&self->file, weft_file_unref);
      self->file = weft_file_ref (file);
    }
  if (self->bytes == NULL || self->capacity < length)
    {
      g_free (self->bytes);
      self->bytes = g_malloc (length + WEFT_BITS_SLACK);
      self->capacity = length;
    }
  self->offset = offset;
  self->length = weft_file_read (file, offset, self->bytes, length);
  memset (self->bytes + self->length, 0, WEFT_BITS_SLACK);
}

void
weft_read_buffer_adopt (WeftReadBuffer *self, GByteArray *bytes)
{
  static const guint8 slack[WEFT_BITS_SLACK];

  g_return_if_fail (self != NULL);
  g_return_if_fail (bytes != NULL);

  weft_read_buffer_clear (self);
  self->length = self->capacity = bytes->len;
  g_byte_array_append (bytes, slack, sizeof slack);
  self->bytes = g_byte_array_free (bytes, FALSE);
}

void
weft_read_buffer_clear (WeftReadBuffer *self)
{
  g_clear_pointer (&self->file, weft_file_unref);
  g_free (self->bytes);
  *self = (WeftReadBuffer){ 0 };
}
