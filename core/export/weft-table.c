#include "core/export/weft-table.h"

#include <math.h>

#include "core/base/weft-text.h"

/* Text is held back for this many rows to find the columns' widths; later rows can only widen. */
#define MEASURED_ROWS 2000
#define MAX_PADDED_WIDTH 60

typedef struct
{
  gsize width;
  gboolean is_number;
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
};

gboolean
weft_table_format_from_name (const char *name, WeftTableFormat *format)
{
  static const char *const names[] = { "text", "csv", "jsonl" };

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

static void
write_line (WeftTable *self)
{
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
  if (!is_text)
    write_line (self);
  else if (self->held->len >= MEASURED_ROWS * self->n_columns)
    write_held_rows (self);
}

static void
add_heading (WeftTable *self, const char *key)
{
  g_autofree char *heading =
      g_ascii_strup (key, (gssize) strlen (key) - (g_str_has_suffix (key, "_ns") ? 3 : 0));

  weft_table_add_text (self, self->style.format == WEFT_TABLE_TEXT ? heading : key);
}

WeftTable *
weft_table_new (WeftOutput *output, const WeftColumn *columns, WeftTableStyle style)
{
  WeftTable *self = g_new0 (WeftTable, 1);

  g_return_val_if_fail (output != NULL, NULL);

  self->output = output;
  self->columns = columns;
  self->style = style;
  self->csv_escape = weft_output_is_terminal (output) ? WEFT_ESCAPE_SAFE : WEFT_ESCAPE_NONE;
  self->line = g_string_new (NULL);
  self->held = g_ptr_array_new_with_free_func (g_free);
  while (columns[self->n_columns].key != NULL)
    self->n_columns++;
  self->layouts = g_new0 (Layout, self->n_columns);

  for (guint i = 0; i < self->n_columns && style.format != WEFT_TABLE_JSONL; i++)
    add_heading (self, columns[i].key);
  return self;
}

void
weft_table_free (WeftTable *self)
{
  g_string_free (self->line, TRUE);
  g_ptr_array_unref (self->held);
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
  static const char *const nulls[] = { "-", "", "null" };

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
  start = begin_cell (self);
  weft_text_append (self->line, text, -1, escapes[self->style.format]);
  if (self->style.format == WEFT_TABLE_CSV)
    weft_csv_quote_from (self->line, start, self->style.raw);
  end_cell (self, FALSE);
}

void
weft_table_add_integer (WeftTable *self, gint64 value)
{
  begin_cell (self);
  weft_text_append_signed (self->line, value);
  end_cell (self, TRUE);
}

void
weft_table_add_id (WeftTable *self, gint64 id, gboolean hex)
{
  if (id == -1 || (id < 0 && !hex))
    {
      weft_table_add_null (self);
      return;
    }
  begin_cell (self);
  weft_text_append_in_base (self->line, id, hex && self->style.format == WEFT_TABLE_TEXT ? 16 : 10);
  end_cell (self, TRUE);
}

void
weft_table_add_real (WeftTable *self, double value)
{
  if (!isfinite (value))
    {
      weft_table_add_null (self);
      return;
    }
  begin_cell (self);
  weft_text_append_real (
      self->line, self->style.format == WEFT_TABLE_TEXT ? round (value * 1000) / 1000 : value);
  end_cell (self, TRUE);
}

void
weft_table_add_boolean (WeftTable *self, gboolean value)
{
  add_literal (self, value ? "true" : "false", FALSE);
}

void
weft_table_add_rows (WeftTable *self, const char *json_lines)
{
  g_autoptr (GString) list = g_string_new (json_lines);
  guint count = 0;

  for (char *end = list->str; (end = strchr (end, '\n')) != NULL; count++)
    *end = ',';
  g_string_truncate (list, list->len - (count > 0));
  if (self->style.format == WEFT_TABLE_JSONL)
    add_literal (self, g_string_append_c (g_string_prepend_c (list, '['), ']')->str, FALSE);
  else
    weft_table_add_integer (self, count);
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
  if (time == WEFT_TIME_NONE)
    weft_table_add_null (self);
  else if (self->style.format == WEFT_TABLE_TEXT)
    add_measure (self, weft_time_format (time, self->style.base, WEFT_TIME_RAW));
  else
    weft_table_add_integer (self, time);
}

void
weft_table_add_duration (WeftTable *self, gint64 ns)
{
  if (ns == WEFT_TIME_NONE)
    weft_table_add_null (self);
  else if (self->style.format == WEFT_TABLE_TEXT)
    add_measure (self, weft_span_format (ns, self->style.base));
  else
    weft_table_add_integer (self, ns);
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

  write_held_rows (self);
  return weft_output_flush (self->output, error);
}
