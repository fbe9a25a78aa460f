/* Draws the states of threads and CPUs. The first four are WeftPaintFuncs for a WeftTile. */
#pragma once

#include "ui/timeline/weft-canvas.h"

void weft_paint_thread_tile (WeftCanvas *canvas,
                             gconstpointer data,
                             const WeftGrid *grid,
                             gpointer unused);
void
weft_paint_cpu_tile (WeftCanvas *canvas, gconstpointer data, const WeftGrid *grid, gpointer unused);
void
weft_paint_irq_tile (WeftCanvas *canvas, gconstpointer data, const WeftGrid *grid, gpointer unused);

void
weft_paint_sum_tile (WeftCanvas *canvas, gconstpointer data, const WeftGrid *grid, gpointer unused);

/* On CPU lanes. The busiest threads each have their own, and the others are grey. */
GdkRGBA weft_paint_get_thread_color (const WeftCanvas *canvas, guint32 tid);

/* The top of a CPU's lane, which its interrupts take. */
#define WEFT_IRQ_BAND_HEIGHT 7

/* A state in its own colour and shape, around `middle`. */
void weft_paint_state (WeftCanvas *canvas,
                       WeftState state,
                       double x0,
                       double x1,
                       double middle,
                       double opacity);
