#include "weft-signals.h"

#include <signal.h>
#include <unistd.h>

/* How long a cancelled run may take to clean up: it may be stuck on a pipe that no one reads. */
#define GRACE_SECONDS 3

static sigset_t watched;
static int caught; /* atomic */
static WeftLive *followed;
G_LOCK_DEFINE_STATIC (followed);

static gboolean
stop_following (void)
{
  gboolean was_following;

  G_LOCK (followed);
  was_following = followed != NULL;
  if (was_following)
    weft_live_stop (g_steal_pointer (&followed));
  G_UNLOCK (followed);
  return was_following;
}

static gpointer
wait_for_signals (gpointer cancellable)
{
  int number;

  do
    sigwait (&watched, &number);
  while (stop_following ());

  g_atomic_int_set (&caught, number);
  g_cancellable_cancel (cancellable);
  sigtimedwait (&watched, NULL, &(struct timespec){ GRACE_SECONDS, 0 });
  weft_signals_die (number);
}

void
weft_signals_watch (GCancellable *cancellable)
{
  struct sigaction hangup;

  /* These become errors of write(). */
  signal (SIGPIPE, SIG_IGN);
  signal (SIGXFSZ, SIG_IGN);

  sigemptyset (&watched);
  sigaddset (&watched, SIGINT);
  sigaddset (&watched, SIGTERM);
  if (sigaction (SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
    sigaddset (&watched, SIGHUP);
  pthread_sigmask (SIG_BLOCK, &watched, NULL);
  g_thread_unref (g_thread_new ("signals", wait_for_signals, g_object_ref (cancellable)));
}

void
weft_signals_set_live (WeftLive *live)
{
  G_LOCK (followed);
  followed = live;
  G_UNLOCK (followed);
}

int
weft_signals_get_caught (void)
{
  return g_atomic_int_get (&caught);
}

void
weft_signals_die (int number)
{
  signal (number, SIG_DFL);
  pthread_sigmask (SIG_UNBLOCK, &watched, NULL);
  raise (number);
  _exit (128 + number);
}
