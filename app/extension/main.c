/* The loadable extension for SQLite. `SELECT weft_open(PATH...)` gives a connection the tables of a
 * trace. */
#include <glib/gi18n-lib.h>

#include "core/formats/open/weft-open.h"
#include "core/rules/weft-rules.h"
#include "core/sql/weft-sql-table.h"

/* The first with sqlite3_vtab_in(). */
#define OLDEST_SQLITE 3038000

SQLITE_EXTENSION_INIT1

static WeftSqlTables *
open_tables (const char *const *paths, GError **error)
{
  g_autoptr (WeftTrace) trace = weft_trace_open (paths, NULL, NULL, error);
  g_autoptr (WeftRules) rules = NULL;
  g_autoptr (WeftIndex) index = NULL;
  g_autoptr (WeftQuestion) question = NULL;

  if (trace == NULL || !weft_rules_load (trace, NULL, &rules, error))
    return NULL;
  index = weft_index_new (trace, &(WeftIndexOptions){ .rules = rules });
  question = weft_question_new (index, NULL, NULL);
  return weft_sql_tables_new (question, NULL);
}

static void
open_trace (sqlite3_context *context, int argc, sqlite3_value **argv)
{
  WeftSqlTables **tables = sqlite3_user_data (context);
  g_autofree const char **paths = g_new0 (const char *, argc + 1);
  g_autoptr (GError) error = NULL;
  int status;

  for (int i = 0; i < argc; i++)
    paths[i] = (const char *) sqlite3_value_text (argv[i]);
  /* Statements that the host has prepared would go on reading the first. */
  if (*tables != NULL)
    sqlite3_result_error (context, _ ("This connection has a trace already; open another"), -1);
  else if (argc == 0 || g_strv_length ((char **) paths) < (guint) argc)
    sqlite3_result_error (context, _ ("weft_open() takes the paths of traces"), -1);
  else if ((*tables = open_tables (paths, &error)) == NULL)
    sqlite3_result_error (context, error->message, -1);
  else if ((status = weft_sql_tables_attach (*tables, sqlite3_context_db_handle (context)))
           != SQLITE_OK)
    sqlite3_result_error_code (context, status);
  else
    sqlite3_result_text (context, (*tables)->trace->title, -1, SQLITE_TRANSIENT);
}

static void
close_trace (void *data)
{
  g_autofree WeftSqlTables **tables = data;

  g_clear_pointer (tables, weft_sql_tables_free);
}

__attribute__ ((visibility ("default"))) int
sqlite3_extension_init (sqlite3 *db, char **message, const sqlite3_api_routines *api);

int
sqlite3_extension_init (sqlite3 *db, char **message, const sqlite3_api_routines *api)
{
  sqlite3_stmt *probe = NULL;
  int status;

  SQLITE_EXTENSION_INIT2 (api)
  if (sqlite3_libversion_number () < OLDEST_SQLITE)
    {
      *message = sqlite3_mprintf ("%s", _ ("Weft needs SQLite 3.38 or later"));
      return SQLITE_ERROR;
    }
  /* Loading it again must not take the trace from under its tables. */
  status = sqlite3_prepare_v2 (db, "SELECT weft_open()", -1, &probe, NULL);
  sqlite3_finalize (probe);
  if (status == SQLITE_OK)
    return SQLITE_OK;

  status =
      sqlite3_create_function_v2 (db, "weft_open", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY,
                                  g_new0 (WeftSqlTables *, 1), open_trace, NULL, NULL, close_trace);
  return status != SQLITE_OK ? status : weft_sql_add_percentile (db);
}
