/* The inside of a cursor, and the way through an ordinary event, which scans inline. */
#pragma once

#include "core/decode/weft-bits.h"
#include "core/decode/weft-decoder-private.h"
#include "core/decode/weft-read-buffer.h"
#include "core/trace/weft-cursor.h"

struct _WeftCursor
{
  WeftEvent event; /* its `end_bit` and `order` are the cursor's position */
  guint64 limit;   /* the end of the packet or of the buffer, whichever comes first */
  guint64 clock;
  guint64 clock_before;
  WeftTime order_before;

  /* What an ordinary event of this packet keeps to. */
  const WeftStreamPlan *plan;
  const WeftIdPlan *by_id;
  WeftShortHeader header;
  guint64 max_step;
  guint64 max_plain_clock; /* up to this, time is `clock_origin` plus the clock */
  WeftTime clock_origin;
  WeftTime latest;

  WeftPacket packet; /* a copy, corrected by the packet's own header */
  guint end_packet;
  gboolean in_packet;
  gboolean trying; /* `packet` is not from the stream's table */
  gboolean rest_is_sound;
  WeftTime ceiling; /* the next packet's begin */
  WeftDecodeStatus status;
  guint64 unknown_id;

  WeftReadBuffer buffer;
  gsize buffer_bytes;
  WeftFields *packet_fields; /* also has the registers */
  WeftDiagnostics *diagnostics;
  WeftGapFunc gap_func;
  gpointer gap_data;
};

/* Handles every kind of event, and the edges of buffers and packets. */
const WeftEvent *weft_cursor_next_general (WeftCursor *self);

static inline WeftTime
weft_cursor_clock_to_time (const WeftCursor *self, guint64 clock)
{
  const WeftStream *stream = self->event.stream;

  if (G_LIKELY (clock <= self->max_plain_clock))
    return self->clock_origin + (gint64) clock;
  return weft_clock_map_to_axis (
      &stream->map, stream->class->clock != NULL ? weft_clock_to_time (stream->class->clock, clock)
                                                 : WEFT_TIME_MAX);
}

static inline guint64
weft_header_field_read (const WeftHeaderField *field,
                        const guint8 *data,
                        guint64 position,
                        gboolean big_endian)
{
  guint64 word;

  memcpy (&word, data + position / 8, sizeof word);
  if (G_UNLIKELY (big_endian))
    return GUINT64_FROM_BE (word) << position % 8 >> (64 - field->bits);
  return GUINT64_FROM_LE (word) >> position % 8 & field->mask;
}

/* An event with a short header and a body of fixed size, whose time is in order. Anything else is
 * left untouched for the general way, against which the tests check this one. */
static inline const WeftEvent *
weft_cursor_next_inline (WeftCursor *self)
{
  const WeftShortHeader *header = &self->header;
  WeftEvent *event = &self->event;
  guint64 first_at = (event->end_bit + header->align_masks[0]) & ~header->align_masks[0];
  guint64 second_at =
      (first_at + header->bits[0] + header->align_masks[1]) & ~header->align_masks[1];
  guint64 body = second_at + header->bits[1];
  guint64 id, stamp, step, clock, run_start;
  const WeftIdPlan *plan;
  WeftTime time;

  if (G_UNLIKELY (!header->applies || body > self->limit))
    return weft_cursor_next_general (self);

  id = weft_header_field_read (&header->id, event->data, header->id_first ? first_at : second_at,
                               header->big_endian);
  stamp = weft_header_field_read (&header->stamp, event->data,
                                  header->id_first ? second_at : first_at, header->big_endian);
  if (G_UNLIKELY (id > header->max_id || stamp == 0))
    return weft_cursor_next_general (self);

  plan = &self->by_id[id];
  run_start = (body + plan->align_mask) & ~plan->align_mask;
  step = (stamp - self->clock) & header->stamp.mask;
  clock = self->clock + step;
  time = weft_cursor_clock_to_time (self, clock);
  if (G_UNLIKELY (run_start + plan->bits > self->limit || step > self->max_step
                  || time < event->order || time > self->latest))
    return weft_cursor_next_general (self);

  self->clock_before = self->clock;
  self->order_before = event->order;
  self->clock = clock;
  event->registers[header->id_register] = id;
  event->class = plan->class;
  event->time = event->order = time;
  event->start_bit = event->end_bit;
  event->body_bit = body;
  event->marks[0] = run_start;
  event->end_bit = run_start + plan->bits;
  return event;
}

/* Passes up to `n_events` of those events, for as long as `takes` accepts their class and none is
 * later than `until`; returns how many. With nothing to fill in, each takes a third of the time.
 * It must follow an event that the cursor gave, of which only the place and time then hold. */
G_ALWAYS_INLINE static inline guint
weft_cursor_skim (WeftCursor *self,
                  WeftTime until,
                  guint n_events,
                  gboolean (*takes) (guint class_index, WeftTime time, gpointer data),
                  gpointer data)
{
  const WeftShortHeader *header = &self->header;
  WeftEvent *event = &self->event;
  const guint8 *next = event->data + event->end_bit / 8, *end = event->data + self->limit / 8;
  guint64 clock = self->clock, last_clock;
  guint left = n_events;

  until = MIN (until, self->latest);
  if (!header->is_packed || event->end_bit % 8 != 0 || event->time != event->order
      || until < event->time || clock > self->max_plain_clock)
    return 0;

  for (last_clock = clock + MIN ((guint64) (until - event->time), self->max_step); left > 0; left--)
    {
      guint64 word, stamp, step;
      const WeftIdPlan *plan;

      memcpy (&word, next, sizeof word);
      word = GUINT64_FROM_LE (word);
      if ((word & header->id.mask) > header->max_id)
        break;
      plan = &self->by_id[word & header->id.mask];
      stamp = word >> header->id.bits & header->stamp.mask;
      step = (stamp - clock) & header->stamp.mask;
      if (plan->packed_bytes > end - next || stamp == 0 || step > last_clock - clock
          || !takes (plan->index, self->clock_origin + (gint64) (clock + step), data))
        break;
      clock += step;
      next += plan->packed_bytes;
    }

  self->clock = clock;
  event->time = event->order = self->clock_origin + (gint64) clock;
  event->end_bit = (guint64) (next - event->data) * 8;
  return n_events - left;
}
