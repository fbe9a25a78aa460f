#include "core/sql/weft-sql.h"

#include <glib/gi18n-lib.h>

#include "core/sql/weft-sql-connection.h"

gboolean
weft_sql_is_database_path (const char *path)
{
  const char *dot = path != NULL ? strrchr (path, '.') : NULL;
  g_autofree char *extension = g_ascii_strdown (dot != NULL ? dot : "", -1);

  return g_str_equal (extension, ".sqlite") || g_str_equal (extension, ".sqlite3");
}

/* `format` is for sqlite3_mprintf(). */
static gboolean
execute (sqlite3 *db, const char *format, ...)
{
  va_list arguments;
  char *sql;
  int status;

  va_start (arguments, format);
  sql = sqlite3_vmprintf (format, arguments);
  va_end (arguments);
  status = sqlite3_exec (db, sql, NULL, NULL, NULL);
  sqlite3_free (sql);
  return status == SQLITE_OK;
}

static gboolean
copy_table (sqlite3 *db, const WeftSqlTable *table, gint64 limit)
{
  g_autofree char *columns = NULL;

  /* This has the table described. */
  if (!execute (db, "SELECT 1 FROM main.\"%w\" LIMIT 0", table->name))
    return FALSE;
  columns = weft_sql_table_declare_columns (table, FALSE);
  return execute (db, "CREATE TABLE file.\"%w\" (%s)", table->name, columns)
         && execute (db, "INSERT INTO file.\"%w\" SELECT * FROM main.\"%w\" LIMIT %lld",
                     table->name, table->name, (sqlite3_int64) limit);
}

static int
keep_count (void *counts, int n_columns, char **values, char **names)
{
  gint64 count = g_ascii_strtoll (values[1], NULL, 10);

  g_hash_table_insert (counts, g_strdup (values[0]), g_memdup2 (&count, sizeof count));
  return SQLITE_OK;
}

/* An event type is written if `events` has any of it, and with as many rows. */
static gboolean
copy_tables (const WeftSqlConnection *connection, gint64 limit, guint64 *n_events)
{
  g_autoptr (GHashTable) counts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  const GPtrArray *list = connection->tables->list;

  for (guint i = 0; i < list->len; i++)
    if (((WeftSqlTable *) list->pdata[i])->event == NULL
        && !copy_table (connection->db, list->pdata[i], limit))
      return FALSE;
  if (sqlite3_exec (connection->db, "SELECT event, count(*) FROM file.events GROUP BY event",
                    keep_count, counts, NULL)
      != SQLITE_OK)
    return FALSE;

  for (guint i = 0; i < list->len; i++)
    {
      const WeftSqlTable *table = list->pdata[i];
      g_autofree char *event = table->event != NULL ? weft_text_valid (table->event, -1) : NULL;
      const gint64 *count = event != NULL ? g_hash_table_lookup (counts, event) : NULL;

      if (count != NULL && !copy_table (connection->db, table, *count))
        return FALSE;
      if (count != NULL && n_events != NULL)
        *n_events += *count;
    }
  return TRUE;
}

gboolean
weft_sql_export (const WeftQuestion *question,
                 WeftOutput *output,
                 guint64 *n_events,
                 WeftProgress *progress,
                 GError **error)
{
  g_return_val_if_fail (question != NULL, FALSE);
  g_return_val_if_fail (output != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  const char *draft = weft_output_name_draft (output);
  /* SQLite would take a relative path that starts with "file:" for a URI. */
  g_autofree char *path =
      draft != NULL ? g_strconcat (g_path_is_absolute (draft) ? "" : "./", draft, NULL) : NULL;
  g_auto (WeftSqlConnection) connection = { 0 };

  if (path == NULL)
    {
      g_set_error_literal (error, WEFT_ERROR, WEFT_ERROR_USAGE,
                           _ ("A database can only be written to an ordinary file"));
      return FALSE;
    }
  if (n_events != NULL)
    *n_events = 0;
  if (!weft_sql_connection_open (&connection, question, progress, error))
    return FALSE;
  /* The output is thrown away on failure, and so needs no journal. */
  if (execute (connection.db,
               "ATTACH %Q AS file; PRAGMA file.journal_mode = OFF; PRAGMA file.synchronous = OFF;"
               "BEGIN",
               path)
      && copy_tables (&connection, (gint64) MIN (question->limit, G_MAXINT64), n_events)
      && execute (connection.db, "COMMIT"))
    return TRUE;
  weft_sql_connection_fail (&connection, WEFT_ERROR_WRITE, error);
  g_prefix_error (error, "%s: ", _ ("Cannot write the database"));
  return FALSE;
}
