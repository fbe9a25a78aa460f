#include "ui/window/weft-trace-page.h"

#include <glib/gi18n.h>

#include "ui/analysis/weft-analysis-actions.h"
#include "ui/analysis/weft-latency-page.h"
#include "ui/analysis/weft-profile-page.h"
#include "ui/analysis/weft-query-page.h"
#include "ui/analysis/weft-statistics-page.h"
#include "ui/analysis/weft-user-lanes.h"
#include "ui/dialogs/weft-export-dialog.h"
#include "ui/events/weft-event-view.h"
#include "ui/events/weft-filter-bar.h"
#include "ui/panels/weft-sidebar.h"
#include "ui/share/weft-lanes-dialog.h"
#include "ui/share/weft-share-dialog.h"
#include "ui/timeline/weft-timeline.h"
#include "ui/widgets/weft-view-actions.h"

/* In a narrower window, the sidebar would leave the timeline too little. */
#define ROOMY_WIDTH 1200

struct _WeftTracePage
{
  AdwBin parent_instance;

  WeftSession *session;
  WeftShape shape; /* while nothing is enlarged */
  gboolean is_shaped;
  gboolean is_narrow;
  guint room_source;
  GtkWidget *enlarged; /* the timeline, the tables or the sidebar; or NULL */
  GtkWidget *timeline;
  GtkWidget *sidebar;

  GtkBox *column;
  GtkPaned *beside;
  GtkPaned *above;
  GtkWidget *tabs;
  GtkStack *tables;
  GtkToggleButton *timeline_button;
  GtkToggleButton *tables_button;
};

G_DEFINE_FINAL_TYPE (WeftTracePage, weft_trace_page, ADW_TYPE_BIN)

static void
update_room (gpointer data)
{
  WeftTracePage *self = data;

  g_clear_handle_id (&self->room_source, g_source_remove);
  weft_sidebar_set_room (WEFT_SIDEBAR (self->sidebar),
                         self->enlarged != NULL && self->enlarged != self->sidebar ? WEFT_ROOM_NONE
                         : self->is_narrow ? WEFT_ROOM_LITTLE
                                           : WEFT_ROOM_PLENTY);
}

static void
enlarge (WeftTracePage *self, GtkWidget *part)
{
  gboolean folds = part == self->timeline;

  if (part == self->enlarged)
    return;
  weft_trace_page_get_shape (self, &self->shape);
  self->enlarged = part;
  self->is_shaped = FALSE;
  if (folds)
    gtk_widget_grab_focus (part);
  gtk_widget_set_visible (GTK_WIDGET (self->tables), !folds);
  gtk_paned_set_resize_start_child (self->above, part != GTK_WIDGET (self->tables));
  gtk_paned_set_resize_end_child (self->above, !folds);
  gtk_toggle_button_set_active (self->timeline_button, folds);
  gtk_toggle_button_set_active (self->tables_button, part == GTK_WIDGET (self->tables));
  update_room (self);
  gtk_widget_queue_resize (GTK_WIDGET (self));
}

static gboolean
has_focus_within (gpointer widget)
{
  GtkWidget *focus = gtk_root_get_focus (gtk_widget_get_root (widget));

  return focus != NULL && gtk_widget_is_ancestor (focus, widget);
}

static void
on_enlarge_focused (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  WeftTracePage *self = data;

  if (self->enlarged != NULL)
    enlarge (self, NULL);
  else if (has_focus_within (gtk_paned_get_end_child (self->above)))
    enlarge (self, GTK_WIDGET (self->tables));
  else
    enlarge (self, has_focus_within (self->sidebar) ? self->sidebar : self->timeline);
}

static void
on_enlarge (GSimpleAction *action, GVariant *name, gpointer data)
{
  WeftTracePage *self = data;
  GtkWidget *part = g_str_equal (g_variant_get_string (name, NULL), "timeline")
                        ? self->timeline
                        : GTK_WIDGET (self->tables);

  enlarge (self, part != self->enlarged ? part : NULL);
}

static void
unfold_tables (WeftTracePage *self)
{
  if (self->enlarged == self->timeline)
    enlarge (self, NULL);
}

static void
on_divider_moved (WeftTracePage *self)
{
  int highest;

  g_object_get (self->above, "max-position", &highest, NULL);
  if (self->is_shaped && gtk_paned_get_position (self->above) < highest
      && self->enlarged == self->timeline)
    gtk_paned_set_position (self->above, highest);
}

static void
on_sidebar_toggled (WeftTracePage *self)
{
  /* A paned with one child loses track of its divider. */
  weft_trace_page_get_shape (self, &self->shape);
  self->is_shaped = FALSE;
  if (gtk_widget_get_visible (self->sidebar) || gtk_widget_get_root (self->sidebar) == NULL)
    return;
  if (has_focus_within (self->sidebar))
    gtk_widget_grab_focus (self->timeline);
  if (self->enlarged == self->sidebar)
    enlarge (self, NULL);
}

/* A page keeps its number whether or not those before it have anything to show. */
static GtkWidget *
get_page (WeftTracePage *self, int number)
{
  GtkWidget *page = gtk_widget_get_first_child (GTK_WIDGET (self->tables));

  while (page != NULL && --number > 0)
    page = gtk_widget_get_next_sibling (page);
  return page;
}

static void
on_show (GSimpleAction *action, GVariant *number, gpointer data)
{
  WeftTracePage *self = data;
  GtkWidget *page = get_page (self, g_variant_get_int32 (number));

  if (page == NULL)
    return;
  if (!gtk_widget_get_visible (page))
    {
      weft_session_say (self->session, _ ("This trace has nothing for the page “%s”"),
                        gtk_stack_page_get_title (gtk_stack_get_page (self->tables, page)));
      return;
    }
  unfold_tables (self);
  gtk_stack_set_visible_child (self->tables, page);
  if (!gtk_widget_grab_focus (page))
    gtk_widget_child_focus (page, GTK_DIR_TAB_FORWARD);
}

static void
on_show_timeline (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  WeftTracePage *self = data;

  if (self->enlarged != self->timeline)
    enlarge (self, NULL);
  gtk_widget_grab_focus (self->timeline);
}

/* A page that has nothing for the trace hides itself, and its tab follows. */
static void
set_up_tabs (WeftTracePage *self)
{
  GtkWidget *tab = gtk_widget_get_first_child (self->tabs);

  for (int number = 1; tab != NULL; number++, tab = gtk_widget_get_next_sibling (tab))
    {
      GtkStackPage *page = gtk_stack_get_page (self->tables, get_page (self, number));
      g_autofree char *tip = g_strdup_printf (_ ("Key: %d"), number);

      g_object_bind_property (gtk_stack_page_get_child (page), "visible", page, "visible",
                              G_BINDING_SYNC_CREATE);
      gtk_widget_set_tooltip_text (tab, tip);
      gtk_actionable_set_action_target (GTK_ACTIONABLE (tab), "i", number);
      gtk_actionable_set_action_name (GTK_ACTIONABLE (tab), "pages.show");
    }
}

static void
weft_trace_page_measure (GtkWidget *widget,
                         GtkOrientation orientation,
                         int for_size,
                         int *minimum,
                         int *natural,
                         int *minimum_baseline,
                         int *natural_baseline)
{
  gtk_widget_measure (GTK_WIDGET (WEFT_TRACE_PAGE (widget)->column), orientation, for_size, minimum,
                      natural, NULL, NULL);
}

/* The dividers can be placed only once the size is known. */
static void
weft_trace_page_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  WeftTracePage *self = WEFT_TRACE_PAGE (widget);
  int minimum;

  if (self->is_narrow != (width < ROOMY_WIDTH))
    {
      self->is_narrow = width < ROOMY_WIDTH;
      if (self->room_source == 0)
        self->room_source = g_idle_add_once (update_room, self);
    }
  if (!self->is_shaped)
    {
      int permille = self->enlarged == self->timeline              ? 1000
                     : self->enlarged == GTK_WIDGET (self->tables) ? 0
                                                                   : self->shape.timeline_permille;

      self->is_shaped = TRUE;
      gtk_paned_set_position (self->above, height * permille / 1000);
      gtk_paned_set_position (
          self->beside,
          self->enlarged == self->sidebar ? 0 : width - MIN (self->shape.sidebar_width, width / 2));
      gtk_widget_measure (GTK_WIDGET (self->column), GTK_ORIENTATION_VERTICAL, width, &minimum,
                          NULL, NULL, NULL);
    }
  gtk_widget_allocate (GTK_WIDGET (self->column), width, height, baseline, NULL);
}

static gboolean
weft_trace_page_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (WEFT_TRACE_PAGE (widget)->timeline);
}

static void
weft_trace_page_dispose (GObject *object)
{
  g_clear_handle_id (&WEFT_TRACE_PAGE (object)->room_source, g_source_remove);
  G_OBJECT_CLASS (weft_trace_page_parent_class)->dispose (object);
  g_clear_object (&WEFT_TRACE_PAGE (object)->session);
}

static void
weft_trace_page_class_init (WeftTracePageClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->dispose = weft_trace_page_dispose;
  widget_class->measure = weft_trace_page_measure;
  widget_class->size_allocate = weft_trace_page_size_allocate;
  widget_class->grab_focus = weft_trace_page_grab_focus;
  gtk_widget_class_set_template_from_resource (widget_class, "/org/weft/Weft/weft-trace-page.ui");
  gtk_widget_class_bind_template_child (widget_class, WeftTracePage, column);
  gtk_widget_class_bind_template_child (widget_class, WeftTracePage, beside);
  gtk_widget_class_bind_template_child (widget_class, WeftTracePage, above);
  gtk_widget_class_bind_template_child (widget_class, WeftTracePage, tabs);
  gtk_widget_class_bind_template_child (widget_class, WeftTracePage, tables);
  gtk_widget_class_bind_template_child (widget_class, WeftTracePage, timeline_button);
  gtk_widget_class_bind_template_child (widget_class, WeftTracePage, tables_button);
}

static void
weft_trace_page_init (WeftTracePage *self)
{
  static const GActionEntry entries[] = { { "show", on_show, "i" },
                                          { "show-timeline", on_show_timeline },
                                          { "enlarge", on_enlarge, "s" },
                                          { "enlarge-focused", on_enlarge_focused } };
  static const WeftViewKey keys[] = {
    { "1|<Alt>1", "pages.show(1)" },
    { "2|<Alt>2", "pages.show(2)" },
    { "3|<Alt>3", "pages.show(3)" },
    { "4|<Alt>4", "pages.show(4)" },
    { "5|<Alt>5", "pages.show(5)" },
    { "6|<Alt>6", "pages.show(6)" },
    { "t|<Control>t", "pages.show-timeline" },
    { "e|<Control>m", "pages.enlarge-focused" },
    { NULL },
  };

  gtk_widget_init_template (GTK_WIDGET (self));
  weft_view_actions_install (GTK_WIDGET (self), "pages", entries, G_N_ELEMENTS (entries), keys);
  gtk_widget_set_layout_manager (GTK_WIDGET (self), NULL);
}

GtkWidget *
weft_trace_page_new (WeftSession *session, WeftShape shape)
{
  WeftTracePage *self = g_object_new (WEFT_TYPE_TRACE_PAGE, NULL);

  self->session = g_object_ref (session);
  self->shape = shape;
  self->timeline = weft_timeline_new (session);
  self->sidebar = weft_sidebar_new (session, shape.pins_sidebar);
  self->is_narrow = shape.width < ROOMY_WIDTH;
  update_room (self);
  gtk_box_prepend (self->column, weft_filter_bar_new (session));
  gtk_paned_set_start_child (self->above, self->timeline);
  gtk_paned_set_end_child (self->beside, self->sidebar);
  gtk_stack_add_titled (self->tables, weft_event_view_new (session), "events", _ ("Events"));
  weft_export_dialog_install (GTK_WIDGET (self), session);
  gtk_stack_add_titled (self->tables, weft_statistics_page_new (session), "statistics",
                        _ ("Statistics"));
  gtk_stack_add_titled (self->tables, weft_latency_page_new (session), "latency", _ ("Latency"));
  gtk_stack_add_titled (self->tables, weft_query_page_new (session), "query", _ ("Query"));
  gtk_stack_add_titled (self->tables, weft_profile_page_new (session), "profile", _ ("Profile"));
  weft_analysis_install_actions (GTK_WIDGET (self), session);
  weft_user_lanes_install (GTK_WIDGET (self), session);
  weft_lanes_dialog_install (GTK_WIDGET (self), session);
  weft_share_dialog_install (GTK_WIDGET (self), session);
  set_up_tabs (self);
  weft_watch (self->tables, "notify::visible-child", unfold_tables, self);
  weft_watch (self->above, "notify::position", on_divider_moved, self);
  weft_watch (self->sidebar, "notify::visible", on_sidebar_toggled, self);
  return GTK_WIDGET (self);
}

void
weft_trace_page_get_shape (WeftTracePage *self, WeftShape *shape)
{
  int height = gtk_widget_get_height (GTK_WIDGET (self));
  int rest =
      gtk_widget_get_width (GTK_WIDGET (self)) - gtk_widget_get_width (GTK_WIDGET (self->above));

  *shape = self->shape;
  shape->pins_sidebar = weft_sidebar_is_pinned (WEFT_SIDEBAR (self->sidebar));
  if (!self->is_shaped || height == 0 || self->enlarged != NULL)
    return;
  if (rest > 0)
    shape->sidebar_width = rest;
  shape->timeline_permille = (gtk_paned_get_position (self->above) * 1000 + height - 1) / height;
}
