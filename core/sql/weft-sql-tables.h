/* A trace as SQLite's virtual tables, which read it as they are asked. They are for one connection,
 * and so for one thread at a time; not for the main one, unless it says so. */
#pragma once

#include "core/analysis/report/weft-question.h"

struct sqlite3;
typedef struct _WeftSqlTables WeftSqlTables;

/* The tables have what is within the question's scope. `progress` may be NULL, and must outlive
 * them. Never waits. */
WeftSqlTables *weft_sql_tables_new (const WeftQuestion *question, WeftProgress *progress);
/* Only once the connection is closed, or is closing. */
void weft_sql_tables_free (WeftSqlTables *self);
/* Returns SQLite's status. */
int weft_sql_tables_attach (WeftSqlTables *self, struct sqlite3 *db);

/* A table's or a column's name as SQL needs it: in double quotes unless it is a plain word. */
char *weft_sql_quote_name (const char *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftSqlTables, weft_sql_tables_free)
