#include "ui/analysis/weft-analyses.h"

#include <glib/gi18n.h>

#include "core/analysis/tracks/weft-rule-lanes.h"
#include "core/base/weft-error.h"
#include "core/formats/open/weft-open.h"
#include "ui/analysis/weft-track-lanes.h"
#include "ui/session/weft-job.h"
#include "ui/widgets/weft-view-actions.h"

struct _WeftAnalyses
{
  GObject parent_instance;
  WeftSession *session; /* which owns this */
  GPtrArray *spans;
  GPtrArray *symbol_paths; /* ends with NULL */
  GHashTable *lanes;       /* WeftTrackLanes, by their WeftTracks */
  WeftBaseline baseline;
  GHashTable *baseline_spans; /* by name */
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

static const char *const *
get_symbol_paths (WeftAnalyses *self)
{
  return (const char *const *) self->symbol_paths->pdata;
}

static int
find_spans (WeftAnalyses *self, const char *name)
{
  for (guint i = 0; i < self->spans->len; i++)
    if (g_str_equal (weft_spans_get_name (g_ptr_array_index (self->spans, i)), name))
      return (int) i;
  return -1;
}

/* Takes `spans`, in the place of any of that name. Disk requests get no lanes, as it takes a pass
 * over all of a kernel's events to find them. */
static void
put_spans (WeftAnalyses *self, WeftSpans *spans)
{
  int place = find_spans (self, weft_spans_get_name (spans));
  WeftTracks *tracks = weft_spans_get_tracks (spans);

  if (place >= 0)
    {
      g_hash_table_remove (self->lanes,
                           weft_spans_get_tracks (g_ptr_array_index (self->spans, place)));
      g_ptr_array_remove_index (self->spans, place);
    }
  g_ptr_array_insert (self->spans, place, spans);
  if (!g_str_equal (weft_spans_get_name (spans), WEFT_SPANS_BLOCK_IO))
    g_hash_table_insert (
        self->lanes, tracks,
        weft_track_lanes_new (self->session, tracks, weft_spans_get_title (spans)));
  g_signal_emit (self, signals[SPANS_CHANGED], 0);
}

/* A growing trace declares its events as they come. */
static void
add_builtin_spans (WeftAnalyses *self)
{
  g_autoptr (GPtrArray) list =
      weft_spans_list (weft_session_get_index (self->session), NULL, get_symbol_paths (self), NULL);

  for (guint i = 0; i < list->len; i++)
    if (find_spans (self, weft_spans_get_name (g_ptr_array_index (list, i))) < 0)
      put_spans (self, weft_spans_ref (g_ptr_array_index (list, i)));
}

static void
add_rules (WeftAnalyses *self, WeftRules *rules)
{
  WeftIndex *index = weft_session_get_index (self->session);

  for (guint i = 0; i < rules->spans->len; i++)
    {
      g_autoptr (GError) error = NULL;
      WeftSpans *spans = weft_spans_new_defined (
          index, &g_array_index (rules->spans, WeftSpanDefinition, i), &error);

      if (spans != NULL)
        put_spans (self, spans);
      else
        weft_session_say (self->session, "%s", error->message);
    }
  if (rules->has_lanes)
    {
      g_autoptr (WeftTracks) tracks = weft_rule_lanes_new (index, rules);

      g_hash_table_insert (self->lanes, tracks, weft_track_lanes_new (self->session, tracks, NULL));
    }
}

WeftAnalyses *
weft_analyses_get (WeftSession *session)
{
  WeftAnalyses *self = g_object_get_data (G_OBJECT (session), "weft-analyses");

  if (self != NULL)
    return self;

  self = g_object_new (WEFT_TYPE_ANALYSES, NULL);
  self->session = session;
  g_object_set_data_full (G_OBJECT (session), "weft-analyses", self, g_object_unref);
  add_builtin_spans (self);
  if (weft_index_get_rules (weft_session_get_index (session)) != NULL)
    add_rules (self, weft_index_get_rules (weft_session_get_index (session)));
  /* Its empty table tells how to record it. */
  if (find_spans (self, WEFT_SPANS_BLOCK_IO) < 0)
    put_spans (
        self, weft_spans_new_builtin (weft_session_get_index (session), WEFT_SPANS_BLOCK_IO, NULL));
  weft_watch (session, "trace-changed", add_builtin_spans, self);
  return self;
}

static gboolean
are_busy (gpointer tracks, gpointer lanes, gpointer data)
{
  return weft_track_lanes_is_busy (lanes);
}

gboolean
weft_analyses_is_busy (WeftAnalyses *self)
{
  return g_hash_table_find (self->lanes, are_busy, NULL) != NULL;
}

const GPtrArray *
weft_analyses_get_spans (WeftAnalyses *self)
{
  return self->spans;
}

gboolean
weft_analyses_add_span (WeftAnalyses *self, const WeftSpanDefinition *definition, GError **error)
{
  WeftSpans *spans;

  if (find_spans (self, definition->name) >= 0 || weft_span_name_is_reserved (definition->name))
    {
      g_set_error (error, WEFT_ERROR, WEFT_ERROR_USAGE, _ ("The name “%s” is taken"),
                   definition->name);
      return FALSE;
    }
  spans = weft_spans_new_defined (weft_session_get_index (self->session), definition, error);
  if (spans != NULL)
    put_spans (self, spans);
  return spans != NULL;
}

void
weft_analyses_add_symbols (WeftAnalyses *self, const char *path)
{
  g_ptr_array_insert (self->symbol_paths, 0, g_strdup (path));
  g_hash_table_remove (self->baseline_spans, WEFT_SPANS_FUNCTIONS);
  put_spans (self, weft_spans_new_builtin (weft_session_get_index (self->session),
                                           WEFT_SPANS_FUNCTIONS, get_symbol_paths (self)));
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
  g_hash_table_remove_all (self->baseline_spans);
  if (baseline != NULL)
    self->baseline = (WeftBaseline){ weft_index_ref (baseline->index), baseline->range,
                                     g_strdup (baseline->title) };
  weft_job_cancel (self->opening);
  g_signal_emit (self, signals[BASELINE_CHANGED], 0);
}

static gpointer
open_baseline (gpointer path, GCancellable *cancellable, GError **error)
{
  g_autoptr (WeftTrace) trace =
      weft_trace_open ((const char *[]){ path, NULL }, NULL, cancellable, error);
  g_autoptr (WeftRules) rules = NULL;
  g_autoptr (WeftIndex) index = NULL;

  if (trace == NULL || !weft_rules_load (trace, NULL, &rules, error))
    return NULL;
  index = weft_index_new (trace, &(WeftIndexOptions){ .rules = rules });
  return weft_index_build (index, cancellable, error) ? g_steal_pointer (&index) : NULL;
}

static void
on_baseline_opened (gpointer owner, gpointer path, gpointer index, const GError *error)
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
  weft_session_say (self->session, "%s", _ ("Reading the trace to compare with…"));
  weft_job_start (self->opening, g_strdup (path));
}

WeftSpans *
weft_analyses_get_baseline_spans (WeftAnalyses *self, WeftSpans *spans)
{
  WeftSpans *other = g_hash_table_lookup (self->baseline_spans, weft_spans_get_name (spans));

  if (self->baseline.index == weft_session_get_index (self->session))
    return spans;
  if (other == NULL
      && (other = weft_spans_new_like (self->baseline.index, spans, get_symbol_paths (self), NULL))
             != NULL)
    g_hash_table_insert (self->baseline_spans, (char *) weft_spans_get_name (other), other);
  return other;
}

static void
weft_analyses_finalize (GObject *object)
{
  WeftAnalyses *self = WEFT_ANALYSES (object);

  weft_job_free (self->opening);
  g_hash_table_unref (self->lanes);
  g_hash_table_unref (self->baseline_spans);
  g_ptr_array_unref (self->spans);
  g_ptr_array_unref (self->symbol_paths);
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
  static const WeftJobFuncs funcs = { open_baseline, on_baseline_opened, g_free,
                                      (GDestroyNotify) weft_index_unref };

  self->spans = g_ptr_array_new_with_free_func ((GDestroyNotify) weft_spans_unref);
  self->symbol_paths = g_ptr_array_new_with_free_func (g_free);
  g_ptr_array_add (self->symbol_paths, NULL);
  self->lanes = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) weft_track_lanes_free);
  self->baseline_spans =
      g_hash_table_new_full (g_str_hash, g_str_equal, NULL, (GDestroyNotify) weft_spans_unref);
  self->opening = weft_job_new (&funcs, self);
}
