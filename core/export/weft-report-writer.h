/* Writes the result of an analysis as text, CSV or JSON Lines. For one thread at a time. */
#pragma once

#include "core/analysis/report/weft-report.h"
#include "core/export/weft-table.h"

typedef struct _WeftReportWriter WeftReportWriter;

/* `report` and `output` must outlive it. */
WeftReportWriter *
weft_report_writer_new (WeftReport *report, WeftOutput *output, WeftTableStyle style);
void weft_report_writer_free (WeftReportWriter *self);

/* Writes the report's rows and empties it, so that a listing of any length can pass through. FALSE
 * once writing has failed. */
gboolean weft_report_writer_drain (WeftReportWriter *self);
/* Writes the rows that the report has, and flushes the output, which the caller then finishes. */
gboolean weft_report_writer_finish (WeftReportWriter *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftReportWriter, weft_report_writer_free)
