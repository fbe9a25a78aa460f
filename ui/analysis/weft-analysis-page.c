#include "ui/analysis/weft-analysis-page.h"

#include <glib/gi18n.h>

#include "core/base/weft-text.h"
#include "ui/analysis/weft-analyses.h"
#include "ui/analysis/weft-report-export.h"
#include "ui/session/weft-commands.h"
#include "ui/session/weft-job.h"
#include "ui/widgets/weft-file-chooser.h"
#include "ui/widgets/weft-view-actions.h"

/* A table that comes sooner replaces the last one without a progress bar between them. */
#define TICK_MS 200
#define N_WORST 200

typedef struct
{
  WeftSession *session;
  WeftJob *job;
  WeftInquiry *inquiry;       /* the latest */
  GArray *offered;            /* WeftKind */
  WeftRange selected;         /* as last heeded; WEFT_RANGE_ALL for none */
  GArray *lanes;              /* likewise; or NULL */
  gboolean follows_selection; /* whenever there is one */
  gboolean is_stale;
  gboolean is_navigating;
  gboolean wants_focus; /* on the table, once that is there */
  guint tick;

  GtkDropDown *kinds;
  GtkToggleButton *whole_button;
  GtkToggleButton *selection_button;
  GtkLabel *scope;
  GtkBox *controls;
  GtkStack *stack;
  AdwBin *content;
  GtkLabel *activity;
  GtkProgressBar *progress;
  GtkWidget *cancel_button;
  GtkLabel *notice_title;
  GtkLabel *notice_text;
  GtkLabel *notes;
  GtkWidget *retry_button;
} WeftAnalysisPagePrivate;

G_DEFINE_ABSTRACT_TYPE_WITH_PRIVATE (WeftAnalysisPage, weft_analysis_page, GTK_TYPE_BOX)

#define PRIVATE(self)                                                                              \
  ((WeftAnalysisPagePrivate *) weft_analysis_page_get_instance_private (WEFT_ANALYSIS_PAGE (self)))

static WeftRange
get_range (const WeftAnalysisPagePrivate *priv)
{
  return priv->follows_selection ? priv->selected : WEFT_RANGE_ALL;
}

static guint
count_lanes (const WeftAnalysisPagePrivate *priv)
{
  return priv->lanes != NULL && get_range (priv).end != WEFT_TIME_MAX ? priv->lanes->len : 0;
}

/* NULL if the table covers them all. */
static char *
describe_lanes (const WeftAnalysisPagePrivate *priv)
{
  guint count = count_lanes (priv);
  const WeftLaneKey *lane = count > 0 ? (const WeftLaneKey *) priv->lanes->data : NULL;

  if (lane == NULL)
    return NULL;
  if (count == 1)
    return g_strdup_printf (lane->kind == WEFT_LANE_THREAD ? _ ("thread %.0f only")
                                                           : _ ("CPU %.0f only"),
                            (double) lane->id);
  return g_strdup_printf (lane->kind == WEFT_LANE_THREAD
                              ? ngettext ("%u thread only", "%u threads only", count)
                              : ngettext ("%u CPU only", "%u CPUs only", count),
                          count);
}

static const WeftKind *
get_chosen_kind (const WeftAnalysisPagePrivate *priv)
{
  return &g_array_index (priv->offered, WeftKind, gtk_drop_down_get_selected (priv->kinds));
}

static char *
describe_range (const WeftAnalysisPagePrivate *priv, WeftRange range)
{
  g_autofree char *length = weft_session_format_duration (priv->session, range.end - range.begin);
  g_autofree char *start =
      range.end != WEFT_TIME_MAX ? weft_session_format_time (priv->session, range.begin) : NULL;

  /* Translators: a duration and a time. */
  return start != NULL ? g_strdup_printf (_ ("%s from %s"), length, start)
                       : g_strdup (_ ("the whole trace"));
}

static void on_scope_toggled (WeftAnalysisPage *self);

static void
show_scope (WeftAnalysisPage *self)
{
  WeftAnalysisPagePrivate *priv = PRIVATE (self);
  const WeftBaseline *baseline = weft_analyses_get_baseline (weft_analyses_get (priv->session));
  g_autofree char *range = describe_range (priv, get_range (priv));
  g_autofree char *text = baseline->index != NULL
                              ? g_strdup_printf (_ ("Compared with %s"), baseline->title)
                              : g_strdup (get_range (priv).end != WEFT_TIME_MAX ? range : "");
  g_autofree char *place = describe_lanes (priv);
  g_autofree char *both = g_strjoin (" · ", text, place, NULL);
  g_autofree char *line = weft_text_line (both, -1);

  g_signal_handlers_block_by_func (priv->selection_button, on_scope_toggled, self);
  gtk_toggle_button_set_active (
      get_range (priv).end != WEFT_TIME_MAX ? priv->selection_button : priv->whole_button, TRUE);
  g_signal_handlers_unblock_by_func (priv->selection_button, on_scope_toggled, self);
  gtk_label_set_text (priv->scope, line);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "page.stop-comparing", baseline->index != NULL);
}

static void
show_state (WeftAnalysisPage *self, const char *name)
{
  gtk_stack_set_visible_child_name (PRIVATE (self)->stack, name);
  gtk_widget_set_visible (GTK_WIDGET (PRIVATE (self)->notes), FALSE);
  gtk_widget_action_set_enabled (GTK_WIDGET (self), "page.export", g_str_equal (name, "content"));
}

static void
show_notice (WeftAnalysisPage *self, const char *title, const char *text, gboolean can_retry)
{
  WeftAnalysisPagePrivate *priv = PRIVATE (self);

  gtk_label_set_text (priv->notice_title, title);
  gtk_label_set_text (priv->notice_text, text);
  gtk_widget_set_visible (GTK_WIDGET (priv->notice_text), text[0] != '\0');
  gtk_widget_set_visible (priv->retry_button, can_retry);
  show_state (self, "notice");
}

static void
show_progress (WeftAnalysisPage *self, const char *activity, double fraction, gboolean can_cancel)
{
  WeftAnalysisPagePrivate *priv = PRIVATE (self);

  gtk_label_set_text (priv->activity, activity);
  gtk_progress_bar_set_fraction (priv->progress, fraction);
  gtk_widget_set_visible (priv->cancel_button, can_cancel);
  show_state (self, "busy");
}

static gboolean
on_tick (gpointer self)
{
  show_progress (self, _ ("Measuring…"), weft_progress_get (&PRIVATE (self)->inquiry->progress),
                 TRUE);
  return G_SOURCE_CONTINUE;
}

static gboolean
weft_analysis_page_grab_focus (GtkWidget *widget)
{
  WeftAnalysisPagePrivate *priv = PRIVATE (widget);

  gtk_widget_grab_focus (GTK_WIDGET (priv->kinds));
  priv->wants_focus = priv->is_stale || weft_job_is_busy (priv->job);
  if (!priv->wants_focus && gtk_widget_get_mapped (GTK_WIDGET (priv->content)))
    gtk_widget_child_focus (GTK_WIDGET (priv->content), GTK_DIR_TAB_FORWARD);
  return TRUE;
}

static void
on_answered (gpointer self, gpointer data, gpointer result, const GError *error)
{
  WeftAnalysisPagePrivate *priv = PRIVATE (self);
  WeftInquiry *inquiry = data;
  g_autofree char *notes =
      result != NULL ? g_strjoinv ("\n", (char **) inquiry->report->notes->pdata) : NULL;

  g_clear_handle_id (&priv->tick, g_source_remove);
  if (result == NULL)
    show_notice (self, _ ("Cannot Measure"), error->message, TRUE);
  else if (inquiry->report->rows->len == 0)
    show_notice (self,
                 inquiry->question->scope.range.end != WEFT_TIME_MAX
                     ? _ ("Nothing in the Selection")
                     : _ ("Nothing to Measure"),
                 notes, FALSE);
  else
    {
      WEFT_ANALYSIS_PAGE_GET_CLASS (self)->show (self, inquiry);
      show_state (self, "content");
      g_object_set (priv->notes, "label", notes, "visible", *notes != '\0', NULL);
      if (priv->wants_focus && gtk_widget_get_focus_child (GTK_WIDGET (priv->kinds)) != NULL)
        gtk_widget_child_focus (GTK_WIDGET (priv->content), GTK_DIR_TAB_FORWARD);
    }
  priv->wants_focus = FALSE;
}

static WeftInquiry *
new_inquiry (WeftAnalysisPage *self)
{
  WeftAnalysisPagePrivate *priv = PRIVATE (self);
  const WeftBaseline *baseline = weft_analyses_get_baseline (weft_analyses_get (priv->session));
  WeftFilter *filter =
      weft_row_list_get_filter (weft_matches_get_rows (weft_session_get_filter (priv->session)));
  WeftQuestion *question =
      weft_question_new (weft_session_get_index (priv->session),
                         WEFT_ANALYSIS_PAGE_GET_CLASS (self)->topic, get_chosen_kind (priv)->name);

  question->scope.range = get_range (priv);
  if (count_lanes (priv) > 0)
    question->scope.lanes = g_array_copy (priv->lanes);
  question->scope.filter = filter != NULL ? weft_filter_ref (filter) : NULL;
  question->n_worst = N_WORST;
  question->baseline = baseline->index != NULL ? weft_index_ref (baseline->index) : NULL;
  question->baseline_range = baseline->range;
  return weft_inquiry_new (question);
}

static void
refresh (WeftAnalysisPage *self)
{
  WeftAnalysisPagePrivate *priv = PRIVATE (self);

  priv->is_stale = TRUE;
  if (priv->session == NULL || !gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;

  show_scope (self);
  if (!weft_session_get_catalog (priv->session)->complete)
    {
      if (priv->inquiry == NULL)
        show_progress (self, _ ("Waiting for the trace to be indexed…"),
                       weft_index_get_progress (weft_session_get_index (priv->session)), FALSE);
      return;
    }
  priv->is_stale = FALSE;
  g_clear_pointer (&priv->inquiry, weft_inquiry_unref);
  priv->inquiry = new_inquiry (self);
  weft_job_start (priv->job, weft_inquiry_ref (priv->inquiry));
  if (priv->tick == 0)
    priv->tick = g_timeout_add (TICK_MS, on_tick, self);
}

static void
refresh_if_stale (WeftAnalysisPage *self)
{
  if (PRIVATE (self)->is_stale)
    refresh (self);
}

/* A table of a growing trace keeps still while it is being read, until the trace ends. */
static void
on_grown (WeftAnalysisPage *self)
{
  PRIVATE (self)->is_stale |=
      weft_session_get_trace (PRIVATE (self)->session)->horizon > WEFT_TIME_MAX
      || !gtk_widget_get_mapped (GTK_WIDGET (self))
      || !g_str_equal (gtk_stack_get_visible_child_name (PRIVATE (self)->stack), "content");
}

static void
on_selection_changed (WeftAnalysisPage *self)
{
  WeftAnalysisPagePrivate *priv = PRIVATE (self);
  const GArray *lanes = weft_selection_get_lanes (weft_session_get_selection (priv->session));
  gboolean is_other_lane =
      priv->lanes == NULL || priv->lanes->len != lanes->len
      || (lanes->len > 0 && !weft_lane_key_equal (lanes->data, priv->lanes->data));
  WeftRange range, before = get_range (priv);

  if (priv->is_navigating)
    return;
  g_clear_pointer (&priv->lanes, g_array_unref);
  priv->lanes = g_array_copy ((GArray *) lanes);
  priv->selected = weft_selection_get_range (weft_session_get_selection (priv->session), &range)
                           && range.begin < range.end
                       ? range
                       : WEFT_RANGE_ALL;
  if (before.begin != get_range (priv).begin || before.end != get_range (priv).end
      || (is_other_lane && before.end != WEFT_TIME_MAX))
    refresh (self);
}

static void
on_filter_changed (WeftAnalysisPage *self)
{
  WeftAnalysisPagePrivate *priv = PRIVATE (self);
  WeftRowList *rows = weft_matches_get_rows (weft_session_get_filter (priv->session));

  if (priv->inquiry != NULL
      && priv->inquiry->question->scope.filter != weft_row_list_get_filter (rows))
    refresh (self);
}

static void
on_scope_toggled (WeftAnalysisPage *self)
{
  WeftAnalysisPagePrivate *priv = PRIVATE (self);

  priv->follows_selection = gtk_toggle_button_get_active (priv->selection_button);
  on_selection_changed (self);
  if (priv->follows_selection && priv->selected.end == WEFT_TIME_MAX)
    weft_session_say (priv->session, "%s", _ ("Drag across the timeline to select a range"));
  refresh (self);
}

static void
cancel (WeftAnalysisPage *self)
{
  weft_job_cancel (PRIVATE (self)->job);
  g_clear_handle_id (&PRIVATE (self)->tick, g_source_remove);
  show_notice (self, _ ("Cancelled"), "", TRUE);
}

static void
export_report (GtkWidget *self, const char *action, GVariant *target)
{
  WeftAnalysisPagePrivate *priv = PRIVATE (self);

  if (!weft_job_is_busy (priv->job) && priv->inquiry != NULL && priv->inquiry->report != NULL)
    weft_report_export (self, priv->session, priv->inquiry->report,
                        WEFT_ANALYSIS_PAGE_GET_CLASS (self)->name);
}

static void
compare_with_selection (GtkWidget *self, const char *action, GVariant *target)
{
  WeftAnalysisPagePrivate *priv = PRIVATE (self);
  g_autofree char *title = NULL;

  on_selection_changed (WEFT_ANALYSIS_PAGE (self));
  if (priv->selected.end == WEFT_TIME_MAX)
    {
      weft_session_say (priv->session, "%s", _ ("First select the range to compare with"));
      return;
    }
  title = describe_range (priv, priv->selected);
  weft_analyses_set_baseline (
      weft_analyses_get (priv->session),
      &(WeftBaseline){ weft_session_get_index (priv->session), priv->selected, title });
  weft_session_say (priv->session, "%s", _ ("Now select another range to see what changed"));
}

/* A range is set against another range, on whichever page it was chosen. */
static void
on_baseline_changed (WeftAnalysisPage *self, WeftAnalyses *analyses)
{
  WeftAnalysisPagePrivate *priv = PRIVATE (self);

  priv->follows_selection |=
      weft_analyses_get_baseline (analyses)->index == weft_session_get_index (priv->session);
  refresh (self);
}

static void
on_trace_chosen (gpointer self, const char *path)
{
  weft_analyses_open_baseline (weft_analyses_get (PRIVATE (self)->session), path);
}

static void
compare_with_trace (GtkWidget *self, const char *action, GVariant *is_folder)
{
  weft_choose_open_path (self, _ ("Compare With Another Trace"), g_variant_get_boolean (is_folder),
                         on_trace_chosen);
}

static void
stop_comparing (GtkWidget *self, const char *action, GVariant *target)
{
  weft_analyses_set_baseline (weft_analyses_get (PRIVATE (self)->session), NULL);
}

void
weft_analysis_page_set_up (WeftAnalysisPage *self,
                           WeftSession *session,
                           GtkWidget *content,
                           gboolean follows_selection)
{
  WeftAnalysisPagePrivate *priv = PRIVATE (self);

  priv->follows_selection = follows_selection;
  priv->session = g_object_ref (session);
  adw_bin_set_child (priv->content, content);
  weft_watch (session, "catalog-changed", refresh_if_stale, self);
  weft_watch (weft_session_get_filter (session), "changed", on_filter_changed, self);
  weft_watch (session, "symbols-changed", refresh, self);
  weft_watch (session, "growth-indexed", on_grown, self);
  weft_watch (weft_session_get_selection (session), "changed", on_selection_changed, self);
  weft_watch (weft_analyses_get (session), "baseline-changed", on_baseline_changed, self);
}

void
weft_analysis_page_set_kinds (WeftAnalysisPage *self, GArray *kinds, guint chosen)
{
  WeftAnalysisPagePrivate *priv = PRIVATE (self);
  g_autoptr (GtkStringList) list = gtk_string_list_new (NULL);

  g_clear_pointer (&priv->offered, g_array_unref);
  priv->offered = kinds;
  for (guint i = 0; i < kinds->len; i++)
    gtk_string_list_take (list, weft_text_line (g_array_index (kinds, WeftKind, i).title, -1));

  /* The button within takes the focus, and GTK 4.8 does not pass the name on to it. */
  gtk_accessible_update_property (
      GTK_ACCESSIBLE (gtk_widget_get_first_child (GTK_WIDGET (priv->kinds))),
      GTK_ACCESSIBLE_PROPERTY_LABEL, _ ("Table"), -1);
  g_signal_handlers_block_by_func (priv->kinds, refresh, self);
  g_object_set (priv->kinds, "model", list, "selected", chosen, NULL);
  g_signal_handlers_unblock_by_func (priv->kinds, refresh, self);
  refresh (self);
}

guint
weft_analysis_page_get_kind (WeftAnalysisPage *self)
{
  return gtk_drop_down_get_selected (PRIVATE (self)->kinds);
}

WeftSession *
weft_analysis_page_get_session (WeftAnalysisPage *self)
{
  return PRIVATE (self)->session;
}

void
weft_analysis_page_add_control (WeftAnalysisPage *self, GtkWidget *control)
{
  gtk_box_prepend (PRIVATE (self)->controls, control);
}

void
weft_analysis_page_go_to (WeftAnalysisPage *self, const WeftReportRow *row)
{
  WeftAnalysisPagePrivate *priv = PRIVATE (self);

  priv->is_navigating = TRUE;
  if (row->range.begin != WEFT_TIME_NONE)
    weft_choose_range (priv->session, row->range, row->has_lane ? &row->lane : NULL);
  else if (row->has_lane)
    weft_session_reveal_lane (priv->session, &row->lane);
  priv->is_navigating = FALSE;
}

static void
weft_analysis_page_dispose (GObject *object)
{
  WeftAnalysisPagePrivate *priv = PRIVATE (object);

  g_clear_handle_id (&priv->tick, g_source_remove);
  g_clear_pointer (&priv->job, weft_job_free);
  g_clear_pointer (&priv->inquiry, weft_inquiry_unref);
  g_clear_pointer (&priv->offered, g_array_unref);
  g_clear_pointer (&priv->lanes, g_array_unref);
  g_clear_object (&priv->session);
  G_OBJECT_CLASS (weft_analysis_page_parent_class)->dispose (object);
}

#define BIND(name)                                                                                 \
  gtk_widget_class_bind_template_child_private (widget_class, WeftAnalysisPage, name)

static void
weft_analysis_page_class_init (WeftAnalysisPageClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = weft_analysis_page_dispose;
  widget_class->grab_focus = weft_analysis_page_grab_focus;
  gtk_widget_class_set_css_name (widget_class, "analysispage");
  gtk_widget_class_set_template_from_resource (widget_class,
                                               "/org/weft/Weft/weft-analysis-page.ui");
  BIND (kinds);
  BIND (whole_button);
  BIND (selection_button);
  BIND (scope);
  BIND (controls);
  BIND (stack);
  BIND (content);
  BIND (activity);
  BIND (progress);
  BIND (cancel_button);
  BIND (notice_title);
  BIND (notice_text);
  BIND (notes);
  BIND (retry_button);
  gtk_widget_class_bind_template_callback (widget_class, refresh);
  gtk_widget_class_bind_template_callback (widget_class, refresh_if_stale);
  gtk_widget_class_bind_template_callback (widget_class, on_scope_toggled);
  gtk_widget_class_bind_template_callback (widget_class, cancel);
  gtk_widget_class_install_action (widget_class, "page.export", NULL, export_report);
  gtk_widget_class_install_action (widget_class, "page.compare-with-selection", NULL,
                                   compare_with_selection);
  gtk_widget_class_install_action (widget_class, "page.compare-with-trace", "b",
                                   compare_with_trace);
  gtk_widget_class_install_action (widget_class, "page.stop-comparing", NULL, stop_comparing);
}

static void
weft_analysis_page_init (WeftAnalysisPage *self)
{
  static const WeftJobFuncs funcs = { weft_inquiry_answer, on_answered,
                                      (GDestroyNotify) weft_inquiry_unref };
  WeftAnalysisPagePrivate *priv = PRIVATE (self);

  priv->selected = WEFT_RANGE_ALL;
  priv->job = weft_job_new (&funcs, self);
  gtk_widget_init_template (GTK_WIDGET (self));
}
