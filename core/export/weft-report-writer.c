#include "core/export/weft-report-writer.h"

#include "core/symbols/weft-short-name.h"

void
weft_report_writer_clear (WeftReportWriter *self)
{
  g_clear_pointer (&self->table, weft_table_free);
  g_clear_pointer (&self->columns, g_free);
}

static void
write_cell (const WeftReportWriter *self,
            const WeftReportColumn *column,
            const WeftReportRow *row,
            WeftReportCell cell)
{
  WeftTable *table = self->table;
  g_autofree char *short_name = self->style.format == WEFT_TABLE_TEXT
                                        && column->unit == WEFT_UNIT_TEXT && cell.text != NULL
                                        && weft_short_name_suits_column (column->key)
                                    ? weft_short_name (cell.text)
                                    : NULL;

  if (column->unit == WEFT_UNIT_TEXT || cell.text != NULL)
    weft_table_add_text (table, short_name != NULL ? short_name : cell.text);
  else if (cell.form == WEFT_CELL_REAL)
    weft_table_add_exact_real (table, cell.real);
  else if (cell.form == WEFT_CELL_UNSIGNED || cell.form == WEFT_CELL_HEX)
    weft_table_add_unsigned (table, cell.number, cell.form == WEFT_CELL_HEX);
  else if (cell.form == WEFT_CELL_SIGNED && cell.number == WEFT_NO_NUMBER)
    weft_table_add_integer (table, cell.number);
  else if (column->unit == WEFT_UNIT_TIME)
    weft_table_add_time (table, cell.number);
  else if (column->unit == WEFT_UNIT_REAL)
    weft_table_add_real (table, cell.real);
  else if (cell.number == WEFT_NO_NUMBER)
    weft_table_add_null (table);
  else if (column->unit == WEFT_UNIT_ID)
    weft_table_add_id (table, cell.number, weft_report_id_is_hex (column, row));
  else if (column->unit == WEFT_UNIT_FLAG)
    weft_table_add_boolean (table, cell.number != 0);
  else if (column->unit == WEFT_UNIT_DURATION)
    weft_table_add_duration (table, cell.number);
  else if (column->unit == WEFT_UNIT_SHARE)
    weft_table_add_real (table, (double) cell.number / 100);
  else
    weft_table_add_integer (table, cell.number);
}

gboolean
weft_report_writer_add (const WeftReport *report, gpointer writer)
{
  WeftReportWriter *self = writer;

  g_return_val_if_fail (report != NULL, FALSE);

  if (self->table == NULL)
    {
      self->columns = g_new0 (WeftColumn, report->n_columns + 1);
      for (guint i = 0; i < report->n_columns; i++)
        self->columns[i].key = report->columns[i].key;
      self->table = weft_table_new (self->output, self->columns, self->style);
    }
  for (guint i = 0; i < report->rows->len; i++)
    for (guint j = 0; j < report->n_columns; j++)
      write_cell (self, &report->columns[j], weft_report_row (report, i),
                  weft_report_row (report, i)->cells[j]);
  return !weft_table_has_failed (self->table);
}

gboolean
weft_report_writer_finish (WeftReportWriter *self, const WeftReport *report, GError **error)
{
  g_return_val_if_fail (self != NULL, FALSE);
  g_return_val_if_fail (report != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  gboolean in_words = report->sentence != NULL && self->style.format == WEFT_TABLE_TEXT;

  if (!in_words || report->n_drained + report->rows->len > 0 || self->style.gate != NULL)
    {
      weft_report_writer_add (report, self);
      if (!weft_table_finish (self->table, error))
        return FALSE;
      if (in_words)
        weft_output_write (self->output, "\n", 1);
    }
  if (in_words)
    weft_output_print_line (self->output, "%s", report->sentence);
  return weft_output_flush (self->output, error);
}
