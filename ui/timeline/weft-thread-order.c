#include "ui/timeline/weft-thread-order.h"

#include "core/state/weft-linux.h"
#include "ui/timeline/weft-trace-lane.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

gboolean
weft_lane_query_matches (const WeftLaneQuery *query, const char *text)
{
  g_autofree char *folded = NULL, *wanted = NULL;

  if (!query->search)
    return TRUE;
  if (g_str_is_ascii (query->search))
    return strcasestr (text, query->search) != NULL;
  folded = g_utf8_casefold (text, -1);
  wanted = g_utf8_casefold (query->search, -1);
  return strstr (folded, wanted) != NULL;
}

int
weft_lane_query_fit (const WeftLaneQuery *query, const WeftThread *thread)
{
  g_autofree char *id = query->search ? weft_thread_format_id (thread) : NULL;

  if (id && (g_str_equal (id, query->search) || g_str_equal (thread->name, query->search)))
    return 2;
  return weft_lane_query_matches (query, thread->name) || g_str_has_prefix (id, query->search);
}

/* What has not been indexed may hold anything. */
static gboolean
is_indexed (const WeftLaneQuery *query)
{
  return weft_index_is_complete (query->index)
         || query->range.end < weft_index_get_frontier (query->index);
}

static gboolean
is_alive (const WeftThread *thread, WeftRange range)
{
  return weft_range_overlaps ((WeftRange){ thread->birth, thread->death }, range);
}

static gboolean
is_idle (const WeftLaneQuery *query, const WeftThread *thread)
{
  WeftLaneKey key = weft_lane_key_for_thread (thread);
  gint64 sums[WEFT_N_STATES];

  if (!thread->has_states)
    return !weft_range_overlaps (thread->seen, query->range);
  if (!is_alive (thread, query->range))
    return TRUE;
  weft_lane_sum (query->index, &key, query->range, sums);
  for (WeftState state = 0; state < WEFT_N_STATES; state++)
    if (sums[state] > 0 && (weft_state_is_running (state) || weft_state_is_runnable (state)))
      return FALSE;
  return TRUE;
}

/* Beyond the frontier only ids are known, and each stands for the last thread that had it. */
static GPtrArray *
list_threads (const WeftCatalog *catalog, const WeftLaneQuery *query)
{
  g_autoptr (GHashTable) ids =
      g_hash_table_new_full (weft_lane_key_hash, weft_lane_key_equal, g_free, NULL);
  gboolean is_beyond =
      !catalog->complete && query->range.begin > weft_index_get_frontier (query->index);
  GPtrArray *threads = g_ptr_array_sized_new (catalog->threads->len);

  for (guint i = catalog->threads->len; i-- > 0;)
    {
      const WeftThread *thread = weft_catalog_thread (catalog, i);
      WeftLaneKey id = { WEFT_LANE_THREAD, thread->machine, thread->tid };

      if (!is_beyond || g_hash_table_add (ids, g_memdup2 (&id, sizeof id)))
        g_ptr_array_add (threads, (gpointer) thread);
    }
  return threads;
}

static gboolean
is_listed (const WeftLaneQuery *query, const WeftThread *thread, gboolean is_in_found_process)
{
  if (query->has_wanted && query->wanted.kind == WEFT_LANE_THREAD && query->wanted.id == thread->tid
      && query->wanted.machine == thread->machine
      && (!is_indexed (query)
          || is_alive (thread, (WeftRange){ query->wanted.birth, query->wanted.birth })))
    return TRUE;
  if (!is_in_found_process && weft_lane_query_fit (query, thread) == 0)
    return FALSE;
  if (!is_indexed (query))
    return TRUE;
  return query->hide_idle ? !is_idle (query, thread)
                          : !query->hide_absent || query->search || is_alive (thread, query->range);
}

static int
compare_by_order (const WeftThread *a,
                  gint64 a_ns,
                  const WeftThread *b,
                  gint64 b_ns,
                  WeftLaneOrder order)
{
  int result = 0;

  if (order == WEFT_SORT_CPU_TIME)
    result = COMPARE (weft_thread_is_tracer (a), weft_thread_is_tracer (b)) ?: COMPARE (b_ns, a_ns);
  else if (order == WEFT_SORT_NAME)
    result = g_ascii_strcasecmp (a->name, b->name);
  return result ?: COMPARE (a->machine, b->machine) ?: COMPARE (a->tid, b->tid) ?: COMPARE (a->birth, b->birth);
}

static int
compare_threads (gconstpointer first, gconstpointer second, gpointer order)
{
  const WeftThread *a = *(const WeftThread *const *) first,
                   *b = *(const WeftThread *const *) second;

  return COMPARE (a->machine, b->machine) ?: COMPARE (a->pid, b->pid) ?: compare_by_order (a, a->times.running_ns, b, b->times.running_ns, GPOINTER_TO_INT (order));
}

static int
compare_processes (gconstpointer first, gconstpointer second, gpointer order)
{
  const WeftProcess *a = first, *b = second;

  return compare_by_order (a->leader, a->running_ns, b->leader, b->running_ns,
                           GPOINTER_TO_INT (order));
}

/* Returns the end of the process whose threads start at `first`. */
static guint
survey_process (GPtrArray *all, guint first, WeftProcess *process)
{
  const WeftThread *head = all->pdata[first];
  guint end = first;

  process->leader = head;
  for (; end < all->len; end++)
    {
      const WeftThread *thread = all->pdata[end];

      if (end > first
          && (head->pid < 0 || thread->pid != head->pid || thread->machine != head->machine))
        break;
      if (thread->tid == thread->pid)
        process->leader = thread;
      process->running_ns += thread->times.running_ns;
    }
  return end;
}

void
weft_thread_order_init (WeftThreadOrder *self,
                        const WeftCatalog *catalog,
                        const WeftLaneQuery *query,
                        GCancellable *cancellable)
{
  g_autoptr (GPtrArray) all = list_threads (catalog, query);

  self->threads = g_ptr_array_new ();
  self->processes = g_array_new (FALSE, FALSE, sizeof (WeftProcess));
  g_ptr_array_sort_with_data (all, compare_threads, GINT_TO_POINTER (query->order));

  for (guint i = 0; i < all->len && !g_cancellable_is_cancelled (cancellable);)
    {
      WeftProcess process = { .first = self->threads->len };
      guint end = survey_process (all, i, &process);
      gboolean all_found = weft_lane_query_fit (query, process.leader) > 0;

      for (; i < end; i++)
        {
          const WeftThread *thread = all->pdata[i];

          if (!is_listed (query, thread, all_found))
            continue;
          g_ptr_array_add (self->threads, all->pdata[i]);
          /* Of the processes that had this id, one that is in sight gives the name. */
          if (thread->tid == thread->pid)
            process.leader = thread;
        }
      process.n_threads = self->threads->len - process.first;
      if (process.n_threads > 0)
        g_array_append_val (self->processes, process);
    }
  g_array_sort_with_data (self->processes, compare_processes, GINT_TO_POINTER (query->order));
}

void
weft_thread_order_clear (WeftThreadOrder *self)
{
  g_ptr_array_unref (self->threads);
  g_array_unref (self->processes);
}

void
weft_thread_find_busiest (const WeftCatalog *catalog, guint32 tids[WEFT_N_COLORS])
{
  gint64 times[WEFT_N_COLORS] = { 0 };

  for (guint i = 0; i < catalog->threads->len; i++)
    {
      const WeftThread *thread = weft_catalog_thread (catalog, i);
      guint32 tid = (guint32) thread->tid;
      gint64 ns = thread->times.running_ns;

      if (ns <= times[WEFT_N_COLORS - 1] || weft_thread_is_tracer (thread))
        continue;
      for (guint rank = 0; rank < WEFT_N_COLORS; rank++)
        if (ns > times[rank])
          {
            guint32 lesser_tid = tids[rank];
            gint64 lesser_ns = times[rank];

            tids[rank] = tid;
            times[rank] = ns;
            tid = lesser_tid;
            ns = lesser_ns;
          }
    }
}
