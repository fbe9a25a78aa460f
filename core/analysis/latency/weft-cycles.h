/* Tells from a thread's sleeps whether it is periodic, and where its cycles are. Its memory is
 * bounded. For one thread at a time, and not the main one. */
#pragma once

#include "core/query/weft-intervals.h"

typedef struct
{
  WeftTime due; /* when its timer was due, or for want of timer events when it was woken */
  WeftTime ran;
  WeftTime end; /* its next deliberate sleep; or `ran`, if that is not known */
  int cpu;      /* on which it ran */
  int priority;

  /* These are not set for a timer. */
  gint64 period_ns;
  WeftRange usual; /* the median of the cycles around it */
  guint is_whole : 1;
  guint is_first : 1; /* of a series, and so may include its start-up */
  guint is_guess : 1; /* a wait within it could also be a deliberate sleep */
} WeftCycle;

/* Gets them in time order. */
typedef void (*WeftCycleFunc) (const WeftCycle *cycle, gpointer data);

typedef struct _WeftCycleFinder WeftCycleFinder;

/* What must be read of a lane to find the cycles that are due within `range`. `thread` may be NULL.
 */
WeftRange weft_cycles_widen (WeftRange range, const WeftThread *thread);

/* `on_timer` gets each sleep that the thread's own timer ends, periodic or not. Either function may
 * be NULL. The first three arguments must outlive it. */
WeftCycleFinder *weft_cycle_finder_new (WeftIndex *index,
                                        const WeftCatalog *catalog,
                                        const WeftThread *thread,
                                        WeftRange range,
                                        WeftCycleFunc on_cycle,
                                        WeftCycleFunc on_timer,
                                        gpointer data);
/* Takes each interval of the thread within `range`; of its system calls it needs only the sleeps.
 */
void weft_cycle_finder_add (WeftCycleFinder *self, const WeftInterval *interval);
/* Gives out the last cycles, and frees it. */
void weft_cycle_finder_finish (WeftCycleFinder *self);
