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
  Message outgoing; /* these three have no time unless they are under way */
  Message taken;
  Message dequeued;
} Thread;

typedef struct
{
  struct
  {
    guint64 queue, index, pid, machine;
  } place;
  Message message;
} Slot;

struct _WeftSpanMessages
{
  WeftTracks *tracks;
  WeftSpanPairs *pairs;
  WeftSpanNames *names;
  guint64 *tallies;
  GHashTable *threads;
  GHashTable *sent;
  GQueue order; /* of those, oldest first */
  GHashTable *slots;
};

static gboolean
messages_equal (gconstpointer a, gconstpointer b)
{
  const Message *x = a, *y = b;

  return x->stamp == y->stamp && x->topic == y->topic;
}

static guint
hash_slot (gconstpointer data)
{
  const Slot *slot = data;

  return (guint) ((slot->place.queue * 31 + slot->place.pid) * 31 + slot->place.index);
}

static gboolean
slots_equal (gconstpointer a, gconstpointer b)
{
  return memcmp (a, b, sizeof ((Slot *) a)->place) == 0;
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
  self->slots = g_hash_table_new_full (hash_slot, slots_equal, g_free, NULL);
  return self;
}

void
weft_span_messages_free (WeftSpanMessages *self)
{
  g_hash_table_unref (self->threads);
  g_hash_table_unref (self->sent);
  g_hash_table_unref (self->slots);
  g_queue_clear (&self->order);
  g_free (self);
}

void
weft_span_messages_cut (WeftSpanMessages *self)
{
  g_hash_table_remove_all (self->threads);
  g_hash_table_remove_all (self->slots);
}

static Thread *
get_thread (WeftSpanMessages *self, const WeftMark *mark)
{
  Thread key = { { WEFT_LANE_THREAD, mark->machine, mark->tid },
                 .outgoing.time = WEFT_TIME_NONE,
                 .taken.time = WEFT_TIME_NONE,
                 .dequeued.time = WEFT_TIME_NONE };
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

static void
use_queue (WeftSpanMessages *self, Thread *thread, const WeftMark *mark)
{
  Slot slot = { { mark->key, mark->value, mark->pid, mark->machine }, thread->outgoing };
  const Slot *filled;

  if (mark->kind == WEFT_MARK_ENQUEUE)
    {
      if (g_hash_table_size (self->slots) == MAX_MESSAGES)
        g_hash_table_remove_all (self->slots);
      g_hash_table_add (self->slots, g_memdup2 (&slot, sizeof slot));
      return;
    }
  filled = g_hash_table_lookup (self->slots, &slot);
  thread->dequeued = filled != NULL ? filled->message : (Message){ .time = WEFT_TIME_NONE };
  g_hash_table_remove (self->slots, &slot);
}

static void
deliver_within (WeftSpanMessages *self, WeftTime time, const WeftMark *mark, const Message *message)
{
  const char *topic = weft_span_names_find_label (self->names, mark);

  if (topic == NULL)
    self->tallies[WEFT_TALLY_UNNAMED]++;
  else if (message->time == WEFT_TIME_NONE || message->topic != topic)
    self->tallies[WEFT_TALLY_INTERNAL]++;
  else
    weft_span_pairs_add (self->pairs, (WeftRange){ message->time, time }, mark,
                         weft_tracks_intern (self->tracks, topic), &message->sender);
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
  else if (mark->kind != WEFT_MARK_DELIVER)
    use_queue (self, thread, mark);
  else
    {
      if (mark->value != 0)
        deliver_within (self, time, mark, &thread->dequeued);
      else if (thread->taken.time != WEFT_TIME_NONE)
        deliver (self, time, mark, &thread->taken);
      thread->outgoing.time = thread->taken.time = thread->dequeued.time = WEFT_TIME_NONE;
    }
}
