/* What Linux means by the names of its system calls and of its own threads. Any thread may call
 * these, and a call may be NULL. */
#pragma once

#include "core/state/weft-catalog.h"

/* It waits for nothing but the clock. */
gboolean weft_syscall_sleeps (const char *call);
/* It waits for whichever of several things comes first, as an event loop does when it is idle. */
gboolean weft_syscall_polls (const char *call);
/* Mutexes are made of it; and so are condition variables, which cannot be told from them. */
gboolean weft_syscall_waits_for_lock (const char *call);

/* It does work on behalf of others, and has none whenever it sleeps interruptibly. */
gboolean weft_thread_is_kernel_worker (const WeftThread *thread);
gboolean weft_thread_is_tracer (const WeftThread *thread);
/* It is one of those two, or another of the kernel's housekeepers. */
gboolean weft_thread_is_background (const WeftThread *thread);

/* At that priority, which may be WEFT_NO_PRIORITY. */
static inline gboolean
weft_thread_is_real_time (const WeftThread *thread, int priority)
{
  return thread->is_real_time || (priority != WEFT_NO_PRIORITY && priority < 0);
}
