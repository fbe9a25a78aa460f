#include "weft-save-image.h"

#include "ui/analysis/weft-analyses.h"
#include "ui/session/weft-bookmark-model.h"
#include "ui/session/weft-job.h"
#include "ui/timeline/weft-ruler.h"
#include "ui/timeline/weft-timeline-image.h"

#define WIDTH 1600
/* Lanes come busiest first, and a picture of thousands is of no use. */
#define MAX_LANES_HEIGHT 2000

static gboolean
is_listed (WeftSession *session, WeftLaneModel *model)
{
  return !weft_job_any_is_running () && !weft_lane_model_is_busy (model)
         && weft_bookmark_model_get_list (weft_session_get_bookmarks (session));
}

static gboolean
draw_session (WeftSession *session, const char *path, GError **error)
{
  g_autoptr (WeftLaneModel) model = weft_lane_model_new (session);
  WeftSceneLayout layout = { .width = WIDTH, .cursor_row = -1 };
  const WeftLaneList *list;
  WeftScene *scene;
  gboolean saved;
  guint n_rows;

  /* Adds the lanes of spans, rules and resources. */
  weft_analyses_get (session);
  while (!is_listed (session, model))
    g_main_context_iteration (NULL, TRUE);
  /* Reports why indexing failed, if it did. */
  if (!weft_index_build (weft_session_get_index (session), NULL, error)
      || !weft_row_list_count (weft_matches_get_rows (weft_session_get_filter (session)), NULL,
                               error))
    return FALSE;

  list = weft_lane_model_get_list (model);
  n_rows = weft_lane_list_row_at (list, MAX_LANES_HEIGHT);
  layout.height =
      WEFT_RULER_HEIGHT
      + (n_rows < list->rows->len ? weft_lane_list_row (list, n_rows)->y : list->height);
  scene = weft_scene_new (session, model, NULL, NULL, NULL);
  saved = weft_timeline_image_save (scene, weft_palette_get (FALSE, FALSE), layout, path, error);
  weft_scene_free (scene);
  return saved && weft_index_check (weft_session_get_index (session), error);
}

gboolean
weft_save_image (const WeftRequest *request, const char *path, GError **error)
{
  g_autoptr (WeftOpened) opened = NULL;
  g_autoptr (WeftSession) session = NULL;
  gboolean saved;

  if (!weft_timeline_image_check_path (path, error)
      || !(opened = weft_request_open (request, NULL, error)))
    return FALSE;
  session = weft_session_new (opened->trace, &opened->options, request->is_demo);
  saved = weft_request_apply (request, session, error);
  weft_matches_stop_counting (weft_session_get_filter (session));
  saved = saved && draw_session (session, path, error);
  weft_session_close (session);
  return saved;
}
