/* The side of a canvas that faces those who set it up. */
#pragma once

#include "ui/timeline/weft-canvas.h"
#include "ui/timeline/weft-text-cache.h"
#include "ui/timeline/weft-tile-cache.h"

struct _WeftCanvasPrivate
{
  WeftTileCache *tiles;
  WeftTextCache *text_cache;
  gboolean (*find_lane) (gconstpointer data, const WeftLaneKey *lane, double *y);
  gconstpointer find_lane_data;

  /* The activity of the rows of each list. The last two are NULL without an expression. */
  WeftTileSource *events;
  WeftTileSource *filter;
  WeftTileSource *search;
  const guint32 *busiest; /* see WeftLaneList; or NULL */
  gboolean is_sparse;     /* few enough events are in sight to mark each */

  /* Set by weft_canvas_begin() and weft_canvas_set_clip(). */
  guint32 *pixels; /* NULL unless the target is an image */
  gsize stride;
  cairo_rectangle_int_t bounds; /* in device pixels */
  cairo_rectangle_int_t clip;
};

/* Frees the cache, the text cache and the sources. */
void weft_canvas_tools_clear (WeftCanvasPrivate *tools);

/* Call once the public members and the above are set. Paints the background. */
void weft_canvas_begin (WeftCanvas *self, double width, double height);
/* Replaces the clip. */
void weft_canvas_set_clip (WeftCanvas *self, double x0, double x1, double y0, double y1);

/* Like weft_canvas_label(), but exactly at `x`, which may be outside the time axis. */
double weft_canvas_text (WeftCanvas *self,
                         double x,
                         double y,
                         double max_width,
                         const char *text,
                         gboolean bold,
                         GdkRGBA color);
double weft_canvas_measure (WeftCanvas *self, const char *text, gboolean bold);
void weft_canvas_outline (WeftCanvas *self,
                          double x0,
                          double x1,
                          double y0,
                          double y1,
                          double thickness,
                          GdkRGBA color);
void weft_canvas_fill_rounded (WeftCanvas *self,
                               double x0,
                               double x1,
                               double y0,
                               double y1,
                               GdkRGBA color);

/* An image to draw a widget on, and the node that it then becomes. The latter takes `cr`. */
cairo_t *weft_image_begin (int width, int height, int scale);
GskRenderNode *weft_image_finish (cairo_t *cr, GtkWidget *widget);
/* All of the above, for a widget that draws itself anew in each snapshot. */
void weft_canvas_begin_widget (WeftCanvas *self, GtkWidget *widget);
void weft_canvas_end_widget (WeftCanvas *self, GtkWidget *widget, GtkSnapshot *snapshot);
