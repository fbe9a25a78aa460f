/* Lays what the front ends have loaded over the previous trace, so that sources, streams and
 * packets keep their indexes whatever has happened on disk. Files are known by their inodes first,
 * because a rotation moves them. What has vanished stays, and what is new comes last. */
#include "core/formats/open/weft-arrange.h"

#include <glib/gi18n-lib.h>

#include "core/base/weft-error.h"
#include "core/decode/weft-decoder.h"

/* A file of one of the previous streams. A file that holds several streams has several. */
typedef struct
{
  const WeftStream *stream;
  guint file;
  guint last_packet; /* G_MAXUINT if it has none */
} Use;

typedef struct
{
  const WeftTrace *previous;
  GHashTable *by_inode; /* these two lead to arrays of Use */
  GHashTable *by_path;
} Succession;

static void
add_use (GHashTable *table, gpointer key, Use use)
{
  GArray *uses = g_hash_table_lookup (table, key);

  if (uses == NULL)
    g_hash_table_insert (table, key, uses = g_array_new (FALSE, FALSE, sizeof (Use)));
  g_array_append_val (uses, use);
}

static void
note_uses (const Succession *self, const WeftStream *stream)
{
  g_autofree guint *last = g_new (guint, stream->files->len);

  memset (last, 0xff, stream->files->len * sizeof *last);
  for (guint i = 0; i < stream->packets->len; i++)
    last[weft_stream_packet (stream, i)->file] = i;
  for (guint i = 0; i < stream->files->len; i++)
    {
      WeftFile *file = g_ptr_array_index (stream->files, i);

      add_use (self->by_inode, &file->inode, (Use){ stream, i, last[i] });
      add_use (self->by_path, file->path, (Use){ stream, i, last[i] });
    }
}

/* `uses` may be NULL. */
static const Use *
choose_use (const GArray *uses, const WeftStream *stream, const WeftFile *file)
{
  for (guint i = uses != NULL ? uses->len : 0; i-- > 0;)
    {
      const Use *use = &g_array_index (uses, Use, i);

      if (use->stream->class->id == stream->class->id && use->stream->cpu == stream->cpu
          && use->stream->instance == stream->instance
          && weft_file_continues (file, g_ptr_array_index (use->stream->files, use->file)))
        return use;
    }
  return NULL;
}

/* How the previous trace used a file of `stream`, for that same stream; or NULL. */
static const Use *
find_use (const Succession *self, const WeftStream *stream, guint index)
{
  const WeftFile *file = g_ptr_array_index (stream->files, index);
  const Use *use = choose_use (g_hash_table_lookup (self->by_inode, &file->inode), stream, file);

  return use != NULL ? use
                     : choose_use (g_hash_table_lookup (self->by_path, file->path), stream, file);
}

static const WeftStream *
find_earlier_stream (const Succession *self, const WeftStream *stream)
{
  const Use *use = NULL;

  for (guint i = 0; use == NULL && i < stream->files->len; i++)
    use = find_use (self, stream, i);
  return use != NULL ? use->stream : NULL;
}

/* Whether every class of `earlier` is in `schema`, at the same place. */
static gboolean
keeps_classes (const WeftSchema *schema, const WeftSchema *earlier)
{
  if (schema->stream_classes->len < earlier->stream_classes->len
      || schema->event_classes->len < earlier->event_classes->len
      || memcmp (schema->uuid, earlier->uuid, sizeof schema->uuid) != 0)
    return FALSE;
  for (guint i = 0; schema != earlier && i < earlier->stream_classes->len; i++)
    if (((WeftStreamClass *) g_ptr_array_index (schema->stream_classes, i))->id
        != ((WeftStreamClass *) g_ptr_array_index (earlier->stream_classes, i))->id)
      return FALSE;
  return TRUE;
}

static WeftSource *
copy_source (const WeftSource *source)
{
  WeftSource *copy = g_new0 (WeftSource, 1);

  copy->folders = g_ptr_array_copy (source->folders, (GCopyFunc) (GCallback) g_strdup, NULL);
  copy->schema = weft_schema_ref (source->schema);
  copy->decoder = weft_decoder_ref (source->decoder);
  return copy;
}

/* Gives a source that has no place yet the place of `earlier`, if that is free and fits it. */
static void
claim_source (GPtrArray *placed,
              const WeftSource *earlier,
              const WeftSource *source,
              gboolean *has_place)
{
  if (has_place[source->index] || placed->pdata[earlier->index] != NULL
      || !keeps_classes (source->schema, earlier->schema))
    return;
  placed->pdata[earlier->index] = (gpointer) source;
  has_place[source->index] = TRUE;
}

static void
place_sources (const Succession *self, WeftTrace *trace)
{
  const GPtrArray *earlier = self->previous->sources;
  g_autoptr (GHashTable) by_folder = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GPtrArray) placed = g_ptr_array_new ();
  g_autofree gboolean *has_place = g_new0 (gboolean, trace->sources->len);

  g_ptr_array_set_size (placed, (int) earlier->len);
  for (guint i = 0; i < trace->streams->len; i++)
    {
      const WeftStream *stream = weft_trace_stream (trace, i),
                       *before = find_earlier_stream (self, stream);

      if (before != NULL)
        claim_source (placed, before->source, stream->source, has_place);
    }
  for (guint i = 0; i < earlier->len; i++)
    g_hash_table_insert (by_folder, weft_trace_source (self->previous, i)->folders->pdata[0],
                         earlier->pdata[i]);
  for (guint i = 0; i < trace->sources->len; i++)
    {
      const WeftSource *source = weft_trace_source (trace, i),
                       *before = g_hash_table_lookup (by_folder, source->folders->pdata[0]);

      if (before != NULL)
        claim_source (placed, before, source, has_place);
      if (!has_place[i])
        g_ptr_array_add (placed, (gpointer) source);
    }

  g_free (g_ptr_array_steal (trace->sources, NULL));
  for (guint i = 0; i < placed->len; i++)
    {
      WeftSource *source =
          placed->pdata[i] != NULL ? placed->pdata[i] : copy_source (earlier->pdata[i]);

      source->index = i;
      g_ptr_array_add (trace->sources, source);
    }
}

static WeftStream *
copy_stream (const WeftTrace *trace, const WeftStream *stream)
{
  const WeftSource *source = weft_trace_source (trace, stream->source->index);
  WeftStream *copy = weft_stream_new (
      source, g_ptr_array_index (source->schema->stream_classes, stream->class->index),
      stream->name);

  copy->index = stream->index;
  copy->channel = g_strdup (stream->channel);
  copy->cpu = stream->cpu;
  copy->instance = stream->instance;
  copy->expand = stream->expand;
  g_ptr_array_extend (copy->files, stream->files, (GCopyFunc) (GCallback) weft_file_ref, NULL);
  g_array_append_vals (copy->packets, stream->packets->data, stream->packets->len);
  return copy;
}

static gboolean
is_new (const WeftPacket *packet, const Use *use)
{
  const WeftPacket *last;

  if (use == NULL || use->last_packet == G_MAXUINT)
    return TRUE;
  last = weft_stream_packet (use->stream, use->last_packet);
  /* A ring of files may use one of them again, from its start. */
  return packet->offset > last->offset
         || (packet->offset == last->offset && packet->first_bit > last->first_bit)
         || (use->stream->class->clock != NULL
             && weft_clock_map_to_axis (&use->stream->map, packet->begin) > last->end);
}

/* Appends to `target` the packets of `loaded` that no previous stream has. */
static void
take_new_packets (const Succession *self,
                  WeftTrace *trace,
                  WeftStream *target,
                  const WeftStream *loaded)
{
  g_autofree const Use **uses = g_new (const Use *, loaded->files->len);
  g_autofree guint *places = g_new (guint, loaded->files->len);

  for (guint i = 0; i < loaded->files->len; i++)
    {
      WeftFile *file = weft_file_ref (g_ptr_array_index (loaded->files, i));
      const Use *use = uses[i] = find_use (self, loaded, i);

      places[i] =
          use != NULL && use->stream->index == target->index ? use->file : target->files->len;
      if (places[i] == target->files->len)
        g_ptr_array_add (target->files, file);
      else
        {
          weft_file_unref (target->files->pdata[places[i]]);
          target->files->pdata[places[i]] = file;
        }
    }
  for (guint i = 0; i < loaded->packets->len; i++)
    {
      WeftPacket packet = *weft_stream_packet (loaded, i);
      const Use *use = uses[packet.file];

      packet.file = places[packet.file];
      if (is_new (&packet, use))
        g_array_append_val (target->packets, packet);
      else if (packet.offset == weft_stream_packet (use->stream, use->last_packet)->offset)
        /* Only the next packet tells of a loss. */
        g_array_index (weft_trace_stream (trace, use->stream->index)->packets, WeftPacket,
                       use->last_packet)
            .flags |= packet.flags & WEFT_PACKET_GAP_AFTER;
    }
}

static void
place_stream (const Succession *self, WeftTrace *trace, WeftStream *loaded)
{
  const WeftStream *before = find_earlier_stream (self, loaded);
  WeftStream *target;

  if (before != NULL && before->source->index == loaded->source->index)
    target = g_ptr_array_index (trace->streams, before->index);
  else
    {
      target = weft_stream_new (loaded->source, loaded->class, loaded->name);
      target->index = trace->streams->len;
      target->channel = g_strdup (loaded->channel);
      target->cpu = loaded->cpu;
      target->instance = loaded->instance;
      g_ptr_array_add (trace->streams, target);
    }
  if (target->format_data == NULL)
    {
      target->expand = loaded->expand;
      target->format_data = g_steal_pointer (&loaded->format_data);
      target->free_format_data = g_steal_pointer (&loaded->free_format_data);
    }
  take_new_packets (self, trace, target, loaded);
}

gboolean
weft_arrange_succession (WeftTrace *trace, const WeftTrace *previous, GError **error)
{
  g_autoptr (GHashTable) by_inode =
      g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL, (GDestroyNotify) g_array_unref);
  g_autoptr (GHashTable) by_path =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) g_array_unref);
  g_autoptr (GPtrArray) loaded = NULL;
  Succession self = { previous, by_inode, by_path };

  for (guint i = 0; i < previous->streams->len; i++)
    note_uses (&self, weft_trace_stream (previous, i));
  place_sources (&self, trace);

  loaded = trace->streams;
  trace->streams = g_ptr_array_new_with_free_func ((GDestroyNotify) weft_stream_free);
  for (guint i = 0; i < previous->streams->len; i++)
    g_ptr_array_add (trace->streams, copy_stream (trace, weft_trace_stream (previous, i)));
  for (guint i = 0; i < loaded->len; i++)
    place_stream (&self, trace, g_ptr_array_index (loaded, i));

  for (guint i = 0; i < previous->streams->len; i++)
    if (weft_trace_stream (previous, i)->format_data != NULL
        && weft_trace_stream (trace, i)->format_data == NULL)
      {
        g_set_error (error, WEFT_ERROR, WEFT_ERROR_NOT_FOUND,
                     _ ("The stream %s was removed or replaced"),
                     weft_trace_stream (trace, i)->name);
        return FALSE;
      }
  return TRUE;
}
