#include "core/analysis/tracks/weft-tracks.h"

#include "core/base/weft-text.h"

#define MAX_NAMES 250000

enum
{
  STEP_ENDED,
  STEP_ABANDONED,
  STEP_BAR
};

struct _WeftBarReader
{
  WeftTracks *tracks;
  WeftLaneReader *steps;
  WeftRange range;
  WeftStep next;
  gboolean has_next;
};

void
weft_tracks_init (WeftTracks *self)
{
  self->ids = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_mutex_init (&self->mutex);
  self->tracks = g_array_new (FALSE, FALSE, sizeof (WeftTrack));
  self->names = g_ptr_array_new ();
  self->strings = g_string_chunk_new (4096);
  g_ptr_array_add (self->names, NULL);
  g_ptr_array_add (self->names, (char *) "…");
}

WeftTracks *
weft_tracks_ref (WeftTracks *self)
{
  weft_index_ref (self->producer.index);
  return self;
}

void
weft_tracks_clear (WeftTracks *self)
{
  g_hash_table_unref (self->ids);
  g_mutex_clear (&self->mutex);
  g_array_unref (self->tracks);
  g_ptr_array_unref (self->names);
  g_string_chunk_free (self->strings);
}

void
weft_tracks_unref (WeftTracks *self)
{
  weft_index_unref (self->producer.index);
}

GArray *
weft_tracks_list (WeftTracks *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  return g_array_copy (self->tracks);
}

guint
weft_tracks_hash_names (WeftTracks *self)
{
  g_return_val_if_fail (self != NULL, 0);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
  guint hash = 0;

  for (guint i = WEFT_OTHER_NAME; i < self->names->len; i++)
    hash = hash * 31 + g_str_hash (self->names->pdata[i]);
  return hash;
}

static char *
keep (WeftTracks *self, const char *text)
{
  g_autofree char *valid = weft_text_valid (text, -1);

  return g_string_chunk_insert_const (self->strings, valid);
}

guint32
weft_tracks_add (WeftTracks *self, WeftTrack track)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  track.lane = weft_store_add_lane (self->producer.store);
  track.title = keep (self, track.title);
  g_array_append_val (self->tracks, track);
  return track.lane;
}

guint32
weft_tracks_add_name (WeftTracks *self, const char *name)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  if (self->names->len >= MAX_NAMES)
    return WEFT_OTHER_NAME;
  g_ptr_array_add (self->names, keep (self, name));
  return self->names->len - 1;
}

guint32
weft_tracks_intern (WeftTracks *self, const char *name)
{
  guint32 id = GPOINTER_TO_UINT (g_hash_table_lookup (self->ids, name));

  if (id == 0 && (id = weft_tracks_add_name (self, name)) != WEFT_OTHER_NAME)
    g_hash_table_insert (self->ids, g_strdup (name), GUINT_TO_POINTER (id));
  return id;
}

void
weft_tracks_rename (WeftTracks *self, guint32 id, const char *name)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  if (id > WEFT_OTHER_NAME && id < self->names->len)
    self->names->pdata[id] = keep (self, name);
}

void
weft_tracks_open (WeftTracks *self, guint32 lane, WeftTime time, guint32 name, gint64 number)
{
  weft_store_append (self->producer.store, lane, time, STEP_BAR, name, number);
}

void
weft_tracks_close (WeftTracks *self, guint32 lane, WeftTime time, gboolean is_whole)
{
  weft_store_append (self->producer.store, lane, time, is_whole ? STEP_ENDED : STEP_ABANDONED, 0,
                     0);
}

void
weft_tracks_complete (WeftTracks *self,
                      guint32 lane,
                      WeftTime time,
                      guint32 name,
                      const WeftLaneKey *sender)
{
  WeftThreadId id = sender != NULL ? weft_index_find_thread (self->producer.index, sender->machine,
                                                             sender->id, sender->birth)
                                   : WEFT_NO_THREAD;

  weft_store_append (self->producer.store, lane, time, STEP_ENDED, name, (WeftThreadId) (id + 1));
}

gboolean
weft_tracks_get_sender (WeftTracks *self, const WeftBar *bar, WeftLaneKey *sender)
{
  g_return_val_if_fail (self != NULL, FALSE);
  g_return_val_if_fail (bar != NULL, FALSE);

  WeftThread thread;

  if (bar->sender == 0 || !weft_index_get_thread (self->producer.index, bar->sender - 1, &thread))
    return FALSE;
  *sender = weft_lane_key_for_thread (&thread);
  return TRUE;
}

void
weft_tracks_pack (WeftProducer *producer, GByteArray *out)
{
  const WeftTracks *self = (WeftTracks *) producer;

  weft_pack_number (out, self->tracks->len);
  for (guint i = 0; i < self->tracks->len; i++)
    {
      const WeftTrack *track = &g_array_index (self->tracks, WeftTrack, i);

      weft_pack_number (out, track->thread.machine);
      weft_pack_after (out, track->thread.id, -1);
      weft_pack_after (out, track->thread.birth, WEFT_TIME_MIN);
      weft_pack_number (out, track->depth);
      weft_pack_string (out, track->title);
      weft_pack_number (out, track->lane);
    }
  weft_pack_number (out, self->names->len - WEFT_OTHER_NAME - 1);
  for (guint i = WEFT_OTHER_NAME + 1; i < self->names->len; i++)
    weft_pack_string (out, self->names->pdata[i]);
}

void
weft_tracks_unpack (WeftProducer *producer, WeftUnpacker *in, const WeftTrace *trace)
{
  WeftTracks *self = (WeftTracks *) producer;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  for (guint left = weft_unpack_count (in); left > 0 && !in->failed; left--)
    {
      WeftTrack track = { { WEFT_LANE_THREAD, weft_unpack_below (in, trace->machines->len) } };

      track.thread.id = weft_unpack_after (in, -1);
      track.thread.birth = weft_unpack_time (in, WEFT_TIME_MIN);
      track.depth = weft_unpack_number (in);
      track.title = keep (self, weft_unpack_string (in));
      track.lane = weft_unpack_below (in, weft_store_get_n_lanes (producer->store));
      if (!in->failed)
        g_array_append_val (self->tracks, track);
    }
  for (guint left = weft_unpack_count (in); left > 0 && !in->failed; left--)
    g_ptr_array_add (self->names, keep (self, weft_unpack_string (in)));
}

static void
advance (WeftBarReader *self)
{
  self->has_next = weft_lane_reader_next (self->steps, &self->next);
}

WeftBarReader *
weft_bar_reader_new (WeftTracks *tracks, const WeftTrack *track, WeftRange range)
{
  WeftBarReader *self = g_new0 (WeftBarReader, 1);

  g_return_val_if_fail (tracks != NULL, NULL);
  g_return_val_if_fail (track != NULL, NULL);

  self->tracks = tracks;
  self->range = range;
  /* How a bar ends is told by the step after it, which may be beyond the range. */
  self->steps = weft_lane_reader_new (tracks->producer.store, track->lane,
                                      (WeftRange){ range.begin, WEFT_TIME_MAX });
  advance (self);
  return self;
}

void
weft_bar_reader_free (WeftBarReader *self)
{
  weft_lane_reader_free (self->steps);
  g_free (self);
}

gboolean
weft_bar_reader_next (WeftBarReader *self, WeftBar *bar)
{
  WeftStep step;

  while (self->has_next && self->next.state != STEP_BAR)
    advance (self);
  if (!self->has_next || self->next.begin > self->range.end)
    return FALSE;

  step = self->next;
  advance (self);
  *bar = (WeftBar){ step.begin, step.end, NULL, (gint64) step.extra,
                    self->has_next && self->next.state != STEP_ABANDONED };
  if (self->has_next && self->next.state == STEP_ENDED)
    {
      bar->sender = self->next.extra;
      step.detail = self->next.detail != 0 ? self->next.detail : step.detail;
    }
  bar->is_real = step.detail == WEFT_NAME_OF_REALS;
  bar->name_id = step.detail;
  bar->is_hex = step.detail == WEFT_NAME_OF_HEX;
  g_mutex_lock (&self->tracks->mutex);
  bar->name = step.detail < self->tracks->names->len
                  ? g_ptr_array_index (self->tracks->names, step.detail)
                  : NULL;
  g_mutex_unlock (&self->tracks->mutex);
  return TRUE;
}

GArray *
weft_tracks_get_bars (WeftTracks *self, const WeftTrack *track, const WeftGrid *grid)
{
  g_return_val_if_fail (self != NULL, NULL);
  g_return_val_if_fail (grid != NULL, NULL);

  WeftRange range = { grid->begin,
                      weft_time_clamp (grid->begin + (__int128) grid->bin_ns * grid->n_bins) };
  g_autoptr (WeftBarReader) reader = weft_bar_reader_new (self, track, range);
  GArray *bars = g_array_new (FALSE, FALSE, sizeof (WeftBar));
  WeftBar bar;

  while (weft_bar_reader_next (reader, &bar))
    {
      WeftBar *last = bars->len > 0 ? &g_array_index (bars, WeftBar, bars->len - 1) : NULL;
      WeftTime skip_to = weft_time_clamp ((__int128) bar.begin + grid->bin_ns);

      if (bar.end >= skip_to || last == NULL || bar.begin - last->end >= grid->bin_ns
          || (!last->is_many && last->end - last->begin >= grid->bin_ns))
        {
          g_array_append_val (bars, bar);
          continue;
        }
      /* The second short bar in a row: what starts within a bin of it is not looked at. */
      *last = (WeftBar){ last->begin, bar.end, .is_many = TRUE };
      if (reader->has_next && reader->next.end < skip_to)
        {
          weft_lane_reader_seek (reader->steps, skip_to);
          advance (reader);
          last->end = reader->has_next ? MAX (last->end, reader->next.begin) : last->end;
        }
    }
  return bars;
}

gint64
weft_tracks_sum (WeftTracks *self, const WeftTrack *track, WeftRange range)
{
  g_return_val_if_fail (self != NULL, 0);
  g_return_val_if_fail (track != NULL, 0);

  g_autoptr (WeftLaneReader) reader =
      weft_lane_reader_new (self->producer.store, track->lane, range);
  gint64 before[WEFT_STORE_STATES], after[WEFT_STORE_STATES];

  weft_lane_reader_sum (reader, range.begin, before);
  weft_lane_reader_sum (reader, range.end, after);
  return after[STEP_BAR] - before[STEP_BAR];
}

int
weft_track_compare (gconstpointer a, gconstpointer b)
{
  const WeftTrack *x = a, *y = b;
  gint64 first[] = { x->thread.machine, x->thread.id, x->thread.birth, x->depth };
  gint64 second[] = { y->thread.machine, y->thread.id, y->thread.birth, y->depth };

  for (guint i = 0; i < G_N_ELEMENTS (first); i++)
    if (first[i] != second[i])
      return first[i] < second[i] ? -1 : 1;
  return strcmp (x->title, y->title);
}
