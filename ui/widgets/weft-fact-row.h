/* A list row with a name and a value, both plain text. */
#pragma once

#include <gtk/gtk.h>

/* `depth` indents it. Long text wraps, and very long text is cut. */
GtkWidget *weft_fact_row_new (const char *name, const char *value, guint depth);
/* Makes the row a link, with an arrow. */
void weft_fact_row_add_arrow (GtkWidget *row);

void weft_list_box_clear (GtkListBox *list);
