#include "core/analysis/tracks/weft-span-messages.h"

/* Nothing tells when the last subscriber has had a message, so the oldest are forgotten. */
#define MAX_MESSAGES 262144

typedef struct
{
  guint64 stamp;
  const char *topic; /* of the names; NULL if it is unknown */

  WeftTime time;
  WeftLaneKey sender;
  gboolean has_twin; /* another has the same stamp and topic */
} Message;

typedef struct
{
  WeftLaneKey key;
  Message outgoing; /* these two have no time unless they are under way */
  Message taken;
} Thread;

struct _WeftSpanMessages
{
  WeftTracks *tracks;
  WeftSpanPairs *pairs;
  WeftSpanNames *names;
  guint64 *tallies;
  GHashTable *threads;
  GHashTable *sent;
  GQueue order; /* of those, oldest first */
};

static gboolean
messages_equal (gconstpointer a, gconstpointer b)
{
  const Message *x = a, *y = b;

  return x->stamp == y->stamp && x->topic == y->topic;
}

WeftSpanMessages *
weft_span_messages_new (WeftTracks *tracks,
                        WeftSpanPairs *pairs,
                        WeftSpanNames *names,
                        guint64 tallies[WEFT_N_TALLIES])
{
  WeftSpanMessages *self = g_new0 (WeftSpanMessages, 1);

  self->tracks = tracks;
  self->pairs = pairs;
  self->names = names;
  self->tallies = tallies;
  self->threads = g_hash_table_new_full (weft_lane_key_hash, weft_lane_key_equal, g_free, NULL);
  self->sent = g_hash_table_new_full (g_int64_hash, messages_equal, g_free, NULL);
  return self;
}

void
weft_span_messages_free (WeftSpanMessages *self)
{
  g_hash_table_unref (self->threads);
  g_hash_table_unref (self->sent);
  g_queue_clear (&self->order);
  g_free (self);
}

void
weft_span_messages_cut (WeftSpanMessages *self)
{
  g_hash_table_remove_all (self->threads);
}

static Thread *
get_thread (WeftSpanMessages *self, const WeftMark *mark)
{
  Thread key = { { WEFT_LANE_THREAD, mark->machine, mark->tid },
                 .outgoing.time = WEFT_TIME_NONE,
                 .taken.time = WEFT_TIME_NONE };
  Thread *thread = g_hash_table_lookup (self->threads, &key);

  if (thread == NULL)
    g_hash_table_add (self->threads, thread = g_memdup2 (&key, sizeof key));
  return thread;
}

static void
send_off (WeftSpanMessages *self, const Message *message)
{
  Message *twin = g_hash_table_lookup (self->sent, message);

  if (twin != NULL)
    {
      twin->has_twin = TRUE;
      return;
    }
  if (self->order.length == MAX_MESSAGES)
    g_hash_table_remove (self->sent, g_queue_pop_head (&self->order));
  g_queue_push_tail (&self->order, g_memdup2 (message, sizeof *message));
  g_hash_table_add (self->sent, g_queue_peek_tail (&self->order));
}

/* A thread may take a message by itself and go on to another callback, so the topics must agree. */
static void
deliver (WeftSpanMessages *self, WeftTime time, const WeftMark *mark, const Message *taken)
{
  const Message *message = g_hash_table_lookup (self->sent, taken);

  if (message == NULL)
    message = g_hash_table_lookup (self->sent, &(Message){ taken->stamp });

  if (taken->topic != weft_span_names_find_label (self->names, mark))
    return;
  if (taken->topic == NULL)
    self->tallies[WEFT_TALLY_UNNAMED]++;
  else if (message == NULL || message->has_twin)
    self->tallies[WEFT_TALLY_UNSTAMPED]++;
  else
    {
      self->tallies[WEFT_TALLY_REMOTE] += message->sender.machine != mark->machine;
      weft_span_pairs_add (self->pairs, (WeftRange){ message->time, time }, mark,
                           weft_tracks_intern (self->tracks, taken->topic), &message->sender);
    }
}

void
weft_span_messages_fold (WeftSpanMessages *self, WeftTime time, const WeftMark *mark)
{
  Thread *thread;

  if (mark->tid < 0)
    {
      self->tallies[WEFT_TALLY_THREADLESS] += mark->kind == WEFT_MARK_PUBLISH;
      return;
    }

  thread = get_thread (self, mark);
  if (mark->kind == WEFT_MARK_PUBLISH)
    thread->outgoing = (Message){ 0, weft_span_names_find_label (self->names, mark), time,
                                  weft_index_identify_thread (self->tracks->producer.index,
                                                              mark->machine, mark->tid, time) };
  else if (mark->kind == WEFT_MARK_STAMP)
    {
      thread->outgoing.stamp = mark->value;
      if (thread->outgoing.time != WEFT_TIME_NONE && mark->value != 0)
        send_off (self, &thread->outgoing);
      thread->outgoing.time = WEFT_TIME_NONE;
    }
  else if (mark->kind == WEFT_MARK_TAKE)
    thread->taken = (Message){ mark->value, weft_span_names_find_label (self->names, mark), time };
  else
    {
      if (mark->value != 0)
        self->tallies[WEFT_TALLY_INTERNAL]++;
      else if (thread->taken.time != WEFT_TIME_NONE)
        deliver (self, time, mark, &thread->taken);
      thread->taken.time = WEFT_TIME_NONE;
    }
}
