/* The one way to go through many events: workers turn stretches of streams into records, in
 * parallel, and the records are consumed in the order of their events. Memory stays bounded, and
 * the result does not depend on the number of workers. */
#pragma once

#include <gio/gio.h>

#include "core/trace/weft-cursor.h"

/* Followed by the bytes that were asked for. */
typedef struct
{
  WeftTime order;
  guint32 stream : 20;
  guint32 kind : 4; /* for the emitter's own use; 0 unless it sets one */
  guint32 tag : 8;  /* the job's, which tells the producers of one scan apart */
  guint32 size;     /* of both, rounded up to a multiple of 8 */
} WeftRecord;

#define WEFT_N_RECORD_TAGS 256
/* The most that are consumed at once. */
#define WEFT_RECORDS_PER_CALL 512

/* Aligned on 8 bytes. */
static inline gconstpointer
weft_record_data (const WeftRecord *record)
{
  return record + 1;
}

/* A stretch of one stream, in the hands of one worker. */
typedef struct _WeftScanJob WeftScanJob;

typedef struct
{
  const WeftTrace *trace;
  WeftRange range;              /* of the events' `order`; cut at the trace's horizon */
  guint jobs;                   /* threads, the caller's included; 0: one for each processor */
  WeftDiagnostics *diagnostics; /* gets the damage that decoding meets; or NULL */
  gboolean may_stop_soon;       /* start with small stretches, as few records may be wanted */
  gpointer data;

  /* Optional: FALSE leaves a stream out. */
  gboolean (*wants_stream) (const WeftStream *stream, gpointer data);
  /* Optional: what a worker keeps for itself; `data` if there is no such function. Both are
   * called on the caller's thread. */
  gpointer (*worker_new) (gpointer data);
  void (*worker_free) (gpointer worker, gpointer data);
  /* Calls weft_scan_job_next() until it gives NULL. Runs on several threads at once. */
  void (*map) (WeftScanJob *job, gpointer worker);
  /* Optional. Runs on any of the threads, but on one at a time. FALSE ends the scan. */
  gboolean (*consume) (const WeftRecord *const *records, guint n_records, gpointer data);
  /* Optional, and called like `consume`: all records before `frontier` have been consumed. FALSE
   * stops the scan in a way that it can go on from. */
  gboolean (*progress) (WeftTime frontier, double fraction, gpointer data);
} WeftScan;

/* Blocks until the scan has ended. Fails only when it is cancelled. */
gboolean weft_scan_run (const WeftScan *scan, GCancellable *cancellable, GError **error);

/* The same in stages. A scan that is stopped keeps what it has mapped, so that each record is still
 * consumed exactly once. */
typedef struct _WeftScanRun WeftScanRun;

/* Copies `scan`, but not what it points to. */
WeftScanRun *weft_scan_run_new (const WeftScan *scan);
/* TRUE once the scan has ended; FALSE if `cancellable` or `progress` has stopped it. */
gboolean weft_scan_run_continue (WeftScanRun *run, GCancellable *cancellable);
void weft_scan_run_free (WeftScanRun *run);

const WeftEvent *weft_scan_job_next (WeftScanJob *job);
const WeftStream *weft_scan_job_get_stream (const WeftScanJob *job);
/* Adds a record at the latest event's place, and returns its `size` bytes to fill in. They may move
 * when the next record is added. */
gpointer weft_scan_job_emit (WeftScanJob *job, gsize size);
