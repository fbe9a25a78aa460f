#include "core/sql/weft-sql.h"

#include <glib/gi18n-lib.h>

#include "core/base/weft-edit-distance.h"
#include "core/sql/weft-sql-connection.h"

#define NO_TABLE "no such table: "
#define NO_COLUMN "no such column: "

typedef struct
{
  const WeftQuestion *question;
  const WeftTrace *trace;
  sqlite3_stmt *statement;
  WeftReport *report;
  WeftCellForm *forms;            /* of each column's integers */
  int start, end, tid, cpu, host; /* the columns that place a row, or -1 */
} Result;

/* Preparing a pragma may already carry it out. */
static int
authorize (void *data, int action, const char *a, const char *b, const char *c, const char *d)
{
  if (action == SQLITE_PRAGMA)
    return sqlite3_stricmp (a, "table_info") == 0 || sqlite3_stricmp (a, "table_xinfo") == 0
                   || sqlite3_stricmp (a, "module_list") == 0
               ? SQLITE_OK
               : SQLITE_DENY;
  return action == SQLITE_ATTACH ? SQLITE_DENY : SQLITE_OK;
}

/* Of the tables, or of the columns of those that the statement has named. */
static const char *
find_nearest (const WeftSqlTables *tables, const char *name, gboolean is_table)
{
  const char *nearest = NULL;
  guint least = strlen (name) / 3 + 2;

  for (guint t = 0; t < tables->list->len; t++)
    {
      const WeftSqlTable *table = g_ptr_array_index (tables->list, t);

      for (guint i = 0; i < (is_table ? 1 : table->columns->len); i++)
        {
          const char *other = is_table ? table->name : weft_sql_table_column (table, i)->name;
          guint distance = weft_edit_distance (name, other);

          if (distance < least && distance > 0)
            least = distance, nearest = other;
        }
    }
  return nearest;
}

static char *
make_hint (const WeftSqlTables *tables, const char *message, const char *place)
{
  gboolean is_table = g_str_has_prefix (message, NO_TABLE);
  const char *nearest = NULL;
  g_autofree char *quoted = NULL;

  if (*place == '"' && g_str_has_prefix (message, NO_COLUMN))
    return g_strdup (_ ("text goes in single quotes"));
  if (is_table || g_str_has_prefix (message, NO_COLUMN))
    nearest = find_nearest (tables, strchr (message, ':') + 2, is_table);
  if (nearest != NULL)
    return g_strdup_printf (_ ("did you mean %s?"), quoted = weft_sql_quote_name (nearest));

  return *place == ':' ? g_strdup (_ ("a name with a colon goes in double quotes")) : NULL;
}

static void
explain (WeftSqlConnection *connection, const char *sql, GError **error)
{
  int offset = sqlite3_error_offset (connection->db);
  const char *message = sqlite3_errmsg (connection->db);
  g_autofree char *hint = make_hint (connection->tables, message, offset >= 0 ? sql + offset : "");
  g_autofree char *whole = g_strjoin ("; ", message, hint, NULL);
  g_autofree char *line = weft_text_line (whole, -1);

  if (connection->tables->failure != NULL)
    weft_sql_connection_fail (connection, WEFT_ERROR_USAGE, error);
  else if (offset >= 0)
    g_set_error (error, WEFT_ERROR, WEFT_ERROR_USAGE, _ ("SQL, character %u: %s"),
                 (guint) g_utf8_strlen (sql, offset) + 1, line);
  else
    g_set_error (error, WEFT_ERROR, WEFT_ERROR_USAGE, "SQL: %s", line);
}

static sqlite3_stmt *
prepare (WeftSqlConnection *connection, const char *sql, GError **error)
{
  g_autoptr (sqlite3_stmt) statement = NULL;
  g_autoptr (sqlite3_stmt) second = NULL;
  const char *rest, *mistake = NULL;
  int status;

  sqlite3_limit (connection->db, SQLITE_LIMIT_ATTACHED, 0);
  sqlite3_set_authorizer (connection->db, authorize, NULL);
  status = sqlite3_prepare_v2 (connection->db, sql, -1, &statement, &rest);
  if (status != SQLITE_OK && status != SQLITE_AUTH)
    {
      explain (connection, sql, error);
      return NULL;
    }

  if (status == SQLITE_OK && statement == NULL)
    mistake = _ ("The query is empty");
  else if (status == SQLITE_AUTH || !sqlite3_stmt_readonly (statement)
           || sqlite3_column_count (statement) == 0)
    mistake = _ ("A query can only read the trace; use SELECT");
  else if (sqlite3_prepare_v2 (connection->db, rest, -1, &second, NULL) != SQLITE_OK
           || second != NULL)
    mistake = _ ("A query is one statement");
  else if (sqlite3_bind_parameter_count (statement) > 0)
    mistake = _ ("A query takes no parameters; a name with a colon goes in double quotes");
  if (mistake == NULL)
    return g_steal_pointer (&statement);
  g_set_error_literal (error, WEFT_ERROR, WEFT_ERROR_USAGE, mistake);
  return NULL;
}

/* Goes by the name, and by the first row for such as `min(time_ns) AS first_ns`. */
static WeftUnit
choose_unit (const Result *self, int column, const char *key, gboolean has_row)
{
  WeftRange range = self->trace->range;
  gint64 first = has_row && sqlite3_column_type (self->statement, column) == SQLITE_INTEGER
                     ? sqlite3_column_int64 (self->statement, column)
                     : 0;

  if (!g_str_has_suffix (key, "_ns"))
    return WEFT_UNIT_VALUE;
  if (range.begin > range.end / 2 && first != 0)
    return first >= range.begin ? WEFT_UNIT_TIME : WEFT_UNIT_DURATION;
  return g_strv_contains ((const char *const[]){ "time_ns", "start_ns", "end_ns", NULL }, key)
             ? WEFT_UNIT_TIME
             : WEFT_UNIT_DURATION;
}

static int
find_column (const WeftReportColumn *columns, int n_columns, const char *key)
{
  for (int i = 0; i < n_columns; i++)
    if (g_str_equal (columns[i].key, key))
      return i;
  return -1;
}

static void
begin_result (Result *self, gboolean has_row)
{
  int count = sqlite3_column_count (self->statement);
  g_autofree WeftReportColumn *columns = g_new0 (WeftReportColumn, count);

  for (int i = 0; i < count; i++)
    {
      g_autofree char *name = weft_text_valid (sqlite3_column_name (self->statement, i), -1);
      g_autoptr (GString) key = g_string_new (name);
      const char *type = sqlite3_column_decltype (self->statement, i);

      /* JSON would lose all but one of the columns of one name. */
      for (guint n = 2; key->len == 0 || find_column (columns, i, key->str) >= 0; n++)
        g_string_printf (key, "%s:%u", name, n);
      columns[i].key = columns[i].title = g_intern_string (key->str);
      columns[i].flags = WEFT_MEASURE_ASKED_FOR;
      columns[i].unit = choose_unit (self, i, name, has_row);
      self->forms[i] = g_strcmp0 (type, WEFT_SQL_HEX) == 0        ? WEFT_CELL_HEX
                       : g_strcmp0 (type, WEFT_SQL_UNSIGNED) == 0 ? WEFT_CELL_UNSIGNED
                                                                  : WEFT_CELL_SIGNED;
    }
  self->report = weft_report_new (columns, count);
  self->report->heeds_filter = TRUE;
  if ((self->start = find_column (columns, count, "time_ns")) < 0)
    self->start = find_column (columns, count, "start_ns");
  self->end = find_column (columns, count, "end_ns");
  self->tid = find_column (columns, count, "tid");
  self->cpu = find_column (columns, count, "cpu");
  self->host = find_column (columns, count, "host");
}

static gboolean
has_integer (const Result *self, int column)
{
  return column >= 0 && sqlite3_column_type (self->statement, column) == SQLITE_INTEGER;
}

static void
place_row (const Result *self, WeftReportRow *row)
{
  WeftRange whole = self->trace->range;
  const char *host = self->host >= 0 ? row->cells[self->host].text : NULL;
  guint machine = 0;

  if (has_integer (self, self->start) && row->cells[self->start].number >= whole.begin
      && row->cells[self->start].number <= whole.end)
    {
      row->range.begin = row->range.end = row->cells[self->start].number;
      if (has_integer (self, self->end))
        row->range.end = CLAMP (row->cells[self->end].number, row->range.begin, whole.end);
    }

  if (self->trace->machines->len > 1
      && (host == NULL
          || !g_ptr_array_find_with_equal_func (self->trace->machines, host, g_str_equal,
                                                &machine)))
    return;
  row->has_lane = TRUE;
  if (has_integer (self, self->tid) && row->cells[self->tid].number > 0)
    row->lane = weft_index_identify_thread (
        self->question->index, machine, row->cells[self->tid].number,
        row->range.begin != WEFT_TIME_NONE ? row->range.begin : whole.end);
  else if (has_integer (self, self->cpu))
    row->lane = (WeftLaneKey){ WEFT_LANE_CPU, machine, row->cells[self->cpu].number };
  else
    row->has_lane = FALSE;
}

static const char *
keep_blob (const Result *self, int column)
{
  g_autoptr (GString) text = g_string_new (NULL);
  const guint8 *bytes = sqlite3_column_blob (self->statement, column);

  weft_text_append_hex (text, bytes, sqlite3_column_bytes (self->statement, column));
  return weft_report_keep (self->report, text->str);
}

static void
add_row (const Result *self)
{
  WeftReportRow *row = weft_report_add_row (self->report, NULL);

  for (int i = 0; i < (int) self->report->n_columns; i++)
    {
      WeftReportCell *cell = &row->cells[i];
      int type = sqlite3_column_type (self->statement, i);

      if (type == SQLITE_INTEGER)
        *cell = (WeftReportCell){ .number = sqlite3_column_int64 (self->statement, i),
                                  .form = self->forms[i] };
      else if (type == SQLITE_FLOAT)
        *cell = (WeftReportCell){ .real = sqlite3_column_double (self->statement, i),
                                  .form = WEFT_CELL_REAL };
      else if (type == SQLITE_TEXT)
        cell->text = weft_report_keep (self->report,
                                       (const char *) sqlite3_column_text (self->statement, i));
      else if (type == SQLITE_BLOB)
        cell->text = keep_blob (self, i);
    }
  if (self->question->drain == NULL)
    place_row (self, row);
}

/* A count must not pass for whole where events are missing. */
static void
note_damage (const WeftSqlTables *tables, WeftReport *report)
{
  g_autoptr (GArray) found = weft_diagnostics_summarize (tables->diagnostics);

  for (guint i = 0; i < found->len; i++)
    {
      g_autofree char *text = weft_diagnostic_to_string (&g_array_index (found, WeftDiagnostic, i));

      weft_report_note (report, "%s", text);
    }
}

WeftReport *
weft_topic_query (const WeftQuestion *question, WeftProgress *progress, GError **error)
{
  g_return_val_if_fail (question != NULL && question->kind != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  g_autofree char *sql = weft_text_valid (question->kind, -1);
  g_auto (WeftSqlConnection) connection = { 0 };
  g_autoptr (sqlite3_stmt) statement = NULL;
  g_autofree WeftCellForm *forms = NULL;
  Result result;
  int status;

  if (!weft_sql_connection_open (&connection, question, progress, error)
      || (statement = prepare (&connection, sql, error)) == NULL)
    return NULL;
  forms = g_new (WeftCellForm, sqlite3_column_count (statement));
  result = (Result){ question, connection.tables->trace, statement, .forms = forms };
  status = sqlite3_step (statement);
  begin_result (&result, status == SQLITE_ROW);
  for (; status == SQLITE_ROW && weft_question_wants_row (question, result.report, progress);
       status = sqlite3_step (statement))
    add_row (&result);

  if (status != SQLITE_ROW && status != SQLITE_DONE)
    {
      weft_sql_connection_fail (
          &connection, status == SQLITE_ERROR ? WEFT_ERROR_USAGE : WEFT_ERROR_LIMIT, error);
      g_clear_pointer (&result.report, weft_report_unref);
      return NULL;
    }
  note_damage (connection.tables, result.report);
  if (status == SQLITE_DONE && result.report->n_drained + result.report->rows->len == 0)
    weft_report_note (result.report, "%s", _ ("The query gives no rows."));
  return result.report;
}
