/* A number over time in a store, whose minima and maxima survive at every zoom. The store holds
 * nothing but plots, which are numbered in the order of their making. */
#pragma once

#include "core/query/weft-tiles.h"
#include "core/store/weft-store.h"

/* NaN where there is no value. */
typedef struct
{
  double min; /* of the values set within the bin */
  double max;
  double last; /* at the bin's end, which may have been set long before */
} WeftCounterBin;

typedef struct _WeftPlot WeftPlot;

/* These two are for the thread that holds the store's lock. Free a plot with g_free(). */
WeftPlot *weft_plot_new (WeftStore *store);
void weft_plot_add (WeftPlot *self, WeftTime time, double real);
/* For a store that has just been unpacked. */
guint weft_plots_count (WeftStore *store);

/* A new array with the grid's bins, which are empty if `store` is NULL. The cost follows their
 * number, not that of the values. Not for the main thread. */
WeftCounterBin *weft_plot_get_bins (WeftStore *store, guint number, const WeftGrid *grid);
