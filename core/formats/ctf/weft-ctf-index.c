#include "core/formats/ctf/weft-ctf-index.h"

#include <glib/gi18n-lib.h>

#define INDEX_MAGIC 0xc1f1dcc1
/* Of the layout that LTTng 2.4 had before its release. */
#define EARLY_INDEX_MAGIC "CTFIDX"
#define MAX_ENTRY_BYTES 1024
#define ENTRIES_PER_READ 1024

enum
{
  HEADER_MAGIC,
  HEADER_MAJOR,
  HEADER_MINOR,
  HEADER_ENTRY_BYTES,
  N_HEADER_WORDS
};

/* Version 1.0 ends after the stream class. */
enum
{
  OFFSET,
  PACKET_BITS,
  CONTENT_BITS,
  BEGIN,
  END,
  DISCARDED,
  STREAM_CLASS,
  INSTANCE,
  SEQUENCE,
  N_FIELDS
};

static char *
get_index_path (const char *data_path)
{
  g_autofree char *folder = g_path_get_dirname (data_path);
  g_autofree char *name = g_path_get_basename (data_path);

  return g_strdup_printf ("%s/index/%s.idx", folder, name);
}

void
weft_ctf_index_report (WeftCtfScan *scan, const char *cause)
{
  g_autofree char *path = get_index_path (scan->file->path);
  g_autofree char *name = weft_loader_display_name (scan->loader, path);

  weft_diagnostics_add (scan->diagnostics, WEFT_DIAGNOSTIC_BAD_INDEX, WEFT_PLACE (name, -1), 0,
                        "%s", cause);
}

static gboolean
append_entry (GArray *packets, const guint8 *bytes, gsize length)
{
  const WeftCtfPacket *last =
      packets->len > 0 ? &g_array_index (packets, WeftCtfPacket, packets->len - 1) : NULL;
  guint64 fields[N_FIELDS] = { 0 };
  WeftCtfPacket packet;

  memcpy (fields, bytes, MIN (length, sizeof fields));
  for (guint i = 0; i < N_FIELDS; i++)
    fields[i] = GUINT64_FROM_BE (fields[i]);
  if (fields[OFFSET] != (last != NULL ? last->entry.offset + last->size : 0)
      || fields[OFFSET] > G_MAXINT64 || fields[PACKET_BITS] == 0 || fields[PACKET_BITS] % 8 != 0
      || fields[CONTENT_BITS] > fields[PACKET_BITS])
    return FALSE;

  packet = (WeftCtfPacket){
    .entry = { .offset = fields[OFFSET], .end_bit = fields[CONTENT_BITS] },
    .size = fields[PACKET_BITS] / 8,
    .begin_clock = fields[BEGIN],
    .end_clock = fields[END],
    .discarded = fields[DISCARDED],
    .sequence = fields[SEQUENCE],
  };
  g_array_append_val (packets, packet);
  return TRUE;
}

static GArray *
read_entries (WeftFile *file, guint64 offset, gsize entry_bytes)
{
  g_autoptr (GArray) packets = g_array_new (FALSE, FALSE, sizeof (WeftCtfPacket));
  g_autofree guint8 *bytes = g_malloc (entry_bytes * ENTRIES_PER_READ);
  gsize length;

  do
    {
      length = weft_file_read (file, offset, bytes, entry_bytes * ENTRIES_PER_READ);
      for (gsize i = 0; i + entry_bytes <= length; i += entry_bytes)
        if (!append_entry (packets, bytes + i, entry_bytes))
          return NULL;
      offset += length;
    }
  while (length == entry_bytes * ENTRIES_PER_READ);
  return g_steal_pointer (&packets);
}

GArray *
weft_ctf_index_read (WeftCtfScan *scan, gboolean *has_sequence)
{
  g_autofree char *path = get_index_path (scan->file->path);
  g_autoptr (WeftFile) file = weft_file_new (path, "", NULL);
  guint32 header[N_HEADER_WORDS] = { 0 };
  GArray *packets = NULL;
  gsize entry_bytes;

  if (file == NULL)
    return NULL;

  weft_file_read (file, 0, header, sizeof header);
  entry_bytes = GUINT32_FROM_BE (header[HEADER_ENTRY_BYTES]);
  *has_sequence = entry_bytes >= N_FIELDS * sizeof (guint64);
  if (GUINT32_FROM_BE (header[HEADER_MAGIC]) == INDEX_MAGIC
      || memcmp (header, EARLY_INDEX_MAGIC, strlen (EARLY_INDEX_MAGIC)) == 0)
    {
      /* Another version's layout is no damage, and the packets tell all that it would. */
      if (GUINT32_FROM_BE (header[HEADER_MAJOR]) != 1 || entry_bytes < INSTANCE * sizeof (guint64)
          || entry_bytes > MAX_ENTRY_BYTES)
        return NULL;
      packets = read_entries (file, sizeof header, entry_bytes);
    }

  if (packets == NULL && !scan->loader->options->growing)
    weft_ctf_index_report (scan, _ ("the index is damaged, so the packets were read instead"));
  return packets;
}
