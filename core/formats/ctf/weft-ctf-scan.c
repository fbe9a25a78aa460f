#include "core/formats/ctf/weft-ctf-scan.h"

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

WeftCtfScan *
weft_ctf_scan_new (WeftFile *file)
{
  WeftCtfScan *self = g_atomic_rc_box_new0 (WeftCtfScan);

  self->file = file;
  self->tables = g_ptr_array_new_with_free_func (table_free);
  self->diagnostics = weft_diagnostics_new ();
  return self;
}
