/* Draws a chart: levels as lines, and all else as stacked bars, with an axis and a legend. */
#pragma once

#include "core/analysis/resources/weft-chart.h"
#include "ui/timeline/weft-canvas.h"

/* What is drawn of a chart for a part of the timeline. */
typedef struct
{
  WeftGrid grid; /* its own: bars are a round time wide */
  guint n_series;
  WeftCounterBin *bins;
} WeftChartTile;

/* Any thread may call these. Series beyond this number are drawn as one, or if they are levels not
 * at all. */
guint weft_chart_count_drawn (const WeftChart *chart);
const char *weft_chart_get_drawn_title (const WeftChart *chart, guint series);
int weft_chart_get_height (const WeftChart *chart);
/* The bars of that width which cover `range`. */
WeftGrid weft_chart_find_bars (const WeftChart *chart, WeftRange range, gint64 bar_ns);

/* Not for the main thread. */
WeftChartTile *weft_chart_tile_new (const WeftChart *chart, const WeftGrid *grid);
void weft_chart_tile_free (WeftChartTile *self);

/* `source` gives such tiles. Returns the width of the bars that it drew, or 0. */
gint64 weft_chart_paint (const WeftChart *chart, WeftCanvas *canvas, WeftTileSource *source);
