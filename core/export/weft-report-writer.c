#include "core/export/weft-report-writer.h"

struct _WeftReportWriter
{
  WeftReport *report;
  WeftColumn *columns;
  WeftTable *table;
};

WeftReportWriter *
weft_report_writer_new (WeftReport *report, WeftOutput *output, WeftTableStyle style)
{
  WeftReportWriter *self = g_new0 (WeftReportWriter, 1);

  self->report = report;
  self->columns = g_new0 (WeftColumn, report->n_columns + 1);
  for (guint i = 0; i < report->n_columns; i++)
    self->columns[i].key = report->columns[i].key;
  self->table = weft_table_new (output, self->columns, style);
  return self;
}

void
weft_report_writer_free (WeftReportWriter *self)
{
  weft_table_free (self->table);
  g_free (self->columns);
  g_free (self);
}

static void
write_cell (WeftTable *table,
            const WeftReportColumn *column,
            const WeftReportRow *row,
            WeftReportCell cell)
{
  if (column->unit == WEFT_UNIT_TEXT)
    weft_table_add_text (table, cell.text);
  else if (cell.number == WEFT_NO_NUMBER)
    weft_table_add_null (table);
  else if (column->unit == WEFT_UNIT_ID)
    weft_table_add_id (table, cell.number, row->hex_id);
  else if (column->unit == WEFT_UNIT_TIME)
    weft_table_add_time (table, cell.number);
  else if (column->unit == WEFT_UNIT_FLAG)
    weft_table_add_boolean (table, cell.number != 0);
  else if (column->unit == WEFT_UNIT_DURATION)
    weft_table_add_duration (table, cell.number);
  else if (column->unit == WEFT_UNIT_SHARE)
    weft_table_add_real (table, (double) cell.number / 100);
  else
    weft_table_add_integer (table, cell.number);
}

static void
write_rows (WeftReportWriter *self)
{
  const WeftReport *report = self->report;

  for (guint i = 0; i < report->rows->len; i++)
    for (guint j = 0; j < report->n_columns; j++)
      write_cell (self->table, &report->columns[j], weft_report_row (report, i),
                  weft_report_row (report, i)->cells[j]);
}

gboolean
weft_report_writer_drain (WeftReportWriter *self)
{
  write_rows (self);
  weft_report_empty (self->report);
  return !weft_table_has_failed (self->table);
}

gboolean
weft_report_writer_finish (WeftReportWriter *self, GError **error)
{
  write_rows (self);
  return weft_table_finish (self->table, error);
}
