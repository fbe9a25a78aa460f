#include "core/formats/ctf/weft-ctf-streams.h"

#include <string.h>

#include "core/formats/ctf/weft-ctf-metadata.h"
#include "core/formats/weft-packet-coding.h"

/* A new file is held against this many of its stream's latest. */
#define N_COMPARED_PARTS 16
#define COMPARED_BYTES 4096

typedef struct
{
  WeftFile *file;
  const WeftCtfTable *table; /* has packets */
} Part;

struct _WeftCtfStreams
{
  const WeftSource *source;
  gboolean is_lttng;
  GPtrArray *streams; /* each an array of Part */
  GHashTable *by_key;
};

WeftCtfStreams *
weft_ctf_streams_new (const WeftSource *source)
{
  WeftCtfStreams *self = g_new0 (WeftCtfStreams, 1);

  self->source = source;
  self->is_lttng = weft_ctf_is_lttng (source->schema);
  self->streams = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  self->by_key = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return self;
}

void
weft_ctf_streams_free (WeftCtfStreams *self)
{
  g_ptr_array_unref (self->streams);
  g_hash_table_unref (self->by_key);
  g_free (self);
}

/* What the parts of one stream have in common. Before version 2.8, LTTng gave only the CPU. */
static char *
make_key (const WeftCtfStreams *self, Part part)
{
  const WeftCtfTable *table = part.table;
  gboolean has_instance = table->bits[WEFT_ROLE_STREAM_INSTANCE] > 0;
  gboolean is_known =
      table->bits[WEFT_ROLE_CLOCK] >= 64 && (has_instance || (self->is_lttng && table->cpu >= 0));

  return g_strdup_printf ("%" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT " %d %s", table->class_id,
                          table->instance, table->cpu,
                          is_known ? "" : strrchr (part.file->path, G_DIR_SEPARATOR));
}

static int
compare_packets (gconstpointer a, gconstpointer b)
{
  const WeftCtfPacket *first = a, *second = b;

  if (first->entry.begin != second->entry.begin)
    return first->entry.begin < second->entry.begin ? -1 : 1;
  if (first->sequence != second->sequence)
    return first->sequence < second->sequence ? -1 : 1;
  return (first->entry.first_bit > second->entry.first_bit)
         - (first->entry.first_bit < second->entry.first_bit);
}

static gboolean
is_repeat (const WeftCtfPacket *a, const WeftCtfPacket *b)
{
  return compare_packets (a, b) == 0 && a->end_clock == b->end_clock
         && (a->entry.end_bit == b->entry.end_bit
             || ((a->entry.flags | b->entry.flags) & WEFT_PACKET_CUT));
}

/* Two runs of one firmware can agree in every header. */
static gboolean
end_alike (WeftFile *a_file, const WeftPacket *a, WeftFile *b_file, const WeftPacket *b)
{
  guint8 a_bytes[COMPARED_BYTES], b_bytes[COMPARED_BYTES];
  guint64 end = MIN (a->end_bit, b->end_bit) / 8;
  gsize length = MIN (end, COMPARED_BYTES);

  return weft_file_read (a_file, a->offset + end - length, a_bytes, length) == length
         && weft_file_read (b_file, b->offset + end - length, b_bytes, length) == length
         && memcmp (a_bytes, b_bytes, length) == 0;
}

/* Whether `late` follows `early`, or repeats its packets where they overlap. */
static gboolean
continues (Part early, Part late)
{
  const WeftCtfPacket *last = weft_ctf_table_packet (early.table, early.table->packets->len - 1);
  const WeftCtfPacket *first = weft_ctf_table_packet (late.table, 0);
  guint index, n_shared;

  if (compare_packets (first, last) > 0)
    return first->sequence > last->sequence
           || (late.table->bits[WEFT_ROLE_SEQUENCE] == 0 && late.table->bits[WEFT_ROLE_CLOCK] >= 64
               && first->entry.begin >= last->entry.end);
  if (!g_array_binary_search (early.table->packets, first, compare_packets, &index))
    return FALSE;

  n_shared = MIN (late.table->packets->len, early.table->packets->len - index);
  for (guint i = 0; i < n_shared; i++)
    if (!is_repeat (weft_ctf_table_packet (early.table, index + i), &first[i]))
      return FALSE;
  return end_alike (early.file, &weft_ctf_table_packet (early.table, index + n_shared - 1)->entry,
                    late.file, &first[n_shared - 1].entry);
}

static int
compare_parts (gconstpointer a, gconstpointer b)
{
  return compare_packets (weft_ctf_table_packet (((const Part *) a)->table, 0),
                          weft_ctf_table_packet (((const Part *) b)->table, 0));
}

static gboolean
fits (const GArray *parts, Part part)
{
  for (guint i = parts->len - MIN (parts->len, N_COMPARED_PARTS); i < parts->len; i++)
    {
      Part other = g_array_index (parts, Part, i);

      if (!(compare_parts (&other, &part) <= 0 ? continues (other, part) : continues (part, other)))
        return FALSE;
    }
  return TRUE;
}

static GArray *
list_parts (const GPtrArray *scans)
{
  GArray *parts = g_array_new (FALSE, FALSE, sizeof (Part));

  for (guint i = 0; i < scans->len; i++)
    {
      const WeftCtfScan *scan = g_ptr_array_index (scans, i);

      for (guint j = 0; j < scan->tables->len; j++)
        {
          Part part = { scan->file, g_ptr_array_index (scan->tables, j) };

          if (part.table->packets->len > 0)
            g_array_append_val (parts, part);
        }
    }
  return parts;
}

gboolean
weft_ctf_streams_accept (const WeftCtfStreams *self, const GPtrArray *scans)
{
  g_autoptr (GArray) parts = list_parts (scans);

  for (guint i = 0; i < parts->len; i++)
    {
      g_autofree char *key = make_key (self, g_array_index (parts, Part, i));
      const GArray *stream = g_hash_table_lookup (self->by_key, key);

      if (stream != NULL && !fits (stream, g_array_index (parts, Part, i)))
        return FALSE;
    }
  return TRUE;
}

void
weft_ctf_streams_add (WeftCtfStreams *self, const GPtrArray *scans)
{
  g_autoptr (GArray) parts = list_parts (scans);

  for (guint i = 0; i < parts->len; i++)
    {
      Part part = g_array_index (parts, Part, i);
      g_autofree char *key = make_key (self, part);
      GArray *known = g_hash_table_lookup (self->by_key, key), *stream = known;

      if (known == NULL || !fits (known, part))
        g_ptr_array_add (self->streams, stream = g_array_new (FALSE, FALSE, sizeof (Part)));
      if (known == NULL)
        g_hash_table_insert (self->by_key, g_steal_pointer (&key), stream);
      g_array_append_val (stream, part);
    }
}

static void
drop_repeats (GArray *packets)
{
  WeftCtfPacket *all = &g_array_index (packets, WeftCtfPacket, 0);
  guint n_kept = 1;

  g_array_sort (packets, compare_packets);
  for (guint i = 1; i < packets->len; i++)
    if (all[i].entry.file == all[n_kept - 1].entry.file || !is_repeat (&all[n_kept - 1], &all[i]))
      all[n_kept++] = all[i];
    else if (all[i].entry.end_bit > all[n_kept - 1].entry.end_bit)
      all[n_kept - 1] = all[i];
  g_array_set_size (packets, n_kept);
}

static GArray *
join_parts (GArray *parts, WeftStream *stream)
{
  GArray *packets = g_array_new (FALSE, FALSE, sizeof (WeftCtfPacket));
  gboolean overlap = FALSE;

  g_array_sort (parts, compare_parts);
  for (guint i = 0; i < parts->len; i++)
    {
      const Part *part = &g_array_index (parts, Part, i);
      guint start = packets->len;

      g_ptr_array_add (stream->files, weft_file_ref (part->file));
      g_array_append_vals (packets, part->table->packets->data, part->table->packets->len);
      for (guint j = start; j < packets->len; j++)
        g_array_index (packets, WeftCtfPacket, j).entry.file = i;
      overlap |= start > 0
                 && compare_packets (&g_array_index (packets, WeftCtfPacket, start),
                                     &g_array_index (packets, WeftCtfPacket, start - 1))
                        <= 0;
    }
  if (overlap)
    drop_repeats (packets);
  return packets;
}

/* The length of `name` without a last "_NUMBER", which it stores; or `length` if there is none. */
static gsize
strip_number (const char *name, gsize length, guint64 *number)
{
  gsize start = length;

  while (start > 0 && g_ascii_isdigit (name[start - 1]))
    start--;
  *number = G_MAXUINT64;
  if (start == length || start < 2 || name[start - 1] != '_')
    return length;

  *number = g_ascii_strtoull (name + start, NULL, 10);
  return start - 1;
}

/* Files are called CHANNEL_CPU, or CHANNEL_CPU_N under a size limit. Returns the length of CHANNEL
 * in the pattern asked for, or 0 if the name does not follow it. */
static gsize
measure_channel (const WeftStream *stream, gboolean is_split)
{
  gsize length = strlen (stream->name);
  guint64 number;

  if (is_split)
    length = strip_number (stream->name, length, &number);
  length = strip_number (stream->name, length, &number);
  return stream->cpu >= 0 && number == (guint64) stream->cpu ? length : 0;
}

/* `chan_1_1` fits both patterns, so all streams of the class decide. */
static void
name_channels (const WeftSchema *schema, WeftStream **streams, guint n_streams)
{
  g_autofree gboolean *is_whole = g_new0 (gboolean, schema->stream_classes->len);

  for (guint i = 0; i < n_streams; i++)
    is_whole[streams[i]->class->index] |= measure_channel (streams[i], TRUE) == 0;
  for (guint i = 0; i < n_streams; i++)
    {
      WeftStream *stream = streams[i];
      gboolean is_split = !is_whole[stream->class->index];
      gsize length = measure_channel (stream, is_split);

      if (length > 0)
        stream->channel = g_strndup (stream->name, length);
      if (is_split)
        *strrchr (stream->name, '_') = '\0';
    }
}

void
weft_ctf_streams_finish (WeftCtfStreams *self, WeftDiagnostics *diagnostics, GPtrArray *streams)
{
  const WeftSchema *schema = self->source->schema;
  guint first = streams->len;

  for (guint i = 0; i < self->streams->len; i++)
    {
      GArray *parts = g_ptr_array_index (self->streams, i);
      Part part = g_array_index (parts, Part, 0);
      g_autofree char *name = g_filename_display_basename (part.file->path);
      WeftStream *stream = weft_stream_new (
          self->source, weft_schema_find_stream_class (schema, part.table->class_id), name);
      g_autoptr (GArray) packets = join_parts (parts, stream);

      stream->expand = weft_packet_expand_by_roles;
      stream->cpu = part.table->cpu;
      stream->instance = part.table->instance;
      g_array_set_size (stream->packets, packets->len);
      for (guint j = 0; j < packets->len; j++)
        g_array_index (stream->packets, WeftPacket, j) =
            g_array_index (packets, WeftCtfPacket, j).entry;
      weft_ctf_report_losses (stream, packets, part.table->bits, diagnostics);
      g_ptr_array_add (streams, stream);
    }
  if (streams->len > first)
    name_channels (schema, (WeftStream **) streams->pdata + first, streams->len - first);
}
