#include "ui/timeline/weft-tile-cache.h"

#include "ui/timeline/weft-lane.h"

#define MAX_BYTES (48 << 20)
#define MAX_WORKERS 4

typedef struct _Request Request;

typedef struct
{
  WeftTileKey key;
  gpointer tile;
  gboolean ready;
  gboolean provisional;
  guint generation; /* the source's, and */
  guint epoch;      /* the cache's, when the tile was asked for */
  guint frame;      /* the last that used it */
  gsize size;
  Request *request;
  GList link; /* in `recent` */
} Entry;

struct _Request
{
  WeftTileCache *cache;
  Entry *entry; /* NULL once it is cancelled */
  WeftTileSource *source;
  WeftIndex *index;
  WeftGrid grid;
  GCancellable *cancellable;
  guint64 rank;
  guint generation;
  guint epoch;
  gpointer tile;
  gboolean provisional;
};

struct _WeftTileCache
{
  WeftIndex *index;
  WeftTime origin;
  GHashTable *entries;
  GHashTable *awaited; /* the entries that have a request */
  GQueue recent;
  gsize size;
  guint frame;
  guint epoch;
  gboolean incomplete;
  void (*on_change) (gpointer);
  gpointer data;
};

static guint
key_hash (gconstpointer data)
{
  const WeftTileKey *key = data;

  return g_direct_hash (key->source) * 31 + (guint) key->number * 2654435761U + key->level;
}

static gboolean
key_equal (gconstpointer a, gconstpointer b)
{
  const WeftTileKey *first = a, *second = b;

  return first->source == second->source && first->level == second->level
         && first->number == second->number;
}

static void
drop_tile (WeftTileSource *source, gpointer *tile)
{
  if (*tile)
    WEFT_TILE_SOURCE_GET_CLASS (source)->free_tile (g_steal_pointer (tile));
}

static void
compute (Request *request)
{
  if (!g_cancellable_is_cancelled (request->cancellable))
    request->tile = WEFT_TILE_SOURCE_GET_CLASS (request->source)
                        ->compute (request->source, request->index, &request->grid,
                                   &request->provisional, request->cancellable);
}

static void
store (WeftTileCache *self, Entry *entry, Request *request)
{
  WeftTileSourceClass *class = WEFT_TILE_SOURCE_GET_CLASS (request->source);

  drop_tile (request->source, &entry->tile);
  entry->tile = g_steal_pointer (&request->tile);
  entry->ready = TRUE;
  entry->provisional = request->provisional;
  entry->generation = request->generation;
  entry->epoch = request->epoch;
  entry->request = NULL;
  g_hash_table_remove (self->awaited, entry);

  self->size -= entry->size;
  entry->size = WEFT_TILE_BINS * sizeof (WeftBin);
  if (entry->tile && class->measure_tile)
    entry->size += class->measure_tile (request->source, entry->tile);
  self->size += entry->size;
}

static gboolean
deliver (gpointer data)
{
  Request *request = data;

  if (request->entry)
    {
      store (request->cache, request->entry, request);
      if (request->cache->on_change)
        request->cache->on_change (request->cache->data);
    }
  drop_tile (request->source, &request->tile);
  g_object_unref (request->source);
  g_object_unref (request->cancellable);
  weft_index_unref (request->index);
  g_free (request);
  return G_SOURCE_REMOVE;
}

static void
work (gpointer request, gpointer unused)
{
  compute (request);
  g_idle_add_full (G_PRIORITY_DEFAULT, deliver, request, NULL);
}

static int
compare_ranks (gconstpointer a, gconstpointer b, gpointer unused)
{
  return ((const Request *) a)->rank < ((const Request *) b)->rank ? -1 : 1;
}

static void
submit (Request *request)
{
  static GThreadPool *pool;
  static guint64 n_requests;

  if (!pool)
    {
      pool = g_thread_pool_new (work, NULL, (int) CLAMP (g_get_num_processors (), 2, MAX_WORKERS),
                                FALSE, NULL);
      g_thread_pool_set_sort_function (pool, compare_ranks, NULL);
    }
  /* Lanes go first: other sources decode events, and only add to the picture. */
  request->rank = n_requests++ + (WEFT_IS_LANE (request->source) ? 0 : G_MAXUINT32);
  g_thread_pool_push (pool, request, NULL);
}

static void
cancel (Entry *entry)
{
  g_cancellable_cancel (entry->request->cancellable);
  entry->request->entry = NULL;
  entry->request = NULL;
}

static void
evict_oldest (WeftTileCache *self)
{
  Entry *entry = g_queue_pop_tail_link (&self->recent)->data;

  if (g_hash_table_remove (self->awaited, entry))
    cancel (entry);
  g_hash_table_remove (self->entries, &entry->key);
  self->size -= entry->size;
  drop_tile (entry->key.source, &entry->tile);
  g_object_unref (entry->key.source);
  g_free (entry);
}

static void
touch (WeftTileCache *self, Entry *entry)
{
  g_queue_unlink (&self->recent, &entry->link);
  g_queue_push_head_link (&self->recent, &entry->link);
}

static Entry *
add_entry (WeftTileCache *self, const WeftTileKey *key)
{
  Entry *entry = g_new0 (Entry, 1);

  entry->key = *key;
  entry->link.data = entry;
  entry->size = WEFT_TILE_BINS; /* so that those that never get a tile cannot pile up */
  self->size += entry->size;
  g_object_ref (key->source);
  g_hash_table_insert (self->entries, &entry->key, entry);
  g_queue_push_head_link (&self->recent, &entry->link);
  return entry;
}

WeftTileCache *
weft_tile_cache_new (WeftIndex *index, void (*on_change) (gpointer), gpointer data)
{
  WeftTileCache *self = g_new0 (WeftTileCache, 1);
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);

  self->index = weft_index_ref (index);
  self->origin = trace->range.begin;
  self->entries = g_hash_table_new (key_hash, key_equal);
  self->awaited = g_hash_table_new (NULL, NULL);
  self->on_change = on_change;
  self->data = data;
  return self;
}

void
weft_tile_cache_free (WeftTileCache *self)
{
  while (self->recent.length > 0)
    evict_oldest (self);
  g_hash_table_unref (self->entries);
  g_hash_table_unref (self->awaited);
  weft_index_unref (self->index);
  g_free (self);
}

gint64
weft_tile_cache_locate (const WeftTileCache *self, int level, WeftTime time)
{
  return (time - self->origin) >> (level + g_bit_nth_lsf (WEFT_TILE_BINS, -1));
}

WeftGrid
weft_tile_cache_get_grid (const WeftTileCache *self, const WeftTileKey *key)
{
  gint64 bin_ns = G_GINT64_CONSTANT (1) << key->level;

  return (
      WeftGrid){ weft_time_clamp (self->origin + (__int128) key->number * WEFT_TILE_BINS * bin_ns),
                 bin_ns, WEFT_TILE_BINS };
}

void
weft_tile_cache_want (WeftTileCache *self, const WeftTileKey *key)
{
  Entry *entry = g_hash_table_lookup (self->entries, key);
  guint generation = weft_tile_source_get_generation (key->source);
  Request *request;

  if (!entry)
    entry = add_entry (self, key);
  entry->frame = self->frame;
  touch (self, entry);
  self->incomplete |= !entry->ready || entry->generation != generation;
  if (entry->request
      || (entry->ready && entry->generation == generation
          && (!entry->provisional || entry->epoch == self->epoch)))
    return;

  request = entry->request = g_new (Request, 1);
  *request = (Request){
    .cache = self,
    .entry = entry,
    .source = g_object_ref (key->source),
    .index = weft_index_ref (self->index),
    .grid = weft_tile_cache_get_grid (self, key),
    .cancellable = g_cancellable_new (),
    .generation = generation,
    .epoch = self->epoch,
  };
  if (self->on_change)
    {
      g_hash_table_add (self->awaited, entry);
      submit (request);
    }
  else
    {
      compute (request);
      deliver (request);
    }
}

gboolean
weft_tile_cache_peek (WeftTileCache *self, const WeftTileKey *key, gconstpointer *tile)
{
  Entry *entry = g_hash_table_lookup (self->entries, key);

  if (!entry || !entry->ready)
    return FALSE;
  touch (self, entry);
  *tile = entry->tile;
  return TRUE;
}

static gboolean
cancel_if_unwanted (gpointer key, gpointer value, gpointer data)
{
  WeftTileCache *self = data;
  Entry *entry = key;

  if (entry->frame == self->frame)
    return FALSE;
  cancel (entry);
  return TRUE;
}

gboolean
weft_tile_cache_end_frame (WeftTileCache *self)
{
  gboolean complete = !self->incomplete;

  g_hash_table_foreach_remove (self->awaited, cancel_if_unwanted, self);
  /* What is in sight stays even beyond the bound, or it would be computed over and over. */
  while (self->size > MAX_BYTES && ((Entry *) self->recent.tail->data)->frame != self->frame)
    evict_oldest (self);
  self->frame++;
  self->incomplete = FALSE;
  return complete;
}

void
weft_tile_cache_advance (WeftTileCache *self)
{
  self->epoch++;
}
