/* Who woke whom. Not for the main thread. */
#pragma once

#include "core/base/weft-progress.h"
#include "core/query/weft-intervals.h"

/* Its strings belong to the index. */
typedef struct
{
  WeftTime time;
  gint64 latency_ns; /* until the thread ran; or -1 if the trace does not show that */
  WeftLaneKey woken;
  const char *woken_name;
  gboolean by_thread; /* `waker` is a thread's lane */
  WeftLaneKey waker;
  const char *waker_name; /* a thread's or an interrupt's; or NULL */
  int cpu;                /* on which the woken thread ran; or -1 */
  gboolean hex_id;        /* see WeftThread */
} WeftWakeup;

/* The first `limit` WeftWakeups to and from `thread` within `range`, in time order. NULL only when
 * cancelled. */
GArray *weft_wakeups_find (WeftIndex *index,
                           const WeftLaneKey *thread,
                           WeftRange range,
                           guint limit,
                           WeftProgress *progress);
/* The wake-up that ends the wait that holds `time`, or else the thread's latest before it. */
gboolean weft_wakeups_find_waker (WeftIndex *index,
                                  const WeftLaneKey *thread,
                                  WeftTime time,
                                  WeftWakeup *wakeup);
/* The first wake-up that `thread` makes at or after `time`. */
gboolean weft_wakeups_find_woken (WeftIndex *index,
                                  const WeftLaneKey *thread,
                                  WeftTime time,
                                  WeftWakeup *wakeup,
                                  WeftProgress *progress);
