#include "core/live/weft-spool.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "core/base/weft-cache-dir.h"
#include "core/base/weft-error.h"
#include "core/base/weft-file.h"
#include "core/base/weft-limits.h"
#include "core/base/weft-output.h"
#include "core/formats/ctf/weft-ctf.h"
#include "core/live/weft-live.h"

#define MAX_NAME_BYTES 100
#define MAX_DEPTH 8
#define LIMIT_VARIABLE "WEFT_LIVE_LIMIT_MB"

typedef struct
{
  guint64 written;
  guint64 committed; /* under the mutex */
} Entry;

struct _WeftSpool
{
  char *top; /* the cache's entry */
  char *folder;
  int hold_fd;
  guint64 n_bytes;
  guint64 max_bytes;
  GMutex mutex;
  GHashTable *entries; /* path to Entry, for files and folders */
  GArray *bounds;
};

static gboolean
fail_to_write (const char *path, int cause, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);

  g_set_error (error, WEFT_ERROR, WEFT_ERROR_WRITE, _ ("Cannot write %s: %s"), name,
               g_strerror (cause));
  return FALSE;
}

/* One component of a path, which leads nowhere else and which readers do not skip as hidden. */
static char *
make_safe (const char *name)
{
  char *safe = g_utf8_make_valid (*name != '\0' ? name : "_",
                                  (gssize) CLAMP (strlen (name), 1, MAX_NAME_BYTES));

  for (char *p = safe; *p != '\0'; p++)
    if (*p == '/' || g_ascii_iscntrl (*p) || (*p == '.' && p == safe))
      *p = '_';
  return safe;
}

WeftSpool *
weft_spool_new (const char *title, GError **error)
{
  int hold_fd;
  g_autofree char *top = weft_cache_dir_make_folder ("live-XXXXXX", &hold_fd, error);
  g_autofree char *name = make_safe (title);
  WeftSpool *self;

  if (top == NULL)
    return NULL;

  self = g_new0 (WeftSpool, 1);
  self->hold_fd = hold_fd;
  self->max_bytes = weft_cache_dir_get_limit (LIMIT_VARIABLE);
  self->folder = g_build_filename (top, name, NULL);
  self->top = g_steal_pointer (&top);
  self->entries = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  g_mutex_init (&self->mutex);
  g_mkdir (self->folder, 0700);
  return self;
}

void
weft_spool_free (WeftSpool *self)
{
  close (self->hold_fd);
  weft_remove_tree (self->top);
  g_clear_pointer (&self->bounds, g_array_unref);
  g_hash_table_unref (self->entries);
  g_mutex_clear (&self->mutex);
  g_free (self->top);
  g_free (self->folder);
  g_free (self);
}

const char *
weft_spool_get_folder (const WeftSpool *self)
{
  return self->folder;
}

static const char *
reserve (WeftSpool *self, const char *wanted, gboolean is_taken)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  char *path = g_strdup (wanted);

  for (guint n = g_hash_table_size (self->entries);
       is_taken || g_hash_table_contains (self->entries, path); n++)
    {
      g_free (path);
      path = g_strdup_printf ("%s-%u", wanted, n);
      is_taken = FALSE;
    }
  g_hash_table_insert (self->entries, path, g_new0 (Entry, 1));
  return path;
}

const char *
weft_spool_name_folder (WeftSpool *self, const char *name)
{
  g_auto (GStrv) parts = g_strsplit (name, "/", MAX_DEPTH);
  g_autoptr (GString) path = g_string_new (self->folder);

  for (guint i = 0; parts[i] != NULL; i++)
    {
      g_autofree char *part = make_safe (parts[i]);

      if (*parts[i] != '\0')
        g_string_append_printf (path, "/%s", part);
    }
  if (path->len == strlen (self->folder))
    g_string_append (path, "/trace");
  return reserve (self, path->str, FALSE);
}

const char *
weft_spool_name_file (WeftSpool *self, const char *folder, const char *name, gboolean is_metadata)
{
  g_autofree char *safe = make_safe (is_metadata ? WEFT_CTF_METADATA_NAME : name);
  g_autofree char *path = g_build_filename (folder, safe, NULL);

  return reserve (self, path, !is_metadata && g_str_equal (safe, WEFT_CTF_METADATA_NAME));
}

gboolean
weft_spool_append (WeftSpool *self,
                   const char *path,
                   const void *bytes,
                   gsize length,
                   GError **error)
{
  Entry *entry = g_hash_table_lookup (self->entries, path);
  gboolean written;
  int fd, cause;

  if (length > self->max_bytes - self->n_bytes)
    {
      g_autofree char *limit = g_format_size_full (self->max_bytes, G_FORMAT_SIZE_IEC_UNITS);

      g_set_error (error, WEFT_ERROR, WEFT_ERROR_WRITE,
                   _ ("The live trace has reached the limit of %s; %s raises it"), limit,
                   LIMIT_VARIABLE);
      return FALSE;
    }
  if (entry->written == 0)
    {
      g_autofree char *folder = g_path_get_dirname (path);

      g_mkdir_with_parents (folder, 0700);
    }
  /* Opened each time, as a session may have more streams than a process has descriptors. */
  fd = open (path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  written = fd >= 0 && weft_write_at (fd, entry->written, bytes, length);
  cause = errno;
  if (fd >= 0)
    close (fd);
  if (!written)
    return fail_to_write (path, cause, error);
  entry->written += length;
  self->n_bytes += length;
  return TRUE;
}

void
weft_spool_commit (WeftSpool *self, const char *path)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  Entry *entry = g_hash_table_lookup (self->entries, path);

  entry->committed = entry->written;
}

void
weft_spool_roll_back (WeftSpool *self, const char *path)
{
  Entry *entry = g_hash_table_lookup (self->entries, path);

  /* If this fails, the reader takes the rest for a packet that is half written. */
  if (truncate (path, (off_t) entry->committed) == 0)
    {
      self->n_bytes -= entry->written - entry->committed;
      entry->written = entry->committed;
    }
}

void
weft_spool_set_bounds (WeftSpool *self, GArray *bounds)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  g_clear_pointer (&self->bounds, g_array_unref);
  self->bounds = bounds;
}

GArray *
weft_spool_dup_bounds (WeftSpool *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  return self->bounds != NULL ? g_array_ref (self->bounds) : NULL;
}

gboolean
weft_live_can_save (const char *folder, GError **error)
{
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  g_autofree char *absolute = g_canonicalize_filename (folder, NULL);
  g_autofree char *parent = g_path_get_dirname (absolute);

  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  if (dir != NULL && g_dir_read_name (dir) != NULL)
    return fail_to_write (folder, ENOTEMPTY, error);
  if (dir == NULL && g_file_test (folder, G_FILE_TEST_EXISTS))
    return fail_to_write (folder, EEXIST, error);
  return access (dir != NULL ? folder : parent, W_OK | X_OK) == 0
         || fail_to_write (folder, errno, error);
}

static gboolean
copy_file (const char *from,
           const char *to,
           guint64 length,
           GCancellable *cancellable,
           GError **error)
{
  g_autoptr (WeftFile) file = weft_file_new (from, from, error);
  g_autoptr (WeftOutput) output = file != NULL ? weft_output_open (to, error) : NULL;
  g_autofree guint8 *buffer = g_malloc (WEFT_MIB);

  if (output == NULL)
    return FALSE;
  length = MIN (length, file->size);
  for (guint64 offset = 0; offset < length; offset += WEFT_MIB)
    {
      gsize wanted = MIN (length - offset, WEFT_MIB);

      if (g_cancellable_set_error_if_cancelled (cancellable, error))
        return FALSE;
      if (weft_file_read (file, offset, buffer, wanted) != wanted)
        return fail_to_write (to, EIO, error);
      if (!weft_output_write (output, buffer, wanted))
        break;
    }
  return weft_output_finish (output, error);
}

/* A file that is not in `lengths` is the user's, such as rules, or came after they were taken.
 */
static gboolean
copy_folder (WeftSpool *self,
             GHashTable *lengths,
             const char *from,
             const char *to,
             GCancellable *cancellable,
             GError **error)
{
  g_autoptr (GDir) dir = g_dir_open (from, 0, error);
  const char *name;

  if (dir == NULL
      || (g_mkdir (to, 0777) != 0 && errno != EEXIST && !fail_to_write (to, errno, error)))
    return FALSE;
  while ((name = g_dir_read_name (dir)) != NULL)
    {
      g_autofree char *source = g_build_filename (from, name, NULL);
      g_autofree char *target = g_build_filename (to, name, NULL);
      const guint64 *known = g_hash_table_lookup (lengths, source);
      guint64 length;

      g_mutex_lock (&self->mutex);
      length = known != NULL                                   ? *known
               : g_hash_table_contains (self->entries, source) ? 0
                                                               : G_MAXUINT64;
      g_mutex_unlock (&self->mutex);
      if (g_file_test (source, G_FILE_TEST_IS_DIR)
              ? !copy_folder (self, lengths, source, target, cancellable, error)
              : length > 0 && !copy_file (source, target, length, cancellable, error))
        return FALSE;
    }
  return TRUE;
}

gboolean
weft_spool_save (WeftSpool *self, const char *folder, GCancellable *cancellable, GError **error)
{
  g_autoptr (GHashTable) lengths = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  GHashTableIter iter;
  gpointer path, entry;

  if (!weft_live_can_save (folder, error))
    return FALSE;

  /* All at one moment, so that no packet is newer than the metadata that describes it. */
  g_mutex_lock (&self->mutex);
  g_hash_table_iter_init (&iter, self->entries);
  while (g_hash_table_iter_next (&iter, &path, &entry))
    g_hash_table_insert (lengths, path,
                         g_memdup2 (&((Entry *) entry)->committed, sizeof (guint64)));
  g_mutex_unlock (&self->mutex);
  return copy_folder (self, lengths, self->folder, folder, cancellable, error);
}
