#include "core/index/weft-section.h"

#include <unistd.h>

#include "config.h"
#include "core/base/weft-cache-dir.h"
#include "core/base/weft-cache-file.h"
#include "core/base/weft-limits.h"
#include "core/index/weft-index-private.h"
#include "core/index/weft-trace-digest.h"

/* Raise it when the store or this file's layout changes, or a format gives other events. */
#define CACHE_VERSION 3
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

  if (index->options.no_cache || producer->reads_symbols || trace->horizon <= WEFT_TIME_MAX)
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

gboolean
weft_section_load (WeftProducer *producer, const WeftTrace *trace)
{
  g_autofree char *path = find_path (producer, trace);
  int fd = path != NULL ? weft_cache_dir_hold (path) : -1;
  g_autofree guint8 *bytes = NULL;
  guint64 store_bytes;
  WeftUnpacker in;
  gboolean loaded;

  if (fd < 0)
    return FALSE;
  if ((bytes = weft_cache_file_read (fd, &store_bytes, &in)) == NULL)
    {
      close (fd);
      return FALSE;
    }

  weft_store_lock (producer->store);
  loaded = weft_store_unpack (producer->store, &in, fd, store_bytes <= MAX_VERIFIED_BYTES);
  if (loaded)
    {
      producer->class->unpack (producer, &in, trace);
      g_atomic_pointer_set (&producer->cache_path, g_steal_pointer (&path));
      g_atomic_int_set (&producer->is_damaged, in.failed);
    }
  weft_store_unlock (producer->store);
  return loaded;
}

void
weft_section_save (WeftProducer *producer, const WeftTrace *trace)
{
  g_autofree char *path = find_path (producer, trace);
  g_autoptr (GByteArray) out = g_byte_array_new ();
  guint64 store_bytes;
  int fd;

  if (path == NULL)
    return;

  weft_store_lock (producer->store);
  fd = weft_store_pack (producer->store, out, &store_bytes);
  producer->class->pack (producer, out);
  weft_store_unlock (producer->store);
  if (weft_cache_file_keep (fd, store_bytes, out, path))
    g_atomic_pointer_set (&producer->cache_path, g_steal_pointer (&path));
}
