#include <glib/gi18n-lib.h>

#include "core/analysis/causes/weft-why.h"
#include "core/base/weft-text.h"
#include "core/base/weft-time-text.h"

const char *
weft_cause_name (WeftCause cause)
{
  static const char *const names[] = { NULL, "timer", "disk", "interrupt" };

  return names[cause];
}

static const char *
name_or_unnamed (const char *name)
{
  return name != NULL && name[0] != '\0' ? name : _ ("an unnamed thread");
}

static char *
describe_cause (const WeftWhyStep *step)
{
  if (step->cause == WEFT_CAUSE_TIMER)
    return g_strdup (_ ("a timer"));
  if (step->interrupt == NULL)
    return g_strdup (step->cause == WEFT_CAUSE_NONE ? _ ("something that the trace does not show")
                                                    : _ ("an interrupt"));
  return g_strdup_printf (step->cause == WEFT_CAUSE_DISK ? _ ("the disk (%s)")
                                                         : _ ("the interrupt %s"),
                          step->interrupt);
}

static char *
describe_step (const WeftWhyStep *step)
{
  g_autofree char *cause = describe_cause (step);

  if (step->state == WEFT_STATE_RUNNING)
    return g_strdup (C_ ("a thread was", "running"));
  if (step->state == WEFT_STATE_UNKNOWN)
    return g_strdup (C_ ("a thread was", "in a state that the trace does not show"));
  if (weft_state_is_blocked (step->state))
    return step->syscall != NULL
               ? g_strdup_printf (C_ ("a thread was", "waiting in %s for %s"), step->syscall, cause)
               : g_strdup_printf (C_ ("a thread was", "waiting for %s"), cause);
  if (step->behind_tid < 0)
    return g_strdup (C_ ("a thread was", "ready to run"));
  if (step->behind_tid == 0)
    return g_strdup_printf (C_ ("a thread was", "ready while CPU %d was still idle"), step->cpu);
  return g_strdup_printf (C_ ("a thread was", "ready but behind %s on CPU %d"),
                          name_or_unnamed (step->behind_name), step->cpu);
}

char *
weft_why_step_describe (const WeftWhyStep *step)
{
  g_autofree char *clause = describe_step (step);

  return weft_text_line (clause, -1);
}

static char *
describe_wait (const WeftWhy *why)
{
  const WeftWhyStep *wait = &why->wait;
  g_autofree char *length = weft_duration_format (wait->end - wait->begin);
  g_autofree char *cause = describe_cause (wait);
  const char *what = why->waker_name != NULL ? name_or_unnamed (why->waker_name) : cause;

  if (wait->syscall == NULL)
    /* Translators: a thread, a duration, and another thread or "a timer". */
    return g_strdup_printf (_ ("%s waited %s for %s"), name_or_unnamed (wait->name), length, what);
  /* Translators: a thread, a duration, a system call, and another thread or "a timer". */
  return g_strdup_printf (_ ("%s waited %s in %s for %s"), name_or_unnamed (wait->name), length,
                          wait->syscall, what);
}

static char *
build_sentence (const WeftWhy *why)
{
  const char *name = name_or_unnamed (why->wait.name);
  g_autofree char *length = weft_duration_format (why->wait.end - why->wait.begin);
  g_autofree char *share = weft_duration_format (why->main_ns);
  g_autofree char *doing = describe_step (&why->main);
  g_autofree char *wait = describe_wait (why);
  g_autofree char *clauses = NULL;

  if (why->wait.state == WEFT_STATE_RUNNING)
    return g_strdup_printf (_ ("%s was running at that time, and waited for nothing."), name);
  if (why->wait.state == WEFT_STATE_UNKNOWN)
    return g_strdup_printf (_ ("The trace does not show what %s waited for during these %s."), name,
                            length);
  if (weft_state_is_runnable (why->wait.state))
    /* Translators: a thread, a duration, "ready but behind…", and a duration. */
    return g_strdup_printf (_ ("%s waited %s for a CPU: it was %s for %s."), name, length, doing,
                            share);

  if (why->waker_name == NULL || why->n_steps == 0)
    clauses = g_steal_pointer (&wait);
  else if (why->main.name == why->waker_name)
    /* Translators: "A waited 2 ms for B", "running" or "ready but behind…", and a duration. */
    clauses = g_strdup_printf (_ ("%s, which was %s for %s"), wait, doing, share);
  else
    /* Translators: "A waited 2 ms for B", a thread, "running" or "ready but behind…", and a
     * duration. */
    clauses = g_strdup_printf (_ ("%s, and so for %s, which was %s for %s"), wait,
                               name_or_unnamed (why->main.name), doing, share);
  return g_strdup_printf (
      why->is_inversion ? _ ("%s: a priority inversion.") : C_ ("sentence", "%s."), clauses);
}

char *
weft_why_to_sentence (const WeftWhy *why)
{
  g_autofree char *sentence = build_sentence (why);

  return weft_text_line (sentence, -1);
}
