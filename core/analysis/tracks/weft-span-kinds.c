#include "core/analysis/tracks/weft-span-kinds.h"

#include <glib/gi18n-lib.h>

#include "core/analysis/tracks/weft-spans.h"

#define BEGIN WEFT_MARK_BEGIN
#define END WEFT_MARK_END

static const WeftMarkSource calls[] = {
  { "lttng_ust_cyg_profile:func_entry", BEGIN, "addr", .text = "procname" },
  { "lttng_ust_cyg_profile:func_exit", END, "addr" },
  { "lttng_ust_cyg_profile_fast:func_entry", BEGIN, "addr", .text = "procname" },
  { "lttng_ust_cyg_profile_fast:func_exit", WEFT_MARK_END_INNERMOST },
  /* Zephyr's instrumentation. */
  { "func_entry_with_context", BEGIN, "callee" },
  { "func_exit_with_context", END, "callee" },
  /* ftrace's function_graph. */
  { "funcgraph_entry", BEGIN, "func" },
  { "funcgraph_exit", END, "func" },
  { NULL },
};

static const WeftMarkSource lock_waits[] = {
  { "lttng_ust_pthread:pthread_mutex_lock_req", BEGIN, "mutex", .text = "procname" },
  { "lttng_ust_pthread:pthread_mutex_lock_acq", WEFT_MARK_END_ATTEMPT, "mutex",
    .status = "status" },
  /* Zephyr. */
  { "mutex_lock_enter", BEGIN, "id" },
  { "mutex_lock_exit", WEFT_MARK_END_ATTEMPT, "id", .status = "ret" },
  { "semaphore_take_enter", BEGIN, "id" },
  { "semaphore_take_exit", WEFT_MARK_END_ATTEMPT, "id", .status = "ret" },
  { NULL },
};

static const WeftMarkSource lock_holds[] = {
  { "lttng_ust_pthread:pthread_mutex_lock_acq", BEGIN, "mutex", NULL, "procname", "status" },
  { "lttng_ust_pthread:pthread_mutex_lock_req", WEFT_MARK_ASK },
  { "lttng_ust_pthread:pthread_mutex_trylock", BEGIN, "mutex", NULL, "procname", "status" },
  { "lttng_ust_pthread:pthread_mutex_unlock", END, "mutex", .status = "status" },
  /* Zephyr. A semaphore has no holder. */
  { "mutex_lock_exit", BEGIN, "id", .status = "ret" },
  { "mutex_unlock_enter", END, "id" },
  { NULL },
};

/* Zephyr's. */
static const WeftMarkSource gives[] = {
  { "semaphore_take_blocking", WEFT_MARK_PEND, "id" },
  { "semaphore_give_enter", WEFT_MARK_GIVE, "id" },
  { "semaphore_take_exit", WEFT_MARK_GET, "id", .status = "ret" },
  { "isr_enter", WEFT_MARK_INTERRUPT },
  { "isr_exit", WEFT_MARK_RETURN },
  { "isr_exit_to_scheduler", WEFT_MARK_RETURN },
  { NULL },
};

static const WeftMarkSource ros2_handles[] = {
  { "ros2:rcl_node_init", WEFT_MARK_NODE_NAME, "node_handle", .text = "node_name" },
  { "ros2:rcl_publisher_init", WEFT_MARK_LABEL, "publisher_handle", .text = "topic_name" },
  { "ros2:rcl_subscription_init", WEFT_MARK_LABEL, "subscription_handle", .text = "topic_name" },
  { "ros2:rcl_subscription_init", WEFT_MARK_NODE, "subscription_handle", "node_handle" },
  { "ros2:rcl_subscription_init", WEFT_MARK_OWNER, "rmw_subscription_handle",
    "subscription_handle" },
  { "ros2:rclcpp_subscription_init", WEFT_MARK_OWNER, "subscription", "subscription_handle" },
  { "ros2:rclcpp_subscription_callback_added", WEFT_MARK_OWNER, "callback", "subscription" },
  { "ros2:rclcpp_subscription_callback_added", WEFT_MARK_OWNER, "callback", "subscription_handle" },
  { "ros2:rcl_service_init", WEFT_MARK_LABEL, "service_handle", .text = "service_name" },
  { "ros2:rcl_service_init", WEFT_MARK_NODE, "service_handle", "node_handle" },
  { "ros2:rclcpp_service_callback_added", WEFT_MARK_OWNER, "callback", "service_handle" },
  { "ros2:rcl_timer_init", WEFT_MARK_PERIOD, "timer_handle", "period" },
  { "ros2:rclcpp_timer_link_node", WEFT_MARK_NODE, "timer_handle", "node_handle" },
  { "ros2:rclcpp_timer_callback_added", WEFT_MARK_OWNER, "callback", "timer_handle" },
  { "ros2:rclcpp_callback_register", WEFT_MARK_SYMBOL, "callback", .text = "symbol" },
  { NULL },
};

static const WeftMarkSource ros2_callbacks[] = {
  { "ros2:callback_start", BEGIN, "callback" },
  { "ros2:callback_end", END, "callback" },
  { NULL },
};

static const WeftMarkSource ros2_timers[] = {
  { "ros2:callback_start", WEFT_MARK_TICK, "callback" },
  { NULL },
};

/* Before Jazzy, only an instrumented DDS tells the stamp. */
static const WeftMarkSource ros2_messages[] = {
  { "ros2:rcl_publish", WEFT_MARK_PUBLISH, "publisher_handle" },
  { "ros2:rmw_publish", WEFT_MARK_STAMP, .value = "timestamp" },
  { "dds:write", WEFT_MARK_STAMP, .value = "timestamp" },
  { "ros2:rmw_take", WEFT_MARK_TAKE, "rmw_subscription_handle", "source_timestamp" },
  { "ros2:rclcpp_intra_publish", WEFT_MARK_PUBLISH, "publisher_handle" },
  { "ros2:rclcpp_ring_buffer_enqueue", WEFT_MARK_ENQUEUE, "buffer", "index" },
  { "ros2:rclcpp_ring_buffer_dequeue", WEFT_MARK_DEQUEUE, "buffer", "index" },
  { "ros2:callback_start", WEFT_MARK_DELIVER, "callback", "is_intra_process" },
  { NULL },
};

static const WeftMarkSource requests[] = {
  { "block_rq_issue", BEGIN, "sector", "dev" },
  { "block_rq_requeue", WEFT_MARK_RETRY, "sector", "dev" },
  { "block_rq_complete", END, "sector", "dev" },
  { "block:block_rq_issue", BEGIN, "sector", "dev" },
  { "block:block_rq_requeue", WEFT_MARK_RETRY, "sector", "dev" },
  { "block:block_rq_complete", END, "sector", "dev" },
  { NULL },
};

static const WeftMarkSource disks[] = {
  { "lttng_statedump_block_device", WEFT_MARK_DISK, NULL, "dev", "diskname" },
  { NULL },
};

const WeftMarkSource weft_marker_sources[] = {
  { "print", WEFT_MARK_MARKER, .text = "buf" },
  { "ftrace:print", WEFT_MARK_MARKER, .text = "buf" },
  { NULL },
};

#define RECORD_LOCKS                                                                                   \
  N_ ("The trace has no such locks. Record them with LD_PRELOAD=liblttng-ust-pthread-wrapper.so "      \
      "and “lttng enable-event -u 'lttng_ust_pthread:*'”, or in Zephyr with CONFIG_TRACING_MUTEX " \
      "and CONFIG_TRACING_SEMAPHORE.")

#define LANES WEFT_SPAN_KIND_HAS_LANES
#define FIRST WEFT_SPAN_KIND_COMES_FIRST
#define THREAD WEFT_SPAN_KIND_NEEDS_THREAD

const WeftSpanKind weft_span_kinds[] = {
  { WEFT_SPANS_FUNCTIONS, N_ ("Functions"), "-u 'lttng_ust_cyg_profile*'", WEFT_PAIRING_NESTED,
    WEFT_NAMING_FUNCTION, LANES | FIRST | THREAD, calls },
  { WEFT_SPANS_CALLBACKS, N_ ("ROS 2 Callbacks"), "-u 'ros2:*'", WEFT_PAIRING_NESTED,
    WEFT_NAMING_HANDLE, LANES | FIRST, ros2_callbacks, ros2_handles },
  { WEFT_SPANS_BLOCK_IO, N_ ("Block I/O"), "-k 'block_rq_*'", WEFT_PAIRING_UNIQUE, WEFT_NAMING_DISK,
    0, requests, disks },
  { WEFT_SPANS_MESSAGES, N_ ("ROS 2 Messages"), "-u 'ros2:*,dds:*'", WEFT_PAIRING_BY_KEY,
    WEFT_NAMING_TEXT, LANES | THREAD, ros2_messages, ros2_handles },
  { WEFT_SPANS_TIMERS, N_ ("ROS 2 Timer Periods"), "-u 'ros2:*'", WEFT_PAIRING_UNIQUE,
    WEFT_NAMING_HANDLE, WEFT_SPAN_KIND_ON_REQUEST, ros2_timers, ros2_handles },
  { WEFT_SPANS_LOCK_WAITS, N_ ("Lock Waits"), "-u 'lttng_ust_pthread:*'", WEFT_PAIRING_NESTED,
    WEFT_NAMING_VARIABLE, LANES | THREAD, lock_waits, NULL, RECORD_LOCKS },
  { WEFT_SPANS_LOCK_HOLDS, N_ ("Locks Held"), "-u 'lttng_ust_pthread:*'", WEFT_PAIRING_EXCLUSIVE,
    WEFT_NAMING_VARIABLE, LANES | THREAD, lock_holds, NULL, RECORD_LOCKS },
  { WEFT_SPANS_GIVES, N_ ("Semaphores Given"), NULL, WEFT_PAIRING_BY_KEY, WEFT_NAMING_VARIABLE,
    THREAD, gives, NULL,
    N_ ("The trace shows no thread that a semaphore releases. Zephyr records that with "
        "CONFIG_TRACING_SEMAPHORE.") },
  { WEFT_SPANS_MARKERS, N_ ("Markers"), NULL, WEFT_PAIRING_NESTED, WEFT_NAMING_TEXT, LANES,
    weft_marker_sources },
  { WEFT_SPANS_MARKS, N_ ("Marks"), NULL, WEFT_PAIRING_NESTED, WEFT_NAMING_TEXT,
    LANES | WEFT_SPAN_KIND_INSTANT, weft_marker_sources },
  { WEFT_SPANS_PAIRS, N_ ("Paired Events"), NULL, WEFT_PAIRING_IN_THREAD, WEFT_NAMING_TEXT, LANES,
    NULL, NULL,
    N_ ("The trace has no events named like X_entry and X_exit, or X.begin and X.end. A rule can "
        "pair any others.") },
  { NULL },
};
