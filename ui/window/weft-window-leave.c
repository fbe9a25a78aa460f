/* Asks before a window gives up a live trace that exists nowhere else. */
#include "window/weft-window-private.h"

#include <glib/gi18n.h>

#include "base/weft-text.h"
#include "live/weft-live-bar.h"

typedef struct
{
  WeftWindow *window;
  WeftLeaveFunc func;
  gpointer data;
  GDestroyNotify free_data;
} Departure;

static void
departure_free (gpointer data, GClosure *closure)
{
  Departure *departure = data;

  if (departure->data != NULL)
    departure->free_data (departure->data);
  g_free (departure);
}

static WeftLiveBar *
find_unsaved (WeftWindow *self)
{
  WeftLiveBar *bar =
      self->feed != NULL ? WEFT_LIVE_BAR (adw_bin_get_child (self->live_slot)) : NULL;

  return bar != NULL && weft_live_bar_has_unsaved (bar) ? bar : NULL;
}

static void
on_response (AdwMessageDialog *dialog, const char *response, Departure *departure)
{
  WeftLiveBar *bar = find_unsaved (departure->window);

  if (g_str_equal (response, "discard"))
    departure->func (departure->window, g_steal_pointer (&departure->data));
  else if (g_str_equal (response, "save") && bar != NULL)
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
  adw_message_dialog_format_body (
      dialog, _ ("What “%s” has sent, and its bookmarks, will be lost unless they are saved."),
      name);
  adw_message_dialog_add_responses (dialog, "cancel", _ ("_Cancel"), "discard", _ ("_Discard"),
                                    "save", _ ("_Save…"), NULL);
  adw_message_dialog_set_response_appearance (dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
  adw_message_dialog_set_response_appearance (dialog, "save", ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_default_response (dialog, "save");
  adw_message_dialog_set_close_response (dialog, "cancel");
  g_signal_connect_data (dialog, "response", G_CALLBACK (on_response),
                         g_memdup2 (&departure, sizeof departure), departure_free, 0);
  gtk_window_present (GTK_WINDOW (dialog));
}
