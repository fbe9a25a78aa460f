#include "core/live/weft-live.h"

#include <glib/gi18n-lib.h>

#include "core/base/weft-counted.h"
#include "core/base/weft-error.h"
#include "core/formats/open/weft-discover.h"
#include "core/live/weft-receivers.h"
#include "core/live/weft-watch.h"

#define POLL_US 100000
#define RECEIVING_US (3 * G_USEC_PER_SEC)

struct _WeftLive
{
  GStrv paths;
  char *metadata;
  WeftOpenOptions options;
  GStringChunk *offset_names;
  GCancellable *stop;

  /* For the thread that calls weft_live_next(). */
  GStrv folders; /* NULL until following has begun */
  WeftRelayUrl url;
  GThread *receiver;
  WeftWatch *watch;
  WeftTrace *latest; /* the latest that was opened, and the basis for the next */
  gboolean latest_is_out;
  WeftTime horizon; /* of the latest that was given out */
  GError *open_error;
  gint64 next_poll_us;
  gboolean finished;

  GMutex mutex; /* for the rest */
  WeftSpool *spool;
  gboolean connected; /* atomic */
  gboolean source_ended;
  gboolean stopped_by_user;
  GError *failure;
  gint64 news_us; /* monotonic; 0 before the first events */
};

WeftLive *
weft_live_new (const char *const *paths, const char *metadata, const WeftOpenOptions *options)
{
  WeftLive *self = g_atomic_rc_box_new0 (WeftLive);
  WeftOffset *offsets;

  self->paths = g_strdupv ((char **) paths);
  self->metadata = g_strdup (metadata);
  self->options = options != NULL ? *options : (WeftOpenOptions){ 0 };
  self->offset_names = g_string_chunk_new (64);
  self->options.offsets = offsets =
      g_memdup2 (self->options.offsets, self->options.n_offsets * sizeof (WeftOffset));
  for (guint i = 0; i < self->options.n_offsets; i++)
    offsets[i].trace = g_string_chunk_insert (self->offset_names, offsets[i].trace);
  self->stop = g_cancellable_new ();
  self->watch = weft_watch_new ();
  self->horizon = WEFT_TIME_MIN;
  g_mutex_init (&self->mutex);
  return self;
}

static void
end_receiving (WeftLive *self)
{
  g_cancellable_cancel (self->stop);
  if (self->receiver != NULL)
    g_thread_join (g_steal_pointer (&self->receiver));
}

static void
live_clear (gpointer data)
{
  WeftLive *self = data;

  end_receiving (self);
  g_clear_pointer (&self->latest, weft_trace_unref);
  g_clear_pointer (&self->spool, weft_spool_free);
  g_clear_error (&self->open_error);
  g_clear_error (&self->failure);
  weft_watch_free (self->watch);
  weft_relay_url_clear (&self->url);
  g_object_unref (self->stop);
  g_string_chunk_free (self->offset_names);
  g_free ((gpointer) self->options.offsets);
  g_strfreev (self->folders);
  g_strfreev (self->paths);
  g_free (self->metadata);
  g_mutex_clear (&self->mutex);
}

WEFT_DEFINE_COUNTED (WeftLive, weft_live, live_clear)

gboolean
weft_live_is_spooled (const WeftLive *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return self->metadata != NULL || weft_live_is_url (self->paths[0]);
}

/* Takes `error`, which is NULL for a good end. The first end counts. */
static void
end_source (WeftLive *self, GError *error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  if (!self->source_ended)
    self->failure = g_steal_pointer (&error);
  self->source_ended = TRUE;
  g_clear_error (&error);
}

void
weft_live_stop (WeftLive *self)
{
  g_return_if_fail (self != NULL);

  g_mutex_lock (&self->mutex);
  self->stopped_by_user |= !self->source_ended;
  self->source_ended = TRUE;
  g_mutex_unlock (&self->mutex);
  g_cancellable_cancel (self->stop);
}

static gpointer
receive (gpointer data)
{
  WeftLive *self = data;
  g_autoptr (WeftRelay) relay = NULL;
  GError *error = NULL;

  if (self->metadata != NULL)
    weft_receive_stream (self->spool, self->paths[0], self->metadata, self->stop, &error);
  else if ((relay = weft_relay_connect (&self->url, self->stop, &error)) != NULL)
    weft_receive_session (self->spool, relay, &self->url, &error);
  end_source (self, error);
  return NULL;
}

static gboolean
begin_receiving (WeftLive *self, GError **error)
{
  g_autofree char *base =
      g_path_get_basename (g_str_equal (self->paths[0], "-") ? "stdin" : self->paths[0]);
  WeftSpool *spool;

  if (self->paths[1] != NULL)
    {
      g_set_error_literal (
          error, WEFT_ERROR, WEFT_ERROR_USAGE,
          _ ("A relay’s session or a stream cannot be opened together with other traces"));
      return FALSE;
    }
  if (self->metadata == NULL && !weft_relay_url_parse (&self->url, self->paths[0], error))
    return FALSE;
  if (self->metadata == NULL && self->url.session == NULL)
    {
      g_set_error (error, WEFT_ERROR, WEFT_ERROR_USAGE,
                   _ ("Name a session too, as in net://%s/host/TARGET/SESSION"), self->url.relay);
      return FALSE;
    }
  if ((spool = weft_spool_new (base, error)) == NULL)
    return FALSE;

  g_mutex_lock (&self->mutex);
  self->spool = spool;
  g_mutex_unlock (&self->mutex);
  self->folders = g_strdupv ((char *[]){ (char *) weft_spool_get_folder (spool), NULL });
  self->receiver = g_thread_new ("receiver", receive, self);
  return TRUE;
}

/* A file within a trace stands for its folder, which is then what has to be watched. */
static gboolean
find_folders (WeftLive *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (WeftTrace) owner = weft_trace_new ();
  g_autoptr (GStrvBuilder) folders = g_strv_builder_new ();

  for (guint i = 0; self->paths[i] != NULL; i++)
    {
      WeftRoot *root = weft_root_open (self->paths[i], FALSE, cancellable, error);

      if (root == NULL)
        return FALSE;
      g_ptr_array_add (owner->roots, root);
      if (root->is_archive)
        {
          g_autofree char *name = g_filename_display_name (self->paths[i]);

          g_set_error (error, WEFT_ERROR, WEFT_ERROR_USAGE,
                       _ ("%s is an archive, which cannot be followed"), name);
          return FALSE;
        }
      g_strv_builder_add (folders, root->path);
    }
  self->folders = g_strv_builder_end (folders);
  return TRUE;
}

static gboolean
reopen (WeftLive *self, gboolean growing, GCancellable *cancellable)
{
  WeftOpenOptions options = self->options;
  WeftTrace *trace;

  options.previous = self->latest;
  options.growing = growing;
  g_clear_error (&self->open_error);
  trace = weft_trace_open ((const char *const *) self->folders, &options, cancellable,
                           &self->open_error);
  if (trace == NULL)
    return FALSE;

  trace->horizon = self->horizon;
  g_clear_pointer (&self->latest, weft_trace_unref);
  self->latest = trace;
  self->latest_is_out = FALSE;
  return TRUE;
}

static WeftTrace *
give_out (WeftLive *self, WeftTime horizon)
{
  self->latest->horizon = self->horizon = horizon;
  self->latest_is_out = TRUE;
  return weft_trace_ref (self->latest);
}

/* A folder's metadata may be half written, but a stream's came whole. */
static gboolean
is_hopeless (const WeftLive *self, const GError *error)
{
  return error->domain == WEFT_ERROR
         && (error->code == WEFT_ERROR_LIMIT || self->metadata != NULL
             || self->horizon > WEFT_TIME_MIN);
}

/* NULL if there is nothing new to show. */
static WeftTrace *
poll_once (WeftLive *self, GCancellable *cancellable)
{
  g_autoptr (GArray) bounds = self->spool != NULL ? weft_spool_dup_bounds (self->spool) : NULL;
  WeftTime horizon;

  if (self->spool != NULL && bounds == NULL)
    return NULL;
  g_atomic_int_set (&self->connected, TRUE);

  if (weft_watch_poll (self->watch, (const char *const *) self->folders)
      || g_error_matches (self->open_error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    reopen (self, TRUE, cancellable);
  if (self->open_error != NULL && is_hopeless (self, self->open_error))
    end_source (self, g_error_copy (self->open_error));
  if (self->latest == NULL || self->open_error != NULL)
    return NULL;

  /* One that is out must not change, so a later horizon takes another opening. */
  horizon = weft_watch_find_horizon (self->watch, self->latest, bounds);
  if (horizon <= MAX (self->horizon, self->latest->range.begin)
      || (self->latest_is_out && !reopen (self, TRUE, cancellable)))
    return NULL;

  g_mutex_lock (&self->mutex);
  self->news_us = g_get_monotonic_time ();
  g_mutex_unlock (&self->mutex);
  return give_out (self, horizon);
}

/* The last trace; NULL if there is none, or if this is cancelled. */
static WeftTrace *
finish (WeftLive *self, GCancellable *cancellable)
{
  /* Only a stream that has ended by itself shows that half a packet will stay so. */
  gboolean may_grow = self->metadata == NULL || !weft_live_has_ended_by_itself (self);
  g_autoptr (GMutexLocker) locker = NULL;
  gboolean opened;

  end_receiving (self);
  opened = self->folders != NULL && reopen (self, may_grow, cancellable);
  self->finished = opened || !g_cancellable_is_cancelled (cancellable);
  if (opened && (self->latest->has_events || self->failure == NULL))
    return give_out (self, WEFT_TIME_MAX + 1);

  locker = g_mutex_locker_new (&self->mutex);
  if (self->failure != NULL || !self->finished)
    return NULL;
  if (self->spool != NULL && g_error_matches (self->open_error, WEFT_ERROR, WEFT_ERROR_NOT_FOUND))
    self->failure = g_error_new_literal (WEFT_ERROR, WEFT_ERROR_NOT_FOUND,
                                         _ ("Following ended before any trace arrived"));
  else
    self->failure = g_steal_pointer (&self->open_error);
  return NULL;
}

static gboolean
has_source_ended (WeftLive *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  return self->source_ended;
}

WeftTrace *
weft_live_next (WeftLive *self, GCancellable *cancellable, GError **error)
{
  GError *failure = NULL;
  WeftTrace *trace = NULL;

  g_return_val_if_fail (self != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  if (self->folders == NULL && !self->finished
      && !(weft_live_is_spooled (self) ? begin_receiving (self, &failure)
                                       : find_folders (self, cancellable, &failure)))
    {
      end_source (self, g_error_copy (failure));
      g_propagate_error (error, failure);
      self->finished = TRUE;
      return NULL;
    }

  while (trace == NULL && !self->finished)
    {
      g_usleep (CLAMP (self->next_poll_us - g_get_monotonic_time (), 0, POLL_US));
      self->next_poll_us = g_get_monotonic_time () + POLL_US;
      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return NULL;
      trace = has_source_ended (self) ? finish (self, cancellable) : poll_once (self, cancellable);
    }
  if (trace == NULL && self->failure != NULL)
    g_propagate_error (error, g_error_copy (self->failure));
  return trace;
}

static WeftLiveState
get_state_locked (const WeftLive *self)
{
  if (self->source_ended)
    return self->failure != NULL ? WEFT_LIVE_FAILED : WEFT_LIVE_ENDED;
  if (!g_atomic_int_get (&self->connected) && weft_live_is_spooled (self))
    return WEFT_LIVE_CONNECTING;
  return self->news_us != 0 && g_get_monotonic_time () - self->news_us < RECEIVING_US
             ? WEFT_LIVE_RECEIVING
             : WEFT_LIVE_WAITING;
}

WeftLiveState
weft_live_get_state (WeftLive *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  return get_state_locked (self);
}

gboolean
weft_live_has_ended_by_itself (WeftLive *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  return self->source_ended && !self->stopped_by_user;
}

char *
weft_live_dup_message (WeftLive *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  switch (get_state_locked (self))
    {
    case WEFT_LIVE_CONNECTING:
      return g_strdup (_ ("Connecting"));
    case WEFT_LIVE_WAITING:
      return g_strdup (_ ("Waiting for events"));
    case WEFT_LIVE_RECEIVING:
      return g_strdup (_ ("Receiving events"));
    case WEFT_LIVE_FAILED:
      return g_strdup (self->failure->message);
    default:
      return g_strdup (self->stopped_by_user    ? _ ("Following has stopped")
                       : self->metadata != NULL ? _ ("The stream has ended")
                                                : _ ("The session has ended"));
    }
}

gboolean
weft_live_save (WeftLive *self, const char *folder, GCancellable *cancellable, GError **error)
{
  WeftSpool *spool;

  g_return_val_if_fail (self != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  g_mutex_lock (&self->mutex);
  spool = self->spool;
  g_mutex_unlock (&self->mutex);
  if (spool != NULL)
    return weft_spool_save (spool, folder, cancellable, error);
  g_set_error_literal (error, WEFT_ERROR, WEFT_ERROR_NOT_FOUND, _ ("Nothing has been received"));
  return FALSE;
}
