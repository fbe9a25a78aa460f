/* A wake-up is stored only on the lane of the thread that it wakes, so that those that a thread
 * makes are found by reading the lanes of all that were active meanwhile. */
#include "core/analysis/causes/weft-wakeups.h"

#define FIRST_WINDOW_NS 100000
#define WINDOW_GROWTH 8

typedef struct
{
  WeftIndex *index;
  WeftCatalog *catalog;
  WeftProgress *progress;
  WeftRange range;
  guint limit;
  GArray *found;
} Search;

static WeftWakeup
describe (const WeftCatalog *catalog, const WeftThread *thread, const WeftInterval *woken)
{
  const WeftThread *waker = weft_waker_get_thread (catalog, woken);
  WeftWakeup wakeup = { woken->begin, -1, weft_lane_key_for_thread (thread), thread->name,
                        waker != NULL };

  if (waker != NULL)
    wakeup.waker = weft_lane_key_for_thread (waker);
  wakeup.waker_name = weft_waker_get_name (catalog, woken);
  wakeup.cpu = -1;
  wakeup.hex_id = thread->hex_id;
  return wakeup;
}

static int
compare_wakeups (gconstpointer a, gconstpointer b)
{
  const WeftWakeup *x = a, *y = b;

  return x->time != y->time ? (x->time > y->time) - (x->time < y->time)
                            : (x->woken.id > y->woken.id) - (x->woken.id < y->woken.id);
}

/* Once there are enough, no later one matters. */
static void
keep_first (Search *search)
{
  g_array_sort (search->found, compare_wakeups);
  if (search->found->len > 0 && search->found->len >= search->limit)
    {
      search->range.end =
          g_array_index (search->found, WeftWakeup, MAX (search->limit, 1) - 1).time;
      g_array_set_size (search->found, search->limit);
    }
}

/* `waker` is WEFT_NO_THREAD for any. */
static void
search_lane (Search *search, const WeftThread *thread, WeftThreadId waker)
{
  WeftLaneKey lane = weft_lane_key_for_thread (thread);
  g_autoptr (WeftIntervals) intervals = weft_intervals_new (
      search->index, &lane, (WeftRange){ search->range.begin - 1, WEFT_TIME_MAX });
  gboolean was_woken = FALSE, is_open = FALSE;
  WeftInterval interval;
  WeftWakeup wakeup = { 0 };

  for (guint n = 1; weft_intervals_next (intervals, &interval)
                    && (is_open || interval.begin <= search->range.end);
       n++)
    {
      if (n % 4096 == 0 && weft_progress_is_cancelled (search->progress))
        return;

      if (is_open && interval.state != WEFT_STATE_WOKEN)
        {
          if (weft_state_is_running (interval.state))
            {
              wakeup.latency_ns = interval.begin - wakeup.time;
              wakeup.cpu = interval.cpu;
            }
          if (g_array_append_val (search->found, wakeup)->len / 2 >= search->limit)
            keep_first (search);
          is_open = FALSE;
        }
      else if (interval.state == WEFT_STATE_WOKEN && !was_woken
               && interval.begin >= search->range.begin
               && (waker == WEFT_NO_THREAD
                   || (interval.waker_kind == WEFT_WAKER_THREAD && interval.waker_thread == waker)))
        {
          wakeup = describe (search->catalog, thread, &interval);
          is_open = TRUE;
        }
      was_woken = interval.state == WEFT_STATE_WOKEN;
    }
  if (is_open)
    g_array_append_val (search->found, wakeup);
}

static void
search_others (Search *search, WeftThreadId waker)
{
  const WeftCatalog *catalog = search->catalog;

  for (guint i = 0; i < catalog->threads->len && !weft_progress_is_cancelled (search->progress);
       i++)
    {
      const WeftThread *thread = weft_catalog_thread (catalog, i);

      if (i != waker && thread->has_states && weft_range_overlaps (thread->seen, search->range))
        search_lane (search, thread, waker);
    }
  keep_first (search);
}

static WeftThreadId
find_thread (WeftIndex *index, const WeftLaneKey *lane)
{
  return lane->kind == WEFT_LANE_THREAD
             ? weft_index_find_thread (index, lane->machine, lane->id, lane->birth)
             : WEFT_NO_THREAD;
}

GArray *
weft_wakeups_find (WeftIndex *index,
                   const WeftLaneKey *thread,
                   WeftRange range,
                   guint limit,
                   WeftProgress *progress)
{
  g_return_val_if_fail (index != NULL, NULL);

  g_autoptr (WeftCatalog) catalog = weft_index_dup_catalog (index);
  g_autoptr (GArray) found = g_array_new (FALSE, FALSE, sizeof (WeftWakeup));
  Search search = { index, catalog, progress, range, limit, found };
  WeftThreadId id = find_thread (index, thread);

  if (id < catalog->threads->len)
    {
      search_lane (&search, weft_catalog_thread (catalog, id), WEFT_NO_THREAD);
      search_others (&search, id);
    }
  return weft_progress_is_cancelled (progress) ? NULL : g_steal_pointer (&found);
}

static gint64
widen (gint64 window)
{
  return window < G_MAXINT64 / WINDOW_GROWTH ? window * WINDOW_GROWTH : window;
}

gboolean
weft_wakeups_find_waker (WeftIndex *index,
                         const WeftLaneKey *thread,
                         WeftTime time,
                         WeftWakeup *wakeup)
{
  g_return_val_if_fail (index != NULL, FALSE);

  g_autoptr (WeftCatalog) catalog = weft_index_dup_catalog (index);
  g_autoptr (GArray) found = g_array_new (FALSE, FALSE, sizeof (WeftWakeup));
  Search search = { index, catalog, NULL, { time + 1, time }, G_MAXUINT, found };
  WeftThreadId id = find_thread (index, thread);
  WeftInterval interval;

  if (id >= catalog->threads->len || !weft_interval_at (index, thread, time, &interval))
    return FALSE;
  if (weft_state_is_blocked (interval.state))
    search.range.begin = interval.end + 1;

  for (gint64 window = FIRST_WINDOW_NS;
       found->len == 0 && search.range.begin > weft_catalog_thread (catalog, id)->seen.begin;
       window = widen (window))
    {
      search.range = (WeftRange){ weft_time_clamp ((__int128) search.range.begin - window),
                                  search.range.begin - 1 };
      search_lane (&search, weft_catalog_thread (catalog, id), WEFT_NO_THREAD);
    }
  if (found->len > 0)
    *wakeup = g_array_index (found, WeftWakeup, found->len - 1);
  return found->len > 0;
}

gboolean
weft_wakeups_find_woken (WeftIndex *index,
                         const WeftLaneKey *thread,
                         WeftTime time,
                         WeftWakeup *wakeup,
                         WeftProgress *progress)
{
  g_return_val_if_fail (index != NULL, FALSE);

  g_autoptr (WeftCatalog) catalog = weft_index_dup_catalog (index);
  g_autoptr (GArray) found = g_array_new (FALSE, FALSE, sizeof (WeftWakeup));
  Search search = { index, catalog, progress, { time, time - 1 }, 1, found };
  WeftThreadId id = find_thread (index, thread);
  WeftTime end;

  if (id >= catalog->threads->len)
    return FALSE;

  end = MIN (weft_catalog_thread (catalog, id)->death, catalog->range.end);
  for (gint64 window = FIRST_WINDOW_NS; found->len == 0 && search.range.end < end;
       window = widen (window))
    {
      search.range = (WeftRange){ search.range.end + 1,
                                  weft_time_clamp ((__int128) search.range.end + window) };
      search_others (&search, id);
    }
  if (found->len == 0 || weft_progress_is_cancelled (progress))
    return FALSE;
  *wakeup = g_array_index (found, WeftWakeup, 0);
  return TRUE;
}
