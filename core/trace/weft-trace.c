#include "core/trace/weft-trace.h"

#include <unistd.h>

#include "core/base/weft-cache-dir.h"
#include "core/base/weft-counted.h"

static void
root_free (gpointer data)
{
  WeftRoot *root = data;

  if (root->temporary_folder != NULL)
    weft_remove_tree (root->temporary_folder);
  if (root->hold_fd >= 0)
    close (root->hold_fd);
  g_free (root->path);
  g_free (root->folder);
  g_free (root->temporary_folder);
  g_free (root);
}

static void
source_free (gpointer data)
{
  WeftSource *source = data;

  g_free (source->name);
  g_ptr_array_unref (source->folders);
  g_clear_pointer (&source->thread_names, g_hash_table_unref);
  weft_decoder_unref (source->decoder);
  weft_schema_unref (source->schema);
  g_free (source);
}

WeftTrace *
weft_trace_new (void)
{
  WeftTrace *self = g_atomic_rc_box_new0 (WeftTrace);

  self->roots = g_ptr_array_new_with_free_func (root_free);
  self->sources = g_ptr_array_new_with_free_func (source_free);
  self->streams = g_ptr_array_new_with_free_func ((GDestroyNotify) weft_stream_free);
  self->machines = g_ptr_array_new_with_free_func (g_free);
  self->horizon = WEFT_TIME_MAX + 1;
  self->diagnostics = weft_diagnostics_new ();
  return self;
}

static void
trace_clear (gpointer data)
{
  WeftTrace *self = data;

  if (self->carry_over != NULL)
    self->free_carry_over (self->carry_over);
  g_free (self->title);
  g_ptr_array_unref (self->streams);
  g_ptr_array_unref (self->sources);
  g_ptr_array_unref (self->roots);
  g_ptr_array_unref (self->machines);
  weft_diagnostics_unref (self->diagnostics);
}

WEFT_DEFINE_COUNTED (WeftTrace, weft_trace, trace_clear)

guint64
weft_stream_estimate_bytes (const WeftStream *self, WeftRange range)
{
  double bits = 0;

  g_return_val_if_fail (self != NULL, 0);

  for (guint i = weft_stream_find_packet (self, range.begin);
       i < self->packets->len && weft_stream_packet (self, i)->begin <= range.end; i++)
    {
      const WeftPacket *packet = weft_stream_packet (self, i);
      WeftRange shared = weft_range_intersect (range, (WeftRange){ packet->begin, packet->end });

      if (shared.begin <= shared.end)
        bits += (double) (packet->end_bit - packet->first_bit)
                * (double) (shared.end - shared.begin + 1)
                / (double) (packet->end - packet->begin + 1);
    }
  return (guint64) (bits / 8);
}

guint64
weft_trace_estimate_bytes (const WeftTrace *self, WeftRange range)
{
  guint64 bytes = 0;

  g_return_val_if_fail (self != NULL, 0);

  for (guint i = 0; i < self->streams->len; i++)
    bytes += weft_stream_estimate_bytes (weft_trace_stream (self, i), range);
  return bytes;
}

const WeftSource *
weft_trace_find_source (const WeftTrace *self, guint64 identity)
{
  g_return_val_if_fail (self != NULL, NULL);

  for (guint i = 0; identity != 0 && i < self->sources->len; i++)
    if (weft_trace_source (self, i)->identity == identity)
      return weft_trace_source (self, i);
  return NULL;
}

WeftClockMap
weft_trace_align_source (const WeftTrace *self, const WeftSource *source)
{
  WeftTime first = G_MAXINT64;

  for (guint i = 0; i < self->sources->len; i++)
    if (i != source->index && weft_trace_source (self, i)->range.begin != WEFT_TIME_NONE)
      first = MIN (first, weft_trace_source (self, i)->range.begin);
  return first != G_MAXINT64 && source->range.begin != WEFT_TIME_NONE
             ? weft_clock_map_shift (source->map, first - source->range.begin)
             : source->map;
}

WeftStream *
weft_stream_new (const WeftSource *source, const WeftStreamClass *class, const char *name)
{
  WeftStream *self = g_new0 (WeftStream, 1);

  self->source = source;
  self->class = class;
  self->name = g_utf8_make_valid (name, -1);
  self->cpu = -1;
  self->files = g_ptr_array_new_with_free_func ((GDestroyNotify) weft_file_unref);
  self->packets = g_array_new (FALSE, FALSE, sizeof (WeftPacket));
  return self;
}

void
weft_stream_free (WeftStream *self)
{
  if (self->free_format_data != NULL)
    self->free_format_data (self->format_data);
  g_free (self->name);
  g_free (self->channel);
  g_ptr_array_unref (self->files);
  g_array_unref (self->packets);
  g_free (self->switch_hints);
  g_free (self);
}

guint
weft_stream_find_packet (const WeftStream *self, WeftTime time)
{
  g_return_val_if_fail (self != NULL, 0);

  guint low = 0, high = self->packets->len;

  /* An event can be as late as the next packet's begin, whatever its own packet's end says. */
  while (high - low > 1)
    {
      guint middle = low + (high - low) / 2;

      if (weft_stream_packet (self, middle)->begin < time)
        low = middle;
      else
        high = middle;
    }
  return low;
}

WeftPlace
weft_stream_place (const WeftStream *self, guint packet, guint64 bit, WeftRange range)
{
  const WeftPacket *entry = weft_stream_packet (self, packet);
  const WeftFile *file = g_ptr_array_index (self->files, entry->file);

  /* Expanded bits have no place in the file. */
  if (entry->flags & WEFT_PACKET_CODED)
    bit = 0;
  return (WeftPlace){ file->name, (gint64) (entry->offset + bit / 8), range, self->cpu };
}

char *
weft_root_get_title (const WeftRoot *root)
{
  g_return_val_if_fail (root != NULL, NULL);

  char *title = g_filename_display_basename (root->path);
  char *extension = g_strrstr (title, ".tar.");

  if (extension == NULL)
    extension = strrchr (title, '.');
  if (strcmp (root->path, root->folder) != 0 && extension != NULL && extension > title)
    *extension = '\0';
  return title;
}

const char *
weft_root_get_relative (const WeftRoot *root, const char *path)
{
  g_return_val_if_fail (root != NULL, NULL);

  gsize length = strlen (root->folder);

  if (strncmp (path, root->folder, length) != 0)
    return NULL;
  if (path[length] == G_DIR_SEPARATOR)
    return path + length + 1;
  return path[length] == '\0' || length == 1 ? path + length : NULL;
}
