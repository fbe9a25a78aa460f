/* What lanes and overlays draw on, for the screen and for exported images alike. Coordinates are
 * logical pixels. For the main thread. */
#pragma once

#include "ui/session/weft-session.h"
#include "ui/timeline/weft-tile-source.h"
#include "ui/widgets/weft-palette.h"

typedef struct _WeftCanvasPrivate WeftCanvasPrivate;

typedef struct
{
  cairo_t *cr; /* clipped to the area below */
  WeftSession *session;
  const WeftPalette *palette;
  WeftRange range; /* from `x` to `x` + `width` */
  double x;
  double width;
  double y; /* the top of the lane that is being drawn */
  double height;
  int scale; /* device pixels for each logical one */
  WeftCanvasPrivate *priv;
  double extra_height; /* as a share of the lanes' own height */
} WeftCanvas;

/* How many times taller than their own height lanes are drawn. */
static inline double
weft_canvas_get_stretch (const WeftCanvas *self)
{
  return 1 + self->extra_height;
}

/* Far beyond the edges it is clamped, so that cairo can take it. */
double weft_canvas_time_to_x (const WeftCanvas *self, WeftTime time);

/* Snaps to device pixels, and covers at least one. Much faster than cairo. */
void weft_canvas_fill (WeftCanvas *self, double x0, double x1, double y0, double y1, GdkRGBA color);
void
weft_canvas_hatch (WeftCanvas *self, double x0, double x1, double y0, double y1, GdkRGBA color);
/* One line of plain text, centred on `y`, at the left of the visible part of `x0` to `x1`. It is
 * shortened or left out to fit. Returns the width that it took. */
double weft_canvas_label (WeftCanvas *self,
                          double x0,
                          double x1,
                          double y,
                          const char *text,
                          GdkRGBA color);
/* As much of the name of a C++ function as such a label has room for. */
char *weft_canvas_fit_function (WeftCanvas *self, double x0, double x1, const char *name);
void
weft_canvas_arrow (WeftCanvas *self, double x0, double y0, double x1, double y1, GdkRGBA color);

typedef void (*WeftPaintFunc) (WeftCanvas *canvas,
                               gconstpointer tile,
                               const WeftGrid *grid,
                               gpointer data);

/* Calls `paint` for each of the source's tiles in sight, clipped to its share of the width, and has
 * missing ones computed. Until they come, tiles of other zoom levels stand in. */
void weft_canvas_paint_tiles (WeftCanvas *self,
                              WeftTileSource *source,
                              WeftPaintFunc paint,
                              gpointer data);

/* The bins of a grid that fall on one device pixel, or the pixels of one bin. */
typedef struct
{
  double x0;
  double x1;
  guint first_bin;
  guint n_bins;

  /* Private. */
  double origin;
  double bin_width;
  double unit;
} WeftPixelColumn;

/* Steps through the visible columns of a tile. Start with a zeroed `column`. */
gboolean
weft_canvas_next_column (const WeftCanvas *self, const WeftGrid *grid, WeftPixelColumn *column);

/* The middle of a thread's or CPU's lane, which may be out of sight, or of the collapsed group that
 * holds it. FALSE if it is not listed. */
gboolean weft_canvas_find_lane (const WeftCanvas *self, const WeftLaneKey *lane, double *y);
