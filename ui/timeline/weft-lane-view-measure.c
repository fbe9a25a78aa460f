/* Selects by dragging. Each end snaps to a nearby edge or event of the lane that it is on. */
#include "ui/timeline/weft-lane-view-private.h"

#define SNAP_PIXELS 5

typedef struct
{
  WeftLane *lane; /* or NULL if it must stay where it is */
  double y;
  WeftTime time;
  gboolean has_snapped;
} End;

typedef struct
{
  WeftIndex *index;
  gint64 slack;
  End ends[2];
  GArray *lanes;
} Measure;

static void
measure_free (gpointer data)
{
  Measure *self = data;

  g_clear_object (&self->ends[0].lane);
  g_clear_object (&self->ends[1].lane);
  g_array_unref (self->lanes);
  weft_index_unref (self->index);
  g_free (self);
}

static void
try_edges (const Measure *self, End *end, WeftTime wanted, double y, gboolean of_event)
{
  WeftLaneClass *class = WEFT_LANE_GET_CLASS (end->lane);
  WeftLaneItem item = { 0 };

  /* A plot has a value at any time, and so no edges. */
  if (!end->has_snapped && class->pick
      && class->pick (end->lane, self->index, wanted, self->slack, y, &item)
      && (item.has_event || (!of_event && item.range.begin < item.range.end)))
    {
      WeftTime nearest =
          wanted - item.range.begin < item.range.end - wanted ? item.range.begin : item.range.end;

      if ((end->has_snapped = ABS (nearest - wanted) <= self->slack))
        end->time = nearest;
    }
  weft_lane_item_clear (&item);
}

static gpointer
snap (gpointer data, GCancellable *cancellable, GError **error)
{
  Measure *self = data;

  for (End *end = self->ends; end < self->ends + G_N_ELEMENTS (self->ends); end++)
    if (end->lane)
      {
        try_edges (self, end, end->time, end->y, FALSE);
        try_edges (self, end, end->time, weft_lane_get_height (end->lane) - 1, TRUE);
      }
  return self;
}

static void
on_snapped (gpointer owner, gpointer data, gpointer result, const GError *error)
{
  WeftLaneView *self = owner;
  const Measure *measure = data;

  for (guint i = 0; i < G_N_ELEMENTS (self->snapped); i++)
    self->snapped[i] = measure->ends[i].has_snapped ? measure->ends[i].time : WEFT_TIME_NONE;
  weft_selection_select_lanes (
      self->selection, (WeftRange){ measure->ends[0].time, measure->ends[1].time }, measure->lanes);
}

static End
make_end (WeftLaneView *self, WeftTime time, double y, gboolean snaps)
{
  int row = snaps ? weft_lane_view_row_at (self, y) : -1;
  WeftLane *lane = row >= 0 ? weft_lane_model_get_lane (self->model, row) : NULL;

  return lane ? (End){ g_object_ref (lane), weft_lane_view_y_in_row (self, row, y), time }
              : (End){ .time = time };
}

/* Threads if it begins on a thread, and CPUs if on a CPU. */
static GArray *
list_lanes (WeftLaneView *self, double y)
{
  GArray *lanes = g_array_new (FALSE, FALSE, sizeof (WeftLaneKey));
  g_autoptr (GHashTable) seen =
      g_hash_table_new_full (weft_lane_key_hash, weft_lane_key_equal, g_free, NULL);
  int first = weft_lane_view_row_at (self, self->drag.y), last = weft_lane_view_row_at (self, y);

  if (first >= 0 && last < 0)
    last = y < self->drag.y ? 0 : (int) weft_lane_model_get_list (self->model)->rows->len - 1;
  for (int i = 0; first >= 0 && i <= ABS (last - first); i++)
    {
      WeftLane *lane = weft_lane_model_get_lane (self->model, last < first ? first - i : first + i);
      const WeftLaneKey *key = lane ? weft_lane_get_key (lane) : NULL;

      if (key && (lanes->len == 0 || key->kind == ((WeftLaneKey *) lanes->data)->kind)
          && g_hash_table_add (seen, g_memdup2 (key, sizeof *key)))
        g_array_append_vals (lanes, key, 1);
    }
  return lanes;
}

void
weft_lane_view_measure_to (WeftLaneView *self, double x, double y, gboolean snaps)
{
  Measure *measure = g_new (Measure, 1);

  y = CLAMP (y, 0, gtk_widget_get_height (GTK_WIDGET (self)) - 1);
  *measure = (Measure){
    weft_index_ref (weft_session_get_index (self->session)),
    weft_lane_view_x_to_time (self, WEFT_NAMES_WIDTH + SNAP_PIXELS)
        - weft_lane_view_x_to_time (self, WEFT_NAMES_WIDTH),
    { make_end (self, self->drag.anchor, self->drag.y, snaps && !self->drag.is_anchored),
      make_end (self, weft_lane_view_x_to_time (self, x), y, snaps) },
    list_lanes (self, y),
  };
  weft_job_cancel (self->chooser);
  weft_job_queue (self->measurer, measure);
}

gboolean
weft_lane_view_has_snapped (WeftLaneView *self, WeftTime time)
{
  WeftRange range;

  return time != WEFT_TIME_NONE && !weft_selection_get_interval (self->selection)
         && weft_selection_get_range (self->selection, &range) && range.begin < range.end
         && (time == range.begin || time == range.end);
}

void
weft_lane_view_init_measuring (WeftLaneView *self)
{
  static const WeftJobFuncs funcs = { snap, on_snapped, measure_free };

  self->measurer = weft_job_new (&funcs, self);
  self->snapped[0] = self->snapped[1] = WEFT_TIME_NONE;
}
