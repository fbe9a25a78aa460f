/* Row numbers without anything kept for each row: a table of runs of up to a thousand rows of one
 * stream, in the order of their first rows. One thread appends, while any may read. */
#pragma once

#include "core/base/weft-pack.h"
#include "core/scan/weft-scan-job.h"

#define WEFT_CHUNK_ROWS 1024

typedef struct
{
  WeftEventId first;
  guint64 clock; /* before the first row */
  WeftTime last; /* the order of the last row */
  guint64 n_rows : 12;
  guint64 rows_before : 52; /* in all earlier chunks, some of which may reach beyond `first` */
} WeftChunk;

static inline WeftPosition
weft_chunk_get_position (const WeftChunk *chunk)
{
  return (WeftPosition){ chunk->first.packet, chunk->first.bit, chunk->clock, chunk->first.order };
}

/* The chunk of the one event that a cursor has just given. */
static inline WeftChunk
weft_chunk_at (const WeftCursor *cursor)
{
  return (WeftChunk){ weft_event_get_id (&cursor->event), cursor->clock_before, cursor->event.order,
                      1, 0 };
}

typedef struct _WeftChunks WeftChunks;

WeftChunks *weft_chunks_new (void);
void weft_chunks_free (WeftChunks *self);

void weft_chunks_append (WeftChunks *self, const WeftChunk *chunk);
/* Drops the chunks that start at or after `time`. */
void weft_chunks_truncate (WeftChunks *self, WeftTime time);

guint64 weft_chunks_get_n_rows (WeftChunks *self);
/* Adds each stream's rows to its element of `counts`, an array of guint64. */
void weft_chunks_count_streams (WeftChunks *self, GArray *counts);
/* FALSE past the end. */
gboolean weft_chunks_get (WeftChunks *self, guint index, WeftChunk *chunk);

/* Where a walk through the rows starts. Merging the chunks in `open` with those from `next` on
 * gives the rows from number `first_row` on, from the place that was asked for; before that, it
 * gives the right number of rows. */
typedef struct
{
  GArray *open; /* WeftChunk; the caller's */
  guint next;
  guint64 first_row;
} WeftChunkStart;

WeftChunkStart weft_chunks_find_row (WeftChunks *self, guint64 row);
WeftChunkStart weft_chunks_find_id (WeftChunks *self, const WeftEventId *id);

void weft_chunks_pack (WeftChunks *self, GByteArray *out);
void weft_chunks_unpack (WeftChunks *self, WeftUnpacker *in, const WeftTrace *trace);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftChunks, weft_chunks_free)

/* Cuts a job's rows into chunks, each of which is a record with the tag 0. Starts out zeroed. */
typedef struct
{
  gsize record; /* its offset in the batch */
  guint n_rows;
  WeftTime last;
} WeftChunker;

static inline void
weft_chunker_finish (WeftChunker *self, WeftScanJob *job)
{
  if (self->n_rows > 0)
    {
      WeftChunk *record = (WeftChunk *) (job->batch->bytes + self->record);

      record->n_rows = self->n_rows;
      record->last = self->last;
    }
  self->n_rows = 0;
}

/* Counts the job's latest event as a row. */
static inline void
weft_chunker_add (WeftChunker *self, WeftScanJob *job)
{
  if (G_UNLIKELY (self->n_rows % WEFT_CHUNK_ROWS == 0))
    {
      WeftChunk *record;

      weft_chunker_finish (self, job);
      record = weft_scan_job_emit (job, sizeof *record);
      ((WeftRecord *) record - 1)->tag = 0;
      *record = weft_chunk_at (job->cursor);
      self->record = (guint8 *) record - job->batch->bytes;
    }
  self->n_rows++;
  self->last = job->cursor->event.order;
}
