#include "ui/analysis/weft-latency-page.h"

#include <glib/gi18n.h>

#include "core/analysis/latency/weft-latency.h"
#include "core/base/weft-text.h"
#include "core/state/weft-tracers.h"
#include "ui/analysis/weft-analyses.h"
#include "ui/analysis/weft-histogram.h"
#include "ui/analysis/weft-report-export.h"
#include "ui/analysis/weft-report-view.h"
#include "ui/analysis/weft-scatter-lane.h"
#include "ui/session/weft-job.h"
#include "ui/widgets/weft-view-actions.h"

struct _WeftLatencyPage
{
  WeftAnalysisPage parent_instance;
  WeftInquiry *all;
  WeftInquiry *chosen;  /* `all`, or one of its rows: what the histogram is of */
  gboolean is_choosing; /* another is on its way, and has the heading already */
  char *chosen_name;
  WeftJob *job;
  guint n_kinds;

  WeftReportView *groups;
  GtkWidget *instances;
  WeftReportView *worst;
  WeftHistogram *histogram;
  GtkLabel *heading;
  GtkWidget *spinner;
  GtkWidget *back_button;
  GtkEditable *threshold;
};

G_DEFINE_FINAL_TYPE (WeftLatencyPage, weft_latency_page, WEFT_TYPE_ANALYSIS_PAGE)

/* `durations` may be NULL. */
static void
set_heading (WeftLatencyPage *self, const char *durations)
{
  g_autofree char *name = self->chosen_name != NULL
                              ? g_strdup_printf (_ ("Slowest of %s"), self->chosen_name)
                              : g_strdup (_ ("Slowest of All"));
  g_autofree char *text = g_strjoin (" · ", name, durations, NULL);

  gtk_label_set_text (self->heading, text);
  gtk_widget_set_visible (self->back_button, self->chosen_name != NULL || durations != NULL);
}

static void
set_busy (WeftLatencyPage *self, gboolean busy)
{
  g_object_set (self->spinner, "visible", busy, "spinning", busy, NULL);
  self->is_choosing &= busy;
}

static void
set_chosen (WeftLatencyPage *self, WeftInquiry *inquiry)
{
  weft_inquiry_ref (inquiry);
  g_clear_pointer (&self->chosen, weft_inquiry_unref);
  self->chosen = inquiry;
  weft_histogram_set_counts (self->histogram, inquiry->report->histogram);
  weft_report_view_set_report (self->worst, inquiry->report->worst);
}

static void
show_all (WeftLatencyPage *self)
{
  weft_job_cancel (self->job);
  set_busy (self, FALSE);
  g_clear_pointer (&self->chosen_name, g_free);
  weft_report_view_unselect (self->groups);
  set_heading (self, NULL);
  set_chosen (self, self->all);
}

static void
weft_latency_page_show (WeftAnalysisPage *page, WeftInquiry *inquiry)
{
  WeftLatencyPage *self = WEFT_LATENCY_PAGE (page);

  /* A comparison has twice the columns, and the instances would be of one side only. */
  gtk_widget_set_visible (self->instances, inquiry->question->baseline == NULL);
  weft_report_view_set_report (self->groups, inquiry->report);
  g_clear_pointer (&self->all, weft_inquiry_unref);
  self->all = weft_inquiry_ref (inquiry);
  show_all (self);
}

static void
on_narrowed (gpointer owner, gpointer data, gpointer result, const GError *error)
{
  WeftLatencyPage *self = owner;
  WeftInquiry *inquiry = data;

  set_busy (self, FALSE);
  if (result == NULL)
    weft_session_say (weft_analysis_page_get_session (owner), "%s", error->message);
  else if (inquiry->question->below_ns == 0)
    set_chosen (self, inquiry);
  else if (inquiry->report->worst->rows->len > 0)
    {
      weft_report_view_set_report (self->worst, inquiry->report->worst);
      weft_analysis_page_go_to (owner, weft_report_row (inquiry->report->worst, 0));
    }
}

static void
on_group_chosen (WeftLatencyPage *self, const WeftReportRow *row)
{
  WeftInquiry *inquiry = weft_inquiry_new (weft_question_copy (self->all->question));
  WeftQuestion *question = inquiry->question;

  question->name = g_strdup (row->cells[WEFT_LATENCY_NAME_COLUMN].text);
  if (row->cells[WEFT_LATENCY_TID_COLUMN].number != WEFT_NO_NUMBER)
    {
      g_clear_pointer (&question->scope.lanes, g_array_unref);
      weft_question_add_lane (question, row->lane);
    }
  else if (self->all->question->baseline == NULL)
    question->scope.machine = row->lane.machine;
  g_free (self->chosen_name);
  self->chosen_name = weft_text_line (question->name, -1);
  self->is_choosing = TRUE;
  set_heading (self, NULL);
  set_busy (self, TRUE);
  weft_job_start (self->job, inquiry);
  weft_analysis_page_go_to (WEFT_ANALYSIS_PAGE (self), row);
}

static void
on_bar_chosen (WeftLatencyPage *self, guint bar)
{
  g_autofree char *durations = weft_histogram_describe_bar (bar);
  WeftInquiry *inquiry;

  if (self->is_choosing)
    return;
  inquiry = weft_inquiry_new (weft_question_copy (self->chosen->question));
  inquiry->question->min_ns = weft_histogram_bar_begin (bar);
  inquiry->question->below_ns = weft_histogram_bar_begin (bar + 1);
  set_heading (self, durations);
  set_busy (self, TRUE);
  weft_job_start (self->job, inquiry);
}

/* The threshold starts out as the highest p99. */
static void
on_plot_shown (WeftLatencyPage *self)
{
  const WeftReport *report = self->chosen->report;
  gint64 ns = 1;
  g_autofree char *text = NULL;

  for (guint i = 0; i < report->n_columns; i++)
    for (guint j = 0; g_str_equal (report->columns[i].key, "p99_ns") && j < report->rows->len; j++)
      ns = MAX (ns, weft_report_row (report, j)->cells[i].number);
  gtk_editable_set_text (self->threshold, text = weft_duration_format (ns));
  gtk_widget_grab_focus (GTK_WIDGET (self->threshold));
}

static void
plot (WeftLatencyPage *self)
{
  WeftSession *session = weft_analysis_page_get_session (WEFT_ANALYSIS_PAGE (self));
  g_autoptr (GError) error = NULL;
  gint64 ns;

  if (!weft_duration_parse (gtk_editable_get_text (self->threshold), &ns, &error))
    {
      weft_session_say (session, "%s", error->message);
      return;
    }
  gtk_popover_popdown (
      GTK_POPOVER (gtk_widget_get_ancestor (GTK_WIDGET (self->threshold), GTK_TYPE_POPOVER)));
  weft_scatter_lane_add (session, self->chosen, ns);
}

static void
export_worst (WeftLatencyPage *self)
{
  weft_report_export (GTK_WIDGET (self), weft_analysis_page_get_session (WEFT_ANALYSIS_PAGE (self)),
                      weft_report_view_get_report (self->worst), "slowest");
}

static gboolean
has_scheduler (WeftIndex *index)
{
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);

  for (guint i = 0; i < trace->sources->len; i++)
    if (weft_tracer_detect (weft_trace_source (trace, i)->schema) != NULL)
      return TRUE;
  return FALSE;
}

static gboolean
has_thread_states (const WeftCatalog *catalog)
{
  for (guint i = 0; i < catalog->threads->len; i++)
    if (weft_catalog_thread (catalog, i)->has_states)
      return TRUE;
  return FALSE;
}

static void
update_visibility (WeftLatencyPage *self)
{
  WeftSession *session = weft_analysis_page_get_session (WEFT_ANALYSIS_PAGE (self));

  gtk_widget_set_visible (GTK_WIDGET (self),
                          self->n_kinds > WEFT_LATENCY_SPAN || weft_session_has_cpu_states (session)
                              || has_thread_states (weft_session_get_catalog (session)));
}

/* A program's own spans are what it was traced for, so that they come up first, as do new ones. */
static void
list_kinds (WeftLatencyPage *self)
{
  WeftAnalysisPage *page = WEFT_ANALYSIS_PAGE (self);
  WeftIndex *index = weft_session_get_index (weft_analysis_page_get_session (page));
  GArray *kinds = weft_latency_list_kinds (index);
  guint chosen = self->n_kinds > 0 ? weft_analysis_page_get_kind (page) : WEFT_LATENCY_WAKEUP;

  if (self->n_kinds <= WEFT_LATENCY_SPAN && kinds->len > WEFT_LATENCY_SPAN
      && !has_scheduler (index))
    chosen = WEFT_LATENCY_SPAN;
  for (guint i = MAX (self->n_kinds, WEFT_LATENCY_SPAN); i < kinds->len; i++)
    if (weft_spans_come_first (weft_spans_find (index, g_array_index (kinds, WeftKind, i).name)))
      chosen = i;
  self->n_kinds = kinds->len;
  weft_analysis_page_set_kinds (page, kinds, chosen);
  update_visibility (self);
}

static void
weft_latency_page_dispose (GObject *object)
{
  WeftLatencyPage *self = WEFT_LATENCY_PAGE (object);

  g_clear_pointer (&self->job, weft_job_free);
  g_clear_pointer (&self->all, weft_inquiry_unref);
  g_clear_pointer (&self->chosen, weft_inquiry_unref);
  g_clear_pointer (&self->chosen_name, g_free);
  G_OBJECT_CLASS (weft_latency_page_parent_class)->dispose (object);
}

static void
weft_latency_page_class_init (WeftLatencyPageClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = weft_latency_page_dispose;
  WEFT_ANALYSIS_PAGE_CLASS (klass)->name = "latency";
  WEFT_ANALYSIS_PAGE_CLASS (klass)->topic = weft_topic_latency;
  WEFT_ANALYSIS_PAGE_CLASS (klass)->show = weft_latency_page_show;
}

static void
weft_latency_page_init (WeftLatencyPage *self)
{
  static const WeftJobFuncs funcs = { weft_inquiry_answer, on_narrowed,
                                      (GDestroyNotify) weft_inquiry_unref };

  self->job = weft_job_new (&funcs, self);
}

GtkWidget *
weft_latency_page_new (WeftSession *session)
{
  g_autoptr (GtkBuilder) builder =
      gtk_builder_new_from_resource ("/org/weft/Weft/weft-latency-page.ui");
  WeftLatencyPage *self = g_object_new (WEFT_TYPE_LATENCY_PAGE, NULL);
  GtkPaned *paned = GTK_PANED (gtk_builder_get_object (builder, "paned"));
  GtkBox *details = GTK_BOX (gtk_builder_get_object (builder, "details"));

  g_return_val_if_fail (WEFT_IS_SESSION (session), NULL);

  self->instances = gtk_paned_get_end_child (paned);
  self->heading = GTK_LABEL (gtk_builder_get_object (builder, "heading"));
  self->spinner = GTK_WIDGET (gtk_builder_get_object (builder, "spinner"));
  self->back_button = GTK_WIDGET (gtk_builder_get_object (builder, "back_button"));
  self->threshold = GTK_EDITABLE (gtk_builder_get_object (builder, "threshold"));
  self->groups = weft_report_view_new (session, _ ("Latency for each thread or name"));
  self->worst = weft_report_view_new (session, _ ("Slowest instances"));
  self->histogram = weft_histogram_new ();
  /* The two sides share the width as their least widths do. */
  gtk_widget_set_size_request (GTK_WIDGET (self->groups), 360, -1);
  gtk_paned_set_start_child (paned, GTK_WIDGET (self->groups));
  gtk_box_append (details, GTK_WIDGET (self->histogram));
  gtk_box_append (details, GTK_WIDGET (self->worst));

  weft_watch (self->groups, "row-chosen", on_group_chosen, self);
  weft_watch (self->worst, "row-chosen", weft_analysis_page_go_to, self);
  weft_watch (self->histogram, "bar-chosen", on_bar_chosen, self);
  weft_watch (gtk_builder_get_object (builder, "plot_popover"), "map", on_plot_shown, self);
  weft_watch (gtk_builder_get_object (builder, "plot_button"), "clicked", plot, self);
  weft_watch (self->threshold, "activate", plot, self);
  weft_watch (self->back_button, "clicked", show_all, self);
  weft_watch (gtk_builder_get_object (builder, "export_button"), "clicked", export_worst, self);
  weft_watch (weft_analyses_get (session), "spans-changed", list_kinds, self);
  weft_analysis_page_set_up (WEFT_ANALYSIS_PAGE (self), session, GTK_WIDGET (paned), FALSE);
  weft_analysis_page_add_control (WEFT_ANALYSIS_PAGE (self),
                                  GTK_WIDGET (gtk_builder_get_object (builder, "spans_button")));
  weft_watch (session, "catalog-changed", update_visibility, self);
  list_kinds (self);
  return GTK_WIDGET (self);
}
