#include "core/base/weft-cache-file.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "core/base/weft-cache-dir.h"
#include "core/base/weft-file.h"

/* For file systems on which a nameless file cannot be given a name. */
static gboolean
copy_file (int from, guint64 length, const char *path)
{
  int to = open (path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  off_t offset = 0;

  if (to < 0)
    return FALSE;
  while ((guint64) offset < length && sendfile (to, from, &offset, length - offset) > 0)
    continue;
  return close (to) == 0 && (guint64) offset == length;
}

static gboolean
name_file (int fd, guint64 length, const char *path)
{
  g_autofree char *link = g_strdup_printf ("/proc/self/fd/%d", fd);
  g_autofree char *temporary = g_strdup_printf ("%s.%08x", path, g_random_int ());

  if ((linkat (AT_FDCWD, link, AT_FDCWD, temporary, AT_SYMLINK_FOLLOW) == 0
       || copy_file (fd, length, temporary))
      && g_rename (temporary, path) == 0)
    return TRUE;

  g_unlink (temporary);
  return FALSE;
}

gboolean
weft_cache_file_keep (int fd, guint64 block_bytes, GByteArray *packed, const char *path)
{
  g_return_val_if_fail (packed != NULL, FALSE);
  g_return_val_if_fail (path != NULL, FALSE);

  WeftCacheFooter footer = { block_bytes, weft_checksum (packed->data, packed->len) };

  g_byte_array_append (packed, (const guint8 *) &footer, sizeof footer);
  if (fd < 0 || !weft_write_at (fd, block_bytes, packed->data, packed->len))
    return FALSE;

  flock (fd, LOCK_SH);
  if (!name_file (fd, block_bytes + packed->len, path))
    return FALSE;
  weft_cache_dir_trim ();
  return TRUE;
}

guint8 *
weft_cache_file_read (int fd, guint64 *block_bytes, WeftUnpacker *in)
{
  WeftCacheFooter footer;
  off_t size = fd >= 0 ? lseek (fd, 0, SEEK_END) - (off_t) sizeof footer : -1;
  g_autofree guint8 *bytes = NULL;
  gsize length;

  g_return_val_if_fail (in != NULL, NULL);

  if (size < 0 || weft_read_at (fd, size, &footer, sizeof footer) != sizeof footer
      || footer.block_bytes >= (guint64) size)
    return NULL;

  length = size - footer.block_bytes;
  if ((bytes = g_try_malloc0 (length + WEFT_MAX_VARINT_BYTES)) == NULL
      || weft_read_at (fd, footer.block_bytes, bytes, length) != length
      || weft_checksum (bytes, length) != footer.checksum)
    return NULL;

  *block_bytes = footer.block_bytes;
  *in = (WeftUnpacker){ bytes, bytes + length, FALSE };
  return g_steal_pointer (&bytes);
}
