#include "ui/analysis/weft-budget-view.h"

#include <glib/gi18n.h>

#include "core/analysis/causes/weft-budget.h"
#include "core/analysis/causes/weft-cause-reports.h"
#include "core/base/weft-text.h"
#include "ui/widgets/weft-fact-row.h"
#include "ui/widgets/weft-palette.h"
#include "ui/widgets/weft-view-actions.h"

#define BAR_HEIGHT 16
#define KEY_SIZE 10

struct _WeftBudgetView
{
  GtkBox parent_instance;
  WeftSession *session;
  WeftReport *report;
  GtkWidget *bar;
  GtkListBox *list;
};

G_DEFINE_FINAL_TYPE (WeftBudgetView, weft_budget_view, GTK_TYPE_BOX)

static gint64
get_ns (const WeftReportRow *share)
{
  return share->cells[WEFT_BUDGET_DURATION_COLUMN].number;
}

/* That of the state which the cause shows as on the timeline. */
static void
set_color (cairo_t *cr, const WeftReportRow *share)
{
  static const WeftState states[WEFT_N_CAUSES] = {
    [WEFT_CAUSE_OWN_WORK] = WEFT_STATE_RUNNING,     [WEFT_CAUSE_PAGE_FAULTS] = WEFT_STATE_SYSCALL,
    [WEFT_CAUSE_INTERRUPTS] = WEFT_STATE_IRQ,       [WEFT_CAUSE_PREEMPTED] = WEFT_STATE_PREEMPTED,
    [WEFT_CAUSE_THROTTLED] = WEFT_STATE_WOKEN,      [WEFT_CAUSE_TIMER] = WEFT_STATE_BLOCKED,
    [WEFT_CAUSE_DISK] = WEFT_STATE_UNINTERRUPTIBLE, [WEFT_CAUSE_NETWORK] = WEFT_STATE_BLOCKED,
    [WEFT_CAUSE_INVERSION] = WEFT_STATE_PREEMPTED,  [WEFT_CAUSE_LOCK] = WEFT_STATE_BLOCKED,
    [WEFT_CAUSE_THREAD] = WEFT_STATE_BLOCKED,
  };

  gdk_cairo_set_source_rgba (
      cr,
      &weft_palette_get_current ()->states[states[share->cells[WEFT_BUDGET_CAUSE_COLUMN].number]]);
}

static void
draw_bar (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
  const WeftReport *report = WEFT_BUDGET_VIEW (data)->report;
  double total = 0, x = 0;

  for (guint i = 0; report != NULL && i < report->rows->len; i++)
    total += (double) get_ns (weft_report_row (report, i));
  for (guint i = 0; report != NULL && i < report->rows->len; i++)
    {
      double share = (double) get_ns (weft_report_row (report, i)) / total * (width + 1);

      set_color (cr, weft_report_row (report, i));
      cairo_rectangle (cr, (int) x, 0, MAX ((int) (x + share) - (int) x - 1, 1), height);
      cairo_fill (cr);
      x += share;
    }
}

static void
draw_key (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer share)
{
  set_color (cr, share);
  cairo_rectangle (cr, 0, (height - KEY_SIZE) / 2.0, KEY_SIZE, KEY_SIZE);
  cairo_fill (cr);
}

static void
add_row (WeftBudgetView *self, const WeftReportRow *share)
{
  const char *culprit = share->cells[WEFT_BUDGET_CULPRIT_COLUMN].text;
  g_autofree char *text = g_strjoin (
      " · ", weft_cause_get_title (share->cells[WEFT_BUDGET_CAUSE_COLUMN].number), culprit, NULL);
  g_autofree char *title = weft_text_line (text, -1);
  g_autofree char *length = weft_session_format_duration (self->session, get_ns (share));
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6);
  GtkWidget *key = g_object_new (GTK_TYPE_DRAWING_AREA, "content-width", KEY_SIZE,
                                 "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);
  GtkWidget *row =
      g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", box, "tooltip-text", share->text, NULL);

  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (key), draw_key, (gpointer) share, NULL);
  weft_palette_watch (key);
  gtk_box_append (GTK_BOX (box), key);
  gtk_box_append (GTK_BOX (box),
                  g_object_new (GTK_TYPE_LABEL, "label", title, "xalign", 0.0, "hexpand", TRUE,
                                "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL));
  gtk_box_append (GTK_BOX (box), g_object_new (GTK_TYPE_LABEL, "label", length, "css-classes",
                                               (const char *[]){ "numeric", NULL }, NULL));
  gtk_widget_add_css_class (row, "fact");
  gtk_accessible_update_property (GTK_ACCESSIBLE (row), GTK_ACCESSIBLE_PROPERTY_LABEL, title,
                                  GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, share->text, -1);
  gtk_list_box_append (self->list, row);
}

void
weft_budget_view_set_report (WeftBudgetView *self, WeftReport *report)
{
  g_return_if_fail (WEFT_IS_BUDGET_VIEW (self));

  weft_list_box_clear (self->list);
  g_clear_pointer (&self->report, weft_report_unref);
  self->report = report != NULL ? weft_report_ref (report) : NULL;
  for (guint i = 0; report != NULL && i < report->rows->len; i++)
    add_row (self, weft_report_row (report, i));
  gtk_widget_set_visible (GTK_WIDGET (self), report != NULL);
  gtk_widget_queue_draw (self->bar);
}

static void
on_row_activated (WeftBudgetView *self, GtkListBoxRow *row)
{
  const WeftReportRow *share = weft_report_row (self->report, gtk_list_box_row_get_index (row));

  weft_session_reveal_lane (self->session, &share->lane);
  weft_viewport_frame (weft_session_get_viewport (self->session), share->range);
}

static void
weft_budget_view_finalize (GObject *object)
{
  WeftBudgetView *self = WEFT_BUDGET_VIEW (object);

  g_clear_pointer (&self->report, weft_report_unref);
  g_clear_object (&self->session);
  G_OBJECT_CLASS (weft_budget_view_parent_class)->finalize (object);
}

static void
weft_budget_view_class_init (WeftBudgetViewClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = weft_budget_view_finalize;
}

static void
weft_budget_view_init (WeftBudgetView *self)
{
  g_object_set (self, "orientation", GTK_ORIENTATION_VERTICAL, "spacing", 6, "visible", FALSE,
                NULL);
  self->bar = g_object_new (GTK_TYPE_DRAWING_AREA, "content-height", BAR_HEIGHT, "accessible-role",
                            GTK_ACCESSIBLE_ROLE_IMG, NULL);
  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (self->bar), draw_bar, self, NULL);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->bar), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Shares of the time"), -1);
  weft_palette_watch (self->bar);
  self->list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);
  gtk_widget_add_css_class (GTK_WIDGET (self->list), "boxed-list");
  gtk_accessible_update_property (GTK_ACCESSIBLE (self->list), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Time by cause"), -1);
  weft_watch (self->list, "row-activated", on_row_activated, self);
  gtk_box_append (GTK_BOX (self), self->bar);
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->list));
}

WeftBudgetView *
weft_budget_view_new (WeftSession *session)
{
  g_return_val_if_fail (WEFT_IS_SESSION (session), NULL);

  WeftBudgetView *self = g_object_new (WEFT_TYPE_BUDGET_VIEW, NULL);

  self->session = g_object_ref (session);
  return self;
}
