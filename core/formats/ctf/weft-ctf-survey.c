#include "formats/ctf/weft-ctf-survey.h"

#include "formats/weft-packing.h"

#include "formats/ctf/weft-ctf-metadata.h"

/* Small enough to seek by, and to share out among workers. */
#define PIECE_BITS (G_GUINT64_CONSTANT (256) * 1024 * 8)
#define WINDOW_BYTES 65536
#define PEEK_BYTES 256
/* The zeros that show a blank event to be unused memory: with a clock that gives it away too, and
 * without. */
#define FEW_ZEROS 16
#define MANY_ZEROS 64
#define FILL_BYTES 32

static WeftStream *
make_stream (const WeftCtfScan *scan, const WeftCtfTable *table)
{
  WeftStream *stream = weft_stream_new (scan->source, weft_ctf_scan_get_class (scan, table), "");

  g_ptr_array_add (stream->files, weft_file_ref (scan->file));
  return stream;
}

static WeftTime
to_time (const WeftCtfSurvey *self, guint64 clock)
{
  const WeftClock *class = self->stream->class->clock;

  return class != NULL ? weft_clock_to_time (class, clock) : weft_time_clamp (clock);
}

static WeftCtfPacket *
get_last_packet (const WeftCtfSurvey *self)
{
  guint n = self->table->packets->len;

  return n > 0 ? weft_ctf_table_packet (self->table, n - 1) : NULL;
}

guint64
weft_ctf_survey_skip_zeros (WeftCtfSurvey *self, guint64 offset)
{
  if (offset < self->zeros_start || offset > self->zeros_end || self->zeros_end == 0)
    {
      self->zeros_start = offset;
      self->zeros_end = weft_ctf_scan_skip_zeros (self->scan, offset, self->scan->file->size);
    }
  return self->zeros_end;
}

void
weft_ctf_survey_try (WeftCtfSurvey *self, WeftPacket *packet)
{
  packet->clock = self->table->clock;
  if ((packet->flags & WEFT_PACKET_FREE_CLOCK) && packet->clock == 0)
    {
      WeftPacket anchored = *packet;

      /* Seen from 0, a first timestamp close to its wrap would look like a step back. */
      anchored.flags &= ~WEFT_PACKET_FREE_CLOCK;
      weft_cursor_try (self->cursor, self->stream, &anchored);
      if (weft_cursor_next (self->cursor) != NULL)
        {
          guint64 first = weft_cursor_tell (self->cursor).clock;

          weft_cursor_try (self->cursor, self->stream, packet);
          if (weft_cursor_next (self->cursor) != NULL
              && weft_cursor_tell (self->cursor).clock != first)
            packet->clock = first / 2;
        }
    }
  weft_cursor_try (self->cursor, self->stream, packet);
}

static gboolean
starts_unused_memory (WeftCtfSurvey *self,
                      const WeftPacket *packet,
                      const WeftEvent *event,
                      guint64 step)
{
  const WeftStreamClass *class = self->stream->class;
  guint64 start = packet->offset + event->start_bit / 8, end = packet->offset + packet->end_bit / 8;
  guint64 zeros_end;

  /* Without a header, zeros are as good a value as any. */
  if (!weft_event_is_blank (event) || class->event_header == NULL)
    return FALSE;

  zeros_end = weft_ctf_survey_skip_zeros (self, start);
  if (class->clock != NULL && step != 0)
    return zeros_end >= MIN (end, packet->offset + event->end_bit / 8 + FEW_ZEROS);
  return zeros_end >= start + MANY_ZEROS + (event->end_bit - event->start_bit) / 8
         && (zeros_end >= end || (class->clock != NULL && !self->table->has_events));
}

/* Firmware fills fresh memory with one byte, such as 0xaa, which may well be an event's id. */
static gboolean
starts_fill_pattern (const WeftCtfSurvey *self,
                     const WeftPacket *packet,
                     const WeftEvent *event,
                     guint64 clock)
{
  guint8 bytes[FILL_BYTES];

  return self->stream->class->clock != NULL && (guint8) clock != 0
         && (guint8) clock == (guint8) (clock >> 8)
         && weft_file_read (self->scan->file, packet->offset + event->start_bit / 8, bytes,
                            sizeof bytes)
                == sizeof bytes
         && memcmp (bytes, bytes + 1, sizeof bytes - 1) == 0;
}

static void
note_step (WeftCtfRun *run, const WeftEvent *event, guint64 step)
{
  guint slot = run->n_events % WEFT_CTF_RUN_TAIL;

  if (run->tail[slot].step <= G_MAXINT64)
    run->longest_step = MAX (run->longest_step, run->tail[slot].step);
  run->tail[slot].start_bit = event->start_bit;
  run->tail[slot].step = run->n_events++ > 0 ? step : 0;
  run->end_bit = event->end_bit;
}

static WeftCtfPacket *
start_piece (WeftCtfSurvey *self,
             const WeftCtfPacket *packet,
             const WeftEvent *event,
             guint64 clock)
{
  const WeftCtfPacket *last = get_last_packet (self);
  WeftCtfPacket piece = *packet;

  piece.is_piece = last != NULL && last->entry.offset == packet->entry.offset;
  piece.entry.flags &= WEFT_PACKET_FREE_CLOCK;
  piece.entry.first_bit = event->start_bit;
  piece.entry.clock = clock;
  piece.entry.begin = event->order;
  /* The decoder reports a free clock's step back itself. */
  if (last != NULL && (piece.entry.flags & WEFT_PACKET_FREE_CLOCK))
    piece.entry.begin = MAX (piece.entry.begin, last->entry.end);
  g_array_append_val (self->table->packets, piece);
  return get_last_packet (self);
}

WeftCtfRun
weft_ctf_survey_take_run (WeftCtfSurvey *self, const WeftCtfPacket *packet)
{
  WeftCtfRun run = { .end_bit = packet->entry.first_bit };
  WeftPacket tried = packet->entry;
  WeftCtfPacket *piece = NULL;
  const WeftEvent *event;
  guint64 clock;

  weft_ctf_survey_try (self, &tried);
  for (clock = tried.clock; (event = weft_cursor_next (self->cursor)) != NULL;)
    {
      guint64 step = weft_cursor_tell (self->cursor).clock - clock;

      if (packet->is_open
          && (starts_unused_memory (self, &tried, event, step)
              || (step != 0 && starts_fill_pattern (self, &tried, event, clock + step))))
        break;
      if (piece == NULL || event->start_bit - piece->entry.first_bit >= PIECE_BITS)
        {
          if (weft_ctf_scan_is_cancelled (self->scan))
            break;
          piece = start_piece (self, packet, event, clock);
        }

      piece->entry.end_bit = event->end_bit;
      piece->entry.end = MAX (piece->entry.begin, event->order);
      note_step (&run, event, step);
      self->table->clock = clock += step;
      self->table->has_events = TRUE;
    }
  run.status = event != NULL ? WEFT_DECODE_IMPLAUSIBLE : weft_cursor_get_status (self->cursor);
  return run;
}

/* An entry without events, which still carries the packet's counters. */
static void
add_empty_packet (WeftCtfSurvey *self, WeftCtfPacket packet)
{
  const WeftCtfPacket *last = get_last_packet (self);

  packet.entry.end_bit = packet.entry.first_bit;
  packet.entry.clock = self->table->clock;
  packet.entry.begin = to_time (self, packet.entry.clock);
  if (last != NULL)
    packet.entry.begin = MAX (packet.entry.begin, last->entry.end);
  packet.entry.end = packet.entry.begin;
  g_array_append_val (self->table->packets, packet);
}

/* Its events are in no file, so it cannot be cut into pieces: it is unpacked to learn its times. */
static void
survey_packed (WeftCtfSurvey *self, WeftCtfPacket packet)
{
  const WeftEvent *event;

  packet.entry.flags &= ~WEFT_PACKET_HAS_END;
  packet.entry.clock = self->table->clock;
  packet.entry.begin = packet.entry.end = to_time (self, packet.entry.clock);
  self->stream->unpack = weft_packing_unpack_by_roles;
  g_array_append_val (self->stream->packets, packet.entry);
  weft_cursor_seek (self->cursor, self->stream, (WeftPosition){ 0 }, 1);
  while ((event = weft_cursor_next (self->cursor)) != NULL)
    {
      packet.entry.end = event->order;
      self->table->clock = weft_cursor_tell (self->cursor).clock;
      self->table->has_events = TRUE;
    }
  g_array_set_size (self->stream->packets, 0);
  g_array_append_val (self->table->packets, packet);
}

static void
survey_packet (WeftCtfSurvey *self, WeftCtfPacket packet)
{
  WeftCtfTable *table = self->table;
  guint begin_bits = table->bits[WEFT_ROLE_CLOCK], n_before = table->packets->len;
  WeftCtfPacket *last;

  /* CTF 2 restarts the clock at each packet. Carrying it over differs only where that would make
   * time step back. */
  if (self->stream->class->clock != NULL && self->scan->next_bit == 0 && begin_bits > 0
      && (begin_bits < 64 || packet.begin_clock != 0))
    table->clock = weft_clock_extend (table->clock, packet.begin_clock, begin_bits);
  if (self->stream->class->clock != NULL && begin_bits == 0)
    packet.entry.flags |= WEFT_PACKET_FREE_CLOCK;

  if (packet.entry.flags & WEFT_PACKET_PACKED)
    {
      survey_packed (self, packet);
      return;
    }
  if (packet.is_open)
    {
      weft_ctf_salvage_dump (self, &packet);
      if (table->packets->len == 0 && packet.entry.first_bit > 0)
        add_empty_packet (self, packet);
      return;
    }

  weft_ctf_survey_take_run (self, &packet);
  if (table->packets->len == n_before)
    add_empty_packet (self, packet);

  /* What did not decode stays in, for the decoder to report. */
  last = get_last_packet (self);
  last->entry.end_bit = packet.entry.end_bit;
  last->entry.flags |= packet.entry.flags & ~WEFT_PACKET_HAS_END;
}

/* Early versions of barectf, for one, read the clock for an event before opening its packet. */
static void
cover_first_event (WeftCtfSurvey *self, WeftPacket *packet)
{
  const WeftCtfPacket *last = get_last_packet (self);
  const WeftEvent *event;

  weft_cursor_try (self->peek_cursor, self->stream, packet);
  if ((event = weft_cursor_next (self->peek_cursor)) != NULL && event->time < packet->begin
      && (last == NULL || event->time >= last->entry.begin))
    packet->begin = event->time;
}

void
weft_ctf_survey (WeftCtfScan *scan, WeftCtfTable *table)
{
  g_autoptr (WeftStream) stream = make_stream (scan, table);
  g_autoptr (WeftCursor) cursor = weft_cursor_new (NULL, WINDOW_BYTES);
  g_autoptr (WeftCursor) peek_cursor = weft_cursor_new (NULL, PEEK_BYTES);
  g_autoptr (GArray) found = table->packets;
  WeftCtfSurvey self = { scan, table, stream, cursor, peek_cursor };
  gboolean has_times = table->bits[WEFT_ROLE_CLOCK] >= 64 && stream->class->clock != NULL;
  gboolean is_lttng = weft_ctf_is_lttng (scan->source->schema);

  table->packets = g_array_sized_new (FALSE, FALSE, sizeof (WeftCtfPacket), found->len);
  g_array_append_vals (table->packets, found->data, table->n_settled);
  for (guint i = table->n_settled; i < found->len && !weft_ctf_scan_is_cancelled (scan); i++)
    {
      WeftCtfPacket packet = g_array_index (found, WeftCtfPacket, i);

      if (!has_times || packet.is_open || packet.end_clock == 0)
        {
          survey_packet (&self, packet);
          continue;
        }

      packet.entry.clock = packet.begin_clock;
      packet.entry.begin = to_time (&self, packet.begin_clock);
      packet.entry.end = to_time (&self, table->clock = packet.end_clock);
      if (!is_lttng && !(packet.entry.flags & (WEFT_PACKET_UNVERIFIED | WEFT_PACKET_PACKED)))
        cover_first_event (&self, &packet.entry);
      g_array_append_val (table->packets, packet);
    }
}

WeftTime
weft_ctf_survey_last_event (const WeftCtfScan *scan,
                            const WeftCtfTable *table,
                            const WeftPacket *packet)
{
  g_autoptr (WeftStream) stream = make_stream (scan, table);
  g_autoptr (WeftCursor) cursor = weft_cursor_new (NULL, MIN (WINDOW_BYTES, packet->end_bit / 8));
  WeftTime last = packet->begin;
  const WeftEvent *event;

  weft_cursor_try (cursor, stream, packet);
  while ((event = weft_cursor_next (cursor)) != NULL && event->order <= packet->end)
    last = MAX (last, event->order);
  return last;
}
