#include "ui/panels/weft-findings-panel.h"

#include <glib/gi18n.h>

#include "core/base/weft-text.h"
#include "ui/analysis/weft-analyses.h"
#include "ui/analysis/weft-report-export.h"
#include "ui/session/weft-describe.h"
#include "ui/session/weft-findings-model.h"
#include "ui/widgets/weft-prose.h"
#include "ui/widgets/weft-view-actions.h"

struct _WeftFindingsPanel
{
  AdwBin parent_instance;
  WeftSession *session;
  WeftFindingsModel *model;
  WeftReport *shown;

  GtkLabel *title;
  GtkLabel *summary;
  GtkWidget *stop_button;
  GtkWidget *start_button;
  GtkWidget *export_button;
  GtkBox *groups;
  GtkExpander *checks;
  GtkLabel *notes;
};

G_DEFINE_FINAL_TYPE (WeftFindingsPanel, weft_findings_panel, ADW_TYPE_BIN)

static GtkWidget *
new_row (const WeftReportRow *finding)
{
  gboolean is_high = weft_finding_is_high (finding);
  g_autofree char *title = weft_finding_get_title (finding);
  GtkWidget *grid = g_object_new (GTK_TYPE_GRID, "column-spacing", 8, "row-spacing", 3, NULL);
  GtkWidget *row = g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", grid, NULL);
  GtkWidget *icon = gtk_image_new_from_icon_name (is_high ? "dialog-warning-symbolic"
                                                          : "dialog-information-symbolic");

  gtk_widget_add_css_class (icon, is_high ? "error" : "dim-label");
  gtk_accessible_update_property (GTK_ACCESSIBLE (icon), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  is_high ? _ ("Serious") : _ ("Minor"), -1);
  gtk_grid_attach (GTK_GRID (grid), icon, 0, 0, 1, 1);
  gtk_grid_attach (GTK_GRID (grid), weft_prose_new (title, "heading"), 1, 0, 1, 1);
  gtk_grid_attach (GTK_GRID (grid), weft_prose_new (finding->text, NULL), 0, 1, 2, 1);
  gtk_widget_add_css_class (row, "fact");
  gtk_accessible_update_property (GTK_ACCESSIBLE (row), GTK_ACCESSIBLE_PROPERTY_LABEL, title, -1);
  g_object_set_data (G_OBJECT (row), "finding", (gpointer) finding);
  return row;
}

static void
on_row_activated (WeftFindingsPanel *self, GObject *row)
{
  weft_findings_model_choose (self->model, g_object_get_data (row, "finding"));
}

/* The victims of one cause share a box. */
static void
show_report (WeftFindingsPanel *self, WeftReport *report)
{
  g_autofree char *notes =
      report != NULL ? g_strjoinv ("\n\n", (char **) report->notes->pdata) : g_strdup ("");
  gboolean has_rows = report != NULL && report->rows->len > 0;
  GtkWidget *list;

  while ((list = gtk_widget_get_first_child (GTK_WIDGET (self->groups))) != NULL)
    gtk_box_remove (self->groups, list);
  g_clear_pointer (&self->shown, weft_report_unref);
  self->shown = report != NULL ? weft_report_ref (report) : NULL;

  for (guint i = 0; report != NULL && i < report->rows->len; i++)
    {
      const WeftReportRow *row = weft_report_row (report, i);

      if (i == 0
          || row->cells[WEFT_FINDINGS_GROUP].number
                 != weft_report_row (report, i - 1)->cells[WEFT_FINDINGS_GROUP].number)
        {
          list = g_object_new (GTK_TYPE_LIST_BOX, "selection-mode", GTK_SELECTION_NONE, NULL);
          gtk_widget_add_css_class (list, "boxed-list");
          gtk_accessible_update_property (GTK_ACCESSIBLE (list), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                          _ ("Findings with one cause"), -1);
          weft_watch (list, "row-activated", on_row_activated, self);
          gtk_box_append (self->groups, list);
        }
      gtk_list_box_append (GTK_LIST_BOX (list), new_row (row));
    }
  gtk_widget_set_visible (GTK_WIDGET (self->groups), has_rows);
  gtk_label_set_text (self->notes, notes);
  gtk_widget_set_visible (GTK_WIDGET (self->checks), *notes != '\0');
  /* That nothing was found says little without what was looked for. */
  gtk_expander_set_expanded (self->checks, !has_rows);
}

/* A growing trace mostly gives the same again, and rows should not vanish under the pointer. */
static gboolean
are_alike (const WeftReport *a, const WeftReport *b)
{
  if (a == NULL || b == NULL || a->rows->len != b->rows->len || a->notes->len != b->notes->len)
    return FALSE;
  for (guint i = 0; i < a->rows->len; i++)
    if (g_strcmp0 (weft_report_row (a, i)->text, weft_report_row (b, i)->text) != 0)
      return FALSE;
  for (guint i = 0; i < a->notes->len; i++)
    if (!g_str_equal (a->notes->pdata[i], b->notes->pdata[i]))
      return FALSE;
  return TRUE;
}

static char *
summarize (WeftSession *session)
{
  const WeftCatalog *catalog = weft_session_get_catalog (session);
  WeftRange range = weft_session_get_trace (session)->range;
  guint n_threads = catalog->threads->len;
  g_autofree char *length = weft_session_format_duration (session, range.end - range.begin);
  g_autofree char *count = weft_describe_count (catalog->n_events);
  g_autofree char *events =
      g_strdup_printf (ngettext ("%s event", "%s events", weft_plural (catalog->n_events)), count);
  g_autofree char *threads =
      g_strdup_printf (ngettext ("%u thread", "%u threads", n_threads), n_threads);

  return g_strjoin (" · ", length, events, n_threads > 0 ? threads : NULL, NULL);
}

static void
update (WeftFindingsPanel *self)
{
  const WeftCatalog *catalog = weft_session_get_catalog (self->session);
  WeftReport *report = weft_findings_model_get_report (self->model);
  const char *failure = weft_findings_model_get_failure (self->model);
  gboolean is_busy = weft_findings_model_is_busy (self->model);
  g_autofree char *summary = summarize (self->session);

  gtk_label_set_text (self->title, report != NULL       ? report->sentence
                                   : is_busy            ? _ ("Looking for trouble…")
                                   : !catalog->complete ? _ ("Findings follow indexing.")
                                                        : _ ("Nothing was checked."));
  gtk_label_set_text (self->summary, failure != NULL ? failure : summary);
  gtk_widget_set_visible (self->stop_button, report == NULL && is_busy);
  gtk_widget_set_visible (self->start_button, report == NULL && !is_busy && catalog->complete);
  gtk_widget_set_visible (self->export_button, report != NULL && report->rows->len > 0);
  if (!are_alike (report, self->shown))
    show_report (self, report);
}

static void
stop (WeftFindingsPanel *self)
{
  weft_findings_model_stop (self->model);
}

static void
start (WeftFindingsPanel *self)
{
  weft_findings_model_start (self->model);
}

static void
export_findings (WeftFindingsPanel *self)
{
  weft_report_export (GTK_WIDGET (self), self->session, self->shown, "findings");
}

static void
weft_findings_panel_dispose (GObject *object)
{
  WeftFindingsPanel *self = WEFT_FINDINGS_PANEL (object);

  g_clear_pointer (&self->shown, weft_report_unref);
  g_clear_object (&self->session);
  G_OBJECT_CLASS (weft_findings_panel_parent_class)->dispose (object);
}

static void
weft_findings_panel_class_init (WeftFindingsPanelClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = weft_findings_panel_dispose;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/weft/Weft/weft-findings-panel.ui");
  gtk_widget_class_bind_template_child (widget_class, WeftFindingsPanel, title);
  gtk_widget_class_bind_template_child (widget_class, WeftFindingsPanel, summary);
  gtk_widget_class_bind_template_child (widget_class, WeftFindingsPanel, stop_button);
  gtk_widget_class_bind_template_child (widget_class, WeftFindingsPanel, start_button);
  gtk_widget_class_bind_template_child (widget_class, WeftFindingsPanel, export_button);
  gtk_widget_class_bind_template_child (widget_class, WeftFindingsPanel, groups);
  gtk_widget_class_bind_template_child (widget_class, WeftFindingsPanel, checks);
  gtk_widget_class_bind_template_child (widget_class, WeftFindingsPanel, notes);
  gtk_widget_class_bind_template_callback (widget_class, stop);
  gtk_widget_class_bind_template_callback (widget_class, start);
  gtk_widget_class_bind_template_callback (widget_class, export_findings);
}

static void
weft_findings_panel_init (WeftFindingsPanel *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

GtkWidget *
weft_findings_panel_new (WeftSession *session)
{
  g_return_val_if_fail (WEFT_IS_SESSION (session), NULL);

  WeftFindingsPanel *self = g_object_new (WEFT_TYPE_FINDINGS_PANEL, NULL);

  self->session = g_object_ref (session);
  self->model = weft_findings_model_get (session);
  weft_watch (self->model, "changed", update, self);
  weft_watch (session, "catalog-changed", update, self);
  weft_watch (weft_analyses_get (session), "spans-changed", start, self);
  update (self);
  return GTK_WIDGET (self);
}
