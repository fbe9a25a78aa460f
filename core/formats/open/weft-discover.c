#include "core/formats/open/weft-discover.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>

#include "core/base/weft-error.h"
#include "core/formats/open/weft-archive.h"
#include "core/formats/open/weft-foreign.h"

/* As in `index/chan_0.idx`. */
#define MAX_FILE_DEPTH 2
/* Enough for the lines that a bug report has before a pasted trace. */
#define HEAD_BYTES 32768

/* An index into weft_formats[], or -1. */
static int
probe_formats (const char *folder)
{
  for (int i = 0; weft_formats[i] != NULL; i++)
    if (weft_formats[i]->probe != NULL && weft_formats[i]->probe (folder))
      return i;
  return -1;
}

/* The first bytes of a regular file; none of anything else. */
static GString *
read_head (const char *path)
{
  g_autoptr (WeftFile) file = weft_file_new (path, "", NULL);
  GString *head = g_string_sized_new (HEAD_BYTES);

  return g_string_set_size (head,
                            file != NULL ? weft_file_read (file, 0, head->str, HEAD_BYTES) : 0);
}

static int
probe_file_formats (const char *path)
{
  g_autoptr (GString) head = read_head (path);

  for (int i = 0; weft_formats[i] != NULL; i++)
    if (weft_formats[i]->probe_file != NULL && weft_formats[i]->probe_file (head->str, head->len))
      return i;
  return -1;
}

/* Why the file is not opened, if it is a trace or may hold one; else NULL. */
static char *
explain_file (const char *path)
{
  g_autoptr (GString) head = read_head (path);
  g_autofree char *name = g_filename_display_name (path);
  const char *kind = weft_foreign_recognize (head->str, head->len);

  if (kind != NULL)
    return g_strdup_printf (
        _ ("%s is a %s trace, which Weft does not read; ui.perfetto.dev opens it"), name, kind);
  if (weft_archive_probe (path))
    return g_strdup_printf (_ ("%s is an archive; open that itself"), name);
  return NULL;
}

static char *
find_enclosing_trace (const char *file)
{
  g_autofree char *folder = g_path_get_dirname (file);

  for (guint depth = 0; depth < MAX_FILE_DEPTH; depth++)
    {
      char *parent;

      if (probe_formats (folder) >= 0)
        return g_steal_pointer (&folder);
      parent = g_path_get_dirname (folder);
      g_free (folder);
      folder = parent;
    }
  return NULL;
}

/* An archive of a folder stands for that folder. */
static char *
enter_only_child (const char *folder)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  g_autofree char *child = NULL;
  const char *name;

  while (dir != NULL && (name = g_dir_read_name (dir)) != NULL)
    {
      if (name[0] == '.' || strcmp (name, "__MACOSX") == 0)
        continue;
      if (child != NULL)
        return g_strdup (folder);
      child = g_build_filename (folder, name, NULL);
    }
  return child != NULL && g_file_test (child, G_FILE_TEST_IS_DIR) ? g_steal_pointer (&child)
                                                                  : g_strdup (folder);
}

static gboolean
unpack_root (WeftRoot *root,
             const char *path,
             gboolean no_cache,
             GCancellable *cancellable,
             GError **error)
{
  g_autofree char *folder =
      weft_archive_unpack (path, no_cache, &root->hold_fd, cancellable, error);

  if (folder == NULL)
    return FALSE;

  root->is_archive = TRUE;
  root->path = g_strdup (path);
  root->folder = enter_only_child (folder);
  root->has_own_folder = strcmp (root->folder, folder) != 0;
  if (no_cache || root->hold_fd < 0)
    root->temporary_folder = g_steal_pointer (&folder);
  return TRUE;
}

static char *
find_trace_of_file (const char *path)
{
  g_autofree char *target = realpath (path, NULL);
  char *folder = find_enclosing_trace (path);

  return folder == NULL && target != NULL ? find_enclosing_trace (target) : folder;
}

/* Keeps the user's own spelling, unless ".." after a link would make it lead elsewhere. */
static char *
make_absolute (const char *path)
{
  char *resolved = strstr (path, "..") != NULL ? realpath (path, NULL) : NULL;

  return resolved != NULL ? resolved : g_canonicalize_filename (path, NULL);
}

WeftRoot *
weft_root_open (const char *path, gboolean no_cache, GCancellable *cancellable, GError **error)
{
  g_autofree char *absolute = make_absolute (path);
  g_autofree char *name = g_filename_display_name (path);
  WeftRoot root = { .hold_fd = -1 };
  GStatBuf status;

  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  if (g_stat (path, &status) != 0)
    {
      g_set_error (error, WEFT_ERROR, WEFT_ERROR_NOT_FOUND, _ ("Cannot open %s: %s"), name,
                   g_strerror (errno));
      return NULL;
    }

  if (S_ISREG (status.st_mode) && weft_archive_probe (absolute))
    return unpack_root (&root, absolute, no_cache, cancellable, error)
               ? g_memdup2 (&root, sizeof root)
               : NULL;

  root.is_archive = probe_file_formats (absolute) >= 0;
  root.path = S_ISDIR (status.st_mode) || root.is_archive ? g_strdup (absolute)
                                                          : find_trace_of_file (absolute);
  if (root.path == NULL)
    {
      g_autofree char *reason = explain_file (path);

      if (reason != NULL)
        g_set_error_literal (error, WEFT_ERROR, WEFT_ERROR_UNSUPPORTED, reason);
      else
        g_set_error (error, WEFT_ERROR, WEFT_ERROR_NOT_FOUND,
                     _ ("%s is neither an archive nor part of a trace: it is not from ftrace or "
                        "perf, and there is no “metadata” file beside it"),
                     name);
      return NULL;
    }
  root.folder = g_strdup (root.path);
  return g_memdup2 (&root, sizeof root);
}

void
weft_discovery_init (WeftDiscovery *self, GCancellable *cancellable)
{
  *self = (WeftDiscovery){ .cancellable = cancellable };
  self->folders = g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref);
  self->visited = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; weft_formats[i] != NULL; i++)
    g_ptr_array_add (self->folders, g_ptr_array_new_with_free_func (g_free));
}

void
weft_discovery_clear (WeftDiscovery *self)
{
  g_ptr_array_unref (self->folders);
  g_hash_table_unref (self->visited);
  g_clear_error (&self->first_failure);
  g_free (self->hint);
}

static gboolean
visit (WeftDiscovery *self, const char *path)
{
  GStatBuf status;

  return g_stat (path, &status) == 0
         && g_hash_table_add (self->visited,
                              g_strdup_printf ("%" G_GUINT64_FORMAT ":%" G_GUINT64_FORMAT,
                                               (guint64) status.st_dev, (guint64) status.st_ino));
}

static int
compare_paths (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

/* A link that leads up would pull in the user's other traces. */
static gboolean
leads_above (const char *link, const char *top)
{
  g_autofree char *target = realpath (link, NULL);

  return target == NULL || strcmp (target, "/") == 0
         || (g_str_has_prefix (top, target) && top[strlen (target)] == G_DIR_SEPARATOR);
}

/* Links wait until last, so that a trace is known by its real place if it can be. */
static void
queue_children (WeftDiscovery *self,
                const char *folder,
                const char *top,
                GQueue *folders,
                GQueue *links)
{
  g_autoptr (GDir) dir =
      g_dir_open (folder, 0, self->first_failure == NULL ? &self->first_failure : NULL);
  g_autoptr (GPtrArray) children = g_ptr_array_new ();
  const char *name;

  while (dir != NULL && (name = g_dir_read_name (dir)) != NULL)
    {
      g_autofree char *child = g_build_filename (folder, name, NULL);

      if (g_file_test (child, G_FILE_TEST_IS_DIR))
        g_ptr_array_add (children, g_steal_pointer (&child));
    }
  g_ptr_array_sort (children, compare_paths);
  for (guint i = 0; i < children->len; i++)
    {
      char *child = g_ptr_array_index (children, i);

      if (!g_file_test (child, G_FILE_TEST_IS_SYMLINK))
        g_queue_push_tail (folders, child);
      else if (!leads_above (child, top))
        g_queue_push_tail (links, child);
      else
        g_free (child);
    }
}

static gboolean
add_file (WeftDiscovery *self, const char *path)
{
  int format = probe_file_formats (path);

  if (format >= 0 && visit (self, path))
    g_ptr_array_add (g_ptr_array_index (self->folders, format), g_strdup (path));
  return format >= 0;
}

/* perf and trace-cmd keep the recording before the latest as FILE.old. */
static gboolean
add_files (WeftDiscovery *self, const char *folder, gboolean is_top)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  gboolean found = FALSE;
  const char *name;

  while (dir != NULL && (name = g_dir_read_name (dir)) != NULL
         && !g_cancellable_is_cancelled (self->cancellable))
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);

      if (name[0] == '.' || g_str_has_suffix (name, ".old"))
        continue;
      if (add_file (self, path))
        found = TRUE;
      else if (is_top && self->hint == NULL)
        self->hint = explain_file (path);
    }
  return found;
}

gboolean
weft_discovery_search (WeftDiscovery *self, const char *folder)
{
  g_autofree char *top = realpath (folder, NULL);
  GQueue folders = G_QUEUE_INIT, links = G_QUEUE_INIT;
  gboolean found = FALSE;

  g_clear_pointer (&self->hint, g_free);
  if (g_file_test (folder, G_FILE_TEST_IS_DIR))
    g_queue_push_tail (&folders, g_strdup (folder));
  else
    found = add_file (self, folder);
  while (folders.length + links.length > 0)
    {
      g_autofree char *path = g_queue_pop_head (folders.length > 0 ? &folders : &links);
      int format;

      if (g_cancellable_is_cancelled (self->cancellable))
        continue;
      if (!visit (self, path))
        {
          found |= strcmp (path, folder) == 0;
          continue;
        }
      if ((format = probe_formats (path)) < 0 || !weft_formats[format]->owns_subfolders)
        queue_children (self, path, top != NULL ? top : folder, &folders, &links);
      if (format >= 0)
        {
          g_ptr_array_add (g_ptr_array_index (self->folders, format), g_steal_pointer (&path));
          found = TRUE;
        }
      else
        found |= add_files (self, path, strcmp (path, folder) == 0);
    }
  for (guint i = 0; i < self->folders->len; i++)
    g_ptr_array_sort (g_ptr_array_index (self->folders, i), compare_paths);
  return found;
}
