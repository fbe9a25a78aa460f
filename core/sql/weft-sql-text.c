#include "core/sql/weft-sql-text.h"

#include "core/sql/weft-event-tables.h"

#define WORD_BYTES G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_:"

static const char *const words[] = { "select",   "from",     "where",       "group by",
                                     "order by", "limit",    "distinct",    "join",
                                     "having",   "count(*)", "percentile(", NULL };

/* The tables of reports would have to be built to tell theirs. */
static const char *const report_columns[] = {
  "start_ns", "end_ns", "tid",  "pid",        "cpu",         "name",       "state",    "detail",
  "depth",    "kind",   "note", "running_ns", "runnable_ns", "blocked_ns", "switches", NULL,
};

typedef struct
{
  guint start, end; /* of the word, in characters */
  char *typed;      /* up to the cursor, in lower case and without quote */
  GArray *found[2]; /* those that start with it, and those that only hold it */
  GHashTable *seen;
} Place;

static WeftSqlTables *
new_tables (WeftIndex *index)
{
  g_autoptr (WeftQuestion) question = weft_question_new (index, NULL, NULL);

  return weft_sql_tables_new (question, NULL);
}

static void
offer (Place *place, WeftCompletionKind kind, const char *name)
{
  g_autofree char *lower = g_ascii_strdown (name, -1);
  const char *found = strstr (lower, place->typed);
  WeftCompletion completion = { kind, .start = place->start, .end = place->end };

  if (found == NULL || !g_hash_table_add (place->seen, (char *) name))
    return;
  completion.label = weft_text_line (name, -1);
  completion.text = kind == WEFT_COMPLETION_BUILTIN ? g_strdup (name) : weft_sql_quote_name (name);
  g_array_append_val (place->found[found != lower], completion);
}

static void
offer_columns (Place *place, WeftSqlTable *table)
{
  if (table->topic == NULL)
    table->describe (table, NULL);
  for (guint i = 0; i < table->columns->len; i++)
    offer (place, WEFT_COMPLETION_FIELD, weft_sql_table_column (table, i)->name);
  for (guint i = 0; table->topic != NULL && report_columns[i] != NULL; i++)
    offer (place, WEFT_COMPLETION_FIELD, report_columns[i]);
}

static gboolean
is_word_byte (char c)
{
  return c != '\0' && ((c & 0x80) != 0 || strchr (WORD_BYTES, c) != NULL);
}

static gboolean
mentions (const char *text, const char *name)
{
  for (const char *p = text; *name != '\0' && (p = strcasestr (p, name)) != NULL; p++)
    if ((p == text || !is_word_byte (p[-1])) && !is_word_byte (p[strlen (name)]))
      return TRUE;
  return FALSE;
}

/* Returns whether a table is due there. */
static gboolean
locate (Place *place, const char *text, const char *cursor)
{
  const char *start = cursor, *end = cursor;

  while (start > text && is_word_byte (start[-1]))
    start--;
  while (is_word_byte (*end))
    end++;
  place->typed = g_ascii_strdown (start, cursor - start);
  if (start > text && start[-1] == '"' && start < end)
    start--, end += *end == '"';
  place->start = g_utf8_pointer_to_offset (text, start);
  place->end = g_utf8_pointer_to_offset (text, end);

  g_autofree char *before = g_strchomp (g_ascii_strdown (text, start - text));

  return g_str_has_suffix (before, "from") || g_str_has_suffix (before, "join");
}

static void
clear_completion (gpointer data)
{
  g_free (((WeftCompletion *) data)->label);
  g_free (((WeftCompletion *) data)->text);
}

GArray *
weft_sql_complete (WeftIndex *index, const char *text, guint cursor, guint limit)
{
  g_return_val_if_fail (index != NULL, NULL);
  g_return_val_if_fail (text != NULL, NULL);

  g_autoptr (WeftSqlTables) tables = new_tables (index);
  g_autofree char *valid = weft_text_valid (text, -1);
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GArray) others = g_array_new (FALSE, FALSE, sizeof (WeftCompletion));
  GArray *all = g_array_new (FALSE, FALSE, sizeof (WeftCompletion));
  Place place = { .found = { all, others }, .seen = seen };
  gboolean wants_table = locate (
      &place, valid, g_utf8_offset_to_pointer (valid, MIN (cursor, g_utf8_strlen (valid, -1))));

  for (guint i = 0; i < tables->list->len; i++)
    {
      WeftSqlTable *table = g_ptr_array_index (tables->list, i);

      if (wants_table)
        offer (&place, table->event != NULL ? WEFT_COMPLETION_EVENT : WEFT_COMPLETION_BUILTIN,
               table->name);
      else if (*place.typed != '\0' && mentions (valid, table->name))
        offer_columns (&place, table);
    }
  for (guint i = 0; !wants_table && *place.typed != '\0' && words[i] != NULL; i++)
    offer (&place, WEFT_COMPLETION_BUILTIN, words[i]);

  g_free (place.typed);
  g_array_append_vals (all, others->data, others->len);
  g_array_set_clear_func (all, clear_completion);
  return g_array_set_size (all, MIN (all->len, limit));
}

static char *
spell_count (const char *table, const char *columns)
{
  g_autofree char *quoted = weft_sql_quote_name (table);

  return g_strdup_printf ("select %s, count(*) as count from %s group by %s order by count(*) desc",
                          columns, quoted, columns);
}

char *
weft_sql_spell_count (const char *columns)
{
  g_return_val_if_fail (columns != NULL, NULL);

  return spell_count ("events", columns);
}

/* `column`, or what the rest of `path` leads to within its JSON. */
static char *
spell_descent (const char *table, const char *column, const WeftFieldPath *path)
{
  g_autofree char *quoted = weft_sql_quote_name (column);
  g_autoptr (GString) inner = g_string_new (NULL);
  g_autofree char *whole = NULL;

  for (guint i = 1; i < path->steps->len; i++)
    {
      const WeftPathStep *step = &g_array_index (path->steps, WeftPathStep, i);

      if (step->name == NULL)
        g_string_append_printf (inner, "[%" G_GUINT64_FORMAT "]", step->index);
      else if (step->name[strspn (step->name, WORD_BYTES)] == '\0')
        g_string_append_printf (inner, ".%s", step->name);
      else
        return NULL;
    }
  if (inner->len == 0)
    return spell_count (table, quoted);
  whole = g_strdup_printf ("%s->>'$%s'", quoted, inner->str);
  return spell_count (table, whole);
}

char *
weft_sql_spell_grouping (WeftIndex *index, const WeftEventClass *class, const WeftFieldPath *path)
{
  g_return_val_if_fail (index != NULL, NULL);
  g_return_val_if_fail (class != NULL, NULL);
  g_return_val_if_fail (path != NULL, NULL);

  const char *name = g_array_index (path->steps, WeftPathStep, 0).name;
  WeftFieldScope scope =
      (path->scope & WEFT_FIELD_SCOPE_PAYLOAD) && weft_type_find_member (class->payload, name) >= 0
          ? WEFT_FIELD_SCOPE_PAYLOAD
          : WEFT_FIELD_SCOPE_CONTEXT;
  g_autoptr (WeftSqlTables) tables = NULL;

  if (path->origin != WEFT_ORIGIN_EVENT)
    return spell_descent ("events", name, path);
  if (!weft_field_path_fits (path, class))
    return NULL;

  tables = new_tables (index);
  for (guint t = 0; t < tables->list->len; t++)
    {
      WeftSqlTable *table = g_ptr_array_index (tables->list, t);

      if (g_strcmp0 (table->event, class->name) == 0)
        table->describe (table, NULL);
      for (guint i = 0; i < table->columns->len; i++)
        {
          const WeftSqlColumn *column = weft_sql_table_column (table, i);

          if (column->content == WEFT_CONTENT_FIELD && column->scope == scope
              && g_str_equal (column->field, name))
            return spell_descent (table->name, column->name, path);
        }
    }
  return NULL;
}
