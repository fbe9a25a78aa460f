#include "core/share/weft-preview.h"

#include <glib/gi18n-lib.h>

#include "core/analysis/tracks/weft-track-reports.h"
#include "core/base/weft-limits.h"
#include "core/export/weft-export.h"
#include "core/export/weft-report-writer.h"
#include "core/index/weft-index-private.h"

#define MAX_BYTES (8 * WEFT_MIB)
#define N_ROWS 8

static WeftQuestion *
new_question (WeftIndex *index, const WeftRules *rules, GError **error)
{
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);
  g_autoptr (WeftQuestion) question = NULL;

  if (rules->counters->len > 0)
    {
      const WeftCounterDefinition *counter = (const WeftCounterDefinition *) rules->counters->data;

      question = weft_question_new (index, weft_topic_counter, counter->field);
      question->n_bins = N_ROWS;
      if ((question->scope.filter = weft_filter_new (trace, counter->filter, NULL, error)) == NULL)
        return NULL;
    }
  else if (rules->spans->len > 0)
    {
      const WeftSpanDefinition *span = (const WeftSpanDefinition *) rules->spans->data;

      if (weft_spans_define (index, span, error) == NULL)
        return NULL;
      question = weft_question_new (index, weft_topic_spans, span->name);
    }
  else
    question = weft_question_new (index, weft_topic_lanes, NULL);
  question->scope.range = index->range;
  question->limit = N_ROWS;
  return g_steal_pointer (&question);
}

static gboolean
write_answer (WeftIndex *index,
              const WeftRules *rules,
              WeftOutput *output,
              guint64 *n_rows,
              WeftProgress *progress,
              GError **error)
{
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);
  g_auto (WeftReportWriter) writer = { output, { .base = weft_trace_time_base (trace) } };
  g_autoptr (WeftQuestion) question = NULL;
  g_autoptr (WeftReport) report = NULL;

  if (rules->feeds_model)
    return weft_index_build (index, progress, error)
           && weft_export_states (index, NULL,
                                  &(WeftExportOptions){ .range = index->range, .limit = N_ROWS },
                                  output, n_rows, weft_progress_get_cancellable (progress), error);
  if ((question = new_question (index, rules, error)) == NULL
      || (report = weft_ask (question, progress, error)) == NULL)
    return FALSE;
  *n_rows = report->rows->len;
  return weft_report_writer_finish (&writer, report, error);
}

char *
weft_preview_rules (WeftTrace *trace,
                    const char *text,
                    WeftRange range,
                    WeftProgress *progress,
                    GError **error)
{
  g_return_val_if_fail (trace != NULL, NULL);
  g_return_val_if_fail (text != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  g_autoptr (WeftRules) rules = weft_rules_parse (text, _ ("Line"), error);
  g_autoptr (GString) table = g_string_new (NULL);
  g_autoptr (WeftOutput) output = weft_output_new_for_string (table);
  g_autoptr (WeftIndex) index = NULL;
  guint64 n_rows = 0;

  if (rules == NULL || !weft_rules_check (rules, trace, error))
    return NULL;
  if (rules->rules->len + rules->spans->len + rules->counters->len == 0)
    return g_strdup ("");

  while (range.end > range.begin && weft_trace_estimate_bytes (trace, range) > MAX_BYTES)
    range.end = range.begin + (range.end - range.begin) / 2;
  index = weft_index_new (trace, &(WeftIndexOptions){ .no_cache = TRUE, .rules = rules });
  index->range = range;
  if (!write_answer (index, rules, output, &n_rows, progress, error))
    return NULL;
  return g_strchomp (g_strdup (n_rows > 0 ? table->str : ""));
}
