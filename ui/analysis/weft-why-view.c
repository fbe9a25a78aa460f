#include "ui/analysis/weft-why-view.h"

#include <glib/gi18n.h>

#include "core/analysis/causes/weft-cause-reports.h"
#include "ui/analysis/weft-inquiry.h"
#include "ui/analysis/weft-report-export.h"
#include "ui/session/weft-describe.h"
#include "ui/session/weft-job.h"
#include "ui/widgets/weft-fact-row.h"
#include "ui/widgets/weft-view-actions.h"

#define MAX_STEPS 20000
#define MAX_ROWS 12

struct _WeftWhyView
{
  GtkBox parent_instance;
  WeftSession *session;
  WeftJob *job;
  WeftReport *steps;
  gboolean awaits_index;

  GtkLabel *sentence;
  GtkListBox *list;
  GtkLabel *more;
};

G_DEFINE_FINAL_TYPE (WeftWhyView, weft_why_view, GTK_TYPE_BOX)

static GtkWidget *
new_label (const char *text, const char *style)
{
  return g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "wrap", TRUE, "wrap-mode",
                       PANGO_WRAP_WORD_CHAR, "css-classes", (const char *[]){ style, NULL }, NULL);
}

static void
add_row (WeftWhyView *self, const WeftReportRow *step)
{
  g_autofree char *thread =
      weft_describe_thread (step->cells[WEFT_WHY_NAME_COLUMN].text, step->lane.id, step->hex_id);
  g_autofree char *length =
      weft_session_format_duration (self->session, step->range.end - step->range.begin);
  GtkWidget *grid = gtk_grid_new (), *name = new_label (thread, "caption-heading"),
            *duration = new_label (length, "numeric"), *row = gtk_list_box_row_new ();

  gtk_widget_set_hexpand (name, TRUE);
  gtk_label_set_wrap (GTK_LABEL (duration), FALSE);
  gtk_grid_set_column_spacing (GTK_GRID (grid), 6);
  gtk_grid_attach (GTK_GRID (grid), name, 0, 0, 1, 1);
  gtk_grid_attach (GTK_GRID (grid), duration, 1, 0, 1, 1);
  gtk_grid_attach (GTK_GRID (grid), new_label (step->text, "dim-label"), 0, 1, 2, 1);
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
  g_autofree char *more = g_strdup_printf (_ ("Steps left out: %s"), count);

  g_ptr_array_extend (shown, self->steps->rows, NULL, NULL);
  g_ptr_array_sort (shown, compare_lengths);
  g_ptr_array_set_size (shown, MIN ((int) shown->len, MAX_ROWS));
  g_ptr_array_sort (shown, compare_places);
  for (guint i = 0; i < shown->len; i++)
    add_row (self, g_ptr_array_index (shown, i));
  gtk_label_set_text (self->more, more);
  gtk_widget_set_visible (GTK_WIDGET (self->more), n_hidden > 0);
}

/* `steps` may be NULL. */
static void
show (WeftWhyView *self, WeftReport *steps)
{
  guint n_steps = steps != NULL && !steps->is_inconclusive ? steps->rows->len : 0;
  g_autofree WeftHighlight *path = g_new (WeftHighlight, n_steps);

  weft_list_box_clear (self->list);
  g_clear_pointer (&self->steps, weft_report_unref);
  gtk_widget_set_visible (GTK_WIDGET (self), n_steps > 0);
  for (guint i = 0; i < n_steps; i++)
    path[i] =
        (WeftHighlight){ weft_report_row (steps, i)->lane, weft_report_row (steps, i)->range };
  weft_session_set_highlight (self->session, path, n_steps);
  if (n_steps == 0)
    return;

  self->steps = weft_report_ref (steps);
  gtk_label_set_text (self->sentence, steps->sentence);
  list_steps (self);
}

static void
on_explained (gpointer self, gpointer inquiry, gpointer steps, const GError *error)
{
  show (self, steps);
}

static void
update (WeftWhyView *self)
{
  WeftSelection *selection = weft_session_get_selection (self->session);
  const WeftLaneKey *lane = weft_selection_get_lane (selection);
  WeftQuestion *question;
  WeftRange range;

  weft_job_cancel (self->job);
  if (self->steps != NULL)
    show (self, NULL);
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
  g_clear_object (&self->session);
  G_OBJECT_CLASS (weft_why_view_parent_class)->dispose (object);
}

static void
weft_why_view_class_init (WeftWhyViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = weft_why_view_dispose;
  gtk_widget_class_set_template_from_resource (widget_class, "/org/weft/Weft/weft-why-view.ui");
  gtk_widget_class_bind_template_child (widget_class, WeftWhyView, sentence);
  gtk_widget_class_bind_template_child (widget_class, WeftWhyView, list);
  gtk_widget_class_bind_template_child (widget_class, WeftWhyView, more);
  gtk_widget_class_bind_template_callback (widget_class, on_row_activated);
  gtk_widget_class_bind_template_callback (widget_class, export_steps);
}

static void
weft_why_view_init (WeftWhyView *self)
{
  static const WeftJobFuncs funcs = { weft_inquiry_answer, on_explained,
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
  weft_watch (weft_session_get_selection (session), "changed", update, self);
  weft_watch (session, "catalog-changed", on_catalog_changed, self);
  return GTK_WIDGET (self);
}
