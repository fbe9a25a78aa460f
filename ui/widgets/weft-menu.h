/* Builds menus whose labels hold text from a trace. */
#pragma once

#include <gtk/gtk.h>

/* Appends an item for `action` with a string `target`. Its label is shortened if it is long, and
 * an underscore in it is no mnemonic. */
void
weft_menu_append_literal (GMenu *menu, const char *label, const char *action, const char *target);
/* Appends a new section, or a submenu if it has a `label`. The result belongs to `menu`. */
GMenu *weft_menu_append_group (GMenu *menu, const char *label);
/* Shows `popover`, a GtkPopoverMenu, with `model` at a point of its parent. */
void weft_menu_popup (GtkWidget *popover, GMenu *model, double x, double y);

/* Returns FALSE instead if its parent is not laid out yet: a key can come before the first frame,
 * and GTK 4.8 then finds no monitor to open it on. */
gboolean weft_open_popover (GtkPopover *popover);
/* Closes every menu and list that is open within `widget`. Call it before hiding or destroying
 * that: GTK 4.8 would keep their grab, and so leave the other windows deaf. */
void weft_close_popovers (GtkWidget *widget);
