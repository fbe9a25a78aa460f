/* Remembers where the focus was before a key took it to an entry, so that it can go back. */
#pragma once

#include <gtk/gtk.h>

/* Notes the focus, unless it is within `borrower` already. */
void weft_focus_borrow (GtkWidget *borrower);
/* Gives the focus back. If there is nowhere to, it only leaves `borrower`. */
void weft_focus_return (GtkWidget *borrower);
