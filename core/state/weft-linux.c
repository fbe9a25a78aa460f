#include "core/state/weft-linux.h"

static gboolean
has_any_prefix (const char *name, const char *const *prefixes)
{
  for (; name != NULL && *prefixes != NULL; prefixes++)
    if (g_str_has_prefix (name, *prefixes))
      return TRUE;
  return FALSE;
}

#define HAS_ANY_PREFIX(name, ...) has_any_prefix (name, (const char *const[]){ __VA_ARGS__, NULL })

gboolean
weft_syscall_sleeps (const char *call)
{
  return HAS_ANY_PREFIX (call, "clock_nanosleep", "nanosleep");
}

gboolean
weft_syscall_polls (const char *call)
{
  return HAS_ANY_PREFIX (call, "epoll_wait", "epoll_pwait", "poll", "ppoll", "select", "pselect",
                         "rt_sigtimedwait", "rt_sigsuspend", "pause", "wait4", "waitid",
                         "io_uring_enter");
}

gboolean
weft_syscall_waits_for_lock (const char *call)
{
  return HAS_ANY_PREFIX (call, "futex", "flock", "semop", "semtimedop");
}

gboolean
weft_thread_is_kernel_worker (const WeftThread *thread)
{
  g_return_val_if_fail (thread != NULL, FALSE);

  return HAS_ANY_PREFIX (thread->name, "kworker/", "ksoftirqd/", "ktimers/", "irq/", "napi/",
                         "jbd2/", "xfsaild/", "dmcrypt_write", "btrfs-transacti", "f2fs_ckpt-");
}

gboolean
weft_thread_is_tracer (const WeftThread *thread)
{
  g_return_val_if_fail (thread != NULL, FALSE);

  return HAS_ANY_PREFIX (thread->name, "lttng", "trace-cmd") || g_str_equal (thread->name, "perf")
         || g_str_has_suffix (thread->name, "-ust");
}

gboolean
weft_thread_is_background (const WeftThread *thread)
{
  return weft_thread_is_kernel_worker (thread) || weft_thread_is_tracer (thread)
         || HAS_ANY_PREFIX (thread->name, "rcu_", "rcuc/", "rcub/", "rcuo", "migration/", "kswapd",
                            "kcompactd", "khugepaged", "khungtaskd", "ksmd", "watchdog/");
}
