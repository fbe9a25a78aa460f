#include "core/state/weft-tracers.h"

#include "core/schema/weft-cut-env.h"

#define TID [WEFT_SLOT_TID]
#define PID [WEFT_SLOT_PID]
#define COMM [WEFT_SLOT_COMM]
#define PRIO [WEFT_SLOT_PRIORITY]
#define TID2 [WEFT_SLOT_OTHER_TID]
#define PID2 [WEFT_SLOT_OTHER_PID]
#define COMM2 [WEFT_SLOT_OTHER_COMM]
#define PRIO2 [WEFT_SLOT_OTHER_PRIORITY]
#define STATE [WEFT_SLOT_STATE]
#define CPU [WEFT_SLOT_TARGET_CPU]
#define NUMBER [WEFT_SLOT_NUMBER]
#define NAME [WEFT_SLOT_NAME]
#define SUBTYPE [WEFT_SLOT_SUBTYPE]
#define SPACE [WEFT_SLOT_SPACE]
#define VTID [WEFT_SLOT_VTID]
#define PROOF [WEFT_SLOT_PROOF]

/* clang-format off */
/* LTTng says "tid" where the kernel, and so ftrace and perf, say "pid". */
static const WeftMeaning linux_meanings[] = {
  { "sched_switch", WEFT_FACT_SWITCH,
    { TID = "prev_tid|prev_pid", COMM = "prev_comm", PRIO = "prev_prio", STATE = "prev_state",
      TID2 = "next_tid|next_pid", COMM2 = "next_comm", PRIO2 = "next_prio" } },
  { "sched_waking", WEFT_FACT_WAKING,
    { TID = "tid|pid", COMM = "comm", PRIO = "prio", CPU = "target_cpu" } },
  /* Old LTTng has `success`, and a priority that is 100 more than in its switches. */
  { "sched_wakeup|sched_wakeup_new", WEFT_FACT_WAKE,
    { TID = "tid", COMM = "comm", CPU = "target_cpu", PROOF = "success" } },
  { "sched_wakeup|sched_wakeup_new", WEFT_FACT_WAKE,
    { TID = "tid|pid", COMM = "comm", PRIO = "prio", CPU = "target_cpu" } },
  { "sched_migrate_task", WEFT_FACT_MIGRATE, { TID = "tid|pid", CPU = "dest_cpu" } },
  { "sched_process_fork", WEFT_FACT_FORK,
    { TID = "parent_tid", PID = "parent_pid", COMM = "parent_comm", TID2 = "child_tid",
      PID2 = "child_pid", COMM2 = "child_comm", SPACE = "child_ns_inum", VTID = "vtids" } },
  { "sched_process_fork", WEFT_FACT_FORK,
    { TID = "parent_pid", COMM = "parent_comm", TID2 = "child_pid", COMM2 = "child_comm" } },
  { "sched_process_exec", WEFT_FACT_EXEC,
    { TID = "tid|pid", TID2 = "old_tid|old_pid", NAME = "filename" } },
  { "sched_process_exit", WEFT_FACT_EXIT, { TID = "tid|pid", COMM = "comm" } },
  { "sched_process_free", WEFT_FACT_FREE, { TID = "tid|pid" } },
  { "lttng_statedump_process_state", WEFT_FACT_DESCRIBE,
    { TID = "tid", PID = "pid", COMM = "name", STATE = "status", CPU = "cpu", SPACE = "ns_inum",
      VTID = "vtid" } },
  { "lttng_statedump_process_pid_ns", WEFT_FACT_ALIAS,
    { TID = "tid", SPACE = "ns_inum", VTID = "vtid" } },
  { "perf_comm", WEFT_FACT_DESCRIBE, { TID = "tid", PID = "pid", COMM = "comm" } },

  /* A return from a signal handler has no exit, and so only ends what came before. LTTng gives only
   * its number, which on any other architecture is that of a call that it has a name for. */
  { "*sigreturn", WEFT_FACT_SYSCALL_EXIT },
  { "*_entry_unknown", WEFT_FACT_SYSCALL_EXIT, { SUBTYPE = "id" }, 15 },
  { "*_entry_unknown", WEFT_FACT_SYSCALL_EXIT, { SUBTYPE = "id" }, 119 },
  { "*_entry_unknown", WEFT_FACT_SYSCALL_EXIT, { SUBTYPE = "id" }, 139 },
  { "*_entry_unknown", WEFT_FACT_SYSCALL_EXIT, { SUBTYPE = "id" }, 173 },
  { "sys_enter_*", WEFT_FACT_SYSCALL_ENTRY },
  { "sys_exit|sys_exit_*", WEFT_FACT_SYSCALL_EXIT, { PROOF = "ret" } },
  { "sys_enter|syscall_entry_unknown|compat_syscall_entry_unknown|sys_unknown",
    WEFT_FACT_SYSCALL_ENTRY, { NUMBER = "id", PROOF = "id" } },
  { "syscall_entry_*|compat_syscall_entry_*|sys_*|compat_sys_*", WEFT_FACT_SYSCALL_ENTRY },
  { "syscall_exit_*|compat_syscall_exit_*|exit_syscall", WEFT_FACT_SYSCALL_EXIT },

  { "irq_handler_entry", WEFT_FACT_IRQ_ENTRY, { NUMBER = "irq", NAME = "name" } },
  { "irq_handler_exit", WEFT_FACT_IRQ_EXIT },
  { "x86_irq_vectors_*_entry|*_entry", WEFT_FACT_IRQ_ENTRY, { PROOF = "vector" } },
  { "x86_irq_vectors_*_exit|*_exit", WEFT_FACT_IRQ_EXIT, { PROOF = "vector" } },
  { "irq_softirq_entry|softirq_entry", WEFT_FACT_SOFTIRQ_ENTRY, { NUMBER = "vec" } },
  { "irq_softirq_exit|softirq_exit", WEFT_FACT_SOFTIRQ_EXIT },
  { "timer_hrtimer_expire_entry|hrtimer_expire_entry", WEFT_FACT_TIMER_BEGIN },
  { "timer_hrtimer_expire_exit|hrtimer_expire_exit", WEFT_FACT_TIMER_END },
  { "block_rq_complete", WEFT_FACT_DISK_DONE },
  { "net_dev_queue", WEFT_FACT_SEND, { NAME = "name" } },
  { "net_if_receive_skb|netif_receive_skb", WEFT_FACT_RECEIVE, { NAME = "name" } },
  { NULL },
};

/* perf's own records, for want of the scheduler's tracepoints. A switch of a whole CPU has two
 * records, of which the first says all. */
static const WeftMeaning perf_meanings[] = {
  { "perf_switch", WEFT_FACT_ARRIVE, { SUBTYPE = "direction", TID = "tid", PID = "pid" }, 1 },
  { "perf_switch", WEFT_FACT_LEAVE, { SUBTYPE = "direction", TID = "tid", PID = "pid" }, 2,
    WEFT_STATE_BLOCKED },
  { "perf_switch", WEFT_FACT_LEAVE, { SUBTYPE = "direction", TID = "tid", PID = "pid" }, 3,
    WEFT_STATE_PREEMPTED },
  { "perf_switch_cpu_wide", WEFT_FACT_SWITCH,
    { SUBTYPE = "direction", TID = "tid", PID = "pid", TID2 = "next_prev_tid",
      PID2 = "next_prev_pid" }, 2, WEFT_STATE_BLOCKED },
  { "perf_switch_cpu_wide", WEFT_FACT_SWITCH,
    { SUBTYPE = "direction", TID = "tid", PID = "pid", TID2 = "next_prev_tid",
      PID2 = "next_prev_pid" }, 3, WEFT_STATE_PREEMPTED },
  /* perf makes one up for each thread that is already there, so it need not be a birth. */
  { "perf_fork", WEFT_FACT_DESCRIBE, { TID = "tid", PID = "pid", TID2 = "ptid" } },
  { "perf_exit", WEFT_FACT_EXIT, { TID = "tid" } },
  { NULL },
};

static const WeftMeaning zephyr_meanings[] = {
  { "thread_switched_out", WEFT_FACT_SWITCH_OUT,
    { TID = "thread_id", COMM = "name|thread_name", PRIO = "prio" } },
  { "thread_switched_in", WEFT_FACT_SWITCH_IN,
    { TID = "thread_id", COMM = "name|thread_name", PRIO = "prio" } },
  { "thread_ready|thread_sched_ready", WEFT_FACT_WAKE, { TID = "thread_id", COMM = "name" } },
  { "thread_pending|thread_suspend|thread_sched_pend|thread_sched_suspend", WEFT_FACT_SLEEP,
    { TID = "thread_id", COMM = "name" } },
  /* Other events end in "blocking" too, but fire in a thread that has found a waiter to wake. */
  { "k_sleep_enter|thread_sleep_enter|semaphore_take_blocking|mutex_lock_blocking|"
    "timer_status_sync_blocking|thread_join_blocking", WEFT_FACT_SLEEP },
  { "thread_create", WEFT_FACT_FORK, { TID2 = "thread_id", COMM2 = "name" } },
  { "thread_abort|thread_sched_abort", WEFT_FACT_FREE, { TID = "thread_id", COMM = "name" } },
  { "thread_name_set|thread_info|thread_priority_set|thread_sched_priority_set", WEFT_FACT_DESCRIBE,
    { TID = "thread_id", COMM = "name", PRIO = "prio" } },
  { "isr_enter", WEFT_FACT_IRQ_ENTRY },
  { "isr_exit|isr_exit_to_scheduler", WEFT_FACT_IRQ_EXIT },
  { "idle|idle_enter", WEFT_FACT_IDLE },
  { NULL },
};

static const WeftMeaning lttng0_meanings[] = {
  { "kernel.sched_schedule|kernel_sched_schedule", WEFT_FACT_SWITCH,
    { TID = "prev_pid", TID2 = "next_pid", STATE = "prev_state" } },
  { "kernel.sched_try_wakeup|kernel_sched_try_wakeup|kernel.sched_wakeup_new_task|"
    "kernel_sched_wakeup_new_task", WEFT_FACT_WAKE, { TID = "pid", CPU = "cpu_id" } },
  { "kernel.process_fork|kernel_process_fork", WEFT_FACT_FORK,
    { TID = "parent_pid", TID2 = "child_pid", PID2 = "child_tgid" } },
  { "fs.exec|fs_exec", WEFT_FACT_EXEC, { NAME = "filename" } },
  { "kernel.process_exit|kernel_process_exit", WEFT_FACT_EXIT, { TID = "pid" } },
  { "kernel.process_free|kernel_process_free", WEFT_FACT_FREE, { TID = "pid" } },
  { "task_state.process_state|list_process_state", WEFT_FACT_DESCRIBE,
    { TID = "pid", PID = "tgid", COMM = "name", STATE = "status" } },
  { "kernel.syscall_entry|kernel_arch_syscall_entry", WEFT_FACT_SYSCALL_ENTRY,
    { NUMBER = "syscall_id" } },
  { "kernel.syscall_exit|kernel_arch_syscall_exit", WEFT_FACT_SYSCALL_EXIT },
  { "kernel.irq_entry|kernel_irq_entry", WEFT_FACT_IRQ_ENTRY, { NUMBER = "irq_id" } },
  { "kernel.irq_exit|kernel_irq_exit", WEFT_FACT_IRQ_EXIT },
  { "kernel.softirq_entry|kernel_softirq_entry", WEFT_FACT_SOFTIRQ_ENTRY,
    { NUMBER = "softirq_id" } },
  { "kernel.softirq_exit|kernel_softirq_exit", WEFT_FACT_SOFTIRQ_EXIT },
  { "syscall_state.sys_call_table|statedump_sys_call_table", WEFT_FACT_NAME_SYSCALL,
    { NUMBER = "id", NAME = "symbol" } },
  { "softirq_state.softirq_vec|statedump_softirq_vec", WEFT_FACT_NAME_SOFTIRQ,
    { NUMBER = "id", NAME = "symbol" } },
  { "irq_state.interrupt|list_interrupt", WEFT_FACT_NAME_IRQ,
    { NUMBER = "irq_id", NAME = "action" } },
  { NULL },
};

static const WeftMeaning ltt2003_meanings[] = {
  { "core.schedchange|schedchange", WEFT_FACT_SWITCH,
    { TID = "out", TID2 = "in", STATE = "out_state" } },
  { "core.process|process", WEFT_FACT_FORK, { SUBTYPE = "event_sub_id", TID2 = "event_data1" }, 2 },
  { "core.process|process", WEFT_FACT_EXIT, { SUBTYPE = "event_sub_id" }, 3 },
  { "core.process|process", WEFT_FACT_WAKE, { SUBTYPE = "event_sub_id", TID = "event_data1" }, 6 },
  { "core.process|process", WEFT_FACT_FREE, { SUBTYPE = "event_sub_id", TID = "event_data1" }, 7 },
  { "core.file_system|file_system", WEFT_FACT_EXEC,
    { SUBTYPE = "event_sub_id", NAME = "file_name" }, 3 },
  { "*.process|process", WEFT_FACT_DESCRIBE, { TID = "pid", COMM = "name" } },
  { "*.interrupt|interrupt", WEFT_FACT_NAME_IRQ, { NUMBER = "number", NAME = "name" } },
  { "core.syscall_entry|syscall_entry", WEFT_FACT_SYSCALL_ENTRY, { NUMBER = "syscall_id" } },
  { "core.syscall_exit|syscall_exit", WEFT_FACT_SYSCALL_EXIT },
  { "core.irq_entry|irq_entry", WEFT_FACT_IRQ_ENTRY, { NUMBER = "irq_id" } },
  { "core.irq_exit|irq_exit", WEFT_FACT_IRQ_EXIT },
  { NULL },
};
/* clang-format on */

static gboolean
env_is (const WeftSchema *schema, const char *key, const char *value)
{
  return g_strcmp0 (weft_schema_get_env (schema, key), value) == 0;
}

const char *
weft_tracer_strip_subsystem (const char *event)
{
  static const char *const subsystems[] = { "sched:",       "syscalls:", "raw_syscalls:", "irq:",
                                            "irq_vectors:", "timer:",    "block:",        "net:",
                                            "exceptions:",  "workqueue:" };

  for (guint i = 0; strchr (event, ':') != NULL && i < G_N_ELEMENTS (subsystems); i++)
    if (g_str_has_prefix (event, subsystems[i]))
      return event + strlen (subsystems[i]);
  return event;
}

/* `field` may be NULL. */
static gboolean
declares (const WeftSchema *schema, const char *pattern, const char *field)
{
  g_autoptr (GPatternSpec) spec = g_pattern_spec_new (pattern);

  for (guint i = 0; i < schema->event_classes->len; i++)
    {
      const WeftEventClass *class = g_ptr_array_index (schema->event_classes, i);

      if (g_pattern_spec_match_string (spec, weft_tracer_strip_subsystem (class->name))
          && (field == NULL || weft_type_find_member (class->payload, field) >= 0))
        return TRUE;
    }
  return FALSE;
}

/* Converters of firmware traces write LTTng's switch so that viewers draw it, with a state that
 * they make up. They add fields of their own, or name no release of Linux; the oldest for RTEMS
 * shows only in its host name. */
static gboolean
poser_wrote (const WeftSchema *schema)
{
  const char *release = weft_schema_get_env (schema, "kernel_release");
  const char *system = weft_schema_get_env (schema, "sysname");

  return declares (schema, "sched_switch", "prev_tid")
         && (declares (schema, "sched_switch", "src_event_type")
             || (system != NULL && !g_str_equal (system, "Linux"))
             || (release != NULL && !g_pattern_match_simple ("?*.?*", release))
             || env_is (schema, "hostname", "Record_Item")
             || env_is (schema, "hostname", "RecordItem") || env_is (schema, "hostname", "RTEMS"));
}

/* perf and ftrace, which keep the kernel's own fields. */
static gboolean
kernel_wrote (const WeftSchema *schema)
{
  return declares (schema, "sched_switch", "prev_pid") || declares (schema, "sched_wak*", "pid")
         || env_is (schema, "tracer_name", "perf") || env_is (schema, "tracer_name", "ftrace");
}

static gboolean
perf_wrote_without_scheduler (const WeftSchema *schema)
{
  return env_is (schema, "tracer_name", "perf") && !declares (schema, "sched_switch", NULL);
}

static gboolean
lttng_wrote (const WeftSchema *schema)
{
  return declares (schema, "sched_switch", "prev_tid") || declares (schema, "syscall_entry_*", NULL)
         || env_is (schema, "domain", "kernel");
}

static gboolean
zephyr_wrote (const WeftSchema *schema)
{
  return declares (schema, "thread_switched_*", "thread_id");
}

static const char *
get_first_format (const WeftSchema *schema)
{
  return weft_schema_get_env (schema, WEFT_ENV_CUT_FROM) ?: schema->format;
}

static gboolean
lttng0_wrote (const WeftSchema *schema)
{
  return g_str_has_prefix (get_first_format (schema), "LTTng 0.x");
}

static gboolean
ltt2003_wrote (const WeftSchema *schema)
{
  return g_str_has_prefix (get_first_format (schema), "LTT 2003");
}

static const WeftTracer tracers[] = {
  { lttng0_wrote, lttng0_meanings },
  { ltt2003_wrote, ltt2003_meanings },
  { zephyr_wrote, zephyr_meanings, WEFT_FACT_FIRMWARE | WEFT_FACT_REAL_TIME,
    .one_cpu_by_default = TRUE },
  { poser_wrote, linux_meanings, WEFT_FACT_FIRMWARE, .one_cpu_by_default = TRUE },
  { perf_wrote_without_scheduler, linux_meanings, .priority_offset = -100,
    .more_meanings = perf_meanings },
  { kernel_wrote, linux_meanings, .priority_offset = -100 },
  { lttng_wrote, linux_meanings, .one_cpu_by_default = TRUE, .streams_start_together = TRUE },
};

const WeftTracer *
weft_tracer_detect (const WeftSchema *schema)
{
  if (weft_schema_get_env (schema, WEFT_ENV_THINNED_BY) != NULL)
    return NULL;
  for (guint i = 0; i < G_N_ELEMENTS (tracers); i++)
    if (tracers[i].wrote (schema))
      return &tracers[i];
  return NULL;
}
