/* A cut is made in a hidden folder beside its place, and moved there when it is whole. */
#include "core/share/weft-cut.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>

#include "core/base/weft-cache-dir.h"
#include "core/base/weft-error.h"
#include "core/bookmarks/weft-location.h"
#include "core/formats/open/weft-open.h"
#include "core/rules/weft-rules.h"
#include "core/share/weft-ctf-writer.h"
#include "core/share/weft-cut-files.h"
#include "core/share/weft-look-back.h"
#include "core/trace/weft-info.h"

gboolean
weft_cut_needs_index (WeftIndex *index, const WeftCutOptions *options)
{
  g_return_val_if_fail (index != NULL, FALSE);
  g_return_val_if_fail (options != NULL, FALSE);

  return options->filter != NULL
         && (weft_filter_needs_index (options->filter) || weft_inspector_needs_index (index));
}

gboolean
weft_cut_is_archive (const char *path)
{
  g_return_val_if_fail (path != NULL, FALSE);

  return weft_cut_get_archive_extension (path) != NULL;
}

/* Each trace is in a folder of its name, and so keeps that. */
static char *
make_folder (const char *top, const WeftSource *source, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (source->name, "/", -1);
  g_autoptr (GString) path = g_string_new (top);

  for (char **part = parts; *part != NULL; part++)
    {
      g_autoptr (GHashTable) taken = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

      g_string_append_printf (path, "/%s", weft_cut_take_name (taken, *part));
    }
  while (g_file_test (path->str, G_FILE_TEST_EXISTS))
    g_string_append_c (path, '_');
  if (g_mkdir_with_parents (path->str, 0777) == 0)
    return g_strdup (path->str);
  weft_cut_fail (error, errno);
  return NULL;
}

static gboolean
write_traces (WeftCtfWriting *writing, const char *top, GPtrArray *folders, GError **error)
{
  for (guint i = 0; i < writing->trace->sources->len; i++)
    {
      const WeftSource *source = weft_trace_source (writing->trace, i);
      char *folder = make_folder (top, source, error);

      g_ptr_array_add (folders, folder);
      if (folder == NULL || !weft_ctf_write (writing, source, folder, error))
        return FALSE;
    }
  if (writing->n_events == 0)
    g_set_error (error, WEFT_ERROR, WEFT_ERROR_NOT_FOUND,
                 writing->filter != NULL ? _ ("no event in the range matches the filter")
                                         : _ ("the range has no events"));
  return writing->n_events > 0;
}

/* The identity that a source has in the cut; or 0. */
static guint64
find_identity (const WeftTrace *cut, const GPtrArray *folders, const WeftSource *original)
{
  for (guint i = 0; original != NULL && i < cut->sources->len; i++)
    if (g_str_equal (weft_trace_source (cut, i)->folders->pdata[0],
                     folders->pdata[original->index]))
      return weft_trace_source (cut, i)->identity;
  return 0;
}

static gboolean
write_bookmarks (const WeftCtfWriting *writing,
                 const WeftTrace *cut,
                 const GPtrArray *folders,
                 const WeftBookmarkList *list,
                 const char *info,
                 guint *count,
                 GError **error)
{
  g_autoptr (GString) text = g_string_new ("<bookmarks>\n");
  /* Without a clock, a position counts events from the first that is left. */
  WeftClockMap map = { writing->trace->has_time ? 0 : -writing->range.begin };

  if (list == NULL || (!writing->trace->has_time && writing->filter != NULL))
    return TRUE;

  for (guint i = 0; i < list->length; i++)
    {
      g_autoptr (WeftXml) location = weft_xml_new (WEFT_XML_ELEMENT, "location");
      g_autofree char *id = g_strdup_printf ("%016" G_GINT64_MODIFIER "x", list->items[i].id);
      WeftBookmark bookmark = list->items[i];

      if (!weft_range_overlaps (bookmark.range, writing->range))
        continue;
      bookmark.range = weft_clock_map_range (&map, bookmark.range);
      bookmark.source =
          find_identity (cut, folders, weft_trace_find_source (writing->trace, bookmark.source));
      weft_location_write (location, cut, NULL, NULL, &bookmark);
      weft_xml_set (location, "weft_id", id);
      weft_xml_write (location, g_string_append (text, "  "));
      g_string_append_c (text, '\n');
      ++*count;
    }
  return *count == 0
         || weft_cut_put_file (info, "bookmarks.xml", g_string_append (text, "</bookmarks>\n")->str,
                               error);
}

/* From the file, which may have changed since the trace was opened. */
static gboolean
write_rules (const WeftCtfWriting *writing, const char *info, GError **error)
{
  const WeftRules *in_use = weft_index_get_rules (writing->index);
  g_autoptr (WeftRules) rules = NULL;

  weft_rules_load (writing->trace, in_use != NULL ? in_use->chosen_path : NULL, &rules, NULL);
  return rules == NULL || weft_cut_put_file (info, WEFT_RULES_FILE_NAME, rules->text, error);
}

/* A folder that the user has named may be a whole system's, and stays behind. */
static gboolean
copy_symbols (const WeftCtfWriting *writing, const char *info, GError **error)
{
  g_auto (GStrv) named = weft_index_dup_symbol_paths (writing->index);
  g_auto (GStrv) beside = weft_info_list_paths (writing->trace, "symbols");
  g_autofree char *folder = g_build_filename (info, "symbols", NULL);

  for (char **path = named; *path != NULL; path++)
    {
      g_autofree char *name = g_path_get_basename (*path);
      g_autofree char *copy = g_build_filename (folder, name, NULL);

      if (g_file_test (*path, G_FILE_TEST_IS_REGULAR) && !weft_cut_copy (*path, copy, error))
        return FALSE;
    }
  for (char **path = beside; *path != NULL; path++)
    if (!g_file_test (*path, G_FILE_TEST_IS_SYMLINK) && g_file_test (*path, G_FILE_TEST_IS_DIR)
        && !weft_cut_copy (*path, folder, error))
      return FALSE;
  return TRUE;
}

static gboolean
write_folder (WeftIndex *index,
              const WeftCutOptions *options,
              const char *top,
              WeftCutResult *result,
              WeftProgress *progress,
              GError **error)
{
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);
  g_autofree char *uuid = g_uuid_string_random ();
  g_autofree char *info = g_build_filename (top, "info", NULL);
  g_autoptr (GPtrArray) folders = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (WeftTrace) cut = NULL;
  g_autoptr (GPtrArray) openings = NULL;
  WeftRange range = weft_range_intersect (options->range, trace->range);
  WeftCtfWriting writing = { index,
                             trace,
                             range,
                             options->filter,
                             uuid,
                             progress,
                             options->diagnostics,
                             weft_trace_estimate_bytes (trace, range) };

  writing.openings = openings =
      weft_look_back (index, range.begin, !weft_ctf_drops_states (&writing), progress, error);
  if (openings == NULL || !write_traces (&writing, top, folders, error)
      || (cut = weft_trace_open ((const char *const[]){ top, NULL }, NULL,
                                 weft_progress_get_cancellable (progress), error))
             == NULL)
    return FALSE;
  result->n_events = writing.n_events;
  result->lacks_states = writing.lacks_states;
  return write_bookmarks (&writing, cut, folders, options->bookmarks, info, &result->n_bookmarks,
                          error)
         && write_rules (&writing, info, error) && copy_symbols (&writing, info, error);
}

static gboolean
check_place (WeftIndex *index, const char *path, GError **error)
{
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);
  g_autoptr (GDir) dir = g_dir_open (path, 0, NULL);
  g_autofree char *real = g_strconcat (path, G_DIR_SEPARATOR_S, NULL);
  const char *cause = NULL;

  if (g_file_test (path, G_FILE_TEST_EXISTS)
      && (weft_cut_is_archive (path) ? !g_file_test (path, G_FILE_TEST_IS_REGULAR)
                                     : dir == NULL || g_dir_read_name (dir) != NULL))
    cause = _ ("it exists already");
  for (guint i = 0; i < trace->roots->len; i++)
    {
      g_autofree char *root = realpath (((WeftRoot *) trace->roots->pdata[i])->path, NULL);

      if (root != NULL && g_str_has_prefix (real, root) && real[strlen (root)] == G_DIR_SEPARATOR)
        cause = _ ("it would replace the trace, or become a part of it");
    }
  if (cause != NULL)
    g_set_error_literal (error, WEFT_ERROR, WEFT_ERROR_WRITE, cause);
  return cause == NULL;
}

static gboolean
write_beside (WeftIndex *index,
              const WeftCutOptions *options,
              const char *path,
              WeftCutResult *result,
              WeftProgress *progress,
              GError **error)
{
  const char *extension = weft_cut_get_archive_extension (path);
  gboolean packs = extension != NULL, written;
  g_autofree char *parent = g_path_get_dirname (path);
  g_autofree char *name = g_path_get_basename (path);
  g_autofree char *title =
      g_strndup (name, MAX (strlen (name) - (packs ? strlen (extension) : 0), 2));
  g_autofree char *scratch = g_build_filename (parent, ".weft-cut-XXXXXX", NULL);
  g_autofree char *top = NULL;
  g_autofree char *made = NULL;
  struct stat earlier;

  if (g_mkdtemp (scratch) == NULL)
    return weft_cut_fail (error, errno);

  made = g_build_filename (scratch, name, NULL);
  top = g_build_filename (scratch, title, NULL);
  written = write_folder (index, options, top, result, progress, error)
            && (!packs || weft_cut_pack (scratch, title, made, progress, error))
            && weft_progress_check (progress, error)
            && (stat (path, &earlier) != 0 || chmod (made, earlier.st_mode & 0777) == 0
                || weft_cut_fail (error, errno))
            && (g_rename (made, path) == 0 || weft_cut_fail (error, errno));
  weft_remove_tree (scratch);
  return written;
}

/* Links are followed, also before "..", which text alone would drop. */
static char *
resolve (const char *path)
{
  g_autofree char *trimmed = g_build_filename (path, ".", NULL);
  g_autofree char *whole = g_path_get_dirname (trimmed);
  g_autofree char *parent = g_path_get_dirname (whole);
  g_autofree char *name = g_path_get_basename (whole);
  g_autofree char *real_parent = realpath (parent, NULL);
  char *real = realpath (path, NULL);

  return real != NULL ? real : g_build_filename (real_parent ?: parent, name, NULL);
}

gboolean
weft_cut_write (WeftIndex *index,
                const WeftCutOptions *options,
                const char *path,
                WeftCutResult *result,
                WeftProgress *progress,
                GError **error)
{
  g_return_val_if_fail (index != NULL, FALSE);
  g_return_val_if_fail (options != NULL, FALSE);
  g_return_val_if_fail (path != NULL, FALSE);
  g_return_val_if_fail (result != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  g_autofree char *absolute = resolve (path);
  g_autofree char *name = g_filename_display_name (path);

  *result = (WeftCutResult){ 0 };
  if (check_place (index, absolute, error)
      && write_beside (index, options, absolute, result, progress, error))
    return TRUE;
  g_prefix_error (error, _ ("Cannot write %s: "), name);
  return FALSE;
}
