#include "core/analysis/latency/weft-latency.h"

#include <glib/gi18n-lib.h>

#include "core/analysis/latency/weft-quantiles.h"
#include "core/analysis/latency/weft-ranking.h"
#include "core/analysis/weft-listings.h"
#include "core/base/weft-parallel.h"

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
  gint64 tid; /* or -1 */
  guint machine;

  WeftSeries series;
  gint64 total_ns;
  guint64 n_lossy;
  WeftInstance worst;
  gint64 median_ns;
  gint64 p99_ns;
} Group;

typedef struct
{
  const WeftLatencyQuery *query;
  WeftLatency *result;
  WeftProgress *progress;
  WeftQuantiles *quantiles;
  WeftRanking *ranking;
  GHashTable *table;
  GPtrArray *groups;
  Group *recent[256]; /* by the address of their name */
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

static guint
find_bar (gint64 ns)
{
  guint bar = 1;

  if (ns == 0)
    return 0;
  for (; ns >= 10; ns /= 10)
    bar += 3;
  return MIN (bar + (ns >= 2) + (ns >= 5), WEFT_HISTOGRAM_BARS - 1);
}

static guint
hash_group (gconstpointer data)
{
  const Group *group = data;

  return g_str_hash (group->name) * 31 + (guint) group->tid;
}

static gboolean
groups_equal (gconstpointer a, gconstpointer b)
{
  const Group *x = a, *y = b;

  return x->tid == y->tid && x->machine == y->machine
         && (x->name == y->name || g_str_equal (x->name, y->name));
}

static Group *
find_group (Summary *summary, const WeftInstance *instance)
{
  gboolean by_thread = summary->query->kind == WEFT_LATENCY_WAKEUP && !summary->query->by_name;
  Group key = { weft_instance_get_group (instance, summary->query->kind),
                by_thread ? instance->tid : -1, by_thread ? instance->machine : 0 };
  Group **recent =
      &summary->recent[GPOINTER_TO_SIZE (key.name) / 4 % G_N_ELEMENTS (summary->recent)];

  if (*recent != NULL && groups_equal (*recent, &key))
    return *recent;
  if ((*recent = g_hash_table_lookup (summary->table, &key)) == NULL)
    {
      key.worst = *instance;
      *recent = g_memdup2 (&key, sizeof key);
      g_hash_table_add (summary->table, *recent);
      g_ptr_array_add (summary->groups, *recent);
    }
  return *recent;
}

static void
add_instances (const WeftInstance *instances, guint n_instances, gpointer data)
{
  Summary *summary = data;

  if (summary->error != NULL)
    return;

  weft_ranking_add (instances, n_instances, summary->ranking);
  summary->result->count += n_instances;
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
      summary->result->histogram[find_bar (instance->duration_ns)]++;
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
      g_strdup_printf ("%s/%u/%" G_GINT64_FORMAT, group->name, group->machine, group->tid);
  WeftReportRow *row = weft_report_add_row (report, identity);

  weft_instance_locate (&group->worst, row);
  row->cells[GROUP_NAME].text = weft_report_keep (report, group->name);
  row->cells[GROUP_TID].number = weft_number_unless_negative (group->tid);
  row->cells[GROUP_COUNT].number = (gint64) group->series.count;
  row->cells[GROUP_MIN].number = group->series.min;
  row->cells[GROUP_MEDIAN].number = group->median_ns;
  row->cells[GROUP_P99].number = group->p99_ns;
  row->cells[GROUP_MAX].number = group->series.max;
  row->cells[GROUP_JITTER].number = group->series.max - group->series.min;
  row->cells[GROUP_TOTAL].number = group->total_ns;
  row->cells[GROUP_LOSSY].number = (gint64) group->n_lossy;
}

WeftLatency *
weft_latency_compute (WeftIndex *index,
                      const WeftLatencyQuery *query,
                      guint n_worst,
                      WeftProgress *progress,
                      GError **error)
{
  g_autoptr (WeftLatency) self = g_atomic_rc_box_new0 (WeftLatency);
  g_autoptr (WeftQuantiles) quantiles = weft_quantiles_new (error);
  g_autoptr (WeftRanking) ranking = weft_ranking_new (n_worst, WEFT_RANKING_RUN_LENGTH);
  g_autoptr (GHashTable) table = g_hash_table_new (hash_group, groups_equal);
  g_autoptr (GPtrArray) groups = g_ptr_array_new_with_free_func (g_free);
  Summary summary = { query, self, progress, quantiles, ranking, table, groups };
  WeftInstance instance;

  self->groups = weft_report_new (group_columns, G_N_ELEMENTS (group_columns));
  self->worst = weft_listing_new_for_instances ();
  if (quantiles == NULL)
    return NULL;

  weft_instances_find (index, query, add_instances, &summary, progress, NULL);
  if (summary.error != NULL)
    {
      g_propagate_error (error, summary.error);
      return NULL;
    }
  weft_parallel_for (2 * groups->len, weft_index_get_jobs (index), find_quantile, &summary);
  if (!weft_progress_check (progress, error) || !weft_ranking_finish (ranking, error))
    return NULL;

  for (guint i = 0; i < groups->len; i++)
    report_group (self->groups, g_ptr_array_index (groups, i));
  weft_report_sort (self->groups);
  while (weft_ranking_next (ranking, &instance))
    weft_listing_add_instance (self->worst, &instance);
  return g_steal_pointer (&self);
}

WeftLatency *
weft_latency_ref (WeftLatency *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear_latency (gpointer data)
{
  WeftLatency *self = data;

  weft_report_unref (self->groups);
  weft_report_unref (self->worst);
}

void
weft_latency_unref (WeftLatency *self)
{
  g_atomic_rc_box_release_full (self, clear_latency);
}
