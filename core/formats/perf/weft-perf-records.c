#include "core/formats/perf/weft-perf-records.h"

#include <zstd.h>

/* Leaves room for the types that are yet to be invented. */
#define MAX_TYPE 127
/* So many sound headers in a row end a damaged part. */
#define HEADERS_TO_TRUST 3
#define LOOKAHEAD_BYTES ((gsize) HEADERS_TO_TRUST * G_MAXUINT16)
#define WINDOW_BYTES (2 * LOOKAHEAD_BYTES)

/* The next bytes of the file, or of what its compressed records expand to. */
typedef struct
{
  guint8 *buffer;
  WeftPerfBytes bytes;
  gboolean is_last; /* nothing follows them */
  guint64 n_junk;   /* skipped just before them, and not reported yet */
} Window;

struct _WeftPerfRecords
{
  WeftFile *file;
  guint64 offset; /* of the end of `stored` */
  guint64 end;
  Window stored;
  Window expanded;

  /* All compressed records are pieces of one stream, cut anywhere. */
  ZSTD_DCtx *zstd;
  ZSTD_inBuffer compressed;
  guint64 compressed_offset;
  gboolean may_expand;
};

WeftPerfRecords *
weft_perf_records_new (WeftFile *file, guint64 offset, guint64 end, gboolean big_endian)
{
  WeftPerfRecords *self = g_new0 (WeftPerfRecords, 1);

  self->file = file;
  self->offset = offset;
  self->end = MAX (offset, end);
  self->stored.bytes.next = self->stored.buffer = g_malloc (WINDOW_BYTES);
  self->expanded.bytes.next = self->expanded.buffer = g_malloc (WINDOW_BYTES);
  self->stored.bytes.big_endian = self->expanded.bytes.big_endian = big_endian;
  self->zstd = ZSTD_createDCtx ();
  return self;
}

void
weft_perf_records_free (WeftPerfRecords *self)
{
  ZSTD_freeDCtx (self->zstd);
  g_free (self->stored.buffer);
  g_free (self->expanded.buffer);
  g_free (self);
}

/* FALSE if no record has such a header. Sets `bytes->failed` if they end within the record. */
static inline gboolean
take_record (WeftPerfBytes *bytes, WeftPerfRecord *record)
{
  record->type = weft_perf_take_uint (bytes, 4);
  record->misc = weft_perf_take_uint (bytes, 2);
  record->size = weft_perf_take_uint (bytes, 2);
  if (bytes->failed)
    return TRUE;
  if (record->type == 0 || record->type > MAX_TYPE || record->size < WEFT_PERF_RECORD_HEADER_BYTES
      || (record->type < WEFT_PERF_RECORD_ATTR && record->size % 8 != 0))
    return FALSE;

  record->body = weft_perf_take_part (bytes, record->size - WEFT_PERF_RECORD_HEADER_BYTES, 1);
  return TRUE;
}

static gboolean
starts_with_records (WeftPerfBytes bytes)
{
  WeftPerfRecord record;

  for (guint i = 0; i < HEADERS_TO_TRUST && bytes.left > 0; i++)
    if (!take_record (&bytes, &record) || bytes.failed)
      return FALSE;
  return TRUE;
}

static WeftPerfFound
skip_junk (Window *self, WeftPerfRecord *record)
{
  for (; self->is_last || self->bytes.left >= LOOKAHEAD_BYTES; self->n_junk++)
    {
      if (self->n_junk > 0 && starts_with_records (self->bytes))
        {
          record->size = self->n_junk;
          self->n_junk = 0;
          return WEFT_PERF_FOUND_JUNK;
        }
      weft_perf_take (&self->bytes, 1, 1);
    }
  return WEFT_PERF_FOUND_END;
}

/* Gives WEFT_PERF_FOUND_END if the window needs more bytes. */
static inline WeftPerfFound
window_next (Window *self, WeftPerfRecord *record)
{
  WeftPerfBytes rest = self->bytes;

  if (self->n_junk > 0 || !take_record (&rest, record))
    return skip_junk (self, record);
  if (!rest.failed)
    {
      self->bytes = rest;
      return WEFT_PERF_FOUND_RECORD;
    }
  if (!self->is_last || self->bytes.left == 0)
    return WEFT_PERF_FOUND_END;

  record->size = self->bytes.left;
  self->bytes.left = 0;
  return WEFT_PERF_FOUND_CUT;
}

/* Returns where further bytes go. */
static guint8 *
window_rewind (Window *self)
{
  self->bytes.next = memmove (self->buffer, self->bytes.next, self->bytes.left);
  return self->buffer + self->bytes.left;
}

static void
read_more (WeftPerfRecords *self)
{
  Window *window = &self->stored;
  gsize wanted = MIN (WINDOW_BYTES - window->bytes.left, self->end - self->offset);
  gsize got = weft_file_read (self->file, self->offset, window_rewind (window), wanted);

  self->offset += got;
  window->bytes.left += got;
  window->is_last = got < wanted || self->offset == self->end;
}

static gboolean
expand_more (WeftPerfRecords *self)
{
  Window *window = &self->expanded;
  ZSTD_outBuffer out = { window_rewind (window), WINDOW_BYTES - window->bytes.left };

  if (ZSTD_isError (ZSTD_decompressStream (self->zstd, &out, &self->compressed)))
    {
      ZSTD_DCtx_reset (self->zstd, ZSTD_reset_session_only);
      window->bytes.left = 0;
      self->may_expand = FALSE;
      return FALSE;
    }
  window->bytes.left += out.pos;
  self->may_expand = self->compressed.pos < self->compressed.size || out.pos == out.size;
  return TRUE;
}

static void
start_expanding (WeftPerfRecords *self, const WeftPerfRecord *record)
{
  WeftPerfBytes body = record->body;

  if (record->type == WEFT_PERF_RECORD_COMPRESSED_PADDED)
    body = weft_perf_take_part (&body, weft_perf_take_uint (&body, 8), 1);
  self->compressed = (ZSTD_inBuffer){ body.next, body.left };
  self->compressed_offset = record->offset;
  self->may_expand = TRUE;
}

/* Two types of record are followed by data that their size leaves out. */
static void
skip_attachment (WeftPerfRecords *self, const WeftPerfRecord *record)
{
  WeftPerfBytes body = record->body;
  guint64 size = weft_perf_take_uint (&body, record->type == WEFT_PERF_RECORD_AUXTRACE ? 8 : 4);
  gsize at_hand = MIN (size, self->stored.bytes.left);

  weft_perf_take (&self->stored.bytes, at_hand, 1);
  self->offset += MIN (size - at_hand, self->end - self->offset);
}

static WeftPerfFound
next_stored (WeftPerfRecords *self, WeftPerfRecord *record)
{
  WeftPerfFound found;

  while ((found = window_next (&self->stored, record)) == WEFT_PERF_FOUND_END)
    {
      if (self->stored.is_last)
        return found;
      read_more (self);
    }
  record->offset = self->offset - self->stored.bytes.left - record->size;
  if (found == WEFT_PERF_FOUND_RECORD
      && (record->type == WEFT_PERF_RECORD_TRACING_DATA
          || record->type == WEFT_PERF_RECORD_AUXTRACE))
    skip_attachment (self, record);
  return found;
}

WeftPerfFound
weft_perf_records_next (WeftPerfRecords *self, WeftPerfRecord *record)
{
  for (;;)
    {
      WeftPerfFound found = window_next (&self->expanded, record);

      record->offset = self->compressed_offset;
      if (found != WEFT_PERF_FOUND_END || self->expanded.is_last)
        return found;

      if (self->may_expand)
        {
          record->size = self->compressed.size - self->compressed.pos;
          if (!expand_more (self))
            return WEFT_PERF_FOUND_BAD_COMPRESSION;
        }
      else if ((found = next_stored (self, record)) == WEFT_PERF_FOUND_END)
        self->expanded.is_last = TRUE;
      else if (found == WEFT_PERF_FOUND_RECORD
               && (record->type == WEFT_PERF_RECORD_COMPRESSED
                   || record->type == WEFT_PERF_RECORD_COMPRESSED_PADDED))
        start_expanding (self, record);
      else
        return found;
    }
}
