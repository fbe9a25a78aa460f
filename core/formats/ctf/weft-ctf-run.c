#include "core/formats/ctf/weft-ctf-run.h"

/* Small enough to seek by, and to share out among workers. */
#define PIECE_BITS (G_GUINT64_CONSTANT (256) * 1024 * 8)

/* The zeros that show a blank event to be unused memory: with a clock that gives it away too, and
 * without. */
#define FEW_ZEROS 16
#define MANY_ZEROS 64
#define FILL_BYTES 32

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
  const WeftCtfPacket *last = weft_ctf_table_last_packet (self->table);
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
  return weft_ctf_table_last_packet (self->table);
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
