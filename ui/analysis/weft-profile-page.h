/* Where the time and the memory went: a flame graph beside the table of functions. It is visible
 * only once the trace is known to have something for it. */
#pragma once

#include "ui/analysis/weft-analysis-page.h"

#define WEFT_TYPE_PROFILE_PAGE (weft_profile_page_get_type ())
G_DECLARE_FINAL_TYPE (WeftProfilePage, weft_profile_page, WEFT, PROFILE_PAGE, WeftAnalysisPage)

GtkWidget *weft_profile_page_new (WeftSession *session);
