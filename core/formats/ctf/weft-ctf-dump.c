#include "core/formats/ctf/weft-ctf-dump.h"

#include <glib/gi18n-lib.h>

#include "core/base/weft-limits.h"

/* A run of this length is no accident; after unused memory, or without a clock, it takes more. */
#define LONG_RUN 8
#define VERY_LONG_RUN 32
#define UNUSED_BYTES 64
/* An event is junk if the wait before it is this many times the longest so far. */
#define MAX_STEP_RATIO 256
#define MAX_FIRST_STEP_RATIO 32
#define MAX_PLAUSIBLE_STEP_BITS 46
/* A search gives up after this much junk, or this much decoding. */
#define MAX_SEARCH_BYTES (4 * WEFT_MIB)
#define MAX_PROBE_BYTES 65536
#define SEARCH_ALLOWANCE (32 * WEFT_MIB)
#define ALLOWANCE_PER_BYTE 64

typedef struct
{
  WeftCtfSurvey *survey;
  WeftCtfPacket rest; /* of the packet */
  guint64 end;        /* its offset in the file */
  gboolean has_clock;
  gboolean has_id;
  gboolean is_bare; /* the packet has neither header nor context */
  guint64 max_step;
  guint64 allowance; /* the 64-bit words that searches may still decode */

  /* A first few events are on trial until a later run fits in with them. */
  guint64 n_events;
  guint n_to_convince;
  WeftPacket start;
  guint n_earlier_holes;
  gboolean is_far; /* of the run just found: its time is far from the events before */
} Dump;

static guint
find_clock_bits (const WeftType *type)
{
  guint bits = type != NULL && (type->roles & WEFT_ROLE_BIT (WEFT_ROLE_CLOCK)) && type->bits > 0
                   ? type->bits
                   : 64;

  for (guint i = 0; i < weft_type_n_members (type); i++)
    {
      guint member_bits = find_clock_bits (weft_type_member (type, i)->type);

      bits = MIN (bits, member_bits);
    }
  return bits;
}

static guint64
get_position (const Dump *self)
{
  return self->rest.entry.offset + (self->rest.entry.first_bit + 7) / 8;
}

static void
add_hole (Dump *self, WeftDiagnosticKind kind, guint64 amount, const char *cause)
{
  weft_ctf_scan_add_hole (self->survey->scan, (WeftCtfHole){ kind, self->survey->table,
                                                             get_position (self), amount, cause });
}

static void
charge_for_probe (Dump *self, const WeftPacket *probed)
{
  WeftCursor *cursor = self->survey->cursor;
  guint64 reach = weft_cursor_get_status (cursor) == WEFT_DECODE_SHORT
                      ? probed->end_bit
                      : weft_cursor_tell (cursor).bit;

  self->allowance -= MIN (self->allowance, 1 + (reach - probed->first_bit) / 64);
}

/* Whether `needed` sensible events start `packet`; or at least two that fill it, if `may_end`. */
static gboolean
starts_run (Dump *self, WeftPacket packet, guint needed, gboolean may_end)
{
  WeftCursor *cursor = self->survey->cursor;
  guint64 whole_end = packet.end_bit, gap = 0, first_step = 0, longest = 0, clock;
  const WeftEvent *event = NULL;
  guint n = 0;

  packet.end_bit = MIN (packet.end_bit, packet.first_bit + (guint64) MAX_PROBE_BYTES * 8);
  weft_ctf_survey_try (self->survey, &packet);
  for (clock = packet.clock; n < needed && (event = weft_cursor_next (cursor)) != NULL; n++)
    {
      guint64 step = weft_cursor_tell (cursor).clock - clock;

      if (weft_event_is_blank (event) || (n > 0 && step > self->max_step))
        break;

      clock += step;
      if (n == 0)
        gap = step;
      else if (n == 1)
        first_step = step;
      else
        longest = MAX (longest, step);

      /* Time passes during the junk too, but a run that starts far away must prove more. */
      if (n == 0 && self->survey->table->has_events && gap / 4 > self->max_step)
        {
          needed = VERY_LONG_RUN;
          may_end = FALSE;
        }
    }
  charge_for_probe (self, &packet);

  /* The last bytes of junk may pass for one more event, but its time is far from the next. */
  if (longest > 0 && first_step / MAX_FIRST_STEP_RATIO > longest)
    return FALSE;

  longest = MAX (longest, first_step);
  self->is_far = gap / MAX_STEP_RATIO > longest || gap / 4 > self->max_step;
  return longest > 0
         && (n == needed
             || (may_end && event == NULL && weft_cursor_tell (cursor).bit == whole_end));
}

/* Moves `found`, a copy of the rest, to the next place where a run starts. */
static gboolean
find_run (Dump *self, gboolean is_cut, WeftPacket *found)
{
  const WeftPacket *rest = &self->rest.entry;
  gboolean has_events = self->survey->table->has_events;
  guint needed = self->has_clock ? LONG_RUN : VERY_LONG_RUN;
  guint64 tried = 0;

  for (guint64 at = rest->offset + rest->first_bit / 8 + 1;
       at < self->end && tried < MAX_SEARCH_BYTES && self->allowance > 0; at++)
    {
      if (tried++ % UNUSED_BYTES == 0)
        {
          guint64 zeros_end = MIN (weft_ctf_survey_skip_zeros (self->survey, at), self->end);

          if (weft_ctf_scan_is_cancelled (self->survey->scan))
            break;
          if (zeros_end - at >= UNUSED_BYTES)
            {
              at = zeros_end - UNUSED_BYTES / 2;
              needed = has_events ? VERY_LONG_RUN : needed;
            }
        }

      *found = *rest;
      found->first_bit = (at - rest->offset) * 8;
      if (starts_run (self, *found, needed, !is_cut && needed == LONG_RUN))
        return TRUE;

      /* Alignment may count from the end of the junk, and not from the start of the file. */
      *found = (WeftPacket){ at, 0, (self->end - at) * 8, .flags = rest->flags };
      if (self->is_bare && !has_events
          && starts_run (self, *found, needed, !is_cut && needed == LONG_RUN))
        return TRUE;
    }
  return FALSE;
}

/* Where the believable part of a run ends, given that junk follows it. */
static guint64
find_sound_end (const Dump *self, const WeftCtfRun *run, gboolean is_first)
{
  guint64 longest = run->longest_step;

  if (!self->has_clock)
    return run->n_events >= LONG_RUN ? run->end_bit : self->rest.entry.first_bit;

  for (guint64 n = run->n_events - MIN (run->n_events, WEFT_CTF_RUN_TAIL); n < run->n_events; n++)
    {
      guint64 step = run->tail[n % WEFT_CTF_RUN_TAIL].step;

      if (step > longest
          && (step > self->max_step
              || (n >= LONG_RUN && longest > 0 && step / MAX_STEP_RATIO > longest)))
        return is_first && n < 2 ? self->rest.entry.first_bit
                                 : run->tail[n % WEFT_CTF_RUN_TAIL].start_bit;
      longest = MAX (longest, step);
    }
  if (run->n_events < LONG_RUN && (run->n_events < 2 || longest == 0 || longest > self->max_step))
    return self->rest.entry.first_bit;
  return run->end_bit;
}

/* Takes the run at the start of the rest, without the junk that it may have run into. */
static WeftDecodeStatus
take_run (Dump *self)
{
  WeftCtfTable *table = self->survey->table;
  WeftCtfTable before = *table;
  guint n_before = table->packets->len;
  WeftCtfRun run = weft_ctf_survey_take_run (self->survey, &self->rest);
  guint64 stop = self->rest.entry.offset + (run.end_bit + 7) / 8;
  gboolean meets_junk = run.status != WEFT_DECODE_OK
                        && (run.status != WEFT_DECODE_SHORT || self->end - stop > MAX_PROBE_BYTES)
                        && weft_ctf_survey_skip_zeros (self->survey, stop) < self->end;
  WeftCtfPacket sound = self->rest;
  WeftDecodeStatus status = run.status;

  sound.entry.end_bit = meets_junk ? find_sound_end (self, &run, !before.has_events) : run.end_bit;
  if (sound.entry.end_bit < run.end_bit)
    {
      *table = before;
      g_array_set_size (table->packets, n_before);
      run = weft_ctf_survey_take_run (self->survey, &sound);
    }
  self->n_events += run.n_events;
  self->rest.entry.first_bit = run.end_bit;
  return status;
}

/* The few events so far have turned out to be junk. */
static void
start_afresh (Dump *self)
{
  WeftCtfTable *table = self->survey->table;

  g_array_set_size (table->packets, 0);
  g_array_set_size (self->survey->scan->holes, self->n_earlier_holes);
  table->clock = 0;
  table->has_events = FALSE;
  self->n_events = 0;
  self->rest.entry = self->start;
}

/* Returns TRUE if there is another run. */
static gboolean
get_past_fault (Dump *self, WeftDecodeStatus status)
{
  const WeftCtfTable *table = self->survey->table;
  guint64 position = get_position (self);
  gboolean is_blank = weft_ctf_survey_skip_zeros (self->survey, position) >= self->end;
  gboolean has_sizes =
      table->bits[WEFT_ROLE_PACKET_BITS] > 0 || table->bits[WEFT_ROLE_CONTENT_BITS] > 0;
  WeftPacket found;

  /* Zeros are a packet's padding, or a buffer that is still being filled. */
  if ((is_blank && has_sizes)
      || (self->survey->scan->loader->options->growing
          && (is_blank || status == WEFT_DECODE_SHORT)))
    return FALSE;

  if (!is_blank && (self->has_clock || self->has_id)
      && find_run (self, status == WEFT_DECODE_SHORT, &found))
    {
      if (self->is_far && self->n_events > 0 && self->n_events < self->n_to_convince)
        start_afresh (self);
      if (self->n_events == 0 && self->n_to_convince > 0)
        self->n_to_convince = VERY_LONG_RUN;
      add_hole (self, WEFT_DIAGNOSTIC_JUNK,
                found.offset + found.first_bit / 8 - get_position (self),
                _ ("no sound event starts here"));
      self->rest.entry = found;
      return TRUE;
    }

  if (status == WEFT_DECODE_SHORT && self->end - position <= MAX_PROBE_BYTES)
    add_hole (self, WEFT_DIAGNOSTIC_CUT, 0, _ ("the file ends within an event"));
  else if (is_blank)
    add_hole (self, WEFT_DIAGNOSTIC_JUNK, self->end - position, _ ("zeros follow the last event"));
  else if (status == WEFT_DECODE_TOO_LARGE || status == WEFT_DECODE_EMPTY)
    add_hole (self, WEFT_DIAGNOSTIC_BAD_EVENT, self->end - position,
              weft_decode_status_describe (status));
  else
    add_hole (self, WEFT_DIAGNOSTIC_JUNK, self->end - position,
              table->has_events ? _ ("no sound event follows")
                                : _ ("nothing in it decodes as the metadata’s events"));
  self->rest.entry.first_bit = self->rest.entry.end_bit;
  return FALSE;
}

void
weft_ctf_salvage_dump (WeftCtfSurvey *survey, const WeftCtfPacket *packet)
{
  const WeftStreamClass *class = survey->stream->class;
  guint clock_bits = find_clock_bits (class->event_header);
  Dump self = {
    .survey = survey,
    .rest = *packet,
    .end = packet->entry.offset + packet->entry.end_bit / 8,
    .has_clock = weft_type_has_role (class->event_header, WEFT_ROLE_CLOCK),
    .has_id = weft_type_has_role (class->event_header, WEFT_ROLE_EVENT_ID),
    .is_bare = packet->entry.first_bit == 0 && !survey->scan->loader->options->growing,
    /* An eighth of what the timestamp can count. */
    .max_step = G_GUINT64_CONSTANT (1) << CLAMP ((int) clock_bits - 3, 0, MAX_PLAUSIBLE_STEP_BITS),
    .allowance = MIN (packet->size * ALLOWANCE_PER_BYTE, SEARCH_ALLOWANCE) + packet->size,
    /* Only the very start of a stream is on trial. */
    .n_to_convince =
        survey->table->packets->len == 0 && packet->entry.first_bit == 0 ? LONG_RUN : 0,
    .start = packet->entry,
    .n_earlier_holes = survey->scan->holes->len,
  };
  WeftDecodeStatus status;

  do
    status = take_run (&self);
  while (get_position (&self) < self.end && get_past_fault (&self, status));

  if (survey->scan->next_offset == packet->entry.offset)
    survey->scan->next_bit = self.rest.entry.first_bit;
}
