/* SQLite reads the inner table of a join once for each outer row, and makes no index of a virtual
 * one. A lookup notices that, keeps the table's rows in memory, and sorts them by what is asked.
 * Private to the SQL tables. */
#pragma once

#include "core/sql/weft-sql-table.h"

typedef struct _WeftSqlLookup WeftSqlLookup;

/* For the requests of one place in a statement. */
WeftSqlLookup *weft_sql_lookup_new (void);
void weft_sql_lookup_free (WeftSqlLookup *self);

/* Sets the rows that may meet the request, which are valid until the next call. FALSE if the
 * request is better served by a scan, or with an error. */
gboolean weft_sql_lookup_find (WeftSqlLookup *self,
                               const WeftSqlRequest *request,
                               const WeftSqlRow *const **first,
                               const WeftSqlRow *const **end,
                               GError **error);
