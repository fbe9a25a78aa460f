#include "ui/share/weft-lanes-dialog.h"

#include <glib/gi18n.h>

#include "core/base/weft-text.h"
#include "ui/analysis/weft-user-lanes.h"
#include "ui/share/weft-lane-editor.h"
#include "ui/widgets/weft-fact-row.h"
#include "ui/widgets/weft-view-actions.h"

struct _WeftLanesDialog
{
  AdwWindow parent_instance;
  WeftSession *session;
  GStrv definitions; /* one for each row */
  char *removed;     /* the latest, for undoing; or NULL */

  GtkWidget *undo_button;
  GtkLabel *trouble;
  GtkStack *stack;
  GtkListBox *list;
  GtkLabel *place;
};

G_DEFINE_FINAL_TYPE (WeftLanesDialog, weft_lanes_dialog, ADW_TYPE_WINDOW)

static void
add (WeftLanesDialog *self)
{
  weft_lane_editor_add (GTK_WINDOW (self), self->session, "", "");
}

static void
edit (WeftLanesDialog *self, GtkListBoxRow *row)
{
  weft_lane_editor_edit (GTK_WINDOW (self), self->session,
                         self->definitions[gtk_list_box_row_get_index (row)]);
}

static void
remove_row (WeftLanesDialog *self, GtkWidget *button)
{
  GtkWidget *row = gtk_widget_get_ancestor (button, GTK_TYPE_LIST_BOX_ROW);

  g_free (self->removed);
  self->removed = g_strdup (self->definitions[gtk_list_box_row_get_index (GTK_LIST_BOX_ROW (row))]);
  weft_user_lanes_replace (weft_user_lanes_get (self->session), self->removed, NULL);
  gtk_widget_show (self->undo_button);
}

static void
undo (WeftLanesDialog *self)
{
  gtk_widget_hide (self->undo_button);
  weft_user_lanes_replace (weft_user_lanes_get (self->session), NULL, self->removed);
}

static GtkWidget *
new_row (WeftLanesDialog *self, const char *definition)
{
  g_autofree char *safe = weft_text_safe (definition, -1);
  g_autofree char *markup = g_markup_printf_escaped ("<tt>%s</tt>", safe);
  GtkWidget *button =
      g_object_new (GTK_TYPE_BUTTON, "icon-name", "user-trash-symbolic", "has-frame", FALSE,
                    "tooltip-text", _ ("Remove Lane"), "valign", GTK_ALIGN_CENTER, NULL);
  AdwActionRow *row = g_object_new (ADW_TYPE_ACTION_ROW, "activatable", TRUE, "title",
                                    weft_lane_kind_get_title (weft_rules_classify (definition)),
                                    "subtitle", markup, NULL);

  gtk_accessible_update_property (GTK_ACCESSIBLE (button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Remove Lane"), -1);
  weft_watch (button, "clicked", remove_row, self);
  adw_action_row_add_suffix (row, gtk_image_new_from_icon_name ("document-edit-symbolic"));
  adw_action_row_add_suffix (row, button);
  return GTK_WIDGET (row);
}

static void
update (WeftLanesDialog *self, const char *failure)
{
  const WeftRules *rules = weft_user_lanes_get_rules (weft_user_lanes_get (self->session));
  g_auto (GStrv) texts = rules != NULL ? weft_rules_list_definitions (rules) : g_new0 (char *, 1);
  g_autofree char *place = rules != NULL ? g_strdup_printf (_ ("Kept in %s"), rules->name) : NULL;
  g_autofree char *trouble = weft_text_safe (failure ?: "", -1);

  gtk_label_set_text (self->trouble, trouble);
  gtk_widget_set_visible (GTK_WIDGET (self->trouble), failure != NULL);
  gtk_label_set_text (self->place, place ?: "");
  gtk_stack_set_visible_child_name (self->stack, texts[0] != NULL ? "list" : "empty");
  if (self->definitions != NULL
      && g_strv_equal ((const char *const *) texts, (const char *const *) self->definitions))
    return;

  g_strfreev (self->definitions);
  self->definitions = g_steal_pointer (&texts);
  weft_list_box_clear (self->list);
  for (char **text = self->definitions; *text != NULL; text++)
    gtk_list_box_append (self->list, new_row (self, *text));
}

static void
weft_lanes_dialog_finalize (GObject *object)
{
  WeftLanesDialog *self = WEFT_LANES_DIALOG (object);

  g_strfreev (self->definitions);
  g_free (self->removed);
  g_object_unref (self->session);
  G_OBJECT_CLASS (weft_lanes_dialog_parent_class)->finalize (object);
}

#define BIND(name) gtk_widget_class_bind_template_child (widget_class, WeftLanesDialog, name)

static void
weft_lanes_dialog_class_init (WeftLanesDialogClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = weft_lanes_dialog_finalize;
  gtk_widget_class_set_template_from_resource (widget_class, "/org/weft/Weft/weft-lanes-dialog.ui");
  BIND (undo_button);
  BIND (trouble);
  BIND (stack);
  BIND (list);
  BIND (place);
  gtk_widget_class_bind_template_callback (widget_class, add);
  gtk_widget_class_bind_template_callback (widget_class, edit);
  gtk_widget_class_bind_template_callback (widget_class, undo);
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
}

static void
weft_lanes_dialog_init (WeftLanesDialog *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

/* Opening the trace again would leave a dialog with a session that has ended. */
static void
apply_after (GtkWindow *dialog, WeftSession *session)
{
  weft_watch (dialog, "unrealize", weft_user_lanes_apply, weft_user_lanes_get (session));
}

static void
list_lanes (GSimpleAction *action, GVariant *parameter, gpointer view)
{
  WeftLanesDialog *self =
      g_object_new (WEFT_TYPE_LANES_DIALOG, "transient-for", gtk_widget_get_root (view), NULL);

  self->session = g_object_ref (g_object_get_data (view, "weft-lanes-session"));
  weft_watch (weft_user_lanes_get (self->session), "saved", update, self);
  weft_user_lanes_replace (weft_user_lanes_get (self->session), NULL, NULL);
  update (self, NULL);
  apply_after (GTK_WINDOW (self), self->session);
  gtk_window_present (GTK_WINDOW (self));
}

static void
add_lane (GSimpleAction *action, GVariant *parameter, gpointer view)
{
  WeftSession *session = g_object_get_data (view, "weft-lanes-session");
  const char *event, *field;

  g_variant_get (parameter, "(&s&s)", &event, &field);
  apply_after (
      weft_lane_editor_add (GTK_WINDOW (gtk_widget_get_root (view)), session, event, field),
      session);
}

void
weft_lanes_dialog_install (GtkWidget *view, WeftSession *session)
{
  static const GActionEntry entries[] = { { "list", list_lanes }, { "add", add_lane, "(ss)" } };

  g_return_if_fail (WEFT_IS_SESSION (session));

  g_object_set_data (G_OBJECT (view), "weft-lanes-session", session);
  weft_view_actions_install (view, "user-lanes", entries, G_N_ELEMENTS (entries), NULL);
}
