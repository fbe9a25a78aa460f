#include "core/bookmarks/weft-bookmark-layers.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/weft-cache-dir.h"
#include "core/trace/weft-info.h"

/* As in SESSION/archives/CHUNK/ust/uid/0/64-bit. */
#define MAX_SESSION_DEPTH 6
/* The way from an LTTng session's folder to one of its traces. */
#define SESSION_PATTERN                                                                            \
  "^/(archives/[^/]+/|[^/]+-[0-9]{8}-[0-9]{6}-[0-9]+/|snapshot[^/]*/)?(kernel|ust(/.*)?)$"

/* A folder that the user may once have opened, and whose bookmarks concern this trace. */
typedef struct
{
  char *path;
  const WeftSource *source;
  gboolean is_distant;
} Folder;

typedef struct
{
  const WeftTrace *trace;
  const WeftRoot *root;
  gboolean is_private;
  Folder home;
  const char *a_trace; /* the folder of one source within the root; or NULL */
  GArray *others;      /* Folder */
  GArray *layers;
} Finder;

static void
folder_clear (gpointer data)
{
  g_free (((Folder *) data)->path);
}

static void
layer_clear (gpointer data)
{
  WeftBookmarkLayer *layer = data;

  g_free (layer->path);
  g_free (layer->name);
}

static gboolean
is_within (const char *path, const char *folder)
{
  gsize length = strlen (folder);

  return strncmp (path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

static char *
resolve (const char *path)
{
  char *real = realpath (path, NULL);

  return real != NULL ? real : g_strdup (path);
}

/* Of several sources, the one that the user moved least stands for their folder. */
static void
offer_source (Folder *folder, const WeftSource *source)
{
  if (folder->source == NULL || ABS (source->map.offset_ns) < ABS (folder->source->map.offset_ns))
    folder->source = source;
}

static void
add_inner_folders (Finder *self,
                   const WeftSource *source,
                   const char *trace_folder,
                   GHashTable *seen)
{
  g_autofree char *path = g_strdup (trace_folder);

  for (; strlen (path) > strlen (self->root->folder); *strrchr (path, '/') = '\0')
    {
      guint number = GPOINTER_TO_UINT (g_hash_table_lookup (seen, path));

      if (number == 0)
        {
          Folder folder = { g_strdup (path) };

          g_array_append_val (self->others, folder);
          number = self->others->len;
          g_hash_table_insert (seen, folder.path, GUINT_TO_POINTER (number));
        }
      offer_source (&g_array_index (self->others, Folder, number - 1), source);
    }
}

static void
find_inner_folders (Finder *self)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < self->trace->sources->len; i++)
    {
      const WeftSource *source = weft_trace_source (self->trace, i);

      for (guint j = 0; j < source->folders->len; j++)
        {
          const char *folder = g_ptr_array_index (source->folders, j);

          if (!is_within (folder, self->root->folder))
            continue;
          self->a_trace = folder;
          offer_source (&self->home, source);
          add_inner_folders (self, source, folder, seen);
        }
    }
}

static void
find_outer_folders (Finder *self)
{
  g_autofree char *path = resolve (self->root->folder);
  g_autofree char *trace = g_strconcat (path, self->a_trace + strlen (self->root->folder), NULL);
  guint first = self->others->len, n_in_session = 0;

  for (guint depth = 1; depth <= MAX_SESSION_DEPTH && strrchr (path, '/') > path; depth++)
    {
      *strrchr (path, '/') = '\0';
      g_array_append_val (self->others, ((Folder){ g_strdup (path), self->home.source }));
      if (g_regex_match_simple (SESSION_PATTERN, trace + strlen (path), G_REGEX_RAW, 0))
        n_in_session = depth;
    }
  for (guint i = first + n_in_session; i < self->others->len; i++)
    g_array_index (self->others, Folder, i).is_distant = TRUE;

  /* Without a wall clock, nothing tells which of its traces a distant folder's bookmark is about.
   */
  if (!self->trace->has_wall_clock)
    g_array_set_size (self->others, first + n_in_session);
}

/* Takes `path`. */
static WeftBookmarkLayer *
add_layer (Finder *self, const Folder *folder, char *path)
{
  WeftBookmarkLayer layer = { path, g_filename_display_name (path), folder->source,
                              .is_home = folder == &self->home, .is_distant = folder->is_distant };

  g_array_append_val (self->layers, layer);
  return &g_array_index (self->layers, WeftBookmarkLayer, self->layers->len - 1);
}

static void
add_beside (Finder *self, const Folder *folder)
{
  const char *info = g_file_test (folder->path, G_FILE_TEST_IS_REGULAR) ? ".info" : "/info";
  WeftBookmarkLayer *layer =
      add_layer (self, folder, g_strconcat (folder->path, info, "/bookmarks.xml", NULL));

  layer->is_frozen = self->is_private || self->root->is_archive;
  if (self->root->is_archive)
    {
      g_autofree char *name =
          g_strconcat (self->root->path, layer->path + strlen (self->root->folder), NULL);

      g_free (layer->name);
      layer->name = g_filename_display_name (name);
    }
}

/* A private trace is known by its name alone: the demo is the same wherever it is installed. */
static void
add_fallback (Finder *self, const Folder *folder, const char *opened)
{
  g_autofree char *real = resolve (opened);
  g_autofree char *base = g_path_get_basename (real);
  g_autofree char *digest =
      g_compute_checksum_for_string (G_CHECKSUM_SHA256, self->is_private ? base : real, -1);
  g_autofree char *name = g_strdup_printf (
      "%.64s-%.16s", g_strcanon (base, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-", '_'), digest);

  add_layer (
      self, folder,
      g_build_filename (g_get_user_data_dir (), "weft", "bookmarks", name, "bookmarks.xml", NULL))
      ->is_fallback = TRUE;
}

static void
add_layers (Finder *self)
{
  const WeftRoot *root = self->root;
  gboolean is_folder = !root->is_archive && !self->is_private;

  find_inner_folders (self);
  if (is_folder && self->a_trace != NULL)
    find_outer_folders (self);

  for (guint i = 0; i < self->others->len; i++)
    add_beside (self, &g_array_index (self->others, Folder, i));
  if (!root->is_archive || strcmp (root->folder, root->path) != 0)
    add_beside (self, &self->home);
  if (root->is_archive && !self->is_private)
    {
      char *linked = weft_info_find_linked (root, "bookmarks.xml");

      if (linked != NULL)
        add_layer (self, &self->home, linked);
      add_layer (self, &self->home, g_strconcat (root->path, ".info/bookmarks.xml", NULL));
    }

  for (guint i = 0; is_folder && i < self->others->len; i++)
    {
      const Folder *folder = &g_array_index (self->others, Folder, i);

      add_fallback (self, folder, folder->path);
    }
  add_fallback (self, &self->home, root->path);
}

GArray *
weft_bookmark_layers_find (const WeftTrace *trace, WeftBookmarksFlags flags)
{

  GArray *layers = g_array_new (FALSE, FALSE, sizeof (WeftBookmarkLayer));

  g_array_set_clear_func (layers, layer_clear);
  for (guint i = 0; i < trace->roots->len; i++)
    {
      const WeftRoot *root = g_ptr_array_index (trace->roots, i);
      g_autoptr (GArray) others = g_array_new (FALSE, FALSE, sizeof (Folder));
      Finder finder = { trace, root, .home.path = root->folder, .others = others,
                        .layers = layers };

      /* What lies in the cache, as a live trace does, will be dropped. */
      finder.is_private =
          (flags & WEFT_BOOKMARKS_PRIVATE) != 0 || weft_cache_dir_contains (root->path);
      g_array_set_clear_func (others, folder_clear);
      add_layers (&finder);
    }
  return layers;
}

static void
move_within (GArray *layers, const char *from, const char *to)
{
  for (guint i = 0; i < layers->len; i++)
    {
      WeftBookmarkLayer *layer = &g_array_index (layers, WeftBookmarkLayer, i);
      char *path;

      if (layer->is_fallback || !is_within (layer->path, from))
        continue;
      path = g_strconcat (to, layer->path + strlen (from), NULL);
      layer_clear (layer);
      layer->path = path;
      layer->name = g_filename_display_name (path);
    }
}

void
weft_bookmark_layers_move (GArray *layers, const char *from, const char *to)
{
  g_autofree char *old_info = g_strconcat (from, ".info", NULL);
  g_autofree char *new_info = g_strconcat (to, ".info", NULL);
  g_autofree char *old_parent = g_path_get_dirname (from);
  g_autofree char *new_parent = g_path_get_dirname (to);

  move_within (layers, from, to);
  if (!g_file_test (old_info, G_FILE_TEST_EXISTS))
    move_within (layers, old_info, new_info);
  if (!g_file_test (old_parent, G_FILE_TEST_EXISTS))
    weft_bookmark_layers_move (layers, old_parent, new_parent);
}
