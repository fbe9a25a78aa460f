/* A packet is a run of pages. One ends where events were lost or a page is damaged, which takes a
 * look at every page. So of a large buffer that lost nothing, only each packet's first is read. */
#include "core/formats/ftrace/weft-dat.h"

#include <glib/gi18n-lib.h>

#include "core/base/weft-limits.h"

#define PACKET_BYTES (256 * 1024)
#define SMALL_BUFFER_BYTES WEFT_MIB

typedef struct
{
  WeftDatBuffer *buffer;
  WeftStream *stream;
  WeftDiagnostics *diagnostics;
  const WeftTracefsEvent **stacks;
  WeftPacket *packet; /* the one that takes more pages, or NULL */
} Survey;

static WeftTime
to_time (const Survey *self, guint64 stamp)
{
  return weft_clock_to_time (self->stream->class->clock, weft_dat_scale (self->buffer->dat, stamp));
}

static void
start_packet (Survey *self, const WeftDatPage *page)
{
  GArray *packets = self->stream->packets;
  WeftTime time = to_time (self, page->stamp);
  WeftPacket packet = { page->position.offset, .begin = time, .end = time,
                        .flags = WEFT_PACKET_CODED };

  self->buffer->starts_late |= page->follows_loss && packets->len == 0;
  if (page->follows_loss)
    weft_ftrace_report_loss (self->stream, self->diagnostics, packet.offset, time, page->n_lost);
  else if (self->packet != NULL)
    self->packet->end = time;
  g_array_append_val (packets, packet);
  g_array_append_val (self->buffer->starts, page->position);
  self->packet = &g_array_index (packets, WeftPacket, packets->len - 1);
}

static void
walk_page (Survey *self, WeftDatPage *page)
{
  while (weft_dat_page_next (page))
    {
      const WeftTracefsEvent *event = weft_dat_find_event (self->buffer->dat, page->record);

      for (guint i = 0; event != NULL && event->is_stack && i < WEFT_FTRACE_N_STACKS; i++)
        if (strcmp (event->name, weft_ftrace_stack_events[i]) == 0)
          self->stacks[i] = event;
    }
  self->packet->end = to_time (self, page->stamp);
  self->packet->end_bit += (guint64) self->buffer->page_size * 8;
}

static void
report_damage (Survey *self, const WeftDatPage *page)
{
  const WeftDatBuffer *buffer = self->buffer;
  WeftPlace place = { buffer->dat->file->name, (gint64) page->position.offset, WEFT_RANGE_NONE,
                      buffer->cpu };

  if (self->packet != NULL)
    {
      self->packet->flags |= WEFT_PACKET_GAP_AFTER;
      place.range = (WeftRange){ self->packet->end, self->packet->end };
    }
  self->buffer->starts_late |= self->stream->packets->len == 0;
  self->packet = NULL;
  weft_diagnostics_add (self->diagnostics, WEFT_DIAGNOSTIC_BAD_PACKET, place,
                        page->next != NULL ? page->end - page->next : buffer->page_size,
                        _ ("a page of events is damaged"));
}

/* One page with a wild time must not hold back all packets after it. */
static void
level_begins (GArray *packets)
{
  for (guint i = 0; i + 2 < packets->len; i++)
    {
      WeftPacket *packet = &g_array_index (packets, WeftPacket, i);

      if (packet[0].begin > packet[2].begin && packet[1].begin <= packet[2].begin)
        packet->begin = packet->end = packet[1].begin;
    }
}

void
weft_dat_survey (WeftDatBuffer *buffer,
                 WeftStream *stream,
                 const WeftLoader *loader,
                 const WeftTracefsEvent **stacks)
{
  g_autofree char *key = g_strdup_printf ("%s/%d", buffer->instance, buffer->cpu);
  gboolean skips = !loader->options->strict && buffer->end - buffer->offset > SMALL_BUFFER_BYTES
                   && g_hash_table_contains (buffer->dat->lossless, key);
  g_auto (WeftDatReader) reader = { buffer, { buffer->offset }, skips ? 0 : PACKET_BYTES };
  Survey self = { buffer, stream, loader->diagnostics, stacks };
  gsize n_dropped = GPOINTER_TO_SIZE (g_hash_table_lookup (buffer->dat->dropped, key));
  WeftDatPage page;

  while (weft_dat_reader_next (&reader, &page) && !g_cancellable_is_cancelled (loader->cancellable))
    {
      if (!page.is_damaged)
        {
          if (self.packet == NULL || page.follows_loss || self.packet->end_bit / 8 >= PACKET_BYTES)
            start_packet (&self, &page);
          walk_page (&self, &page);
        }
      if (buffer->is_cut && reader.position.offset == buffer->end && page.is_damaged)
        break;
      if (page.is_damaged)
        report_damage (&self, &page);
      else if (skips)
        self.packet->end_bit += weft_dat_reader_skip (&reader, PACKET_BYTES) * 8;
    }
  g_array_append_val (buffer->starts, reader.position);
  if (buffer->is_cut && self.packet != NULL)
    self.packet->flags |= WEFT_PACKET_GAP_AFTER;
  /* No page tells of these. A buffer that is not overwritten stays full to the end. */
  if (n_dropped > 0 && self.packet != NULL)
    weft_ftrace_report_loss (stream, loader->diagnostics, self.packet->offset, self.packet->end,
                             n_dropped);
  level_begins (stream->packets);
}
