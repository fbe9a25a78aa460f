#include "core/base/weft-cache-dir.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "core/base/weft-error.h"
#include "core/base/weft-limits.h"

#define DEFAULT_LIMIT_MIB 20480
#define MIN_SCRATCH_BYTES (64 * WEFT_MIB)
#define LOCK_FILE ".weft-lock"

typedef struct
{
  char *path;
  guint64 bytes;
  gint64 used_ns;
} Entry;

static char *
cache_folder (void)
{
  return g_build_filename (g_get_user_cache_dir (), "weft", NULL);
}

static void
set_folder_error (GError **error, const char *folder, int cause)
{
  g_autofree char *name = g_filename_display_name (folder);

  g_set_error (error, WEFT_ERROR, WEFT_ERROR_WRITE, _ ("Cannot write to the cache in %s: %s"), name,
               g_strerror (cause));
}

char *
weft_cache_dir_path (const char *name, GError **error)
{
  g_autofree char *folder = cache_folder ();

  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  if (g_mkdir_with_parents (folder, 0700) != 0)
    {
      set_folder_error (error, folder, errno);
      return NULL;
    }
  return g_build_filename (folder, name, NULL);
}

/* NFS locks only files, and exclusively only those that are open for writing. So a folder is locked
 * through a file in it. */
static int
open_lock (const char *path, int flags)
{
  g_autofree char *inner = g_build_filename (path, LOCK_FILE, NULL);

  return open (g_file_test (path, G_FILE_TEST_IS_DIR) ? inner : path,
               flags | O_CLOEXEC | O_NONBLOCK, 0600);
}

static int
hold (const char *path, int flags)
{
  int fd = open_lock (path, flags);
  struct stat status;

  if (fd < 0)
    return -1;

  /* The entry may have been dropped while the lock was awaited. */
  flock (fd, LOCK_SH);
  if (fstat (fd, &status) != 0 || status.st_nlink == 0)
    {
      close (fd);
      return -1;
    }
  utimensat (AT_FDCWD, path, NULL, 0);
  return fd;
}

int
weft_cache_dir_hold (const char *path)
{
  return hold (path, O_RDONLY);
}

char *
weft_cache_dir_make_folder (const char *pattern, int *hold_fd, GError **error)
{
  g_autofree char *folder = cache_folder ();
  g_autofree char *path = weft_cache_dir_path (pattern, error);

  if (path == NULL)
    return NULL;
  if (g_mkdtemp (path) != NULL && (*hold_fd = hold (path, O_RDWR | O_CREAT)) >= 0)
    return g_steal_pointer (&path);

  set_folder_error (error, folder, errno);
  g_rmdir (path);
  return NULL;
}

gboolean
weft_cache_dir_contains (const char *path)
{
  g_autofree char *folder = cache_folder ();

  return g_str_has_prefix (path, folder) && path[strlen (folder)] == G_DIR_SEPARATOR;
}

static int
open_nameless (const char *folder)
{
  g_autofree char *path = g_build_filename (folder, "scratch-XXXXXX", NULL);
  int fd = open (folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);

  if (fd < 0 && (fd = g_mkstemp_full (path, O_RDWR | O_CLOEXEC, 0600)) >= 0)
    g_unlink (path);
  return fd;
}

static guint64
measure_room (const char *folder)
{
  struct statvfs disk;

  return statvfs (folder, &disk) == 0 ? (guint64) disk.f_bavail * disk.f_frsize : 0;
}

int
weft_cache_dir_open_scratch (GError **error)
{
  g_autofree char *folder = cache_folder ();
  int fd = g_mkdir_with_parents (folder, 0700) == 0 ? open_nameless (folder) : -1;
  int cause = errno;

  g_return_val_if_fail (error == NULL || *error == NULL, -1);

  if (fd >= 0 && measure_room (folder) < MIN (MIN_SCRATCH_BYTES, measure_room (g_get_tmp_dir ())))
    close (g_steal_fd (&fd));
  if (fd < 0 && (fd = open_nameless (g_get_tmp_dir ())) < 0)
    set_folder_error (error, folder, cause);
  return fd;
}

/* Returns the bytes on disk at and below `path`. */
static guint64
walk_tree (const char *path, gboolean removing)
{
  GStatBuf status;
  guint64 bytes;

  if (g_lstat (path, &status) != 0)
    return 0;

  bytes = (guint64) status.st_blocks * 512;
  if (S_ISDIR (status.st_mode))
    {
      g_autoptr (GDir) dir = g_dir_open (path, 0, NULL);
      const char *name;

      while (dir != NULL && (name = g_dir_read_name (dir)) != NULL)
        {
          g_autofree char *child = g_build_filename (path, name, NULL);

          bytes += walk_tree (child, removing);
        }
    }
  if (removing)
    g_remove (path);
  return bytes;
}

void
weft_remove_tree (const char *path)
{
  walk_tree (path, TRUE);
}

gboolean
weft_cache_dir_drop (const char *path)
{
  int fd = open_lock (path, O_RDWR);
  gboolean is_free = fd < 0 || flock (fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;

  if (is_free)
    weft_remove_tree (path);
  if (fd >= 0)
    close (fd);
  /* NFS keeps a removed file in its folder for as long as it is open. */
  g_rmdir (path);
  return is_free;
}

static void
entry_clear (gpointer data)
{
  g_free (((Entry *) data)->path);
}

static int
compare_use (gconstpointer left, gconstpointer right)
{
  const Entry *a = left, *b = right;

  return (a->used_ns > b->used_ns) - (a->used_ns < b->used_ns);
}

/* The least recently used comes first. */
static GArray *
list_entries (guint64 *total)
{
  g_autofree char *folder = cache_folder ();
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  GArray *entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  const char *name;

  g_array_set_clear_func (entries, entry_clear);
  *total = 0;
  while (dir != NULL && (name = g_dir_read_name (dir)) != NULL)
    {
      Entry entry = { .path = g_build_filename (folder, name, NULL) };
      GStatBuf status;

      if (g_lstat (entry.path, &status) == 0)
        entry.used_ns = status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec;
      entry.bytes = walk_tree (entry.path, FALSE);
      *total += entry.bytes;
      g_array_append_val (entries, entry);
    }
  g_array_sort (entries, compare_use);
  return entries;
}

static guint64
shrink_to (guint64 limit)
{
  guint64 total, freed = 0;
  g_autoptr (GArray) entries = list_entries (&total);

  for (guint i = 0; i < entries->len && (limit == 0 || total - freed > limit); i++)
    {
      const Entry *entry = &g_array_index (entries, Entry, i);

      if (weft_cache_dir_drop (entry->path))
        freed += entry->bytes;
    }
  return freed;
}

guint64
weft_cache_dir_get_limit (const char *variable)
{
  const char *text = g_getenv (variable);
  guint64 limit;

  if (text == NULL || !g_ascii_string_to_unsigned (text, 10, 0, G_MAXUINT32, &limit, NULL))
    limit = DEFAULT_LIMIT_MIB;
  return limit * WEFT_MIB;
}

void
weft_cache_dir_trim (void)
{
  shrink_to (weft_cache_dir_get_limit ("WEFT_CACHE_LIMIT_MB"));
}

guint64
weft_cache_dir_clear (void)
{
  return shrink_to (0);
}
