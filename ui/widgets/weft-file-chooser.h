/* Asks for a path, with the desktop's own dialog. */
#pragma once

#include <gtk/gtk.h>

typedef void (*WeftPathFunc) (gpointer owner, const char *path);

/* Calls `func` if the user picks a local path and `owner`, a widget in a window, is still there.
 * `folder` may be NULL. */
void weft_choose_save_path (gpointer owner,
                            const char *title,
                            const char *folder,
                            const char *name,
                            WeftPathFunc func);
void
weft_choose_open_path (gpointer owner, const char *title, gboolean is_folder, WeftPathFunc func);
