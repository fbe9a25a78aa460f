/* Sums the steps of a walk by cause and culprit. What another thread did is blamed on that thread,
 * unless the thread was itself held up by the disk, the scheduler or interrupts. */
#include "core/analysis/causes/weft-budget.h"

#include <glib/gi18n-lib.h>

#include "core/analysis/causes/weft-why-text.h"
#include "core/analysis/tracks/weft-clues.h"
#include "core/base/weft-text.h"
#include "core/query/weft-threads.h"
#include "core/state/weft-linux.h"
#include "core/state/weft-priority.h"

#define MAX_CULPRITS 3 /* for each cause */
#define MIN_PERCENT 2
/* From here on, what another thread did for a part of a share is said of all of it. */
#define NEARLY_ALL_PERCENT 90
/* Over which the kernel counts the time of real-time threads, by default. */
#define RT_PERIOD_NS 1000000000

typedef struct
{
  WeftIndex *index;
  const WeftCatalog *catalog;
  const WeftThread *thread;
  GHashTable *parts;
} Budget;

static const struct
{
  const char *name;
  const char *title;
} causes[WEFT_N_CAUSES] = {
  { "unknown", NC_ ("cause", "Unknown") },
  { "own-work", NC_ ("cause", "Own Work") },
  { "page-faults", NC_ ("cause", "Page Faults") },
  { "interrupts", NC_ ("cause", "Interrupts") },
  { "preempted", NC_ ("cause", "Preempted") },
  { "throttled", NC_ ("cause", "Throttled") },
  { "timer", NC_ ("cause", "Timer") },
  { "disk", NC_ ("cause", "Disk") },
  { "network", NC_ ("cause", "Network") },
  { "priority-inversion", NC_ ("cause", "Priority Inversion") },
  { "lock", NC_ ("cause", "Lock") },
  { "thread", NC_ ("cause", "Another Thread") },
};

const char *
weft_cause_name (WeftCause cause)
{
  g_return_val_if_fail (cause < WEFT_N_CAUSES, NULL);

  return causes[cause].name;
}

const char *
weft_cause_get_title (WeftCause cause)
{
  g_return_val_if_fail (cause < WEFT_N_CAUSES, NULL);

  return g_dpgettext2 (GETTEXT_PACKAGE, "cause", causes[cause].title);
}

static guint
hash_share (gconstpointer data)
{
  const WeftShare *share = data;

  return (g_direct_hash (share->culprit) + g_direct_hash (share->device)) * 31
         + (share->cause != WEFT_CAUSE_UNKNOWN || share->is_rest
                ? share->cause
                : g_direct_hash (share->longest.thread));
}

/* Without a cause, only the words of its steps tell what a share is. */
static gboolean
shares_equal (gconstpointer a, gconstpointer b)
{
  const WeftShare *x = a, *y = b;

  return x->cause == y->cause && x->culprit == y->culprit && x->device == y->device
         && (x->cause != WEFT_CAUSE_UNKNOWN
             || (x->is_rest || y->is_rest ? x->is_rest == y->is_rest
                                          : weft_why_steps_are_alike (&x->longest, &y->longest)));
}

static guint
hash_part (gconstpointer data)
{
  return hash_share (data) + g_direct_hash (((const WeftShare *) data)->longest.behind);
}

/* A share is put together from parts, each of like steps. */
static gboolean
parts_equal (gconstpointer a, gconstpointer b)
{
  const WeftShare *x = a, *y = b;

  return shares_equal (x, y) && weft_why_steps_are_alike (&x->longest, &y->longest);
}

static GHashTable *
shares_new (void)
{
  return g_hash_table_new_full (hash_share, shares_equal, g_free, NULL);
}

/* Parts of one share must come largest first. */
static WeftShare *
add_share (GHashTable *shares, WeftShare part)
{
  WeftShare *share = g_hash_table_lookup (shares, &part);

  if (share == NULL)
    {
      g_hash_table_add (shares, share = g_memdup2 (&part, sizeof part));
      return share;
    }
  share->ns += part.ns;
  if (weft_why_steps_are_alike (&share->longest, &part.longest))
    {
      share->alike_ns += part.alike_ns;
      if (part.longest.end - part.longest.begin > share->longest.end - share->longest.begin)
        share->longest = part.longest;
    }
  return share;
}

/* Adds to a thread's time in `times`, and keeps `most` the one that has the most. */
static void
weigh (GHashTable *times, const WeftThread *thread, gint64 ns, WeftShare *most)
{
  const WeftShare *share = add_share (times, (WeftShare){ .culprit = thread, .ns = ns });

  if (share->ns > most->ns)
    *most = *share;
}

/* Whose requests the disk served meanwhile, if another thread's took most of the time. Each is
 * taken to have had the disk since the one before it completed. */
static const WeftThread *
find_disk_user (const Budget *self, const WeftWhyStep *step)
{
  guint machine = step->thread->machine;
  g_autoptr (WeftLaneReader) requests =
      weft_clues_open (weft_clues_get (self->index), WEFT_CLUE_DISK, machine, 0,
                       (WeftRange){ step->begin, step->end });
  g_autoptr (GHashTable) times = shares_new ();
  WeftShare most[2] = { 0 }; /* of programs, and of the kernel's workers */
  WeftTime since = step->begin;
  WeftClue request;

  while (weft_clues_next (requests, &request))
    if (request.disk == step->disk && request.time > since)
      {
        const WeftThread *thread = weft_catalog_find_thread (
            self->catalog, self->index,
            &(WeftLaneKey){ WEFT_LANE_THREAD, machine, request.tid, request.since });

        if (thread != NULL)
          weigh (times, thread, request.time - MAX (since, request.since),
                 &most[weft_thread_is_kernel_worker (thread)]);
        since = request.time;
      }

  /* A worker may only have passed on what a program had queued. */
  if (most[0].culprit == self->thread || most[0].ns < most[1].ns / 4)
    most[0] = most[0].ns >= most[1].ns ? most[0] : most[1];
  return most[0].culprit != self->thread && most[0].culprit != step->thread
                 && most[0].ns >= (step->end - step->begin) / 5
             ? most[0].culprit
             : NULL;
}

/* The real-time thread that had most of the CPU before. A cgroup's members are not recorded. */
static const WeftThread *
find_budget_user (const Budget *self, const WeftWhyStep *step)
{
  WeftLaneKey cpu = { WEFT_LANE_CPU, step->thread->machine, step->cpu };
  WeftRange before = { weft_time_clamp ((__int128) step->begin - RT_PERIOD_NS), step->begin };
  g_autoptr (WeftIntervals) holders = weft_intervals_new (self->index, &cpu, before);
  g_autoptr (GHashTable) times = shares_new ();
  WeftShare most = { 0 };
  WeftInterval holder;

  /* A deadline thread has a budget of its own. */
  if (step->priority == WEFT_NO_PRIORITY || step->priority >= 0
      || step->priority == WEFT_DEADLINE_PRIORITY)
    return NULL;
  while (weft_intervals_next (holders, &holder))
    if (holder.thread < self->catalog->threads->len && holder.priority < 0)
      weigh (times, weft_catalog_thread (self->catalog, holder.thread),
             MIN (holder.end, before.end) - MAX (holder.begin, before.begin), &most);
  return most.ns >= RT_PERIOD_NS / 20 ? most.culprit : NULL;
}

static void
add_step (const WeftWhyStep *step, gpointer data)
{
  Budget *self = data;
  WeftShare share = { step->cause, .ns = step->end - step->begin, .longest = *step,
                      .alike_ns = step->end - step->begin };

  if (step->cause == WEFT_CAUSE_DISK || step->cause == WEFT_CAUSE_INTERRUPTS)
    share.device = step->device;
  if (step->cause == WEFT_CAUSE_DISK)
    share.culprit = find_disk_user (self, step);
  else if (step->cause == WEFT_CAUSE_INVERSION
           || (step->cause == WEFT_CAUSE_PREEMPTED && !step->is_waited))
    share.culprit = step->behind;
  else if (step->is_waited && step->cause != WEFT_CAUSE_THROTTLED
           && step->cause != WEFT_CAUSE_INTERRUPTS
           && (step->state != WEFT_STATE_UNKNOWN || step->first_lock != NULL) && !step->is_cut
           && (step->is_for_lock || !weft_state_is_blocked (step->state)
               || !weft_thread_is_kernel_worker (step->thread)))
    {
      share.cause = step->is_for_lock ? WEFT_CAUSE_LOCK : WEFT_CAUSE_THREAD;
      share.culprit = step->thread;
    }
  if (share.cause == WEFT_CAUSE_LOCK || share.cause == WEFT_CAUSE_INVERSION)
    share.device = step->first_lock;
  add_share (self->parts, share);
}

static int
compare_shares (gconstpointer a, gconstpointer b)
{
  const WeftShare *x = a, *y = b;

  if (x->ns != y->ns)
    return x->ns < y->ns ? 1 : -1;
  return (x->longest.begin > y->longest.begin) - (x->longest.begin < y->longest.begin);
}

static GArray *
sort_shares (GHashTable *table)
{
  GArray *shares = g_array_new (FALSE, FALSE, sizeof (WeftShare));
  GHashTableIter iter;
  gpointer share;

  for (g_hash_table_iter_init (&iter, table); g_hash_table_iter_next (&iter, &share, NULL);)
    g_array_append_vals (shares, share, 1);
  g_array_sort (shares, compare_shares);
  return shares;
}

GArray *
weft_budget_find (WeftIndex *index,
                  const WeftCatalog *catalog,
                  const WeftThread *thread,
                  WeftRange range,
                  WeftProgress *progress)
{
  g_return_val_if_fail (index != NULL, NULL);

  g_autoptr (GHashTable) parts = g_hash_table_new_full (hash_part, parts_equal, g_free, NULL);
  g_autoptr (GHashTable) all = shares_new ();
  g_autoptr (GHashTable) few = shares_new ();
  g_autoptr (GArray) sorted_parts = NULL;
  g_autoptr (GArray) sorted = NULL;
  Budget budget = { index, catalog, thread, parts };
  guint n_culprits[WEFT_N_CAUSES] = { 0 };

  weft_why_tile (index, catalog, thread, range, add_step, &budget, progress);
  sorted_parts = sort_shares (parts);
  for (guint i = 0; i < sorted_parts->len; i++)
    add_share (all, g_array_index (sorted_parts, WeftShare, i));
  sorted = sort_shares (all);
  for (guint i = 0; i < sorted->len; i++)
    {
      WeftShare share = g_array_index (sorted, WeftShare, i);
      gboolean is_rest = n_culprits[share.cause]++ >= MAX_CULPRITS
                         || share.ns / MIN_PERCENT < (range.end - range.begin) / 100;

      if (share.cause == WEFT_CAUSE_THROTTLED)
        share.culprit = find_budget_user (&budget, &share.longest);
      else if (is_rest)
        share = (WeftShare){ share.cause, NULL, NULL, share.ns, TRUE, share.longest };
      add_share (few, share)->is_rest |= share.is_rest;
    }
  return sort_shares (few);
}

/* Where nobody is to blame, or several are. */
static const char *
describe_cause (const WeftShare *self)
{
  switch (self->cause)
    {
    case WEFT_CAUSE_OWN_WORK:
      return C_ ("a thread was", "running");
    case WEFT_CAUSE_PAGE_FAULTS:
      return C_ ("a thread was", "taking page faults");
    case WEFT_CAUSE_INTERRUPTS:
      return C_ ("a thread was", "held up by other interrupts");
    case WEFT_CAUSE_PREEMPTED:
      return C_ ("a thread was", "ready but behind other threads");
    case WEFT_CAUSE_TIMER:
      return C_ ("a thread was", "waiting for a timer");
    case WEFT_CAUSE_DISK:
      return C_ ("a thread was", "waiting for the disk");
    case WEFT_CAUSE_NETWORK:
      return C_ ("a thread was", "waiting for the network");
    case WEFT_CAUSE_INVERSION:
      return C_ ("a thread was", "waiting for threads that less urgent ones kept off the CPU");
    case WEFT_CAUSE_LOCK:
      return C_ ("a thread was", "waiting for locks that other threads held");
    case WEFT_CAUSE_THREAD:
      return C_ ("a thread was", "waiting for other threads");
    default:
      return C_ ("a thread was", "held up by something that the trace does not show");
    }
}

static char *
describe_holder (const WeftWhyStep *step, const char *holder, const char *doing)
{
  g_autofree char *clause = g_strdup_printf (
      /* Translators: a lock, and the thread that it depends on. */
      step->is_guess ? C_ ("a thread was", "waiting for the lock %s, and so probably for %s")
                     : C_ ("a thread was", "waiting for the lock %s, and so for %s"),
      step->first_lock, holder);

  /* Translators: "waiting for the lock L, and so for B", and "running" or "ready but behind…". */
  return step->state != WEFT_STATE_UNKNOWN ? g_strdup_printf (_ ("%s, which was %s"), clause, doing)
                                           : g_steal_pointer (&clause);
}

/* All that another thread did while it was waited for is one share. */
static char *
describe_doing (const WeftShare *self)
{
  g_autofree char *doing = weft_why_step_describe (&self->longest);

  if (self->cause < WEFT_CAUSE_LOCK || !self->longest.is_waited
      || self->alike_ns >= self->ns / 100 * NEARLY_ALL_PERCENT)
    return g_steal_pointer (&doing);
  if (self->alike_ns > self->ns / 2)
    /* Translators: "running" or "ready but behind…". */
    return g_strdup_printf (C_ ("a thread was", "mostly %s"), doing);
  /* Translators: "running" or "ready but behind…". */
  return g_strdup_printf (C_ ("a thread was", "partly %s"), doing);
}

static char *
describe_share (const WeftShare *self, const WeftThread *thread)
{
  const WeftWhyStep *step = &self->longest;
  g_autofree char *other = weft_thread_tell_apart (step->thread, thread, self->culprit);
  g_autofree char *culprit =
      self->culprit != NULL ? weft_thread_tell_apart (self->culprit, thread, step->thread) : NULL;
  g_autofree char *doing = describe_doing (self);
  g_autofree char *clause = NULL;

  if (self->is_rest || self->cause == WEFT_CAUSE_TIMER)
    return g_strdup (describe_cause (self));
  if (!step->is_waited)
    clause = g_steal_pointer (&doing);
  else if (step->first_lock != NULL)
    clause = describe_holder (step, other, doing);
  else
    /* Translators: a thread, and "running" or "ready but behind…". */
    clause = g_strdup_printf (step->is_for_lock
                                  ? C_ ("a thread was", "waiting for a lock of %s, which was %s")
                                  : C_ ("a thread was", "waiting for %s, which was %s"),
                              other, doing);

  if (culprit != NULL && self->cause == WEFT_CAUSE_DISK)
    /* Translators: "waiting for the disk", and a thread. */
    return g_strdup_printf (_ ("%s, behind the requests of %s"), clause, culprit);
  if (culprit != NULL && self->cause == WEFT_CAUSE_THROTTLED)
    /* Translators: "ready but throttled on CPU 1", and a thread. */
    return g_strdup_printf (_ ("%s, after %s had used the most real-time CPU time there"), clause,
                            culprit);
  if (self->cause == WEFT_CAUSE_INVERSION)
    return g_strdup_printf (_ ("%s: a priority inversion"), clause);
  return g_steal_pointer (&clause);
}

char *
weft_share_describe (const WeftShare *self, const WeftThread *thread)
{
  g_return_val_if_fail (self != NULL, NULL);
  g_return_val_if_fail (thread != NULL, NULL);

  g_autofree char *clause = describe_share (self, thread);

  return weft_text_line (clause, -1);
}
