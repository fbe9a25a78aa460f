#include "ui/timeline/weft-overview.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ui/session/weft-bookmark-model.h"
#include "ui/session/weft-findings-model.h"
#include "ui/timeline/weft-canvas-private.h"
#include "ui/timeline/weft-marks.h"
#include "ui/widgets/weft-view-actions.h"

#define GRIP 6
#define MIN_HANDLE_WIDTH 4
#define DRAG_THRESHOLD 3
#define TOP_MARGIN 7
#define FLAG_SIZE 6

typedef enum
{
  PART_OUTSIDE,
  PART_HANDLE,
  PART_BEGIN,
  PART_END,
} Part;

struct _WeftOverview
{
  GtkWidget parent_instance;

  WeftSession *session;
  WeftViewport *viewport;
  WeftLaneModel *model;
  WeftCanvasPrivate tools;

  Part dragged;
  gboolean has_moved;
  double drag_x;
  WeftRange drag_range;
};

G_DEFINE_FINAL_TYPE (WeftOverview, weft_overview, GTK_TYPE_WIDGET)

static WeftCanvas
lay_out_canvas (WeftOverview *self)
{
  WeftRange whole = weft_session_get_trace (self->session)->range;

  return (WeftCanvas){
    .session = self->session,
    .range = { whole.begin, MAX (whole.end, whole.begin + 1) },
    .width = MAX (gtk_widget_get_width (GTK_WIDGET (self)), 1),
    .height = gtk_widget_get_height (GTK_WIDGET (self)),
    .priv = &self->tools,
  };
}

static void
locate_handle (WeftOverview *self, double *x0, double *x1)
{
  WeftCanvas canvas = lay_out_canvas (self);
  WeftRange range = weft_viewport_get_range (self->viewport);

  *x0 = MIN (weft_canvas_time_to_x (&canvas, range.begin), canvas.width - MIN_HANDLE_WIDTH);
  *x1 = CLAMP (weft_canvas_time_to_x (&canvas, range.end), *x0 + MIN_HANDLE_WIDTH, canvas.width);
}

typedef struct
{
  float peak; /* in rows for each nanosecond */
  GdkRGBA color;
  double room;
} Graph;

static float
density_of (const WeftPixelColumn *column, gconstpointer activity, const WeftGrid *grid)
{
  return weft_column_sum (column, weft_activity_get_total (activity)) / (float) column->n_bins
         / (float) grid->bin_ns;
}

static void
find_peak (WeftCanvas *canvas, gconstpointer activity, const WeftGrid *grid, gpointer data)
{
  Graph *graph = data;

  for (WeftPixelColumn column = { 0 }; weft_canvas_next_column (canvas, grid, &column);)
    graph->peak = MAX (graph->peak, density_of (&column, activity, grid));
}

static void
paint_graph (WeftCanvas *canvas, gconstpointer activity, const WeftGrid *grid, gpointer data)
{
  Graph *graph = data;

  for (WeftPixelColumn column = { 0 }; weft_canvas_next_column (canvas, grid, &column);)
    {
      float density = density_of (&column, activity, grid);

      /* The root keeps quiet stretches from vanishing beside one burst. */
      if (density > 0)
        weft_canvas_fill (canvas, column.x0, column.x1,
                          canvas->height - 2 - graph->room * sqrtf (density / graph->peak),
                          canvas->height, graph->color);
    }
}

static void
draw_graph (WeftCanvas *canvas, WeftTileSource *source, GdkRGBA color, double share)
{
  Graph graph = { 0, color, (canvas->height - TOP_MARGIN - 2) * share };

  if (!source)
    return;
  weft_canvas_paint_tiles (canvas, source, find_peak, &graph);
  weft_canvas_paint_tiles (canvas, source, paint_graph, &graph);
}

static void
draw_range (WeftCanvas *canvas,
            WeftRange range,
            double min_width,
            double y0,
            double y1,
            GdkRGBA color)
{
  double x0 = MIN (weft_canvas_time_to_x (canvas, range.begin), canvas->width - min_width);

  weft_canvas_fill (canvas, x0, MAX (weft_canvas_time_to_x (canvas, range.end), x0 + min_width), y0,
                    y1, color);
}

static void
draw_places (WeftOverview *self, WeftCanvas *canvas)
{
  const WeftBookmarkList *bookmarks =
      weft_bookmark_model_get_list (weft_session_get_bookmarks (self->session));
  const WeftLaneList *list = weft_lane_model_get_list (self->model);
  WeftRange range;

  for (guint i = 0; list && i < list->gaps->len; i++)
    {
      range = g_array_index (list->gaps, WeftGap, i).diagnostic.range;
      weft_canvas_hatch (canvas, weft_canvas_time_to_x (canvas, range.begin),
                         weft_canvas_time_to_x (canvas, range.end), TOP_MARGIN, canvas->height,
                         weft_color_fade (canvas->palette->loss, 0.6));
      draw_range (canvas, range, 2, canvas->height - 4, canvas->height, canvas->palette->loss);
    }
  for (guint i = 0; bookmarks && i < bookmarks->length; i++)
    draw_range (canvas, bookmarks->items[i].range, 4, 0, TOP_MARGIN,
                weft_palette_bookmark (canvas->palette, bookmarks->items[i].color));
  if (weft_selection_get_range (weft_session_get_selection (self->session), &range))
    draw_range (canvas, range, 1, 0, canvas->height,
                weft_color_fade (canvas->palette->accent, range.begin == range.end ? 1 : 0.35));
}

/* Flags that hang from the top. The serious ones come last, and so lie over the others. */
static void
draw_findings (WeftOverview *self, WeftCanvas *canvas)
{
  const WeftReport *report =
      weft_findings_model_get_report (weft_findings_model_get (self->session));

  for (guint i = report != NULL ? report->rows->len : 0; i-- > 0;)
    {
      const WeftReportRow *finding = weft_report_row (report, i);
      GdkRGBA color =
          weft_finding_is_high (finding) ? canvas->palette->loss : canvas->palette->dim_text;
      double x = weft_canvas_time_to_x (canvas, finding->range.begin);

      draw_range (canvas, finding->range, 2, 0, 2, color);
      for (int row = 0; row < FLAG_SIZE; row++)
        weft_canvas_fill (canvas, x - FLAG_SIZE + row, x + FLAG_SIZE - row, 2 * row, 2 * row + 2,
                          color);
    }
}

static void
draw_handle (WeftOverview *self, WeftCanvas *canvas)
{
  GdkRGBA veil = weft_color_fade (canvas->palette->background, 0.45),
          color = canvas->palette->accent;
  double middle = canvas->height / 2, x0, x1;

  locate_handle (self, &x0, &x1);
  if (x1 - x0 < canvas->width)
    {
      weft_canvas_fill (canvas, -1, x0, 0, canvas->height, veil);
      weft_canvas_fill (canvas, x1, canvas->width, 0, canvas->height, veil);
      weft_canvas_fill (canvas, x0, x1, 0, canvas->height, weft_color_fade (color, 0.12));
      weft_canvas_outline (canvas, x0, x1, 0, canvas->height, 1, color);
    }
  weft_canvas_fill_rounded (canvas, MAX (x0, 3) - 3, MAX (x0, 3) + 1, middle - 8, middle + 8,
                            color);
  weft_canvas_fill_rounded (canvas, MIN (x1, canvas->width - 3) - 1,
                            MIN (x1, canvas->width - 3) + 3, middle - 8, middle + 8, color);
}

static void
weft_overview_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  WeftOverview *self = WEFT_OVERVIEW (widget);
  WeftCanvas canvas = lay_out_canvas (self);

  weft_activity_source_update (&self->tools.filter, weft_session_get_filter (self->session));
  weft_activity_source_update (&self->tools.search, weft_session_get_search (self->session));

  weft_canvas_begin_widget (&canvas, widget);
  draw_graph (&canvas, self->tools.events,
              weft_color_fade (canvas.palette->mark, self->tools.filter ? 0.2 : 0.5), 1);
  draw_graph (&canvas, self->tools.filter, canvas.palette->match, 0.6);
  draw_graph (&canvas, self->tools.search, canvas.palette->text, 0.3);
  draw_handle (self, &canvas);
  draw_findings (self, &canvas);
  draw_places (self, &canvas);
  weft_tile_cache_end_frame (self->tools.tiles);
  weft_canvas_end_widget (&canvas, widget, snapshot);
}

static Part
part_at (WeftOverview *self, double x)
{
  double x0, x1, inset;

  locate_handle (self, &x0, &x1);
  inset = x1 - x0 > 3 * GRIP ? GRIP : -GRIP / 2.0;
  if (x < x0 - GRIP || x > x1 + GRIP)
    return PART_OUTSIDE;
  if (x < x0 + inset || x > x1 - inset)
    return x < x0 + inset ? PART_BEGIN : PART_END;
  return x1 - x0 >= gtk_widget_get_width (GTK_WIDGET (self)) ? PART_OUTSIDE : PART_HANDLE;
}

static WeftTime
move_time (WeftOverview *self, WeftTime time, double pixels)
{
  WeftCanvas canvas = lay_out_canvas (self);

  return weft_time_clamp (
      time + (__int128) (pixels / canvas.width * (double) (canvas.range.end - canvas.range.begin)));
}

static void
on_motion (WeftOverview *self, double x)
{
  static const char *const cursors[] = { "crosshair", "grab", "col-resize", "col-resize" };

  gtk_widget_set_cursor_from_name (GTK_WIDGET (self),
                                   cursors[self->has_moved ? self->dragged : part_at (self, x)]);
}

static void
on_drag_begin (WeftOverview *self, double x)
{
  self->dragged = part_at (self, x);
  self->drag_range = weft_viewport_get_range (self->viewport);
  self->drag_x = x;
}

static void
on_drag_update (WeftOverview *self, double dx)
{
  WeftRange whole = lay_out_canvas (self).range, range = self->drag_range;

  if (!self->has_moved && fabs (dx) < DRAG_THRESHOLD)
    return;
  self->has_moved = TRUE;
  if (self->dragged == PART_OUTSIDE)
    range.begin = range.end = move_time (self, whole.begin, self->drag_x);
  if (self->dragged == PART_HANDLE || self->dragged == PART_BEGIN)
    range.begin = move_time (self, range.begin, dx);
  if (self->dragged != PART_BEGIN)
    range.end = move_time (self, range.end, dx);
  range = (WeftRange){ MIN (range.begin, range.end), MAX (range.begin, range.end) };
  weft_viewport_drag_to (
      self->viewport, self->dragged == PART_HANDLE ? range : weft_range_intersect (range, whole));
}

static void
on_drag_end (WeftOverview *self)
{
  WeftTime time = move_time (self, lay_out_canvas (self).range.begin, self->drag_x);

  if (!self->has_moved)
    weft_viewport_frame (self->viewport, (WeftRange){ time, time });
  self->has_moved = FALSE;
}

static gboolean
on_scroll (WeftOverview *self, double dx, double dy)
{
  weft_viewport_zoom (self->viewport, pow (1.5, dy), 0.5, TRUE);
  return GDK_EVENT_STOP;
}

static void
on_more_known (WeftOverview *self)
{
  weft_tile_cache_advance (self->tools.tiles);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
weft_overview_dispose (GObject *object)
{
  WeftOverview *self = WEFT_OVERVIEW (object);

  G_OBJECT_CLASS (weft_overview_parent_class)->dispose (object);
  weft_canvas_tools_clear (&self->tools);
  g_clear_object (&self->model);
  g_clear_object (&self->session);
}

static void
weft_overview_class_init (WeftOverviewClass *class)
{
  G_OBJECT_CLASS (class)->dispose = weft_overview_dispose;
  GTK_WIDGET_CLASS (class)->snapshot = weft_overview_snapshot;
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (class), "overview");
  gtk_widget_class_set_accessible_role (GTK_WIDGET_CLASS (class), GTK_ACCESSIBLE_ROLE_IMG);
}

static void
weft_overview_init (WeftOverview *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  GtkEventController *motion = gtk_event_controller_motion_new ();
  GtkEventController *scroll = gtk_event_controller_scroll_new (
      GTK_EVENT_CONTROLLER_SCROLL_VERTICAL | GTK_EVENT_CONTROLLER_SCROLL_DISCRETE);
  GtkGesture *drag = gtk_gesture_drag_new ();

  weft_watch (motion, "motion", on_motion, self);
  weft_watch (scroll, "scroll", on_scroll, self);
  weft_watch (drag, "drag-begin", on_drag_begin, self);
  weft_watch (drag, "drag-update", on_drag_update, self);
  weft_watch (drag, "drag-end", on_drag_end, self);
  gtk_widget_add_controller (widget, motion);
  gtk_widget_add_controller (widget, scroll);
  gtk_widget_add_controller (widget, GTK_EVENT_CONTROLLER (drag));
  gtk_widget_set_hexpand (widget, TRUE);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Overview of the whole trace"), -1);
  weft_palette_watch (widget);
}

GtkWidget *
weft_overview_new (WeftSession *session, WeftLaneModel *model)
{
  WeftOverview *self = g_object_new (WEFT_TYPE_OVERVIEW, NULL);
  g_autoptr (WeftRowList) rows = weft_row_list_new (weft_session_get_index (session), NULL);

  self->session = g_object_ref (session);
  self->viewport = weft_session_get_viewport (session);
  self->model = g_object_ref (model);
  self->tools.tiles = weft_tile_cache_new (weft_session_get_index (session),
                                           (void (*) (gpointer)) gtk_widget_queue_draw, self);
  self->tools.events = weft_activity_source_new (rows);
  /* The filter reports whenever indexing advances, too. */
  weft_watch (weft_session_get_filter (session), "counted", on_more_known, self);
  weft_watch (weft_session_get_search (session), "counted", on_more_known, self);
  weft_watch (weft_findings_model_get (session), "changed", gtk_widget_queue_draw, self);
  weft_watch (model, "changed", gtk_widget_queue_draw, self);
  weft_watch (self->viewport, "changed", gtk_widget_queue_draw, self);
  weft_watch (weft_session_get_selection (session), "changed", gtk_widget_queue_draw, self);
  weft_watch (weft_session_get_bookmarks (session), "changed", gtk_widget_queue_draw, self);
  return GTK_WIDGET (self);
}
