#include "ui/events/weft-event-view.h"

#include <glib/gi18n.h>

#include "ui/events/weft-event-list.h"
#include "ui/widgets/weft-view-actions.h"

/* A shorter wait for rows is not worth a notice that flashes by. */
#define NOTICE_DELAY_MS 300

struct _WeftEventView
{
  AdwBin parent_instance;
  WeftSession *session;
  WeftEventPager *pager;
  guint notice_source;

  GtkOverlay *overlay;
  GtkScrollbar *hscrollbar;
  GtkScrollbar *vscrollbar;
  GtkWidget *notice;
  GtkLabel *notice_title;
  GtkLabel *notice_text;
  GtkWidget *clear_button;
};

G_DEFINE_FINAL_TYPE (WeftEventView, weft_event_view, ADW_TYPE_BIN)

static void
update_notice (gpointer data)
{
  WeftEventView *self = data;
  const WeftEventWindow *window = weft_event_pager_get_window (self->pager);
  gboolean filtered = weft_matches_get_text (weft_session_get_filter (self->session)) != NULL;
  const char *title = _ ("No Events");
  const char *text = _ ("Nothing was recorded.");

  if (window->page == NULL)
    {
      title = _ ("Looking for Events…");
      text = _ ("They appear here as soon as they are found.");
    }
  else if (filtered)
    {
      title = _ ("No Matching Events");
      text = _ ("No event in the trace passes the filter.");
    }

  self->notice_source = 0;
  gtk_label_set_text (self->notice_title, title);
  gtk_label_set_text (self->notice_text, text);
  gtk_widget_set_visible (self->clear_button, filtered);
  gtk_widget_set_visible (self->notice, TRUE);
}

static void
on_lines_changed (WeftEventView *self)
{
  const WeftEventWindow *window = weft_event_pager_get_window (self->pager);

  if (window->page == NULL && self->notice_source != 0)
    return;

  g_clear_handle_id (&self->notice_source, g_source_remove);
  if (window->lines->len > 0)
    gtk_widget_set_visible (self->notice, FALSE);
  else
    self->notice_source =
        g_timeout_add_once (window->page == NULL ? NOTICE_DELAY_MS : 0, update_notice, self);
}

static void
on_width_changed (WeftEventView *self, GtkAdjustment *adjustment)
{
  gboolean needed =
      gtk_adjustment_get_upper (adjustment) > gtk_adjustment_get_page_size (adjustment);

  /* This runs during layout, when visibility must not change. */
  gtk_widget_set_opacity (GTK_WIDGET (self->hscrollbar), needed ? 1 : 0);
  gtk_widget_set_can_target (GTK_WIDGET (self->hscrollbar), needed);
}

static gboolean
weft_event_view_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (gtk_overlay_get_child (WEFT_EVENT_VIEW (widget)->overlay));
}

static void
weft_event_view_dispose (GObject *object)
{
  WeftEventView *self = WEFT_EVENT_VIEW (object);

  g_clear_handle_id (&self->notice_source, g_source_remove);
  g_clear_object (&self->pager);
  g_clear_object (&self->session);
  G_OBJECT_CLASS (weft_event_view_parent_class)->dispose (object);
}

static void
weft_event_view_class_init (WeftEventViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = weft_event_view_dispose;
  widget_class->grab_focus = weft_event_view_grab_focus;
  gtk_widget_class_set_template_from_resource (widget_class, "/org/weft/Weft/weft-event-view.ui");
  gtk_widget_class_bind_template_child (widget_class, WeftEventView, overlay);
  gtk_widget_class_bind_template_child (widget_class, WeftEventView, hscrollbar);
  gtk_widget_class_bind_template_child (widget_class, WeftEventView, vscrollbar);
  gtk_widget_class_bind_template_child (widget_class, WeftEventView, notice);
  gtk_widget_class_bind_template_child (widget_class, WeftEventView, notice_title);
  gtk_widget_class_bind_template_child (widget_class, WeftEventView, notice_text);
  gtk_widget_class_bind_template_child (widget_class, WeftEventView, clear_button);
}

static void
weft_event_view_init (WeftEventView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  gtk_widget_set_visible (self->notice, FALSE);
}

GtkWidget *
weft_event_view_new (WeftSession *session)
{
  WeftEventView *self = g_object_new (WEFT_TYPE_EVENT_VIEW, NULL);
  WeftEventList *list;

  g_return_val_if_fail (WEFT_IS_SESSION (session), NULL);

  self->session = g_object_ref (session);
  self->pager = weft_event_pager_new (session);
  list = WEFT_EVENT_LIST (weft_event_list_new (session, self->pager));
  gtk_overlay_set_child (self->overlay, GTK_WIDGET (list));
  gtk_scrollbar_set_adjustment (self->vscrollbar, weft_event_list_get_vadjustment (list));
  gtk_scrollbar_set_adjustment (self->hscrollbar, weft_event_list_get_hadjustment (list));

  weft_watch (self->pager, "changed", on_lines_changed, self);
  weft_watch (weft_event_list_get_hadjustment (list), "changed", on_width_changed, self);
  on_lines_changed (self);
  return GTK_WIDGET (self);
}
