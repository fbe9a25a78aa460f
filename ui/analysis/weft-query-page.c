#include "ui/analysis/weft-query-page.h"

#include <glib/gi18n.h>

#include "core/sql/weft-sql.h"
#include "ui/analysis/weft-inquiry.h"
#include "ui/analysis/weft-report-export.h"
#include "ui/analysis/weft-report-view.h"
#include "ui/analysis/weft-result-lane.h"
#include "ui/events/weft-suggestions.h"
#include "ui/session/weft-commands.h"
#include "ui/session/weft-describe.h"
#include "ui/session/weft-job.h"
#include "ui/widgets/weft-menu.h"
#include "ui/widgets/weft-view-actions.h"

#define MAX_ROWS 100000
#define TICK_MS 200

/* They work on any trace. */
static const struct
{
  const char *title;
  const char *statement;
} examples[] = {
  { N_ ("Events of Each Type"),
    "select event, count(*) as count from events group by event order by count desc" },
  { N_ ("Events in Each Tenth of a Second"),
    "select min(time_ns) as start_ns, max(time_ns) as end_ns, count(*) as count from events "
    "group by time_ns / 100000000" },
  { N_ ("Longest Waits for a CPU"),
    "select name, tid, start_ns, end_ns, end_ns - start_ns as wait_ns from states "
    "where state = 'runnable' order by wait_ns desc limit 100" },
  { N_ ("99th Percentile of Each Span"),
    "select kind, name, count(*) as count, percentile(end_ns - start_ns, 99) as p99_ns from spans "
    "group by kind, name order by p99_ns desc" },
};

struct _WeftQueryPage
{
  GtkBox parent_instance;
  WeftSession *session;
  WeftJob *job;
  WeftInquiry *inquiry; /* the latest */
  WeftSuggestions *suggestions;
  WeftReportView *table;
  GActionMap *actions;
  guint tick;
  guint complete_source;

  GtkEntry *entry;
  GMenu *examples_menu;
  GtkCheckButton *selection_button;
  GtkCheckButton *filter_button;
  GtkLabel *status;
  GtkStack *stack;
  GtkProgressBar *progress;
  GtkLabel *notice;
};

G_DEFINE_FINAL_TYPE (WeftQueryPage, weft_query_page, GTK_TYPE_BOX)

static void
enable (WeftQueryPage *self, const char *action, gboolean enabled)
{
  g_simple_action_set_enabled (G_SIMPLE_ACTION (g_action_map_lookup_action (self->actions, action)),
                               enabled);
}

static void
show_state (WeftQueryPage *self, const char *name)
{
  gtk_stack_set_visible_child_name (self->stack, name);
  gtk_label_set_text (self->status, "");
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->status), NULL);
  enable (self, "export", FALSE);
  enable (self, "add-lane", FALSE);
}

static void
show_notice (WeftQueryPage *self, const char *text)
{
  gtk_label_set_text (self->notice, text);
  show_state (self, "notice");
}

static void
show_result (WeftQueryPage *self, WeftReport *report)
{
  gboolean is_whole = report->rows->len <= MAX_ROWS;
  g_autofree char *count = weft_describe_count (MIN (report->rows->len, MAX_ROWS));
  g_autofree char *rows = g_strdup_printf (
      is_whole ? ngettext ("%s row", "%s rows", report->rows->len) : _ ("Only the first %s rows"),
      count);
  g_autofree char *notes = g_strjoinv (" ", (char **) report->notes->pdata);
  g_autofree char *status = g_strjoin (" · ", rows, *notes != '\0' ? notes : NULL, NULL);

  if (!is_whole)
    g_ptr_array_set_size (report->rows, MAX_ROWS);
  weft_report_view_set_report (self->table, report);
  show_state (self, "table");
  gtk_label_set_text (self->status, status);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->status), status);
  enable (self, "export", is_whole);
  enable (self, "add-lane", is_whole && weft_result_lane_can_show (report));
}

static void
on_answered (gpointer owner, gpointer inquiry, gpointer report, const GError *error)
{
  WeftQueryPage *self = owner;

  g_clear_handle_id (&self->tick, g_source_remove);
  if (report != NULL)
    show_result (self, report);
  else
    show_notice (self, error->message);
}

static gboolean
on_tick (gpointer data)
{
  WeftQueryPage *self = data;

  gtk_progress_bar_set_fraction (self->progress, weft_progress_get (&self->inquiry->progress));
  show_state (self, "busy");
  return G_SOURCE_CONTINUE;
}

static void
close_suggestions (WeftQueryPage *self)
{
  g_clear_handle_id (&self->complete_source, g_source_remove);
  if (self->suggestions != NULL)
    gtk_popover_popdown (GTK_POPOVER (self->suggestions));
}

static void
run (WeftQueryPage *self)
{
  const char *statement = gtk_editable_get_text (GTK_EDITABLE (self->entry));
  WeftFilter *filter =
      weft_row_list_get_filter (weft_matches_get_rows (weft_session_get_filter (self->session)));
  WeftQuestion *question =
      weft_question_new (weft_session_get_index (self->session), weft_topic_query, statement);
  WeftRange range;

  question->limit = MAX_ROWS + 1;
  if (filter != NULL && gtk_check_button_get_active (self->filter_button))
    question->scope.filter = weft_filter_ref (filter);
  if (gtk_check_button_get_active (self->selection_button)
      && weft_selection_get_range (weft_session_get_selection (self->session), &range)
      && range.begin < range.end)
    question->scope.range = range;

  close_suggestions (self);
  weft_history_add (WEFT_HISTORY_QUERIES, statement);
  g_clear_pointer (&self->inquiry, weft_inquiry_unref);
  self->inquiry = weft_inquiry_new (question);
  weft_job_start (self->job, weft_inquiry_ref (self->inquiry));
  if (self->tick == 0)
    self->tick = g_timeout_add (TICK_MS, on_tick, self);
}

static void
run_statement (GSimpleAction *action, GVariant *statement, gpointer data)
{
  WeftQueryPage *self = data;

  if (g_str_equal (g_action_get_name (G_ACTION (action)), "run"))
    gtk_check_button_set_active (self->filter_button, TRUE);
  gtk_stack_set_visible_child (GTK_STACK (gtk_widget_get_parent (data)), data);
  gtk_editable_set_text (GTK_EDITABLE (self->entry), g_variant_get_string (statement, NULL));
  run (self);
}

static void
cancel (WeftQueryPage *self)
{
  weft_job_cancel (self->job);
  g_clear_handle_id (&self->tick, g_source_remove);
  show_notice (self, _ ("Cancelled"));
}

static void
export_result (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  WeftQueryPage *self = data;

  weft_report_export (data, self->session, weft_report_view_get_report (self->table), "query");
}

static void
add_lane (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  WeftQueryPage *self = data;
  g_autoptr (WeftLane) lane = weft_result_lane_new (weft_report_view_get_report (self->table));

  g_list_store_append (weft_session_get_extra_lanes (self->session), lane);
}

static void
go_to_row (WeftQueryPage *self, const WeftReportRow *row)
{
  if (row->range.begin != WEFT_TIME_NONE)
    weft_choose_range (self->session, row->range, row->has_lane ? &row->lane : NULL);
  else if (row->has_lane)
    weft_session_reveal_lane (self->session, &row->lane);
}

static void
complete (gpointer data)
{
  WeftQueryPage *self = data;

  self->complete_source = 0;
  weft_suggestions_show_completions (self->suggestions);
}

static void
on_text_changed (WeftQueryPage *self)
{
  close_suggestions (self);
  /* The cursor has yet to move. */
  if (gtk_widget_get_state_flags (GTK_WIDGET (self->entry)) & GTK_STATE_FLAG_FOCUS_WITHIN)
    self->complete_source = g_idle_add_once (complete, self);
}

static void
show_history (WeftQueryPage *self)
{
  gtk_entry_grab_focus_without_selecting (self->entry);
  weft_suggestions_show_history (self->suggestions);
}

static gboolean
on_key_pressed (WeftQueryPage *self, guint keyval, guint keycode, GdkModifierType state)
{
  if (self->complete_source != 0 && keyval == GDK_KEY_Tab)
    {
      g_source_remove (self->complete_source);
      complete (self);
    }
  if (weft_suggestions_handle_key (self->suggestions, keyval))
    g_clear_handle_id (&self->complete_source, g_source_remove);
  else if (keyval == GDK_KEY_Down || keyval == GDK_KEY_Up)
    show_history (self);
  else if (keyval == GDK_KEY_Escape && weft_job_is_busy (self->job))
    cancel (self);
  else
    {
      close_suggestions (self);
      return GDK_EVENT_PROPAGATE;
    }
  return GDK_EVENT_STOP;
}

static void
on_filter_changed (WeftQueryPage *self)
{
  gtk_widget_set_visible (GTK_WIDGET (self->filter_button),
                          weft_matches_get_text (weft_session_get_filter (self->session)) != NULL);
}

static void
weft_query_page_dispose (GObject *object)
{
  WeftQueryPage *self = WEFT_QUERY_PAGE (object);

  g_clear_handle_id (&self->tick, g_source_remove);
  g_clear_handle_id (&self->complete_source, g_source_remove);
  if (self->suggestions != NULL)
    gtk_widget_unparent (GTK_WIDGET (g_steal_pointer (&self->suggestions)));
  g_clear_pointer (&self->job, weft_job_free);
  g_clear_pointer (&self->inquiry, weft_inquiry_unref);
  g_clear_object (&self->session);
  G_OBJECT_CLASS (weft_query_page_parent_class)->dispose (object);
}

#define BIND(name) gtk_widget_class_bind_template_child (widget_class, WeftQueryPage, name)

static void
weft_query_page_class_init (WeftQueryPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = weft_query_page_dispose;
  gtk_widget_class_set_css_name (widget_class, "analysispage");
  gtk_widget_class_set_template_from_resource (widget_class, "/org/weft/Weft/weft-query-page.ui");
  BIND (entry);
  BIND (examples_menu);
  BIND (selection_button);
  BIND (filter_button);
  BIND (status);
  BIND (stack);
  BIND (progress);
  BIND (notice);
  gtk_widget_class_bind_template_callback (widget_class, run);
  gtk_widget_class_bind_template_callback (widget_class, cancel);
  gtk_widget_class_bind_template_callback (widget_class, on_text_changed);
  gtk_widget_class_bind_template_callback (widget_class, on_key_pressed);
  gtk_widget_class_bind_template_callback (widget_class, show_history);
  gtk_widget_class_bind_template_callback (widget_class, close_suggestions);
}

static void
weft_query_page_init (WeftQueryPage *self)
{
  static const WeftJobFuncs funcs = { weft_inquiry_answer, on_answered,
                                      (GDestroyNotify) weft_inquiry_unref };
  static const GActionEntry entries[] = {
    { "run", run_statement, "s" },
    { "run-example", run_statement, "s" },
    { "export", export_result },
    { "add-lane", add_lane },
  };

  gtk_widget_init_template (GTK_WIDGET (self));
  self->job = weft_job_new (&funcs, self);
  self->actions =
      weft_view_actions_install (GTK_WIDGET (self), "query", entries, G_N_ELEMENTS (entries), NULL);
  for (guint i = 0; i < G_N_ELEMENTS (examples); i++)
    weft_menu_append_literal (self->examples_menu, _ (examples[i].title), "query.run-example",
                              examples[i].statement);
  show_notice (self, _ ("Ask in SQL about events, threads, states, spans and bookmarks. Each event "
                        "type is a table too, with a column for each field."));
}

GtkWidget *
weft_query_page_new (WeftSession *session)
{
  g_return_val_if_fail (WEFT_IS_SESSION (session), NULL);

  WeftQueryPage *self = g_object_new (WEFT_TYPE_QUERY_PAGE, NULL);

  self->session = g_object_ref (session);
  self->suggestions = weft_suggestions_new (session, self->entry, WEFT_HISTORY_QUERIES);
  self->table = weft_report_view_new (session, _ ("Result"));
  gtk_stack_add_named (self->stack, GTK_WIDGET (self->table), "table");
  weft_watch (self->table, "row-chosen", go_to_row, self);
  weft_watch (weft_session_get_filter (session), "changed", on_filter_changed, self);
  on_filter_changed (self);
  return GTK_WIDGET (self);
}
