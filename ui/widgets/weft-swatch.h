/* A dot in a bookmark's colour. */
#pragma once

#include <gtk/gtk.h>

GtkWidget *weft_swatch_new (void);
/* `color` may be NULL for the default. */
void weft_swatch_set_color (GtkWidget *swatch, const char *color);
