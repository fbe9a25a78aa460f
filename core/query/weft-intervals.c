#include "core/query/weft-intervals.h"

#include "core/index/weft-lanes.h"

struct _WeftIntervals
{
  WeftIndex *index;
  WeftLaneKey lane;
  WeftThreadId thread;
  WeftLaneReader *reader; /* or NULL */
  const WeftStep *first;  /* of the steps taken from that; or NULL */
  const WeftStep *next;
  const WeftStep *end;

  gboolean (*wants_call) (const char *name); /* or NULL */
  gboolean is_running;
  WeftName unwanted[16]; /* by their low bits */
};

WeftIntervals *
weft_intervals_new (WeftIndex *index, const WeftLaneKey *lane, WeftRange range)
{
  WeftIntervals *self = g_new0 (WeftIntervals, 1);

  g_return_val_if_fail (index != NULL, NULL);

  self->index = weft_index_ref (index);
  self->lane = *lane;
  self->reader = weft_lane_open (index, lane, range, &self->thread);
  return self;
}

void
weft_intervals_free (WeftIntervals *self)
{
  g_clear_pointer (&self->reader, weft_lane_reader_free);
  weft_index_unref (self->index);
  g_free (self);
}

static void
read_thread_step (const WeftIntervals *self, const WeftStep *step, WeftInterval *interval)
{
  gboolean is_edge = !(step->detail & WEFT_STEP_CONTINUES);
  guint32 waker;

  interval->entered = is_edge && step->detail != 0;
  interval->exited = is_edge && step->detail == 0;
  interval->switched_in =
      !is_edge && weft_state_is_running (step->state) && !(step->extra & WEFT_STEP_FOUND_RUNNING);
  interval->cpu = weft_step_get_cpu (step);
  interval->priority = weft_step_get_priority (step);
  interval->thread = self->thread;
  if (step->state != WEFT_STATE_WOKEN)
    return;

  interval->waker_kind = weft_step_get_waker (step, &waker);
  if (interval->waker_kind == WEFT_WAKER_THREAD)
    interval->waker_thread = waker;
  else
    {
      interval->waker_name = weft_names_get (self->index->names, waker >> 2);
      interval->waker_work = waker & 3;
    }
}

void
weft_intervals_skip_calls (WeftIntervals *self, gboolean (*wants_call) (const char *name))
{
  g_return_if_fail (self != NULL && self->lane.kind == WEFT_LANE_THREAD);

  self->wants_call = wants_call;
}

/* NULL at the end. */
static inline const WeftStep *
next_step (WeftIntervals *self)
{
  if (G_UNLIKELY (self->next == self->end))
    {
      guint n_steps = self->reader != NULL ? weft_lane_reader_take (self->reader, &self->next) : 0;

      if (n_steps == 0)
        return NULL;
      self->first = self->next;
      self->end = self->next + n_steps;
    }
  return self->next++;
}

void
weft_intervals_seek (WeftIntervals *self, WeftTime time)
{
  const WeftStep *step = self->first != NULL ? MAX (self->next - 1, self->first) : NULL;

  /* Most often it is the latest one again, or a little later. */
  if (step != NULL && step->begin <= time && time < self->end[-1].end)
    for (self->next = step; self->next->end <= time;)
      self->next++;
  else if (self->reader != NULL)
    {
      weft_lane_reader_seek (self->reader, time);
      self->first = self->next = self->end = NULL;
    }
}

guint
weft_intervals_read_calls (WeftIntervals *self, WeftTime until, WeftSyscall *calls, guint n_calls)
{
  WeftSyscall *call = calls;
  gboolean is_open = FALSE;
  const WeftStep *step;

  g_return_val_if_fail (self != NULL && self->lane.kind == WEFT_LANE_THREAD, 0);

  while (call < calls + n_calls && (step = next_step (self)) != NULL)
    {
      gboolean enters = step->detail != 0 && !(step->detail & WEFT_STEP_CONTINUES);

      if (step->begin > until && (!is_open || enters))
        break;
      if (enters)
        {
          *call = (WeftSyscall){ step->begin,
                                 .name = weft_names_get (self->index->names, step->detail >> 1),
                                 .cpu = weft_step_get_cpu (step) };
          is_open = call->name != NULL;
        }
      else if (is_open
               && (step->detail == 0 || step->state == WEFT_STATE_UNKNOWN
                   || step->state == WEFT_STATE_ABSENT))
        {
          call->end = step->begin;
          call++->state = step->detail == 0 && step->state != WEFT_STATE_ABSENT ? WEFT_STATE_RUNNING
                                                                                : step->state;
          is_open = FALSE;
        }
      else
        is_open &= step->detail != WEFT_STEP_CONTINUES;
    }
  return call - calls;
}

static inline gboolean
is_skipped (WeftIntervals *self, const WeftStep *step)
{
  WeftName call = step->detail >> 1,
           *unwanted = &self->unwanted[call % G_N_ELEMENTS (self->unwanted)];
  gboolean was_running = self->is_running;

  self->is_running = weft_state_is_running (step->state);
  if (!was_running || !self->is_running)
    return FALSE;
  if (call != 0 && call != *unwanted
      && !self->wants_call (weft_names_get (self->index->names, call)))
    *unwanted = call;
  return call == 0 || call == *unwanted;
}

gboolean
weft_intervals_next (WeftIntervals *self, WeftInterval *interval)
{
  const WeftStep *step;

  do
    if ((step = next_step (self)) == NULL)
      return FALSE;
  while (self->wants_call != NULL && is_skipped (self, step));

  *interval = (WeftInterval){
    .begin = step->begin,
    .end = step->end,
    .state = step->state,
    .detail = weft_lane_get_step_name (self->index, self->lane.kind, step),
    .cpu = (int) self->lane.id,
    .priority = WEFT_NO_PRIORITY,
    .thread = WEFT_NO_THREAD,
    .waker_thread = WEFT_NO_THREAD,
  };
  if (self->lane.kind == WEFT_LANE_THREAD)
    read_thread_step (self, step, interval);
  else if (self->lane.kind == WEFT_LANE_IRQ)
    {
      interval->entered = (step->detail & WEFT_STEP_IRQ_ENTERED) != 0;
      interval->exited = (step->detail & WEFT_STEP_IRQ_EXITED) != 0;
      interval->paused = step->extra != 0;
      interval->thread = step->extra - 1;
    }
  else if (step->detail != 0)
    {
      interval->thread = step->detail - 1;
      interval->priority = weft_step_get_priority (step);
    }
  return TRUE;
}

static WeftThreadId
translate_thread (WeftIndex *from, WeftIndex *to, WeftThreadId id, WeftTime time)
{
  WeftThread thread;

  return weft_index_get_thread (from, id, &thread)
             ? weft_index_find_thread (to, thread.machine, thread.tid, time)
             : WEFT_NO_THREAD;
}

gboolean
weft_interval_at (WeftIndex *index, const WeftLaneKey *lane, WeftTime time, WeftInterval *interval)
{
  g_return_val_if_fail (index != NULL, FALSE);
  g_return_val_if_fail (interval != NULL, FALSE);

  g_autoptr (WeftIndex) view = weft_index_dup_view (index, (WeftRange){ time, time }, NULL);
  g_autoptr (WeftIntervals) intervals = weft_intervals_new (view, lane, (WeftRange){ time, time });

  if (!weft_intervals_next (intervals, interval) || time < interval->begin || time > interval->end)
    return FALSE;

  if (view != index)
    {
      interval->thread = translate_thread (view, index, interval->thread, time);
      interval->waker_thread = translate_thread (view, index, interval->waker_thread, time);
      if (interval->waker_kind == WEFT_WAKER_THREAD && interval->waker_thread == WEFT_NO_THREAD)
        interval->waker_kind = WEFT_WAKER_NONE;
    }
  return TRUE;
}

void
weft_lane_sum (WeftIndex *index,
               const WeftLaneKey *lane,
               WeftRange range,
               gint64 sums[WEFT_N_STATES])
{
  g_return_if_fail (index != NULL);

  g_autoptr (WeftLaneReader) first =
      weft_lane_open (index, lane, (WeftRange){ range.begin, range.begin }, NULL);
  g_autoptr (WeftLaneReader) last =
      weft_lane_open (index, lane, (WeftRange){ range.end, range.end }, NULL);
  gint64 before[WEFT_STORE_STATES] = { 0 }, after[WEFT_STORE_STATES] = { 0 };

  if (first != NULL && last != NULL && range.begin <= range.end)
    {
      weft_lane_reader_sum (first, range.begin, before);
      weft_lane_reader_sum (last, range.end, after);
    }
  for (guint state = 0; state < WEFT_N_STATES; state++)
    sums[state] = after[state] - before[state];
}

const WeftThread *
weft_waker_get_thread (const WeftCatalog *catalog, const WeftInterval *woken)
{
  return woken->waker_kind == WEFT_WAKER_THREAD && woken->waker_thread < catalog->threads->len
             ? weft_catalog_thread (catalog, woken->waker_thread)
             : NULL;
}

const char *
weft_waker_get_name (const WeftCatalog *catalog, const WeftInterval *woken)
{
  g_return_val_if_fail (woken != NULL, NULL);

  const WeftThread *thread = weft_waker_get_thread (catalog, woken);

  if (woken->waker_kind == WEFT_WAKER_IRQ || woken->waker_kind == WEFT_WAKER_SOFTIRQ)
    return woken->waker_name;
  return thread != NULL ? thread->name : NULL;
}
