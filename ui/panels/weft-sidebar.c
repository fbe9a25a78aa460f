#include "ui/panels/weft-sidebar.h"

#include <glib/gi18n.h>

#include "ui/panels/weft-bookmarks-panel.h"
#include "ui/panels/weft-details-panel.h"
#include "ui/panels/weft-trace-panel.h"
#include "ui/panels/weft-types-panel.h"
#include "ui/widgets/weft-view-actions.h"

struct _WeftSidebar
{
  GtkBox parent_instance;
  AdwViewStack *stack;
  gboolean visiting; /* the user did not ask for this page, so the next details replace it */
};

G_DEFINE_FINAL_TYPE (WeftSidebar, weft_sidebar, GTK_TYPE_BOX)

static void
show_page (GSimpleAction *action, GVariant *name, gpointer data)
{
  WeftSidebar *self = data;

  gtk_widget_set_visible (GTK_WIDGET (self), TRUE);
  adw_view_stack_set_visible_child_name (self->stack, g_variant_get_string (name, NULL));
  self->visiting = FALSE;
}

static void
visit_page (GSimpleAction *action, GVariant *name, gpointer data)
{
  WeftSidebar *self = data;
  gboolean visiting =
      self->visiting
      || g_str_equal (adw_view_stack_get_visible_child_name (self->stack), "details");

  show_page (action, name, self);
  self->visiting = visiting;
}

static void
toggle (GSimpleAction *action, GVariant *parameter, gpointer self)
{
  gtk_widget_set_visible (self, !gtk_widget_get_visible (self));
}

static void
on_page_changed (WeftSidebar *self)
{
  self->visiting = FALSE;
}

static void
on_selection_changed (WeftSidebar *self, WeftSelection *selection)
{
  if (self->visiting
      && (weft_selection_get_event (selection) != NULL
          || weft_selection_get_interval (selection) != NULL))
    adw_view_stack_set_visible_child_name (self->stack, "details");
}

static void
weft_sidebar_class_init (WeftSidebarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_css_name (widget_class, "weftsidebar");
  gtk_widget_class_set_template_from_resource (widget_class, "/org/weft/Weft/weft-sidebar.ui");
  gtk_widget_class_bind_template_child (widget_class, WeftSidebar, stack);
  gtk_widget_class_bind_template_callback (widget_class, on_page_changed);
}

static void
weft_sidebar_init (WeftSidebar *self)
{
  static const GActionEntry entries[] = {
    { "show", show_page, "s" },
    { "visit", visit_page, "s" },
    { "toggle", toggle },
  };
  static const WeftViewKey keys[] = { { "F9", "sidebar.toggle" }, { NULL } };

  gtk_widget_init_template (GTK_WIDGET (self));
  weft_view_actions_install (GTK_WIDGET (self), "sidebar", entries, G_N_ELEMENTS (entries), keys);
}

GtkWidget *
weft_sidebar_new (WeftSession *session)
{
  WeftSidebar *self = g_object_new (WEFT_TYPE_SIDEBAR, NULL);

  g_return_val_if_fail (WEFT_IS_SESSION (session), NULL);

  adw_view_stack_add_titled_with_icon (self->stack, weft_details_panel_new (session), "details",
                                       _ ("Details"), "document-properties-symbolic");
  adw_view_stack_add_titled_with_icon (self->stack, weft_bookmarks_panel_new (session), "bookmarks",
                                       _ ("Bookmarks"), "user-bookmarks-symbolic");
  adw_view_stack_add_titled_with_icon (self->stack, weft_types_panel_new (session), "types",
                                       _ ("Types"), "view-list-symbolic");
  adw_view_stack_add_titled_with_icon (self->stack, weft_trace_panel_new (session), "trace",
                                       _ ("Trace"), "help-about-symbolic");
  weft_watch (weft_session_get_selection (session), "changed", on_selection_changed, self);
  return GTK_WIDGET (self);
}
