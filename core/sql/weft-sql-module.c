/* SQLite's side of a table: the methods of a virtual table that exists without being created. */
#include "core/sql/weft-sql-feed.h"
#include "core/sql/weft-sql-lookup.h"

#define MAX_CONDITIONS 32

typedef struct
{
  sqlite3_vtab parent;
  WeftSqlTable *table;
  int n_plans;
  guint n_cursors;
  /* By plan. They outlive a cursor, as a subquery opens a new one for each outer row. */
  GHashTable *lookups;
} Table;

typedef struct
{
  sqlite3_vtab_cursor parent;
  WeftSqlRequest request;
  const WeftSqlRow *row; /* NULL at the end */
  WeftSqlFeed *feed;     /* or NULL, if the rows are a lookup's */
  const WeftSqlRow *const *next;
  const WeftSqlRow *const *end;
} Cursor;

/* Takes `error`, which may be NULL. */
static int
conclude (const WeftSqlTable *table, GError *error, char **message)
{
  if (G_LIKELY (error == NULL))
    return SQLITE_OK;
  sqlite3_free (*message);
  *message = sqlite3_mprintf ("%s", error->message);
  g_clear_error (&table->tables->failure);
  table->tables->failure = error;
  return SQLITE_ERROR;
}

static int
connect_table (sqlite3 *db,
               void *data,
               int argc,
               const char *const *argv,
               sqlite3_vtab **result,
               char **message)
{
  WeftSqlTable *table = data;
  g_autofree char *columns = NULL;
  g_autofree char *declaration = NULL;
  GError *error = NULL;
  Table *self;

  if (table->columns->len == 0 && !table->describe (table, &error))
    return conclude (table, error, message);
  columns = weft_sql_table_declare_columns (table, TRUE);
  declaration = g_strdup_printf ("CREATE TABLE x (%s)", columns);
  if (sqlite3_declare_vtab (db, declaration) != SQLITE_OK)
    {
      *message = sqlite3_mprintf ("%s", sqlite3_errmsg (db));
      return SQLITE_ERROR;
    }
  self = g_new0 (Table, 1);
  self->table = table;
  self->lookups = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) weft_sql_lookup_free);
  *result = &self->parent;
  return SQLITE_OK;
}

static int
disconnect_table (sqlite3_vtab *self)
{
  g_hash_table_unref (((Table *) self)->lookups);
  g_free (self);
  return SQLITE_OK;
}

/* The share of the rows that a relation is taken to leave; 1 if a scan cannot use it. */
static double
guess_share (int relation)
{
  switch (relation)
    {
    case SQLITE_INDEX_CONSTRAINT_EQ:
      return 0.01;
    case SQLITE_INDEX_CONSTRAINT_GT:
    case SQLITE_INDEX_CONSTRAINT_GE:
    case SQLITE_INDEX_CONSTRAINT_LT:
    case SQLITE_INDEX_CONSTRAINT_LE:
      return 0.25;
    case SQLITE_INDEX_CONSTRAINT_LIKE:
    case SQLITE_INDEX_CONSTRAINT_GLOB:
      return 0.5;
    default:
      return 1;
    }
}

/* No label equals a number, so that these would silently hold for all rows or for none. The scan
 * checks the relations that it uses. */
static gboolean
compares_labels (const WeftSqlTable *table, sqlite3_index_info *info, int place, GError **error)
{
  const struct sqlite3_index_constraint *constraint = &info->aConstraint[place];
  const WeftSqlColumn *column =
      constraint->iColumn >= 0 ? weft_sql_table_column (table, constraint->iColumn) : NULL;
  sqlite3_value *value;

  if ((constraint->op != SQLITE_INDEX_CONSTRAINT_NE && constraint->op != SQLITE_INDEX_CONSTRAINT_IS
       && constraint->op != SQLITE_INDEX_CONSTRAINT_ISNOT)
      || column == NULL || !column->has_labels
      || sqlite3_vtab_rhs_value (info, place, &value) != SQLITE_OK
      || sqlite3_value_type (value) != SQLITE_INTEGER)
    return FALSE;
  weft_sql_column_refuse_number (column, error);
  return TRUE;
}

/* SQLite keeps a plan as text: here the columns that are used, and for each condition its column,
 * its relation, and whether it has a list. */
static int
plan (sqlite3_vtab *vtab, sqlite3_index_info *info)
{
  Table *self = (Table *) vtab;
  double n_rows = self->table->n_rows;
  GError *error = NULL;
  sqlite3_str *text;
  int count = 0;

  for (int i = 0; i < info->nConstraint; i++)
    if (compares_labels (self->table, info, i, &error))
      return conclude (self->table, error, &vtab->zErrMsg);

  text = sqlite3_str_new (NULL);
  sqlite3_str_appendf (text, "%llx", info->colUsed);
  for (int i = 0; i < MIN (info->nConstraint, MAX_CONDITIONS); i++)
    {
      const struct sqlite3_index_constraint *constraint = &info->aConstraint[i];

      if (!constraint->usable || constraint->iColumn < 0 || guess_share (constraint->op) == 1
          || sqlite3_stricmp (sqlite3_vtab_collation (info, i), "BINARY") != 0)
        continue;
      info->aConstraintUsage[i].argvIndex = ++count;
      sqlite3_str_appendf (text, " %d %d %d", constraint->iColumn, constraint->op,
                           sqlite3_vtab_in (info, i, TRUE));
      n_rows *= guess_share (constraint->op);
    }
  info->estimatedRows = (sqlite3_int64) n_rows + 1;
  /* Nearly any scan reads the whole trace, and the several scans for an OR would be out of order.
   */
  info->estimatedCost = 2 * self->table->n_rows + n_rows;
  info->idxNum = self->n_plans++;
  info->idxStr = sqlite3_str_finish (text);
  info->needToFreeIdxStr = TRUE;
  return info->idxStr != NULL ? SQLITE_OK : SQLITE_NOMEM;
}

static int
open_cursor (sqlite3_vtab *vtab, sqlite3_vtab_cursor **result)
{
  Cursor *self = g_new0 (Cursor, 1);

  self->request.table = ((Table *) vtab)->table;
  ((Table *) vtab)->n_cursors++;
  *result = &self->parent;
  return SQLITE_OK;
}

static void
end_scan (Cursor *self)
{
  g_clear_pointer (&self->feed, weft_sql_feed_free);
  g_clear_pointer (&self->request.conditions, g_array_unref);
  self->row = NULL;
}

static int
close_cursor (sqlite3_vtab_cursor *cursor)
{
  Table *table = (Table *) cursor->pVtab;

  end_scan ((Cursor *) cursor);
  g_free (cursor);
  if (--table->n_cursors == 0)
    g_hash_table_remove_all (table->lookups);
  return SQLITE_OK;
}

static int
step (sqlite3_vtab_cursor *cursor)
{
  Cursor *self = (Cursor *) cursor;
  GError *error = NULL;

  if (self->feed != NULL)
    self->row = weft_sql_feed_next (self->feed, &error);
  else
    self->row = self->next < self->end ? *self->next++ : NULL;
  return conclude (self->request.table, error, &cursor->pVtab->zErrMsg);
}

static int
begin_scan (sqlite3_vtab_cursor *cursor,
            int number,
            const char *text,
            int argc,
            sqlite3_value **argv)
{
  Cursor *self = (Cursor *) cursor;
  GHashTable *lookups = ((Table *) cursor->pVtab)->lookups;
  WeftSqlLookup *lookup = g_hash_table_lookup (lookups, GINT_TO_POINTER (number));
  GError *error = NULL;
  char *rest;

  end_scan (self);
  self->request.used = strtoull (text, &rest, 16);
  self->request.conditions = weft_sql_conditions_new ();
  for (int i = 0; i < argc; i++)
    {
      WeftSqlCondition condition;

      condition.column = strtoul (rest, &rest, 10);
      condition.relation = (int) strtol (rest, &rest, 10);
      weft_sql_condition_set_values (&condition, argv[i], strtol (rest, &rest, 10) != 0);
      g_array_append_val (self->request.conditions, condition);
      self->request.used |= G_GUINT64_CONSTANT (1) << MIN (condition.column, 63);
    }

  if (lookup == NULL)
    g_hash_table_insert (lookups, GINT_TO_POINTER (number), lookup = weft_sql_lookup_new ());
  if (!weft_sql_lookup_find (lookup, &self->request, &self->next, &self->end, &error))
    {
      if (error != NULL)
        return conclude (self->request.table, error, &cursor->pVtab->zErrMsg);
      self->feed = weft_sql_feed_new (&self->request);
    }
  return step (cursor);
}

static int
is_at_end (sqlite3_vtab_cursor *cursor)
{
  return ((Cursor *) cursor)->row == NULL;
}

static int
read_column (sqlite3_vtab_cursor *cursor, sqlite3_context *result, int column)
{
  const Cursor *self = (Cursor *) cursor;
  const WeftSqlCell *cell = &self->row->cells[weft_sql_request_get_cell (&self->request, column)];

  if (!weft_sql_request_uses (&self->request, column))
    return SQLITE_OK;
  if (cell->type == WEFT_SQL_INTEGER)
    sqlite3_result_int64 (result, cell->integer);
  else if (cell->type == WEFT_SQL_REAL)
    sqlite3_result_double (result, cell->real);
  else if (cell->type == WEFT_SQL_TEXT)
    sqlite3_result_text (result, weft_sql_cell_get_text (cell), -1, SQLITE_TRANSIENT);
  return SQLITE_OK;
}

static int
read_id (sqlite3_vtab_cursor *cursor, sqlite3_int64 *id)
{
  *id = ((Cursor *) cursor)->row->id;
  return SQLITE_OK;
}

int
weft_sql_add_module (sqlite3 *db, WeftSqlTable *table)
{
  static const sqlite3_module module = {
    .xConnect = connect_table,
    .xDisconnect = disconnect_table,
    .xBestIndex = plan,
    .xOpen = open_cursor,
    .xClose = close_cursor,
    .xFilter = begin_scan,
    .xNext = step,
    .xEof = is_at_end,
    .xColumn = read_column,
    .xRowid = read_id,
  };

  return sqlite3_create_module (db, table->name, &module, table);
}
