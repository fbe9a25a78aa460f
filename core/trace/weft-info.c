#include "core/trace/weft-info.h"

#include <stdlib.h>

/* As from SESSION/ust/uid/0/64-bit. */
#define MAX_LEVELS_TO_SESSION 4

static void
add_path (GPtrArray *paths, char *path)
{
  if (g_ptr_array_find_with_equal_func (paths, path, g_str_equal, NULL))
    g_free (path);
  else
    g_ptr_array_add (paths, path);
}

/* Goes up to the folder that was opened, and beyond it only to an LTTng session. */
static void
add_folders_above (GPtrArray *paths, const WeftTrace *trace, const char *start, const char *name)
{
  g_autofree char *folder = g_strdup (start);

  add_path (paths, g_build_filename (folder, "info", name, NULL));
  for (guint level = 0; level < MAX_LEVELS_TO_SESSION; level++)
    {
      gboolean wanted = g_str_has_suffix (folder, "/kernel") || g_str_has_suffix (folder, "/ust");
      char *parent = g_path_get_dirname (folder);

      g_free (folder);
      folder = parent;
      for (guint i = 0; i < trace->roots->len; i++)
        wanted |=
            g_str_has_prefix (folder, ((WeftRoot *) g_ptr_array_index (trace->roots, i))->folder);
      if (wanted)
        add_path (paths, g_build_filename (folder, "info", name, NULL));
    }
}

char *
weft_info_find_linked (const WeftRoot *root, const char *name)
{
  g_autofree char *archive = NULL;

  g_return_val_if_fail (root != NULL, NULL);

  if (root->is_archive && g_file_test (root->path, G_FILE_TEST_IS_SYMLINK))
    archive = realpath (root->path, NULL);
  return archive != NULL ? g_strconcat (archive, ".info/", name, NULL) : NULL;
}

GStrv
weft_info_list_paths (const WeftTrace *trace, const char *name)
{
  GPtrArray *paths = g_ptr_array_new ();

  g_return_val_if_fail (trace != NULL, NULL);

  for (guint i = 0; i < trace->roots->len; i++)
    {
      const WeftRoot *root = g_ptr_array_index (trace->roots, i);
      g_autofree char *own =
          g_strconcat (root->path, root->is_archive ? ".info/" : "/info/", name, NULL);
      g_autofree char *linked = weft_info_find_linked (root, name);

      if (linked != NULL && !g_file_test (own, G_FILE_TEST_EXISTS))
        add_path (paths, g_steal_pointer (&linked));
      add_path (paths, g_steal_pointer (&own));
      add_path (paths, g_build_filename (root->folder, "info", name, NULL));
    }
  for (guint i = 0; i < trace->sources->len; i++)
    if (weft_trace_source (trace, i)->folders->len > 0)
      add_folders_above (paths, trace, g_ptr_array_index (weft_trace_source (trace, i)->folders, 0),
                         name);
  g_ptr_array_add (paths, NULL);
  return (GStrv) g_ptr_array_free (paths, FALSE);
}
