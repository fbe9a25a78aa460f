#include "core/index/weft-section.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "config.h"
#include "core/base/weft-cache-dir.h"
#include "core/base/weft-limits.h"
#include "core/index/weft-index-private.h"
#include "core/index/weft-trace-digest.h"

/* Raise it when the store or this file's layout changes, or a format gives other events. */
#define CACHE_VERSION 2
/* Up to this size every block is checked on loading; beyond, when it is read. */
#define MAX_VERIFIED_BYTES (32 * WEFT_MIB)

/* NULL if there is no cache to be had. */
static char *
find_path (const WeftProducer *producer, const WeftTrace *trace)
{
  WeftIndex *index = producer->index;
  const WeftProducer *basis =
      producer->needs != WEFT_NEEDS_NOTHING ? &index->states->producer : producer;
  g_autofree char *all = NULL;
  g_autofree char *digest = NULL;
  g_autofree char *name = NULL;

  if (index->options.no_cache || trace->horizon <= WEFT_TIME_MAX)
    return NULL;
  if (g_once_init_enter (&index->trace_digest))
    g_once_init_leave (&index->trace_digest, weft_trace_digest (trace));

  all = g_strdup_printf ("%s %d %s %u %u %zu %s%s", WEFT_VERSION, CACHE_VERSION,
                         index->trace_digest, producer->class->version, basis->class->version,
                         strlen (producer->key), producer->key, basis->key);
  digest = g_compute_checksum_for_string (G_CHECKSUM_SHA1, all, -1);
  name = g_strconcat (producer->class->name, "-", digest, NULL);
  return weft_cache_dir_path (name, NULL);
}

/* The packed part, with the room after it that unpacking needs; or NULL. */
static guint8 *
read_packed (int fd, WeftSectionFooter *footer, gsize *length)
{
  off_t size = lseek (fd, 0, SEEK_END) - (off_t) sizeof *footer;
  g_autofree guint8 *bytes = NULL;

  if (size < 0 || weft_read_at (fd, size, footer, sizeof *footer) != sizeof *footer
      || footer->store_bytes >= (guint64) size)
    return NULL;

  *length = size - footer->store_bytes;
  if ((bytes = g_try_malloc0 (*length + WEFT_MAX_VARINT_BYTES)) == NULL
      || weft_read_at (fd, footer->store_bytes, bytes, *length) != *length
      || weft_checksum (bytes, *length) != footer->checksum)
    return NULL;
  return g_steal_pointer (&bytes);
}

gboolean
weft_section_load (WeftProducer *producer, const WeftTrace *trace)
{
  g_autofree char *path = find_path (producer, trace);
  int fd = path != NULL ? weft_cache_dir_hold (path) : -1;
  g_autofree guint8 *bytes = NULL;
  WeftSectionFooter footer;
  WeftUnpacker in;
  gboolean loaded;
  gsize length;

  if (fd < 0)
    return FALSE;
  if ((bytes = read_packed (fd, &footer, &length)) == NULL)
    {
      close (fd);
      return FALSE;
    }

  in = (WeftUnpacker){ bytes, bytes + length, FALSE };
  weft_store_lock (producer->store);
  loaded = weft_store_unpack (producer->store, &in, fd, footer.store_bytes <= MAX_VERIFIED_BYTES);
  if (loaded)
    {
      producer->class->unpack (producer, &in, trace);
      g_atomic_pointer_set (&producer->cache_path, g_steal_pointer (&path));
      g_atomic_int_set (&producer->is_damaged, in.failed);
    }
  weft_store_unlock (producer->store);
  return loaded;
}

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

void
weft_section_save (WeftProducer *producer, const WeftTrace *trace)
{
  g_autofree char *path = find_path (producer, trace);
  g_autoptr (GByteArray) out = g_byte_array_new ();
  WeftSectionFooter footer;
  int fd;

  if (path == NULL)
    return;

  weft_store_lock (producer->store);
  fd = weft_store_pack (producer->store, out, &footer.store_bytes);
  producer->class->pack (producer, out);
  weft_store_unlock (producer->store);
  footer.checksum = weft_checksum (out->data, out->len);
  g_byte_array_append (out, (const guint8 *) &footer, sizeof footer);

  if (fd < 0 || !weft_write_at (fd, footer.store_bytes, out->data, out->len))
    return;
  flock (fd, LOCK_SH);
  if (!name_file (fd, footer.store_bytes + out->len, path))
    return;
  g_atomic_pointer_set (&producer->cache_path, g_steal_pointer (&path));
  weft_cache_dir_trim ();
}
