/* Who kept a thread from a mutex or a semaphore. Not for the main thread. */
#pragma once

#include "core/analysis/tracks/weft-span-lookup.h"
#include "core/base/weft-progress.h"

typedef enum
{
  WEFT_HOLDER_CERTAIN,
  WEFT_HOLDER_PROBABLE,  /* it took the mutex last, but may have let go of it unseen */
  WEFT_HOLDER_GIVER,     /* it gave the semaphore */
  WEFT_HOLDER_INTERRUPT, /* an interrupt did, so that there is no thread */
} WeftHolderKind;

typedef struct
{
  WeftHolderKind kind;
  WeftLaneKey thread;
  WeftRange range; /* the part of the wait that is owed to it */
  WeftSpan span;   /* the hold, or the time from the give to the end of the wait */
} WeftHolder;

/* Builds what the others look at, if the trace has locks. Fails only when it is cancelled. */
gboolean weft_locks_build (WeftIndex *index, WeftProgress *progress, GError **error);

/* The wait that `thread` is in at `time`. */
gboolean
weft_locks_find_wait (WeftIndex *index, const WeftLaneKey *thread, WeftTime time, WeftSpan *wait);
/* Its first one in `range`, without the end, that takes too long for a lock that is free. */
gboolean weft_locks_find_long_wait (WeftIndex *index,
                                    const WeftLaneKey *thread,
                                    WeftRange range,
                                    WeftSpan *wait);
/* The start, within `range`, of the one of those that takes most of it; or WEFT_TIME_NONE. */
WeftTime
weft_locks_find_longest_wait (WeftIndex *index, const WeftLaneKey *thread, WeftRange range);

/* The first holder within `wait` that had the lock after `time`. FALSE if the trace shows none, or
 * if `wait` is some other span. */
gboolean weft_locks_find_holder (const WeftSpan *wait, WeftTime time, WeftHolder *holder);
/* The one that the largest part of `wait` is owed to, among the first thousand. */
gboolean weft_locks_find_main_holder (const WeftSpan *wait, WeftHolder *holder);
