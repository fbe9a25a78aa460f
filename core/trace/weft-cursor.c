/* Finds a stream's events one after another, and decodes none of their fields. It keeps times in
 * order, and turns damage into a diagnostic and a gap. */
#include "core/trace/weft-cursor-private.h"

#include <glib/gi18n-lib.h>

#include "core/base/weft-limits.h"

#define CTF_MAGIC 0xc1fc1fc1
#define MIN_WINDOW_BYTES 256
/* Zeros that follow a blank event, to tell a wiped area from an event that is zero by chance. */
#define BLANK_RUN_BYTES 16

/* An event that has been walked, but not yet accepted. */
typedef struct
{
  const WeftEventPlan *plan; /* NULL for an unknown event of known size */
  guint64 body_bit;
  guint64 end_bit; /* after WEFT_DECODE_SHORT: how far it reaches at least */
  guint64 clock;
  WeftTime time;
} Candidate;

WeftCursor *
weft_cursor_new (WeftDiagnostics *diagnostics, gsize buffer_bytes)
{
  WeftCursor *self = g_new0 (WeftCursor, 1);

  self->diagnostics = diagnostics;
  self->buffer_bytes = MAX (buffer_bytes, MIN_WINDOW_BYTES);
  self->packet_fields = weft_fields_new ();
  return self;
}

void
weft_cursor_free (WeftCursor *self)
{
  weft_read_buffer_clear (&self->buffer);
  weft_fields_free (self->packet_fields);
  g_free (self);
}

void
weft_cursor_set_gap_func (WeftCursor *self, WeftGapFunc func, gpointer data)
{
  g_return_if_fail (self != NULL);

  self->gap_func = func;
  self->gap_data = data;
}

static WeftFile *
packet_file (const WeftCursor *self)
{
  return g_ptr_array_index (self->event.stream->files, self->packet.file);
}

static void
report (WeftCursor *self,
        WeftDiagnosticKind kind,
        WeftRange range,
        guint64 amount,
        const char *cause)
{
  if (!self->trying)
    weft_diagnostics_add (
        self->diagnostics, kind,
        weft_stream_place (self->event.stream, self->event.packet, self->event.end_bit, range),
        amount, "%s", cause);
}

static void
set_stream (WeftCursor *self, const WeftStream *stream)
{
  const WeftClock *clock = stream->class->clock;

  self->event.stream = stream;
  self->plan = &stream->source->decoder->streams[stream->class->index];
  self->header = self->plan->short_header;
  self->by_id = self->plan->by_id;
  self->header.applies &= self->plan->n_ids > 0;
  self->header.max_id = MIN (self->header.max_id, self->plan->n_ids - 1);
  weft_registers_reserve (&self->packet_fields->registers, &self->packet_fields->n_registers,
                          stream->source->schema);
  self->event.registers = self->packet_fields->registers;

  self->clock_origin =
      weft_clock_map_to_axis (&stream->map, clock != NULL ? weft_clock_to_time (clock, 0) : 0);
  self->max_plain_clock = 0;
  if ((clock == NULL || clock->frequency == WEFT_NS_PER_SECOND) && stream->map.drift == 0
      && self->clock_origin > WEFT_TIME_MIN)
    self->max_plain_clock = WEFT_TIME_MAX - self->clock_origin;
  self->header.is_packed &= self->header.applies && self->max_plain_clock > 0;
}

/* Makes the event's data and the limit match the buffer. */
static void
view_buffer (WeftCursor *self)
{
  guint64 origin = self->buffer.file != NULL ? self->packet.offset : 0;

  /* The packet may start before the buffer; only bits within the buffer are ever read. */
  self->event.data =
      (const guint8 *) ((guintptr) self->buffer.bytes
                        + (guintptr) (origin
                                      - self->buffer.offset)); // NOLINT(performance-no-int-to-ptr)
  self->limit =
      MIN (self->packet.end_bit, (self->buffer.offset + self->buffer.length - origin) * 8);
}

/* Loads the buffer from the cursor's position on, up to `needed_bit` at least. */
static WeftDecodeStatus
slide_buffer (WeftCursor *self, guint64 needed_bit)
{
  guint64 first_byte = self->event.end_bit / 8;
  guint64 needed = (needed_bit + 7) / 8 - first_byte;
  guint64 useful = (self->packet.end_bit + 7) / 8 - first_byte;
  guint64 length = MAX (self->buffer_bytes, MIN (needed * 2, WEFT_MAX_EVENT_BYTES));

  if (needed > WEFT_MAX_EVENT_BYTES)
    return WEFT_DECODE_TOO_LARGE;

  /* Small packets are read several at a time. */
  if (!self->trying
      && (self->event.packet + 1 >= self->end_packet
          || self->packet.end_bit / 8 > self->buffer_bytes))
    length = MIN (length, useful);
  weft_read_buffer_load (&self->buffer, packet_file (self), self->packet.offset + first_byte,
                         length);
  view_buffer (self);
  return self->buffer.length >= needed ? WEFT_DECODE_OK : WEFT_DECODE_SHORT;
}

/* Loads the registers of the packet's scopes, and corrects what an index file said of it. */
static gboolean
read_packet_scopes (WeftCursor *self)
{
  const WeftStream *stream = self->event.stream;
  WeftPacket *packet = &self->packet;
  WeftPacketInfo info;

  if (weft_decoder_read_packet (stream->source->decoder, packet_file (self), packet->offset,
                                self->packet_fields, &info)
      != WEFT_DECODE_OK)
    return FALSE;
  if (!(packet->flags & WEFT_PACKET_UNVERIFIED))
    return TRUE;
  if (info.class != stream->class
      || ((info.roles & WEFT_ROLE_BIT (WEFT_ROLE_MAGIC))
          && info.value[WEFT_ROLE_MAGIC] != CTF_MAGIC))
    return FALSE;

  packet->first_bit = info.first_bit;
  if (info.roles & WEFT_ROLE_BIT (WEFT_ROLE_CONTENT_BITS))
    packet->end_bit = MIN (packet->end_bit, info.value[WEFT_ROLE_CONTENT_BITS]);
  if (info.bits[WEFT_ROLE_CLOCK] == 64)
    packet->clock = info.value[WEFT_ROLE_CLOCK];
  return packet->first_bit <= packet->end_bit;
}

/* FALSE if the packet is unusable, which has been reported. */
static gboolean
load_packet (WeftCursor *self, guint64 bit)
{
  const WeftStream *stream = self->event.stream;
  WeftPacket *packet = &self->packet;

  if (((packet->flags & WEFT_PACKET_UNVERIFIED) || self->plan->reads_packet_scopes)
      && !read_packet_scopes (self))
    {
      report (self, WEFT_DIAGNOSTIC_BAD_PACKET, (WeftRange){ packet->begin, packet->end },
              packet->end_bit / 8, _ ("a packet's header is damaged"));
      return FALSE;
    }

  self->event.end_bit = MAX (bit, packet->first_bit);
  if ((packet->flags & WEFT_PACKET_CODED) && !self->trying)
    {
      GByteArray *bytes = stream->expand (stream, self->event.packet, &packet->end_bit,
                                          bit == 0 ? self->diagnostics : NULL);

      if (bytes == NULL)
        return FALSE;
      weft_read_buffer_adopt (&self->buffer, bytes);
      packet->end_bit = MIN (packet->end_bit, self->buffer.length * 8);
      view_buffer (self);
    }
  else if (weft_read_buffer_holds (&self->buffer, packet_file (self),
                                   packet->offset + self->event.end_bit / 8))
    view_buffer (self);
  return TRUE;
}

static void
enter_packet (WeftCursor *self, const WeftPacket *packet, WeftPosition at)
{
  const WeftStream *stream = self->event.stream;
  gboolean has_next = !self->trying && at.packet + 1 < stream->packets->len;

  self->packet = *packet;
  self->packet.end_bit = MIN (packet->end_bit, WEFT_BITS_MAX);
  self->event.packet = at.packet;
  self->event.end_bit = self->limit = 0;
  self->in_packet = TRUE;
  self->rest_is_sound = FALSE;
  self->status = WEFT_DECODE_OK;
  if (!load_packet (self, at.bit))
    {
      self->event.end_bit = self->packet.end_bit = 0;
      self->packet.flags |= WEFT_PACKET_GAP_AFTER;
    }

  self->clock = at.bit != 0 ? at.clock : self->packet.clock;
  self->event.order = at.bit != 0 ? at.order : self->trying ? WEFT_TIME_MIN : packet->begin;
  self->event.time = WEFT_TIME_NONE;
  if (stream->class->clock != NULL && stream->class->read_header == NULL
      && (at.bit != 0 || (packet->flags & WEFT_PACKET_FREE_CLOCK)))
    self->event.time = weft_cursor_clock_to_time (self, self->clock);

  self->ceiling = has_next ? weft_stream_packet (stream, at.packet + 1)->begin : WEFT_TIME_MAX;
  self->latest =
      packet->flags & WEFT_PACKET_HAS_END ? MIN (self->ceiling, packet->end) : self->ceiling;
  self->max_step = packet->flags & WEFT_PACKET_FREE_CLOCK
                       ? weft_free_clock_max_step (self->header.stamp.bits)
                       : G_MAXUINT64;
}

static void
leave_packet (WeftCursor *self)
{
  gboolean has_gap = self->status != WEFT_DECODE_OK || (self->packet.flags & WEFT_PACKET_GAP_AFTER);

  self->in_packet = FALSE;
  self->limit = 0;
  if (has_gap && self->gap_func != NULL)
    self->gap_func (self->event.packet, self->event.order, self->gap_data);
}

void
weft_cursor_seek (WeftCursor *self, const WeftStream *stream, WeftPosition from, guint end_packet)
{
  g_return_if_fail (self != NULL);
  g_return_if_fail (stream != NULL);

  set_stream (self, stream);
  self->trying = self->in_packet = FALSE;
  self->limit = 0;
  self->end_packet = MIN (end_packet, stream->packets->len);
  self->event.packet = from.packet;
  if (from.packet < self->end_packet)
    enter_packet (self, weft_stream_packet (stream, from.packet), from);
}

void
weft_cursor_try (WeftCursor *self, const WeftStream *stream, const WeftPacket *packet)
{
  g_return_if_fail (self != NULL);

  set_stream (self, stream);
  self->trying = TRUE;
  self->end_packet = 0;
  enter_packet (self, packet, (WeftPosition){ 0 });
}

static const WeftEventPlan *
find_plan (const WeftCursor *self, const WeftProgramState *state)
{
  const WeftStream *stream = self->event.stream;
  const WeftEventClass *class;

  if (!state->has_id && stream->class->event_classes->len == 1)
    class = g_ptr_array_index (stream->class->event_classes, 0);
  else if (state->id < self->plan->n_ids)
    class = self->plan->by_id[state->id].class;
  else
    class = weft_stream_class_find_event (stream->class, state->id);
  return class != NULL ? &stream->source->decoder->events[class->index] : NULL;
}

/* Sets `body_bits` if the header gives the size of the body. */
static WeftDecodeStatus
walk_header (const WeftCursor *self,
             WeftProgramState *state,
             Candidate *candidate,
             gint64 *body_bits)
{
  const WeftStream *stream = self->event.stream;
  WeftEventHeader header = { state->data, state->limit, state->position, state->clock,
                             .body_bits = -1 };
  WeftDecodeStatus status;

  if (stream->class->read_header == NULL)
    {
      status = weft_program_run (self->plan->header, state);
      candidate->time = weft_cursor_clock_to_time (self, state->clock);
      if (stream->class->clock == NULL)
        state->clock++;
      return status;
    }

  if (!stream->class->read_header (stream, self->event.packet, &header)
      || header.position > state->limit)
    {
      state->position = state->limit + 1;
      return WEFT_DECODE_SHORT;
    }
  state->position = header.position;
  state->clock = header.clock;
  state->id = header.id;
  state->has_id = TRUE;
  candidate->time = weft_clock_map_to_axis (&stream->map, header.time);
  *body_bits = MIN (header.body_bits, (gint64) WEFT_BITS_MAX);
  return WEFT_DECODE_OK;
}

static WeftDecodeStatus
walk_event (WeftCursor *self, Candidate *candidate)
{
  WeftEvent *event = &self->event;
  WeftProgramState state = { event->data,
                             event->end_bit,
                             self->limit,
                             event->registers,
                             event->marks,
                             self->clock,
                             (self->packet.flags & WEFT_PACKET_FREE_CLOCK) != 0 };
  gint64 body_bits = -1;
  WeftDecodeStatus status = WEFT_DECODE_SHORT;

  if (event->end_bit >= self->limit)
    state.position++;
  else if ((status = walk_header (self, &state, candidate, &body_bits)) == WEFT_DECODE_OK)
    {
      guint64 body_start = candidate->body_bit = state.position;

      self->unknown_id = state.id;
      if ((candidate->plan = find_plan (self, &state)) != NULL)
        {
          event->marks[0] = body_start;
          status = weft_program_run (candidate->plan->program, &state);
          body_start = event->marks[0];
          if (event->stream->class->is_timed_by_payload)
            candidate->time = weft_cursor_clock_to_time (self, state.clock);
        }
      else if (body_bits < 0)
        status = WEFT_DECODE_UNKNOWN_ID;

      if (status == WEFT_DECODE_OK && body_bits >= 0
          && (state.position = MAX (state.position, body_start + body_bits)) > self->limit)
        status = WEFT_DECODE_SHORT;
    }

  candidate->end_bit = state.position;
  candidate->clock = state.clock;
  return status == WEFT_DECODE_OK && candidate->end_bit <= event->end_bit ? WEFT_DECODE_EMPTY
                                                                          : status;
}

static gboolean
bytes_are_zero (const guint8 *data, guint64 first_bit, guint64 end_bit)
{
  for (guint64 i = first_bit / 8; i < (end_bit + 7) / 8; i++)
    if (data[i] != 0)
      return FALSE;
  return TRUE;
}

/* Whether the packet decodes from the cursor's position to its very end. */
static gboolean
rest_decodes (const WeftCursor *self)
{
  g_autoptr (WeftCursor) scout = weft_cursor_new (NULL, self->buffer_bytes);
  WeftPosition here = weft_cursor_tell (self);

  weft_cursor_seek (scout, self->event.stream, here, here.packet + 1);
  scout->rest_is_sound = TRUE;
  while (weft_cursor_next (scout) != NULL)
    continue;
  return scout->status == WEFT_DECODE_OK
         || (scout->status == WEFT_DECODE_SHORT && (self->packet.flags & WEFT_PACKET_CUT));
}

/* Zeros and garbage can decode. They give themselves away by their time, where the tracer has said
 * when the packet ends; but some tracers do write sound events after that end. */
static gboolean
is_plausible (WeftCursor *self, const Candidate *candidate)
{
  guint64 blank_end = MIN (candidate->end_bit + (guint64) BLANK_RUN_BYTES * 8, self->limit);

  if (self->trying || !(self->packet.flags & WEFT_PACKET_HAS_END))
    return TRUE;
  /* The zeros may have begun within the previous event, and have set the clock already. */
  if ((candidate->clock != self->clock
       || (self->clock != 0 && self->header.applies && self->header.stamp.mask > G_MAXUINT16))
      && (blank_end > candidate->end_bit || candidate->time > self->packet.end
          || candidate->time < self->event.order)
      && bytes_are_zero (self->event.data, self->event.end_bit, blank_end))
    return FALSE;
  if (candidate->time > self->packet.end && !self->rest_is_sound)
    self->rest_is_sound = rest_decodes (self);
  return candidate->time <= self->packet.end || self->rest_is_sound;
}

static WeftDecodeStatus
find_event (WeftCursor *self, Candidate *candidate)
{
  WeftDecodeStatus status;

  while ((status = walk_event (self, candidate)) == WEFT_DECODE_SHORT
         && candidate->end_bit <= self->packet.end_bit)
    if ((status = slide_buffer (self, candidate->end_bit)) != WEFT_DECODE_OK)
      return status;
  return status == WEFT_DECODE_OK && !is_plausible (self, candidate) ? WEFT_DECODE_IMPLAUSIBLE
                                                                     : status;
}

static void
report_bad_event (WeftCursor *self, WeftDecodeStatus status, guint64 end_bit, WeftTime until)
{
  g_autofree char *id = NULL;
  g_autofree char *cause = NULL;

  if (self->trying || self->diagnostics == NULL)
    return;

  if (status == WEFT_DECODE_UNKNOWN_ID)
    {
      id = g_strdup_printf ("%" G_GUINT64_FORMAT, self->unknown_id);
      cause = g_strdup_printf (_ ("the event id %s is not in the metadata"), id);
    }
  report (self, WEFT_DIAGNOSTIC_BAD_EVENT,
          (WeftRange){ self->event.order, MAX (until, self->event.order) },
          (end_bit - self->event.end_bit + 7) / 8,
          cause != NULL ? cause : weft_decode_status_describe (status));
}

static void
accept_event (WeftCursor *self, const Candidate *candidate)
{
  WeftEvent *event = &self->event;

  if (event->time != WEFT_TIME_NONE && candidate->time < event->time)
    report (self, WEFT_DIAGNOSTIC_TIME_BACKWARDS, (WeftRange){ event->order, event->order },
            event->time - candidate->time, _ ("time steps backwards"));

  self->clock_before = self->clock;
  self->order_before = event->order;
  self->clock = candidate->clock;
  event->class = candidate->plan->class;
  event->time = event->stream->class->clock != NULL ? candidate->time : WEFT_TIME_NONE;
  event->order = MAX (event->order, MIN (candidate->time, self->ceiling));
  event->start_bit = event->end_bit;
  event->body_bit = candidate->body_bit;
  event->end_bit = candidate->end_bit;
}

/* FALSE at the end of the packet, or of what can be used of it. */
static gboolean
next_in_packet (WeftCursor *self)
{
  guint slack = self->packet.flags & WEFT_PACKET_WHOLE_BYTES ? 7 : 0;

  while (self->event.end_bit + slack < self->packet.end_bit)
    {
      Candidate candidate = { 0 };

      if ((self->status = find_event (self, &candidate)) != WEFT_DECODE_OK)
        {
          if (self->status != WEFT_DECODE_SHORT || !(self->packet.flags & WEFT_PACKET_CUT))
            report_bad_event (self, self->status, self->packet.end_bit, self->packet.end);
          return FALSE;
        }
      if (candidate.plan != NULL)
        {
          accept_event (self, &candidate);
          return TRUE;
        }
      report_bad_event (self, WEFT_DECODE_UNKNOWN_ID, candidate.end_bit, self->event.order);
      self->clock = candidate.clock;
      self->event.end_bit = candidate.end_bit;
    }
  return FALSE;
}

const WeftEvent *
weft_cursor_next_general (WeftCursor *self)
{
  while (self->in_packet)
    {
      guint next = self->event.packet + 1;

      if (next_in_packet (self))
        return &self->event;

      leave_packet (self);
      if (next < self->end_packet)
        enter_packet (self, weft_stream_packet (self->event.stream, next),
                      (WeftPosition){ .packet = next });
    }
  return NULL;
}

const WeftEvent *
weft_cursor_next (WeftCursor *self)
{
  return weft_cursor_next_inline (self);
}

WeftPosition
weft_cursor_tell (const WeftCursor *self)
{
  return (WeftPosition){ self->event.packet, self->event.end_bit, self->clock, self->event.order };
}

WeftPosition
weft_cursor_tell_before (const WeftCursor *self)
{
  return (WeftPosition){ self->event.packet, self->event.start_bit, self->clock_before,
                         self->order_before };
}

WeftDecodeStatus
weft_cursor_get_status (const WeftCursor *self)
{
  return self->status;
}

gboolean
weft_event_is_blank (const WeftEvent *event)
{
  return bytes_are_zero (event->data, event->start_bit, event->end_bit);
}
