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
