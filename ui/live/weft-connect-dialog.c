#include "ui/live/weft-connect-dialog.h"

#include <glib/gi18n.h>

#include "core/base/weft-text.h"
#include "core/live/weft-live.h"
#include "ui/session/weft-job.h"
#include "ui/widgets/weft-fact-row.h"

#define MAX_LISTED_SESSIONS 200

struct _WeftConnectDialog
{
  AdwWindow parent_instance;
  WeftJob *job;

  GtkEditable *address_entry;
  GtkStack *stack;
  AdwStatusPage *notice;
  GtkListBox *list;
};

static guint chosen_signal;

G_DEFINE_FINAL_TYPE (WeftConnectDialog, weft_connect_dialog, ADW_TYPE_WINDOW)

static void
choose (WeftConnectDialog *self, const char *url)
{
  g_signal_emit (self, chosen_signal, 0, url);
  gtk_window_destroy (GTK_WINDOW (self));
}

static void
on_row_activated (WeftConnectDialog *self, GObject *row)
{
  choose (self, g_object_get_data (row, "url"));
}

static void
show_notice (WeftConnectDialog *self, const char *icon, const char *title, const char *text)
{
  g_autofree char *safe = weft_text_safe (text, -1);
  g_autofree char *markup = g_markup_escape_text (safe, -1);

  g_object_set (self->notice, "icon-name", icon, "title", title, "description", markup, NULL);
  gtk_stack_set_visible_child_name (self->stack, "notice");
}

static GtkWidget *
new_session_row (const WeftLiveSession *session)
{
  g_autofree char *name = weft_text_line (session->name, -1);
  g_autofree char *host = weft_text_line (session->host, -1);
  g_autofree char *streams = g_strdup_printf (
      ngettext ("%'u stream", "%'u streams", session->n_streams), session->n_streams);
  const char *remark = session->n_viewers > 0 ? _ ("has a viewer already") : streams;
  g_autofree char *subtitle = g_strdup_printf (
      "%s · %s", host, session->timer_us > 0 ? remark : _ ("was not created with --live"));
  AdwActionRow *row = g_object_new (ADW_TYPE_ACTION_ROW, "use-markup", FALSE, "activatable", TRUE,
                                    "sensitive", session->timer_us > 0, NULL);

  g_object_set (row, "title", name, "subtitle", subtitle, NULL);
  g_object_set_data_full (G_OBJECT (row), "url", g_strdup (session->url), g_free);
  adw_action_row_add_suffix (row, gtk_image_new_from_icon_name ("go-next-symbolic"));
  return GTK_WIDGET (row);
}

static gpointer
list_sessions (gpointer address, GCancellable *cancellable, GError **error)
{
  return weft_live_list_sessions (address, cancellable, error);
}

static void
on_listed (gpointer owner, gpointer address, gpointer result, const GError *error)
{
  WeftConnectDialog *self = owner;
  const GPtrArray *sessions = result;

  if (sessions == NULL)
    show_notice (self, "network-error-symbolic", _ ("No Connection"), error->message);
  else if (sessions->len == 0)
    show_notice (self, "network-server-symbolic", _ ("No Sessions"),
                 _ ("The relay answers, but nothing is being recorded. Start a session with “lttng "
                    "create --live”."));
  else
    {
      weft_list_box_clear (self->list);
      for (guint i = 0; i < MIN (sessions->len, MAX_LISTED_SESSIONS); i++)
        gtk_list_box_append (self->list, new_session_row (sessions->pdata[i]));
      gtk_stack_set_visible_child_name (self->stack, "list");
      gtk_widget_child_focus (GTK_WIDGET (self->list), GTK_DIR_TAB_FORWARD);
    }
}

static void
ask_relay (WeftConnectDialog *self)
{
  g_autofree char *address = g_strstrip (g_strdup (gtk_editable_get_text (self->address_entry)));

  if (*address == '\0')
    return;
  if (weft_live_is_url (address) && weft_live_url_has_session (address))
    {
      choose (self, address);
      return;
    }
  gtk_stack_set_visible_child_name (self->stack, "busy");
  weft_job_start (self->job, g_steal_pointer (&address));
}

static void
weft_connect_dialog_dispose (GObject *object)
{
  g_clear_pointer (&WEFT_CONNECT_DIALOG (object)->job, weft_job_free);
  G_OBJECT_CLASS (weft_connect_dialog_parent_class)->dispose (object);
}

static void
weft_connect_dialog_class_init (WeftConnectDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = weft_connect_dialog_dispose;
  chosen_signal = g_signal_new ("chosen", G_TYPE_FROM_CLASS (klass), G_SIGNAL_RUN_LAST, 0, NULL,
                                NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/weft/Weft/weft-connect-dialog.ui");
  gtk_widget_class_bind_template_child (widget_class, WeftConnectDialog, address_entry);
  gtk_widget_class_bind_template_child (widget_class, WeftConnectDialog, stack);
  gtk_widget_class_bind_template_child (widget_class, WeftConnectDialog, notice);
  gtk_widget_class_bind_template_child (widget_class, WeftConnectDialog, list);
  gtk_widget_class_bind_template_callback (widget_class, ask_relay);
  gtk_widget_class_bind_template_callback (widget_class, on_row_activated);
}

static void
weft_connect_dialog_init (WeftConnectDialog *self)
{
  static const WeftJobFuncs funcs = { list_sessions, on_listed, g_free,
                                      (GDestroyNotify) g_ptr_array_unref };

  gtk_widget_init_template (GTK_WIDGET (self));
  self->job = weft_job_new (&funcs, self);
}

GtkWindow *
weft_connect_dialog_new (GtkWindow *parent, const char *address)
{
  WeftConnectDialog *self = g_object_new (WEFT_TYPE_CONNECT_DIALOG, "transient-for", parent, NULL);

  if (address != NULL)
    {
      gtk_editable_set_text (self->address_entry, address);
      ask_relay (self);
    }
  gtk_widget_grab_focus (GTK_WIDGET (self->address_entry));
  return GTK_WINDOW (self);
}
