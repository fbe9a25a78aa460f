/* A scan that fills a store of its own from a few kinds of events. It reads only the streams that
 * can hold them, and goes on from where it was cancelled or the trace ended. */
#pragma once

#include "core/base/weft-progress.h"
#include "core/index/weft-inspector.h"
#include "core/scan/weft-scan.h"
#include "core/store/weft-store.h"

typedef struct
{
  /* What `map` needs to know about a class, to be freed with g_free(); NULL leaves its events out.
   */
  gpointer (*probe) (const WeftSource *source, const WeftEventClass *class, gpointer data);
  gboolean (*wants_stream) (const WeftStream *stream, gpointer data); /* optional */
  /* Optional: what `map` gets instead of `data`, for each thread. */
  gpointer (*worker_new) (gpointer data);
  GDestroyNotify worker_free;
  /* May emit records. Runs on several threads at once. */
  void (*map) (WeftScanJob *job,
               const WeftEvent *event,
               gconstpointer probe,
               WeftInspector *inspector,
               gpointer data);
  /* Gets them in time order, while the store is locked. */
  void (*fold) (const WeftRecord *record, gpointer data);
  void (*finish) (gpointer data); /* optional: called at the end of each run */
} WeftPassFuncs;

typedef struct _WeftPass WeftPass;

/* These never wait. */
WeftPass *weft_pass_new (WeftIndex *index, const WeftPassFuncs *funcs, gpointer data);
void weft_pass_free (WeftPass *self);
/* NULL until the first run has started. */
WeftStore *weft_pass_get_store (WeftPass *self);

/* Any thread but the main one may call this; a second waits for the first. */
gboolean weft_pass_run (WeftPass *self, WeftProgress *progress, GError **error);
