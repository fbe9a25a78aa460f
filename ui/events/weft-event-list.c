#include <glib/gi18n.h>

#include "ui/events/weft-event-list-private.h"
#include "ui/widgets/weft-palette.h"
#include "ui/widgets/weft-view-actions.h"

#define LINE_PADDING 5

G_DEFINE_FINAL_TYPE (WeftEventList, weft_event_list, GTK_TYPE_WIDGET)

static void
update_vadjustment (WeftEventList *self)
{
  WeftRowList *rows = weft_matches_get_rows (weft_session_get_filter (self->session));
  WeftRowScroll *scroll = &self->scroll;
  double value = gtk_adjustment_get_value (self->vadjustment);
  double page_size;

  scroll->counted = weft_row_list_is_complete (rows);
  scroll->n_rows = weft_row_list_get_count (rows);
  scroll->visible_rows = self->window->n_visible;
  scroll->range = weft_session_get_trace (self->session)->range;
  page_size = weft_row_scroll_get_page_size (scroll);
  if (!self->window->waiting)
    value = weft_row_scroll_place_to_value (scroll, weft_event_pager_get_place (self->pager));

  self->setting_adjustment = TRUE;
  gtk_adjustment_configure (self->vadjustment, value, 0, weft_row_scroll_get_upper (scroll),
                            MAX (page_size / 10, 1), page_size, page_size);
  self->setting_adjustment = FALSE;
}

static void
on_scrollbar_moved (WeftEventList *self)
{
  if (self->setting_adjustment)
    return;

  weft_viewport_set_following (weft_session_get_viewport (self->session), FALSE);
  weft_event_pager_go_to (
      self->pager,
      weft_row_scroll_value_to_place (&self->scroll, gtk_adjustment_get_value (self->vadjustment)));
}

/* GTK 4.8 has no accessible children that are not widgets, so the list reads out one line: the
 * cursor's, or else the first. */
static void
update_description (WeftEventList *self)
{
  const WeftEventWindow *window = self->window;
  int cursor = weft_event_list_get_cursor (self);
  guint index = cursor >= 0 ? (guint) cursor : window->top;
  g_autoptr (GString) text = g_string_new (NULL);

  if (index < window->lines->len)
    {
      const WeftLine *line = weft_lines_get (window->lines, index);
      const char *severity =
          line->kind == WEFT_LINE_EVENT
              ? weft_event_severity_label (weft_page_row (window->page, line->rows_before))
              : NULL;

      if (severity != NULL)
        g_string_printf (text, "%s; ", severity);
      if (line->kind == WEFT_LINE_EVENT)
        weft_event_columns_append_row (self->columns, text, window->page, line->rows_before,
                                       weft_session_get_time_style (self->session), "; ");
      else
        g_string_append (text, line->text);
    }
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  text->str, -1);
}

static void
on_lines_changed (WeftEventList *self)
{
  weft_event_list_run_moves (self);
  weft_event_list_fit_columns (self);
  update_vadjustment (self);
  update_description (self);
}

static void
on_selection_changed (WeftEventList *self)
{
  const WeftEventId *event = weft_selection_get_event (self->selection);
  WeftRange range;

  if (!self->selecting)
    {
      self->cursor_on_line = FALSE;
      g_queue_clear (&self->moves);
      if (weft_selection_get_range (self->selection, &range))
        {
          WeftEventId id = event != NULL ? *event : weft_event_id_at (range.begin);

          weft_event_pager_reveal (self->pager, &id);
        }
    }
  update_description (self);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
on_time_style_changed (WeftEventList *self)
{
  int index = weft_event_list_find_column (self, WEFT_COLUMN_TIME);

  if (index >= 0)
    {
      weft_event_list_column (self, index)->widest = 0;
      weft_event_list_column (self, index)->sized_by_user = FALSE;
    }
  on_lines_changed (self);
}

static int
measure_line (WeftEventList *self)
{
  g_autoptr (PangoLayout) layout = weft_event_list_new_layout (self);
  int height;

  pango_layout_get_pixel_size (layout, NULL, &height);
  return height + LINE_PADDING;
}

static void
weft_event_list_measure (GtkWidget *widget,
                         GtkOrientation orientation,
                         int for_size,
                         int *minimum,
                         int *natural,
                         int *minimum_baseline,
                         int *natural_baseline)
{
  int line_height = measure_line (WEFT_EVENT_LIST (widget));

  *minimum = 3 * line_height;
  *natural = 9 * line_height;
}

static void
weft_event_list_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  WeftEventList *self = WEFT_EVENT_LIST (widget);

  self->line_height = measure_line (self);
  weft_event_pager_set_n_visible (self->pager, MAX (height / self->line_height - 1, 1));
  weft_event_list_fit_columns (self);
  gtk_popover_present (GTK_POPOVER (self->menu));
}

/* Shows the whole of a cell that is cut short. */
static gboolean
weft_event_list_query_tooltip (GtkWidget *widget,
                               int x,
                               int y,
                               gboolean keyboard,
                               GtkTooltip *tooltip)
{
  WeftEventList *self = WEFT_EVENT_LIST (widget);
  int index = weft_event_list_line_at (self, y);
  int column = weft_event_list_column_at (self, x);
  g_autoptr (PangoLayout) layout = weft_event_list_new_layout (self);
  const WeftLine *line;
  int width;

  if (keyboard || index < 0 || column < 0)
    return FALSE;
  line = weft_lines_get (self->window->lines, index);
  if (line->kind != WEFT_LINE_EVENT)
    return FALSE;

  weft_event_list_set_cell (self, layout, weft_event_list_column (self, column), line->rows_before);
  pango_layout_get_pixel_size (layout, &width, NULL);
  gtk_tooltip_set_text (tooltip, pango_layout_get_text (layout));
  return width + 2 * WEFT_CELL_PADDING > weft_event_list_column (self, column)->width;
}

static void
weft_event_list_dispose (GObject *object)
{
  WeftEventList *self = WEFT_EVENT_LIST (object);

  g_clear_pointer (&self->menu, gtk_widget_unparent);
  g_clear_pointer (&self->copy_job, weft_job_free);
  G_OBJECT_CLASS (weft_event_list_parent_class)->dispose (object);
}

static void
weft_event_list_finalize (GObject *object)
{
  WeftEventList *self = WEFT_EVENT_LIST (object);

  g_queue_clear (&self->moves);
  g_ptr_array_unref (self->columns);
  g_object_unref (self->vadjustment);
  g_object_unref (self->hadjustment);
  g_object_unref (self->pager);
  g_object_unref (self->session);
  G_OBJECT_CLASS (weft_event_list_parent_class)->finalize (object);
}

static void
weft_event_list_class_init (WeftEventListClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = weft_event_list_dispose;
  G_OBJECT_CLASS (klass)->finalize = weft_event_list_finalize;
  widget_class->measure = weft_event_list_measure;
  widget_class->size_allocate = weft_event_list_size_allocate;
  widget_class->snapshot = weft_event_list_snapshot;
  widget_class->query_tooltip = weft_event_list_query_tooltip;
  gtk_widget_class_set_css_name (widget_class, "eventlist");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_LIST);
}

static void
weft_event_list_init (WeftEventList *self)
{
  self->vadjustment = g_object_ref_sink (gtk_adjustment_new (0, 0, 0, 0, 0, 0));
  self->hadjustment = g_object_ref_sink (gtk_adjustment_new (0, 0, 0, 0, 0, 0));
  self->columns = g_ptr_array_new_with_free_func ((GDestroyNotify) weft_event_column_free);
  self->line_height = 1;
  self->resized_column = -1;

  g_object_set (self, "focusable", TRUE, "has-tooltip", TRUE, "hexpand", TRUE, "vexpand", TRUE,
                "overflow", GTK_OVERFLOW_HIDDEN, NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Event list"), -1);
  weft_palette_watch (GTK_WIDGET (self));
}

GtkWidget *
weft_event_list_new (WeftSession *session, WeftEventPager *pager)
{
  WeftEventList *self = g_object_new (WEFT_TYPE_EVENT_LIST, NULL);

  self->session = g_object_ref (session);
  self->selection = weft_session_get_selection (session);
  self->pager = g_object_ref (pager);
  self->window = weft_event_pager_get_window (pager);
  weft_event_list_init_columns (self);
  weft_event_list_init_input (self);
  weft_event_list_init_actions (self);

  weft_watch (pager, "changed", on_lines_changed, self);
  weft_watch (self->selection, "changed", on_selection_changed, self);
  weft_watch (weft_session_get_filter (session), "counted", update_vadjustment, self);
  weft_watch (session, "notify::time-style", on_time_style_changed, self);
  weft_watch (self->vadjustment, "value-changed", on_scrollbar_moved, self);
  weft_watch (self->hadjustment, "value-changed", gtk_widget_queue_draw, self);
  weft_watch (self, "notify::has-focus", gtk_widget_queue_draw, self);
  on_selection_changed (self);
  return GTK_WIDGET (self);
}

GtkAdjustment *
weft_event_list_get_vadjustment (WeftEventList *self)
{
  return self->vadjustment;
}

GtkAdjustment *
weft_event_list_get_hadjustment (WeftEventList *self)
{
  return self->hadjustment;
}
