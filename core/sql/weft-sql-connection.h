/* An empty database in memory, with a trace's tables. Private to the SQL. */
#pragma once

#include "core/base/weft-error.h"
#include "core/sql/weft-sql-table.h"

typedef struct
{
  sqlite3 *db;
  WeftSqlTables *tables;
} WeftSqlConnection;

/* `self` starts zeroed. A statement ends soon after `progress` is cancelled. */
gboolean weft_sql_connection_open (WeftSqlConnection *self,
                                   const WeftQuestion *question,
                                   WeftProgress *progress,
                                   GError **error);
void weft_sql_connection_clear (WeftSqlConnection *self);
/* Sets `error` to why the latest call failed, with `code` if SQLite is the cause. Gives FALSE. */
gboolean weft_sql_connection_fail (WeftSqlConnection *self, WeftError code, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (WeftSqlConnection, weft_sql_connection_clear)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (sqlite3_stmt, sqlite3_finalize)
