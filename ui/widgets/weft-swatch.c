#include "ui/widgets/weft-swatch.h"

#include "ui/widgets/weft-palette.h"

#define DIAMETER 14

static void
draw (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer color)
{
  GdkRGBA rgba = weft_palette_bookmark (weft_palette_get_current (), color);

  gdk_cairo_set_source_rgba (cr, &rgba);
  cairo_arc (cr, width / 2.0, height / 2.0, DIAMETER / 2.0, 0, 2 * G_PI);
  cairo_fill (cr);
}

GtkWidget *
weft_swatch_new (void)
{
  GtkWidget *swatch =
      g_object_new (GTK_TYPE_DRAWING_AREA, "content-width", DIAMETER, "content-height", DIAMETER,
                    "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);

  weft_palette_watch (swatch);
  return swatch;
}

void
weft_swatch_set_color (GtkWidget *swatch, const char *color)
{
  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (swatch), draw, g_strdup (color), g_free);
}
