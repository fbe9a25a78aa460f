/* A window, which shows one session at a time. */
#pragma once

#include "ui/window/weft-request.h"

#define WEFT_TYPE_WINDOW (weft_window_get_type ())
G_DECLARE_FINAL_TYPE (WeftWindow, weft_window, WEFT, WINDOW, AdwApplicationWindow)

WeftWindow *weft_window_new (GtkApplication *application);
/* Takes `request`. What is open stays until the new trace has been read. */
void weft_window_open (WeftWindow *self, WeftRequest *request);
/* Remembers the view and destroys the window. Unlike gtk_window_close(), it asks no questions. */
void weft_window_close_now (WeftWindow *self);
/* Plain text. */
void weft_window_say (WeftWindow *self, const char *text);
