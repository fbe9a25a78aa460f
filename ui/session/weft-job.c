#include "ui/session/weft-job.h"

typedef struct
{
  WeftJob *job; /* NULL once the job is freed */
  const WeftJobFuncs *funcs;
  GCancellable *cancellable;
  gpointer input;
  gpointer result;
  GError *error;
} Request;

struct _WeftJob
{
  const WeftJobFuncs *funcs;
  gpointer owner;
  Request *running;
  Request *waiting;
};

static guint n_running;

static void run_next (WeftJob *self);

static void
request_free (Request *request)
{
  if (request->result && request->funcs->free_result)
    request->funcs->free_result (request->result);
  if (request->input && request->funcs->free_input)
    request->funcs->free_input (request->input);
  g_clear_error (&request->error);
  g_object_unref (request->cancellable);
  g_free (request);
}

static gboolean
deliver (gpointer data)
{
  Request *request = data;
  WeftJob *self = request->job;

  n_running--;
  if (self)
    {
      self->running = NULL;
      run_next (self);
      if (!g_cancellable_is_cancelled (request->cancellable))
        self->funcs->done (self->owner, request->input, request->result, request->error);
    }
  request_free (request);
  return G_SOURCE_REMOVE;
}

static void
work (gpointer data, gpointer unused)
{
  Request *request = data;

  request->result = request->funcs->work (request->input, request->cancellable, &request->error);
  g_idle_add_full (G_PRIORITY_DEFAULT, deliver, request, NULL);
}

static void
run_next (WeftJob *self)
{
  /* Unlike GTask's pool, this one never makes a short request wait for a long one. */
  static GThreadPool *pool;

  if (self->running || !self->waiting)
    return;
  if (!pool)
    pool = g_thread_pool_new (work, NULL, -1, FALSE, NULL);
  self->running = g_steal_pointer (&self->waiting);
  n_running++;
  g_thread_pool_push (pool, self->running, NULL);
}

WeftJob *
weft_job_new (const WeftJobFuncs *funcs, gpointer owner)
{
  WeftJob *self = g_new0 (WeftJob, 1);

  self->funcs = funcs;
  self->owner = owner;
  return self;
}

void
weft_job_free (WeftJob *self)
{
  weft_job_cancel (self);
  if (self->running)
    self->running->job = NULL;
  g_free (self);
}

void
weft_job_start (WeftJob *self, gpointer input)
{
  g_return_if_fail (self != NULL);

  weft_job_cancel (self);
  weft_job_queue (self, input);
}

void
weft_job_queue (WeftJob *self, gpointer input)
{
  g_return_if_fail (self != NULL);

  g_clear_pointer (&self->waiting, request_free);
  self->waiting = g_new (Request, 1);
  *self->waiting = (Request){ self, self->funcs, g_cancellable_new (), input };
  run_next (self);
}

void
weft_job_cancel (WeftJob *self)
{
  g_return_if_fail (self != NULL);

  g_clear_pointer (&self->waiting, request_free);
  if (self->running)
    g_cancellable_cancel (self->running->cancellable);
}

gboolean
weft_job_is_busy (const WeftJob *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return self->waiting
         || (self->running && !g_cancellable_is_cancelled (self->running->cancellable));
}

gboolean
weft_job_any_is_running (void)
{
  return n_running > 0;
}

void
weft_task_run_to_end (GTask *task, GTaskThreadFunc func)
{
  g_return_if_fail (G_IS_TASK (task));

  GApplication *application = g_application_get_default ();

  if (application != NULL)
    {
      g_application_hold (application);
      g_signal_connect_swapped (task, "notify::completed", G_CALLBACK (g_application_release),
                                application);
    }
  g_task_run_in_thread (task, func);
}
