#include "core/analysis/report/weft-question.h"

#include <glib/gi18n-lib.h>

#include "core/base/weft-error.h"

#define DRAINED_ROWS 64

static const WeftReportColumn host_column = { "host", N_ ("Host"), WEFT_UNIT_TEXT };

WeftQuestion *
weft_question_new (WeftIndex *index, WeftTopic topic, const char *kind)
{
  g_return_val_if_fail (index != NULL, NULL);

  return weft_question_copy (
      &(WeftQuestion){ index, topic, (char *) kind, WEFT_SCOPE_ALL, G_MAXUINT64 });
}

WeftQuestion *
weft_question_copy (const WeftQuestion *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  WeftQuestion *copy = g_memdup2 (self, sizeof *self);

  weft_index_ref (self->index);
  copy->kind = g_strdup (self->kind);
  copy->name = g_strdup (self->name);
  copy->scope.lanes = self->scope.lanes != NULL ? g_array_copy (self->scope.lanes) : NULL;
  copy->scope.filter = self->scope.filter != NULL ? weft_filter_ref (self->scope.filter) : NULL;
  copy->baseline = NULL;
  return copy;
}

void
weft_question_free (WeftQuestion *self)
{
  g_clear_pointer (&self->scope.lanes, g_array_unref);
  g_clear_pointer (&self->scope.filter, weft_filter_unref);
  g_clear_pointer (&self->baseline, weft_index_unref);
  weft_index_unref (self->index);
  g_free (self->kind);
  g_free (self->name);
  g_free (self);
}

void
weft_question_add_lane (WeftQuestion *self, WeftLaneKey lane)
{
  g_return_if_fail (self != NULL);

  if (self->scope.lanes == NULL)
    self->scope.lanes = g_array_new (FALSE, FALSE, sizeof lane);
  g_array_append_val (self->scope.lanes, lane);
}

static gboolean
names_hosts (const WeftQuestion *self, const WeftTrace *trace)
{
  return trace->machines->len > 1 && self->compared == NULL;
}

WeftReport *
weft_question_new_report (const WeftQuestion *self,
                          const WeftReportColumn *columns,
                          guint n_columns)
{
  g_return_val_if_fail (self != NULL, NULL);

  g_autoptr (WeftTrace) trace = weft_index_dup_trace (self->index);
  g_autoptr (GArray) all = g_array_new (FALSE, FALSE, sizeof *columns);

  g_array_append_vals (all, columns, n_columns);
  if (names_hosts (self, trace))
    g_array_append_val (all, host_column);
  return weft_report_new ((WeftReportColumn *) all->data, all->len);
}

static void
fill_in_hosts (const WeftQuestion *self, WeftReport *report)
{
  g_autoptr (WeftTrace) trace = NULL;

  if (report->columns[report->n_columns - 1].title != host_column.title)
    return;
  trace = weft_index_dup_trace (self->index);
  for (guint i = 0; i < report->rows->len; i++)
    {
      WeftReportRow *row = g_ptr_array_index (report->rows, i);

      if (row->lane.machine < trace->machines->len)
        row->cells[report->n_columns - 1].text =
            weft_report_keep (report, trace->machines->pdata[row->lane.machine]);
    }
}

gboolean
weft_question_wants_row (const WeftQuestion *self, WeftReport *report, WeftProgress *progress)
{
  gboolean goes_on = !weft_progress_is_cancelled (progress);

  if (self->drain != NULL && report->rows->len >= DRAINED_ROWS)
    {
      fill_in_hosts (self, report);
      goes_on &= self->drain (report, self->drain_data);
      report->n_drained += report->rows->len;
      weft_report_empty (report);
    }
  return goes_on && report->n_drained + report->rows->len < self->limit;
}

int
weft_question_find_kind (const WeftQuestion *self, const GArray *kinds, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);

  g_return_val_if_fail (self != NULL, -1);
  g_return_val_if_fail (kinds != NULL, -1);
  g_return_val_if_fail (error == NULL || *error == NULL, -1);

  for (guint i = 0; i < kinds->len; i++)
    {
      const char *name = g_array_index (kinds, WeftKind, i).name;

      if (g_str_equal (name, self->kind))
        return (int) i;
      g_string_append_printf (names, "%s%s", i > 0 ? ", " : "", name);
    }
  g_set_error (error, WEFT_ERROR, WEFT_ERROR_USAGE,
               kinds->len > 0 ? _ ("There is no kind “%s”; this trace has %s")
                              : _ ("There is no kind “%s”; this trace has no spans%s"),
               self->kind, names->str);
  return -1;
}

static gboolean
is_from_lttng (const WeftTrace *trace)
{
  for (guint i = 0; i < trace->sources->len; i++)
    {
      const char *tracer =
          weft_schema_get_env (weft_trace_source (trace, i)->schema, "tracer_name");

      if (tracer != NULL && g_str_has_prefix (tracer, "lttng"))
        return TRUE;
    }
  return FALSE;
}

/* For an empty answer of which the topic has said nothing. */
static void
explain_emptiness (const WeftQuestion *question, WeftReport *report)
{
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (question->index);
  const WeftScope *scope = &question->scope;

  if (scope->range.begin > trace->range.begin || scope->range.end < trace->range.end)
    weft_report_note (report, "%s", _ ("The range has nothing for this table."));
  else if (scope->lanes != NULL || scope->machine != WEFT_ANY_MACHINE)
    weft_report_note (report, "%s", _ ("That thread, CPU or host has nothing for this table."));
  else if (question->name != NULL || (scope->filter != NULL && report->heeds_filter))
    weft_report_note (report, "%s", _ ("Nothing matches."));
  else
    weft_report_note (report, "%s", _ ("This table needs events that the trace does not have."));
  if (report->to_record != NULL && is_from_lttng (trace))
    weft_report_note (report, _ ("Its events are recorded with: lttng enable-event %s"),
                      report->to_record);
}

static WeftReport *
answer (const WeftQuestion *question, WeftProgress *progress, GError **error)
{
  g_autoptr (WeftReport) report = question->topic (question, progress, error);

  if (report == NULL || !weft_progress_check (progress, error)
      || !weft_index_check (question->index, error))
    return NULL;
  if (report->n_drained + report->rows->len == 0 && report->notes->len == 0
      && report->sentence == NULL && question->limit > 0)
    explain_emptiness (question, report);
  if (question->scope.filter != NULL && !report->heeds_filter)
    weft_report_note (report, "%s", _ ("The filter does not apply to this table."));
  fill_in_hosts (question, report);
  if (report->worst != NULL)
    fill_in_hosts (question, report->worst);
  return g_steal_pointer (&report);
}

/* The same CPUs in another trace, and its threads of the same names. */
static GArray *
match_lanes (const WeftQuestion *question)
{
  g_autoptr (WeftCatalog) ours = weft_index_dup_catalog (question->index);
  g_autoptr (WeftCatalog) theirs = weft_index_dup_catalog (question->baseline);
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);
  GArray *lanes = g_array_copy (question->scope.lanes);

  /* No thread has this id, so that finding none does not leave them open. */
  for (WeftLaneKey *lane = (WeftLaneKey *) lanes->data;
       lane < (WeftLaneKey *) lanes->data + lanes->len; lane++)
    *lane = (WeftLaneKey){ lane->kind, WEFT_ANY_MACHINE,
                           lane->kind == WEFT_LANE_THREAD ? G_MININT64 : lane->id };
  for (guint i = 0; weft_scope_get_thread (&question->scope) != NULL && i < ours->threads->len; i++)
    {
      WeftLaneKey lane = weft_lane_key_for_thread (weft_catalog_thread (ours, i));

      if (weft_scope_has_thread (&question->scope, &lane))
        g_hash_table_add (names, (char *) weft_catalog_thread (ours, i)->name);
    }
  for (guint i = 0; i < theirs->threads->len; i++)
    if (g_hash_table_contains (names, weft_catalog_thread (theirs, i)->name))
      g_array_append_vals (
          lanes, (WeftLaneKey[]){ weft_lane_key_for_thread (weft_catalog_thread (theirs, i)) }, 1);
  return lanes;
}

/* The host of the same name, or else any. */
static guint
match_machine (const WeftQuestion *question, const WeftTrace *theirs)
{
  g_autoptr (WeftTrace) ours = weft_index_dup_trace (question->index);
  guint machine = question->scope.machine;

  return machine < ours->machines->len
                 && g_ptr_array_find_with_equal_func (
                     theirs->machines, ours->machines->pdata[machine], g_str_equal, &machine)
             ? machine
             : WEFT_ANY_MACHINE;
}

/* Both sides must be narrowed alike, though another trace has other threads and hosts. */
static WeftReport *
answer_in_other (const WeftQuestion *question,
                 WeftQuestion side,
                 WeftProgress *progress,
                 GError **error)
{
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (question->baseline);
  g_autoptr (GArray) lanes = NULL;
  g_autoptr (WeftFilter) filter = NULL;

  if (question->scope.lanes != NULL)
    {
      if (!weft_index_build (question->index, progress, error)
          || !weft_index_build (question->baseline, progress, error))
        return NULL;
      lanes = match_lanes (question);
    }
  if (side.scope.filter != NULL
      && (filter = weft_filter_new (trace, weft_filter_get_text (side.scope.filter), NULL, error))
             == NULL)
    return NULL;
  side.scope = (WeftScope){ side.scope.range, match_machine (question, trace), lanes, filter };
  return answer (&side, progress, error);
}

static WeftReport *
compare (const WeftQuestion *question, WeftProgress *progress, GError **error)
{
  WeftQuestion side = *question;
  g_autoptr (WeftReport) now = NULL;
  g_autoptr (WeftReport) before = NULL;

  side.limit = G_MAXUINT64;
  side.drain = NULL;
  side.compared = question->baseline != question->index ? question->index : NULL;
  if ((now = answer (&side, progress, error)) == NULL)
    return NULL;

  side.index = question->baseline;
  side.scope.range = question->baseline_range;
  side.n_worst = 0;
  side.scope.filter = now->heeds_filter ? side.scope.filter : NULL;
  before = side.compared != NULL ? answer_in_other (question, side, progress, error)
                                 : answer (&side, progress, error);
  if (before != NULL)
    return weft_report_compare (now, before);
  g_prefix_error (error, "%s: ", _ ("Baseline"));
  return NULL;
}

WeftReport *
weft_ask (const WeftQuestion *question, WeftProgress *progress, GError **error)
{
  g_return_val_if_fail (question != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  WeftReport *report = (question->baseline != NULL ? compare : answer) (question, progress, error);

  if (report != NULL && report->n_drained + report->rows->len > question->limit)
    g_ptr_array_set_size (report->rows, (int) (question->limit - report->n_drained));
  return report;
}

void
weft_report_note_guesses (WeftReport *report, const WeftCatalog *catalog)
{
  g_return_if_fail (report != NULL);
  g_return_if_fail (catalog != NULL);

  if (catalog->lacks_wakeups)
    weft_report_note (report, "%s",
                      _ ("The trace has no wake-ups, so it shows neither what a thread waited for "
                         "nor when it became ready. Record sched_waking too."));
  else if (catalog->lacks_interrupts)
    weft_report_note (report, "%s",
                      _ ("The trace has no interrupts, so a waker may only be the thread that one "
                         "interrupted. Record the events of interrupts and timers too."));
}
