#include "ui/window/weft-window-private.h"

#include <glib/gi18n.h>

#include "core/base/weft-cache-dir.h"
#include "ui/widgets/weft-file-chooser.h"
#include "ui/widgets/weft-menu.h"

#define N_RECENT 8

static void
open_path (gpointer self, const char *path)
{
  WeftRequest *request = weft_request_new ();

  weft_request_add_path (request, path);
  weft_window_open (self, request);
}

static void
add_path (gpointer owner, const char *path)
{
  WeftWindow *self = owner;
  WeftRequest *request =
      self->request ? weft_request_copy_traces (self->request) : weft_request_new ();

  weft_request_add_path (request, path);
  weft_window_open (self, request);
}

static void
on_choose (GtkWidget *self, const char *action, GVariant *parameter)
{
  gboolean adds = g_str_has_prefix (action, "win.add");
  gboolean is_file = g_str_has_suffix (action, "-file");

  weft_choose_open_path (self,
                         is_file ? _ ("Choose an Archive or a File of a Trace")
                                 : _ ("Choose the Folder of a Trace"),
                         !is_file, adds ? add_path : open_path);
}

static void
on_open_recent (GtkWidget *self, const char *action, GVariant *id)
{
  WeftRequest *request = weft_memory_find_recent (g_variant_get_string (id, NULL));

  if (request)
    weft_window_open (WEFT_WINDOW (self), request);
}

static void
on_open_demo (GtkWidget *self, const char *action, GVariant *parameter)
{
  WeftRequest *request = weft_request_new ();

  weft_request_add_demo (request);
  weft_window_open (WEFT_WINDOW (self), request);
}

static void
on_reload (GtkWidget *widget, const char *action, GVariant *parameter)
{
  weft_window_open (WEFT_WINDOW (widget), weft_request_copy_traces (WEFT_WINDOW (widget)->request));
}

/* An offset would take the place of what is kept with the trace. */
static void
on_reload_clocks (GtkWidget *widget, const char *action, GVariant *parameter)
{
  WeftRequest *request = weft_request_copy_traces (WEFT_WINDOW (widget)->request);

  g_array_set_size (request->offsets, 0);
  weft_window_open (WEFT_WINDOW (widget), request);
}

static void
on_shift_trace (GtkWidget *widget, const char *action, GVariant *parameter)
{
  WeftWindow *self = WEFT_WINDOW (widget);
  WeftRequest *request = weft_request_copy_traces (self->request);
  GPtrArray *sources = weft_session_get_trace (self->session)->sources;
  const char *name;
  WeftClockMap map = { 0 };

  /* An earlier offset may name the same trace by its path: start again from the totals. */
  g_array_set_size (request->offsets, 0);
  for (guint i = 0; i < sources->len; i++)
    {
      const WeftSource *source = sources->pdata[i];

      if (source->map.offset_ns != 0 && !weft_clock_map_is_measured (&source->map))
        weft_request_set_offset (request, source->name, source->map);
    }
  g_variant_get (parameter, "(&sx)", &name, &map.offset_ns);
  weft_request_set_offset (request, name, map);
  weft_window_open (self, request);
}

static void
on_cancel (GtkWidget *self, const char *action, GVariant *parameter)
{
  weft_window_cancel_opening (WEFT_WINDOW (self));
}

static void
on_close (GtkWidget *self, const char *action, GVariant *parameter)
{
  if (WEFT_WINDOW (self)->session)
    weft_window_close_trace (WEFT_WINDOW (self));
  else
    gtk_window_close (GTK_WINDOW (self));
}

static gpointer
clear_cache (gpointer input, GCancellable *cancellable, GError **error)
{
  return g_format_size (weft_cache_dir_clear ());
}

static void
on_cache_cleared (gpointer self, gpointer input, gpointer size, const GError *error)
{
  g_autofree char *text = g_strdup_printf (_ ("Cleared the cache, which freed %s"), (char *) size);

  weft_window_say (self, text);
}

static void
on_clear_cache (GtkWidget *self, const char *action, GVariant *parameter)
{
  weft_job_queue (WEFT_WINDOW (self)->cache_clearer, NULL);
}

static gboolean
on_drop (WeftWindow *self, const GValue *value)
{
  g_autoptr (WeftRequest) request = weft_request_new ();

  for (const GSList *link = g_value_get_boxed (value); link; link = link->next)
    if (g_file_peek_path (link->data))
      weft_request_add_path (request, g_file_peek_path (link->data));
  if (request->paths->len == 0)
    {
      weft_window_say (self, _ ("Only files and folders on this computer can be opened"));
      return FALSE;
    }
  weft_window_open (self, g_steal_pointer (&request));
  return TRUE;
}

static void
on_drop_changed (WeftWindow *self, GParamSpec *pspec, GtkDropTarget *target)
{
  gtk_widget_set_visible (self->drop_hint, gtk_drop_target_get_current_drop (target) != NULL);
}

void
weft_window_update_actions (WeftWindow *self)
{
  static const char *const need_session[] = { "win.add-folder", "win.add-file", "win.reload",
                                              "win.reload-clocks", "win.shift-trace" };
  g_autoptr (GPtrArray) recent = weft_memory_list_recent (N_RECENT);

  /* These open the trace again, and a stream would not send the same. */
  for (guint i = 0; i < G_N_ELEMENTS (need_session); i++)
    gtk_widget_action_set_enabled (GTK_WIDGET (self), need_session[i],
                                   self->session && !weft_session_is_stream (self->session));
  weft_window_update_follow_action (self);
  g_menu_remove_all (self->recent_menu);
  for (guint i = 0; i < recent->len; i++)
    weft_menu_append_literal (self->recent_menu, ((WeftRecent *) recent->pdata[i])->title,
                              "win.open-recent", ((WeftRecent *) recent->pdata[i])->id);
}

void
weft_window_init_actions (WeftWindow *self)
{
  static const WeftJobFuncs clear_funcs = { clear_cache, on_cache_cleared, NULL, g_free };
  GtkDropTarget *target = gtk_drop_target_new (GDK_TYPE_FILE_LIST, GDK_ACTION_COPY);

  self->cache_clearer = weft_job_new (&clear_funcs, self);
  g_signal_connect_swapped (target, "drop", G_CALLBACK (on_drop), self);
  g_signal_connect_swapped (target, "notify::current-drop", G_CALLBACK (on_drop_changed), self);
  gtk_widget_add_controller (self->overlay, GTK_EVENT_CONTROLLER (target));
}

void
weft_window_install_actions (GtkWidgetClass *class)
{
  static const struct
  {
    const char *name;
    const char *parameter_type;
    GtkWidgetActionActivateFunc func;
    guint key;
    GdkModifierType modifiers;
  } actions[] = {
    { "win.open-folder", NULL, on_choose, GDK_KEY_o, GDK_CONTROL_MASK },
    { "win.open-file", NULL, on_choose, GDK_KEY_o, GDK_CONTROL_MASK | GDK_SHIFT_MASK },
    { "win.add-folder", NULL, on_choose },
    { "win.add-file", NULL, on_choose },
    { "win.open-recent", "s", on_open_recent },
    { "win.open-demo", NULL, on_open_demo },
    { "win.reload", NULL, on_reload, GDK_KEY_F5 },
    { "win.reload-clocks", NULL, on_reload_clocks },
    { "win.shift-trace", "(sx)", on_shift_trace },
    { "win.cancel", NULL, on_cancel },
    { "win.close", NULL, on_close, GDK_KEY_w, GDK_CONTROL_MASK },
    { "win.clear-cache", NULL, on_clear_cache },
  };

  for (guint i = 0; i < G_N_ELEMENTS (actions); i++)
    {
      gtk_widget_class_install_action (class, actions[i].name, actions[i].parameter_type,
                                       actions[i].func);
      if (actions[i].key)
        gtk_widget_class_add_binding_action (class, actions[i].key, actions[i].modifiers,
                                             actions[i].name, NULL);
    }
  /* Not an accelerator, which would take the character from entries. */
  gtk_widget_class_add_binding_action (class, GDK_KEY_question, 0, "win.show-help-overlay", NULL);
}
