#include "core/base/weft-file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/weft-counted.h"
#include "core/base/weft-error.h"
#include "core/base/weft-output.h"
#include "core/base/weft-time.h"

/* Well under the usual limit of 1024, which the buffer and the cache need a share of. */
#define MAX_IDLE_DESCRIPTORS 256

/* A FIFO that took a file's place must not block the opening. */
#define OPEN_FLAGS (O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)

static GMutex pool_mutex;
/* Files that are open but not being read, the longest unused first. */
static GQueue idle_files;

/* Call with the pool locked. */
static void
make_idle (WeftFile *self)
{
  g_queue_push_tail_link (&idle_files, &self->idle_link);
  if (idle_files.length > MAX_IDLE_DESCRIPTORS)
    {
      WeftFile *oldest = g_queue_pop_head_link (&idle_files)->data;

      close (oldest->fd);
      oldest->fd = -1;
    }
}

WeftFile *
weft_file_new (const char *path, const char *name, GError **error)
{
  struct stat status;
  WeftFile *self;
  int fd = -1;

  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  if (stat (path, &status) == 0 && !S_ISREG (status.st_mode))
    {
      g_set_error_literal (error, WEFT_ERROR, WEFT_ERROR_UNSUPPORTED, _ ("not a regular file"));
      return NULL;
    }
  if ((fd = open (path, OPEN_FLAGS)) < 0 || fstat (fd, &status) != 0)
    {
      g_set_error_literal (error, WEFT_ERROR, WEFT_ERROR_NOT_FOUND, g_strerror (errno));
      if (fd >= 0)
        close (fd);
      return NULL;
    }

  weft_output_protect (path);
  self = g_atomic_rc_box_new0 (WeftFile);
  self->path = g_strdup (path);
  self->name = g_strdup (name);
  self->size = status.st_size;
  self->modified_ns = weft_time_clamp ((__int128) status.st_mtim.tv_sec * WEFT_NS_PER_SECOND
                                       + status.st_mtim.tv_nsec);
  self->changed_ns = weft_time_clamp ((__int128) status.st_ctim.tv_sec * WEFT_NS_PER_SECOND
                                      + status.st_ctim.tv_nsec);
  self->device = status.st_dev;
  self->inode = status.st_ino;
  self->fd = fd;
  weft_read_at (fd, 0, self->head, MIN (self->size, sizeof self->head));
  self->idle_link.data = self;

  g_mutex_lock (&pool_mutex);
  make_idle (self);
  g_mutex_unlock (&pool_mutex);
  return self;
}

static void
file_clear (gpointer data)
{
  WeftFile *self = data;

  g_mutex_lock (&pool_mutex);
  if (self->fd >= 0)
    {
      g_queue_unlink (&idle_files, &self->idle_link);
      close (self->fd);
    }
  g_mutex_unlock (&pool_mutex);
  g_free (self->path);
  g_free (self->name);
}

WEFT_DEFINE_COUNTED (WeftFile, weft_file, file_clear)

gboolean
weft_file_continues (const WeftFile *self, const WeftFile *earlier)
{
  g_return_val_if_fail (self != NULL, FALSE);
  g_return_val_if_fail (earlier != NULL, FALSE);

  return (self->device == earlier->device && self->inode == earlier->inode)
         || (g_str_equal (self->path, earlier->path)
             && memcmp (self->head, earlier->head, MIN (earlier->size, sizeof self->head)) == 0);
}

static int
reopen (const WeftFile *self)
{
  int fd = open (self->path, OPEN_FLAGS);
  struct stat status;

  if (fd >= 0 && (fstat (fd, &status) != 0 || status.st_ino != self->inode))
    {
      close (fd);
      return -1;
    }
  return fd;
}

static int
acquire_descriptor (WeftFile *self)
{
  int fd;

  g_mutex_lock (&pool_mutex);
  if (self->fd < 0)
    self->fd = reopen (self);
  else if (self->readers == 0)
    g_queue_unlink (&idle_files, &self->idle_link);
  fd = self->fd;
  if (fd >= 0)
    self->readers++;
  g_mutex_unlock (&pool_mutex);
  return fd;
}

static void
release_descriptor (WeftFile *self)
{
  g_mutex_lock (&pool_mutex);
  if (--self->readers == 0)
    make_idle (self);
  g_mutex_unlock (&pool_mutex);
}

gsize
weft_read_at (int fd, guint64 offset, void *buffer, gsize length)
{
  gsize done = 0;

  while (done < length && offset <= G_MAXINT64 - length)
    {
      gssize got = pread (fd, (char *) buffer + done, length - done, (off_t) (offset + done));

      if (got > 0)
        done += got;
      else if (got == 0 || errno != EINTR)
        break;
    }
  return done;
}

gsize
weft_file_read (WeftFile *self, guint64 offset, void *buffer, gsize length)
{
  g_return_val_if_fail (self != NULL, 0);

  int fd = acquire_descriptor (self);
  gsize done;

  if (fd < 0)
    return 0;

  done = weft_read_at (fd, offset, buffer, length);
  release_descriptor (self);
  return done;
}

gboolean
weft_write_at (int fd, guint64 offset, const void *bytes, gsize length)
{
  for (gsize done = 0; done < length;)
    {
      gssize put = pwrite (fd, (const char *) bytes + done, length - done, (off_t) (offset + done));

      if (put >= 0)
        done += put;
      else if (errno != EINTR)
        return FALSE;
    }
  return TRUE;
}
