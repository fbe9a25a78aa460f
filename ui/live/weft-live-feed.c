#include "ui/live/weft-live-feed.h"

#include "core/base/weft-text.h"
#include "ui/session/weft-job.h"

#define POLL_MS 250

struct _WeftLiveFeed
{
  GObject parent_instance;
  WeftLive *live;
  WeftSession *session;
  WeftJob *job;
  guint poll_source; /* 0 once the source has ended */
  WeftLiveState state;
  char *message;
};

enum
{
  STARTED,
  FAILED,
  CHANGED,
  N_SIGNALS
};
static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (WeftLiveFeed, weft_live_feed, G_TYPE_OBJECT)

static void
unref_in_thread (GTask *task, gpointer source, gpointer live, GCancellable *cancellable)
{
  weft_live_unref (live);
  g_task_return_boolean (task, TRUE);
}

static void
on_released (GObject *source, GAsyncResult *result, gpointer application)
{
  g_application_release (application);
}

/* The last reference removes a spool that may be huge, and the program must not quit before. */
static void
release_live (gpointer live)
{
  GApplication *application = g_application_get_default ();
  g_autoptr (GTask) task =
      g_task_new (NULL, NULL, application != NULL ? on_released : NULL, application);

  if (application != NULL)
    g_application_hold (application);
  g_task_set_task_data (task, live, NULL);
  g_task_run_in_thread (task, unref_in_thread);
}

static gboolean
poll_state (gpointer data)
{
  WeftLiveFeed *self = data;
  WeftLiveState state = weft_live_get_state (self->live);
  g_autofree char *raw = weft_live_dup_message (self->live);
  g_autofree char *message = weft_text_line (raw, -1);

  if (state != self->state || g_strcmp0 (message, self->message) != 0 || self->poll_source == 0)
    {
      self->state = state;
      g_free (self->message);
      self->message = g_steal_pointer (&message);
      g_signal_emit (self, signals[CHANGED], 0);
    }
  return G_SOURCE_CONTINUE;
}

static gpointer
wait_for_trace (gpointer live, GCancellable *cancellable, GError **error)
{
  return weft_live_next (live, cancellable, error);
}

static void
on_trace (gpointer owner, gpointer live, gpointer trace, const GError *error)
{
  g_autoptr (WeftLiveFeed) self = g_object_ref (owner);

  if (trace == NULL)
    {
      g_clear_handle_id (&self->poll_source, g_source_remove);
      poll_state (self);
      if (self->session == NULL)
        g_signal_emit (self, signals[FAILED], 0, error != NULL ? error->message : self->message);
      return;
    }

  weft_job_start (self->job, weft_live_ref (self->live));
  if (self->session != NULL)
    weft_session_set_trace (self->session, trace);
  else
    g_signal_emit (self, signals[STARTED], 0, trace);
}

static void
weft_live_feed_finalize (GObject *object)
{
  WeftLiveFeed *self = WEFT_LIVE_FEED (object);

  g_clear_handle_id (&self->poll_source, g_source_remove);
  weft_live_stop (self->live);
  weft_job_free (self->job);
  release_live (self->live);
  g_clear_object (&self->session);
  g_free (self->message);
  G_OBJECT_CLASS (weft_live_feed_parent_class)->finalize (object);
}

static void
weft_live_feed_class_init (WeftLiveFeedClass *klass)
{
  GType type = G_TYPE_FROM_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = weft_live_feed_finalize;
  signals[STARTED] = g_signal_new ("started", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                   G_TYPE_NONE, 1, G_TYPE_POINTER);
  signals[FAILED] = g_signal_new ("failed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                  G_TYPE_NONE, 1, G_TYPE_STRING);
  signals[CHANGED] =
      g_signal_new ("changed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
weft_live_feed_init (WeftLiveFeed *self)
{
  static const WeftJobFuncs funcs = { wait_for_trace, on_trace, (GDestroyNotify) weft_live_unref,
                                      (GDestroyNotify) weft_trace_unref };

  self->job = weft_job_new (&funcs, self);
}

WeftLiveFeed *
weft_live_feed_new (const char *const *paths, const char *metadata, const WeftOpenOptions *options)
{
  WeftLiveFeed *self = g_object_new (WEFT_TYPE_LIVE_FEED, NULL);

  self->live = weft_live_new (paths, metadata, options);
  self->poll_source = g_timeout_add (POLL_MS, poll_state, self);
  poll_state (self);
  weft_job_start (self->job, weft_live_ref (self->live));
  return self;
}

void
weft_live_feed_set_session (WeftLiveFeed *self, WeftSession *session)
{
  g_return_if_fail (WEFT_IS_LIVE_FEED (self));
  g_return_if_fail (WEFT_IS_SESSION (session));

  self->session = g_object_ref (session);
  g_object_set_data_full (G_OBJECT (session), "weft-live", weft_live_ref (self->live),
                          release_live);
  weft_viewport_set_following (weft_session_get_viewport (session), TRUE);
}

WeftLive *
weft_live_feed_get_live (WeftLiveFeed *self)
{
  g_return_val_if_fail (WEFT_IS_LIVE_FEED (self), NULL);

  return self->live;
}

WeftLiveState
weft_live_feed_get_state (WeftLiveFeed *self)
{
  return self->state;
}

const char *
weft_live_feed_get_message (WeftLiveFeed *self)
{
  g_return_val_if_fail (WEFT_IS_LIVE_FEED (self), NULL);

  return self->message;
}

gboolean
weft_live_feed_is_running (WeftLiveFeed *self)
{
  g_return_val_if_fail (WEFT_IS_LIVE_FEED (self), FALSE);

  return self->poll_source != 0;
}
