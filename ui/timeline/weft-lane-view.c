#include "ui/timeline/weft-lane-view-private.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ui/session/weft-timing.h"
#include "ui/timeline/weft-canvas-private.h"
#include "ui/timeline/weft-ruler.h"
#include "ui/widgets/weft-view-actions.h"

#define TIP_DISTANCE 16
#define SNAP_MARK 4

G_DEFINE_FINAL_TYPE (WeftLaneView, weft_lane_view, GTK_TYPE_WIDGET)

WeftSceneLayout
weft_lane_view_get_layout (WeftLaneView *self)
{
  GtkWidget *widget = GTK_WIDGET (self);

  return (WeftSceneLayout){ gtk_widget_get_width (widget), gtk_widget_get_height (widget),
                            round (gtk_adjustment_get_value (self->scroll)), self->cursor_row,
                            gtk_widget_has_visible_focus (widget) };
}

static double
axis_width (WeftLaneView *self)
{
  return MAX (gtk_widget_get_width (GTK_WIDGET (self)) - WEFT_NAMES_WIDTH, 1);
}

double
weft_lane_view_x_to_share (WeftLaneView *self, double x)
{
  return CLAMP ((x - WEFT_NAMES_WIDTH) / axis_width (self), 0, 1);
}

WeftTime
weft_lane_view_x_to_time (WeftLaneView *self, double x)
{
  WeftRange range = weft_viewport_get_range (self->viewport);

  return weft_time_clamp (range.begin
                          + (__int128) round (weft_lane_view_x_to_share (self, x)
                                              * (double) (range.end - range.begin)));
}

double
weft_lane_view_time_to_x (WeftLaneView *self, WeftTime time)
{
  WeftCanvas axis = { .range = weft_viewport_get_range (self->viewport),
                      .x = WEFT_NAMES_WIDTH,
                      .width = axis_width (self) };

  return weft_canvas_time_to_x (&axis, time);
}

int
weft_lane_view_row_at (WeftLaneView *self, double y)
{
  WeftSceneLayout layout = weft_lane_view_get_layout (self);

  return weft_scene_layout_row_at (&layout, weft_lane_model_get_list (self->model), y);
}

double
weft_lane_view_y_in_row (WeftLaneView *self, int row, double y)
{
  const WeftLaneList *list = weft_lane_model_get_list (self->model);
  WeftSceneLayout layout = weft_lane_view_get_layout (self);

  return (y - weft_scene_layout_row_top (&layout, list, row)) / list->stretch;
}

/* Rows go among those of their own depth, so that nothing loses its heading. */
int
weft_lane_view_find_drop (WeftLaneView *self, double y)
{
  const WeftLaneList *list = weft_lane_model_get_list (self->model);
  int row = weft_lane_view_row_at (self, y), from = self->cursor_row;

  if (row < 0 || from < 0
      || (row < (int) list->n_pinned_rows) != (from < (int) list->n_pinned_rows))
    return -1;
  while (row > 0 && weft_lane_list_row (list, row)->depth > weft_lane_list_row (list, from)->depth)
    row--;
  return row != from
                 && weft_lane_list_row (list, row)->depth == weft_lane_list_row (list, from)->depth
             ? row
             : -1;
}

static void
on_scrolled (WeftLaneView *self)
{
  weft_lane_view_hide_tip (self);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
invalidate (gpointer data)
{
  WeftLaneView *self = data;

  g_clear_pointer (&self->picture, gsk_render_node_unref);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
draw_picture (WeftLaneView *self, int scale)
{
  gint64 start = g_get_monotonic_time ();
  cairo_t *cr =
      weft_image_begin ((int) self->drawn_layout.width, (int) self->drawn_layout.height, scale);
  gboolean is_sharp =
      weft_scene_draw (self->scene, cr, scale, self->drawn_palette, &self->drawn_layout);
  const WeftLaneList *list = weft_lane_model_get_list (self->model);

  g_clear_pointer (&self->picture, gsk_render_node_unref);
  self->picture = weft_image_finish (cr, GTK_WIDGET (self));
  weft_timing_report ("picture", start, "us=%" G_GINT64_FORMAT " sharp=%d lanes=%u",
                      g_get_monotonic_time () - start, is_sharp, list ? list->rows->len : 0);
}

/* A diamond on the ruler's edge for each end that has snapped, and a line where a row would drop.
 */
static void
snapshot_aids (WeftLaneView *self, GtkSnapshot *snapshot, const WeftSceneLayout *layout)
{
  const WeftLaneList *list = weft_lane_model_get_list (self->model);
  const GdkRGBA *color = &self->drawn_palette->accent;
  int drop = self->drag.kind == WEFT_DRAG_MOVE && self->drag.moved
                 ? weft_lane_view_find_drop (self, self->pointer_y)
                 : -1;

  for (guint i = 0; i < G_N_ELEMENTS (self->snapped); i++)
    {
      float x = (float) weft_lane_view_time_to_x (
          self, self->snapped[i] != WEFT_TIME_NONE ? self->snapped[i] : 0);

      if (!weft_lane_view_has_snapped (self, self->snapped[i]) || x < WEFT_NAMES_WIDTH)
        continue;
      gtk_snapshot_save (snapshot);
      gtk_snapshot_translate (snapshot, &GRAPHENE_POINT_INIT (x + 0.5F, WEFT_RULER_HEIGHT));
      gtk_snapshot_rotate (snapshot, 45);
      gtk_snapshot_append_color (
          snapshot, color,
          &GRAPHENE_RECT_INIT (-SNAP_MARK, -SNAP_MARK, 2 * SNAP_MARK, 2 * SNAP_MARK));
      gtk_snapshot_restore (snapshot);
    }
  if (drop >= 0)
    {
      guint edge = drop > self->cursor_row ? weft_lane_list_skip (list, drop) - 1 : (guint) drop;
      double y = weft_scene_layout_row_top (layout, list, edge)
                 + (drop > self->cursor_row ? weft_lane_list_row (list, edge)->height : 0);

      gtk_snapshot_append_color (snapshot, color, &GRAPHENE_RECT_INIT (0, y - 1, layout->width, 2));
    }
}

static void
weft_lane_view_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  WeftLaneView *self = WEFT_LANE_VIEW (widget);
  WeftSceneLayout layout = weft_lane_view_get_layout (self);
  const WeftPalette *palette = weft_palette_get_current ();
  int scale = gtk_widget_get_scale_factor (widget);

  if (!self->picture || palette != self->drawn_palette
      || !weft_scene_layout_equal (&layout, &self->drawn_layout))
    {
      self->drawn_layout = layout;
      self->drawn_palette = palette;
      draw_picture (self, scale);
    }
  gtk_snapshot_append_node (snapshot, self->picture);
  if (self->drag.kind == WEFT_DRAG_ZOOM && self->drag.moved)
    {
      GdkRGBA color = weft_color_fade (palette->text, 0.15);

      gtk_snapshot_append_color (
          snapshot, &color,
          &GRAPHENE_RECT_INIT (self->drag.x, 0,
                               MAX (self->pointer_x, WEFT_NAMES_WIDTH) - self->drag.x,
                               layout.height));
    }
  snapshot_aids (self, snapshot, &layout);
  gtk_widget_snapshot_child (widget, self->scrollbar, snapshot);
  gtk_widget_snapshot_child (widget, self->tip, snapshot);
}

/* Below and right of the pointer, where there is room. */
static void
allocate_tip (WeftLaneView *self, int width, int height)
{
  GtkAllocation place = { (int) self->pointer_x + TIP_DISTANCE,
                          (int) self->pointer_y + TIP_DISTANCE };

  gtk_widget_measure (self->tip, GTK_ORIENTATION_HORIZONTAL, -1, NULL, &place.width, NULL, NULL);
  gtk_widget_measure (self->tip, GTK_ORIENTATION_VERTICAL, place.width, NULL, &place.height, NULL,
                      NULL);
  if (place.x + place.width > width)
    place.x = MAX (place.x - place.width - 2 * TIP_DISTANCE, 0);
  if (place.y + place.height > height)
    place.y = MAX (place.y - place.height - 2 * TIP_DISTANCE, 0);
  gtk_widget_size_allocate (self->tip, &place, -1);
}

static void
weft_lane_view_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  WeftLaneView *self = WEFT_LANE_VIEW (widget);
  int bar_width, bar_height;

  weft_lane_view_update_scroll (self);
  gtk_widget_measure (self->scrollbar, GTK_ORIENTATION_HORIZONTAL, -1, &bar_width, NULL, NULL,
                      NULL);
  gtk_widget_measure (self->scrollbar, GTK_ORIENTATION_VERTICAL, -1, &bar_height, NULL, NULL, NULL);
  gtk_widget_set_child_visible (self->scrollbar, gtk_adjustment_get_upper (self->scroll)
                                                     > gtk_adjustment_get_page_size (self->scroll));
  gtk_widget_size_allocate (self->scrollbar,
                            &(GtkAllocation){ width - bar_width, WEFT_RULER_HEIGHT, bar_width,
                                              MAX (height - WEFT_RULER_HEIGHT, bar_height) },
                            -1);
  allocate_tip (self, width, height);
  gtk_popover_present (GTK_POPOVER (self->menu));
}

static void
weft_lane_view_measure (GtkWidget *widget,
                        GtkOrientation orientation,
                        int for_size,
                        int *minimum,
                        int *natural,
                        int *minimum_baseline,
                        int *natural_baseline)
{
  *minimum = *natural = orientation == GTK_ORIENTATION_HORIZONTAL
                            ? 2 * WEFT_NAMES_WIDTH
                            : WEFT_RULER_HEIGHT + 3 * WEFT_LANE_HEIGHT;
}

/* The font is known only once the view is in a window. */
static void
weft_lane_view_realize (GtkWidget *widget)
{
  WeftLaneView *self = WEFT_LANE_VIEW (widget);

  GTK_WIDGET_CLASS (weft_lane_view_parent_class)->realize (widget);
  self->scene = weft_scene_new (
      self->session, self->model,
      pango_context_get_font_description (gtk_widget_get_pango_context (widget)), invalidate, self);
  weft_viewport_set_widget (self->viewport, widget);
}

static void
weft_lane_view_unrealize (GtkWidget *widget)
{
  WeftLaneView *self = WEFT_LANE_VIEW (widget);

  weft_viewport_set_widget (self->viewport, NULL);
  g_clear_pointer (&self->scene, weft_scene_free);
  g_clear_pointer (&self->picture, gsk_render_node_unref);
  GTK_WIDGET_CLASS (weft_lane_view_parent_class)->unrealize (widget);
}

static void
weft_lane_view_dispose (GObject *object)
{
  WeftLaneView *self = WEFT_LANE_VIEW (object);

  g_clear_pointer (&self->hoverer, weft_job_free);
  g_clear_pointer (&self->chooser, weft_job_free);
  g_clear_pointer (&self->measurer, weft_job_free);
  g_clear_pointer (&self->stepper, weft_job_free);
  g_clear_pointer (&self->steps, g_array_unref);
  g_clear_pointer (&self->scrollbar, gtk_widget_unparent);
  g_clear_pointer (&self->tip, gtk_widget_unparent);
  g_clear_pointer (&self->menu, gtk_widget_unparent);
  g_clear_pointer (&self->cursor_group, g_free);
  g_clear_object (&self->cursor_lane);
  G_OBJECT_CLASS (weft_lane_view_parent_class)->dispose (object);
  g_clear_object (&self->model);
  g_clear_object (&self->session);
}

static void
weft_lane_view_class_init (WeftLaneViewClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->dispose = weft_lane_view_dispose;
  widget_class->snapshot = weft_lane_view_snapshot;
  widget_class->measure = weft_lane_view_measure;
  widget_class->size_allocate = weft_lane_view_size_allocate;
  widget_class->realize = weft_lane_view_realize;
  widget_class->unrealize = weft_lane_view_unrealize;
  gtk_widget_class_set_css_name (widget_class, "lanes");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
}

static void
weft_lane_view_init (WeftLaneView *self)
{
  GtkWidget *widget = GTK_WIDGET (self);

  self->cursor_row = -1;
  self->scroll = gtk_adjustment_new (0, 0, 0, 0, 0, 0);
  self->scrollbar = gtk_scrollbar_new (GTK_ORIENTATION_VERTICAL, self->scroll);
  self->tip = g_object_new (GTK_TYPE_LABEL, "xalign", 0.0, "wrap", TRUE, "wrap-mode",
                            PANGO_WRAP_WORD_CHAR, "max-width-chars", 48, "can-target", FALSE, NULL);
  self->menu =
      g_object_new (GTK_TYPE_POPOVER_MENU, "has-arrow", FALSE, "halign", GTK_ALIGN_START, NULL);
  gtk_widget_add_css_class (self->scrollbar, "overlay-indicator");
  gtk_widget_add_css_class (self->tip, "tip");
  gtk_widget_set_parent (self->scrollbar, widget);
  gtk_widget_set_parent (self->tip, widget);
  gtk_widget_set_parent (self->menu, widget);
  gtk_widget_set_child_visible (self->tip, FALSE);
  gtk_widget_set_focusable (widget, TRUE);
  gtk_widget_set_vexpand (widget, TRUE);
  gtk_widget_set_overflow (widget, GTK_OVERFLOW_HIDDEN);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Timeline"), -1);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->scrollbar), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Scroll lanes"), -1);
  weft_palette_watch (widget);
  weft_watch (self->scroll, "value-changed", on_scrolled, self);
  g_signal_connect (self, "notify::scale-factor", G_CALLBACK (invalidate), NULL);
  g_signal_connect (self, "state-flags-changed", G_CALLBACK (gtk_widget_queue_draw), NULL);
}

GtkWidget *
weft_lane_view_new (WeftSession *session, WeftLaneModel *model)
{
  WeftLaneView *self = g_object_new (WEFT_TYPE_LANE_VIEW, NULL);

  self->session = g_object_ref (session);
  self->viewport = weft_session_get_viewport (session);
  self->selection = weft_session_get_selection (session);
  self->model = g_object_ref (model);
  weft_lane_view_init_pointer (self);
  weft_lane_view_init_picking (self);
  weft_lane_view_init_measuring (self);
  weft_lane_view_init_stepping (self);
  weft_lane_view_init_actions (self);
  weft_lane_view_init_cursor (self);
  return GTK_WIDGET (self);
}
