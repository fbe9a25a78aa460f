#include "core/formats/ctf/weft-ctf-survey.h"

#include "core/formats/ctf/weft-ctf-dump.h"
#include "core/formats/ctf/weft-ctf-metadata.h"
#include "core/formats/weft-packet-coding.h"

#define WINDOW_BYTES 65536
#define PEEK_BYTES 256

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

/* An entry without events, which still carries the packet's counters. */
static void
add_empty_packet (WeftCtfSurvey *self, WeftCtfPacket packet)
{
  const WeftCtfPacket *last = weft_ctf_table_last_packet (self->table);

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
survey_coded (WeftCtfSurvey *self, WeftCtfPacket packet)
{
  const WeftEvent *event;

  packet.entry.flags &= ~WEFT_PACKET_HAS_END;
  packet.entry.clock = self->table->clock;
  packet.entry.begin = packet.entry.end = to_time (self, packet.entry.clock);
  self->stream->expand = weft_packet_expand_by_roles;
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

  if (packet.entry.flags & WEFT_PACKET_CODED)
    {
      survey_coded (self, packet);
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
  last = weft_ctf_table_last_packet (self->table);
  last->entry.end_bit = packet.entry.end_bit;
  last->entry.flags |= packet.entry.flags & ~WEFT_PACKET_HAS_END;
}

/* Early versions of barectf, for one, read the clock for an event before opening its packet. */
static void
cover_first_event (WeftCtfSurvey *self, WeftPacket *packet)
{
  const WeftCtfPacket *last = weft_ctf_table_last_packet (self->table);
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
  g_array_append_vals (table->packets, found->data, table->n_finished);
  for (guint i = table->n_finished; i < found->len && !weft_ctf_scan_is_cancelled (scan); i++)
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
      if (!is_lttng && !(packet.entry.flags & (WEFT_PACKET_UNVERIFIED | WEFT_PACKET_CODED)))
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
