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
  /* These five tell what an interrupt is doing. */
  WEFT_FACT_TIMER_BEGIN,
  WEFT_FACT_TIMER_END,
  WEFT_FACT_DISK_DONE,
  WEFT_FACT_SEND, /* a packet, on the interface in the head's name */
  WEFT_FACT_RECEIVE,
  WEFT_FACT_IDLE,     /* the running thread has nothing to do */
  WEFT_FACT_PRESENCE, /* the CPU exists */
  WEFT_FACT_START,    /* a recording of the machine begins */
  WEFT_FACT_END,
  WEFT_FACT_GAP, /* events may be missing from here on */
  WEFT_FACT_GAP_END,
  /* These concern `thread`, or the running one if its id is WEFT_CURRENT_TID. */
  WEFT_FACT_SWITCH, /* from `thread`, which is left in `state`, to `other` */
  WEFT_FACT_SWITCH_OUT,
  WEFT_FACT_SWITCH_IN,
  WEFT_FACT_RESUME, /* the trace starts, or goes on after a gap, with `thread` running */
  /* Where only some threads are followed: it comes onto a CPU, or leaves it in `state`. */
  WEFT_FACT_ARRIVE,
  WEFT_FACT_LEAVE,
  WEFT_FACT_WAKING,  /* a wake-up begins, in the waker; `target_cpu` is where the thread ran last */
  WEFT_FACT_WAKE,    /* a wake-up is complete, onto `target_cpu` */
  WEFT_FACT_MIGRATE, /* to `target_cpu` */
  WEFT_FACT_SLEEP,   /* it will block when it is switched out */
  WEFT_FACT_FORK,    /* `thread` creates `other`, which is `vtid` within `space` */
  WEFT_FACT_EXEC,    /* and was `other` until now, if that has an id */
  WEFT_FACT_EXIT,
  WEFT_FACT_FREE,
  /* It exists. If nothing else is known, it is in `state` on `target_cpu`, and named as `other`. */
  WEFT_FACT_DESCRIBE,
  WEFT_FACT_ALIAS, /* it is `vtid` within the PID namespace `space` */
  /* It logs events from now `until`; see WEFT_FACT_VIRTUAL. The head may have a name of last
     resort. */
  WEFT_FACT_CONTEXT,
  /* What is known by the name in the head is called `thread.name`. */
  WEFT_FACT_NAME_SYSCALL,
  WEFT_FACT_NAME_IRQ,
  WEFT_FACT_NAME_SOFTIRQ,
  WEFT_FACT_NONE,
} WeftFactKind;

#define WEFT_NO_TID (-1)
#define WEFT_CURRENT_TID (-2)
#define WEFT_FACT_NO_CPU G_MAXUINT16
/* The inode that Linux gives its first PID namespace. */
#define WEFT_ROOT_SPACE 0xeffffffcU

typedef enum
{
  /* Ids are addresses, the idle thread is known by its name, and not every sleep is reported. */
  WEFT_FACT_FIRMWARE = 1 << 0,
  /* With that: it comes from the user's rules, whose ids may be small. */
  WEFT_FACT_BY_RULES = 1 << 1,
  WEFT_FACT_HAS_WAKEUPS =
      1 << 2, /* the trace records them, so that a missing one means something */
  WEFT_FACT_NO_SWITCHES = 1 << 3, /* only the context of an event tells its thread */
  WEFT_FACT_NO_CPUS = 1 << 4,     /* the head's CPU is 0 for want of a better one */
  WEFT_FACT_REAL_TIME = 1 << 5,   /* all threads are */
  WEFT_FACT_VIRTUAL = 1 << 6,     /* a context's id is the one within the thread's PID namespace */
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
  guint8 state;           /* WeftState; WEFT_STATE_ABSENT for a thread that dies */
  guint8 dead_if_exiting; /* `state` could also mean that */
  guint8 waker; /* the WeftWakerKind that the kernel's flags give, or WEFT_WAKER_NONE; in a context,
                   set if the kernel logs */
  guint8 is_contradicted; /* the CPU's next switch is not from the thread that this one is to */
  guint16 target_cpu;
  guint32 space; /* the inode of a PID namespace, or 0 */
  guint32 vtid;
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

/* The system calls and interrupts that follow a fact on its CPU make up its run. They concern no
 * other CPU, so that they need not be merged with the others' facts one by one. */
typedef struct
{
  guint32 elapsed_ns; /* since that fact */
  WeftBriefFact fact;
} WeftRunItem;

static inline gboolean
weft_fact_kind_is_brief (WeftFactKind kind)
{
  return kind <= WEFT_FACT_GAP_END;
}

static inline gsize
weft_fact_kind_get_size (WeftFactKind kind)
{
  return weft_fact_kind_is_brief (kind) ? sizeof (WeftFactHead) : sizeof (WeftFact);
}

static inline gboolean
weft_fact_kind_has_name (WeftFactKind kind)
{
  return kind == WEFT_FACT_SYSCALL_ENTRY || kind == WEFT_FACT_IRQ_ENTRY
         || kind == WEFT_FACT_SOFTIRQ_ENTRY || kind == WEFT_FACT_SEND || kind == WEFT_FACT_RECEIVE
         || (kind >= WEFT_FACT_NAME_SYSCALL && kind <= WEFT_FACT_NAME_SOFTIRQ);
}
