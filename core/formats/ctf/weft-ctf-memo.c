#include "formats/ctf/weft-ctf-memo.h"

typedef char *(*KeyFunc) (gconstpointer item);

WeftCtfDescription *
weft_ctf_description_new (const char *name, gboolean growing)
{
  WeftCtfDescription *self = g_atomic_rc_box_new0 (WeftCtfDescription);

  self->diagnostics = weft_diagnostics_new ();
  self->metadata = weft_ctf_metadata_new (name, self->diagnostics, growing);
  return self;
}

WeftCtfDescription *
weft_ctf_description_ref (WeftCtfDescription *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
description_clear (gpointer data)
{
  WeftCtfDescription *self = data;

  weft_ctf_metadata_free (self->metadata);
  g_clear_pointer (&self->schema, weft_schema_unref);
  weft_diagnostics_unref (self->diagnostics);
}

void
weft_ctf_description_unref (WeftCtfDescription *self)
{
  g_atomic_rc_box_release_full (self, description_clear);
}

WeftCtfMemo *
weft_ctf_memo_new (void)
{
  WeftCtfMemo *self = g_atomic_rc_box_new0 (WeftCtfMemo);

  self->folders = g_ptr_array_new_with_free_func (g_free);
  self->descriptions = g_ptr_array_new_with_free_func ((GDestroyNotify) weft_ctf_description_unref);
  self->scans =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) weft_ctf_scan_unref);
  return self;
}

static void
memo_clear (gpointer data)
{
  WeftCtfMemo *self = data;

  g_ptr_array_unref (self->folders);
  g_ptr_array_unref (self->descriptions);
  g_hash_table_unref (self->scans);
}

void
weft_ctf_memo_unref (WeftCtfMemo *self)
{
  g_atomic_rc_box_release_full (self, memo_clear);
}

void
weft_ctf_memo_attach (WeftCtfMemo *self, WeftStream *stream)
{
  stream->format_data = g_atomic_rc_box_acquire (self);
  stream->free_format_data = (GDestroyNotify) weft_ctf_memo_unref;
}

const WeftCtfMemo *
weft_ctf_memo_find (const WeftTrace *trace)
{
  for (guint i = 0; trace != NULL && i < trace->streams->len; i++)
    if (weft_trace_stream (trace, i)->free_format_data == (GDestroyNotify) weft_ctf_memo_unref)
      return weft_trace_stream (trace, i)->format_data;
  return NULL;
}

static int
compare_ranks (gconstpointer a, gconstpointer b, gpointer ranks)
{
  /* What has no rank goes last. */
  guint first = GPOINTER_TO_UINT (g_hash_table_lookup (ranks, *(gconstpointer *) a)) - 1;
  guint second = GPOINTER_TO_UINT (g_hash_table_lookup (ranks, *(gconstpointer *) b)) - 1;

  return (first > second) - (first < second);
}

static void
sort_like (GPtrArray *items, const GPtrArray *earlier, KeyFunc make_key)
{
  g_autoptr (GHashTable) by_key = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GHashTable) ranks = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < earlier->len; i++)
    g_hash_table_insert (by_key, make_key (g_ptr_array_index (earlier, i)),
                         GUINT_TO_POINTER (i + 1));
  for (guint i = 0; i < items->len; i++)
    {
      g_autofree char *key = make_key (g_ptr_array_index (items, i));

      g_hash_table_insert (ranks, g_ptr_array_index (items, i), g_hash_table_lookup (by_key, key));
    }
  g_ptr_array_sort_with_data (items, compare_ranks, ranks);
}

static char *
make_folder_key (gconstpointer path)
{
  return g_strdup (path);
}

/* A file may hold several streams. */
static char *
make_stream_key (gconstpointer data)
{
  const WeftStream *stream = data;
  const WeftFile *file = stream->files->len > 0 ? g_ptr_array_index (stream->files, 0) : NULL;

  return g_strdup_printf ("%" G_GUINT64_FORMAT " %s",
                          stream->packets->len > 0 ? weft_stream_packet (stream, 0)->offset : 0,
                          file != NULL ? file->path : "");
}

void
weft_ctf_memo_sort_folders (const WeftCtfMemo *self, GPtrArray *paths)
{
  if (self != NULL)
    sort_like (paths, self->folders, make_folder_key);
}

void
weft_ctf_memo_sort_streams (const WeftTrace *trace, GPtrArray *streams)
{
  if (trace != NULL)
    sort_like (streams, trace->streams, make_stream_key);
}
