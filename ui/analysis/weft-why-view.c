#include "ui/analysis/weft-why-view.h"

#include <glib/gi18n.h>

#include "core/analysis/weft-listings.h"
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
  GArray *steps;
  guint64 n_steps;
  gboolean awaits_index;

  GtkLabel *sentence;
  GtkListBox *list;
  GtkLabel *more;
};

G_DEFINE_FINAL_TYPE (WeftWhyView, weft_why_view, GTK_TYPE_BOX)

typedef struct
{
  WeftIndex *index;
  WeftLaneKey thread;
  WeftRange range;
  WeftWhy why;
} Question;

static void
free_question (gpointer data)
{
  weft_index_unref (((Question *) data)->index);
  g_free (data);
}

static void
keep_step (const WeftWhyStep *step, gpointer data)
{
  GArray *steps = data;

  if (steps->len < MAX_STEPS)
    g_array_append_vals (steps, step, 1);
}

static gpointer
explain (gpointer data, GCancellable *cancellable, GError **error)
{
  Question *question = data;
  WeftProgress progress = { cancellable };
  GArray *steps = g_array_new (FALSE, FALSE, sizeof (WeftWhyStep));
  WeftTime time = question->range.begin == question->range.end
                      ? question->range.begin
                      : weft_why_find_longest_wait (question->index, &question->thread,
                                                    question->range, &progress);

  if (time != WEFT_TIME_NONE)
    weft_why_explain (question->index, &question->thread, time, keep_step, steps, &question->why,
                      &progress, NULL);
  return steps;
}

static GtkWidget *
new_label (const char *text, const char *style)
{
  return g_object_new (GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "wrap", TRUE, "wrap-mode",
                       PANGO_WRAP_WORD_CHAR, "css-classes", (const char *[]){ style, NULL }, NULL);
}

static void
add_row (WeftWhyView *self, const WeftWhyStep *step)
{
  g_autofree char *thread = weft_describe_thread (step->name, step->thread.id, step->hex_id);
  g_autofree char *doing = weft_why_step_describe (step);
  g_autofree char *length = weft_session_format_duration (self->session, step->end - step->begin);
  GtkWidget *grid = gtk_grid_new (), *name = new_label (thread, "caption-heading"),
            *duration = new_label (length, "numeric"), *row = gtk_list_box_row_new ();

  gtk_widget_set_hexpand (name, TRUE);
  gtk_label_set_wrap (GTK_LABEL (duration), FALSE);
  gtk_grid_set_column_spacing (GTK_GRID (grid), 6);
  gtk_grid_attach (GTK_GRID (grid), name, 0, 0, 1, 1);
  gtk_grid_attach (GTK_GRID (grid), duration, 1, 0, 1, 1);
  gtk_grid_attach (GTK_GRID (grid), new_label (doing, "dim-label"), 0, 1, 2, 1);
  gtk_list_box_row_set_child (GTK_LIST_BOX_ROW (row), grid);
  gtk_widget_add_css_class (row, "fact");
  g_object_set_data (G_OBJECT (row), "step", (gpointer) step);
  gtk_list_box_append (self->list, row);
}

static int
compare_lengths (gconstpointer a, gconstpointer b)
{
  const WeftWhyStep *x = *(WeftWhyStep *const *) a, *y = *(WeftWhyStep *const *) b;

  return (x->end - x->begin < y->end - y->begin) - (x->end - x->begin > y->end - y->begin);
}

static int
compare_places (gconstpointer a, gconstpointer b)
{
  return (*(char *const *) a > *(char *const *) b) - (*(char *const *) a < *(char *const *) b);
}

/* The longest steps, in time order. */
static void
list_steps (WeftWhyView *self)
{
  g_autoptr (GPtrArray) shown = g_ptr_array_new ();
  g_autofree char *count = weft_describe_count (self->n_steps - MIN (self->steps->len, MAX_ROWS));
  g_autofree char *more = g_strdup_printf (_ ("Steps left out: %s"), count);

  for (guint i = 0; i < self->steps->len; i++)
    g_ptr_array_add (shown, &g_array_index (self->steps, WeftWhyStep, i));
  g_ptr_array_sort (shown, compare_lengths);
  g_ptr_array_set_size (shown, MIN ((int) shown->len, MAX_ROWS));
  g_ptr_array_sort (shown, compare_places);
  for (guint i = 0; i < shown->len; i++)
    add_row (self, g_ptr_array_index (shown, i));
  gtk_label_set_text (self->more, more);
  gtk_widget_set_visible (GTK_WIDGET (self->more), self->n_steps > shown->len);
}

/* `steps` may be NULL. */
static void
show (WeftWhyView *self, const WeftWhy *why, GArray *steps)
{
  gboolean has_answer = steps != NULL && steps->len > 0 && why->wait.state != WEFT_STATE_UNKNOWN;
  g_autofree WeftHighlight *path = has_answer ? g_new (WeftHighlight, steps->len) : NULL;
  g_autofree char *sentence = has_answer ? weft_why_to_sentence (why) : NULL;

  weft_list_box_clear (self->list);
  g_clear_pointer (&self->steps, g_array_unref);
  gtk_widget_set_visible (GTK_WIDGET (self), has_answer);
  for (guint i = 0; has_answer && i < steps->len; i++)
    {
      const WeftWhyStep *step = &g_array_index (steps, WeftWhyStep, i);

      path[i] = (WeftHighlight){ step->thread, { step->begin, step->end } };
    }
  weft_session_set_highlight (self->session, path, has_answer ? steps->len : 0);
  if (!has_answer)
    return;

  self->steps = g_array_ref (steps);
  self->n_steps = why->n_steps;
  gtk_label_set_text (self->sentence, sentence);
  list_steps (self);
}

static void
on_explained (gpointer self, gpointer question, gpointer steps, const GError *error)
{
  show (self, &((Question *) question)->why, steps);
}

static void
update (WeftWhyView *self)
{
  WeftSelection *selection = weft_session_get_selection (self->session);
  const WeftLaneKey *lane = weft_selection_get_lane (selection);
  Question question = { weft_session_get_index (self->session) };

  weft_job_cancel (self->job);
  if (self->steps != NULL)
    show (self, NULL, NULL);
  self->awaits_index = FALSE;
  if (lane == NULL || lane->kind != WEFT_LANE_THREAD || weft_selection_get_event (selection) != NULL
      || !weft_selection_get_range (selection, &question.range))
    return;

  self->awaits_index = !weft_session_get_catalog (self->session)->complete;
  question.thread = *lane;
  weft_index_ref (question.index);
  weft_job_start (self->job, g_memdup2 (&question, sizeof question));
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
  const WeftWhyStep *step = g_object_get_data (row, "step");

  weft_session_reveal_lane (self->session, &step->thread);
  weft_viewport_frame (weft_session_get_viewport (self->session),
                       (WeftRange){ step->begin, step->end });
}

static void
export_steps (WeftWhyView *self)
{
  g_autoptr (WeftReport) listing = weft_listing_new_for_steps ();

  for (guint i = 0; i < self->steps->len; i++)
    weft_listing_add_step (listing, &g_array_index (self->steps, WeftWhyStep, i));
  if (self->n_steps > self->steps->len)
    weft_session_say (self->session,
                      _ ("Only the first %u steps are exported; “weft-cli why” lists all"),
                      self->steps->len);
  weft_report_export (GTK_WIDGET (self), self->session, listing, "why");
}

static void
weft_why_view_dispose (GObject *object)
{
  WeftWhyView *self = WEFT_WHY_VIEW (object);

  g_clear_pointer (&self->job, weft_job_free);
  g_clear_pointer (&self->steps, g_array_unref);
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
  static const WeftJobFuncs funcs = { explain, on_explained, free_question,
                                      (GDestroyNotify) g_array_unref };

  gtk_widget_init_template (GTK_WIDGET (self));
  self->job = weft_job_new (&funcs, self);
}

GtkWidget *
weft_why_view_new (WeftSession *session)
{
  WeftWhyView *self = g_object_new (WEFT_TYPE_WHY_VIEW, NULL);

  self->session = g_object_ref (session);
  weft_watch (weft_session_get_selection (session), "changed", update, self);
  weft_watch (session, "catalog-changed", on_catalog_changed, self);
  return GTK_WIDGET (self);
}
