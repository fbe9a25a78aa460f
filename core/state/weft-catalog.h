/* The threads, CPUs and counts of an index at one moment. A catalog never changes, and any thread
 * may read it. Its strings are valid UTF-8 and belong to the index. */
#pragma once

#include "core/base/weft-diagnostics.h"

/* A thread's place in `threads`, which is the same in later catalogs of the same index. */
typedef guint32 WeftThreadId;
#define WEFT_NO_THREAD G_MAXUINT32

#define WEFT_NO_PRIORITY G_MININT16

typedef enum
{
  WEFT_STATE_UNKNOWN,
  WEFT_STATE_RUNNING,
  WEFT_STATE_SYSCALL,   /* running, in a system call */
  WEFT_STATE_PREEMPTED, /* runnable */
  WEFT_STATE_WOKEN,     /* runnable */
  WEFT_STATE_BLOCKED,
  WEFT_STATE_UNINTERRUPTIBLE, /* blocked */
  WEFT_STATE_OFF_CPU,         /* runnable or blocked: the tracer does not tell which */
  WEFT_STATE_ABSENT,          /* not born yet, or dead; for an interrupt lane, no interrupt */
  /* A CPU is unknown, running or idle; its interrupt lane is absent or one of the other two. */
  WEFT_STATE_IDLE,
  WEFT_STATE_IRQ,
  WEFT_STATE_SOFTIRQ,
  WEFT_N_STATES
} WeftState;

typedef enum
{
  WEFT_WAKER_NONE,
  WEFT_WAKER_THREAD,
  WEFT_WAKER_IRQ,
  WEFT_WAKER_SOFTIRQ,
} WeftWakerKind;

/* What an interrupt was doing when it woke a thread. */
typedef enum
{
  WEFT_INTERRUPT_OTHER,
  WEFT_INTERRUPT_TIMER,
  WEFT_INTERRUPT_DISK,
  WEFT_INTERRUPT_NETWORK,
} WeftInterruptWork;

/* All but `syscall_ns` add up to the time that was asked about. */
typedef struct
{
  gint64 running_ns;
  gint64 syscall_ns; /* a part of running */
  gint64 runnable_ns;
  gint64 blocked_ns;
  gint64 unknown_ns;
} WeftThreadTimes;

typedef struct
{
  gint64 tid;
  gint64 pid;       /* or -1 */
  const char *name; /* the last one that it had, or "" */
  guint machine;
  const char *host; /* the machine's name; NULL if there is only one, and outside catalogs */
  WeftTime birth;   /* WEFT_TIME_MIN if the trace does not show it */
  WeftTime death;   /* WEFT_TIME_MAX likewise */
  WeftRange seen;   /* from the first to the last event about it */
  WeftThreadTimes times;
  guint64 switches;  /* times switched in */
  WeftThreadId heir; /* who went on with its execve() under the leader's id; or WEFT_NO_THREAD */
  guint is_real_time : 1; /* at any priority, as in Zephyr; on Linux, at those below 0 */
  guint has_states : 1;   /* FALSE if it is known only from the context of events */
  guint hex_id : 1;       /* its id is an address */
  guint32 lane;           /* private */
} WeftThread;

typedef struct
{
  guint machine;
  int number;
  gboolean has_states; /* the trace has scheduler or interrupt events for it */
  guint32 lane;        /* private */
  guint32 irq_lane;    /* private */
} WeftCpu;

typedef struct
{
  GArray *threads; /* WeftThread, in order of appearance; idle threads are not among them */
  GArray *cpus;    /* WeftCpu, by machine and number */
  guint64 n_events;
  guint64 n_lost_events;
  GArray *event_counts;         /* guint64 for each event type (see WeftSource); 0 until complete */
  GArray *stream_counts;        /* guint64 for each stream */
  WeftDiagnostics *diagnostics; /* from opening and from decoding */
  WeftRange range;              /* the part of the trace that is covered */
  gboolean complete;
  gboolean lacks_wakeups;    /* a scheduler's switches are recorded, but not its wake-ups */
  gboolean lacks_interrupts; /* wake-ups are, but nothing tells an interrupt's from a thread's */
} WeftCatalog;

WeftCatalog *weft_catalog_new (void);
WeftCatalog *weft_catalog_ref (WeftCatalog *self);
void weft_catalog_unref (WeftCatalog *self);

static inline const WeftThread *
weft_catalog_thread (const WeftCatalog *self, WeftThreadId id)
{
  return &g_array_index (self->threads, WeftThread, id);
}

static inline gboolean
weft_state_is_running (WeftState state)
{
  return state == WEFT_STATE_RUNNING || state == WEFT_STATE_SYSCALL;
}

static inline gboolean
weft_state_is_runnable (WeftState state)
{
  return state == WEFT_STATE_PREEMPTED || state == WEFT_STATE_WOKEN;
}

static inline gboolean
weft_state_is_blocked (WeftState state)
{
  return state == WEFT_STATE_BLOCKED || state == WEFT_STATE_UNINTERRUPTIBLE;
}

/* From the nanoseconds in each state. */
WeftThreadTimes weft_thread_times_from_sums (const gint64 *sums);
/* By machine and number. */
int weft_cpu_compare (gconstpointer left, gconstpointer right);

/* For scripts: "running", "runnable", "blocked", "unknown", "idle", "irq" or "softirq". */
const char *weft_state_name (WeftState state);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftCatalog, weft_catalog_unref)
