/* Finds an action by its name, and carries it out. It offers the window finder.show, which opens it
 * at the top of its parent. */
#pragma once

#include <gtk/gtk.h>

#define WEFT_TYPE_FINDER (weft_finder_get_type ())
G_DECLARE_FINAL_TYPE (WeftFinder, weft_finder, WEFT, FINDER, GtkPopover)
