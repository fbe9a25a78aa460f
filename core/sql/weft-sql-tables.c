#include "core/sql/weft-sql-table.h"

#include <glib/gi18n-lib.h>

#include "core/base/weft-error.h"
#include "core/base/weft-text.h"

static void
clear_column (gpointer column)
{
  g_free (((WeftSqlColumn *) column)->name);
}

static void
free_table (gpointer data)
{
  WeftSqlTable *table = data;

  g_array_unref (table->columns);
  g_free (table->name);
  g_free (table->event);
  g_free (table);
}

void
weft_sql_tables_add (WeftSqlTables *self, const char *name, const WeftSqlTable *model)
{
  g_autofree char *valid = weft_text_valid (name, -1);
  g_autofree char *key = g_ascii_strdown (valid, -1);
  WeftSqlTable *table;

  if (g_hash_table_contains (self->by_name, key) || g_str_has_prefix (key, "sqlite_"))
    {
      g_autofree char *other = g_strconcat ("event_", valid, NULL);

      weft_sql_tables_add (self, other, model);
      return;
    }
  table = g_memdup2 (model, sizeof *model);
  table->tables = self;
  table->name = g_steal_pointer (&valid);
  table->event = g_strdup (model->event);
  table->columns = g_array_new (FALSE, FALSE, sizeof (WeftSqlColumn));
  g_array_set_clear_func (table->columns, clear_column);
  g_ptr_array_add (self->list, table);
  g_hash_table_insert (self->by_name, g_steal_pointer (&key), table);
}

WeftSqlTables *
weft_sql_tables_new (const WeftQuestion *question, WeftProgress *progress)
{
  g_return_val_if_fail (question != NULL, NULL);

  WeftSqlTables *self = g_new0 (WeftSqlTables, 1);

  self->question = weft_question_copy (question);
  self->trace = weft_index_dup_trace (question->index);
  self->progress = progress;
  self->diagnostics = weft_diagnostics_new ();
  self->list = g_ptr_array_new_with_free_func (free_table);
  self->by_name = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  weft_sql_tables_add_reports (self);
  weft_sql_tables_add_events (self);
  return self;
}

void
weft_sql_tables_free (WeftSqlTables *self)
{
  g_clear_error (&self->failure);
  weft_diagnostics_unref (self->diagnostics);
  g_hash_table_unref (self->by_name);
  g_ptr_array_unref (self->list);
  weft_trace_unref (self->trace);
  weft_question_free (self->question);
  g_free (self);
}

int
weft_sql_tables_attach (WeftSqlTables *self, sqlite3 *db)
{
  g_return_val_if_fail (self != NULL, SQLITE_MISUSE);
  g_return_val_if_fail (db != NULL, SQLITE_MISUSE);

  int status = SQLITE_OK;

  for (guint i = 0; i < self->list->len && status == SQLITE_OK; i++)
    status = weft_sql_add_module (db, g_ptr_array_index (self->list, i));
  return status;
}

int
weft_sql_table_find_column (const WeftSqlTable *self, const char *name)
{
  for (guint i = 0; i < self->columns->len; i++)
    if (g_ascii_strcasecmp (weft_sql_table_column (self, i)->name, name) == 0)
      return (int) i;
  return -1;
}

void
weft_sql_table_add_column (WeftSqlTable *self, WeftSqlColumn column)
{
  column.name = weft_text_valid (column.name, -1);
  g_array_append_val (self->columns, column);
}

char *
weft_sql_table_declare_columns (const WeftSqlTable *self, gboolean with_hidden)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < self->columns->len; i++)
    {
      const WeftSqlColumn *column = weft_sql_table_column (self, i);
      g_autofree char *name = weft_sql_quote_name (column->name);

      if (with_hidden || !column->hidden)
        g_string_append_printf (text, "%s%s %s%s", i > 0 ? ", " : "", name, column->type,
                                column->hidden ? " HIDDEN" : "");
    }
  return g_string_free (text, FALSE);
}

char *
weft_sql_quote_name (const char *name)
{
  g_return_val_if_fail (name != NULL, NULL);

  gsize length = strspn (name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
  GString *text = g_string_new (name);

  if (length == 0 || name[length] != '\0' || g_ascii_isdigit (*name)
      || sqlite3_keyword_check (name, (int) length))
    {
      g_string_replace (text, "\"", "\"\"", 0);
      g_string_append_c (g_string_prepend_c (text, '"'), '"');
    }
  return g_string_free (text, FALSE);
}

void
weft_sql_column_refuse_number (const WeftSqlColumn *self, GError **error)
{
  g_autofree char *name = weft_text_line (self->field, -1);

  g_set_error (error, WEFT_ERROR, WEFT_ERROR_USAGE,
               _ ("“%s” has labels; its number is in the column “%s_value”"), name, name);
}
