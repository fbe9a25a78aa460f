/* The rows of a table of events. Workers read only the columns that a statement uses, and turn away
 * the events that fail its conditions. */
#include <glib/gi18n-lib.h>

#include "core/base/weft-error.h"
#include "core/export/weft-value-text.h"
#include "core/scan/weft-scan-job.h"
#include "core/sql/weft-event-tables.h"
#include "core/sql/weft-sql-feed.h"

/* A row's id is its packet's number in the trace, and then its bit in the packet. */
#define ID_BITS_IN_PACKET 36

typedef struct
{
  const WeftSqlColumn *column;
  guint cell;
  const WeftSqlCondition *condition; /* or NULL */
} Step;

typedef struct
{
  const WeftSqlRequest *request;
  const WeftScope *scope;
  WeftSqlFeed *feed;
  WeftProgress *progress;
  guint n_cells;
  GArray *steps;         /* those with a condition come first */
  GPtrArray *types;      /* for each event type, a WeftField for each step; NULL leaves it out */
  guint64 *first_packet; /* for each stream */
} Scan;

typedef struct
{
  const Scan *scan;
  WeftInspector *inspector;
  GString *row;
} Worker;

static void
set_value (GString *row, guint cell, const WeftValue *value, gboolean by_label)
{
  gsize start = row->len;

  if (value == NULL || value->type->kind == WEFT_TYPE_OPTIONAL)
    return;
  if (value->type->kind == WEFT_TYPE_BLOB || weft_type_is_wide_integer (value->type))
    weft_value_append_bytes (row, value);
  else if (value->type->kind == WEFT_TYPE_REAL)
    weft_sql_row_set_real (row, cell, value->real);
  else if (value->type->kind >= WEFT_TYPE_STRUCT)
    weft_value_append_json (row, value);
  else if (value->type->kind > WEFT_TYPE_REAL)
    {
      weft_sql_row_set_text (row, cell, (const char *) value->bytes, (gssize) value->length);
      return;
    }
  else if (!by_label || !weft_value_append_labels (row, value, "|", WEFT_ESCAPE_NONE))
    weft_sql_row_set_integer (row, cell, value->s);

  if (row->len > start)
    weft_sql_row_take_text (row, cell, start);
}

static inline void
set_field (Worker *self, const Step *step, const WeftField *field, const WeftEvent *event)
{
  gboolean by_label = step->column->content == WEFT_CONTENT_FIELD;
  const WeftType *type = field->type;
  const WeftFields *fields;
  const char *text;
  gsize length;

  if (type == NULL)
    return;
  if (!weft_field_is_direct (field))
    {
      fields = weft_inspector_get_fields (self->inspector, event);
      set_value (self->row, step->cell,
                 weft_value_find_member (step->column->scope == WEFT_FIELD_SCOPE_PAYLOAD
                                             ? fields->payload
                                             : fields->context,
                                         step->column->field),
                 by_label);
    }
  else if (type->kind > WEFT_TYPE_BOOLEAN)
    {
      text = weft_event_read_text (event, field, &length);
      weft_sql_row_set_text (self->row, step->cell, text, (gssize) length);
    }
  else if (type->labels == NULL)
    weft_sql_row_set_integer (self->row, step->cell, weft_event_read_integer (event, field));
  else
    set_value (self->row, step->cell,
               &(WeftValue){ type, .s = weft_event_read_integer (event, field) }, by_label);
}

static inline void
set_unless_negative (GString *row, guint cell, gint64 number)
{
  if (number >= 0)
    weft_sql_row_set_integer (row, cell, number);
}

static inline void
set_builtin (Worker *self, WeftContent content, guint cell, const WeftEvent *event)
{
  const WeftTrace *trace = self->scan->request->table->tables->trace;
  WeftInspector *inspector = self->inspector;
  const WeftRunner *runner;
  const WeftFields *packet;
  GString *row = self->row;

  switch (content)
    {
    case WEFT_CONTENT_TIME:
      if (event->time != WEFT_TIME_NONE)
        weft_sql_row_set_integer (row, cell, event->time);
      break;
    case WEFT_CONTENT_ELAPSED:
      if (event->time != WEFT_TIME_NONE)
        weft_sql_row_set_real (row, cell, (double) (event->time - trace->range.begin) / 1e9);
      break;
    case WEFT_CONTENT_TRACE:
      weft_sql_row_set_text (row, cell, event->stream->source->name, -1);
      break;
    case WEFT_CONTENT_CPU:
      set_unless_negative (row, cell, weft_inspector_get_cpu (inspector, event));
      break;
    case WEFT_CONTENT_TID:
      if ((runner = weft_inspector_get_runner (inspector, event))->known)
        weft_sql_row_set_integer (row, cell, runner->tid);
      break;
    case WEFT_CONTENT_COMM:
      if ((runner = weft_inspector_get_runner (inspector, event))->comm[0] != '\0')
        weft_sql_row_set_text (row, cell, runner->comm, -1);
      break;
    case WEFT_CONTENT_EVENT:
      weft_sql_row_set_text (row, cell, event->class->name, -1);
      break;
    case WEFT_CONTENT_FIELDS:
      set_value (row, cell, weft_inspector_get_fields (inspector, event)->payload, FALSE);
      break;
    case WEFT_CONTENT_HOST:
      weft_sql_row_set_text (row, cell, trace->machines->pdata[event->stream->source->machine], -1);
      break;
    case WEFT_CONTENT_CONTEXT:
      set_value (row, cell, weft_inspector_get_fields (inspector, event)->context, FALSE);
      break;
    case WEFT_CONTENT_PID:
      set_unless_negative (row, cell, weft_inspector_get_pid (inspector, event));
      break;
    case WEFT_CONTENT_CHANNEL:
      weft_sql_row_set_text (row, cell, event->stream->channel, -1);
      break;
    case WEFT_CONTENT_PACKET:
      if ((packet = weft_inspector_get_packet (inspector, event)) != NULL)
        set_value (row, cell, packet->payload, FALSE);
      break;
    default:
      set_unless_negative (row, cell, event->class->log_level);
    }
}

static gboolean
is_in_scope (const Worker *self, const WeftEvent *event)
{
  const WeftScope *scope = self->scan->scope;
  WeftLaneKey thread = { WEFT_LANE_THREAD, event->stream->source->machine, -1, WEFT_ANY_BIRTH };
  const WeftRunner *runner;

  if (scope->filter != NULL && !weft_filter_matches (scope->filter, self->inspector, event))
    return FALSE;
  if (scope->lanes == NULL)
    return TRUE;
  if (!weft_scope_has_cpu (scope, thread.machine, weft_inspector_get_cpu (self->inspector, event)))
    return FALSE;
  if ((runner = weft_inspector_get_runner (self->inspector, event))->known)
    thread.id = runner->tid;
  return weft_scope_has_thread (scope, &thread);
}

/* NULL if the event fails a condition. */
static WeftSqlRow *
build_row (Worker *self, const WeftField *fields, const WeftEvent *event)
{
  const GArray *steps = self->scan->steps;
  WeftSqlRow *row;

  weft_sql_row_begin (self->row, self->scan->n_cells);
  for (guint i = 0; i < steps->len; i++)
    {
      const Step *step = &g_array_index (steps, Step, i);

      if (step->column->content >= WEFT_CONTENT_FIELD)
        set_field (self, step, &fields[i], event);
      else
        set_builtin (self, step->column->content, step->cell, event);
      if (step->condition != NULL
          && !weft_sql_condition_admits (step->condition,
                                         weft_sql_row_cell (self->row, step->cell)))
        return NULL;
    }
  row = weft_sql_row_end (self->row);
  row->id = (gint64) (((self->scan->first_packet[event->stream->index] + event->packet)
                       << ID_BITS_IN_PACKET)
                      + event->start_bit);
  return row;
}

static void
map (WeftScanJob *job, gpointer data)
{
  Worker *self = data;
  gpointer *types =
      self->scan->types->pdata + weft_scan_job_get_stream (job)->source->first_event_type;
  const WeftEvent *event;
  const WeftSqlRow *row;

  while ((event = weft_scan_job_next_inline (job)) != NULL)
    if (types[event->class->index] != NULL && is_in_scope (self, event)
        && (row = build_row (self, types[event->class->index], event)) != NULL)
      memcpy (weft_scan_job_emit (job, row->size), row, row->size);
}

static gboolean
consume (const WeftRecord *const *records, guint n_records, gpointer data)
{
  for (guint i = 0; i < n_records; i++)
    if (!weft_sql_feed_add (((Scan *) data)->feed, weft_record_data (records[i])))
      return FALSE;
  return TRUE;
}

static gboolean
report_progress (WeftTime frontier, double fraction, gpointer data)
{
  weft_progress_set (((Scan *) data)->progress, fraction);
  return TRUE;
}

static gpointer
worker_new (gpointer data)
{
  const Scan *scan = data;
  Worker worker = { scan, weft_inspector_new (scan->request->table->tables->question->index),
                    g_string_new (NULL) };

  return g_memdup2 (&worker, sizeof worker);
}

static void
worker_free (gpointer worker, gpointer data)
{
  weft_inspector_free (((Worker *) worker)->inspector);
  g_string_free (((Worker *) worker)->row, TRUE);
  g_free (worker);
}

static gboolean
wants_stream (const WeftStream *stream, gpointer data)
{
  const Scan *self = data;
  const GPtrArray *classes = stream->class->event_classes;

  if (stream->cpu >= 0
      && !weft_sql_conditions_admit_integer (self->request->conditions, WEFT_CONTENT_CPU,
                                             stream->cpu))
    return FALSE;
  if (self->scope->filter != NULL && !weft_filter_wants_stream (self->scope->filter, stream))
    return FALSE;
  for (guint i = 0; i < classes->len; i++)
    if (self->types->pdata[stream->source->first_event_type
                           + ((const WeftEventClass *) classes->pdata[i])->index]
        != NULL)
      return TRUE;
  return FALSE;
}

static void
choose_steps (Scan *self)
{
  const WeftSqlRequest *request = self->request;
  g_autofree gboolean *is_tested = g_new0 (gboolean, request->table->columns->len);

  for (guint i = 0; i < request->conditions->len; i++)
    {
      const WeftSqlCondition *condition = &g_array_index (request->conditions, WeftSqlCondition, i);
      Step step = { weft_sql_table_column (request->table, condition->column),
                    weft_sql_request_get_cell (request, condition->column), condition };

      g_array_append_val (self->steps, step);
      is_tested[condition->column] = TRUE;
    }
  for (guint i = 0; i < request->table->columns->len; i++)
    {
      Step step = { weft_sql_table_column (request->table, i),
                    weft_sql_request_get_cell (request, i) };

      if (weft_sql_request_uses (request, i) && !is_tested[i])
        g_array_append_val (self->steps, step);
    }
}

/* A number that has a label would silently equal nothing. */
static gboolean
check_condition (const Step *step, const WeftType *type, GError **error)
{
  const WeftSqlRow *values = weft_sql_condition_get_values (step->condition);
  g_autoptr (GString) label = g_string_new (NULL);

  for (guint i = 0; i < values->n_cells; i++)
    if (values->cells[i].type == WEFT_SQL_INTEGER
        && (weft_value_append_labels (label, &(WeftValue){ type, .s = values->cells[i].integer },
                                      "|", WEFT_ESCAPE_LINE)
            || step->condition->relation != SQLITE_INDEX_CONSTRAINT_EQ))
      {
        weft_sql_column_refuse_number (step->column, error);
        return FALSE;
      }
  return TRUE;
}

static gboolean
choose_type (Scan *self, const WeftSource *source, const WeftEventClass *class, GError **error)
{
  const WeftSqlRequest *request = self->request;
  const WeftScope *scope = self->scope;
  WeftField *fields;

  if ((request->table->event != NULL && !g_str_equal (request->table->event, class->name))
      || (scope->machine != WEFT_ANY_MACHINE && scope->machine != source->machine)
      || (scope->filter != NULL && !weft_filter_wants_class (scope->filter, source, class))
      || !weft_sql_conditions_admit_text (request->conditions, WEFT_CONTENT_EVENT, class->name)
      || !weft_sql_conditions_admit_text (request->conditions, WEFT_CONTENT_TRACE, source->name))
    return TRUE;

  fields = g_new0 (WeftField, self->steps->len + 1);
  self->types->pdata[source->first_event_type + class->index] = fields;
  for (guint i = 0; i < self->steps->len; i++)
    {
      const Step *step = &g_array_index (self->steps, Step, i);

      if (step->column->field != NULL)
        fields[i] = weft_decoder_find_field (source->decoder, class, step->column->scope,
                                             step->column->field);
      if (step->condition != NULL && step->column->content == WEFT_CONTENT_FIELD
          && fields[i].type != NULL && fields[i].type->labels != NULL
          && !check_condition (step, fields[i].type, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
needs_index (const Scan *self, WeftIndex *index)
{
  gboolean needs_thread = self->scope->filter != NULL || self->scope->lanes != NULL;

  for (guint i = 0; i < self->steps->len; i++)
    {
      WeftContent content = g_array_index (self->steps, Step, i).column->content;

      if (content == WEFT_CONTENT_PID)
        return TRUE;
      needs_thread |= content == WEFT_CONTENT_TID || content == WEFT_CONTENT_COMM;
    }
  return (needs_thread && weft_inspector_needs_index (index))
         || (self->scope->filter != NULL && weft_filter_needs_index (self->scope->filter));
}

gboolean
weft_event_table_scan (const WeftSqlRequest *request,
                       WeftSqlFeed *feed,
                       WeftProgress *progress,
                       GError **error)
{
  const WeftSqlTables *tables = request->table->tables;
  const WeftTrace *trace = tables->trace;
  WeftIndex *index = tables->question->index;
  g_autoptr (GArray) steps = g_array_new (FALSE, FALSE, sizeof (Step));
  g_autoptr (GPtrArray) types = g_ptr_array_new_with_free_func (g_free);
  g_autofree guint64 *first_packet = g_new0 (guint64, trace->streams->len + 1);
  Scan self = { request,
                &tables->question->scope,
                feed,
                progress,
                weft_sql_request_get_cell (request, request->table->columns->len),
                steps,
                types,
                first_packet };
  WeftScan scan = {
    .trace = trace,
    .range = weft_range_intersect (
        self.scope->range, weft_sql_conditions_get_bounds (request->conditions, WEFT_CONTENT_TIME)),
    .jobs = weft_index_get_jobs (index),
    .diagnostics = tables->diagnostics,
    .may_stop_soon = TRUE,
    .data = &self,
    .wants_stream = wants_stream,
    .worker_new = worker_new,
    .worker_free = worker_free,
    .map = map,
    .consume = consume,
    .progress = report_progress,
  };

  choose_steps (&self);
  g_ptr_array_set_size (types, (int) trace->n_event_types);
  for (guint s = 0; s < trace->sources->len; s++)
    {
      const WeftSource *source = weft_trace_source (trace, s);

      for (guint i = 0; i < source->schema->event_classes->len; i++)
        if (!choose_type (&self, source, source->schema->event_classes->pdata[i], error))
          return FALSE;
    }
  for (guint i = 0; i < trace->streams->len; i++)
    first_packet[i + 1] = first_packet[i] + weft_trace_stream (trace, i)->packets->len;

  return (!needs_index (&self, index) || weft_index_build (index, progress, error))
         && weft_scan_run (&scan, progress->cancellable, error);
}
