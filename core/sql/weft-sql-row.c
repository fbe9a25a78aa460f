#include "core/sql/weft-sql-row.h"

/* SQLite tests a longer list faster. */
#define MAX_LISTED 64

void
weft_sql_row_begin (GString *row, guint n_cells)
{
  gsize size = sizeof (WeftSqlRow) + n_cells * sizeof (WeftSqlCell);

  row->len = 0;
  memset (weft_text_extend (row, size), 0, size);
  ((WeftSqlRow *) row->str)->n_cells = n_cells;
}

WeftSqlRow *
weft_sql_row_end (GString *row)
{
  gsize padding = -row->len % 8;

  memset (weft_text_extend (row, padding), 0, padding);
  ((WeftSqlRow *) row->str)->size = row->len;
  return (WeftSqlRow *) row->str;
}

void
weft_sql_row_take_text (GString *row, guint cell, gsize start)
{
  WeftSqlCell *at;

  weft_text_put (row, "", 1);
  at = weft_sql_row_cell (row, cell);
  *at = (WeftSqlCell){ WEFT_SQL_TEXT, row->str + start - (char *) at };
}

void
weft_sql_row_set_text (GString *row, guint cell, const char *text, gssize length)
{
  gsize start = row->len;

  if (text == NULL)
    return;
  weft_text_append (row, text, length, WEFT_ESCAPE_NONE);
  weft_sql_row_take_text (row, cell, start);
}

int
weft_sql_cell_compare (const WeftSqlCell *a, const WeftSqlCell *b)
{
  if (a->type != b->type)
    return (int) a->type - (int) b->type;
  if (a->type == WEFT_SQL_TEXT)
    return strcmp (weft_sql_cell_get_text (a), weft_sql_cell_get_text (b));
  return (a->integer > b->integer) - (a->integer < b->integer);
}

static gboolean
is_pattern (int relation)
{
  return relation == SQLITE_INDEX_CONSTRAINT_LIKE || relation == SQLITE_INDEX_CONSTRAINT_GLOB;
}

/* FALSE for a value that only SQLite can judge, by its rules of conversion. */
static gboolean
set_value (WeftSqlCondition *self, guint cell, sqlite3_value *value)
{
  int type = sqlite3_value_type (value);

  if (type == SQLITE_INTEGER && !is_pattern (self->relation))
    weft_sql_row_set_integer (self->values, cell, sqlite3_value_int64 (value));
  else if (type == SQLITE_TEXT
           && (self->relation == SQLITE_INDEX_CONSTRAINT_EQ || is_pattern (self->relation)))
    weft_sql_row_set_text (self->values, cell, (const char *) sqlite3_value_text (value), -1);
  else
    return type == SQLITE_NULL;
  return TRUE;
}

static gboolean
set_list (WeftSqlCondition *self, sqlite3_value *list)
{
  sqlite3_value *value;
  guint count = 0;
  int status;

  weft_sql_row_begin (self->values, MAX_LISTED);
  for (status = sqlite3_vtab_in_first (list, &value); status == SQLITE_OK;
       status = sqlite3_vtab_in_next (list, &value))
    if (count == MAX_LISTED || !set_value (self, count++, value))
      return FALSE;
  ((WeftSqlRow *) self->values->str)->n_cells = MAX (count, 1);
  return status == SQLITE_DONE;
}

void
weft_sql_condition_set_values (WeftSqlCondition *self, sqlite3_value *value, gboolean is_list)
{
  self->values = g_string_new (NULL);
  weft_sql_row_begin (self->values, 1);
  if (!(is_list ? set_list (self, value) : set_value (self, 0, value)))
    weft_sql_row_begin (self->values, 0);
}

static gboolean
holds (const WeftSqlCell *cell, int relation, const WeftSqlCell *value)
{
  if (cell->type == WEFT_SQL_NULL || value->type == WEFT_SQL_NULL)
    return FALSE;
  if (cell->type != value->type)
    return TRUE;
  switch (relation)
    {
    case SQLITE_INDEX_CONSTRAINT_LIKE:
      return sqlite3_strlike (weft_sql_cell_get_text (value), weft_sql_cell_get_text (cell), 0)
             == 0;
    case SQLITE_INDEX_CONSTRAINT_GLOB:
      return sqlite3_strglob (weft_sql_cell_get_text (value), weft_sql_cell_get_text (cell)) == 0;
    case SQLITE_INDEX_CONSTRAINT_GT:
      return cell->integer > value->integer;
    case SQLITE_INDEX_CONSTRAINT_GE:
      return cell->integer >= value->integer;
    case SQLITE_INDEX_CONSTRAINT_LT:
      return cell->integer < value->integer;
    case SQLITE_INDEX_CONSTRAINT_LE:
      return cell->integer <= value->integer;
    default:
      return weft_sql_cell_compare (cell, value) == 0;
    }
}

gboolean
weft_sql_condition_admits (const WeftSqlCondition *self, const WeftSqlCell *cell)
{
  const WeftSqlRow *values = weft_sql_condition_get_values (self);

  for (guint i = 0; i < values->n_cells; i++)
    if (holds (cell, self->relation, &values->cells[i]))
      return TRUE;
  return values->n_cells == 0;
}

static void
clear_condition (gpointer condition)
{
  g_string_free (((WeftSqlCondition *) condition)->values, TRUE);
}

GArray *
weft_sql_conditions_new (void)
{
  GArray *self = g_array_new (FALSE, FALSE, sizeof (WeftSqlCondition));

  g_array_set_clear_func (self, clear_condition);
  return self;
}

static gboolean
all_admit (const GArray *self, guint column, const WeftSqlCell *cell)
{
  for (guint i = 0; i < self->len; i++)
    {
      const WeftSqlCondition *condition = &g_array_index (self, WeftSqlCondition, i);

      if (condition->column == column && !weft_sql_condition_admits (condition, cell))
        return FALSE;
    }
  return TRUE;
}

gboolean
weft_sql_conditions_admit_text (const GArray *self, guint column, const char *text)
{
  g_autoptr (GString) row = g_string_new (NULL);

  weft_sql_row_begin (row, 1);
  weft_sql_row_set_text (row, 0, text, -1);
  return all_admit (self, column, weft_sql_row_cell (row, 0));
}

gboolean
weft_sql_conditions_admit_integer (const GArray *self, guint column, gint64 value)
{
  return all_admit (self, column, &(WeftSqlCell){ WEFT_SQL_INTEGER, .integer = value });
}

WeftRange
weft_sql_conditions_get_bounds (const GArray *self, guint column)
{
  WeftRange bounds = WEFT_RANGE_ALL;

  for (guint i = 0; i < self->len; i++)
    {
      const WeftSqlCondition *condition = &g_array_index (self, WeftSqlCondition, i);
      const WeftSqlRow *values = weft_sql_condition_get_values (condition);
      int relation = condition->relation;

      if (condition->column != column || values->n_cells != 1
          || values->cells[0].type != WEFT_SQL_INTEGER)
        continue;
      if (relation != SQLITE_INDEX_CONSTRAINT_LT && relation != SQLITE_INDEX_CONSTRAINT_LE)
        bounds.begin = MAX (bounds.begin, weft_time_clamp (values->cells[0].integer));
      if (relation != SQLITE_INDEX_CONSTRAINT_GT && relation != SQLITE_INDEX_CONSTRAINT_GE)
        bounds.end = MIN (bounds.end, weft_time_clamp (values->cells[0].integer));
    }
  return bounds;
}
