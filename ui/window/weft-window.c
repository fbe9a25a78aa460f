#include "ui/window/weft-window-private.h"

#include <glib/gi18n.h>

#include "core/base/weft-text.h"
#include "ui/session/weft-bookmark-model.h"
#include "ui/session/weft-timing.h"
#include "ui/widgets/weft-menu.h"
#include "ui/widgets/weft-view-actions.h"
#include "ui/window/weft-finder.h"
#include "ui/window/weft-trace-page.h"
#include "ui/window/weft-trace-status.h"
#include "ui/window/weft-welcome.h"

G_DEFINE_FINAL_TYPE (WeftWindow, weft_window, ADW_TYPE_APPLICATION_WINDOW)

static void
update_title (WeftWindow *self)
{
  g_autofree char *name =
      self->session ? weft_text_line (weft_session_get_trace (self->session)->title, -1) : NULL;
  g_autofree char *summary = self->session ? weft_summarize_trace (self->session) : NULL;
  g_autofree char *title = name ? g_strconcat (name, " – Weft", NULL) : g_strdup ("Weft");

  adw_window_title_set_title (self->title, name ?: title);
  adw_window_title_set_subtitle (self->title, summary ?: "");
  if (g_strcmp0 (title, gtk_window_get_title (GTK_WINDOW (self))) != 0)
    gtk_window_set_title (GTK_WINDOW (self), title);
}

static void
show_page (WeftWindow *self, const char *name)
{
  gboolean shows_trace = g_str_equal (name, "trace");

  weft_close_popovers (GTK_WIDGET (self));
  gtk_stack_set_visible_child_name (self->pages, name);
  /* Even out of sight, it would ask for every frame. */
  gtk_spinner_set_spinning (self->spinner, g_str_equal (name, "loading"));
  gtk_widget_set_visible (self->navigation, shows_trace);
  gtk_widget_set_visible (self->tools, shows_trace);
  update_title (self);
  weft_window_update_actions (self);
  if (shows_trace)
    gtk_widget_grab_focus (adw_bin_get_child (self->trace_slot));
}

static void
show_status (WeftWindow *self, AdwStatusPage *page, const char *name, const char *text)
{
  g_autofree char *safe = weft_text_safe (text, -1);
  g_autofree char *markup = g_markup_escape_text (safe, -1);

  adw_status_page_set_description (page, markup);
  show_page (self, name);
}

static void
end_session (WeftWindow *self)
{
  if (!self->session)
    return;
  weft_memory_save_view (self->request, self->session);
  weft_trace_page_get_shape (WEFT_TRACE_PAGE (adw_bin_get_child (self->trace_slot)), &self->shape);
  g_signal_handlers_disconnect_by_data (self->session, self);
  g_signal_handlers_disconnect_by_data (self->session, self->toasts);
  weft_window_end_live (self);
  weft_session_close (self->session);
  gtk_window_set_focus (GTK_WINDOW (self), NULL);
  /* GTK 4.8 may take the pointer to be on a menu that has closed, and crash once that is gone.
   * This makes it look again. */
  gtk_widget_set_sensitive (adw_bin_get_child (self->trace_slot), FALSE);
  adw_bin_set_child (self->trace_slot, NULL);
  adw_bin_set_child (self->status_slot, NULL);
  g_clear_object (&self->session);
  g_clear_pointer (&self->request, weft_request_free);
}

static void
on_catalog_changed (WeftWindow *self)
{
  WeftCatalog *catalog = weft_session_get_catalog (self->session);

  update_title (self);
  weft_timing_report ("catalog", g_get_monotonic_time (), "complete=%d", catalog->complete);
}

/* Symbols outlast a reload. */
static void
on_symbols_changed (WeftWindow *self, const char *path)
{
  guint length = self->request->symbols != NULL ? g_strv_length (self->request->symbols) : 0;

  self->request->symbols = g_renew (char *, self->request->symbols, length + 2);
  self->request->symbols[length] = g_strdup (path);
  self->request->symbols[length + 1] = NULL;
}

/* A disk that spoils the new index too would have the trace opened for ever. */
static void
on_cache_damaged (WeftWindow *self, const char *message)
{
  if (weft_job_is_busy (self->opener))
    return;
  if (self->was_repaired)
    {
      weft_window_say (self,
                       _ ("The index was damaged again, so parts of the timeline are missing. "
                          "Check the cache’s disk, and reload the trace."));
      return;
    }
  weft_window_say (self, message);
  if (weft_session_is_stream (self->session))
    return;
  self->is_repairing = TRUE;
  weft_window_open (self, weft_request_copy_traces (self->request));
}

static void
begin_session (WeftWindow *self, const WeftRequest *request, const WeftOpened *opened)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (WeftBookmarkModel) earlier_bookmarks = NULL;

  if (self->session && g_str_equal (self->request->paths->pdata[0], request->paths->pdata[0]))
    earlier_bookmarks = g_object_ref (weft_session_get_bookmarks (self->session));
  end_session (self);
  self->was_repaired = self->is_repairing;
  self->is_repairing = FALSE;
  self->request = weft_request_copy_traces (request);
  self->session = weft_session_new (opened->trace, &opened->options, request->is_demo);
  weft_session_set_is_stream (self->session, weft_request_is_stream (request));
  if (earlier_bookmarks != NULL)
    weft_bookmark_model_take_over (weft_session_get_bookmarks (self->session), earlier_bookmarks);
  weft_watch (self->session, "toast", weft_toasts_show, self->toasts);
  weft_watch (self->session, "catalog-changed", on_catalog_changed, self);
  weft_watch (self->session, "symbols-changed", on_symbols_changed, self);
  weft_watch (self->session, "cache-damaged", on_cache_damaged, self);
  if (opened->rules_error != NULL)
    weft_window_say (self, opened->rules_error->message);
  weft_timing_report ("session", g_get_monotonic_time (), "streams=%u",
                      opened->trace->streams->len);
  weft_memory_restore_view (request, self->session);
  if (!weft_request_apply (request, self->session, &error))
    weft_window_say (self, error->message);
  weft_memory_save_view (request, self->session);

  adw_bin_set_child (self->trace_slot, weft_trace_page_new (self->session, self->shape));
  adw_bin_set_child (self->status_slot, weft_trace_status_new (self->session));
  show_page (self, "trace");
}

static gpointer
open_request (gpointer request, GCancellable *cancellable, GError **error)
{
  return weft_request_open (request, cancellable, error);
}

void
weft_window_finish_opening (WeftWindow *self,
                            const WeftRequest *request,
                            const WeftOpened *opened,
                            const char *failure)
{
  g_autofree char *text = failure ? weft_text_safe (failure, -1) : NULL;
  GtkWidget *dialog;

  self->is_repairing &= opened != NULL;
  if (opened)
    begin_session (self, request, opened);
  else if (!self->session)
    show_status (self, self->error_page, "error", text);
  else
    {
      show_page (self, "trace");
      dialog = adw_message_dialog_new (GTK_WINDOW (self),
                                       adw_status_page_get_title (self->error_page), text);
      adw_message_dialog_add_response (ADW_MESSAGE_DIALOG (dialog), "close", _ ("_Close"));
      gtk_window_present (GTK_WINDOW (dialog));
    }
}

static void
on_opened (gpointer self, gpointer request, gpointer opened, const GError *error)
{
  weft_window_finish_opening (self, request, opened, error ? error->message : NULL);
}

void
weft_window_show_loading (WeftWindow *self, const WeftRequest *request, const char *state)
{
  g_autofree char *paths = g_strjoinv ("\n", (char **) request->paths->pdata);
  g_autofree char *text = g_strjoin ("\n", paths, state, NULL);

  show_status (self, self->loading_page, "loading", text);
}

static void
stop_opening (WeftWindow *self)
{
  weft_job_cancel (self->opener);
  weft_window_stop_awaiting (self);
}

static void
start_opening (WeftWindow *self, gpointer data)
{
  WeftRequest *request = data;

  stop_opening (self);
  if (request->follow || weft_request_is_stream (request))
    {
      weft_window_open_live (self, request);
      return;
    }
  weft_window_show_loading (self, request, NULL);
  weft_job_start (self->opener, request);
}

void
weft_window_open (WeftWindow *self, WeftRequest *request)
{
  g_return_if_fail (WEFT_IS_WINDOW (self));

  weft_window_leave (self, start_opening, request, (GDestroyNotify) weft_request_free);
}

void
weft_window_cancel_opening (WeftWindow *self)
{
  self->is_repairing = FALSE;
  stop_opening (self);
  show_page (self, self->session ? "trace" : "welcome");
}

static void
return_to_welcome (WeftWindow *self, gpointer data)
{
  end_session (self);
  weft_window_cancel_opening (self);
}

void
weft_window_close_trace (WeftWindow *self)
{
  weft_window_leave (self, return_to_welcome, NULL, NULL);
}

void
weft_window_say (WeftWindow *self, const char *text)
{
  weft_toasts_show (self->toasts, text, NULL, NULL);
}

void
weft_window_close_now (WeftWindow *self)
{
  g_return_if_fail (WEFT_IS_WINDOW (self));

  GtkWindow *window = GTK_WINDOW (self);

  stop_opening (self);
  end_session (self);
  gtk_window_get_default_size (window, &self->shape.width, &self->shape.height);
  self->shape.maximized = gtk_window_is_maximized (window);
  weft_memory_set_shape (self->shape);
  gtk_window_destroy (window);
}

static void
close_window (WeftWindow *self, gpointer data)
{
  weft_window_close_now (self);
}

static gboolean
weft_window_close_request (GtkWindow *window)
{
  weft_window_leave (WEFT_WINDOW (window), close_window, NULL, NULL);
  return GDK_EVENT_STOP;
}

static void
on_before_paint (GdkFrameClock *clock, gint64 *start)
{
  *start = g_get_monotonic_time ();
}

static void
on_after_paint (GdkFrameClock *clock, gint64 *start)
{
  weft_timing_report ("frame", *start, "us=%" G_GINT64_FORMAT, g_get_monotonic_time () - *start);
}

/* With G_MESSAGES_DEBUG=weft-timing, each frame reports how long the main thread took for it. */
static void
weft_window_realize (GtkWidget *widget)
{
  static gint64 start;

  GTK_WIDGET_CLASS (weft_window_parent_class)->realize (widget);
  if (g_log_writer_default_would_drop (G_LOG_LEVEL_DEBUG, WEFT_TIMING_DOMAIN))
    return;
  g_signal_connect (gtk_widget_get_frame_clock (widget), "before-paint",
                    G_CALLBACK (on_before_paint), &start);
  g_signal_connect (gtk_widget_get_frame_clock (widget), "after-paint", G_CALLBACK (on_after_paint),
                    &start);
}

static void
weft_window_dispose (GObject *object)
{
  WeftWindow *self = WEFT_WINDOW (object);

  weft_window_stop_awaiting (self);
  end_session (self);
  g_clear_pointer (&self->finder, gtk_widget_unparent);
  g_clear_pointer (&self->opener, weft_job_free);
  g_clear_pointer (&self->cache_clearer, weft_job_free);
  G_OBJECT_CLASS (weft_window_parent_class)->dispose (object);
}

static gboolean
on_any_close_request (GSignalInvocationHint *hint,
                      guint n_values,
                      const GValue *values,
                      gpointer data)
{
  weft_close_popovers (g_value_get_object (&values[0]));
  return G_SOURCE_CONTINUE;
}

static void
weft_window_class_init (WeftWindowClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->dispose = weft_window_dispose;
  GTK_WINDOW_CLASS (class)->close_request = weft_window_close_request;
  widget_class->realize = weft_window_realize;
  weft_window_install_actions (widget_class);
  /* For dialogs too, which a window manager can close at any moment. */
  g_signal_add_emission_hook (g_signal_lookup ("close-request", GTK_TYPE_WINDOW), 0,
                              on_any_close_request, NULL, NULL);

  g_type_ensure (WEFT_TYPE_TOASTS);
  g_type_ensure (WEFT_TYPE_WELCOME);
  gtk_widget_class_set_template_from_resource (widget_class, "/org/weft/Weft/weft-window.ui");
  gtk_widget_class_bind_template_child (widget_class, WeftWindow, title);
  gtk_widget_class_bind_template_child (widget_class, WeftWindow, navigation);
  gtk_widget_class_bind_template_child (widget_class, WeftWindow, tools);
  gtk_widget_class_bind_template_child (widget_class, WeftWindow, status_slot);
  gtk_widget_class_bind_template_child (widget_class, WeftWindow, recent_menu);
  gtk_widget_class_bind_template_child (widget_class, WeftWindow, overlay);
  gtk_widget_class_bind_template_child (widget_class, WeftWindow, toasts);
  gtk_widget_class_bind_template_child (widget_class, WeftWindow, pages);
  gtk_widget_class_bind_template_child (widget_class, WeftWindow, loading_page);
  gtk_widget_class_bind_template_child (widget_class, WeftWindow, spinner);
  gtk_widget_class_bind_template_child (widget_class, WeftWindow, error_page);
  gtk_widget_class_bind_template_child (widget_class, WeftWindow, live_slot);
  gtk_widget_class_bind_template_child (widget_class, WeftWindow, trace_slot);
  gtk_widget_class_bind_template_child (widget_class, WeftWindow, drop_hint);
}

static void
weft_window_init (WeftWindow *self)
{
  static const WeftJobFuncs open_funcs = { open_request, on_opened,
                                           (GDestroyNotify) weft_request_free,
                                           (GDestroyNotify) weft_opened_free };

  gtk_widget_init_template (GTK_WIDGET (self));
  self->opener = weft_job_new (&open_funcs, self);
  self->shape = weft_memory_get_shape ();
  gtk_window_set_default_size (GTK_WINDOW (self), self->shape.width, self->shape.height);
  if (self->shape.maximized)
    gtk_window_maximize (GTK_WINDOW (self));
  self->finder = g_object_new (WEFT_TYPE_FINDER, NULL);
  gtk_widget_set_parent (self->finder, self->overlay);
  weft_window_init_actions (self);
  weft_window_init_live (self);
  show_page (self, "welcome");
}

WeftWindow *
weft_window_new (GtkApplication *application)
{
  return g_object_new (WEFT_TYPE_WINDOW, "application", application, NULL);
}
