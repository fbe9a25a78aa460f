/* Where the time of the selection or the whole trace went. */
#pragma once

#include "ui/analysis/weft-analysis-page.h"

#define WEFT_TYPE_STATISTICS_PAGE (weft_statistics_page_get_type ())
G_DECLARE_FINAL_TYPE (WeftStatisticsPage,
                      weft_statistics_page,
                      WEFT,
                      STATISTICS_PAGE,
                      WeftAnalysisPage)

GtkWidget *weft_statistics_page_new (WeftSession *session);
