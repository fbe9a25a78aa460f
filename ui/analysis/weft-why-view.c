#include "ui/analysis/weft-why-view.h"

#include <glib/gi18n.h>

#include "core/analysis/causes/weft-cause-reports.h"
#include "ui/analysis/weft-budget-view.h"
#include "ui/analysis/weft-inquiry.h"
#include "ui/analysis/weft-report-export.h"
#include "ui/session/weft-describe.h"
#include "ui/session/weft-findings-model.h"
#include "ui/session/weft-job.h"
#include "ui/widgets/weft-fact-row.h"
#include "ui/widgets/weft-prose.h"
#include "ui/widgets/weft-view-actions.h"

#define MAX_STEPS 20000
#define MAX_ROWS 12

struct _WeftWhyView
{
  GtkBox parent_instance;
  WeftSession *session;
  WeftJob *job;
  WeftReport *steps;
  WeftReport *budget;
  gboolean awaits_index;

  GtkWidget *header;
  GtkLabel *sentence;
  WeftBudgetView *budget_view;
  GtkLabel *notes;
  GtkWidget *expander;
  GtkListBox *list;
  GtkLabel *more;
};

G_DEFINE_FINAL_TYPE (WeftWhyView, weft_why_view, GTK_TYPE_BOX)

static void
add_row (WeftWhyView *self, const WeftReportRow *step)
{
  g_autofree char *thread =
      weft_describe_thread (step->cells[WEFT_WHY_NAME_COLUMN].text, step->lane.id, step->hex_id);
  g_autofree char *length =
      weft_session_format_duration (self->session, step->range.end - step->range.begin);
  GtkWidget *grid = gtk_grid_new (), *name = weft_prose_new (thread, "caption-heading"),
            *duration = weft_prose_new (length, "numeric"), *row = gtk_list_box_row_new ();

  g_object_set (duration, "wrap", FALSE, "hexpand", FALSE, NULL);
  gtk_grid_set_column_spacing (GTK_GRID (grid), 6);
  gtk_grid_attach (GTK_GRID (grid), name, 0, 0, 1, 1);
  gtk_grid_attach (GTK_GRID (grid), duration, 1, 0, 1, 1);
  gtk_grid_attach (GTK_GRID (grid), weft_prose_new (step->text, "dim-label"), 0, 1, 2, 1);
  gtk_list_box_row_set_child (GTK_LIST_BOX_ROW (row), grid);
  gtk_widget_add_css_class (row, "fact");
  g_object_set_data (G_OBJECT (row), "step", (gpointer) step);
  gtk_list_box_append (self->list, row);
}

static int
compare_lengths (gconstpointer a, gconstpointer b)
{
  const WeftReportRow *x = *(WeftReportRow *const *) a, *y = *(WeftReportRow *const *) b;

  return (x->range.end - x->range.begin < y->range.end - y->range.begin)
         - (x->range.end - x->range.begin > y->range.end - y->range.begin);
}

static int
compare_places (gconstpointer a, gconstpointer b)
{
  const WeftReportRow *x = *(WeftReportRow *const *) a, *y = *(WeftReportRow *const *) b;

  return (x->range.begin > y->range.begin) - (x->range.begin < y->range.begin);
}

/* The longest steps, in time order. */
static void
list_steps (WeftWhyView *self)
{
  const GPtrArray *rows = self->steps->rows;
  guint64 n_hidden = self->steps->n_left_out + rows->len - MIN (rows->len, MAX_ROWS);
  g_autoptr (GPtrArray) shown = g_ptr_array_new ();
  g_autofree char *count = weft_describe_count (n_hidden);
  g_autofree char *more = g_strdup_printf (_ ("Shorter steps: %s"), count);

  g_ptr_array_extend (shown, self->steps->rows, NULL, NULL);
  g_ptr_array_sort (shown, compare_lengths);
  g_ptr_array_set_size (shown, MIN ((int) shown->len, MAX_ROWS));
  g_ptr_array_sort (shown, compare_places);
  for (guint i = 0; i < shown->len; i++)
    add_row (self, g_ptr_array_index (shown, i));
  gtk_label_set_text (self->more, more);
  gtk_widget_set_visible (GTK_WIDGET (self->more), n_hidden > 0);
}

/* A finding tells it best; else the longest wait, unless the time went elsewhere. */
static const char *
choose_sentence (WeftWhyView *self)
{
  const WeftReportRow *finding =
      weft_findings_model_get_selected (weft_findings_model_get (self->session));
  const GPtrArray *steps = self->steps != NULL ? self->steps->rows : NULL;

  if (finding != NULL)
    return finding->text;
  if (self->budget == NULL)
    return NULL;
  if (steps != NULL
      && ((WeftReportRow *) steps->pdata[steps->len - 1])->range.end
                 - ((WeftReportRow *) steps->pdata[0])->range.begin
             >= weft_report_row (self->budget, 0)->cells[WEFT_BUDGET_DURATION_COLUMN].number / 2)
    return self->steps->sentence;
  return self->budget->sentence;
}

static void
show (WeftWhyView *self)
{
  guint n_steps = self->steps != NULL ? self->steps->rows->len : 0;
  g_autofree WeftHighlight *path = g_new (WeftHighlight, n_steps);
  const char *sentence = choose_sentence (self);
  gboolean has_note = self->budget != NULL && self->budget->notes->len > 0;

  for (guint i = 0; i < n_steps; i++)
    path[i] = (WeftHighlight){ weft_report_row (self->steps, i)->lane,
                               weft_report_row (self->steps, i)->range };
  if (n_steps + weft_session_get_highlight (self->session)->len > 0)
    weft_session_set_highlight (self->session, path, n_steps);

  gtk_widget_set_visible (GTK_WIDGET (self), sentence != NULL);
  gtk_widget_set_visible (self->header, self->budget != NULL);
  gtk_widget_set_visible (self->expander, n_steps > 0);
  gtk_widget_set_visible (GTK_WIDGET (self->notes), has_note);
  weft_prose_set_text (self->sentence, sentence != NULL ? sentence : "");
  gtk_label_set_text (self->notes, has_note ? self->budget->notes->pdata[0] : "");
  weft_budget_view_set_report (self->budget_view, self->budget);
  if (n_steps > 0)
    list_steps (self);
}

/* The steps come first. The budget is of the selected range, or of the wait that was clicked. */
static void
on_answered (gpointer owner, gpointer data, gpointer result, const GError *error)
{
  WeftWhyView *self = owner;
  WeftReport *report = result;
  const WeftQuestion *asked = ((WeftInquiry *) data)->question;
  gboolean tells = report != NULL && report->rows->len > 0 && !report->is_inconclusive;
  WeftQuestion *question;

  if (asked->topic == weft_topic_budget)
    {
      self->budget = tells ? weft_report_ref (report) : NULL;
      show (self);
      return;
    }

  self->steps = tells ? weft_report_ref (report) : NULL;
  question = weft_question_copy (asked);
  question->topic = weft_topic_budget;
  if (tells && asked->scope.range.begin == asked->scope.range.end)
    question->scope.range =
        (WeftRange){ weft_report_row (report, 0)->range.begin,
                     weft_report_row (report, report->rows->len - 1)->range.end };
  weft_job_start (self->job, weft_inquiry_new (question));
}

static void
update (WeftWhyView *self)
{
  WeftSelection *selection = weft_session_get_selection (self->session);
  const WeftLaneKey *lane = weft_selection_get_lane (selection);
  WeftQuestion *question;
  WeftRange range;

  weft_job_cancel (self->job);
  weft_list_box_clear (self->list);
  g_clear_pointer (&self->steps, weft_report_unref);
  g_clear_pointer (&self->budget, weft_report_unref);
  show (self);
  self->awaits_index = FALSE;
  if (lane == NULL || lane->kind != WEFT_LANE_THREAD || weft_selection_get_event (selection) != NULL
      || !weft_selection_get_range (selection, &range))
    return;

  self->awaits_index = !weft_session_get_catalog (self->session)->complete;
  question = weft_question_new (weft_session_get_index (self->session), weft_topic_why, NULL);
  question->scope.range = range;
  question->limit = MAX_STEPS;
  weft_question_add_lane (question, *lane);
  weft_job_start (self->job, weft_inquiry_new (question));
}

static void
on_catalog_changed (WeftWhyView *self)
{
  if (self->awaits_index && weft_session_get_catalog (self->session)->complete)
    update (self);
}

static void
on_row_activated (WeftWhyView *self, GObject *row)
{
  const WeftReportRow *step = g_object_get_data (row, "step");

  weft_session_reveal_lane (self->session, &step->lane);
  weft_viewport_frame (weft_session_get_viewport (self->session), step->range);
}

static void
export_budget (WeftWhyView *self)
{
  weft_report_export (GTK_WIDGET (self), self->session, self->budget, "budget");
}

static void
export_steps (WeftWhyView *self)
{
  if (self->steps->n_left_out > 0)
    weft_session_say (self->session,
                      _ ("Only the first %u steps are exported; “weft-cli why” lists all"),
                      self->steps->rows->len);
  weft_report_export (GTK_WIDGET (self), self->session, self->steps, "why");
}

static void
weft_why_view_dispose (GObject *object)
{
  WeftWhyView *self = WEFT_WHY_VIEW (object);

  g_clear_pointer (&self->job, weft_job_free);
  g_clear_pointer (&self->steps, weft_report_unref);
  g_clear_pointer (&self->budget, weft_report_unref);
  g_clear_object (&self->session);
  G_OBJECT_CLASS (weft_why_view_parent_class)->dispose (object);
}

static void
weft_why_view_class_init (WeftWhyViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = weft_why_view_dispose;
  gtk_widget_class_set_template_from_resource (widget_class, "/org/weft/Weft/weft-why-view.ui");
  gtk_widget_class_bind_template_child (widget_class, WeftWhyView, header);
  gtk_widget_class_bind_template_child (widget_class, WeftWhyView, sentence);
  gtk_widget_class_bind_template_child (widget_class, WeftWhyView, notes);
  gtk_widget_class_bind_template_child (widget_class, WeftWhyView, expander);
  gtk_widget_class_bind_template_child (widget_class, WeftWhyView, list);
  gtk_widget_class_bind_template_child (widget_class, WeftWhyView, more);
  gtk_widget_class_bind_template_callback (widget_class, on_row_activated);
  gtk_widget_class_bind_template_callback (widget_class, export_budget);
  gtk_widget_class_bind_template_callback (widget_class, export_steps);
}

static void
weft_why_view_init (WeftWhyView *self)
{
  static const WeftJobFuncs funcs = { weft_inquiry_answer, on_answered,
                                      (GDestroyNotify) weft_inquiry_unref };

  gtk_widget_init_template (GTK_WIDGET (self));
  self->job = weft_job_new (&funcs, self);
}

GtkWidget *
weft_why_view_new (WeftSession *session)
{
  WeftWhyView *self = g_object_new (WEFT_TYPE_WHY_VIEW, NULL);

  g_return_val_if_fail (WEFT_IS_SESSION (session), NULL);

  self->session = g_object_ref (session);
  self->budget_view = weft_budget_view_new (session);
  gtk_box_insert_child_after (GTK_BOX (self), GTK_WIDGET (self->budget_view),
                              GTK_WIDGET (self->sentence));
  weft_watch (weft_session_get_selection (session), "changed", update, self);
  weft_watch (session, "catalog-changed", on_catalog_changed, self);
  return GTK_WIDGET (self);
}
