#include "core/trace/weft-clock-file.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "core/base/weft-error.h"
#include "core/base/weft-text-file.h"
#include "core/trace/weft-info.h"

#define FILE_NAME "clocks.ini"

static char *
name_group (const WeftSource *source)
{
  return g_strdup_printf ("%016" G_GINT64_MODIFIER "x", source->identity);
}

/* Empty if there is no such file. */
static GKeyFile *
read_file (const char *path, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);
  g_autoptr (GKeyFile) file = g_key_file_new ();
  g_autoptr (GString) text = NULL;

  if (!g_file_test (path, G_FILE_TEST_EXISTS))
    return g_steal_pointer (&file);
  if ((text = weft_text_file_read (path, name, error)) == NULL)
    return NULL;
  if (g_key_file_load_from_data (file, text->str, text->len, G_KEY_FILE_KEEP_COMMENTS, error))
    return g_steal_pointer (&file);
  g_prefix_error (error, "%s: ", name);
  return NULL;
}

static gboolean
read_map (GKeyFile *file, const char *group, WeftClockMap *map, GError **error)
{
  static const char *const keys[] = { "OffsetNs", "OriginNs", "UncertaintyNs" };
  gint64 *numbers[] = { &map->offset_ns, &map->origin, &map->uncertainty_ns };
  GError *failure = NULL;

  map->drift = g_key_file_get_double (file, group, "Drift", &failure);
  for (guint i = 0; failure == NULL && i < G_N_ELEMENTS (keys); i++)
    *numbers[i] = weft_time_clamp (g_key_file_get_int64 (file, group, keys[i], &failure));
  if (failure == NULL && !(fabs (map->drift) <= WEFT_MAX_DRIFT))
    g_set_error_literal (&failure, WEFT_ERROR, WEFT_ERROR_USAGE, _ ("the drift is too large"));
  if (map->uncertainty_ns <= 0)
    map->uncertainty_ns = WEFT_UNCERTAINTY_UNKNOWN;
  if (failure != NULL)
    g_propagate_error (error, failure);
  return failure == NULL;
}

/* Returns whether the file is about these traces. */
static gboolean
apply_file (WeftTrace *trace, GKeyFile *file, gboolean *shifted, GError **error)
{
  gboolean applies = FALSE;

  for (guint i = 0; i < trace->sources->len; i++)
    {
      WeftSource *source = g_ptr_array_index (trace->sources, i);
      g_autofree char *group = name_group (source);
      g_autofree char *against = g_key_file_get_string (file, group, "Reference", NULL);
      const WeftSource *reference =
          against != NULL ? weft_trace_find_source (trace, g_ascii_strtoull (against, NULL, 16))
                          : NULL;
      WeftClockMap map = { 0 };

      if (reference == NULL || reference == source || shifted[i])
        continue;
      if (!read_map (file, group, &map, error))
        break;
      source->map = weft_clock_map_shift (map, reference->map.offset_ns);
      shifted[i] = applies = TRUE;
    }
  return applies;
}

void
weft_clock_file_apply (WeftTrace *trace, gboolean *shifted)
{
  g_return_if_fail (trace != NULL);

  g_auto (GStrv) paths = trace->sources->len > 1 ? weft_info_list_paths (trace, FILE_NAME) : NULL;
  gboolean applies = FALSE;

  for (guint i = 0; paths != NULL && paths[i] != NULL && !applies; i++)
    {
      g_autoptr (GError) error = NULL;
      g_autoptr (GKeyFile) file = read_file (paths[i], &error);

      applies = file != NULL && apply_file (trace, file, shifted, &error);
      if (error != NULL)
        weft_diagnostics_add (trace->diagnostics, WEFT_DIAGNOSTIC_CLOCKS,
                              WEFT_PLACE (FILE_NAME, -1), 0, _ ("the clocks are not aligned: %s"),
                              error->message);
    }
}

static gboolean
write_file (GKeyFile *file, const char *path, GError **error)
{
  g_autofree char *text = g_key_file_to_data (file, NULL, NULL);

  return weft_info_write (path, text, error);
}

gboolean
weft_clock_file_save (const WeftTrace *trace,
                      const WeftSource *reference,
                      const WeftClockMap *maps,
                      GError **error)
{
  g_return_val_if_fail (trace != NULL, FALSE);
  g_return_val_if_fail (reference != NULL, FALSE);

  g_autofree char *path = weft_info_choose_path (trace, FILE_NAME, FALSE);
  g_autofree char *against = name_group (reference);
  g_autoptr (GKeyFile) file = read_file (path, error);

  for (guint i = 0; file != NULL && i < trace->sources->len; i++)
    {
      const WeftSource *source = weft_trace_source (trace, i);
      const WeftClockMap *map = &maps[source->machine];
      g_autofree char *group = name_group (source);

      if (source->machine == reference->machine)
        g_key_file_remove_group (file, group, NULL);
      if (!weft_clock_map_is_measured (map))
        continue;
      g_key_file_set_string (file, group, "Trace", source->name);
      g_key_file_set_string (file, group, "Reference", against);
      g_key_file_set_int64 (file, group, "OffsetNs", map->offset_ns);
      g_key_file_set_int64 (file, group, "OriginNs", map->origin);
      g_key_file_set_double (file, group, "Drift", map->drift);
      g_key_file_set_int64 (file, group, "UncertaintyNs", map->uncertainty_ns);
    }
  return file != NULL && write_file (file, path, error);
}

gboolean
weft_clock_file_forget (const WeftTrace *trace, GError **error)
{
  g_return_val_if_fail (trace != NULL, FALSE);

  g_auto (GStrv) paths = weft_info_list_paths (trace, FILE_NAME);

  for (char **path = paths; *path != NULL; path++)
    {
      g_autoptr (GKeyFile) file = read_file (*path, error);
      gboolean has_changed = FALSE;

      for (guint i = 0; file != NULL && i < trace->sources->len; i++)
        {
          g_autofree char *group = name_group (weft_trace_source (trace, i));

          has_changed |= g_key_file_remove_group (file, group, NULL);
        }
      if (file == NULL || (has_changed && !write_file (file, *path, error)))
        return FALSE;
    }
  return TRUE;
}
