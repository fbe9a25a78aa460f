/* Batches are mapped in the order of their start. The start of the earliest one that is not done is
 * the watermark: no record can still come before it, so that all earlier ones can be merged and
 * consumed. Every thread does whichever of the two is due. */
#include "core/scan/weft-scan.h"

#include "core/base/weft-limits.h"
#include "core/base/weft-parallel.h"
#include "core/scan/weft-merge.h"
#include "core/scan/weft-scan-job.h"

/* Each stream holds a batch while it waits for its turn, so that they share a budget. */
#define BUDGET_BYTES (48 * WEFT_MIB)
#define MAX_BATCH_BYTES (2 * WEFT_MIB)
#define MIN_BATCH_BYTES 4096
#define MAX_WINDOW_BYTES 65536
#define INPUT_BYTES_PER_BATCH (WEFT_MIB / 4)
#define MAX_EVENTS_PER_BATCH 262144
#define PREFETCH_BYTES 512
/* A round of consuming ends after this many calls, so that progress is seen. */
#define CALLS_PER_ROUND 128

G_STATIC_ASSERT (WEFT_MAX_STREAMS < 1 << 20);

struct _WeftScanRun
{
  WeftScan scan;
  GCancellable *cancellable;
  WeftRange range;
  guint n_workers;
  gsize batch_bytes;
  gpointer *workers;
  guint *end_packets; /* for each stream, the first packet beyond the range */
  guint64 total_bits;

  GMutex mutex;
  GCond changed;
  WeftMerge pending;
  WeftBatch **running; /* for each worker, or NULL */
  GPtrArray *mapped;   /* not yet in `merge` */
  GPtrArray *spare;    /* consumed, and kept for their memory */
  guint n_waiting;     /* batches that hold records */
  guint max_waiting;
  gsize growing_bytes; /* how long a batch may be now */
  guint64 started_bits;
  gboolean consuming;
  gboolean news; /* the watermark may have moved since the last round */
  gboolean stopped;
  gboolean ended;

  /* The consuming thread's. */
  WeftMerge merge;
};

static const WeftEventId end_of_time = { G_MAXINT64, G_MAXUINT32, G_MAXUINT32, G_MAXUINT64 };

const WeftEvent *
weft_scan_job_next (WeftScanJob *job)
{
  return weft_scan_job_next_inline (job);
}

const WeftStream *
weft_scan_job_get_stream (const WeftScanJob *job)
{
  return job->batch->stream;
}

gpointer
weft_scan_job_emit (WeftScanJob *job, gsize size)
{
  return weft_scan_job_emit_at (job, job->cursor->event.order, size);
}

void
weft_scan_job_grow (WeftScanJob *job, gsize needed)
{
  WeftBatch *batch = job->batch;

  batch->capacity =
      MAX (needed + MIN_BATCH_BYTES / 4, MIN (MAX (batch->capacity * 2, MIN_BATCH_BYTES),
                                              job->full_length + MIN_BATCH_BYTES / 4));
  batch->bytes = g_realloc (batch->bytes, batch->capacity);
}

static void
batch_free (gpointer data)
{
  g_free (((WeftBatch *) data)->bytes);
  g_free (data);
}

static guint64
packet_bits (const WeftStream *stream, guint index)
{
  return weft_stream_packet (stream, index)->end_bit
         - weft_stream_packet (stream, index)->first_bit;
}

static WeftBatch *
queue_batch (WeftScanRun *run, const WeftStream *stream, WeftPosition from, guint end_packet)
{
  WeftBatch *batch = g_new0 (WeftBatch, 1);

  batch->key =
      (WeftEventId){ from.bit != 0 ? from.order : weft_stream_packet (stream, from.packet)->begin,
                     stream->index, from.packet, from.bit };
  batch->stream = stream;
  batch->from = from;
  batch->end_packet = end_packet;
  weft_merge_push (&run->pending, batch);
  return batch;
}

/* Queues the next few packets of a stream, if there are any. */
static WeftBatch *
queue_packets (WeftScanRun *run, const WeftStream *stream, guint first)
{
  guint64 wanted_bits = MIN (INPUT_BYTES_PER_BATCH, run->growing_bytes / 2) * 8;
  guint end = first;

  for (guint64 bits = 0; end < run->end_packets[stream->index] && bits < wanted_bits; end++)
    bits += packet_bits (stream, end) + 512;
  return end > first ? queue_batch (run, stream, (WeftPosition){ .packet = first }, end) : NULL;
}

static void
queue_streams (WeftScanRun *run)
{
  const WeftScan *scan = &run->scan;
  g_autoptr (GPtrArray) streams = g_ptr_array_new ();

  for (guint i = 0; i < scan->trace->streams->len; i++)
    {
      const WeftStream *stream = weft_trace_stream (scan->trace, i);

      if (stream->packets->len > 0 && weft_stream_packet (stream, 0)->begin <= run->range.end
          && (scan->wants_stream == NULL || scan->wants_stream (stream, scan->data)))
        g_ptr_array_add (streams, (gpointer) stream);
    }

  run->batch_bytes = CLAMP (BUDGET_BYTES / (streams->len + 1), MIN_BATCH_BYTES, MAX_BATCH_BYTES);
  run->max_waiting = streams->len + 2 * run->n_workers + 2;
  run->growing_bytes = scan->may_stop_soon ? MIN_BATCH_BYTES : run->batch_bytes;
  for (guint i = 0; i < streams->len; i++)
    {
      const WeftStream *stream = g_ptr_array_index (streams, i);
      guint first = weft_stream_find_packet (stream, run->range.begin);

      run->end_packets[stream->index] = weft_stream_find_packet (stream, run->range.end + 1) + 1;
      for (guint packet = first; packet < run->end_packets[stream->index]; packet++)
        run->total_bits += packet_bits (stream, packet);
      queue_packets (run, stream, first)->opens_stream = TRUE;
    }
}

static WeftEventId
find_watermark (const WeftScanRun *run)
{
  const WeftEventId *least =
      run->pending.length > 0 ? weft_merge_top (&run->pending) : &end_of_time;

  for (guint i = 0; i < run->n_workers; i++)
    if (run->running[i] != NULL && weft_event_id_compare (&run->running[i]->key, least) < 0)
      least = &run->running[i]->key;
  return *least;
}

static WeftBatch *
start_batch (WeftScanRun *run)
{
  WeftBatch *batch = weft_merge_pop (&run->pending);

  if (!batch->is_rest)
    {
      queue_packets (run, batch->stream, batch->end_packet);
      for (guint packet = batch->from.packet; packet < batch->end_packet; packet++)
        run->started_bits += packet_bits (batch->stream, packet);
    }
  if (run->spare->len > 0)
    {
      g_autofree WeftBatch *spare = g_ptr_array_steal_index_fast (run->spare, run->spare->len - 1);

      batch->bytes = spare->bytes;
      batch->capacity = spare->capacity;
    }
  return batch;
}

static void
retire_batch (WeftScanRun *run, WeftBatch *batch)
{
  if (batch->bytes != NULL && run->spare->len < 2 * run->n_workers + 2)
    g_ptr_array_add (run->spare, batch);
  else
    batch_free (batch);
}

/* Called and returns with the mutex held. */
static void
map_batch (WeftScanRun *run, guint worker, WeftCursor *cursor)
{
  WeftBatch *batch = run->running[worker] = start_batch (run);
  WeftScanJob job = { .cursor = cursor,
                      .batch = batch,
                      .range = run->range,
                      .full_length = run->growing_bytes,
                      .events_left = MAX_EVENTS_PER_BATCH };

  g_mutex_unlock (&run->mutex);
  weft_cursor_seek (cursor, batch->stream, batch->from, batch->end_packet);
  run->scan.map (&job, run->workers[worker]);
  g_mutex_lock (&run->mutex);

  run->running[worker] = NULL;
  run->growing_bytes = MIN (run->growing_bytes + run->growing_bytes / 4, run->batch_bytes);
  run->news = TRUE;
  if (job.stopped_full)
    queue_batch (run, batch->stream, weft_cursor_tell (cursor), batch->end_packet)->is_rest = TRUE;

  if (batch->length > 0 && run->scan.consume != NULL)
    {
      run->n_waiting++;
      g_ptr_array_add (run->mapped, batch);
    }
  else
    retire_batch (run, batch);
}

static inline const WeftRecord *
next_record (const WeftBatch *batch)
{
  return (const WeftRecord *) (batch->bytes + batch->consumed);
}

/* Fills `records` with the earliest. Batches that run out move to `emptied`. */
static guint
merge_records (WeftMerge *merge,
               const WeftEventId *watermark,
               const WeftRecord **records,
               GPtrArray *emptied)
{
  guint n_records = 0;
  WeftBatch *batch;

  while (n_records < WEFT_RECORDS_PER_CALL && (batch = weft_merge_top (merge)) != NULL
         && weft_event_id_compare (&batch->key, watermark) < 0)
    {
      records[n_records] = next_record (batch);
      batch->consumed += records[n_records++]->size;
      /* Another core wrote them, and too many batches take turns for the processor to guess. */
      __builtin_prefetch (batch->bytes + MIN (batch->consumed + PREFETCH_BYTES, batch->length));
      if (G_UNLIKELY (batch->consumed == batch->length))
        g_ptr_array_add (emptied, weft_merge_pop (merge));
      else
        {
          batch->key.order = next_record (batch)->order;
          weft_merge_sink_top (merge);
        }
    }
  return n_records;
}

/* Returns FALSE if the scan is to end; sets `reached` to the first id that is still to come. */
static gboolean
consume_records (WeftScanRun *run,
                 const WeftEventId *watermark,
                 GPtrArray *emptied,
                 WeftEventId *reached)
{
  const WeftRecord *records[WEFT_RECORDS_PER_CALL];
  const WeftEventId *top;

  for (guint call = 0; call < CALLS_PER_ROUND; call++)
    {
      guint n_records = merge_records (&run->merge, watermark, records, emptied);

      if (n_records == 0)
        break;
      if (!run->scan.consume (records, n_records, run->scan.data))
        return FALSE;
    }
  top = weft_merge_top (&run->merge);
  *reached = top != NULL && weft_event_id_compare (top, watermark) < 0 ? *top : *watermark;
  return TRUE;
}

/* Called and returns with the mutex held. */
static void
consume_round (WeftScanRun *run)
{
  const WeftScan *scan = &run->scan;
  WeftEventId watermark = find_watermark (run), reached;
  double fraction = run->total_bits > 0 ? (double) run->started_bits / (double) run->total_bits : 1;
  g_autoptr (GPtrArray) emptied = g_ptr_array_new ();
  gboolean go_on, stop;

  while (run->mapped->len > 0)
    {
      WeftBatch *batch = g_ptr_array_steal_index_fast (run->mapped, run->mapped->len - 1);

      batch->key.order = next_record (batch)->order;
      weft_merge_push (&run->merge, batch);
    }
  run->consuming = TRUE;
  run->news = FALSE;
  g_mutex_unlock (&run->mutex);

  go_on = consume_records (run, &watermark, emptied, &reached);
  stop = go_on && scan->progress != NULL
         && !scan->progress (CLAMP (reached.order, run->range.begin, run->range.end + 1), fraction,
                             scan->data);

  g_mutex_lock (&run->mutex);
  run->consuming = FALSE;
  run->stopped |= stop;
  if (!go_on || weft_event_id_compare (&reached, &end_of_time) == 0)
    run->ended = TRUE;
  else if (weft_event_id_compare (&reached, &watermark) < 0)
    run->news = TRUE;
  run->n_waiting -= emptied->len;
  for (guint i = 0; i < emptied->len; i++)
    retire_batch (run, g_ptr_array_index (emptied, i));
}

/* Mapping may run only so far ahead, unless everything waits for the next batch. */
static gboolean
may_map (const WeftScanRun *run)
{
  const WeftEventId *next = weft_merge_top (&run->pending);
  WeftEventId watermark = find_watermark (run);

  return next != NULL
         && (run->n_waiting < run->max_waiting
             || (!run->consuming && weft_event_id_compare (next, &watermark) == 0));
}

static void
work (guint worker, gpointer data)
{
  WeftScanRun *run = data;
  g_autoptr (WeftCursor) cursor =
      weft_cursor_new (run->scan.diagnostics, MIN (run->batch_bytes, MAX_WINDOW_BYTES));

  g_mutex_lock (&run->mutex);
  while (!run->ended && !run->stopped)
    {
      if (g_cancellable_is_cancelled (run->cancellable))
        run->stopped = TRUE;
      else if (run->news && !run->consuming)
        consume_round (run);
      else if (may_map (run))
        map_batch (run, worker, cursor);
      else
        {
          g_cond_wait (&run->changed, &run->mutex);
          continue;
        }
      g_cond_broadcast (&run->changed);
    }
  g_mutex_unlock (&run->mutex);
}

WeftScanRun *
weft_scan_run_new (const WeftScan *scan)
{
  WeftScanRun *run = g_new0 (WeftScanRun, 1);

  g_return_val_if_fail (scan != NULL, NULL);

  run->scan = *scan;
  run->range =
      weft_range_intersect (scan->range, (WeftRange){ WEFT_TIME_MIN, scan->trace->horizon - 1 });
  run->n_workers = weft_parallel_jobs (scan->jobs);
  run->news = TRUE;
  run->ended = run->range.begin > run->range.end;
  g_mutex_init (&run->mutex);
  g_cond_init (&run->changed);
  run->workers = g_new (gpointer, run->n_workers);
  run->running = g_new0 (WeftBatch *, run->n_workers);
  run->end_packets = g_new (guint, scan->trace->streams->len);
  run->mapped = g_ptr_array_new_with_free_func (batch_free);
  run->spare = g_ptr_array_new_with_free_func (batch_free);
  if (!run->ended)
    queue_streams (run);
  for (guint i = 0; i < run->n_workers; i++)
    run->workers[i] = scan->worker_new != NULL ? scan->worker_new (scan->data) : scan->data;
  return run;
}

gboolean
weft_scan_run_continue (WeftScanRun *run, GCancellable *cancellable)
{
  g_return_val_if_fail (run != NULL, FALSE);

  run->cancellable = cancellable;
  run->stopped = FALSE;
  if (!run->ended)
    weft_parallel_for (run->n_workers, run->n_workers, work, run);
  return run->ended;
}

void
weft_scan_run_free (WeftScanRun *run)
{
  for (guint i = 0; run->scan.worker_free != NULL && i < run->n_workers; i++)
    run->scan.worker_free (run->workers[i], run->scan.data);
  weft_merge_clear (&run->pending, batch_free);
  weft_merge_clear (&run->merge, batch_free);
  g_ptr_array_unref (run->mapped);
  g_ptr_array_unref (run->spare);
  g_free (run->workers);
  g_free (run->running);
  g_free (run->end_packets);
  g_cond_clear (&run->changed);
  g_mutex_clear (&run->mutex);
  g_free (run);
}

gboolean
weft_scan_run (const WeftScan *scan, GCancellable *cancellable, GError **error)
{
  WeftScanRun *run = weft_scan_run_new (scan);

  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  weft_scan_run_continue (run, cancellable);
  weft_scan_run_free (run);
  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}
