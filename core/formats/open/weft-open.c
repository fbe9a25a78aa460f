#include "core/formats/open/weft-open.h"

#include <glib/gi18n-lib.h>

#include "core/base/weft-error.h"
#include "core/base/weft-limits.h"
#include "core/formats/ctf/weft-ctf.h"
#include "core/formats/ftrace/weft-ftrace.h"
#include "core/formats/legacy/weft-legacy.h"
#include "core/formats/open/weft-archive.h"
#include "core/formats/open/weft-arrange.h"
#include "core/formats/open/weft-discover.h"
#include "core/formats/perf/weft-perf.h"
#include "core/schema/weft-cut-env.h"

const WeftFormat *const weft_formats[] = {
  &weft_ctf_draft_format, /* first: it also has a file named "metadata" */
  &weft_ctf_format,
  &weft_ltt2003_format,
  &weft_lttng0_format,
  &weft_dat_format,
  &weft_perf_format,
  &weft_ftrace_text_format,
  NULL,
};

static void
report_archive_damage (WeftLoader *loader, const WeftRoot *root, const char *name)
{
  g_autofree char *folder =
      root->has_own_folder ? g_path_get_dirname (root->folder) : g_strdup (root->folder);
  g_autofree char *damage = weft_archive_get_damage (folder);

  if (damage != NULL)
    weft_diagnostics_add (loader->diagnostics, WEFT_DIAGNOSTIC_UNREADABLE, WEFT_PLACE (name, -1), 0,
                          _ ("the archive is cut short or damaged, so files may be missing (%s)"),
                          damage);
}

static gboolean
add_root (WeftLoader *loader, WeftDiscovery *discovery, const char *path, GError **error)
{
  WeftRoot *root = weft_root_open (path, loader->options->no_cache, loader->cancellable, error);
  g_autofree char *name = g_filename_display_name (path);

  if (root == NULL)
    return FALSE;

  g_ptr_array_add (loader->trace->roots, root);
  if (root->is_archive)
    report_archive_damage (loader, root, name);
  if (weft_discovery_search (discovery, root->folder))
    return TRUE;
  if (g_cancellable_set_error_if_cancelled (loader->cancellable, error))
    return FALSE;

  if (discovery->hint != NULL || discovery->first_failure != NULL)
    g_set_error (error, WEFT_ERROR, WEFT_ERROR_NOT_FOUND, _ ("No trace found in %s: %s"), name,
                 discovery->hint != NULL ? discovery->hint : discovery->first_failure->message);
  else
    g_set_error (
        error, WEFT_ERROR, WEFT_ERROR_NOT_FOUND,
        _ ("No trace found in %s: there is no “metadata” file in it or below it, and no file "
           "from ftrace or perf"),
        name);
  return FALSE;
}

static void
read_names_of_cut (WeftSource *source)
{
  g_auto (GStrv) lines =
      g_strsplit (weft_schema_get_env (source->schema, WEFT_ENV_NAMES) ?: "", "\n", -1);

  for (char **line = lines; *line != NULL; line++)
    {
      char *name;
      int tid = (int) g_ascii_strtoll (*line, &name, 10);

      if (source->thread_names == NULL)
        source->thread_names = g_hash_table_new_full (NULL, NULL, NULL, g_free);
      if (*name == ' ')
        g_hash_table_replace (source->thread_names, GINT_TO_POINTER (tid), g_strdup (name + 1));
    }
}

static gboolean
load_all (WeftLoader *loader, const char *const *paths, GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_auto (WeftDiscovery) discovery;

  weft_discovery_init (&discovery, loader->cancellable);
  for (guint i = 0; paths[i] != NULL; i++)
    if (!add_root (loader, &discovery, paths[i], error))
      return FALSE;

  for (guint i = 0; weft_formats[i] != NULL; i++)
    {
      GPtrArray *folders = g_ptr_array_index (discovery.folders, i);

      if (folders->len > 0)
        weft_formats[i]->load (loader, folders);
    }

  for (guint i = 0; i < loader->trace->sources->len; i++)
    read_names_of_cut (g_ptr_array_index (loader->trace->sources, i));

  failure = g_steal_pointer (&loader->first_failure);
  if (g_cancellable_set_error_if_cancelled (loader->cancellable, error))
    return FALSE;
  if (loader->trace->streams->len > WEFT_MAX_STREAMS)
    {
      g_set_error (error, WEFT_ERROR, WEFT_ERROR_LIMIT,
                   _ ("%s has more than the limit of %d streams"), paths[0], WEFT_MAX_STREAMS);
      return FALSE;
    }
  if (loader->trace->sources->len > 0)
    return TRUE;

  if (failure != NULL)
    g_propagate_error (error, g_steal_pointer (&failure));
  else
    g_set_error (error, WEFT_ERROR, WEFT_ERROR_NOT_FOUND, _ ("No trace in %s can be read"),
                 paths[0]);
  return FALSE;
}

/* What has been removed, or cannot be read just now, stays as it was. */
static gboolean
load_successor (WeftLoader *loader, const char *const *paths, GError **error)
{
  const WeftTrace *previous = loader->options->previous;
  g_autoptr (GError) failure = NULL;

  if (!load_all (loader, paths, &failure)
      && (failure->domain != WEFT_ERROR || failure->code == WEFT_ERROR_LIMIT))
    {
      g_propagate_error (error, g_steal_pointer (&failure));
      return FALSE;
    }
  if (failure != NULL)
    weft_diagnostics_add (loader->diagnostics, WEFT_DIAGNOSTIC_UNREADABLE,
                          WEFT_PLACE (previous->title, -1), 0, "%s", failure->message);
  for (guint i = loader->trace->roots->len; i < previous->roots->len; i++)
    {
      const WeftRoot *old = g_ptr_array_index (previous->roots, i);
      WeftRoot root = { g_strdup (old->path), g_strdup (old->folder), old->is_archive,
                        old->has_own_folder, .hold_fd = -1 };

      g_ptr_array_add (loader->trace->roots, g_memdup2 (&root, sizeof root));
    }
  return weft_arrange_succession (loader->trace, previous, error);
}

WeftTrace *
weft_trace_open (const char *const *paths,
                 const WeftOpenOptions *options,
                 GCancellable *cancellable,
                 GError **error)
{
  static const WeftOpenOptions defaults;
  g_autoptr (WeftTrace) trace = weft_trace_new ();
  WeftLoader loader = { options != NULL ? options : &defaults, cancellable, trace->diagnostics,
                        trace, NULL };
  g_autoptr (GArray) offsets = NULL;
  WeftOpenOptions shifting = *loader.options;

  g_return_val_if_fail (paths != NULL && paths[0] != NULL, NULL);

  if (loader.options->previous != NULL ? !load_successor (&loader, paths, error)
                                       : !load_all (&loader, paths, error))
    return NULL;

  weft_arrange_names (trace, loader.options->previous);
  offsets = weft_arrange_offsets (trace, loader.options);
  shifting.offsets = (const WeftOffset *) (gpointer) offsets->data;
  shifting.n_offsets = offsets->len;
  if (!weft_arrange_times (trace, &shifting, error))
    return NULL;
  weft_arrange_machines (trace);
  return g_steal_pointer (&trace);
}
