/* Asks before a window gives up a live trace that exists nowhere else. */
#include "ui/window/weft-window-private.h"

#include <glib/gi18n.h>

#include "core/base/weft-text.h"
#include "ui/live/weft-live-bar.h"

typedef struct
{
  WeftWindow *window;
  WeftLeaveFunc func;
  gpointer data;
  GDestroyNotify free_data;
} Departure;

static void
departure_free (gpointer data)
{
  Departure *departure = data;

  if (departure->data != NULL)
    departure->free_data (departure->data);
  g_object_unref (departure->window);
  g_free (departure);
}

static gboolean
depart (gpointer data)
{
  Departure *departure = data;

  if (departure->window->session != NULL)
    departure->func (departure->window, g_steal_pointer (&departure->data));
  return G_SOURCE_REMOVE;
}

static WeftLiveBar *
find_unsaved (WeftWindow *self)
{
  WeftLiveBar *bar =
      self->feed != NULL ? WEFT_LIVE_BAR (adw_bin_get_child (self->live_slot)) : NULL;

  return bar != NULL && weft_live_bar_has_unsaved (bar) ? bar : NULL;
}

static void
on_response (AdwMessageDialog *dialog, const char *response, gpointer data)
{
  Departure *departure = g_object_get_data (G_OBJECT (dialog), "departure");
  WeftLiveBar *bar = departure != NULL ? find_unsaved (departure->window) : NULL;

  /* The dialog must be gone before its window is. */
  if (departure != NULL && g_str_equal (response, "discard"))
    g_idle_add_full (G_PRIORITY_DEFAULT, depart,
                     g_object_steal_data (G_OBJECT (dialog), "departure"), departure_free);
  else if (bar != NULL && g_str_equal (response, "save"))
    weft_live_bar_save (bar);
}

void
weft_window_leave (WeftWindow *self, WeftLeaveFunc func, gpointer data, GDestroyNotify free_data)
{
  Departure departure = { self, func, data, free_data };
  g_autofree char *name = NULL;
  AdwMessageDialog *dialog;

  if (find_unsaved (self) == NULL)
    {
      func (self, data);
      return;
    }

  name = weft_text_line (weft_session_get_trace (self->session)->title, -1);
  dialog = ADW_MESSAGE_DIALOG (
      adw_message_dialog_new (GTK_WINDOW (self), _ ("Save the Live Trace?"), NULL));
  adw_message_dialog_format_body (dialog, _ ("What “%s” has sent will be lost unless it is saved."),
                                  name);
  adw_message_dialog_add_responses (dialog, "cancel", _ ("_Cancel"), "discard", _ ("_Discard"),
                                    "save", _ ("_Save…"), NULL);
  adw_message_dialog_set_response_appearance (dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
  adw_message_dialog_set_response_appearance (dialog, "save", ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_default_response (dialog, "save");
  adw_message_dialog_set_close_response (dialog, "cancel");
  g_object_ref (self);
  g_object_set_data_full (G_OBJECT (dialog), "departure", g_memdup2 (&departure, sizeof departure),
                          departure_free);
  g_signal_connect (dialog, "response", G_CALLBACK (on_response), NULL);
  gtk_window_present (GTK_WINDOW (dialog));
}
