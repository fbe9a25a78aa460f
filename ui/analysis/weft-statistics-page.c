#include "ui/analysis/weft-statistics-page.h"

#include <glib/gi18n.h>

#include "core/analysis/weft-statistics.h"
#include "ui/analysis/weft-report-view.h"
#include "ui/widgets/weft-view-actions.h"

struct _WeftStatisticsPage
{
  WeftAnalysisPage parent_instance;
  WeftReportView *table;
  gboolean is_settled;
};

G_DEFINE_FINAL_TYPE (WeftStatisticsPage, weft_statistics_page, WEFT_TYPE_ANALYSIS_PAGE)

static void
weft_statistics_page_show (WeftAnalysisPage *page, WeftInquiry *inquiry)
{
  weft_report_view_set_report (WEFT_STATISTICS_PAGE (page)->table, inquiry->report);
}

/* Without the scheduler's events, the counts of events are what there is to see. */
static void
on_catalog_changed (WeftStatisticsPage *self, WeftSession *session)
{
  const WeftCatalog *catalog = weft_session_get_catalog (session);
  gboolean has_events = weft_session_get_trace (session)->has_events;
  GArray *kinds;
  guint chosen = 0;

  gtk_widget_set_visible (GTK_WIDGET (self), has_events);
  if (self->is_settled || !has_events || !catalog->complete)
    return;
  self->is_settled = TRUE;
  for (guint i = 0; i < catalog->threads->len; i++)
    if (weft_catalog_thread (catalog, i)->has_states)
      return;

  kinds = weft_statistics_list_kinds ();
  while (!g_str_equal (g_array_index (kinds, WeftKind, chosen).name, "events"))
    chosen++;
  weft_analysis_page_set_kinds (WEFT_ANALYSIS_PAGE (self), kinds, chosen);
}

static void
weft_statistics_page_class_init (WeftStatisticsPageClass *klass)
{
  WEFT_ANALYSIS_PAGE_CLASS (klass)->name = "statistics";
  WEFT_ANALYSIS_PAGE_CLASS (klass)->topic = weft_topic_statistics;
  WEFT_ANALYSIS_PAGE_CLASS (klass)->show = weft_statistics_page_show;
}

static void
weft_statistics_page_init (WeftStatisticsPage *self)
{
}

GtkWidget *
weft_statistics_page_new (WeftSession *session)
{
  WeftStatisticsPage *self = g_object_new (WEFT_TYPE_STATISTICS_PAGE, NULL);

  g_return_val_if_fail (WEFT_IS_SESSION (session), NULL);

  self->table = weft_report_view_new (session, _ ("Statistics"));
  weft_watch (self->table, "row-chosen", weft_analysis_page_go_to, self);
  weft_analysis_page_set_up (WEFT_ANALYSIS_PAGE (self), session, GTK_WIDGET (self->table), TRUE);
  weft_analysis_page_set_kinds (WEFT_ANALYSIS_PAGE (self), weft_statistics_list_kinds (), 0);
  weft_watch (session, "catalog-changed", on_catalog_changed, self);
  on_catalog_changed (self, session);
  return GTK_WIDGET (self);
}
