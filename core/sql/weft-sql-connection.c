#include "core/sql/weft-sql-connection.h"

#define STEPS_PER_CHECK 10000

static int
is_cancelled (void *progress)
{
  return weft_progress_is_cancelled (progress);
}

gboolean
weft_sql_connection_open (WeftSqlConnection *self,
                          const WeftQuestion *question,
                          WeftProgress *progress,
                          GError **error)
{
  self->tables = weft_sql_tables_new (question, progress);
  if (sqlite3_open_v2 (":memory:", &self->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL)
          != SQLITE_OK
      || weft_sql_add_percentile (self->db) != SQLITE_OK
      || weft_sql_tables_attach (self->tables, self->db) != SQLITE_OK)
    return weft_sql_connection_fail (self, WEFT_ERROR_LIMIT, error);

  /* Otherwise a misspelt name in double quotes would be taken for text. */
  sqlite3_db_config (self->db, SQLITE_DBCONFIG_DQS_DML, FALSE, NULL);
  sqlite3_db_config (self->db, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, FALSE, NULL);
  sqlite3_progress_handler (self->db, STEPS_PER_CHECK, is_cancelled, progress);
  return TRUE;
}

void
weft_sql_connection_clear (WeftSqlConnection *self)
{
  g_clear_pointer (&self->db, sqlite3_close);
  g_clear_pointer (&self->tables, weft_sql_tables_free);
}

gboolean
weft_sql_connection_fail (WeftSqlConnection *self, WeftError code, GError **error)
{
  g_autofree char *message = weft_text_line (sqlite3_errmsg (self->db), -1);

  if (!weft_progress_check (self->tables->progress, error))
    return FALSE;
  if (self->tables->failure != NULL)
    g_propagate_error (error, g_steal_pointer (&self->tables->failure));
  else
    g_set_error_literal (error, WEFT_ERROR, code, message);
  return FALSE;
}
