#include "core/live/weft-watch.h"

#include <glib/gstdio.h>

#include "core/formats/ctf/weft-ctf.h"
#include "core/live/weft-spool.h"

/* A file that has not changed for this long no longer holds the others back. */
#define QUIET_US (3 * G_USEC_PER_SEC)

typedef struct
{
  guint64 size;
  guint64 inode;
  gint64 modified_us; /* by the file's own clock */
  gint64 appeared_us; /* these two are monotonic */
  gint64 changed_us;
  guint poll; /* the latest that met it */
} Sighting;

struct _WeftWatch
{
  GHashTable *files; /* path to Sighting */
  guint poll;
  gint64 polled_us;
  gboolean changed;
};

WeftWatch *
weft_watch_new (void)
{
  WeftWatch *self = g_new0 (WeftWatch, 1);

  self->files = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  return self;
}

void
weft_watch_free (WeftWatch *self)
{
  g_hash_table_unref (self->files);
  g_free (self);
}

static void
note_file (WeftWatch *self, const char *path, const GStatBuf *status)
{
  Sighting *seen = g_hash_table_lookup (self->files, path);
  Sighting now = { status->st_size,
                   status->st_ino,
                   status->st_mtim.tv_sec * G_USEC_PER_SEC + status->st_mtim.tv_nsec / 1000,
                   self->polled_us,
                   self->polled_us,
                   self->poll };

  if (seen == NULL)
    {
      /* What was there from the start has been quiet since it was written. */
      if (self->poll == 1)
        now.appeared_us = now.changed_us -= MAX (g_get_real_time () - now.modified_us, 0);
      g_hash_table_insert (self->files, g_strdup (path), g_memdup2 (&now, sizeof now));
      self->changed = TRUE;
      return;
    }
  if (seen->size != now.size || seen->inode != now.inode || seen->modified_us != now.modified_us)
    self->changed = TRUE;
  else
    now.changed_us = seen->changed_us;
  now.appeared_us = seen->appeared_us;
  *seen = now;
}

/* `visited` keeps links from leading in circles. */
static void
walk (WeftWatch *self, const char *path, GHashTable *visited)
{
  g_autoptr (GDir) dir = NULL;
  const char *name;
  GStatBuf status;

  if (g_stat (path, &status) != 0)
    return;
  if (S_ISREG (status.st_mode))
    note_file (self, path, &status);
  if (!S_ISDIR (status.st_mode)
      || !g_hash_table_add (visited, realpath (path, NULL) ?: g_strdup (path)))
    return;

  dir = g_dir_open (path, 0, NULL);
  while (dir != NULL && (name = g_dir_read_name (dir)) != NULL)
    {
      g_autofree char *child = g_build_filename (path, name, NULL);

      walk (self, child, visited);
    }
}

static gboolean
is_gone (gpointer path, gpointer sighting, gpointer self)
{
  return ((Sighting *) sighting)->poll != ((WeftWatch *) self)->poll;
}

gboolean
weft_watch_poll (WeftWatch *self, const char *const *paths)
{
  g_autoptr (GHashTable) visited = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  self->poll++;
  self->polled_us = g_get_monotonic_time ();
  self->changed = FALSE;
  for (guint i = 0; paths[i] != NULL; i++)
    walk (self, paths[i], visited);
  g_hash_table_foreach_remove (self->files, is_gone, self);
  return self->changed;
}

static GHashTable *
map_folders_to_sources (const WeftTrace *trace)
{
  GHashTable *sources = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < trace->sources->len; i++)
    {
      WeftSource *source = g_ptr_array_index (trace->sources, i);

      for (guint j = 0; j < source->folders->len; j++)
        g_hash_table_insert (sources, g_ptr_array_index (source->folders, j), source);
    }
  return sources;
}

static WeftTime
horizon_of_bounds (const WeftWatch *self, const WeftTrace *trace, const GArray *bounds)
{
  g_autoptr (GHashTable) sources = map_folders_to_sources (trace);
  WeftTime horizon = WEFT_TIME_MAX;

  for (guint i = 0; i < bounds->len; i++)
    {
      const WeftBound *bound = &g_array_index (bounds, WeftBound, i);
      const WeftSource *source =
          bound->is_known ? g_hash_table_lookup (sources, bound->folder) : NULL;
      const WeftStreamClass *class =
          source != NULL ? weft_schema_find_stream_class (source->schema, bound->stream_class)
                         : NULL;

      if (bound->holds_until_us < self->polled_us)
        continue;
      if (class == NULL || class->clock == NULL)
        return WEFT_TIME_MIN;
      horizon = MIN (horizon, weft_clock_map_to_axis (
                                  &source->map, weft_clock_to_time (class->clock, bound->cycles)));
    }
  return horizon;
}

/* Whether a file has just appeared beside some metadata, and has no whole packet yet. */
static gboolean
awaits_first_packet (const WeftWatch *self, GHashTable *streamed)
{
  GHashTableIter iter;
  gpointer path, sighting;

  g_hash_table_iter_init (&iter, self->files);
  while (g_hash_table_iter_next (&iter, &path, &sighting))
    if (self->polled_us - ((Sighting *) sighting)->appeared_us < QUIET_US
        && !g_hash_table_contains (streamed, path))
      {
        g_autofree char *folder = g_path_get_dirname (path);
        g_autofree char *metadata = g_build_filename (folder, WEFT_CTF_METADATA_NAME, NULL);

        if (!g_str_equal (path, metadata) && g_hash_table_contains (self->files, metadata))
          return TRUE;
      }
  return FALSE;
}

static WeftTime
horizon_of_files (const WeftWatch *self, const WeftTrace *trace)
{
  g_autoptr (GHashTable) streamed = g_hash_table_new (g_str_hash, g_str_equal);
  WeftTime horizon = WEFT_TIME_MAX;

  for (guint i = 0; i < trace->streams->len; i++)
    {
      const WeftStream *stream = weft_trace_stream (trace, i);
      gboolean is_active = FALSE;

      for (guint j = 0; j < stream->files->len; j++)
        {
          char *path = ((WeftFile *) g_ptr_array_index (stream->files, j))->path;
          const Sighting *sighting = g_hash_table_lookup (self->files, path);

          g_hash_table_add (streamed, path);
          is_active |= sighting != NULL && self->polled_us - sighting->changed_us < QUIET_US;
        }
      if (is_active && trace->streams->len > 1)
        horizon = MIN (horizon, stream->packets->len > 0
                                    ? weft_stream_packet (stream, stream->packets->len - 1)->end
                                    : WEFT_TIME_MIN);
    }
  return awaits_first_packet (self, streamed) ? WEFT_TIME_MIN : horizon;
}

WeftTime
weft_watch_find_horizon (const WeftWatch *self, const WeftTrace *trace, const GArray *bounds)
{
  WeftTime horizon =
      bounds != NULL ? horizon_of_bounds (self, trace, bounds) : horizon_of_files (self, trace);

  /* Going further would show nothing more, and could only make a new stream late. */
  return trace->has_events ? MIN (horizon, trace->range.end + 1) : WEFT_TIME_MIN;
}
