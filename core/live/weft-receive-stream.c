#include "core/live/weft-receivers.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <termios.h>
#include <unistd.h>

#include "core/base/weft-error.h"
#include "core/base/weft-limits.h"

#define CHUNK_BYTES ((gsize) 256 * 1024)

typedef struct
{
  char *name;
  int fd;
  gboolean is_serial;
  struct termios settings; /* to put back */
} Input;

static void
input_clear (Input *self)
{
  if (self->is_serial)
    tcsetattr (self->fd, TCSANOW, &self->settings);
  if (self->fd >= 0)
    close (self->fd);
  g_free (self->name);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Input, input_clear)

static gboolean
fail_to_read (const Input *self, GError **error)
{
  g_set_error (error, WEFT_ERROR, WEFT_ERROR_NOT_FOUND, _ ("Cannot read %s: %s"), self->name,
               g_strerror (errno));
  return FALSE;
}

static gboolean
input_open (Input *self, const char *path, GError **error)
{
  gboolean is_standard = g_str_equal (path, "-");

  self->name = is_standard ? g_strdup (_ ("standard input")) : g_filename_display_name (path);
  /* Without O_NONBLOCK, opening a FIFO would wait for its writer and could not be cancelled. */
  self->fd = is_standard ? fcntl (STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                         : open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  if (self->fd < 0)
    return fail_to_read (self, error);

  /* A terminal would edit and echo the bytes. Its speed stays as the user set it. */
  self->is_serial = tcgetpgrp (self->fd) < 0 && tcgetattr (self->fd, &self->settings) == 0;
  if (self->is_serial)
    {
      struct termios raw = self->settings;

      cfmakeraw (&raw);
      raw.c_iflag &= ~(tcflag_t) IXOFF;
      raw.c_cflag |= CLOCAL | CREAD;
      tcsetattr (self->fd, TCSANOW, &raw);
    }
  return TRUE;
}

/* Returns the bytes read: 0 at the end, and -1 with an error. */
static gssize
input_read (const Input *self, guint8 *buffer, GCancellable *cancellable, GError **error)
{
  GPollFD watched[2] = { { self->fd, G_IO_IN } };
  gboolean can_cancel = g_cancellable_make_pollfd (cancellable, &watched[1]);
  gssize got = -1;

  while (got < 0 && !g_cancellable_set_error_if_cancelled (cancellable, error))
    {
      if (g_poll (watched, 1 + can_cancel, -1) <= 0 || watched[0].revents == 0)
        continue;
      got = read (self->fd, buffer, CHUNK_BYTES);
      if (got < 0 && errno == EIO && self->is_serial)
        got = 0; /* unplugged */
      if (got < 0 && errno != EAGAIN && errno != EINTR && !fail_to_read (self, error))
        break;
    }
  if (can_cancel)
    g_cancellable_release_fd (cancellable);
  return got;
}

static gboolean
pour (const Input *input,
      WeftSpool *spool,
      gboolean is_metadata,
      GCancellable *cancellable,
      GError **error)
{
  const char *path =
      weft_spool_name_file (spool, weft_spool_get_folder (spool), "stream", is_metadata);
  g_autofree guint8 *buffer = g_malloc (CHUNK_BYTES);
  guint64 total = 0;
  gssize got;

  while ((got = input_read (input, buffer, cancellable, error)) > 0)
    {
      if (is_metadata && (total += got) > WEFT_MAX_METADATA_BYTES)
        {
          g_set_error (error, WEFT_ERROR, WEFT_ERROR_LIMIT,
                       _ ("%s is larger than the limit of %d MiB for metadata"), input->name,
                       (int) (WEFT_MAX_METADATA_BYTES / WEFT_MIB));
          return FALSE;
        }
      if (!weft_spool_append (spool, path, buffer, got, error))
        return FALSE;
      weft_spool_commit (spool, path);
    }
  return got == 0 && weft_spool_append (spool, path, buffer, 0, error);
}

gboolean
weft_receive_stream (WeftSpool *spool,
                     const char *path,
                     const char *metadata,
                     GCancellable *cancellable,
                     GError **error)
{
  g_auto (Input) description = { .fd = -1 };
  g_auto (Input) stream = { .fd = -1 };

  if (!input_open (&description, metadata, error)
      || !pour (&description, spool, TRUE, cancellable, error)
      || !input_open (&stream, path, error))
    return FALSE;
  /* A lone stream waits for no other. */
  weft_spool_set_bounds (spool, g_array_new (FALSE, FALSE, sizeof (WeftBound)));
  return pour (&stream, spool, FALSE, cancellable, error);
}
