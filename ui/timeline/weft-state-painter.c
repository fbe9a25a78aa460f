#include "ui/timeline/weft-state-painter.h"

#include <math.h>

#include "ui/timeline/weft-canvas-private.h"

#define FULL 255
#define MIN_LABEL_WIDTH 22

/* Shape tells states apart where colour does not. */
static const guint8 state_heights[WEFT_N_STATES] = {
  [WEFT_STATE_UNKNOWN] = 8,
  [WEFT_STATE_RUNNING] = 16,
  [WEFT_STATE_SYSCALL] = 14,
  [WEFT_STATE_PREEMPTED] = 10,
  [WEFT_STATE_WOKEN] = 8,
  [WEFT_STATE_BLOCKED] = 2,
  [WEFT_STATE_UNINTERRUPTIBLE] = 4,
  [WEFT_STATE_OFF_CPU] = 2,
  [WEFT_STATE_IDLE] = 2,
  [WEFT_STATE_IRQ] = 6,
  [WEFT_STATE_SOFTIRQ] = 4,
};

typedef void (*RunFunc) (WeftCanvas *canvas, const WeftBin *bin, double x0, double x1);

/* The mean of a column's bins, rounded up like each of them. */
static WeftBin
merge_bins (const WeftBin *bins, guint n_bins)
{
  WeftBin merged = bins[0];
  guint busiest = 0;

  if (n_bins == 1 || (n_bins == 2 && memcmp (&bins[0], &bins[1], sizeof merged) == 0))
    return merged;
  for (guint state = 0; state < WEFT_N_STATES; state++)
    {
      guint sum = n_bins - 1;

      for (guint i = 0; i < n_bins; i++)
        sum += bins[i].share[state];
      merged.share[state] = sum / n_bins;
    }
  for (guint i = 1; i < n_bins; i++)
    if (bins[i].share[WEFT_STATE_RUNNING] > bins[busiest].share[WEFT_STATE_RUNNING])
      busiest = i;
  merged.tid = bins[busiest].tid;
  return merged;
}

/* Calls `func` for each run of columns that look alike, except where nothing is known. */
static void
for_each_run (WeftCanvas *canvas, const WeftTile *tile, RunFunc func)
{
  static const WeftBin empty;
  WeftPixelColumn column = { 0 };
  WeftBin run = empty;
  double start = 0, end = 0;

  for (;;)
    {
      gboolean more = weft_canvas_next_column (canvas, &tile->grid, &column);
      WeftBin bin = more ? merge_bins (tile->bins + column.first_bin, column.n_bins) : empty;

      if (memcmp (&bin, &run, sizeof bin) != 0)
        {
          if (memcmp (run.share, empty.share, sizeof run.share) != 0)
            func (canvas, &run, start, end);
          run = bin;
          start = column.x0;
        }
      if (!more)
        return;
      end = column.x1;
    }
}

/* The briefest state stays plain to see. */
static double
opacity_of (guint share)
{
  return 0.45 + 0.55 * MIN (share, FULL) / FULL;
}

void
weft_paint_state (WeftCanvas *canvas,
                  WeftState state,
                  double x0,
                  double x1,
                  double middle,
                  double opacity)
{
  GdkRGBA color = weft_color_fade (canvas->palette->states[state], opacity);
  double half = state_heights[state] / 2.0;

  if (state == WEFT_STATE_UNKNOWN)
    weft_canvas_hatch (canvas, x0, x1, middle - half, middle + half, color);
  else
    weft_canvas_fill (canvas, x0, x1, middle - half, middle + half, color);
}

static void
draw_thread_run (WeftCanvas *canvas, const WeftBin *bin, double x0, double x1)
{
  static const WeftState flat[] = { WEFT_STATE_UNKNOWN, WEFT_STATE_BLOCKED, WEFT_STATE_OFF_CPU,
                                    WEFT_STATE_UNINTERRUPTIBLE };
  const guint8 *share = bin->share;
  guint running = share[WEFT_STATE_RUNNING] + share[WEFT_STATE_SYSCALL];
  guint runnable = share[WEFT_STATE_PREEMPTED] + share[WEFT_STATE_WOKEN];
  double middle = canvas->y + canvas->height / 2;

  for (guint i = 0; i < G_N_ELEMENTS (flat); i++)
    if (share[flat[i]] > 0)
      weft_paint_state (canvas, flat[i], x0, x1, middle, opacity_of (share[flat[i]]));
  /* Where a pixel holds both, the wait lies over the taller bar, and each is still seen. */
  if (running > 0)
    weft_paint_state (canvas,
                      share[WEFT_STATE_SYSCALL] > share[WEFT_STATE_RUNNING] ? WEFT_STATE_SYSCALL
                                                                            : WEFT_STATE_RUNNING,
                      x0, x1, middle, opacity_of (running));
  if (runnable > 0)
    weft_paint_state (canvas,
                      share[WEFT_STATE_WOKEN] > share[WEFT_STATE_PREEMPTED] ? WEFT_STATE_WOKEN
                                                                            : WEFT_STATE_PREEMPTED,
                      x0, x1, middle,
                      running > runnable ? (double) runnable / running : opacity_of (runnable));
}

static double
cpu_body_middle (const WeftCanvas *canvas)
{
  return canvas->y + WEFT_IRQ_BAND_HEIGHT + state_heights[WEFT_STATE_RUNNING] / 2.0;
}

static void
draw_cpu_run (WeftCanvas *canvas, const WeftBin *bin, double x0, double x1)
{
  double height = state_heights[WEFT_STATE_RUNNING];
  double bottom = cpu_body_middle (canvas) + height / 2;
  guint running = bin->share[WEFT_STATE_RUNNING];

  if (bin->share[WEFT_STATE_UNKNOWN] > 0)
    weft_canvas_hatch (canvas, x0, x1, bottom - height, bottom,
                       canvas->palette->states[WEFT_STATE_UNKNOWN]);
  if (bin->share[WEFT_STATE_IDLE] > 0)
    weft_paint_state (canvas, WEFT_STATE_IDLE, x0, x1, bottom - 1, 1);
  /* From afar, the lane is a graph of the load. */
  if (running > 0)
    weft_canvas_fill (canvas, x0, x1, bottom - 3 - (height - 3) * running / FULL, bottom,
                      weft_palette_thread (canvas->palette, bin->tid));
}

static void
clear_run (WeftCanvas *canvas, const WeftBin *bin, double x0, double x1)
{
  weft_canvas_fill (canvas, x0, x1, canvas->y, canvas->y + canvas->height,
                    canvas->palette->background);
}

static void
draw_irq_run (WeftCanvas *canvas, const WeftBin *bin, double x0, double x1)
{
  for (WeftState state = WEFT_STATE_SOFTIRQ; state >= WEFT_STATE_IRQ; state--)
    if (bin->share[state] > 0)
      weft_paint_state (canvas, state, x0, x1,
                        canvas->y + WEFT_IRQ_BAND_HEIGHT - state_heights[state] / 2.0,
                        0.25 + 0.75 * sqrt (bin->share[state] / (double) FULL));
}

/* Gives FALSE if the label has no text or no room. */
static gboolean
place_label (WeftCanvas *canvas, const WeftTileLabel *label, double *x0, double *x1)
{
  *x0 = weft_canvas_time_to_x (canvas, label->begin);
  *x1 = weft_canvas_time_to_x (canvas, label->end);
  return label->text && *x1 - *x0 >= MIN_LABEL_WIDTH;
}

/* Text that interrupts a thin bar. */
static void
draw_caption (WeftCanvas *canvas, double x0, double x1, double middle, const char *text)
{
  double left = MAX (x0, canvas->x) + 10;
  double width = weft_canvas_measure (canvas, text, FALSE);

  if (left + width + 12 > MIN (x1, canvas->x + canvas->width))
    return;
  weft_canvas_fill (canvas, left, left + width + 8, middle - 5, middle + 5,
                    canvas->palette->background);
  weft_canvas_label (canvas, left, x1, middle, text, canvas->palette->dim_text);
}

void
weft_paint_thread_tile (WeftCanvas *canvas,
                        gconstpointer data,
                        const WeftGrid *grid,
                        gpointer unused)
{
  const WeftTile *tile = data;
  double middle = canvas->y + canvas->height / 2, x0, x1;

  for_each_run (canvas, tile, draw_thread_run);
  for (guint i = 0; i < tile->labels->len; i++)
    {
      const WeftTileLabel *label = &g_array_index (tile->labels, WeftTileLabel, i);

      if (!place_label (canvas, label, &x0, &x1))
        continue;
      if (weft_state_is_running (label->state))
        weft_canvas_label (canvas, x0, x1, middle, label->text,
                           weft_palette_text_on (canvas->palette->states[label->state]));
      else if (weft_state_is_blocked (label->state))
        draw_caption (canvas, x0, x1, middle, label->text);
    }
}

static guint32
find_runner (const WeftTile *tile, const WeftTileLabel *label)
{
  gint64 bin = (label->begin / 2 + label->end / 2 - tile->grid.begin) / tile->grid.bin_ns;

  return tile->bins[CLAMP (bin, 0, tile->grid.n_bins - 1)].tid;
}

void
weft_paint_cpu_tile (WeftCanvas *canvas, gconstpointer data, const WeftGrid *grid, gpointer unused)
{
  const WeftTile *tile = data;
  GdkRGBA ink = weft_palette_text_on (weft_palette_thread (canvas->palette, 0));
  double middle = cpu_body_middle (canvas), half = state_heights[WEFT_STATE_RUNNING] / 2.0, x0, x1;

  /* What is known replaces the estimate beneath it. */
  if (tile->provisional)
    for_each_run (canvas, tile, clear_run);
  for_each_run (canvas, tile, draw_cpu_run);
  for (guint i = 0; i < tile->labels->len; i++)
    {
      const WeftTileLabel *label = &g_array_index (tile->labels, WeftTileLabel, i);

      if (label->state == WEFT_STATE_RUNNING && place_label (canvas, label, &x0, &x1))
        {
          g_autofree char *id =
              *label->text ? NULL : g_strdup_printf ("%u", find_runner (tile, label));

          weft_canvas_fill (canvas, x0, x0, middle - half, middle + half,
                            weft_color_fade (ink, 0.3));
          weft_canvas_label (canvas, x0, x1, middle, *label->text ? label->text : id, ink);
        }
    }
}

void
weft_paint_irq_tile (WeftCanvas *canvas, gconstpointer data, const WeftGrid *grid, gpointer unused)
{
  for_each_run (canvas, data, draw_irq_run);
}
