#include "core/formats/legacy/weft-blocks.h"

#include <glib/gi18n-lib.h>

#define SEARCH_BYTES 4096

typedef struct
{
  WeftBlock said;
  guint64 offset;
  guint64 missing; /* bytes past the end of the file */
  guint64 skipped; /* bytes before it that are of no use */
  const char *why_skipped;
  gboolean has_bad_size;
  gboolean has_bad_time;
  gboolean is_open; /* its events end where they stop making sense */
} Found;

typedef struct
{
  const WeftBlockFormat *format;
  WeftStream *stream;
  WeftFile *file;
  WeftDiagnostics *diagnostics;
  GCancellable *cancellable;
  GArray *found;
  guint64 used; /* the end of the latest block that was accepted */
  const char *refusal;
} Scanner;

static gboolean
read_header (const Scanner *self, guint64 offset, WeftBlock *block)
{
  guint8 header[WEFT_MAX_BLOCK_HEADER_BYTES];
  guint length = self->format->header_bytes;

  *block = (WeftBlock){ 0 };
  return weft_file_read (self->file, offset, header, length) == length
         && self->format->parse (header, self->format->data, block);
}

/* The end of the file if there is none. */
static guint64
find_header (const Scanner *self, guint64 offset)
{
  guint8 bytes[SEARCH_BYTES + WEFT_MAX_BLOCK_HEADER_BYTES];
  WeftBlock block;

  for (; offset < self->file->size && !g_cancellable_is_cancelled (self->cancellable);
       offset += SEARCH_BYTES)
    {
      gsize length = weft_file_read (self->file, offset, bytes, sizeof bytes);

      for (gsize i = 0; i < SEARCH_BYTES && i + self->format->header_bytes <= length; i++)
        if (self->format->parse (bytes + i, self->format->data, &block))
          return MIN (offset + i, self->file->size);
    }
  return self->file->size;
}

static gboolean
is_page_padding (const Scanner *self, guint64 from, guint64 to)
{
  guint page = self->format->page_bytes;

  return page > 0 && to % page == 0 && to - from < page;
}

/* Whether the file ends at `offset` or has a header there, or does so after a page's padding. */
static gboolean
is_boundary (const Scanner *self, guint64 offset)
{
  guint page = self->format->page_bytes;
  WeftBlock block;

  if (offset >= self->file->size)
    return offset == self->file->size;
  return read_header (self, offset, &block)
         || (page > 0 && offset % page != 0 && is_boundary (self, offset + page - offset % page));
}

/* Finds the block's extent. The next header is the best witness of where it ends. */
static void
measure_block (const Scanner *self, Found *found)
{
  WeftBlock *said = &found->said;
  guint64 header = self->format->header_bytes;
  guint64 available = self->file->size - found->offset;
  gboolean has_content = said->content >= header && said->content <= said->size;
  guint64 extent;

  if (has_content && is_boundary (self, found->offset + said->size))
    return;

  extent = find_header (self, found->offset + header) - found->offset;
  if (has_content && extent >= said->size)
    return;

  if (has_content && extent == available)
    {
      found->missing = said->size - available;
      if (said->content > available)
        said->flags |= WEFT_PACKET_CUT;
    }
  else
    {
      found->has_bad_size = TRUE;
      found->is_open = said->content < header || said->content > extent;
    }
  said->content = found->is_open ? extent : MIN (said->content, extent);
  said->size = extent;
}

static void
find_blocks (Scanner *self)
{
  guint64 offset = 0;

  while (offset < self->file->size && !g_cancellable_is_cancelled (self->cancellable))
    {
      Found found = { .offset = offset };

      if (!read_header (self, offset, &found.said))
        {
          guint64 next = find_header (self, offset + 1);

          if (offset > 0 && offset == self->used && is_page_padding (self, offset, next))
            self->used = next;
          offset = next;
          continue;
        }

      measure_block (self, &found);
      offset += found.said.size;
      if (found.said.refusal != NULL)
        {
          self->refusal = found.said.refusal;
          continue;
        }
      found.skipped = found.offset - self->used;
      found.why_skipped = g_steal_pointer (&self->refusal);
      g_array_append_val (self->found, found);
      self->used = offset;
    }
}

/* A bound that contradicts both its neighbours is the one that is wrong. */
static void
repair_times (Found *found, const Found *previous, const Found *next)
{
  WeftBlock *said = &found->said;
  gboolean has_floor = previous != NULL && !previous->is_open && previous->said.end <= said->end;

  if (has_floor && (said->begin > said->end || said->begin < previous->said.begin))
    {
      said->begin = previous->said.end;
      found->has_bad_time = TRUE;
    }
  else if (said->end < said->begin)
    found->has_bad_time = found->is_open = TRUE;
  else if (next != NULL && said->begin <= next->said.begin && next->said.begin <= next->said.end
           && next->said.end < said->end)
    {
      said->end = next->said.begin;
      found->has_bad_time = TRUE;
    }
}

static void
report (const Scanner *self,
        WeftDiagnosticKind kind,
        guint64 offset,
        WeftRange range,
        guint64 amount,
        const char *cause)
{
  weft_diagnostics_add (self->diagnostics, kind,
                        (WeftPlace){ self->file->name, (gint64) offset, range, self->stream->cpu },
                        amount, "%s", cause);
}

static WeftPacket *
last_packet (const Scanner *self)
{
  GArray *packets = self->stream->packets;

  return packets->len > 0 ? &g_array_index (packets, WeftPacket, packets->len - 1) : NULL;
}

/* Reports something that is missing between the latest packet and `until`. */
static void
report_gap (const Scanner *self,
            WeftDiagnosticKind kind,
            guint64 offset,
            WeftTime until,
            guint64 amount,
            const char *cause)
{
  WeftPacket *last = last_packet (self);
  WeftTime from = last != NULL ? last->end : until;

  if (last != NULL)
    last->flags |= WEFT_PACKET_GAP_AFTER;
  report (self, kind, offset, (WeftRange){ from, MAX (from, until) }, amount, cause);
}

static void
report_skipped (const Scanner *self,
                guint64 offset,
                guint64 amount,
                const char *refusal,
                WeftTime until)
{
  if (refusal != NULL)
    report_gap (self, WEFT_DIAGNOSTIC_BAD_PACKET, offset, until, amount, refusal);
  else if (amount < self->format->header_bytes && offset + amount == self->file->size)
    report_gap (self, WEFT_DIAGNOSTIC_CUT, offset, until, 0,
                _ ("the file ends within a packet's header"));
  else
    report_gap (self, WEFT_DIAGNOSTIC_JUNK, offset, until, amount, _ ("no packet starts here"));
}

static void
report_losses (const Scanner *self, const Found *found, const Found *previous, WeftPacket *packet)
{
  const WeftBlock *said = &found->said;
  WeftBlock before = previous != NULL ? previous->said : (WeftBlock){ 0 };
  guint32 events = said->lost_events - before.lost_events;
  guint32 blocks = said->lost_blocks - before.lost_blocks;

  if (previous != NULL && said->sequence_bits > 0 && found->skipped == 0)
    blocks = (said->sequence - before.sequence - 1)
             & (G_MAXUINT32 >> (32 - MIN (said->sequence_bits, 32)));
  if (blocks > 0)
    report_gap (self, WEFT_DIAGNOSTIC_LOST_PACKETS, found->offset, packet->begin, blocks,
                _ ("the tracer dropped them"));

  if (events > 0 && self->format->loses_between)
    report_gap (self, WEFT_DIAGNOSTIC_LOST_EVENTS, found->offset, packet->begin, events,
                _ ("the tracer's buffer was full"));
  else if (events > 0)
    {
      packet->flags |= WEFT_PACKET_GAP_AFTER;
      report (self, WEFT_DIAGNOSTIC_LOST_EVENTS, found->offset,
              (WeftRange){ packet->begin, packet->end }, events,
              _ ("the tracer's buffer was full"));
    }
}

static void
add_packet (const Scanner *self, const Found *found, const Found *previous)
{
  const WeftBlock *said = &found->said;
  WeftPacket packet = {
    .offset = found->offset,
    .first_bit = (guint64) self->format->header_bytes * 8,
    .end_bit = said->content * 8,
    .clock = said->begin,
    .begin = weft_clock_to_time (self->format->clock, said->begin),
    .end = weft_clock_to_time (self->format->clock, found->is_open ? said->begin : said->end),
    .flags = said->flags | (found->is_open ? WEFT_PACKET_GAP_AFTER : WEFT_PACKET_HAS_END),
  };
  WeftRange range = { packet.begin, packet.end };

  if (found->skipped > 0)
    report_skipped (self, found->offset - found->skipped, found->skipped, found->why_skipped,
                    packet.begin);
  /* The totals of a block that was never closed were never written. */
  if (!found->is_open && (previous == NULL || !previous->is_open))
    report_losses (self, found, previous, &packet);
  if (found->has_bad_size || found->has_bad_time)
    report (self, WEFT_DIAGNOSTIC_BAD_BOUNDS, found->offset, range, 0,
            found->has_bad_size ? _ ("a packet's size is wrong or was never filled in")
                                : _ ("a packet's times are wrong or were never filled in"));
  if (found->missing > 0)
    report (self, WEFT_DIAGNOSTIC_CUT, self->file->size, range, found->missing,
            _ ("the file ends within a packet"));
  if (packet.flags & WEFT_PACKET_CUT)
    packet.flags |= WEFT_PACKET_GAP_AFTER;
  g_array_append_val (self->stream->packets, packet);
}

void
weft_blocks_scan (WeftStream *stream,
                  const WeftBlockFormat *format,
                  WeftDiagnostics *diagnostics,
                  GCancellable *cancellable)
{
  g_return_if_fail (stream != NULL);

  g_autoptr (GArray) found = g_array_new (FALSE, FALSE, sizeof (Found));
  Scanner self = { format,      stream,      g_ptr_array_index (stream->files, 0),
                   diagnostics, cancellable, found };

  find_blocks (&self);
  for (guint i = 0; i < found->len; i++)
    {
      Found *block = &g_array_index (found, Found, i);

      repair_times (block, i > 0 ? block - 1 : NULL, i + 1 < found->len ? block + 1 : NULL);
      add_packet (&self, block, i > 0 ? block - 1 : NULL);
    }
  if (self.used < self.file->size)
    report_skipped (&self, self.used, self.file->size - self.used, self.refusal, WEFT_TIME_NONE);
}

void
weft_blocks_add_stream (WeftLoader *loader, WeftStream *stream)
{
  g_return_if_fail (stream != NULL);

  for (guint i = 0; i < stream->packets->len; i++)
    if (!(weft_stream_packet (stream, i)->flags & WEFT_PACKET_HAS_END))
      weft_stream_measure_packet (stream, i);
  weft_loader_add_stream (loader, stream);
}
