#include "ui/timeline/weft-lane-list.h"

#include <glib/gi18n.h>

#include "core/base/weft-bisect.h"
#include "core/base/weft-counted.h"
#include "ui/timeline/weft-thread-order.h"
#include "ui/timeline/weft-trace-lane.h"

#define GROUP_HEIGHT 22
#define MAX_SUMMED_THREADS 64
#define MAX_SURVEYED_THREADS 400

typedef struct
{
  WeftLaneKey key;
  guint row;
} Place;

typedef struct
{
  WeftLaneList *list;
  const WeftLaneQuery *query;
  GHashTable *pins;     /* of WeftLaneKey */
  GHashTable *children; /* WeftLaneKey to a GArray of places in the extra lanes */
  gboolean collapsed;   /* the group that is being filled */
} Builder;

static void
add_row (Builder *builder, WeftRowKind kind, guint item, int depth, int height)
{
  WeftLaneRow row = { builder->list->height,
                      kind == WEFT_ROW_GROUP ? height : (int) (height * builder->query->stretch),
                      kind, depth, item };

  if (builder->collapsed)
    return;
  g_array_append_val (builder->list->rows, row);
  builder->list->height += row.height;
}

/* Takes `id` and `subtitle`. */
static void
begin_group (Builder *builder, char *id, const char *title, char *subtitle, gboolean collapsed)
{
  gboolean toggled = g_strv_contains ((const char *const *) builder->query->toggled, id);
  WeftLaneGroup group = { id, g_strdup (title), subtitle,
                          !builder->query->search && collapsed != toggled };

  builder->collapsed = FALSE;
  add_row (builder, WEFT_ROW_GROUP, builder->list->groups->len, 0, GROUP_HEIGHT);
  g_array_append_val (builder->list->groups, group);
  builder->collapsed = group.collapsed;
}

static void
add_extra (Builder *builder, guint item, int depth)
{
  add_row (builder, WEFT_ROW_EXTRA, item, depth,
           weft_lane_get_height (builder->list->extra_lanes->pdata[item]));
}

static void
add_lane (Builder *builder, WeftLaneKey key, guint item, int depth)
{
  GArray *children = g_hash_table_lookup (builder->children, &key);
  gboolean is_cpu = key.kind != WEFT_LANE_THREAD;
  Place place = { key };

  add_row (builder, is_cpu ? WEFT_ROW_CPU : WEFT_ROW_THREAD, item, depth,
           is_cpu ? WEFT_CPU_LANE_HEIGHT : WEFT_LANE_HEIGHT);
  place.row = builder->list->rows->len - 1;
  g_array_append_val (builder->list->places, place);
  for (guint i = 0; children && i < children->len; i++)
    add_extra (builder, g_array_index (children, guint, i), depth + 1);
}

static WeftLaneKey
cpu_key (const WeftCatalog *catalog, guint index)
{
  return weft_lane_key_for_cpu (&g_array_index (catalog->cpus, WeftCpu, index), WEFT_LANE_CPU);
}

static void
add_pinned (Builder *builder)
{
  const WeftCatalog *catalog = builder->list->catalog;
  g_autoptr (GHashTable) items = g_hash_table_new (NULL, NULL);
  GArray *pins = builder->query->pins;

  for (guint i = 0; pins->len > 0 && i < catalog->cpus->len + catalog->threads->len; i++)
    {
      gboolean is_cpu = i < catalog->cpus->len;
      guint item = is_cpu ? i : i - catalog->cpus->len;
      WeftLaneKey key = is_cpu ? cpu_key (catalog, item)
                               : weft_lane_key_for_thread (weft_catalog_thread (catalog, item));
      gpointer pin = g_hash_table_lookup (builder->pins, &key);

      if (pin)
        g_hash_table_insert (items, pin, GUINT_TO_POINTER (item));
    }
  for (guint i = 0; i < pins->len; i++)
    {
      WeftLaneKey *pin = &g_array_index (pins, WeftLaneKey, i);
      gpointer item;

      if (g_hash_table_lookup_extended (items, pin, NULL, &item))
        add_lane (builder, *pin, GPOINTER_TO_UINT (item), 1);
    }
  builder->list->n_pinned_rows = builder->list->rows->len;
}

/* CPUs stay during a search: they are what a thread is seen against. */
static void
add_cpus (Builder *builder)
{
  const WeftCatalog *catalog = builder->list->catalog;
  gboolean begun = FALSE;

  /* Switches need not say on which CPU they were. */
  for (guint i = 0; catalog->cpus->len == 0 && i < catalog->threads->len; i++)
    builder->list->has_states |= weft_catalog_thread (catalog, i)->switches > 0;
  for (guint i = 0; i < catalog->cpus->len; i++)
    {
      WeftLaneKey key = cpu_key (catalog, i);

      if (!g_array_index (catalog->cpus, WeftCpu, i).has_states)
        continue;
      builder->list->has_states = TRUE;
      if (g_hash_table_contains (builder->pins, &key))
        continue;
      if (!begun)
        begin_group (builder, g_strdup ("cpus"), _ ("CPUs"), NULL, FALSE);
      begun = TRUE;
      add_lane (builder, key, i, 1);
    }
}

static gboolean
is_listed (const Builder *builder, WeftLane *lane)
{
  return !weft_lane_get_aside (lane)
         || weft_lane_query_matches (builder->query, weft_lane_get_title (lane))
         || weft_lane_query_matches (builder->query, weft_lane_get_subtitle (lane) ?: "");
}

static void
add_extra_groups (Builder *builder, gboolean aside)
{
  GPtrArray *lanes = builder->list->extra_lanes;
  g_autoptr (GHashTable) done = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < lanes->len; i++)
    {
      const char *group = weft_lane_get_group (lanes->pdata[i]);

      if (!group || weft_lane_get_aside (lanes->pdata[i]) != aside
          || !is_listed (builder, lanes->pdata[i]) || !g_hash_table_add (done, (gpointer) group))
        continue;
      begin_group (
          builder, g_strconcat ("group:", group, NULL), group, NULL,
          (builder->list->has_states || !WEFT_LANE_GET_CLASS (lanes->pdata[i])->export_values)
              && weft_lane_get_aside (lanes->pdata[i]));
      for (guint j = i; j < lanes->len; j++)
        if (g_strcmp0 (weft_lane_get_group (lanes->pdata[j]), group) == 0
            && is_listed (builder, lanes->pdata[j]))
          add_extra (builder, j, 1);
    }
}

/* Streams are all that some traces have; beside states they are a detail, and start collapsed. */
static void
add_streams (Builder *builder)
{
  const WeftTrace *trace = builder->list->trace;
  const GArray *counts = builder->list->catalog->stream_counts;
  gboolean begun = FALSE;

  for (guint i = 0; i < trace->streams->len; i++)
    {
      const WeftStream *stream = weft_trace_stream (trace, i);

      if (builder->list->catalog->complete && i < counts->len
          && g_array_index (counts, guint64, i) == 0)
        continue;
      if (!weft_lane_query_matches (builder->query, stream->name)
          || (builder->query->hide_idle
              && weft_stream_estimate_bytes (stream, builder->query->range) == 0))
        continue;
      if (!begun)
        begin_group (builder, g_strdup ("streams"), _ ("Streams"), NULL, builder->list->has_states);
      begun = TRUE;
      add_row (builder, WEFT_ROW_STREAM, i, 1, WEFT_LANE_HEIGHT);
    }
}

static int
compare_running (gconstpointer a, gconstpointer b)
{
  gint64 first = (*(const WeftThread *const *) a)->times.running_ns;
  gint64 second = (*(const WeftThread *const *) b)->times.running_ns;

  return (first < second) - (first > second);
}

static void
sum_up (Builder *builder, const WeftThreadOrder *order, const WeftProcess *process)
{
  g_autofree const WeftThread **busiest =
      g_memdup2 (order->threads->pdata + process->first, process->n_threads * sizeof (gpointer));
  GArray *threads = g_array_new (FALSE, FALSE, sizeof (WeftLaneKey));

  qsort (busiest, process->n_threads, sizeof (gpointer), compare_running);
  for (guint i = 0; i < MIN (process->n_threads, MAX_SUMMED_THREADS); i++)
    g_array_append_vals (threads, (WeftLaneKey[]){ weft_lane_key_for_thread (busiest[i]) }, 1);
  g_array_index (builder->list->groups, WeftLaneGroup, builder->list->groups->len - 1).threads =
      threads;
}

static void
add_process (Builder *builder, const WeftThreadOrder *order, const WeftProcess *process)
{
  const WeftThread *leader = process->leader;
  gboolean is_group = process->n_threads > 1 || order->threads->pdata[process->first] != leader;

  /* Without a heading they would seem to belong to the CPUs. */
  if (!is_group && process == &g_array_index (order->processes, WeftProcess, 0))
    begin_group (builder, g_strdup ("threads"), _ ("Threads"), NULL, FALSE);
  else if (builder->list->groups->len > 0
           && g_str_has_prefix (
               g_array_index (builder->list->groups, WeftLaneGroup, builder->list->groups->len - 1)
                   .id,
               "process:"))
    builder->collapsed = FALSE;
  if (is_group)
    begin_group (builder,
                 g_strdup_printf ("process:%u:%" G_GINT64_FORMAT, leader->machine, leader->pid),
                 *leader->name ? leader->name : _ ("Process"),
                 g_strdup_printf ("%" G_GINT64_FORMAT "%s%s", leader->pid,
                                  leader->host != NULL ? " · " : "", leader->host ?: ""),
                 builder->query->collapse_processes);
  if (is_group && builder->collapsed && builder->list->has_states)
    sum_up (builder, order, process);
  for (guint i = 0; i < process->n_threads; i++)
    {
      const WeftThread *thread = order->threads->pdata[process->first + i];
      WeftLaneKey key = weft_lane_key_for_thread (thread);

      if (!g_hash_table_contains (builder->pins, &key))
        add_lane (builder, key, thread - weft_catalog_thread (builder->list->catalog, 0), is_group);
    }
}

static void
add_threads (Builder *builder, GCancellable *cancellable)
{
  WeftThreadOrder order;

  weft_thread_order_init (&order, builder->list->catalog, builder->query, cancellable);
  for (guint i = 0; i < order.processes->len; i++)
    add_process (builder, &order, &g_array_index (order.processes, WeftProcess, i));
  weft_thread_order_clear (&order);
}

static GHashTable *
index_children (GPtrArray *lanes)
{
  GHashTable *children = g_hash_table_new_full (weft_lane_key_hash, weft_lane_key_equal, NULL,
                                                (GDestroyNotify) g_array_unref);

  for (guint i = 0; i < lanes->len; i++)
    {
      const WeftLaneKey *key = weft_lane_get_key (lanes->pdata[i]);

      if (!key || weft_lane_get_group (lanes->pdata[i]))
        continue;
      if (!g_hash_table_contains (children, key))
        g_hash_table_insert (children, (gpointer) key, g_array_new (FALSE, FALSE, sizeof (guint)));
      g_array_append_val (g_hash_table_lookup (children, key), i);
    }
  return children;
}

/* Orders CPUs and threads by all but their birth. */
static int
compare_owners (const WeftLaneKey *a, const WeftLaneKey *b)
{
  int kinds = (a->kind == WEFT_LANE_THREAD) - (b->kind == WEFT_LANE_THREAD);

  return kinds ?: (int) (a->machine - b->machine) ?: (a->id > b->id) - (a->id < b->id);
}

static int
compare_places (gconstpointer first, gconstpointer second)
{
  const WeftLaneKey *a = first, *b = second;

  return compare_owners (a, b) ?: (a->birth > b->birth) - (a->birth < b->birth);
}

static guint
find_states (const WeftLaneList *self, WeftIndex *index, WeftLaneKey lane)
{
  gint64 sums[WEFT_N_STATES];
  guint states = 0;

  weft_lane_sum (index, &lane, self->trace->range, sums);
  for (WeftState state = 0; state < WEFT_N_STATES; state++)
    states |= (guint) (sums[state] > 0) << state;
  return states;
}

/* Small traces come from the tracers that know few states, and are cheap to look through. */
static guint
survey_states (const WeftLaneList *self, WeftIndex *index)
{
  const WeftCatalog *catalog = self->catalog;
  guint states = 0;

  if (!self->has_states)
    return 0;
  if (!catalog->complete || catalog->threads->len > MAX_SURVEYED_THREADS)
    return ~(1U << WEFT_STATE_OFF_CPU);
  for (guint i = 0; i < catalog->threads->len; i++)
    states |=
        find_states (self, index, weft_lane_key_for_thread (weft_catalog_thread (catalog, i)));
  for (guint i = 0; i < catalog->cpus->len; i++)
    states |= find_states (
        self, index,
        weft_lane_key_for_cpu (&g_array_index (catalog->cpus, WeftCpu, i), WEFT_LANE_IRQ));
  return states;
}

/* The first of those that fit best. */
static int
find_best_match (const WeftLaneList *self, const WeftLaneQuery *query)
{
  int best = -1, best_fit = 0;

  for (guint i = 0; query->search && i < self->rows->len; i++)
    {
      const WeftLaneRow *row = weft_lane_list_row (self, i);
      int fit = row->kind == WEFT_ROW_THREAD
                    ? weft_lane_query_fit (query, weft_catalog_thread (self->catalog, row->item))
                    : 0;

      if (fit > best_fit)
        {
          best = (int) i;
          best_fit = fit;
        }
    }
  return best;
}

static void
group_clear (gpointer data)
{
  WeftLaneGroup *group = data;

  g_free (group->id);
  g_free (group->title);
  g_free (group->subtitle);
  g_clear_pointer (&group->threads, g_array_unref);
}

WeftLaneList *
weft_lane_list_new (const WeftLaneQuery *query, GCancellable *cancellable)
{
  g_autoptr (GHashTable) pins = g_hash_table_new (weft_lane_key_hash, weft_lane_key_equal);
  g_autoptr (GHashTable) children = index_children (query->extra_lanes);
  WeftCatalog *catalog = weft_catalog_for_range (query->index, query->range, cancellable);
  g_autofree guint *moved = NULL;
  WeftLaneList *self;
  Builder builder;

  if (!catalog)
    return NULL;
  self = g_atomic_rc_box_new0 (WeftLaneList);
  self->trace = weft_index_dup_trace (query->index);
  self->catalog = catalog;
  self->range = query->range;
  self->stretch = query->stretch;
  weft_thread_find_busiest (catalog, self->busiest);
  self->extra_lanes = g_ptr_array_ref (query->extra_lanes);
  self->groups = g_array_new (FALSE, FALSE, sizeof (WeftLaneGroup));
  g_array_set_clear_func (self->groups, group_clear);
  self->rows = g_array_new (FALSE, FALSE, sizeof (WeftLaneRow));
  self->places = g_array_new (FALSE, FALSE, sizeof (Place));
  self->gaps = weft_gaps_list (self->trace, catalog->diagnostics);

  for (guint i = 0; i < query->pins->len; i++)
    g_hash_table_add (pins, &g_array_index (query->pins, WeftLaneKey, i));
  builder = (Builder){ self, query, pins, children };
  add_pinned (&builder);
  add_cpus (&builder);
  add_extra_groups (&builder, FALSE);
  add_extra_groups (&builder, TRUE);
  add_threads (&builder, cancellable);
  add_streams (&builder);
  moved = weft_lane_list_apply_moves (self, query->moves);
  for (guint i = 0; moved && i < self->places->len; i++)
    g_array_index (self->places, Place, i).row = moved[g_array_index (self->places, Place, i).row];
  g_array_sort (self->places, compare_places);
  self->states = survey_states (self, query->index);
  self->best_match = find_best_match (self, query);
  return self;
}

static void
list_clear (gpointer data)
{
  WeftLaneList *self = data;

  g_array_unref (self->gaps);
  g_array_unref (self->places);
  g_array_unref (self->rows);
  g_array_unref (self->groups);
  g_ptr_array_unref (self->extra_lanes);
  weft_catalog_unref (self->catalog);
  weft_trace_unref (self->trace);
}

WEFT_DEFINE_COUNTED (WeftLaneList, weft_lane_list, list_clear)

int
weft_lane_list_find (const WeftLaneList *self, const WeftLaneKey *key)
{
  const Place *places = (const Place *) self->places->data;
  guint low = WEFT_BISECT (self->places->len, at, compare_places (&places[at].key, key) <= 0);

  /* Of the threads that had this id, the last one born by then; or else the first. */
  if (low > 0 && compare_owners (&places[low - 1].key, key) == 0)
    return (int) places[low - 1].row;
  if (low < self->places->len && compare_owners (&places[low].key, key) == 0)
    return (int) places[low].row;
  return -1;
}

int
weft_lane_list_find_common (const WeftLaneList *self,
                            guint row,
                            const WeftLaneList *other,
                            guint *other_row)
{
  for (; row < self->rows->len; row++)
    {
      const WeftLaneRow *own = weft_lane_list_row (self, row);
      WeftLaneKey key;
      int found;

      if (own->kind != WEFT_ROW_THREAD)
        continue;
      key = weft_lane_key_for_thread (weft_catalog_thread (self->catalog, own->item));
      if ((found = weft_lane_list_find (other, &key)) >= 0)
        {
          *other_row = found;
          return (int) row;
        }
    }
  return -1;
}

guint
weft_lane_list_row_at (const WeftLaneList *self, double y)
{
  g_return_val_if_fail (self != NULL, 0);

  return WEFT_BISECT (self->rows->len, i,
                      weft_lane_list_row (self, i)->y + weft_lane_list_row (self, i)->height <= y);
}

void
weft_lane_query_free (WeftLaneQuery *query)
{
  weft_index_unref (query->index);
  g_free (query->search);
  g_strfreev (query->toggled);
  g_array_unref (query->pins);
  g_array_unref (query->moves);
  g_ptr_array_unref (query->extra_lanes);
  g_free (query);
}
