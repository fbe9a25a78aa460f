/* The height of bars depends on the zoom, so that the tiles in sight are surveyed for the axis and
 * the legend before they are painted. Levels keep the axis of the whole trace. */
#include "ui/analysis/weft-chart-painter.h"

#include <glib/gi18n.h>
#include <math.h>

#include "core/base/weft-text.h"
#include "ui/timeline/weft-canvas-private.h"

#define MAX_DRAWN 12
#define MAX_LINES 8
#define MIN_BAR_BINS 5
#define LINE_HEIGHT 16
#define MARGIN 3
#define SWATCH 8
#define GREY 12 /* among the threads' colours */

typedef struct
{
  const WeftChart *chart;
  WeftCanvas *canvas;
  double low; /* the ends of the axis */
  double high;
  double weights[MAX_DRAWN]; /* in sight */
  gint64 bar_ns;
} Painter;

guint
weft_chart_count_drawn (const WeftChart *chart)
{
  return MIN (chart->series->len, chart->style == WEFT_CHART_LEVEL ? MAX_LINES : MAX_DRAWN);
}

static gboolean
stands_for_many (const WeftChart *chart, guint series)
{
  return weft_chart_series (chart, series)->is_rest
         || (series == MAX_DRAWN - 1 && chart->series->len > MAX_DRAWN);
}

const char *
weft_chart_get_drawn_title (const WeftChart *chart, guint series)
{
  return stands_for_many (chart, series) ? _ ("Others") : weft_chart_series (chart, series)->title;
}

int
weft_chart_get_height (const WeftChart *chart)
{
  if (chart->labels->len > 0)
    return (int) (CLAMP (chart->labels->len, 2, 12) + chart->is_split) * LINE_HEIGHT + 2 * MARGIN;
  return chart->style == WEFT_CHART_LOAD || chart->is_split ? 104 : chart->cpu >= 0 ? 44 : 68;
}

/* The least of 1, 2, 5, 10, 20... or 0.5, 0.2... that is not below `value`. */
static double
round_up (double value)
{
  double decade = pow (10, floor (log10 (value))), digits = value / decade / (1 + 1e-9);

  return decade * (digits <= 1 ? 1 : digits <= 2 ? 2 : digits <= 5 ? 5 : 10);
}

WeftGrid
weft_chart_find_bars (const WeftChart *chart, WeftRange range, gint64 bar_ns)
{
  WeftRange part = weft_range_intersect (range, chart->range);
  WeftTime begin = part.begin - (part.begin - chart->range.begin) % bar_ns;

  return (WeftGrid){ begin, bar_ns, part.end >= part.begin ? (part.end - begin) / bar_ns + 1 : 0 };
}

WeftChartTile *
weft_chart_tile_new (const WeftChart *chart, const WeftGrid *grid)
{
  WeftChartTile tile = { *grid, weft_chart_count_drawn (chart) };

  if (chart->style != WEFT_CHART_LEVEL)
    tile.grid = weft_chart_find_bars (chart, weft_grid_get_range (grid),
                                      llround (round_up (MIN_BAR_BINS * (double) grid->bin_ns)));
  if (tile.grid.n_bins == 0 || tile.n_series == 0)
    return NULL;
  tile.bins = weft_chart_read (chart, tile.n_series, &tile.grid);
  return g_memdup2 (&tile, sizeof tile);
}

void
weft_chart_tile_free (WeftChartTile *self)
{
  if (self != NULL)
    g_free (self->bins);
  g_free (self);
}

static GdkRGBA
get_color (const Painter *self, guint series)
{
  /* The threads' colours, those that are most alike last. */
  static const guint8 order[MAX_DRAWN] = { 0, 1, 2, 3, 4, 7, 6, 11, 9, 10, 8, 5 };
  const WeftPalette *palette = self->canvas->palette;

  if (weft_chart_series (self->chart, series)->is_unknown)
    return weft_color_fade (palette->dim_text, 0.25);
  if (self->chart->style == WEFT_CHART_LEVEL && self->chart->series->len == 1)
    return palette->accent;
  return weft_palette_thread (palette,
                              stands_for_many (self->chart, series) ? GREY : order[series]);
}

/* An enum's values are evenly spaced, and each has room for its label. */
static double
value_to_y (const Painter *self, double value)
{
  const WeftChart *chart = self->chart;
  double bottom = self->canvas->y + self->canvas->height - MARGIN, top = self->canvas->y + MARGIN;
  /* Halves, as the difference of two doubles may not be one. */
  double span = self->high / 2 - self->low / 2;
  double share = span > 0 ? (value / 2 - self->low / 2) / span : 0.5;

  if (chart->labels->len > 0)
    share = (weft_chart_find_label (chart, value) + 0.5) / chart->labels->len;
  if (chart->labels->len == 0 || chart->is_split)
    top += LINE_HEIGHT;
  return bottom - CLAMP (share, 0, 1) * (bottom - top);
}

static WeftRange
get_bar_range (const Painter *self, const WeftChartTile *tile, guint bin)
{
  WeftTime begin = tile->grid.begin + bin * tile->grid.bin_ns;

  return (WeftRange){ begin, begin + MIN (tile->grid.bin_ns, self->chart->range.end + 1 - begin) };
}

static void
survey_bars (WeftCanvas *canvas, gconstpointer data, const WeftGrid *grid, gpointer painter)
{
  const WeftChartTile *tile = data;
  Painter *self = painter;

  self->bar_ns = tile->grid.bin_ns;
  for (guint i = 0; i < tile->grid.n_bins; i++)
    {
      double sums[2] = { 0 }; /* above and below 0 */

      if (!weft_range_overlaps (get_bar_range (self, tile, i), canvas->range))
        continue;
      for (guint j = 0; j < tile->n_series; j++)
        {
          double value = tile->bins[j * tile->grid.n_bins + i].last;

          value = isfinite (value) ? value : 0;
          sums[value < 0] += value;
          self->weights[j] += fabs (value);
        }
      self->high = fmax (self->high, sums[0]);
      self->low = fmin (self->low, sums[1]);
    }
}

static void
paint_bars (WeftCanvas *canvas, gconstpointer data, const WeftGrid *grid, gpointer painter)
{
  const WeftChartTile *tile = data;
  const Painter *self = painter;

  for (guint i = 0; i < tile->grid.n_bins; i++)
    {
      WeftRange range = get_bar_range (self, tile, i);
      double x0 = weft_canvas_time_to_x (canvas, range.begin),
             x1 = weft_canvas_time_to_x (canvas, range.end), sums[2] = { 0 };

      for (guint j = 0; j < MIN (tile->n_series, self->chart->series->len); j++)
        {
          double value = tile->bins[j * tile->grid.n_bins + i].last, y0, y1;

          if (!isfinite (value) || value == 0)
            continue;
          y0 = value_to_y (self, sums[value < 0]);
          y1 = value_to_y (self, sums[value < 0] += value);
          /* The least amount takes a pixel, but not from those below it. */
          if (round (y0) != round (y1) || sums[value < 0] == value)
            weft_canvas_fill (canvas, x0, x1, MIN (y0 - (value > 0), y1), MAX (y0, y1),
                              get_color (self, j));
        }
    }
}

static void
paint_line (const Painter *self, const WeftChartTile *tile, guint series)
{
  const WeftCounterBin *bins = tile->bins + (gsize) series * tile->grid.n_bins;
  WeftCanvas *canvas = self->canvas;
  GdkRGBA color = get_color (self, series);
  double weight = tile->n_series > 1 ? 1 : 0.5;
  WeftPixelColumn column = { 0 };

  while (weft_canvas_next_column (canvas, &tile->grid, &column))
    {
      double min = bins[column.first_bin].before, max = min, last = NAN, y;

      for (guint i = column.first_bin; i < column.first_bin + column.n_bins; i++)
        {
          min = fmin (min, bins[i].min);
          max = fmax (max, bins[i].max);
          last = isnan (bins[i].last) ? last : bins[i].last;
        }
      if (isnan (last))
        continue;
      y = value_to_y (self, last);
      if (tile->n_series == 1 && self->chart->labels->len == 0)
        weft_canvas_fill (canvas, column.x0, column.x1, y, value_to_y (self, self->low),
                          weft_color_fade (color, 0.2));
      weft_canvas_fill (canvas, column.x0, column.x1, y - weight, y + weight, color);
      if (max > min)
        weft_canvas_fill (canvas, column.x0, MIN (column.x1, column.x0 + 1), value_to_y (self, max),
                          value_to_y (self, min), color);
    }
}

static void
paint_lines (WeftCanvas *canvas, gconstpointer data, const WeftGrid *grid, gpointer painter)
{
  const WeftChartTile *tile = data;
  Painter *self = painter;

  for (guint i = MIN (tile->n_series, self->chart->series->len); i-- > 0;)
    {
      paint_line (self, tile, i);
      self->weights[i] = MAX_DRAWN - i;
    }
}

/* Widens the axis to round numbers. */
static void
round_axis (Painter *self)
{
  double step = round_up ((self->high - self->low) / 5);
  double low = floor (self->low / step + 1e-9) * step,
         high = ceil (self->high / step - 1e-9) * step;

  if (self->chart->quantity == WEFT_QUANTITY_PERCENT
      && (self->chart->style == WEFT_CHART_STATES || !(high < 100)))
    self->high = 100;
  else if (isfinite (high - low) && high > low)
    {
      self->low = low + 0.0; /* not -0 */
      self->high = high + 0.0;
    }
}

/* Over a patch of background, as the chart may run through it. Returns where it ends. */
static double
draw_value (const Painter *self, double value, double y)
{
  g_autofree char *text = weft_chart_format (self->chart, value);
  g_autofree char *line = weft_text_line (text, -1);
  WeftCanvas *canvas = self->canvas;
  double end = canvas->x + weft_canvas_measure (canvas, line, FALSE) + 8;

  weft_canvas_fill (canvas, canvas->x, end, y - 7, y + 7,
                    weft_color_fade (canvas->palette->background, 0.8));
  weft_canvas_label (canvas, canvas->x, canvas->x + canvas->width, y, line,
                     canvas->palette->dim_text);
  return end;
}

static void
draw_rule (const Painter *self, double value)
{
  WeftCanvas *canvas = self->canvas;
  double y = value_to_y (self, value);

  weft_canvas_fill (canvas, canvas->x, canvas->x + canvas->width, y, y,
                    value == 0 && self->chart->labels->len == 0
                        ? weft_color_fade (canvas->palette->dim_text, 0.5)
                        : weft_color_fade (canvas->palette->line, 0.6));
}

/* Each value stands above its rule, or an enum's label on it. Returns where the legend may start.
 */
static double
draw_axis (const Painter *self)
{
  const GArray *labels = self->chart->labels;
  double middle = self->low / 2 + self->high / 2;

  for (guint i = 0; i < labels->len; i += (labels->len + 11) / 12)
    {
      double value = g_array_index (labels, WeftChartLabel, i).value;

      draw_rule (self, value);
      draw_value (self, value, value_to_y (self, value));
    }
  if (labels->len > 0)
    return self->canvas->x;
  if (self->high > self->low && self->canvas->height > 4 * LINE_HEIGHT)
    {
      draw_rule (self, middle);
      draw_value (self, middle, value_to_y (self, middle) - LINE_HEIGHT / 2.0);
    }
  if (self->high > self->low && self->low != 0)
    draw_value (self, self->low, value_to_y (self, self->low) - LINE_HEIGHT / 2.0);
  draw_rule (self, self->high);
  if (self->high > self->low)
    draw_rule (self, self->low <= 0 && self->high >= 0 ? 0 : self->low);
  return draw_value (self, self->high, value_to_y (self, self->high) - LINE_HEIGHT / 2.0);
}

/* The series in sight, the largest first, as far as there is room. */
static void
draw_legend (Painter *self, double x)
{
  const WeftChart *chart = self->chart;
  WeftCanvas *canvas = self->canvas;
  double y = canvas->y + MARGIN + LINE_HEIGHT / 2.0, right = canvas->x + canvas->width;
  g_autofree char *more = NULL;

  x = MAX (x, canvas->x + 80) + SWATCH;
  if (chart->style == WEFT_CHART_LEVEL && chart->series->len > MAX_LINES)
    {
      more = g_strdup_printf (_ ("%u of %u drawn"), MAX_LINES, chart->series->len);
      x += 2 * SWATCH + weft_canvas_label (canvas, x, right, y, more, canvas->palette->dim_text);
    }
  while (x + 6 * SWATCH < right)
    {
      g_autofree char *title = NULL;
      guint best = 0;

      for (guint i = 1; i < weft_chart_count_drawn (chart); i++)
        best = self->weights[i] > self->weights[best] ? i : best;
      if (self->weights[best] == 0 || *weft_chart_get_drawn_title (chart, best) == '\0')
        break;
      self->weights[best] = 0;
      title = weft_text_line (weft_chart_get_drawn_title (chart, best), -1);
      weft_canvas_fill (canvas, x, x + SWATCH, y - SWATCH / 2.0, y + SWATCH / 2.0,
                        get_color (self, best));
      x += 3 * SWATCH
           + weft_canvas_label (canvas, x + SWATCH, right, y, title, canvas->palette->text);
    }
  if (chart->note != NULL)
    weft_canvas_label (canvas, x, right, y, chart->note, canvas->palette->dim_text);
}

gint64
weft_chart_paint (const WeftChart *chart, WeftCanvas *canvas, WeftTileSource *source)
{
  gboolean is_level = chart->style == WEFT_CHART_LEVEL;
  Painter painter = { chart, canvas, is_level ? chart->min : 0, is_level ? chart->max : 0 };

  if (!is_level)
    weft_canvas_paint_tiles (canvas, source, survey_bars, &painter);
  round_axis (&painter);
  weft_canvas_paint_tiles (canvas, source, is_level ? paint_lines : paint_bars, &painter);
  draw_legend (&painter, draw_axis (&painter));
  return painter.bar_ns;
}
