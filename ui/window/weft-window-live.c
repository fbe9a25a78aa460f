/* How a window opens, follows and leaves a trace that is still being recorded. */
#include "ui/window/weft-window-private.h"

#include <glib/gi18n.h>

#include "core/rules/weft-rules.h"
#include "ui/live/weft-connect-dialog.h"
#include "ui/live/weft-live-bar.h"
#include "ui/widgets/weft-view-actions.h"

static void
open_url (WeftWindow *self, const char *url)
{
  WeftRequest *request = weft_request_new ();

  weft_request_add_path (request, url);
  weft_window_open (self, request);
}

static void
show_connect_dialog (WeftWindow *self, const char *address)
{
  GtkWindow *dialog = weft_connect_dialog_new (GTK_WINDOW (self), address);

  weft_watch (dialog, "chosen", open_url, self);
  gtk_window_present (dialog);
}

static void
on_connect (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  show_connect_dialog (self, NULL);
}

void
weft_window_update_follow_action (WeftWindow *self)
{
  GSimpleAction *action =
      G_SIMPLE_ACTION (g_action_map_lookup_action (G_ACTION_MAP (self), "follow"));
  gboolean running = self->feed != NULL && weft_live_feed_is_running (self->feed);
  gboolean can_grow = self->session != NULL && !weft_request_is_stream (self->request);

  for (guint i = 0; can_grow && i < weft_session_get_trace (self->session)->roots->len; i++)
    can_grow =
        !((const WeftRoot *) weft_session_get_trace (self->session)->roots->pdata[i])->is_archive;
  /* Once following has stopped, reloading does not start it again. */
  if (self->request != NULL)
    self->request->follow = running;
  g_simple_action_set_state (action, g_variant_new_boolean (running));
  g_simple_action_set_enabled (action, running || can_grow);
}

static void
on_follow (GSimpleAction *action, GVariant *wanted, gpointer data)
{
  WeftWindow *self = data;
  WeftRequest *request;

  if (!g_variant_get_boolean (wanted))
    {
      if (self->feed != NULL)
        weft_live_stop (weft_live_feed_get_live (self->feed));
      return;
    }
  request = weft_request_copy_traces (self->request);
  request->follow = TRUE;
  weft_window_open (self, request);
}

static void
on_waiting (WeftWindow *self, WeftLiveFeed *feed)
{
  weft_window_show_loading (self, self->awaited_request, weft_live_feed_get_message (feed));
}

static void
on_started (WeftWindow *self, WeftTrace *trace)
{
  g_autoptr (WeftRequest) request = g_steal_pointer (&self->awaited_request);
  WeftLiveFeed *feed = g_steal_pointer (&self->awaited_feed);
  g_autoptr (WeftOpened) opened = g_new0 (WeftOpened, 1);

  g_signal_handlers_disconnect_by_data (feed, self);
  opened->trace = weft_trace_ref (trace);
  opened->options.symbol_paths = (const char *const *) g_strdupv (request->symbols);
  weft_rules_load (trace, request->rules, &opened->options.rules, &opened->rules_error);
  weft_window_finish_opening (self, request, opened, NULL);

  self->feed = feed;
  weft_live_feed_set_session (feed, self->session);
  if (request->from != NULL || request->to != NULL)
    weft_viewport_set_following (weft_session_get_viewport (self->session), FALSE);
  adw_bin_set_child (self->live_slot, weft_live_bar_new (self->session, feed));
  weft_watch (feed, "changed", weft_window_update_follow_action, self);
  weft_window_update_follow_action (self);
}

static void
on_failed (WeftWindow *self, const char *message)
{
  g_autofree char *copy = g_strdup (message);

  weft_window_stop_awaiting (self);
  weft_window_finish_opening (self, NULL, NULL, copy);
}

void
weft_window_open_live (WeftWindow *self, WeftRequest *request)
{
  const char *first = request->paths->pdata[0];
  WeftOpenOptions options = { .offsets = (const WeftOffset *) request->offsets->data,
                              .n_offsets = request->offsets->len };

  if (request->paths->len == 1 && weft_live_is_url (first) && !weft_live_url_has_session (first))
    {
      weft_window_cancel_opening (self);
      gtk_window_present (GTK_WINDOW (self));
      show_connect_dialog (self, first);
      weft_request_free (request);
      return;
    }

  self->awaited_request = request;
  self->awaited_feed =
      weft_live_feed_new ((const char *const *) request->paths->pdata, request->metadata, &options);
  weft_watch (self->awaited_feed, "changed", on_waiting, self);
  weft_watch (self->awaited_feed, "started", on_started, self);
  weft_watch (self->awaited_feed, "failed", on_failed, self);
  on_waiting (self, self->awaited_feed);
}

void
weft_window_stop_awaiting (WeftWindow *self)
{
  g_clear_object (&self->awaited_feed);
  g_clear_pointer (&self->awaited_request, weft_request_free);
}

void
weft_window_end_live (WeftWindow *self)
{
  if (self->feed == NULL)
    return;
  g_signal_handlers_disconnect_by_data (self->feed, self);
  adw_bin_set_child (self->live_slot, NULL);
  g_clear_object (&self->feed);
}

void
weft_window_init_live (WeftWindow *self)
{
  static const GActionEntry entries[] = { { "connect", on_connect },
                                          { "follow", NULL, NULL, "false", on_follow } };

  g_action_map_add_action_entries (G_ACTION_MAP (self), entries, G_N_ELEMENTS (entries), self);
}
