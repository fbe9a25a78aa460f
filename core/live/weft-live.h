/* A trace that is still being recorded, as a series of ever longer WeftTraces.
 *
 * What arrives from a relay, a pipe or a device is spooled to a folder in the cache, so that all
 * sources are followed in one way. On one worker thread:
 *
 *   while ((trace = weft_live_next (live, cancellable, &error)) != NULL)
 *     {
 *       index ? weft_index_set_trace (index, trace) : (index = weft_index_new (trace, ...));
 *       weft_index_build (index, ...);
 *     }
 *
 * An index that was built from an ordinary trace cannot be continued: to follow a folder that is
 * open already, start again from weft_live_new(). */
#pragma once

#include "core/formats/open/weft-open.h"

typedef enum
{
  WEFT_LIVE_CONNECTING,
  WEFT_LIVE_WAITING,   /* all is well, but nothing has come lately */
  WEFT_LIVE_RECEIVING, /* events have come lately */
  WEFT_LIVE_ENDED,     /* the source ended, or the user stopped following */
  WEFT_LIVE_FAILED,    /* what was received stays */
} WeftLiveState;

typedef struct _WeftLive WeftLive;

/* Whether `path` is a relay's address, such as "net://host/host/target/session". */
gboolean weft_live_is_url (const char *path);

/* `paths` are folders, or one session's URL. With `metadata`, the path of a metadata file, they are
 * one FIFO, device or file, or "-" for standard input. `options` may be NULL. Copies its arguments,
 * and never waits. */
WeftLive *
weft_live_new (const char *const *paths, const char *metadata, const WeftOpenOptions *options);
WeftLive *weft_live_ref (WeftLive *self);
/* Dropping the last reference disconnects and removes the spool: keep one while its traces are in
 * use. */
void weft_live_unref (WeftLive *self);

/* Waits for the first trace with events, then for each successor. The last one has the horizon
 * WEFT_TIME_MAX + 1, also after a failure. The call after that gives NULL, with `error` set if the
 * source failed. For one thread at a time, and not the main one. */
WeftTrace *weft_live_next (WeftLive *self, GCancellable *cancellable, GError **error);

/* These are for any thread, and never wait. */

/* Ends following: weft_live_next() delivers what was held back, and then NULL. */
void weft_live_stop (WeftLive *self);
WeftLiveState weft_live_get_state (WeftLive *self);
/* Whether the source ended or failed before weft_live_stop() was called. */
gboolean weft_live_has_ended_by_itself (WeftLive *self);
/* A translated sentence on the state, such as the cause of a failure. Not escaped. */
char *weft_live_dup_message (WeftLive *self);
/* Whether the trace exists only in the spool, so that the user may want to save it. */
gboolean weft_live_is_spooled (const WeftLive *self);

/* Whether `folder` is new or empty, and can be written. Does I/O. */
gboolean weft_live_can_save (const char *folder, GError **error);
/* Copies what the spool holds to `folder`, which must be new or empty, as a CTF trace. Blocks, and
 * may be called while following goes on. */
gboolean
weft_live_save (WeftLive *self, const char *folder, GCancellable *cancellable, GError **error);

/* A session that a relay offers. Its strings are valid UTF-8. */
typedef struct
{
  char *url; /* for weft_live_new() */
  char *host;
  char *name;
  guint64 id;
  guint timer_us; /* 0 if the session is not live, and cannot be followed */
  guint n_viewers;
  guint n_streams;
} WeftLiveSession;

/* Whether `url` names a session, and not only a relay. */
gboolean weft_live_url_has_session (const char *url);
/* The WeftLiveSessions at "net://HOST[:PORT]" or "HOST[:PORT]". Blocks, with a time-out. */
GPtrArray *weft_live_list_sessions (const char *url, GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftLive, weft_live_unref)
