/* The kernel's ring buffer as a file holds it: chunks of pages, and pages of records. */
#include "core/formats/ftrace/weft-dat.h"

#include <zlib.h>
#include <zstd.h>

#include "core/base/weft-limits.h"

#define CHUNK_HEADER_BYTES 8

/* In a page's second word, with its length. */
#define MISSED_EVENTS (1u << 31)
#define MISSED_STORED (1u << 30)
#define LENGTH_MASK ((1u << 27) - 1)

/* A record starts with 5 bits that are its length in words, or one of these; and 27 of time. */
enum
{
  TYPE_LONG = 0,
  TYPE_PADDING = 29,
  TYPE_TIME_EXTEND = 30,
  TYPE_TIME_STAMP = 31,
};
#define DELTA_BITS 27
#define ABSOLUTE_MASK ((G_GUINT64_CONSTANT (1) << (32 + DELTA_BITS)) - 1)

gboolean
weft_dat_read_chunk (WeftTracefsInput *input, WeftDatCompression compression, GByteArray *out)
{
  gsize stored_size = weft_tracefs_input_read_number (input, 4);
  gsize size = weft_tracefs_input_read_number (input, 4);
  g_autofree char *stored = weft_tracefs_input_read_block (input, stored_size);
  uLongf length = size;

  input->failed |= stored_size == 0 || size > WEFT_MAX_EXPANDED_PACKET_BYTES;
  g_byte_array_set_size (out, input->failed ? 0 : size);
  if (input->failed)
    return FALSE;
  if (compression == WEFT_DAT_ZSTD)
    return ZSTD_decompress (out->data, size, stored, stored_size) == size;
  return uncompress (out->data, &length, (const Bytef *) stored, stored_size) == Z_OK
         && length == size;
}

static WeftTracefsInput
input_at (const WeftDatBuffer *buffer, guint64 offset)
{
  return (WeftTracefsInput){ buffer->dat->file, NULL, offset, buffer->end,
                             buffer->dat->events->big_endian };
}

/* Leaves the block empty if it cannot be read. */
static void
load_block (WeftDatReader *self)
{
  const WeftDatBuffer *buffer = self->buffer;
  WeftTracefsInput input = input_at (buffer, self->position.offset);
  guint length = MAX (self->read_bytes / buffer->page_size, 1) * buffer->page_size;

  if (self->block == NULL)
    self->block = g_byte_array_new ();
  if (buffer->compression == WEFT_DAT_PLAIN)
    {
      g_byte_array_set_size (self->block, MIN (length, buffer->end - input.offset));
      if (!weft_tracefs_input_read (&input, self->block->data, self->block->len))
        g_byte_array_set_size (self->block, 0);
    }
  else if (!weft_dat_read_chunk (&input, buffer->compression, self->block))
    g_byte_array_set_size (self->block, 0);
  self->block_offset = self->position.offset;
  self->block_end = input.failed ? buffer->end : input.offset;
}

/* `size` is less than a page's only where the file is cut short. */
static void
open_page (WeftDatPage *page, const WeftDatBuffer *buffer, const guint8 *bytes, gsize size)
{
  guint word = buffer->dat->events->long_size, header = 8 + word;
  guint commit, length;

  if (size < header)
    return;

  page->big_endian = buffer->dat->events->big_endian;
  page->stamp = weft_tracefs_number (bytes, 8, page->big_endian);
  commit = weft_tracefs_number (bytes + 8, word, page->big_endian);
  length = commit & LENGTH_MASK;
  page->is_damaged = length > buffer->page_size - header || (page->stamp == 0 && commit == 0);
  if (page->is_damaged)
    return;

  page->next = bytes + header;
  page->end = bytes + MIN (header + length, size);
  page->follows_loss = (commit & MISSED_EVENTS) != 0;
  if ((commit & MISSED_STORED) && header + length + word <= size)
    page->n_lost = weft_tracefs_number (page->end, word, page->big_endian);
}

gboolean
weft_dat_reader_next (WeftDatReader *self, WeftDatPage *page)
{
  const WeftDatBuffer *buffer = self->buffer;
  WeftDatPosition *position = &self->position;
  gsize at, size;

  if (position->offset + CHUNK_HEADER_BYTES >= buffer->end)
    return FALSE;
  if (position->offset >= self->block_end)
    load_block (self);

  *page = (WeftDatPage){ *position, .is_damaged = TRUE };
  at = MIN (position->offset - self->block_offset + position->at, self->block->len);
  size = MIN (buffer->page_size, self->block->len - at);
  if (size > 0)
    open_page (page, buffer, self->block->data + at, size);

  if (at + size == self->block->len)
    *position = (WeftDatPosition){ self->block_end, 0 };
  else if (buffer->compression == WEFT_DAT_PLAIN)
    position->offset += size;
  else
    position->at += size;
  return TRUE;
}

guint64
weft_dat_reader_skip (WeftDatReader *self, guint64 bytes)
{
  const WeftDatBuffer *buffer = self->buffer;
  guint64 skipped = 0;

  while (skipped < bytes)
    {
      WeftTracefsInput input = input_at (buffer, self->position.offset);
      guint64 stored_size = buffer->page_size, size = buffer->page_size;

      if (buffer->compression != WEFT_DAT_PLAIN)
        {
          stored_size = weft_tracefs_input_read_number (&input, 4);
          size = weft_tracefs_input_read_number (&input, 4);
        }
      if (input.failed || size <= self->position.at || size > WEFT_MAX_EXPANDED_PACKET_BYTES
          || input.offset + stored_size + CHUNK_HEADER_BYTES >= buffer->end)
        break;
      skipped += size - self->position.at;
      self->position = (WeftDatPosition){ input.offset + stored_size, 0 };
    }
  return skipped;
}

void
weft_dat_reader_clear (WeftDatReader *self)
{
  g_clear_pointer (&self->block, g_byte_array_unref);
}

gboolean
weft_dat_page_next (WeftDatPage *self)
{
  while (self->end - self->next >= 8)
    {
      guint32 head = weft_tracefs_number (self->next, 4, self->big_endian);
      guint64 word = weft_tracefs_number (self->next + 4, 4, self->big_endian);
      guint type = self->big_endian ? head >> DELTA_BITS : head & 31;
      guint64 delta = self->big_endian ? head & ((1u << DELTA_BITS) - 1) : head >> 5;
      guint64 length = type * 4; /* after the head */

      if (type == TYPE_PADDING && delta == 0)
        return FALSE;
      if (type == TYPE_LONG || type == TYPE_PADDING)
        length = (word + 3) / 4 * 4;
      else if (type > TYPE_PADDING)
        {
          length = 4;
          delta |= word << DELTA_BITS;
        }
      if (length > (gsize) (self->end - self->next - 4) || (type == TYPE_LONG && length < 8))
        {
          self->is_damaged = TRUE;
          return FALSE;
        }

      self->stamp =
          type == TYPE_TIME_STAMP ? (self->stamp & ~ABSOLUTE_MASK) | delta : self->stamp + delta;
      self->record = self->next + (type == TYPE_LONG ? 8 : 4);
      self->next += 4 + length;
      self->size = self->next - self->record;
      if (type < TYPE_PADDING)
        return TRUE;
    }
  return FALSE;
}
