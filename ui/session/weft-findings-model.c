#include "ui/session/weft-findings-model.h"

#include <glib/gi18n.h>

#include "core/base/weft-text.h"
#include "ui/session/weft-commands.h"
#include "ui/session/weft-describe.h"
#include "ui/session/weft-job.h"

/* A growing trace is searched for at most a fifth of the time. */
#define REST_FACTOR 4
#define MIN_REST_MS 1000

struct _WeftFindingsModel
{
  GObject parent_instance;
  WeftSession *session; /* which owns this */
  WeftJob *job;
  WeftReport *report;
  char *failure;
  GArray *pins; /* WeftLaneKey; those that it has made */

  gboolean is_stale;
  gboolean is_stopped;
  gint64 started_at;
  guint rest;
};

G_DEFINE_FINAL_TYPE (WeftFindingsModel, weft_findings_model, G_TYPE_OBJECT)

static guint changed_signal;

static void
update (WeftFindingsModel *self)
{
  if (!self->is_stale || self->is_stopped || self->rest != 0 || weft_job_is_busy (self->job)
      || !weft_session_get_catalog (self->session)->complete)
    return;

  self->is_stale = FALSE;
  self->started_at = g_get_monotonic_time ();
  weft_job_start (self->job, weft_question_new (weft_session_get_index (self->session),
                                                weft_topic_findings, NULL));
  g_signal_emit (self, changed_signal, 0);
}

static gpointer
search (gpointer question, GCancellable *cancellable, GError **error)
{
  return weft_ask (question, &(WeftProgress){ cancellable }, error);
}

static void
on_rested (gpointer data)
{
  WeftFindingsModel *self = data;

  self->rest = 0;
  update (self);
}

static void
on_found (gpointer owner, gpointer question, gpointer report, const GError *error)
{
  WeftFindingsModel *self = owner;
  gint64 taken_ms = (g_get_monotonic_time () - self->started_at) / 1000;

  g_clear_pointer (&self->report, weft_report_unref);
  g_clear_pointer (&self->failure, g_free);
  if (report != NULL)
    self->report = weft_report_ref (report);
  else
    self->failure = weft_text_line (error->message, -1);
  self->rest = g_timeout_add_once (MAX (REST_FACTOR * taken_ms, MIN_REST_MS), on_rested, self);
  g_signal_emit (self, changed_signal, 0);
}

static void
on_trace_changed (WeftFindingsModel *self)
{
  self->is_stale = TRUE;
}

static void
weft_findings_model_finalize (GObject *object)
{
  WeftFindingsModel *self = WEFT_FINDINGS_MODEL (object);

  g_clear_handle_id (&self->rest, g_source_remove);
  weft_job_free (self->job);
  g_clear_pointer (&self->report, weft_report_unref);
  g_free (self->failure);
  g_array_unref (self->pins);
  G_OBJECT_CLASS (weft_findings_model_parent_class)->finalize (object);
}

static void
weft_findings_model_class_init (WeftFindingsModelClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = weft_findings_model_finalize;
  changed_signal = g_signal_new ("changed", WEFT_TYPE_FINDINGS_MODEL, G_SIGNAL_RUN_LAST, 0, NULL,
                                 NULL, NULL, G_TYPE_NONE, 0);
}

static void
weft_findings_model_init (WeftFindingsModel *self)
{
  static const WeftJobFuncs funcs = { search, on_found, (GDestroyNotify) weft_question_free,
                                      (GDestroyNotify) weft_report_unref };

  self->job = weft_job_new (&funcs, self);
  self->pins = g_array_new (FALSE, FALSE, sizeof (WeftLaneKey));
  self->is_stale = TRUE;
}

WeftFindingsModel *
weft_findings_model_get (WeftSession *session)
{
  g_return_val_if_fail (WEFT_IS_SESSION (session), NULL);

  WeftFindingsModel *self = g_object_get_data (G_OBJECT (session), "weft-findings");

  if (self != NULL)
    return self;

  self = g_object_new (WEFT_TYPE_FINDINGS_MODEL, NULL);
  self->session = session;
  g_object_set_data_full (G_OBJECT (session), "weft-findings", self, g_object_unref);
  g_signal_connect_swapped (session, "trace-changed", G_CALLBACK (on_trace_changed), self);
  g_signal_connect_swapped (session, "catalog-changed", G_CALLBACK (update), self);
  update (self);
  return self;
}

WeftReport *
weft_findings_model_get_report (WeftFindingsModel *self)
{
  g_return_val_if_fail (WEFT_IS_FINDINGS_MODEL (self), NULL);

  return self->report;
}

const char *
weft_findings_model_get_failure (WeftFindingsModel *self)
{
  g_return_val_if_fail (WEFT_IS_FINDINGS_MODEL (self), NULL);

  return self->failure;
}

const WeftReportRow *
weft_findings_model_get_selected (WeftFindingsModel *self)
{
  g_return_val_if_fail (WEFT_IS_FINDINGS_MODEL (self), NULL);

  WeftSelection *selection = weft_session_get_selection (self->session);
  const WeftLaneKey *lane = weft_selection_get_lane (selection);
  WeftRange range;

  if (self->report == NULL || !weft_selection_get_range (selection, &range))
    return NULL;
  for (guint i = 0; i < self->report->rows->len; i++)
    {
      const WeftReportRow *row = weft_report_row (self->report, i);

      if (row->range.begin == range.begin && row->range.end == range.end
          && (lane == NULL ? !row->has_lane : weft_lane_key_equal (lane, &row->lane)))
        return row;
    }
  return NULL;
}

gboolean
weft_findings_model_is_busy (WeftFindingsModel *self)
{
  g_return_val_if_fail (WEFT_IS_FINDINGS_MODEL (self), FALSE);

  return weft_job_is_busy (self->job);
}

void
weft_findings_model_stop (WeftFindingsModel *self)
{
  g_return_if_fail (WEFT_IS_FINDINGS_MODEL (self));

  self->is_stopped = TRUE;
  weft_job_cancel (self->job);
  g_signal_emit (self, changed_signal, 0);
}

void
weft_findings_model_start (WeftFindingsModel *self)
{
  g_return_if_fail (WEFT_IS_FINDINGS_MODEL (self));

  self->is_stopped = FALSE;
  self->is_stale = TRUE;
  g_clear_handle_id (&self->rest, g_source_remove);
  update (self);
}

static void
pin (WeftFindingsModel *self, WeftLaneKey lane)
{
  if (weft_session_is_pinned (self->session, &lane))
    return;
  g_array_append_val (self->pins, lane);
  weft_session_set_pinned (self->session, &lane, TRUE);
}

static void
pin_thread (WeftFindingsModel *self, const WeftReportRow *finding, WeftFindingsColumn column)
{
  const GArray *threads = weft_session_get_catalog (self->session)->threads;

  for (guint i = 0; i < threads->len; i++)
    {
      const WeftThread *thread = &g_array_index (threads, WeftThread, i);

      if (thread->tid == finding->cells[column].number && thread->machine == finding->lane.machine
          && weft_range_overlaps ((WeftRange){ thread->birth, thread->death }, finding->range))
        pin (self, weft_lane_key_for_thread (thread));
    }
}

static void
unpin (WeftFindingsModel *self)
{
  for (guint i = 0; i < self->pins->len; i++)
    weft_session_set_pinned (self->session, &g_array_index (self->pins, WeftLaneKey, i), FALSE);
  g_array_set_size (self->pins, 0);
}

void
weft_findings_model_choose (WeftFindingsModel *self, const WeftReportRow *finding)
{
  g_return_if_fail (WEFT_IS_FINDINGS_MODEL (self));
  g_return_if_fail (finding != NULL);

  gint64 cpu = finding->cells[WEFT_FINDINGS_CPU].number;

  unpin (self);
  pin_thread (self, finding, WEFT_FINDINGS_TID);
  pin_thread (self, finding, WEFT_FINDINGS_VIA_TID);
  pin_thread (self, finding, WEFT_FINDINGS_CULPRIT_TID);
  if (cpu != WEFT_NO_NUMBER && weft_session_has_cpu_states (self->session))
    pin (self, (WeftLaneKey){ WEFT_LANE_CPU, finding->lane.machine, cpu });
  weft_choose_range (self->session, finding->range, finding->has_lane ? &finding->lane : NULL);
}

void
weft_findings_model_leave (WeftFindingsModel *self)
{
  g_return_if_fail (WEFT_IS_FINDINGS_MODEL (self));

  unpin (self);
  weft_selection_clear (weft_session_get_selection (self->session));
}

char *
weft_finding_get_title (const WeftReportRow *finding)
{
  g_return_val_if_fail (finding != NULL, NULL);

  const char *kind = finding->cells[WEFT_FINDINGS_KIND].text;
  const char *text = finding->cells[WEFT_FINDINGS_NAME].text;
  g_autofree char *line = weft_text_line (text != NULL && *text != '\0' ? text : "?", -1);
  g_autofree char *name = weft_describe_briefly (line, 40);

  if (g_strcmp0 (kind, "late-cycle") == 0)
    return g_strdup_printf (_ ("Late cycle of %s"), name);
  if (g_strcmp0 (kind, "inversion") == 0)
    return g_strdup_printf (_ ("Priority inversion of %s"), name);
  if (g_strcmp0 (kind, "starved") == 0)
    return g_strdup_printf (_ ("Starvation of %s"), name);
  if (g_strcmp0 (kind, "slow-span") == 0)
    return g_strdup_printf (_ ("Slow %s"), name);
  if (g_strcmp0 (kind, "long-interrupt") == 0)
    return g_strdup_printf (_ ("Long interrupt %s"), name);
  return g_strdup (g_strcmp0 (kind, "saturated-cpu") == 0 ? _ ("Saturated CPU")
                                                          : _ ("Lost events"));
}
