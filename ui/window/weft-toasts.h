/* The messages that a window shows for some seconds.
 *
 * This is not an AdwToastOverlay, because libadwaita 1.2 crashes if a toast is dismissed while it
 * takes the place of another. */
#pragma once

#include <gtk/gtk.h>

#define WEFT_TYPE_TOASTS (weft_toasts_get_type ())
G_DECLARE_FINAL_TYPE (WeftToasts, weft_toasts, WEFT, TOASTS, GtkBox)

/* Shows plain text at once, in the place of a toast with the same text or action. The toast's
 * button has `label` and activates the detailed `action`; without those, it has none. */
void weft_toasts_show (WeftToasts *self, const char *text, const char *label, const char *action);
