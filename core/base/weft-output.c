#include "core/base/weft-output.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <poll.h>
#include <unistd.h>

#include "core/base/weft-error.h"
#include "core/base/weft-text.h"

#define BUFFER_BYTES ((gsize) 256 * 1024)
#define MAX_LINKS 40
#define DESCRIPTORS "/proc/self/fd"

struct _WeftOutput
{
  GString *buffer;
  gboolean is_string; /* `buffer` is the caller's, and is never emptied */
  int fd;
  int failure;     /* an errno, or 0 */
  char *name;      /* for messages; NULL for standard output */
  char *target;    /* the file to replace, or NULL */
  char *temporary; /* beside it; NULL while the new file has no name */
};

/* The paths of all that this process has read. */
static GHashTable *inputs;
G_LOCK_DEFINE_STATIC (inputs);

void
weft_output_protect (const char *path)
{
  G_LOCK (inputs);
  if (inputs == NULL)
    inputs = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_hash_table_add (inputs, g_strdup (path));
  G_UNLOCK (inputs);
}

void
weft_output_unprotect (const char *path)
{
  G_LOCK (inputs);
  g_hash_table_remove (inputs, path);
  G_UNLOCK (inputs);
}

static gboolean
is_same_file (const struct stat *a, const struct stat *b)
{
  return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static gboolean
leads_to (gpointer path, gpointer unused, gpointer file)
{
  struct stat info;

  return stat (path, &info) == 0 && is_same_file (&info, file);
}

gboolean
weft_output_check_path (const char *path, GError **error)
{
  g_autofree char *name = NULL;
  struct stat info;
  gboolean is_input;

  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  if (path == NULL || stat (path, &info) != 0 || !S_ISREG (info.st_mode) || info.st_size == 0)
    return TRUE;

  G_LOCK (inputs);
  is_input = inputs != NULL && g_hash_table_find (inputs, leads_to, &info) != NULL;
  G_UNLOCK (inputs);
  if (!is_input)
    return TRUE;

  name = g_filename_display_name (path);
  g_set_error (error, WEFT_ERROR, WEFT_ERROR_WRITE,
               _ ("Cannot write %s: it is one of the files being read; choose another name"), name);
  return FALSE;
}

static gboolean
report (const WeftOutput *self, GError **error)
{
  if (self->failure == 0)
    return TRUE;
  if (self->name == NULL)
    g_set_error (error, WEFT_ERROR, WEFT_ERROR_WRITE, _ ("Cannot write to standard output: %s"),
                 g_strerror (self->failure));
  else if (self->target != NULL && g_file_test (self->target, G_FILE_TEST_IS_REGULAR))
    g_set_error (error, WEFT_ERROR, WEFT_ERROR_WRITE,
                 _ ("Cannot write %s: %s; the earlier file is unchanged"), self->name,
                 g_strerror (self->failure));
  else
    g_set_error (error, WEFT_ERROR, WEFT_ERROR_WRITE, _ ("Cannot write %s: %s"), self->name,
                 g_strerror (self->failure));
  return FALSE;
}

/* Unlike realpath(), also follows a link to a file that does not exist yet. */
static char *
follow_links (const char *path)
{
  char *current = g_strdup (path);

  for (guint i = 0; i < MAX_LINKS; i++)
    {
      g_autofree char *link = g_file_read_link (current, NULL);
      g_autofree char *folder = g_path_get_dirname (current);

      if (link == NULL)
        break;
      g_free (current);
      current = g_path_is_absolute (link) ? g_strdup (link) : g_build_filename (folder, link, NULL);
    }
  return current;
}

gboolean
weft_output_joins_metadata (const char *path)
{
  g_autofree char *target = follow_links (path);
  g_autofree char *folder = g_path_get_dirname (target);
  g_autofree char *metadata = g_build_filename (folder, "metadata", NULL);

  return g_file_test (metadata, G_FILE_TEST_IS_REGULAR);
}

static char *
name_temporary (const char *target)
{
  g_autofree char *folder = g_path_get_dirname (target);

  return g_strdup_printf ("%s/.weft-%08x%08x", folder, g_random_int (), g_random_int ());
}

/* Where the file system allows, the new file has no name until it is complete, so that a process
 * that is killed leaves nothing behind. `earlier` describes the file to replace, or is NULL. */
static int
open_temporary (WeftOutput *self, const char *path, const struct stat *earlier)
{
  g_autofree char *folder = NULL;
  mode_t mode = earlier != NULL ? 0600 : 0666;
  int fd = -1;

  self->target = follow_links (path);
  if (earlier != NULL && access (self->target, W_OK) != 0)
    return -1;

  folder = g_path_get_dirname (self->target);
  if (access (DESCRIPTORS, X_OK) == 0)
    fd = open (folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
  if (fd < 0)
    {
      self->temporary = name_temporary (self->target);
      fd = open (self->temporary, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
    }
  if (fd >= 0 && earlier != NULL)
    {
      /* Only root may give a file away; anyone else's copy is their own. */
      gboolean same_owner = fchown (fd, earlier->st_uid, earlier->st_gid) == 0;

      fchmod (fd, earlier->st_mode & (same_owner ? 07777 : 0777));
    }
  return fd;
}

/* As with /dev/stdout, which must not replace a file that the shell has opened. */
static gboolean
is_standard_output (const struct stat *info)
{
  struct stat own;

  return fstat (STDOUT_FILENO, &own) == 0 && is_same_file (&own, info);
}

WeftOutput *
weft_output_open (const char *path, GError **error)
{
  g_autoptr (WeftOutput) self = g_new0 (WeftOutput, 1);
  gboolean named = path != NULL && !g_str_equal (path, "-");
  struct stat info;
  gboolean exists;

  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  self->buffer = g_string_new (NULL);
  self->fd = -1;
  if (named && !weft_output_check_path (path, error))
    return NULL;

  self->name = named ? g_filename_display_name (path) : NULL;
  exists = named && stat (path, &info) == 0;
  if (!named || (exists && is_standard_output (&info)))
    self->fd = fcntl (STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  else if (exists ? S_ISREG (info.st_mode) : errno == ENOENT && *path != '\0')
    self->fd = open_temporary (self, path, exists ? &info : NULL);
  else
    self->fd = open (path, O_WRONLY | O_CLOEXEC | O_NOCTTY);

  self->failure = self->fd < 0 ? errno : 0;
  return report (self, error) ? g_steal_pointer (&self) : NULL;
}

WeftOutput *
weft_output_new_for_string (GString *text)
{
  WeftOutput *self = g_new0 (WeftOutput, 1);

  *self = (WeftOutput){ .buffer = text, .is_string = TRUE, .fd = -1 };
  return self;
}

void
weft_output_free (WeftOutput *self)
{
  if (self->fd >= 0)
    close (self->fd);
  if (self->temporary != NULL)
    g_unlink (self->temporary);
  if (!self->is_string)
    g_string_free (self->buffer, TRUE);
  g_free (self->name);
  g_free (self->target);
  g_free (self->temporary);
  g_free (self);
}

gboolean
weft_output_is_terminal (const WeftOutput *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return self->fd >= 0 && isatty (self->fd);
}

gboolean
weft_output_is_abandoned (const WeftOutput *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return self->failure == EPIPE;
}

static void
drain (WeftOutput *self)
{
  if (self->is_string)
    return;
  for (gsize done = 0; done < self->buffer->len && self->failure == 0;)
    {
      gssize written = write (self->fd, self->buffer->str + done, self->buffer->len - done);

      if (written >= 0)
        done += written;
      else if (errno == EAGAIN)
        poll (&(struct pollfd){ self->fd, POLLOUT }, 1, -1);
      else if (errno != EINTR)
        self->failure = errno;
    }
  g_string_truncate (self->buffer, 0);
}

gboolean
weft_output_write (WeftOutput *self, const void *bytes, gsize length)
{
  weft_text_put (self->buffer, bytes, length);
  if (G_UNLIKELY (self->buffer->len >= BUFFER_BYTES))
    drain (self);
  return self->failure == 0;
}

void
weft_output_print_line (WeftOutput *self, const char *format, ...)
{
  g_autofree char *line = NULL;
  va_list arguments;

  g_return_if_fail (self != NULL);

  va_start (arguments, format);
  line = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  weft_text_append (self->buffer, line, -1, WEFT_ESCAPE_LINE);
  weft_output_write (self, "\n", 1);
}

gboolean
weft_output_flush (WeftOutput *self, GError **error)
{
  g_return_val_if_fail (self != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  drain (self);
  return report (self, error);
}

static gboolean
link_temporary (WeftOutput *self)
{
  g_autofree char *link = g_strdup_printf (DESCRIPTORS "/%d", self->fd);

  self->temporary = name_temporary (self->target);
  return linkat (AT_FDCWD, link, AT_FDCWD, self->temporary, AT_SYMLINK_FOLLOW) == 0;
}

const char *
weft_output_name_draft (WeftOutput *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  if (self->target != NULL && self->temporary == NULL && !link_temporary (self))
    g_clear_pointer (&self->temporary, g_free);
  return self->temporary;
}

gboolean
weft_output_finish (WeftOutput *self, GError **error)
{
  g_return_val_if_fail (self != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  if (!weft_output_flush (self, error) || !weft_output_check_path (self->target, error))
    return FALSE;
  if (self->target == NULL)
    return TRUE;

  /* Waiting for the disk is worth it only where a crash could cost an earlier file. */
  if ((g_file_test (self->target, G_FILE_TEST_EXISTS) && fsync (self->fd) != 0 && errno != EINVAL)
      || (self->temporary == NULL && !link_temporary (self)) || close (g_steal_fd (&self->fd)) != 0
      || g_rename (self->temporary, self->target) != 0)
    self->failure = errno;
  else
    g_clear_pointer (&self->temporary, g_free);
  return report (self, error);
}
