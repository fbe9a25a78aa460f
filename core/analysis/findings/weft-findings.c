/* Runs the searches, and makes a short list of what they find. */
#include "core/analysis/findings/weft-findings.h"

#include <glib/gi18n-lib.h>

#include "core/analysis/causes/weft-cause-reports.h"
#include "core/analysis/findings/weft-finding.h"
#include "core/analysis/report/weft-report-cache.h"
#include "core/analysis/tracks/weft-clues.h"

/* Raise it whenever the same trace would give other findings. */
#define VERSION 5

static const WeftReportColumn columns[WEFT_FINDINGS_N_COLUMNS] = {
  { "severity" },
  { "kind" },
  { "start_ns", .unit = WEFT_UNIT_TIME },
  { "end_ns", .unit = WEFT_UNIT_TIME },
  { "tid", .unit = WEFT_UNIT_ID },
  { "name" },
  { "count", .unit = WEFT_UNIT_COUNT },
  { "usual_ns", .unit = WEFT_UNIT_DURATION },
  { "cause" },
  { "culprit_tid", .unit = WEFT_UNIT_ID },
  { "culprit_name" },
  { "cause_ns", .unit = WEFT_UNIT_DURATION },
  { "text" },
  { "cpu", .unit = WEFT_UNIT_ID },
  { "group", .unit = WEFT_UNIT_COUNT },
  { "via_tid", .unit = WEFT_UNIT_ID },
};

const char *const weft_finding_kinds[WEFT_N_FINDING_KINDS + 1] = {
  "late-cycle",    "inversion",      "starved",     "slow-span",
  "saturated-cpu", "long-interrupt", "lost-events",
};

static char *
add_count (const WeftFinding *finding)
{
  g_autofree char *count = g_strdup_printf ("%'" G_GUINT64_FORMAT, finding->count);

  /* Translators: what went wrong, and a number above 1. */
  return finding->count > 1 && finding->kind != WEFT_FINDING_LOST_EVENTS
                 && finding->kind != WEFT_FINDING_INVERSION
             ? g_strdup_printf (_ ("%s This is the worst of %s."), finding->text, count)
             : g_strdup (finding->text);
}

static void
add_row (WeftReport *report, const WeftFinding *finding, guint group)
{
  const WeftThread *thread = finding->thread, *culprit = finding->cause.culprit;
  WeftReportRow *row = weft_report_add_row (report, NULL);
  g_autofree char *text = add_count (finding);
  WeftReportCell *cell = row->cells;

  row->text = weft_report_keep (report, text);
  row->range = finding->range;
  row->has_lane = thread != NULL || finding->cpu >= 0;
  row->hex_id = (thread != NULL && thread->hex_id) || (culprit != NULL && culprit->hex_id);
  row->lane = thread != NULL ? weft_lane_key_for_thread (thread)
                             : (WeftLaneKey){ WEFT_LANE_CPU, finding->machine, finding->cpu };
  cell++->text = finding->is_high ? "high" : "low";
  cell++->text = weft_finding_kinds[finding->kind];
  cell++->number = finding->range.begin;
  cell++->number = finding->range.end;
  cell++->number = thread != NULL ? thread->tid : WEFT_NO_NUMBER;
  cell++->text = weft_report_keep (report, finding->name != NULL || thread == NULL ? finding->name
                                                                                   : thread->name);
  cell++->number = (gint64) finding->count;
  cell++->number = weft_number_unless_negative (finding->usual_ns);
  cell++->text = weft_cause_name (finding->cause.cause);
  cell++->number = culprit != NULL ? culprit->tid : WEFT_NO_NUMBER;
  cell++->text = weft_report_keep (report, culprit != NULL ? culprit->name : finding->cause.device);
  cell++->number = finding->cause.ns > 0 ? finding->cause.ns : WEFT_NO_NUMBER;
  cell++->text = row->text;
  cell++->number = weft_number_unless_negative (finding->cpu);
  cell++->number = group;
  cell->number =
      finding->cause.longest.is_waited ? finding->cause.longest.thread->tid : WEFT_NO_NUMBER;
}

static gboolean
coincide (const WeftFinding *a, const WeftFinding *b)
{
  return a->machine == b->machine && a->range.begin < b->range.end && b->range.begin < a->range.end;
}

static gboolean
share_cause (const WeftFinding *a, const WeftFinding *b)
{
  if (!coincide (a, b) || a->cause.ns == 0 || b->cause.ns == 0)
    return FALSE;
  if (a->cause.culprit != NULL)
    return a->cause.culprit == b->cause.culprit || a->cause.culprit == b->thread;
  return a->cause.cause == b->cause.cause && a->cpu == b->cpu && b->cause.culprit == NULL
         && (a->cause.cause == WEFT_CAUSE_THROTTLED || a->cause.cause == WEFT_CAUSE_INTERRUPTS);
}

/* A late cycle, the slow calls within it and the wait within those are one matter. */
static guint
drop_lesser (GArray *findings)
{
  guint n_kept = 0, n_left_out = 0, n_of_kind[WEFT_N_FINDING_KINDS] = { 0 };
  WeftFinding *all = (WeftFinding *) findings->data;

  g_array_sort (findings, weft_finding_compare);
  for (guint i = 0; i < findings->len; i++)
    {
      gboolean is_told = FALSE;

      for (guint j = 0; j < n_kept; j++)
        is_told |=
            all[i].thread == all[j].thread
            && (all[i].thread != NULL || (all[i].kind == all[j].kind && all[i].cpu == all[j].cpu))
            && coincide (&all[i], &all[j]);
      if (!is_told
          && n_of_kind[all[i].kind]++
                 < (all[i].is_high ? WEFT_MAX_FINDINGS : WEFT_MAX_LOW_FINDINGS))
        all[n_kept++] = all[i];
      else
        n_left_out += !is_told;
    }
  g_array_set_size (findings, n_kept);
  return n_left_out;
}

/* Other victims of a cause follow the most serious one. */
static void
add_rows (WeftReport *report, GArray *findings)
{
  for (guint group = 1; findings->len > 0; group++)
    {
      WeftFinding first = g_array_index (findings, WeftFinding, 0);

      add_row (report, &first, group);
      g_array_remove_index (findings, 0);
      for (guint i = 0; i < findings->len;)
        if (share_cause (&first, &g_array_index (findings, WeftFinding, i)))
          {
            add_row (report, &g_array_index (findings, WeftFinding, i), group);
            g_array_remove_index (findings, i);
          }
        else
          i++;
    }
}

/* FALSE if nothing could be checked. */
static gboolean
note_checks (const WeftSearch *search)
{
  WeftReport *report = search->report;
  const WeftCatalog *catalog = search->catalog;
  WeftClues *clues = weft_clues_get (search->question->index);
  guint n_scheduled = 0, n_firmware = 0;

  for (guint i = 0; i < catalog->threads->len; i++)
    {
      const WeftThread *thread = weft_catalog_thread (catalog, i);
      WeftLaneKey lane = weft_lane_key_for_thread (thread);

      if (!weft_scope_has_thread (&search->question->scope, &lane))
        continue;
      n_scheduled += thread->switches > 0;
      n_firmware += thread->switches > 0 && thread->hex_id;
    }
  if (n_scheduled > 0 && weft_scope_get_thread (&search->question->scope) != NULL)
    weft_report_note (report, "%s",
                      _ ("Checked: the chosen threads’ cycles, and their waits for a CPU."));
  else if (n_scheduled > 0)
    weft_report_note (report,
                      _ ("Checked: the cycles of periodic threads (%u), each thread’s waits for a "
                         "CPU (%u), the load of each CPU, and any interrupts."),
                      search->n_periodic, n_scheduled);
  else if (weft_scope_get_thread (&search->question->scope) == NULL)
    weft_report_note (report, "%s",
                      _ ("With the scheduler’s events, Weft could check cycles and waits, and tell "
                         "causes."));
  if (search->n_spans > 0)
    weft_report_note (report, _ ("Checked: the functions and spans that repeat (%u)."),
                      search->n_spans);
  if (n_scheduled == n_firmware)
    return n_scheduled + search->n_spans > 0;

  weft_report_note_guesses (report, catalog);
  if (!weft_clues_have (clues, WEFT_CLUE_TIMER))
    weft_report_note (report, "%s",
                      _ ("With the events of timers (hrtimer), Weft would know when each cycle was "
                         "due, and not only when it was woken."));
  if (!weft_clues_have (clues, WEFT_CLUE_FAULT))
    weft_report_note (report, "%s",
                      _ ("With the events of page faults, Weft could tell them from a thread’s own "
                         "work."));
  return TRUE;
}

static gboolean
search_all (const WeftQuestion *question,
            const GPtrArray *kinds,
            WeftReport *report,
            WeftProgress *progress,
            GError **error)
{
  g_autoptr (GArray) findings = g_array_new (FALSE, FALSE, sizeof (WeftFinding));
  g_autoptr (WeftCatalog) catalog = weft_index_dup_catalog (question->index);
  WeftSearch search = { question, catalog, progress, report, findings };
  guint n_high = 0;
  gboolean has_checked;

  weft_search_threads (&search);
  weft_search_cpus (&search);
  if (!weft_search_outliers (&search, kinds, error))
    return FALSE;

  if (drop_lesser (findings) > 0)
    weft_report_note (report, "%s", _ ("There is more of the same; a shorter range shows it."));
  for (guint i = 0; i < findings->len; i++)
    n_high += g_array_index (findings, WeftFinding, i).is_high;
  add_rows (report, findings);
  has_checked = note_checks (&search);
  if (n_high > 0)
    report->sentence = g_strdup_printf (
        g_dngettext (GETTEXT_PACKAGE, "%u thing went wrong.", "%u things went wrong.", n_high),
        n_high);
  else
    report->sentence =
        g_strdup (report->rows->len > 0 ? _ ("Nothing serious stands out.")
                  : has_checked         ? _ ("Nothing stands out.")
                                        : _ ("Nothing stands out, but there is little to check."));
  return weft_progress_check (progress, error);
}

/* All that the findings depend on, besides the trace and its states. NULL if they are not kept. */
static char *
make_key (const WeftQuestion *question, const GPtrArray *kinds)
{
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (question->index);
  g_autoptr (GString) key = g_string_new (NULL);

  if (!weft_scope_is_whole (&question->scope, trace))
    return NULL;
  /* The sentence and the number stand for the language. */
  g_string_printf (key, "findings %d %s %'d", VERSION, _ ("Nothing stands out."), 1000);
  for (guint i = 0; i < kinds->len; i++)
    {
      WeftTracks *tracks = weft_spans_get_tracks (kinds->pdata[i]);

      /* Their names may come from programs on the disk. */
      if (weft_spans_are_checked (kinds->pdata[i]))
        g_string_append_printf (key, " %u %x %s", tracks->producer.class->version,
                                weft_tracks_hash_names (tracks), tracks->producer.key);
    }
  return g_string_free (g_steal_pointer (&key), FALSE);
}

static WeftReport *
make_brief (const WeftQuestion *question, const WeftReport *full)
{
  static const WeftFindingsColumn kept[] = { WEFT_FINDINGS_SEVERITY, WEFT_FINDINGS_START,
                                             WEFT_FINDINGS_END, WEFT_FINDINGS_TID,
                                             WEFT_FINDINGS_TEXT };
  WeftReportColumn few[G_N_ELEMENTS (kept)];
  WeftReport *brief;

  for (guint i = 0; i < G_N_ELEMENTS (kept); i++)
    few[i] = columns[kept[i]];
  brief = weft_question_new_report (question, few, G_N_ELEMENTS (few));
  brief->sentence = g_strdup (full->sentence);
  for (guint i = 0; i < full->notes->len; i++)
    weft_report_note (brief, "%s", (char *) full->notes->pdata[i]);
  for (guint i = 0; i < full->rows->len; i++)
    {
      const WeftReportRow *source = weft_report_row (full, i);
      WeftReportRow *row = weft_report_add_row (brief, NULL);

      row->lane = source->lane;
      row->hex_id = source->hex_id;
      for (guint j = 0; j < G_N_ELEMENTS (kept); j++)
        row->cells[j] = (WeftReportCell){ .number = source->cells[kept[j]].number,
                                          weft_report_keep (brief, source->cells[kept[j]].text) };
    }
  return brief;
}

WeftReport *
weft_topic_findings (const WeftQuestion *question, WeftProgress *progress, GError **error)
{
  g_return_val_if_fail (question != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  /* Listed first, so that one pass makes them all. */
  g_autoptr (GPtrArray) kinds = weft_spans_list (question->index, NULL);
  g_autoptr (WeftReport) report =
      weft_question_new_report (question, columns, WEFT_FINDINGS_N_COLUMNS);
  g_autofree char *key = NULL;

  if (!weft_clues_build (question->index, progress, error))
    return NULL;
  for (guint i = 0; i < kinds->len; i++)
    if (weft_spans_are_checked (kinds->pdata[i])
        && !weft_producer_build (&weft_spans_get_tracks (kinds->pdata[i])->producer, progress,
                                 error))
      return NULL;

  key = make_key (question, kinds);
  if (key == NULL || !weft_report_load (report, question->index, key))
    {
      if (!search_all (question, kinds, report, progress, error))
        return NULL;
      if (key != NULL && weft_index_check (question->index, NULL))
        weft_report_save (report, question->index, key);
    }
  return g_strcmp0 (question->kind, WEFT_FINDINGS_BRIEF) == 0 ? make_brief (question, report)
                                                              : g_steal_pointer (&report);
}
