/* percentile(x, p): the least value that p percent of the values do not exceed. */
#include <glib/gi18n-lib.h>
#include <math.h>

#include "core/sql/weft-sql-table.h"

typedef union
{
  gint64 integer;
  double real;
} Number;

typedef struct
{
  GArray *numbers;
  gboolean are_real; /* integers stay exact until a real comes */
  double percent;
} Group;

static gboolean
is_number (sqlite3_value *value)
{
  int type = sqlite3_value_numeric_type (value);

  return type == SQLITE_INTEGER || type == SQLITE_FLOAT;
}

static void
make_real (Group *group)
{
  Number *numbers = (Number *) group->numbers->data;

  for (guint i = 0; i < group->numbers->len; i++)
    numbers[i].real = (double) numbers[i].integer;
  group->are_real = TRUE;
}

static void
add_value (sqlite3_context *context, int argc, sqlite3_value **argv)
{
  Group *group = sqlite3_aggregate_context (context, sizeof *group);
  double percent = is_number (argv[1]) ? sqlite3_value_double (argv[1]) : -1;
  Number number;

  if (group == NULL)
    sqlite3_result_error_nomem (context);
  else if (percent < 0 || percent > 100 || (group->numbers != NULL && percent != group->percent))
    sqlite3_result_error (context, _ ("percentile(x, p) takes one p, from 0 to 100"), -1);
  else if (is_number (argv[0]))
    {
      if (group->numbers == NULL)
        *group = (Group){ g_array_new (FALSE, FALSE, sizeof number), FALSE, percent };
      if (!group->are_real && sqlite3_value_type (argv[0]) == SQLITE_FLOAT)
        make_real (group);
      if (group->are_real)
        number.real = sqlite3_value_double (argv[0]);
      else
        number.integer = sqlite3_value_int64 (argv[0]);
      g_array_append_val (group->numbers, number);
    }
  else if (sqlite3_value_type (argv[0]) != SQLITE_NULL)
    sqlite3_result_error (context, _ ("percentile(x, p) takes numbers, and was given text"), -1);
}

static int
compare_numbers (gconstpointer first, gconstpointer second, gpointer group)
{
  const Number *a = first, *b = second;

  if (((const Group *) group)->are_real)
    return (a->real > b->real) - (a->real < b->real);
  return (a->integer > b->integer) - (a->integer < b->integer);
}

static void
finish (sqlite3_context *context)
{
  Group *group = sqlite3_aggregate_context (context, 0);
  g_autoptr (GArray) numbers = group != NULL ? group->numbers : NULL;
  guint64 rank;
  Number found;

  if (numbers == NULL)
    return;
  /* In integers, since 99.9 percent of 1000 is a little more than 999 to a double. */
  rank = ((guint64) llround (group->percent * 1e7) * numbers->len + 999999999) / 1000000000;
  g_array_sort_with_data (numbers, compare_numbers, group);
  found = g_array_index (numbers, Number, MAX (rank, 1) - 1);
  if (group->are_real)
    sqlite3_result_double (context, found.real);
  else
    sqlite3_result_int64 (context, found.integer);
}

int
weft_sql_add_percentile (sqlite3 *db)
{
  return sqlite3_create_function (db, "percentile", 2, SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL,
                                  NULL, add_value, finish);
}
