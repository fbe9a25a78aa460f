#include "core/state/weft-tracers.h"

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

/* clang-format off */
static const WeftMeaning lttng_meanings[] = {
  { "sched_switch", WEFT_FACT_SWITCH,
    { TID = "prev_tid", COMM = "prev_comm", PRIO = "prev_prio", STATE = "prev_state",
      TID2 = "next_tid", COMM2 = "next_comm", PRIO2 = "next_prio" } },
  { "sched_waking|sched_wakeup|sched_wakeup_new", WEFT_FACT_WAKE,
    { TID = "tid", COMM = "comm", PRIO = "prio", CPU = "target_cpu" } },
  { "sched_migrate_task", WEFT_FACT_MIGRATE, { TID = "tid", CPU = "dest_cpu" } },
  { "sched_process_fork", WEFT_FACT_FORK,
    { TID = "parent_tid", PID = "parent_pid", COMM = "parent_comm",
      TID2 = "child_tid", PID2 = "child_pid", COMM2 = "child_comm" } },
  { "sched_process_exec", WEFT_FACT_EXEC, { TID = "tid", TID2 = "old_tid", NAME = "filename" } },
  { "sched_process_exit", WEFT_FACT_EXIT, { TID = "tid", COMM = "comm" } },
  { "sched_process_free", WEFT_FACT_FREE, { TID = "tid" } },
  { "lttng_statedump_process_state", WEFT_FACT_DESCRIBE,
    { TID = "tid", PID = "pid", COMM = "name", STATE = "status" } },
  { "syscall_entry_*|compat_syscall_entry_*|sys_*|compat_sys_*", WEFT_FACT_SYSCALL_ENTRY },
  { "syscall_exit_*|compat_syscall_exit_*|exit_syscall", WEFT_FACT_SYSCALL_EXIT },
  { "irq_handler_entry|x86_irq_vectors_*_entry", WEFT_FACT_IRQ_ENTRY,
    { NUMBER = "irq", NAME = "name" } },
  { "irq_handler_exit|x86_irq_vectors_*_exit", WEFT_FACT_IRQ_EXIT },
  { "irq_softirq_entry|softirq_entry", WEFT_FACT_SOFTIRQ_ENTRY, { NUMBER = "vec" } },
  { "irq_softirq_exit|softirq_exit", WEFT_FACT_SOFTIRQ_EXIT },
  { NULL },
};

static const WeftMeaning perf_meanings[] = {
  { "sched:sched_switch", WEFT_FACT_SWITCH,
    { TID = "prev_pid", COMM = "prev_comm", PRIO = "prev_prio", STATE = "prev_state",
      TID2 = "next_pid", COMM2 = "next_comm", PRIO2 = "next_prio" } },
  { "sched:sched_waking|sched:sched_wakeup|sched:sched_wakeup_new", WEFT_FACT_WAKE,
    { TID = "pid", COMM = "comm", PRIO = "prio", CPU = "target_cpu" } },
  { "sched:sched_migrate_task", WEFT_FACT_MIGRATE, { TID = "pid", CPU = "dest_cpu" } },
  { "sched:sched_process_fork", WEFT_FACT_FORK,
    { TID = "parent_pid", COMM = "parent_comm", TID2 = "child_pid", COMM2 = "child_comm" } },
  { "sched:sched_process_exec", WEFT_FACT_EXEC,
    { TID = "pid", TID2 = "old_pid", NAME = "filename" } },
  { "sched:sched_process_exit", WEFT_FACT_EXIT, { TID = "pid", COMM = "comm" } },
  { "sched:sched_process_free", WEFT_FACT_FREE, { TID = "pid" } },
  { "perf_comm", WEFT_FACT_DESCRIBE, { TID = "tid", PID = "pid", COMM = "comm" } },
  { "syscalls:sys_enter_*|raw_syscalls:sys_enter", WEFT_FACT_SYSCALL_ENTRY, { NUMBER = "id" } },
  { "syscalls:sys_exit_*|raw_syscalls:sys_exit", WEFT_FACT_SYSCALL_EXIT },
  { "irq:irq_handler_entry|irq_vectors:*_entry", WEFT_FACT_IRQ_ENTRY,
    { NUMBER = "irq", NAME = "name" } },
  { "irq:irq_handler_exit|irq_vectors:*_exit", WEFT_FACT_IRQ_EXIT },
  { "irq:softirq_entry", WEFT_FACT_SOFTIRQ_ENTRY, { NUMBER = "vec" } },
  { "irq:softirq_exit", WEFT_FACT_SOFTIRQ_EXIT },
  { NULL },
};

static const WeftMeaning zephyr_meanings[] = {
  { "thread_switched_out", WEFT_FACT_SWITCH_OUT, { TID = "thread_id", COMM = "name" } },
  { "thread_switched_in", WEFT_FACT_SWITCH_IN, { TID = "thread_id", COMM = "name" } },
  { "thread_ready|thread_sched_ready", WEFT_FACT_WAKE, { TID = "thread_id", COMM = "name" } },
  { "thread_pending|thread_suspend|thread_sched_pend|thread_sched_suspend", WEFT_FACT_SLEEP,
    { TID = "thread_id", COMM = "name" } },
  { "k_sleep_enter|thread_sleep_enter|*_blocking", WEFT_FACT_SLEEP },
  { "thread_create", WEFT_FACT_FORK, { TID2 = "thread_id", COMM2 = "name" } },
  { "thread_abort", WEFT_FACT_FREE, { TID = "thread_id", COMM = "name" } },
  { "thread_name_set|thread_info|thread_priority_set", WEFT_FACT_DESCRIBE,
    { TID = "thread_id", COMM = "name", PRIO = "prio" } },
  { "isr_enter", WEFT_FACT_IRQ_ENTRY },
  { "isr_exit|isr_exit_to_scheduler", WEFT_FACT_IRQ_EXIT },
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

static gboolean
declares (const WeftSchema *schema, const char *event)
{
  for (guint i = 0; i < schema->event_classes->len; i++)
    if (g_str_equal (((const WeftEventClass *) g_ptr_array_index (schema->event_classes, i))->name,
                     event))
      return TRUE;
  return FALSE;
}

static gboolean
perf_wrote (const WeftSchema *schema)
{
  return env_is (schema, "tracer_name", "perf") || declares (schema, "sched:sched_switch");
}

/* The RTEMS converter poses as LTTng, and gives itself away only by the host name that it makes up.
 */
static gboolean
rtems_wrote (const WeftSchema *schema)
{
  return env_is (schema, "hostname", "Record_Item") || env_is (schema, "hostname", "RecordItem");
}

static gboolean
lttng_wrote (const WeftSchema *schema)
{
  return env_is (schema, "domain", "kernel") || declares (schema, "sched_switch");
}

static gboolean
zephyr_wrote (const WeftSchema *schema)
{
  return declares (schema, "thread_switched_in");
}

static gboolean
lttng0_wrote (const WeftSchema *schema)
{
  return g_str_has_prefix (schema->format, "LTTng 0.x");
}

static gboolean
ltt2003_wrote (const WeftSchema *schema)
{
  return g_str_has_prefix (schema->format, "LTT 2003");
}

static const WeftTracer tracers[] = {
  { lttng0_wrote, lttng0_meanings },
  { ltt2003_wrote, ltt2003_meanings },
  { perf_wrote, perf_meanings },
  { rtems_wrote, lttng_meanings, .state_coding = WEFT_STATES_NONE },
  { zephyr_wrote, zephyr_meanings, WEFT_FACT_FIRMWARE, .one_cpu_by_default = TRUE },
  { lttng_wrote, lttng_meanings, .one_cpu_by_default = TRUE, .streams_start_together = TRUE },
};

const WeftTracer *
weft_tracer_detect (const WeftSchema *schema)
{
  for (guint i = 0; i < G_N_ELEMENTS (tracers); i++)
    if (tracers[i].wrote (schema))
      return &tracers[i];
  return NULL;
}
