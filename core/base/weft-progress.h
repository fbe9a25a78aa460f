/* Lets one thread watch and stop the work of another. Functions that take one accept NULL. */
#pragma once

#include <gio/gio.h>

typedef struct
{
  GCancellable *cancellable;        /* or NULL */
  int permille;                     /* atomic */
  void (*notify) (double fraction); /* optional; called on any thread */
} WeftProgress;

static inline GCancellable *
weft_progress_get_cancellable (const WeftProgress *self)
{
  return self != NULL ? self->cancellable : NULL;
}

static inline gboolean
weft_progress_is_cancelled (const WeftProgress *self)
{
  return g_cancellable_is_cancelled (weft_progress_get_cancellable (self));
}

/* Fails if the work was cancelled. */
static inline gboolean
weft_progress_check (const WeftProgress *self, GError **error)
{
  return !g_cancellable_set_error_if_cancelled (weft_progress_get_cancellable (self), error);
}

static inline void
weft_progress_set (WeftProgress *self, double fraction)
{
  if (self != NULL)
    g_atomic_int_set (&self->permille, (int) (fraction * 1000));
  if (self != NULL && self->notify != NULL)
    self->notify (fraction);
}

static inline double
weft_progress_get (WeftProgress *self)
{
  return g_atomic_int_get (&self->permille) / 1000.0;
}
