/* The name of a thread's or a CPU's lane. Plain data, for any thread. */
#pragma once

#include "core/state/weft-catalog.h"

typedef enum
{
  WEFT_LANE_THREAD,
  WEFT_LANE_CPU, /* who runs */
  WEFT_LANE_IRQ, /* a CPU's innermost interrupt or softirq */
} WeftLaneKind;

/* Names a lane in terms of the trace, so that it holds across indexes and runs. */
typedef struct
{
  WeftLaneKind kind;
  guint machine;
  gint64 id;      /* the thread's id or the CPU's number */
  WeftTime birth; /* the thread's; any time within its life finds it too */
} WeftLaneKey;

static inline WeftLaneKey
weft_lane_key_for_thread (const WeftThread *thread)
{
  return (WeftLaneKey){ WEFT_LANE_THREAD, thread->machine, thread->tid, thread->birth };
}

static inline WeftLaneKey
weft_lane_key_for_cpu (const WeftCpu *cpu, WeftLaneKind kind)
{
  return (WeftLaneKey){ kind, cpu->machine, cpu->number, 0 };
}

/* For hash tables too. */
static inline gboolean
weft_lane_key_equal (gconstpointer a, gconstpointer b)
{
  const WeftLaneKey *first = a, *second = b;

  if (first->id != second->id || first->machine != second->machine)
    return FALSE;
  if (first->kind == WEFT_LANE_THREAD)
    return second->kind == WEFT_LANE_THREAD && first->birth == second->birth;
  return second->kind != WEFT_LANE_THREAD;
}

static inline guint
weft_lane_key_hash (gconstpointer key)
{
  const WeftLaneKey *lane = key;

  return (guint) lane->id * 2654435761U + lane->machine;
}

#define WEFT_SPACE_MASK 0x3fffffff

/* An id within the PID namespace `space` (0 if that is unknown), in a form that no thread's id has.
 * The index takes it wherever it looks a thread up by its id. */
static inline gint64
weft_virtual_id (guint32 space, guint32 vtid)
{
  return (gint64) (1U << 30 | (space & WEFT_SPACE_MASK)) << 32 | vtid;
}

static inline gboolean
weft_id_is_virtual (gint64 id)
{
  return id >> 62 == 1;
}
