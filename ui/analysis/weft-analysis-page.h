/* What the Statistics and Latency pages have in common: the choice of table and range, comparing,
 * exporting, and the states in which there is no table. A page only works while it is in sight. */
#pragma once

#include "ui/analysis/weft-inquiry.h"
#include "ui/session/weft-session.h"

#define WEFT_TYPE_ANALYSIS_PAGE (weft_analysis_page_get_type ())
G_DECLARE_DERIVABLE_TYPE (WeftAnalysisPage, weft_analysis_page, WEFT, ANALYSIS_PAGE, GtkBox)

struct _WeftAnalysisPageClass
{
  GtkBoxClass parent_class;

  const char *name; /* of an exported file */
  WeftTopic topic;
  void (*show) (WeftAnalysisPage *self, WeftInquiry *inquiry);
};

/* For the constructors of pages. */
void weft_analysis_page_set_up (WeftAnalysisPage *self,
                                WeftSession *session,
                                GtkWidget *content,
                                gboolean follows_selection);
/* Takes `kinds`, an array of WeftKind. */
void weft_analysis_page_set_kinds (WeftAnalysisPage *self, GArray *kinds, guint chosen);
guint weft_analysis_page_get_kind (WeftAnalysisPage *self);
WeftSession *weft_analysis_page_get_session (WeftAnalysisPage *self);
/* Adds a control before those that all pages have. */
void weft_analysis_page_add_control (WeftAnalysisPage *self, GtkWidget *control);
/* Shows a row's instance or lane on the timeline, and leaves the table as it is. */
void weft_analysis_page_go_to (WeftAnalysisPage *self, const WeftReportRow *row);
