/* A cache file is the store's blocks, then the rest of the index in packed form, then a footer. It
 * gets its name only when it is whole, so that neither a kill nor a second writer can leave half of
 * one. The name is a digest of all that the index depends on. */
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "config.h"
#include "core/base/weft-cache-dir.h"
#include "core/base/weft-limits.h"
#include "core/index/weft-index-private.h"

/* Raise it whenever the same trace would give another file. */
#define CACHE_VERSION 1
/* Up to this size every block is checked on loading; beyond, when it is read. */
#define MAX_VERIFIED_BYTES (32 * WEFT_MIB)
#define SAMPLE_BYTES 1024

static void
digest_number (GChecksum *digest, guint64 number)
{
  g_checksum_update (digest, (const guchar *) &number, sizeof number);
}

static void
digest_text (GChecksum *digest, const char *text)
{
  g_checksum_update (digest, (const guchar *) (text != NULL ? text : ""),
                     text != NULL ? (gssize) strlen (text) + 1 : 1);
}

static void
digest_type (GByteArray *out, const WeftType *type)
{
  weft_pack_number (out, type != NULL);
  if (type == NULL)
    return;

  weft_pack_number (out, type->kind | type->is_signed << 4 | type->big_endian << 5
                             | type->mirrored << 6 | type->encoding << 7
                             | (guint64) type->roles << 10);
  weft_pack_number (out, type->bits | (guint64) type->unit_bits << 32);
  weft_pack_number (out, type->align);
  weft_pack_number (out, type->source != NULL ? type->source->reg : type->length);
  weft_pack_number (out, type->reg);
  digest_type (out, type->prefix);
  digest_type (out, type->element);
  for (guint i = 0; i < weft_type_n_members (type); i++)
    {
      const WeftMember *member = weft_type_member (type, i);

      weft_pack_string (out, member->name != NULL ? member->name : "");
      if (member->selectors != NULL)
        g_byte_array_append (out, (guint8 *) member->selectors->data,
                             member->selectors->len * sizeof (WeftBounds));
      digest_type (out, member->type);
    }
}

/* The schema, rather than its file, because each format keeps that in another place. */
static void
digest_schema (GChecksum *digest, const WeftSchema *schema)
{
  g_autoptr (GByteArray) out = g_byte_array_new ();

  digest_type (out, schema->packet_header);
  for (guint i = 0; i < schema->env->len; i++)
    {
      weft_pack_string (out, g_array_index (schema->env, WeftEnvEntry, i).key);
      weft_pack_string (out, g_array_index (schema->env, WeftEnvEntry, i).value);
    }
  for (guint i = 0; i < schema->stream_classes->len; i++)
    {
      const WeftStreamClass *class = g_ptr_array_index (schema->stream_classes, i);

      weft_pack_number (out, class->clock != NULL ? class->clock->frequency : 0);
      weft_pack_after (out, class->clock != NULL ? weft_clock_to_time (class->clock, 0) : 0, 0);
      digest_type (out, class->packet_context);
      digest_type (out, class->event_header);
      digest_type (out, class->event_context);
    }
  for (guint i = 0; i < schema->event_classes->len; i++)
    {
      const WeftEventClass *class = g_ptr_array_index (schema->event_classes, i);

      weft_pack_string (out, class->name);
      weft_pack_number (out, class->id);
      weft_pack_number (out, class->stream_class->index);
      digest_type (out, class->context);
      digest_type (out, class->payload);
    }
  g_checksum_update (digest, out->data, out->len);
}

/* Reading all of a file would take as long as indexing it. No write leaves its change time as it
 * was; the samples are for file systems whose times are coarse. */
static void
digest_file (GChecksum *digest, WeftFile *file)
{
  guint8 sample[SAMPLE_BYTES];

  digest_text (digest, file->name);
  digest_number (digest, file->size);
  digest_number (digest, file->inode);
  digest_number (digest, file->modified_ns);
  digest_number (digest, file->changed_ns);
  for (guint part = 0; part <= 2; part++)
    digest_number (
        digest,
        weft_checksum (sample, weft_file_read (
                                   file, (MAX (file->size, SAMPLE_BYTES) - SAMPLE_BYTES) / 2 * part,
                                   sample, SAMPLE_BYTES)));
}

static void
digest_stream (GChecksum *digest, const WeftStream *stream)
{
  digest_number (digest, stream->source->index);
  digest_number (digest, stream->source->machine);
  g_checksum_update (digest, (const guchar *) &stream->map, sizeof stream->map);
  digest_number (digest, stream->packets->len);
  if (stream->packets->len > 0)
    digest_number (digest, weft_checksum ((const guint8 *) stream->packets->data,
                                          stream->packets->len * sizeof (WeftPacket)));
  for (guint i = 0; i < stream->files->len; i++)
    digest_file (digest, g_ptr_array_index (stream->files, i));
}

char *
weft_index_cache_get_path (const WeftIndex *self, const WeftTrace *trace)
{
  g_autoptr (GChecksum) digest = NULL;
  g_autofree char *name = NULL;

  if (self->options.no_cache || trace->horizon <= WEFT_TIME_MAX)
    return NULL;

  digest = g_checksum_new (G_CHECKSUM_SHA1);
  digest_text (digest, WEFT_VERSION);
  digest_number (digest, CACHE_VERSION);
  digest_text (digest, self->options.rules != NULL ? self->options.rules->text : "");
  /* Diagnostics are kept as they were worded. */
  digest_text (digest, weft_decode_status_describe (WEFT_DECODE_SHORT));
  for (guint i = 0; i < trace->sources->len; i++)
    {
      const WeftSchema *schema = weft_trace_source (trace, i)->schema;

      digest_number (digest, i);
      if (i == 0 || schema != weft_trace_source (trace, i - 1)->schema)
        digest_schema (digest, schema);
    }
  for (guint i = 0; i < trace->streams->len; i++)
    digest_stream (digest, weft_trace_stream (trace, i));

  name = g_strconcat ("index-", g_checksum_get_string (digest), NULL);
  return weft_cache_dir_path (name, NULL);
}

static void
pack_counts (const WeftIndexData *data, GByteArray *out)
{
  weft_pack_number (out, data->counts->len);
  for (guint i = 0; i < data->counts->len; i++)
    {
      const GArray *counts = g_ptr_array_index (data->counts, i);

      weft_pack_number (out, counts->len);
      for (guint class = 0; class < counts->len; class ++)
        weft_pack_number (out, g_array_index (counts, guint64, class));
    }
}

static void
unpack_counts (WeftIndexData *data, WeftUnpacker *in)
{
  for (guint i = 0, n_sources = weft_unpack_count (in); i < n_sources && !in->failed; i++)
    {
      GArray *counts = weft_index_data_get_counts (data, i, weft_unpack_count (in));

      for (guint class = 0; class < counts->len; class ++)
        g_array_index (counts, guint64, class) = weft_unpack_number (in);
    }
}

static void
pack_diagnostics (WeftDiagnostics *diagnostics, GByteArray *out)
{
  g_autoptr (GArray) list = weft_diagnostics_list (diagnostics);

  weft_pack_number (out, list->len);
  for (guint i = 0; i < list->len; i++)
    {
      const WeftDiagnostic *diagnostic = &g_array_index (list, WeftDiagnostic, i);

      weft_pack_number (out, diagnostic->kind);
      weft_pack_string (out, diagnostic->file);
      weft_pack_after (out, diagnostic->offset, -1);
      weft_pack_number (out, diagnostic->range.begin != WEFT_TIME_NONE);
      if (diagnostic->range.begin != WEFT_TIME_NONE)
        {
          weft_pack_after (out, diagnostic->range.begin, 0);
          weft_pack_after (out, diagnostic->range.end, diagnostic->range.begin);
        }
      weft_pack_number (out, diagnostic->amount);
      weft_pack_after (out, diagnostic->cpu, -1);
      weft_pack_number (out, diagnostic->count);
      weft_pack_string (out, diagnostic->cause);
    }
}

static void
unpack_diagnostics (WeftDiagnostics *diagnostics, WeftUnpacker *in)
{
  for (guint left = weft_unpack_count (in); left > 0 && !in->failed; left--)
    {
      WeftDiagnostic diagnostic = { .range = WEFT_RANGE_NONE };

      diagnostic.kind = weft_unpack_below (in, WEFT_N_DIAGNOSTIC_KINDS);
      diagnostic.file = weft_unpack_string (in);
      diagnostic.offset = weft_unpack_after (in, -1);
      if (weft_unpack_number (in))
        {
          diagnostic.range.begin = weft_unpack_time (in, 0);
          diagnostic.range.end = weft_unpack_time (in, diagnostic.range.begin);
        }
      diagnostic.amount = weft_unpack_number (in);
      diagnostic.cpu = (int) weft_unpack_below (in, WEFT_MAX_CPUS + 1) - 1;
      diagnostic.count = weft_unpack_number (in);
      diagnostic.cause = weft_unpack_string (in);
      weft_diagnostics_append (diagnostics, &diagnostic);
    }
}

/* The packed part, with the room after it that unpacking needs; or NULL. */
static guint8 *
read_packed (int fd, WeftCacheFooter *footer, gsize *length)
{
  off_t size = lseek (fd, 0, SEEK_END) - (off_t) sizeof *footer;
  g_autofree guint8 *bytes = NULL;

  if (size < 0 || weft_read_at (fd, size, footer, sizeof *footer) != sizeof *footer
      || footer->version != CACHE_VERSION || footer->store_bytes >= (guint64) size)
    return NULL;

  *length = size - footer->store_bytes;
  if ((bytes = g_try_malloc0 (*length + WEFT_MAX_VARINT_BYTES)) == NULL
      || weft_read_at (fd, footer->store_bytes, bytes, *length) != *length
      || weft_checksum (bytes, *length) != footer->checksum)
    return NULL;
  return g_steal_pointer (&bytes);
}

WeftIndexData *
weft_index_cache_load (const char *path, const WeftTrace *trace, WeftNames *names)
{
  int fd = weft_cache_dir_hold (path);
  g_autoptr (WeftIndexData) data = NULL;
  g_autofree guint8 *bytes = NULL;
  WeftUnpacker in;
  WeftCacheFooter footer;
  gsize length;

  if (fd < 0)
    return NULL;
  if ((bytes = read_packed (fd, &footer, &length)) == NULL)
    {
      close (fd);
      return NULL;
    }

  in = (WeftUnpacker){ bytes, bytes + length, FALSE };
  data = weft_index_data_new (weft_store_unpack (&in, fd), names, trace->range.begin);
  weft_model_unpack (data->model, &in, trace->machines->len);
  weft_chunks_unpack (data->chunks, &in, trace);
  unpack_counts (data, &in);
  unpack_diagnostics (data->diagnostics, &in);
  if (in.failed || (footer.store_bytes <= MAX_VERIFIED_BYTES && !weft_store_verify (data->store)))
    return NULL;

  weft_names_unpack (names, &in);
  return in.failed ? NULL : g_steal_pointer (&data);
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

gboolean
weft_index_cache_save (const char *path, WeftIndexData *data, WeftNames *names)
{
  g_autoptr (GByteArray) out = g_byte_array_new ();
  WeftCacheFooter footer = { .version = CACHE_VERSION };
  int fd;

  weft_store_lock (data->store);
  fd = weft_store_pack (data->store, out, &footer.store_bytes);
  weft_store_unlock (data->store);

  weft_model_pack (data->model, out);
  weft_chunks_pack (data->chunks, out);
  pack_counts (data, out);
  pack_diagnostics (data->diagnostics, out);
  weft_names_pack (names, out);
  footer.checksum = weft_checksum (out->data, out->len);
  g_byte_array_append (out, (const guint8 *) &footer, sizeof footer);

  if (fd < 0 || !weft_write_at (fd, footer.store_bytes, out->data, out->len))
    return FALSE;

  flock (fd, LOCK_SH);
  if (!name_file (fd, footer.store_bytes + out->len, path))
    return FALSE;
  weft_cache_dir_trim ();
  return TRUE;
}
