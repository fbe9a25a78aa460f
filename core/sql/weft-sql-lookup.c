#include "core/sql/weft-sql-lookup.h"

#include "core/base/weft-limits.h"
#include "core/sql/weft-sql-feed.h"

#define SCANS_BEFORE_KEEPING 3
#define MAX_KEPT_BYTES (256 * WEFT_MIB)
#define N_KEYS 2

typedef struct
{
  int column; /* or -1 */
  guint cell;
  guint types; /* a bit for each WeftSqlType that the rows have there */
} Key;

struct _WeftSqlLookup
{
  GArray *first;   /* the conditions of the first request */
  guint64 varying; /* a bit for each that has had other values since */
  guint n_scans;
  gboolean is_too_large;

  /* All rows that meet the conditions that do not vary. */
  GString *bytes;
  GPtrArray *rows;
  Key keys[N_KEYS]; /* a column that is to equal something, and one that is to be within bounds */
};

WeftSqlLookup *
weft_sql_lookup_new (void)
{
  return g_new0 (WeftSqlLookup, 1);
}

static void
forget_rows (WeftSqlLookup *self)
{
  if (self->bytes != NULL)
    g_string_free (g_steal_pointer (&self->bytes), TRUE);
  g_clear_pointer (&self->rows, g_ptr_array_unref);
}

void
weft_sql_lookup_free (WeftSqlLookup *self)
{
  forget_rows (self);
  g_clear_pointer (&self->first, g_array_unref);
  g_free (self);
}

static int
compare_rows (gconstpointer a, gconstpointer b, gpointer data)
{
  const WeftSqlRow *x = *(const WeftSqlRow *const *) a, *y = *(const WeftSqlRow *const *) b;
  const Key *keys = data;
  int order = 0;

  for (guint i = 0; i < N_KEYS && order == 0; i++)
    if (keys[i].column >= 0)
      order = weft_sql_cell_compare (&x->cells[keys[i].cell], &y->cells[keys[i].cell]);
  return order;
}

static void
sort_rows (WeftSqlLookup *self)
{
  self->rows = g_ptr_array_sized_new (1);
  for (gsize at = 0; at < self->bytes->len;)
    {
      WeftSqlRow *row = (WeftSqlRow *) (self->bytes->str + at);

      for (guint i = 0; i < N_KEYS; i++)
        if (self->keys[i].column >= 0)
          self->keys[i].types |= 1 << row->cells[self->keys[i].cell].type;
      g_ptr_array_add (self->rows, row);
      at += row->size;
    }
  g_ptr_array_sort_with_data (self->rows, compare_rows, self->keys);
}

static void
keep_rows (WeftSqlLookup *self, const WeftSqlRequest *request, GError **error)
{
  g_autoptr (GArray) steady = g_array_new (FALSE, FALSE, sizeof (WeftSqlCondition));
  g_autoptr (WeftSqlFeed) feed = NULL;
  const WeftSqlRow *row;

  self->keys[0] = self->keys[1] = (Key){ -1 };
  for (guint i = 0; i < request->conditions->len; i++)
    {
      const WeftSqlCondition *condition = &g_array_index (request->conditions, WeftSqlCondition, i);
      Key *key = &self->keys[condition->relation != SQLITE_INDEX_CONSTRAINT_EQ];

      if (!(self->varying >> i & 1))
        g_array_append_vals (steady, condition, 1);
      else if (key->column < 0)
        *key = (Key){ (int) condition->column,
                      weft_sql_request_get_cell (request, condition->column) };
    }

  self->bytes = g_string_new (NULL);
  feed = weft_sql_feed_new (&(WeftSqlRequest){ request->table, steady, request->used });
  while (!self->is_too_large && (row = weft_sql_feed_next (feed, error)) != NULL)
    if (!(self->is_too_large = self->bytes->len + row->size >= MAX_KEPT_BYTES))
      weft_text_put (self->bytes, (const char *) row, row->size);

  if (self->is_too_large || *error != NULL)
    forget_rows (self);
  else
    sort_rows (self);
}

/* The first of the rows whose cell is above `value`, or with `or_equal` not below it. */
static const WeftSqlRow *const *
bisect (const WeftSqlRow *const *first,
        const WeftSqlRow *const *end,
        guint cell,
        const WeftSqlCell *value,
        gboolean or_equal)
{
  while (first < end)
    {
      const WeftSqlRow *const *middle = first + (end - first) / 2;

      if (weft_sql_cell_compare (&(*middle)->cells[cell], value) >= !or_equal)
        end = middle;
      else
        first = middle + 1;
    }
  return first;
}

/* Returns whether the rows that are left have one value there, and so are in order of the next
 * key. */
static gboolean
narrow (const Key *key,
        const GArray *conditions,
        const WeftSqlRow *const **first,
        const WeftSqlRow *const **end)
{
  gboolean is_one_value = key->column < 0;

  for (guint i = 0; i < conditions->len; i++)
    {
      const WeftSqlCondition *condition = &g_array_index (conditions, WeftSqlCondition, i);
      const WeftSqlRow *values = weft_sql_condition_get_values (condition);
      const WeftSqlCell *value = values->cells;
      int relation = condition->relation;

      if ((int) condition->column != key->column || values->n_cells != 1
          || relation == SQLITE_INDEX_CONSTRAINT_LIKE || relation == SQLITE_INDEX_CONSTRAINT_GLOB)
        continue;
      if (value->type == WEFT_SQL_NULL)
        *end = *first;
      /* Values of different types may still be equal to SQLite. */
      if ((key->types & ~(1 << WEFT_SQL_NULL | 1 << value->type)) != 0)
        continue;
      if (relation != SQLITE_INDEX_CONSTRAINT_LT && relation != SQLITE_INDEX_CONSTRAINT_LE)
        *first = bisect (*first, *end, key->cell, value, TRUE);
      if (relation != SQLITE_INDEX_CONSTRAINT_GT && relation != SQLITE_INDEX_CONSTRAINT_GE)
        *end = bisect (*first, *end, key->cell, value, FALSE);
      is_one_value |= relation == SQLITE_INDEX_CONSTRAINT_EQ;
    }
  return is_one_value;
}

gboolean
weft_sql_lookup_find (WeftSqlLookup *self,
                      const WeftSqlRequest *request,
                      const WeftSqlRow *const **first,
                      const WeftSqlRow *const **end,
                      GError **error)
{
  if (self->first == NULL)
    self->first = g_array_ref (request->conditions);
  for (guint i = 0; i < self->first->len; i++)
    if (!(self->varying >> i & 1)
        && !g_string_equal (g_array_index (self->first, WeftSqlCondition, i).values,
                            g_array_index (request->conditions, WeftSqlCondition, i).values))
      {
        self->varying |= G_GUINT64_CONSTANT (1) << i;
        forget_rows (self);
      }

  if (self->rows == NULL && !self->is_too_large && self->n_scans++ >= SCANS_BEFORE_KEEPING)
    keep_rows (self, request, error);
  if (self->rows == NULL)
    return FALSE;

  *first = (const WeftSqlRow *const *) self->rows->pdata;
  *end = *first + self->rows->len;
  if (narrow (&self->keys[0], request->conditions, first, end))
    narrow (&self->keys[1], request->conditions, first, end);
  return TRUE;
}
