#include "ui/analysis/weft-analysis-actions.h"

#include <glib/gi18n.h>

#include "core/analysis/causes/weft-wakeups.h"
#include "core/analysis/tracks/weft-span-lookup.h"
#include "core/base/weft-text.h"
#include "core/filter/weft-filter-text.h"
#include "core/symbols/weft-symbols.h"
#include "ui/analysis/weft-analyses.h"
#include "ui/analysis/weft-span-dialog.h"
#include "ui/analysis/weft-user-lanes.h"
#include "ui/analysis/weft-wakeup-arrows.h"
#include "ui/session/weft-job.h"
#include "ui/widgets/weft-file-chooser.h"
#include "ui/widgets/weft-view-actions.h"

typedef struct
{
  WeftSession *session;
  WeftJob *following;
  WeftJob *checking;
} Actions;

/* One step along the wake-ups, or along the messages if one is selected. */
typedef struct
{
  WeftIndex *index;
  WeftLaneKey thread;
  WeftRange range;
  gboolean is_forward;
  gboolean is_hop;
  WeftSpan hop;
  WeftWakeup wakeup;
  gboolean has_interval;
  WeftInterval interval; /* where the step lands */
} Step;

static Actions *
get_actions (gpointer view)
{
  return g_object_get_data (view, "weft-analysis-actions");
}

static void
free_actions (gpointer data)
{
  Actions *self = data;

  weft_job_free (self->following);
  weft_job_free (self->checking);
  g_object_unref (self->session);
  g_free (self);
}

static void
free_step (gpointer data)
{
  weft_index_unref (((Step *) data)->index);
  g_free (data);
}

static const WeftLaneKey *
get_landing (const Step *step)
{
  return step->is_forward ? &step->wakeup.woken : &step->wakeup.waker;
}

static gpointer
find_wakeup (gpointer data, GCancellable *cancellable, GError **error)
{
  Step *step = data;
  WeftSpan span;

  step->is_hop = weft_span_find (step->index, &step->thread, step->range, &span)
                 && g_str_equal (weft_spans_get_name (span.spans), WEFT_SPANS_MESSAGES);
  if (step->is_hop)
    return weft_span_find_hop (&span, step->is_forward, &step->hop) ? step : NULL;

  if (!(step->is_forward ? weft_wakeups_find_woken (step->index, &step->thread, step->range.begin,
                                                    &step->wakeup, &(WeftProgress){ cancellable })
                         : weft_wakeups_find_waker (step->index, &step->thread, step->range.begin,
                                                    &step->wakeup)))
    return NULL;

  step->has_interval =
      (step->is_forward || step->wakeup.by_thread)
      && weft_interval_at (step->index, get_landing (step), step->wakeup.time, &step->interval);
  return step;
}

static void
take_hop (WeftSession *session, const Step *step, gboolean is_found)
{
  WeftRange range = { step->hop.bar.begin, step->hop.bar.end };

  if (!is_found)
    {
      weft_session_say (session, "%s",
                        step->is_forward ? _ ("Its callback publishes no message that is received")
                                         : _ ("No message’s callback published this one"));
      return;
    }
  weft_selection_select_range (weft_session_get_selection (session), range,
                               &step->hop.track.thread);
  weft_viewport_reveal (weft_session_get_viewport (session),
                        step->is_forward ? range.end : range.begin);
}

static void
on_wakeup_found (gpointer owner, gpointer data, gpointer result, const GError *error)
{
  WeftSession *session = ((Actions *) owner)->session;
  const Step *step = data;
  WeftRange instant = { step->wakeup.time, step->wakeup.time };
  g_autofree char *interrupt =
      step->wakeup.waker_name != NULL ? weft_text_line (step->wakeup.waker_name, -1) : NULL;

  if (step->is_hop)
    {
      take_hop (session, step, result != NULL);
      return;
    }
  if (result == NULL)
    {
      weft_session_say (session, "%s",
                        step->is_forward ? _ ("This thread wakes no other after this time")
                                         : _ ("The trace does not show what woke this thread"));
      return;
    }
  if (step->has_interval)
    weft_selection_select_interval (weft_session_get_selection (session), instant,
                                    get_landing (step), &step->interval);
  else if (interrupt != NULL)
    weft_session_say (session, _ ("Woken by the interrupt %s"), interrupt);
  else
    weft_session_say (session, "%s", _ ("The trace does not show what woke this thread"));
  weft_viewport_reveal (weft_session_get_viewport (session), instant.begin);
}

static void
follow (GSimpleAction *action, GVariant *target, gpointer view)
{
  Actions *self = get_actions (view);
  WeftSelection *selection = weft_session_get_selection (self->session);
  const WeftLaneKey *lane = weft_selection_get_lane (selection);
  const WeftInterval *interval = weft_selection_get_interval (selection);
  const WeftCatalog *catalog = weft_session_get_catalog (self->session);
  Step step = { .is_forward = g_str_equal (g_action_get_name (G_ACTION (action)), "go-to-woken") };

  if (lane != NULL && lane->kind == WEFT_LANE_THREAD)
    step.thread = *lane;
  else if (interval != NULL && interval->thread < catalog->threads->len)
    step.thread = weft_lane_key_for_thread (weft_catalog_thread (catalog, interval->thread));
  else
    {
      weft_session_say (self->session, "%s", _ ("First click on a thread"));
      return;
    }
  weft_selection_get_range (selection, &step.range);
  step.index = weft_index_ref (weft_session_get_index (self->session));
  weft_job_start (self->following, g_memdup2 (&step, sizeof step));
}

static void
plot_counter (GSimpleAction *action, GVariant *target, gpointer view)
{
  WeftSession *session = get_actions (view)->session;
  const char *event_name, *expression;
  g_autofree char *clause = NULL;
  g_autofree char *filter = NULL;

  g_variant_get (target, "(&s&s)", &event_name, &expression);
  clause = weft_filter_clause_for_text ("event", event_name, -1);
  filter =
      weft_filter_keep_only (weft_matches_get_text (weft_session_get_filter (session)), clause);
  weft_user_lanes_add_counter (weft_user_lanes_get (session), expression, filter, TRUE);
}

static void
define_span (GSimpleAction *action, GVariant *target, gpointer view)
{
  weft_span_dialog_show (GTK_WINDOW (gtk_widget_get_root (view)), get_actions (view)->session);
}

static gpointer
check_symbols (gpointer path, GCancellable *cancellable, GError **error)
{
  return weft_symbols_check_path (path, error) ? path : NULL;
}

static void
on_symbols_checked (gpointer owner, gpointer path, gpointer result, const GError *error)
{
  WeftSession *session = ((Actions *) owner)->session;

  if (result != NULL)
    weft_analyses_add_symbols (weft_analyses_get (session), path);
  else
    weft_session_say (session, "%s", error->message);
}

static void
on_symbols_chosen (gpointer view, const char *path)
{
  weft_job_start (get_actions (view)->checking, g_strdup (path));
}

static void
choose_symbols (GSimpleAction *action, GVariant *target, gpointer view)
{
  weft_choose_open_path (view, _ ("Choose a Program, a Listing From nm or a Copy of kallsyms"),
                         FALSE, on_symbols_chosen);
}

static void
on_selection_changed (GtkWidget *view)
{
  weft_wakeup_arrows_update (get_actions (view)->session);
}

void
weft_analysis_install_actions (GtkWidget *view, WeftSession *session)
{
  static const GActionEntry entries[] = { { "go-to-waker", follow },
                                          { "go-to-woken", follow },
                                          { "plot-counter", plot_counter, "(ss)" },
                                          { "define-span", define_span },
                                          { "choose-symbols", choose_symbols } };
  static const WeftViewKey keys[] = { { "bracketleft", "analysis.go-to-waker" },
                                      { "bracketright", "analysis.go-to-woken" },
                                      { NULL } };
  static const WeftJobFuncs following = { find_wakeup, on_wakeup_found, free_step };
  static const WeftJobFuncs checking = { check_symbols, on_symbols_checked, g_free };
  Actions *self = g_new0 (Actions, 1);

  g_return_if_fail (WEFT_IS_SESSION (session));

  *self = (Actions){ g_object_ref (session), weft_job_new (&following, self),
                     weft_job_new (&checking, self) };
  g_object_set_data_full (G_OBJECT (view), "weft-analysis-actions", self, free_actions);
  weft_view_actions_install (view, "analysis", entries, G_N_ELEMENTS (entries), keys);
  weft_watch (weft_session_get_selection (session), "changed", on_selection_changed, view);
}
