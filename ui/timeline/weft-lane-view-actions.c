#include "ui/timeline/weft-lane-view-private.h"

#include <glib/gi18n.h>

#include "ui/timeline/weft-ruler.h"
#include "ui/timeline/weft-timeline-image.h"
#include "ui/timeline/weft-trace-lane.h"
#include "ui/widgets/weft-menu.h"
#include "ui/widgets/weft-view-actions.h"

#define ZOOM_STEP 1.6
#define PAN_STEP 0.15
#define STRETCH_STEP 0.5

/* At the pointer; or else at the selection, if that is in sight. */
static void
zoom (WeftLaneView *self, double factor)
{
  WeftRange sight = weft_viewport_get_target (self->viewport), range;
  double anchor = 0.5;

  if (self->has_pointer && self->pointer_x >= WEFT_NAMES_WIDTH)
    anchor = weft_lane_view_x_to_share (self, self->pointer_x);
  else if (weft_selection_get_range (self->selection, &range) && weft_range_overlaps (range, sight))
    {
      range = weft_range_intersect (range, sight);
      anchor = ((double) (range.begin - sight.begin) + (double) (range.end - sight.begin)) / 2
               / (double) (sight.end - sight.begin);
    }
  weft_viewport_zoom (self->viewport, factor, anchor, TRUE);
}

static void
on_zoom_in (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  zoom (self, 1 / ZOOM_STEP);
}

static void
on_zoom_out (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  zoom (self, ZOOM_STEP);
}

static void
on_zoom_all (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  WeftLaneView *self = data;

  weft_viewport_go_to (self->viewport, weft_session_get_trace (self->session)->range);
}

static void
on_zoom_selection (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  WeftLaneView *self = data;
  const WeftInterval *interval = weft_selection_get_interval (self->selection);
  WeftRange range;

  if (!weft_selection_get_range (self->selection, &range))
    return;
  if (interval)
    range = weft_range_intersect ((WeftRange){ interval->begin, interval->end },
                                  weft_session_get_trace (self->session)->range);
  weft_viewport_frame (self->viewport, range);
}

static void
on_pan_left (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  weft_viewport_pan (WEFT_LANE_VIEW (self)->viewport, -PAN_STEP, TRUE);
}

static void
on_pan_right (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  weft_viewport_pan (WEFT_LANE_VIEW (self)->viewport, PAN_STEP, TRUE);
}

static void
on_back (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  weft_viewport_go_back (WEFT_LANE_VIEW (self)->viewport);
}

static void
on_forward (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  weft_viewport_go_forward (WEFT_LANE_VIEW (self)->viewport);
}

static void
on_previous_event (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  weft_lane_view_step (self, (WeftLaneStep){ .by_event = TRUE, .backward = TRUE });
}

static void
on_next_event (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  weft_lane_view_step (self, (WeftLaneStep){ .by_event = TRUE });
}

static void
on_select_visible (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  WeftLaneView *self = data;

  weft_selection_select_range (self->selection, weft_viewport_get_target (self->viewport),
                               weft_lane_view_get_cursor_key (self));
}

static void
on_clear (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  WeftLaneView *self = data;

  weft_job_cancel (self->chooser);
  weft_job_cancel (self->measurer);
  weft_job_cancel (self->stepper);
  weft_session_set_highlight (self->session, NULL, 0);
  weft_selection_clear (self->selection);
}

static void
on_copy_time (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  WeftLaneView *self = data;
  g_autofree char *begin = NULL, *end = NULL, *both = NULL;
  WeftRange range;

  if (!weft_selection_get_range (self->selection, &range))
    return;
  begin = weft_session_format_time (self->session, range.begin);
  end = weft_session_format_time (self->session, range.end);
  both = g_strconcat (begin, " .. ", end, NULL);
  gdk_clipboard_set_text (gtk_widget_get_clipboard (GTK_WIDGET (self)),
                          range.begin == range.end ? begin : both);
}

static void
on_pin (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  WeftLaneView *self = data;
  const WeftLaneKey *key = weft_lane_view_get_cursor_key (self);

  weft_session_set_pinned (self->session, key, !weft_session_is_pinned (self->session, key));
}

static void
on_keep_only (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  WeftLaneView *self = data;
  g_autofree char *text = weft_lane_view_dup_lane_filter (self);
  g_autoptr (GError) error = NULL;

  if (!weft_matches_set_text (weft_session_get_filter (self->session), text, NULL, &error))
    weft_session_say (self->session, "%s", error->message);
}

static void
on_remove (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  WeftLaneView *self = data;
  GListStore *lanes = weft_session_get_extra_lanes (self->session);
  guint position;

  if (g_list_store_find (lanes, self->cursor_lane, &position))
    g_list_store_remove (lanes, position);
}

/* Those of the selection, or else those in sight. */
static void
on_export_values (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  WeftLaneView *self = data;
  WeftRange range;

  if (!weft_selection_get_range (self->selection, &range) || range.begin == range.end)
    range = weft_viewport_get_range (self->viewport);
  WEFT_LANE_GET_CLASS (self->cursor_lane)
      ->export_values (self->cursor_lane, data, self->session, range);
}

static void
on_collapse_all (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  weft_lane_model_collapse_processes (WEFT_LANE_VIEW (self)->model, TRUE);
}

static void
on_expand_all (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  weft_lane_model_collapse_processes (WEFT_LANE_VIEW (self)->model, FALSE);
}

static void
on_taller (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  weft_lane_model_stretch (WEFT_LANE_VIEW (self)->model, STRETCH_STEP);
}

static void
on_lower (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  weft_lane_model_stretch (WEFT_LANE_VIEW (self)->model, -STRETCH_STEP);
}

/* Past the next row of its own depth. */
static void
move_row (WeftLaneView *self, int step)
{
  const WeftLaneList *list = weft_lane_model_get_list (self->model);
  int row = self->cursor_row;

  if (row < 0 || weft_lane_model_is_busy (self->model))
    return;
  while ((row += step) >= 0 && row < (int) list->rows->len)
    if (weft_lane_list_row (list, row)->depth == weft_lane_list_row (list, self->cursor_row)->depth)
      {
        weft_lane_model_move (self->model, self->cursor_row, row);
        return;
      }
}

static void
on_move_up (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  move_row (self, -1);
}

static void
on_move_down (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  move_row (self, 1);
}

static void
on_save_image (GSimpleAction *action, GVariant *path, gpointer data)
{
  WeftLaneView *self = data;

  if (self->scene)
    weft_timeline_image_save_async (self->session, self->scene, weft_palette_get_current (),
                                    weft_lane_view_get_layout (self),
                                    g_variant_get_bytestring (path));
  else
    weft_session_say (self->session, _ ("A trace without events has no timeline to save"));
}

static void
enable (WeftLaneView *self, const char *name, gboolean enabled)
{
  g_simple_action_set_enabled (G_SIMPLE_ACTION (g_action_map_lookup_action (self->actions, name)),
                               enabled);
}

void
weft_lane_view_update_actions (WeftLaneView *self)
{
  gboolean has_selection = weft_selection_get_range (self->selection, NULL);

  enable (self, "zoom-selection", has_selection);
  enable (self, "copy-time", has_selection);
  enable (self, "pin", weft_lane_view_get_cursor_key (self) != NULL);
  enable (self, "keep-only", WEFT_IS_TRACE_LANE (self->cursor_lane));
  enable (self, "export-values",
          self->cursor_lane && WEFT_LANE_GET_CLASS (self->cursor_lane)->export_values);
  enable (self, "remove", self->cursor_lane && weft_lane_get_removable (self->cursor_lane));
}

void
weft_lane_view_show_menu (WeftLaneView *self, double x, double y)
{
  g_autoptr (GtkBuilder) builder =
      gtk_builder_new_from_resource ("/org/weft/Weft/weft-lane-menu.ui");
  const WeftLaneKey *key = weft_lane_view_get_cursor_key (self);

  if (key)
    g_menu_prepend (G_MENU (gtk_builder_get_object (builder, "lane_section")),
                    weft_session_is_pinned (self->session, key) ? _ ("Un_pin Lane")
                                                                : _ ("_Pin Lane"),
                    "lanes.pin");
  weft_menu_popup (self->menu, G_MENU (gtk_builder_get_object (builder, "menu")), x, y);
  weft_lane_view_update_tip (self);
}

static void
show_menu_at_cursor (WeftLaneView *self)
{
  WeftSceneLayout layout = weft_lane_view_get_layout (self);
  double y = self->cursor_row < 0
                 ? 0
                 : weft_scene_layout_row_top (&layout, weft_lane_model_get_list (self->model),
                                              self->cursor_row);

  weft_lane_view_show_menu (self, WEFT_NAMES_WIDTH,
                            CLAMP (y + WEFT_LANE_HEIGHT, WEFT_RULER_HEIGHT, layout.height));
}

/* The selection stays where it is in time, and takes in what the new lane has there. */
static void
move_cursor (WeftLaneView *self, int distance)
{
  const WeftLaneList *list = weft_lane_model_get_list (self->model);
  WeftRange range;

  if (!list || list->rows->len == 0)
    return;
  weft_job_cancel (self->stepper);
  weft_job_cancel (self->chooser);
  self->wants_best_match = FALSE;
  weft_lane_view_set_cursor (self,
                             CLAMP (self->cursor_row + distance, 0, (int) list->rows->len - 1));
  if (!self->cursor_lane || !weft_selection_get_range (self->selection, &range))
    return;
  weft_selection_select_range (self->selection, range, weft_lane_view_get_cursor_key (self));
  if (range.begin == range.end && WEFT_IS_TRACE_LANE (self->cursor_lane)
      && weft_trace_lane_has_states (WEFT_TRACE_LANE (self->cursor_lane)))
    weft_lane_view_choose (self, range.begin, weft_lane_get_height (self->cursor_lane) / 2.0,
                           FALSE);
}

static void
move_sideways (WeftLaneView *self, gboolean backward, gboolean extends)
{
  if (!self->cursor_group)
    weft_lane_view_step (self, (WeftLaneStep){ .backward = backward, .extends = extends });
  else if (weft_lane_list_group (weft_lane_model_get_list (self->model), self->cursor_row)
                   ->collapsed
               != backward
           && !weft_lane_model_is_busy (self->model))
    weft_lane_model_toggle_group (self->model, self->cursor_group);
}

static void
activate_cursor (WeftLaneView *self)
{
  WeftRange range;

  if (self->cursor_group)
    weft_lane_model_toggle_group (self->model, self->cursor_group);
  else if (self->cursor_lane && weft_selection_get_range (self->selection, &range))
    weft_lane_view_choose (self, range.begin,
                           MIN (weft_lane_get_height (self->cursor_lane), WEFT_LANE_HEIGHT) / 2.0,
                           TRUE);
}

/* The keys that other views have uses of their own for. */
static gboolean
on_key_pressed (WeftLaneView *self, guint key, guint code, GdkModifierType state)
{
  int page = MAX ((int) gtk_adjustment_get_page_increment (self->scroll) / WEFT_LANE_HEIGHT, 1);
  gboolean shifted = (state & GDK_SHIFT_MASK) != 0;

  if (!gtk_widget_is_focus (GTK_WIDGET (self)) || (state & GDK_ALT_MASK))
    return GDK_EVENT_PROPAGATE;
  if (state & GDK_CONTROL_MASK)
    return (key == GDK_KEY_a || key == GDK_KEY_c)
           && gtk_widget_activate_action (
               GTK_WIDGET (self), key == GDK_KEY_a ? "lanes.select-visible" : "lanes.copy-time",
               NULL);

  if (key == GDK_KEY_Up || key == GDK_KEY_Down)
    move_cursor (self, key == GDK_KEY_Up ? -1 : 1);
  else if (key == GDK_KEY_Page_Up || key == GDK_KEY_Page_Down)
    move_cursor (self, key == GDK_KEY_Page_Up ? -page : page);
  else if (key == GDK_KEY_Home || key == GDK_KEY_End)
    move_cursor (self, key == GDK_KEY_Home ? G_MININT / 2 : G_MAXINT / 2);
  else if (key == GDK_KEY_Left || key == GDK_KEY_Right)
    move_sideways (self, key == GDK_KEY_Left, shifted);
  else if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter || key == GDK_KEY_space)
    activate_cursor (self);
  else if (key == GDK_KEY_Menu || (key == GDK_KEY_F10 && shifted))
    show_menu_at_cursor (self);
  else if (key == GDK_KEY_Delete)
    gtk_widget_activate_action (GTK_WIDGET (self), "lanes.remove", NULL);
  else
    return GDK_EVENT_PROPAGATE;
  return GDK_EVENT_STOP;
}

static void
add_model_action (WeftLaneView *self, const char *property)
{
  g_autoptr (GPropertyAction) action = g_property_action_new (property, self->model, property);

  g_action_map_add_action (self->actions, G_ACTION (action));
}

void
weft_lane_view_init_actions (WeftLaneView *self)
{
  static const GActionEntry entries[] = {
    { "zoom-in", on_zoom_in },
    { "zoom-out", on_zoom_out },
    { "zoom-all", on_zoom_all },
    { "zoom-selection", on_zoom_selection },
    { "pan-left", on_pan_left },
    { "pan-right", on_pan_right },
    { "back", on_back },
    { "forward", on_forward },
    { "previous-event", on_previous_event },
    { "next-event", on_next_event },
    { "select-visible", on_select_visible },
    { "clear", on_clear },
    { "copy-time", on_copy_time },
    { "pin", on_pin },
    { "keep-only", on_keep_only },
    { "remove", on_remove },
    { "export-values", on_export_values },
    { "collapse-all", on_collapse_all },
    { "expand-all", on_expand_all },
    { "taller", on_taller },
    { "lower", on_lower },
    { "move-up", on_move_up },
    { "move-down", on_move_down },
    { "save-image", on_save_image, "ay" },
  };
  static const WeftViewKey keys[] = {
    { "w|plus|equal|KP_Add|<Control>plus|<Control>equal", "lanes.zoom-in" },
    { "s|minus|KP_Subtract|<Control>minus", "lanes.zoom-out" },
    { "0|KP_0|<Control>0", "lanes.zoom-all" },
    { "f|z", "lanes.zoom-selection" },
    { "a", "lanes.pan-left" },
    { "d", "lanes.pan-right" },
    { "<Alt>Left", "lanes.back" },
    { "<Alt>Right", "lanes.forward" },
    { "comma", "lanes.previous-event" },
    { "period", "lanes.next-event" },
    { "Escape", "lanes.clear" },
    { "p", "lanes.pin" },
    { "k", "lanes.keep-only" },
    { "h", "lanes.hide-idle" },
    { "<Shift>w", "lanes.taller" },
    { "<Shift>s", "lanes.lower" },
    { "<Alt>Up", "lanes.move-up" },
    { "<Alt>Down", "lanes.move-down" },
    { NULL },
  };
  GtkEventController *controller = gtk_event_controller_key_new ();

  self->actions =
      weft_view_actions_install (GTK_WIDGET (self), "lanes", entries, G_N_ELEMENTS (entries), keys);
  add_model_action (self, "order");
  add_model_action (self, "hide-idle");
  add_model_action (self, "hide-absent");
  g_object_bind_property (self->viewport, "can-go-back",
                          g_action_map_lookup_action (self->actions, "back"), "enabled",
                          G_BINDING_SYNC_CREATE);
  g_object_bind_property (self->viewport, "can-go-forward",
                          g_action_map_lookup_action (self->actions, "forward"), "enabled",
                          G_BINDING_SYNC_CREATE);
  weft_lane_view_update_actions (self);
  g_signal_connect_swapped (controller, "key-pressed", G_CALLBACK (on_key_pressed), self);
  gtk_widget_add_controller (GTK_WIDGET (self), controller);
}
