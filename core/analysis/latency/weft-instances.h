/* Finds every wake-up, system call, interrupt, cycle or span, without keeping any. Not for the main
 * thread. */
#pragma once

#include "core/analysis/report/weft-question.h"
#include "core/analysis/tracks/weft-spans.h"

typedef enum
{
  WEFT_LATENCY_WAKEUP,
  WEFT_LATENCY_SYSCALL,
  WEFT_LATENCY_IRQ,
  WEFT_LATENCY_SOFTIRQ,
  WEFT_LATENCY_CYCLE, /* these two need weft_clues_build() */
  WEFT_LATENCY_TIMER,
  WEFT_LATENCY_SLEEPLESS, /* in a query, system calls with `hides_sleeps` */
  WEFT_LATENCY_SPAN,
} WeftLatencyKind;

typedef struct
{
  WeftLatencyKind kind;
  WeftSpans *spans;  /* for WEFT_LATENCY_SPAN; built */
  WeftScope scope;   /* instances belong to the range where they start, and to their `cpu` */
  const char *group; /* only the instances whose weft_instance_get_group() it is; or NULL */
  gint64 min_ns;
  gint64 below_ns;       /* or 0 */
  gboolean hides_sleeps; /* the system calls that are made in order to wait */
} WeftLatencyQuery;

/* Its strings belong to the index or the spans. */
typedef struct
{
  WeftTime start;
  gint64 duration_ns;
  WeftLaneKey thread; /* its id is -1 for an interrupt */
  const char *name;   /* the thread's or the interrupt's */
  const char *detail; /* the waker, the system call or the span's name; or NULL */
  int cpu;            /* or -1 */

  guint hex_id : 1;
  guint lossy : 1; /* it overlaps a loss of events, or ends at one */
} WeftInstance;

/* Gets instances in no particular order, on any thread but on one at a time. */
typedef void (*WeftInstancesFunc) (const WeftInstance *instances, guint n_instances, gpointer data);

/* Fails only when it is cancelled. */
gboolean weft_instances_find (WeftIndex *index,
                              const WeftLatencyQuery *query,
                              WeftInstancesFunc func,
                              gpointer data,
                              WeftProgress *progress,
                              GError **error);

/* The name under which an instance is counted. */
static inline const char *
weft_instance_get_group (const WeftInstance *self, WeftLatencyKind kind)
{
  return kind == WEFT_LATENCY_SYSCALL || kind == WEFT_LATENCY_SPAN ? self->detail : self->name;
}

/* Longest first, and then by start. */
int weft_instance_compare (gconstpointer a, gconstpointer b);
/* Makes a row lead to the instance. */
void weft_instance_locate (const WeftInstance *self, WeftReportRow *row);
