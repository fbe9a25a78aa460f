/* Writes the result of an analysis as text, CSV or JSON Lines. For one thread at a time. */
#pragma once

#include "core/analysis/report/weft-report.h"
#include "core/export/weft-table.h"

/* Starts with its first two members set. */
typedef struct
{
  WeftOutput *output;
  WeftTableStyle style;

  /* Private. */
  WeftColumn *columns;
  WeftTable *table;
} WeftReportWriter;

void weft_report_writer_clear (WeftReportWriter *self);

/* Writes the rows that `report` has now; a WeftQuestion's `drain`. FALSE once writing has failed.
 */
gboolean weft_report_writer_add (const WeftReport *report, gpointer writer);
/* Writes the last rows, and in text the sentence. Flushes the output, which the caller finishes. */
gboolean
weft_report_writer_finish (WeftReportWriter *self, const WeftReport *report, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (WeftReportWriter, weft_report_writer_clear)
