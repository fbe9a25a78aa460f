#include "core/formats/open/weft-arrange.h"
#include "core/formats/open/weft-discover.h"

static const WeftRoot *
find_root (const WeftTrace *trace, const char *folder, const char **relative)
{
  for (guint i = 0; i < trace->roots->len; i++)
    if ((*relative = weft_root_get_relative (g_ptr_array_index (trace->roots, i), folder)) != NULL)
      return g_ptr_array_index (trace->roots, i);
  *relative = "";
  return g_ptr_array_index (trace->roots, 0);
}

/* The last components that `path` shares with `other`, or NULL. */
static const char *
shared_tail (const char *path, const char *other)
{
  const char *tail = path;

  while (tail != NULL
         && !(g_str_has_suffix (other, tail)
              && (other + strlen (other) - strlen (tail))[-1] == G_DIR_SEPARATOR))
    if ((tail = strchr (tail, G_DIR_SEPARATOR)) != NULL)
      tail++;
  return tail;
}

/* Rotation chunks differ in their upper folders, so the name is what they all end in. */
static char *
name_source (const WeftTrace *trace, const WeftSource *source)
{
  const char *name;
  const WeftRoot *root = find_root (trace, g_ptr_array_index (source->folders, 0), &name);

  for (guint i = 1; i < source->folders->len && *name != '\0'; i++)
    {
      const char *tail = shared_tail (name, g_ptr_array_index (source->folders, i));

      name = tail != NULL ? tail : "";
    }
  if (*name != '\0')
    return g_filename_display_name (name);

  /* The folder inside an archive keeps the name that it had outside. */
  if (root->is_archive && root->has_own_folder)
    return g_filename_display_basename (root->folder);
  return weft_root_get_title (root);
}

static char *
qualify_name (const WeftTrace *trace, const WeftSource *source)
{
  const char *relative;
  const WeftRoot *root = find_root (trace, g_ptr_array_index (source->folders, 0), &relative);
  g_autofree char *parent = g_path_get_dirname (root->path);
  g_autofree char *outer = *relative != '\0' || root->is_archive
                               ? weft_root_get_title (root)
                               : g_filename_display_basename (parent);

  return g_strdup_printf ("%s/%s", outer, source->name);
}

static void
set_name (WeftSource *source, char *name)
{
  g_free (source->name);
  source->name = name;
}

static void
make_names_unique (WeftTrace *trace)
{
  g_autoptr (GHashTable) uses = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) taken = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < trace->sources->len; i++)
    {
      const char *name = weft_trace_source (trace, i)->name;

      g_hash_table_insert (uses, g_strdup (name),
                           GINT_TO_POINTER (g_hash_table_contains (uses, name)));
    }
  for (guint i = 0; i < trace->sources->len; i++)
    {
      WeftSource *source = g_ptr_array_index (trace->sources, i);

      if (trace->roots->len > 1 && g_hash_table_lookup (uses, source->name))
        set_name (source, qualify_name (trace, source));
      while (g_hash_table_contains (taken, source->name))
        set_name (source, g_strdup_printf ("%s#%u", source->name, i + 1));
      g_hash_table_add (taken, source->name);
    }
}

void
weft_arrange_names (WeftTrace *trace, const WeftTrace *previous)
{
  g_autofree char *first = weft_root_get_title (g_ptr_array_index (trace->roots, 0));

  trace->title = trace->roots->len > 1 ? g_strdup_printf ("%s +%u", first, trace->roots->len - 1)
                                       : g_steal_pointer (&first);
  for (guint i = 0; i < trace->sources->len; i++)
    {
      WeftSource *source = g_ptr_array_index (trace->sources, i);

      source->name = previous != NULL && i < previous->sources->len
                         ? g_strdup (weft_trace_source (previous, i)->name)
                         : name_source (trace, source);
      source->first_event_type = trace->n_event_types;
      trace->n_event_types += source->schema->event_classes->len;
    }
  make_names_unique (trace);
}
