/* Polls a relay in rounds, and lays out its session in the spool as the relay does on its disk. */
#include "core/live/weft-receivers.h"

#include <glib/gi18n-lib.h>

#include "core/base/weft-error.h"
#include "core/base/weft-limits.h"
#include "core/base/weft-text.h"

#define IDLE_US 50000
#define PACKETS_PER_TURN 4
/* A stream that has promised nothing new for this long no longer holds the others back. */
#define QUIET_TIMER_PERIODS 3
#define QUIET_MARGIN_US 2000000
/* How long after its last stream a trace's metadata may take to close. */
#define CLOSING_US 30000000

typedef struct
{
  guint64 id;
  const char *folder;
  const char *metadata; /* its path; NULL until its stream is announced */
  guint64 metadata_id;
  guint64 metadata_bytes;
  gboolean metadata_gone;
  guint n_streams; /* that have not ended */
  gint64 closed_by_us;
} Trace;

typedef struct
{
  guint64 id;
  Trace *trace;
  const char *path;
  WeftBound bound;
  gboolean ended;
} Stream;

typedef struct
{
  WeftSpool *spool;
  WeftRelay *relay;
  GArray *sessions;   /* the ids of those that are still open */
  GHashTable *traces; /* by id */
  GArray *streams;    /* those that have not ended */
  GPtrArray *closing; /* the traces whose streams have all ended */
  guint n_announced;
  GByteArray *bytes;
  gint64 quiet_us;
  gboolean got_packets; /* in this round */
} Receiver;

static void
receiver_clear (Receiver *self)
{
  g_array_unref (self->sessions);
  g_array_unref (self->streams);
  g_ptr_array_unref (self->closing);
  g_hash_table_unref (self->traces);
  g_byte_array_unref (self->bytes);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Receiver, receiver_clear)

static gboolean
fetch_metadata (Receiver *self, Trace *trace, GError **error)
{
  while (trace->metadata != NULL && !trace->metadata_gone)
    {
      if (!weft_relay_get_metadata (self->relay, trace->metadata_id, self->bytes,
                                    &trace->metadata_gone, error))
        return FALSE;
      if (self->bytes->len == 0)
        break;
      if ((trace->metadata_bytes += self->bytes->len) > WEFT_MAX_METADATA_BYTES)
        return weft_relay_reject_answer (self->relay, error);
      if (!weft_spool_append (self->spool, trace->metadata, self->bytes->data, self->bytes->len,
                              error))
        return FALSE;
      weft_spool_commit (self->spool, trace->metadata);
    }
  return TRUE;
}

static Trace *
find_trace (Receiver *self, const WeftRelayStream *announced)
{
  Trace *trace = g_hash_table_lookup (self->traces, &announced->trace_id);

  if (trace == NULL)
    {
      trace = g_new (Trace, 1);
      *trace =
          (Trace){ announced->trace_id, weft_spool_name_folder (self->spool, announced->path) };
      g_hash_table_insert (self->traces, &trace->id, trace);
    }
  return trace;
}

/* Takes `list`, which is NULL if asking for it failed. */
static gboolean
add_streams (Receiver *self, GArray *list, GError **error)
{
  g_autoptr (GArray) owned = list;

  if (list == NULL)
    return FALSE;
  if ((self->n_announced += list->len) > WEFT_MAX_STREAMS)
    {
      g_set_error (error, WEFT_ERROR, WEFT_ERROR_LIMIT,
                   _ ("The session has more than the limit of %d streams"), WEFT_MAX_STREAMS);
      return FALSE;
    }
  for (guint i = 0; i < list->len; i++)
    {
      const WeftRelayStream *announced = &g_array_index (list, WeftRelayStream, i);
      Trace *trace = find_trace (self, announced);
      Stream stream = { announced->id, trace };

      if (announced->is_metadata && trace->metadata != NULL)
        continue;
      stream.path = weft_spool_name_file (self->spool, trace->folder, announced->name,
                                          announced->is_metadata);
      stream.bound =
          (WeftBound){ trace->folder, .holds_until_us = g_get_monotonic_time () + self->quiet_us };
      if (!announced->is_metadata)
        {
          g_array_append_val (self->streams, stream);
          trace->n_streams++;
          continue;
        }
      trace->metadata = stream.path;
      trace->metadata_id = announced->id;
      if (!fetch_metadata (self, trace, error))
        return FALSE;
    }
  return TRUE;
}

/* A packet that the relay has dropped meanwhile is left out, and shows as a loss in its stream. */
static gboolean
fetch_packet (Receiver *self, const Stream *stream, const WeftRelayIndex *index, GError **error)
{
  for (guint64 done = 0; done < index->length; done += self->bytes->len)
    {
      gboolean fetched =
          weft_relay_get_packet (self->relay, stream->id, index->offset + done,
                                 MIN (index->length - done, WEFT_MIB), self->bytes, error)
          && weft_spool_append (self->spool, stream->path, self->bytes->data, self->bytes->len,
                                error);

      if (!fetched || self->bytes->len == 0)
        {
          weft_spool_roll_back (self->spool, stream->path);
          return fetched;
        }
    }
  weft_spool_commit (self->spool, stream->path);
  self->got_packets = TRUE;
  return TRUE;
}

static gboolean
poll_stream (Receiver *self, Stream *stream, GError **error)
{
  WeftRelayIndex index = { .status = WEFT_RELAY_INDEX_OK };

  for (guint i = 0; i < PACKETS_PER_TURN && index.status == WEFT_RELAY_INDEX_OK; i++)
    {
      if (!weft_relay_get_index (self->relay, stream->id, &index, error)
          || (index.has_new_metadata && !fetch_metadata (self, stream->trace, error))
          || (index.status == WEFT_RELAY_INDEX_OK && !fetch_packet (self, stream, &index, error)))
        return FALSE;

      if (index.status != WEFT_RELAY_INDEX_OK && index.status != WEFT_RELAY_INDEX_INACTIVE)
        stream->ended = index.status != WEFT_RELAY_INDEX_RETRY;
      else if (!stream->bound.is_known || index.end_cycles > stream->bound.cycles)
        stream->bound = (WeftBound){ stream->trace->folder, TRUE, index.stream_class,
                                     index.end_cycles, g_get_monotonic_time () + self->quiet_us };
    }
  return TRUE;
}

static gboolean
poll_sessions (Receiver *self, GError **error)
{
  for (guint i = self->sessions->len; i-- > 0;)
    {
      gboolean closed = FALSE;

      if (!add_streams (self,
                        weft_relay_get_new_streams (self->relay,
                                                    g_array_index (self->sessions, guint64, i),
                                                    &closed, error),
                        error))
        return FALSE;
      if (closed)
        g_array_remove_index_fast (self->sessions, i);
    }
  return TRUE;
}

/* The relay keeps a trace's metadata open until the viewer asks for it after it has closed. */
static gboolean
release_traces (Receiver *self, GError **error)
{
  for (guint i = self->closing->len; i-- > 0;)
    {
      Trace *trace = g_ptr_array_index (self->closing, i);

      if (!fetch_metadata (self, trace, error))
        return FALSE;
      if (trace->metadata_gone || g_get_monotonic_time () > trace->closed_by_us)
        g_ptr_array_remove_index_fast (self->closing, i);
    }
  return TRUE;
}

static gboolean
run_round (Receiver *self, GError **error)
{
  GArray *bounds;

  self->got_packets = FALSE;
  for (guint i = self->streams->len; i-- > 0;)
    {
      Stream *stream = &g_array_index (self->streams, Stream, i);

      if (!poll_stream (self, stream, error))
        return FALSE;
      if (stream->ended && --stream->trace->n_streams == 0)
        {
          stream->trace->closed_by_us = g_get_monotonic_time () + CLOSING_US;
          g_ptr_array_add (self->closing, stream->trace);
        }
      if (stream->ended)
        g_array_remove_index_fast (self->streams, i);
    }

  /* After the promises, so that a stream that began before them is known to hold them back. */
  if (!poll_sessions (self, error) || !release_traces (self, error))
    return FALSE;
  bounds = g_array_new (FALSE, FALSE, sizeof (WeftBound));
  for (guint i = 0; i < self->streams->len; i++)
    g_array_append_val (bounds, g_array_index (self->streams, Stream, i).bound);
  weft_spool_set_bounds (self->spool, bounds);
  return TRUE;
}

/* The kernel's and user space's parts of one session are listed apart, under the same name. */
static gboolean
attach (Receiver *self, const WeftRelayUrl *url, GError **error)
{
  g_autoptr (GPtrArray) sessions = weft_relay_list_sessions (self->relay, error);
  g_autofree char *name = weft_text_line (url->session, -1);
  g_autofree char *target = weft_text_line (url->target, -1);

  if (sessions == NULL)
    return FALSE;
  for (guint i = 0; i < sessions->len; i++)
    {
      const WeftLiveSession *session = g_ptr_array_index (sessions, i);

      if (!g_str_equal (session->host, url->target) || !g_str_equal (session->name, url->session))
        continue;
      self->quiet_us =
          MAX (self->quiet_us, (gint64) session->timer_us * QUIET_TIMER_PERIODS + QUIET_MARGIN_US);
      g_array_append_val (self->sessions, session->id);
      if (!add_streams (self, weft_relay_attach (self->relay, session, error), error))
        return FALSE;
    }
  if (self->sessions->len == 0)
    g_set_error (error, WEFT_ERROR, WEFT_ERROR_NOT_FOUND,
                 _ ("The relay at %s has no session “%s” from “%s”"), url->relay, name, target);
  return self->sessions->len > 0;
}

gboolean
weft_receive_session (WeftSpool *spool, WeftRelay *relay, const WeftRelayUrl *url, GError **error)
{
  g_auto (Receiver) self = {
    .spool = spool,
    .relay = relay,
    .sessions = g_array_new (FALSE, FALSE, sizeof (guint64)),
    .traces = g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL, g_free),
    .streams = g_array_new (FALSE, FALSE, sizeof (Stream)),
    .closing = g_ptr_array_new (),
    .bytes = g_byte_array_new (),
  };

  if (!attach (&self, url, error))
    return FALSE;
  while (run_round (&self, error))
    {
      if (self.sessions->len + self.streams->len == 0)
        return TRUE;
      if (!self.got_packets)
        g_usleep (IDLE_US);
    }
  return FALSE;
}
