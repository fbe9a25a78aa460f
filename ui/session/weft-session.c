#include "ui/session/weft-session.h"

#include <glib/gi18n.h>

#include "core/analysis/profile/weft-profile-reports.h"
#include "core/analysis/tracks/weft-track-reports.h"
#include "core/base/weft-error.h"
#include "ui/session/weft-bookmark-model.h"
#include "ui/session/weft-indexer.h"

struct _WeftSession
{
  GObject parent_instance;

  WeftTrace *trace;
  WeftIndex *index;
  WeftIndexer *indexer;
  gboolean is_stream;
  gboolean stopped;
  gboolean has_grown;  /* since indexing last rested */
  gboolean has_failed; /* and said so; a growing trace would fail at each step */
  guint check_source;
  WeftViewport *viewport;
  WeftSelection *selection;
  WeftMatches *filter;
  WeftMatches *search;
  WeftBookmarkModel *bookmarks;
  GListStore *extra_lanes;
  GListStore *overlays;
  GtkStringList *field_columns;
  GArray *pins;
  GArray *highlight;
  WeftTimeStyle time_style;
};

G_DEFINE_FINAL_TYPE (WeftSession, weft_session, G_TYPE_OBJECT)

enum
{
  PROP_INDEXING = 1,
  PROP_PROGRESS,
  PROP_TIME_STYLE,
  N_PROPS
};

enum
{
  TRACE_CHANGED,
  GROWTH_INDEXED,
  CATALOG_CHANGED,
  SYMBOLS_CHANGED,
  PINS_CHANGED,
  HIGHLIGHT_CHANGED,
  REVEAL_LANE,
  TOAST,
  CACHE_DAMAGED,
  N_SIGNALS
};

static GParamSpec *properties[N_PROPS];
static guint signals[N_SIGNALS];

static void
on_indexed (gpointer data, const GError *error)
{
  WeftSession *self = data;

  if (error && !self->has_failed)
    weft_session_say (self, "%s", error->message);
  self->has_failed |= error != NULL;
  weft_matches_update (self->filter);
  weft_matches_update (self->search);
  if (self->has_grown && weft_session_get_catalog (self)->complete)
    g_signal_emit (self, signals[GROWTH_INDEXED], 0);
  self->has_grown &= weft_session_is_indexing (self);
  g_signal_emit (self, signals[CATALOG_CHANGED], 0);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_PROGRESS]);
  if (!weft_session_is_indexing (self))
    g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_INDEXING]);
}

/* Any query may be the one to meet damage, and none has a way to say so. */
static gboolean
check_cache (gpointer data)
{
  WeftSession *self = data;
  g_autoptr (GError) error = NULL;

  if (weft_index_check (self->index, &error))
    return G_SOURCE_CONTINUE;
  self->check_source = 0;
  g_signal_emit (self, signals[CACHE_DAMAGED], 0, error->message);
  return G_SOURCE_REMOVE;
}

static void
on_selection_changed (WeftSession *self)
{
  if (weft_selection_get_range (self->selection, NULL))
    weft_viewport_set_following (self->viewport, FALSE);
}

static void
weft_session_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  WeftSession *self = WEFT_SESSION (object);

  if (id == PROP_INDEXING)
    g_value_set_boolean (value, weft_session_is_indexing (self));
  else if (id == PROP_PROGRESS)
    g_value_set_double (value, weft_index_get_progress (self->index));
  else
    g_value_set_uint (value, self->time_style);
}

static void
weft_session_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  weft_session_set_time_style (WEFT_SESSION (object), g_value_get_uint (value));
}

static void
weft_session_finalize (GObject *object)
{
  WeftSession *self = WEFT_SESSION (object);

  g_clear_handle_id (&self->check_source, g_source_remove);
  weft_indexer_free (self->indexer);
  g_object_unref (self->overlays);
  g_object_unref (self->field_columns);
  g_object_unref (self->extra_lanes);
  g_object_unref (self->bookmarks);
  g_object_unref (self->search);
  g_object_unref (self->filter);
  g_object_unref (self->selection);
  g_object_unref (self->viewport);
  g_array_unref (self->pins);
  g_array_unref (self->highlight);
  weft_index_unref (self->index);
  weft_trace_unref (self->trace);
  G_OBJECT_CLASS (weft_session_parent_class)->finalize (object);
}

static guint
add_signal (const char *name, GType argument)
{
  return g_signal_new (name, WEFT_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                       argument != G_TYPE_NONE, argument);
}

static void
weft_session_class_init (WeftSessionClass *class)
{
  GObjectClass *object_class = G_OBJECT_CLASS (class);
  GParamFlags flags = G_PARAM_READABLE | G_PARAM_EXPLICIT_NOTIFY | G_PARAM_STATIC_STRINGS;

  object_class->get_property = weft_session_get_property;
  object_class->set_property = weft_session_set_property;
  object_class->finalize = weft_session_finalize;

  properties[PROP_INDEXING] = g_param_spec_boolean ("indexing", NULL, NULL, FALSE, flags);
  properties[PROP_PROGRESS] = g_param_spec_double ("progress", NULL, NULL, 0, 1, 0, flags);
  properties[PROP_TIME_STYLE] = g_param_spec_uint ("time-style", NULL, NULL, 0, WEFT_TIME_RAW,
                                                   WEFT_TIME_ELAPSED, flags | G_PARAM_WRITABLE);
  g_object_class_install_properties (object_class, N_PROPS, properties);

  signals[TRACE_CHANGED] = add_signal ("trace-changed", G_TYPE_NONE);
  signals[GROWTH_INDEXED] = add_signal ("growth-indexed", G_TYPE_NONE);
  signals[CATALOG_CHANGED] = add_signal ("catalog-changed", G_TYPE_NONE);
  signals[SYMBOLS_CHANGED] = add_signal ("symbols-changed", G_TYPE_STRING);
  signals[PINS_CHANGED] = add_signal ("pins-changed", G_TYPE_NONE);
  signals[HIGHLIGHT_CHANGED] = add_signal ("highlight-changed", G_TYPE_NONE);
  signals[REVEAL_LANE] = add_signal ("reveal-lane", G_TYPE_POINTER);
  signals[CACHE_DAMAGED] = add_signal ("cache-damaged", G_TYPE_STRING);
  signals[TOAST] = g_signal_new ("toast", WEFT_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                 G_TYPE_NONE, 3, G_TYPE_STRING, G_TYPE_STRING, G_TYPE_STRING);
}

static void
weft_session_init (WeftSession *self)
{
  self->selection = weft_selection_new ();
  self->extra_lanes = g_list_store_new (G_TYPE_OBJECT);
  self->overlays = g_list_store_new (G_TYPE_OBJECT);
  self->field_columns = gtk_string_list_new (NULL);
  self->pins = g_array_new (FALSE, FALSE, sizeof (WeftLaneKey));
  self->highlight = g_array_new (FALSE, FALSE, sizeof (WeftHighlight));
  g_signal_connect_object (self->selection, "changed", G_CALLBACK (on_selection_changed), self,
                           G_CONNECT_SWAPPED);
}

WeftSession *
weft_session_new (WeftTrace *trace, const WeftIndexOptions *options, gboolean is_demo)
{
  WeftSession *self = g_object_new (WEFT_TYPE_SESSION, NULL);

  g_return_val_if_fail (trace != NULL, NULL);

  self->trace = weft_trace_ref (trace);
  self->index = weft_index_new (trace, options);
  weft_tracks_add_all (self->index);
  weft_profile_add_producers (self->index);
  self->indexer = weft_indexer_new (self->index, on_indexed, self);
  self->viewport = weft_viewport_new (trace->range);
  self->filter = weft_matches_new (self->index);
  self->search = weft_matches_new (self->index);
  self->bookmarks =
      weft_bookmark_model_new (trace, is_demo ? WEFT_BOOKMARKS_PRIVATE : WEFT_BOOKMARKS_DEFAULT);
  weft_indexer_run (self->indexer, trace);
  self->check_source = g_timeout_add_seconds (1, check_cache, self);
  return self;
}

void
weft_session_close (WeftSession *self)
{
  g_return_if_fail (WEFT_IS_SESSION (self));

  g_clear_handle_id (&self->check_source, g_source_remove);
  weft_session_stop_indexing (self);
  weft_matches_stop_counting (self->filter);
  weft_matches_stop_counting (self->search);
  /* These may hold references to the session. */
  g_list_store_remove_all (self->extra_lanes);
  g_list_store_remove_all (self->overlays);
}

WeftTrace *
weft_session_get_trace (WeftSession *self)
{
  g_return_val_if_fail (WEFT_IS_SESSION (self), NULL);

  return self->trace;
}

WeftIndex *
weft_session_get_index (WeftSession *self)
{
  g_return_val_if_fail (WEFT_IS_SESSION (self), NULL);

  return self->index;
}

WeftCatalog *
weft_session_get_catalog (WeftSession *self)
{
  g_return_val_if_fail (WEFT_IS_SESSION (self), NULL);

  return weft_indexer_get_catalog (self->indexer);
}

gboolean
weft_session_has_cpu_states (WeftSession *self)
{
  const GArray *cpus = weft_session_get_catalog (self)->cpus;

  for (guint i = 0; i < cpus->len; i++)
    if (g_array_index (cpus, WeftCpu, i).has_states)
      return TRUE;
  return FALSE;
}

WeftViewport *
weft_session_get_viewport (WeftSession *self)
{
  g_return_val_if_fail (WEFT_IS_SESSION (self), NULL);

  return self->viewport;
}

WeftSelection *
weft_session_get_selection (WeftSession *self)
{
  g_return_val_if_fail (WEFT_IS_SESSION (self), NULL);

  return self->selection;
}

void
weft_session_add_symbols (WeftSession *self, const char *path)
{
  g_return_if_fail (WEFT_IS_SESSION (self));
  g_return_if_fail (path != NULL);

  weft_index_add_symbol_path (self->index, path);
  weft_matches_renew (self->filter);
  weft_matches_renew (self->search);
  g_signal_emit (self, signals[SYMBOLS_CHANGED], 0, path);
}

WeftMatches *
weft_session_get_filter (WeftSession *self)
{
  g_return_val_if_fail (WEFT_IS_SESSION (self), NULL);

  return self->filter;
}

WeftMatches *
weft_session_get_search (WeftSession *self)
{
  g_return_val_if_fail (WEFT_IS_SESSION (self), NULL);

  return self->search;
}

WeftBookmarkModel *
weft_session_get_bookmarks (WeftSession *self)
{
  g_return_val_if_fail (WEFT_IS_SESSION (self), NULL);

  return self->bookmarks;
}

GListStore *
weft_session_get_extra_lanes (WeftSession *self)
{
  g_return_val_if_fail (WEFT_IS_SESSION (self), NULL);

  return self->extra_lanes;
}

GListStore *
weft_session_get_overlays (WeftSession *self)
{
  g_return_val_if_fail (WEFT_IS_SESSION (self), NULL);

  return self->overlays;
}

GtkStringList *
weft_session_get_field_columns (WeftSession *self)
{
  g_return_val_if_fail (WEFT_IS_SESSION (self), NULL);

  return self->field_columns;
}

const GArray *
weft_session_get_pins (WeftSession *self)
{
  g_return_val_if_fail (WEFT_IS_SESSION (self), NULL);

  return self->pins;
}

const GArray *
weft_session_get_highlight (WeftSession *self)
{
  g_return_val_if_fail (WEFT_IS_SESSION (self), NULL);

  return self->highlight;
}

WeftTimeStyle
weft_session_get_time_style (WeftSession *self)
{
  return self->time_style;
}

void
weft_session_set_trace (WeftSession *self, WeftTrace *successor)
{
  g_return_if_fail (WEFT_IS_SESSION (self));
  g_return_if_fail (successor != NULL);

  g_autoptr (WeftTrace) previous = self->trace;

  self->trace = weft_trace_ref (successor);
  self->has_grown = TRUE;
  if (!self->stopped)
    weft_indexer_run (self->indexer, successor);
  weft_viewport_set_bounds (self->viewport, successor->range);
  g_signal_emit (self, signals[TRACE_CHANGED], 0);
}

void
weft_session_set_is_stream (WeftSession *self, gboolean is_stream)
{
  g_return_if_fail (WEFT_IS_SESSION (self));

  self->is_stream = is_stream;
}

gboolean
weft_session_is_stream (WeftSession *self)
{
  g_return_val_if_fail (WEFT_IS_SESSION (self), FALSE);

  return self->is_stream;
}

gboolean
weft_session_is_indexing (WeftSession *self)
{
  g_return_val_if_fail (WEFT_IS_SESSION (self), FALSE);

  return weft_indexer_is_running (self->indexer);
}

void
weft_session_stop_indexing (WeftSession *self)
{
  g_return_if_fail (WEFT_IS_SESSION (self));

  self->stopped = TRUE;
  weft_indexer_stop (self->indexer);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_INDEXING]);
}

void
weft_session_resume_indexing (WeftSession *self)
{
  g_return_if_fail (WEFT_IS_SESSION (self));

  self->stopped = self->has_failed = FALSE;
  weft_indexer_run (self->indexer, self->trace);
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_INDEXING]);
}

void
weft_session_set_time_style (WeftSession *self, WeftTimeStyle style)
{
  g_return_if_fail (WEFT_IS_SESSION (self));

  if (self->time_style == style)
    return;
  self->time_style = style;
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_TIME_STYLE]);
}

char *
weft_session_format_time (WeftSession *self, WeftTime time)
{
  g_return_val_if_fail (WEFT_IS_SESSION (self), NULL);

  return weft_time_format (time, weft_trace_time_base (self->trace), self->time_style);
}

char *
weft_session_format_duration (WeftSession *self, gint64 ns)
{
  g_return_val_if_fail (WEFT_IS_SESSION (self), NULL);

  return weft_span_format (ns, weft_trace_time_base (self->trace));
}

static int
find_pin (WeftSession *self, const WeftLaneKey *lane)
{
  for (guint i = 0; i < self->pins->len; i++)
    if (weft_lane_key_equal (&g_array_index (self->pins, WeftLaneKey, i), lane))
      return (int) i;
  return -1;
}

gboolean
weft_session_is_pinned (WeftSession *self, const WeftLaneKey *lane)
{
  g_return_val_if_fail (WEFT_IS_SESSION (self), FALSE);

  return find_pin (self, lane) >= 0;
}

void
weft_session_set_pinned (WeftSession *self, const WeftLaneKey *lane, gboolean pinned)
{
  g_return_if_fail (WEFT_IS_SESSION (self));

  int position = find_pin (self, lane);

  if (pinned == (position >= 0))
    return;
  if (pinned)
    g_array_append_vals (self->pins, lane, 1);
  else
    g_array_remove_index (self->pins, position);
  g_signal_emit (self, signals[PINS_CHANGED], 0);
}

void
weft_session_reveal_lane (WeftSession *self, const WeftLaneKey *lane)
{
  g_return_if_fail (WEFT_IS_SESSION (self));

  g_signal_emit (self, signals[REVEAL_LANE], 0, lane);
}

void
weft_session_set_highlight (WeftSession *self, const WeftHighlight *steps, guint n_steps)
{
  g_return_if_fail (WEFT_IS_SESSION (self));

  g_array_set_size (self->highlight, 0);
  g_array_append_vals (self->highlight, steps, n_steps);
  g_signal_emit (self, signals[HIGHLIGHT_CHANGED], 0);
}

void
weft_session_say (WeftSession *self, const char *format, ...)
{
  g_autofree char *text = NULL;
  va_list arguments;

  g_return_if_fail (WEFT_IS_SESSION (self));

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  weft_session_offer (self, text, NULL, NULL);
}

void
weft_session_offer (WeftSession *self, const char *text, const char *label, const char *action)
{
  g_return_if_fail (WEFT_IS_SESSION (self));

  g_signal_emit (self, signals[TOAST], 0, text, label, action);
}

gboolean
weft_session_check_range (WeftSession *self, WeftRange range, GError **error)
{
  g_return_val_if_fail (WEFT_IS_SESSION (self), FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  WeftRange whole = self->trace->range;
  gboolean is_early = range.end < whole.begin;
  g_autofree char *distance = NULL;

  if (weft_range_overlaps (range, whole))
    return TRUE;
  distance = weft_session_format_duration (self, is_early ? whole.begin - range.end
                                                          : range.begin - whole.end);
  g_set_error (error, WEFT_ERROR, WEFT_ERROR_USAGE,
               is_early ? _ ("That time is %s before the trace begins")
                        : _ ("That time is %s after the trace ends"),
               distance);
  return FALSE;
}
