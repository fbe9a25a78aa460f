#include "timeline/weft-thread-order.h"

#include "timeline/weft-trace-lane.h"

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

static gboolean
is_found (const WeftLaneQuery *query, const WeftThread *thread)
{
  g_autofree char *id = NULL;

  if (weft_lane_query_matches (query, thread->name))
    return TRUE;
  id = weft_thread_format_id (thread);
  return g_str_has_prefix (id, query->search);
}

static gboolean
is_idle (const WeftLaneQuery *query, const WeftThread *thread)
{
  WeftLaneKey key = weft_lane_key_for_thread (thread);
  gint64 sums[WEFT_N_STATES];

  if (!weft_range_overlaps (thread->seen, query->range))
    return TRUE;
  if (!thread->has_states || query->range.end > weft_index_get_frontier (query->index))
    return FALSE;
  weft_lane_sum (query->index, &key, query->range, sums);
  for (WeftState state = 0; state < WEFT_N_STATES; state++)
    if (sums[state] > 0 && (weft_state_is_running (state) || weft_state_is_runnable (state)))
      return FALSE;
  return TRUE;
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
    result = COMPARE (b_ns, a_ns);
  else if (order == WEFT_SORT_NAME)
    result = g_ascii_strcasecmp (a->name, b->name);
  return result ?: COMPARE (a->machine, b->machine) ?: COMPARE (a->tid, b->tid) ?: COMPARE (a->birth, b->birth);
}

static int
compare_threads (gconstpointer first, gconstpointer second, gpointer order)
{
  const WeftThread *a = *(const WeftThread *const *) first,
                   *b = *(const WeftThread *const *) second;

  return COMPARE (a->machine, b->machine) ?: COMPARE (a->pid, b->pid) ?: compare_by_order (a, a->running_ns, b, b->running_ns, GPOINTER_TO_INT (order));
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
      process->running_ns += thread->running_ns;
    }
  return end;
}

void
weft_thread_order_init (WeftThreadOrder *self,
                        const WeftCatalog *catalog,
                        const WeftLaneQuery *query,
                        GCancellable *cancellable)
{
  g_autoptr (GPtrArray) all = g_ptr_array_sized_new (catalog->threads->len);

  self->threads = g_ptr_array_new ();
  self->processes = g_array_new (FALSE, FALSE, sizeof (WeftProcess));
  for (guint i = 0; i < catalog->threads->len; i++)
    g_ptr_array_add (all, (gpointer) weft_catalog_thread (catalog, i));
  g_ptr_array_sort_with_data (all, compare_threads, GINT_TO_POINTER (query->order));

  for (guint i = 0; i < all->len && !g_cancellable_is_cancelled (cancellable);)
    {
      WeftProcess process = { .first = self->threads->len };
      guint end = survey_process (all, i, &process);
      gboolean all_found = is_found (query, process.leader);

      for (; i < end; i++)
        if ((all_found || is_found (query, all->pdata[i]))
            && !(query->hide_idle && is_idle (query, all->pdata[i])))
          g_ptr_array_add (self->threads, all->pdata[i]);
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
