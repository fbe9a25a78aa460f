/* The producer that keeps samples, switches or allocations on disk, each with its stack. Private to
 * the profile. Its tables may be read while its store is locked. */
#pragma once

#include "core/analysis/profile/weft-stack-probes.h"

/* Allocations are spread over the first lanes by their address, so that those of one lane can be
 * matched in memory. */
#define WEFT_N_HEAP_LANES 256

/* The states of steps. */
typedef enum
{
  /* `detail` is a stack, and `extra` a size and a CPU: see below. A later one at the same time and
   * of the same switch replaces it. In a heap lane, it is about the step before it. */
  WEFT_STEP_STACK,
  WEFT_STEP_ALLOCATE, /* `detail` is a subject, and `extra` the block */
  WEFT_STEP_FREE,
} WeftStackStep;

/* Whose stacks they are. */
typedef struct
{
  WeftLaneKey thread; /* its id may be -1 */
  gint64 pid;         /* as in WeftProcessTime */
  WeftName event;     /* that was sampled; or 0 */
  guint32 lane;       /* of its samples or switches */

  /* Private. */
  guint32 index;
  guint32 calls; /* the stack of traced functions that it is in */
} WeftStackSubject;

typedef struct
{
  WeftProducer producer;
  WeftProfileKind kind;
  WeftStacks stacks; /* tags are WeftFrameTag */
  WeftNames *names;
  GPtrArray *subjects;

  /* Private. */
  GHashTable *known; /* the subjects */
  GHashTable *switches;
} WeftStackLog;

/* It belongs to the index. Never waits. */
WeftStackLog *weft_stack_log_get (WeftIndex *index, WeftProfileKind kind);

static inline int
weft_step_get_cpu (const WeftStep *step)
{
  return (guint16) step->extra - 1;
}

static inline gint64
weft_step_get_size (const WeftStep *step)
{
  return (gint64) (step->extra >> 16);
}
