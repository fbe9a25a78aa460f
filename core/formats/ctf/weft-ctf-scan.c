#include "formats/ctf/weft-ctf-scan.h"

#include <string.h>

static void
table_free (gpointer data)
{
  WeftCtfTable *table = data;

  g_array_unref (table->packets);
  g_free (table);
}

static void
scan_clear (gpointer data)
{
  WeftCtfScan *self = data;

  weft_file_unref (self->file);
  g_ptr_array_unref (self->tables);
  weft_diagnostics_unref (self->diagnostics);
}

WeftCtfScan *
weft_ctf_scan_ref (WeftCtfScan *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
weft_ctf_scan_unref (WeftCtfScan *self)
{
  g_atomic_rc_box_release_full (self, scan_clear);
}

gboolean
weft_ctf_scan_is_cancelled (const WeftCtfScan *self)
{
  return g_cancellable_is_cancelled (self->loader->cancellable);
}

const WeftStreamClass *
weft_ctf_scan_get_class (const WeftCtfScan *self, const WeftCtfTable *table)
{
  return weft_schema_find_stream_class (self->source->schema, table->class_id);
}

WeftCtfTable *
weft_ctf_scan_add_table (WeftCtfScan *self, const WeftPacketInfo *info)
{
  WeftCtfTable *table = g_new0 (WeftCtfTable, 1);
  guint64 cpu = info->value[WEFT_ROLE_CPU];

  table->class_id = info->class->id;
  table->instance = info->value[WEFT_ROLE_STREAM_INSTANCE];
  table->cpu = info->bits[WEFT_ROLE_CPU] > 0 && cpu <= G_MAXINT ? (int) cpu : -1;
  memcpy (table->bits, info->bits, sizeof table->bits);
  table->packets = g_array_new (FALSE, FALSE, sizeof (WeftCtfPacket));
  g_ptr_array_add (self->tables, table);
  return table;
}

void
weft_ctf_scan_add_hole (WeftCtfScan *self, WeftCtfHole hole)
{
  g_array_append_val (self->holes, hole);
  self->is_damaged = TRUE;
}

void
weft_ctf_scan_report (WeftCtfScan *self, WeftDiagnosticKind kind, guint64 offset, const char *cause)
{
  weft_diagnostics_add (self->diagnostics, kind, WEFT_PLACE (self->file->name, (gint64) offset), 0,
                        "%s", cause);
  self->is_damaged |= weft_diagnostic_kind_is_violation (kind);
}

guint64
weft_ctf_scan_skip_zeros (const WeftCtfScan *self, guint64 offset, guint64 end)
{
  guint8 bytes[16384];

  for (gsize wanted = 128; offset < end; wanted = MIN (wanted * 4, sizeof bytes))
    {
      gsize length = weft_file_read (self->file, offset, bytes, MIN (wanted, end - offset));

      if (length == 0)
        break;
      for (gsize i = 0; i < length; i++)
        if (bytes[i] != 0)
          return offset + i;
      offset += length;
    }
  return end;
}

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
weft_ctf_scan_new (const WeftLoader *loader,
                   const WeftSource *source,
                   WeftFile *file,
                   const WeftCtfScan *earlier)
{
  WeftCtfScan *self = g_atomic_rc_box_new0 (WeftCtfScan);

  self->file = file;
  self->tables = g_ptr_array_new_with_free_func (table_free);
  self->diagnostics = weft_diagnostics_new ();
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
      table->n_settled = table->packets->len;
    }
  report_holes (self);

  g_clear_pointer (&self->holes, g_array_unref);
  self->loader = NULL;
  self->source = NULL;
  return self;
}
