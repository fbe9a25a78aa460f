/* What an event says about threads and CPUs, in terms that no longer depend on the tracer. Workers
 * extract facts in any order; the scheduler model takes them in time order. */
#pragma once

#include "core/state/weft-catalog.h"
#include "core/store/weft-names.h"

typedef enum
{
  /* These need only the head of a fact. */
  WEFT_FACT_SYSCALL_ENTRY,
  WEFT_FACT_SYSCALL_EXIT,
  WEFT_FACT_IRQ_ENTRY,
  WEFT_FACT_IRQ_EXIT,
  WEFT_FACT_SOFTIRQ_ENTRY,
  WEFT_FACT_SOFTIRQ_EXIT,
  WEFT_FACT_PRESENCE, /* the CPU exists */
  WEFT_FACT_GAP,      /* events may be missing from here on */
  /* These concern `thread`, or the running one if its id is WEFT_CURRENT_TID. */
  WEFT_FACT_SWITCH, /* from `thread`, which is left in `state`, to `other` */
  WEFT_FACT_SWITCH_OUT,
  WEFT_FACT_SWITCH_IN,
  WEFT_FACT_RESUME,  /* the trace starts, or goes on after a gap, with `thread` running */
  WEFT_FACT_WAKE,    /* onto `target_cpu` */
  WEFT_FACT_MIGRATE, /* to `target_cpu` */
  WEFT_FACT_SLEEP,   /* it will block when it is switched out */
  WEFT_FACT_FORK,    /* `thread` creates `other` */
  WEFT_FACT_EXEC,    /* and was `other` until now, if that has an id */
  WEFT_FACT_EXIT,
  WEFT_FACT_FREE,
  WEFT_FACT_DESCRIBE, /* it exists, and is in `state` if nothing else is known */
  WEFT_FACT_CONTEXT,  /* it logs events from now `until` */
  /* What is known by the name in the head is called `thread.name`. */
  WEFT_FACT_NAME_SYSCALL,
  WEFT_FACT_NAME_IRQ,
  WEFT_FACT_NAME_SOFTIRQ,
  WEFT_FACT_RUN, /* a WeftFactRun */
} WeftFactKind;

#define WEFT_NO_TID (-1)
#define WEFT_CURRENT_TID (-2)
#define WEFT_FACT_NO_CPU G_MAXUINT16

typedef enum
{
  /* Ids are addresses, the idle thread is known by its name, and not every sleep is reported. */
  WEFT_FACT_FIRMWARE = 1 << 0,
  /* With that: it comes from the user's rules, which know no wake-ups, and ids may be small. */
  WEFT_FACT_BY_RULES = 1 << 1,
} WeftFactFlags;

typedef struct
{
  guint8 kind;
  guint8 flags;
  guint16 cpu;
  WeftName name;
} WeftFactHead;

typedef struct
{
  gint64 tid;
  gint64 pid; /* or WEFT_NO_TID */
  WeftName name;
  gint16 priority;
} WeftFactThread;

typedef struct
{
  WeftFactHead head;
  WeftFactThread thread;
  union
  {
    WeftFactThread other;
    WeftTime until;
  };
  guint8 state;             /* WeftState; WEFT_STATE_ABSENT for a thread that dies */
  gboolean dead_if_exiting; /* `state` could also mean that */
  guint16 target_cpu;
} WeftFact;

/* A brief fact without its CPU; never 0. */
typedef guint32 WeftBriefFact;

static inline WeftBriefFact
weft_brief_fact_pack (WeftFactKind kind, WeftName name)
{
  return name << 8 | (kind + 1);
}

static inline WeftFactHead
weft_brief_fact_unpack (WeftBriefFact fact, WeftFactHead common)
{
  return (WeftFactHead){ (fact & 0xff) - 1, common.flags, common.cpu, fact >> 8 };
}

typedef struct
{
  guint32 elapsed_ns; /* since the run's time */
  WeftBriefFact fact;
} WeftFactRunItem;

/* System calls and interrupts that follow one another on a CPU. They concern no other CPU, so that
 * they need not be merged with the others' facts one by one. The head's `name` counts them. */
typedef struct
{
  WeftFactHead head;
  WeftFactRunItem items[];
} WeftFactRun;

static inline gboolean
weft_fact_kind_is_brief (WeftFactKind kind)
{
  return kind <= WEFT_FACT_GAP;
}

static inline gboolean
weft_fact_kind_has_name (WeftFactKind kind)
{
  return kind == WEFT_FACT_SYSCALL_ENTRY || kind == WEFT_FACT_IRQ_ENTRY
         || kind == WEFT_FACT_SOFTIRQ_ENTRY
         || (kind >= WEFT_FACT_NAME_SYSCALL && kind <= WEFT_FACT_NAME_SOFTIRQ);
}
