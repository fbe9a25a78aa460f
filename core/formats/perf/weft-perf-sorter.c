/* Each memoryful is sorted and written as a run of blocks. perf's records are nearly in order, so
 * that few blocks overlap those of another run. Only those are merged, and written again. A
 * thread of its own writes one memoryful while the next is being filled. */
#include "core/formats/perf/weft-perf-sorter.h"

#include <errno.h>
#include <glib/gi18n-lib.h>

#include "core/base/weft-error.h"
#include "core/base/weft-file.h"
#include "core/base/weft-pack.h"

#define BLOCK_BYTES 65536
/* An event that an interrupt has overtaken is this near its place, and is moved there at once. */
#define MAX_MOVE 16

typedef struct
{
  guint64 time;
  gsize offset; /* in `held` */
} Entry;

/* A stream's blocks from one memoryful, and how far the merge has come in them. */
typedef struct
{
  guint block;
  guint end_block;
  guint64 time;  /* of the next event */
  guint8 *bytes; /* of the block, once it is begun */
  guint32 position;
} Run;

typedef struct
{
  GArray *blocks;
  GArray *runs;
} Stream;

/* As a GByteArray, but without a call for each of so many small additions. */
typedef struct
{
  guint8 *data;
  gsize length;
  gsize capacity;
} Buffer;

/* The events of one stream in a memoryful. */
typedef struct
{
  Buffer entries;
  gboolean needs_sorting;
} Listing;

typedef struct
{
  Buffer held;
  GArray *listings; /* by stream */
} Memoryful;

struct _WeftPerfSorter
{
  gsize max_bytes;
  Memoryful filling;
  GThread *writer; /* or NULL */

  /* The writer's, while there is one. */
  Memoryful full;
  int fd;
  int failure; /* an errno */
  GArray *streams;
  WeftPerfBlock block; /* the one being filled */
  Buffer block_bytes;
};

/* Returns the new part. */
static inline gpointer
extend (Buffer *self, gsize size)
{
  if (G_UNLIKELY ((self->length += size) > self->capacity))
    self->data = g_realloc (self->data, self->capacity = self->length * 2);
  return self->data + self->length - size;
}

static void
listing_clear (gpointer data)
{
  g_free (((Listing *) data)->entries.data);
}

static void
memoryful_init (Memoryful *self)
{
  self->listings = g_array_new (FALSE, TRUE, sizeof (Listing));
  g_array_set_clear_func (self->listings, listing_clear);
}

static void
memoryful_clear (Memoryful *self)
{
  g_free (self->held.data);
  g_array_unref (self->listings);
}

static void
stream_clear (gpointer data)
{
  Stream *stream = data;

  g_array_unref (stream->blocks);
  g_array_unref (stream->runs);
}

static void
run_clear (gpointer data)
{
  g_free (((Run *) data)->bytes);
}

WeftPerfSorter *
weft_perf_sorter_new (int fd, gsize max_bytes)
{
  WeftPerfSorter *self = g_new0 (WeftPerfSorter, 1);

  self->fd = fd;
  self->max_bytes = max_bytes;
  memoryful_init (&self->filling);
  memoryful_init (&self->full);
  self->streams = g_array_new (FALSE, FALSE, sizeof (Stream));
  g_array_set_clear_func (self->streams, stream_clear);
  return self;
}

void
weft_perf_sorter_free (WeftPerfSorter *self)
{
  g_clear_pointer (&self->writer, g_thread_join);
  memoryful_clear (&self->filling);
  memoryful_clear (&self->full);
  g_free (self->block_bytes.data);
  g_array_unref (self->streams);
  g_free (self);
}

static void
end_block (WeftPerfSorter *self, GArray *blocks)
{
  WeftPerfBlock *block = &self->block;

  if ((block->size = self->block_bytes.length) == 0)
    return;

  block->checksum = weft_checksum (self->block_bytes.data, block->size);
  if (!weft_write_at (self->fd, block->offset, self->block_bytes.data, block->size))
    self->failure = errno;
  g_array_append_vals (blocks, block, 1);
  block->offset += block->size;
  self->block_bytes.length = 0;
}

/* Returns the event's size. */
static gsize
write_event (WeftPerfSorter *self, const guint8 *event, GArray *blocks)
{
  WeftPerfHead head;

  memcpy (&head, event, sizeof head);
  if (self->block_bytes.length == 0)
    self->block.first_time = head.time;
  self->block.last_time = head.time;
  self->block.has_gap = head.id == WEFT_PERF_GAP;
  memcpy (extend (&self->block_bytes, sizeof head + head.size), event, sizeof head + head.size);
  if (self->block.has_gap || self->block_bytes.length >= BLOCK_BYTES)
    end_block (self, blocks);
  return sizeof head + head.size;
}

static int
compare_entries (gconstpointer left, gconstpointer right, gpointer data)
{
  const Entry *a = left, *b = right;

  return (a->time > b->time) - (a->time < b->time);
}

static void
write_run (WeftPerfSorter *self, const Listing *listing, Stream *stream)
{
  Entry *entries = (Entry *) (gpointer) listing->entries.data;
  guint n_entries = listing->entries.length / sizeof (Entry);
  Run run = { .block = stream->blocks->len };

  if (n_entries == 0)
    return;

  if (listing->needs_sorting)
    g_qsort_with_data (entries, (int) n_entries, sizeof (Entry), compare_entries, NULL);
  for (guint i = 0; i < n_entries; i++)
    write_event (self, self->full.held.data + entries[i].offset, stream->blocks);
  end_block (self, stream->blocks);
  run.end_block = stream->blocks->len;
  run.time = entries[0].time;
  g_array_append_val (stream->runs, run);
}

static gpointer
write_runs (gpointer data)
{
  WeftPerfSorter *self = data;
  GArray *listings = self->full.listings;

  while (self->streams->len < listings->len)
    {
      Stream added = { g_array_new (FALSE, FALSE, sizeof (WeftPerfBlock)),
                       g_array_new (FALSE, FALSE, sizeof (Run)) };

      g_array_set_clear_func (added.runs, run_clear);
      g_array_append_val (self->streams, added);
    }
  for (guint i = 0; i < listings->len && self->failure == 0; i++)
    write_run (self, &g_array_index (listings, Listing, i),
               &g_array_index (self->streams, Stream, i));
  g_array_set_size (listings, 0);
  self->full.held.length = 0;
  return NULL;
}

/* Waits for the writer, and gives it what has been filled for what it has emptied. */
static void
exchange (WeftPerfSorter *self)
{
  Memoryful filled = self->filling;

  g_clear_pointer (&self->writer, g_thread_join);
  self->filling = self->full;
  self->full = filled;
}

static void
add_entry (Listing *listing, Entry entry)
{
  Entry *place = extend (&listing->entries, sizeof entry);
  const Entry *first = (Entry *) (gpointer) listing->entries.data;

  for (guint moves = 0; !listing->needs_sorting && place > first && place[-1].time > entry.time;
       place--)
    {
      place[0] = place[-1];
      listing->needs_sorting = ++moves == MAX_MOVE;
    }
  *place = entry;
}

void
weft_perf_sorter_add (WeftPerfSorter *self, guint stream, WeftPerfHead head, const guint8 *fields)
{
  Memoryful *filling = &self->filling;

  if (filling->listings->len <= stream)
    g_array_set_size (filling->listings, stream + 1);
  add_entry (&g_array_index (filling->listings, Listing, stream),
             (Entry){ head.time, filling->held.length });
  memcpy (extend (&filling->held, sizeof head), &head, sizeof head);
  if (head.size > 0)
    memcpy (extend (&filling->held, head.size), fields, head.size);
  if (filling->held.length >= self->max_bytes)
    {
      exchange (self);
      self->writer = g_thread_new ("perf sorter", write_runs, self);
    }
}

static int
compare_runs (gconstpointer left, gconstpointer right)
{
  const Run *a = left, *b = right;

  if (a->time != b->time)
    return a->time < b->time ? -1 : 1;
  return (a->block > b->block) - (a->block < b->block);
}

/* Moves on by a whole block if that precedes `rival`, which may be NULL, and else by one event. */
static void
advance (WeftPerfSorter *self, const Stream *stream, Run *run, const Run *rival, GArray *merged)
{
  const WeftPerfBlock *block = &g_array_index (stream->blocks, WeftPerfBlock, run->block);
  Run end = { .block = run->block, .time = block->last_time };

  if (run->bytes == NULL && (rival == NULL || compare_runs (&end, rival) < 0))
    {
      end_block (self, merged);
      g_array_append_vals (merged, block, 1);
    }
  else
    {
      if (run->bytes == NULL)
        {
          run->bytes = g_malloc (block->size);
          run->position = 0;
          if (weft_read_at (self->fd, block->offset, run->bytes, block->size) < block->size)
            {
              self->failure = EIO;
              return;
            }
        }
      run->position += write_event (self, run->bytes + run->position, merged);
      if (run->position < block->size)
        {
          memcpy (&run->time, run->bytes + run->position, sizeof run->time);
          return;
        }
      g_clear_pointer (&run->bytes, g_free);
    }
  if (++run->block < run->end_block)
    run->time = block[1].first_time;
}

static GArray *
merge_runs (WeftPerfSorter *self, Stream *stream, GCancellable *cancellable)
{
  GArray *merged = g_array_new (FALSE, FALSE, sizeof (WeftPerfBlock));
  GArray *queue = stream->runs;

  g_array_sort (queue, compare_runs);
  while (queue->len > 0 && self->failure == 0 && !g_cancellable_is_cancelled (cancellable))
    {
      Run *runs = &g_array_index (queue, Run, 0);

      advance (self, stream, runs, queue->len > 1 ? runs + 1 : NULL, merged);
      if (runs->block == runs->end_block)
        g_array_remove_index (queue, 0);
      for (guint i = 1; i < queue->len && compare_runs (&runs[i - 1], &runs[i]) > 0; i++)
        {
          Run later = runs[i - 1];

          runs[i - 1] = runs[i];
          runs[i] = later;
        }
    }
  end_block (self, merged);
  return merged;
}

GPtrArray *
weft_perf_sorter_finish (WeftPerfSorter *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) streams = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);

  exchange (self);
  write_runs (self);
  for (guint i = 0; i < self->streams->len; i++)
    g_ptr_array_add (streams,
                     merge_runs (self, &g_array_index (self->streams, Stream, i), cancellable));
  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;
  if (self->failure != 0)
    {
      g_set_error (error, WEFT_ERROR, WEFT_ERROR_WRITE,
                   _ ("Cannot sort the records of perf in the cache: %s"),
                   g_strerror (self->failure));
      return NULL;
    }
  return g_steal_pointer (&streams);
}
