/* LTTng 0.x: a file for each channel and CPU. Events of one channel define those of all. */
#include <glib/gi18n-lib.h>

#include "core/base/weft-error.h"
#include "core/formats/legacy/lttng0/weft-lttng0-marker.h"

#define FLIGHT_PREFIX "flight-"
#define FIRST_FULL_ID 128

typedef struct
{
  WeftLoader *loader;
  WeftLttng0Layout layout;
  GPtrArray *streams; /* all files that are named like one; those not handed over are freed */
  GStringChunk *strings;
  GArray *markers;     /* WeftLttng0Marker, without their formats */
  GHashTable *formats; /* see make_key() */
} Reader;

/* A schema in the making. */
typedef struct
{
  const Reader *reader;
  WeftSchema *schema;
  WeftClock *clock;
  GHashTable *classes; /* by channel */
} Builder;

static gboolean
has_channels (const WeftLttng0Layout *layout)
{
  return layout->version >= WEFT_LTTNG0_VERSION (2, 3);
}

static gboolean
is_v1 (const WeftLttng0Layout *layout)
{
  return layout->version == WEFT_LTTNG0_VERSION (1, 0);
}

static gboolean
holds_definitions (const WeftStream *stream)
{
  return g_str_equal (stream->channel, "metadata") || g_str_equal (stream->channel, "facilities");
}

/* The name under which the ids of a file's events are defined. */
static const char *
get_scope (const WeftLttng0Layout *layout, const WeftStream *stream)
{
  return has_channels (layout) || (is_v1 (layout) && g_str_equal (stream->channel, "compact"))
             ? stream->channel
             : "";
}

static GPtrArray *
list_candidates (const char *folder)
{
  g_autofree char *control = g_build_filename (folder, "control", NULL);
  GPtrArray *paths = weft_list_files (folder);

  g_ptr_array_extend_and_steal (paths, weft_list_files (control));
  return paths;
}

static gboolean
probe (const char *folder)
{
  g_autoptr (GPtrArray) paths =
      g_str_has_suffix (folder, "/control") ? g_ptr_array_new () : list_candidates (folder);

  for (guint i = 0; i < paths->len; i++)
    {
      g_autofree char *channel = NULL;

      if (weft_split_file_name (paths->pdata[i], &channel) >= 0
          && weft_lttng0_has_magic (paths->pdata[i]))
        return TRUE;
    }
  return FALSE;
}

static void
open_streams (Reader *self, const char *folder)
{
  g_autoptr (GPtrArray) paths = list_candidates (folder);

  for (guint i = 0; i < paths->len; i++)
    {
      g_autofree char *channel = NULL;
      int cpu = weft_split_file_name (paths->pdata[i], &channel);
      WeftStream *stream = cpu >= 0 ? weft_legacy_stream_new (self->loader, paths->pdata[i]) : NULL;

      if (stream == NULL)
        continue;
      stream->cpu = cpu;
      stream->channel = g_utf8_make_valid (
          channel + (g_str_has_prefix (channel, FLIGHT_PREFIX) ? strlen (FLIGHT_PREFIX) : 0), -1);
      g_ptr_array_add (self->streams, stream);
    }
}

static WeftFile *
get_file (const WeftStream *stream)
{
  return g_ptr_array_index (stream->files, 0);
}

/* A file with events tells the layouts of version 1.0 apart; an empty one may fit both. */
static gboolean
read_layout (Reader *self, const char *folder, GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autofree char *name = NULL;
  gboolean found = FALSE;

  for (guint i = 0; i < self->streams->len; i++)
    {
      const WeftStream *stream = g_ptr_array_index (self->streams, i);
      WeftLttng0Layout layout;

      if (holds_definitions (stream) && weft_lttng0_has_magic (get_file (stream)->path)
          && weft_lttng0_layout_read (&layout, get_file (stream), failure == NULL ? &failure : NULL)
          && (!found || layout.is_literal))
        {
          self->layout = layout;
          found = TRUE;
        }
    }
  if (found)
    return TRUE;

  name = weft_loader_display_name (self->loader, folder);
  if (failure != NULL)
    g_propagate_error (error, g_steal_pointer (&failure));
  else
    g_set_error (error, WEFT_ERROR, WEFT_ERROR_METADATA,
                 _ ("%s is an LTTng 0.x trace without a sound “metadata_N” or “facilities_N” file, "
                    "which would define its events"),
                 name);
  return FALSE;
}

static gboolean
add_event (Builder *self, const char *scope, const WeftLttng0Marker *marker, GError **error)
{
  const WeftLttng0Layout *layout = &self->reader->layout;
  WeftStreamClass *stream_class = g_hash_table_lookup (self->classes, scope);
  g_autofree char *joined =
      g_strconcat (marker->channel, *marker->channel != '\0' ? "." : "", marker->name, NULL);
  g_autofree char *name = g_utf8_make_valid (joined, -1);
  WeftEventClass *class =
      stream_class != NULL
          ? weft_schema_add_event_class (self->schema, stream_class, marker->id, name)
          : NULL;

  /* A definition may be repeated, or be for a channel that has no file. */
  if (class == NULL)
    return TRUE;
  class->payload = weft_lttng0_marker_build_payload (
      marker, layout, stream_class->read_header == weft_lttng0_read_compact_header, self->schema,
      error);
  return class->payload != NULL;
}

static gboolean
add_marker (Builder *self, const WeftLttng0Marker *marker, GError **error)
{
  gboolean may_be_compact = is_v1 (&self->reader->layout) && marker->id < FIRST_FULL_ID;

  return add_event (self, marker->channel, marker, error)
         && (!may_be_compact || add_event (self, "compact", marker, error));
}

static gboolean
add_core_markers (Builder *self, GError **error)
{
  static const char *const names[] = { "core_marker_id", "core_marker_format", "heartbeat",
                                       "heartbeat" };
  static const char *const formats[] = {
    "channel %s name %s event_id %hu int %c long %c pointer %c size_t %c alignment %c",
    "channel %s name %s format %s",
    "",
    "",
  };
  const WeftLttng0Layout *layout = &self->reader->layout;

  for (guint id = 0; id < (is_v1 (layout) ? G_N_ELEMENTS (names) : WEFT_LTTNG0_HEARTBEAT); id++)
    {
      WeftLttng0Marker marker = { has_channels (layout) ? "metadata" : "", names[id], formats[id],
                                  id, .alignment = layout->alignment };

      if (!has_channels (layout) && id < WEFT_LTTNG0_HEARTBEAT)
        marker.format = strstr (marker.format, "name");
      if (!add_marker (self, &marker, error))
        return FALSE;
    }
  return TRUE;
}

static char *
make_key (const WeftLttng0Marker *marker)
{
  return g_strconcat (marker->channel, "\n", marker->name, NULL);
}

static void
add_stream_classes (Builder *self)
{
  const Reader *reader = self->reader;

  for (guint i = 0; i < reader->streams->len; i++)
    {
      const char *scope = get_scope (&reader->layout, g_ptr_array_index (reader->streams, i));
      WeftStreamClass *class;

      if (g_hash_table_contains (self->classes, scope))
        continue;
      class = weft_schema_add_stream_class (self->schema, self->schema->stream_classes->len);
      class->clock = self->clock;
      class->read_header = *scope != '\0' && weft_lttng0_layout_has_compact (&reader->layout)
                               ? weft_lttng0_read_compact_header
                               : weft_lttng0_read_header;
      g_hash_table_insert (self->classes, (char *) scope, class);
    }
}

static void
describe_trace (const WeftLttng0Layout *layout, WeftSchema *schema)
{
  g_autoptr (GDateTime) start = layout->start_seconds < G_MAXUINT32
                                    ? g_date_time_new_from_unix_utc ((gint64) layout->start_seconds)
                                    : NULL;
  g_autofree char *day = start != NULL ? g_date_time_format (start, "%Y-%m-%dT%H:%M:%S") : NULL;
  g_autofree char *time =
      day != NULL
          ? g_strdup_printf ("%s.%09uZ", day, (guint) (layout->start_ns % WEFT_NS_PER_SECOND))
          : NULL;
  g_autofree char *word_bits = g_strdup_printf ("%u", 8 * layout->word_bytes);

  weft_schema_add_env (schema, "architecture_bit_width", word_bits);
  if (time != NULL)
    weft_schema_add_env (schema, "trace_creation_datetime", time);
}

/* Of the markers that are known so far. Gives each stream its class. */
static WeftSchema *
build_schema (const Reader *reader, GError **error)
{
  const WeftLttng0Layout *layout = &reader->layout;
  g_autofree char *format = g_strdup_printf ("LTTng 0.x (trace version %u.%u)",
                                             layout->version >> 8, layout->version & 0xff);
  g_autoptr (WeftSchema) schema = weft_schema_new (format);
  g_autoptr (GHashTable) classes = g_hash_table_new (g_str_hash, g_str_equal);
  Builder self = { reader, schema, weft_schema_add_clock (schema, "counter"), classes };

  self.clock->frequency = layout->hz;
  describe_trace (layout, schema);
  add_stream_classes (&self);
  if (!add_core_markers (&self, error))
    return NULL;

  for (guint i = 0; i < reader->markers->len; i++)
    {
      WeftLttng0Marker marker = g_array_index (reader->markers, WeftLttng0Marker, i);
      g_autofree char *key = make_key (&marker);

      if ((marker.format = g_hash_table_lookup (reader->formats, key)) != NULL
          && !add_marker (&self, &marker, error))
        return NULL;
    }
  for (guint i = 0; i < reader->streams->len; i++)
    {
      WeftStream *stream = g_ptr_array_index (reader->streams, i);

      stream->class = g_hash_table_lookup (classes, get_scope (layout, stream));
    }
  return weft_schema_seal (schema, error) ? g_steal_pointer (&schema) : NULL;
}

static const char *
get_string (Reader *self, const WeftValue *payload, const char *name)
{
  const WeftValue *value = weft_value_find_member (payload, name);

  return value != NULL ? g_string_chunk_insert_len (self->strings, (const char *) value->bytes,
                                                    (gssize) value->length)
                       : "";
}

static guint
get_number (const WeftValue *payload, const char *name)
{
  return weft_value_find_member (payload, name)->u;
}

static void
take_definition (const WeftEvent *event, const WeftValue *payload, gpointer data)
{
  Reader *self = data;
  WeftLttng0Marker marker = { get_string (self, payload, "channel"),
                              get_string (self, payload, "name") };

  if (event->class->id == WEFT_LTTNG0_MARKER_FORMAT)
    g_hash_table_insert (self->formats, make_key (&marker),
                         (char *) get_string (self, payload, "format"));
  if (event->class->id != WEFT_LTTNG0_MARKER_ID)
    return;

  marker.id = get_number (payload, "event_id");
  marker.int_size = get_number (payload, "int");
  marker.long_size = get_number (payload, "long");
  marker.pointer_size = get_number (payload, "pointer");
  marker.size_t_size = get_number (payload, "size_t");
  marker.alignment = get_number (payload, "alignment");
  if (weft_lttng0_marker_is_sound (&marker))
    g_array_append_val (self->markers, marker);
  else
    weft_diagnostics_add (
        self->loader->diagnostics, WEFT_DIAGNOSTIC_METADATA,
        weft_stream_place (event->stream, event->packet, event->start_bit, WEFT_RANGE_NONE), 0,
        _ ("a marker's definition gives integer sizes that no machine has"));
}

static void
scan_stream (const Reader *self, WeftStream *stream, WeftDiagnostics *diagnostics)
{
  WeftBlockFormat format = weft_lttng0_block_format (&self->layout, stream->class->clock);

  if (stream->format_data == NULL)
    {
      stream->format_data = g_memdup2 (&self->layout, sizeof self->layout);
      stream->free_format_data = g_free;
    }
  g_array_set_size (stream->packets, 0);
  weft_blocks_scan (stream, &format, diagnostics, self->loader->cancellable);
}

static gboolean
read_definitions (Reader *self, GError **error)
{
  g_autoptr (WeftSchema) schema = build_schema (self, error);
  g_autoptr (WeftTrialSource) source = schema != NULL ? weft_trial_source_new (schema) : NULL;

  for (guint i = 0; source != NULL && i < self->streams->len; i++)
    {
      WeftStream *stream = g_ptr_array_index (self->streams, i);

      if (!holds_definitions (stream))
        continue;
      stream->source = source;
      scan_stream (self, stream, NULL);
      weft_stream_visit (stream, take_definition, self);
    }
  return source != NULL;
}

/* A file without the magic is a stray one, unless its name says that it is a damaged channel. */
static gboolean
is_stream (const Reader *self, const WeftStream *stream)
{
  if (has_channels (&self->layout)
          ? stream->class->event_classes->len > 0
          : g_str_equal (stream->channel, "cpu") || holds_definitions (stream))
    return TRUE;
  return weft_lttng0_has_magic (get_file (stream)->path);
}

static gboolean
read_trace (Reader *self, const char *folder, GError **error)
{
  g_autoptr (WeftSchema) schema = NULL;
  WeftSource *source;

  open_streams (self, folder);
  if (!read_layout (self, folder, error) || !read_definitions (self, error)
      || (schema = build_schema (self, error)) == NULL)
    return FALSE;

  source = weft_loader_add_source (self->loader, schema, folder);
  g_ptr_array_set_free_func (self->streams, NULL);
  for (guint i = 0; i < self->streams->len; i++)
    {
      g_autoptr (WeftStream) stream = g_ptr_array_index (self->streams, i);

      if (!is_stream (self, stream))
        continue;
      stream->source = source;
      scan_stream (self, stream, self->loader->diagnostics);
      weft_blocks_add_stream (self->loader, g_steal_pointer (&stream));
    }
  return TRUE;
}

static gboolean
load_folder (WeftLoader *loader, const char *folder, GError **error)
{
  g_autoptr (GPtrArray) streams =
      g_ptr_array_new_with_free_func ((GDestroyNotify) weft_stream_free);
  g_autoptr (GStringChunk) strings = g_string_chunk_new (4096);
  g_autoptr (GArray) markers = g_array_new (FALSE, FALSE, sizeof (WeftLttng0Marker));
  g_autoptr (GHashTable) formats = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Reader self = { loader, .streams = streams, .strings = strings, .markers = markers,
                  .formats = formats };

  return read_trace (&self, folder, error);
}

static void
load (WeftLoader *loader, GPtrArray *folders)
{
  weft_load_each (loader, folders, load_folder);
}

const WeftFormat weft_lttng0_format = { probe, load };
