/* The threads and CPUs of a trace, as of the latest fact, with the lanes that record their past.
 * Everything here needs the store's lock. */
#pragma once

#include "core/state/weft-fact.h"
#include "core/state/weft-lane-key.h"
#include "core/store/weft-store.h"

#define WEFT_MAX_IRQ_DEPTH 8

typedef struct
{
  WeftThread info; /* without its name and totals */
  WeftThreadId id;
  WeftThreadId predecessor; /* the thread that had the same id before */
  WeftName name;
  WeftName syscall;
  guint8 state;
  guint8 is_exiting : 1;
  guint8 is_dead : 1;
  guint8 is_heir : 1; /* it took its id in an execve() */
  guint8 will_sleep : 1;
  guint8 is_idle : 1;
  guint8 may_live : 1;       /* its death was inferred from a state that has several meanings */
  guint8 is_inferred : 1;    /* it runs because the state dump has nobody else for its CPU */
  guint8 is_displaced : 1;   /* another was switched in while it ran */
  guint8 woken_early : 1;    /* a wake-up began before it had left its CPU */
  guint8 is_followed : 1;    /* its own switches are recorded, but not those of its CPUs */
  guint8 is_listed : 1;      /* it is in the machine's list of that name */
  guint8 has_moved : 1;      /* it has been seen on more than one CPU */
  guint8 ran_beside_gap : 1; /* so that a wake-up that overtakes its next sleep may be missing */
  guint16 cpu;
  gint16 priority;
  guint64 extra;       /* of its latest step */
  WeftTime since;      /* its latest step's begin */
  guint64 early_waker; /* of that wake-up */
  WeftName softirq;    /* that it was preempted in, or 0 */
  guint32 vtid;        /* its id within its PID namespace, or 0 */
} WeftModelThread;

/* What a CPU does: its thread's work at level 0, and an interrupt's at each level above. */
typedef struct
{
  WeftName name;
  guint8 state;
  guint8 work; /* WeftInterruptWork */
  guint8 is_loopback;
} WeftModelLevel;

typedef struct
{
  WeftCpu info;
  WeftModelThread *current; /* NULL if it is idle, or nobody is known */
  WeftModelThread *logger;  /* the thread in the context of its latest event */
  WeftModelThread *sender;  /* of the latest packet to the loopback interface */
  gboolean is_known;
  gboolean is_in_gap;     /* its events are missing just now */
  gboolean is_vacant;     /* one thread was switched out, and the next is not in yet */
  gboolean has_no_switch; /* its stream goes on without any */
  WeftTime since;         /* its latest step's begin */
  WeftTime work_at;       /* when level 0 last got its `work` */
  WeftTime irq_left_at;
  WeftTime gap_ended_at; /* or 0 */
  guint irq_depth;
  WeftModelLevel levels[WEFT_MAX_IRQ_DEPTH + 1];
} WeftModelCpu;

typedef struct
{
  guint index;
  GHashTable *threads; /* the latest with each id */
  /* Some of those, by the low bits of the id: the table costs four more cache misses. */
  WeftModelThread **shortcuts;
  guint n_shortcuts;            /* a power of two */
  GPtrArray *cpus;              /* by number; NULL where there is none */
  GPtrArray *known;             /* threads whose state a gap would put in doubt */
  GHashTable *recorded;         /* the numbers of the CPUs that have a stream; NULL if any may */
  GHashTable *aliases;          /* the latest threads, by weft_virtual_id() */
  GHashTable *past_aliases;     /* likewise, arrays of those that had it before, by birth */
  gboolean has_unnumbered_cpus; /* several, which Weft numbers itself */
  gboolean is_whole;            /* no CPU is in a gap; FALSE until that has been checked */
  WeftTime gap_ended_at;        /* the latest, unless events have gone missing since; or 0 */
  WeftTime recorded_since;
  WeftTime idle_at; /* when a CPU last had nothing to run */
} WeftModelMachine;

typedef struct
{
  WeftStore *store;
  WeftNames *names;
  WeftTime begin;
  GPtrArray *threads; /* by WeftThreadId */
  GPtrArray *machines;
} WeftModel;

/* `store` and `names` must outlive it. States are unknown from `begin` on. */
WeftModel *weft_model_new (WeftStore *store, WeftNames *names, WeftTime begin);
void weft_model_free (WeftModel *self);

/* These two create what they do not find. */
WeftModelMachine *weft_model_get_machine (WeftModel *self, guint index);
WeftModelCpu *weft_model_get_cpu (WeftModel *self, WeftModelMachine *machine, guint number);
/* Takes over the id from any thread that had it. Its lane is still empty. */
WeftModelThread *
weft_model_add_thread (WeftModel *self, WeftModelMachine *machine, gint64 tid, WeftTime birth);

/* A thread known only by its id within a PID namespace. It leaves the id to whoever has it, and its
 * birth is weft_guest_birth(), which tells it from that thread and from other guests. */
WeftModelThread *
weft_model_add_guest (WeftModel *self, WeftModelMachine *machine, guint32 space, guint32 vtid);
void weft_model_set_alias (WeftModelMachine *machine,
                           guint32 space,
                           guint32 vtid,
                           WeftModelThread *thread);

static inline WeftTime
weft_guest_birth (guint32 space)
{
  return WEFT_TIME_MIN + (space & WEFT_SPACE_MASK);
}

/* Whether it is a weft_virtual_id() of another namespace than the host's. */
static inline gboolean
weft_id_is_contained (gint64 id)
{
  guint32 space = id >> 32 & WEFT_SPACE_MASK;

  return weft_id_is_virtual (id) && space != 0 && space != (WEFT_ROOT_SPACE & WEFT_SPACE_MASK);
}

/* These give NULL if there is none. */
WeftModelThread *
weft_model_find_alias (const WeftModelMachine *machine, guint32 space, guint32 vtid);
const WeftModelCpu *weft_model_find_cpu (const WeftModel *self, guint machine, gint64 number);
/* The thread that had `tid` at `time`, or else the first that had it. Also takes what
 * weft_virtual_id() gives. */
const WeftModelThread *
weft_model_find_thread (const WeftModel *self, guint machine, gint64 tid, WeftTime time);

static inline WeftModelThread **
weft_model_shortcut (const WeftModelMachine *machine, gint64 tid)
{
  return &machine->shortcuts[tid & (machine->n_shortcuts - 1)];
}

/* The latest thread with `tid`, or NULL. */
static inline WeftModelThread *
weft_model_find_latest (WeftModelMachine *machine, gint64 tid)
{
  WeftModelThread **shortcut = weft_model_shortcut (machine, tid);

  if (*shortcut == NULL || (*shortcut)->info.tid != tid)
    *shortcut = g_hash_table_lookup (machine->threads, &tid);
  return *shortcut;
}

/* Only a hint: fetches what a step of each of these threads will touch. Any may be NULL. */
void weft_model_prefetch (const WeftModel *self, WeftModelThread *const *threads, guint n_threads);

/* With its name, but without totals. */
WeftThread weft_model_describe_thread (const WeftModel *self, const WeftModelThread *thread);
/* Adds all threads and CPUs. */
void weft_model_fill_catalog (const WeftModel *self, WeftCatalog *catalog);

/* What is packed can be queried, but takes no more facts. */
void weft_model_pack (const WeftModel *self, GByteArray *out);
void weft_model_unpack (WeftModel *self, WeftUnpacker *in, guint n_machines);

/* How steps are coded.
 *
 * On a thread's lane, `detail` is the system call, over a bit that is set unless the step is its
 * entry or exit; `extra` is the CPU, the priority and the waker. On a CPU's, `detail` is the thread
 * plus one, and `extra` its priority. On an interrupt lane, `detail` is the name over two bits, and
 * `extra` is 0 unless a softirq pauses or goes on: then it is its thread plus one. */
#define WEFT_STEP_CONTINUES 1
/* In the place of a running step's waker: it was found to be running, and no switch shows it. */
#define WEFT_STEP_FOUND_RUNNING (G_GUINT64_CONSTANT (1) << 34)
#define WEFT_STEP_IRQ_ENTERED 1
#define WEFT_STEP_IRQ_EXITED 2

static inline guint64
weft_step_pack_extra (guint16 cpu, gint16 priority)
{
  return (guint16) (cpu + 1) | (guint64) (guint16) priority << 16;
}

/* `waker` is a WeftThreadId, or a WeftName over two bits of WeftInterruptWork. */
static inline guint64
weft_step_pack_waker (WeftWakerKind kind, guint32 waker)
{
  return ((guint64) waker << 2 | kind) << 32;
}

static inline int
weft_step_get_cpu (const WeftStep *step)
{
  return (int) (step->extra & 0xffff) - 1;
}

static inline int
weft_step_get_priority (const WeftStep *step)
{
  return (gint16) (step->extra >> 16);
}

static inline WeftWakerKind
weft_step_get_waker (const WeftStep *step, guint32 *waker)
{
  *waker = step->extra >> 34;
  return step->extra >> 32 & 3;
}
