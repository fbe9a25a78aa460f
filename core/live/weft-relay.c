/* All integers on the wire are big-endian, and records have no padding. */
#include "core/live/weft-relay.h"

#include <glib/gi18n-lib.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include "core/base/weft-error.h"
#include "core/base/weft-limits.h"
#include "core/base/weft-text.h"

#define DEFAULT_PORT 5344
#define TIMEOUT_SECONDS 10
#define MAJOR_VERSION 2
/* From this version on, names in the list of sessions have lengths, and CTF 2 is offered. */
#define MINOR_VERSION 15
#define MAX_SESSIONS 10000

#define HEADER_BYTES 16
#define MAX_BODY_BYTES 20
#define HOST_BYTES 64
#define NAME_BYTES 255
#define PATH_BYTES 4096

#define STATUS_OK 1
#define COMMAND_CONNECTION 1
#define SEEK_OLDEST 1
#define FLAG_NEW_METADATA 1

typedef enum
{
  CONNECT = 1,
  LIST_SESSIONS,
  ATTACH_SESSION,
  GET_NEXT_INDEX,
  GET_PACKET,
  GET_METADATA,
  GET_NEW_STREAMS,
  CREATE_SESSION,
} Command;

enum
{
  ATTACH_TAKEN = 2,
  ATTACH_UNKNOWN,
  ATTACH_NOT_LIVE
};
/* Of the answers about metadata and about new streams. */
enum
{
  NEWS_NONE = 2,
  NEWS_ERROR,
  NEWS_HUP
};

struct _WeftRelay
{
  const WeftRelayUrl *url;
  GIOStream *stream;
  GCancellable *cancellable;
  guint minor_version;
  gboolean has_viewer_session;
};

static guint64
get (const guint8 *bytes, guint size)
{
  guint64 value = 0;

  for (guint i = 0; i < size; i++)
    value = value << 8 | bytes[i];
  return value;
}

static void
put (guint8 *bytes, guint size, guint64 value)
{
  for (; size > 0; value >>= 8)
    bytes[--size] = value & 0xff;
}

static char *
get_text (const guint8 *bytes, gsize size)
{
  return weft_text_valid ((const char *) bytes, (gssize) strnlen ((const char *) bytes, size));
}

gboolean
weft_relay_reject_answer (const WeftRelay *self, GError **error)
{
  g_set_error (error, WEFT_ERROR, WEFT_ERROR_NETWORK,
               _ ("%s does not answer like the live port of an LTTng relay"), self->url->relay);
  return FALSE;
}

/* `cause` is NULL if the other end closed the connection. */
static gboolean
fail (const WeftRelay *self, const GError *cause, GError **error)
{
  if (g_cancellable_set_error_if_cancelled (self->cancellable, error))
    return FALSE;
  if (g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_TIMED_OUT))
    g_set_error (error, WEFT_ERROR, WEFT_ERROR_NETWORK,
                 _ ("The relay at %s has not answered for %d seconds"), self->url->relay,
                 TIMEOUT_SECONDS);
  else
    g_set_error (error, WEFT_ERROR, WEFT_ERROR_NETWORK,
                 _ ("The connection to the relay at %s was lost: %s"), self->url->relay,
                 cause != NULL ? cause->message : _ ("the relay closed it"));
  return FALSE;
}

static gboolean
receive (WeftRelay *self, guint8 *bytes, gsize length, GError **error)
{
  g_autoptr (GError) cause = NULL;
  gsize got = 0;

  if (length > 0)
    g_input_stream_read_all (g_io_stream_get_input_stream (self->stream), bytes, length, &got,
                             self->cancellable, &cause);
  return got == length || fail (self, cause, error);
}

/* Every body is a prefix of two 64-bit numbers and a 32-bit one. Receives the reply's fixed part.
 */
static gboolean
ask (WeftRelay *self,
     Command command,
     const guint64 body[3],
     guint8 *reply,
     gsize reply_bytes,
     GError **error)
{
  static const guint8 body_bytes[CREATE_SESSION + 1] = {
    [CONNECT] = 20,    [ATTACH_SESSION] = 20, [GET_NEXT_INDEX] = 8,
    [GET_PACKET] = 20, [GET_METADATA] = 8,    [GET_NEW_STREAMS] = 8
  };
  guint8 request[HEADER_BYTES + MAX_BODY_BYTES] = { 0 };
  g_autoptr (GError) cause = NULL;

  put (request, 8, body_bytes[command]);
  put (request + 8, 4, command);
  for (gsize i = 0; body != NULL && i < 3; i++)
    put (request + HEADER_BYTES + 8 * i, i < 2 ? 8 : 4, body[i]);
  if (!g_output_stream_write_all (g_io_stream_get_output_stream (self->stream), request,
                                  HEADER_BYTES + body_bytes[command], NULL, self->cancellable,
                                  &cause))
    return fail (self, cause, error);
  return receive (self, reply, reply_bytes, error);
}

WeftRelay *
weft_relay_new (const WeftRelayUrl *url,
                GIOStream *stream,
                GCancellable *cancellable,
                GError **error)
{
  g_autoptr (WeftRelay) self = g_new (WeftRelay, 1);
  guint8 reply[20];

  *self = (WeftRelay){ url, stream, cancellable };
  if (!ask (self, CONNECT,
            (guint64[]){ 0, (guint64) MAJOR_VERSION << 32 | MINOR_VERSION, COMMAND_CONNECTION },
            reply, sizeof reply, error)
      || (get (reply + 8, 4) != MAJOR_VERSION && !weft_relay_reject_answer (self, error)))
    return NULL;
  self->minor_version = MIN (get (reply + 12, 4), MINOR_VERSION);
  return g_steal_pointer (&self);
}

WeftRelay *
weft_relay_connect (const WeftRelayUrl *url, GCancellable *cancellable, GError **error)
{
  g_autoptr (GSocketClient) client = g_socket_client_new ();
  g_autoptr (GError) cause = NULL;
  GSocketConnection *connection;

  /* A proxy would be an address that the user did not give. */
  g_socket_client_set_enable_proxy (client, FALSE);
  g_socket_client_set_family (client, url->family);
  g_socket_client_set_timeout (client, TIMEOUT_SECONDS);
  connection =
      g_socket_client_connect_to_host (client, url->relay, DEFAULT_PORT, cancellable, &cause);
  if (connection == NULL)
    {
      /* GIO repeats the host before the cause. */
      const char *colon = g_strrstr (cause->message, ": ");

      if (!g_cancellable_set_error_if_cancelled (cancellable, error))
        g_set_error (error, WEFT_ERROR, WEFT_ERROR_NETWORK,
                     _ ("Cannot connect to the relay at %s: %s"), url->relay,
                     colon != NULL ? colon + 2 : cause->message);
      return NULL;
    }
  g_socket_set_option (g_socket_connection_get_socket (connection), IPPROTO_TCP, TCP_NODELAY, TRUE,
                       NULL);
  return weft_relay_new (url, G_IO_STREAM (connection), cancellable, error);
}

void
weft_relay_free (WeftRelay *self)
{
  g_object_unref (self->stream);
  g_free (self);
}

static void
session_free (gpointer data)
{
  WeftLiveSession *session = data;

  g_free (session->url);
  g_free (session->host);
  g_free (session->name);
  g_free (session);
}

static WeftLiveSession *
receive_session (WeftRelay *self, GError **error)
{
  gboolean has_lengths = self->minor_version >= MINOR_VERSION;
  guint8 record[32], names[2 * PATH_BYTES];
  gsize host_bytes, name_bytes;
  WeftLiveSession session;

  if (!receive (self, record, has_lengths ? 32 : 20, error))
    return NULL;
  host_bytes = has_lengths ? get (record + 20, 4) : HOST_BYTES;
  name_bytes = has_lengths ? get (record + 24, 4) : NAME_BYTES;
  if ((MAX (host_bytes, name_bytes) > PATH_BYTES && !weft_relay_reject_answer (self, error))
      || !receive (self, names, host_bytes + name_bytes, error))
    return NULL;

  session = (WeftLiveSession){
    .host = get_text (names, host_bytes),
    .name = get_text (names + host_bytes, name_bytes),
    .id = get (record, 8),
    .timer_us = get (record + 8, 4),
    .n_viewers = get (record + 12, 4),
    .n_streams = get (record + 16, 4),
  };
  session.url = weft_relay_url_for_session (self->url, session.host, session.name);
  return g_memdup2 (&session, sizeof session);
}

GPtrArray *
weft_relay_list_sessions (WeftRelay *self, GError **error)
{
  g_autoptr (GPtrArray) sessions = g_ptr_array_new_with_free_func (session_free);
  guint8 reply[4];

  if (!ask (self, LIST_SESSIONS, NULL, reply, sizeof reply, error)
      || (get (reply, 4) > MAX_SESSIONS && !weft_relay_reject_answer (self, error)))
    return NULL;
  while (sessions->len < get (reply, 4))
    {
      WeftLiveSession *session = receive_session (self, error);

      if (session == NULL)
        return NULL;
      g_ptr_array_add (sessions, session);
    }
  return g_steal_pointer (&sessions);
}

GPtrArray *
weft_live_list_sessions (const char *url, GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  g_auto (WeftRelayUrl) parsed = { 0 };
  g_autoptr (WeftRelay) relay = weft_relay_url_parse (&parsed, url, error)
                                    ? weft_relay_connect (&parsed, cancellable, error)
                                    : NULL;

  return relay != NULL ? weft_relay_list_sessions (relay, error) : NULL;
}

static void
clear_stream (gpointer data)
{
  g_free (((WeftRelayStream *) data)->path);
  g_free (((WeftRelayStream *) data)->name);
}

static GArray *
receive_streams (WeftRelay *self, guint64 count, GError **error)
{
  g_autoptr (GArray) streams = g_array_new (FALSE, FALSE, sizeof (WeftRelayStream));
  guint8 record[20 + PATH_BYTES + NAME_BYTES];

  g_array_set_clear_func (streams, clear_stream);
  if (count > WEFT_MAX_STREAMS && !weft_relay_reject_answer (self, error))
    return NULL;
  while (streams->len < count)
    {
      WeftRelayStream stream;

      if (!receive (self, record, sizeof record, error))
        return NULL;
      stream = (WeftRelayStream){ get (record, 8), get (record + 8, 8), get (record + 16, 4) != 0,
                                  get_text (record + 20, PATH_BYTES),
                                  get_text (record + 20 + PATH_BYTES, NAME_BYTES) };
      g_array_append_val (streams, stream);
    }
  return g_steal_pointer (&streams);
}

static void
explain_refusal (const WeftRelay *self,
                 const WeftLiveSession *session,
                 guint status,
                 GError **error)
{
  g_autofree char *name = weft_text_line (session->name, -1);

  if (status == ATTACH_TAKEN)
    g_set_error (error, WEFT_ERROR, WEFT_ERROR_NETWORK,
                 _ ("The session “%s” already has a viewer, and a relay allows only one"), name);
  else if (status == ATTACH_UNKNOWN)
    g_set_error (error, WEFT_ERROR, WEFT_ERROR_NETWORK, _ ("The session “%s” has ended"), name);
  else if (status == ATTACH_NOT_LIVE)
    g_set_error (error, WEFT_ERROR, WEFT_ERROR_NETWORK,
                 _ ("The session “%s” is not live; create it with “lttng create --live”"), name);
  else
    weft_relay_reject_answer (self, error);
}

GArray *
weft_relay_attach (WeftRelay *self, const WeftLiveSession *session, GError **error)
{
  guint8 reply[8];

  if (!self->has_viewer_session
      && (!ask (self, CREATE_SESSION, NULL, reply, 4, error)
          || (get (reply, 4) != STATUS_OK && !weft_relay_reject_answer (self, error))))
    return NULL;
  self->has_viewer_session = TRUE;

  if (!ask (self, ATTACH_SESSION, (guint64[]){ session->id, 0, SEEK_OLDEST }, reply, sizeof reply,
            error))
    return NULL;
  if (get (reply, 4) == STATUS_OK)
    return receive_streams (self, get (reply + 4, 4), error);
  explain_refusal (self, session, get (reply, 4), error);
  return NULL;
}

static gboolean
check_status (const WeftRelay *self, guint64 status, guint highest, GError **error)
{
  return (status >= STATUS_OK && status <= highest) || weft_relay_reject_answer (self, error);
}

GArray *
weft_relay_get_new_streams (WeftRelay *self, guint64 session, gboolean *closed, GError **error)
{
  guint8 reply[8];

  if (!ask (self, GET_NEW_STREAMS, (guint64[3]){ session }, reply, sizeof reply, error)
      || !check_status (self, get (reply, 4), NEWS_HUP, error))
    return NULL;
  *closed = get (reply, 4) >= NEWS_ERROR;
  return receive_streams (self, get (reply, 4) == STATUS_OK ? get (reply + 4, 4) : 0, error);
}

gboolean
weft_relay_get_index (WeftRelay *self, guint64 stream, WeftRelayIndex *index, GError **error)
{
  guint8 reply[64];

  if (!ask (self, GET_NEXT_INDEX, (guint64[3]){ stream }, reply, sizeof reply, error)
      || !check_status (self, get (reply + 56, 4), WEFT_RELAY_INDEX_EOF, error))
    return FALSE;
  *index = (WeftRelayIndex){
    .status = get (reply + 56, 4),
    .has_new_metadata = (get (reply + 60, 4) & FLAG_NEW_METADATA) != 0,
    .offset = get (reply, 8),
    .length = get (reply + 8, 8) / 8,
    .end_cycles = get (reply + 32, 8),
    .stream_class = get (reply + 48, 8),
  };
  return index->status != WEFT_RELAY_INDEX_OK || (index->length > 0 && index->length <= G_MAXUINT32)
         || weft_relay_reject_answer (self, error);
}

static gboolean
receive_bytes (WeftRelay *self, GByteArray *bytes, guint64 length, guint64 most, GError **error)
{
  if (length > most)
    return weft_relay_reject_answer (self, error);
  g_byte_array_set_size (bytes, length);
  return receive (self, bytes->data, length, error);
}

gboolean
weft_relay_get_packet (WeftRelay *self,
                       guint64 stream,
                       guint64 offset,
                       guint32 length,
                       GByteArray *bytes,
                       GError **error)
{
  guint8 reply[12];

  return ask (self, GET_PACKET, (guint64[]){ stream, offset, length }, reply, sizeof reply, error)
         && check_status (self, get (reply, 4), NEWS_HUP, error)
         && receive_bytes (self, bytes, get (reply, 4) == STATUS_OK ? get (reply + 4, 4) : 0,
                           length, error);
}

gboolean
weft_relay_get_metadata (WeftRelay *self,
                         guint64 stream,
                         GByteArray *bytes,
                         gboolean *gone,
                         GError **error)
{
  guint8 reply[12];

  if (!ask (self, GET_METADATA, (guint64[3]){ stream }, reply, sizeof reply, error)
      || !check_status (self, get (reply + 8, 4), NEWS_ERROR, error))
    return FALSE;
  *gone = get (reply + 8, 4) == NEWS_ERROR;
  return receive_bytes (self, bytes, get (reply + 8, 4) == STATUS_OK ? get (reply, 8) : 0,
                        WEFT_MAX_METADATA_BYTES, error);
}
