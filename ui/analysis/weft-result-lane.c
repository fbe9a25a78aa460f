#include "ui/analysis/weft-result-lane.h"

#include <glib/gi18n.h>

#include "core/base/weft-text.h"
#include "ui/analysis/weft-report-cell.h"

#define PLOT_HEIGHT 56
#define MARGIN 3
#define MAX_PICKED_COLUMNS 12

struct _WeftResultLane
{
  WeftLane parent_instance;
  WeftReport *report;
  int column; /* that names or measures a row; or -1 */
  gboolean is_plot;
  double least, most;
};

G_DEFINE_FINAL_TYPE (WeftResultLane, weft_result_lane, WEFT_TYPE_LANE)

static gboolean
has_number (WeftReportCell cell)
{
  return cell.form != WEFT_CELL_BY_UNIT;
}

static double
get_value (const WeftResultLane *self, const WeftReportRow *row)
{
  return (double) weft_report_cell_get_number (row->cells[self->column]);
}

/* A tile has the row that shows in each bin: the highest, or else the one that began last. */
static gpointer
weft_result_lane_compute (WeftTileSource *source,
                          WeftIndex *index,
                          const WeftGrid *grid,
                          gboolean *provisional,
                          GCancellable *cancellable)
{
  const WeftResultLane *self = WEFT_RESULT_LANE (source);
  const WeftReportRow **tile = g_new0 (const WeftReportRow *, grid->n_bins);

  for (guint i = 0; i < self->report->rows->len && !g_cancellable_is_cancelled (cancellable); i++)
    {
      const WeftReportRow *row = weft_report_row (self->report, i);

      if (row->range.begin == WEFT_TIME_NONE || row->range.end < grid->begin
          || (self->is_plot && !has_number (row->cells[self->column])))
        continue;
      for (gint64 bin = MAX (row->range.begin - grid->begin, 0) / grid->bin_ns,
                  last = (row->range.end - grid->begin) / grid->bin_ns;
           bin <= last && bin < grid->n_bins; bin++)
        if (tile[bin] == NULL
            || (self->is_plot ? get_value (self, row) > get_value (self, tile[bin])
                              : row->range.begin > tile[bin]->range.begin))
          tile[bin] = row;
    }
  return tile;
}

static char *
describe (const WeftResultLane *self, const WeftReportRow *row, guint column)
{
  WeftReportCell cell = row->cells[column];

  return self->report->columns[column].unit == WEFT_UNIT_DURATION && cell.form == WEFT_CELL_SIGNED
             ? weft_duration_format (cell.number)
             : weft_report_cell_format_value (cell);
}

static void
paint_row (const WeftResultLane *self,
           WeftCanvas *canvas,
           const WeftReportRow *row,
           double x0,
           double x1)
{
  g_autofree char *text = self->column >= 0 ? describe (self, row, self->column) : g_strdup ("");
  double top = canvas->y + MARGIN, bottom = canvas->y + canvas->height - MARGIN;
  GdkRGBA color = self->is_plot ? weft_color_fade (canvas->palette->accent, x1 - x0 > 4 ? 0.5 : 1)
                                : weft_palette_bar (canvas->palette, g_str_hash (text));

  if (self->is_plot && self->most > self->least)
    top += (bottom - top - 1) * (self->most - get_value (self, row)) / (self->most - self->least);
  weft_canvas_fill (canvas, x0, MAX (x1 - (x1 - x0 > 4), x0 + 1), top, bottom, color);
  weft_canvas_label (canvas, x0, x1, bottom - 8, text,
                     self->is_plot ? canvas->palette->text : weft_palette_text_on (color));
}

static void
paint_tile (WeftCanvas *canvas, gconstpointer data, const WeftGrid *grid, gpointer self)
{
  const WeftReportRow *const *tile = data;

  for (guint bin = 0, end; tile != NULL && bin < grid->n_bins; bin = end)
    {
      const WeftReportRow *row = tile[bin];

      for (end = bin + 1; end < grid->n_bins && tile[end] == row;)
        end++;
      /* A bar that goes on in another tile is drawn whole, so that it has one label. */
      if (row != NULL)
        paint_row (self, canvas, row,
                   weft_canvas_time_to_x (canvas, bin == 0 ? row->range.begin
                                                           : grid->begin + bin * grid->bin_ns),
                   weft_canvas_time_to_x (canvas, end == grid->n_bins
                                                      ? row->range.end
                                                      : grid->begin + end * grid->bin_ns));
    }
}

static void
weft_result_lane_draw (WeftLane *lane, WeftCanvas *canvas)
{
  weft_canvas_paint_tiles (canvas, WEFT_TILE_SOURCE (lane), paint_tile, lane);
}

static gboolean
weft_result_lane_pick (WeftLane *lane,
                       WeftIndex *index,
                       WeftTime time,
                       gint64 slack,
                       double y,
                       WeftLaneItem *item)
{
  const WeftResultLane *self = WEFT_RESULT_LANE (lane);
  g_autofree const WeftReportRow **found = weft_result_lane_compute (
      WEFT_TILE_SOURCE (lane), index, &(WeftGrid){ time - slack, 2 * slack + 1, 1 }, NULL, NULL);
  GString *text;

  if (*found == NULL)
    return FALSE;
  text = g_string_new (NULL);
  for (guint i = 0; i < MIN (self->report->n_columns, MAX_PICKED_COLUMNS); i++)
    {
      g_autofree char *key = weft_text_line (self->report->columns[i].key, -1);
      g_autofree char *value = describe (self, *found, i);

      if (self->report->columns[i].unit != WEFT_UNIT_TIME && (int) i != self->column)
        g_string_append_printf (text, "%s%s: %s", text->len > 0 ? "\n" : "", key, value);
    }
  item->title = self->column >= 0 ? describe (self, *found, self->column) : g_strdup (_ ("Result"));
  item->text = g_string_free (text, text->len == 0);
  item->range = (*found)->range;
  return TRUE;
}

static void
weft_result_lane_finalize (GObject *object)
{
  weft_report_unref (WEFT_RESULT_LANE (object)->report);
  G_OBJECT_CLASS (weft_result_lane_parent_class)->finalize (object);
}

static void
weft_result_lane_class_init (WeftResultLaneClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = weft_result_lane_finalize;
  WEFT_TILE_SOURCE_CLASS (klass)->compute = weft_result_lane_compute;
  WEFT_TILE_SOURCE_CLASS (klass)->free_tile = g_free;
  WEFT_LANE_CLASS (klass)->draw = weft_result_lane_draw;
  WEFT_LANE_CLASS (klass)->pick = weft_result_lane_pick;
}

static void
weft_result_lane_init (WeftResultLane *self)
{
  weft_lane_set_group (WEFT_LANE (self), _ ("Queries"));
  weft_lane_set_removable (WEFT_LANE (self), TRUE);
}

gboolean
weft_result_lane_can_show (const WeftReport *report)
{
  g_return_val_if_fail (report != NULL, FALSE);

  for (guint i = 0; i < report->rows->len; i++)
    if (weft_report_row (report, i)->range.begin != WEFT_TIME_NONE)
      return TRUE;
  return FALSE;
}

static int
find_column (const WeftReport *report, gboolean of_text)
{
  static const char *const places[] = { "trace", "host", "tid", "cpu", "elapsed_s", NULL };

  for (guint i = 0; i < report->n_columns; i++)
    if (report->columns[i].unit != WEFT_UNIT_TIME
        && !g_strv_contains (places, report->columns[i].key)
        && weft_report_column_is_text (report, i) == of_text)
      return (int) i;
  return -1;
}

WeftLane *
weft_result_lane_new (WeftReport *report)
{
  g_return_val_if_fail (report != NULL, NULL);

  WeftResultLane *self = g_object_new (WEFT_TYPE_RESULT_LANE, NULL);
  g_autofree char *title = NULL;

  self->report = weft_report_ref (report);
  if ((self->column = find_column (report, TRUE)) < 0)
    self->is_plot = (self->column = find_column (report, FALSE)) >= 0;
  for (guint i = 0; self->is_plot && i < report->rows->len; i++)
    if (has_number (weft_report_row (report, i)->cells[self->column]))
      {
        self->least = MIN (self->least, get_value (self, weft_report_row (report, i)));
        self->most = MAX (self->most, get_value (self, weft_report_row (report, i)));
      }
  title = weft_text_line (self->column >= 0 ? report->columns[self->column].key : _ ("Result"), -1);
  weft_lane_set_title (WEFT_LANE (self), title, NULL);
  weft_lane_set_height (WEFT_LANE (self), self->is_plot ? PLOT_HEIGHT : WEFT_LANE_HEIGHT);
  return WEFT_LANE (self);
}
