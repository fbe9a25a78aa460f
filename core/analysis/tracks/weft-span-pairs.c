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
  guint64 key; /* of the nested span that is open on it */
} Row;

typedef struct
{
  WeftLaneKey key;
  GArray *rows;
  guint depth;      /* of nested spans */
  guint n_too_deep; /* nested spans that have no row */
  GTree *free_rows; /* of other spans; the index is the key */
} Thread;

/* An open span that is not nested. */
typedef struct _Open Open;

struct _Open
{
  guint64 key;
  guint64 value;
  guint machine;
  Thread *thread;
  guint row;
  Open *older; /* with the same key */
  GList link;
};

struct _WeftSpanPairs
{
  gboolean nested;
  GHashTable *threads;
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

  return (guint) (open->key ^ open->key >> 32) * 31 + (guint) open->value;
}

static gboolean
opens_equal (gconstpointer a, gconstpointer b)
{
  const Open *x = a, *y = b;

  return x->key == y->key && x->value == y->value && x->machine == y->machine;
}

static int
compare_rows (gconstpointer a, gconstpointer b)
{
  return (a > b) - (a < b);
}

WeftSpanPairs *
weft_span_pairs_new (gboolean nested)
{
  WeftSpanPairs *self = g_new0 (WeftSpanPairs, 1);

  self->nested = nested;
  self->threads =
      g_hash_table_new_full (weft_lane_key_hash, weft_lane_key_equal, free_thread, NULL);
  self->newest = g_hash_table_new (hash_open, opens_equal);
  return self;
}

void
weft_span_pairs_free (WeftSpanPairs *self)
{
  while (self->open.length > 0)
    g_free (g_queue_pop_head_link (&self->open)->data);
  g_hash_table_unref (self->threads);
  g_hash_table_unref (self->newest);
  g_free (self);
}

static Thread *
get_thread (WeftSpanPairs *self, WeftTracks *tracks, WeftTime time, const WeftMark *mark)
{
  Thread key = { weft_index_identify_thread (tracks->producer.index, mark->machine, mark->tid,
                                             time) };
  Thread *thread = g_hash_table_lookup (self->threads, &key);

  if (thread == NULL)
    {
      key.rows = g_array_new (FALSE, FALSE, sizeof (Row));
      key.free_rows = g_tree_new (compare_rows);
      g_hash_table_add (self->threads, thread = g_memdup2 (&key, sizeof key));
    }
  return thread;
}

static Row *
get_row (Thread *thread, WeftTracks *tracks, guint index)
{
  if (index == thread->rows->len)
    {
      Row row = { weft_tracks_add (tracks, (WeftTrack){ thread->key, index, "" }) };

      g_array_append_val (thread->rows, row);
    }
  return &g_array_index (thread->rows, Row, index);
}

static void
close_open (WeftSpanPairs *self, WeftTracks *tracks, WeftTime time, Open *open, gboolean is_whole)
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

  weft_tracks_close (tracks, get_row (open->thread, tracks, open->row)->lane, time, is_whole);
  g_tree_insert (open->thread->free_rows, GUINT_TO_POINTER (open->row), NULL);
  g_queue_unlink (&self->open, &open->link);
  g_free (open);
}

static void
begin_keyed (WeftSpanPairs *self,
             WeftTracks *tracks,
             WeftTime time,
             const WeftMark *mark,
             guint32 name)
{
  Open *open = g_new (Open, 1), *stale;
  GTreeNode *free_row;

  *open = (Open){ mark->key, mark->value, mark->machine, get_thread (self, tracks, time, mark),
                  .link.data = open };
  stale = g_hash_table_lookup (self->newest, open);
  for (guint n = 1; stale != NULL && stale->thread != open->thread && n < MAX_WITH_ONE_KEY; n++)
    stale = stale->older;
  if (stale != NULL || self->open.length == MAX_OPEN)
    close_open (self, tracks, time, stale != NULL ? stale : g_queue_peek_head (&self->open), FALSE);

  free_row = g_tree_node_first (open->thread->free_rows);
  open->row =
      free_row != NULL ? GPOINTER_TO_UINT (g_tree_node_key (free_row)) : open->thread->rows->len;
  open->older = g_hash_table_lookup (self->newest, open);
  g_tree_remove (open->thread->free_rows, GUINT_TO_POINTER (open->row));
  g_hash_table_add (self->newest, open);
  g_queue_push_tail_link (&self->open, &open->link);
  weft_tracks_open (tracks, get_row (open->thread, tracks, open->row)->lane, time, name,
                    mark->cpu + 1);
}

void
weft_span_pairs_begin (WeftSpanPairs *self,
                       WeftTracks *tracks,
                       WeftTime time,
                       const WeftMark *mark,
                       guint32 name)
{
  Thread *thread = self->nested ? get_thread (self, tracks, time, mark) : NULL;

  if (!self->nested)
    begin_keyed (self, tracks, time, mark, name);
  else if (thread->depth == MAX_DEPTH)
    thread->n_too_deep++;
  else
    {
      Row *row = get_row (thread, tracks, thread->depth++);

      row->key = mark->key;
      weft_tracks_open (tracks, row->lane, time, name, mark->cpu + 1);
    }
}

/* Those within it have been left by longjmp() or an exception, or have lost their end. */
static void
end_nested (Thread *thread, WeftTracks *tracks, WeftTime time, const WeftMark *mark)
{
  guint depth = thread->depth;

  if (thread->n_too_deep > 0)
    {
      thread->n_too_deep--;
      return;
    }
  while (depth > 0 && mark->kind == WEFT_MARK_END
         && get_row (thread, tracks, depth - 1)->key != mark->key)
    depth--;
  for (; depth > 0 && thread->depth >= depth; thread->depth--)
    weft_tracks_close (tracks, get_row (thread, tracks, thread->depth - 1)->lane, time,
                       thread->depth == depth);
}

void
weft_span_pairs_end (WeftSpanPairs *self, WeftTracks *tracks, WeftTime time, const WeftMark *mark)
{
  Open key = { mark->key, mark->value, mark->machine }, *newest, *own;

  if (self->nested)
    end_nested (get_thread (self, tracks, time, mark), tracks, time, mark);
  else if ((newest = g_hash_table_lookup (self->newest, &key)) != NULL)
    {
      for (own = newest; own != NULL && own->thread->key.id != mark->tid;)
        own = own->older;
      close_open (self, tracks, time, own != NULL ? own : newest, TRUE);
    }
}
