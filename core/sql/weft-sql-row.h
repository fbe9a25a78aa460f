/* A row of SQL values in one piece of memory, which may be copied from thread to thread; and the
 * conditions that rows are held to. Private to the SQL tables. */
#pragma once

/* The loadable extension calls the SQLite of its host, through a table of functions. */
#ifdef WEFT_SQL_EXTENSION
#include <sqlite3ext.h>
SQLITE_EXTENSION_INIT3
#else
#include <sqlite3.h>
#endif

#include "core/base/weft-text.h"
#include "core/base/weft-time.h"

typedef enum
{
  WEFT_SQL_NULL,
  WEFT_SQL_INTEGER,
  WEFT_SQL_REAL,
  WEFT_SQL_TEXT,
} WeftSqlType;

typedef struct
{
  WeftSqlType type;
  guint32 text_offset; /* bytes from this cell */
  union
  {
    gint64 integer;
    double real;
  };
} WeftSqlCell;

typedef struct
{
  gint64 id;    /* the same in every scan: SQLite joins the scans for an OR by it */
  guint32 size; /* a multiple of 8, texts included */
  guint32 n_cells;
  WeftSqlCell cells[];
} WeftSqlRow;

/* A row is built in a string. Its cells start out as NULL. */
void weft_sql_row_begin (GString *row, guint n_cells);
WeftSqlRow *weft_sql_row_end (GString *row);

static inline WeftSqlCell *
weft_sql_row_cell (GString *row, guint cell)
{
  return &((WeftSqlRow *) row->str)->cells[cell];
}

static inline void
weft_sql_row_set_integer (GString *row, guint cell, gint64 value)
{
  *weft_sql_row_cell (row, cell) = (WeftSqlCell){ WEFT_SQL_INTEGER, .integer = value };
}

static inline void
weft_sql_row_set_real (GString *row, guint cell, double value)
{
  *weft_sql_row_cell (row, cell) = (WeftSqlCell){ WEFT_SQL_REAL, .real = value };
}

/* Makes a cell of the valid UTF-8 that was appended to `row` from `start` on. */
void weft_sql_row_take_text (GString *row, guint cell, gsize start);
/* Untrusted bytes; NULL leaves the cell as it is. */
void weft_sql_row_set_text (GString *row, guint cell, const char *text, gssize length);

static inline const char *
weft_sql_cell_get_text (const WeftSqlCell *self)
{
  return (const char *) self + self->text_offset;
}

/* By type first. */
int weft_sql_cell_compare (const WeftSqlCell *a, const WeftSqlCell *b);

/* The column stands in `relation`, a SQLITE_INDEX_CONSTRAINT, to any of the values. SQLite tests
 * each row again, so that a condition need only turn away what is sure to fail. */
typedef struct
{
  guint column;
  int relation;
  GString *values; /* a row; without cells if it turns nothing away */
} WeftSqlCondition;

/* `value` is an argument of xFilter. */
void weft_sql_condition_set_values (WeftSqlCondition *self, sqlite3_value *value, gboolean is_list);
gboolean weft_sql_condition_admits (const WeftSqlCondition *self, const WeftSqlCell *cell);

static inline const WeftSqlRow *
weft_sql_condition_get_values (const WeftSqlCondition *self)
{
  return (const WeftSqlRow *) self->values->str;
}

/* These take an array of WeftSqlCondition. */
GArray *weft_sql_conditions_new (void);
gboolean weft_sql_conditions_admit_text (const GArray *self, guint column, const char *text);
gboolean weft_sql_conditions_admit_integer (const GArray *self, guint column, gint64 value);
/* No integer outside these is admitted, as far as it is a time. */
WeftRange weft_sql_conditions_get_bounds (const GArray *self, guint column);
