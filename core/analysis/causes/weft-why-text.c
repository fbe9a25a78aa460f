#include "core/analysis/causes/weft-why-text.h"

#include <glib/gi18n-lib.h>

#include "core/base/weft-text.h"
#include "core/base/weft-time-text.h"

static gboolean
shares_name (const WeftThread *thread, const WeftThread *other)
{
  return other != NULL && other != thread && g_str_equal (other->name, thread->name);
}

char *
weft_thread_tell_apart (const WeftThread *thread, const WeftThread *a, const WeftThread *b)
{
  g_return_val_if_fail (thread != NULL, NULL);

  g_autofree char *id = g_strdup_printf (
      thread->hex_id ? "0x%" G_GINT64_MODIFIER "x" : "%" G_GINT64_FORMAT, thread->tid);

  if (thread->name[0] == '\0')
    return g_strdup_printf (_ ("thread %s"), id);
  return shares_name (thread, a) || shares_name (thread, b)
             ? g_strdup_printf ("%s (%s)", thread->name, id)
             : g_strdup (thread->name);
}

/* What ends a blocked step. */
static char *
describe_cause (const WeftWhyStep *step)
{
  if (step->is_cut)
    return g_strdup (_ ("further threads, in a chain too long to follow"));
  if (step->lock != NULL && step->cause != WEFT_CAUSE_TIMER)
    return g_strdup_printf (step->ends_in_interrupt ? _ ("the lock %s, until an interrupt")
                                                    : _ ("the lock %s"),
                            step->lock);
  if (step->cause == WEFT_CAUSE_TIMER)
    return g_strdup (_ ("a timer"));
  if (step->cause == WEFT_CAUSE_NETWORK)
    return g_strdup (_ ("the network"));
  if (step->cause == WEFT_CAUSE_DISK)
    return step->device != NULL ? g_strdup_printf (_ ("the disk (%s)"), step->device)
                                : g_strdup (_ ("the disk"));
  if (step->device != NULL)
    return g_strdup_printf (_ ("the interrupt %s"), step->device);
  return g_strdup (step->ends_in_interrupt ? _ ("an interrupt")
                                           : _ ("something that the trace does not show"));
}

/* `waiter` is named in the same sentence, or is NULL. */
static char *
describe_step (const WeftWhyStep *step, const WeftThread *waiter)
{
  g_autofree char *cause = describe_cause (step);
  g_autofree char *behind =
      step->behind != NULL ? weft_thread_tell_apart (step->behind, step->thread, waiter) : NULL;

  if (step->cause == WEFT_CAUSE_INTERRUPTS)
    return g_strdup_printf (
        step->state == WEFT_STATE_RUNNING
            ? C_ ("a thread was", "interrupted by %s on CPU %d")
            : C_ ("a thread was", "ready but behind the interrupt %s on CPU %d"),
        step->device, step->cpu);
  if (step->cause == WEFT_CAUSE_PAGE_FAULTS)
    return g_strdup (C_ ("a thread was", "taking page faults"));
  if (step->cause == WEFT_CAUSE_THROTTLED)
    return g_strdup_printf (C_ ("a thread was", "ready but throttled on CPU %d"), step->cpu);
  if (step->state == WEFT_STATE_RUNNING)
    return g_strdup (C_ ("a thread was", "running"));
  if (step->state == WEFT_STATE_UNKNOWN)
    return g_strdup (C_ ("a thread was", "in a state that the trace does not show"));
  if (weft_state_is_blocked (step->state))
    return step->syscall != NULL
               ? g_strdup_printf (C_ ("a thread was", "waiting in %s for %s"), step->syscall, cause)
               : g_strdup_printf (C_ ("a thread was", "waiting for %s"), cause);
  if (step->is_cpu_idle)
    return g_strdup_printf (C_ ("a thread was", "ready while CPU %d was still idle"), step->cpu);
  if (behind == NULL)
    return g_strdup (C_ ("a thread was", "ready to run"));
  return g_strdup_printf (C_ ("a thread was", "ready but behind %s on CPU %d"), behind, step->cpu);
}

char *
weft_why_step_describe (const WeftWhyStep *step)
{
  g_return_val_if_fail (step != NULL, NULL);

  g_autofree char *clause = describe_step (step, NULL);

  return weft_text_line (clause, -1);
}

static char *
describe_waker (const WeftWhy *why)
{
  g_autofree char *name = weft_thread_tell_apart (why->waker, why->wait.thread, why->main.thread);

  if (why->wait.lock == NULL)
    return g_steal_pointer (&name);
  return g_strdup_printf (why->holding == WEFT_HOLDER_CERTAIN ? _ ("the lock %s, held by %s")
                          : why->holding == WEFT_HOLDER_PROBABLE
                              ? _ ("the lock %s, probably held by %s")
                              : _ ("the lock %s, released by %s"),
                          why->wait.lock, name);
}

static char *
describe_wait (const WeftWhy *why, const char *name, const char *length)
{
  const WeftWhyStep *wait = &why->wait;
  g_autofree char *what = why->waker != NULL ? describe_waker (why) : describe_cause (wait);

  if (wait->syscall == NULL)
    /* Translators: a thread, a duration, and another thread or "a timer". */
    return g_strdup_printf (_ ("%s waited %s for %s"), name, length, what);
  /* Translators: a thread, a duration, a system call, and another thread or "a timer". */
  return g_strdup_printf (_ ("%s waited %s in %s for %s"), name, length, wait->syscall, what);
}

static char *
build_sentence (const WeftWhy *why)
{
  const WeftThread *thread = why->wait.thread, *last = why->main.thread;
  g_autofree char *name = weft_thread_tell_apart (
      thread, why->waker, why->main.behind != NULL ? why->main.behind : last);
  g_autofree char *length = weft_duration_format (why->wait.end - why->wait.begin);
  g_autofree char *share = weft_duration_format (why->main_ns);
  g_autofree char *doing = describe_step (why->n_steps > 0 ? &why->main : &why->wait, thread);
  g_autofree char *wait = describe_wait (why, name, length);
  g_autofree char *other = last != NULL ? weft_thread_tell_apart (last, thread, why->waker) : NULL;
  g_autofree char *clauses = NULL;
  gboolean is_vague = why->wait.lock != NULL && why->main.state == WEFT_STATE_UNKNOWN;

  if (why->wait.state == WEFT_STATE_RUNNING)
    return g_strdup_printf (_ ("%s was running at that time, and waited for nothing."), name);
  if (why->wait.state == WEFT_STATE_UNKNOWN)
    return g_strdup_printf (_ ("The trace does not show what %s waited for during these %s."), name,
                            length);
  if (weft_state_is_runnable (why->wait.state))
    /* Translators: a thread, a duration, "ready but behind…", and a duration. */
    return g_strdup_printf (_ ("%s waited %s for a CPU: it was %s for %s."), name, length, doing,
                            share);

  if (why->waker == NULL || why->n_steps == 0 || (is_vague && last == why->waker)
      || (why->wait.lock != NULL && last == thread))
    clauses = g_steal_pointer (&wait);
  else if (is_vague)
    /* Translators: "A waited 2 ms for the lock L, held by B", a thread, and a duration. */
    clauses = g_strdup_printf (why->main.is_guess ? _ ("%s, and so probably for %s for %s")
                                                  : _ ("%s, and so for %s for %s"),
                               wait, other, share);
  else if (last == why->waker)
    /* Translators: "A waited 2 ms for B", "running" or "ready but behind…", and a duration. */
    clauses = g_strdup_printf (_ ("%s, which was %s for %s"), wait, doing, share);
  else
    /* Translators: "A waited 2 ms for B", a thread, "running" or "ready but behind…", and a
     * duration. */
    clauses =
        g_strdup_printf (_ ("%s, and so for %s, which was %s for %s"), wait, other, doing, share);
  return g_strdup_printf (why->main.cause == WEFT_CAUSE_INVERSION ? _ ("%s: a priority inversion.")
                                                                  : C_ ("sentence", "%s."),
                          clauses);
}

char *
weft_why_to_sentence (const WeftWhy *why)
{
  g_return_val_if_fail (why != NULL, NULL);

  g_autofree char *sentence = build_sentence (why);

  return weft_text_line (sentence, -1);
}
