/* Walks a wait from its begin to its end. Wherever the thread in hand is blocked, the thread
 * that will wake it takes its place. */
#include "core/analysis/causes/weft-why.h"

#include <glib/gi18n-lib.h>

#include "core/analysis/causes/weft-wakeups.h"
#include "core/base/weft-error.h"

/* A longer chain of wakers is shown as blocked where it is cut. */
#define MAX_CHAIN 256

typedef struct
{
  WeftWhyStep first;
  gint64 total_ns;
} Share;

typedef struct
{
  WeftIndex *index;
  WeftCatalog *catalog;
  WeftProgress *progress;
  WeftWhyFunc func;
  gpointer data;
  WeftWhy *why;
  const WeftThread *chain[MAX_CHAIN];
  guint depth;
  WeftWhyStep held; /* may still grow */
  GHashTable *shares;
} Walk;

/* Reads a thread's lane as runs: intervals that differ only in their details are joined. */
typedef struct
{
  WeftIntervals *intervals;
  WeftInterval next;
  gboolean has_next;
} Runs;

static void
runs_clear (Runs *runs)
{
  weft_intervals_free (runs->intervals);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Runs, runs_clear)

static Runs
runs_open (WeftIndex *index, const WeftLaneKey *lane, WeftTime from)
{
  Runs runs = { weft_intervals_new (index, lane, (WeftRange){ from, WEFT_TIME_MAX }) };

  runs.has_next = weft_intervals_next (runs.intervals, &runs.next);
  return runs;
}

static gboolean
is_same_run (WeftState a, WeftState b)
{
  return a == b || (weft_state_is_running (a) && weft_state_is_running (b))
         || (weft_state_is_blocked (a) && weft_state_is_blocked (b));
}

/* A running run is not read beyond `until`, as nothing depends on how it ends. */
static gboolean
runs_next (Runs *runs, WeftTime until, WeftInterval *run)
{
  if (!runs->has_next)
    return FALSE;

  *run = runs->next;
  while ((runs->has_next = weft_intervals_next (runs->intervals, &runs->next))
         && is_same_run (run->state, runs->next.state)
         && !(weft_state_is_running (run->state) && run->end > until))
    run->end = runs->next.end;
  return TRUE;
}

static const WeftInterval *
runs_peek_woken (const Runs *runs)
{
  return runs->has_next && runs->next.state == WEFT_STATE_WOKEN ? &runs->next : NULL;
}

static WeftCause
classify_interrupt (const char *name)
{
  static const char *const disks[] = { "block", "nvme",  "ahci",    "ata_", "sata",   "scsi",
                                       "mmc",   "sdhci", "megasas", "mpt",  "ufshcd", "-req." };
  g_autofree char *lower = g_ascii_strdown (name != NULL ? name : "", -1);

  if (strstr (lower, "timer") != NULL)
    return WEFT_CAUSE_TIMER;
  for (guint i = 0; i < G_N_ELEMENTS (disks); i++)
    if (strstr (lower, disks[i]) != NULL)
      return WEFT_CAUSE_DISK;
  return WEFT_CAUSE_INTERRUPT;
}

/* `woken` is the interval that follows the run, or NULL. */
static WeftWhyStep
make_step (const WeftThread *thread,
           const WeftInterval *run,
           const WeftInterval *woken,
           WeftRange range)
{
  WeftWhyStep step = { range.begin,
                       range.end,
                       weft_lane_key_for_thread (thread),
                       thread->name,
                       thread->hex_id,
                       run->state,
                       run->cpu,
                       run->priority,
                       .behind_tid = -1,
                       .behind_priority = WEFT_NO_PRIORITY };

  if (weft_state_is_running (run->state))
    step.state = WEFT_STATE_RUNNING;
  else if (weft_state_is_blocked (run->state))
    {
      step.syscall = run->detail;
      if (woken != NULL
          && (woken->waker_kind == WEFT_WAKER_IRQ || woken->waker_kind == WEFT_WAKER_SOFTIRQ))
        {
          step.interrupt = woken->waker_name;
          step.cause = classify_interrupt (woken->waker_name);
        }
    }
  else if (!weft_state_is_runnable (run->state))
    step.state = WEFT_STATE_UNKNOWN;
  return step;
}

static guint
hash_step (gconstpointer data)
{
  const WeftWhyStep *step = data;

  return (guint) step->thread.id * 31 + (guint) step->behind_tid;
}

static gboolean
steps_are_alike (gconstpointer a, gconstpointer b)
{
  const WeftWhyStep *x = a, *y = b;

  return x->thread.id == y->thread.id && x->behind_tid == y->behind_tid && x->cause == y->cause
         && x->syscall == y->syscall
         && (weft_state_is_runnable (x->state)
                 ? weft_state_is_runnable (y->state) && x->cpu == y->cpu
                 : is_same_run (x->state, y->state));
}

static void
release_step (Walk *walk)
{
  Share *share;

  if (walk->held.end <= walk->held.begin)
    return;

  if ((share = g_hash_table_lookup (walk->shares, &walk->held)) == NULL)
    {
      share = g_new0 (Share, 1);
      share->first = walk->held;
      g_hash_table_add (walk->shares, share);
    }
  share->total_ns += walk->held.end - walk->held.begin;
  if (share->total_ns > walk->why->main_ns)
    {
      walk->why->main = share->first;
      walk->why->main_ns = share->total_ns;
    }
  walk->why->n_steps++;
  walk->func (&walk->held, walk->data);
}

static void
add_step (Walk *walk, WeftWhyStep step)
{
  if (step.end <= step.begin)
    return;
  if (walk->held.end > walk->held.begin && steps_are_alike (&walk->held, &step))
    walk->held.end = step.end;
  else
    {
      release_step (walk);
      walk->held = step;
    }
}

static void
tile_runnable (Walk *walk, WeftWhyStep step)
{
  WeftLaneKey cpu = { WEFT_LANE_CPU, step.thread.machine, step.cpu, 0 };
  g_autoptr (WeftIntervals) holders =
      weft_intervals_new (walk->index, &cpu, (WeftRange){ step.begin, step.end });
  WeftInterval holder;

  while (step.begin < step.end && weft_intervals_next (holders, &holder)
         && !weft_progress_is_cancelled (walk->progress))
    {
      WeftWhyStep part = step;

      part.end = CLAMP (holder.begin, step.begin, step.end);
      add_step (walk, part);
      part.begin = part.end;
      step.begin = part.end = CLAMP (holder.end, part.begin, step.end);
      if (holder.state == WEFT_STATE_IDLE)
        {
          part.behind_tid = 0;
          part.behind_name = "idle";
        }
      else if (holder.thread < walk->catalog->threads->len)
        {
          const WeftThread *thread = weft_catalog_thread (walk->catalog, holder.thread);

          part.behind_tid = thread->tid;
          part.behind_name = thread->name;
          part.behind_priority = holder.priority;
        }
      add_step (walk, part);
    }
  add_step (walk, step);
}

/* A wake-up names the CPU that a thread last ran on, and not the one that it will get. */
static int
find_queue (const WeftInterval *run, const Runs *runs)
{
  return (run->state == WEFT_STATE_WOKEN || run->cpu < 0) && runs->has_next
                 && weft_state_is_running (runs->next.state)
             ? runs->next.cpu
             : run->cpu;
}

static gboolean
can_follow (const Walk *walk, const WeftThread *waker)
{
  for (guint i = 0; i < walk->depth; i++)
    if (walk->chain[i] == waker)
      return FALSE;
  return waker != NULL && walk->depth < MAX_CHAIN;
}

/* `range` excludes its end here. */
static void
tile_thread (Walk *walk, const WeftThread *thread, WeftRange range)
{
  WeftLaneKey lane = weft_lane_key_for_thread (thread);
  g_auto (Runs) runs = runs_open (walk->index, &lane, range.begin);
  const WeftInterval unknown = { .state = WEFT_STATE_UNKNOWN,
                                 .cpu = -1,
                                 .priority = WEFT_NO_PRIORITY };
  WeftInterval run;

  walk->chain[walk->depth++] = thread;
  while (range.begin < range.end && !weft_progress_is_cancelled (walk->progress)
         && runs_next (&runs, range.end, &run))
    {
      const WeftInterval *woken = runs_peek_woken (&runs);
      const WeftThread *waker = woken != NULL ? weft_waker_get_thread (walk->catalog, woken) : NULL;
      WeftRange part = { CLAMP (run.begin, range.begin, range.end),
                         CLAMP (run.end, range.begin, range.end) };

      /* Before its birth a thread waits for its parent, which is the first to wake it. */
      if (run.state == WEFT_STATE_ABSENT && runs.has_next)
        continue;
      if (run.begin == thread->birth && can_follow (walk, waker))
        part.begin = range.begin;

      add_step (walk, make_step (thread, &unknown, NULL, (WeftRange){ range.begin, part.begin }));
      range.begin = part.end;
      if (part.begin == part.end)
        continue;

      if (weft_state_is_runnable (run.state))
        {
          run.cpu = find_queue (&run, &runs);
          tile_runnable (walk, make_step (thread, &run, NULL, part));
        }
      else if (weft_state_is_blocked (run.state) && can_follow (walk, waker))
        tile_thread (walk, waker, part);
      else
        add_step (walk, make_step (thread, &run, woken, part));
    }
  add_step (walk, make_step (thread, &unknown, NULL, range));
  walk->depth--;
}

static WeftTime
find_run_begin (WeftIndex *index, const WeftLaneKey *lane, const WeftInterval *interval)
{
  WeftTime begin = interval->begin;
  WeftInterval earlier;

  while (!weft_state_is_running (interval->state) && begin > WEFT_TIME_MIN
         && weft_interval_at (index, lane, begin - 1, &earlier) && earlier.begin < begin
         && is_same_run (earlier.state, interval->state))
    begin = earlier.begin;
  return begin;
}

static void
walk_wait (Walk *walk, const WeftThread *thread, const WeftInterval *interval)
{
  WeftLaneKey lane = weft_lane_key_for_thread (thread);
  WeftTime begin = find_run_begin (walk->index, &lane, interval);
  g_auto (Runs) runs = runs_open (walk->index, &lane, interval->begin);
  WeftWhy *why = walk->why;
  const WeftInterval *woken;
  const WeftThread *waker;
  WeftInterval run = *interval;

  while (runs_next (&runs, interval->begin, &run) && run.end < interval->end)
    continue;
  woken = runs_peek_woken (&runs);
  waker = woken != NULL ? weft_waker_get_thread (walk->catalog, woken) : NULL;
  run.cpu = find_queue (&run, &runs);
  why->wait = make_step (thread, &run, woken, (WeftRange){ begin, run.end });
  why->waker_name = waker != NULL && weft_state_is_blocked (run.state) ? waker->name : NULL;
  if (weft_state_is_running (run.state))
    return;

  tile_thread (walk, thread, (WeftRange){ begin, run.end });
  release_step (walk);
  why->is_inversion = why->waker_name != NULL && weft_state_is_runnable (why->main.state)
                      && why->wait.priority != WEFT_NO_PRIORITY
                      && why->main.behind_priority > why->wait.priority
                      && why->main.priority >= why->main.behind_priority;
}

gboolean
weft_why_explain (WeftIndex *index,
                  const WeftLaneKey *lane,
                  WeftTime time,
                  WeftWhyFunc func,
                  gpointer data,
                  WeftWhy *why,
                  WeftProgress *progress,
                  GError **error)
{
  g_autoptr (WeftCatalog) catalog = weft_index_dup_catalog (index);
  g_autoptr (GHashTable) shares = g_hash_table_new_full (hash_step, steps_are_alike, g_free, NULL);
  WeftThreadId id = weft_index_find_thread (index, lane->machine, lane->id, lane->birth);
  Walk walk = { index, catalog, progress, func, data, why, .shares = shares };
  WeftInterval interval;

  *why = (WeftWhy){ 0 };
  if (id >= catalog->threads->len || !weft_interval_at (index, lane, time, &interval)
      || interval.state == WEFT_STATE_ABSENT || time < interval.begin || time > interval.end)
    {
      g_autofree char *tid = g_strdup_printf ("%" G_GINT64_FORMAT, lane->id);

      g_set_error (error, WEFT_ERROR, WEFT_ERROR_USAGE,
                   _ ("The trace shows no state of thread %s at that time"), tid);
      return FALSE;
    }
  walk_wait (&walk, weft_catalog_thread (catalog, id), &interval);
  return weft_progress_check (progress, error);
}

WeftTime
weft_why_find_longest_wait (WeftIndex *index,
                            const WeftLaneKey *thread,
                            WeftRange range,
                            WeftProgress *progress)
{
  g_auto (Runs) runs = runs_open (index, thread, range.begin);
  WeftRange longest = WEFT_RANGE_NONE;
  WeftInterval run;

  while (runs_next (&runs, range.end, &run) && run.begin < range.end
         && !weft_progress_is_cancelled (progress))
    {
      WeftRange part = weft_range_intersect (range, (WeftRange){ run.begin, run.end });

      if ((weft_state_is_blocked (run.state) || weft_state_is_runnable (run.state))
          && part.end - part.begin > longest.end - longest.begin)
        longest = part;
    }
  return longest.begin;
}
