/* Finds a row by its number from the chunks that are open at that point. Merging those few gives
 * the exact row, so that nothing is kept for each one. */
#include "core/index/weft-chunks.h"

#include "core/base/weft-bisect.h"

struct _WeftChunks
{
  GMutex mutex;
  GArray *chunks;
  GPtrArray *by_stream; /* arrays of indexes into `chunks` */
  guint64 n_rows;       /* atomic, for the main thread */
};

static const WeftChunk *
chunk_at (const WeftChunks *self, guint index)
{
  return &g_array_index (self->chunks, WeftChunk, index);
}

WeftChunks *
weft_chunks_new (void)
{
  WeftChunks *self = g_new0 (WeftChunks, 1);

  g_mutex_init (&self->mutex);
  self->chunks = g_array_new (FALSE, FALSE, sizeof (WeftChunk));
  self->by_stream = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  return self;
}

void
weft_chunks_free (WeftChunks *self)
{
  g_array_unref (self->chunks);
  g_ptr_array_unref (self->by_stream);
  g_mutex_clear (&self->mutex);
  g_free (self);
}

void
weft_chunks_append (WeftChunks *self, const WeftChunk *chunk)
{
  g_return_if_fail (self != NULL);
  g_return_if_fail (chunk != NULL);

  WeftChunk copy = *chunk;

  g_mutex_lock (&self->mutex);
  while (self->by_stream->len <= chunk->first.stream)
    g_ptr_array_add (self->by_stream, g_array_new (FALSE, FALSE, sizeof (guint)));
  g_array_append_val ((GArray *) g_ptr_array_index (self->by_stream, chunk->first.stream),
                      self->chunks->len);
  copy.rows_before = self->n_rows;
  g_array_append_val (self->chunks, copy);
  __atomic_store_n (&self->n_rows, self->n_rows + chunk->n_rows, __ATOMIC_RELAXED);
  g_mutex_unlock (&self->mutex);
}

void
weft_chunks_truncate (WeftChunks *self, WeftTime time)
{
  g_return_if_fail (self != NULL);

  g_mutex_lock (&self->mutex);
  while (self->chunks->len > 0 && chunk_at (self, self->chunks->len - 1)->first.order >= time)
    {
      const WeftChunk *last = chunk_at (self, self->chunks->len - 1);
      GArray *indexes = g_ptr_array_index (self->by_stream, last->first.stream);

      __atomic_store_n (&self->n_rows, last->rows_before, __ATOMIC_RELAXED);
      g_array_set_size (indexes, indexes->len - 1);
      g_array_set_size (self->chunks, self->chunks->len - 1);
    }
  g_mutex_unlock (&self->mutex);
}

guint64
weft_chunks_get_n_rows (WeftChunks *self)
{
  g_return_val_if_fail (self != NULL, 0);

  return __atomic_load_n (&self->n_rows, __ATOMIC_RELAXED);
}

void
weft_chunks_count_streams (WeftChunks *self, GArray *counts)
{
  g_mutex_lock (&self->mutex);
  for (guint i = 0; i < self->chunks->len; i++)
    if (chunk_at (self, i)->first.stream < counts->len)
      g_array_index (counts, guint64, chunk_at (self, i)->first.stream) +=
          chunk_at (self, i)->n_rows;
  g_mutex_unlock (&self->mutex);
}

gboolean
weft_chunks_get (WeftChunks *self, guint index, WeftChunk *chunk)
{
  g_return_val_if_fail (self != NULL, FALSE);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  if (index >= self->chunks->len)
    return FALSE;
  *chunk = *chunk_at (self, index);
  return TRUE;
}

/* A stream's last chunk before the table's `end`, or NULL. */
static const WeftChunk *
find_latest (const WeftChunks *self, const GArray *indexes, guint end)
{
  guint low = WEFT_BISECT (indexes->len, at, g_array_index (indexes, guint, at) < end);

  return low > 0 ? chunk_at (self, g_array_index (indexes, guint, low - 1)) : NULL;
}

/* Only a stream's latest chunk can have rows after the first of the chunk before `next`. */
static WeftChunkStart
start_before (const WeftChunks *self, guint next)
{
  WeftChunkStart start = { g_array_new (FALSE, FALSE, sizeof (WeftChunk)), next, 0 };
  const WeftChunk *newest;

  if (next == 0)
    return start;

  newest = chunk_at (self, next - 1);
  start.first_row = newest->rows_before + (guint64) newest->n_rows;
  for (guint stream = 0; stream < self->by_stream->len; stream++)
    {
      const WeftChunk *latest =
          find_latest (self, g_ptr_array_index (self->by_stream, stream), next);

      if (latest != NULL && latest->last >= newest->first.order)
        {
          g_array_append_vals (start.open, latest, 1);
          start.first_row -= latest->n_rows;
        }
    }
  return start;
}

/* Starts from the last chunk that begins at or before `id`, or if that is NULL, `row`. */
static WeftChunkStart
find (WeftChunks *self, const WeftEventId *id, guint64 row)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  guint low = 0, high = self->chunks->len;

  while (low < high)
    {
      guint middle = low + (high - low) / 2;
      const WeftChunk *chunk = chunk_at (self, middle);

      if (id != NULL ? weft_event_id_compare (&chunk->first, id) <= 0 : chunk->rows_before <= row)
        low = middle + 1;
      else
        high = middle;
    }
  return start_before (self, low);
}

WeftChunkStart
weft_chunks_find_row (WeftChunks *self, guint64 row)
{
  return find (self, NULL, row);
}

WeftChunkStart
weft_chunks_find_id (WeftChunks *self, const WeftEventId *id)
{
  return find (self, id, 0);
}

void
weft_chunks_pack (WeftChunks *self, GByteArray *out)
{
  WeftTime previous = 0;

  weft_pack_number (out, self->chunks->len);
  for (guint i = 0; i < self->chunks->len; i++)
    {
      const WeftChunk *chunk = chunk_at (self, i);

      weft_pack_after (out, chunk->first.order, previous);
      weft_pack_number (out, chunk->first.stream);
      weft_pack_number (out, chunk->first.packet);
      weft_pack_number (out, chunk->first.bit);
      weft_pack_number (out, chunk->clock);
      weft_pack_after (out, chunk->last, chunk->first.order);
      weft_pack_number (out, chunk->n_rows);
      previous = chunk->first.order;
    }
}

void
weft_chunks_unpack (WeftChunks *self, WeftUnpacker *in, const WeftTrace *trace)
{
  WeftChunk chunk = { 0 };

  for (guint left = weft_unpack_count (in); left > 0; left--)
    {
      chunk.first.order = weft_unpack_time (in, chunk.first.order);
      chunk.first.stream = weft_unpack_below (in, trace->streams->len);
      if (in->failed)
        return;
      chunk.first.packet =
          weft_unpack_below (in, weft_trace_stream (trace, chunk.first.stream)->packets->len);
      chunk.first.bit = weft_unpack_below (in, WEFT_BITS_MAX);
      chunk.clock = weft_unpack_number (in);
      chunk.last = weft_unpack_time (in, chunk.first.order);
      chunk.n_rows = weft_unpack_below (in, WEFT_CHUNK_ROWS + 1);
      weft_chunks_append (self, &chunk);
    }
}
