#include "ui/share/weft-bookmark-view.h"

#include "core/bookmarks/weft-bookmark-event.h"
#include "ui/analysis/weft-user-lanes.h"
#include "ui/session/weft-commands.h"
#include "ui/session/weft-job.h"

typedef struct
{
  WeftIndex *index;
  WeftBookmark *bookmark;
  WeftView *view; /* or NULL */
} Visit;

static void
free_visit (gpointer data)
{
  Visit *visit = data;

  weft_index_unref (visit->index);
  weft_bookmark_free (visit->bookmark);
  g_clear_pointer (&visit->view, weft_view_free);
  g_free (visit);
}

char *
weft_bookmark_capture_view (WeftSession *session, gboolean *is_plain)
{
  g_return_val_if_fail (WEFT_IS_SESSION (session), NULL);

  g_autoptr (WeftView) view = weft_view_new ();
  WeftRange visible = weft_viewport_get_target (weft_session_get_viewport (session));
  const GArray *pins = weft_session_get_pins (session);

  view->span_ns = visible.end - visible.begin;
  g_free (view->filter);
  view->filter = g_strdup (weft_matches_get_text (weft_session_get_filter (session)) ?: "");
  g_array_append_vals (view->lanes, pins->data, pins->len);
  weft_user_lanes_list_counters (weft_user_lanes_get (session), view);
  if (is_plain != NULL)
    *is_plain = *view->filter == '\0' && view->lanes->len == 0 && view->counters->len == 0;
  return weft_view_to_text (view, weft_session_get_trace (session));
}

/* Gives the page of its event, or NULL. */
static gpointer
look_up (gpointer data, GCancellable *cancellable, GError **error)
{
  const Visit *visit = data;

  for (guint i = 0; visit->view != NULL && i < visit->view->lanes->len; i++)
    {
      WeftLaneKey *lane = &g_array_index (visit->view->lanes, WeftLaneKey, i);
      WeftThread thread;

      if (lane->kind == WEFT_LANE_THREAD)
        lane->birth = weft_index_get_thread_by_key (visit->index, lane, &thread) ? thread.birth
                                                                                 : WEFT_TIME_MIN;
    }
  return visit->bookmark->event != NULL
             ? weft_bookmark_find_event (visit->bookmark, visit->index, cancellable)
             : NULL;
}

static void
set_pins (WeftSession *session, const GArray *lanes)
{
  g_autoptr (GArray) old = g_array_copy ((GArray *) weft_session_get_pins (session));

  for (guint i = 0; i < old->len; i++)
    weft_session_set_pinned (session, &g_array_index (old, WeftLaneKey, i), FALSE);
  for (guint i = 0; i < lanes->len; i++)
    weft_session_set_pinned (session, &g_array_index (lanes, WeftLaneKey, i), TRUE);
}

static void
on_looked_up (gpointer session, gpointer data, gpointer result, const GError *error)
{
  const Visit *visit = data;
  const WeftRowPage *page = result;
  WeftRange selected;

  if (visit->view != NULL)
    set_pins (session, visit->view->lanes);
  /* The user may have moved on. */
  if (page != NULL && weft_selection_get_range (weft_session_get_selection (session), &selected)
      && selected.begin == visit->bookmark->range.begin)
    weft_choose_row (session, &g_array_index (page->rows, WeftRow, 0));
}

static WeftJob *
get_job (WeftSession *session)
{
  static const WeftJobFuncs funcs = { look_up, on_looked_up, free_visit,
                                      (GDestroyNotify) weft_row_page_unref };

  if (g_object_get_data (G_OBJECT (session), "weft-visit") == NULL)
    g_object_set_data_full (G_OBJECT (session), "weft-visit", weft_job_new (&funcs, session),
                            (GDestroyNotify) weft_job_free);
  return g_object_get_data (G_OBJECT (session), "weft-visit");
}

static void
restore_filter_and_counters (WeftSession *session, const WeftView *view)
{
  g_autoptr (GError) error = NULL;

  if (!weft_matches_set_text (weft_session_get_filter (session), view->filter, NULL, &error))
    weft_session_say (session, "%s", error->message);
  for (guint i = 0; i < view->counters->len; i++)
    {
      const WeftViewCounter *counter = &g_array_index (view->counters, WeftViewCounter, i);

      weft_user_lanes_add_counter (weft_user_lanes_get (session), counter->field, counter->filter,
                                   FALSE);
    }
}

void
weft_bookmark_visit (WeftSession *session, const WeftBookmark *bookmark)
{
  g_return_if_fail (WEFT_IS_SESSION (session));
  g_return_if_fail (bookmark != NULL);

  const WeftTrace *trace = weft_session_get_trace (session);
  const WeftSource *source = weft_trace_find_source (trace, bookmark->source);
  guint machine = source != NULL ? source->machine : 0;
  WeftRange range = bookmark->range;
  WeftLaneKey thread = { WEFT_LANE_THREAD, machine, bookmark->tid, range.begin };
  WeftLaneKey cpu = { WEFT_LANE_CPU, machine, bookmark->cpu, 0 };
  const WeftLaneKey *lane = bookmark->tid >= 0 ? &thread : bookmark->cpu >= 0 ? &cpu : NULL;
  Visit visit = { weft_index_ref (weft_session_get_index (session)), weft_bookmark_copy (bookmark),
                  bookmark->view != NULL ? weft_view_from_text (bookmark->view, trace, range.begin)
                                         : NULL };
  gint64 margin = visit.view != NULL ? (visit.view->span_ns - (range.end - range.begin)) / 2 : 0;

  if (visit.view != NULL)
    restore_filter_and_counters (session, visit.view);
  if (margin > 0)
    {
      weft_selection_select_range (weft_session_get_selection (session), range, lane);
      weft_viewport_go_to (weft_session_get_viewport (session),
                           (WeftRange){ weft_time_clamp ((__int128) range.begin - margin),
                                        weft_time_clamp ((__int128) range.end + margin) });
    }
  else
    weft_choose_range (session, range, lane);
  weft_job_start (get_job (session), g_memdup2 (&visit, sizeof visit));
}
