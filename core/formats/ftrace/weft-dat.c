#include "core/formats/ftrace/weft-dat.h"

#include <glib/gi18n-lib.h>

#include "core/base/weft-parallel.h"

/* The unit of the clock "uptime". */
#define NS_PER_TICK (WEFT_NS_PER_SECOND / 100)

typedef struct
{
  const WeftLoader *loader;
  WeftDat *dat;
  GPtrArray *streams; /* for each buffer */
} Loading;

/* "Linux HOST RELEASE MACHINE" */
static void
describe_machine (const WeftDat *dat, WeftSchema *schema)
{
  g_auto (GStrv) words = g_strsplit (dat->uname != NULL ? dat->uname : "", " ", 0);
  static const char *const keys[] = { "sysname", "hostname", "kernel_release", "machine" };

  for (guint i = 0; g_strv_length (words) == G_N_ELEMENTS (keys) && i < G_N_ELEMENTS (keys); i++)
    weft_schema_add_env (schema, keys[i], words[i]);
}

static void
describe_clock (WeftLoader *loader, WeftDat *dat, WeftSchema *schema, WeftClock *clock)
{
  static const char *const counters[] = { "counter", "x86-tsc", "ppc-tb", NULL };
  g_autofree char *name = g_utf8_make_valid (dat->clock != NULL ? dat->clock : "local", -1);

  clock->name = weft_schema_intern (schema, strcmp (name, "mono") == 0 ? "monotonic" : name);
  clock->offset_cycles = dat->offset_ns;
  clock->absolute = dat->has_date;
  if (dat->multiplier != 0)
    return;

  dat->multiplier = strcmp (name, "uptime") == 0 ? NS_PER_TICK : 1;
  dat->shift = 0;
  if (g_strv_contains (counters, name))
    weft_diagnostics_add (loader->diagnostics, WEFT_DIAGNOSTIC_CLOCKS,
                          WEFT_PLACE (dat->file->name, -1), 0,
                          _ ("the clock “%s” has no known rate, so each count is shown as a "
                             "nanosecond"),
                          name);
}

static void
survey_buffer (guint index, gpointer data)
{
  Loading *self = data;
  const WeftTracefsEvent *stacks[WEFT_FTRACE_N_STACKS] = { NULL };

  weft_dat_survey (&g_array_index (self->dat->buffers, WeftDatBuffer, index),
                   g_ptr_array_index (self->streams, index), self->loader, stacks);
  for (guint i = 0; i < WEFT_FTRACE_N_STACKS; i++)
    if (stacks[i] != NULL)
      g_atomic_pointer_set (&self->dat->stacks[i], stacks[i]);
}

static gboolean
is_overwritten (const WeftDat *dat)
{
  for (guint i = 0; i < dat->buffers->len; i++)
    if (g_array_index (dat->buffers, WeftDatBuffer, i).starts_late)
      return TRUE;
  return FALSE;
}

static gboolean
describe_events (const WeftDat *dat, WeftSchema *schema, GError **error)
{
  WeftStreamClass *class = g_ptr_array_index (schema->stream_classes, 0);

  for (guint i = 0; i < WEFT_FTRACE_N_STACKS; i++)
    if (dat->stacks[i] != NULL)
      weft_type_add_member (class->event_context, weft_ftrace_stack_fields[i],
                            weft_tracefs_event_describe_stack (dat->stacks[i], schema), NULL);
  for (guint id = 0; id < dat->events->by_id->len; id++)
    {
      const WeftTracefsEvent *event = weft_tracefs_events_find (dat->events, id);

      if (event != NULL
          && !weft_tracefs_event_describe (
              event, schema, weft_schema_add_event_class (schema, class, id, event->name), error))
        return FALSE;
    }
  return weft_schema_seal (schema, error);
}

/* The survey comes first, since it tells whether events have stacks. */
static gboolean
load_file (WeftLoader *loader, WeftFile *file, GError **error)
{
  g_autoptr (GPtrArray) streams =
      g_ptr_array_new_with_free_func ((GDestroyNotify) weft_stream_free);
  WeftDat *dat = weft_dat_new (file, loader->diagnostics, error);
  g_autoptr (WeftSchema) schema = NULL;
  g_autofree char *format = NULL;
  WeftSource *source;
  WeftClock *clock;

  if (dat == NULL)
    return FALSE;

  format = g_strconcat ("trace.dat ", dat->events->version, NULL);
  schema = weft_ftrace_schema_new (format, &clock);
  weft_schema_keep (schema, dat, (GDestroyNotify) weft_dat_free);
  describe_machine (dat, schema);
  describe_clock (loader, dat, schema, clock);
  for (guint i = 0; i < dat->buffers->len; i++)
    {
      WeftDatBuffer *buffer = &g_array_index (dat->buffers, WeftDatBuffer, i);
      WeftStream *stream = weft_ftrace_stream_new (schema, file, buffer->instance, buffer->cpu);

      stream->expand = weft_dat_expand;
      stream->format_data = buffer;
      g_ptr_array_add (streams, stream);
    }
  weft_parallel_for (streams->len, loader->options->jobs, survey_buffer,
                     &(Loading){ loader, dat, streams });
  if (is_overwritten (dat))
    weft_ftrace_schema_note_overwriting (schema);
  if (!describe_events (dat, schema, error))
    return FALSE;

  source = weft_ftrace_add_source (loader, schema, file, streams);
  source->thread_names = g_hash_table_ref (dat->events->thread_names);
  return TRUE;
}

static gboolean
probe_file (const char *head, gsize length)
{
  return g_str_has_prefix (head, WEFT_TRACEFS_MAGIC);
}

static void
load (WeftLoader *loader, GPtrArray *paths)
{
  weft_ftrace_load_files (loader, paths, load_file);
}

const WeftFormat weft_dat_format = { .probe_file = probe_file, .load = load };
