#include "ui/analysis/weft-counter-lane.h"

#include <glib/gi18n.h>

#include "core/analysis/tracks/weft-counter.h"
#include "ui/session/weft-job.h"
#include "ui/widgets/weft-view-actions.h"

struct _WeftCounterLane
{
  WeftChartLane parent_instance;
  WeftSession *session; /* which owns this */
  WeftCounter *counter;
  WeftJob *job;
};

G_DEFINE_FINAL_TYPE (WeftCounterLane, weft_counter_lane, WEFT_TYPE_CHART_LANE)

static gpointer
build (gpointer counter, GCancellable *cancellable, GError **error)
{
  return weft_counter_build (counter, &(WeftProgress){ cancellable }, error);
}

static void
on_built (gpointer owner, gpointer counter, gpointer chart, const GError *error)
{
  WeftCounterLane *self = owner;
  int height = weft_lane_get_height (owner);
  GListStore *lanes;
  guint place;

  if (self->session == NULL)
    return;
  if (chart == NULL)
    {
      weft_session_say (self->session, "%s", error->message);
      return;
    }
  weft_chart_lane_set_chart (owner, chart);
  lanes = weft_session_get_extra_lanes (self->session);
  if (height != weft_lane_get_height (owner) && g_list_store_find (lanes, self, &place))
    g_list_model_items_changed (G_LIST_MODEL (lanes), place, 1, 1);
}

static void
update (WeftCounterLane *self)
{
  weft_job_queue (self->job, weft_counter_ref (self->counter));
}

static void
weft_counter_lane_finalize (GObject *object)
{
  WeftCounterLane *self = WEFT_COUNTER_LANE (object);

  g_clear_weak_pointer (&self->session);
  weft_job_free (self->job);
  g_clear_pointer (&self->counter, weft_counter_unref);
  G_OBJECT_CLASS (weft_counter_lane_parent_class)->finalize (object);
}

static void
weft_counter_lane_class_init (WeftCounterLaneClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = weft_counter_lane_finalize;
}

static void
weft_counter_lane_init (WeftCounterLane *self)
{
  static const WeftJobFuncs funcs = { build, on_built, (GDestroyNotify) weft_counter_unref,
                                      (GDestroyNotify) weft_chart_unref };

  self->job = weft_job_new (&funcs, self);
  weft_lane_set_group (WEFT_LANE (self), _ ("Counters"));
  weft_lane_set_removable (WEFT_LANE (self), TRUE);
}

WeftLane *
weft_counter_lane_new (WeftSession *session,
                       const char *expression,
                       const char *filter,
                       GError **error)
{
  g_return_val_if_fail (WEFT_IS_SESSION (session), NULL);

  WeftCounter *counter =
      weft_counter_get (weft_session_get_index (session), expression, filter, error);
  g_autoptr (GRegex) lone_event = g_regex_new ("^event == \"([^\"]*)\"$", 0, 0, NULL);
  g_autofree char *subtitle = g_regex_replace (lone_event, filter, -1, 0, "\\1", 0, NULL);
  WeftCounterLane *self;

  if (counter == NULL)
    return NULL;
  self = g_object_new (WEFT_TYPE_COUNTER_LANE, NULL);
  self->counter = weft_counter_ref (counter);
  g_set_weak_pointer (&self->session, session);
  weft_lane_set_title (WEFT_LANE (self), expression, subtitle);
  weft_watch (session, "growth-indexed", update, self);
  update (self);
  return WEFT_LANE (self);
}
