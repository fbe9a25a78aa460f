#include "core/trace/weft-info.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <stdlib.h>

#include "core/base/weft-cache-dir.h"
#include "core/base/weft-error.h"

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

static char *
get_private_path (const WeftRoot *root, const char *name)
{
  g_autofree char *real = realpath (root->path, NULL);
  g_autofree char *digest =
      g_compute_checksum_for_string (G_CHECKSUM_SHA1, real != NULL ? real : root->path, -1);

  return g_build_filename (g_get_user_data_dir (), "weft", "info", digest, name, NULL);
}

GStrv
weft_info_list_paths (const WeftTrace *trace, const char *name)
{
  GPtrArray *paths = g_ptr_array_new ();

  g_return_val_if_fail (trace != NULL, NULL);

  for (guint i = 0; i < trace->roots->len; i++)
    {
      const WeftRoot *root = g_ptr_array_index (trace->roots, i);
      g_autofree char *private = get_private_path (root, name);
      g_autofree char *own =
          g_strconcat (root->path, root->is_archive ? ".info/" : "/info/", name, NULL);
      g_autofree char *linked = weft_info_find_linked (root, name);

      if (g_file_test (private, G_FILE_TEST_EXISTS))
        add_path (paths, g_steal_pointer (&private));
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

static gboolean
is_writable_folder (const char *folder)
{
  GStatBuf status;

  return g_stat (folder, &status) == 0 && S_ISDIR (status.st_mode) && (status.st_mode & 0222) != 0
         && g_access (folder, W_OK | X_OK) == 0;
}

gboolean
weft_info_is_writable (const char *path)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *parent = g_path_get_dirname (folder);
  GStatBuf status;

  /* The superuser may write anywhere, but is still told that a place is meant to stay as it is. */
  if (g_stat (path, &status) == 0 && S_ISREG (status.st_mode) && (status.st_mode & 0222) == 0)
    return FALSE;
  return is_writable_folder (g_lstat (folder, &status) != 0 && errno == ENOENT ? parent : folder);
}

char *
weft_info_choose_path (const WeftTrace *trace, const char *name, gboolean is_private)
{
  g_return_val_if_fail (trace != NULL, NULL);

  const WeftRoot *root = g_ptr_array_index (trace->roots, 0);
  g_auto (GStrv) paths = weft_info_list_paths (trace, name);

  return !is_private && !weft_cache_dir_contains (root->path) && weft_info_is_writable (paths[0])
             ? g_strdup (paths[0])
             : get_private_path (root, name);
}

gboolean
weft_info_write (const char *path, const char *text, GError **error)
{
  g_return_val_if_fail (path != NULL, FALSE);
  g_return_val_if_fail (text != NULL, FALSE);

  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *name = g_filename_display_name (path);

  if (g_mkdir_with_parents (folder, 0777) != 0)
    {
      g_set_error (error, WEFT_ERROR, WEFT_ERROR_WRITE, _ ("Cannot write %s: %s"), name,
                   g_strerror (errno));
      return FALSE;
    }
  return g_file_set_contents (path, text, -1, error);
}
