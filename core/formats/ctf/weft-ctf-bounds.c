#include "core/formats/ctf/weft-ctf-bounds.h"

#include <glib/gi18n-lib.h>

/* What the packets on either side leave room for. */
typedef struct
{
  const WeftCtfPacket *before; /* each may be NULL */
  const WeftCtfPacket *after;
  guint64 earliest;
  guint64 latest;
} Neighbours;

static Neighbours
get_neighbours (const WeftCtfTable *table, guint index)
{
  Neighbours around = { .latest = G_MAXUINT64 };

  if (index > 0)
    {
      around.before = weft_ctf_table_packet (table, index - 1);
      around.earliest = MAX (around.before->begin_clock, around.before->end_clock);
    }
  if (index + 1 < table->packets->len)
    {
      around.after = weft_ctf_table_packet (table, index + 1);
      around.latest = around.after->begin_clock;
    }
  return around;
}

static gboolean
is_begin_wrong (const WeftCtfPacket *packet, const Neighbours *around)
{
  gboolean end_fits = packet->end_clock != 0 && packet->end_clock >= around->earliest;

  /* Where the neighbours disagree, the clock was reset or one of them is at fault. */
  if (around->earliest > around->latest)
    return FALSE;
  if (around->before != NULL && packet->begin_clock < around->before->begin_clock)
    return around->after != NULL || end_fits;
  if (around->after != NULL)
    return packet->begin_clock > around->latest
           && (around->before != NULL || (end_fits && packet->end_clock <= around->latest));
  return around->before != NULL && end_fits && packet->begin_clock > packet->end_clock;
}

static gboolean
is_end_wrong (const WeftCtfPacket *packet, const Neighbours *around)
{
  const WeftCtfPacket *after = around->after;

  return packet->end_clock < packet->begin_clock
         || (after != NULL && after->begin_clock >= packet->begin_clock
             && after->end_clock >= after->begin_clock && packet->end_clock > after->end_clock
             && after->end_clock != 0);
}

/* Leaves `end_clock` at 0 if only the events can tell it. */
static void
repair_packet (WeftCtfScan *scan, const WeftCtfTable *table, guint index)
{
  WeftCtfPacket *packet = weft_ctf_table_packet (table, index);
  Neighbours around = get_neighbours (table, index);
  guint end_bits = table->bits[WEFT_ROLE_PACKET_END];
  gboolean was_wrong;

  /* Tracers leave zeros or ones in a packet that is still open. */
  if (packet->end_clock == G_MAXUINT64)
    packet->end_clock = 0;
  else if (end_bits > 0 && end_bits < 64)
    packet->end_clock = weft_clock_extend (packet->begin_clock, packet->end_clock, end_bits);
  if ((was_wrong = is_begin_wrong (packet, &around)))
    packet->begin_clock = around.earliest;

  if (packet->end_clock != 0 && !is_end_wrong (packet, &around))
    packet->entry.flags |= WEFT_PACKET_HAS_END;
  else
    {
      if (packet->end_clock != 0)
        was_wrong = TRUE;
      else if (end_bits > 0 && packet->begin_clock != 0)
        weft_ctf_scan_report (scan, WEFT_DIAGNOSTIC_NOTE, packet->entry.offset,
                              _ ("the tracer never closed a packet"));
      packet->end_clock =
          around.after != NULL && around.latest >= packet->begin_clock ? around.latest : 0;
    }

  if (was_wrong)
    {
      packet->entry.flags &= ~WEFT_PACKET_UNVERIFIED;
      weft_ctf_scan_report (scan, WEFT_DIAGNOSTIC_BAD_BOUNDS, packet->entry.offset,
                            _ ("a packet’s times were wrong, and have been repaired"));
    }
}

void
weft_ctf_repair_bounds (WeftCtfScan *scan, WeftCtfTable *table)
{
  /* Narrower times wrap, so any value may be right. */
  for (guint i = table->n_finished; table->bits[WEFT_ROLE_CLOCK] >= 64 && i < table->packets->len;
       i++)
    repair_packet (scan, table, i);
}
