#include "core/formats/ftrace/weft-ftrace.h"

#include <glib/gi18n-lib.h>

const char *const weft_ftrace_stack_events[] = { "kernel_stack", "user_stack" };
const char *const weft_ftrace_stack_fields[] = { "callstack_kernel", "callstack_user" };

WeftType *
weft_ftrace_new_integer (WeftSchema *schema, guint bits, gboolean is_signed)
{
  WeftType *type = weft_schema_new_type (schema, WEFT_TYPE_INTEGER, NULL);

  type->align = 8;
  type->bits = bits;
  type->is_signed = is_signed;
  type->big_endian = G_BYTE_ORDER == G_BIG_ENDIAN;
  return type;
}

WeftSchema *
weft_ftrace_schema_new (const char *format, WeftClock **clock)
{
  WeftSchema *schema = weft_schema_new (format);
  WeftStreamClass *class = weft_schema_add_stream_class (schema, 0);
  WeftType *id = weft_ftrace_new_integer (schema, 16, FALSE);
  WeftType *stamp = weft_ftrace_new_integer (schema, 64, FALSE);

  id->roles = WEFT_ROLE_BIT (WEFT_ROLE_EVENT_ID);
  stamp->roles = WEFT_ROLE_BIT (WEFT_ROLE_CLOCK);
  class->clock = *clock = weft_schema_add_clock (schema, "ftrace");
  class->event_header = weft_schema_new_type (schema, WEFT_TYPE_STRUCT, NULL);
  class->event_context = weft_schema_new_type (schema, WEFT_TYPE_STRUCT, NULL);
  /* Even if it stays empty: most events are then one run of bytes, which is quickest to pass. */
  class->event_context->align = 8;
  weft_type_add_member (class->event_header, "id", id, NULL);
  weft_type_add_member (class->event_header, "timestamp", stamp, NULL);
  weft_schema_add_env (schema, "tracer_name", "ftrace");
  return schema;
}

void
weft_ftrace_schema_note_overwriting (WeftSchema *schema)
{
  weft_schema_add_env (schema, "overwritten", "yes");
}

WeftStream *
weft_ftrace_stream_new (const WeftSchema *schema, WeftFile *file, const char *instance, int cpu)
{
  char *channel = g_utf8_make_valid (*instance != '\0' ? instance : "ftrace", -1);
  g_autofree char *name = g_strdup_printf ("%s_%d", channel, cpu);
  WeftStream *stream = weft_stream_new (NULL, g_ptr_array_index (schema->stream_classes, 0), name);

  stream->channel = channel;
  stream->cpu = cpu;
  g_ptr_array_add (stream->files, weft_file_ref (file));
  return stream;
}

void
weft_ftrace_report_loss (WeftStream *stream,
                         WeftDiagnostics *diagnostics,
                         guint64 offset,
                         WeftTime time,
                         guint64 n_events)
{
  const WeftFile *file = g_ptr_array_index (stream->files, 0);
  WeftPlace place = { file->name, (gint64) offset, { time, time }, stream->cpu };

  if (stream->packets->len > 0)
    {
      WeftPacket *last = &g_array_index (stream->packets, WeftPacket, stream->packets->len - 1);

      last->flags |= WEFT_PACKET_GAP_AFTER;
      place.range.begin = MIN (last->end, time);
    }
  weft_diagnostics_add (diagnostics, WEFT_DIAGNOSTIC_LOST_EVENTS, place, n_events,
                        _ ("the tracer discarded events"));
}

WeftSource *
weft_ftrace_add_source (WeftLoader *loader, WeftSchema *schema, WeftFile *file, GPtrArray *streams)
{
  WeftSource *source = weft_loader_add_source (loader, schema, file->path);
  gsize n_streams;
  g_autofree WeftStream **taken = (WeftStream **) g_ptr_array_steal (streams, &n_streams);

  for (gsize i = 0; i < n_streams; i++)
    {
      taken[i]->source = source;
      weft_loader_add_stream (loader, taken[i]);
    }
  return source;
}

void
weft_ftrace_load_files (WeftLoader *loader, GPtrArray *paths, WeftFtraceLoadFunc load_file)
{
  for (guint i = 0; i < paths->len; i++)
    {
      g_autoptr (WeftFile) file = weft_loader_open_file (loader, g_ptr_array_index (paths, i));
      g_autoptr (GError) error = NULL;

      if (file != NULL && !load_file (loader, file, &error))
        {
          g_prefix_error (&error, "%s: ", file->name);
          weft_loader_fail (loader, file->path, error);
        }
    }
}
