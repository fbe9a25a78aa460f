/* A number over time in a store, whose minima and maxima survive at every zoom. */
#pragma once

#include "core/query/weft-tiles.h"
#include "core/store/weft-store.h"

/* A plot takes this many lanes in a row, and is known by the first. */
#define WEFT_PLOT_LANES 7

/* NaN where there is no value. */
typedef struct
{
  double min; /* of the values set within the bin */
  double max;
  double last;   /* at the bin's end, which may have been set long before */
  double before; /* at its begin */
} WeftCounterBin;

typedef struct _WeftPlot WeftPlot;

/* These two are for the thread that holds the store's lock. Free a plot with g_free(). */
WeftPlot *weft_plot_new (WeftStore *store, guint32 *first_lane);
void weft_plot_add (WeftPlot *self, WeftTime time, double real);

/* Fills in the grid's bins. The cost follows their number, not that of the values. Not for the main
 * thread. */
void
weft_plot_read (WeftStore *store, guint32 first_lane, const WeftGrid *grid, WeftCounterBin *bins);
