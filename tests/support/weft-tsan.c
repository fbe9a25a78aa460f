/* GLib locks and counts references with futexes and atomics, inside a library that ThreadSanitizer
 * does not see. These wrappers, linked into the tests of such a build, tell it about them. */
#include <dlfcn.h>
#include <glib.h>
#include <sanitizer/tsan_interface.h>

#undef g_once_init_enter
#undef g_once_init_leave

#define REAL(function) ((__typeof__ (&function)) dlsym (RTLD_NEXT, #function))

static __typeof__ (&g_mutex_lock) real_lock, real_unlock;
static __typeof__ (&g_cond_wait) real_wait;
static __typeof__ (&g_cond_wait_until) real_wait_until;
static __typeof__ (&g_atomic_rc_box_release_full) real_release;
static __typeof__ (&g_intern_string) real_intern;
static __typeof__ (&g_quark_from_static_string) real_quark;
static __typeof__ (&g_once_init_enter) real_enter;
static __typeof__ (&g_once_init_leave) real_leave;

static _Thread_local GDestroyNotify pending_clear;
/* Stands for the lock of GLib's table of quarks, whose strings any thread writes and compares. */
static GMutex quarks;

__attribute__ ((constructor)) static void
find_functions (void)
{
  real_lock = REAL (g_mutex_lock);
  real_unlock = REAL (g_mutex_unlock);
  real_wait = REAL (g_cond_wait);
  real_wait_until = REAL (g_cond_wait_until);
  real_release = REAL (g_atomic_rc_box_release_full);
  real_intern = REAL (g_intern_string);
  real_quark = REAL (g_quark_from_static_string);
  real_enter = REAL (g_once_init_enter);
  real_leave = REAL (g_once_init_leave);
}

void
g_mutex_lock (GMutex *mutex)
{
  /* Libraries lock while they are being loaded. */
  if (real_lock == NULL)
    find_functions ();
  real_lock (mutex);
  __tsan_acquire (mutex);
}

void
g_mutex_unlock (GMutex *mutex)
{
  __tsan_release (mutex);
  real_unlock (mutex);
}

void
g_cond_wait (GCond *cond, GMutex *mutex)
{
  __tsan_release (mutex);
  real_wait (cond, mutex);
  __tsan_acquire (mutex);
}

gboolean
g_cond_wait_until (GCond *cond, GMutex *mutex, gint64 end_time)
{
  gboolean signalled;

  __tsan_release (mutex);
  signalled = real_wait_until (cond, mutex, end_time);
  __tsan_acquire (mutex);
  return signalled;
}

static void
acquire_and_clear (gpointer block)
{
  __tsan_acquire (block);
  if (pending_clear != NULL)
    pending_clear (block);
}

void
g_atomic_rc_box_release_full (gpointer block, GDestroyNotify clear)
{
  __tsan_release (block);
  pending_clear = clear;
  real_release (block, acquire_and_clear);
}

const char *
g_intern_string (const char *string)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&quarks);

  return real_intern (string);
}

GQuark
g_quark_from_static_string (const char *string)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&quarks);

  return real_quark (string);
}

gboolean
g_once_init_enter (volatile void *location)
{
  gboolean is_first;

  /* Libraries make their types while they are being loaded. */
  if (real_enter == NULL)
    find_functions ();
  is_first = real_enter (location);
  __tsan_acquire ((void *) location);
  return is_first;
}

void
g_once_init_leave (volatile void *location, gsize result)
{
  __tsan_release ((void *) location);
  real_leave (location, result);
}
