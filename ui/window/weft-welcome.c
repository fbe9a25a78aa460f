#include "ui/window/weft-welcome.h"

#include <glib/gi18n.h>

#include "ui/widgets/weft-fact-row.h"
#include "ui/window/weft-memory.h"
#include "ui/window/weft-window-private.h"

#define N_RECENT 6

struct _WeftWelcome
{
  AdwBin parent_instance;

  GtkWidget *recent_group;
  GtkListBox *recent;
};

G_DEFINE_FINAL_TYPE (WeftWelcome, weft_welcome, ADW_TYPE_BIN)

static GtkWidget *
create_row (const WeftRecent *recent)
{
  g_autofree char *title = g_markup_escape_text (recent->title, -1);
  g_autofree char *place = g_markup_escape_text (recent->place, -1);
  GtkWidget *row = g_object_new (ADW_TYPE_ACTION_ROW, "title", title, "subtitle", place,
                                 "title-lines", 1, "subtitle-lines", 1, "activatable", TRUE, NULL);
  GtkWidget *forget = g_object_new (GTK_TYPE_BUTTON, "icon-name", "window-close-symbolic", "valign",
                                    GTK_ALIGN_CENTER, "has-frame", FALSE, "tooltip-text",
                                    _ ("Remove From List"), NULL);

  gtk_actionable_set_action_target (GTK_ACTIONABLE (row), "s", recent->id);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (row), "win.open-recent");
  gtk_actionable_set_action_target (GTK_ACTIONABLE (forget), "s", recent->id);
  gtk_actionable_set_action_name (GTK_ACTIONABLE (forget), "welcome.forget");
  gtk_accessible_update_property (GTK_ACCESSIBLE (forget), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                  _ ("Remove From List"), -1);
  adw_action_row_add_suffix (ADW_ACTION_ROW (row), forget);
  return row;
}

static void
list_recent (WeftWelcome *self)
{
  g_autoptr (GPtrArray) recent = weft_memory_list_recent (N_RECENT);

  weft_list_box_clear (self->recent);
  for (guint i = 0; i < recent->len; i++)
    gtk_list_box_append (self->recent, create_row (recent->pdata[i]));
  gtk_widget_set_visible (self->recent_group, recent->len > 0);
}

static void
on_forget (GtkWidget *widget, const char *action, GVariant *id)
{
  weft_memory_forget (g_variant_get_string (id, NULL));
  list_recent (WEFT_WELCOME (widget));
  weft_window_update_actions (WEFT_WINDOW (gtk_widget_get_root (widget)));
}

static void
weft_welcome_map (GtkWidget *widget)
{
  list_recent (WEFT_WELCOME (widget));
  GTK_WIDGET_CLASS (weft_welcome_parent_class)->map (widget);
}

static void
weft_welcome_class_init (WeftWelcomeClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  widget_class->map = weft_welcome_map;
  gtk_widget_class_install_action (widget_class, "welcome.forget", "s", on_forget);
  gtk_widget_class_set_template_from_resource (widget_class, "/org/weft/Weft/weft-welcome.ui");
  gtk_widget_class_bind_template_child (widget_class, WeftWelcome, recent_group);
  gtk_widget_class_bind_template_child (widget_class, WeftWelcome, recent);
}

static void
weft_welcome_init (WeftWelcome *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}
