/* The tables that have the rows of a command: `threads`, `states`, `spans` and `bookmarks`. */
#include <xxhash.h>

#include "core/analysis/tracks/weft-track-reports.h"
#include "core/analysis/weft-state-report.h"
#include "core/analysis/weft-statistics.h"
#include "core/bookmarks/weft-bookmarks.h"
#include "core/sql/weft-sql-feed.h"

#define KIND_COLUMN "kind"

typedef struct
{
  const WeftSqlRequest *request;
  const char *kind; /* of spans */
  WeftSqlFeed *feed;
  GString *row;
  guint64 digest; /* of the latest row */
  guint n_repeats;
} Listing;

static WeftQuestion *
new_question (const WeftSqlTable *table, const char *kind)
{
  const WeftQuestion *whole = table->tables->question;

  return weft_question_copy (
      &(WeftQuestion){ whole->index, table->topic, (char *) kind, whole->scope, G_MAXUINT64 });
}

static const char *
choose_type (WeftUnit unit)
{
  if (unit == WEFT_UNIT_TEXT || unit == WEFT_UNIT_VALUE)
    return unit == WEFT_UNIT_TEXT ? "TEXT" : "";
  return unit == WEFT_UNIT_REAL || unit == WEFT_UNIT_SHARE ? "REAL" : "INTEGER";
}

static gboolean
describe (WeftSqlTable *self, GError **error)
{
  gboolean has_kinds = self->topic == weft_topic_spans;
  g_autoptr (GArray) kinds = weft_spans_list_kinds (self->tables->question->index);
  const char *kind =
      kinds->len > 0 ? g_array_index (kinds, WeftKind, 0).name : WEFT_SPANS_FUNCTIONS;
  g_autoptr (WeftQuestion) question = new_question (self, has_kinds ? kind : NULL);
  g_autoptr (WeftReport) report = NULL;

  /* So that one scan serves them all. */
  if (has_kinds)
    weft_tracks_add_all (question->index);
  question->limit = 0;
  g_clear_pointer (&question->scope.filter, weft_filter_unref);
  if ((report = weft_ask (question, self->tables->progress, error)) == NULL)
    return FALSE;
  for (guint i = 0; i < report->n_columns; i++)
    weft_sql_table_add_column (self, (WeftSqlColumn){ (char *) report->columns[i].key,
                                                      choose_type (report->columns[i].unit) });
  if (has_kinds)
    weft_sql_table_add_column (self, (WeftSqlColumn){ KIND_COLUMN, "TEXT" });
  return TRUE;
}

static void
set_cell (GString *row, guint cell, WeftUnit unit, WeftReportCell value)
{
  if (unit == WEFT_UNIT_TEXT || value.text != NULL)
    weft_sql_row_set_text (row, cell, value.text, -1);
  else if (unit == WEFT_UNIT_REAL)
    weft_sql_row_set_real (row, cell, value.real);
  else if (value.number != WEFT_NO_NUMBER && unit == WEFT_UNIT_SHARE)
    weft_sql_row_set_real (row, cell, (double) value.number / 100);
  else if (value.number != WEFT_NO_NUMBER)
    weft_sql_row_set_integer (row, cell, value.number);
}

/* Rows have no number of their own, so that their content stands for one. */
static gint64
identify (Listing *self, const WeftReport *report, const WeftReportRow *row)
{
  guint64 digest = row->lane.birth ^ g_str_hash (self->kind != NULL ? self->kind : "");

  for (guint i = 0; i < report->n_columns; i++)
    digest = row->cells[i].text != NULL
                 ? XXH3_64bits_withSeed (row->cells[i].text, strlen (row->cells[i].text), digest)
                 : XXH3_64bits_withSeed (&row->cells[i].number, sizeof (gint64), digest);
  self->n_repeats = digest == self->digest ? self->n_repeats + 1 : 0;
  self->digest = digest;
  return (gint64) (digest + self->n_repeats);
}

static gboolean
add_rows (const WeftReport *report, gpointer data)
{
  Listing *self = data;
  const WeftSqlRequest *request = self->request;
  guint n_columns = request->table->columns->len;

  for (guint r = 0; r < report->rows->len; r++)
    {
      const WeftReportRow *row = weft_report_row (report, r);

      weft_sql_row_begin (self->row, weft_sql_request_get_cell (request, n_columns));
      for (guint i = 0, cell = 0; i < n_columns; cell += weft_sql_request_uses (request, i++))
        if (weft_sql_request_uses (request, i) && i < report->n_columns)
          set_cell (self->row, cell, report->columns[i].unit, row->cells[i]);
        else if (weft_sql_request_uses (request, i))
          weft_sql_row_set_text (self->row, cell, self->kind, -1);
      weft_sql_row_end (self->row)->id = identify (self, report, row);
      if (!weft_sql_feed_add (self->feed, (const WeftSqlRow *) self->row->str))
        return FALSE;
    }
  return TRUE;
}

static WeftRange
get_bounds (const WeftSqlRequest *request, const char *column)
{
  return weft_sql_conditions_get_bounds (request->conditions,
                                         weft_sql_table_find_column (request->table, column));
}

static void
narrow (WeftQuestion *question, const WeftSqlRequest *request)
{
  WeftRange tid = get_bounds (request, "tid"), *range = &question->scope.range;

  if (tid.begin == tid.end && tid.begin >= 0 && tid.end < WEFT_TIME_MAX
      && weft_scope_get_thread (&question->scope) == NULL)
    weft_question_add_lane (
        question, (WeftLaneKey){ WEFT_LANE_THREAD, WEFT_ANY_MACHINE, tid.begin, WEFT_ANY_BIRTH });
  /* States are cut to the range. Just outside the bounds, one that was cut fails its condition. */
  range->begin = MAX (range->begin, get_bounds (request, "start_ns").begin - 1);
  range->end = MIN (range->end, get_bounds (request, "end_ns").end + 1);
}

static gboolean
list (const WeftSqlRequest *request,
      const char *kind,
      WeftSqlFeed *feed,
      WeftProgress *progress,
      GError **error)
{
  g_autoptr (WeftQuestion) question = new_question (request->table, kind);
  g_autoptr (GString) row = g_string_new (NULL);
  g_autoptr (WeftReport) report = NULL;
  Listing listing = { request, kind, feed, row };

  /* A filter chooses threads by their events within the range, which therefore must stay. */
  if (question->scope.filter == NULL)
    narrow (question, request);
  if (question->scope.range.begin > question->scope.range.end)
    return TRUE;
  question->drain = add_rows;
  question->drain_data = &listing;
  if ((report = weft_ask (question, progress, error)) != NULL)
    add_rows (report, &listing);
  return report != NULL;
}

static gboolean
produce (const WeftSqlRequest *request, WeftSqlFeed *feed, WeftProgress *progress, GError **error)
{
  const WeftSqlTable *table = request->table;
  g_autoptr (GArray) kinds = NULL;

  if (table->topic != weft_topic_spans)
    return list (request, NULL, feed, progress, error);

  kinds = weft_spans_list_kinds (table->tables->question->index);
  for (guint i = 0; i < kinds->len; i++)
    {
      const char *kind = g_array_index (kinds, WeftKind, i).name;

      if (weft_sql_conditions_admit_text (request->conditions, table->columns->len - 1, kind)
          && !list (request, kind, feed, progress, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
is_in_scope (const WeftBookmark *bookmark, const WeftTrace *trace, const WeftScope *scope)
{
  const WeftSource *source = weft_trace_find_source (trace, bookmark->source);
  WeftLaneKey thread = { WEFT_LANE_THREAD, source != NULL ? source->machine : 0, bookmark->tid,
                         bookmark->range.begin };

  return weft_range_overlaps (bookmark->range, scope->range)
         && weft_scope_has_thread (scope, &thread)
         && weft_scope_has_cpu (scope, thread.machine, bookmark->cpu);
}

static WeftReport *
list_bookmarks (const WeftQuestion *question, WeftProgress *progress, GError **error)
{
  static const WeftReportColumn columns[] = {
    { "name" },
    { "note" },
    { "start_ns", .unit = WEFT_UNIT_TIME },
    { "end_ns", .unit = WEFT_UNIT_TIME },
    { "cpu", .unit = WEFT_UNIT_ID },
    { "tid", .unit = WEFT_UNIT_ID },
    { "color" },
    { "event" },
  };
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (question->index);
  g_autoptr (WeftBookmarks) bookmarks = weft_bookmarks_open (trace, WEFT_BOOKMARKS_DEFAULT);
  g_autoptr (WeftBookmarkList) all = weft_bookmarks_get_list (bookmarks);
  WeftReport *report = weft_report_new (columns, G_N_ELEMENTS (columns));

  for (const WeftBookmark *item = all->items; item < all->items + all->length; item++)
    if (is_in_scope (item, trace, &question->scope))
      {
        WeftReportCell *cell = weft_report_add_row (report, NULL)->cells;

        cell++->text = weft_report_keep (report, item->name);
        cell++->text = weft_report_keep (report, item->note);
        cell++->number = item->range.begin;
        cell++->number = item->range.end;
        cell++->number = weft_number_unless_negative (item->cpu);
        cell++->number = weft_number_unless_negative (item->tid);
        cell++->text = weft_report_keep (report, item->color);
        cell->text = weft_report_keep (report, item->event);
      }
  return report;
}

void
weft_sql_tables_add_reports (WeftSqlTables *self)
{
  static const WeftSqlTable tables[] = {
    { .name = "threads", .n_rows = 1e3, .topic = weft_topic_threads },
    { .name = "states", .n_rows = 1e6, .topic = weft_topic_states },
    { .name = "spans", .n_rows = 1e5, .topic = weft_topic_spans },
    { .name = "bookmarks", .n_rows = 10, .topic = list_bookmarks },
  };

  for (guint i = 0; i < G_N_ELEMENTS (tables); i++)
    {
      WeftSqlTable model = tables[i];

      model.describe = describe;
      model.produce = produce;
      weft_sql_tables_add (self, model.name, &model);
    }
}
