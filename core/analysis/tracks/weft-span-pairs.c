/* Nested spans are a stack for each thread. Keyed spans are a table, and each takes the lowest
 * row of its thread that is free. */
#include "core/analysis/tracks/weft-span-pairs.h"

/* Beyond these, the oldest span is taken to have lost its end. */
#define MAX_OPEN 65536
#define MAX_DEPTH 4096
#define MAX_WITH_ONE_KEY 256

typedef struct
{
  guint32 lane;
  guint64 key;  /* of the nested span that is open on it */
  WeftTime end; /* of the latest span that was added whole */
} Row;

/* Or a stream that stands for one. */
typedef struct
{
  WeftLaneKey key;
  const char *title;
  GArray *rows;
  guint depth;       /* of nested spans */
  guint n_too_deep;  /* nested spans that have no row */
  gboolean is_busy;  /* it is among those that may have nested spans */
  GTree *free_rows;  /* of other spans; the index is the key */
  WeftTime asked_at; /* for the mutex that it is waiting for */
  gboolean is_asking;
} Thread;

/* An open span that is not nested. */
typedef struct _Open Open;

struct _Open
{
  /* What an end must have in common with it. */
  guint64 key;
  guint64 value;
  guint machine;
  const Thread *within; /* or NULL */

  Thread *thread;
  WeftTime begin;
  const Thread *ousted; /* the holder before it, whose unlock is still to be logged */
  guint row;
  guint n_rivals; /* spans that cannot be told from it, for want of a thread */
  gboolean is_in_doubt;
  gboolean is_retried;
  Open *older; /* with the same key */
  GList link;
};

struct _WeftSpanPairs
{
  WeftTracks *tracks;
  WeftPairing pairing;
  gboolean needs_thread;
  guint64 *tallies;
  WeftTrace *trace;
  GArray *is_shared; /* a gboolean for each source: whether threads take turns in its streams */

  GHashTable *threads;
  GPtrArray *busy;
  GHashTable *newest; /* the newest Open for each key */
  GQueue open;        /* oldest first */
};

static void
free_thread (gpointer data)
{
  Thread *thread = data;

  g_array_unref (thread->rows);
  g_tree_unref (thread->free_rows);
  g_free (thread);
}

static guint
hash_open (gconstpointer data)
{
  const Open *open = data;

  return (guint) (open->key ^ open->key >> 32) * 31 + (guint) open->value
         + g_direct_hash (open->within);
}

static gboolean
opens_equal (gconstpointer a, gconstpointer b)
{
  const Open *x = a, *y = b;

  return x->key == y->key && x->value == y->value && x->machine == y->machine
         && x->within == y->within;
}

static int
compare_rows (gconstpointer a, gconstpointer b)
{
  return (a > b) - (a < b);
}

WeftSpanPairs *
weft_span_pairs_new (WeftTracks *tracks,
                     WeftPairing pairing,
                     gboolean needs_thread,
                     guint64 tallies[WEFT_N_TALLIES])
{
  WeftSpanPairs *self = g_new0 (WeftSpanPairs, 1);

  self->tracks = tracks;
  self->pairing = pairing;
  self->needs_thread = needs_thread;
  self->tallies = tallies;
  self->is_shared = g_array_new (FALSE, FALSE, sizeof (gboolean));
  self->threads =
      g_hash_table_new_full (weft_lane_key_hash, weft_lane_key_equal, free_thread, NULL);
  self->busy = g_ptr_array_new ();
  self->newest = g_hash_table_new (hash_open, opens_equal);
  return self;
}

void
weft_span_pairs_free (WeftSpanPairs *self)
{
  while (self->open.length > 0)
    g_free (g_queue_pop_head_link (&self->open)->data);
  g_clear_pointer (&self->trace, weft_trace_unref);
  g_array_unref (self->is_shared);
  g_hash_table_unref (self->threads);
  g_ptr_array_unref (self->busy);
  g_hash_table_unref (self->newest);
  g_free (self);
}

void
weft_span_pairs_set_trace (WeftSpanPairs *self, const WeftTrace *trace)
{
  g_clear_pointer (&self->trace, weft_trace_unref);
  self->trace = weft_trace_ref ((WeftTrace *) trace);
  for (guint i = self->is_shared->len; i < trace->sources->len; i++)
    {
      const WeftSource *source = weft_trace_source (trace, i);
      const char *tracer = weft_schema_get_env (source->schema, "tracer_name");
      gboolean is_shared =
          weft_source_is_linux (source) || (tracer != NULL && g_str_has_prefix (tracer, "lttng"));

      g_array_append_val (self->is_shared, is_shared);
    }
}

/* Each CPU has an idle thread of its own, and all have the id 0. */
static Thread *
get_thread (WeftSpanPairs *self, WeftTime time, const WeftMark *mark)
{
  Thread key = { { WEFT_LANE_THREAD, mark->machine, mark->tid, mark->stream }, "" };
  Thread *thread;

  if (mark->tid > 0)
    key.key =
        weft_index_identify_thread (self->tracks->producer.index, mark->machine, mark->tid, time);
  if ((thread = g_hash_table_lookup (self->threads, &key)) == NULL)
    {
      if (mark->tid <= 0)
        key.title = g_intern_string (weft_trace_stream (self->trace, mark->stream)->name);
      key.rows = g_array_new (FALSE, FALSE, sizeof (Row));
      key.free_rows = g_tree_new (compare_rows);
      g_hash_table_add (self->threads, thread = g_memdup2 (&key, sizeof key));
    }
  return thread;
}

/* Whether its pairing needs a thread, and its stream cannot stand for one. */
static gboolean
lacks_thread (const WeftSpanPairs *self, const WeftMark *mark)
{
  return mark->tid < 0 && self->pairing < WEFT_PAIRING_BY_KEY
         && g_array_index (self->is_shared, gboolean,
                           weft_trace_stream (self->trace, mark->stream)->source->index);
}

static Row *
get_row (WeftSpanPairs *self, Thread *thread, guint index)
{
  if (index == thread->rows->len)
    {
      Row row = { weft_tracks_add (self->tracks, (WeftTrack){ thread->key, index, thread->title }),
                  .end = WEFT_TIME_MIN };

      g_array_append_val (thread->rows, row);
    }
  return &g_array_index (thread->rows, Row, index);
}

static void
close_row (WeftSpanPairs *self, Row *row, WeftTime time, WeftTally fate, guint32 name)
{
  if (fate == WEFT_TALLY_WHOLE || fate == WEFT_TALLY_GUESSED)
    weft_tracks_complete (self->tracks, row->lane, time, name, NULL);
  else
    weft_tracks_close (self->tracks, row->lane, time, FALSE);
  self->tallies[fate]++;
}

static void
close_open (WeftSpanPairs *self, Open *open, WeftTime time, WeftTally fate, guint32 name)
{
  Open *newer = g_hash_table_lookup (self->newest, open);

  if (newer != open)
    {
      while (newer->older != open)
        newer = newer->older;
      newer->older = open->older;
    }
  else if (open->older != NULL)
    g_hash_table_add (self->newest, open->older);
  else
    g_hash_table_remove (self->newest, open);

  close_row (self, get_row (self, open->thread, open->row), time, fate, name);
  g_tree_insert (open->thread->free_rows, GUINT_TO_POINTER (open->row), NULL);
  g_queue_unlink (&self->open, &open->link);
  g_free (open);
}

static void
cut_nested (WeftSpanPairs *self, WeftTime time, guint machine, WeftTally fate)
{
  for (guint i = self->busy->len; i-- > 0;)
    {
      Thread *thread = g_ptr_array_index (self->busy, i);

      if (thread->key.machine != machine)
        continue;
      while (thread->depth > 0)
        close_row (self, get_row (self, thread, --thread->depth), time, fate, 0);
      thread->n_too_deep = 0;
      thread->is_busy = FALSE;
      g_ptr_array_remove_index_fast (self->busy, i);
    }
}

void
weft_span_pairs_cut (WeftSpanPairs *self, WeftTime time, guint machine)
{
  cut_nested (self, time, machine, WEFT_TALLY_CUT);
  for (GList *link = self->open.head, *next; link != NULL; link = next)
    {
      next = link->next;
      if (((Open *) link->data)->machine == machine)
        close_open (self, link->data, time, WEFT_TALLY_CUT, 0);
    }
}

/* An address means something only within its process. */
static Open
make_key (const WeftSpanPairs *self, const WeftMark *mark, Thread *thread)
{
  gboolean is_private = self->pairing == WEFT_PAIRING_IN_THREAD && !lacks_thread (self, mark);

  return (Open){ mark->key, mark->pid >= 0 ? (guint64) mark->pid : mark->value, mark->machine,
                 is_private ? thread : NULL, thread };
}

/* The span that must have lost its end, if this one begins; or NULL. */
static Open *
find_stale (WeftSpanPairs *self, const Open *open)
{
  guint n = 1;

  for (Open *older = open->older; older != NULL; older = older->older, n++)
    if (self->pairing == WEFT_PAIRING_UNIQUE || n == MAX_WITH_ONE_KEY
        || (self->pairing == WEFT_PAIRING_BY_KEY && older->thread == open->thread))
      return older;
  return self->open.length == MAX_OPEN ? g_queue_peek_head (&self->open) : NULL;
}

/* Whoever had the mutex has let go of it. An unlock is logged only after the fact, and
 * pthread_cond_wait() logs none, so the time of that is known only if `hold` had to wait for it, or
 * if it cannot be long ago. */
static void
oust_holder (WeftSpanPairs *self, Open *hold)
{
  WeftTime long_ago = hold->begin - WEFT_MIN_CONTENDED_NS;
  gboolean has_waited = hold->thread->is_asking && hold->thread->asked_at <= long_ago;

  hold->thread->is_asking = FALSE;
  while (hold->older != NULL && hold->older->thread != hold->thread)
    {
      Open *old = hold->older;
      gboolean is_whole = !old->is_in_doubt && (has_waited || old->begin > long_ago);

      hold->ousted = is_whole ? old->thread : NULL;
      hold->older = old->older;
      close_open (self, old, hold->begin, is_whole ? WEFT_TALLY_WHOLE : WEFT_TALLY_ENDLESS, 0);
    }
}

static void
begin_keyed (WeftSpanPairs *self, WeftTime time, const WeftMark *mark, guint32 name)
{
  Open key = make_key (self, mark, get_thread (self, time, mark)), *open, *stale;
  GTreeNode *free_row;

  key.older = g_hash_table_lookup (self->newest, &key);
  if (key.older != NULL && key.older->is_retried)
    {
      key.older->is_retried = FALSE;
      return;
    }
  if (key.older != NULL && lacks_thread (self, mark))
    {
      key.older->n_rivals++;
      key.older->is_in_doubt = TRUE;
      self->tallies[WEFT_TALLY_THREADLESS]++;
      return;
    }
  key.begin = time;
  if (self->pairing == WEFT_PAIRING_EXCLUSIVE)
    oust_holder (self, &key);
  if ((stale = find_stale (self, &key)) != NULL)
    close_open (self, stale, time, WEFT_TALLY_ENDLESS, 0);

  open = g_memdup2 (&key, sizeof key);
  open->link.data = open;
  free_row = g_tree_node_first (open->thread->free_rows);
  open->row =
      free_row != NULL ? GPOINTER_TO_UINT (g_tree_node_key (free_row)) : open->thread->rows->len;
  open->older = g_hash_table_lookup (self->newest, open);
  g_tree_remove (open->thread->free_rows, GUINT_TO_POINTER (open->row));
  g_hash_table_add (self->newest, open);
  g_queue_push_tail_link (&self->open, &open->link);
  weft_tracks_open (self->tracks, get_row (self, open->thread, open->row)->lane, time, name,
                    mark->cpu + 1);
}

static void
begin_nested (WeftSpanPairs *self, WeftTime time, const WeftMark *mark, guint32 name)
{
  Thread *thread = get_thread (self, time, mark);
  Row *row;

  if (thread->depth == MAX_DEPTH)
    {
      thread->n_too_deep++;
      return;
    }
  if (!thread->is_busy)
    g_ptr_array_add (self->busy, thread);
  thread->is_busy = TRUE;
  row = get_row (self, thread, thread->depth++);
  row->key = mark->key;
  weft_tracks_open (self->tracks, row->lane, time, name, mark->cpu + 1);
}

/* A mark of an unknown thread may belong to any of the stacks. It is itself paired only while no
 * other with its key is open, and then as a guess. */
void
weft_span_pairs_begin (WeftSpanPairs *self, WeftTime time, const WeftMark *mark, guint32 name)
{
  gboolean is_threadless = lacks_thread (self, mark);

  self->tallies[WEFT_TALLY_BEGUN]++;
  if (is_threadless)
    cut_nested (self, time, mark->machine, WEFT_TALLY_THREADLESS);

  if (is_threadless && self->needs_thread)
    self->tallies[WEFT_TALLY_THREADLESS]++;
  else if (self->pairing == WEFT_PAIRING_NESTED && !is_threadless)
    begin_nested (self, time, mark, name);
  else
    begin_keyed (self, time, mark, name);
}

/* Those within it have been left by longjmp() or an exception, or have lost their end. */
static void
end_nested (WeftSpanPairs *self, WeftTime time, const WeftMark *mark, guint32 name)
{
  Thread *thread = get_thread (self, time, mark);
  guint depth = thread->depth;

  if (thread->n_too_deep > 0)
    {
      thread->n_too_deep--;
      return;
    }
  while (depth > 0 && mark->kind != WEFT_MARK_END_INNERMOST
         && get_row (self, thread, depth - 1)->key != mark->key)
    depth--;
  self->tallies[WEFT_TALLY_STRAY] += depth == 0;
  for (; depth > 0 && thread->depth >= depth; thread->depth--)
    close_row (self, get_row (self, thread, thread->depth - 1), time,
               thread->depth == depth ? WEFT_TALLY_WHOLE : WEFT_TALLY_ENDLESS, name);
}

/* The mutex of `hold` has been released by a thread that was not seen to take it. Unless that is
 * old news, both have been in pthread_cond_wait(). */
static void
doubt_hold (Open *hold, const Thread *releaser)
{
  hold->is_in_doubt |= hold->ousted != releaser;
  hold->ousted = NULL;
}

static void
end_keyed (WeftSpanPairs *self, WeftTime time, const WeftMark *mark, guint32 name)
{
  Thread *thread = self->pairing != WEFT_PAIRING_UNIQUE ? get_thread (self, time, mark) : NULL;
  Open key = make_key (self, mark, thread);
  Open *newest = g_hash_table_lookup (self->newest, &key), *own = newest;
  WeftTally fate = WEFT_TALLY_WHOLE;

  while (own != NULL && own->thread != thread)
    own = own->older;

  if (newest != NULL && lacks_thread (self, mark))
    {
      if (newest->n_rivals-- > 0)
        return;
      fate = own == newest && !own->is_in_doubt ? WEFT_TALLY_GUESSED : WEFT_TALLY_THREADLESS;
      own = newest;
    }
  else if (own == NULL && self->pairing >= WEFT_PAIRING_BY_KEY)
    own = newest;
  else if (own == NULL && newest != NULL && self->pairing == WEFT_PAIRING_EXCLUSIVE)
    doubt_hold (newest, thread);

  if (own != NULL)
    close_open (self, own, time, fate, name);
  else
    self->tallies[WEFT_TALLY_STRAY]++;
}

void
weft_span_pairs_end (WeftSpanPairs *self, WeftTime time, const WeftMark *mark, guint32 name)
{
  gboolean is_threadless = lacks_thread (self, mark);

  if (is_threadless)
    cut_nested (self, time, mark->machine, WEFT_TALLY_THREADLESS);

  if (self->pairing == WEFT_PAIRING_NESTED && !is_threadless)
    end_nested (self, time, mark, name);
  else if (!is_threadless || !self->needs_thread)
    end_keyed (self, time, mark, name);
}

void
weft_span_pairs_ask (WeftSpanPairs *self, WeftTime time, const WeftMark *mark)
{
  Thread *thread = get_thread (self, time, mark);

  thread->asked_at = time;
  thread->is_asking = TRUE;
}

void
weft_span_pairs_retry (WeftSpanPairs *self, const WeftMark *mark)
{
  Open key = make_key (self, mark, NULL), *open = g_hash_table_lookup (self->newest, &key);

  if (open != NULL)
    open->is_retried = TRUE;
}

void
weft_span_pairs_add (WeftSpanPairs *self,
                     WeftRange range,
                     const WeftMark *mark,
                     guint32 name,
                     const WeftLaneKey *sender)
{
  Thread *thread = get_thread (self, range.end, mark);
  guint index = 0;
  Row *row;

  while ((row = get_row (self, thread, index++))->end > range.begin)
    if (index == MAX_OPEN)
      {
        self->tallies[WEFT_TALLY_ENDLESS]++;
        return;
      }
  row->end = range.end;
  weft_tracks_open (self->tracks, row->lane, range.begin, name, mark->cpu + 1);
  weft_tracks_complete (self->tracks, row->lane, range.end, 0, sender);
  self->tallies[WEFT_TALLY_WHOLE]++;
}
