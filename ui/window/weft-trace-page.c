#include "ui/window/weft-trace-page.h"

#include <glib/gi18n.h>

#include "ui/analysis/weft-analysis-actions.h"
#include "ui/analysis/weft-latency-page.h"
#include "ui/analysis/weft-query-page.h"
#include "ui/analysis/weft-statistics-page.h"
#include "ui/dialogs/weft-export-dialog.h"
#include "ui/events/weft-event-view.h"
#include "ui/events/weft-filter-bar.h"
#include "ui/panels/weft-sidebar.h"
#include "ui/timeline/weft-timeline.h"

struct _WeftTracePage
{
  AdwBin parent_instance;

  WeftSession *session;
  WeftShape shape;
  gboolean is_shaped;
  GtkWidget *timeline;
  GtkWidget *sidebar;

  GtkBox *column;
  GtkPaned *beside;
  GtkPaned *above;
  GtkStack *tables;
};

G_DEFINE_FINAL_TYPE (WeftTracePage, weft_trace_page, ADW_TYPE_BIN)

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

  if (!self->is_shaped)
    {
      self->is_shaped = TRUE;
      gtk_paned_set_position (self->beside, width - MIN (self->shape.sidebar_width, width / 2));
      gtk_paned_set_position (self->above, height * self->shape.timeline_permille / 1000);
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
  gtk_widget_class_bind_template_child (widget_class, WeftTracePage, tables);
}

static void
weft_trace_page_init (WeftTracePage *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_widget_set_layout_manager (GTK_WIDGET (self), NULL);
}

GtkWidget *
weft_trace_page_new (WeftSession *session, WeftShape shape)
{
  WeftTracePage *self = g_object_new (WEFT_TYPE_TRACE_PAGE, NULL);

  self->session = g_object_ref (session);
  self->shape = shape;
  self->timeline = weft_timeline_new (session);
  self->sidebar = weft_sidebar_new (session);
  gtk_box_prepend (self->column, weft_filter_bar_new (session));
  gtk_paned_set_start_child (self->above, self->timeline);
  gtk_paned_set_end_child (self->beside, self->sidebar);
  gtk_stack_add_titled (self->tables, weft_event_view_new (session), "events", _ ("Events"));
  weft_export_dialog_install (GTK_WIDGET (self), session);
  gtk_stack_add_titled (self->tables, weft_statistics_page_new (session), "statistics",
                        _ ("Statistics"));
  gtk_stack_add_titled (self->tables, weft_latency_page_new (session), "latency", _ ("Latency"));
  gtk_stack_add_titled (self->tables, weft_query_page_new (session), "query", _ ("Query"));
  weft_analysis_install_actions (GTK_WIDGET (self), session);
  return GTK_WIDGET (self);
}

void
weft_trace_page_get_shape (WeftTracePage *self, WeftShape *shape)
{
  int height = gtk_widget_get_height (GTK_WIDGET (self));

  if (!self->is_shaped || height == 0)
    return;
  if (gtk_widget_get_visible (self->sidebar))
    shape->sidebar_width =
        gtk_widget_get_width (GTK_WIDGET (self)) - gtk_paned_get_position (self->beside);
  shape->timeline_permille = (gtk_paned_get_position (self->above) * 1000 + height - 1) / height;
}
