/* What the parts of a walk share: the one that follows the chain, the one that finds wakers, and
 * the one that looks at CPUs. */
#pragma once

#include "core/analysis/causes/weft-why.h"
#include "core/analysis/tracks/weft-clues.h"

#define WEFT_MAX_CHAIN 256

typedef struct
{
  WeftIndex *index;
  const WeftCatalog *catalog;
  WeftClues *clues;
  WeftProgress *progress;
  WeftWhyFunc func;
  gpointer data;
  gboolean is_fine; /* even brief interrupts and page faults are steps */

  const WeftThread
      *chain[WEFT_MAX_CHAIN]; /* each waits for the next; NULL where one is passed by */
  guint depth;
  WeftInterval wait; /* of the chain's first thread, while it is blocked */
  const char *lock;  /* that it waits for meanwhile; or NULL */
  guint n_guesses;   /* among the holders in the chain */
} WeftWalk;

/* Passes a step on, unless it is empty. */
void weft_walk_emit (WeftWalk *walk, WeftWhyStep step);
/* These split a step by what its CPU did. `wait` is the whole wait that the step is a part of. */
void weft_walk_running (WeftWalk *walk, WeftWhyStep step);
void weft_walk_runnable (WeftWalk *walk, WeftWhyStep step, WeftRange wait, gboolean is_cpu_sure);

/* Says what ends a blocked step, and returns the thread that does, if any. `woken` may be NULL. */
const WeftThread *
weft_walk_find_waker (const WeftWalk *walk, WeftWhyStep *step, const WeftInterval *woken);
/* A waker may have had nothing to do with the wait until it was woken itself: a kernel worker
 * before it got the work, or the next in line for the same lock. Finds that sleep, and its end. */
gboolean weft_walk_find_handover (const WeftWalk *walk,
                                  const WeftThread *waiter,
                                  const WeftInterval *wait,
                                  const WeftThread *waker,
                                  WeftRange range,
                                  WeftInterval found[2]);
