/* Lets a view offer actions and keys to the whole window, for as long as it is in one. They work
 * also while the view is hidden, but a key goes to the widget with the focus first. */
#pragma once

#include <gtk/gtk.h>

typedef struct
{
  const char *trigger; /* as for gtk_shortcut_trigger_parse_string() */
  const char *action;  /* with its prefix */
} WeftViewKey;

/* `view` is the user data of `entries`. `keys` end with a NULL trigger, and may be NULL. The result
 * belongs to `view`. */
GActionMap *weft_view_actions_install (GtkWidget *view,
                                       const char *prefix,
                                       const GActionEntry *entries,
                                       guint n_entries,
                                       const WeftViewKey *keys);

/* Calls `func (watcher)` on each `signal` of `source`, for as long as `watcher` lives. */
#define weft_watch(source, signal, func, watcher)                                                  \
  g_signal_connect_object ((source), (signal), G_CALLBACK (func), (watcher), G_CONNECT_SWAPPED)
