#include "ui/analysis/weft-report-view.h"

#include <glib/gi18n.h>
#include <math.h>

#include "ui/analysis/weft-report-cell.h"
#include "ui/widgets/weft-view-actions.h"

#define PIXELS_PER_CHAR 7
#define MAX_COLUMN_CHARS 26
#define MIN_TEXT_WIDTH 60

struct _WeftReportView
{
  AdwBin parent_instance;
  WeftSession *session;
  WeftReport *report;
  gint64 *scales; /* for each column, its largest measure */
  int *widths;    /* and what it would like; 0 if it is hidden */
  int fitted_width;
  guint fit_source;
  GListStore *items;
  GtkSingleSelection *selection;
  GtkColumnView *table;
};

G_DEFINE_FINAL_TYPE (WeftReportView, weft_report_view, ADW_TYPE_BIN)

static guint row_chosen_signal;

/* A column's share of the view. */
typedef struct
{
  WeftReportView *view;
  guint index;
} Column;

G_DECLARE_FINAL_TYPE (WeftReportItem, weft_report_item, WEFT, REPORT_ITEM, GObject)

struct _WeftReportItem
{
  GObject parent_instance;
  const WeftReportRow *row;
};

G_DEFINE_FINAL_TYPE (WeftReportItem, weft_report_item, G_TYPE_OBJECT)

static void
weft_report_item_class_init (WeftReportItemClass *klass)
{
}

static void
weft_report_item_init (WeftReportItem *self)
{
}

static void
set_up_cell (GtkListItemFactory *factory, GtkListItem *item)
{
  gtk_list_item_set_child (item, weft_report_cell_new ());
}

static void
bind_cell (GtkListItemFactory *factory, GtkListItem *item, const Column *column)
{
  const WeftReportRow *row = WEFT_REPORT_ITEM (gtk_list_item_get_item (item))->row;
  const WeftReportView *self = column->view;

  weft_report_cell_set (WEFT_REPORT_CELL (gtk_list_item_get_child (item)), self->session,
                        &self->report->columns[column->index], row, column->index,
                        self->scales[column->index]);
}

/* The first click on a measure's heading puts the largest first. */
static int
compare_items (gconstpointer a, gconstpointer b, gpointer data)
{
  const Column *column = data;
  const WeftReport *report = column->view->report;
  int order = weft_report_compare_cells (report, column->index, ((const WeftReportItem *) a)->row,
                                         ((const WeftReportItem *) b)->row);

  return weft_unit_is_measure (report->columns[column->index].unit) ? -order : order;
}

static const char *
get_title (const WeftReportColumn *column)
{
  return column->flags & WEFT_MEASURE_ASKED_FOR ? column->title : _ (column->title);
}

static int
choose_width (const WeftReportColumn *column)
{
  static const int widths[] = {
    [WEFT_UNIT_TEXT] = 110, [WEFT_UNIT_ID] = 52,    [WEFT_UNIT_TIME] = 108,
    [WEFT_UNIT_FLAG] = 80,  [WEFT_UNIT_COUNT] = 56, [WEFT_UNIT_DURATION] = 70,
    [WEFT_UNIT_SHARE] = 68
  };

  return MAX (widths[column->unit] + (column->flags & WEFT_MEASURE_CHANGE ? 10 : 0),
              22
                  + (column->flags & WEFT_MEASURE_ASKED_FOR ? 7 : 6)
                        * (int) g_utf8_strlen (get_title (column), -1));
}

static void
add_column (WeftReportView *self, guint index)
{
  const WeftReportColumn *described = &self->report->columns[index];
  g_autofree char *title =
      g_strconcat (described->flags & WEFT_MEASURE_CHANGE ? "Δ " : "", get_title (described), NULL);
  Column *column = g_memdup2 (&(Column){ self, index }, sizeof (Column));
  g_autoptr (GtkCustomSorter) sorter = gtk_custom_sorter_new (compare_items, column, g_free);
  GtkListItemFactory *factory = gtk_signal_list_item_factory_new ();
  g_autoptr (GtkColumnViewColumn) shown = gtk_column_view_column_new (title, factory);

  g_signal_connect (factory, "setup", G_CALLBACK (set_up_cell), NULL);
  g_signal_connect (factory, "bind", G_CALLBACK (bind_cell), column);
  g_object_set (shown, "sorter", sorter, "resizable", TRUE, NULL);
  gtk_column_view_append_column (self->table, shown);
  if ((int) index == weft_report_get_telling_column (self->report))
    gtk_column_view_sort_by_column (self->table, shown, GTK_SORT_ASCENDING);
}

/* A column has no property for this. Over numbers, the title ends where they do and the arrow comes
 * before it; over measures, the arrow points down while the largest is first. */
static void
style_headings (WeftReportView *self)
{
  GtkWidget *heading =
      gtk_widget_get_first_child (gtk_widget_get_first_child (GTK_WIDGET (self->table)));

  for (guint i = 0; i < self->report->n_columns && heading != NULL;
       i++, heading = gtk_widget_get_next_sibling (heading))
    {
      if (!weft_report_column_is_text (self->report, i)
          && gtk_widget_get_first_child (heading) != NULL)
        gtk_widget_set_direction (gtk_widget_get_first_child (heading), GTK_TEXT_DIR_RTL);
      if (weft_unit_is_measure (self->report->columns[i].unit))
        gtk_widget_add_css_class (heading, "measure");
    }
}

static void
rebuild_columns (WeftReportView *self)
{
  GListModel *columns = gtk_column_view_get_columns (self->table);

  gtk_column_view_sort_by_column (self->table, NULL, GTK_SORT_ASCENDING);
  while (g_list_model_get_n_items (columns) > 0)
    {
      g_autoptr (GtkColumnViewColumn) column = g_list_model_get_item (columns, 0);

      gtk_column_view_remove_column (self->table, column);
    }
  for (guint i = 0; i < self->report->n_columns; i++)
    add_column (self, i);
  style_headings (self);
}

/* With room for separators, or for a prefix. */
static gsize
count_digits (const WeftReportColumn *column, const WeftReportRow *row, gint64 number)
{
  gsize digits = 1;

  while ((number /= 10) != 0)
    digits++;
  return digits
         + (column->unit == WEFT_UNIT_COUNT || column->unit == WEFT_UNIT_VALUE ? digits / 3 + 1
            : row->hex_id                                                      ? 3
                                                                               : 1);
}

/* The longest that a time of this trace can be. Digits are wider than the average character. */
static gsize
count_time_characters (WeftSession *session)
{
  g_autofree char *text =
      weft_session_format_time (session, weft_session_get_trace (session)->range.end);

  return strlen (text) * 5 / 4;
}

static void
measure_column (WeftReportView *self, guint index)
{
  const WeftReportColumn *column = &self->report->columns[index];
  gboolean has_content = (column->flags & (WEFT_MEASURE_MAIN | WEFT_MEASURE_ASKED_FOR)) != 0;
  gsize n_chars = column->unit == WEFT_UNIT_TIME ? count_time_characters (self->session) : 0;

  for (guint i = 0; i < self->report->rows->len; i++)
    {
      const WeftReportRow *row = weft_report_row (self->report, i);
      WeftReportCell cell = row->cells[index];

      if (cell.text == NULL && (column->unit == WEFT_UNIT_TEXT || cell.number == WEFT_NO_NUMBER))
        continue;
      has_content |= column->unit <= WEFT_UNIT_TIME || cell.number != 0;
      if (cell.text != NULL)
        n_chars = MAX (n_chars, strnlen (cell.text, MAX_COLUMN_CHARS));
      else if (cell.form > WEFT_CELL_SIGNED)
        n_chars = MAX (n_chars, MAX_COLUMN_CHARS);
      else if (column->unit == WEFT_UNIT_ID || column->unit == WEFT_UNIT_COUNT
               || column->unit == WEFT_UNIT_VALUE)
        n_chars = MAX (n_chars, count_digits (column, row, cell.number));
      if (weft_unit_is_measure (column->unit) && cell.text == NULL && cell.form <= WEFT_CELL_SIGNED)
        self->scales[index] = MAX (self->scales[index], ABS (cell.number));
    }
  has_content &= !(column->flags & WEFT_MEASURE_BASELINE);
  self->widths[index] =
      has_content ? MAX (choose_width (column), PIXELS_PER_CHAR * (int) n_chars + 8) : 0;
}

static int
get_slack (const WeftReportView *self, guint index)
{
  return self->report->columns[index].unit == WEFT_UNIT_TEXT
             ? MAX (self->widths[index] - MIN_TEXT_WIDTH, 0)
             : 0;
}

/* In a comparison, each value is followed by its baseline and its change, whose tooltip has both.
 */
static gboolean
has_change_shown (const WeftReportView *self, guint index)
{
  return index + 2 < self->report->n_columns
         && (self->report->columns[index + 2].flags & WEFT_MEASURE_CHANGE)
         && self->widths[index + 2] > 0;
}

/* So that the table need not scroll sideways, columns of text give way, and then the values that
 * have their change beside them. Spare room at most doubles a column, so that a row can be read
 * across; text at its end takes the rest. */
static void
fit_columns (gpointer data)
{
  WeftReportView *self = data;
  g_autofree int *widths = g_memdup2 (self->widths, self->report->n_columns * sizeof (int));
  int excess, slack = 0;

  g_clear_handle_id (&self->fit_source, g_source_remove);
  self->fitted_width = gtk_widget_get_width (GTK_WIDGET (self));
  excess = -self->fitted_width;
  for (guint i = 0; i < self->report->n_columns; i++)
    {
      excess += self->widths[i];
      slack += get_slack (self, i);
    }
  for (guint i = 0; self->fitted_width > 0 && i < self->report->n_columns; i++)
    if (excess > slack / 2 && has_change_shown (self, i)
        && !(self->report->columns[i + 2].flags & WEFT_MEASURE_MAIN))
      {
        excess -= widths[i];
        widths[i] = 0;
      }
  for (guint i = 0; i < self->report->n_columns; i++)
    {
      g_autoptr (GtkColumnViewColumn) shown =
          g_list_model_get_item (gtk_column_view_get_columns (self->table), i);
      double share = (double) CLAMP (excess, 0, slack) / MAX (slack, 1);
      double growth = CLAMP ((double) -excess / MAX (self->fitted_width + excess, 1), 0, 1);

      /* GTK 4.8 makes room for hidden columns too. */
      gtk_column_view_column_set_visible (shown, widths[i] > 0);
      gtk_column_view_column_set_fixed_width (
          shown, widths[i] + (int) floor (widths[i] * growth - get_slack (self, i) * share));
      gtk_column_view_column_set_expand (
          shown, i + 1 == self->report->n_columns && weft_report_column_is_text (self->report, i));
    }
}

/* This runs during layout, when widths must not change. */
static void
on_resized (WeftReportView *self)
{
  if (self->report != NULL && self->fit_source == 0
      && self->fitted_width != gtk_widget_get_width (GTK_WIDGET (self)))
    self->fit_source = g_idle_add_once (fit_columns, self);
}

static gboolean
have_same_columns (const WeftReport *a, const WeftReport *b)
{
  gboolean same = a != NULL && a->n_columns == b->n_columns;

  for (guint i = 0; same && i < a->n_columns; i++)
    same = a->columns[i].key == b->columns[i].key && a->columns[i].title == b->columns[i].title
           && !(b->columns[i].flags & WEFT_MEASURE_ASKED_FOR);
  return same;
}

void
weft_report_view_set_report (WeftReportView *self, WeftReport *report)
{
  g_autoptr (GPtrArray) items = g_ptr_array_new_with_free_func (g_object_unref);
  g_autoptr (WeftReport) previous = self->report;

  g_list_store_remove_all (self->items);
  self->report = weft_report_ref (report);
  g_free (self->scales);
  self->scales = g_new0 (gint64, report->n_columns);
  self->widths = g_renew (int, self->widths, report->n_columns);
  if (!have_same_columns (previous, report)
      || weft_report_get_telling_column (previous) != weft_report_get_telling_column (report))
    rebuild_columns (self);
  for (guint i = 0; i < report->n_columns; i++)
    measure_column (self, i);
  fit_columns (self);

  for (guint i = 0; i < report->rows->len; i++)
    {
      WeftReportItem *item = g_object_new (weft_report_item_get_type (), NULL);

      item->row = weft_report_row (report, i);
      g_ptr_array_add (items, item);
    }
  g_list_store_splice (self->items, 0, 0, items->pdata, items->len);
}

WeftReport *
weft_report_view_get_report (WeftReportView *self)
{
  return self->report;
}

void
weft_report_view_unselect (WeftReportView *self)
{
  gtk_single_selection_set_selected (self->selection, GTK_INVALID_LIST_POSITION);
}

static void
choose_selected (WeftReportView *self)
{
  const WeftReportItem *item = gtk_single_selection_get_selected_item (self->selection);

  if (item != NULL)
    g_signal_emit (self, row_chosen_signal, 0, item->row);
}

/* The list would keep its top row in sight, wherever the new order puts that. */
static void
scroll_to_top (WeftReportView *self)
{
  if (g_list_model_get_n_items (G_LIST_MODEL (self->selection)) > 0)
    gtk_widget_activate_action (gtk_widget_get_last_child (GTK_WIDGET (self->table)),
                                "list.scroll-to-item", "u", 0);
}

static void
on_time_style_changed (WeftReportView *self)
{
  if (self->report != NULL)
    weft_report_view_set_report (self, self->report);
}

static void
weft_report_view_dispose (GObject *object)
{
  WeftReportView *self = WEFT_REPORT_VIEW (object);

  adw_bin_set_child (ADW_BIN (self), NULL);
  g_clear_pointer (&self->report, weft_report_unref);
  g_clear_pointer (&self->scales, g_free);
  g_clear_pointer (&self->widths, g_free);
  g_clear_handle_id (&self->fit_source, g_source_remove);
  g_clear_object (&self->session);
  G_OBJECT_CLASS (weft_report_view_parent_class)->dispose (object);
}

static void
weft_report_view_class_init (WeftReportViewClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = weft_report_view_dispose;
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (klass), "reportview");
  row_chosen_signal = g_signal_new ("row-chosen", WEFT_TYPE_REPORT_VIEW, G_SIGNAL_RUN_LAST, 0, NULL,
                                    NULL, NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
}

static void
weft_report_view_init (WeftReportView *self)
{
  GtkSortListModel *sorted;

  self->table = GTK_COLUMN_VIEW (gtk_column_view_new (NULL));
  self->items = g_list_store_new (weft_report_item_get_type ());
  sorted = gtk_sort_list_model_new (G_LIST_MODEL (self->items),
                                    g_object_ref (gtk_column_view_get_sorter (self->table)));
  self->selection = gtk_single_selection_new (G_LIST_MODEL (sorted));
  g_object_set (self->selection, "autoselect", FALSE, "can-unselect", TRUE, NULL);
  g_object_set (self->table, "model", self->selection, "reorderable", FALSE, NULL);
  g_object_unref (self->selection);
  weft_watch (self->selection, "selection-changed", choose_selected, self);
  weft_watch (gtk_column_view_get_sorter (self->table), "changed", scroll_to_top, self);
  weft_watch (self->table, "activate", choose_selected, self);
  gtk_widget_add_css_class (GTK_WIDGET (self->table), "data-table");
  adw_bin_set_child (ADW_BIN (self), g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->table,
                                                   "hexpand", TRUE, "vexpand", TRUE, NULL));
  weft_watch (gtk_scrollable_get_hadjustment (GTK_SCROLLABLE (self->table)), "changed", on_resized,
              self);
}

WeftReportView *
weft_report_view_new (WeftSession *session, const char *label)
{
  WeftReportView *self = g_object_new (WEFT_TYPE_REPORT_VIEW, NULL);

  self->session = g_object_ref (session);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->table), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  label, -1);
  weft_watch (session, "notify::time-style", on_time_style_changed, self);
  return self;
}
