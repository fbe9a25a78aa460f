#include "core/export/weft-line-format.h"

#include <glib/gi18n-lib.h>

#include "core/base/weft-error.h"
#include "core/export/weft-value-text.h"
#include "core/export/weft-workbook.h"
#include "core/filter/weft-field-path.h"
#include "core/index/weft-addresses.h"

typedef enum
{
  CELL_TIME,
  CELL_ELAPSED,
  CELL_TRACE,
  CELL_CPU,
  CELL_TID,
  CELL_COMM,
  CELL_EVENT,
  CELL_FIELDS,
  CELL_CONTEXT,
  CELL_PID,
  CELL_CHANNEL,
  CELL_PATH,
} CellKind;

#define DEFAULT_COLUMNS "time_ns", "elapsed_s", "trace", "cpu", "tid", "comm", "event", "fields"

const char *const weft_export_default_columns[] = { DEFAULT_COLUMNS, NULL };
static const char *const cell_names[] = { DEFAULT_COLUMNS, "context", "pid", "channel" };

typedef struct
{
  CellKind kind;
  char *heading;
  GString *prefix; /* what precedes the value in each line */
  WeftFieldPath *path;
} Cell;

struct _WeftLineFormat
{
  WeftTableFormat format;
  gboolean raw;
  WeftEscape escape;
  WeftTime begin;
  GArray *cells;
  gboolean names_addresses;
};

static void
clear_cell (gpointer data)
{
  Cell *cell = data;

  g_free (cell->heading);
  g_string_free (cell->prefix, TRUE);
  g_clear_pointer (&cell->path, weft_field_path_free);
}

/* Takes `path`. */
static void
add_cell (WeftLineFormat *self, CellKind kind, const char *heading, WeftFieldPath *path)
{
  Cell cell = { kind, g_strdup (heading), g_string_new (NULL), path };
  gboolean first = self->cells->len == 0;

  if (self->format == WEFT_TABLE_JSONL)
    {
      weft_text_append (g_string_append_c (cell.prefix, first ? '{' : ','), heading, -1,
                        WEFT_ESCAPE_JSON);
      g_string_append_c (cell.prefix, ':');
    }
  else if (!first && self->format != WEFT_TABLE_XLSX)
    g_string_append_c (cell.prefix, self->format == WEFT_TABLE_CSV ? ',' : ' ');

  /* Text has no header, so a value that does not speak for itself is named. */
  if (self->format == WEFT_TABLE_TEXT && (kind == CELL_CPU || kind == CELL_TID || kind >= CELL_PID))
    {
      weft_text_append (cell.prefix, heading, -1, WEFT_ESCAPE_LINE);
      g_string_append_c (cell.prefix, '=');
    }
  g_array_append_val (self->cells, cell);
}

static gboolean
add_named_cell (WeftLineFormat *self, const char *name, const WeftTrace *trace, GError **error)
{
  g_autoptr (WeftFieldPath) path = NULL;
  CellKind kind = 0;

  if (g_str_equal (name, "time"))
    name = cell_names[CELL_TIME];
  while (kind < CELL_PATH && !g_str_equal (name, cell_names[kind]))
    kind++;
  if (kind == CELL_PATH && (path = weft_field_path_find (name, trace, error)) == NULL)
    return FALSE;
  add_cell (self, kind, name, g_steal_pointer (&path));
  return TRUE;
}

static gboolean
have_same_names (const WeftType *a, const WeftType *b)
{
  if (weft_type_n_members (a) != weft_type_n_members (b))
    return FALSE;
  for (guint i = 0; i < weft_type_n_members (a); i++)
    if (g_strcmp0 (weft_type_member (a, i)->name, weft_type_member (b, i)->name) != 0)
      return FALSE;
  return TRUE;
}

/* The classes that rows can be of, if they are all one event type; as they are when several
 * channels or processes record the same event. */
static GPtrArray *
find_only_type (const WeftTrace *trace, const WeftFilter *filter)
{
  g_autoptr (GPtrArray) found = g_ptr_array_new ();

  for (guint s = 0; s < trace->sources->len; s++)
    {
      const WeftSource *source = weft_trace_source (trace, s);

      for (guint i = 0; i < source->schema->event_classes->len; i++)
        {
          WeftEventClass *class = g_ptr_array_index (source->schema->event_classes, i);
          const WeftEventClass *first = found->len > 0 ? g_ptr_array_index (found, 0) : class;

          if (filter != NULL && !weft_filter_wants_class (filter, source, class))
            continue;
          if (!g_str_equal (first->name, class->name)
              || !have_same_names (first->payload, class->payload))
            return NULL;
          g_ptr_array_add (found, class);
        }
    }
  return found->len > 0 ? g_steal_pointer (&found) : NULL;
}

/* `seen` has the scoped name of each member that has a column already. */
static void
add_member_cells (WeftLineFormat *self,
                  const WeftType *type,
                  WeftFieldScope scope,
                  GHashTable *seen)
{
  for (guint i = 0; i < weft_type_n_members (type); i++)
    {
      const char *name = weft_type_member (type, i)->name;
      g_autofree char *scoped =
          g_strconcat (scope == WEFT_FIELD_SCOPE_PAYLOAD ? "fields." : "context.", name, NULL);
      g_autofree char *in_payload = g_strconcat ("fields.", name, NULL);
      g_autofree char *path = NULL;
      gboolean clashes;

      if (name == NULL || g_hash_table_contains (seen, scoped))
        continue;
      clashes = g_strv_contains (weft_export_default_columns, name)
                || g_hash_table_contains (seen, in_payload);
      path = scope == WEFT_FIELD_SCOPE_PAYLOAD ? weft_field_path_for_member (name)
                                               : weft_field_path_for_context_member (name);
      add_cell (self, CELL_PATH, clashes ? scoped : name, weft_field_path_parse (path, NULL));
      g_hash_table_add (seen, g_steal_pointer (&scoped));
    }
}

static gboolean
has_headings (const WeftLineFormat *self)
{
  return self->format == WEFT_TABLE_CSV || self->format == WEFT_TABLE_XLSX;
}

static void
add_default_cells (WeftLineFormat *self, const WeftTrace *trace, const WeftFilter *filter)
{
  g_autoptr (GPtrArray) classes = has_headings (self) ? find_only_type (trace, filter) : NULL;
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  gboolean is_json = self->format == WEFT_TABLE_JSONL;

  for (CellKind kind = 0; kind < CELL_FIELDS; kind++)
    if (kind != CELL_ELAPSED || !is_json)
      add_cell (self, kind, cell_names[kind], NULL);
  if (is_json)
    add_cell (self, CELL_CONTEXT, cell_names[CELL_CONTEXT], NULL);
  if (classes == NULL)
    add_cell (self, CELL_FIELDS, cell_names[CELL_FIELDS], NULL);

  for (guint i = 0; classes != NULL && i < classes->len; i++)
    {
      const WeftEventClass *class = g_ptr_array_index (classes, i);

      add_member_cells (self, class->payload, WEFT_FIELD_SCOPE_PAYLOAD, seen);
      add_member_cells (self, class->stream_class->event_context, WEFT_FIELD_SCOPE_CONTEXT, seen);
      add_member_cells (self, class->context, WEFT_FIELD_SCOPE_CONTEXT, seen);
    }
}

WeftLineFormat *
weft_line_format_new (const WeftTrace *trace,
                      const WeftExportOptions *options,
                      gboolean for_terminal,
                      GError **error)
{
  const WeftEscape escapes[] = { WEFT_ESCAPE_LINE,
                                 for_terminal ? WEFT_ESCAPE_SAFE : WEFT_ESCAPE_NONE,
                                 WEFT_ESCAPE_JSON, WEFT_ESCAPE_NONE };
  g_autoptr (WeftLineFormat) self = g_new (WeftLineFormat, 1);

  *self = (WeftLineFormat){ options->format,
                            options->raw,
                            escapes[options->format],
                            trace->range.begin,
                            g_array_new (FALSE, FALSE, sizeof (Cell)),
                            options->names_addresses };
  g_array_set_clear_func (self->cells, clear_cell);
  if (options->columns == NULL)
    add_default_cells (self, trace, options->filter);
  for (guint i = 0; options->columns != NULL && options->columns[i] != NULL; i++)
    if (!add_named_cell (self, options->columns[i], trace, error))
      return NULL;
  if (self->cells->len > 0)
    return g_steal_pointer (&self);

  g_set_error_literal (error, WEFT_ERROR, WEFT_ERROR_USAGE, _ ("Choose at least one column"));
  return NULL;
}

void
weft_line_format_free (WeftLineFormat *self)
{
  g_array_unref (self->cells);
  g_free (self);
}

static inline void
append_text (const WeftLineFormat *self, GString *line, const char *text)
{
  gsize start = line->len;

  if (self->format == WEFT_TABLE_CSV && g_ascii_isalpha (*text)
      && weft_text_append_if_bare (line, text))
    return;
  if (self->format == WEFT_TABLE_XLSX)
    weft_sheet_append_text (line, text, -1);
  else
    weft_text_append (line, text, -1, self->escape);
  if (self->format == WEFT_TABLE_CSV)
    weft_csv_quote_from (line, start, self->raw);
}

void
weft_line_format_append_header (const WeftLineFormat *self, GString *line)
{
  if (!has_headings (self))
    return;
  for (guint i = 0; i < self->cells->len; i++)
    {
      const Cell *cell = &g_array_index (self->cells, Cell, i);

      weft_text_put (line, cell->prefix->str, cell->prefix->len);
      append_text (self, line, cell->heading);
    }
  if (self->format == WEFT_TABLE_CSV)
    weft_text_puts (line, "\r\n");
}

static void
append_value (const WeftLineFormat *self, GString *line, const WeftValue *value)
{
  if (self->format == WEFT_TABLE_JSONL)
    weft_value_append_json (line, value);
  else if (self->format == WEFT_TABLE_CSV)
    weft_value_append_csv (line, value, self->escape, self->raw);
  else if (self->format == WEFT_TABLE_XLSX)
    weft_value_append_cell (line, value);
  else
    weft_value_append_text (line, value);
}

static void
append_fields (const WeftLineFormat *self, GString *line, const WeftFields *fields)
{
  gsize start = line->len;

  if (self->format == WEFT_TABLE_JSONL)
    weft_value_append_json (line, fields->payload);
  else
    weft_fields_append_text (line, fields);
  if (self->format == WEFT_TABLE_CSV)
    weft_csv_quote_from (line, start, self->raw);
  else if (self->format == WEFT_TABLE_XLSX)
    weft_sheet_take_text (line, start);
}

static inline void
append_integer (const WeftLineFormat *self, GString *line, gint64 value)
{
  if (G_UNLIKELY (self->format == WEFT_TABLE_XLSX))
    weft_sheet_append_integer (line, value);
  else
    weft_text_append_signed (line, value);
}

/* These three give FALSE if the value is unknown. */

static inline gboolean
append_time (const WeftLineFormat *self, GString *line, CellKind kind, WeftTime time)
{
  gboolean is_text = self->format == WEFT_TABLE_TEXT;

  if (time == WEFT_TIME_NONE)
    return FALSE;
  if (kind == CELL_ELAPSED && is_text && time >= self->begin)
    weft_text_puts (line, "+");
  if (kind == CELL_TIME && !is_text)
    append_integer (self, line, time);
  else if (self->format == WEFT_TABLE_XLSX)
    weft_sheet_append_seconds (line, time - self->begin);
  else
    weft_text_append_seconds (line, kind == CELL_TIME ? time : time - self->begin);
  return TRUE;
}

static inline gboolean
append_runner (const WeftLineFormat *self, GString *line, CellKind kind, const WeftRunner *runner)
{
  static const WeftType address = { WEFT_TYPE_INTEGER, .base = 16 };

  if (kind == CELL_COMM ? runner->comm[0] == '\0' : !runner->known)
    return FALSE;
  if (kind == CELL_COMM)
    append_text (self, line, runner->comm);
  else if (runner->hex_id && self->format == WEFT_TABLE_XLSX)
    append_value (self, line, &(WeftValue){ &address, .s = runner->tid });
  else if (runner->hex_id)
    weft_text_append_in_base (line, runner->tid, self->format == WEFT_TABLE_TEXT ? 16 : 10);
  else
    append_integer (self, line, runner->tid);
  return TRUE;
}

static inline gboolean
append_cell (const WeftLineFormat *self,
             GString *line,
             const Cell *cell,
             WeftInspector *inspector,
             const WeftEvent *event,
             const WeftFields *named)
{
  const WeftValue *value;
  gint64 number;

  switch (cell->kind)
    {
    case CELL_TIME:
    case CELL_ELAPSED:
      return append_time (self, line, cell->kind, event->time);
    case CELL_TRACE:
      append_text (self, line, event->stream->source->name);
      return TRUE;
    case CELL_CHANNEL:
      append_text (self, line, event->stream->channel);
      return TRUE;
    case CELL_EVENT:
      append_text (self, line, event->class->name);
      return TRUE;
    case CELL_CPU:
    case CELL_PID:
      number = cell->kind == CELL_CPU ? weft_inspector_get_cpu (inspector, event)
                                      : weft_inspector_get_pid (inspector, event);
      if (number >= 0)
        append_integer (self, line, number);
      return number >= 0;
    case CELL_TID:
    case CELL_COMM:
      return append_runner (self, line, cell->kind, weft_inspector_get_runner (inspector, event));
    case CELL_FIELDS:
      append_fields (self, line,
                     named != NULL ? named : weft_inspector_get_fields (inspector, event));
      return TRUE;
    default:
      value = cell->kind == CELL_CONTEXT ? weft_inspector_get_fields (inspector, event)->context
                                         : weft_field_path_read (cell->path, inspector, event);
      if (named != NULL)
        value =
            weft_addresses_find_named (weft_inspector_get_fields (inspector, event), named, value);
      if (value != NULL)
        append_value (self, line, value);
      return value != NULL;
    }
}

void
weft_line_format_append (const WeftLineFormat *self,
                         GString *line,
                         WeftInspector *inspector,
                         const WeftEvent *event)
{
  static const char *const nulls[] = { "-", "", "null", WEFT_SHEET_EMPTY_CELL };
  g_autoptr (WeftFields) named = self->names_addresses ? weft_addresses_dup_named_fields (
                                     inspector, event, weft_inspector_get_fields (inspector, event),
                                     self->format == WEFT_TABLE_TEXT)
                                                       : NULL;
  gsize start = line->len;

  for (guint i = 0; i < self->cells->len; i++)
    {
      const Cell *cell = &g_array_index (self->cells, Cell, i);

      if (cell->prefix->len == 1)
        weft_text_put (line, cell->prefix->str, 1);
      else
        weft_text_put (line, cell->prefix->str, cell->prefix->len);
      if (!append_cell (self, line, cell, inspector, event, named))
        weft_text_puts (line, nulls[self->format]);
    }

  if (self->format == WEFT_TABLE_JSONL)
    weft_text_puts (line, "}\n");
  else if (self->format == WEFT_TABLE_TEXT)
    weft_text_puts (line, "\n");
  else if (self->format == WEFT_TABLE_XLSX)
    return;
  else if (line->len > start)
    weft_text_puts (line, "\r\n");
  else /* Readers of CSV skip an empty line. */
    weft_text_puts (line, "\"\"\r\n");
}
