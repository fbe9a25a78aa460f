/* What a thread's wait was waiting for. A blocked thread waits for its waker, so that the wait is
 * tiled with what the waker did, or the waker's waker while that was blocked in turn. Not for the
 * main thread. Strings belong to the index. */
#pragma once

#include "core/base/weft-progress.h"
#include "core/query/weft-intervals.h"

/* Where a chain of wakers ends. */
typedef enum
{
  WEFT_CAUSE_NONE, /* the step is not a blocked one, or the trace does not show its waker */
  WEFT_CAUSE_TIMER,
  WEFT_CAUSE_DISK,
  WEFT_CAUSE_INTERRUPT,
} WeftCause;

typedef struct
{
  WeftTime begin;
  WeftTime end;
  WeftLaneKey thread;
  const char *name;
  gboolean hex_id;
  WeftState state; /* running (in a system call too), preempted, woken, blocked or unknown */
  int cpu;         /* or -1 */
  int priority;
  const char *syscall; /* of a blocked step; or NULL */
  WeftCause cause;
  const char *interrupt; /* that ended a blocked step; or NULL */
  /* Who held the CPU during a runnable step: 0 if it was idle, -1 if that is unknown. */
  gint64 behind_tid;
  const char *behind_name;
  int behind_priority;
} WeftWhyStep;

typedef struct
{
  WeftWhyStep wait;       /* the thread's own state; there are no steps unless that is a wait */
  const char *waker_name; /* of the thread that ended it; or NULL */
  guint64 n_steps;
  WeftWhyStep main; /* the first of the like steps that take the most time together */
  gint64 main_ns;
  gboolean is_inversion; /* `main` is spent behind a thread less urgent than the one that waits */
} WeftWhy;

/* Gets the steps in time order. */
typedef void (*WeftWhyFunc) (const WeftWhyStep *step, gpointer data);

/* Explains the wait that holds `time`. Fails with WEFT_ERROR_USAGE if there is no such thread. */
gboolean weft_why_explain (WeftIndex *index,
                           const WeftLaneKey *lane,
                           WeftTime time,
                           WeftWhyFunc func,
                           gpointer data,
                           WeftWhy *why,
                           WeftProgress *progress,
                           GError **error);
/* The start, within `range`, of the wait that takes most of it; or WEFT_TIME_NONE. */
WeftTime weft_why_find_longest_wait (WeftIndex *index,
                                     const WeftLaneKey *thread,
                                     WeftRange range,
                                     WeftProgress *progress);

/* Translated, and fit to show. Any thread may call these. */
char *weft_why_to_sentence (const WeftWhy *why);
/* What the step's thread did, as a clause without its name. */
char *weft_why_step_describe (const WeftWhyStep *step);
/* For scripts: "timer", "disk", "interrupt" or NULL. */
const char *weft_cause_name (WeftCause cause);
