/* What the tracer itself lost, by the counters in packet contexts. */
#include <glib/gi18n-lib.h>

#include "core/formats/ctf/weft-ctf-streams.h"

typedef struct
{
  guint64 mask; /* 0 if the stream has no such counter */
  guint64 value;
} Counter;

static Counter
counter_new (guint bits, guint64 value)
{
  return (Counter){ bits > 0 ? G_MAXUINT64 >> (64 - MIN (bits, 64)) : 0, value };
}

/* How far the counter has grown; 0 for a value that damage or a restart has put out of line. */
static guint64
counter_advance (Counter *self, guint64 value, guint64 next)
{
  guint64 growth = (value - self->value) & self->mask;

  /* A narrow counter may well go round between two packets. */
  if (self->mask >= G_MAXUINT32 && ((next - self->value) & self->mask) < growth)
    return 0;

  self->value = value;
  return self->mask >= G_MAXUINT32 && growth > self->mask / 2 ? 0 : growth;
}

static void
report (WeftStream *stream,
        WeftDiagnostics *diagnostics,
        WeftDiagnosticKind kind,
        guint packet,
        WeftRange range,
        guint64 amount)
{
  range.end = MAX (range.begin, range.end);
  weft_diagnostics_add (
      diagnostics, kind,
      weft_stream_place (stream, packet, 0, stream->class->clock != NULL ? range : WEFT_RANGE_NONE),
      amount, "%s",
      kind == WEFT_DIAGNOSTIC_LOST_EVENTS ? _ ("the tracer discarded events")
                                          : _ ("the tracer lost packets"));
}

void
weft_ctf_report_losses (WeftStream *stream,
                        const GArray *packets,
                        const guint8 *bits,
                        WeftDiagnostics *diagnostics)
{
  const WeftCtfPacket *found = &g_array_index (packets, WeftCtfPacket, 0);
  WeftPacket *entries = &g_array_index (stream->packets, WeftPacket, 0);
  Counter discarded = counter_new (bits[WEFT_ROLE_DISCARDED], found->discarded);
  Counter sequence = counter_new (bits[WEFT_ROLE_SEQUENCE], found->sequence);

  for (guint i = 0, next; i < packets->len; i = next)
    {
      const WeftCtfPacket *after;
      guint64 n_events, n_packets;

      for (next = i + 1; next < packets->len && found[next].is_piece;)
        next++;
      after = &found[MIN (next, packets->len - 1)];
      n_events = counter_advance (&discarded, found[i].discarded, after->discarded);
      n_packets = counter_advance (&sequence, found[i].sequence, after->sequence);

      /* A packet with a damaged number has still taken one. */
      sequence.value += sequence.value != found[i].sequence;

      /* Packets that damage has taken are reported already. */
      if (n_packets > 1 && !(found[i - 1].entry.flags & WEFT_PACKET_GAP_AFTER))
        {
          report (stream, diagnostics, WEFT_DIAGNOSTIC_LOST_PACKETS, i,
                  (WeftRange){ entries[i - 1].end, entries[i].begin }, n_packets - 1);
          entries[i - 1].flags |= WEFT_PACKET_GAP_AFTER;
        }
      if (n_events > 0 || (i == 0 && found->discarded > 0))
        {
          report (
              stream, diagnostics, WEFT_DIAGNOSTIC_LOST_EVENTS, i,
              (WeftRange){ i > 0 ? entries[i - 1].end : entries[i].begin, entries[next - 1].end },
              n_events);
          entries[i > 0 ? i - 1 : next - 1].flags |= WEFT_PACKET_GAP_AFTER;
          entries[next - 1].flags |= WEFT_PACKET_GAP_AFTER;
        }
    }
}
