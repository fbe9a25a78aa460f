#include "core/formats/weft-offset.h"

#include <glib/gi18n-lib.h>

#include "core/base/weft-error.h"
#include "core/base/weft-time-text.h"

gboolean
weft_offset_parse (char *text, WeftOffset *offset, GError **error)
{
  char *equals = strrchr (text, '=');

  g_return_val_if_fail (offset != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  if (equals == NULL || equals == text)
    {
      g_set_error (error, WEFT_ERROR, WEFT_ERROR_USAGE,
                   _ ("--offset takes TRACE=DURATION, such as kernel=-250ms, not “%s”"), text);
      return FALSE;
    }
  *equals = '\0';
  offset->trace = text;
  offset->map = (WeftClockMap){ 0 };
  return weft_duration_parse (equals + 1, &offset->map.offset_ns, error);
}

static gboolean
is_within (const char *path, const char *folder)
{
  return g_str_has_prefix (path, folder)
         && (path[strlen (folder)] == '\0' || path[strlen (folder)] == G_DIR_SEPARATOR);
}

static gboolean
covers_folder (const WeftOffset *offset, const WeftTrace *trace, const char *folder)
{
  g_autofree char *path = g_canonicalize_filename (offset->trace, NULL);

  for (guint i = 0; i < trace->roots->len; i++)
    {
      const WeftRoot *root = g_ptr_array_index (trace->roots, i);
      g_autofree char *title = weft_root_get_title (root);

      if ((strcmp (root->path, path) == 0 || strcmp (title, offset->trace) == 0)
          && weft_root_get_relative (root, folder) != NULL)
        return TRUE;
    }
  return is_within (folder, path);
}

gboolean
weft_offset_covers_source (const WeftOffset *offset,
                           const WeftTrace *trace,
                           const WeftSource *source)
{
  g_return_val_if_fail (offset != NULL, FALSE);
  g_return_val_if_fail (trace != NULL, FALSE);
  g_return_val_if_fail (source != NULL, FALSE);

  return is_within (source->name, offset->trace)
         || covers_folder (offset, trace, g_ptr_array_index (source->folders, 0));
}

gboolean
weft_offsets_divide (const WeftOpenOptions *options,
                     const WeftTrace *trace,
                     const char *folder,
                     const char *other)
{
  g_return_val_if_fail (options != NULL, FALSE);
  g_return_val_if_fail (trace != NULL, FALSE);

  for (guint i = 0; i < options->n_offsets; i++)
    if (covers_folder (&options->offsets[i], trace, folder)
        != covers_folder (&options->offsets[i], trace, other))
      return TRUE;
  return FALSE;
}
