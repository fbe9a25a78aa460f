#include "core/export/weft-export.h"

#include "core/analysis/weft-state-report.h"
#include "core/export/weft-report-writer.h"

typedef struct
{
  const WeftExportOptions *options;
  WeftReportWriter *writer;
  WeftProgress progress;
} Export;

static gboolean
write_rows (const WeftReport *report, gpointer data)
{
  Export *self = data;

  if (self->options->progress != NULL)
    self->options->progress (weft_progress_get (&self->progress), report->n_drained,
                             self->options->progress_data);
  return weft_report_writer_add (report, self->writer);
}

gboolean
weft_export_states (WeftIndex *index,
                    GArray *threads,
                    const WeftExportOptions *options,
                    WeftOutput *output,
                    guint64 *n_rows,
                    GCancellable *cancellable,
                    GError **error)
{
  g_return_val_if_fail (index != NULL, FALSE);
  g_return_val_if_fail (options != NULL, FALSE);
  g_return_val_if_fail (output != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);
  g_autoptr (WeftQuestion) question = weft_question_new (index, NULL, NULL);
  g_auto (WeftReportWriter) writer = {
    output, { options->format, options->raw, weft_trace_time_base (trace) }
  };
  Export self = { options, &writer, { cancellable } };
  g_autoptr (WeftReport) report = NULL;

  question->scope.range = options->range;
  question->limit = options->limit;
  question->drain = write_rows;
  question->drain_data = &self;
  report = weft_states_list (question, threads, &self.progress);
  if (n_rows != NULL)
    *n_rows = report->n_drained + report->rows->len;
  return !g_cancellable_set_error_if_cancelled (cancellable, error)
         && weft_report_writer_finish (&writer, report, error);
}
