/* What a table provides, to be read through SQLite. Private to the SQL tables. */
#pragma once

#include "core/sql/weft-sql-row.h"
#include "core/sql/weft-sql-tables.h"

/* Declared types. SQLite takes these two for integers; they say how to show the 64 bits. */
#define WEFT_SQL_UNSIGNED "UNSIGNED INTEGER"
#define WEFT_SQL_HEX "HEX INTEGER"

typedef struct _WeftSqlTable WeftSqlTable;
typedef struct _WeftSqlFeed WeftSqlFeed;

typedef struct
{
  char *name;
  const char *type; /* "" if its values are of several */
  gboolean hidden;  /* from `SELECT *` */

  /* For tables of events. */
  int content;
  WeftFieldScope scope;
  const char *field;
  gboolean has_labels;
} WeftSqlColumn;

/* The error for comparing a column of labels with a number. */
void weft_sql_column_refuse_number (const WeftSqlColumn *self, GError **error);

/* What one scan is to give. */
typedef struct
{
  WeftSqlTable *table;
  GArray *conditions; /* WeftSqlCondition */
  guint64 used;       /* SQLite's mask of the columns; the others may be left NULL */
} WeftSqlRequest;

struct _WeftSqlTable
{
  WeftSqlTables *tables;
  char *name;
  GArray *columns; /* WeftSqlColumn; empty until it is described */
  double n_rows;   /* a guess, for the order of joins */

  gboolean (*describe) (WeftSqlTable *self, GError **error);
  /* Runs on a thread of its own, and hands its rows to weft_sql_feed_add(). */
  gboolean (*produce) (const WeftSqlRequest *request,
                       WeftSqlFeed *feed,
                       WeftProgress *progress,
                       GError **error);
  WeftTopic topic; /* of a report's table */
  char *event;     /* of an event type's */
};

struct _WeftSqlTables
{
  WeftQuestion *question; /* has the index and the scope */
  WeftTrace *trace;
  WeftProgress *progress;
  WeftDiagnostics *diagnostics; /* what decoding has met */
  GPtrArray *list;              /* WeftSqlTable */
  GHashTable *by_name;          /* in lower case, as SQL ignores it */
  GError *failure;              /* the cause, if a table made a statement fail */
};

/* Copies `model`, under another name if SQL has that one already. */
void weft_sql_tables_add (WeftSqlTables *self, const char *name, const WeftSqlTable *model);
void weft_sql_tables_add_reports (WeftSqlTables *self);
void weft_sql_tables_add_events (WeftSqlTables *self);

/* The column's place, or -1. */
int weft_sql_table_find_column (const WeftSqlTable *self, const char *name);
void weft_sql_table_add_column (WeftSqlTable *self, WeftSqlColumn column);
/* Such as `"cpu" INTEGER, "comm" TEXT`. */
char *weft_sql_table_declare_columns (const WeftSqlTable *self, gboolean with_hidden);

static inline WeftSqlColumn *
weft_sql_table_column (const WeftSqlTable *self, guint index)
{
  return &g_array_index (self->columns, WeftSqlColumn, index);
}

static inline gboolean
weft_sql_request_uses (const WeftSqlRequest *self, guint column)
{
  return (self->used >> MIN (column, 63) & 1) != 0;
}

/* Rows have only the columns that are used. This is the cell of one, and of the last the count. */
static inline guint
weft_sql_request_get_cell (const WeftSqlRequest *self, guint column)
{
  guint masked = MIN (column, 63);

  return __builtin_popcountll (self->used & ((G_GUINT64_CONSTANT (1) << masked) - 1))
         + (column - masked) * (self->used >> 63);
}

/* Registers a table with SQLite, and the function percentile(). They return its status. */
int weft_sql_add_module (sqlite3 *db, WeftSqlTable *table);
int weft_sql_add_percentile (sqlite3 *db);
