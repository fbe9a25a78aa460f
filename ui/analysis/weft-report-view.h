/* A report as a table that can be sorted. Columns that have nothing to say are left out.
 *
 * Signal "row-chosen" (const WeftReportRow *). */
#pragma once

#include "core/analysis/report/weft-report.h"
#include "ui/session/weft-session.h"

#define WEFT_TYPE_REPORT_VIEW (weft_report_view_get_type ())
G_DECLARE_FINAL_TYPE (WeftReportView, weft_report_view, WEFT, REPORT_VIEW, AdwBin)

/* `label` is its accessible name. */
WeftReportView *weft_report_view_new (WeftSession *session, const char *label);
/* Keeps the user's order if the columns are the same as before. */
void weft_report_view_set_report (WeftReportView *self, WeftReport *report);
WeftReport *weft_report_view_get_report (WeftReportView *self);
void weft_report_view_unselect (WeftReportView *self);
