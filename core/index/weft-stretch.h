/* The innermost loop of a pass. A call for each event and producer would cost a fifth of the
 * indexing time, so rows are counted inline, and the producer that wants most events runs the loop
 * itself. Private to the index. */
#pragma once

#include "core/index/weft-chunks.h"
#include "core/index/weft-producer.h"

/* One producer's interest in one event type. Those of a type end with an empty one. */
typedef struct
{
  void (*map) (WeftWorker *worker, const WeftEvent *event, gconstpointer probe);
  gpointer probe;
  guint tag;
} WeftTap;

struct _WeftStretch
{
  WeftScanJob *job;
  WeftWorker *workers;        /* by tag */
  const WeftTap *const *taps; /* by class index; NULL where there are none */
  guint64 *counts;            /* by class index; NULL if the rows are known already */
  WeftChunker chunker;
};

/* The next event, once the other producers have had it; NULL at the end. */
static inline const WeftEvent *
weft_stretch_next (WeftStretch *self)
{
  WeftScanJob *job = self->job;
  const WeftEvent *event = weft_scan_job_next_inline (job);

  if (G_UNLIKELY (event == NULL))
    {
      weft_chunker_finish (&self->chunker, job);
      return NULL;
    }
  if (self->counts != NULL)
    {
      self->counts[event->class->index]++;
      weft_chunker_add (&self->chunker, job);
    }
  if (G_UNLIKELY (self->taps[event->class->index] != NULL))
    {
      guint8 own_tag = job->tag;

      for (const WeftTap *tap = self->taps[event->class->index]; tap->map != NULL; tap++)
        tap->map (&self->workers[job->tag = tap->tag], event, tap->probe);
      job->tag = own_tag;
    }
  return event;
}

/* How many events may be skimmed now, if no producer has a tap on them. Each must be counted. */
static inline guint
weft_stretch_count_skimmable (const WeftStretch *self)
{
  return MIN (self->job->events_left,
              self->counts != NULL ? -self->chunker.n_rows % WEFT_CHUNK_ROWS : G_MAXUINT);
}

static inline void
weft_stretch_add_skimmed (WeftStretch *self, guint n_events)
{
  self->job->events_left -= n_events;
  if (self->counts != NULL)
    {
      self->chunker.n_rows += n_events;
      self->chunker.last = self->job->cursor->event.order;
    }
}
