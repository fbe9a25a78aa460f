#include "ui/panels/weft-sidebar.h"

#include <glib/gi18n.h>

#include "ui/panels/weft-bookmarks-panel.h"
#include "ui/panels/weft-details-panel.h"
#include "ui/panels/weft-trace-panel.h"
#include "ui/panels/weft-types-panel.h"
#include "ui/session/weft-findings-model.h"
#include "ui/widgets/weft-view-actions.h"

struct _WeftSidebar
{
  GtkBox parent_instance;
  AdwViewStack *stack;
  gboolean visiting; /* the user did not ask for this page, so the next details replace it */
  WeftRoom room;
  gboolean is_pinned;
  gboolean is_asked_for;
  gboolean is_dismissed; /* so that details no longer open it */
  gboolean has_details;
  gboolean has_findings; /* or will say that there are none */
  gboolean has_warned;
  WeftSession *session;
  guint unfold_source;
};

G_DEFINE_FINAL_TYPE (WeftSidebar, weft_sidebar, GTK_TYPE_BOX)

static void
update_visibility (WeftSidebar *self)
{
  gtk_widget_set_visible (
      GTK_WIDGET (self),
      self->is_asked_for
          || ((self->is_pinned || (self->has_findings && !self->is_dismissed))
              && self->room == WEFT_ROOM_PLENTY)
          || (self->has_details && !self->is_dismissed && self->room != WEFT_ROOM_NONE));
}

static void
show_page (GSimpleAction *action, GVariant *name, gpointer data)
{
  WeftSidebar *self = data;

  self->is_asked_for = TRUE;
  update_visibility (self);
  adw_view_stack_set_visible_child_name (self->stack, g_variant_get_string (name, NULL));
  self->visiting = FALSE;
}

static void
enter_page (GSimpleAction *action, GVariant *name, gpointer data)
{
  WeftSidebar *self = data;

  show_page (action, name, self);
  if (!gtk_widget_child_focus (adw_view_stack_get_visible_child (self->stack), GTK_DIR_TAB_FORWARD))
    gtk_widget_child_focus (GTK_WIDGET (self), GTK_DIR_TAB_FORWARD);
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
toggle (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  WeftSidebar *self = data;

  self->is_dismissed = gtk_widget_get_visible (GTK_WIDGET (self));
  self->is_pinned = self->is_asked_for = !self->is_dismissed;
  update_visibility (self);
}

static void
on_page_changed (WeftSidebar *self)
{
  self->visiting = FALSE;
  self->is_asked_for |=
      gtk_widget_get_visible (GTK_WIDGET (self))
      && !g_str_equal (adw_view_stack_get_visible_child_name (self->stack) ?: "", "details");
}

static gboolean
is_dragging (GtkWidget *widget)
{
  GdkSeat *seat = gdk_display_get_default_seat (gtk_widget_get_display (widget));
  GtkNative *window = gtk_widget_get_native (widget);
  GdkModifierType state = 0;

  if (seat != NULL && window != NULL && gdk_seat_get_pointer (seat) != NULL)
    gdk_surface_get_device_position (gtk_native_get_surface (window), gdk_seat_get_pointer (seat),
                                     NULL, NULL, &state);
  return (state & GDK_BUTTON1_MASK) != 0;
}

static gboolean
unfold (gpointer data)
{
  WeftSidebar *self = data;

  if (is_dragging (GTK_WIDGET (self)))
    return G_SOURCE_CONTINUE;
  self->unfold_source = 0;
  self->has_details = TRUE;
  if (!gtk_widget_get_visible (GTK_WIDGET (self)))
    adw_view_stack_set_visible_child_name (self->stack, "details");
  update_visibility (self);
  return G_SOURCE_REMOVE;
}

static void
on_selection_changed (WeftSidebar *self, WeftSelection *selection)
{
  const WeftLaneKey *lane = weft_selection_get_lane (selection);
  gboolean is_single = weft_selection_get_event (selection) != NULL
                       || weft_selection_get_interval (selection) != NULL;
  int delay;

  g_clear_handle_id (&self->unfold_source, g_source_remove);
  self->has_details &= weft_selection_get_range (selection, NULL);
  update_visibility (self);
  if (is_single && self->visiting)
    adw_view_stack_set_visible_child_name (self->stack, "details");
  /* A range on a thread's lane is explained there. */
  if (!is_single
      && (lane == NULL || lane->kind != WEFT_LANE_THREAD
          || !weft_selection_get_range (selection, NULL)))
    return;

  /* The timeline must not move between the clicks of a double click. */
  g_object_get (gtk_widget_get_settings (GTK_WIDGET (self)), "gtk-double-click-time", &delay, NULL);
  self->unfold_source = g_timeout_add (delay, unfold, self);
}

/* Where there is no room for a serious finding, a toast leads to it. */
static void
on_findings_changed (WeftSidebar *self, WeftFindingsModel *model)
{
  const WeftReport *report = weft_findings_model_get_report (model);

  if (report == NULL || report->rows->len == 0)
    return;
  self->has_findings = TRUE;
  update_visibility (self);
  if (self->has_warned || gtk_widget_get_visible (GTK_WIDGET (self))
      || !weft_finding_is_high (weft_report_row (report, 0)))
    return;

  self->has_warned = TRUE;
  weft_session_offer (self->session, report->sentence, _ ("_Show"), "sidebar.show::details");
}

static void
on_catalog_changed (WeftSidebar *self)
{
  self->has_findings |= weft_session_has_cpu_states (self->session);
  update_visibility (self);
}

static void
weft_sidebar_dispose (GObject *object)
{
  g_clear_object (&WEFT_SIDEBAR (object)->session);
  g_clear_handle_id (&WEFT_SIDEBAR (object)->unfold_source, g_source_remove);
  G_OBJECT_CLASS (weft_sidebar_parent_class)->dispose (object);
}

static void
weft_sidebar_class_init (WeftSidebarClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = weft_sidebar_dispose;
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
    { "enter", enter_page, "s" },
    { "visit", visit_page, "s" },
    { "toggle", toggle },
  };
  static const WeftViewKey keys[] = {
    { "F9", "sidebar.toggle" },
    { "<Control>1", "sidebar.enter::details" },
    { "<Control>2", "sidebar.enter::bookmarks" },
    { "<Control>3", "sidebar.enter::types" },
    { "<Control>4", "sidebar.enter::trace" },
    { NULL },
  };

  gtk_widget_init_template (GTK_WIDGET (self));
  weft_view_actions_install (GTK_WIDGET (self), "sidebar", entries, G_N_ELEMENTS (entries), keys);
}

GtkWidget *
weft_sidebar_new (WeftSession *session, gboolean is_pinned)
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
  weft_watch (weft_findings_model_get (session), "changed", on_findings_changed, self);
  weft_watch (session, "catalog-changed", on_catalog_changed, self);
  self->session = g_object_ref (session);
  self->is_pinned = is_pinned;
  self->is_asked_for = FALSE;
  on_catalog_changed (self);
  return GTK_WIDGET (self);
}

void
weft_sidebar_set_room (WeftSidebar *self, WeftRoom room)
{
  g_return_if_fail (WEFT_IS_SIDEBAR (self));

  if (room < self->room)
    self->is_asked_for = FALSE;
  self->room = room;
  update_visibility (self);
}

gboolean
weft_sidebar_is_pinned (WeftSidebar *self)
{
  g_return_val_if_fail (WEFT_IS_SIDEBAR (self), FALSE);

  return self->is_pinned;
}
