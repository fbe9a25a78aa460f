/* All but levels are read as totals at the edges of the bins, whose differences give the means. */
#include "core/analysis/resources/weft-chart.h"

#include <math.h>

#include "core/base/weft-bisect.h"
#include "core/base/weft-counted.h"
#include "core/base/weft-real.h"

static GArray *
list_recorded (const WeftTrace *trace, guint machine)
{
  GArray *ranges = g_array_new (FALSE, FALSE, sizeof (WeftRange));

  for (guint i = 0; i < trace->sources->len; i++)
    {
      const WeftSource *source = weft_trace_source (trace, i);

      if (machine == WEFT_ANY_MACHINE || source->machine == machine)
        g_array_append_vals (ranges, &(WeftRange){ source->range.begin, source->range.end + 1 }, 1);
    }
  return weft_ranges_merge (ranges);
}

WeftChart *
weft_chart_new (WeftIndex *index,
                guint machine,
                WeftStore *store,
                WeftChartStyle style,
                WeftQuantity quantity)
{
  g_return_val_if_fail (index != NULL, NULL);

  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);
  WeftChart *self = g_atomic_rc_box_new0 (WeftChart);

  *self = (WeftChart){ .name = "",
                       .title = "",
                       .machine = machine != WEFT_ANY_MACHINE ? machine : 0,
                       .cpu = -1,
                       .style = style,
                       .quantity = quantity,
                       .series = g_array_new (FALSE, FALSE, sizeof (WeftChartSeries)),
                       .labels = g_array_new (FALSE, FALSE, sizeof (WeftChartLabel)),
                       .min = NAN,
                       .max = NAN,
                       .range = trace->range,
                       .recorded = list_recorded (trace, machine),
                       .index = weft_index_ref (index),
                       .store = store,
                       .strings = g_string_chunk_new (64) };
  return self;
}

static void
clear_chart (gpointer data)
{
  WeftChart *self = data;

  g_array_unref (self->series);
  g_array_unref (self->labels);
  g_array_unref (self->recorded);
  g_clear_pointer (&self->load, weft_cpu_load_free);
  g_string_chunk_free (self->strings);
  weft_index_unref (self->index);
}

WEFT_DEFINE_COUNTED (WeftChart, weft_chart, clear_chart)

const char *
weft_chart_print (WeftChart *self, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  return g_string_chunk_insert (self->strings, text);
}

WeftChartSeries *
weft_chart_add (WeftChart *self, const WeftTimeSeries *series, const char *name, const char *title)
{
  g_return_val_if_fail (self != NULL, NULL);

  static const WeftGrid everything = { WEFT_TIME_MIN + 1, WEFT_TIME_MAX - WEFT_TIME_MIN, 1 };
  WeftChartSeries added = { g_string_chunk_insert (self->strings, name),
                            g_string_chunk_insert (self->strings, title),
                            series != NULL ? series->lane : WEFT_NO_LANE, 0,
                            series != NULL ? series->end : WEFT_TIME_MAX };
  WeftCounterBin extent;

  if (series != NULL && series->is_level)
    {
      weft_plot_read (self->store, series->lane, &everything, &extent);
      self->min = fmin (self->min, extent.min);
      self->max = fmax (self->max, extent.max);
    }
  g_array_append_val (self->series, added);
  return &g_array_index (self->series, WeftChartSeries, self->series->len - 1);
}

static gboolean
is_per_second (const WeftChart *self)
{
  return self->style == WEFT_CHART_RATE || self->style == WEFT_CHART_SLOPE;
}

const char *
weft_chart_get_unit (const WeftChart *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  static const char *const units[][2] = { { "", "/s" }, { "B", "B/s" }, { "Hz" }, { "%" } };

  return units[self->quantity][is_per_second (self)];
}

guint
weft_chart_find_label (const WeftChart *self, double value)
{
  return WEFT_BISECT (self->labels->len, i,
                      g_array_index (self->labels, WeftChartLabel, i).value < value);
}

char *
weft_chart_format (const WeftChart *self, double value)
{
  g_return_val_if_fail (self != NULL, NULL);

  static const char *const prefixes[] = { "", "k", "M", "G", "T", "P", "E" };
  const WeftChartLabel *labels = (const WeftChartLabel *) self->labels->data;
  const char *unit = weft_chart_get_unit (self);
  guint place = weft_chart_find_label (self, value), power = 0;

  if (place < self->labels->len && labels[place].value == value)
    return g_strdup (labels[place].name);
  if (self->is_hex && value >= 0 && value < 0x1p64 && value == floor (value))
    return g_strdup_printf ("%s0x%" G_GINT64_MODIFIER "x", value > 0x1p53 ? "≈" : "",
                            (guint64) value);
  /* A field may be an id or an address, so that its whole part is shown in full. */
  if (*unit == '\0' && value == floor (value) && fabs (value) < 0x1p64)
    return g_strdup_printf ("%.0f", value);
  if (*unit == '\0')
    return g_strdup_printf ("%.*g", (int) fmin (fmax (log10 (fabs (value)) + 7, 6), 15), value);
  if (self->quantity == WEFT_QUANTITY_PERCENT)
    return g_strdup_printf ("%.3g%%", round (value * 100) / 100);
  for (; fabs (value) >= 999.5 && power + 1 < G_N_ELEMENTS (prefixes); power++)
    value /= 1000;
  return g_strdup_printf ("%.3g%s%s%s", value, power > 0 || *unit != '/' ? " " : "",
                          prefixes[power], unit);
}

/* Of all amounts before `time`; or the level then, on the line between the two values nearest. */
static double
read_total (WeftLaneReader *reader, WeftTime time, gboolean is_level)
{
  WeftStep step, next;
  double total;

  weft_lane_reader_seek (reader, is_level ? time : time - 1);
  if (!weft_lane_reader_next (reader, &step) || (!is_level && step.begin >= time))
    return 0;
  total = weft_real_unpack (step.extra);
  if (is_level && step.begin < time && weft_lane_reader_next (reader, &next))
    total += (weft_real_unpack (next.extra) - total) * (double) (time - step.begin)
             / (double) (next.begin - step.begin);
  return total;
}

/* The time in which a series is known: for a slope, from its first value to its last. */
static WeftRange
find_known (const WeftChart *self, WeftLaneReader *reader)
{
  WeftStep first, last;

  if (self->style != WEFT_CHART_SLOPE)
    return (WeftRange){ self->range.begin, self->range.end + 1 };
  weft_lane_reader_seek (reader, WEFT_TIME_MIN);
  weft_lane_reader_next (reader, &first);
  weft_lane_reader_seek (reader, WEFT_TIME_MAX);
  weft_lane_reader_next (reader, &last);
  return (WeftRange){ first.begin, last.begin };
}

static gint64
measure_recorded (const WeftChart *self, WeftRange range)
{
  gint64 ns = 0;

  for (guint i = 0; i < self->recorded->len; i++)
    {
      WeftRange part = weft_range_intersect (range, g_array_index (self->recorded, WeftRange, i));

      ns += part.begin < part.end ? part.end - part.begin : 0;
    }
  return ns;
}

static void
add_mean (WeftCounterBin *bin, double amount, double per)
{
  if (per > 0)
    bin->min = bin->max = bin->last = (isnan (bin->last) ? 0 : bin->last) + amount / per;
}

static void
add_rates (const WeftChart *self,
           WeftLaneReader *reader,
           const WeftTime *edges,
           guint n_bins,
           WeftCounterBin *bins)
{
  gboolean is_level = self->style == WEFT_CHART_SLOPE;
  WeftRange known = find_known (self, reader);
  double before = read_total (reader, edges[0], is_level);

  for (guint i = 0; i < n_bins; i++)
    {
      WeftRange part = weft_range_intersect (known, (WeftRange){ edges[i], edges[i + 1] });
      double after = read_total (reader, edges[i + 1], is_level);

      add_mean (&bins[i], (after - before) * (double) WEFT_NS_PER_SECOND,
                (double) (is_level ? part.end - part.begin : measure_recorded (self, part)));
      before = after;
    }
}

static void
add_shares (WeftLaneReader *reader,
            guint state,
            const WeftTime *edges,
            guint n_bins,
            WeftCounterBin *bins)
{
  gint64 before[WEFT_STORE_STATES], after[WEFT_STORE_STATES];

  weft_lane_reader_sum (reader, edges[0], before);
  for (guint i = 0; i < n_bins; i++)
    {
      gint64 known_ns = 0;

      weft_lane_reader_sum (reader, edges[i + 1], after);
      for (guint j = 1; j < WEFT_STORE_STATES; j++)
        known_ns += after[j] - before[j];
      add_mean (&bins[i], 100.0 * (double) (after[state] - before[state]), (double) known_ns);
      memcpy (before, after, sizeof before);
    }
}

static void
add_load (const WeftChart *self,
          guint n_series,
          const WeftTime *edges,
          guint n_bins,
          WeftCounterBin *bins)
{
  g_autofree WeftCpuShares *shares = weft_cpu_load_read (self->load, edges, n_bins);

  for (guint i = 0; i < n_bins; i++)
    for (guint j = 0; j < self->series->len; j++)
      add_mean (&bins[MIN (j, n_series - 1) * n_bins + i],
                100.0 * (double) shares[i].ns[weft_chart_series (self, j)->state],
                (double) shares[i].all_ns);
}

static void
read_levels (const WeftChart *self,
             const WeftChartSeries *series,
             const WeftGrid *grid,
             const WeftTime *edges,
             WeftCounterBin *bins)
{
  weft_plot_read (self->store, series->lane, grid, bins);
  for (guint i = 0; i < grid->n_bins; i++)
    if (edges[i] > MIN (series->end, self->range.end))
      bins[i] = (WeftCounterBin){ NAN, NAN, NAN, NAN };
    else if (edges[i + 1] > series->end)
      bins[i].last = NAN;
}

WeftCounterBin *
weft_chart_read (const WeftChart *self, guint n_series, const WeftGrid *grid)
{
  g_return_val_if_fail (self != NULL && n_series <= self->series->len, NULL);
  g_return_val_if_fail (grid != NULL, NULL);

  WeftCounterBin *bins = g_new (WeftCounterBin, (gsize) n_series * grid->n_bins);
  g_autofree WeftTime *edges = g_new (WeftTime, grid->n_bins + 1);

  for (guint i = 0; i < n_series * grid->n_bins; i++)
    bins[i] = (WeftCounterBin){ NAN, NAN, NAN, NAN };
  for (guint i = 0; i <= grid->n_bins; i++)
    edges[i] = weft_time_clamp (grid->begin + (__int128) grid->bin_ns * i);
  /* A state outlasts its host's recording in the store. */
  for (guint i = 0; self->style == WEFT_CHART_STATES && i <= grid->n_bins; i++)
    edges[i] =
        MIN (edges[i], g_array_index (self->recorded, WeftRange, self->recorded->len - 1).end);
  if (self->style == WEFT_CHART_LOAD && n_series > 0)
    add_load (self, n_series, edges, grid->n_bins, bins);

  for (guint i = 0;
       n_series > 0 && i < (self->style == WEFT_CHART_LEVEL ? n_series : self->series->len); i++)
    {
      const WeftChartSeries *series = weft_chart_series (self, i);
      WeftCounterBin *own = bins + (gsize) MIN (i, n_series - 1) * grid->n_bins;
      g_autoptr (WeftLaneReader) reader = NULL;

      if (series->lane == WEFT_NO_LANE)
        continue;
      if (self->style == WEFT_CHART_LEVEL)
        {
          read_levels (self, series, grid, edges, own);
          continue;
        }
      reader = weft_lane_reader_new (self->store, series->lane, WEFT_RANGE_ALL);
      if (self->style == WEFT_CHART_STATES)
        add_shares (reader, series->state, edges, grid->n_bins, own);
      else
        add_rates (self, reader, edges, grid->n_bins, own);
    }
  return bins;
}
