#include "core/analysis/resources/weft-chart-report.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "core/analysis/resources/weft-resources.h"

#define BINS_AT_ONCE 256

static const WeftReportColumn resource_columns[] = {
  { "start_ns", .unit = WEFT_UNIT_TIME },
  { "end_ns", .unit = WEFT_UNIT_TIME },
  { "resource" },
  { "series" },
  { "unit" },
  { "value", .unit = WEFT_UNIT_VALUE },
  { "min", .unit = WEFT_UNIT_VALUE },
  { "max", .unit = WEFT_UNIT_VALUE },
};

typedef void (*AddRowFunc) (WeftReport *report,
                            const WeftChart *chart,
                            const WeftChartSeries *series,
                            WeftRange range,
                            WeftCounterBin bin);

static void
list_bins (const WeftChart *chart,
           const WeftQuestion *question,
           WeftReport *report,
           AddRowFunc add_row,
           WeftProgress *progress)
{
  WeftRange range = weft_range_intersect (question->scope.range, chart->range);
  WeftGrid grid = { range.begin, MAX (range.end - range.begin, 0) / MAX (question->n_bins, 1) + 1 };

  if (chart->note != NULL)
    weft_report_note (report, "%s", chart->note);
  /* The last bin may be shorter than the others, and so is asked for by itself. */
  while (grid.begin <= range.end && weft_question_wants_row (question, report, progress))
    {
      g_autofree WeftCounterBin *bins = NULL;

      grid.bin_ns = MIN (grid.bin_ns, range.end + 1 - grid.begin);
      grid.n_bins = MIN ((range.end + 1 - grid.begin) / grid.bin_ns, BINS_AT_ONCE);
      bins = weft_chart_read (chart, chart->series->len, &grid);
      for (guint i = 0; i < grid.n_bins; i++, grid.begin += grid.bin_ns)
        for (guint j = 0;
             j < chart->series->len && weft_question_wants_row (question, report, progress); j++)
          add_row (report, chart, weft_chart_series (chart, j),
                   (WeftRange){ grid.begin, grid.begin + grid.bin_ns }, bins[j * grid.n_bins + i]);
    }
}

static WeftReportCell *
begin_row (WeftReport *report, const WeftChart *chart, WeftRange range)
{
  WeftReportRow *row = weft_report_add_row (report, NULL);

  row->lane.machine = chart->machine;
  row->range = range;
  row->cells[0].number = range.begin;
  row->cells[1].number = range.end;
  return row->cells + 2;
}

/* A mean's further digits are those of the division, not of the trace. */
static double
get_value (const WeftChart *chart, WeftCounterBin bin)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  return chart->style == WEFT_CHART_LEVEL
             ? bin.last
             : g_ascii_strtod (g_ascii_formatd (text, sizeof text, "%.7g", bin.last), NULL);
}

static WeftReportCell
real_or_nothing (double value)
{
  return isnan (value) ? (WeftReportCell){ .number = WEFT_NO_NUMBER }
                       : (WeftReportCell){ .real = value, .form = WEFT_CELL_REAL };
}

static void
add_resource (WeftReport *report,
              const WeftChart *chart,
              const WeftChartSeries *series,
              WeftRange range,
              WeftCounterBin bin)
{
  double min = fmin (bin.min, bin.before), max = fmax (bin.max, bin.before);
  WeftReportCell *cell;

  if (isnan (bin.last) && isnan (min))
    return;
  cell = begin_row (report, chart, range);
  cell++->text = weft_report_keep (report, chart->name);
  cell++->text = weft_report_keep (report, series->name);
  cell++->text = weft_chart_get_unit (chart);
  *cell++ = real_or_nothing (get_value (chart, bin));
  *cell++ = real_or_nothing (chart->style == WEFT_CHART_LEVEL ? min : NAN);
  *cell = real_or_nothing (chart->style == WEFT_CHART_LEVEL ? max : NAN);
}

void
weft_question_note_gaps (const WeftQuestion *question, WeftReport *report)
{
  g_autoptr (WeftCatalog) catalog = weft_index_dup_catalog (question->index);
  g_autoptr (GArray) all = weft_diagnostics_list (catalog->diagnostics);

  for (guint i = 0; i < all->len; i++)
    {
      const WeftDiagnostic *gap = &g_array_index (all, WeftDiagnostic, i);

      if (weft_diagnostic_kind_is_gap (gap->kind)
          && (gap->range.begin == WEFT_TIME_NONE || gap->range.begin <= question->scope.range.end))
        weft_report_note (report, "%s",
                          _ ("Events were lost, so that amounts may be too low, and what outlasts "
                             "a loss out of date."));
    }
}

WeftReport *
weft_topic_resources (const WeftQuestion *question, WeftProgress *progress, GError **error)
{
  g_return_val_if_fail (question != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  const WeftScope *scope = &question->scope;
  g_autoptr (GPtrArray) charts = weft_resources_list_charts (question->index, progress, error);
  WeftReport *report;

  if (charts == NULL)
    return NULL;
  report = weft_question_new_report (question, resource_columns, G_N_ELEMENTS (resource_columns));
  report->to_record = "-k 'sched_*,block_rq_*,net_*,power_cpu_*,*page_fault_*'";
  for (guint i = 0; i < charts->len; i++)
    {
      const WeftChart *chart = charts->pdata[i];

      if (weft_scope_has_cpu (scope, chart->machine, chart->cpu)
          && (question->name == NULL || g_pattern_match_simple (question->name, chart->name)))
        list_bins (chart, question, report, add_resource, progress);
    }
  if (report->n_drained + report->rows->len == 0)
    return report;
  weft_question_note_gaps (question, report);
  if (weft_scope_get_thread (scope) != NULL)
    weft_report_note (report, "%s", _ ("This table covers all threads."));
  return report;
}

WeftReport *
weft_chart_tabulate (const WeftChart *chart, const WeftQuestion *question, WeftProgress *progress)
{
  g_return_val_if_fail (chart != NULL && question != NULL, NULL);

  WeftReport *report = weft_report_new (resource_columns, G_N_ELEMENTS (resource_columns));

  list_bins (chart, question, report, add_resource, progress);
  return report;
}

static void
add_value (WeftReport *report,
           const WeftChart *chart,
           const WeftChartSeries *series,
           WeftRange range,
           WeftCounterBin bin)
{
  gboolean is_level = chart->style == WEFT_CHART_LEVEL;
  g_autofree char *label = NULL;
  WeftReportCell *cell;

  if (isnan (bin.min))
    return;
  cell = begin_row (report, chart, range);
  if (is_level)
    {
      cell++->real = bin.min;
      cell++->real = bin.max;
    }
  cell++->real = get_value (chart, bin);
  if (chart->is_split)
    cell++->text = weft_report_keep (report, series->name);
  if (chart->labels->len > 0)
    cell->text = weft_report_keep (report, label = weft_chart_format (chart, bin.last));
}

WeftReport *
weft_chart_tabulate_counter (const WeftChart *chart,
                             const WeftQuestion *question,
                             WeftProgress *progress)
{
  g_return_val_if_fail (chart != NULL && question != NULL, NULL);

  WeftReportColumn columns[7] = {
    { "start_ns", .unit = WEFT_UNIT_TIME }, { "end_ns", .unit = WEFT_UNIT_TIME },
    { "min", .unit = WEFT_UNIT_REAL },      { "max", .unit = WEFT_UNIT_REAL },
    { "last", .unit = WEFT_UNIT_REAL },
  };
  guint n_columns = chart->style == WEFT_CHART_LEVEL ? 5 : 3;
  WeftReport *report;

  if (chart->style != WEFT_CHART_LEVEL)
    columns[2].key = "rate";
  if (chart->is_split)
    columns[n_columns++] = (WeftReportColumn){ "series" };
  if (chart->labels->len > 0)
    columns[n_columns++] = (WeftReportColumn){ "label" };
  report = weft_report_new (columns, n_columns);
  list_bins (chart, question, report, add_value, progress);
  return report;
}
