/* How long things take, for each thread or name, with a histogram and the worst instances. */
#pragma once

#include "ui/analysis/weft-analysis-page.h"

#define WEFT_TYPE_LATENCY_PAGE (weft_latency_page_get_type ())
G_DECLARE_FINAL_TYPE (WeftLatencyPage, weft_latency_page, WEFT, LATENCY_PAGE, WeftAnalysisPage)

GtkWidget *weft_latency_page_new (WeftSession *session);
