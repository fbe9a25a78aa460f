/* Scans push their rows, and SQLite pulls. A feed runs a table's scan on a thread of its own, a few
 * blocks ahead of the reader. Private to the SQL tables. */
#pragma once

#include "core/sql/weft-sql-table.h"

/* Refs the request's conditions. */
WeftSqlFeed *weft_sql_feed_new (const WeftSqlRequest *request);
/* Stops the scan, and waits for it. */
void weft_sql_feed_free (WeftSqlFeed *self);

/* The next row, valid until the next call. NULL at the end, or with an error. */
const WeftSqlRow *weft_sql_feed_next (WeftSqlFeed *self, GError **error);

/* For the scan, on one thread at a time. FALSE once no more rows are wanted. */
gboolean weft_sql_feed_add (WeftSqlFeed *self, const WeftSqlRow *row);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftSqlFeed, weft_sql_feed_free)
