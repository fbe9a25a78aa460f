/* Writes LTTng traces for tests and benchmarks, and remembers what it wrote. Times are
 * nanoseconds since the epoch and must not fall on any one CPU. Any failure aborts. */
#pragma once

#include "core/index/weft-index.h"

/* A switch's `prev_state`, as Linux 6 has it. */
typedef enum
{
  WEFT_SCENARIO_PREEMPTED = 0,
  WEFT_SCENARIO_SLEEPING = 1,
  WEFT_SCENARIO_UNINTERRUPTIBLE = 2,
  WEFT_SCENARIO_DEAD = 16,
} WeftScenarioState;

typedef enum
{
  WEFT_SCENARIO_SWITCH, /* `tid`, left in the state `value`, to `other` */
  WEFT_SCENARIO_WAKING, /* `tid`, which ran last on the CPU `value` */
  WEFT_SCENARIO_ENTER_FUTEX,
  WEFT_SCENARIO_EXIT_FUTEX,
  WEFT_SCENARIO_ENTER_READ,
  WEFT_SCENARIO_EXIT_READ,
  WEFT_SCENARIO_IRQ_ENTRY, /* number `value`, called `text` */
  WEFT_SCENARIO_IRQ_EXIT,
  WEFT_SCENARIO_SOFTIRQ_ENTRY, /* vector `value` */
  WEFT_SCENARIO_SOFTIRQ_EXIT,
  WEFT_SCENARIO_FORK,           /* `tid` creates `other`, in the process `value` */
  WEFT_SCENARIO_EXEC,           /* `tid`, which was `other`, runs the path `text` */
  WEFT_SCENARIO_EXIT,           /* `tid` */
  WEFT_SCENARIO_DUMP,           /* `tid`, in the process `other`, with the status `value` */
  WEFT_SCENARIO_BLOCK_ISSUE,    /* of the sector `value`, by `tid` */
  WEFT_SCENARIO_BLOCK_COMPLETE, /* of the sector `value` */
  WEFT_SCENARIO_SAMPLE,         /* the event "sample", with the fields `value` and `text` */
  WEFT_SCENARIO_MIGRATE,        /* `tid` to the CPU `value` */
  WEFT_SCENARIO_WAKEUP,         /* `tid` is queued on the CPU `value` */
  /* A trace of user space has these and no others: `tid` is at the function `value`. */
  WEFT_SCENARIO_CALL,
  WEFT_SCENARIO_RETURN,
  WEFT_SCENARIO_N_KINDS
} WeftScenarioKind;

typedef struct
{
  WeftTime time;
  guint cpu;
  WeftScenarioKind kind;
  int tid;
  int other;
  gint64 value;
  const char *text; /* must outlive the scenario; NULL for "" */
} WeftScenarioEvent;

typedef struct
{
  guint n_cpus;
  gsize packet_bytes;   /* 0: 4096 */
  const char *folder;   /* NULL: a temporary one, removed with the scenario */
  const char *hostname; /* NULL: "scenario" */
  gboolean write_index;
  gboolean forget_events; /* for traces too large to remember */
  guint32 omitted;        /* a bit for each kind that is not enabled, and so not written */
  enum
  {
    WEFT_SCENARIO_KERNEL,
    WEFT_SCENARIO_USER, /* with the contexts vtid and procname */
    WEFT_SCENARIO_USER_WITH_PID_NS,
  } domain;
} WeftScenarioOptions;

typedef struct _WeftScenario WeftScenario;

WeftScenario *weft_scenario_new (const WeftScenarioOptions *options);
void weft_scenario_free (WeftScenario *self);

/* A thread is otherwise called "thread-TID", and has the priority 20. */
void weft_scenario_describe_thread (WeftScenario *self, int tid, const char *name, int priority);
/* Puts a thread in a container: user space then logs it as `vtid` of the PID namespace `space`. */
void weft_scenario_contain_thread (WeftScenario *self, int tid, guint32 space, int vtid);
void weft_scenario_add (WeftScenario *self, WeftScenarioEvent event);
/* Ends the CPU's packet at `time`, having lost events since its latest. */
void weft_scenario_lose (WeftScenario *self, WeftTime time, guint cpu, guint n_events);

/* What a thread really did from `time` on. WEFT_STATE_OFF_CPU: its wake-up is under way. */
typedef struct
{
  WeftTime time;
  int tid;
  WeftState state;
  guint cpu;
  int waker; /* of its latest wake-up; -1 for an interrupt */
} WeftScenarioChange;

typedef struct
{
  guint32 seed;
  guint n_threads; /* their ids start at 100 */
  guint64 n_events;
  gboolean lopsided; /* nearly all events are on CPU 0 */
  gboolean ties;     /* many events have the same time; otherwise all differ */
  /* As on Linux: a wake-up may overtake the switch to sleep, or prevent it, and may be completed by
   * another CPU. Threads migrate, and call functions, which is for a trace of user space. */
  gboolean races;
  GArray *truth; /* gets WeftScenarioChanges; or NULL */
} WeftScenarioSchedule;

/* Adds a random schedule that a kernel could have run: switches, wake-ups, system calls, interrupts
 * and samples. Every CPU starts out idle, and the first event on it is a switch. */
void weft_scenario_add_schedule (WeftScenario *self, const WeftScenarioSchedule *schedule);

/* Completes the files, after which nothing can be added. Returns their folder. */
const char *weft_scenario_finish (WeftScenario *self);
/* Finishes, opens and builds. `options` may be NULL for no cache. */
WeftIndex *weft_scenario_build_index (WeftScenario *self, const WeftIndexOptions *options);
WeftTrace *weft_scenario_open (WeftScenario *self);

guint weft_scenario_get_n_cpus (const WeftScenario *self);
/* The WeftScenarioEvents; once finished, by time and then CPU. */
const GArray *weft_scenario_get_events (const WeftScenario *self);
const char *weft_scenario_kind_get_name (WeftScenarioKind kind);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftScenario, weft_scenario_free)
