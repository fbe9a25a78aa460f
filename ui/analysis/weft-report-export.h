/* Saves the result of an analysis. */
#pragma once

#include "core/analysis/report/weft-report.h"
#include "ui/session/weft-session.h"

/* Asks where, and writes in the background: CSV, or JSON Lines if the file's name says so. `view`
 * is in a window, and `name` is the file's, without extension. */
void
weft_report_export (GtkWidget *view, WeftSession *session, WeftReport *report, const char *name);
/* Likewise, the folded stacks of a profile. */
void weft_report_export_stacks (GtkWidget *view, WeftSession *session, WeftReport *report);
