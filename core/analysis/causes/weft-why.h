/* Where a thread's time went. A blocked thread waits for its waker, so that the wait is tiled with
 * what the waker did, or the waker's waker while that was blocked in turn. Not for the main thread.
 * Strings belong to the index. */
#pragma once

#include "core/analysis/tracks/weft-locks.h"
#include "core/base/weft-progress.h"
#include "core/query/weft-intervals.h"

typedef enum
{
  WEFT_CAUSE_UNKNOWN,
  WEFT_CAUSE_OWN_WORK,
  WEFT_CAUSE_PAGE_FAULTS,
  WEFT_CAUSE_INTERRUPTS,
  WEFT_CAUSE_PREEMPTED,
  WEFT_CAUSE_THROTTLED,
  WEFT_CAUSE_TIMER,
  WEFT_CAUSE_DISK,
  WEFT_CAUSE_NETWORK,
  WEFT_CAUSE_INVERSION,
  /* These two are of budgets only, where a step tells what the other thread did. */
  WEFT_CAUSE_LOCK,
  WEFT_CAUSE_THREAD,
  WEFT_N_CAUSES
} WeftCause;

typedef struct
{
  WeftTime begin;
  WeftTime end;
  const WeftThread *thread; /* in the catalog */
  WeftState state; /* running (in a system call too), preempted, woken, blocked or unknown */
  int cpu;         /* or -1 */
  int priority;
  const char *syscall; /* of a blocked step; or NULL */
  WeftCause cause;     /* what kept `thread` itself */
  /* The interrupt that took the time, or that ended a blocked step; the disk's name, if known. */
  const char *device;
  guint32 disk; /* its number; or 0 */
  /* Who held the CPU during a runnable step; NULL if it was idle, or that is unknown. */
  const WeftThread *behind;
  /* Names of traced mutexes or semaphores, or NULL: the one that a blocked step waits for, and the
   * one that the thread that was asked about does. */
  const char *lock;
  const char *first_lock;
  guint is_guess : 1; /* a holder on the way to `thread` is only probable */
  guint is_cpu_idle : 1;
  guint ends_in_interrupt : 1;
  guint is_cut : 1;    /* the chain goes on, but is too long to follow */
  guint is_waited : 1; /* `thread` is not the one that was asked about, but one that it waits for */
  guint is_for_lock : 1; /* and the one that was asked about waits for a lock */
} WeftWhyStep;

typedef struct
{
  WeftWhyStep wait;        /* the thread's own state; there are no steps unless that is a wait */
  const WeftThread *waker; /* that ended it, or held its lock longest; or NULL */
  WeftHolderKind holding;  /* of that thread, if the wait is for a lock */
  guint64 n_steps;
  WeftWhyStep main; /* the first of the like steps that take the most time together */
  gint64 main_ns;
} WeftWhy;

/* Whether the same words tell two WeftWhySteps. */
gboolean weft_why_steps_are_alike (gconstpointer a, gconstpointer b);

/* Gets the steps in time order. */
typedef void (*WeftWhyFunc) (const WeftWhyStep *step, gpointer data);

/* Explains the wait that holds `time`, in as few steps as tell it. `catalog` is the index's. Fails
 * with WEFT_ERROR_USAGE if there is no such thread. */
gboolean weft_why_explain (WeftIndex *index,
                           const WeftCatalog *catalog,
                           const WeftLaneKey *lane,
                           WeftTime time,
                           WeftWhyFunc func,
                           gpointer data,
                           WeftWhy *why,
                           WeftProgress *progress,
                           GError **error);
/* Tiles `range`, which excludes its end, down to each interrupt and burst of page faults. */
void weft_why_tile (WeftIndex *index,
                    const WeftCatalog *catalog,
                    const WeftThread *thread,
                    WeftRange range,
                    WeftWhyFunc func,
                    gpointer data,
                    WeftProgress *progress);
/* The start, within `range`, of the wait that takes most of it; or WEFT_TIME_NONE. */
WeftTime weft_why_find_longest_wait (WeftIndex *index,
                                     const WeftLaneKey *thread,
                                     WeftRange range,
                                     WeftProgress *progress);
