/* The event list's keys, clicks and wheel. */
#include <math.h>

#include "ui/events/weft-event-list-private.h"
#include "ui/session/weft-commands.h"

#define WHEEL_LINES 3

typedef enum
{
  MOVE_UP = 1,
  MOVE_DOWN,
  MOVE_PAGE_UP,
  MOVE_PAGE_DOWN,
  MOVE_FIRST,
  MOVE_LAST,
  MOVE_EXTENDS = 1 << 4,
} Move;

int
weft_event_list_line_at (WeftEventList *self, double y)
{
  guint line = self->window->top + (guint) MAX (y / self->line_height, 1) - 1;

  return y >= self->line_height && line < self->window->lines->len ? (int) line : -1;
}

int
weft_event_list_get_cursor (WeftEventList *self)
{
  const GArray *lines = self->window->lines;
  const WeftEventId *id =
      self->cursor_on_line ? &self->cursor_line_id : weft_selection_get_event (self->selection);
  guint first = id != NULL ? weft_lines_find (lines, id) : lines->len;

  for (guint i = first;
       i < lines->len && weft_event_id_compare (&weft_lines_get (lines, i)->id, id) == 0; i++)
    if (self->cursor_on_line ? i == first + self->cursor_line_tie
                             : weft_lines_get (lines, i)->kind == WEFT_LINE_EVENT)
      return (int) i;
  return -1;
}

gboolean
weft_event_list_is_selected (WeftEventList *self, guint line)
{
  const WeftEventId *id = &weft_lines_get (self->window->lines, line)->id;
  WeftEventId first, last;
  WeftRange range;

  if (weft_selection_get_rows (self->selection, &first, &last))
    return weft_event_id_compare (&first, id) <= 0 && weft_event_id_compare (id, &last) <= 0;
  if (weft_selection_get_event (self->selection) != NULL)
    return weft_event_id_compare (weft_selection_get_event (self->selection), id) == 0;
  return weft_selection_get_range (self->selection, &range) && range.begin <= id->order
         && id->order <= range.end;
}

/* The end of the selected rows that stays when they are extended. */
static gboolean
get_anchor (WeftEventList *self, WeftEventId *anchor)
{
  const WeftEventId *cursor = weft_selection_get_event (self->selection);
  WeftEventId last;

  if (cursor == NULL)
    return FALSE;
  if (!weft_selection_get_rows (self->selection, anchor, &last))
    *anchor = *cursor;
  else if (weft_event_id_compare (cursor, anchor) == 0)
    *anchor = last;
  return TRUE;
}

static void
choose_line (WeftEventList *self, guint index, gboolean extend)
{
  const WeftEventWindow *window = self->window;
  WeftLine line = *weft_lines_get (window->lines, index);
  WeftViewport *viewport = weft_session_get_viewport (self->session);
  g_autoptr (WeftRowPage) page = weft_row_page_ref (window->page);
  WeftEventId anchor;

  extend = extend && get_anchor (self, &anchor);
  if (extend && line.kind != WEFT_LINE_EVENT)
    return;

  self->selecting = TRUE;
  self->cursor_on_line = line.kind != WEFT_LINE_EVENT;
  self->cursor_line_id = line.id;
  self->cursor_line_tie = index - weft_lines_find (window->lines, &line.id);
  weft_viewport_set_following (viewport, FALSE);
  if (extend)
    weft_selection_select_rows (self->selection, &anchor, &line.id);
  else if (line.kind == WEFT_LINE_EVENT)
    weft_choose_row (self->session, weft_page_row (page, line.rows_before));
  else
    weft_selection_select_range (self->selection, line.range, NULL);
  weft_viewport_reveal (viewport, line.id.order);

  if (index < window->top)
    weft_event_pager_scroll_by (self->pager, (gint64) index - window->top);
  else if (index >= window->top + window->n_visible)
    weft_event_pager_scroll_by (self->pager, index - window->top - window->n_visible + 1);
  self->selecting = FALSE;
}

/* Where a move counts from: the cursor, or else the chosen instant, which is between two lines. */
static gint64
find_move_origin (WeftEventList *self, gint64 step)
{
  const WeftEventWindow *window = self->window;
  gint64 line = weft_event_list_get_cursor (self);
  gboolean between = line < 0;
  WeftRange range;

  if (between && weft_selection_get_range (self->selection, &range))
    {
      WeftEventId id = weft_event_id_at (range.begin);

      line = weft_lines_find (window->lines, &id);
      if ((line == 0 && !window->page->at_start) || line > window->top + window->n_visible)
        line = -1;
    }
  if (line < 0)
    line = window->top;
  return between && step > 0 ? line - 1 : line;
}

/* Gives FALSE if the lines that it needs have yet to come. */
static gboolean
try_move (WeftEventList *self, Move move)
{
  const WeftEventWindow *window = self->window;
  gboolean extend = (move & MOVE_EXTENDS) != 0;
  Move kind = move & ~MOVE_EXTENDS;
  gint64 step = kind == MOVE_UP || kind == MOVE_PAGE_UP || kind == MOVE_FIRST ? -1 : 1;
  gint64 last = (gint64) window->lines->len - 1;
  gint64 target;

  if (kind == MOVE_FIRST || kind == MOVE_LAST)
    target = step < 0 ? -1 : last + 1;
  else
    target = find_move_origin (self, step) + step * (kind >= MOVE_PAGE_UP ? window->n_visible : 1);
  while (extend && target >= 0 && target <= last
         && weft_lines_get (window->lines, target)->kind != WEFT_LINE_EVENT)
    target += step;

  if ((target < 0 && !window->page->at_start) || (target > last && !window->page->at_end))
    {
      self->selecting = TRUE;
      if (kind >= MOVE_FIRST)
        weft_event_pager_go_to (
            self->pager, (WeftRowPlace){ step < 0 ? WEFT_ROW_PLACE_ROW : WEFT_ROW_PLACE_END });
      else
        weft_event_pager_scroll_by (self->pager, target - window->top);
      self->selecting = FALSE;
      return !window->waiting;
    }

  target = CLAMP (target, 0, last);
  while (extend && weft_lines_get (window->lines, target)->kind != WEFT_LINE_EVENT)
    target += weft_lines_get (window->lines, target)->rows_before == 0 ? 1 : -1;
  choose_line (self, target, extend);
  return TRUE;
}

void
weft_event_list_run_moves (WeftEventList *self)
{
  while (!self->selecting && !self->window->waiting && self->moves.length > 0)
    {
      if (self->window->lines->len > 0
          && !try_move (self, GPOINTER_TO_INT (self->moves.head->data)))
        return;
      g_queue_pop_head (&self->moves);
    }
}

static gboolean
on_move_key (GtkWidget *widget, GVariant *args, gpointer move)
{
  WeftEventList *self = WEFT_EVENT_LIST (widget);

  g_queue_push_tail (&self->moves, move);
  weft_event_list_run_moves (self);
  return TRUE;
}

static gboolean
on_sideways_key (GtkWidget *widget, GVariant *args, gpointer direction)
{
  GtkAdjustment *adjustment = WEFT_EVENT_LIST (widget)->hadjustment;

  gtk_adjustment_set_value (adjustment, gtk_adjustment_get_value (adjustment)
                                            + GPOINTER_TO_INT (direction)
                                                  * gtk_adjustment_get_step_increment (adjustment));
  return TRUE;
}

static gboolean
on_menu_key (GtkWidget *widget, GVariant *args, gpointer data)
{
  WeftEventList *self = WEFT_EVENT_LIST (widget);
  int cursor = weft_event_list_get_cursor (self);
  int on_screen = CLAMP (cursor - (int) self->window->top, 0, (int) self->window->n_visible - 1);

  if (cursor >= 0)
    weft_event_list_popup_row_menu (self, cursor, -1, (on_screen + 1.5) * self->line_height);
  else
    weft_event_list_popup_header_menu (self, 0, self->line_height);
  return TRUE;
}

static void
on_pressed (GtkGestureClick *gesture, int n_presses, double x, double y, WeftEventList *self)
{
  GtkEventController *controller = GTK_EVENT_CONTROLLER (gesture);
  GdkEvent *event = gtk_event_controller_get_current_event (controller);
  int line = weft_event_list_line_at (self, y);
  int edge = y < self->line_height ? weft_event_list_column_edge_at (self, x) : -1;

  gtk_widget_grab_focus (GTK_WIDGET (self));
  if (gdk_event_triggers_context_menu (event))
    {
      gtk_gesture_set_state (GTK_GESTURE (gesture), GTK_EVENT_SEQUENCE_CLAIMED);
      if (line < 0)
        weft_event_list_popup_header_menu (self, x, y);
      else
        {
          if (!weft_event_list_is_selected (self, line))
            choose_line (self, line, FALSE);
          weft_event_list_popup_row_menu (self, line, x, y);
        }
    }
  else if (edge >= 0 && n_presses == 2)
    {
      WeftEventColumn *column = weft_event_list_column (self, edge);

      column->width = column->widest;
      column->sized_by_user = TRUE;
      self->resized_column = -1;
      weft_event_list_update_hadjustment (self);
    }
  else if (line >= 0 && n_presses == 2 && line == weft_event_list_get_cursor (self))
    gtk_widget_activate_action (GTK_WIDGET (self), "events.show-on-timeline", NULL);
  else if (line >= 0)
    choose_line (self, line, (gdk_event_get_modifier_state (event) & GDK_SHIFT_MASK) != 0);
}

static void
on_drag_begin (GtkGestureDrag *gesture, double x, double y, WeftEventList *self)
{
  self->resized_column = y < self->line_height ? weft_event_list_column_edge_at (self, x) : -1;
  if (self->resized_column >= 0)
    self->width_before_drag = weft_event_list_column (self, self->resized_column)->width;
}

static void
on_drag_update (GtkGestureDrag *gesture, double dx, double dy, WeftEventList *self)
{
  const WeftEventWindow *window = self->window;
  double y;

  gtk_gesture_drag_get_start_point (gesture, NULL, &y);
  if (self->resized_column >= 0 && dx != 0)
    {
      WeftEventColumn *column = weft_event_list_column (self, self->resized_column);

      column->width = MAX (self->width_before_drag + (int) dx, WEFT_MIN_COLUMN_WIDTH);
      column->sized_by_user = TRUE;
      weft_event_list_update_hadjustment (self);
    }
  else if (y >= self->line_height && window->lines->len > 0 && !window->waiting)
    {
      /* One line beyond either edge, so that dragging there scrolls. */
      double offset = CLAMP (floor ((y + dy) / self->line_height) - 1, -1, window->n_visible);
      int line = (int) CLAMP (window->top + offset, 0, window->lines->len - 1);

      if (line != weft_event_list_get_cursor (self) && !self->cursor_on_line)
        choose_line (self, line, TRUE);
    }
}

static void
on_motion (GtkEventControllerMotion *controller, double x, double y, WeftEventList *self)
{
  gboolean on_edge = y < self->line_height && weft_event_list_column_edge_at (self, x) >= 0;

  gtk_widget_set_cursor_from_name (GTK_WIDGET (self), on_edge ? "col-resize" : NULL);
}

static gboolean
on_scroll (GtkEventControllerScroll *controller, double dx, double dy, WeftEventList *self)
{
  GdkModifierType state =
      gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (controller));
  gboolean in_pixels = gtk_event_controller_scroll_get_unit (controller) == GDK_SCROLL_UNIT_SURFACE;
  double scale = in_pixels ? 1 : WHEEL_LINES * self->line_height;
  gboolean sideways = (state & GDK_SHIFT_MASK) != 0;
  gint64 lines =
      sideways ? 0 : weft_row_scroll_take_rows (&self->scroll, dy * scale / self->line_height);

  gtk_adjustment_set_value (self->hadjustment, gtk_adjustment_get_value (self->hadjustment)
                                                   + (sideways ? dy : dx) * scale);
  if (lines < 0)
    weft_viewport_set_following (weft_session_get_viewport (self->session), FALSE);
  if (lines != 0)
    weft_event_pager_scroll_by (self->pager, lines);
  return TRUE;
}

static void
add_key (GtkEventController *controller, const char *trigger, GtkShortcutAction *action)
{
  gtk_shortcut_controller_add_shortcut (
      GTK_SHORTCUT_CONTROLLER (controller),
      gtk_shortcut_new (gtk_shortcut_trigger_parse_string (trigger), action));
}

static GtkEventController *
new_key_controller (void)
{
  static const char *const move_keys[] = { [MOVE_UP] = "Up", "Down", "Page_Up",
                                           "Page_Down",      "Home", "End" };
  GtkEventController *keys = gtk_shortcut_controller_new ();

  for (Move move = MOVE_UP; move <= MOVE_LAST; move++)
    {
      const char *key = move_keys[move];
      g_autofree char *plain = g_strdup_printf ("%s|KP_%s|<Control>%s", key, key, key);
      g_autofree char *shifted = g_strdup_printf ("<Shift>%s|<Control><Shift>%s", key, key);

      add_key (keys, plain, gtk_callback_action_new (on_move_key, GINT_TO_POINTER (move), NULL));
      add_key (keys, shifted,
               gtk_callback_action_new (on_move_key, GINT_TO_POINTER (move | MOVE_EXTENDS), NULL));
    }
  add_key (keys, "<Control>Left",
           gtk_callback_action_new (on_sideways_key, GINT_TO_POINTER (-1), NULL));
  add_key (keys, "<Control>Right",
           gtk_callback_action_new (on_sideways_key, GINT_TO_POINTER (1), NULL));
  add_key (keys, "Menu|<Shift>F10", gtk_callback_action_new (on_menu_key, NULL, NULL));
  add_key (keys, "Return|KP_Enter", gtk_named_action_new ("events.show-on-timeline"));
  add_key (keys, "<Control>a", gtk_named_action_new ("events.select-all"));
  return keys;
}

void
weft_event_list_init_input (WeftEventList *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  GtkGesture *click = gtk_gesture_click_new ();
  GtkGesture *drag = gtk_gesture_drag_new ();
  GtkEventController *motion = gtk_event_controller_motion_new ();
  GtkEventController *scroll =
      gtk_event_controller_scroll_new (GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES);

  gtk_gesture_single_set_button (GTK_GESTURE_SINGLE (click), 0);
  g_signal_connect (click, "pressed", G_CALLBACK (on_pressed), self);
  g_signal_connect (drag, "drag-begin", G_CALLBACK (on_drag_begin), self);
  g_signal_connect (drag, "drag-update", G_CALLBACK (on_drag_update), self);
  g_signal_connect (motion, "motion", G_CALLBACK (on_motion), self);
  g_signal_connect (scroll, "scroll", G_CALLBACK (on_scroll), self);

  gtk_widget_add_controller (widget, GTK_EVENT_CONTROLLER (click));
  gtk_widget_add_controller (widget, GTK_EVENT_CONTROLLER (drag));
  gtk_widget_add_controller (widget, motion);
  gtk_widget_add_controller (widget, scroll);
  gtk_widget_add_controller (widget, new_key_controller ());
}
