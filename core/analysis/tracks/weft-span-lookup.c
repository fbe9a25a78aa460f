#include "core/analysis/tracks/weft-span-lookup.h"

#include "core/query/weft-intervals.h"

#define MAX_EVENTS_AT_ONCE 64
#define MAX_INTERVALS_IN_CALL 10000

/* No two threads have one id at one time, so that births need not agree. */
static gboolean
is_same_thread (const WeftLaneKey *a, const WeftLaneKey *b)
{
  return a->kind == b->kind && a->machine == b->machine && a->id == b->id;
}

gboolean
weft_spans_search (WeftSpans *spans,
                   const WeftLaneKey *thread,
                   WeftRange range,
                   WeftSpanTest test,
                   gconstpointer data,
                   WeftSpan *found)
{
  g_return_val_if_fail (spans != NULL, FALSE);
  g_return_val_if_fail (found != NULL, FALSE);

  WeftTracks *tracks = weft_spans_get_tracks (spans);
  g_autoptr (GArray) list = weft_tracks_list (tracks);
  gboolean has_found = FALSE;

  for (guint i = 0; i < list->len; i++)
    {
      WeftSpan span = { spans, g_array_index (list, WeftTrack, i) };
      g_autoptr (WeftBarReader) reader = NULL;

      if (thread != NULL && !is_same_thread (thread, &span.track.thread))
        continue;
      reader = weft_bar_reader_new (tracks, &span.track, (WeftRange){ range.begin - 1, range.end });
      while (weft_bar_reader_next (reader, &span.bar)
             && (!has_found || span.bar.begin < found->bar.begin))
        if (span.bar.end >= range.begin && (test == NULL || test (&span, data)))
          {
            *found = span;
            has_found = TRUE;
          }
    }
  return has_found;
}

static gboolean
has_range (const WeftSpan *span, gconstpointer data)
{
  const WeftRange *range = data;

  return span->bar.begin == range->begin
         && (span->bar.end == range->end
             || (!span->bar.is_whole && span->bar.end > range->end && range->end > range->begin));
}

static gboolean
has_range_and_no_thread (const WeftSpan *span, gconstpointer range)
{
  return span->track.thread.id <= 0 && has_range (span, range);
}

gboolean
weft_span_find (WeftIndex *index, const WeftLaneKey *thread, WeftRange range, WeftSpan *span)
{
  g_return_val_if_fail (index != NULL, FALSE);
  g_return_val_if_fail (span != NULL, FALSE);

  g_autoptr (GPtrArray) kinds = weft_spans_list (index, NULL);

  for (guint i = 0; i < kinds->len; i++)
    if (weft_spans_search (kinds->pdata[i], thread, (WeftRange){ range.begin, range.begin },
                           thread != NULL ? has_range : has_range_and_no_thread, &range, span))
      return TRUE;
  return FALSE;
}

gint64
weft_span_get_self_ns (const WeftSpan *self)
{
  g_return_val_if_fail (self != NULL, -1);

  WeftTracks *tracks = weft_spans_get_tracks (self->spans);
  g_autoptr (GArray) list = weft_tracks_list (tracks);
  WeftRange range = { self->bar.begin, self->bar.end };

  if (!self->bar.is_whole || !weft_spans_nest (self->spans))
    return -1;
  for (guint i = 0; i < list->len; i++)
    {
      const WeftTrack *track = &g_array_index (list, WeftTrack, i);

      if (track->depth == self->track.depth + 1
          && weft_lane_key_equal (&track->thread, &self->track.thread))
        return range.end - range.begin - weft_tracks_sum (tracks, track, range);
    }
  return range.end - range.begin;
}

static gboolean
is_whole (const WeftSpan *span, gconstpointer data)
{
  return span->bar.is_whole;
}

static gboolean
is_callback_of (const WeftSpan *callback, gconstpointer message)
{
  return callback->bar.is_whole && callback->bar.begin == ((const WeftSpan *) message)->bar.end;
}

static gboolean
is_message_for (const WeftSpan *message, gconstpointer callback)
{
  return is_callback_of (callback, message);
}

static gboolean
is_published_by (const WeftSpan *message, gconstpointer data)
{
  const WeftSpan *callback = data;
  WeftLaneKey sender;

  return message->bar.begin >= callback->bar.begin
         && weft_tracks_get_sender (weft_spans_get_tracks (message->spans), &message->bar, &sender)
         && is_same_thread (&sender, &callback->track.thread);
}

gboolean
weft_span_find_hop (const WeftSpan *self, gboolean is_forward, WeftSpan *hop)
{
  g_return_val_if_fail (self != NULL, FALSE);
  g_return_val_if_fail (hop != NULL, FALSE);

  WeftTracks *tracks = weft_spans_get_tracks (self->spans);
  WeftSpans *callbacks;
  WeftLaneKey sender;
  WeftSpan callback;

  if (!g_str_equal (weft_spans_get_name (self->spans), WEFT_SPANS_MESSAGES)
      || !weft_tracks_get_sender (tracks, &self->bar, &sender))
    return FALSE;
  callbacks = weft_spans_find (tracks->producer.index, WEFT_SPANS_CALLBACKS);
  if (is_forward)
    return weft_spans_search (callbacks, &self->track.thread,
                              (WeftRange){ self->bar.end, self->bar.end }, is_callback_of, self,
                              &callback)
           && weft_spans_search (self->spans, NULL,
                                 (WeftRange){ callback.bar.begin, callback.bar.end },
                                 is_published_by, &callback, hop);
  return weft_spans_search (callbacks, &sender, (WeftRange){ self->bar.begin, self->bar.begin },
                            is_whole, NULL, &callback)
         && weft_spans_search (self->spans, &sender,
                               (WeftRange){ callback.bar.begin, callback.bar.begin },
                               is_message_for, &callback, hop);
}

/* The thread's only event at `time`; with `spans`, its only one that has a part in those. */
static WeftRowPage *
fetch_sole_event (WeftIndex *index,
                  const WeftLaneKey *thread,
                  WeftTime time,
                  const WeftSpans *spans)
{
  g_autoptr (WeftRowList) rows = weft_row_list_new (index, NULL);
  WeftEventId id = weft_event_id_at (time);
  g_autoptr (WeftRowPage) page = weft_row_list_fetch (rows, &id, 0, MAX_EVENTS_AT_ONCE, NULL, NULL);
  guint n_found = 0;

  for (guint i = 0; page != NULL && i < page->rows->len; i++)
    {
      const WeftRow *row = &g_array_index (page->rows, WeftRow, i);

      if (row->id.order == time && row->stream->source->machine == thread->machine
          && (row->runner.known ? row->runner.tid : -1) == thread->id
          && (spans == NULL || weft_spans_want_class (spans, row->stream->source, row->class)))
        {
          id = row->id;
          n_found++;
        }
    }
  return n_found == 1 ? weft_row_list_fetch (rows, &id, 0, 1, NULL, NULL) : NULL;
}

void
weft_span_fetch_events (const WeftSpan *self, WeftRowPage **begin, WeftRowPage **end)
{
  g_return_if_fail (self != NULL);

  WeftTracks *tracks = weft_spans_get_tracks (self->spans);
  WeftLaneKey thread = self->track.thread;

  *end = self->bar.is_whole && self->bar.end > self->bar.begin
             ? fetch_sole_event (tracks->producer.index, &thread, self->bar.end, self->spans)
             : NULL;
  weft_tracks_get_sender (tracks, &self->bar, &thread);
  *begin = fetch_sole_event (tracks->producer.index, &thread, self->bar.begin, self->spans);
}

static WeftTime
find_entry (WeftIndex *index, const WeftLaneKey *thread, WeftInterval interval)
{
  const char *call = interval.detail;

  for (guint i = 0; !interval.entered; i++)
    if (i == MAX_INTERVALS_IN_CALL
        || !weft_interval_at (index, thread, interval.begin - 1, &interval)
        || g_strcmp0 (interval.detail, call) != 0 || interval.state == WEFT_STATE_UNKNOWN)
      return WEFT_TIME_NONE;
  return interval.begin;
}

static WeftTime
find_exit (WeftIndex *index, const WeftLaneKey *thread, const WeftInterval *within)
{
  g_autoptr (WeftIntervals) intervals =
      weft_intervals_new (index, thread, (WeftRange){ within->begin, WEFT_TIME_MAX });
  WeftInterval interval;

  for (guint i = 0; i < MAX_INTERVALS_IN_CALL && weft_intervals_next (intervals, &interval); i++)
    if (interval.begin < within->end)
      continue;
    else if (interval.exited)
      return interval.begin;
    else if (interval.entered || interval.detail == NULL || interval.state == WEFT_STATE_UNKNOWN)
      break;
  return WEFT_TIME_NONE;
}

void
weft_syscall_fetch_events (WeftIndex *index,
                           const WeftLaneKey *thread,
                           WeftTime time,
                           WeftRowPage **entry,
                           WeftRowPage **exit)
{
  WeftInterval interval;

  g_return_if_fail (index != NULL);
  g_return_if_fail (thread != NULL);

  *entry = *exit = NULL;
  if (!weft_interval_at (index, thread, time, &interval) || interval.detail == NULL)
    return;
  if ((time = find_entry (index, thread, interval)) != WEFT_TIME_NONE)
    *entry = fetch_sole_event (index, thread, time, NULL);
  if ((time = find_exit (index, thread, &interval)) != WEFT_TIME_NONE)
    *exit = fetch_sole_event (index, thread, time, NULL);
}
