#include "ui/timeline/weft-lane-model.h"

#include "ui/session/weft-job.h"
#include "ui/timeline/weft-process-lane.h"
#include "ui/timeline/weft-trace-lane.h"
#include "ui/widgets/weft-view-actions.h"

#define MAX_LANES 4000
#define MAX_STRETCH 4
/* Lanes do not come and go while the user is still moving. */
#define REST_MS 150

struct _WeftLaneModel
{
  GObject parent_instance;

  WeftSession *session;
  WeftJob *builder;
  guint refresh_source;
  WeftLaneList *list;
  GHashTable *lanes;        /* by WeftLaneKey: made as they come into sight */
  GHashTable *stream_lanes; /* by index */
  GHashTable *sums;         /* by the id of a process's group */

  char *search;
  WeftLaneOrder order;
  gboolean hide_idle;
  gboolean hide_absent;
  gboolean has_wanted;
  WeftLaneKey wanted;
  gboolean collapse_processes;
  GHashTable *toggled;
  GArray *moves;
  double stretch;
};

G_DEFINE_FINAL_TYPE (WeftLaneModel, weft_lane_model, G_TYPE_OBJECT)

enum
{
  PROP_SEARCH = 1,
  PROP_ORDER,
  PROP_HIDE_IDLE,
  PROP_HIDE_ABSENT,
  N_PROPS
};

static const char *const order_names[] = { "cpu-time", "name", "id" };
static guint changed_signal;

static gpointer
build (gpointer query, GCancellable *cancellable, GError **error)
{
  return weft_lane_list_new (query, cancellable);
}

static void
on_built (gpointer owner, gpointer query, gpointer list, const GError *error)
{
  WeftLaneModel *self = owner;
  WeftLaneList *before = self->list;

  self->list = weft_lane_list_ref (list);
  g_signal_emit (self, changed_signal, 0, before);
  g_clear_pointer (&before, weft_lane_list_unref);
}

static const WeftJobFuncs build_funcs = { build, on_built, (GDestroyNotify) weft_lane_query_free,
                                          (GDestroyNotify) weft_lane_list_unref };

static gboolean
on_refresh_due (gpointer data)
{
  WeftLaneModel *self = data;
  GListModel *extra_lanes = G_LIST_MODEL (weft_session_get_extra_lanes (self->session));
  g_autofree gpointer *toggled = g_hash_table_get_keys_as_array (self->toggled, NULL);
  WeftLaneQuery *query = g_new (WeftLaneQuery, 1);

  *query = (WeftLaneQuery){
    .index = weft_index_ref (weft_session_get_index (self->session)),
    .range = weft_viewport_get_target (weft_session_get_viewport (self->session)),
    .search = self->search && *self->search ? g_strdup (self->search) : NULL,
    .order = self->order,
    .hide_idle = self->hide_idle,
    .hide_absent = self->hide_absent,
    .has_wanted = self->has_wanted,
    .wanted = self->wanted,
    .collapse_processes = self->collapse_processes,
    .toggled = g_strdupv ((char **) toggled),
    .pins = g_array_copy ((GArray *) weft_session_get_pins (self->session)),
    .moves = g_array_copy (self->moves),
    .stretch = self->stretch,
    .extra_lanes = g_ptr_array_new_with_free_func (g_object_unref),
  };
  for (guint i = 0; i < g_list_model_get_n_items (extra_lanes); i++)
    g_ptr_array_add (query->extra_lanes, g_list_model_get_item (extra_lanes, i));
  weft_job_queue (self->builder, query);
  self->refresh_source = 0;
  return G_SOURCE_REMOVE;
}

static void
refresh_after (WeftLaneModel *self, guint delay_ms)
{
  g_clear_handle_id (&self->refresh_source, g_source_remove);
  self->refresh_source = g_timeout_add (delay_ms, on_refresh_due, self);
}

static void
refresh (WeftLaneModel *self)
{
  refresh_after (self, 0);
}

static void
on_range_changed (WeftLaneModel *self)
{
  if (self->hide_idle || self->hide_absent || !weft_session_get_catalog (self->session)->complete)
    refresh_after (self, REST_MS);
}

void
weft_lane_model_keep_lane (WeftLaneModel *self, const WeftLaneKey *key)
{
  self->has_wanted = TRUE;
  self->wanted = *key;
}

static gboolean
lists_thread (const WeftLaneList *list, const WeftLaneKey *key)
{
  int index = weft_lane_list_find (list, key);
  const WeftLaneRow *row = index >= 0 ? weft_lane_list_row (list, index) : NULL;

  /* It may have found another that had the same id. */
  return row != NULL && row->kind == WEFT_ROW_THREAD
         && weft_catalog_thread (list->catalog, row->item)->birth == key->birth;
}

/* A lane that the user is led to must be there to be seen. */
static void
want_lane (WeftLaneModel *self, const WeftLaneKey *key)
{
  if (!key || key->kind != WEFT_LANE_THREAD)
    return;
  weft_lane_model_keep_lane (self, key);
  if (self->list && !lists_thread (self->list, key))
    refresh (self);
}

static void
on_selection_changed (WeftLaneModel *self, WeftSelection *selection)
{
  want_lane (self, weft_selection_get_lane (selection));
}

static void
weft_lane_model_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  WeftLaneModel *self = WEFT_LANE_MODEL (object);

  if (id == PROP_HIDE_IDLE || id == PROP_HIDE_ABSENT)
    g_value_set_boolean (value, id == PROP_HIDE_IDLE ? self->hide_idle : self->hide_absent);
  else
    g_value_set_string (value, id == PROP_SEARCH ? self->search : order_names[self->order]);
}

static void
weft_lane_model_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  WeftLaneModel *self = WEFT_LANE_MODEL (object);

  self->has_wanted = FALSE;
  if (id == PROP_ORDER)
    g_array_set_size (self->moves, 0);
  if (id == PROP_SEARCH)
    {
      g_free (self->search);
      self->search = g_strstrip (g_strdup (g_value_get_string (value) ?: ""));
    }
  else if (id == PROP_HIDE_IDLE)
    self->hide_idle = g_value_get_boolean (value);
  else if (id == PROP_HIDE_ABSENT)
    self->hide_absent = g_value_get_boolean (value);
  else
    for (guint i = 0; i < G_N_ELEMENTS (order_names); i++)
      if (g_strcmp0 (g_value_get_string (value), order_names[i]) == 0)
        self->order = i;
  refresh (self);
}

static void
weft_lane_model_finalize (GObject *object)
{
  WeftLaneModel *self = WEFT_LANE_MODEL (object);

  g_clear_handle_id (&self->refresh_source, g_source_remove);
  weft_job_free (self->builder);
  g_clear_pointer (&self->list, weft_lane_list_unref);
  g_hash_table_unref (self->lanes);
  g_hash_table_unref (self->stream_lanes);
  g_hash_table_unref (self->sums);
  g_hash_table_unref (self->toggled);
  g_array_unref (self->moves);
  g_free (self->search);
  g_object_unref (self->session);
  G_OBJECT_CLASS (weft_lane_model_parent_class)->finalize (object);
}

static void
weft_lane_model_class_init (WeftLaneModelClass *class)
{
  GObjectClass *object_class = G_OBJECT_CLASS (class);
  GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS;
  static GParamSpec *properties[N_PROPS];

  object_class->get_property = weft_lane_model_get_property;
  object_class->set_property = weft_lane_model_set_property;
  object_class->finalize = weft_lane_model_finalize;

  properties[PROP_SEARCH] = g_param_spec_string ("search", NULL, NULL, NULL, flags);
  properties[PROP_ORDER] = g_param_spec_string ("order", NULL, NULL, order_names[0], flags);
  properties[PROP_HIDE_IDLE] = g_param_spec_boolean ("hide-idle", NULL, NULL, FALSE, flags);
  properties[PROP_HIDE_ABSENT] = g_param_spec_boolean ("hide-absent", NULL, NULL, TRUE, flags);
  g_object_class_install_properties (object_class, N_PROPS, properties);

  changed_signal = g_signal_new ("changed", WEFT_TYPE_LANE_MODEL, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
}

static void
weft_lane_model_init (WeftLaneModel *self)
{
  self->hide_absent = TRUE;
  self->stretch = 1;
  self->moves = g_array_new (FALSE, FALSE, sizeof (WeftLaneMove));
  self->sums = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_object_unref);
  self->builder = weft_job_new (&build_funcs, self);
  self->lanes =
      g_hash_table_new_full (weft_lane_key_hash, weft_lane_key_equal, NULL, g_object_unref);
  self->stream_lanes = g_hash_table_new_full (NULL, NULL, NULL, g_object_unref);
  self->toggled = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
}

WeftLaneModel *
weft_lane_model_new (WeftSession *session)
{
  WeftLaneModel *self = g_object_new (WEFT_TYPE_LANE_MODEL, NULL);

  g_return_val_if_fail (WEFT_IS_SESSION (session), NULL);

  self->session = g_object_ref (session);
  weft_watch (session, "catalog-changed", refresh, self);
  weft_watch (session, "pins-changed", refresh, self);
  weft_watch (session, "reveal-lane", want_lane, self);
  weft_watch (weft_session_get_selection (session), "changed", on_selection_changed, self);
  weft_watch (weft_session_get_extra_lanes (session), "items-changed", refresh, self);
  weft_watch (weft_session_get_viewport (session), "changed", on_range_changed, self);
  refresh (self);
  return self;
}

const WeftLaneList *
weft_lane_model_get_list (WeftLaneModel *self)
{
  g_return_val_if_fail (WEFT_IS_LANE_MODEL (self), NULL);

  return self->list;
}

gboolean
weft_lane_model_is_busy (WeftLaneModel *self)
{
  g_return_val_if_fail (WEFT_IS_LANE_MODEL (self), FALSE);

  return self->refresh_source || weft_job_is_busy (self->builder);
}

static WeftLane *
keep (WeftLaneModel *self, WeftLane *lane)
{
  if (g_hash_table_size (self->lanes) >= MAX_LANES)
    g_hash_table_remove_all (self->lanes);
  g_hash_table_insert (self->lanes, (gpointer) weft_lane_get_key (lane), lane);
  return lane;
}

static WeftLane *
get_cpu_lane (WeftLaneModel *self, const WeftCpu *cpu)
{
  WeftLaneKey key = weft_lane_key_for_cpu (cpu, WEFT_LANE_CPU);

  return g_hash_table_lookup (self->lanes, &key)
             ?: keep (self, weft_trace_lane_new_for_cpu (self->list->trace, cpu));
}

static WeftLane *
get_thread_lane (WeftLaneModel *self, const WeftThread *thread)
{
  WeftLaneKey key = weft_lane_key_for_thread (thread);
  WeftLane *lane = g_hash_table_lookup (self->lanes, &key);

  if (!lane)
    return keep (self, weft_trace_lane_new_for_thread (thread));
  weft_trace_lane_update_thread (WEFT_TRACE_LANE (lane), thread);
  return lane;
}

static WeftLane *
get_stream_lane (WeftLaneModel *self, guint stream)
{
  if (!g_hash_table_contains (self->stream_lanes, GUINT_TO_POINTER (stream)))
    g_hash_table_insert (self->stream_lanes, GUINT_TO_POINTER (stream),
                         weft_trace_lane_new_for_stream (self->list->trace, stream));
  return g_hash_table_lookup (self->stream_lanes, GUINT_TO_POINTER (stream));
}

WeftLane *
weft_lane_model_get_lane (WeftLaneModel *self, guint index)
{
  const WeftLaneRow *row = weft_lane_list_row (self->list, index);

  switch (row->kind)
    {
    case WEFT_ROW_CPU:
      return get_cpu_lane (self, &g_array_index (self->list->catalog->cpus, WeftCpu, row->item));
    case WEFT_ROW_THREAD:
      return get_thread_lane (self, weft_catalog_thread (self->list->catalog, row->item));
    case WEFT_ROW_STREAM:
      return get_stream_lane (self, row->item);
    case WEFT_ROW_EXTRA:
      return self->list->extra_lanes->pdata[row->item];
    default:
      return NULL;
    }
}

void
weft_lane_model_toggle_group (WeftLaneModel *self, const char *id)
{
  if (!g_hash_table_remove (self->toggled, id))
    g_hash_table_add (self->toggled, g_strdup (id));
  refresh (self);
}

void
weft_lane_model_collapse_processes (WeftLaneModel *self, gboolean collapse)
{
  self->collapse_processes = collapse;
  g_hash_table_remove_all (self->toggled);
  refresh (self);
}

WeftLane *
weft_lane_model_get_sum (WeftLaneModel *self, const WeftLaneGroup *group)
{
  WeftLane *lane = g_hash_table_lookup (self->sums, group->id);

  if (!group->threads)
    return NULL;
  if (lane && weft_process_lane_is_of (WEFT_PROCESS_LANE (lane), group->threads))
    return lane;
  if (g_hash_table_size (self->sums) >= MAX_LANES)
    g_hash_table_remove_all (self->sums);
  g_hash_table_insert (self->sums, g_strdup (group->id),
                       lane = weft_process_lane_new (group->threads));
  return lane;
}

void
weft_lane_model_move (WeftLaneModel *self, guint row, guint target)
{
  WeftLaneMove move = { weft_lane_list_identify (self->list, row),
                        weft_lane_list_identify (self->list, target), target > row };

  g_array_append_val (self->moves, move);
  refresh (self);
}

void
weft_lane_model_stretch (WeftLaneModel *self, double step)
{
  self->stretch = CLAMP (self->stretch + step, 1, MAX_STRETCH);
  refresh (self);
}
