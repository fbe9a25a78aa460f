#pragma once

#include "ui/live/weft-live-feed.h"
#include "ui/session/weft-job.h"
#include "ui/window/weft-memory.h"
#include "ui/window/weft-toasts.h"
#include "ui/window/weft-window.h"

struct _WeftWindow
{
  AdwApplicationWindow parent_instance;

  WeftRequest *request; /* both NULL if nothing is open */
  WeftSession *session;
  WeftLiveFeed *feed;         /* the session's, if it was opened to be followed */
  WeftLiveFeed *awaited_feed; /* has yet to bring its first events */
  WeftRequest *awaited_request;
  WeftJob *opener;
  WeftJob *cache_clearer;
  WeftShape shape;
  gboolean is_repairing; /* the trace is being opened again because its index was damaged */
  gboolean was_repaired; /* and so was the session's */

  AdwWindowTitle *title;
  GtkWidget *navigation;
  GtkWidget *tools;
  AdwBin *status_slot;
  GMenu *recent_menu;
  GtkWidget *overlay;
  WeftToasts *toasts;
  GtkWidget *finder;
  GtkStack *pages;
  AdwStatusPage *loading_page;
  GtkSpinner *spinner;
  AdwStatusPage *error_page;
  AdwBin *live_slot;
  AdwBin *trace_slot;
  GtkWidget *drop_hint;
};

/* Back to the welcome page. */
void weft_window_close_trace (WeftWindow *self);
/* Back to what was there before. */
void weft_window_cancel_opening (WeftWindow *self);

/* `state` may be NULL. */
void weft_window_show_loading (WeftWindow *self, const WeftRequest *request, const char *state);
/* Shows what was opened, or else `failure`. */
void weft_window_finish_opening (WeftWindow *self,
                                 const WeftRequest *request,
                                 const WeftOpened *opened,
                                 const char *failure);

/* weft-window-leave.c */
/* Takes `data`. */
typedef void (*WeftLeaveFunc) (WeftWindow *self, gpointer data);
/* Calls `func`, which ends the session: at once, or after asking if that would lose a live trace.
 * If the user declines, it frees `data` instead. */
void
weft_window_leave (WeftWindow *self, WeftLeaveFunc func, gpointer data, GDestroyNotify free_data);

/* weft-window-live.c */
void weft_window_init_live (WeftWindow *self);
/* Takes `request`. */
void weft_window_open_live (WeftWindow *self, WeftRequest *request);
void weft_window_stop_awaiting (WeftWindow *self);
void weft_window_end_live (WeftWindow *self);
void weft_window_update_follow_action (WeftWindow *self);

/* weft-window-actions.c */
void weft_window_install_actions (GtkWidgetClass *class);
void weft_window_init_actions (WeftWindow *self);
void weft_window_update_actions (WeftWindow *self);
