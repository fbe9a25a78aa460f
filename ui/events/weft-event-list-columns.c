/* Which columns the event list has, and how wide they are. */
#include <math.h>

#include "ui/events/weft-event-list-private.h"
#include "ui/widgets/weft-view-actions.h"

#define EDGE_REACH 5
/* Text columns leave room for the last one: each takes at most this share of the list's width, and
 * the event's name a third more. */
#define TEXT_SHARE 0.2
#define MIN_TEXT_LIMIT 100
#define MIN_FIELDS_WIDTH 120

static void
insert_column (WeftEventList *self, WeftEventColumn *column)
{
  guint index = 0;

  while (index < self->columns->len && weft_event_list_column (self, index)->kind <= column->kind)
    index++;
  g_ptr_array_insert (self->columns, (int) index, column);
}

static void
on_field_columns_changed (WeftEventList *self)
{
  GtkStringList *paths = weft_session_get_field_columns (self->session);
  const char *path;
  int index;

  self->resized_column = -1;
  while ((index = weft_event_list_find_column (self, WEFT_COLUMN_FIELD)) >= 0)
    g_ptr_array_remove_index (self->columns, index);
  for (guint i = 0; (path = gtk_string_list_get_string (paths, i)) != NULL; i++)
    {
      WeftEventColumn *column = weft_event_column_new_for_field (path);

      if (column == NULL)
        continue;
      weft_field_path_bind (column->path, weft_session_get_trace (self->session));
      insert_column (self, column);
    }
  weft_event_list_fit_columns (self);
}

static gboolean
has_cpus (const WeftTrace *trace)
{
  for (guint i = 0; i < trace->streams->len; i++)
    if (weft_trace_stream (trace, i)->cpu >= 0)
      return TRUE;
  return FALSE;
}

/* Whether events belong to threads is known only once they are indexed. */
static void
on_catalog_changed (WeftEventList *self)
{
  const WeftCatalog *catalog = weft_session_get_catalog (self->session);
  gboolean lacks_threads = catalog->complete && catalog->threads->len == 0;

  if (lacks_threads == self->lacks_threads || (!catalog->complete && catalog->threads->len == 0))
    return;
  self->lacks_threads = lacks_threads;
  if (lacks_threads != (weft_event_list_find_column (self, WEFT_COLUMN_THREAD) >= 0))
    return;
  if (self->actions != NULL)
    g_action_group_activate_action (G_ACTION_GROUP (self->actions), "column-thread", NULL);
  else
    weft_event_list_toggle_column (self, WEFT_COLUMN_THREAD);
}

void
weft_event_list_init_columns (WeftEventList *self)
{
  const WeftTrace *trace = weft_session_get_trace (self->session);

  insert_column (self, weft_event_column_new (WEFT_COLUMN_TIME));
  if (trace->has_time)
    insert_column (self, weft_event_column_new (WEFT_COLUMN_DELTA));
  if (has_cpus (trace))
    insert_column (self, weft_event_column_new (WEFT_COLUMN_CPU));
  if (trace->machines->len > 1)
    insert_column (self, weft_event_column_new (WEFT_COLUMN_TRACE));
  insert_column (self, weft_event_column_new (WEFT_COLUMN_THREAD));
  insert_column (self, weft_event_column_new (WEFT_COLUMN_EVENT));
  insert_column (self, weft_event_column_new (WEFT_COLUMN_FIELDS));

  weft_watch (weft_session_get_field_columns (self->session), "items-changed",
              on_field_columns_changed, self);
  weft_watch (self->session, "catalog-changed", on_catalog_changed, self);
  on_field_columns_changed (self);
  on_catalog_changed (self);
}

int
weft_event_list_find_column (WeftEventList *self, WeftColumnKind kind)
{
  for (guint i = 0; i < self->columns->len; i++)
    if (weft_event_list_column (self, i)->kind == kind)
      return (int) i;
  return -1;
}

void
weft_event_list_toggle_column (WeftEventList *self, WeftColumnKind kind)
{
  int index = weft_event_list_find_column (self, kind);

  self->resized_column = -1;
  if (index >= 0)
    g_ptr_array_remove_index (self->columns, index);
  else
    insert_column (self, weft_event_column_new (kind));
  weft_event_list_fit_columns (self);
}

static int
measure_column (WeftEventList *self, PangoLayout *layout, const WeftEventColumn *column)
{
  const WeftEventWindow *window = self->window;
  guint end = MIN (window->top + window->n_visible + 1, window->lines->len);
  int widest;

  weft_event_list_set_title (layout, column);
  pango_layout_get_pixel_size (layout, &widest, NULL);
  for (guint i = window->top; i < end; i++)
    {
      const WeftLine *line = weft_lines_get (window->lines, i);
      int width;

      if (line->kind != WEFT_LINE_EVENT)
        continue;
      weft_event_list_set_cell (self, layout, column, line->rows_before);
      pango_layout_get_pixel_size (layout, &width, NULL);
      widest = MAX (widest, width);
    }
  return widest + 2 * WEFT_CELL_PADDING;
}

/* Columns never shrink by themselves, so that they keep still while the list scrolls. */
void
weft_event_list_fit_columns (WeftEventList *self)
{
  g_autoptr (PangoLayout) layout = weft_event_list_new_layout (self);
  int limit = MAX ((int) (gtk_widget_get_width (GTK_WIDGET (self)) * TEXT_SHARE), MIN_TEXT_LIMIT);

  for (guint i = 0; i < self->columns->len; i++)
    {
      WeftEventColumn *column = weft_event_list_column (self, i);
      gboolean limited = i + 1 < self->columns->len && !weft_event_column_is_numeric (column);

      if (column->sized_by_user || column->kind == WEFT_COLUMN_FIELDS)
        continue;
      column->widest = MAX (column->widest, measure_column (self, layout, column));
      column->width =
          limited ? MIN (column->widest, column->kind == WEFT_COLUMN_EVENT ? limit * 4 / 3 : limit)
                  : column->widest;
    }
  weft_event_list_update_hadjustment (self);
}

/* The Fields column is the last, and gets the room that is left. */
void
weft_event_list_update_hadjustment (WeftEventList *self)
{
  int visible = gtk_widget_get_width (GTK_WIDGET (self));
  int total = 0;

  for (guint i = 0; i < self->columns->len; i++)
    {
      WeftEventColumn *column = weft_event_list_column (self, i);

      if (column->kind == WEFT_COLUMN_FIELDS)
        column->width = MAX (visible - total, MIN_FIELDS_WIDTH);
      total += column->width;
    }
  gtk_adjustment_configure (self->hadjustment, gtk_adjustment_get_value (self->hadjustment), 0,
                            MAX (total, visible), 48, visible * 0.9, visible);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

int
weft_event_list_column_at (WeftEventList *self, double x)
{
  x += gtk_adjustment_get_value (self->hadjustment);
  for (guint i = 0; i < self->columns->len; i++)
    if ((x -= weft_event_list_column (self, i)->width) < 0)
      return (int) i;
  return -1;
}

int
weft_event_list_column_edge_at (WeftEventList *self, double x)
{
  x += gtk_adjustment_get_value (self->hadjustment);
  for (guint i = 0; i + 1 < self->columns->len; i++)
    if (fabs (x -= weft_event_list_column (self, i)->width) <= EDGE_REACH)
      return (int) i;
  return -1;
}
