/* The columns of `events`, and of the table for each event type. */
#include "core/sql/weft-event-tables.h"

/* SQLite takes 2000. The other fields are still in `fields`. */
#define MAX_COLUMNS 1900

static const WeftSqlColumn builtins[] = {
  { "time_ns", "INTEGER" }, { "elapsed_s", "REAL" },   { "trace", "TEXT" },  { "cpu", "INTEGER" },
  { "tid", "INTEGER" },     { "comm", "TEXT" },        { "event", "TEXT" },  { "fields", "TEXT" },
  { "host", "TEXT" },       { "context", "TEXT" },     { "pid", "INTEGER" }, { "channel", "TEXT" },
  { "packet", "TEXT" },     { "loglevel", "INTEGER" },
};

G_STATIC_ASSERT (G_N_ELEMENTS (builtins) == WEFT_CONTENT_FIELD);

static const char *
choose_number_type (const WeftType *type)
{
  if (type->kind == WEFT_TYPE_INTEGER && type->base == 16 && !type->is_signed)
    return WEFT_SQL_HEX;
  return type->kind == WEFT_TYPE_INTEGER && !type->is_signed
                 && (type->bits == 64 || type->bits == 0)
             ? WEFT_SQL_UNSIGNED
             : "INTEGER";
}

static const char *
choose_type (const WeftType *type)
{
  if (type->kind <= WEFT_TYPE_BOOLEAN && !weft_type_is_wide_integer (type))
    return type->labels != NULL ? "" : choose_number_type (type);
  if (type->kind == WEFT_TYPE_REAL)
    return "REAL";
  return type->kind == WEFT_TYPE_VARIANT || type->kind == WEFT_TYPE_OPTIONAL ? "" : "TEXT";
}

/* Classes of one name may differ, as between two kernels. */
static const char *
join_types (const char *a, const char *b)
{
  if (g_str_equal (a, b))
    return a;
  return g_str_has_suffix (a, "INTEGER") && g_str_has_suffix (b, "INTEGER") ? "INTEGER" : "";
}

/* As in CSV, a field whose name is taken is called "fields.NAME" or "context.NAME". */
static void
add_field (WeftSqlTable *self, WeftSqlColumn column, const char *name)
{
  g_autoptr (GString) unique = g_string_new (name);

  for (guint i = 0; i < self->columns->len; i++)
    {
      WeftSqlColumn *other = weft_sql_table_column (self, i);

      if (other->content == column.content && other->scope == column.scope
          && g_str_equal (other->field, column.field))
        {
          other->type = join_types (other->type, column.type);
          return;
        }
    }
  while (
      weft_sql_table_find_column (self, unique->str) >= 0
      || (g_ascii_strcasecmp (unique->str, "host") == 0 && self->tables->trace->machines->len > 1))
    g_string_prepend (unique, column.scope == WEFT_FIELD_SCOPE_PAYLOAD ? "fields." : "context.");
  column.name = unique->str;
  if (self->columns->len < MAX_COLUMNS)
    weft_sql_table_add_column (self, column);
}

static void
add_members (WeftSqlTable *self, const WeftType *type, WeftFieldScope scope, WeftContent content)
{
  for (guint i = 0; i < weft_type_n_members (type); i++)
    {
      const WeftMember *member = weft_type_member (type, i);
      WeftSqlColumn column = {
        NULL, choose_type (member->type), FALSE, content, scope, member->name
      };
      g_autofree char *name = member->name != NULL ? weft_text_valid (member->name, -1) : NULL;
      g_autofree char *value_name = g_strconcat (name, "_value", NULL);

      column.has_labels = content == WEFT_CONTENT_FIELD && member->type->labels != NULL;
      if (name != NULL && content == WEFT_CONTENT_FIELD)
        add_field (self, column, name);
      else if (name != NULL && member->type->labels != NULL)
        {
          column.type = choose_number_type (member->type);
          column.hidden = TRUE;
          add_field (self, column, value_name);
        }
    }
}

static void
add_fields (WeftSqlTable *self, WeftContent content)
{
  const WeftTrace *trace = self->tables->trace;

  for (guint s = 0; s < trace->sources->len; s++)
    {
      const GPtrArray *classes = weft_trace_source (trace, s)->schema->event_classes;

      for (guint i = 0; i < classes->len; i++)
        {
          const WeftEventClass *class = g_ptr_array_index (classes, i);

          if (!g_str_equal (class->name, self->event))
            continue;
          add_members (self, class->payload, WEFT_FIELD_SCOPE_PAYLOAD, content);
          add_members (self, class->stream_class->event_context, WEFT_FIELD_SCOPE_CONTEXT, content);
          add_members (self, class->context, WEFT_FIELD_SCOPE_CONTEXT, content);
        }
    }
}

static void
add_builtins (WeftSqlTable *self, WeftContent first, WeftContent end)
{
  for (WeftContent content = first; content < end; content++)
    {
      WeftSqlColumn column = builtins[content];

      column.content = (int) content;
      if (content == WEFT_CONTENT_HOST)
        column.hidden = self->tables->trace->machines->len < 2;
      else if (content == WEFT_CONTENT_ELAPSED || content == WEFT_CONTENT_FIELDS)
        column.hidden = (content == WEFT_CONTENT_ELAPSED) == (self->event == NULL);
      else
        column.hidden = content > WEFT_CONTENT_HOST;
      if (weft_sql_table_find_column (self, column.name) < 0)
        weft_sql_table_add_column (self, column);
    }
}

static gboolean
describe (WeftSqlTable *self, GError **error)
{
  add_builtins (self, WEFT_CONTENT_TIME, WEFT_CONTENT_HOST);
  if (self->event != NULL)
    {
      add_fields (self, WEFT_CONTENT_FIELD);
      add_fields (self, WEFT_CONTENT_NUMBER);
    }
  add_builtins (self, WEFT_CONTENT_HOST, WEFT_CONTENT_FIELD);
  return TRUE;
}

void
weft_sql_tables_add_events (WeftSqlTables *self)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  WeftSqlTable model = { .n_rows = 1e7, .describe = describe, .produce = weft_event_table_scan };

  weft_sql_tables_add (self, "events", &model);
  model.n_rows /= 10;
  for (guint s = 0; s < self->trace->sources->len; s++)
    {
      const GPtrArray *classes = weft_trace_source (self->trace, s)->schema->event_classes;

      for (guint i = 0; i < classes->len; i++)
        {
          model.event = (char *) ((const WeftEventClass *) g_ptr_array_index (classes, i))->name;
          if (g_hash_table_add (seen, model.event))
            weft_sql_tables_add (self, model.event, &model);
        }
    }
}
