/* Walks a range from its begin to its end. Wherever the thread in hand is blocked, the thread that
 * holds its lock, or else the one that will wake it, takes its place. */
#include <glib/gi18n-lib.h>

#include "core/analysis/causes/weft-why-private.h"
#include "core/base/weft-error.h"
#include "core/query/weft-runs.h"
#include "core/query/weft-threads.h"
#include "core/state/weft-linux.h"

typedef struct
{
  WeftWhyStep first;
  gint64 total_ns;
} Share;

/* Joins like steps, and finds those that take the most time. */
typedef struct
{
  WeftWhyFunc func;
  gpointer data;
  WeftWhy *why;
  WeftWhyStep held; /* may still grow */
  GHashTable *shares;
} Summary;

static void tile_thread (WeftWalk *walk, const WeftThread *thread, WeftRange range);

void
weft_walk_emit (WeftWalk *walk, WeftWhyStep step)
{
  step.is_waited = step.thread != walk->chain[0];
  step.is_for_lock =
      step.is_waited && (walk->lock != NULL || weft_syscall_waits_for_lock (walk->wait.detail));
  step.first_lock = walk->lock;
  step.is_guess = walk->n_guesses > 0;
  if (step.begin < step.end)
    walk->func (&step, walk->data);
}

static WeftWhyStep
make_step (const WeftThread *thread, const WeftInterval *run, WeftRange range)
{
  WeftWhyStep step = { range.begin, range.end, thread, run->state, run->cpu, run->priority };

  if (weft_state_is_running (run->state))
    step.state = WEFT_STATE_RUNNING;
  else if (weft_state_is_blocked (run->state))
    step.syscall = run->detail;
  else if (!weft_state_is_runnable (run->state))
    step.state = WEFT_STATE_UNKNOWN;
  return step;
}

static void
emit_unknown (WeftWalk *walk, const WeftThread *thread, WeftRange range)
{
  weft_walk_emit (walk, (WeftWhyStep){ range.begin, range.end, thread, WEFT_STATE_UNKNOWN, -1,
                                       WEFT_NO_PRIORITY });
}

static gboolean
can_follow (const WeftWalk *walk, const WeftThread *waker)
{
  for (guint i = 0; i < walk->depth; i++)
    if (walk->chain[i] == waker)
      return FALSE;
  return waker != NULL && walk->depth < WEFT_MAX_CHAIN;
}

/* Tiles a part of `run` with what ends it. `lock` may be NULL. */
static void
tile_waker (WeftWalk *walk,
            const WeftThread *thread,
            const WeftInterval *run,
            const WeftInterval *woken,
            const char *lock,
            WeftRange range)
{
  WeftWhyStep step = make_step (thread, run, range);
  const WeftThread *waker = weft_walk_find_waker (walk, &step, woken);
  WeftInterval handover[2];

  if (range.begin >= range.end)
    return;
  if (!can_follow (walk, waker))
    {
      step.lock = lock;
      if (lock != NULL && step.cause == WEFT_CAUSE_UNKNOWN)
        step.cause = WEFT_CAUSE_LOCK;
      step.is_cut = waker != NULL && walk->depth == WEFT_MAX_CHAIN;
      weft_walk_emit (walk, step);
      return;
    }
  if (weft_walk_find_handover (walk, thread, run, waker, range, handover))
    {
      WeftTime until = MIN (handover[0].end, range.end);

      walk->chain[walk->depth++] = NULL;
      tile_waker (walk, waker, &handover[0], &handover[1], NULL, (WeftRange){ range.begin, until });
      walk->depth--;
      range.begin = until;
    }
  if (range.begin < range.end)
    tile_thread (walk, waker, range);
}

static const WeftThread *
get_holder (const WeftWalk *walk, const WeftHolder *holder)
{
  return holder->kind != WEFT_HOLDER_INTERRUPT
             ? weft_catalog_find_thread (walk->catalog, walk->index, &holder->thread)
             : NULL;
}

/* A thread is ready once its lock is free, even where no wake-up says so. */
static void
tile_released (WeftWalk *walk, const WeftThread *thread, const WeftInterval *run, WeftRange range)
{
  WeftLaneKey lane = weft_lane_key_for_thread (thread);
  WeftWhyStep step = { range.begin, range.end, thread, WEFT_STATE_WOKEN, -1, run->priority };
  WeftInterval next;

  if (weft_interval_at (walk->index, &lane, run->end, &next) && weft_state_is_running (next.state))
    step.cpu = next.cpu;
  weft_walk_runnable (walk, step, range, FALSE);
}

/* Tiles a part of `run`, which lies within `wait`, with what each holder of the lock did. */
static void
tile_holders (WeftWalk *walk,
              const WeftThread *thread,
              const WeftInterval *run,
              const WeftInterval *woken,
              const WeftSpan *wait,
              WeftRange range)
{
  const char *lock = wait->bar.name;
  WeftHolder holder;

  if (walk->depth == 1)
    walk->lock = lock;
  while (range.begin < range.end && !weft_progress_is_cancelled (walk->progress)
         && weft_locks_find_holder (wait, range.begin, &holder))
    {
      const WeftThread *other = get_holder (walk, &holder);
      gboolean is_guess = holder.kind == WEFT_HOLDER_PROBABLE;
      WeftRange part = { MIN (holder.range.begin, range.end), MIN (holder.range.end, range.end) };
      WeftInterval interrupt = { holder.range.end, .waker_kind = WEFT_WAKER_IRQ };

      tile_waker (walk, thread, run, woken, lock, (WeftRange){ range.begin, part.begin });
      if (can_follow (walk, other) && (!is_guess || woken == NULL))
        {
          walk->n_guesses += is_guess;
          tile_thread (walk, other, part);
          walk->n_guesses -= is_guess;
        }
      else
        tile_waker (walk, thread, run,
                    woken == NULL && holder.kind == WEFT_HOLDER_INTERRUPT ? &interrupt : woken,
                    lock, part);
      range.begin = part.end;
    }

  if (range.begin < range.end && woken == NULL && wait->bar.is_whole
      && weft_locks_find_holder (wait, wait->bar.begin, &holder)
      && holder.kind != WEFT_HOLDER_PROBABLE)
    tile_released (walk, thread, run, range);
  else
    tile_waker (walk, thread, run, woken, lock, range);
  if (walk->depth == 1)
    walk->lock = NULL;
}

static void
tile_blocked (WeftWalk *walk,
              const WeftThread *thread,
              const WeftInterval *run,
              const WeftInterval *woken,
              WeftRange range)
{
  WeftLaneKey lane = weft_lane_key_for_thread (thread);
  WeftSpan wait;

  if (weft_locks_find_wait (walk->index, &lane, run->begin, &wait))
    tile_holders (walk, thread, run, woken, &wait, range);
  else
    tile_waker (walk, thread, run, woken, NULL, range);
}

static WeftInterval
make_blocked_run (const WeftWalk *walk, const WeftSpan *wait)
{
  return (WeftInterval){ .begin = wait->bar.begin,
                         .end = MIN (wait->bar.end, walk->catalog->range.end),
                         .state = WEFT_STATE_BLOCKED,
                         .cpu = -1,
                         .priority = WEFT_NO_PRIORITY };
}

/* Without the scheduler's events, the waits for locks are all that is known. */
static void
tile_unknown (WeftWalk *walk, const WeftThread *thread, WeftRange range)
{
  WeftLaneKey lane = weft_lane_key_for_thread (thread);
  WeftSpan wait;

  while (range.begin < range.end && !weft_progress_is_cancelled (walk->progress)
         && weft_locks_find_long_wait (walk->index, &lane, range, &wait))
    {
      WeftInterval run = make_blocked_run (walk, &wait);
      WeftRange part = weft_range_intersect (range, (WeftRange){ wait.bar.begin, wait.bar.end });

      emit_unknown (walk, thread, (WeftRange){ range.begin, part.begin });
      tile_holders (walk, thread, &run, NULL, &wait, part);
      range.begin = part.end;
    }
  emit_unknown (walk, thread, range);
}

/* A wake-up names the CPU that a thread last ran on. Unless more was recorded, only the one that it
 * gets in the end is known. */
static gboolean
find_queue (WeftInterval *run, const WeftRuns *runs)
{
  int cpu = run->cpu;

  if (!runs->has_next || !weft_state_is_running (runs->next.state))
    return TRUE;
  if (run->state == WEFT_STATE_WOKEN || cpu < 0)
    run->cpu = runs->next.cpu;
  return cpu == runs->next.cpu;
}

/* `range` excludes its end here. */
static void
tile_thread (WeftWalk *walk, const WeftThread *thread, WeftRange range)
{
  WeftLaneKey lane = weft_lane_key_for_thread (thread);
  g_auto (WeftRuns) runs = weft_runs_open (walk->index, &lane, range);
  WeftInterval run;

  walk->chain[walk->depth++] = thread;
  while (range.begin < range.end && !weft_progress_is_cancelled (walk->progress)
         && weft_runs_next (&runs, &run))
    {
      const WeftInterval *woken = weft_runs_peek_woken (&runs);
      WeftRange part = { CLAMP (run.begin, range.begin, range.end),
                         CLAMP (run.end, range.begin, range.end) };

      /* Before its birth a thread waits for its parent, which is the first to wake it. */
      if (run.state == WEFT_STATE_ABSENT && runs.has_next)
        continue;
      if (run.begin == thread->birth && walk->depth > 1 && woken != NULL
          && can_follow (walk, weft_waker_get_thread (walk->catalog, woken)))
        part.begin = range.begin;

      tile_unknown (walk, thread, (WeftRange){ range.begin, part.begin });
      range.begin = part.end;
      if (part.begin == part.end)
        continue;

      if (walk->depth == 1)
        walk->wait = run;
      if (weft_state_is_runnable (run.state))
        {
          gboolean is_cpu_sure = find_queue (&run, &runs);

          if (run.cpu < 0 && walk->catalog->cpus->len == 1)
            run.cpu = g_array_index (walk->catalog->cpus, WeftCpu, 0).number;
          weft_walk_runnable (walk, make_step (thread, &run, part),
                              (WeftRange){ run.begin, run.end }, is_cpu_sure);
        }
      else if (weft_state_is_blocked (run.state))
        tile_blocked (walk, thread, &run, woken, part);
      else if (weft_state_is_running (run.state))
        weft_walk_running (walk, make_step (thread, &run, part));
      else
        tile_unknown (walk, thread, part);
    }
  tile_unknown (walk, thread, range);
  walk->depth--;
}

void
weft_why_tile (WeftIndex *index,
               const WeftCatalog *catalog,
               const WeftThread *thread,
               WeftRange range,
               WeftWhyFunc func,
               gpointer data,
               WeftProgress *progress)
{
  g_return_if_fail (index != NULL);
  g_return_if_fail (catalog != NULL);
  g_return_if_fail (thread != NULL);

  WeftWalk walk = { index, catalog, weft_clues_get (index), progress, func, data, TRUE };

  tile_thread (&walk, thread, range);
}

static guint
hash_step (gconstpointer data)
{
  const WeftWhyStep *step = data;

  return g_direct_hash (step->thread) * 31 + g_direct_hash (step->behind);
}

gboolean
weft_why_steps_are_alike (gconstpointer a, gconstpointer b)
{
  const WeftWhyStep *x = a, *y = b;

  return x->thread == y->thread && x->behind == y->behind && x->is_cpu_idle == y->is_cpu_idle
         && x->cause == y->cause && x->syscall == y->syscall && x->lock == y->lock
         && x->is_guess == y->is_guess && x->ends_in_interrupt == y->ends_in_interrupt
         && (x->device == y->device || x->cause == WEFT_CAUSE_TIMER
             || x->cause == WEFT_CAUSE_NETWORK)
         && (weft_state_is_runnable (x->state)
                 ? weft_state_is_runnable (y->state) && x->cpu == y->cpu
                 : weft_states_are_alike (x->state, y->state));
}

static void
release_step (Summary *self)
{
  Share *share;

  if (self->held.end <= self->held.begin)
    return;

  if ((share = g_hash_table_lookup (self->shares, &self->held)) == NULL)
    {
      share = g_new0 (Share, 1);
      share->first = self->held;
      g_hash_table_add (self->shares, share);
    }
  share->total_ns += self->held.end - self->held.begin;
  if (share->total_ns > self->why->main_ns)
    {
      self->why->main = share->first;
      self->why->main_ns = share->total_ns;
    }
  self->why->n_steps++;
  self->func (&self->held, self->data);
}

static void
join_step (const WeftWhyStep *step, gpointer data)
{
  Summary *self = data;

  if (self->held.end > self->held.begin && weft_why_steps_are_alike (&self->held, step))
    self->held.end = step->end;
  else
    {
      release_step (self);
      self->held = *step;
    }
}

/* Sets all of `why` that is about the thread's own state, which `interval` is a part of. */
static void
describe_wait (WeftWalk *walk, const WeftThread *thread, WeftInterval interval, WeftWhy *why)
{
  WeftLaneKey lane = weft_lane_key_for_thread (thread);
  WeftTime begin = interval.begin;
  g_auto (WeftRuns) runs = weft_runs_open (walk->index, &lane, (WeftRange){ begin, interval.end });
  WeftInterval run = interval, earlier;

  while (!weft_state_is_running (interval.state) && begin > WEFT_TIME_MIN
         && weft_interval_at (walk->index, &lane, begin - 1, &earlier) && earlier.begin < begin
         && weft_states_are_alike (earlier.state, interval.state))
    begin = earlier.begin;
  while (
      weft_runs_next (&runs, &run)
      && (run.end < interval.end
          || (runs.has_next && runs.next.state == run.state && weft_state_is_runnable (run.state))))
    continue;

  if (weft_state_is_runnable (run.state))
    find_queue (&run, &runs);
  why->wait = make_step (thread, &run, (WeftRange){ begin, run.end });
  if (weft_state_is_blocked (run.state))
    why->waker = weft_walk_find_waker (walk, &why->wait, weft_runs_peek_woken (&runs));
}

static void
describe_lock (WeftWalk *walk, const WeftSpan *wait, WeftWhy *why)
{
  WeftHolder holder;

  why->wait.lock = wait->bar.name;
  why->holding = WEFT_HOLDER_GIVER;
  if (!weft_locks_find_main_holder (wait, &holder)
      || (holder.kind == WEFT_HOLDER_PROBABLE && why->waker != NULL))
    return;
  why->holding = holder.kind;
  why->waker = get_holder (walk, &holder);
  why->wait.ends_in_interrupt |= holder.kind == WEFT_HOLDER_INTERRUPT;
}

gboolean
weft_why_explain (WeftIndex *index,
                  const WeftCatalog *catalog,
                  const WeftLaneKey *lane,
                  WeftTime time,
                  WeftWhyFunc func,
                  gpointer data,
                  WeftWhy *why,
                  WeftProgress *progress,
                  GError **error)
{
  g_return_val_if_fail (index != NULL, FALSE);
  g_return_val_if_fail (catalog != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  g_autoptr (GHashTable) shares =
      g_hash_table_new_full (hash_step, weft_why_steps_are_alike, g_free, NULL);
  const WeftThread *thread = weft_catalog_find_thread (catalog, index, lane);
  Summary summary = { func, data, why, .shares = shares };
  WeftWalk walk = { index, catalog, weft_clues_get (index), progress, join_step, &summary };
  WeftInterval interval;
  WeftSpan wait;
  gboolean has_state = weft_interval_at (index, lane, time, &interval)
                       && interval.state != WEFT_STATE_ABSENT && time >= interval.begin
                       && time <= interval.end;
  gboolean is_only_lock =
      (!has_state || interval.state == WEFT_STATE_UNKNOWN)
      && weft_locks_find_long_wait (index, lane, (WeftRange){ time, MIN (time, WEFT_TIME_MAX) + 1 },
                                    &wait);

  *why = (WeftWhy){ 0 };
  if (thread == NULL || (!has_state && !is_only_lock))
    {
      g_autofree char *tid = g_strdup_printf ("%" G_GINT64_FORMAT, lane->id);

      g_set_error (error, WEFT_ERROR, WEFT_ERROR_USAGE,
                   _ ("The trace shows no state of thread %s at that time"), tid);
      return FALSE;
    }

  if (is_only_lock)
    {
      interval = make_blocked_run (&walk, &wait);
      why->wait = make_step (thread, &interval, (WeftRange){ interval.begin, interval.end });
    }
  else
    describe_wait (&walk, thread, interval, why);
  if (weft_state_is_blocked (why->wait.state)
      && weft_locks_find_wait (index, lane, why->wait.begin, &wait))
    describe_lock (&walk, &wait, why);
  if (why->wait.state != WEFT_STATE_RUNNING)
    tile_thread (&walk, why->wait.thread, (WeftRange){ why->wait.begin, why->wait.end });
  release_step (&summary);
  return weft_progress_check (progress, error);
}

WeftTime
weft_why_find_longest_wait (WeftIndex *index,
                            const WeftLaneKey *thread,
                            WeftRange range,
                            WeftProgress *progress)
{
  g_auto (WeftRuns) runs = weft_runs_open (index, thread, range);
  WeftRange longest = WEFT_RANGE_NONE;
  WeftInterval run;

  while (weft_runs_next (&runs, &run) && run.begin < range.end
         && !weft_progress_is_cancelled (progress))
    {
      WeftRange part = weft_range_intersect (range, (WeftRange){ run.begin, run.end });

      if ((weft_state_is_blocked (run.state) || weft_state_is_runnable (run.state))
          && part.end - part.begin > longest.end - longest.begin)
        longest = part;
    }
  return longest.begin != WEFT_TIME_NONE ? longest.begin
                                         : weft_locks_find_longest_wait (index, thread, range);
}
