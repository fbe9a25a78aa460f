#include "ui/events/weft-event-column.h"

#include <glib/gi18n.h>

#include "core/base/weft-text.h"
#include "core/decode/weft-log-level.h"
#include "core/export/weft-value-text.h"
#include "core/filter/weft-filter-text.h"
#include "ui/events/weft-event-lines.h"
#include "ui/session/weft-describe.h"

static const struct
{
  const char *name;
  const char *title;
} kinds[WEFT_N_COLUMN_KINDS] = {
  [WEFT_COLUMN_TIME] = { "time", N_ ("Time") },
  [WEFT_COLUMN_DELTA] = { "delta", N_ ("Delta") },
  [WEFT_COLUMN_TRACE] = { "trace", N_ ("Trace") },
  [WEFT_COLUMN_CHANNEL] = { "channel", N_ ("Channel") },
  [WEFT_COLUMN_CPU] = { "cpu", N_ ("CPU") },
  [WEFT_COLUMN_THREAD] = { "thread", N_ ("Thread") },
  [WEFT_COLUMN_LEVEL] = { "loglevel", N_ ("Log Level") },
  [WEFT_COLUMN_EVENT] = { "event", N_ ("Event") },
  [WEFT_COLUMN_FIELDS] = { "fields", N_ ("Fields") },
};

WeftEventColumn *
weft_event_column_new (WeftColumnKind kind)
{
  WeftEventColumn *self = g_new0 (WeftEventColumn, 1);

  self->kind = kind;
  self->name = g_strdup (kinds[kind].name);
  return self;
}

WeftEventColumn *
weft_event_column_new_for_field (const char *path)
{
  WeftFieldPath *parsed = weft_field_path_parse (path, NULL);
  WeftEventColumn *self;

  if (parsed == NULL)
    return NULL;

  self = weft_event_column_new (WEFT_COLUMN_FIELD);
  self->name = g_strdup (path);
  self->path = parsed;
  return self;
}

WeftEventColumn *
weft_event_column_copy (const WeftEventColumn *self)
{
  WeftEventColumn *copy;

  if (self->kind != WEFT_COLUMN_FIELD)
    return weft_event_column_new (self->kind);
  copy = weft_event_column_new_for_field (self->name);
  copy->path->origin = self->path->origin;
  return copy;
}

void
weft_event_column_free (WeftEventColumn *self)
{
  g_clear_pointer (&self->path, weft_field_path_free);
  g_free (self->name);
  g_free (self);
}

char *
weft_event_column_dup_title (const WeftEventColumn *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return weft_text_line (self->kind == WEFT_COLUMN_FIELD ? self->name : _ (kinds[self->kind].title),
                         -1);
}

gboolean
weft_event_column_is_numeric (const WeftEventColumn *self)
{
  return self->kind == WEFT_COLUMN_TIME || self->kind == WEFT_COLUMN_DELTA
         || self->kind == WEFT_COLUMN_CPU;
}

static char *
format_delta (const WeftRowPage *page, guint index)
{
  const WeftRow *row = weft_page_row (page, index);

  if (index == 0 || row->time == WEFT_TIME_NONE || row[-1].time == WEFT_TIME_NONE)
    return g_strdup ("");
  return weft_duration_format (row->time - row[-1].time);
}

char *
weft_event_column_format (const WeftEventColumn *self,
                          const WeftRowPage *page,
                          guint index,
                          WeftTimeStyle style)
{
  g_return_val_if_fail (self != NULL, NULL);
  g_return_val_if_fail (page != NULL, NULL);

  const WeftRow *row = weft_page_row (page, index);
  const WeftValue *value;

  switch (self->kind)
    {
    case WEFT_COLUMN_TIME:
      return weft_time_format (page->trace->has_time ? row->time : row->id.order,
                               weft_trace_time_base (page->trace), style);
    case WEFT_COLUMN_DELTA:
      return format_delta (page, index);
    case WEFT_COLUMN_TRACE:
      return weft_text_line (row->stream->source->name, -1);
    case WEFT_COLUMN_CHANNEL:
      return weft_text_line (row->stream->channel, -1);
    case WEFT_COLUMN_CPU:
      return row->cpu >= 0 ? g_strdup_printf ("%d", row->cpu) : g_strdup ("");
    case WEFT_COLUMN_THREAD:
      return row->runner.known
                 ? weft_describe_thread (row->runner.comm, row->runner.tid, row->runner.hex_id)
                 : g_strdup ("");
    case WEFT_COLUMN_LEVEL:
      value = weft_log_level_get_value (row->class);
      return value != NULL ? weft_value_to_text (value) : g_strdup ("");
    case WEFT_COLUMN_EVENT:
      return weft_text_line (row->class->name, -1);
    case WEFT_COLUMN_FIELD:
      value = weft_field_path_pick (self->path, row->class,
                                    row->named != NULL ? row->named : row->fields, row->packet);
      return value != NULL ? weft_value_to_text (value)
                           : g_strdup (row->fields->is_abridged ? "…" : "");
    default:
      return weft_fields_to_text (row->named != NULL ? row->named : row->fields);
    }
}

static gboolean
names_runner (const WeftValue *context, const WeftRunner *runner)
{
  static const char *const ids[] = { "tid",      "vtid",     "pid",        "vpid",
                                     "perf_tid", "perf_pid", "common_pid", NULL };
  g_autofree char *text = NULL;

  if (g_strv_contains (ids, context->name))
    return context->type->kind == WEFT_TYPE_INTEGER && context->u == (guint64) runner->tid;
  if (!g_str_equal (context->name, "procname"))
    return FALSE;
  text = weft_value_to_text (context);
  return g_strcmp0 (text, runner->comm) == 0;
}

/* Every event of the kernel's ring buffer has these. Details shows them, and so can a column. */
static gboolean
is_bookkeeping (const WeftValue *context)
{
  return g_str_equal (context->name, "common_flags")
         || g_str_equal (context->name, "common_preempt_count");
}

char *
weft_event_column_format_beside_thread (const WeftRow *row)
{
  const WeftFields *fields = row->named != NULL ? row->named : row->fields;
  const WeftValue *all = fields->context;
  g_autofree WeftValue *kept = g_memdup2 (all, all->span * sizeof *all);

  kept->span = 1;
  for (const WeftValue *member = weft_value_first_child (all); member < all + all->span;
       member = weft_value_next_sibling (member))
    if (is_bookkeeping (member) || (row->runner.known && names_runner (member, &row->runner)))
      kept->n_children--;
    else
      {
        memcpy (kept + kept->span, member, member->span * sizeof *member);
        kept->span += member->span;
      }
  return weft_fields_to_text (&(WeftFields){ kept, fields->payload });
}

const char *
weft_event_severity_label (const WeftRow *row)
{
  if (row->class->log_level < 0 || row->class->log_level > WEFT_LEVEL_WARNING)
    return NULL;
  return row->class->log_level == WEFT_LEVEL_WARNING ? _ ("Warning") : _ ("Error");
}

char *
weft_event_column_dup_clause (const WeftEventColumn *self, const WeftRow *row)
{
  const WeftValue *value;

  g_return_val_if_fail (self != NULL, NULL);
  g_return_val_if_fail (row != NULL, NULL);

  switch (self->kind)
    {
    case WEFT_COLUMN_TRACE:
      return weft_filter_clause_for_text ("trace", row->stream->source->name, -1);
    case WEFT_COLUMN_CHANNEL:
      return weft_filter_clause_for_text ("channel", row->stream->channel, -1);
    case WEFT_COLUMN_CPU:
      return row->cpu >= 0 ? weft_filter_clause_for_integer ("cpu", row->cpu) : NULL;
    case WEFT_COLUMN_THREAD:
      return row->runner.known ? weft_filter_clause_for_integer ("tid", row->runner.tid) : NULL;
    case WEFT_COLUMN_LEVEL:
      value = weft_log_level_get_value (row->class);
      return value != NULL ? weft_filter_clause_for_scalar ("loglevel", value) : NULL;
    case WEFT_COLUMN_EVENT:
      return weft_filter_clause_for_text ("event", row->class->name, -1);
    case WEFT_COLUMN_FIELD:
      value = weft_field_path_pick (self->path, row->class, row->fields, row->packet);
      if (value != NULL && self->path->origin != WEFT_ORIGIN_EVENT)
        return weft_filter_clause_for_scalar (self->name, value);
      return value != NULL && !row->fields->is_abridged
                 ? weft_filter_clause_for_value (row->fields, value)
                 : NULL;
    default:
      return NULL;
    }
}

void
weft_event_columns_append_row (const GPtrArray *columns,
                               GString *out,
                               const WeftRowPage *page,
                               guint index,
                               WeftTimeStyle style,
                               const char *separator)
{
  for (guint i = 0; i < columns->len; i++)
    {
      g_autofree char *cell = weft_event_column_format (columns->pdata[i], page, index, style);

      if (i > 0)
        g_string_append (out, separator);
      g_string_append (out, cell);
    }
}
