#include "core/export/weft-table.h"

#include <math.h>

#include "core/base/weft-text.h"
#include "core/export/weft-workbook.h"

/* Text is held back for this many rows to find the columns' widths; later rows can only widen. */
#define MEASURED_ROWS 2000
#define MAX_PADDED_WIDTH 60

typedef struct
{
  gsize width;
  gboolean is_number;
  gboolean is_time; /* as the first row showed */
  WeftTime time;    /* in the latest row */
} Layout;

struct _WeftTable
{
  WeftOutput *output;
  const WeftColumn *columns;
  guint n_columns;
  WeftTableStyle style;
  WeftEscape csv_escape;
  guint column; /* the next to be filled */
  GString *line;
  gboolean failed;

  /* For text. */
  GPtrArray *held; /* cells */
  Layout *layouts;

  WeftWorkbook *workbook; /* from the first row's end on */
};

gboolean
weft_table_format_from_name (const char *name, WeftTableFormat *format)
{
  static const char *const names[] = { "text", "csv", "jsonl", "xlsx" };

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    if (g_ascii_strcasecmp (name, names[i]) == 0)
      {
        *format = i;
        return TRUE;
      }
  return FALSE;
}

WeftTableFormat
weft_table_format_for_path (const char *path)
{
  const char *dot = strrchr (path, '.');
  WeftTableFormat format = WEFT_TABLE_TEXT;

  if (dot == NULL)
    return format;
  if (g_ascii_strcasecmp (dot, ".json") == 0 || g_ascii_strcasecmp (dot, ".ndjson") == 0)
    return WEFT_TABLE_JSONL;
  weft_table_format_from_name (dot + 1, &format);
  return format;
}

void
weft_csv_quote_from (GString *line, gsize start, gboolean raw)
{
  gsize length, n_quotes = 0;
  char *cell, *to;

  if (G_UNLIKELY (!raw && line->len > start && line->str[start] <= '@'
                  && strchr ("=+-@\t\r", line->str[start]) != NULL))
    g_string_insert_c (line, (gssize) start, '\'');
  length = line->len - start;
  if (strcspn (line->str + start, ",\"\r\n") == length)
    return;

  for (const char *p = line->str + start; (p = strchr (p, '"')) != NULL; p++)
    n_quotes++;
  to = weft_text_extend (line, n_quotes + 2) + n_quotes + 2;
  cell = line->str + start;
  *--to = '"';
  /* From the end, so that each stretch between quotes moves once. */
  for (const char *quote; (quote = memrchr (cell, '"', length)) != NULL; length = quote - cell)
    {
      gsize stretch = cell + length - quote;

      to = memmove (to - stretch, quote, stretch);
      *--to = '"';
    }
  memmove (cell + 1, cell, length);
  *cell = '"';
}

/* The length of a key without "_ns". */
static gsize
count_stem (const char *key)
{
  return strlen (key) - (g_str_has_suffix (key, "_ns") ? 3 : 0);
}

static void
write_line (WeftTable *self)
{
  /* Readers of CSV skip an empty line. */
  if (self->style.format == WEFT_TABLE_CSV && self->line->len == 0)
    weft_text_puts (self->line, "\"\"");
  weft_text_puts (self->line, self->style.format == WEFT_TABLE_CSV ? "\r\n" : "\n");
  self->failed |= !weft_output_write (self->output, self->line->str, self->line->len);
  g_string_truncate (self->line, 0);
}

static void
append_spaces (GString *line, gsize count)
{
  memset (weft_text_extend (line, count), ' ', count);
}

static void
write_held_rows (WeftTable *self)
{
  for (guint i = 0; i < self->held->len; i++)
    {
      const char *cell = g_ptr_array_index (self->held, i);
      const Layout *layout = &self->layouts[i % self->n_columns];
      gsize padding = layout->width - MIN (weft_text_width (cell), layout->width);

      append_spaces (self->line, layout->is_number ? padding : 0);
      weft_text_puts (self->line, cell);
      append_spaces (self->line, layout->is_number ? 2 : padding + 2);
      if ((i + 1) % self->n_columns == 0)
        {
          g_string_truncate (self->line, strlen (g_strchomp (self->line->str)));
          write_line (self);
        }
    }
  g_ptr_array_set_size (self->held, 0);
}

static void
begin_workbook (WeftTable *self)
{
  g_autoptr (GString) headings = g_string_new (NULL);

  for (guint i = 0; i < self->n_columns; i++)
    weft_sheet_append_text (headings, self->columns[i].key, -1);
  for (guint i = 0; i < self->n_columns; i++)
    {
      const char *key = self->columns[i].key;
      g_autofree char *heading = g_strdup_printf ("%.*s_elapsed_s", (int) count_stem (key), key);

      if (self->layouts[i].is_time)
        weft_sheet_append_text (headings, heading, -1);
    }
  self->workbook = weft_workbook_new (self->output, headings->str);
}

static void
write_sheet_row (WeftTable *self)
{
  if (self->workbook == NULL)
    begin_workbook (self);
  for (Layout *layout = self->layouts; layout < self->layouts + self->n_columns; layout++)
    {
      if (layout->is_time && layout->time != WEFT_TIME_NONE)
        weft_sheet_append_seconds (self->line,
                                   weft_time_clamp (layout->time) - self->style.base.begin);
      else if (layout->is_time)
        weft_text_puts (self->line, WEFT_SHEET_EMPTY_CELL);
      layout->time = WEFT_TIME_NONE;
    }
  self->failed |= !weft_workbook_add_row (self->workbook, self->line->str, self->line->len);
  g_string_truncate (self->line, 0);
}

/* Returns where the cell's content starts in the line. */
static gsize
begin_cell (WeftTable *self)
{
  if (self->style.format == WEFT_TABLE_JSONL)
    {
      weft_text_puts (self->line, self->column == 0 ? "{" : ",");
      weft_text_append (self->line, self->columns[self->column].key, -1, WEFT_ESCAPE_JSON);
      weft_text_puts (self->line, ":");
    }
  else if (self->style.format == WEFT_TABLE_CSV && self->column > 0)
    weft_text_puts (self->line, ",");
  return self->line->len;
}

static void
end_cell (WeftTable *self, gboolean is_number)
{
  gboolean is_text = self->style.format == WEFT_TABLE_TEXT;

  if (is_text)
    {
      Layout *layout = &self->layouts[self->column];
      gsize width = weft_text_width (self->line->str);

      layout->width = CLAMP (width, layout->width, MAX_PADDED_WIDTH);
      layout->is_number |= is_number;
      g_ptr_array_add (self->held, g_strdup (self->line->str));
      g_string_truncate (self->line, 0);
    }
  if (++self->column < self->n_columns)
    return;

  self->column = 0;
  if (self->style.format == WEFT_TABLE_JSONL)
    weft_text_puts (self->line, "}");
  if (self->style.gate != NULL)
    self->failed |= !weft_gate_end_row (self->style.gate);
  if (self->style.format == WEFT_TABLE_XLSX)
    write_sheet_row (self);
  else if (!is_text)
    write_line (self);
  else if (self->held->len >= MEASURED_ROWS * self->n_columns)
    write_held_rows (self);
}

static void
add_heading (WeftTable *self, const char *key)
{
  g_autofree char *heading = g_ascii_strup (key, (gssize) count_stem (key));

  weft_table_add_text (self, self->style.format == WEFT_TABLE_TEXT ? heading : key);
}

static void
set_gate (WeftTable *self, WeftGate *gate)
{
  g_autofree const char **keys = g_new0 (const char *, self->n_columns + 1);

  for (guint i = 0; i < self->n_columns; i++)
    keys[i] = self->columns[i].key;
  self->style.gate = gate;
  self->failed |= !weft_gate_set_columns (gate, keys, self->style.base);
}

WeftTable *
weft_table_new (WeftOutput *output, const WeftColumn *columns, WeftTableStyle style)
{
  WeftTable *self = g_new0 (WeftTable, 1);

  g_return_val_if_fail (output != NULL, NULL);

  self->output = output;
  self->columns = columns;
  self->style = style;
  self->style.gate = NULL;
  self->csv_escape = weft_output_is_terminal (output) ? WEFT_ESCAPE_SAFE : WEFT_ESCAPE_NONE;
  self->line = g_string_new (NULL);
  self->held = g_ptr_array_new_with_free_func (g_free);
  while (columns[self->n_columns].key != NULL)
    self->n_columns++;
  self->layouts = g_new0 (Layout, self->n_columns);

  for (guint i = 0; i < self->n_columns && style.format <= WEFT_TABLE_CSV; i++)
    add_heading (self, columns[i].key);
  if (style.gate != NULL)
    set_gate (self, style.gate);
  return self;
}

void
weft_table_free (WeftTable *self)
{
  g_string_free (self->line, TRUE);
  g_ptr_array_unref (self->held);
  g_clear_pointer (&self->workbook, weft_workbook_free);
  g_free (self->layouts);
  g_free (self);
}

static void
add_literal (WeftTable *self, const char *literal, gboolean is_number)
{
  begin_cell (self);
  weft_text_puts (self->line, literal);
  end_cell (self, is_number);
}

void
weft_table_add_null (WeftTable *self)
{
  static const char *const nulls[] = { "-", "", "null", WEFT_SHEET_EMPTY_CELL };

  add_literal (self, nulls[self->style.format], FALSE);
}

void
weft_table_add_text (WeftTable *self, const char *text)
{
  const WeftEscape escapes[] = { WEFT_ESCAPE_LINE, self->csv_escape, WEFT_ESCAPE_JSON };
  gsize start;

  if (text == NULL)
    {
      weft_table_add_null (self);
      return;
    }
  if (self->style.gate != NULL)
    weft_gate_add_text (self->style.gate, self->column, text);
  start = begin_cell (self);
  if (self->style.format == WEFT_TABLE_XLSX)
    weft_sheet_append_text (self->line, text, -1);
  else
    weft_text_append (self->line, text, -1, escapes[self->style.format]);
  if (self->style.format == WEFT_TABLE_CSV)
    weft_csv_quote_from (self->line, start, self->style.raw);
  end_cell (self, FALSE);
}

static void
judge (const WeftTable *self, __int128 value)
{
  if (self->style.gate != NULL)
    weft_gate_add_integer (self->style.gate, self->column, value);
}

static void
add_number (WeftTable *self, __int128 value, gboolean hex)
{
  WeftTableFormat format = self->style.format;
  gsize start = begin_cell (self);

  if (hex && (format == WEFT_TABLE_TEXT || format == WEFT_TABLE_XLSX))
    {
      weft_text_append_in_base (self->line, value, 16);
      if (format == WEFT_TABLE_XLSX)
        weft_sheet_take_text (self->line, start);
    }
  else if (format == WEFT_TABLE_XLSX)
    weft_sheet_append_integer (self->line, value);
  else if (value < 0)
    weft_text_append_signed (self->line, (gint64) value);
  else
    weft_text_append_unsigned (self->line, value);
  end_cell (self, TRUE);
}

void
weft_table_add_integer (WeftTable *self, gint64 value)
{
  judge (self, value);
  add_number (self, value, FALSE);
}

void
weft_table_add_unsigned (WeftTable *self, guint64 value, gboolean hex)
{
  judge (self, value);
  add_number (self, value, hex);
}

void
weft_table_add_id (WeftTable *self, gint64 id, gboolean hex)
{
  if (id == -1 || (id < 0 && !hex))
    weft_table_add_null (self);
  else
    weft_table_add_unsigned (self, id, hex);
}

static void
add_real (WeftTable *self, double value, double shown)
{
  if (isnan (value))
    {
      weft_table_add_null (self);
      return;
    }
  if (self->style.gate != NULL)
    weft_gate_add_real (self->style.gate, self->column, value);
  begin_cell (self);
  if (self->style.format == WEFT_TABLE_XLSX)
    weft_sheet_append_real (self->line, value);
  else
    weft_text_append_real (self->line, self->style.format == WEFT_TABLE_TEXT ? shown : value);
  end_cell (self, TRUE);
}

void
weft_table_add_real (WeftTable *self, double value)
{
  add_real (self, isinf (value) ? NAN : value, round (value * 1000) / 1000);
}

void
weft_table_add_exact_real (WeftTable *self, double value)
{
  /* These two have no such number. */
  if (isinf (value)
      && (self->style.format == WEFT_TABLE_JSONL || self->style.format == WEFT_TABLE_XLSX))
    weft_table_add_text (self, value > 0 ? "inf" : "-inf");
  else
    add_real (self, value, value);
}

void
weft_table_add_boolean (WeftTable *self, gboolean value)
{
  const char *word = value ? "true" : "false";

  judge (self, value != FALSE);
  begin_cell (self);
  if (self->style.format == WEFT_TABLE_XLSX)
    weft_sheet_append_text (self->line, word, -1);
  else
    weft_text_puts (self->line, word);
  end_cell (self, FALSE);
}

void
weft_table_add_rows (WeftTable *self, const char *json_lines)
{
  g_autoptr (GString) list = g_string_new (json_lines);
  guint count = 0;

  for (char *end = list->str; (end = strchr (end, '\n')) != NULL; count++)
    *end = ',';
  g_string_truncate (list, list->len - (count > 0));
  judge (self, count);
  if (self->style.format == WEFT_TABLE_JSONL)
    add_literal (self, g_string_append_c (g_string_prepend_c (list, '['), ']')->str, FALSE);
  else
    add_number (self, count, FALSE);
}

/* Takes `text`. */
static void
add_measure (WeftTable *self, char *text)
{
  add_literal (self, text, TRUE);
  g_free (text);
}

void
weft_table_add_time (WeftTable *self, WeftTime time)
{
  Layout *layout = &self->layouts[self->column];

  layout->is_time |= self->workbook == NULL && self->style.base.has_time;
  layout->time = time;
  if (self->style.gate != NULL && time != WEFT_TIME_NONE)
    weft_gate_add_time (self->style.gate, self->column, time);
  if (time == WEFT_TIME_NONE)
    weft_table_add_null (self);
  else if (self->style.format == WEFT_TABLE_TEXT)
    add_measure (self, weft_time_format (time, self->style.base, WEFT_TIME_RAW));
  else
    add_number (self, time, FALSE);
}

void
weft_table_add_duration (WeftTable *self, gint64 ns)
{
  if (ns != WEFT_TIME_NONE)
    judge (self, ns);
  if (ns == WEFT_TIME_NONE)
    weft_table_add_null (self);
  else if (self->style.format == WEFT_TABLE_TEXT)
    add_measure (self, weft_span_format (ns, self->style.base));
  else
    add_number (self, ns, FALSE);
}

gboolean
weft_table_has_failed (const WeftTable *self)
{
  return self->failed;
}

gboolean
weft_table_finish (WeftTable *self, GError **error)
{
  g_return_val_if_fail (self != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  if (self->style.gate != NULL && !weft_gate_check (self->style.gate, error))
    return FALSE;
  if (self->style.format == WEFT_TABLE_XLSX && self->workbook == NULL)
    begin_workbook (self);
  if (self->workbook != NULL)
    return weft_workbook_finish (self->workbook, error);
  write_held_rows (self);
  return weft_output_flush (self->output, error);
}
