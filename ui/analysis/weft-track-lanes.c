#include "ui/analysis/weft-track-lanes.h"

#include <glib/gi18n.h>

#include "core/rules/weft-rules.h"
#include "ui/analysis/weft-bar-lane.h"
#include "ui/analysis/weft-message-arrows.h"
#include "ui/session/weft-job.h"

/* One burst would keep senders and receivers apart for the whole trace; the arrows show the rest.
 */
#define MAX_ROWS_WITH_ARROWS 2

struct _WeftTrackLanes
{
  WeftSession *session; /* weak */
  WeftTracks *tracks;
  char *title;
  WeftJob *job;
  GHashTable *lanes;   /* by thread and path */
  guint n_shown;       /* tracks */
  WeftOverlay *arrows; /* or NULL */
};

typedef struct
{
  WeftTrack track;
  gboolean has_thread;
  WeftThread thread;
} Placed;

static gpointer
build (gpointer data, GCancellable *cancellable, GError **error)
{
  WeftTracks *tracks = data;
  g_autoptr (GArray) list = NULL;
  GArray *result;

  if (!weft_producer_build (&tracks->producer, &(WeftProgress){ cancellable }, error))
    return NULL;

  list = weft_tracks_list (tracks);
  result = g_array_sized_new (FALSE, FALSE, sizeof (Placed), list->len);
  for (guint i = 0; i < list->len; i++)
    {
      Placed placed = { g_array_index (list, WeftTrack, i) };

      placed.has_thread = weft_index_get_thread_by_key (tracks->producer.index,
                                                        &placed.track.thread, &placed.thread);
      g_array_append_val (result, placed);
    }
  return result;
}

static WeftLane *
new_lane (const WeftTrackLanes *self, const Placed *placed)
{
  WeftLane *lane = weft_bar_lane_new (
      self->tracks, placed->has_thread ? placed->thread.death : WEFT_TIME_MAX, self->title == NULL);
  const char *path = placed->track.title, *rest = strstr (path, "]/");
  WeftLaneKey key = weft_lane_key_for_thread (&placed->thread);

  weft_lane_set_title (lane,
                       self->title != NULL                  ? self->title
                       : placed->has_thread && rest != NULL ? rest + 2
                                                            : path,
                       self->title != NULL && *path != '\0' ? path : NULL);
  weft_lane_set_aside (lane, self->title == NULL
                                 && weft_rules_path_is_scratch (
                                     weft_index_get_rules (self->tracks->producer.index), path));
  if (weft_lane_get_aside (lane))
    weft_lane_set_group (lane, _ ("Scratch Paths"));
  else if (placed->has_thread)
    weft_lane_set_key (lane, &key);
  else
    weft_lane_set_group (lane, self->title != NULL ? _ ("Spans") : _ ("Rules"));
  return lane;
}

static void
on_built (gpointer owner, gpointer request, gpointer result, const GError *error)
{
  WeftTrackLanes *self = owner;
  g_autoptr (GPtrArray) added = g_ptr_array_new ();
  const GArray *list = result;
  GListStore *store = weft_session_get_extra_lanes (self->session);
  GHashTableIter lanes;
  gpointer lane;

  if (list == NULL)
    {
      weft_session_say (self->session, "%s", error->message);
      return;
    }
  for (; self->n_shown < list->len; self->n_shown++)
    {
      const Placed *placed = &g_array_index (list, Placed, self->n_shown);
      g_autofree char *key = g_strdup_printf ("%u/%" G_GINT64_FORMAT "/%" G_GINT64_FORMAT "/%s",
                                              placed->track.thread.machine, placed->track.thread.id,
                                              placed->track.thread.birth, placed->track.title);

      if ((lane = g_hash_table_lookup (self->lanes, key)) == NULL)
        {
          g_hash_table_insert (self->lanes, g_steal_pointer (&key), lane = new_lane (self, placed));
          g_ptr_array_add (added, lane);
        }
      if (self->arrows == NULL || placed->track.depth < MAX_ROWS_WITH_ARROWS)
        weft_bar_lane_add_track (lane, &placed->track);
    }
  for (g_hash_table_iter_init (&lanes, self->lanes); g_hash_table_iter_next (&lanes, NULL, &lane);)
    weft_tile_source_invalidate (lane);
  if (self->arrows != NULL)
    weft_tile_source_invalidate (WEFT_TILE_SOURCE (self->arrows));
  g_list_store_splice (store, g_list_model_get_n_items (G_LIST_MODEL (store)), 0, added->pdata,
                       added->len);
}

static void
update (WeftTrackLanes *self)
{
  if (weft_session_get_catalog (self->session)->complete)
    weft_job_queue (self->job, weft_tracks_ref (self->tracks));
}

WeftTrackLanes *
weft_track_lanes_new (WeftSession *session, WeftTracks *tracks, const char *title)
{
  static const WeftJobFuncs funcs = { build, on_built, (GDestroyNotify) weft_tracks_unref,
                                      (GDestroyNotify) g_array_unref };
  WeftTrackLanes *self = g_new0 (WeftTrackLanes, 1);

  g_set_weak_pointer (&self->session, session);
  self->tracks = weft_tracks_ref (tracks);
  self->title = g_strdup (title);
  self->job = weft_job_new (&funcs, self);
  self->lanes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_object_unref);
  g_signal_connect_swapped (session, "catalog-changed", G_CALLBACK (update), self);
  update (self);
  return self;
}

void
weft_track_lanes_add_arrows (WeftTrackLanes *self)
{
  if (self->arrows != NULL)
    return;
  self->arrows = weft_message_arrows_new (self->tracks);
  g_list_store_append (weft_session_get_overlays (self->session), self->arrows);
}

static void
remove_lanes (const WeftTrackLanes *self)
{
  GListModel *store = G_LIST_MODEL (weft_session_get_extra_lanes (self->session));
  g_autoptr (GPtrArray) kept = g_ptr_array_new_with_free_func (g_object_unref);

  for (guint i = 0; i < g_list_model_get_n_items (store); i++)
    {
      g_autoptr (GObject) lane = g_list_model_get_item (store, i);

      if (!WEFT_IS_BAR_LANE (lane)
          || weft_bar_lane_get_tracks (WEFT_BAR_LANE (lane)) != self->tracks)
        g_ptr_array_add (kept, g_steal_pointer (&lane));
    }
  g_list_store_splice (G_LIST_STORE (store), 0, g_list_model_get_n_items (store), kept->pdata,
                       kept->len);
}

void
weft_track_lanes_free (WeftTrackLanes *self)
{
  if (self->session != NULL)
    {
      g_signal_handlers_disconnect_by_data (self->session, self);
      remove_lanes (self);
    }
  g_clear_weak_pointer (&self->session);
  weft_job_free (self->job);
  g_clear_object (&self->arrows);
  g_hash_table_unref (self->lanes);
  weft_tracks_unref (self->tracks);
  g_free (self->title);
  g_free (self);
}
