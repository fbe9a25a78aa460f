/* Background work of which only the latest request matters. A job runs one request at a time, so
 * its `work` never overlaps itself. Everything but `work` is for the main thread. */
#pragma once

#include <gio/gio.h>

typedef struct
{
  /* Runs on a worker, and may use nothing but `input`. */
  gpointer (*work) (gpointer input, GCancellable *cancellable, GError **error);
  /* Not called for a request that was cancelled. Borrows `input` and `result`. May start, cancel
   * or free the job. */
  void (*done) (gpointer owner, gpointer input, gpointer result, const GError *error);
  GDestroyNotify free_input;  /* optional; called on the main thread */
  GDestroyNotify free_result; /* likewise */
} WeftJobFuncs;

typedef struct _WeftJob WeftJob;

/* `funcs` is not copied. `owner` frees the job when it is disposed of. */
WeftJob *weft_job_new (const WeftJobFuncs *funcs, gpointer owner);
/* Cancels, and does not wait. */
void weft_job_free (WeftJob *self);

/* Takes `input`, and cancels all earlier requests. */
void weft_job_start (WeftJob *self, gpointer input);
/* Takes `input`. Replaces a request that waits, but lets a running one deliver: for requests that
 * may come faster than their answers. */
void weft_job_queue (WeftJob *self, gpointer input);
void weft_job_cancel (WeftJob *self);
/* Whether `done` is still to be called. */
gboolean weft_job_is_busy (const WeftJob *self);
/* In the whole program. */
gboolean weft_job_any_is_running (void);

/* g_task_run_in_thread() for a save, which closing the last window must not cut short. */
void weft_task_run_to_end (GTask *task, GTaskThreadFunc func);
