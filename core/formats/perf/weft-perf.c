/* A perf.data has no index, and mixes its CPUs. So its streams are read from a sorted copy of its
 * events, of which each block is a packet. */
#include "core/formats/perf/weft-perf.h"

#include <glib/gi18n-lib.h>

#include "core/base/weft-limits.h"
#include "core/formats/perf/weft-perf-copy.h"

typedef struct
{
  WeftPerfCopy *copy;
  const GArray *blocks;
} StreamData;

static void
stream_data_free (gpointer data)
{
  weft_perf_copy_unref (((StreamData *) data)->copy);
  g_free (data);
}

/* What was there before the recording is shown at its start. */
static WeftTime
to_time (const WeftPerfCopy *copy, guint64 time)
{
  return weft_time_clamp (MAX (time, copy->content.first_time));
}

static GByteArray *
read_block (const WeftStream *stream, guint packet, guint64 *end_bit, WeftDiagnostics *diagnostics)
{
  const StreamData *data = stream->format_data;
  const WeftPacket *entry = weft_stream_packet (stream, packet);
  GByteArray *bytes =
      weft_perf_copy_read (data->copy, &g_array_index (data->blocks, WeftPerfBlock, packet));

  if (bytes == NULL)
    weft_diagnostics_add (
        diagnostics, WEFT_DIAGNOSTIC_BAD_PACKET,
        weft_stream_place (stream, packet, 0, (WeftRange){ entry->begin, entry->end }), 0,
        _ ("its sorted copy in the cache is damaged; open it again"));
  return bytes;
}

static gboolean
read_head (const WeftStream *stream, guint packet, WeftEventHeader *header)
{
  const StreamData *data = stream->format_data;
  WeftPerfHead head;

  if (header->limit - header->position < 8 * sizeof head)
    return FALSE;

  memcpy (&head, header->data + header->position / 8, sizeof head);
  header->position += 8 * sizeof head;
  header->id = head.id;
  header->time = to_time (data->copy, head.time);
  header->body_bits = (gint64) 8 * head.size;
  return TRUE;
}

static void
add_stream (WeftLoader *loader,
            const WeftSource *source,
            GPtrArray *files,
            WeftPerfCopy *copy,
            guint index)
{
  StreamData data = { copy, g_ptr_array_index (copy->content.streams, index) };
  int cpu = (int) index / WEFT_PERF_N_CHANNELS - 1;
  guint class = index % WEFT_PERF_N_CHANNELS;
  const char *channel = class == WEFT_PERF_SAMPLES ? "samples" : "notes";
  g_autofree char *name = cpu >= 0 ? g_strdup_printf ("%s_%d", channel, cpu) : g_strdup (channel);
  WeftStream *stream;

  if (data.blocks->len == 0)
    return;

  stream = weft_stream_new (source, weft_schema_find_stream_class (source->schema, class), name);
  stream->channel = g_strdup (channel);
  stream->cpu = cpu;
  stream->expand = read_block;
  stream->format_data = g_memdup2 (&data, sizeof data);
  stream->free_format_data = stream_data_free;
  weft_perf_copy_ref (copy);
  g_ptr_array_add (stream->files, weft_file_ref (g_ptr_array_index (files, 0)));
  for (guint i = 0; i < data.blocks->len; i++)
    {
      const WeftPerfBlock *block = &g_array_index (data.blocks, WeftPerfBlock, i);
      WeftPacket packet = {
        .end_bit = (guint64) 8 * (block->size - (block->has_gap ? sizeof (WeftPerfHead) : 0)),
        .begin = to_time (copy, block->first_time),
        .end = to_time (copy, block->last_time),
        .flags = WEFT_PACKET_CODED | (block->has_gap ? WEFT_PACKET_GAP_AFTER : 0),
      };

      g_array_append_val (stream->packets, packet);
    }
  weft_loader_add_stream (loader, stream);
}

/* NULL if there are none that can be used. perf's tracing data is the start of a trace.dat. */
static WeftTracefsEvents *
read_tracepoints (const WeftLoader *loader, const WeftPerfHeader *header, const char *name)
{
  g_autoptr (WeftTracefsEvents) events = NULL;
  g_autoptr (GError) error = NULL;
  WeftTracefsInput input = { 0 };

  if (header->tracing_data == NULL)
    return NULL;

  input.bytes = g_bytes_get_data (header->tracing_data, NULL);
  input.end = g_bytes_get_size (header->tracing_data);
  events = weft_tracefs_events_new (&input, &error);
  for (guint part = 0; error == NULL && part <= WEFT_TRACEFS_PRINTK; part++)
    weft_tracefs_events_read_part (events, part, &input, &error);
  if (error != NULL)
    weft_diagnostics_add (loader->diagnostics, WEFT_DIAGNOSTIC_METADATA, WEFT_PLACE (name, -1), 0,
                          "%s", error->message);
  return g_steal_pointer (&events);
}

static void
survey_attrs (const WeftLoader *loader, WeftPerfLayout *layout, const char *name)
{
  gboolean lacks_description = FALSE;

  for (guint i = 0; i < layout->header->attrs->len; i++)
    {
      const WeftPerfAttr *attr = weft_perf_header_attr (layout->header, i);
      const WeftTracefsEvent *tracepoint = weft_perf_find_tracepoint (layout, attr);

      layout->has_time |= (attr->sample_type & PERF_SAMPLE_TIME) != 0;
      layout->has_sched_switch |=
          tracepoint != NULL && g_str_equal (tracepoint->name, "sched_switch");
      lacks_description |= attr->type == PERF_TYPE_TRACEPOINT && tracepoint == NULL;
    }
  if (lacks_description)
    weft_diagnostics_add (loader->diagnostics, WEFT_DIAGNOSTIC_METADATA, WEFT_PLACE (name, -1), 0,
                          _ ("descriptions of tracepoints are missing, so those have only raw "
                             "data, and give no states"));
}

/* The files that `perf record --threads` writes beside the one with the header. */
static void
add_parts (const WeftLoader *loader, const char *path, GPtrArray *files)
{
  for (guint i = 0; i < WEFT_MAX_PERF_CPUS; i++)
    {
      g_autofree char *part = g_strdup_printf ("%s.%u", path, i);
      WeftFile *file;

      if (i > 0 && !g_file_test (part, G_FILE_TEST_EXISTS))
        break;
      if ((file = weft_loader_open_file (loader, part)) != NULL)
        g_ptr_array_add (files, file);
    }
}

static gboolean
load_file (WeftLoader *loader, const char *path, GError **error)
{
  g_autofree char *name = weft_loader_display_name (loader, path);
  g_autoptr (GPtrArray) files = g_ptr_array_new_with_free_func ((GDestroyNotify) weft_file_unref);
  g_autoptr (WeftPerfHeader) header = NULL;
  g_autoptr (WeftTracefsEvents) tracepoints = NULL;
  g_autoptr (WeftSchema) schema = NULL;
  g_autoptr (WeftPerfCopy) copy = NULL;
  WeftFile *file = weft_loader_open_file (loader, path);
  WeftPerfLayout layout = { 0 };
  const WeftSource *source;

  if (file == NULL)
    return TRUE;

  g_ptr_array_add (files, file);
  if ((layout.header = header = weft_perf_header_read (file, loader->diagnostics, error)) == NULL)
    return FALSE;
  layout.tracepoints = tracepoints = read_tracepoints (loader, header, name);
  survey_attrs (loader, &layout, name);
  if (header->is_split)
    add_parts (loader, path, files);

  if ((schema = weft_perf_schema_new (&layout, read_head, error)) == NULL
      || (copy = weft_perf_copy_open (loader, &layout, files, error)) == NULL)
    return FALSE;

  source = weft_loader_add_source (loader, schema, path);
  for (guint i = 0; i < copy->content.streams->len; i++)
    add_stream (loader, source, files, copy, i);
  return TRUE;
}

static void
load (WeftLoader *loader, GPtrArray *paths)
{
  for (guint i = 0; i < paths->len; i++)
    {
      g_autoptr (GError) error = NULL;

      if (!load_file (loader, g_ptr_array_index (paths, i), &error))
        weft_loader_fail (loader, g_ptr_array_index (paths, i), error);
    }
}

const WeftFormat weft_perf_format = { .probe_file = weft_perf_header_probe, .load = load };
