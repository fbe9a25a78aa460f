#include "ui/timeline/weft-lane-view-private.h"

#include <math.h>

#include "ui/timeline/weft-ruler.h"

#define DRAG_THRESHOLD 4
#define EDGE_GRIP 4
#define ZOOM_PER_NOTCH 1.5
#define PIXELS_PER_NOTCH 66

/* The far end of the selection, if `x` is on one of its edges. */
static gboolean
grip_selection (WeftLaneView *self, double x, WeftTime *anchor)
{
  WeftRange range;

  if (!weft_selection_get_range (self->selection, &range) || range.begin == range.end)
    return FALSE;
  *anchor =
      fabs (weft_lane_view_time_to_x (self, range.end) - x) <= EDGE_GRIP ? range.begin : range.end;
  return *anchor == range.begin
         || fabs (weft_lane_view_time_to_x (self, range.begin) - x) <= EDGE_GRIP;
}

static gboolean
is_on_scrollbar (WeftLaneView *self, double x, double y)
{
  return gtk_widget_pick (GTK_WIDGET (self), x, y, GTK_PICK_DEFAULT) != GTK_WIDGET (self);
}

static void
on_motion (WeftLaneView *self, double x, double y)
{
  WeftTime anchor;

  if (self->has_pointer && x == self->pointer_x && y == self->pointer_y)
    return;
  self->has_pointer = TRUE;
  self->pointer_x = x;
  self->pointer_y = y;
  if (self->drag.kind == WEFT_DRAG_NONE)
    gtk_widget_set_cursor_from_name (
        GTK_WIDGET (self),
        x > WEFT_NAMES_WIDTH && grip_selection (self, x, &anchor) ? "col-resize" : NULL);
  if (is_on_scrollbar (self, x, y))
    gtk_widget_add_css_class (self->scrollbar, "hovering");
  else
    gtk_widget_remove_css_class (self->scrollbar, "hovering");
  weft_lane_view_update_tip (self);
}

static void
on_leave (WeftLaneView *self)
{
  self->has_pointer = FALSE;
  gtk_widget_remove_css_class (self->scrollbar, "hovering");
  weft_lane_view_update_tip (self);
}

static gboolean
on_scroll (WeftLaneView *self, double dx, double dy, GtkEventControllerScroll *controller)
{
  GdkModifierType state =
      gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (controller));
  gboolean is_wheel = gtk_event_controller_scroll_get_unit (controller) == GDK_SCROLL_UNIT_WHEEL;
  double unit = is_wheel ? PIXELS_PER_NOTCH : 1;
  gboolean is_on_ruler =
      self->pointer_y < WEFT_RULER_HEIGHT && !(state & GDK_SHIFT_MASK) && dx == 0;

  if ((state & GDK_CONTROL_MASK) || is_on_ruler)
    {
      weft_viewport_zoom (self->viewport, pow (ZOOM_PER_NOTCH, dy * unit / PIXELS_PER_NOTCH),
                          weft_lane_view_x_to_share (self, self->pointer_x), is_wheel);
      return GDK_EVENT_STOP;
    }
  if (state & GDK_SHIFT_MASK)
    {
      dx += dy;
      dy = 0;
    }
  if (fabs (dx) > fabs (dy))
    weft_viewport_pan (self->viewport,
                       dx * unit * (is_wheel ? 2 : 1) / gtk_widget_get_width (GTK_WIDGET (self)),
                       is_wheel);
  else
    gtk_adjustment_set_value (self->scroll, gtk_adjustment_get_value (self->scroll) + dy * unit);
  weft_lane_view_update_tip (self);
  return GDK_EVENT_STOP;
}

static void
on_pinch_begin (WeftLaneView *self)
{
  self->pinch_scale = 1;
}

static void
on_pinch (WeftLaneView *self, double scale, GtkGesture *gesture)
{
  double x = self->pointer_x, y;

  if (scale <= 0)
    return;
  gtk_gesture_get_bounding_box_center (gesture, &x, &y);
  self->drag.kind = WEFT_DRAG_NONE;
  weft_viewport_zoom (self->viewport, self->pinch_scale / scale,
                      weft_lane_view_x_to_share (self, x), FALSE);
  self->pinch_scale = scale;
}

static gboolean
is_shifted (gpointer controller)
{
  return (gtk_event_controller_get_current_event_state (controller) & GDK_SHIFT_MASK) != 0;
}

/* Extending keeps the end of the selection that is farther from `time`. */
static WeftTime
far_end (WeftLaneView *self, WeftTime time)
{
  WeftRange range = { time, time };

  weft_selection_get_range (self->selection, &range);
  return time - range.begin > range.end - time ? range.begin : range.end;
}

static void
on_drag_begin (WeftLaneView *self, double x, double y, GtkGestureSingle *gesture)
{
  guint button = gtk_gesture_single_get_current_button (gesture);
  gboolean pans = gtk_gesture_single_get_current_sequence (gesture) != NULL
                  || button == GDK_BUTTON_MIDDLE
                  || (gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (gesture))
                      & GDK_CONTROL_MASK);
  WeftTime time = weft_lane_view_x_to_time (self, x);

  self->drag.kind = WEFT_DRAG_NONE;
  self->drag.moved = FALSE;
  if (is_on_scrollbar (self, x, y) || button > GDK_BUTTON_SECONDARY
      || (x < WEFT_NAMES_WIDTH && !pans
          && (button != GDK_BUTTON_PRIMARY || weft_lane_view_row_at (self, y) < 0)))
    return;
  self->drag.kind = pans                             ? WEFT_DRAG_PAN
                    : x < WEFT_NAMES_WIDTH           ? WEFT_DRAG_MOVE
                    : button == GDK_BUTTON_SECONDARY ? WEFT_DRAG_ZOOM
                                                     : WEFT_DRAG_SELECT;
  self->drag.x = x;
  self->drag.y = y;
  self->drag.range = weft_viewport_get_range (self->viewport);
  self->drag.scroll = gtk_adjustment_get_value (self->scroll);
  self->drag.is_anchored =
      self->drag.kind == WEFT_DRAG_SELECT && grip_selection (self, x, &self->drag.anchor);
  if (!self->drag.is_anchored)
    self->drag.anchor =
        (self->drag.is_anchored = is_shifted (gesture)) ? far_end (self, time) : time;
}

static void
pan_by_pixels (WeftLaneView *self, double dx, double dy)
{
  WeftRange from = self->drag.range;
  double width = gtk_widget_get_width (GTK_WIDGET (self)) - WEFT_NAMES_WIDTH;
  WeftTime begin =
      weft_time_clamp (from.begin - (__int128) (dx / width * (double) (from.end - from.begin)));

  weft_viewport_drag_to (
      self->viewport,
      (WeftRange){ begin, weft_time_clamp ((__int128) begin + (from.end - from.begin)) });
  gtk_adjustment_set_value (self->scroll, self->drag.scroll - dy);
}

static void
on_drag_update (WeftLaneView *self, double dx, double dy, GtkEventController *gesture)
{
  if (self->drag.kind == WEFT_DRAG_NONE || (!self->drag.moved && hypot (dx, dy) < DRAG_THRESHOLD))
    return;
  if (!self->drag.moved
      && (self->drag.kind == WEFT_DRAG_SELECT || self->drag.kind == WEFT_DRAG_MOVE)
      && weft_lane_view_row_at (self, self->drag.y) >= 0)
    weft_lane_view_set_cursor (self, weft_lane_view_row_at (self, self->drag.y));
  self->drag.moved = TRUE;
  self->pointer_x = self->drag.x + dx;
  self->pointer_y = self->drag.y + dy;
  weft_lane_view_update_tip (self);

  if (self->drag.kind == WEFT_DRAG_PAN)
    {
      gtk_widget_set_cursor_from_name (GTK_WIDGET (self), "grabbing");
      pan_by_pixels (self, dx, dy);
    }
  else if (self->drag.kind == WEFT_DRAG_SELECT)
    weft_lane_view_measure_to (
        self, self->pointer_x, self->pointer_y,
        !(gtk_event_controller_get_current_event_state (gesture) & GDK_ALT_MASK));
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
on_drag_end (WeftLaneView *self, double dx, double dy)
{
  int drop = self->drag.kind == WEFT_DRAG_MOVE && self->drag.moved
                 ? weft_lane_view_find_drop (self, self->drag.y + dy)
                 : -1;
  WeftTime time = weft_lane_view_x_to_time (self, self->drag.x + dx);

  if (self->drag.kind == WEFT_DRAG_ZOOM && self->drag.moved && fabs (dx) >= DRAG_THRESHOLD)
    weft_viewport_go_to (self->viewport, (WeftRange){ MIN (time, self->drag.anchor),
                                                      MAX (time, self->drag.anchor) });
  if (drop >= 0)
    weft_lane_model_move (self->model, self->cursor_row, drop);
  self->drag.kind = WEFT_DRAG_NONE;
  gtk_widget_set_cursor (GTK_WIDGET (self), NULL);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
click_ruler (WeftLaneView *self, int n_press, double x, double y)
{
  WeftSceneLayout layout = weft_lane_view_get_layout (self);
  const WeftBookmark *bookmark =
      y < WEFT_RULER_FLAG_HEIGHT ? weft_scene_find_bookmark (self->scene, &layout, x) : NULL;
  WeftTime time = weft_lane_view_x_to_time (self, x);

  weft_selection_select_range (self->selection,
                               bookmark ? bookmark->range : (WeftRange){ time, time }, NULL);
  if (bookmark && n_press == 2)
    gtk_widget_activate_action (GTK_WIDGET (self), "bookmarks.edit", "t", bookmark->id);
}

static void
click_row (WeftLaneView *self, int row, int n_press, double x, double y)
{
  double y_in_row = weft_lane_view_y_in_row (self, row, y);
  WeftRange range;

  weft_lane_view_set_cursor (self, row);
  if (self->cursor_group)
    weft_lane_model_toggle_group (self->model, self->cursor_group);
  else if (x >= WEFT_NAMES_WIDTH)
    weft_lane_view_choose (self, weft_lane_view_x_to_time (self, x), y_in_row, n_press > 1);
  else if (n_press == 2)
    gtk_widget_activate_action (GTK_WIDGET (self), "lanes.pin", NULL);
  else if (weft_selection_get_range (self->selection, &range))
    weft_selection_select_range (self->selection, range, weft_lane_view_get_cursor_key (self));
}

/* The menu is about the selection if that is under the pointer, and else about what is. */
static void
click_for_menu (WeftLaneView *self, int row, double x, double y)
{
  WeftTime time = weft_lane_view_x_to_time (self, x);
  WeftRange range = WEFT_RANGE_NONE;

  weft_selection_get_range (self->selection, &range);
  if (row >= 0)
    weft_lane_view_set_cursor (self, row);
  if (row >= 0 && self->cursor_lane && x >= WEFT_NAMES_WIDTH
      && (time < range.begin || time > range.end))
    click_row (self, row, 1, x, y);
  weft_lane_view_show_menu (self, x, y);
}

static void
on_released (WeftLaneView *self, int n_press, double x, double y, GtkGestureSingle *gesture)
{
  guint button = gtk_gesture_single_get_current_button (gesture);
  WeftTime time = weft_lane_view_x_to_time (self, x);
  int row = weft_lane_view_row_at (self, y);

  if (self->drag.moved || is_on_scrollbar (self, x, y))
    return;
  if (button == GDK_BUTTON_SECONDARY)
    click_for_menu (self, row, x, y);
  else if (button > GDK_BUTTON_SECONDARY)
    gtk_widget_activate_action (GTK_WIDGET (self), button == 8 ? "lanes.back" : "lanes.forward",
                                NULL);
  else if (button != GDK_BUTTON_PRIMARY)
    return;
  else if (x >= WEFT_NAMES_WIDTH && is_shifted (gesture))
    weft_selection_select_range (self->selection, (WeftRange){ far_end (self, time), time },
                                 weft_lane_view_get_cursor_key (self));
  else if (row >= 0)
    click_row (self, row, n_press, x, y);
  else if (x >= WEFT_NAMES_WIDTH)
    click_ruler (self, n_press, x, y);
}

static void
on_pressed (WeftLaneView *self)
{
  weft_job_cancel (self->stepper);
  gtk_widget_grab_focus (GTK_WIDGET (self));
}

static gpointer
add_controller (WeftLaneView *self, gpointer controller)
{
  gtk_widget_add_controller (GTK_WIDGET (self), controller);
  return controller;
}

void
weft_lane_view_init_pointer (WeftLaneView *self)
{
  gpointer motion = add_controller (self, gtk_event_controller_motion_new ());
  gpointer scroll = add_controller (
      self, gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES));
  gpointer pinch = add_controller (self, gtk_gesture_zoom_new ());
  gpointer drag = add_controller (self, gtk_gesture_drag_new ());
  gpointer click = add_controller (self, gtk_gesture_click_new ());

  gtk_gesture_single_set_button (drag, 0);
  gtk_gesture_single_set_button (click, 0);
  g_signal_connect_swapped (motion, "enter", G_CALLBACK (on_motion), self);
  g_signal_connect_swapped (motion, "motion", G_CALLBACK (on_motion), self);
  g_signal_connect_swapped (motion, "leave", G_CALLBACK (on_leave), self);
  g_signal_connect_swapped (scroll, "scroll", G_CALLBACK (on_scroll), self);
  g_signal_connect_swapped (pinch, "begin", G_CALLBACK (on_pinch_begin), self);
  g_signal_connect_swapped (pinch, "scale-changed", G_CALLBACK (on_pinch), self);
  g_signal_connect_swapped (drag, "drag-begin", G_CALLBACK (on_drag_begin), self);
  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (on_drag_update), self);
  g_signal_connect_swapped (drag, "drag-end", G_CALLBACK (on_drag_end), self);
  g_signal_connect_swapped (click, "pressed", G_CALLBACK (on_pressed), self);
  g_signal_connect_swapped (click, "released", G_CALLBACK (on_released), self);
}
