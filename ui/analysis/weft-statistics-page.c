#include "ui/analysis/weft-statistics-page.h"

#include <glib/gi18n.h>

#include "core/analysis/weft-statistics.h"
#include "ui/analysis/weft-report-view.h"
#include "ui/widgets/weft-view-actions.h"

struct _WeftStatisticsPage
{
  WeftAnalysisPage parent_instance;
  WeftReportView *table;
};

G_DEFINE_FINAL_TYPE (WeftStatisticsPage, weft_statistics_page, WEFT_TYPE_ANALYSIS_PAGE)

static void
weft_statistics_page_show (WeftAnalysisPage *page, WeftInquiry *inquiry)
{
  weft_report_view_set_report (WEFT_STATISTICS_PAGE (page)->table, inquiry->report);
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
  return GTK_WIDGET (self);
}
