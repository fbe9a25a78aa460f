#include "core/formats/tracefs/weft-tracefs-input.h"

#include "core/base/weft-limits.h"

#define MAX_STRING_BYTES 4096

static gboolean
has_room (WeftTracefsInput *self, guint64 size)
{
  self->failed |= self->offset > self->end || size > self->end - self->offset;
  return !self->failed;
}

gboolean
weft_tracefs_input_read (WeftTracefsInput *self, void *buffer, gsize size)
{
  g_return_val_if_fail (self != NULL, FALSE);

  if (!has_room (self, size))
    return FALSE;

  if (self->file != NULL)
    self->failed = weft_file_read (self->file, self->offset, buffer, size) < size;
  else if (size > 0)
    memcpy (buffer, self->bytes + self->offset, size);
  self->offset += self->failed ? 0 : size;
  return !self->failed;
}

guint64
weft_tracefs_input_read_number (WeftTracefsInput *self, guint size)
{
  guint8 bytes[8];

  g_return_val_if_fail (size >= 1 && size <= sizeof bytes, 0);

  return weft_tracefs_input_read (self, bytes, size)
             ? weft_tracefs_number (bytes, size, self->big_endian)
             : 0;
}

char *
weft_tracefs_input_read_string (WeftTracefsInput *self)
{
  GString *text = g_string_new (NULL);
  char letter;

  while (weft_tracefs_input_read (self, &letter, 1) && letter != '\0')
    self->failed = g_string_append_c (text, letter)->len > MAX_STRING_BYTES;
  return g_string_free (text, FALSE);
}

char *
weft_tracefs_input_read_block (WeftTracefsInput *self, guint64 size)
{
  char *block;

  g_return_val_if_fail (self != NULL, NULL);

  self->failed |= size > WEFT_MAX_METADATA_BYTES;
  if (!has_room (self, size))
    return g_strdup ("");

  block = g_malloc (size + 1);
  block[weft_tracefs_input_read (self, block, size) ? size : 0] = '\0';
  return block;
}
