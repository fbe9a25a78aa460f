/* The inside of a scan's job. For the scan itself, and for maps too hot to afford a call. */
#pragma once

#include "core/scan/weft-scan.h"
#include "core/trace/weft-cursor-private.h"

typedef struct _WeftBatch WeftBatch;

/* A stretch of a stream: first as work to be done, then as the records that it gave. */
struct _WeftBatch
{
  /* Comes first, for WeftMerge. No record precedes it; once mapped, it is the next record's. */
  WeftEventId key;
  const WeftStream *stream;
  WeftPosition from;
  guint end_packet;
  gboolean opens_stream; /* it is the stream's first in this scan */
  gboolean is_rest;      /* of a batch that filled up */

  guint8 *bytes;
  gsize capacity;
  gsize length;
  gsize consumed;
};

struct _WeftScanJob
{
  WeftCursor *cursor;
  WeftBatch *batch;
  WeftRange range;
  guint8 tag;        /* of the records that it adds */
  gsize full_length; /* a batch this long leaves the rest to another */
  guint events_left; /* likewise, so that a huge packet does not hold up a cancellation */
  gboolean stopped_full;
};

void weft_scan_job_grow (WeftScanJob *job, gsize needed);

G_ALWAYS_INLINE static inline const WeftEvent *
weft_scan_job_next_inline (WeftScanJob *job)
{
  const WeftEvent *event;

  if (G_UNLIKELY (job->batch->length >= job->full_length || job->events_left-- == 0))
    {
      job->stopped_full = job->cursor->in_packet;
      return NULL;
    }

  do
    event = weft_cursor_next_inline (job->cursor);
  while (G_UNLIKELY (event != NULL && event->order < job->range.begin));

  return G_LIKELY (event != NULL && event->order <= job->range.end) ? event : NULL;
}

/* Where the job's last record ends, with room for `size` more bytes. */
static inline gpointer
weft_scan_job_reserve (WeftScanJob *job, gsize size)
{
  WeftBatch *batch = job->batch;

  if (G_UNLIKELY (batch->length + size > batch->capacity))
    weft_scan_job_grow (job, batch->length + size);
  return batch->bytes + batch->length;
}

/* `order` must not precede the job's previous record, nor follow its next event. */
static inline gpointer
weft_scan_job_emit_at (WeftScanJob *job, WeftTime order, gsize size)
{
  WeftBatch *batch = job->batch;
  gsize total = sizeof (WeftRecord) + (size + 7) / 8 * 8;
  WeftRecord *record = weft_scan_job_reserve (job, total);

  *record = (WeftRecord){ order, batch->key.stream, 0, job->tag, total };
  batch->length += total;
  return record + 1;
}

/* Adds `size` reserved bytes, a multiple of 8, to the job's last record, which starts at `offset`.
 */
static inline void
weft_scan_job_extend (WeftScanJob *job, gsize offset, gsize size)
{
  job->batch->length += size;
  ((WeftRecord *) (job->batch->bytes + offset))->size += size;
}
