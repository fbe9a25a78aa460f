#include "core/analysis/causes/weft-cause-reports.h"

#include <glib/gi18n-lib.h>

#include "core/analysis/causes/weft-budget.h"
#include "core/analysis/causes/weft-wakeups.h"
#include "core/analysis/causes/weft-why-text.h"
#include "core/analysis/tracks/weft-clues.h"
#include "core/base/weft-error.h"
#include "core/base/weft-text.h"
#include "core/base/weft-time-text.h"
#include "core/query/weft-threads.h"

#define WAKEUPS_AT_ONCE 200000

/* If the id is reused, a thread that is dead by then gives way to the next within the range. */
static WeftLaneKey
choose_life (const WeftQuestion *question, WeftReport *report, WeftThread chosen)
{
  g_autoptr (WeftCatalog) catalog = weft_index_dup_catalog (question->index);
  g_autofree char *tid = g_strdup_printf ("%" G_GINT64_FORMAT, chosen.tid);
  WeftRange range = question->scope.range;

  for (guint i = 0; i < catalog->threads->len; i++)
    {
      const WeftThread *later = weft_catalog_thread (catalog, i);

      if (later->tid != chosen.tid || later->machine != chosen.machine
          || later->birth <= chosen.birth || later->birth > range.end)
        continue;
      if (chosen.death < range.begin)
        chosen = *later;
      else
        weft_report_note (
            report, _ ("Several threads had the id %s. This is the first; --from chooses."), tid);
    }
  return weft_lane_key_for_thread (&chosen);
}

/* Finds the one thread that the scope means at the begin of its range. */
static gboolean
find_thread (const WeftQuestion *question, WeftReport *report, WeftLaneKey *lane, GError **error)
{
  const WeftLaneKey *wanted = weft_scope_get_thread (&question->scope);
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (question->index);
  g_autofree char *tid = g_strdup_printf ("%" G_GINT64_FORMAT, wanted->id);
  guint n_found = 0;

  *lane = *wanted;
  if (wanted->birth != WEFT_ANY_BIRTH)
    return TRUE;
  for (guint machine = 0; machine < trace->machines->len; machine++)
    {
      WeftLaneKey key = { WEFT_LANE_THREAD, machine, wanted->id, question->scope.range.begin };
      WeftThread thread;

      if (weft_scope_has_thread (&question->scope, &key)
          && weft_index_get_thread_by_key (question->index, &key, &thread) && n_found++ == 0)
        *lane = choose_life (question, report, thread);
    }
  if (n_found > 1)
    weft_report_note (report,
                      _ ("Several hosts have a thread %s. This is that of %s; --host chooses."),
                      tid, (char *) trace->machines->pdata[lane->machine]);
  else if (n_found == 0)
    g_set_error (error, WEFT_ERROR, WEFT_ERROR_USAGE,
                 _ ("The trace has no thread %s; “weft-cli threads” lists them"), tid);
  return n_found > 0;
}

static WeftReport *
new_steps (const WeftQuestion *question)
{
  static const WeftReportColumn columns[] = {
    { "start_ns", .unit = WEFT_UNIT_TIME },
    { "end_ns", .unit = WEFT_UNIT_TIME },
    { "tid", .unit = WEFT_UNIT_ID },
    { "name" },
    { "state" },
    { "behind_tid", .unit = WEFT_UNIT_ID },
    { "behind_name" },
    { "cpu", .unit = WEFT_UNIT_ID },
    { "detail" },
    { "cause" },
  };

  return weft_question_new_report (question, columns, G_N_ELEMENTS (columns));
}

/* Scripts know three causes of a step. */
static const char *
name_step_cause (const WeftWhyStep *step)
{
  if (step->cause == WEFT_CAUSE_TIMER || step->cause == WEFT_CAUSE_DISK)
    return weft_cause_name (step->cause);
  return step->ends_in_interrupt || step->cause == WEFT_CAUSE_INTERRUPTS ? "interrupt" : NULL;
}

static void
add_step (WeftReport *listing, const WeftWhyStep *step)
{
  WeftReportRow *row = weft_report_add_row (listing, NULL);
  WeftReportCell *cell = row->cells;
  g_autofree char *doing = weft_why_step_describe (step);

  row->hex_id = step->thread->hex_id;
  row->has_lane = TRUE;
  row->lane = weft_lane_key_for_thread (step->thread);
  row->range = (WeftRange){ step->begin, step->end };
  row->text = weft_report_keep (listing, doing);
  cell++->number = step->begin;
  cell++->number = step->end;
  cell++->number = step->thread->tid;
  cell++->text = weft_report_keep (listing, step->thread->name);
  cell++->text = weft_state_name (step->state);
  cell++->number = step->behind != NULL ? step->behind->tid
                   : step->is_cpu_idle  ? 0
                                        : WEFT_NO_NUMBER;
  cell++->text = weft_report_keep (listing, step->behind != NULL ? step->behind->name
                                            : step->is_cpu_idle  ? "idle"
                                                                 : NULL);
  cell++->number = weft_state_is_blocked (step->state) ? WEFT_NO_NUMBER
                                                       : weft_number_unless_negative (step->cpu);
  cell++->text = weft_report_keep (listing, step->cause == WEFT_CAUSE_INTERRUPTS ? step->device
                                                                                 : step->syscall);
  cell->text = name_step_cause (step);
}

typedef struct
{
  const WeftQuestion *question;
  WeftReport *report;
} Steps;

static void
take_step (const WeftWhyStep *step, gpointer data)
{
  Steps *steps = data;

  if (weft_question_wants_row (steps->question, steps->report, NULL))
    add_step (steps->report, step);
  else
    steps->report->n_left_out++;
}

/* While the index is being built, the clues are too, and must not be waited for. */
static WeftCatalog *
prepare (const WeftQuestion *question, WeftReport *report, WeftProgress *progress, GError **error)
{
  WeftCatalog *catalog;

  if (weft_index_is_complete (question->index)
      && !weft_clues_build (question->index, progress, error))
    return NULL;
  catalog = weft_index_dup_catalog (question->index);
  weft_report_note_guesses (report, catalog);
  return catalog;
}

WeftReport *
weft_topic_why (const WeftQuestion *question, WeftProgress *progress, GError **error)
{
  g_return_val_if_fail (question != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  g_autoptr (WeftReport) report = new_steps (question);
  WeftRange range = question->scope.range;
  WeftLaneKey lane;
  WeftTime time;
  WeftWhy why;
  g_autoptr (WeftCatalog) catalog = prepare (question, report, progress, error);

  if (catalog == NULL || !find_thread (question, report, &lane, error))
    return NULL;
  time = range.begin == range.end
             ? range.begin
             : weft_why_find_longest_wait (question->index, &lane, range, progress);
  if (time == WEFT_TIME_NONE)
    return g_steal_pointer (&report);
  if (!weft_why_explain (question->index, catalog, &lane, time, take_step,
                         &(Steps){ question, report }, &why, progress, error))
    return NULL;

  report->sentence = weft_why_to_sentence (&why);
  report->is_inconclusive = why.wait.state == WEFT_STATE_UNKNOWN;
  return g_steal_pointer (&report);
}

static void
add_share (WeftReport *report, const WeftShare *share, const WeftThread *thread)
{
  WeftReportRow *row = weft_report_add_row (report, NULL);
  const WeftThread *shown = share->culprit != NULL ? share->culprit : share->longest.thread;
  g_autofree char *doing = weft_share_describe (share, thread);
  WeftReportCell *cell = row->cells;

  row->has_lane = TRUE;
  row->hex_id = shown->hex_id;
  row->lane = weft_lane_key_for_thread (shown);
  row->range = (WeftRange){ share->longest.begin, share->longest.end };
  row->text = weft_report_keep (report, doing);
  *cell++ = (WeftReportCell){ .number = share->cause, weft_cause_name (share->cause) };
  cell++->number = share->culprit != NULL ? share->culprit->tid : WEFT_NO_NUMBER;
  cell++->text =
      weft_report_keep (report, share->culprit != NULL ? share->culprit->name : share->device);
  cell++->number = share->ns;
  cell->text = row->text;
}

WeftReport *
weft_topic_budget (const WeftQuestion *question, WeftProgress *progress, GError **error)
{
  g_return_val_if_fail (question != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  static const WeftReportColumn columns[] = {
    { "cause" },        { "culprit_tid", .unit = WEFT_UNIT_ID },
    { "culprit_name" }, { "duration_ns", .unit = WEFT_UNIT_DURATION },
    { "text" },
  };
  g_autoptr (WeftReport) report =
      weft_question_new_report (question, columns, G_N_ELEMENTS (columns));
  g_autoptr (WeftCatalog) catalog = prepare (question, report, progress, error);
  g_autoptr (GArray) shares = NULL;
  const WeftThread *thread;
  WeftLaneKey lane;
  WeftRange range;

  if (catalog == NULL || !find_thread (question, report, &lane, error))
    return NULL;
  if ((thread = weft_catalog_find_thread (catalog, question->index, &lane)) == NULL)
    return g_steal_pointer (&report);
  range = weft_range_intersect (weft_range_intersect (question->scope.range, catalog->range),
                                (WeftRange){ thread->birth, thread->death });
  if (range.begin >= range.end)
    return g_steal_pointer (&report);

  shares = weft_budget_find (question->index, catalog, thread, range, progress);
  for (guint i = 0; i < shares->len; i++)
    add_share (report, &g_array_index (shares, WeftShare, i), thread);
  if (shares->len > 0)
    {
      const WeftShare *main = &g_array_index (shares, WeftShare, 0);
      g_autofree char *name = weft_thread_tell_apart (thread, main->culprit, main->longest.thread);
      g_autofree char *share = weft_duration_format (main->ns);
      g_autofree char *length = weft_duration_format (range.end - range.begin);
      /* Translators: two durations, a thread, and "running" or "ready but behind…". */
      g_autofree char *sentence = g_strdup_printf (_ ("For %s of these %s, %s was %s."), share,
                                                   length, name, weft_report_row (report, 0)->text);

      report->sentence = weft_text_line (sentence, -1);
      report->is_inconclusive =
          main->longest.state == WEFT_STATE_UNKNOWN && main->cause != WEFT_CAUSE_LOCK;
    }
  return g_steal_pointer (&report);
}

static WeftReport *
new_wakeups (const WeftQuestion *question)
{
  static const WeftReportColumn columns[] = {
    { "time_ns", .unit = WEFT_UNIT_TIME },
    { "waker_tid", .unit = WEFT_UNIT_ID },
    { "waker_name" },
    { "tid", .unit = WEFT_UNIT_ID },
    { "name" },
    { "latency_ns", .unit = WEFT_UNIT_DURATION },
    { "cpu", .unit = WEFT_UNIT_ID },
  };

  return weft_question_new_report (question, columns, G_N_ELEMENTS (columns));
}

static void
add_wakeup (WeftReport *listing, const WeftWakeup *wakeup)
{
  WeftReportRow *row = weft_report_add_row (listing, NULL);
  WeftReportCell *cell = row->cells;

  row->lane = wakeup->woken;
  row->hex_id = wakeup->hex_id;
  cell++->number = wakeup->time;
  cell++->number = wakeup->by_thread ? wakeup->waker.id : WEFT_NO_NUMBER;
  cell++->text = weft_report_keep (listing, wakeup->waker_name);
  cell++->number = wakeup->woken.id;
  cell++->text = weft_report_keep (listing, wakeup->woken_name);
  cell++->number = weft_number_unless_negative (wakeup->latency_ns);
  cell->number = weft_number_unless_negative (wakeup->cpu);
}

/* Each round asks for one instant again, so that wake-ups at the same time are not split. */
WeftReport *
weft_topic_wakeups (const WeftQuestion *question, WeftProgress *progress, GError **error)
{
  g_return_val_if_fail (question != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  WeftRange range = question->scope.range;
  gboolean is_last = FALSE;
  g_autoptr (WeftReport) report = new_wakeups (question);
  g_autoptr (WeftCatalog) catalog = weft_index_dup_catalog (question->index);
  WeftLaneKey lane;

  if (!find_thread (question, report, &lane, error))
    return NULL;

  report->to_record = WEFT_RECORD_SCHEDULER;
  while (!is_last && weft_question_wants_row (question, report, progress))
    {
      g_autoptr (GArray) found = weft_wakeups_find (question->index, &lane, range,
                                                    weft_scope_get_cpu (&question->scope) == NULL
                                                        ? MIN (question->limit, WAKEUPS_AT_ONCE)
                                                        : WAKEUPS_AT_ONCE,
                                                    progress);
      const WeftWakeup *wakeups;

      if (found == NULL)
        break;
      wakeups = (const WeftWakeup *) found->data;
      is_last = found->len < WAKEUPS_AT_ONCE;
      if (!is_last)
        range.begin = MAX (wakeups[found->len - 1].time, wakeups[0].time + 1);
      for (guint i = 0; i < found->len && (is_last || wakeups[i].time < range.begin)
                        && weft_question_wants_row (question, report, progress);
           i++)
        if (weft_scope_has_cpu (&question->scope, lane.machine, wakeups[i].cpu))
          add_wakeup (report, &wakeups[i]);
    }
  if (report->n_drained + report->rows->len > 0)
    weft_report_note_guesses (report, catalog);
  return g_steal_pointer (&report);
}
