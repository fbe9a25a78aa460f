/* Reads all levels of a thread's function spans side by side, which gives each call its caller. */
#include <glib/gi18n-lib.h>

#include "core/analysis/profile/weft-profile-private.h"
#include "core/analysis/tracks/weft-spans.h"

#define CALLS_BETWEEN_CHECKS 65536

typedef struct
{
  WeftBarReader *reader;
  WeftBar next;
  gboolean has_next;
} Level;

typedef struct
{
  const WeftProfiling *profiling;
  WeftLaneKey thread;
  GArray *levels;
  GHashTable *functions; /* their index plus one, by the address of a bar's name */
  guint n_calls;
  gboolean has_endless;
  gboolean is_cancelled;
} Walk;

static guint
find_function (Walk *walk, const char *name)
{
  guint found = GPOINTER_TO_UINT (g_hash_table_lookup (walk->functions, name));

  if (found == 0)
    {
      found = 1
              + weft_profiling_add_function (walk->profiling, walk->thread.machine,
                                             name != NULL ? name : "…");
      g_hash_table_insert (walk->functions, (char *) name, GUINT_TO_POINTER (found));
    }
  return found - 1;
}

/* Adds the calls of a level that lie within `outer`, and returns their time in the scope. One whose
 * end is unknown is only the caller of others, and leaves its own time to its caller. */
static gint64
add_calls (Walk *walk, guint depth, WeftRange outer)
{
  const WeftScope *scope = &walk->profiling->question->scope;
  WeftProfile *profile = walk->profiling->profile;
  Level *level = depth < walk->levels->len ? &g_array_index (walk->levels, Level, depth) : NULL;
  gint64 sum = 0;

  for (; level != NULL && level->has_next && level->next.end <= outer.end && !walk->is_cancelled;
       level->has_next = weft_bar_reader_next (level->reader, &level->next))
    {
      const WeftBar *bar = &level->next;
      WeftRange range = { bar->begin, bar->end };
      gint64 time = MIN (bar->end, scope->range.end) - MAX (bar->begin, scope->range.begin), below;
      gboolean counts = bar->is_whole && (time > 0 || bar->begin == bar->end)
                        && weft_scope_has_cpu (scope, walk->thread.machine, (int) bar->number - 1);

      if (bar->begin < outer.begin || time < 0)
        continue;
      weft_profile_enter (profile, find_function (walk, bar->name));
      below = add_calls (walk, depth + 1, range);
      weft_profile_leave (profile, counts ? time - below : 0, counts,
                          &(WeftCase){ counts ? bar->end - bar->begin : 0, range, walk->thread });
      sum += bar->is_whole ? time : below;
      walk->has_endless |= !bar->is_whole;
      if (++walk->n_calls % CALLS_BETWEEN_CHECKS == 0)
        walk->is_cancelled = weft_progress_is_cancelled (walk->profiling->progress);
    }
  return sum;
}

static void
clear_level (gpointer data)
{
  weft_bar_reader_free (((Level *) data)->reader);
}

gboolean
weft_profile_add_calls (const WeftProfiling *self, GError **error)
{
  const WeftScope *scope = &self->question->scope;
  WeftSpans *spans = weft_spans_find (self->question->index, WEFT_SPANS_FUNCTIONS);
  WeftTracks *tracks = weft_spans_get_tracks (spans);
  g_autoptr (GArray) list = NULL;
  g_autoptr (GArray) levels = g_array_new (FALSE, FALSE, sizeof (Level));
  g_autoptr (GHashTable) functions = g_hash_table_new (NULL, NULL);
  Walk walk = { self, .levels = levels, .functions = functions };

  if (!weft_producer_build (&tracks->producer, self->progress, error))
    return FALSE;
  weft_spans_add_notes (spans, self->report);

  list = weft_tracks_list (tracks);
  g_array_sort (list, weft_track_compare);
  g_array_set_clear_func (levels, clear_level);
  for (guint i = 0; i < list->len; i++)
    {
      const WeftTrack *track = &g_array_index (list, WeftTrack, i);
      Level level = { NULL };

      if (!weft_scope_has_thread (scope, &track->thread))
        continue;
      level.reader = weft_bar_reader_new (tracks, track, scope->range);
      level.has_next = weft_bar_reader_next (level.reader, &level.next);
      g_array_append_val (levels, level);
      if (i + 1 < list->len && weft_lane_key_equal (&track->thread, &track[1].thread))
        continue;

      if (walk.thread.machine != track->thread.machine)
        g_hash_table_remove_all (functions);
      walk.thread = track->thread;
      add_calls (&walk, 0, WEFT_RANGE_ALL);
      g_array_set_size (levels, 0);
      weft_progress_set (self->progress, (double) i / list->len);
    }
  if (walk.has_endless)
    weft_report_note (
        self->report, "%s",
        _ ("A call whose end the trace does not show has only the time of what it called."));
  return TRUE;
}
