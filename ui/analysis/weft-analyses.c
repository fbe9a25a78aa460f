#include "ui/analysis/weft-analyses.h"

#include <glib/gi18n.h>

#include "core/analysis/tracks/weft-rule-lanes.h"
#include "core/analysis/weft-baseline.h"
#include "core/base/weft-error.h"
#include "ui/analysis/weft-chart-lanes.h"
#include "ui/analysis/weft-track-lanes.h"
#include "ui/session/weft-job.h"
#include "ui/widgets/weft-view-actions.h"

struct _WeftAnalyses
{
  GObject parent_instance;
  WeftSession *session; /* which owns this */
  GHashTable *lanes;    /* WeftTrackLanes, by their WeftTracks */
  guint n_kinds;        /* of spans */
  WeftBaseline baseline;
  WeftJob *opening;
};

G_DEFINE_FINAL_TYPE (WeftAnalyses, weft_analyses, G_TYPE_OBJECT)

enum
{
  SPANS_CHANGED,
  BASELINE_CHANGED,
  N_SIGNALS
};
static guint signals[N_SIGNALS];

static WeftTrackLanes *
show_tracks (WeftAnalyses *self, WeftTracks *tracks, const char *title)
{
  if (!g_hash_table_contains (self->lanes, tracks))
    g_hash_table_insert (self->lanes, tracks, weft_track_lanes_new (self->session, tracks, title));
  return g_hash_table_lookup (self->lanes, tracks);
}

static void
show_kind (WeftAnalyses *self, WeftSpans *spans)
{
  WeftTrackLanes *lanes =
      show_tracks (self, weft_spans_get_tracks (spans), weft_spans_get_title (spans));

  if (g_str_equal (weft_spans_get_name (spans), WEFT_SPANS_MESSAGES))
    weft_track_lanes_add_arrows (lanes);
}

/* A growing trace declares its events as they come. */
static void
show_spans (WeftAnalyses *self)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) list = weft_spans_list (weft_session_get_index (self->session),
                                                self->n_kinds == G_MAXUINT ? &error : NULL);

  if (error != NULL)
    weft_session_say (self->session, "%s", error->message);
  for (guint i = 0; i < list->len; i++)
    if (weft_spans_have_lanes (list->pdata[i]))
      show_kind (self, list->pdata[i]);
  if (self->n_kinds != list->len)
    g_signal_emit (self, signals[SPANS_CHANGED], 0);
  self->n_kinds = list->len;
}

WeftAnalyses *
weft_analyses_get (WeftSession *session)
{
  g_return_val_if_fail (WEFT_IS_SESSION (session), NULL);

  WeftAnalyses *self = g_object_get_data (G_OBJECT (session), "weft-analyses");
  WeftIndex *index = weft_session_get_index (session);

  if (self != NULL)
    return self;

  self = g_object_new (WEFT_TYPE_ANALYSES, NULL);
  self->session = session;
  g_object_set_data_full (G_OBJECT (session), "weft-analyses", self, g_object_unref);
  self->n_kinds = G_MAXUINT;
  show_spans (self);
  if (weft_index_get_rules (index) != NULL && weft_index_get_rules (index)->has_lanes)
    show_tracks (self, weft_rule_lanes_get (index), NULL);
  weft_chart_lanes_add (session);
  weft_watch (session, "growth-indexed", show_spans, self);
  return self;
}

gboolean
weft_analyses_add_span (WeftAnalyses *self, const WeftSpanDefinition *definition, GError **error)
{
  WeftIndex *index = weft_session_get_index (self->session);

  if (weft_spans_find (index, definition->name) != NULL
      || weft_span_name_is_reserved (definition->name))
    {
      g_set_error (error, WEFT_ERROR, WEFT_ERROR_USAGE, _ ("The name “%s” is taken"),
                   definition->name);
      return FALSE;
    }
  if (weft_spans_define (index, definition, error) == NULL)
    return FALSE;
  show_spans (self);
  return TRUE;
}

void
weft_analyses_add_symbols (WeftAnalyses *self, const char *path)
{
  static const char *const named[] = { WEFT_SPANS_FUNCTIONS, WEFT_SPANS_LOCK_WAITS,
                                       WEFT_SPANS_LOCK_HOLDS };
  WeftIndex *index = weft_session_get_index (self->session);

  if (self->baseline.index != NULL && self->baseline.index != index)
    weft_index_add_symbol_path (self->baseline.index, path);
  weft_session_add_symbols (self->session, path);
  for (guint i = 0; i < G_N_ELEMENTS (named); i++)
    g_hash_table_remove (self->lanes, weft_spans_get_tracks (weft_spans_find (index, named[i])));
  show_spans (self);
  g_signal_emit (self, signals[SPANS_CHANGED], 0);
}

const WeftBaseline *
weft_analyses_get_baseline (WeftAnalyses *self)
{
  return &self->baseline;
}

static void
clear_baseline (WeftBaseline *baseline)
{
  g_clear_pointer (&baseline->index, weft_index_unref);
  g_clear_pointer (&baseline->title, g_free);
}

void
weft_analyses_set_baseline (WeftAnalyses *self, const WeftBaseline *baseline)
{
  clear_baseline (&self->baseline);
  if (baseline != NULL)
    self->baseline = (WeftBaseline){ weft_index_ref (baseline->index), baseline->range,
                                     g_strdup (baseline->title) };
  weft_job_cancel (self->opening);
  g_signal_emit (self, signals[BASELINE_CHANGED], 0);
}

typedef struct
{
  WeftIndex *model;
  char *paths[2];
} Opening;

static void
free_opening (gpointer data)
{
  Opening *opening = data;

  weft_index_unref (opening->model);
  g_free (opening->paths[0]);
  g_free (opening);
}

static gpointer
open_baseline (gpointer data, GCancellable *cancellable, GError **error)
{
  const Opening *opening = data;

  return weft_baseline_open (opening->model, (const char *const *) opening->paths, cancellable,
                             error);
}

static void
on_baseline_opened (gpointer owner, gpointer opening, gpointer index, const GError *error)
{
  WeftAnalyses *self = owner;
  g_autoptr (WeftTrace) trace = index != NULL ? weft_index_dup_trace (index) : NULL;

  if (trace != NULL)
    weft_analyses_set_baseline (self, &(WeftBaseline){ index, WEFT_RANGE_ALL, trace->title });
  else
    weft_session_say (self->session, "%s", error->message);
}

void
weft_analyses_open_baseline (WeftAnalyses *self, const char *path)
{
  Opening opening = { weft_index_ref (weft_session_get_index (self->session)),
                      { g_strdup (path) } };

  weft_session_say (self->session, "%s", _ ("Reading the trace to compare with…"));
  weft_job_start (self->opening, g_memdup2 (&opening, sizeof opening));
}

static void
weft_analyses_finalize (GObject *object)
{
  WeftAnalyses *self = WEFT_ANALYSES (object);

  weft_job_free (self->opening);
  g_hash_table_unref (self->lanes);
  clear_baseline (&self->baseline);
  G_OBJECT_CLASS (weft_analyses_parent_class)->finalize (object);
}

static void
weft_analyses_class_init (WeftAnalysesClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = weft_analyses_finalize;
  signals[SPANS_CHANGED] = g_signal_new ("spans-changed", WEFT_TYPE_ANALYSES, G_SIGNAL_RUN_LAST, 0,
                                         NULL, NULL, NULL, G_TYPE_NONE, 0);
  signals[BASELINE_CHANGED] = g_signal_new ("baseline-changed", WEFT_TYPE_ANALYSES,
                                            G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
weft_analyses_init (WeftAnalyses *self)
{
  static const WeftJobFuncs funcs = { open_baseline, on_baseline_opened, free_opening,
                                      (GDestroyNotify) weft_index_unref };

  self->lanes = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) weft_track_lanes_free);
  self->opening = weft_job_new (&funcs, self);
}
