#include "ui/dialogs/weft-export-dialog.h"

#include <glib/gi18n.h>

#include "core/base/weft-text.h"
#include "ui/dialogs/weft-export-form.h"
#include "ui/session/weft-describe.h"
#include "ui/session/weft-job.h"
#include "ui/widgets/weft-view-actions.h"

#define PROGRESS_INTERVAL_MS 100

struct _WeftExportDialog
{
  AdwWindow parent_instance;
  WeftSession *session;
  WeftExportForm *form;
  WeftExportRequest *request; /* as of the latest press of Export; or NULL */
  gboolean awaits_index;
  WeftJob *count_job;
  WeftJob *inspect_job;
  WeftJob *write_job;
  guint progress_source;

  GtkScrolledWindow *scroller;
  GtkWidget *export_button;
  GtkWidget *trouble;
  GtkLabel *trouble_label;
  GtkButton *anyway_button;
  GtkProgressBar *progress;
  GtkLabel *status;
};

G_DEFINE_FINAL_TYPE (WeftExportDialog, weft_export_dialog, ADW_TYPE_WINDOW)

static gboolean
is_busy (WeftExportDialog *self)
{
  return self->progress_source != 0;
}

static gboolean
is_exportable (const WeftExportRequest *request)
{
  return request->path != NULL && (request->columns == NULL || request->columns[0] != NULL);
}

static void
on_counted (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  WeftExportDialog *self = owner;
  gint64 n = ((const WeftExportRequest *) input)->n_rows;
  g_autofree char *count = weft_describe_count (n);
  g_autofree char *text = g_strdup_printf (ngettext ("%s row", "%s rows", weft_plural (n)), count);

  gtk_label_set_text (self->status, n >= 0 ? text : _ ("The rows are not counted yet"));
}

static void
update_status (WeftExportDialog *self)
{
  g_autoptr (WeftExportRequest) request = NULL;

  if (self->form == NULL || is_busy (self))
    return;

  request = weft_export_form_dup_request (self->form);
  gtk_widget_set_sensitive (self->export_button, is_exportable (request));
  if (request->content == WEFT_EXPORT_EVENTS)
    {
      weft_job_queue (self->count_job, g_steal_pointer (&request));
      return;
    }
  weft_job_cancel (self->count_job);
  gtk_label_set_text (self->status, request->content == WEFT_EXPORT_STATES
                                        ? _ ("A row for each state of a thread")
                                        : _ ("The timeline’s lanes in the visible range"));
}

static void
on_form_changed (WeftExportDialog *self)
{
  weft_job_cancel (self->inspect_job);
  gtk_widget_set_visible (self->trouble, FALSE);
  update_status (self);
}

/* `way_out` labels the button that goes on regardless, or is NULL. */
static void
show_trouble (WeftExportDialog *self, const char *message, const char *way_out)
{
  g_autofree char *text = weft_text_safe (message, -1);

  gtk_label_set_text (self->trouble_label, text);
  gtk_widget_set_visible (self->trouble, TRUE);
  gtk_widget_set_visible (GTK_WIDGET (self->anyway_button), way_out != NULL);
  if (way_out != NULL)
    gtk_button_set_label (self->anyway_button, way_out);
  gtk_widget_grab_focus (GTK_WIDGET (self->form));
}

static gboolean
update_progress (gpointer data)
{
  WeftExportDialog *self = data;

  if (self->awaits_index)
    gtk_progress_bar_set_fraction (
        self->progress, weft_index_get_progress (weft_session_get_index (self->session)));
  else
    gtk_progress_bar_set_fraction (self->progress,
                                   g_atomic_int_get (&self->request->permille) / 1000.0);
  return G_SOURCE_CONTINUE;
}

static void
set_busy (WeftExportDialog *self, gboolean busy)
{
  g_clear_handle_id (&self->progress_source, g_source_remove);
  if (busy)
    self->progress_source = g_timeout_add (PROGRESS_INTERVAL_MS, update_progress, self);
  gtk_progress_bar_set_fraction (self->progress, 0);
  gtk_widget_set_visible (GTK_WIDGET (self->progress), busy);
  gtk_widget_set_visible (self->trouble, FALSE);
  gtk_widget_set_sensitive (GTK_WIDGET (self->form), !busy);
  gtk_widget_set_sensitive (self->export_button, !busy);
  weft_job_cancel (self->count_job);
  update_status (self);
}

static void
on_written (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  WeftExportDialog *self = owner;
  const WeftExportRequest *request = input;
  g_autofree char *name = g_filename_display_basename (request->path);
  g_autofree char *count = weft_describe_count (request->n_rows);

  if (error != NULL)
    {
      set_busy (self, FALSE);
      show_trouble (self, error->message, NULL);
      return;
    }

  weft_session_say (self->session,
                    ngettext ("Exported %s row to “%s”", "Exported %s rows to “%s”",
                              weft_plural (request->n_rows)),
                    count, name);
  weft_export_form_remember_folder (request->path);
  gtk_window_destroy (GTK_WINDOW (self));
}

/* The timeline draws itself, and says how saving went. */
static void
save_picture (WeftExportDialog *self)
{
  gtk_widget_activate_action (GTK_WIDGET (gtk_window_get_transient_for (GTK_WINDOW (self))),
                              "lanes.save-image", "^ay", self->request->path);
  weft_export_form_remember_folder (self->request->path);
  gtk_window_destroy (GTK_WINDOW (self));
}

static void
start_writing (WeftExportDialog *self)
{
  self->awaits_index = weft_export_request_needs_index (self->request)
                       && !weft_index_is_complete (weft_session_get_index (self->session));
  gtk_label_set_text (self->status,
                      self->awaits_index ? _ ("Waiting for the index…") : _ ("Exporting…"));
  if (!self->awaits_index)
    weft_job_start (self->write_job, weft_export_request_ref (self->request));
}

static void
on_catalog_changed (WeftExportDialog *self)
{
  if (self->awaits_index && self->form != NULL)
    start_writing (self);
}

static void
go_ahead (WeftExportDialog *self)
{
  if (self->request->content == WEFT_EXPORT_PICTURE)
    {
      save_picture (self);
      return;
    }

  set_busy (self, TRUE);
  start_writing (self);
  if (self->awaits_index)
    weft_session_resume_indexing (self->session);
}

static void
on_inspected (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  WeftExportDialog *self = owner;
  WeftExportRequest *request = input;
  g_autofree char *name = g_filename_display_basename (request->path);
  g_autoptr (GString) warning = g_string_new (NULL);

  g_clear_pointer (&self->request, weft_export_request_unref);
  self->request = weft_export_request_ref (request);

  if (request->joins_metadata)
    g_string_append (warning, _ ("This folder holds a trace. Babeltrace and other tools refuse a "
                                 "trace that has any other file next to its “metadata”."));
  if (request->replaces_file)
    {
      g_string_append (warning, warning->len > 0 ? "\n" : "");
      g_string_append_printf (warning, _ ("“%s” exists already."), name);
    }
  if (error != NULL)
    show_trouble (self, error->message, NULL);
  else if (warning->len > 0)
    show_trouble (self, warning->str,
                  request->replaces_file ? _ ("_Replace") : _ ("Export _Anyway"));
  else
    go_ahead (self);
}

static void export(WeftExportDialog *self)
{
  g_autoptr (WeftExportRequest) request = weft_export_form_dup_request (self->form);

  if (is_exportable (request) && !is_busy (self))
    weft_job_start (self->inspect_job, g_steal_pointer (&request));
}

static void
weft_export_dialog_dispose (GObject *object)
{
  WeftExportDialog *self = WEFT_EXPORT_DIALOG (object);

  self->form = NULL;
  g_clear_handle_id (&self->progress_source, g_source_remove);
  g_clear_pointer (&self->count_job, weft_job_free);
  g_clear_pointer (&self->inspect_job, weft_job_free);
  g_clear_pointer (&self->write_job, weft_job_free);
  g_clear_pointer (&self->request, weft_export_request_unref);
  g_clear_object (&self->session);
  G_OBJECT_CLASS (weft_export_dialog_parent_class)->dispose (object);
}

static void
weft_export_dialog_class_init (WeftExportDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = weft_export_dialog_dispose;
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/weft/Weft/weft-export-dialog.ui");
  gtk_widget_class_bind_template_child (widget_class, WeftExportDialog, scroller);
  gtk_widget_class_bind_template_child (widget_class, WeftExportDialog, export_button);
  gtk_widget_class_bind_template_child (widget_class, WeftExportDialog, trouble);
  gtk_widget_class_bind_template_child (widget_class, WeftExportDialog, trouble_label);
  gtk_widget_class_bind_template_child (widget_class, WeftExportDialog, anyway_button);
  gtk_widget_class_bind_template_child (widget_class, WeftExportDialog, progress);
  gtk_widget_class_bind_template_child (widget_class, WeftExportDialog, status);
  gtk_widget_class_bind_template_callback (widget_class, export);
  gtk_widget_class_bind_template_callback (widget_class, go_ahead);
}

static void
weft_export_dialog_init (WeftExportDialog *self)
{
  static const WeftJobFuncs count = { weft_export_request_count, on_counted,
                                      (GDestroyNotify) weft_export_request_unref };
  static const WeftJobFuncs inspect = { weft_export_request_inspect, on_inspected,
                                        (GDestroyNotify) weft_export_request_unref };
  static const WeftJobFuncs write = { weft_export_request_write, on_written,
                                      (GDestroyNotify) weft_export_request_unref };

  gtk_widget_init_template (GTK_WIDGET (self));
  self->count_job = weft_job_new (&count, self);
  self->inspect_job = weft_job_new (&inspect, self);
  self->write_job = weft_job_new (&write, self);
}

static void
open_dialog (GSimpleAction *action, GVariant *parameter, gpointer view)
{
  WeftSession *session = g_object_get_data (view, "weft-export-session");
  WeftExportDialog *self =
      g_object_new (WEFT_TYPE_EXPORT_DIALOG, "transient-for", gtk_widget_get_root (view), NULL);

  self->session = g_object_ref (session);
  self->form = weft_export_form_new (session);
  gtk_scrolled_window_set_child (self->scroller, GTK_WIDGET (self->form));
  weft_watch (self->form, "changed", on_form_changed, self);
  weft_watch (self->form, "activated", export, self);
  weft_watch (weft_session_get_filter (session), "counted", update_status, self);
  weft_watch (session, "catalog-changed", on_catalog_changed, self);
  update_status (self);
  gtk_widget_grab_focus (GTK_WIDGET (self->form));
  gtk_window_present (GTK_WINDOW (self));
}

void
weft_export_dialog_install (GtkWidget *view, WeftSession *session)
{
  static const GActionEntry entries[] = { { "open", open_dialog } };
  static const WeftViewKey keys[] = { { "<Control>e", "export.open" }, { NULL } };

  g_return_if_fail (WEFT_IS_SESSION (session));

  g_object_set_data (G_OBJECT (view), "weft-export-session", session);
  weft_view_actions_install (view, "export", entries, G_N_ELEMENTS (entries), keys);
}
