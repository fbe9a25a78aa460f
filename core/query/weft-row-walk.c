#include "core/query/weft-row-walk.h"

#include "core/scan/weft-merge.h"

#define WINDOW_BYTES 16384

/* A chunk that has not been started has no cursor, and the id of its first row. */
typedef struct
{
  WeftEventId id;
  WeftChunk chunk;
  guint rows_left;
  WeftCursor *cursor;
} Strand;

struct _WeftRowWalk
{
  WeftTrace *trace;
  WeftChunks *table;
  guint next_chunk;
  Strand *newest; /* the latest from the table: starting it brings in the next */
  const WeftFilter *filter;
  WeftInspector *inspector;
  WeftMerge strands;
  gboolean top_is_spent;
  WeftCursor *spare; /* it probably holds the bytes that are needed next */
};

static void
strand_free (gpointer data)
{
  Strand *strand = data;

  g_clear_pointer (&strand->cursor, weft_cursor_free);
  g_free (strand);
}

static Strand *
add_strand (WeftRowWalk *self, const WeftChunk *chunk)
{
  Strand *strand;

  /* A growing trace's table may be ahead of the trace in hand. */
  if (chunk->first.stream >= self->trace->streams->len)
    return NULL;

  strand = g_new (Strand, 1);
  *strand = (Strand){ chunk->first, *chunk, chunk->n_rows, NULL };
  weft_merge_push (&self->strands, strand);
  return strand;
}

static void
take_from_table (WeftRowWalk *self)
{
  WeftChunk chunk;

  self->newest = self->table != NULL && weft_chunks_get (self->table, self->next_chunk++, &chunk)
                     ? add_strand (self, &chunk)
                     : NULL;
}

WeftRowWalk *
weft_row_walk_new (WeftTrace *trace,
                   WeftChunks *table,
                   WeftChunkStart start,
                   const WeftFilter *filter,
                   WeftInspector *inspector)
{
  WeftRowWalk *self = g_new0 (WeftRowWalk, 1);

  *self = (WeftRowWalk){ .trace = trace,
                         .table = table,
                         .next_chunk = start.next,
                         .filter = filter,
                         .inspector = inspector };
  for (guint i = 0; i < start.open->len; i++)
    add_strand (self, &g_array_index (start.open, WeftChunk, i));
  g_array_unref (start.open);
  take_from_table (self);
  return self;
}

void
weft_row_walk_free (WeftRowWalk *self)
{
  weft_merge_clear (&self->strands, strand_free);
  g_clear_pointer (&self->spare, weft_cursor_free);
  g_free (self);
}

/* Moves the top strand to its next row, or drops it. */
static void
advance_top (WeftRowWalk *self)
{
  Strand *strand = weft_merge_top (&self->strands);
  const WeftEvent *event = NULL;

  if (strand->rows_left > 0)
    {
      strand->rows_left--;
      do
        event = weft_cursor_next_inline (strand->cursor);
      while (event != NULL && self->filter != NULL && event->order <= strand->chunk.last
             && !weft_filter_matches (self->filter, self->inspector, event));
    }

  if (event != NULL && event->order <= strand->chunk.last)
    {
      strand->id = weft_event_get_id (event);
      weft_merge_sink_top (&self->strands);
      return;
    }
  g_clear_pointer (&self->spare, weft_cursor_free);
  self->spare = g_steal_pointer (&strand->cursor);
  strand_free (weft_merge_pop (&self->strands));
}

static void
start_top (WeftRowWalk *self)
{
  Strand *strand = weft_merge_top (&self->strands);
  gboolean is_newest = strand == self->newest;

  strand->cursor =
      self->spare != NULL ? g_steal_pointer (&self->spare) : weft_cursor_new (NULL, WINDOW_BYTES);
  weft_cursor_seek (strand->cursor, weft_trace_stream (self->trace, strand->chunk.first.stream),
                    weft_chunk_get_position (&strand->chunk), G_MAXUINT);
  advance_top (self);
  if (is_newest)
    take_from_table (self);
}

const WeftEvent *
weft_row_walk_next (WeftRowWalk *self)
{
  const Strand *strand;

  if (self->top_is_spent)
    advance_top (self);
  while ((strand = weft_merge_top (&self->strands)) != NULL && strand->cursor == NULL)
    start_top (self);
  self->top_is_spent = strand != NULL;
  return strand != NULL ? &strand->cursor->event : NULL;
}
