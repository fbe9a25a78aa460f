/* The states of threads and CPUs as intervals. Not for the main thread. */
#pragma once

#include "core/index/weft-index.h"
#include "core/state/weft-lane-key.h"

typedef struct
{
  WeftTime begin;
  WeftTime end; /* the next interval's begin */
  WeftState state;
  /* A thread's system call, in any state; an interrupt's name; or NULL. */
  const char *detail;
  /* The interval opens with the entry of that call or interrupt, and does not merely resume it. */
  gboolean entered;
  /* The interval opens with the exit of a call or an interrupt whose entry is on this lane. */
  gboolean exited;
  /* On an interrupt lane: it opens as the softirq that `thread` runs is preempted, or goes on. */
  gboolean paused;
  gboolean switched_in; /* it opens with a switch to the thread */
  int cpu;              /* where it runs, or is queued, or ran last; or -1 */
  int priority;         /* lower is more urgent, and 20 is Linux's normal; or WEFT_NO_PRIORITY */
  WeftThreadId thread;  /* on a CPU lane, who runs; on a thread's, itself; or WEFT_NO_THREAD */
  WeftWakerKind waker_kind; /* of a woken interval */
  WeftThreadId waker_thread;
  const char *waker_name; /* of an interrupt or softirq; NULL if it is unknown which */
  WeftInterruptWork waker_work;
} WeftInterval;

typedef struct _WeftIntervals WeftIntervals;

/* The intervals that overlap `range`, not cut to it; for one thread at a time. An unknown lane has
 * none. Some last no time. */
WeftIntervals *weft_intervals_new (WeftIndex *index, const WeftLaneKey *lane, WeftRange range);
/* Most of a thread's intervals only enter or leave a system call. This leaves out those that follow
 * another running one, except the entries of some calls. */
void weft_intervals_skip_calls (WeftIntervals *self, gboolean (*wants_call) (const char *name));
gboolean weft_intervals_next (WeftIntervals *self, WeftInterval *interval);
/* Makes the next interval the one that holds `time`, which is within the range. */
void weft_intervals_seek (WeftIntervals *self, WeftTime time);
void weft_intervals_free (WeftIntervals *self);

typedef struct
{
  WeftTime begin;
  WeftTime end;
  const char *name;
  int cpu;         /* where it was entered; or -1 */
  WeftState state; /* unknown or absent, if that ends it; otherwise it has returned */
} WeftSyscall;

/* In place of a thread's intervals: its next system calls that have an entry up to `until`, and an
 * end. Fills in up to `n_calls`, and returns how many; 0 if there are no more. */
guint
weft_intervals_read_calls (WeftIntervals *self, WeftTime until, WeftSyscall *calls, guint n_calls);

/* The interval that holds `time`. Also works beyond the frontier, on a preview of that part of the
 * trace; a thread that the index does not know yet is then WEFT_NO_THREAD. */
gboolean
weft_interval_at (WeftIndex *index, const WeftLaneKey *lane, WeftTime time, WeftInterval *interval);
/* The nanoseconds that a lane spends in each state within `range`. */
void weft_lane_sum (WeftIndex *index,
                    const WeftLaneKey *lane,
                    WeftRange range,
                    gint64 sums[WEFT_N_STATES]);

/* The thread that began a woken interval; or NULL. */
const WeftThread *weft_waker_get_thread (const WeftCatalog *catalog, const WeftInterval *woken);
/* Its name, or that of the interrupt; or NULL. */
const char *weft_waker_get_name (const WeftCatalog *catalog, const WeftInterval *woken);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftIntervals, weft_intervals_free)
