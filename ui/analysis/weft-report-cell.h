/* One cell of a report: its text, over a bar that sets it against the rest of its column. */
#pragma once

#include "core/analysis/report/weft-report.h"
#include "ui/session/weft-session.h"

#define WEFT_TYPE_REPORT_CELL (weft_report_cell_get_type ())
G_DECLARE_FINAL_TYPE (WeftReportCellView, weft_report_cell, WEFT, REPORT_CELL, AdwBin)

GtkWidget *weft_report_cell_new (void);
/* Shows the cell at `index` of `row`, which `column` describes. A bar is full at `scale`; 0 gives
 * none. */
void weft_report_cell_set (WeftReportCellView *self,
                           WeftSession *session,
                           const WeftReportColumn *column,
                           const WeftReportRow *row,
                           guint index,
                           gint64 scale);

/* As it is, without regard to a unit. Any thread may call this. */
char *weft_report_cell_format_value (WeftReportCell cell);
