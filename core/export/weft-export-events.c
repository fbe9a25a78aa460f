/* Workers format whole lines, and the scan's consumer only writes them. */
#include "core/export/weft-export.h"

#include "core/base/weft-text.h"
#include "core/export/weft-line-format.h"
#include "core/export/weft-workbook.h"
#include "core/index/weft-addresses.h"
#include "core/index/weft-code-map.h"
#include "core/scan/weft-scan.h"

/* With a limit below this, reading far ahead would be mostly waste. */
#define FEW_ROWS 100000

typedef struct
{
  WeftIndex *index;
  const WeftExportOptions *options;
  const WeftLineFormat *format;
  WeftOutput *output;
  guint64 n_rows;
  WeftWorkbook *workbook; /* or NULL */
} Export;

typedef struct
{
  const Export *export;
  WeftInspector *inspector;
  GString *line;
} Worker;

typedef struct
{
  guint32 length : 31;
  guint32 trips_gate : 1;
  char text[];
} Line;

gboolean
weft_export_needs_index (WeftIndex *index, const WeftExportOptions *options)
{
  g_return_val_if_fail (options != NULL, FALSE);

  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);

  return weft_inspector_needs_index (index)
         || (options->names_addresses && weft_addresses_occur_in_trace (trace)
             && weft_code_map_applies (trace))
         || (options->filter != NULL && weft_filter_needs_index (options->filter))
         || (options->gate != NULL && weft_filter_needs_index (options->gate))
         || (options->columns != NULL && g_strv_contains (options->columns, "pid"));
}

gboolean
weft_export_check_columns (WeftTrace *trace, const char *const *columns, GError **error)
{
  g_return_val_if_fail (trace != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  g_autoptr (WeftLineFormat) format =
      weft_line_format_new (trace, &(WeftExportOptions){ .columns = columns }, FALSE, error);

  return format != NULL;
}

static gboolean
wants_stream (const WeftStream *stream, gpointer data)
{
  const WeftFilter *filter = ((const Export *) data)->options->filter;

  return filter == NULL || weft_filter_wants_stream (filter, stream);
}

static gpointer
worker_new (gpointer data)
{
  const Export *export = data;
  Worker worker = { export, weft_inspector_new (export->index), g_string_sized_new (1024) };

  return g_memdup2 (&worker, sizeof worker);
}

static void
worker_free (gpointer data, gpointer export)
{
  Worker *worker = data;

  weft_inspector_free (worker->inspector);
  g_string_free (worker->line, TRUE);
  g_free (worker);
}

static gboolean
is_between_ends (const WeftExportOptions *options, const WeftEvent *event)
{
  WeftEventId id = weft_event_get_id (event);

  return (options->first == NULL || weft_event_id_compare (&id, options->first) >= 0)
         && (options->last == NULL || weft_event_id_compare (&id, options->last) <= 0);
}

static void
format_lines (WeftScanJob *job, gpointer data)
{
  Worker *worker = data;
  const WeftExportOptions *options = worker->export->options;
  const WeftFilter *filter = options->filter;
  const WeftEvent *event;
  guint64 room = options->limit;

  while ((event = weft_scan_job_next (job)) != NULL)
    {
      Line *line;

      if ((filter != NULL && !weft_filter_matches (filter, worker->inspector, event)) || room == 0
          || !is_between_ends (options, event))
        continue;
      room--;
      worker->line->len = 0;
      weft_line_format_append (worker->export->format, worker->line, worker->inspector, event);
      line = weft_scan_job_emit (job, sizeof (Line) + worker->line->len);
      line->length = worker->line->len;
      line->trips_gate =
          options->gate != NULL && weft_filter_matches (options->gate, worker->inspector, event);
      memcpy (line->text, worker->line->str, line->length);
    }
}

static gboolean
write_lines (const WeftRecord *const *records, guint n_records, gpointer data)
{
  Export *export = data;
  guint64 count = MIN (n_records, export->options->limit - export->n_rows);

  for (guint i = 0; i < count; i++)
    {
      const Line *line = weft_record_data (records[i]);

      if (line->trips_gate)
        ++*export->options->n_gate_matches;
      if (export->workbook != NULL
              ? !weft_workbook_add_row (export->workbook, line->text, line->length)
              : !weft_output_write (export->output, line->text, line->length))
        return FALSE;
    }
  export->n_rows += count;
  return export->n_rows < export->options->limit;
}

static gboolean
report_progress (WeftTime frontier, double fraction, gpointer data)
{
  const Export *export = data;
  const WeftExportOptions *options = export->options;

  if (options->progress != NULL)
    options->progress (MAX (fraction, (double) export->n_rows / (double) options->limit),
                       export->n_rows, options->progress_data);
  return TRUE;
}

gboolean
weft_export_events (WeftIndex *index,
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
  g_autoptr (WeftLineFormat) format =
      weft_line_format_new (trace, options, weft_output_is_terminal (output), error);
  g_autoptr (GString) header = g_string_new (NULL);
  g_autoptr (WeftWorkbook) workbook = NULL;
  Export export = { index, options, format, output, 0 };
  WeftRange ends = { options->first != NULL ? options->first->order : WEFT_TIME_MIN,
                     options->last != NULL ? options->last->order : WEFT_TIME_MAX };
  WeftScan scan = {
    .trace = trace,
    .range = weft_range_intersect (options->range, ends),
    .jobs = weft_index_get_jobs (index),
    .diagnostics = options->diagnostics,
    .may_stop_soon = options->limit < FEW_ROWS,
    .data = &export,
    .wants_stream = wants_stream,
    .worker_new = worker_new,
    .worker_free = worker_free,
    .map = format_lines,
    .consume = write_lines,
    .progress = report_progress,
  };
  gboolean done;

  if (format == NULL)
    return FALSE;
  if (!options->continues)
    weft_line_format_append_header (format, header);
  if (options->format == WEFT_TABLE_XLSX)
    export.workbook = workbook = weft_workbook_new (output, header->str);
  else
    weft_output_write (output, header->str, header->len);

  done = options->limit == 0 || scan.range.begin > scan.range.end
         || weft_scan_run (&scan, cancellable, error);
  if (n_rows != NULL)
    *n_rows = export.n_rows;
  return done
         && (workbook != NULL ? weft_workbook_finish (workbook, error)
                              : weft_output_flush (output, error));
}
