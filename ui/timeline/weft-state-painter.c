#include "ui/timeline/weft-state-painter.h"

#include <math.h>

#include "ui/timeline/weft-canvas-private.h"

#define FULL 255
#define MIN_LABEL_WIDTH 22
/* Where most bins of a cell hold several states, the cell is one bar of shares. */
#define CELL_BINS 8
#define MIN_MARK 2
#define MIN_INTERRUPT_WIDTH 3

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
typedef void (*CellFunc) (WeftCanvas *canvas, const WeftBin *bins, double x0, double x1);

/* The mean of a column's bins, rounded up like each of them. */
G_ALWAYS_INLINE static inline WeftBin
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

static gboolean
is_crowded (const WeftTile *tile, guint cell)
{
  const WeftBin *bins = tile->bins + (gsize) cell * CELL_BINS;
  guint n_mixed = 0;

  if ((cell + 1) * CELL_BINS > tile->grid.n_bins)
    return FALSE;
  for (guint i = 0; i < CELL_BINS; i++)
    {
      guint n_states = 0;

      for (guint state = 0; state < WEFT_N_STATES; state++)
        n_states += bins[i].share[state] > 0;
      n_mixed += n_states > 1 || (i > 0 && bins[i].tid != bins[i - 1].tid);
    }
  return n_mixed > CELL_BINS / 2;
}

/* Calls `on_cell`, if there is one, for each crowded cell, and `func` for each run of other columns
 * that look alike, except where nothing is known. */
static void
for_each_run (WeftCanvas *canvas, const WeftTile *tile, RunFunc func, CellFunc on_cell)
{
  static const WeftBin empty;
  WeftPixelColumn column = { 0 };
  WeftBin run = empty;
  guint cell = G_MAXUINT;
  gboolean is_cell = FALSE;
  double start = 0, end = 0;

  for (;;)
    {
      gboolean more = weft_canvas_next_column (canvas, &tile->grid, &column);
      gboolean ends_cell = on_cell != NULL && (!more || column.first_bin / CELL_BINS != cell);
      WeftBin bin;

      if (ends_cell && is_cell)
        on_cell (canvas, tile->bins + (gsize) cell * CELL_BINS, start, end);
      if (ends_cell)
        is_cell = more && is_crowded (tile, cell = column.first_bin / CELL_BINS);

      /* Nearly all have one or two bins, and a known number spares the divisions. */
      bin = !more || is_cell     ? empty
            : column.n_bins == 2 ? merge_bins (tile->bins + column.first_bin, 2)
                                 : merge_bins (tile->bins + column.first_bin, column.n_bins);
      if (memcmp (&bin, &run, sizeof bin) != 0 || (ends_cell && is_cell))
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
  double half = state_heights[state] / 2.0 * weft_canvas_get_stretch (canvas);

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

/* A stack of shares from `bottom` up, in which the briefest still leaves its mark. */
static double
stack (WeftCanvas *canvas, double x0, double x1, double bottom, double share, GdkRGBA color)
{
  double room = state_heights[WEFT_STATE_RUNNING] * weft_canvas_get_stretch (canvas);
  double top = bottom - (share > 0 ? MAX (round (room * MIN (share, 1)), MIN_MARK) : 0);

  if (top < bottom)
    weft_canvas_fill (canvas, x0, x1, MAX (top, canvas->y + 1), bottom, color);
  return top;
}

static void
draw_shares (WeftCanvas *canvas, const WeftBin *bin, double x0, double x1)
{
  const guint8 *share = bin->share;
  const GdkRGBA *colors = canvas->palette->states;
  double running = share[WEFT_STATE_RUNNING] + share[WEFT_STATE_SYSCALL];
  double runnable = share[WEFT_STATE_PREEMPTED] + share[WEFT_STATE_WOKEN];
  double whole = MAX (running + runnable + share[WEFT_STATE_UNINTERRUPTIBLE], FULL);
  double middle = canvas->y + canvas->height / 2;
  double y = middle + state_heights[WEFT_STATE_RUNNING] / 2.0 * weft_canvas_get_stretch (canvas);

  if (share[WEFT_STATE_UNKNOWN] > 0)
    weft_paint_state (canvas, WEFT_STATE_UNKNOWN, x0, x1, middle, 1);
  y = stack (canvas, x0, x1, y, running / whole, colors[WEFT_STATE_RUNNING]);
  y = stack (canvas, x0, x1, y, runnable / whole, colors[WEFT_STATE_PREEMPTED]);
  stack (canvas, x0, x1, y, share[WEFT_STATE_UNINTERRUPTIBLE] / whole,
         colors[WEFT_STATE_UNINTERRUPTIBLE]);
}

static void
draw_thread_cell (WeftCanvas *canvas, const WeftBin *bins, double x0, double x1)
{
  WeftBin mean = merge_bins (bins, CELL_BINS);

  draw_shares (canvas, &mean, x0, x1);
}

static guint
find_color (const WeftCanvas *canvas, guint32 tid)
{
  guint rank = 0;

  while (rank < WEFT_N_COLORS
         && (canvas->priv->busiest == NULL || canvas->priv->busiest[rank] != tid))
    rank++;
  return tid != 0 ? rank : WEFT_N_COLORS;
}

GdkRGBA
weft_paint_get_thread_color (const WeftCanvas *canvas, guint32 tid)
{
  return weft_palette_thread (canvas->palette, find_color (canvas, tid));
}

static double
cpu_body_middle (const WeftCanvas *canvas)
{
  return canvas->y
         + (WEFT_IRQ_BAND_HEIGHT + state_heights[WEFT_STATE_RUNNING] / 2.0)
               * weft_canvas_get_stretch (canvas);
}

static void
draw_cpu_run (WeftCanvas *canvas, const WeftBin *bin, double x0, double x1)
{
  double height = state_heights[WEFT_STATE_RUNNING] * weft_canvas_get_stretch (canvas);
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
                      weft_paint_get_thread_color (canvas, bin->tid));
}

/* Always in the same order, so that each thread's share forms a band. */
static void
draw_cpu_cell (WeftCanvas *canvas, const WeftBin *bins, double x0, double x1)
{
  double room = state_heights[WEFT_STATE_RUNNING] * weft_canvas_get_stretch (canvas);
  double bottom = cpu_body_middle (canvas) + room / 2, y = bottom;
  guint sums[WEFT_N_COLORS + 1] = { 0 }, total = 0;
  WeftBin rest = merge_bins (bins, CELL_BINS);

  rest.share[WEFT_STATE_RUNNING] = 0;
  draw_cpu_run (canvas, &rest, x0, x1);
  for (guint i = 0; i < CELL_BINS; i++)
    sums[find_color (canvas, bins[i].tid)] += bins[i].share[WEFT_STATE_RUNNING];
  for (guint color = 0; color <= WEFT_N_COLORS; color++)
    if (sums[color] > 0)
      {
        double top =
            bottom - MIN_MARK - (room - MIN_MARK) * (total += sums[color]) / (FULL * CELL_BINS);

        weft_canvas_fill (canvas, x0, x1, top, y, weft_palette_thread (canvas->palette, color));
        y = top;
      }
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
                        canvas->y
                            + (WEFT_IRQ_BAND_HEIGHT - state_heights[state] / 2.0)
                                  * weft_canvas_get_stretch (canvas),
                        0.25 + 0.75 * sqrt (bin->share[state] / (double) FULL));
}

/* The more of the time they take, the higher, so that a steady tick is a thin line. */
static void
draw_irq_cell (WeftCanvas *canvas, const WeftBin *bins, double x0, double x1)
{
  WeftBin mean = merge_bins (bins, CELL_BINS);
  double room = (WEFT_IRQ_BAND_HEIGHT - 2) * weft_canvas_get_stretch (canvas);
  double y = canvas->y + WEFT_IRQ_BAND_HEIGHT * weft_canvas_get_stretch (canvas);
  guint share = mean.share[WEFT_STATE_IRQ] + mean.share[WEFT_STATE_SOFTIRQ];
  WeftState state = mean.share[WEFT_STATE_SOFTIRQ] > mean.share[WEFT_STATE_IRQ] ? WEFT_STATE_SOFTIRQ
                                                                                : WEFT_STATE_IRQ;

  weft_canvas_fill (canvas, x0, x1, y - 1 - round (room * MIN (2.0 * share / FULL, 1)), y,
                    weft_color_fade (canvas->palette->states[state], opacity_of (4 * share) - 0.1));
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

/* Over what it interrupts, since the time is its own. */
static void
draw_interrupt (WeftCanvas *canvas, const WeftTileLabel *label, double middle)
{
  GdkRGBA color = canvas->palette->states[label->state];
  double half = state_heights[WEFT_STATE_RUNNING] / 2.0 * weft_canvas_get_stretch (canvas), x0, x1;
  gboolean has_room = place_label (canvas, label, &x0, &x1);

  if (x1 - x0 >= MIN_INTERRUPT_WIDTH)
    weft_canvas_fill (canvas, x0, x1, middle - half, middle + half, color);
  if (has_room)
    weft_canvas_label (canvas, x0, x1, middle, label->text, weft_palette_text_on (color));
}

void
weft_paint_sum_tile (WeftCanvas *canvas, gconstpointer data, const WeftGrid *grid, gpointer unused)
{
  for_each_run (canvas, data, draw_shares, draw_thread_cell);
}

void
weft_paint_thread_tile (WeftCanvas *canvas,
                        gconstpointer data,
                        const WeftGrid *grid,
                        gpointer unused)
{
  const WeftTile *tile = data;
  double middle = canvas->y + canvas->height / 2, x0, x1;

  for_each_run (canvas, tile, draw_thread_run, draw_thread_cell);
  for (guint i = 0; i < tile->labels->len; i++)
    {
      const WeftTileLabel *label = &g_array_index (tile->labels, WeftTileLabel, i);

      if (label->state >= WEFT_STATE_IRQ)
        draw_interrupt (canvas, label, middle);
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
  double middle = cpu_body_middle (canvas),
         half = state_heights[WEFT_STATE_RUNNING] / 2.0 * weft_canvas_get_stretch (canvas), x0, x1;

  /* What is known replaces the estimate beneath it. */
  if (tile->provisional)
    for_each_run (canvas, tile, clear_run, NULL);
  for_each_run (canvas, tile, draw_cpu_run, draw_cpu_cell);
  for (guint i = 0; i < tile->labels->len; i++)
    {
      const WeftTileLabel *label = &g_array_index (tile->labels, WeftTileLabel, i);

      if (label->state != WEFT_STATE_RUNNING)
        continue;
      /* The line tells apart two threads that are both grey. */
      x0 = weft_canvas_time_to_x (canvas, label->begin);
      weft_canvas_fill (canvas, x0, x0, middle - half, middle + half, weft_color_fade (ink, 0.3));
      if (place_label (canvas, label, &x0, &x1))
        {
          g_autofree char *id =
              *label->text ? NULL : g_strdup_printf ("%u", find_runner (tile, label));

          weft_canvas_label (canvas, x0, x1, middle, *label->text ? label->text : id, ink);
        }
    }
}

void
weft_paint_irq_tile (WeftCanvas *canvas, gconstpointer data, const WeftGrid *grid, gpointer unused)
{
  const WeftTile *tile = data;

  for_each_run (canvas, tile, draw_irq_run, draw_irq_cell);
  for (guint i = 0; i < tile->labels->len; i++)
    draw_interrupt (canvas, &g_array_index (tile->labels, WeftTileLabel, i),
                    cpu_body_middle (canvas));
}
