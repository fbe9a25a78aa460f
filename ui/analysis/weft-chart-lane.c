#include "ui/analysis/weft-chart-lane.h"

#include <glib/gi18n.h>
#include <math.h>

#include "core/analysis/resources/weft-chart-report.h"
#include "ui/analysis/weft-chart-painter.h"
#include "ui/analysis/weft-report-export.h"
#include "ui/session/weft-job.h"

#define EXPORTED_BINS 1000

typedef struct
{
  GMutex mutex; /* workers read the next two, which the main thread sets */
  WeftChart *chart;
  gint64 bar_ns;
} WeftChartLanePrivate;

G_DEFINE_TYPE_WITH_PRIVATE (WeftChartLane, weft_chart_lane, WEFT_TYPE_LANE)

static WeftChartLanePrivate *
private_of (gpointer self)
{
  return weft_chart_lane_get_instance_private (self);
}

/* NULL if it has none yet. */
static WeftChart *
dup_chart (gpointer self, gint64 *bar_ns)
{
  WeftChartLanePrivate *priv = private_of (self);
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&priv->mutex);

  if (bar_ns != NULL)
    *bar_ns = priv->bar_ns;
  return priv->chart != NULL ? weft_chart_ref (priv->chart) : NULL;
}

static gpointer
weft_chart_lane_compute (WeftTileSource *source,
                         WeftIndex *index,
                         const WeftGrid *grid,
                         gboolean *provisional,
                         GCancellable *cancellable)
{
  g_autoptr (WeftChart) chart = dup_chart (source, NULL);

  return chart != NULL ? weft_chart_tile_new (chart, grid) : NULL;
}

static gsize
weft_chart_lane_measure_tile (WeftTileSource *source, gconstpointer data)
{
  const WeftChartTile *tile = data;

  return tile != NULL ? sizeof *tile->bins * tile->n_series * tile->grid.n_bins : 0;
}

static void
weft_chart_lane_draw (WeftLane *lane, WeftCanvas *canvas)
{
  WeftChartLanePrivate *priv = private_of (lane);
  gint64 bar_ns;

  if (priv->chart == NULL || priv->chart->series->len == 0)
    {
      weft_canvas_label (canvas, canvas->x, canvas->x + canvas->width,
                         canvas->y + canvas->height / 2,
                         priv->chart == NULL ? _ ("Reading the values…") : _ ("No values"),
                         canvas->palette->dim_text);
      return;
    }
  bar_ns = weft_chart_paint (priv->chart, canvas, WEFT_TILE_SOURCE (lane));
  g_mutex_lock (&priv->mutex);
  priv->bar_ns = bar_ns;
  g_mutex_unlock (&priv->mutex);
}

static char *
describe_bin (const WeftChart *chart, const WeftCounterBin *bin)
{
  g_autofree char *min = weft_chart_format (chart, bin->min);
  g_autofree char *max = weft_chart_format (chart, bin->max);

  return bin->max > bin->min && !g_str_equal (min, max)
             ? g_strdup_printf (_ ("From %s to %s"), min, max)
             : weft_chart_format (chart, bin->last);
}

/* The title has the sum of the bars, or the only level; each series has a line. */
static gboolean
describe_bins (const WeftChart *chart, const WeftCounterBin *bins, WeftLaneItem *item)
{
  g_autoptr (GString) lines = g_string_new (NULL);
  gboolean is_level = chart->style == WEFT_CHART_LEVEL, is_known = FALSE;
  double sum = 0;

  for (guint i = 0; i < weft_chart_count_drawn (chart); i++)
    {
      const char *title = weft_chart_get_drawn_title (chart, i);
      g_autofree char *value = describe_bin (chart, &bins[i]);

      if (isnan (bins[i].last))
        continue;
      is_known = TRUE;
      sum += weft_chart_series (chart, i)->is_unknown ? 0 : bins[i].last;
      if (*title == '\0')
        item->title = g_steal_pointer (&value);
      else if (is_level || bins[i].last != 0)
        {
          g_string_append (lines, lines->len > 0 ? "\n" : "");
          /* Translators: a series of a chart and its value, such as "Read: 4.2 MB/s". */
          g_string_append_printf (lines, _ ("%s: %s"), title, value);
        }
    }
  if (is_known && item->title == NULL)
    item->title = is_level ? g_strdup (chart->title) : weft_chart_format (chart, sum);
  item->text = g_strdup (lines->str);
  return is_known;
}

static gboolean
weft_chart_lane_pick (WeftLane *lane,
                      WeftIndex *index,
                      WeftTime time,
                      gint64 slack,
                      double y,
                      WeftLaneItem *item)
{
  gint64 bar_ns;
  g_autoptr (WeftChart) chart = dup_chart (lane, &bar_ns);
  g_autofree WeftCounterBin *bins = NULL;
  WeftGrid grid = { time - slack, 2 * slack + 1, 1 };

  item->range = (WeftRange){ time, time };
  if (chart == NULL || (chart->style != WEFT_CHART_LEVEL && bar_ns == 0))
    return FALSE;
  if (chart->style != WEFT_CHART_LEVEL)
    {
      grid = weft_chart_find_bars (chart, item->range, bar_ns);
      item->range = (WeftRange){ grid.begin, weft_time_clamp ((__int128) grid.begin + bar_ns) };
    }
  if (grid.n_bins == 0)
    return FALSE;
  bins = weft_chart_read (chart, weft_chart_count_drawn (chart), &grid);
  return describe_bins (chart, bins, item);
}

typedef struct
{
  WeftSession *session;
  WeftChart *chart;
  WeftRange range;
} Export;

static void
free_export (gpointer data)
{
  Export *export = data;

  g_object_unref (export->session);
  weft_chart_unref (export->chart);
  g_free (export);
}

static gpointer
tabulate (gpointer data, GCancellable *cancellable, GError **error)
{
  const Export *export = data;
  g_autoptr (WeftQuestion) question = weft_question_new (export->chart->index, NULL, NULL);

  question->scope.range = export->range;
  question->n_bins = EXPORTED_BINS / MAX (export->chart->series->len / 100, 1);
  return weft_chart_tabulate (export->chart, question, &(WeftProgress){ cancellable });
}

static void
on_tabulated (gpointer view, gpointer data, gpointer report, const GError *error)
{
  const Export *export = data;
  g_autofree char *name =
      g_strcanon (g_strdup (export->chart->name), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_", '-');

  weft_report_export (view, export->session, report, name);
}

static void
weft_chart_lane_export (WeftLane *lane, GtkWidget *view, WeftSession *session, WeftRange range)
{
  static const WeftJobFuncs funcs = { tabulate, on_tabulated, free_export,
                                      (GDestroyNotify) weft_report_unref };
  WeftChart *chart = dup_chart (lane, NULL);
  WeftJob *job;

  if (chart == NULL)
    return;
  job = weft_job_new (&funcs, view);
  g_object_set_data_full (G_OBJECT (view), "weft-chart-export", job,
                          (GDestroyNotify) weft_job_free);
  weft_job_start (job,
                  g_memdup2 (&(Export){ g_object_ref (session), chart, range }, sizeof (Export)));
}

void
weft_chart_lane_set_chart (WeftChartLane *self, WeftChart *chart)
{
  g_return_if_fail (WEFT_IS_CHART_LANE (self));
  g_return_if_fail (chart != NULL);

  WeftChartLanePrivate *priv = private_of (self);
  g_autoptr (WeftChart) former = priv->chart;

  g_mutex_lock (&priv->mutex);
  priv->chart = weft_chart_ref (chart);
  g_mutex_unlock (&priv->mutex);
  if (former == NULL)
    {
      weft_lane_set_title (WEFT_LANE (self), chart->title,
                           chart->subtitle ?: weft_lane_get_subtitle (WEFT_LANE (self)));
      weft_lane_set_height (WEFT_LANE (self), weft_chart_get_height (chart));
    }
  weft_tile_source_invalidate (WEFT_TILE_SOURCE (self));
}

static void
weft_chart_lane_finalize (GObject *object)
{
  WeftChartLanePrivate *priv = private_of (object);

  g_clear_pointer (&priv->chart, weft_chart_unref);
  g_mutex_clear (&priv->mutex);
  G_OBJECT_CLASS (weft_chart_lane_parent_class)->finalize (object);
}

static void
weft_chart_lane_class_init (WeftChartLaneClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = weft_chart_lane_finalize;
  WEFT_TILE_SOURCE_CLASS (klass)->compute = weft_chart_lane_compute;
  WEFT_TILE_SOURCE_CLASS (klass)->free_tile = (GDestroyNotify) weft_chart_tile_free;
  WEFT_TILE_SOURCE_CLASS (klass)->measure_tile = weft_chart_lane_measure_tile;
  WEFT_LANE_CLASS (klass)->draw = weft_chart_lane_draw;
  WEFT_LANE_CLASS (klass)->pick = weft_chart_lane_pick;
  WEFT_LANE_CLASS (klass)->export_values = weft_chart_lane_export;
}

static void
weft_chart_lane_init (WeftChartLane *self)
{
  g_mutex_init (&private_of (self)->mutex);
}
