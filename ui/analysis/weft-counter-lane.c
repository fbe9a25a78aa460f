#include "ui/analysis/weft-counter-lane.h"

#include <glib/gi18n.h>
#include <math.h>

#include "core/analysis/tracks/weft-counter.h"
#include "core/analysis/tracks/weft-marker-counters.h"
#include "core/base/weft-text.h"
#include "core/filter/weft-filter-text.h"
#include "ui/session/weft-job.h"
#include "ui/widgets/weft-view-actions.h"

#define HEIGHT 56
#define MARGIN 4

struct _WeftCounterLane
{
  WeftLane parent_instance;
  WeftSession *session;  /* which owns this */
  WeftCounter *counter;  /* or NULL if it is one of the markers' */
  WeftProducer *markers; /* or NULL; its index is kept */
  guint plot;
  WeftJob *job;
  WeftCounterBin extent; /* of the whole trace */
};

G_DEFINE_FINAL_TYPE (WeftCounterLane, weft_counter_lane, WEFT_TYPE_LANE)

static const WeftGrid everything = { WEFT_TIME_MIN + 1, WEFT_TIME_MAX - WEFT_TIME_MIN, 1 };

static WeftCounterBin *
get_bins (const WeftCounterLane *self, const WeftGrid *grid)
{
  return self->counter != NULL ? weft_counter_get_bins (self->counter, grid)
                               : weft_plot_get_bins (self->markers->store, self->plot, grid);
}

static gpointer
weft_counter_lane_compute (WeftTileSource *source,
                           WeftIndex *index,
                           const WeftGrid *grid,
                           gboolean *provisional,
                           GCancellable *cancellable)
{
  return get_bins (WEFT_COUNTER_LANE (source), grid);
}

static double
value_to_y (const WeftCounterLane *self, const WeftCanvas *canvas, double value)
{
  /* Halves, as the difference of two doubles may not be one. */
  double span = self->extent.max / 2 - self->extent.min / 2;
  double share = span > 0 ? (value / 2 - self->extent.min / 2) / span : 0.5;

  return canvas->y + canvas->height - MARGIN - CLAMP (share, 0, 1) * (canvas->height - 2 * MARGIN);
}

static void
paint_tile (WeftCanvas *canvas, gconstpointer tile, const WeftGrid *grid, gpointer self)
{
  const WeftCounterBin *bins = tile;
  WeftPixelColumn column = { 0 };

  while (bins != NULL && weft_canvas_next_column (canvas, grid, &column))
    {
      double last = bins[column.first_bin + column.n_bins - 1].last;
      double min = fmin (last, bins[MAX (column.first_bin, 1) - 1].last),
             max = fmax (last, bins[MAX (column.first_bin, 1) - 1].last), y;

      if (isnan (last))
        continue;
      for (guint i = column.first_bin; i < column.first_bin + column.n_bins; i++)
        {
          min = fmin (min, bins[i].min);
          max = fmax (max, bins[i].max);
        }
      y = value_to_y (self, canvas, last);
      weft_canvas_fill (canvas, column.x0, column.x1, y, canvas->y + canvas->height - MARGIN,
                        weft_color_fade (canvas->palette->accent, 0.2));
      weft_canvas_fill (canvas, column.x0, column.x1, y - 0.5, y + 0.5, canvas->palette->accent);
      if (max > min)
        weft_canvas_fill (canvas, column.x0, MIN (column.x1, column.x0 + 1),
                          value_to_y (self, canvas, max), value_to_y (self, canvas, min),
                          canvas->palette->accent);
    }
}

static char *
format_value (double value)
{
  GString *text = g_string_new (NULL);

  if (value == floor (value) && fabs (value) < 0x1p63)
    weft_text_append_signed (text, (gint64) value);
  else
    weft_text_append_real (text, value);
  return g_string_free (text, FALSE);
}

/* Over a patch of background, as the plot may run through it. */
static void
draw_bound (WeftCanvas *canvas, double y, double value)
{
  g_autofree char *text = format_value (value);
  double right = canvas->x + canvas->width;
  double width = weft_canvas_label (canvas, canvas->x, right, y, text,
                                    weft_color_fade (canvas->palette->text, 0));

  weft_canvas_fill (canvas, canvas->x, canvas->x + width + 8, y - 8, y + 8,
                    weft_color_fade (canvas->palette->background, 0.8));
  weft_canvas_label (canvas, canvas->x, right, y, text, canvas->palette->text);
}

static void
weft_counter_lane_draw (WeftLane *lane, WeftCanvas *canvas)
{
  WeftCounterLane *self = WEFT_COUNTER_LANE (lane);
  double right = canvas->x + canvas->width;

  if (isnan (self->extent.min))
    {
      weft_canvas_label (canvas, canvas->x, right, canvas->y + canvas->height / 2,
                         weft_job_is_busy (self->job) ? _ ("Reading the values…") : _ ("No values"),
                         canvas->palette->dim_text);
      return;
    }
  weft_canvas_paint_tiles (canvas, WEFT_TILE_SOURCE (lane), paint_tile, lane);
  draw_bound (canvas, canvas->y + 10, self->extent.max);
  draw_bound (canvas, canvas->y + canvas->height - 12, self->extent.min);
}

static gboolean
weft_counter_lane_pick (WeftLane *lane,
                        WeftIndex *index,
                        WeftTime time,
                        gint64 slack,
                        double y,
                        WeftLaneItem *item)
{
  g_autofree WeftCounterBin *bin =
      get_bins (WEFT_COUNTER_LANE (lane), &(WeftGrid){ time - slack, 2 * slack + 1, 1 });
  g_autofree char *min = format_value (bin->min);
  g_autofree char *max = format_value (bin->max);

  if (isnan (bin->last))
    return FALSE;
  item->title = bin->max > bin->min ? g_strdup_printf (_ ("From %s to %s"), min, max)
                                    : format_value (bin->last);
  item->range = (WeftRange){ time, time };
  return TRUE;
}

static gpointer
build (gpointer counter, GCancellable *cancellable, GError **error)
{
  return weft_counter_build (counter, &(WeftProgress){ cancellable }, error)
             ? weft_counter_get_bins (counter, &everything)
             : NULL;
}

static void
on_built (gpointer owner, gpointer counter, gpointer extent, const GError *error)
{
  WeftCounterLane *self = owner;

  if (extent != NULL)
    self->extent = *(WeftCounterBin *) extent;
  else if (self->session != NULL)
    weft_session_say (self->session, "%s", error->message);
  weft_tile_source_invalidate (WEFT_TILE_SOURCE (self));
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
  if (self->markers != NULL)
    weft_index_unref (self->markers->index);
  G_OBJECT_CLASS (weft_counter_lane_parent_class)->finalize (object);
}

static void
weft_counter_lane_class_init (WeftCounterLaneClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = weft_counter_lane_finalize;
  WEFT_TILE_SOURCE_CLASS (klass)->compute = weft_counter_lane_compute;
  WEFT_TILE_SOURCE_CLASS (klass)->free_tile = g_free;
  WEFT_LANE_CLASS (klass)->draw = weft_counter_lane_draw;
  WEFT_LANE_CLASS (klass)->pick = weft_counter_lane_pick;
}

static void
weft_counter_lane_init (WeftCounterLane *self)
{
  static const WeftJobFuncs funcs = { build, on_built, (GDestroyNotify) weft_counter_unref,
                                      g_free };

  self->job = weft_job_new (&funcs, self);
  self->extent = (WeftCounterBin){ NAN, NAN, NAN };
  weft_lane_set_height (WEFT_LANE (self), HEIGHT);
  weft_lane_set_group (WEFT_LANE (self), _ ("Counters"));
  weft_lane_set_removable (WEFT_LANE (self), TRUE);
}

void
weft_counter_lane_add (WeftSession *session, const char *event_name, const char *path)
{
  g_autofree char *clause = weft_filter_clause_for_text ("event", event_name, -1);
  g_autofree char *filter =
      weft_filter_keep_only (weft_matches_get_text (weft_session_get_filter (session)), clause);
  g_autofree char *subtitle = weft_text_line (event_name, -1);
  g_autofree char *title = weft_text_line (path, -1);
  g_autoptr (WeftCounterLane) self = NULL;
  g_autoptr (GError) error = NULL;
  WeftCounter *counter = weft_counter_get (weft_session_get_index (session), path, filter, &error);

  if (counter == NULL)
    {
      weft_session_say (session, "%s", error->message);
      return;
    }
  self = g_object_new (WEFT_TYPE_COUNTER_LANE, NULL);
  self->counter = weft_counter_ref (counter);
  g_set_weak_pointer (&self->session, session);
  weft_lane_set_title (WEFT_LANE (self), title, subtitle);
  weft_watch (session, "trace-changed", update, self);
  update (self);
  g_list_store_append (weft_session_get_extra_lanes (session), self);
}

/* What a lane of the markers starts with. */
typedef struct
{
  WeftMarkerCounter counter;
  WeftCounterBin extent;
} Found;

/* It belongs to its session. */
typedef struct
{
  WeftSession *session;
  WeftJob *job;
  GPtrArray *lanes; /* by their plots */
} Markers;

static gpointer
find_markers (gpointer index, GCancellable *cancellable, GError **error)
{
  WeftProducer *producer = weft_marker_counters_get (index);
  g_autoptr (GArray) counters = NULL;
  GArray *list;

  if (!weft_producer_build (producer, &(WeftProgress){ cancellable }, error))
    return NULL;
  counters = weft_marker_counters_list (producer);
  list = g_array_new (FALSE, FALSE, sizeof (Found));
  for (guint i = 0; i < counters->len; i++)
    {
      g_autofree WeftCounterBin *extent = weft_plot_get_bins (producer->store, i, &everything);

      g_array_append_vals (list,
                           &(Found){ g_array_index (counters, WeftMarkerCounter, i), *extent }, 1);
    }
  return list;
}

static WeftCounterLane *
new_marker_lane (WeftIndex *index, guint plot, const WeftMarkerCounter *counter)
{
  WeftCounterLane *self = g_object_new (WEFT_TYPE_COUNTER_LANE, NULL);
  g_autofree char *title = weft_text_line (counter->name, -1);
  g_autofree char *pid = g_strdup_printf ("%" G_GINT64_FORMAT, counter->pid);

  self->markers = weft_marker_counters_get (weft_index_ref (index));
  self->plot = plot;
  weft_lane_set_title (WEFT_LANE (self), title, pid);
  return self;
}

static void
on_markers_found (gpointer owner, gpointer index, gpointer result, const GError *error)
{
  Markers *self = owner;
  GListStore *store = weft_session_get_extra_lanes (self->session);
  const GArray *list = result;
  guint n_shown = self->lanes->len;

  if (list == NULL)
    {
      weft_session_say (self->session, "%s", error->message);
      return;
    }
  for (guint i = 0; i < list->len; i++)
    {
      const Found *found = &g_array_index (list, Found, i);

      if (i == self->lanes->len)
        g_ptr_array_add (self->lanes, new_marker_lane (index, i, &found->counter));
      WEFT_COUNTER_LANE (self->lanes->pdata[i])->extent = found->extent;
      weft_tile_source_invalidate (self->lanes->pdata[i]);
    }
  if (list->len > n_shown)
    g_list_store_splice (store, g_list_model_get_n_items (G_LIST_MODEL (store)), 0,
                         self->lanes->pdata + n_shown, list->len - n_shown);
}

static void
update_markers (Markers *self)
{
  WeftIndex *index = weft_session_get_index (self->session);

  if (weft_session_get_catalog (self->session)->complete
      && weft_marker_counters_get (index) != NULL)
    weft_job_queue (self->job, weft_index_ref (index));
}

static void
free_markers (gpointer data)
{
  Markers *self = data;

  weft_job_free (self->job);
  g_ptr_array_unref (self->lanes);
  g_free (self);
}

void
weft_counter_lanes_add_markers (WeftSession *session)
{
  static const WeftJobFuncs funcs = { find_markers, on_markers_found,
                                      (GDestroyNotify) weft_index_unref,
                                      (GDestroyNotify) g_array_unref };
  Markers *self = g_new (Markers, 1);

  *self = (Markers){ session, weft_job_new (&funcs, self),
                     g_ptr_array_new_with_free_func (g_object_unref) };
  g_object_set_data_full (G_OBJECT (session), "weft-marker-counters", self, free_markers);
  g_signal_connect_swapped (session, "catalog-changed", G_CALLBACK (update_markers), self);
  update_markers (self);
}
