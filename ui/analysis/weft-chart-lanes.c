#include "ui/analysis/weft-chart-lanes.h"

#include <glib/gi18n.h>

#include "core/analysis/resources/weft-resources.h"
#include "core/analysis/tracks/weft-marker-counters.h"
#include "ui/analysis/weft-chart-lane.h"
#include "ui/session/weft-job.h"

/* It belongs to its session. */
typedef struct
{
  WeftSession *session;
  gboolean is_resources;
  WeftJob *job;
  GHashTable *lanes; /* by their charts' machines and names */
} Group;

static gpointer
list_resources (gpointer index, GCancellable *cancellable, GError **error)
{
  return weft_resources_list_charts (index, &(WeftProgress){ cancellable }, error);
}

static gpointer
list_markers (gpointer index, GCancellable *cancellable, GError **error)
{
  return weft_marker_counters_list (index, &(WeftProgress){ cancellable }, error);
}

static WeftChartLane *
new_lane (const Group *self)
{
  WeftLane *lane = g_object_new (WEFT_TYPE_CHART_LANE, NULL);

  weft_lane_set_group (lane, self->is_resources ? _ ("Resources") : _ ("Counters"));
  weft_lane_set_aside (lane, self->is_resources);
  weft_lane_set_removable (lane, !self->is_resources);
  return WEFT_CHART_LANE (lane);
}

static void
on_listed (gpointer owner, gpointer index, gpointer result, const GError *error)
{
  Group *self = owner;
  GListStore *store = weft_session_get_extra_lanes (self->session);
  g_autoptr (GPtrArray) added = g_ptr_array_new ();
  const GPtrArray *charts = result;

  if (charts == NULL)
    weft_session_say (self->session, "%s", error->message);
  for (guint i = 0; charts != NULL && i < charts->len; i++)
    {
      WeftChart *chart = charts->pdata[i];
      g_autofree char *key = g_strdup_printf ("%u/%s", chart->machine, chart->name);
      WeftChartLane *lane = g_hash_table_lookup (self->lanes, key);

      if (lane == NULL)
        {
          g_ptr_array_add (added, lane = new_lane (self));
          g_hash_table_insert (self->lanes, g_steal_pointer (&key), lane);
        }
      weft_chart_lane_set_chart (lane, chart);
    }
  if (added->len > 0)
    g_list_store_splice (store, g_list_model_get_n_items (G_LIST_MODEL (store)), 0, added->pdata,
                         added->len);
}

static void
update (Group *self)
{
  if (weft_session_get_catalog (self->session)->complete)
    weft_job_queue (self->job, weft_index_ref (weft_session_get_index (self->session)));
}

static void
free_group (gpointer data)
{
  Group *self = data;

  weft_job_free (self->job);
  g_hash_table_unref (self->lanes);
  g_free (self);
}

static void
add_group (WeftSession *session, gboolean is_resources)
{
  static const WeftJobFuncs funcs[] = {
    { list_markers, on_listed, (GDestroyNotify) weft_index_unref,
      (GDestroyNotify) g_ptr_array_unref },
    { list_resources, on_listed, (GDestroyNotify) weft_index_unref,
      (GDestroyNotify) g_ptr_array_unref },
  };
  Group *self = g_new (Group, 1);

  *self = (Group){ session, is_resources, weft_job_new (&funcs[is_resources], self),
                   g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_object_unref) };
  g_object_set_data_full (G_OBJECT (session), is_resources ? "weft-resources" : "weft-markers",
                          self, free_group);
  g_signal_connect_swapped (session, "catalog-changed", G_CALLBACK (update), self);
  update (self);
}

void
weft_chart_lanes_add (WeftSession *session)
{
  g_return_if_fail (WEFT_IS_SESSION (session));

  add_group (session, FALSE);
  add_group (session, TRUE);
}
