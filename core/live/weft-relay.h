/* The viewer's side of lttng-relayd's live protocol: one function for each request. Private to live
 * traces. A connection is for one thread, and every call blocks, with a time-out. Errors are
 * WEFT_ERROR_NETWORK; after one, the connection is of no more use. */
#pragma once

#include "core/live/weft-live.h"

typedef struct
{
  char *relay;          /* HOST[:PORT], as typed */
  GSocketFamily family; /* G_SOCKET_FAMILY_INVALID for any */
  char *target;         /* these two are NULL if the URL names no session */
  char *session;
} WeftRelayUrl;

/* Fails with WEFT_ERROR_USAGE. */
gboolean weft_relay_url_parse (WeftRelayUrl *self, const char *text, GError **error);
void weft_relay_url_clear (WeftRelayUrl *self);
char *
weft_relay_url_for_session (const WeftRelayUrl *self, const char *target, const char *session);

typedef struct
{
  guint64 id;
  guint64 trace_id;
  gboolean is_metadata;
  char *path;
  char *name;
} WeftRelayStream;

typedef enum
{
  WEFT_RELAY_INDEX_OK = 1,
  WEFT_RELAY_INDEX_RETRY,
  WEFT_RELAY_INDEX_HUP,
  WEFT_RELAY_INDEX_ERROR,
  WEFT_RELAY_INDEX_INACTIVE,
  WEFT_RELAY_INDEX_EOF,
} WeftRelayIndexStatus;

typedef struct
{
  WeftRelayIndexStatus status;
  gboolean has_new_metadata;
  guint64 offset; /* these two are in bytes */
  guint64 length;
  guint64 end_cycles;
  guint64 stream_class;
} WeftRelayIndex;

typedef struct _WeftRelay WeftRelay;

/* `url` must outlive the connection. */
WeftRelay *weft_relay_connect (const WeftRelayUrl *url, GCancellable *cancellable, GError **error);
/* Takes `stream`, and greets the relay at its other end. */
WeftRelay *weft_relay_new (const WeftRelayUrl *url,
                           GIOStream *stream,
                           GCancellable *cancellable,
                           GError **error);
void weft_relay_free (WeftRelay *self);

/* WeftLiveSessions. */
GPtrArray *weft_relay_list_sessions (WeftRelay *self, GError **error);
/* These two give WeftRelayStreams. Attaching starts from the oldest packet that the relay has. */
GArray *weft_relay_attach (WeftRelay *self, const WeftLiveSession *session, GError **error);
GArray *
weft_relay_get_new_streams (WeftRelay *self, guint64 session, gboolean *closed, GError **error);
gboolean
weft_relay_get_index (WeftRelay *self, guint64 stream, WeftRelayIndex *index, GError **error);
/* These two replace the content of `bytes`, which is left empty if the relay has nothing to give.
 */
gboolean weft_relay_get_packet (WeftRelay *self,
                                guint64 stream,
                                guint64 offset,
                                guint32 length,
                                GByteArray *bytes,
                                GError **error);
gboolean weft_relay_get_metadata (WeftRelay *self,
                                  guint64 stream,
                                  GByteArray *bytes,
                                  gboolean *gone,
                                  GError **error);
/* For an answer that no relay would give. Returns FALSE. */
gboolean weft_relay_reject_answer (const WeftRelay *self, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (WeftRelayUrl, weft_relay_url_clear)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftRelay, weft_relay_free)
