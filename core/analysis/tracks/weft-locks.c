#include "core/analysis/tracks/weft-locks.h"

#include "core/analysis/tracks/weft-span-pairs.h"

#define MAX_HOLDERS 1000

gboolean
weft_locks_build (WeftIndex *index, WeftProgress *progress, GError **error)
{
  static const char *const names[] = { WEFT_SPANS_LOCK_WAITS, WEFT_SPANS_LOCK_HOLDS,
                                       WEFT_SPANS_GIVES, NULL };
  g_autoptr (GPtrArray) kinds = NULL;

  g_return_val_if_fail (index != NULL, FALSE);

  kinds = weft_spans_list (index, NULL);
  for (guint i = 0; i < kinds->len; i++)
    if (g_strv_contains (names, weft_spans_get_name (kinds->pdata[i]))
        && !weft_producer_build (&weft_spans_get_tracks (kinds->pdata[i])->producer, progress,
                                 error))
      return FALSE;
  return TRUE;
}

static gboolean
search_waits (WeftIndex *index,
              const WeftLaneKey *thread,
              WeftRange range,
              WeftSpanTest test,
              gconstpointer data,
              WeftSpan *wait)
{
  g_return_val_if_fail (thread != NULL, FALSE);

  WeftSpans *waits = weft_spans_peek (index, WEFT_SPANS_LOCK_WAITS);

  return waits != NULL && weft_spans_search (waits, thread, range, test, data, wait);
}

static gboolean
lasts_beyond (const WeftSpan *wait, gconstpointer time)
{
  return wait->bar.end > *(const WeftTime *) time;
}

gboolean
weft_locks_find_wait (WeftIndex *index, const WeftLaneKey *thread, WeftTime time, WeftSpan *wait)
{
  return search_waits (index, thread, (WeftRange){ time, time }, lasts_beyond, &time, wait);
}

static gboolean
is_long (const WeftBar *wait)
{
  return wait->end - WEFT_MIN_CONTENDED_NS >= wait->begin;
}

static gboolean
is_long_within (const WeftSpan *wait, gconstpointer data)
{
  const WeftRange *range = data;

  return is_long (&wait->bar) && wait->bar.end > range->begin && wait->bar.begin < range->end;
}

gboolean
weft_locks_find_long_wait (WeftIndex *index,
                           const WeftLaneKey *thread,
                           WeftRange range,
                           WeftSpan *wait)
{
  return search_waits (index, thread, range, is_long_within, &range, wait);
}

WeftTime
weft_locks_find_longest_wait (WeftIndex *index, const WeftLaneKey *thread, WeftRange range)
{
  WeftRange longest = WEFT_RANGE_NONE;
  WeftSpan wait;

  while (range.begin < range.end && weft_locks_find_long_wait (index, thread, range, &wait))
    {
      WeftRange part = weft_range_intersect (range, (WeftRange){ wait.bar.begin, wait.bar.end });

      if (longest.begin == WEFT_TIME_NONE
          || (guint64) part.end - part.begin > (guint64) longest.end - longest.begin)
        longest = part;
      range.begin = part.end;
    }
  return longest.begin;
}

/* Each process has its own memory. */
static gboolean
is_same_lock (const WeftSpan *a, const WeftSpan *b)
{
  WeftIndex *index = weft_spans_get_tracks (a->spans)->producer.index;
  guint64 address = weft_spans_get_address (a->spans, &a->bar);
  WeftThread x, y;

  return address != 0 && address == weft_spans_get_address (b->spans, &b->bar)
         && weft_index_get_thread_by_key (index, &a->track.thread, &x)
         && weft_index_get_thread_by_key (index, &b->track.thread, &y) && x.machine == y.machine
         && x.pid == y.pid;
}

static gboolean
is_give_for (const WeftSpan *give, gconstpointer data)
{
  const WeftSpan *wait = data;

  return give->bar.end == wait->bar.end && is_same_lock (give, wait);
}

typedef struct
{
  const WeftSpan *wait;
  WeftTime time;
} Quest;

/* A hold that only the wait's own end has ended may have been over before, if the wait is brief. */
static gboolean
is_hold_for (const WeftSpan *hold, gconstpointer data)
{
  const Quest *quest = data;
  const WeftBar *wait = &quest->wait->bar;

  return hold->bar.begin < wait->end && hold->bar.end > quest->time
         && hold->track.thread.id != quest->wait->track.thread.id
         && ((hold->bar.is_whole && hold->bar.end < wait->end) || is_long (wait))
         && is_same_lock (hold, quest->wait);
}

static gboolean
find_hold (WeftSpans *holds, const WeftSpan *wait, WeftTime time, WeftHolder *holder)
{
  WeftRange range = { time, wait->bar.end };
  const WeftBar *hold = &holder->span.bar;

  if (!weft_spans_search (holds, NULL, range, is_hold_for, &(Quest){ wait, time }, &holder->span))
    return FALSE;
  holder->kind = hold->is_whole ? WEFT_HOLDER_CERTAIN : WEFT_HOLDER_PROBABLE;
  holder->thread = holder->span.track.thread;
  holder->range = weft_range_intersect (range, (WeftRange){ hold->begin, hold->end });
  return TRUE;
}

gboolean
weft_locks_find_holder (const WeftSpan *wait, WeftTime time, WeftHolder *holder)
{
  g_return_val_if_fail (wait != NULL, FALSE);
  g_return_val_if_fail (holder != NULL, FALSE);

  WeftIndex *index = weft_spans_get_tracks (wait->spans)->producer.index;
  WeftSpans *holds = weft_spans_peek (index, WEFT_SPANS_LOCK_HOLDS);
  WeftSpans *gives = weft_spans_peek (index, WEFT_SPANS_GIVES);

  time = MAX (time, wait->bar.begin);
  if (wait->spans != weft_spans_peek (index, WEFT_SPANS_LOCK_WAITS) || time >= wait->bar.end)
    return FALSE;
  if (holds != NULL && find_hold (holds, wait, time, holder))
    return TRUE;

  if (gives == NULL
      || !weft_spans_search (gives, &wait->track.thread,
                             (WeftRange){ wait->bar.end, wait->bar.end }, is_give_for, wait,
                             &holder->span))
    return FALSE;
  holder->range = (WeftRange){ time, holder->span.bar.begin };
  holder->kind =
      weft_tracks_get_sender (weft_spans_get_tracks (gives), &holder->span.bar, &holder->thread)
          ? WEFT_HOLDER_GIVER
          : WEFT_HOLDER_INTERRUPT;
  return holder->range.end > time;
}

gboolean
weft_locks_find_main_holder (const WeftSpan *wait, WeftHolder *holder)
{
  g_return_val_if_fail (wait != NULL, FALSE);
  g_return_val_if_fail (holder != NULL, FALSE);

  WeftHolder next = { .range.end = wait->bar.begin };
  guint n = 0;

  for (; n < MAX_HOLDERS && weft_locks_find_holder (wait, next.range.end, &next); n++)
    if (n == 0
        || (guint64) next.range.end - next.range.begin
               > (guint64) holder->range.end - holder->range.begin)
      *holder = next;
  return n > 0;
}
