#include "ui/timeline/weft-canvas-private.h"

#include <math.h>

#define FAR_PIXELS 20000
#define LABEL_PADDING 4
#define HATCH_PERIOD 5
#define ARROW_HEAD 7

typedef struct
{
  int x0, x1, y0, y1;
} Box;

static inline int
to_device (const WeftCanvas *self, double position)
{
  return (int) (CLAMP (position * self->scale, -1e6, 1e6) + 1e6 + 0.5) - 1000000;
}

static inline gboolean
snap (const WeftCanvas *self, double x0, double x1, double y0, double y1, Box *box)
{
  const cairo_rectangle_int_t *clip = &self->priv->clip;
  int left = to_device (self, x0), top = to_device (self, y0);
  int right = to_device (self, x1), bottom = to_device (self, y1);

  box->x0 = MAX (left, clip->x);
  box->x1 = MIN (MAX (right, left + 1), clip->x + clip->width);
  box->y0 = MAX (top, clip->y);
  box->y1 = MIN (MAX (bottom, top + 1), clip->y + clip->height);
  return box->x0 < box->x1 && box->y0 < box->y1;
}

static void
trace_box (WeftCanvas *self, Box box)
{
  double unit = 1.0 / self->scale;

  cairo_rectangle (self->cr, box.x0 * unit, box.y0 * unit, (box.x1 - box.x0) * unit,
                   (box.y1 - box.y0) * unit);
}

/* A colour, premultiplied, and the 256ths of the background that show through it. */
typedef struct
{
  guint32 color;
  guint32 rest;
} Ink;

static inline Ink
mix_ink (GdkRGBA color)
{
  float weight = color.alpha * 255;

  return (Ink){ 0xff000000 | (guint32) (color.red * weight) << 16
                    | (guint32) (color.green * weight) << 8 | (guint32) (color.blue * weight),
                (guint32) ((1 - color.alpha) * 256) };
}

static inline guint32
blend (guint32 pixel, Ink ink)
{
  return ink.color
         + ((((pixel & 0xff00ff) * ink.rest >> 8) & 0xff00ff)
            | (((pixel & 0xff00) * ink.rest >> 8) & 0xff00));
}

static void
fill_pixels (guint32 *row, gsize stride, Box box, Ink ink)
{
  gsize width = box.x1 - box.x0;
  guint32 *first = row + box.y0 * stride + box.x0;

  row = first;
  for (int y = box.y0; y < box.y1; y++, row += stride)
    if (ink.rest == 0 && y > box.y0 && width > 16)
      memcpy (row, first, width * sizeof *row);
    else
      for (gsize x = 0; x < width; x++)
        row[x] = blend (row[x], ink);
}

void
weft_canvas_fill (WeftCanvas *self, double x0, double x1, double y0, double y1, GdkRGBA color)
{
  Box box;

  if (!snap (self, x0, x1, y0, y1, &box))
    return;
  if (self->priv->pixels)
    {
      fill_pixels (self->priv->pixels, self->priv->stride, box, mix_ink (color));
      return;
    }
  gdk_cairo_set_source_rgba (self->cr, &color);
  trace_box (self, box);
  cairo_fill (self->cr);
}

static void
hatch_with_cairo (WeftCanvas *self, Box box, GdkRGBA color)
{
  int period = HATCH_PERIOD * self->scale;

  cairo_save (self->cr);
  trace_box (self, box);
  cairo_clip (self->cr);
  cairo_scale (self->cr, 1.0 / self->scale, 1.0 / self->scale);
  for (int sum = (box.x0 + box.y0) / period * period; sum < box.x1 + box.y1; sum += period)
    {
      cairo_move_to (self->cr, sum - box.y0, box.y0);
      cairo_line_to (self->cr, sum - box.y1, box.y1);
    }
  gdk_cairo_set_source_rgba (self->cr, &color);
  cairo_set_line_width (self->cr, self->scale);
  cairo_stroke (self->cr);
  cairo_restore (self->cr);
}

void
weft_canvas_hatch (WeftCanvas *self, double x0, double x1, double y0, double y1, GdkRGBA color)
{
  int period = HATCH_PERIOD * self->scale;
  Ink ink = mix_ink (color);
  Box box;

  if (!snap (self, x0, x1, y0, y1, &box))
    return;
  if (!self->priv->pixels)
    {
      hatch_with_cairo (self, box, color);
      return;
    }
  for (int y = box.y0; y < box.y1; y++)
    {
      guint32 *row = self->priv->pixels + y * self->priv->stride;

      for (int offset = 0; offset < self->scale; offset++)
        for (int x = box.x0 + period - 1 - (box.x0 + y + offset) % period; x < box.x1; x += period)
          row[x] = blend (row[x], ink);
    }
}

void
weft_canvas_outline (WeftCanvas *self,
                     double x0,
                     double x1,
                     double y0,
                     double y1,
                     double thickness,
                     GdkRGBA color)
{
  weft_canvas_fill (self, x0, x1, y0, y0 + thickness, color);
  weft_canvas_fill (self, x0, x1, y1 - thickness, y1, color);
  weft_canvas_fill (self, x0, x0 + thickness, y0, y1, color);
  weft_canvas_fill (self, x1 - thickness, x1, y0, y1, color);
}

void
weft_canvas_fill_rounded (WeftCanvas *self,
                          double x0,
                          double x1,
                          double y0,
                          double y1,
                          GdkRGBA color)
{
  double radius = MIN (4, MIN (x1 - x0, y1 - y0) / 2);

  cairo_new_sub_path (self->cr);
  cairo_arc (self->cr, x1 - radius, y0 + radius, radius, -G_PI_2, 0);
  cairo_arc (self->cr, x1 - radius, y1 - radius, radius, 0, G_PI_2);
  cairo_arc (self->cr, x0 + radius, y1 - radius, radius, G_PI_2, G_PI);
  cairo_arc (self->cr, x0 + radius, y0 + radius, radius, G_PI, -G_PI_2);
  gdk_cairo_set_source_rgba (self->cr, &color);
  cairo_fill (self->cr);
}

void
weft_canvas_arrow (WeftCanvas *self, double x0, double y0, double x1, double y1, GdkRGBA color)
{
  double length = hypot (x1 - x0, y1 - y0);

  if (length < 1)
    return;
  cairo_save (self->cr);
  cairo_translate (self->cr, x1, y1);
  cairo_rotate (self->cr, atan2 (y1 - y0, x1 - x0));
  gdk_cairo_set_source_rgba (self->cr, &color);
  cairo_rectangle (self->cr, -length, -0.75, MAX (length - ARROW_HEAD, 0), 1.5);
  cairo_new_sub_path (self->cr);
  cairo_arc (self->cr, -length, 0, 2.5, 0, 2 * G_PI);
  cairo_move_to (self->cr, 0, 0);
  cairo_line_to (self->cr, -ARROW_HEAD, ARROW_HEAD / 2.0);
  cairo_line_to (self->cr, -ARROW_HEAD, -ARROW_HEAD / 2.0);
  cairo_fill (self->cr);
  cairo_restore (self->cr);
}

double
weft_canvas_measure (WeftCanvas *self, const char *text, gboolean bold)
{
  int width;

  pango_layout_get_pixel_size (weft_text_cache_get (self->priv->text_cache, text, bold, G_MAXINT),
                               &width, NULL);
  return width;
}

double
weft_canvas_text (WeftCanvas *self,
                  double x,
                  double y,
                  double max_width,
                  const char *text,
                  gboolean bold,
                  GdkRGBA color)
{
  PangoLayout *layout = weft_text_cache_get (self->priv->text_cache, text, bold, max_width);
  int width, height;
  Box box;

  if (!layout)
    return 0;
  pango_layout_get_pixel_size (layout, &width, &height);
  if (snap (self, x, x + width, y - height / 2.0, y + height / 2.0, &box))
    {
      gdk_cairo_set_source_rgba (self->cr, &color);
      cairo_move_to (self->cr, round (x), floor (y - height / 2.0));
      pango_cairo_show_layout (self->cr, layout);
      cairo_new_path (self->cr);
    }
  return width;
}

static double
get_room (const WeftCanvas *self, double x0, double x1)
{
  return MIN (x1, self->x + self->width) - MAX (x0, self->x) - LABEL_PADDING * 1.5;
}

double
weft_canvas_label (WeftCanvas *self,
                   double x0,
                   double x1,
                   double y,
                   const char *text,
                   GdkRGBA color)
{
  return weft_canvas_text (self, MAX (x0, self->x) + LABEL_PADDING, y, get_room (self, x0, x1),
                           text, FALSE, color);
}

char *
weft_canvas_fit_function (WeftCanvas *self, double x0, double x1, const char *name)
{
  return weft_text_cache_fit_name (self->priv->text_cache, name, get_room (self, x0, x1));
}

double
weft_canvas_time_to_x (const WeftCanvas *self, WeftTime time)
{
  double offset = (double) (CLAMP (time, WEFT_TIME_MIN, WEFT_TIME_MAX) - self->range.begin);
  double x = offset * self->width / (double) (self->range.end - self->range.begin);

  return self->x + CLAMP (x, -FAR_PIXELS, self->width + FAR_PIXELS);
}

static void
clip_to_box (WeftCanvas *self, cairo_rectangle_int_t clip)
{
  self->priv->clip = clip;
  cairo_reset_clip (self->cr);
  trace_box (self, (Box){ clip.x, clip.x + clip.width, clip.y, clip.y + clip.height });
  cairo_clip (self->cr);
}

static void
clip_within (WeftCanvas *self,
             const cairo_rectangle_int_t *outer,
             double x0,
             double x1,
             double y0,
             double y1)
{
  GdkRectangle clip = { to_device (self, x0), to_device (self, y0) };

  clip.width = to_device (self, x1) - clip.x;
  clip.height = to_device (self, y1) - clip.y;
  gdk_rectangle_intersect (outer, &clip, &clip);
  clip_to_box (self, clip);
}

void
weft_canvas_set_clip (WeftCanvas *self, double x0, double x1, double y0, double y1)
{
  clip_within (self, &self->priv->bounds, x0, x1, y0, y1);
}

void
weft_canvas_begin (WeftCanvas *self, double width, double height)
{
  cairo_surface_t *target = cairo_get_target (self->cr);
  WeftCanvasPrivate *priv = self->priv;

  priv->pixels = NULL;
  if (cairo_surface_get_type (target) == CAIRO_SURFACE_TYPE_IMAGE)
    {
      priv->pixels = (guint32 *) cairo_image_surface_get_data (target);
      priv->stride = cairo_image_surface_get_stride (target) / sizeof (guint32);
    }
  priv->bounds = (cairo_rectangle_int_t){ 0, 0, to_device (self, width), to_device (self, height) };
  clip_to_box (self, priv->bounds);
  weft_canvas_fill (self, 0, width, 0, height, self->palette->background);
  /* Or cairo would take the image for blank as long as it has not drawn on it itself. */
  if (priv->pixels)
    cairo_surface_mark_dirty (target);
}

typedef struct
{
  WeftPaintFunc paint;
  gpointer data;
  cairo_rectangle_int_t clip;
} Painter;

static WeftTime
grid_end (const WeftGrid *grid)
{
  return weft_time_clamp (grid->begin + (__int128) grid->bin_ns * grid->n_bins);
}

/* Paints the part of a tile that `within` covers. FALSE if the tile is not there. */
static gboolean
paint_tile (WeftCanvas *self,
            const Painter *painter,
            const WeftTileKey *key,
            const WeftGrid *within)
{
  WeftGrid grid = weft_tile_cache_get_grid (self->priv->tiles, key);
  gconstpointer tile;

  if (!weft_tile_cache_peek (self->priv->tiles, key, &tile))
    return FALSE;
  clip_within (self, &painter->clip, weft_canvas_time_to_x (self, MAX (grid.begin, within->begin)),
               weft_canvas_time_to_x (self, MIN (grid_end (&grid), grid_end (within))), -FAR_PIXELS,
               G_MAXINT);
  if (tile && self->priv->clip.width > 0)
    painter->paint (self, tile, &grid, painter->data);
  return TRUE;
}

static void
paint_stand_in (WeftCanvas *self,
                const Painter *painter,
                const WeftTileKey *missing,
                const WeftGrid *grid)
{
  for (int up = 1; up <= 10 && missing->level + up <= WEFT_TILE_MAX_LEVEL; up++)
    if (paint_tile (self, painter,
                    &(WeftTileKey){ missing->source, missing->level + up, missing->number >> up },
                    grid))
      return;
  for (int down = 1; down <= 3 && down <= missing->level; down++)
    {
      gboolean found = FALSE;

      for (int i = 0; i < 1 << down; i++)
        found |= paint_tile (self, painter,
                             &(WeftTileKey){ missing->source, missing->level - down,
                                             missing->number * (1 << down) + i },
                             grid);
      if (found)
        return;
    }
}

void
weft_canvas_paint_tiles (WeftCanvas *self,
                         WeftTileSource *source,
                         WeftPaintFunc paint,
                         gpointer data)
{
  WeftTileCache *tiles = self->priv->tiles;
  Painter painter = { paint, data, self->priv->clip };
  double ns_per_pixel = (double) (self->range.end - self->range.begin) / MAX (self->width, 1);
  WeftTileKey key = { source, CLAMP (ilogb (MAX (ns_per_pixel, 1)), 0, WEFT_TILE_MAX_LEVEL) };
  gint64 last = weft_tile_cache_locate (tiles, key.level, self->range.end);

  for (key.number = weft_tile_cache_locate (tiles, key.level, self->range.begin);
       key.number <= last; key.number++)
    {
      WeftGrid grid = weft_tile_cache_get_grid (tiles, &key);

      weft_tile_cache_want (tiles, &key);
      if (!paint_tile (self, &painter, &key, &grid))
        paint_stand_in (self, &painter, &key, &grid);
    }
  clip_to_box (self, painter.clip);
}

gboolean
weft_canvas_next_column (const WeftCanvas *self, const WeftGrid *grid, WeftPixelColumn *column)
{
  const cairo_rectangle_int_t *clip = &self->priv->clip;
  int right = clip->x + clip->width, x0, x1;
  guint first = column->first_bin + column->n_bins, last;
  double origin, bin_width;

  if (column->n_bins == 0)
    {
      double pixels_per_ns =
          self->width * self->scale / (double) (self->range.end - self->range.begin);

      column->bin_width = (double) grid->bin_ns * pixels_per_ns;
      column->origin =
          self->x * self->scale + (double) (grid->begin - self->range.begin) * pixels_per_ns;
      column->unit = 1.0 / self->scale;
      first = (guint) CLAMP ((clip->x - 0.5 - column->origin) / column->bin_width, 0, grid->n_bins);
    }
  origin = column->origin;
  bin_width = column->bin_width;
  /* The visible range includes its end, which has the last pixel. */
  if (first >= grid->n_bins || origin + first * bin_width > right + 0.01)
    return FALSE;

  /* A bin that gets no pixel of its own joins the next, so that none goes unseen. */
  x0 = (int) CLAMP (origin + first * bin_width + 0.5, clip->x, right - 1);
  for (last = first + 1; last < grid->n_bins && origin + last * bin_width < x0 + 0.5;)
    last++;
  x1 = (int) CLAMP (origin + last * bin_width + 0.5, x0 + 1, right);
  if (x1 == right && bin_width < 2)
    last = (guint) CLAMP ((right + 0.01 - origin) / bin_width + 1, last, grid->n_bins);
  column->x0 = x0 * column->unit;
  column->x1 = x1 * column->unit;
  column->first_bin = first;
  column->n_bins = last - first;
  return TRUE;
}

gboolean
weft_canvas_find_lane (const WeftCanvas *self, const WeftLaneKey *lane, double *y)
{
  return self->priv->find_lane (self->priv->find_lane_data, lane, y);
}

cairo_t *
weft_image_begin (int width, int height, int scale)
{
  cairo_surface_t *surface = cairo_image_surface_create (
      CAIRO_FORMAT_ARGB32, MAX (width, 1) * scale, MAX (height, 1) * scale);
  cairo_t *cr;

  cairo_surface_set_device_scale (surface, scale, scale);
  cr = cairo_create (surface);
  cairo_surface_destroy (surface);
  return cr;
}

static GskRenderNode *
wrap_in_texture (cairo_surface_t *surface, const graphene_rect_t *bounds)
{
  int height = cairo_image_surface_get_height (surface);
  gsize stride = cairo_image_surface_get_stride (surface);
  g_autoptr (GBytes) bytes = g_bytes_new_with_free_func (
      cairo_image_surface_get_data (surface), stride * height,
      (GDestroyNotify) cairo_surface_destroy, cairo_surface_reference (surface));
  g_autoptr (GdkTexture) texture = gdk_memory_texture_new (
      cairo_image_surface_get_width (surface), height, GDK_MEMORY_DEFAULT, bytes, stride);

  return gsk_texture_node_new (texture, bounds);
}

static GskRenderNode *
wrap_in_drawing (cairo_surface_t *surface, const graphene_rect_t *bounds)
{
  GskRenderNode *node = gsk_cairo_node_new (bounds);
  cairo_t *cr = gsk_cairo_node_get_draw_context (node);

  cairo_set_source_surface (cr, surface, 0, 0);
  cairo_paint (cr);
  cairo_destroy (cr);
  return node;
}

GskRenderNode *
weft_image_finish (cairo_t *cr, GtkWidget *widget)
{
  graphene_rect_t bounds =
      GRAPHENE_RECT_INIT (0, 0, gtk_widget_get_width (widget), gtk_widget_get_height (widget));
  GskRenderer *renderer = gtk_native_get_renderer (gtk_widget_get_native (widget));
  /* The software renderer converts each pixel of a texture, which takes longer than drawing it. */
  GskRenderNode *node = (GSK_IS_CAIRO_RENDERER (renderer) ? wrap_in_drawing : wrap_in_texture) (
      cairo_get_target (cr), &bounds);

  cairo_destroy (cr);
  return node;
}

void
weft_canvas_tools_clear (WeftCanvasPrivate *tools)
{
  g_clear_pointer (&tools->tiles, weft_tile_cache_free);
  g_clear_pointer (&tools->text_cache, weft_text_cache_free);
  g_clear_object (&tools->events);
  g_clear_object (&tools->filter);
  g_clear_object (&tools->search);
}

void
weft_canvas_begin_widget (WeftCanvas *self, GtkWidget *widget)
{
  int width = gtk_widget_get_width (widget), height = gtk_widget_get_height (widget);

  self->scale = gtk_widget_get_scale_factor (widget);
  self->palette = weft_palette_get_current ();
  self->cr = weft_image_begin (width, height, self->scale);
  weft_canvas_begin (self, width, height);
}

void
weft_canvas_end_widget (WeftCanvas *self, GtkWidget *widget, GtkSnapshot *snapshot)
{
  g_autoptr (GskRenderNode) picture = weft_image_finish (g_steal_pointer (&self->cr), widget);

  gtk_snapshot_append_node (snapshot, picture);
}
