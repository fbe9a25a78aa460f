#pragma once

#include "ui/events/weft-event-column.h"
#include "ui/events/weft-event-list.h"
#include "ui/session/weft-job.h"

#define WEFT_CELL_PADDING 6
#define WEFT_MIN_COLUMN_WIDTH 28

struct _WeftEventList
{
  GtkWidget parent_instance;

  WeftSession *session;
  WeftSelection *selection;
  WeftEventPager *pager;
  const WeftEventWindow *window;
  GtkAdjustment *vadjustment;
  GtkAdjustment *hadjustment;
  WeftRowScroll scroll;
  gboolean setting_adjustment;

  GPtrArray *columns; /* WeftEventColumn, by kind; only those that are shown */
  gboolean lacks_threads;
  int line_height;
  int resized_column; /* being dragged, or -1 */
  int width_before_drag;

  gboolean selecting;      /* the selection's change comes from this list */
  gboolean cursor_on_line; /* the cursor is on the loss or bookmark at `cursor_line_id` */
  WeftEventId cursor_line_id;
  guint cursor_line_tie; /* among the lines that have that id */
  GQueue moves;          /* of the cursor, which wait for their lines */

  GActionMap *actions; /* NULL at first */
  GtkWidget *menu;
  WeftJob *copy_job;
};

static inline WeftEventColumn *
weft_event_list_column (WeftEventList *self, guint index)
{
  return g_ptr_array_index (self->columns, index);
}

/* weft-event-list-columns.c */
void weft_event_list_init_columns (WeftEventList *self);
/* The index of a built-in column, or -1 if it is hidden. */
int weft_event_list_find_column (WeftEventList *self, WeftColumnKind kind);
void weft_event_list_toggle_column (WeftEventList *self, WeftColumnKind kind);
/* Widens the columns that the user has not sized, for the visible lines. */
void weft_event_list_fit_columns (WeftEventList *self);
void weft_event_list_update_hadjustment (WeftEventList *self);
/* These give -1 if there is none at `x`. */
int weft_event_list_column_at (WeftEventList *self, double x);
int weft_event_list_column_edge_at (WeftEventList *self, double x);

/* weft-event-list-paint.c */
void weft_event_list_snapshot (GtkWidget *widget, GtkSnapshot *snapshot);
PangoLayout *weft_event_list_new_layout (WeftEventList *self);
void weft_event_list_set_title (PangoLayout *layout, const WeftEventColumn *column);
void weft_event_list_set_cell (WeftEventList *self,
                               PangoLayout *layout,
                               const WeftEventColumn *column,
                               guint row);

/* weft-event-list-input.c */
void weft_event_list_init_input (WeftEventList *self);
/* These give -1 if there is none. */
int weft_event_list_line_at (WeftEventList *self, double y);
int weft_event_list_get_cursor (WeftEventList *self);
gboolean weft_event_list_is_selected (WeftEventList *self, guint line);
void weft_event_list_run_moves (WeftEventList *self);

/* weft-event-list-actions.c */
void weft_event_list_init_actions (WeftEventList *self);
void weft_event_list_popup_row_menu (WeftEventList *self, int index, double x, double y);
void weft_event_list_popup_header_menu (WeftEventList *self, double x, double y);
