/* Turns the pages of a packet into events that the schema describes.
 *
 * A stack is a record of its own, which follows its event's. Interrupts may come between the two,
 * and so may the end of a packet: the stacks that a packet starts with belong to the one before. */
#include "core/formats/ftrace/weft-dat.h"

#include <glib/gi18n-lib.h>

#define READ_BYTES (64 * 1024)
#define GROWTH_BYTES 4096
/* The records that an interrupt may put between an event and its stack. */
#define MAX_STACK_DISTANCE 256
/* Where a record has `common_flags` and `common_pid`. */
#define FLAGS_OFFSET 2
#define PID_OFFSET 4

/* A record that is held until its stacks have come. */
typedef struct
{
  const WeftTracefsEvent *event;
  guint64 stamp;
  GBytes *record;
  GBytes *stacks[WEFT_FTRACE_N_STACKS];
} Held;

typedef struct
{
  const WeftStream *stream;
  const WeftDat *dat;
  guint packet;
  WeftDiagnostics *diagnostics;
  GByteArray *out;
  GArray *held; /* or NULL, if the file has no stacks */
  gsize length; /* of the events in `out`, which is kept longer for the next ones */
} Expansion;

static void
held_clear (gpointer data)
{
  Held *held = data;

  g_bytes_unref (held->record);
  for (guint i = 0; i < WEFT_FTRACE_N_STACKS; i++)
    g_bytes_unref (held->stacks[i]);
}

static WeftPlace
place_at (const Expansion *self, guint64 stamp)
{
  const WeftStream *stream = self->stream;
  WeftTime time = weft_clock_map_to_axis (
      &stream->map, weft_clock_to_time (stream->class->clock, weft_dat_scale (self->dat, stamp)));

  return weft_stream_place (stream, self->packet, 0, (WeftRange){ time, time });
}

/* Returns FALSE unless the event is just a header and a copy of its record. */
static inline gboolean
copy_event (Expansion *self, const WeftDatPage *page)
{
  const WeftTracefsEvent *event = weft_dat_find_event (self->dat, page->record);
  WeftFtraceHeader header;
  gsize end;

  if (self->held != NULL || event == NULL || !event->is_plain || page->size < event->size)
    return FALSE;

  header = (WeftFtraceHeader){ event->id, weft_dat_scale (self->dat, page->stamp) };
  end = self->length + sizeof header + event->size;
  /* Appending each event by itself takes longer than decoding it. */
  if (end > self->out->len)
    g_byte_array_set_size (self->out, end + GROWTH_BYTES);
  memcpy (mempcpy (self->out->data + self->length, &header, sizeof header), page->record,
          event->size);
  self->length = end;
  return TRUE;
}

static void
append_event (Expansion *self, const Held *held, const guint8 *record, gsize size)
{
  WeftFtraceHeader header = { held->event->id, weft_dat_scale (self->dat, held->stamp) };

  g_byte_array_set_size (self->out, self->length);
  g_byte_array_append (self->out, (const guint8 *) &header, sizeof header);
  for (guint i = 0; self->held != NULL && i < WEFT_FTRACE_N_STACKS; i++)
    if (self->dat->stacks[i] != NULL)
      weft_tracefs_event_encode_stack (self->dat->stacks[i], held->stacks[i], self->out);
  if (weft_tracefs_event_encode (held->event, record, size, self->out))
    self->length = self->out->len;
  else
    weft_diagnostics_add (self->diagnostics, WEFT_DIAGNOSTIC_BAD_EVENT,
                          place_at (self, held->stamp), size, "%s",
                          weft_decode_status_describe (WEFT_DECODE_SHORT));
}

/* Which stack the page's record is, or -1. */
static int
find_stack (const Expansion *self, const WeftDatPage *page)
{
  const WeftTracefsEvent *event = weft_dat_find_event (self->dat, page->record);

  for (int i = 0; event != NULL && i < WEFT_FTRACE_N_STACKS; i++)
    if (event == self->dat->stacks[i] && page->size >= PID_OFFSET + 4)
      return i;
  return -1;
}

/* Gives the stack to the latest event at its level of interrupts, if that can be its own. */
static gboolean
attach_stack (Expansion *self, const WeftDatPage *page, int stack)
{
  for (guint back = 1; back <= MIN (self->held->len, MAX_STACK_DISTANCE); back++)
    {
      Held *held = &g_array_index (self->held, Held, self->held->len - back);
      gsize size;
      const guint8 *record = g_bytes_get_data (held->record, &size);

      if (size < PID_OFFSET + 4 || memcmp (record + PID_OFFSET, page->record + PID_OFFSET, 4) != 0)
        return FALSE;
      if ((record[FLAGS_OFFSET] ^ page->record[FLAGS_OFFSET])
          & (WEFT_FTRACE_HARDIRQ | WEFT_FTRACE_SOFTIRQ | WEFT_FTRACE_NMI))
        continue;
      if (held->stacks[stack] != NULL || held->event->is_stack)
        return FALSE;
      held->stacks[stack] = g_bytes_new (page->record, page->size);
      return TRUE;
    }
  return FALSE;
}

static void
add_record (Expansion *self, const WeftDatPage *page)
{
  Held held = { weft_dat_find_event (self->dat, page->record), page->stamp };
  int stack;

  if (held.event == NULL)
    weft_diagnostics_add (self->diagnostics, WEFT_DIAGNOSTIC_BAD_EVENT,
                          place_at (self, page->stamp), page->size,
                          _ ("the file does not describe the event with the id %u"),
                          (guint) weft_tracefs_number (page->record, 2, page->big_endian));
  else if (self->held == NULL)
    append_event (self, &held, page->record, page->size);
  else if ((stack = find_stack (self, page)) < 0 || !attach_stack (self, page, stack))
    {
      held.record = g_bytes_new (page->record, page->size);
      g_array_append_val (self->held, held);
    }
}

/* Whether events may be missing between a packet and the next. */
static gboolean
ends_in_gap (const WeftStream *stream, guint packet)
{
  return (weft_stream_packet (stream, packet)->flags & WEFT_PACKET_GAP_AFTER) != 0;
}

/* Returns FALSE if it meets damage or a loss. The survey has ended the packet at those that it saw,
 * and has reported them. */
static gboolean
add_pages (Expansion *self, WeftDatReader *reader, WeftDatPosition end)
{
  const WeftPacket *packet = weft_stream_packet (self->stream, self->packet);
  gboolean leaves_stacks = self->packet > 0 && !ends_in_gap (self->stream, self->packet - 1);
  guint64 n_bytes = 0;
  WeftDatPage page;

  while ((reader->position.offset < end.offset || reader->position.at < end.at)
         && n_bytes < packet->end_bit / 8 && weft_dat_reader_next (reader, &page))
    {
      gboolean is_lossy = page.follows_loss && n_bytes > 0;

      while (!is_lossy && weft_dat_page_next (&page))
        if (!(leaves_stacks = leaves_stacks && find_stack (self, &page) >= 0)
            && !copy_event (self, &page))
          add_record (self, &page);
      leaves_stacks = FALSE;
      if (page.is_damaged || is_lossy)
        {
          if (n_bytes + reader->buffer->page_size < packet->end_bit / 8
              || !ends_in_gap (self->stream, self->packet))
            weft_diagnostics_add (self->diagnostics, WEFT_DIAGNOSTIC_BAD_PACKET,
                                  (WeftPlace){ self->dat->file->name,
                                               (gint64) page.position.offset,
                                               { packet->begin, packet->end },
                                               self->stream->cpu },
                                  packet->end_bit / 8 - n_bytes, _ ("a page of events is damaged"));
          return FALSE;
        }
      n_bytes += reader->buffer->page_size;
    }
  return TRUE;
}

GByteArray *
weft_dat_expand (const WeftStream *stream,
                 guint packet,
                 guint64 *end_bit,
                 WeftDiagnostics *diagnostics)
{
  const WeftDatBuffer *buffer = stream->format_data;
  const WeftDatPosition *start = &g_array_index (buffer->starts, WeftDatPosition, packet);
  g_auto (WeftDatReader) reader = { buffer, *start, READ_BYTES };
  g_autoptr (GArray) held = g_array_new (FALSE, FALSE, sizeof (Held));
  Expansion self = { stream, buffer->dat, packet, diagnostics,
                     g_byte_array_sized_new (weft_stream_packet (stream, packet)->end_bit / 6) };
  gboolean is_whole;
  WeftDatPage page;

  g_array_set_clear_func (held, held_clear);
  if (weft_type_n_members (stream->class->event_context) > 0)
    self.held = held;

  is_whole = add_pages (&self, &reader, start[1]);
  if (self.held != NULL && is_whole && !ends_in_gap (stream, packet)
      && weft_dat_reader_next (&reader, &page))
    while (weft_dat_page_next (&page) && find_stack (&self, &page) >= 0)
      add_record (&self, &page);

  for (guint i = 0; i < held->len; i++)
    {
      const Held *one = &g_array_index (held, Held, i);

      append_event (&self, one, g_bytes_get_data (one->record, NULL),
                    g_bytes_get_size (one->record));
    }
  g_byte_array_set_size (self.out, self.length);
  *end_bit = is_whole ? (guint64) self.out->len * 8 : G_MAXUINT64;
  return self.out;
}
