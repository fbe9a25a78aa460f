#include "core/formats/open/weft-archive.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <locale.h>
#include <unistd.h>

#include "core/base/weft-cache-dir.h"
#include "core/base/weft-error.h"
#include "core/base/weft-file.h"
#include "core/base/weft-limits.h"
#include "core/base/weft-output.h"

#define READ_BYTES 65536
/* Holds the reason why unpacking stopped early, so that a later opening can tell it too. */
#define DAMAGE_FILE ".weft-damage"
/* Holds the census of all else in the folder, by which a later opening sees if any of it is gone.
 */
#define CENSUS_FILE ".weft-census"

typedef struct archive Archive;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Archive, archive_read_free)

typedef struct
{
  Archive *archive;
  const char *name;
  const char *folder;
  GCancellable *cancellable;
  guint64 max_bytes;
  guint64 n_bytes;
  guint n_entries;
  GPtrArray *links; /* pairs of paths: target, then link */
  char *damage;
} Unpacker;

/* Only filters that are built in: libarchive would start other programs for the rest. */
static Archive *
open_archive (const char *path)
{
  g_autoptr (Archive) archive = archive_read_new ();

  archive_read_support_filter_bzip2 (archive);
  archive_read_support_filter_compress (archive);
  archive_read_support_filter_gzip (archive);
  archive_read_support_filter_lz4 (archive);
  archive_read_support_filter_lzip (archive);
  archive_read_support_filter_lzma (archive);
  archive_read_support_filter_xz (archive);
  archive_read_support_filter_zstd (archive);
  archive_read_support_format_raw (archive);
  archive_read_support_format_tar (archive);
  archive_read_support_format_zip (archive);
  if (archive_read_open_filename (archive, path, READ_BYTES) != ARCHIVE_OK)
    return NULL;
  return g_steal_pointer (&archive);
}

gboolean
weft_archive_probe (const char *path)
{
  g_autoptr (Archive) archive = NULL;
  struct archive_entry *entry;
  int status, filter;

  if (!g_file_test (path, G_FILE_TEST_IS_REGULAR) || (archive = open_archive (path)) == NULL)
    return FALSE;

  /* A stream that starts with zeros would pass for an empty tar file. */
  status = archive_read_next_header (archive, &entry);
  filter = archive_filter_code (archive, 0);
  /* Any file is "raw". It counts if a magic number says that it is compressed; LZMA has none. */
  return (status == ARCHIVE_OK || status == ARCHIVE_WARN)
         && (archive_format (archive) != ARCHIVE_FORMAT_RAW
             || (filter != ARCHIVE_FILTER_NONE && filter != ARCHIVE_FILTER_LZMA));
}

/* What a compressed file was called before: "trace.dat" for "trace.dat.xz". */
static void
name_content (struct archive_entry *entry, const char *path)
{
  g_autofree char *name = g_path_get_basename (path);
  char *extension = strrchr (name, '.');

  if (extension != NULL)
    *extension = '\0';
  archive_entry_set_pathname (entry, *name == '\0' || *name == '.' ? "trace" : name);
}

/* Where `name` goes. No link is ever made in the folder, so a path without ".." stays in it. */
static char *
confine (const Unpacker *self, const char *name)
{
  g_autofree char *inner = g_canonicalize_filename (name, "/");

  return g_build_filename (self->folder, inner, NULL);
}

static void
note_damage (Unpacker *self)
{
  const char *cause = archive_error_string (self->archive);

  if (self->damage == NULL)
    self->damage = g_utf8_make_valid (cause != NULL ? cause : _ ("it is cut short"), -1);
}

static gboolean
fail_to_write (const Unpacker *self, int cause, GError **error)
{
  g_autofree char *folder = g_filename_display_name (self->folder);

  g_set_error (error, WEFT_ERROR, WEFT_ERROR_WRITE, _ ("Cannot unpack %s into %s: %s"), self->name,
               folder, g_strerror (cause));
  return FALSE;
}

static gboolean
check_size (const Unpacker *self, guint64 file_bytes, GError **error)
{
  g_autofree char *limit = NULL;

  if (file_bytes <= self->max_bytes - self->n_bytes)
    return TRUE;

  limit = g_format_size_full (self->max_bytes, G_FORMAT_SIZE_IEC_UNITS);
  g_set_error (error, WEFT_ERROR, WEFT_ERROR_LIMIT,
               _ ("%s expands to more than %s, the limit for an archive of its size; unpack it "
                  "yourself if that is right"),
               self->name, limit);
  return FALSE;
}

static gboolean
copy_content (Unpacker *self, int fd, guint64 declared_size, GError **error)
{
  guint64 size = 0;
  const void *data;
  size_t length;
  la_int64_t offset;
  int status;

  while ((status = archive_read_data_block (self->archive, &data, &length, &offset)) == ARCHIVE_OK)
    {
      size = MAX (size, (guint64) offset + length);
      if (g_cancellable_set_error_if_cancelled (self->cancellable, error)
          || !check_size (self, size, error))
        return FALSE;
      if (!weft_write_at (fd, offset, data, length))
        return fail_to_write (self, errno, error);
    }

  /* A sparse file may end in a hole. */
  if (status != ARCHIVE_EOF)
    note_damage (self);
  else if (declared_size > size && ftruncate (fd, (off_t) declared_size) != 0)
    return fail_to_write (self, errno, error);
  self->n_bytes += MAX (size, declared_size);
  return TRUE;
}

static gboolean
make_parents (const char *path)
{
  g_autofree char *parent = g_path_get_dirname (path);

  return g_mkdir_with_parents (parent, 0700) == 0;
}

static gboolean
unpack_file (Unpacker *self, struct archive_entry *entry, const char *path, GError **error)
{
  guint64 size = MAX (archive_entry_size (entry), 0);
  gboolean copied;
  int fd = -1;

  if (!check_size (self, size, error))
    return FALSE;
  if (make_parents (path))
    fd = open (path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);

  /* A name that no folder could hold costs that file only. */
  if (fd < 0)
    return errno == EISDIR || errno == ENOTDIR || errno == ENAMETOOLONG
           || fail_to_write (self, errno, error);

  copied = copy_content (self, fd, size, error);
  close (fd);
  return copied;
}

static void
defer_link (Unpacker *self, const char *target, const char *name)
{
  g_ptr_array_add (self->links, confine (self, target));
  g_ptr_array_add (self->links, confine (self, name));
}

static gboolean
unpack_entry (Unpacker *self, struct archive_entry *entry, GError **error)
{
  const char *name = archive_entry_pathname (entry);
  const char *target = archive_entry_symlink (entry);
  g_autofree char *path = NULL;

  if (++self->n_entries > WEFT_MAX_ARCHIVE_ENTRIES)
    {
      g_set_error (error, WEFT_ERROR, WEFT_ERROR_LIMIT,
                   _ ("%s has more than %d entries, which is the limit for an archive"), self->name,
                   WEFT_MAX_ARCHIVE_ENTRIES);
      return FALSE;
    }
  if (name == NULL)
    return TRUE;

  path = confine (self, name);
  if (archive_entry_hardlink (entry) != NULL)
    defer_link (self, archive_entry_hardlink (entry), name);
  else if (target != NULL && !g_path_is_absolute (target))
    {
      g_autofree char *resolved = g_build_filename (name, "..", target, NULL);

      defer_link (self, resolved, name);
    }
  else if (archive_entry_filetype (entry) == AE_IFDIR)
    g_mkdir_with_parents (path, 0700);
  else if (archive_entry_filetype (entry) == AE_IFREG)
    return unpack_file (self, entry, path, error);
  return TRUE;
}

/* A link to a file of the archive becomes a second name for it; any other link is left out. */
static void
make_links (const Unpacker *self)
{
  for (guint i = 0; i < self->links->len; i += 2)
    {
      const char *target = g_ptr_array_index (self->links, i);
      const char *path = g_ptr_array_index (self->links, i + 1);

      if (g_file_test (target, G_FILE_TEST_IS_REGULAR) && make_parents (path)
          && link (target, path) != 0)
        g_debug ("Cannot link %s: %s", path, g_strerror (errno));
    }
}

static gboolean
unpack_entries (Unpacker *self, GError **error)
{
  g_autofree char *damage_path = g_build_filename (self->folder, DAMAGE_FILE, NULL);
  struct archive_entry *entry;
  int status;

  while ((status = archive_read_next_header (self->archive, &entry)) != ARCHIVE_EOF)
    {
      if (g_cancellable_set_error_if_cancelled (self->cancellable, error))
        return FALSE;
      if (status == ARCHIVE_OK || status == ARCHIVE_WARN)
        {
          if (archive_format (self->archive) == ARCHIVE_FORMAT_RAW)
            name_content (entry, self->name);
          if (!unpack_entry (self, entry, error))
            return FALSE;
          continue;
        }
      /* After a damaged tar header, the next sound one can still be found. */
      note_damage (self);
      self->n_bytes = MIN (self->n_bytes + 512, self->max_bytes);
      if (status != ARCHIVE_RETRY || self->n_bytes == self->max_bytes)
        break;
    }
  make_links (self);
  weft_remove_tree (damage_path);
  return self->damage == NULL || g_file_set_contents (damage_path, self->damage, -1, error);
}

static gboolean
unpack_into (const char *path,
             guint64 size,
             const char *folder,
             GCancellable *cancellable,
             GError **error)
{
  g_autofree char *name = g_filename_display_name (path);
  g_autoptr (GPtrArray) links = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (Archive) archive = open_archive (path);
  Unpacker self = {
    archive,     name,           folder,
    cancellable, .links = links, .max_bytes = WEFT_MAX_ARCHIVE_BYTES + size * WEFT_MAX_ARCHIVE_RATIO
  };
  locale_t utf8, previous;
  gboolean unpacked;

  if (archive == NULL)
    {
      g_set_error (error, WEFT_ERROR, WEFT_ERROR_DAMAGED,
                   _ ("%s is not an archive that can be read"), name);
      return FALSE;
    }

  /* libarchive drops the names that the locale's character set cannot spell. */
  utf8 = newlocale (LC_CTYPE_MASK, "C.UTF-8", (locale_t) 0);
  previous = uselocale (utf8);
  unpacked = unpack_entries (&self, error);
  uselocale (previous);
  if (utf8 != (locale_t) 0)
    freelocale (utf8);
  g_free (self.damage);
  return unpacked;
}

static void
count_files (const char *folder, guint64 *n_files, guint64 *n_bytes)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  const char *name;

  while (dir != NULL && (name = g_dir_read_name (dir)) != NULL)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);
      GStatBuf status;

      if (g_str_equal (name, CENSUS_FILE) || g_lstat (path, &status) != 0)
        continue;
      ++*n_files;
      if (S_ISDIR (status.st_mode))
        count_files (path, n_files, n_bytes);
      else
        *n_bytes += status.st_size;
    }
}

static char *
take_census (const char *folder)
{
  guint64 n_files = 0, n_bytes = 0;

  count_files (folder, &n_files, &n_bytes);
  return g_strdup_printf ("%" G_GUINT64_FORMAT " %" G_GUINT64_FORMAT "\n", n_files, n_bytes);
}

static gboolean
save_census (const char *folder)
{
  g_autofree char *path = g_build_filename (folder, CENSUS_FILE, NULL);
  g_autofree char *census = take_census (folder);

  return g_file_set_contents (path, census, -1, NULL);
}

/* Cleaners remove single files, by their age. Returns the descriptor that holds it, or -1. */
static int
hold_if_whole (const char *folder)
{
  int fd = weft_cache_dir_hold (folder);
  g_autofree char *path = g_build_filename (folder, CENSUS_FILE, NULL);
  g_autofree char *census = take_census (folder);
  g_autofree char *saved = NULL;

  if (fd >= 0 && !(g_file_get_contents (path, &saved, NULL, NULL) && g_str_equal (saved, census)))
    close (g_steal_fd (&fd));
  return fd;
}

static char *
name_entry (const GStatBuf *status)
{
  const gint64 identity[] = { (gint64) status->st_dev, (gint64) status->st_ino,
                              status->st_size,         status->st_mtim.tv_sec,
                              status->st_mtim.tv_nsec, status->st_ctim.tv_sec,
                              status->st_ctim.tv_nsec };
  g_autofree char *digest =
      g_compute_checksum_for_data (G_CHECKSUM_SHA256, (const guchar *) identity, sizeof identity);

  return g_strdup_printf ("archive-%.32s", digest);
}

static char *
unpack_in_cache (const char *path,
                 guint64 size,
                 int *hold_fd,
                 GCancellable *cancellable,
                 GError **error)
{
  g_autofree char *folder = weft_cache_dir_make_folder ("unpacking-XXXXXX", hold_fd, error);

  if (folder == NULL || unpack_into (path, size, folder, cancellable, error))
    return g_steal_pointer (&folder);

  close (g_steal_fd (hold_fd));
  weft_remove_tree (folder);
  return NULL;
}

/* Falls back on the temporary folder. If that fails too, the cache is what the user must mend. */
static char *
unpack_afresh (const char *path,
               guint64 size,
               int *hold_fd,
               GCancellable *cancellable,
               GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autofree char *folder = unpack_in_cache (path, size, hold_fd, cancellable, &failure);

  if (g_error_matches (failure, WEFT_ERROR, WEFT_ERROR_WRITE)
      && (folder = g_dir_make_tmp ("weft-XXXXXX", NULL)) != NULL
      && !unpack_into (path, size, folder, cancellable, NULL))
    {
      weft_remove_tree (folder);
      g_clear_pointer (&folder, g_free);
    }
  if (folder == NULL && !g_cancellable_set_error_if_cancelled (cancellable, error))
    g_propagate_error (error, g_steal_pointer (&failure));
  return g_steal_pointer (&folder);
}

char *
weft_archive_unpack (const char *path,
                     gboolean no_cache,
                     int *hold_fd,
                     GCancellable *cancellable,
                     GError **error)
{
  g_autofree char *entry = NULL;
  g_autofree char *folder = NULL;
  g_autofree char *fresh = NULL;
  GStatBuf status = { 0 };
  int other_fd;

  *hold_fd = -1;
  weft_output_protect (path);
  if (g_stat (path, &status) == 0 && !no_cache)
    {
      entry = name_entry (&status);
      folder = weft_cache_dir_path (entry, NULL);
    }
  if (folder != NULL && (*hold_fd = hold_if_whole (folder)) >= 0)
    return g_steal_pointer (&folder);
  if (folder != NULL && g_file_test (folder, G_FILE_TEST_EXISTS))
    weft_cache_dir_drop (folder);

  fresh = unpack_afresh (path, status.st_size, hold_fd, cancellable, error);
  if (folder == NULL || *hold_fd < 0 || !save_census (fresh))
    return g_steal_pointer (&fresh);

  /* The entry appears whole or not at all. Another process may have been first. */
  if (g_rename (fresh, folder) != 0)
    {
      if ((other_fd = hold_if_whole (folder)) < 0)
        return g_steal_pointer (&fresh);
      close (*hold_fd);
      weft_remove_tree (fresh);
      *hold_fd = other_fd;
    }
  weft_cache_dir_trim ();
  return g_steal_pointer (&folder);
}

char *
weft_archive_get_damage (const char *folder)
{
  g_autofree char *path = g_build_filename (folder, DAMAGE_FILE, NULL);
  char *damage = NULL;

  g_file_get_contents (path, &damage, NULL, NULL);
  return damage;
}
