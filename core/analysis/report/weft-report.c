#include "core/analysis/report/weft-report.h"

#include <glib/gi18n-lib.h>

#include "core/base/weft-counted.h"
#include "core/base/weft-text.h"

WeftReport *
weft_report_new (const WeftReportColumn *columns, guint n_columns)
{
  WeftReport *self = g_atomic_rc_box_new0 (WeftReport);

  self->columns = g_memdup2 (columns, n_columns * sizeof *columns);
  self->n_columns = n_columns;
  self->rows = g_ptr_array_new_with_free_func (g_free);
  self->notes = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  self->strings = g_string_chunk_new (4096);
  for (guint i = 0; i < n_columns; i++)
    self->columns[i].key = g_intern_string (columns[i].key);
  return self;
}

static void
clear_report (gpointer data)
{
  WeftReport *self = data;

  g_clear_pointer (&self->worst, weft_report_unref);
  g_clear_pointer (&self->now, weft_report_unref);
  g_clear_pointer (&self->before, weft_report_unref);
  if (self->free_data != NULL)
    self->free_data (self->data);
  g_clear_pointer (&self->by_identity, g_hash_table_unref);
  g_ptr_array_unref (self->notes);
  g_free (self->sentence);
  g_free (self->histogram);
  g_free (self->columns);
  g_ptr_array_unref (self->rows);
  g_string_chunk_free (self->strings);
}

WEFT_DEFINE_COUNTED (WeftReport, weft_report, clear_report)

void
weft_report_note (WeftReport *self, const char *format, ...)
{
  g_autofree char *text = NULL;
  g_autofree char *line = NULL;
  va_list arguments;

  g_return_if_fail (self != NULL);

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  line = weft_text_line (text, -1);
  if (!g_ptr_array_find_with_equal_func (self->notes, line, g_str_equal, NULL))
    g_ptr_array_add (self->notes, g_steal_pointer (&line));
}

const char *
weft_report_keep (WeftReport *self, const char *text)
{
  return text != NULL ? g_string_chunk_insert (self->strings, text) : NULL;
}

void
weft_report_empty (WeftReport *self)
{
  g_ptr_array_set_size (self->rows, 0);
  g_string_chunk_clear (self->strings);
}

static gint64
missing_number (const WeftReportColumn *column)
{
  return column->flags & WEFT_MEASURE_ADDS_UP ? 0 : WEFT_NO_NUMBER;
}

WeftReportRow *
weft_report_add_row (WeftReport *self, const char *identity)
{
  WeftReportRow *row = g_malloc0 (sizeof *row + self->n_columns * sizeof (WeftReportCell));

  row->identity = weft_report_keep (self, identity);
  row->range = WEFT_RANGE_NONE;
  for (guint i = 0; i < self->n_columns; i++)
    if (self->columns[i].unit != WEFT_UNIT_TEXT)
      row->cells[i].number = missing_number (&self->columns[i]);
  g_ptr_array_add (self->rows, row);
  return row;
}

WeftReportRow *
weft_report_find_row (WeftReport *self, const char *identity, const char *name)
{
  WeftReportRow *row;

  g_return_val_if_fail (self != NULL, NULL);

  if (self->by_identity == NULL)
    self->by_identity = g_hash_table_new (g_str_hash, g_str_equal);
  if ((row = g_hash_table_lookup (self->by_identity, identity)) == NULL)
    {
      row = weft_report_add_row (self, identity);
      row->cells[0].text = weft_report_keep (self, name);
      g_hash_table_insert (self->by_identity, (char *) row->identity, row);
    }
  return row;
}

long double
weft_report_cell_get_number (WeftReportCell cell)
{
  if (cell.form == WEFT_CELL_REAL)
    return cell.real;
  return cell.form >= WEFT_CELL_UNSIGNED ? (long double) (guint64) cell.number : cell.number;
}

gboolean
weft_report_column_is_text (const WeftReport *self, guint column)
{
  g_return_val_if_fail (self != NULL && column < self->n_columns, FALSE);

  for (guint i = 0; i < self->rows->len && self->columns[column].unit != WEFT_UNIT_TEXT; i++)
    {
      WeftReportCell cell = weft_report_row (self, i)->cells[column];

      if (cell.text != NULL || cell.number != WEFT_NO_NUMBER)
        return cell.text != NULL;
    }
  return self->columns[column].unit == WEFT_UNIT_TEXT;
}

int
weft_report_compare_cells (const WeftReport *self,
                           guint column,
                           const WeftReportRow *a,
                           const WeftReportRow *b)
{
  g_return_val_if_fail (self != NULL, -1);
  g_return_val_if_fail (a != NULL, -1);
  g_return_val_if_fail (b != NULL, -1);

  WeftReportCell x = a->cells[column], y = b->cells[column];

  /* A great fall tells more than no change. */
  if ((self->columns[column].flags & WEFT_MEASURE_CHANGE) && x.number != WEFT_NO_NUMBER
      && y.number != WEFT_NO_NUMBER && x.number != -y.number)
    return (ABS (x.number) > ABS (y.number)) - (ABS (x.number) < ABS (y.number));
  if (self->columns[column].unit != WEFT_UNIT_TEXT && x.text == NULL && y.text == NULL)
    return (weft_report_cell_get_number (x) > weft_report_cell_get_number (y))
           - (weft_report_cell_get_number (x) < weft_report_cell_get_number (y));
  /* Text may have a number to be ordered by, as “FIFO 80” has. */
  if (self->columns[column].unit == WEFT_UNIT_TEXT && x.number != y.number)
    return x.number > y.number ? 1 : -1;
  return g_ascii_strcasecmp (x.text != NULL ? x.text : "", y.text != NULL ? y.text : "");
}

static int
find_main_column (const WeftReport *self)
{
  for (guint i = 0; i < self->n_columns; i++)
    if (self->columns[i].flags & WEFT_MEASURE_MAIN)
      return (int) i;
  return -1;
}

int
weft_report_get_telling_column (const WeftReport *self)
{
  g_return_val_if_fail (self != NULL, -1);

  for (guint i = 0; i < self->n_columns; i++)
    if (self->columns[i].flags & WEFT_MEASURE_TELLING)
      return (int) i;
  return find_main_column (self);
}

static int
compare_rows (gconstpointer a, gconstpointer b, gpointer data)
{
  const WeftReportRow *x = *(WeftReportRow *const *) a, *y = *(WeftReportRow *const *) b;
  int order = weft_report_compare_cells (data, find_main_column (data), y, x);

  return order != 0 ? order : g_strcmp0 (x->identity, y->identity);
}

void
weft_report_sort (WeftReport *self)
{
  g_return_if_fail (self != NULL);

  if (find_main_column (self) >= 0)
    g_ptr_array_sort_with_data (self->rows, compare_rows, self);
}

static WeftReport *
new_comparison (const WeftReport *model)
{
  g_autoptr (GArray) columns = g_array_new (FALSE, FALSE, sizeof (WeftReportColumn));
  g_autoptr (GPtrArray) keys = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < model->n_columns; i++)
    {
      WeftReportColumn value = model->columns[i], baseline = value, change = value;

      value.flags &= ~(WEFT_MEASURE_MAIN | WEFT_MEASURE_TELLING);
      g_array_append_val (columns, value);
      if (!weft_unit_is_measure (value.unit))
        continue;

      baseline.key = g_strconcat ("baseline_", value.key, NULL);
      baseline.flags = value.flags | WEFT_MEASURE_BASELINE;
      change.key = g_strconcat ("change_", value.key, NULL);
      change.flags = (change.flags & ~WEFT_MEASURE_TELLING) | WEFT_MEASURE_CHANGE;
      g_ptr_array_add (keys, (char *) baseline.key);
      g_ptr_array_add (keys, (char *) change.key);
      g_array_append_val (columns, baseline);
      g_array_append_val (columns, change);
    }
  return weft_report_new ((WeftReportColumn *) columns->data, columns->len);
}

/* One of the two rows may be NULL. */
static void
add_comparison (WeftReport *self,
                const WeftReport *model,
                const WeftReportRow *now,
                const WeftReportRow *before)
{
  const WeftReportRow *either = now != NULL ? now : before;
  WeftReportRow *row = weft_report_add_row (self, either->identity);
  WeftReportCell *cell = row->cells;

  row->hex_id = either->hex_id;
  row->lane = either->lane;
  if (now != NULL)
    {
      row->has_lane = now->has_lane;

      row->range = now->range;
    }
  for (guint i = 0; i < model->n_columns; i++)
    {
      const WeftReportColumn *column = &model->columns[i];

      if (column->unit == WEFT_UNIT_TEXT)
        *cell++ = (WeftReportCell){ .number = either->cells[i].number,
                                    .text = weft_report_keep (self, either->cells[i].text) };
      else if (!weft_unit_is_measure (column->unit))
        *cell++ = either->cells[i];
      else
        {
          gint64 a = now != NULL ? now->cells[i].number : missing_number (column);
          gint64 b = before != NULL ? before->cells[i].number : missing_number (column);

          cell++->number = a;
          cell++->number = b;
          cell++->number = a != WEFT_NO_NUMBER && b != WEFT_NO_NUMBER ? a - b : WEFT_NO_NUMBER;
        }
    }
}

WeftReport *
weft_report_compare (WeftReport *self, WeftReport *baseline)
{
  g_autoptr (GHashTable) unmatched = g_hash_table_new (g_str_hash, g_str_equal);
  WeftReport *result = new_comparison (self);

  for (guint i = 0; i < baseline->rows->len; i++)
    g_hash_table_insert (unmatched, (char *) weft_report_row (baseline, i)->identity,
                         g_ptr_array_index (baseline->rows, i));
  for (guint i = 0; i < self->rows->len; i++)
    {
      const WeftReportRow *row = weft_report_row (self, i);

      add_comparison (result, self, row, g_hash_table_lookup (unmatched, row->identity));
      g_hash_table_remove (unmatched, row->identity);
    }
  for (guint i = 0; i < baseline->rows->len; i++)
    if (g_hash_table_contains (unmatched, weft_report_row (baseline, i)->identity))
      add_comparison (result, self, NULL, weft_report_row (baseline, i));
  for (guint i = 0; i < self->notes->len; i++)
    weft_report_note (result, "%s", (char *) self->notes->pdata[i]);
  for (guint i = 0; i < baseline->notes->len; i++)
    weft_report_note (result, "%s: %s", _ ("Baseline"), (char *) baseline->notes->pdata[i]);
  if (self->data != NULL)
    {
      result->now = weft_report_ref (self);
      result->before = weft_report_ref (baseline);
    }
  result->worst = self->worst != NULL ? weft_report_ref (self->worst) : NULL;
  result->histogram = g_memdup2 (self->histogram, WEFT_HISTOGRAM_BARS * sizeof (guint64));
  weft_report_sort (result);
  return result;
}
