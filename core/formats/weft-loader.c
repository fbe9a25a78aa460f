#include <glib/gi18n-lib.h>

#include "core/base/weft-error.h"
#include "core/base/weft-limits.h"
#include "core/decode/weft-decoder.h"
#include "core/formats/weft-format.h"

char *
weft_loader_display_name (const WeftLoader *self, const char *path)
{
  g_return_val_if_fail (self != NULL, NULL);

  for (guint i = 0; i < self->trace->roots->len; i++)
    {
      const WeftRoot *root = g_ptr_array_index (self->trace->roots, i);
      const char *relative = weft_root_get_relative (root, path);

      if (relative != NULL)
        {
          g_autofree char *base = g_path_get_basename (root->path);
          g_autofree char *shown =
              g_build_filename (self->trace->roots->len > 1 ? root->path : base, relative, NULL);

          return g_filename_display_name (shown);
        }
    }
  return g_filename_display_name (path);
}

WeftFile *
weft_loader_open_file (const WeftLoader *self, const char *path)
{
  g_return_val_if_fail (self != NULL, NULL);

  g_autofree char *name = weft_loader_display_name (self, path);
  g_autoptr (GError) error = NULL;
  WeftFile *file = weft_file_new (path, name, &error);

  if (file == NULL)
    weft_diagnostics_add (self->diagnostics, WEFT_DIAGNOSTIC_UNREADABLE, WEFT_PLACE (name, -1), 0,
                          "%s", error->message);
  return file;
}

void
weft_loader_fail (WeftLoader *self, const char *folder, const GError *error)
{
  g_return_if_fail (self != NULL);
  g_return_if_fail (error != NULL);

  g_autofree char *name = weft_loader_display_name (self, folder);

  weft_diagnostics_add (self->diagnostics, WEFT_DIAGNOSTIC_UNREADABLE, WEFT_PLACE (name, -1), 0,
                        _ ("this trace was left out: %s"), error->message);
  if (self->first_failure == NULL)
    self->first_failure = g_error_copy (error);
}

static WeftDecoder *
find_decoder (const WeftTrace *trace, const WeftSchema *schema)
{
  for (guint i = 0; trace != NULL && i < trace->sources->len; i++)
    if (weft_trace_source (trace, i)->schema == schema)
      return weft_trace_source (trace, i)->decoder;
  return NULL;
}

WeftSource *
weft_loader_add_source (WeftLoader *self, WeftSchema *schema, const char *folder)
{
  g_return_val_if_fail (self != NULL, NULL);
  g_return_val_if_fail (schema != NULL, NULL);

  WeftSource *source = g_new0 (WeftSource, 1);
  WeftDecoder *decoder = find_decoder (self->trace, schema);

  if (decoder == NULL)
    decoder = find_decoder (self->options->previous, schema);
  source->index = self->trace->sources->len;
  source->schema = weft_schema_ref (schema);
  source->decoder = decoder != NULL ? weft_decoder_ref (decoder) : weft_decoder_new (schema);
  source->folders = g_ptr_array_new_with_free_func (g_free);
  g_ptr_array_add (source->folders, g_strdup (folder));
  g_ptr_array_add (self->trace->sources, source);
  return source;
}

void
weft_loader_add_stream (WeftLoader *self, WeftStream *stream)
{
  g_return_if_fail (self != NULL);
  g_return_if_fail (stream != NULL);

  stream->index = self->trace->streams->len;
  if (stream->channel == NULL)
    stream->channel = g_strdup (stream->name);
  if (stream->cpu >= WEFT_MAX_CPUS)
    stream->cpu = -1;
  g_ptr_array_add (self->trace->streams, stream);
}

void
weft_loader_carry_over (WeftLoader *self, gpointer carry_over, GDestroyNotify free_carry_over)
{
  g_return_if_fail (self != NULL);

  self->trace->carry_over = carry_over;
  self->trace->free_carry_over = free_carry_over;
}
