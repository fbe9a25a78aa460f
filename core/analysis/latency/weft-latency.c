#include "core/analysis/latency/weft-latency.h"

#include <glib/gi18n-lib.h>

#include "core/analysis/latency/weft-quantiles.h"
#include "core/analysis/latency/weft-ranking.h"
#include "core/analysis/report/weft-report-cache.h"
#include "core/analysis/tracks/weft-clues.h"
#include "core/analysis/tracks/weft-track-reports.h"
#include "core/base/weft-edit-distance.h"
#include "core/base/weft-parallel.h"

/* Raise it whenever the same states would give another summary. */
#define VERSION 3
#define RECORD_TIMERS "-k 'sched_*,timer_hrtimer_*'"

enum
{
  GROUP_NAME = WEFT_LATENCY_NAME_COLUMN,
  GROUP_TID = WEFT_LATENCY_TID_COLUMN,
  GROUP_COUNT,
  GROUP_MIN,
  GROUP_MEDIAN,
  GROUP_P99,
  GROUP_MAX,
  GROUP_JITTER,
  GROUP_TOTAL,
  GROUP_LOSSY
};

static const WeftReportColumn group_columns[] = {
  { "name", N_ ("Name"), WEFT_UNIT_TEXT },
  { "tid", N_ ("TID"), WEFT_UNIT_ID },
  { "count", N_ ("Count"), WEFT_UNIT_COUNT, WEFT_MEASURE_ADDS_UP },
  { "min_ns", N_ ("Minimum"), WEFT_UNIT_DURATION },
  { "median_ns", N_ ("Median"), WEFT_UNIT_DURATION },
  { "p99_ns", N_ ("p99"), WEFT_UNIT_DURATION },
  { "max_ns", N_ ("Maximum"), WEFT_UNIT_DURATION, WEFT_MEASURE_MAIN },
  { "jitter_ns", N_ ("Jitter"), WEFT_UNIT_DURATION },
  { "total_ns", N_ ("Total"), WEFT_UNIT_DURATION, WEFT_MEASURE_ADDS_UP },
  { "lossy", N_ ("Near Losses"), WEFT_UNIT_COUNT, WEFT_MEASURE_ADDS_UP },
};

typedef struct
{
  /* The key. */
  const char *name;
  WeftLaneKey thread; /* its id is -1 unless the groups are threads */

  WeftSeries series;
  gint64 total_ns;
  guint64 n_lossy;
  WeftInstance worst;
  gint64 median_ns;
  gint64 p99_ns;
} Group;

typedef struct
{
  guint bar;
  gint64 next_bar_ns;
} Octave;

typedef struct
{
  const WeftLatencyQuery *query;
  gboolean by_name;
  guint64 *histogram;
  WeftProgress *progress;
  WeftQuantiles *quantiles;
  WeftRanking *ranking;
  GHashTable *table;
  GPtrArray *groups;
  Group *recent[256]; /* by the address of their name */
  Octave octaves[64]; /* by the bits of a duration */
  GError *error;
} Summary;

gint64
weft_histogram_bar_begin (guint bar)
{
  static const int steps[] = { 5, 1, 2 };
  gint64 begin = steps[bar % 3];

  if (bar >= WEFT_HISTOGRAM_BARS)
    return G_MAXINT64;
  for (guint decade = 0; bar > 0 && decade < (bar - 1) / 3; decade++)
    begin *= 10;
  return bar > 0 ? begin : 0;
}

/* Each bar begins at least twice as late as the one before, so that only one can begin among the
 * durations of a number of bits. */
static void
lay_out_bars (Summary *summary)
{
  for (guint bits = 0, bar = 0; bits < G_N_ELEMENTS (summary->octaves); bits++)
    {
      while (weft_histogram_bar_begin (bar + 1) <= (gint64) (G_GUINT64_CONSTANT (1) << bits >> 1))
        bar++;
      summary->octaves[bits] = (Octave){ bar, weft_histogram_bar_begin (bar + 1) };
    }
}

static inline guint
find_bar (const Summary *summary, gint64 ns)
{
  const Octave *octave = &summary->octaves[63 - __builtin_clzll ((guint64) ns << 1 | 1)];

  return MIN (octave->bar + (ns >= octave->next_bar_ns), WEFT_HISTOGRAM_BARS - 1);
}

static guint
hash_group (gconstpointer data)
{
  const Group *group = data;

  return g_str_hash (group->name) * 31 + weft_lane_key_hash (&group->thread);
}

static gboolean
groups_equal (gconstpointer a, gconstpointer b)
{
  const Group *x = a, *y = b;

  return weft_lane_key_equal (&x->thread, &y->thread)
         && (x->name == y->name || g_str_equal (x->name, y->name));
}

G_GNUC_NO_INLINE static Group *
look_up_group (Summary *summary, const char *name, WeftLaneKey thread, const WeftInstance *instance)
{
  Group key = { name, thread, .worst = *instance },
        *group = g_hash_table_lookup (summary->table, &key);

  if (group == NULL)
    {
      group = g_memdup2 (&key, sizeof key);
      g_hash_table_add (summary->table, group);
      g_ptr_array_add (summary->groups, group);
    }
  return group;
}

static inline Group *
find_group (Summary *summary, const WeftInstance *instance)
{
  WeftLatencyKind kind = summary->query->kind;
  gboolean by_thread =
      (kind == WEFT_LATENCY_WAKEUP || kind == WEFT_LATENCY_CYCLE || kind == WEFT_LATENCY_TIMER)
      && !summary->by_name;
  const char *name = weft_instance_get_group (instance, kind);
  WeftLaneKey thread =
      by_thread
          ? instance->thread
          : (WeftLaneKey){ WEFT_LANE_THREAD, summary->by_name ? 0 : instance->thread.machine, -1 };
  Group **recent = &summary->recent[GPOINTER_TO_SIZE (name) / 4 % G_N_ELEMENTS (summary->recent)];

  if (G_UNLIKELY (*recent == NULL || (*recent)->name != name
                  || !weft_lane_key_equal (&(*recent)->thread, &thread)))
    *recent = look_up_group (summary, name, thread, instance);
  return *recent;
}

static void
add_instances (const WeftInstance *instances, guint n_instances, gpointer data)
{
  Summary *summary = data;

  if (summary->error != NULL)
    return;

  weft_ranking_add (instances, n_instances, summary->ranking);

  weft_quantiles_begin (summary->quantiles);
  for (const WeftInstance *instance = instances; instance < instances + n_instances; instance++)
    {
      Group *group = find_group (summary, instance);

      weft_quantiles_add (summary->quantiles, &group->series, instance->duration_ns);
      if (__builtin_add_overflow (group->total_ns, instance->duration_ns, &group->total_ns))
        group->total_ns = G_MAXINT64;
      group->n_lossy += instance->lossy;
      if (instance->duration_ns >= group->worst.duration_ns
          && weft_instance_compare (instance, &group->worst) < 0)
        group->worst = *instance;
      summary->histogram[find_bar (summary, instance->duration_ns)]++;
    }
  weft_quantiles_end (summary->quantiles, &summary->error);
}

static void
find_quantile (guint item, gpointer data)
{
  Summary *summary = data;
  Group *group = g_ptr_array_index (summary->groups, item / 2);

  if (!weft_progress_is_cancelled (summary->progress))
    *(item % 2 == 0 ? &group->median_ns : &group->p99_ns) = weft_quantiles_get (
        summary->quantiles, &group->series, item % 2 == 0 ? 50 : 99, summary->progress);
}

static void
report_group (WeftReport *report, const Group *group)
{
  g_autofree char *identity =
      g_strdup_printf ("%s/%u/%" G_GINT64_FORMAT "/%" G_GINT64_FORMAT, group->name,
                       group->thread.machine, group->thread.id, group->thread.birth);
  WeftReportRow *row = weft_report_add_row (report, identity);

  weft_instance_locate (&group->worst, row);
  row->cells[GROUP_NAME].text = weft_report_keep (report, group->name);
  row->cells[GROUP_TID].number = weft_number_unless_negative (group->thread.id);
  row->cells[GROUP_COUNT].number = (gint64) group->series.count;
  row->cells[GROUP_MIN].number = group->series.min;
  row->cells[GROUP_MEDIAN].number = group->median_ns;
  row->cells[GROUP_P99].number = group->p99_ns;
  row->cells[GROUP_MAX].number = group->series.max;
  row->cells[GROUP_JITTER].number = group->series.max - group->series.min;
  row->cells[GROUP_TOTAL].number = group->total_ns;
  row->cells[GROUP_LOSSY].number = (gint64) group->n_lossy;
}

static WeftReport *
new_listing (const WeftQuestion *question)
{
  static const WeftReportColumn columns[] = {
    { "start_ns", N_ ("Start"), WEFT_UNIT_TIME },
    { "duration_ns", N_ ("Duration"), WEFT_UNIT_DURATION, WEFT_MEASURE_MAIN },
    { "tid", N_ ("TID"), WEFT_UNIT_ID },
    { "name", N_ ("Name"), WEFT_UNIT_TEXT },
    { "detail", N_ ("Detail"), WEFT_UNIT_TEXT },
    { "cpu", N_ ("CPU"), WEFT_UNIT_ID },
    { "lossy", N_ ("Near a Loss"), WEFT_UNIT_FLAG },
  };

  return weft_question_new_report (question, columns, G_N_ELEMENTS (columns));
}

static void
list_instance (WeftReport *listing, const WeftInstance *instance)
{
  WeftReportRow *row = weft_report_add_row (listing, NULL);
  WeftReportCell *cell = row->cells;

  weft_instance_locate (instance, row);
  cell++->number = instance->start;
  cell++->number = instance->duration_ns;
  cell++->number = weft_number_unless_negative (instance->thread.id);
  cell++->text = weft_report_keep (listing, instance->name);
  cell++->text = weft_report_keep (listing, instance->detail);
  cell++->number = weft_number_unless_negative (instance->cpu);
  cell->number = instance->lossy;
}

GArray *
weft_latency_list_kinds (WeftIndex *index)
{
  const WeftKind of_lanes[WEFT_LATENCY_SPAN] = {
    { "wakeup", _ ("Wake-Ups"), WEFT_RECORD_SCHEDULER },
    { "syscall", _ ("System Calls"), WEFT_RECORD_SYSCALLS },
    { "irq", _ ("Interrupts"), WEFT_RECORD_INTERRUPTS },
    { "softirq", _ ("Softirqs"), WEFT_RECORD_INTERRUPTS },
    { "cycle", _ ("Cycles"), RECORD_TIMERS },
    { "timer", _ ("Timers"), RECORD_TIMERS },
    { "syscall-no-sleep", _ ("System Calls but Sleeps"), WEFT_RECORD_SYSCALLS },
  };

  g_return_val_if_fail (index != NULL, NULL);

  return g_array_prepend_vals (weft_spans_list_kinds (index), of_lanes, WEFT_LATENCY_SPAN);
}

gboolean
weft_latency_prepare (const WeftQuestion *question,
                      WeftLatencyQuery *query,
                      WeftProgress *progress,
                      GError **error)
{
  WeftIndex *origin = question->compared != NULL ? question->compared : question->index;
  g_autoptr (GArray) kinds = weft_latency_list_kinds (origin);
  guint kind = MIN ((guint) weft_question_find_kind (question, kinds, NULL), WEFT_LATENCY_SPAN);

  /* The user's rules may have spans of those names. */
  if (kind >= WEFT_LATENCY_CYCLE && weft_spans_find (origin, question->kind) != NULL)
    kind = WEFT_LATENCY_SPAN;
  *query = (WeftLatencyQuery){
    kind, NULL, question->scope, question->name, question->min_ns, question->below_ns
  };
  if ((query->hides_sleeps = kind == WEFT_LATENCY_SLEEPLESS))
    query->kind = WEFT_LATENCY_SYSCALL;
  if (query->kind < WEFT_LATENCY_CYCLE)
    return weft_index_build (question->index, progress, error);
  if (kind != WEFT_LATENCY_SPAN)
    return weft_clues_build (question->index, progress, error);
  return (query->spans = weft_question_build_spans (question, kinds, progress, error)) != NULL;
}

typedef struct
{
  const WeftLatencyQuery *query;
  const char *wanted;
  const char *nearest;
  guint distance;
  GHashTable *seen; /* the addresses of names */
} Suggestion;

/* A long name is judged by its start, which is all that people type of it. */
static void
weigh_names (const WeftInstance *instances, guint n_instances, gpointer data)
{
  Suggestion *self = data;

  for (guint i = 0; i < n_instances; i++)
    {
      const char *name = weft_instance_get_group (&instances[i], self->query->kind);
      g_autofree char *start = NULL;
      guint distance;

      if (!g_hash_table_add (self->seen, (char *) name))
        continue;
      start = g_strndup (name, strlen (self->wanted) + 2);
      distance = 2 * weft_edit_distance (self->wanted, start) + (strlen (name) > strlen (start));
      if (distance < self->distance
          || (distance == self->distance && strcmp (name, self->nearest) < 0))
        *self = (Suggestion){ self->query, self->wanted, name, distance, self->seen };
    }
}

static WeftReport *
add_notes (const WeftQuestion *question,
           const WeftLatencyQuery *query,
           WeftReport *report,
           WeftProgress *progress)
{
  g_autoptr (GArray) kinds = weft_latency_list_kinds (question->index);
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  g_autoptr (WeftCatalog) catalog = weft_index_dup_catalog (question->index);
  WeftLatencyQuery all = { query->kind, query->spans, WEFT_SCOPE_ALL };
  Suggestion suggestion = { &all, query->group, NULL, G_MAXUINT, seen };

  if (query->spans != NULL)
    weft_spans_add_notes (query->spans, report);
  else
    report->to_record = g_array_index (kinds, WeftKind, query->kind).to_record;

  if (query->kind == WEFT_LATENCY_WAKEUP && question->topic == weft_topic_instances
      && report->n_drained + report->rows->len > 0)
    weft_report_note_guesses (report, catalog);
  if (query->kind == WEFT_LATENCY_CYCLE && query->group == NULL
      && report->n_drained + report->rows->len == 0)
    weft_report_note (report, "%s", _ ("No thread wakes up at regular intervals here."));
  else if (query->kind == WEFT_LATENCY_CYCLE
           && !weft_clues_have (weft_clues_get (question->index), WEFT_CLUE_TIMER))
    weft_report_note (report, "%s",
                      _ ("Without the events of timers (hrtimer), a cycle counts from its wake-up, "
                         "which may be well after it was due."));

  if (query->group != NULL && report->n_drained + report->rows->len == 0)
    weft_instances_find (question->index, &all, weigh_names, &suggestion, progress, NULL);
  if (suggestion.nearest != NULL && !g_str_equal (suggestion.nearest, query->group))
    weft_report_note (report, _ ("Nothing is called “%s”; the nearest name is “%s”."), query->group,
                      suggestion.nearest);
  return report;
}

WeftReport *
weft_topic_instances (const WeftQuestion *question, WeftProgress *progress, GError **error)
{
  g_return_val_if_fail (question != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  g_autoptr (WeftRanking) ranking = weft_ranking_new (question->limit, WEFT_RANKING_RUN_LENGTH);
  WeftLatencyQuery query;
  WeftInstance instance;
  WeftReport *report;

  if (!weft_latency_prepare (question, &query, progress, error)
      || !weft_instances_find (question->index, &query, weft_ranking_add, ranking, progress, error)
      || !weft_ranking_finish (ranking, error))
    return NULL;

  report = new_listing (question);
  while (weft_question_wants_row (question, report, progress)
         && weft_ranking_next (ranking, &instance))
    list_instance (report, &instance);
  return add_notes (question, &query, report, progress);
}

static gboolean
summarize (const WeftQuestion *question,
           const WeftLatencyQuery *query,
           WeftReport *report,
           WeftProgress *progress,
           GError **error)
{
  g_autoptr (WeftQuantiles) quantiles = weft_quantiles_new ();
  g_autoptr (WeftRanking) ranking = weft_ranking_new (question->n_worst, WEFT_RANKING_RUN_LENGTH);
  g_autoptr (GHashTable) table = g_hash_table_new (hash_group, groups_equal);
  g_autoptr (GPtrArray) groups = g_ptr_array_new_with_free_func (g_free);
  Summary summary = {
    query, question->compared != NULL, report->histogram, progress, quantiles, ranking, table,
    groups
  };
  WeftInstance instance;

  lay_out_bars (&summary);
  weft_instances_find (question->index, query, add_instances, &summary, progress, NULL);
  if (summary.error != NULL)
    {
      g_propagate_error (error, summary.error);
      return FALSE;
    }
  weft_parallel_for (2 * groups->len, weft_index_get_jobs (question->index), find_quantile,
                     &summary);
  if (!weft_ranking_finish (ranking, error) || !weft_progress_check (progress, error))
    return FALSE;

  for (guint i = 0; i < groups->len; i++)
    report_group (report, g_ptr_array_index (groups, i));
  weft_report_sort (report);
  while (weft_ranking_next (ranking, &instance))
    list_instance (report->worst, &instance);
  return TRUE;
}

/* The summary of all that the states show is worth keeping. NULL for any other. */
static char *
make_key (const WeftQuestion *question, const WeftLatencyQuery *query)
{
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (question->index);

  if (query->kind >= WEFT_LATENCY_CYCLE || !weft_scope_is_whole (&question->scope, trace)
      || query->group != NULL || query->min_ns > 0 || query->below_ns > 0)
    return NULL;
  return g_strdup_printf ("latency %d %s %u %d", VERSION, question->kind, question->n_worst,
                          question->compared != NULL);
}

WeftReport *
weft_topic_latency (const WeftQuestion *question, WeftProgress *progress, GError **error)
{
  g_return_val_if_fail (question != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  g_autoptr (WeftReport) report =
      weft_question_new_report (question, group_columns, G_N_ELEMENTS (group_columns));
  g_autofree char *key = NULL;
  WeftLatencyQuery query;

  if (!weft_latency_prepare (question, &query, progress, error))
    return NULL;
  report->histogram = g_new0 (guint64, WEFT_HISTOGRAM_BARS);
  report->worst = new_listing (question);
  key = make_key (question, &query);
  if (key == NULL || !weft_report_load (report, question->index, key))
    {
      if (!summarize (question, &query, report, progress, error))
        return NULL;
      if (key != NULL && weft_index_check (question->index, NULL))
        weft_report_save (report, question->index, key);
    }

  /* The longest call is always that of main(): the one that was late is the one that varies. */
  if (g_str_equal (question->kind, WEFT_SPANS_FUNCTIONS))
    report->columns[GROUP_JITTER].flags |= WEFT_MEASURE_TELLING;
  if (g_str_equal (question->kind, WEFT_SPANS_TIMERS))
    report->columns[GROUP_MEDIAN].title = N_ ("Period");
  /* Its jitter would be taken for that of the timer. */
  if (g_str_equal (question->kind, WEFT_SPANS_CALLBACKS))
    report->columns[GROUP_JITTER].title = N_ ("Spread");
  return add_notes (question, &query, g_steal_pointer (&report), progress);
}
