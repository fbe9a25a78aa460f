#include "ui/window/weft-toasts.h"

#include <glib/gi18n.h>

#include "core/base/weft-text.h"
#include "ui/session/weft-describe.h"

#define MAX_TOASTS 3
#define MAX_CHARACTERS 300
#define SECONDS 5

struct _WeftToasts
{
  GtkBox parent_instance;
};

G_DEFINE_FINAL_TYPE (WeftToasts, weft_toasts, GTK_TYPE_BOX)

static void
dismiss (GtkWidget *toast)
{
  g_object_set_data (G_OBJECT (toast), "timeout", NULL);
  gtk_widget_unparent (toast);
}

static gboolean
on_timeout (gpointer toast)
{
  if (!(gtk_widget_get_state_flags (toast)
        & (GTK_STATE_FLAG_PRELIGHT | GTK_STATE_FLAG_FOCUS_WITHIN)))
    dismiss (toast);
  return G_SOURCE_CONTINUE;
}

static void
remove_source (gpointer id)
{
  g_source_remove (GPOINTER_TO_UINT (id));
}

static void
on_clicked (GtkWidget *toast, GtkWidget *button)
{
  GtkWidget *toasts = gtk_widget_get_parent (toast);
  const char *action = g_object_get_data (G_OBJECT (button), "action");
  g_autofree char *name = NULL;
  g_autoptr (GVariant) target = NULL;

  if (toasts == NULL)
    return;
  dismiss (toast);
  if (action != NULL && g_action_parse_detailed_name (action, &name, &target, NULL))
    gtk_widget_activate_action_variant (toasts, name, target);
}

static void
add_button (GtkWidget *toast, GtkWidget *button, const char *action)
{
  g_object_set (button, "valign", GTK_ALIGN_CENTER, "focus-on-click", FALSE, NULL);
  g_object_set_data (G_OBJECT (button), "action", (gpointer) g_intern_string (action));
  g_signal_connect_object (button, "clicked", G_CALLBACK (on_clicked), toast, G_CONNECT_SWAPPED);
  gtk_box_append (GTK_BOX (toast), button);
}

static GtkWidget *
new_toast (const char *text, const char *label, const char *action)
{
  g_autofree char *line = weft_text_line (text, -1);
  g_autofree char *brief = weft_describe_briefly (line, MAX_CHARACTERS);
  GtkWidget *toast = g_object_new (GTK_TYPE_BOX, "css-name", "toast", "accessible-role",
                                   GTK_ACCESSIBLE_ROLE_ALERT, "halign", GTK_ALIGN_CENTER, NULL);
  GtkWidget *close = gtk_button_new_from_icon_name ("window-close-symbolic");
  guint timeout = g_timeout_add_seconds (action != NULL ? 2 * SECONDS : SECONDS, on_timeout, toast);

  gtk_box_append (GTK_BOX (toast),
                  g_object_new (GTK_TYPE_LABEL, "label", brief, "wrap", TRUE, "wrap-mode",
                                PANGO_WRAP_WORD_CHAR, "max-width-chars", 80, NULL));
  if (action != NULL)
    add_button (toast, gtk_button_new_with_mnemonic (label), action);
  add_button (toast, close, NULL);
  gtk_widget_add_css_class (close, "circular");
  gtk_widget_add_css_class (close, "flat");
  gtk_accessible_update_property (GTK_ACCESSIBLE (close), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Close Message"), -1);
  g_object_set_data_full (G_OBJECT (toast), "topic", g_strdup (action ?: text), g_free);
  g_object_set_data_full (G_OBJECT (toast), "timeout", GUINT_TO_POINTER (timeout), remove_source);
  return toast;
}

/* The room beside a toast belongs to what is beneath. */
static gboolean
weft_toasts_contains (GtkWidget *widget, double x, double y)
{
  return FALSE;
}

static void
weft_toasts_dispose (GObject *object)
{
  while (gtk_widget_get_first_child (GTK_WIDGET (object)) != NULL)
    dismiss (gtk_widget_get_first_child (GTK_WIDGET (object)));
  G_OBJECT_CLASS (weft_toasts_parent_class)->dispose (object);
}

static void
weft_toasts_class_init (WeftToastsClass *class)
{
  G_OBJECT_CLASS (class)->dispose = weft_toasts_dispose;
  GTK_WIDGET_CLASS (class)->contains = weft_toasts_contains;
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (class), "toasts");
}

static void
weft_toasts_init (WeftToasts *self)
{
  g_object_set (self, "orientation", GTK_ORIENTATION_VERTICAL, "valign", GTK_ALIGN_END, NULL);
}

void
weft_toasts_show (WeftToasts *self, const char *text, const char *label, const char *action)
{
  GtkWidget *older;
  guint n_toasts = 1;

  g_return_if_fail (WEFT_IS_TOASTS (self));
  g_return_if_fail (text != NULL);

  for (GtkWidget *toast = gtk_widget_get_last_child (GTK_WIDGET (self)); toast; toast = older)
    {
      older = gtk_widget_get_prev_sibling (toast);
      if (g_str_equal (g_object_get_data (G_OBJECT (toast), "topic"), action ?: text)
          || ++n_toasts > MAX_TOASTS)
        dismiss (toast);
    }
  gtk_box_append (GTK_BOX (self), new_toast (text, label, action));
}
