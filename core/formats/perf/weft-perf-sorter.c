/* Each memoryful is sorted and written as a run of blocks. perf's records are nearly in order, so
 * that few blocks overlap those of another run. Only those are merged, and written again. */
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
  GArray *entries; /* or NULL */
  gboolean needs_sorting;
  GArray *blocks;
  GArray *runs;
} Stream;

struct _WeftPerfSorter
{
  int fd;
  int failure; /* an errno */
  gsize max_bytes;
  GByteArray *held;
  GArray *streams;
  WeftPerfBlock block; /* the one being filled */
  GByteArray *block_bytes;
};

static void
stream_clear (gpointer data)
{
  Stream *stream = data;

  g_clear_pointer (&stream->entries, g_array_unref);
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
  self->held = g_byte_array_new ();
  self->block_bytes = g_byte_array_new ();
  self->streams = g_array_new (FALSE, FALSE, sizeof (Stream));
  g_array_set_clear_func (self->streams, stream_clear);
  return self;
}

void
weft_perf_sorter_free (WeftPerfSorter *self)
{
  g_byte_array_unref (self->held);
  g_byte_array_unref (self->block_bytes);
  g_array_unref (self->streams);
  g_free (self);
}

static void
end_block (WeftPerfSorter *self, GArray *blocks)
{
  WeftPerfBlock *block = &self->block;

  if ((block->size = self->block_bytes->len) == 0)
    return;

  block->checksum = weft_checksum (self->block_bytes->data, block->size);
  if (!weft_write_at (self->fd, block->offset, self->block_bytes->data, block->size))
    self->failure = errno;
  g_array_append_vals (blocks, block, 1);
  block->offset += block->size;
  g_byte_array_set_size (self->block_bytes, 0);
}

/* Returns the event's size. */
static gsize
write_event (WeftPerfSorter *self, const guint8 *event, GArray *blocks)
{
  WeftPerfHead head;

  memcpy (&head, event, sizeof head);
  if (self->block_bytes->len == 0)
    self->block.first_time = head.time;
  self->block.last_time = head.time;
  self->block.has_gap = head.id == WEFT_PERF_GAP;
  g_byte_array_append (self->block_bytes, event, sizeof head + head.size);
  if (self->block.has_gap || self->block_bytes->len >= BLOCK_BYTES)
    end_block (self, blocks);
  return sizeof head + head.size;
}

static int
compare_entries (gconstpointer left, gconstpointer right)
{
  const Entry *a = left, *b = right;

  return (a->time > b->time) - (a->time < b->time);
}

static void
write_run (WeftPerfSorter *self, Stream *stream)
{
  g_autoptr (GArray) entries = g_steal_pointer (&stream->entries);
  Run run = { .block = stream->blocks->len };

  if (entries == NULL)
    return;

  if (stream->needs_sorting)
    g_array_sort (entries, compare_entries);
  stream->needs_sorting = FALSE;
  for (guint i = 0; i < entries->len; i++)
    write_event (self, self->held->data + g_array_index (entries, Entry, i).offset, stream->blocks);
  end_block (self, stream->blocks);
  run.end_block = stream->blocks->len;
  run.time = g_array_index (entries, Entry, 0).time;
  g_array_append_val (stream->runs, run);
}

static void
write_runs (WeftPerfSorter *self)
{
  for (guint i = 0; i < self->streams->len; i++)
    write_run (self, &g_array_index (self->streams, Stream, i));
  g_byte_array_set_size (self->held, 0);
}

static void
add_entry (Stream *stream, Entry entry)
{
  Entry *first, *place;

  if (stream->entries == NULL)
    stream->entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  g_array_append_val (stream->entries, entry);
  first = &g_array_index (stream->entries, Entry, 0);
  place = first + stream->entries->len - 1;
  for (guint moves = 0; !stream->needs_sorting && place > first && place[-1].time > entry.time;
       place--)
    {
      place[0] = place[-1];
      stream->needs_sorting = ++moves == MAX_MOVE;
    }
  *place = entry;
}

void
weft_perf_sorter_add (WeftPerfSorter *self, guint stream, WeftPerfHead head, const guint8 *fields)
{
  if (self->failure != 0)
    return;

  while (self->streams->len <= stream)
    {
      Stream added = { .blocks = g_array_new (FALSE, FALSE, sizeof (WeftPerfBlock)),
                       .runs = g_array_new (FALSE, FALSE, sizeof (Run)) };

      g_array_set_clear_func (added.runs, run_clear);
      g_array_append_val (self->streams, added);
    }
  add_entry (&g_array_index (self->streams, Stream, stream), (Entry){ head.time, self->held->len });
  g_byte_array_append (self->held, (const guint8 *) &head, sizeof head);
  if (head.size > 0)
    g_byte_array_append (self->held, fields, head.size);
  if (self->held->len >= self->max_bytes)
    write_runs (self);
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
