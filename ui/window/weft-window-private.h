#pragma once

#include "weft-job.h"
#include "window/weft-memory.h"
#include "window/weft-window.h"

struct _WeftWindow
{
  AdwApplicationWindow parent_instance;

  WeftRequest *request; /* both NULL if nothing is open */
  WeftSession *session;
  WeftJob *opener;
  WeftJob *cache_clearer;
  WeftShape shape;

  AdwWindowTitle *title;
  GtkWidget *navigation;
  GtkWidget *tools;
  AdwBin *status_slot;
  GMenu *recent_menu;
  AdwToastOverlay *toasts;
  GtkStack *pages;
  AdwStatusPage *loading_page;
  AdwStatusPage *error_page;
  AdwBin *trace_slot;
  GtkWidget *drop_hint;
};

/* Back to the welcome page. */
void weft_window_close_trace (WeftWindow *self);
/* Back to what was there before. */
void weft_window_cancel_opening (WeftWindow *self);

/* weft-window-actions.c */
void weft_window_install_actions (GtkWidgetClass *class);
void weft_window_init_actions (WeftWindow *self);
void weft_window_update_actions (WeftWindow *self);
