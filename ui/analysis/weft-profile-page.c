#include "ui/analysis/weft-profile-page.h"

#include <glib/gi18n.h>

#include "core/analysis/profile/weft-profile-reports.h"
#include "core/base/weft-text.h"
#include "core/symbols/weft-short-name.h"
#include "ui/analysis/weft-flame-graph.h"
#include "ui/analysis/weft-report-export.h"
#include "ui/analysis/weft-report-view.h"
#include "ui/session/weft-job.h"
#include "ui/widgets/weft-view-actions.h"

struct _WeftProfilePage
{
  WeftAnalysisPage parent_instance;
  WeftJob *laying_out;
  WeftJob *listing;
  guint n_kinds;
  gboolean is_inverted;

  WeftReportView *functions;
  WeftReportView *neighbours;
  WeftFlameGraph *graph;
  GtkStack *views;
  GtkToggleButton *inverted_button;
  GtkToggleButton *callers_button;
  GtkEditable *search;
  GtkLabel *share;
  GtkLabel *chosen;
};

G_DEFINE_FINAL_TYPE (WeftProfilePage, weft_profile_page, WEFT_TYPE_ANALYSIS_PAGE)

/* For either job. */
typedef struct
{
  WeftReport *report;
  gboolean is_inverted;
  char *identity;
} Request;

static void
free_request (gpointer data)
{
  Request *request = data;

  weft_report_unref (request->report);
  g_free (request->identity);
  g_free (request);
}

static void
start (WeftProfilePage *self, WeftJob *job, const char *identity)
{
  Request request = { weft_report_ref (weft_report_view_get_report (self->functions)),
                      self->is_inverted, g_strdup (identity) };

  weft_job_start (job, g_memdup2 (&request, sizeof request));
}

static void
search (WeftProfilePage *self)
{
  double share = weft_flame_graph_search (self->graph, gtk_editable_get_text (self->search));
  g_autofree char *text = share >= 0 ? g_strdup_printf (_ ("%.1f%% matched"), 100 * share) : NULL;

  gtk_label_set_text (self->share, text != NULL ? text : "");
}

static gpointer
lay_out (gpointer data, GCancellable *cancellable, GError **error)
{
  return weft_flames_new (((Request *) data)->report, ((Request *) data)->is_inverted);
}

static void
on_laid_out (gpointer self, gpointer request, gpointer flames, const GError *error)
{
  weft_flame_graph_set_flames (WEFT_PROFILE_PAGE (self)->graph, flames);
  search (self);
}

static gpointer
list_neighbours (gpointer data, GCancellable *cancellable, GError **error)
{
  const Request *request = data;

  return weft_profile_list_neighbours (weft_report_get_profile (request->report),
                                       request->identity);
}

static void
on_neighbours_listed (gpointer self, gpointer request, gpointer report, const GError *error)
{
  weft_report_view_set_report (WEFT_PROFILE_PAGE (self)->neighbours, report);
}

static void
show_neighbours (WeftProfilePage *self, const char *identity, const char *name)
{
  g_autofree char *short_name = weft_short_name (name);
  g_autofree char *line = weft_text_line (short_name, -1);
  g_autofree char *text = g_strdup_printf (_ ("Callers and Callees of %s"), line);

  gtk_label_set_text (self->chosen, text);
  start (self, self->listing, identity);
}

static void
on_row_chosen (WeftProfilePage *self, const WeftReportRow *row)
{
  weft_flame_graph_mark (self->graph, row->identity);
  show_neighbours (self, row->identity, row->cells[0].text);
  weft_analysis_page_go_to (WEFT_ANALYSIS_PAGE (self), row);
}

static void
on_flame_chosen (WeftProfilePage *self, const WeftFlame *flame)
{
  const WeftCase *worst = &flame->cost.worst;

  weft_report_view_unselect (self->functions);
  weft_flame_graph_mark (self->graph, NULL);
  if (flame->function != NULL)
    show_neighbours (self, flame->function->identity, flame->function->name);
  if (worst->weight > 0)
    weft_analysis_page_go_to (WEFT_ANALYSIS_PAGE (self),
                              &(WeftReportRow){ .has_lane = worst->thread.id > 0,
                                                .lane = worst->thread,
                                                .range = worst->range });
}

static void
weft_profile_page_show (WeftAnalysisPage *page, WeftInquiry *inquiry)
{
  WeftProfilePage *self = WEFT_PROFILE_PAGE (page);
  const WeftReportRow *first = weft_report_row (inquiry->report, 0);

  weft_report_view_set_report (self->functions, inquiry->report);
  weft_flame_graph_mark (self->graph, NULL);
  show_neighbours (self, first->identity, first->cells[0].text);
  start (self, self->laying_out, NULL);
}

static void
on_view_toggled (WeftProfilePage *self)
{
  gboolean lists = gtk_toggle_button_get_active (self->callers_button);
  gboolean is_inverted = gtk_toggle_button_get_active (self->inverted_button);

  gtk_stack_set_visible_child_name (self->views, lists ? "neighbours" : "graph");
  gtk_widget_set_sensitive (GTK_WIDGET (self->search), !lists);
  if (is_inverted == self->is_inverted)
    return;
  self->is_inverted = is_inverted;
  if (weft_report_view_get_report (self->functions) != NULL)
    start (self, self->laying_out, NULL);
}

static void
export_stacks (GtkWidget *widget, const char *action, GVariant *target)
{
  WeftReport *report = weft_report_view_get_report (WEFT_PROFILE_PAGE (widget)->functions);

  if (report != NULL)
    weft_report_export_stacks (widget, weft_analysis_page_get_session (WEFT_ANALYSIS_PAGE (widget)),
                               report);
}

static void
list_kinds (WeftProfilePage *self, gboolean afresh)
{
  WeftAnalysisPage *page = WEFT_ANALYSIS_PAGE (self);
  WeftSession *session = weft_analysis_page_get_session (page);
  g_autoptr (GArray) kinds = weft_profile_list_kinds (weft_session_get_trace (session),
                                                      weft_session_get_catalog (session));
  guint chosen = self->n_kinds == kinds->len ? weft_analysis_page_get_kind (page) : 0;

  /* While a trace grows, its events are counted only from time to time. */
  if (kinds->len == 0 || (kinds->len <= self->n_kinds && !afresh))
    return;
  self->n_kinds = kinds->len;
  weft_analysis_page_set_kinds (page, g_steal_pointer (&kinds), chosen);
  gtk_widget_set_visible (GTK_WIDGET (self), TRUE);
}

static void
on_catalog_changed (WeftProfilePage *self)
{
  list_kinds (self, FALSE);
}

static void
on_symbols_changed (WeftProfilePage *self)
{
  list_kinds (self, TRUE);
}

static void
weft_profile_page_dispose (GObject *object)
{
  WeftProfilePage *self = WEFT_PROFILE_PAGE (object);

  g_clear_pointer (&self->laying_out, weft_job_free);
  g_clear_pointer (&self->listing, weft_job_free);
  G_OBJECT_CLASS (weft_profile_page_parent_class)->dispose (object);
}

static void
weft_profile_page_class_init (WeftProfilePageClass *klass)
{
  G_OBJECT_CLASS (klass)->dispose = weft_profile_page_dispose;
  WEFT_ANALYSIS_PAGE_CLASS (klass)->name = "profile";
  WEFT_ANALYSIS_PAGE_CLASS (klass)->topic = weft_topic_profile;
  WEFT_ANALYSIS_PAGE_CLASS (klass)->show = weft_profile_page_show;
  gtk_widget_class_install_action (GTK_WIDGET_CLASS (klass), "profile.export-stacks", NULL,
                                   export_stacks);
}

static void
weft_profile_page_init (WeftProfilePage *self)
{
  static const WeftJobFuncs laying_out = { lay_out, on_laid_out, free_request,
                                           (GDestroyNotify) weft_flames_unref };
  static const WeftJobFuncs listing = { list_neighbours, on_neighbours_listed, free_request,
                                        (GDestroyNotify) weft_report_unref };

  self->laying_out = weft_job_new (&laying_out, self);
  self->listing = weft_job_new (&listing, self);
}

static gpointer
get (GtkBuilder *builder, const char *name)
{
  return gtk_builder_get_object (builder, name);
}

static WeftReportView *
add_table (WeftProfilePage *self, WeftSession *session, GtkBox *box, const char *label)
{
  WeftReportView *table = weft_report_view_new (session, label);

  weft_watch (table, "row-chosen", on_row_chosen, self);
  gtk_box_append (box, GTK_WIDGET (table));
  return table;
}

GtkWidget *
weft_profile_page_new (WeftSession *session)
{
  g_return_val_if_fail (WEFT_IS_SESSION (session), NULL);

  g_autoptr (GtkBuilder) builder =
      gtk_builder_new_from_resource ("/org/weft/Weft/weft-profile-page.ui");
  WeftProfilePage *self = g_object_new (WEFT_TYPE_PROFILE_PAGE, "visible", FALSE, NULL);
  GtkScrolledWindow *window = get (builder, "graph_window");

  self->views = get (builder, "views");
  self->inverted_button = get (builder, "inverted_button");
  self->callers_button = get (builder, "callers_button");
  self->search = get (builder, "search");
  self->share = get (builder, "share");
  self->chosen = get (builder, "chosen");
  self->functions =
      add_table (self, session, get (builder, "functions"), _ ("Cost of each function"));
  self->neighbours =
      add_table (self, session, get (builder, "neighbours"), _ ("Callers and callees"));
  self->graph = weft_flame_graph_new (session, gtk_scrolled_window_get_vadjustment (window));
  gtk_scrolled_window_set_child (window, GTK_WIDGET (self->graph));

  weft_watch (self->graph, "flame-chosen", on_flame_chosen, self);
  weft_watch (self->inverted_button, "toggled", on_view_toggled, self);
  weft_watch (self->callers_button, "toggled", on_view_toggled, self);
  weft_watch (self->search, "search-changed", search, self);
  weft_watch (session, "catalog-changed", on_catalog_changed, self);
  weft_watch (session, "symbols-changed", on_symbols_changed, self);
  weft_analysis_page_set_up (WEFT_ANALYSIS_PAGE (self), session, get (builder, "paned"), TRUE);
  on_catalog_changed (self);
  return GTK_WIDGET (self);
}
