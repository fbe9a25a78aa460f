#include "ui/timeline/weft-timeline.h"

#include <glib/gi18n.h>

#include "core/trace/weft-advice.h"
#include "ui/timeline/weft-lane-view.h"
#include "ui/timeline/weft-legend.h"
#include "ui/timeline/weft-overview.h"
#include "ui/widgets/weft-menu.h"
#include "ui/widgets/weft-view-actions.h"

struct _WeftTimeline
{
  AdwBin parent_instance;

  WeftSession *session;
  WeftLaneModel *model;
  GtkWidget *lanes;

  GtkStack *stack;
  GtkBox *column;
  GtkBox *top_row;
  GtkWidget *top_separator;
  GtkWidget *search;
  GtkInfoBar *advice;
  GtkLabel *advice_text;
  GtkWidget *advice_command;
  GtkWidget *lanes_button;
  GtkPopover *go_to;
  GtkEditable *go_to_entry;
  GtkLabel *go_to_error;
  gboolean has_advised;
};

G_DEFINE_FINAL_TYPE (WeftTimeline, weft_timeline, ADW_TYPE_BIN)

/* Linux's tracers can record the scheduler. With others, the user knows what the events mean. */
static void
advise (WeftTimeline *self, const WeftTrace *trace)
{
  gboolean can_record = weft_advise_on_scheduler (trace) != NULL;

  self->has_advised = TRUE;
  gtk_label_set_text (
      self->advice_text,
      can_record
          ? _ ("This trace has no scheduler events. To see which thread ran where, also record:")
          : _ (
              "Tell Weft what these events mean, and it draws tasks, states, spans and counters."));
  if (can_record)
    g_object_set (self->advice_command, "label", weft_advise_on_scheduler (trace), NULL);
  gtk_widget_set_visible (self->advice_command, can_record);
  gtk_widget_set_visible (self->lanes_button, !can_record);
  gtk_info_bar_set_revealed (self->advice, TRUE);
}

static void
on_list_changed (WeftTimeline *self)
{
  const WeftLaneList *list = weft_lane_model_get_list (self->model);

  if (*gtk_editable_get_text (GTK_EDITABLE (self->search)) && list->best_match < 0)
    gtk_widget_add_css_class (self->search, "error");
  else
    gtk_widget_remove_css_class (self->search, "error");

  if (list->has_states
      || (list->extra_lanes->len > 0 && weft_advise_on_scheduler (list->trace) == NULL))
    gtk_info_bar_set_revealed (self->advice, FALSE);
  else if (!self->has_advised && list->catalog->complete && list->extra_lanes->len == 0)
    advise (self, list->trace);
}

static void
on_trace_changed (WeftTimeline *self)
{
  gtk_stack_set_visible_child_name (
      self->stack, weft_session_get_trace (self->session)->has_events ? "lanes" : "empty");
}

static void
on_advice_closed (WeftTimeline *self)
{
  gtk_info_bar_set_revealed (self->advice, FALSE);
  gtk_widget_grab_focus (self->lanes);
}

static void
on_search_activated (WeftTimeline *self)
{
  weft_lane_view_choose_best_match (WEFT_LANE_VIEW (self->lanes));
}

static void
on_search_stopped (WeftTimeline *self)
{
  gtk_editable_set_text (GTK_EDITABLE (self->search), "");
  gtk_widget_grab_focus (self->lanes);
}

static void
on_find_thread (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  WeftTimeline *self = data;

  gtk_widget_grab_focus (self->search);
  gtk_editable_select_region (GTK_EDITABLE (self->search), 0, -1);
}

static void
on_go_to (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  WeftTimeline *self = data;

  gtk_widget_hide (GTK_WIDGET (self->go_to_error));
  if (weft_open_popover (self->go_to))
    gtk_widget_grab_focus (GTK_WIDGET (self->go_to_entry));
}

static gboolean
go_to_text (WeftTimeline *self, const char *text, GError **error)
{
  WeftTrace *trace = weft_session_get_trace (self->session);
  WeftViewport *viewport = weft_session_get_viewport (self->session);
  WeftRange range, sight = weft_viewport_get_target (viewport);
  /* From afar an instant tells nothing: come close enough to see what happened there. */
  gint64 half =
      MIN (sight.end - sight.begin, MAX ((trace->range.end - trace->range.begin) / 50, 1000)) / 2;

  if (!(weft_session_get_time_style (self->session) == WEFT_TIME_ELAPSED
            ? weft_range_parse_elapsed
            : weft_range_parse) (text, weft_trace_time_base (trace), &range, error)
      || !weft_session_check_range (self->session, range, error))
    return FALSE;
  range = weft_range_intersect (range, trace->range);
  half = MIN (half, WEFT_NS_PER_SECOND / 20);
  weft_selection_select_range (weft_session_get_selection (self->session), range, NULL);
  if (range.begin == range.end)
    weft_viewport_go_to (viewport, (WeftRange){ range.begin - half, range.end + half });
  else
    weft_viewport_frame (viewport, range);
  return TRUE;
}

static void
on_go_to_activated (WeftTimeline *self)
{
  g_autoptr (GError) error = NULL;

  if (go_to_text (self, gtk_editable_get_text (self->go_to_entry), &error))
    {
      gtk_popover_popdown (self->go_to);
      return;
    }
  gtk_label_set_text (self->go_to_error, error->message);
  gtk_widget_show (GTK_WIDGET (self->go_to_error));
}

static void
on_go_to_closed (WeftTimeline *self)
{
  gtk_widget_grab_focus (self->lanes);
}

static gboolean
weft_timeline_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (WEFT_TIMELINE (widget)->lanes);
}

static void
weft_timeline_dispose (GObject *object)
{
  WeftTimeline *self = WEFT_TIMELINE (object);

  G_OBJECT_CLASS (weft_timeline_parent_class)->dispose (object);
  g_clear_object (&self->model);
  g_clear_object (&self->session);
}

static void
weft_timeline_class_init (WeftTimelineClass *class)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (class);

  G_OBJECT_CLASS (class)->dispose = weft_timeline_dispose;
  widget_class->grab_focus = weft_timeline_grab_focus;
  gtk_widget_class_set_css_name (widget_class, "timeline");
  gtk_widget_class_set_template_from_resource (widget_class, "/org/weft/Weft/weft-timeline.ui");
  gtk_widget_class_bind_template_child (widget_class, WeftTimeline, stack);
  gtk_widget_class_bind_template_child (widget_class, WeftTimeline, column);
  gtk_widget_class_bind_template_child (widget_class, WeftTimeline, top_row);
  gtk_widget_class_bind_template_child (widget_class, WeftTimeline, top_separator);
  gtk_widget_class_bind_template_child (widget_class, WeftTimeline, search);
  gtk_widget_class_bind_template_child (widget_class, WeftTimeline, advice);
  gtk_widget_class_bind_template_child (widget_class, WeftTimeline, advice_text);
  gtk_widget_class_bind_template_child (widget_class, WeftTimeline, advice_command);
  gtk_widget_class_bind_template_child (widget_class, WeftTimeline, lanes_button);
  gtk_widget_class_bind_template_child (widget_class, WeftTimeline, go_to);
  gtk_widget_class_bind_template_child (widget_class, WeftTimeline, go_to_entry);
  gtk_widget_class_bind_template_child (widget_class, WeftTimeline, go_to_error);
  gtk_widget_class_bind_template_callback (widget_class, on_advice_closed);
  gtk_widget_class_bind_template_callback (widget_class, on_search_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_search_stopped);
  gtk_widget_class_bind_template_callback (widget_class, on_go_to_activated);
  gtk_widget_class_bind_template_callback (widget_class, on_go_to_closed);
}

static void
weft_timeline_init (WeftTimeline *self)
{
  static const GActionEntry entries[] = { { "go-to", on_go_to },
                                          { "find-thread", on_find_thread } };
  static const WeftViewKey keys[] = {
    { "<Control>g", "timeline.go-to" },
    { "<Control>p", "timeline.find-thread" },
    { NULL },
  };

  gtk_widget_init_template (GTK_WIDGET (self));
  weft_view_actions_install (GTK_WIDGET (self), "timeline", entries, G_N_ELEMENTS (entries), keys);
}

GtkWidget *
weft_timeline_new (WeftSession *session)
{
  WeftTimeline *self = g_object_new (WEFT_TYPE_TIMELINE, NULL);

  g_return_val_if_fail (WEFT_IS_SESSION (session), NULL);

  self->session = g_object_ref (session);
  self->model = weft_lane_model_new (session);
  self->lanes = weft_lane_view_new (session, self->model);
  gtk_box_append (self->top_row, weft_overview_new (session, self->model));
  gtk_box_insert_child_after (self->column, self->lanes, self->top_separator);
  gtk_box_append (self->column, weft_legend_new (session, self->model));
  g_object_bind_property (self->search, "text", self->model, "search", G_BINDING_DEFAULT);
  weft_watch (self->model, "changed", on_list_changed, self);
  weft_watch (session, "trace-changed", on_trace_changed, self);
  on_trace_changed (self);
  return GTK_WIDGET (self);
}
