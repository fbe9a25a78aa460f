#include "core/formats/perf/weft-perf-copy.h"

#include <glib/gstdio.h>
#include <unistd.h>

#include "config.h"
#include "core/base/weft-cache-dir.h"
#include "core/base/weft-cache-file.h"
#include "core/base/weft-counted.h"
#include "core/base/weft-limits.h"
#include "core/decode/weft-bits.h"

/* Raise it whenever the same file would give another copy. */
#define COPY_VERSION 4
/* A smaller copy is quickly made again. */
#define MIN_KEPT_BYTES (4 * WEFT_MIB)

static void
copy_clear (gpointer data)
{
  WeftPerfCopy *self = data;

  if (self->content.fd >= 0)
    close (self->content.fd);
  g_clear_pointer (&self->content.streams, g_ptr_array_unref);
  weft_diagnostics_unref (self->content.diagnostics);
  g_free (self->path);
}

WEFT_DEFINE_COUNTED (WeftPerfCopy, weft_perf_copy, copy_clear)

static WeftPerfCopy *
copy_new (int fd)
{
  WeftPerfCopy *self = g_atomic_rc_box_new0 (WeftPerfCopy);

  self->content.fd = fd;
  self->content.diagnostics = weft_diagnostics_new ();
  return self;
}

/* The diagnostics are kept as text, so that names and the language count too. */
static char *
find_path (GPtrArray *files)
{
  g_autoptr (GByteArray) key = g_byte_array_new ();
  g_autofree char *digest = NULL;
  g_autofree char *name = NULL;

  weft_pack_string (key, WEFT_VERSION " " G_STRINGIFY (COPY_VERSION));
  weft_pack_string (key, g_get_language_names ()[0]);
  for (guint i = 0; i < files->len; i++)
    {
      const WeftFile *file = g_ptr_array_index (files, i);
      guint64 identity[] = { file->size, file->inode, file->modified_ns, file->changed_ns };

      weft_pack_string (key, file->name);
      g_byte_array_append (key, (const guint8 *) identity, sizeof identity);
    }
  digest = g_compute_checksum_for_data (G_CHECKSUM_SHA1, key->data, key->len);
  name = g_strconcat ("perf-", digest, NULL);
  return weft_cache_dir_path (name, NULL);
}

static void
pack_blocks (const GArray *blocks, GByteArray *out)
{
  weft_pack_number (out, blocks->len);
  for (guint i = 0; i < blocks->len; i++)
    {
      const WeftPerfBlock *block = &g_array_index (blocks, WeftPerfBlock, i);

      weft_pack_number (out, block->offset);
      weft_pack_number (out, block->first_time);
      weft_pack_number (out, block->last_time);
      weft_pack_number (out, block->size);
      weft_pack_number (out, block->checksum);
      weft_pack_number (out, block->has_gap);
    }
}

static GArray *
unpack_blocks (WeftUnpacker *in)
{
  GArray *blocks = g_array_new (FALSE, FALSE, sizeof (WeftPerfBlock));

  for (guint left = weft_unpack_count (in); left > 0; left--)
    {
      WeftPerfBlock block = { .offset = weft_unpack_number (in) };

      block.first_time = weft_unpack_number (in);
      block.last_time = weft_unpack_number (in);
      block.size = weft_unpack_below (in, 2 * WEFT_MAX_EVENT_BYTES);
      block.checksum = weft_unpack_number (in);
      block.has_gap = weft_unpack_number (in) != 0;
      g_array_append_val (blocks, block);
    }
  return blocks;
}

static gboolean
save (const WeftPerfImport *content, guint64 size, const char *path)
{
  g_autoptr (GByteArray) out = g_byte_array_new ();

  weft_pack_number (out, content->first_time);
  weft_pack_number (out, content->streams->len);
  for (guint i = 0; i < content->streams->len; i++)
    pack_blocks (g_ptr_array_index (content->streams, i), out);
  weft_diagnostics_pack (content->diagnostics, out);
  return weft_cache_file_keep (content->fd, size, out, path);
}

/* NULL if there is no sound copy. */
static WeftPerfCopy *
load (const char *path)
{
  g_autoptr (WeftPerfCopy) self = copy_new (weft_cache_dir_hold (path));
  WeftPerfImport *content = &self->content;
  WeftUnpacker in;
  guint64 size;
  g_autofree guint8 *packed = weft_cache_file_read (content->fd, &size, &in);

  if (packed == NULL)
    return NULL;

  content->first_time = weft_unpack_number (&in);
  content->streams = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  for (guint left = weft_unpack_count (&in); left > 0; left--)
    g_ptr_array_add (content->streams, unpack_blocks (&in));
  weft_diagnostics_unpack (content->diagnostics, &in);
  self->path = g_strdup (path);
  return in.failed ? NULL : g_steal_pointer (&self);
}

static WeftPerfCopy *
make (const WeftLoader *loader,
      const WeftPerfLayout *layout,
      GPtrArray *files,
      const char *path,
      GError **error)
{
  g_autoptr (WeftPerfCopy) self = copy_new (weft_cache_dir_open_scratch (error));
  guint64 size;

  if (self->content.fd < 0
      || !weft_perf_import (&self->content, layout, files, loader->cancellable, error))
    return NULL;

  size = lseek (self->content.fd, 0, SEEK_END);
  if (path != NULL && size >= MIN_KEPT_BYTES && save (&self->content, size, path))
    self->path = g_strdup (path);
  return g_steal_pointer (&self);
}

WeftPerfCopy *
weft_perf_copy_open (const WeftLoader *loader,
                     const WeftPerfLayout *layout,
                     GPtrArray *files,
                     GError **error)
{
  const WeftOpenOptions *options = loader->options;
  g_autofree char *path = options->no_cache || options->growing ? NULL : find_path (files);
  WeftPerfCopy *self = path != NULL && !options->strict ? load (path) : NULL;

  if (self == NULL)
    self = make (loader, layout, files, path, error);
  if (self != NULL)
    weft_diagnostics_append_all (loader->diagnostics, self->content.diagnostics);
  return self;
}

GByteArray *
weft_perf_copy_read (const WeftPerfCopy *self, const WeftPerfBlock *block)
{
  g_autoptr (GByteArray) bytes = g_byte_array_sized_new (block->size + WEFT_BITS_SLACK);

  g_byte_array_set_size (bytes,
                         weft_read_at (self->content.fd, block->offset, bytes->data, block->size));
  if (bytes->len == block->size && weft_checksum (bytes->data, bytes->len) == block->checksum)
    return g_steal_pointer (&bytes);

  if (self->path != NULL)
    g_unlink (self->path);
  return NULL;
}
