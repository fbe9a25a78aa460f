#include "core/analysis/tracks/weft-track-reports.h"

#include <glib/gi18n-lib.h>

#include "core/analysis/resources/weft-chart-report.h"
#include "core/analysis/resources/weft-resources.h"
#include "core/analysis/tracks/weft-clues.h"
#include "core/analysis/tracks/weft-counter.h"
#include "core/analysis/tracks/weft-marker-counters.h"
#include "core/analysis/tracks/weft-rule-lanes.h"
#include "core/base/weft-error.h"
#include "core/base/weft-real.h"
#include "core/base/weft-text.h"

void
weft_tracks_add_all (WeftIndex *index)
{
  g_return_if_fail (index != NULL);

  const WeftRules *rules = weft_index_get_rules (index);

  g_ptr_array_unref (weft_spans_list (index, NULL));
  weft_marker_counters_get (index);
  weft_clues_get (index);
  weft_resources_get (index);
  if (rules != NULL && rules->has_lanes)
    weft_rule_lanes_get (index);
}

static GArray *
list_kinds (WeftIndex *index, gboolean with_instants)
{
  g_autoptr (GPtrArray) list = weft_spans_list (index, NULL);
  GArray *kinds = g_array_new (FALSE, FALSE, sizeof (WeftKind));

  for (guint i = 0; i < list->len; i++)
    {
      const WeftSpans *spans = g_ptr_array_index (list, i);
      WeftKind kind = { weft_spans_get_name (spans), weft_spans_get_title (spans),
                        weft_spans_get_events_to_record (spans) };

      if (with_instants || !weft_spans_are_instants (spans))
        g_array_append_val (kinds, kind);
    }
  return kinds;
}

GArray *
weft_spans_list_kinds (WeftIndex *index)
{
  g_return_val_if_fail (index != NULL, NULL);

  return list_kinds (index, FALSE);
}

static gboolean
check_rules (WeftIndex *index, GError **error)
{
  GError *mistake = NULL;

  g_ptr_array_unref (weft_spans_list (index, &mistake));
  if (mistake != NULL)
    g_propagate_error (error, mistake);
  return mistake == NULL;
}

/* A built-in kind that the trace lacks is no mistake: it has no instances. */
WeftSpans *
weft_question_build_spans (const WeftQuestion *question,
                           const GArray *kinds,
                           WeftProgress *progress,
                           GError **error)
{
  g_return_val_if_fail (question != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  WeftIndex *origin = question->compared != NULL ? question->compared : question->index;
  WeftSpans *spans = weft_spans_find (origin, question->kind);

  if (spans != NULL)
    spans = weft_spans_get_like (question->index, spans, error);
  else if (check_rules (origin, error))
    weft_question_find_kind (question, kinds, error);
  return spans != NULL
                 && weft_producer_build (&weft_spans_get_tracks (spans)->producer, progress, error)
             ? spans
             : NULL;
}

/* The track whose bars are being listed. */
typedef struct
{
  const WeftQuestion *question;
  WeftReport *report;
  WeftTracks *tracks;
  const WeftTrack *track;
  gboolean hex_id;
} Listing;

typedef void (*AddBarFunc) (const Listing *self, const WeftBar *bar);

/* A hexadecimal index may be asked for in decimal, which is how release 1 wrote it. */
static gboolean
path_matches (const char *pattern, const char *path)
{
  g_autoptr (GString) decimal = g_string_new (NULL);
  const char *rest = path, *index;

  while ((index = strstr (rest, "[0x")) != NULL)
    {
      g_string_append_len (decimal, rest, index + 1 - rest);
      weft_text_append_signed (decimal, (gint64) g_ascii_strtoull (index + 1, (char **) &rest, 16));
    }
  g_string_append (decimal, rest);
  return g_pattern_match_simple (pattern, path) || g_pattern_match_simple (pattern, decimal->str);
}

static WeftReport *
list_bars (const WeftQuestion *question,
           WeftTracks *tracks,
           WeftReport *report,
           AddBarFunc add_bar,
           WeftProgress *progress)
{
  g_autoptr (GArray) list = weft_tracks_list (tracks);

  g_array_sort (list, weft_track_compare);
  for (guint i = 0; i < list->len; i++)
    {
      const WeftTrack *track = &g_array_index (list, WeftTrack, i);
      g_autoptr (WeftBarReader) reader = NULL;
      Listing listing = { question, report, tracks, track };
      WeftThread thread;
      WeftBar bar;

      if (!weft_scope_has_thread (&question->scope, &track->thread)
          || (question->name != NULL && !path_matches (question->name, track->title)))
        continue;
      listing.hex_id =
          weft_index_get_thread_by_key (question->index, &track->thread, &thread) && thread.hex_id;
      reader = weft_bar_reader_new (tracks, track, question->scope.range);
      while (weft_question_wants_row (question, report, progress)
             && weft_bar_reader_next (reader, &bar))
        add_bar (&listing, &bar);
    }
  return report;
}

static WeftReportCell *
add_row (const Listing *self, const WeftBar *bar)
{
  WeftReportRow *row = weft_report_add_row (self->report, NULL);

  row->has_lane = self->track->thread.id >= 0;
  row->hex_id = self->hex_id;
  row->lane = self->track->thread;
  row->range = (WeftRange){ bar->begin, bar->end };
  return row->cells;
}

static gboolean
has_senders (const WeftQuestion *question)
{
  return g_str_equal (question->kind, WEFT_SPANS_MESSAGES)
         || g_str_equal (question->kind, WEFT_SPANS_GIVES);
}

static void
add_span (const Listing *self, const WeftBar *bar)
{
  WeftReportCell *cell;
  WeftLaneKey sender;

  if (!weft_scope_has_cpu (&self->question->scope, self->track->thread.machine,
                           (int) bar->number - 1))
    return;
  cell = add_row (self, bar);
  cell++->number = bar->begin;
  cell++->number = bar->is_whole ? bar->end : WEFT_NO_NUMBER;
  cell++->number = weft_number_unless_negative (self->track->thread.id);
  cell++->number = self->track->depth;
  cell++->text = weft_report_keep (self->report, bar->name);
  if (weft_tracks_get_sender (self->tracks, bar, &sender))
    cell->number = sender.id;
}

WeftReport *
weft_topic_spans (const WeftQuestion *question, WeftProgress *progress, GError **error)
{
  g_return_val_if_fail (question != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  static const WeftReportColumn columns[] = {
    { "start_ns", .unit = WEFT_UNIT_TIME },
    { "end_ns", .unit = WEFT_UNIT_TIME },
    { "tid", .unit = WEFT_UNIT_ID },
    { "depth", .unit = WEFT_UNIT_COUNT },
    { "name" },
    { "sender_tid", .unit = WEFT_UNIT_ID },
  };
  g_autoptr (GArray) kinds = list_kinds (question->index, TRUE);
  WeftReport *report;
  WeftSpans *spans;

  if (question->kind != NULL)
    {
      if ((spans = weft_question_build_spans (question, kinds, progress, error)) == NULL)
        return NULL;
      report = weft_question_new_report (question, columns,
                                         G_N_ELEMENTS (columns) - !has_senders (question));
      weft_spans_add_notes (spans, report);
      return list_bars (question, weft_spans_get_tracks (spans), report, add_span, progress);
    }

  if (!check_rules (question->index, error))
    return NULL;
  report = weft_report_new (&(WeftReportColumn){ "kind" }, 1);
  for (guint i = 0; i < kinds->len; i++)
    weft_report_find_row (report, g_array_index (kinds, WeftKind, i).name,
                          g_array_index (kinds, WeftKind, i).name);
  return report;
}

static void
add_value (const Listing *self, const WeftBar *bar)
{
  WeftReportCell *cell = add_row (self, bar);

  cell++->number = bar->begin;
  cell++->number = bar->end;
  cell++->text = weft_report_keep (self->report, self->track->title);
  if (bar->is_real)
    *cell = (WeftReportCell){ .real = weft_real_unpack (bar->number), .form = WEFT_CELL_REAL };
  else
    *cell = (WeftReportCell){ .number = bar->number,
                              .text = weft_report_keep (self->report, bar->name),
                              .form = bar->is_hex ? WEFT_CELL_HEX : WEFT_CELL_BY_UNIT };
}

WeftReport *
weft_topic_lanes (const WeftQuestion *question, WeftProgress *progress, GError **error)
{
  g_return_val_if_fail (question != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  static const WeftReportColumn columns[] = {
    { "start_ns", .unit = WEFT_UNIT_TIME },
    { "end_ns", .unit = WEFT_UNIT_TIME },
    { "path" },
    { "value", .unit = WEFT_UNIT_VALUE },
  };
  WeftTracks *tracks = weft_rule_lanes_get (question->index);

  if (weft_scope_get_cpu (&question->scope) != NULL)
    {
      g_set_error_literal (error, WEFT_ERROR, WEFT_ERROR_USAGE,
                           _ ("The lanes of rules belong to no CPU"));
      return NULL;
    }
  if (tracks == NULL)
    g_set_error_literal (error, WEFT_ERROR, WEFT_ERROR_USAGE,
                         _ ("“lanes” needs --rules FILE, or info/states.rules beside the trace"));
  if (tracks == NULL || !weft_producer_build (&tracks->producer, progress, error))
    return NULL;
  return list_bars (question, tracks,
                    weft_question_new_report (question, columns, G_N_ELEMENTS (columns)), add_value,
                    progress);
}

/* The markers' counter that is called the question's kind, with or without its process. Unless
 * there is just one, it gives NULL; and if there are several, it replaces `error`. */
static WeftChart *
find_marker_chart (const WeftQuestion *question, const GPtrArray *charts, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);
  WeftChart *found = NULL;
  int n_found = 0;

  for (guint i = 0; i < charts->len; i++)
    {
      WeftChart *chart = charts->pdata[i];

      if ((g_str_equal (chart->title, question->kind) || g_str_equal (chart->name, question->kind))
          && (question->scope.machine == WEFT_ANY_MACHINE
              || question->scope.machine == chart->machine))
        {
          g_string_append_printf (names, n_found++ > 0 ? ", %s" : "%s", chart->name);
          found = chart;
        }
    }
  if (n_found > 0)
    g_clear_error (error);
  if (n_found > 1)
    g_set_error (error, WEFT_ERROR, WEFT_ERROR_USAGE,
                 _ ("Several processes have a counter “%s”; choose one of %s"), question->kind,
                 names->str);
  return n_found == 1 ? found : NULL;
}

WeftReport *
weft_topic_counter (const WeftQuestion *question, WeftProgress *progress, GError **error)
{
  g_return_val_if_fail (question != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  const WeftFilter *filter = question->scope.filter;
  g_autoptr (GError) mistake = NULL;
  g_autoptr (GPtrArray) markers = NULL;
  g_autoptr (WeftChart) chart = NULL;
  WeftCounter *counter =
      weft_counter_get (question->index, question->kind,
                        filter != NULL ? weft_filter_get_text (filter) : NULL, &mistake);
  WeftReport *report;

  if (counter != NULL)
    chart = weft_counter_build (counter, progress, error);
  else if ((markers = weft_marker_counters_list (question->index, progress, error)) == NULL)
    return NULL;
  else if ((chart = find_marker_chart (question, markers, &mistake)) != NULL)
    weft_chart_ref (chart);
  else
    g_propagate_error (error, g_steal_pointer (&mistake));
  if (chart == NULL)
    return NULL;
  report = weft_chart_tabulate_counter (chart, question, progress);
  report->heeds_filter = counter != NULL;
  return report;
}
