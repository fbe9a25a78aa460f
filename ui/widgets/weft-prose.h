/* Labels that wrap, but not within “21.3 ms” or “CPU 1”. Their text is plain. */
#pragma once

#include <gtk/gtk.h>

/* `style` is a CSS class, or NULL. */
GtkWidget *weft_prose_new (const char *text, const char *style);
void weft_prose_set_text (GtkLabel *label, const char *text);
