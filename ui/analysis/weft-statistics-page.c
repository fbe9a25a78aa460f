#include "ui/analysis/weft-statistics-page.h"

#include <glib/gi18n.h>

#include "ui/analysis/weft-report-view.h"
#include "ui/widgets/weft-view-actions.h"

struct _WeftStatisticsPage
{
  WeftAnalysisPage parent_instance;
  WeftReportView *table;
};

G_DEFINE_FINAL_TYPE (WeftStatisticsPage, weft_statistics_page, WEFT_TYPE_ANALYSIS_PAGE)

static const char *
weft_statistics_page_ask (WeftAnalysisPage *page, guint kind, WeftInquiry *inquiry)
{
  static const char *const to_record[WEFT_N_STATISTICS] = {
    WEFT_RECORD_SCHEDULER, WEFT_RECORD_SCHEDULER, WEFT_RECORD_SCHEDULER, WEFT_RECORD_INTERRUPTS,
    WEFT_RECORD_SYSCALLS
  };

  inquiry->statistics = kind;
  return to_record[kind];
}

static void
weft_statistics_page_show (WeftAnalysisPage *page, WeftInquiry *inquiry)
{
  weft_report_view_set_report (WEFT_STATISTICS_PAGE (page)->table, inquiry->report);
}

static void
weft_statistics_page_class_init (WeftStatisticsPageClass *klass)
{
  WEFT_ANALYSIS_PAGE_CLASS (klass)->name = "statistics";
  WEFT_ANALYSIS_PAGE_CLASS (klass)->ask = weft_statistics_page_ask;
  WEFT_ANALYSIS_PAGE_CLASS (klass)->show = weft_statistics_page_show;
}

static void
weft_statistics_page_init (WeftStatisticsPage *self)
{
}

GtkWidget *
weft_statistics_page_new (WeftSession *session)
{
  const char *titles[] = { _ ("Threads"),      _ ("Processes"),    _ ("CPUs"), _ ("Interrupts"),
                           _ ("System Calls"), _ ("Event Counts"), NULL };
  WeftStatisticsPage *self = g_object_new (WEFT_TYPE_STATISTICS_PAGE, NULL);

  self->table = weft_report_view_new (session, _ ("Statistics"));
  weft_watch (self->table, "row-chosen", weft_analysis_page_go_to, self);
  weft_analysis_page_set_up (WEFT_ANALYSIS_PAGE (self), session, GTK_WIDGET (self->table), TRUE);
  weft_analysis_page_set_kinds (WEFT_ANALYSIS_PAGE (self), titles, WEFT_STATISTICS_THREADS);
  return GTK_WIDGET (self);
}
