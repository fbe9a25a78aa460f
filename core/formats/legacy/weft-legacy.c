#include "core/formats/legacy/weft-legacy.h"

#include <string.h>

#include "core/base/weft-limits.h"

#define WINDOW_BYTES 65536

static int
compare_versions (gconstpointer a, gconstpointer b)
{
  return strverscmp (*(const char *const *) a, *(const char *const *) b);
}

GPtrArray *
weft_list_files (const char *folder)
{
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GDir) dir = g_dir_open (folder, 0, NULL);
  const char *name;

  while (dir != NULL && (name = g_dir_read_name (dir)) != NULL)
    {
      g_autofree char *path = g_build_filename (folder, name, NULL);

      if (name[0] != '.' && g_file_test (path, G_FILE_TEST_IS_REGULAR))
        g_ptr_array_add (paths, g_steal_pointer (&path));
    }
  g_ptr_array_sort (paths, compare_versions);
  return paths;
}

gsize
weft_read_start (const char *path, void *buffer, gsize length)
{
  g_autoptr (WeftFile) file = weft_file_new (path, path, NULL);

  return file != NULL ? weft_file_read (file, 0, buffer, length) : 0;
}

int
weft_split_file_name (const char *path, char **channel)
{
  char *mark = strrchr (*channel = g_path_get_basename (path), '_');
  guint64 cpu;

  if (mark == NULL || !g_ascii_string_to_unsigned (mark + 1, 10, 0, WEFT_MAX_CPUS - 1, &cpu, NULL))
    return -1;
  *mark = '\0';
  return (int) cpu;
}

void
weft_load_each (WeftLoader *loader, GPtrArray *folders, WeftFolderLoader load)
{
  g_return_if_fail (loader != NULL);
  g_return_if_fail (folders != NULL);

  for (guint i = 0; i < folders->len && !g_cancellable_is_cancelled (loader->cancellable); i++)
    {
      g_autoptr (GError) error = NULL;

      if (!load (loader, g_ptr_array_index (folders, i), &error))
        weft_loader_fail (loader, g_ptr_array_index (folders, i), error);
    }
}

WeftStream *
weft_legacy_stream_new (const WeftLoader *loader, const char *path)
{
  g_autofree char *name = g_path_get_basename (path);
  WeftFile *file = weft_loader_open_file (loader, path);
  WeftStream *stream;

  if (file == NULL)
    return NULL;
  stream = weft_stream_new (NULL, NULL, name);
  g_ptr_array_add (stream->files, file);
  return stream;
}

WeftSource *
weft_trial_source_new (WeftSchema *schema)
{
  WeftSource *self = g_new0 (WeftSource, 1);

  g_return_val_if_fail (schema != NULL, NULL);

  self->schema = weft_schema_ref (schema);
  self->decoder = weft_decoder_new (schema);
  return self;
}

void
weft_trial_source_free (WeftSource *self)
{
  weft_decoder_unref (self->decoder);
  weft_schema_unref (self->schema);
  g_free (self);
}

void
weft_stream_visit (const WeftStream *stream, WeftPayloadFunc func, gpointer data)
{
  g_autoptr (WeftCursor) cursor = weft_cursor_new (NULL, WINDOW_BYTES);
  g_autoptr (WeftFields) fields = weft_fields_new ();
  const WeftEvent *event;

  weft_cursor_seek (cursor, stream, (WeftPosition){ 0 }, G_MAXUINT);
  while ((event = weft_cursor_next (cursor)) != NULL)
    {
      weft_event_decode (event, fields);
      func (event, fields->payload, data);
    }
}

void
weft_stream_measure_packet (WeftStream *stream, guint index)
{
  g_return_if_fail (stream != NULL);

  g_autoptr (WeftCursor) cursor = weft_cursor_new (NULL, WINDOW_BYTES);
  WeftPacket *packet = &g_array_index (stream->packets, WeftPacket, index);
  guint64 end_bit = packet->first_bit;
  const WeftEvent *event;

  packet->end = packet->begin;
  weft_cursor_seek (cursor, stream, (WeftPosition){ .packet = index }, index + 1);
  while ((event = weft_cursor_next (cursor)) != NULL && !weft_event_is_blank (event))
    {
      packet->end = event->order;
      end_bit = event->end_bit;
    }
  if (!(packet->flags & WEFT_PACKET_CODED))
    packet->end_bit = end_bit;
}
