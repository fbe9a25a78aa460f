#include "core/formats/legacy/ltt2003/weft-ltt2003-blocks.h"

#include <glib/gi18n-lib.h>

#define EVENT_HEADER_BYTES 6
#define STAMP_BYTES 16
#define TRAILER_BYTES 4
/* The id of block_start in the traces that LTTV's converter wrote. */
#define CONVERTED_BLOCK_START 17
#define WINDOW_BYTES 65536

/* The payload of block_start, block_end and time_heartbeat starts with this. */
typedef struct
{
  guint32 seconds;
  guint32 fraction;
  guint64 cycles;
} Stamp;

/* So many cycles take so many nanoseconds. There are no cycles if the machine had no counter. */
typedef struct
{
  guint64 ns;
  guint64 cycles;
} Rate;

typedef struct
{
  Stamp start;
  Stamp end;
  gboolean has_end;
  gboolean has_counter_word; /* block_start's time word is the low half of its cycles */
  Rate rate;
} Block;

/* A stream's `format_data`. */
typedef struct
{
  WeftLtt2003Layout layout;
  gboolean counts; /* a time word is the low half of the counter, and not a difference */
  guint ns_per_fraction;
  GArray *blocks; /* one for each packet */
} Timing;

static void
timing_free (gpointer data)
{
  g_array_unref (((Timing *) data)->blocks);
  g_free (data);
}

static Block *
get_block (const WeftStream *stream, guint index)
{
  return &g_array_index (((Timing *) stream->format_data)->blocks, Block, index);
}

static WeftTime
stamp_to_time (const Timing *timing, Stamp stamp)
{
  return stamp.seconds * WEFT_NS_PER_SECOND + (gint64) stamp.fraction * timing->ns_per_fraction;
}

static Stamp
take_stamp (WeftEventHeader header, gboolean big_endian)
{
  Stamp stamp;

  stamp.seconds = weft_header_take (&header, 4, big_endian);
  stamp.fraction = weft_header_take (&header, 4, big_endian);
  stamp.cycles = weft_header_take (&header, 8, big_endian);
  return stamp;
}

/* A duration of a block is below 2^63, so the product fits. */
static WeftTime
advance (WeftTime time, Rate rate, __int128 cycles)
{
  return rate.cycles == 0 ? time : weft_time_clamp (time + cycles * (gint64) rate.ns / rate.cycles);
}

static WeftTime
interpolate (const Timing *timing, const Block *block, guint64 cycles)
{
  return advance (stamp_to_time (timing, block->start), block->rate,
                  (__int128) cycles - block->start.cycles);
}

/* The clock is the counter, or else the time from which the words count. */
gboolean
weft_ltt2003_read_header (const WeftStream *stream, guint packet, WeftEventHeader *header)
{
  const Timing *timing = stream->format_data;
  const WeftLtt2003Layout *layout = &timing->layout;
  const Block *block = get_block (stream, packet);
  int id = (int) weft_header_take (header, 2, layout->big_endian);
  guint32 word = weft_header_take (header, 4, layout->big_endian);

  header->id = id;
  if (id == layout->block_start || id == layout->block_end
      || (id == layout->heartbeat && !timing->counts))
    {
      Stamp stamp = take_stamp (*header, layout->big_endian);

      header->time = stamp_to_time (timing, stamp);
      header->clock = timing->counts ? stamp.cycles : (guint64) header->time;
    }
  else if (timing->counts)
    {
      header->clock = weft_clock_extend (header->clock, word, 32);
      header->time = interpolate (timing, block, header->clock);
    }
  else
    header->time = advance ((WeftTime) header->clock,
                            block->rate.cycles > 0 ? block->rate : (Rate){ 1, 1 }, word);
  return header->position <= header->limit;
}

WeftTime
weft_ltt2003_convert_cycles (const WeftStream *stream, guint64 cycles)
{
  guint low = 0, high = stream->packets->len - 1;

  /* The first block that ends at or after it, unless the one before is nearer. */
  while (low < high)
    {
      guint middle = low + (high - low) / 2;

      if (get_block (stream, middle)->end.cycles < cycles)
        low = middle + 1;
      else
        high = middle;
    }
  if (low > 0 && cycles < get_block (stream, low)->start.cycles
      && cycles - get_block (stream, low - 1)->end.cycles
             < get_block (stream, low)->start.cycles - cycles)
    low--;
  return interpolate (stream->format_data, get_block (stream, low), cycles);
}

static WeftFile *
get_file (const WeftStream *stream)
{
  return g_ptr_array_index (stream->files, 0);
}

/* Whether the event `id` is at `offset`. */
static gboolean
read_stamp (const WeftStream *stream, guint64 offset, int id, Stamp *stamp, guint32 *word)
{
  gboolean big_endian = ((const Timing *) stream->format_data)->layout.big_endian;
  guint8 bytes[EVENT_HEADER_BYTES + STAMP_BYTES];
  WeftEventHeader header = { bytes,
                             8 * weft_file_read (get_file (stream), offset, bytes, sizeof bytes) };
  gboolean is_there = (int) weft_header_take (&header, 2, big_endian) == id;

  *word = weft_header_take (&header, 4, big_endian);
  *stamp = take_stamp (header, big_endian);
  return is_there && header.limit == 8 * sizeof bytes;
}

/* Takes the block_end at `position` in the packet, if there is one. */
static gboolean
close_block (WeftStream *stream, guint index, guint64 position)
{
  const Timing *timing = stream->format_data;
  WeftPacket *packet = &g_array_index (stream->packets, WeftPacket, index);
  g_autoptr (WeftCursor) cursor = weft_cursor_new (NULL, 0);
  Block *block = get_block (stream, index);
  const WeftEvent *event;
  guint32 word;
  Stamp end;

  if (position == 0 || position * 8 >= packet->end_bit
      || !read_stamp (stream, packet->offset + position, timing->layout.block_end, &end, &word)
      || end.seconds < block->start.seconds || end.cycles < block->start.cycles)
    return FALSE;

  /* Its size is whatever the trace declares. */
  weft_cursor_seek (cursor, stream, (WeftPosition){ index, position * 8 }, index + 1);
  if ((event = weft_cursor_next (cursor)) == NULL)
    return FALSE;
  packet->end_bit = event->end_bit;
  block->end = end;
  return block->has_end = TRUE;
}

/* Converted traces count the trailer from the block's end, the format's document from its start. */
static gboolean
follow_trailer (WeftStream *stream, guint index)
{
  const WeftLtt2003Layout *layout = &((const Timing *) stream->format_data)->layout;
  guint8 bytes[TRAILER_BYTES];
  guint64 value;

  if (weft_file_read (get_file (stream),
                      weft_stream_packet (stream, index)->offset + layout->block_bytes
                          - TRAILER_BYTES,
                      bytes, sizeof bytes)
      < sizeof bytes)
    return FALSE;
  value = weft_read_uint (bytes, TRAILER_BYTES, layout->big_endian);
  return value < layout->block_bytes
         && (close_block (stream, index, layout->block_bytes - value)
             || close_block (stream, index, value));
}

static void
walk_to_end (WeftStream *stream, guint index)
{
  const Timing *timing = stream->format_data;
  g_autoptr (WeftCursor) cursor = weft_cursor_new (NULL, WINDOW_BYTES);
  const WeftEvent *event;

  weft_cursor_seek (cursor, stream, (WeftPosition){ .packet = index }, index + 1);
  while ((event = weft_cursor_next (cursor)) != NULL && !weft_event_is_blank (event))
    if ((int) event->class->id == timing->layout.block_end
        && close_block (stream, index, event->start_bit / 8))
      return;
}

/* Its times are not known yet. */
static void
add_block (WeftStream *stream, guint64 offset, WeftDiagnostics *diagnostics)
{
  Timing *timing = stream->format_data;
  const WeftFile *file = get_file (stream);
  guint64 size = timing->layout.block_bytes, available = MIN (size, file->size - offset);
  WeftPlace place = { file->name, (gint64) offset, WEFT_RANGE_NONE, stream->cpu };
  WeftPacket packet = { offset, 0, 8 * MIN (available, size - TRAILER_BYTES) };
  guint index = stream->packets->len;
  Block block = { 0 };
  guint32 word;

  if (available < size)
    weft_diagnostics_add (diagnostics, WEFT_DIAGNOSTIC_CUT, place, size - available,
                          _ ("the file ends within a packet"));
  if (!read_stamp (stream, offset, timing->layout.block_start, &block.start, &word))
    {
      if (available >= EVENT_HEADER_BYTES + STAMP_BYTES)
        weft_diagnostics_add (diagnostics, WEFT_DIAGNOSTIC_JUNK, place, available,
                              _ ("no packet starts here"));
      if (index > 0)
        g_array_index (stream->packets, WeftPacket, index - 1).flags |= WEFT_PACKET_GAP_AFTER;
      return;
    }

  block.end = block.start;
  block.has_counter_word = word != 0 && word == (guint32) block.start.cycles;
  g_array_append_val (timing->blocks, block);
  g_array_append_val (stream->packets, packet);
  if (follow_trailer (stream, index))
    return;

  walk_to_end (stream, index);
  if (available == size)
    weft_diagnostics_add (diagnostics, WEFT_DIAGNOSTIC_BAD_BOUNDS, place, 0,
                          _ ("a packet's size is wrong or was never filled in"));
}

/* Until August 2004 the converter put microseconds where nanoseconds belong. */
static Timing
guess_timing (GPtrArray *streams, const WeftLtt2003Layout *layout)
{
  gboolean is_converted = layout->block_start == CONVERTED_BLOCK_START;
  Timing timing = { .counts = is_converted, .ns_per_fraction = is_converted ? 1000 : 1 };

  for (guint i = 0; i < streams->len; i++)
    {
      const WeftStream *stream = g_ptr_array_index (streams, i);
      const Block *first = stream->packets->len > 0 ? get_block (stream, 0) : NULL;

      if (first == NULL)
        continue;
      timing.counts |= first->has_counter_word;
      if (stream->cpu >= 0 && MAX (first->start.fraction, first->end.fraction) >= G_USEC_PER_SEC)
        timing.ns_per_fraction = 1;
    }
  return timing;
}

/* Returns the rate of the longest block so far, which blocks without an end have to borrow. */
static Rate
time_blocks (WeftStream *stream, Rate longest)
{
  const Timing *timing = stream->format_data;

  for (guint i = 0; i < stream->packets->len; i++)
    {
      WeftPacket *packet = &g_array_index (stream->packets, WeftPacket, i);
      Block *block = get_block (stream, i);

      packet->begin = stamp_to_time (timing, block->start);
      packet->end = MAX (packet->begin, stamp_to_time (timing, block->end));
      packet->flags |= block->has_end ? WEFT_PACKET_HAS_END : WEFT_PACKET_GAP_AFTER;
      block->rate = (Rate){ packet->end - packet->begin, block->end.cycles - block->start.cycles };
      if (block->rate.ns > longest.ns)
        longest = block->rate;
    }
  return longest;
}

static void
time_open_blocks (WeftStream *stream, Rate rate, WeftDiagnostics *diagnostics)
{
  for (guint i = 0; i < stream->packets->len; i++)
    {
      const WeftPacket *packet = weft_stream_packet (stream, i);

      if (get_block (stream, i)->has_end)
        continue;
      get_block (stream, i)->rate = rate.ns > 0 ? rate : (Rate){ 1, 1 };
      weft_stream_measure_packet (stream, i);
      weft_diagnostics_add (
          diagnostics, WEFT_DIAGNOSTIC_BAD_BOUNDS,
          weft_stream_place (stream, i, 0, (WeftRange){ packet->begin, packet->end }), 0,
          rate.ns > 0 ? _ ("a packet lacks its end, so its times use another packet's rate")
                      : _ ("no packet has its end, so a cycle is taken for a nanosecond"));
    }
}

void
weft_ltt2003_scan (GPtrArray *streams,
                   const WeftLtt2003Layout *layout,
                   WeftDiagnostics *diagnostics,
                   GCancellable *cancellable)
{
  Rate longest = { 0 };
  Timing guess;

  for (guint i = 0; i < streams->len; i++)
    {
      WeftStream *stream = g_ptr_array_index (streams, i);

      g_clear_pointer (&stream->format_data, timing_free);
      stream->format_data =
          g_memdup2 (&(Timing){ *layout, .blocks = g_array_new (FALSE, FALSE, sizeof (Block)) },
                     sizeof (Timing));
      stream->free_format_data = timing_free;
      g_array_set_size (stream->packets, 0);
      for (guint64 offset = 0;
           offset < get_file (stream)->size && !g_cancellable_is_cancelled (cancellable);
           offset += layout->block_bytes)
        add_block (stream, offset, diagnostics);
    }

  guess = guess_timing (streams, layout);
  for (guint i = 0; i < streams->len; i++)
    {
      WeftStream *stream = g_ptr_array_index (streams, i);
      Timing *timing = stream->format_data;

      timing->counts = guess.counts;
      timing->ns_per_fraction = guess.ns_per_fraction;
      longest = time_blocks (stream, longest);
    }
  for (guint i = 0; i < streams->len; i++)
    time_open_blocks (g_ptr_array_index (streams, i), longest, diagnostics);
}
