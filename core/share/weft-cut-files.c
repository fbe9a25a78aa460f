#include "core/share/weft-cut-files.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <sys/stat.h>

#include "core/base/weft-error.h"

#define MAX_NAME_BYTES 200
#define BLOCK_BYTES (256 * 1024)

typedef struct
{
  const char *extension;
  int format;
  int filter;
} Packing;

static const Packing packings[] = {
  { ".tar", ARCHIVE_FORMAT_TAR_PAX_RESTRICTED, ARCHIVE_FILTER_NONE },
  { ".tar.gz", ARCHIVE_FORMAT_TAR_PAX_RESTRICTED, ARCHIVE_FILTER_GZIP },
  { ".tgz", ARCHIVE_FORMAT_TAR_PAX_RESTRICTED, ARCHIVE_FILTER_GZIP },
  { ".tar.bz2", ARCHIVE_FORMAT_TAR_PAX_RESTRICTED, ARCHIVE_FILTER_BZIP2 },
  { ".tar.xz", ARCHIVE_FORMAT_TAR_PAX_RESTRICTED, ARCHIVE_FILTER_XZ },
  { ".tar.zst", ARCHIVE_FORMAT_TAR_PAX_RESTRICTED, ARCHIVE_FILTER_ZSTD },
  { ".zip", ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE },
};

gboolean
weft_cut_fail (GError **error, int error_number)
{
  g_set_error_literal (error, WEFT_ERROR, WEFT_ERROR_WRITE, g_strerror (error_number));
  return FALSE;
}

const char *
weft_cut_take_name (GHashTable *taken, const char *wanted)
{
  gboolean is_special = wanted[0] == '.' || wanted[0] == '\0'
                        || g_str_has_prefix (wanted, "metadata") || g_str_equal (wanted, "info")
                        || g_str_equal (wanted, "index");
  g_autofree char *base = g_strdup_printf ("%s%.*s", is_special ? "_" : "", MAX_NAME_BYTES, wanted);
  char *name = g_strdup (g_strdelimit (base, "/", '_'));

  for (guint n = 2; g_hash_table_contains (taken, name); n++)
    {
      g_free (name);
      name = g_strdup_printf ("%s-%u", base, n);
    }
  g_hash_table_add (taken, name);
  return name;
}

gboolean
weft_cut_put_file (const char *folder, const char *name, const char *text, GError **error)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);

  return g_mkdir_with_parents (folder, 0777) == 0
             ? g_file_set_contents_full (path, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, error)
             : weft_cut_fail (error, errno);
}

gboolean
weft_cut_copy (const char *from, const char *to, GError **error)
{
  g_autoptr (GFile) source = g_file_new_for_path (from);
  g_autoptr (GFile) target = g_file_new_for_path (to);
  g_autofree char *parent = g_path_get_dirname (to);
  g_autoptr (GDir) dir = g_dir_open (from, 0, NULL);
  const char *name;

  while (dir != NULL && (name = g_dir_read_name (dir)) != NULL)
    {
      g_autofree char *inner_from = g_build_filename (from, name, NULL);
      g_autofree char *inner_to = g_build_filename (to, name, NULL);

      /* A link in a stranger's trace could send any of the user's files along. */
      if (!g_file_test (inner_from, G_FILE_TEST_IS_SYMLINK)
          && !weft_cut_copy (inner_from, inner_to, error))
        return FALSE;
    }
  if (!g_file_test (from, G_FILE_TEST_IS_REGULAR) || g_file_test (to, G_FILE_TEST_EXISTS))
    return TRUE;
  return g_mkdir_with_parents (parent, 0777) == 0 ? g_file_copy (
             source, target, G_FILE_COPY_TARGET_DEFAULT_PERMS, NULL, NULL, NULL, error)
                                                  : weft_cut_fail (error, errno);
}

static const Packing *
find_packing (const char *path)
{
  for (guint i = 0; i < G_N_ELEMENTS (packings); i++)
    if (g_str_has_suffix (path, packings[i].extension))
      return &packings[i];
  return NULL;
}

const char *
weft_cut_get_archive_extension (const char *path)
{
  return find_packing (path) != NULL ? find_packing (path)->extension : NULL;
}

/* Without the user's name and id. A name that is not valid in the locale is only a warning. */
static gboolean
pack_header (struct archive *archive, const char *name, const struct stat *status)
{
  struct archive_entry *entry = archive_entry_new ();
  int result;

  archive_entry_set_pathname (entry, name);
  archive_entry_set_mode (entry, S_ISDIR (status->st_mode) ? AE_IFDIR | 0755 : AE_IFREG | 0644);
  archive_entry_set_size (entry, S_ISDIR (status->st_mode) ? 0 : status->st_size);
  archive_entry_set_mtime (entry, status->st_mtime, 0);
  result = archive_write_header (archive, entry);
  archive_entry_free (entry);
  return result >= ARCHIVE_WARN;
}

static gboolean
pack_content (struct archive *archive, const char *path, WeftProgress *progress, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (path);
  g_autoptr (GFileInputStream) input = g_file_read (file, NULL, error);
  g_autofree char *block = g_malloc (BLOCK_BYTES);
  gssize length = -1;

  while (input != NULL
         && (length = g_input_stream_read (G_INPUT_STREAM (input), block, BLOCK_BYTES,
                                           weft_progress_get_cancellable (progress), error))
                > 0
         && archive_write_data (archive, block, length) == length
         && weft_progress_check (progress, error))
    continue;
  return length == 0;
}

/* Leaves `error` unset if it is the archive that has failed. */
static gboolean
pack_entry (struct archive *archive,
            const char *parent,
            const char *name,
            WeftProgress *progress,
            GError **error)
{
  g_autofree char *path = g_build_filename (parent, name, NULL);
  g_autoptr (GDir) dir = NULL;
  struct stat status;
  const char *child;

  if (stat (path, &status) != 0)
    return weft_cut_fail (error, errno);
  if (!pack_header (archive, name, &status))
    return FALSE;
  if (!S_ISDIR (status.st_mode))
    return pack_content (archive, path, progress, error);

  dir = g_dir_open (path, 0, error);
  while (dir != NULL && (child = g_dir_read_name (dir)) != NULL)
    {
      g_autofree char *inner = g_build_filename (name, child, NULL);

      if (!pack_entry (archive, parent, inner, progress, error))
        return FALSE;
    }
  return dir != NULL;
}

gboolean
weft_cut_pack (const char *parent,
               const char *name,
               const char *path,
               WeftProgress *progress,
               GError **error)
{
  const Packing *packing = find_packing (path);
  struct archive *archive = archive_write_new ();
  GError *failure = NULL;
  gboolean packed = archive_write_set_format (archive, packing->format) == ARCHIVE_OK
                    && archive_write_add_filter (archive, packing->filter) == ARCHIVE_OK
                    && archive_write_open_filename (archive, path) == ARCHIVE_OK
                    && pack_entry (archive, parent, name, progress, &failure)
                    && archive_write_close (archive) == ARCHIVE_OK;

  if (failure != NULL)
    g_propagate_error (error, failure);
  else if (!packed)
    weft_cut_fail (error, archive_errno (archive) > 0 ? archive_errno (archive) : EIO);
  archive_write_free (archive);
  return packed;
}
