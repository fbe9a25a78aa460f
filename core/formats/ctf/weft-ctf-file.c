#include "core/formats/ctf/weft-ctf-file.h"

#include "core/formats/ctf/weft-ctf-bounds.h"
#include "core/formats/ctf/weft-ctf-survey.h"
#include "core/formats/ctf/weft-ctf-walk.h"

static guint
count_packets_before (const WeftCtfTable *table, guint64 offset)
{
  guint low = 0, high = table->packets->len;

  while (low < high)
    {
      guint middle = low + (high - low) / 2;
      const WeftPacket *packet = &weft_ctf_table_packet (table, middle)->entry;

      if (packet->offset + packet->first_bit / 8 <= offset)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

/* Marks the packet before the hole, and returns the time that the hole may hide. */
static WeftRange
place_hole (const WeftCtfScan *self, const WeftCtfHole *hole)
{
  guint next = count_packets_before (hole->table, hole->offset);
  WeftPacket *before;
  WeftRange range;

  if (next == 0)
    return WEFT_RANGE_NONE;

  before = &weft_ctf_table_packet (hole->table, next - 1)->entry;
  before->flags |= WEFT_PACKET_GAP_AFTER;
  range = (WeftRange){ before->end, before->end };
  if ((before->flags & WEFT_PACKET_CUT) && hole->offset == before->offset + before->end_bit / 8)
    range.begin = weft_ctf_survey_last_event (self, hole->table, before);
  if (next < hole->table->packets->len)
    range.end = MAX (range.end, weft_ctf_table_packet (hole->table, next)->entry.begin);
  return weft_ctf_scan_get_class (self, hole->table)->clock != NULL ? range : WEFT_RANGE_NONE;
}

static void
report_holes (const WeftCtfScan *self)
{
  for (guint i = 0; i < self->holes->len; i++)
    {
      const WeftCtfHole *hole = &g_array_index (self->holes, WeftCtfHole, i);
      WeftPlace place = WEFT_PLACE (
          self->file->name, hole->kind != WEFT_DIAGNOSTIC_STRAY_FILE ? (gint64) hole->offset : -1);

      if (hole->table != NULL)
        {
          place.range = place_hole (self, hole);
          place.cpu = hole->table->cpu;
        }
      weft_diagnostics_add (self->diagnostics, hole->kind, place, hole->amount, "%s", hole->cause);
    }
}

static void
continue_from (WeftCtfScan *self, const WeftCtfScan *earlier)
{
  if (!weft_file_continues (self->file, earlier->file) || earlier->file->size > self->file->size)
    return;
  for (guint i = 0; i < earlier->tables->len; i++)
    if (weft_ctf_scan_get_class (self, g_ptr_array_index (earlier->tables, i)) == NULL)
      return;

  for (guint i = 0; i < earlier->tables->len; i++)
    {
      WeftCtfTable *table = g_memdup2 (g_ptr_array_index (earlier->tables, i), sizeof *table);

      table->packets = g_array_copy (table->packets);
      g_ptr_array_add (self->tables, table);
    }
  weft_diagnostics_append_all (self->diagnostics, earlier->diagnostics);
  self->next_offset = earlier->next_offset;
  self->next_bit = earlier->next_bit;
}

WeftCtfScan *
weft_ctf_file_scan (const WeftLoader *loader,
                    const WeftSource *source,
                    WeftFile *file,
                    const WeftCtfScan *earlier)
{
  WeftCtfScan *self = weft_ctf_scan_new (file);

  self->loader = loader;
  self->source = source;
  self->holes = g_array_new (FALSE, FALSE, sizeof (WeftCtfHole));
  if (earlier != NULL)
    continue_from (self, earlier);

  weft_ctf_walk (self);
  for (guint i = 0; i < self->tables->len; i++)
    {
      WeftCtfTable *table = g_ptr_array_index (self->tables, i);

      weft_ctf_repair_bounds (self, table);
      weft_ctf_survey (self, table);
      table->n_finished = table->packets->len;
    }
  report_holes (self);

  g_clear_pointer (&self->holes, g_array_unref);
  self->loader = NULL;
  self->source = NULL;
  return self;
}
