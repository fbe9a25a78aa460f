/* What each function cost, and along which paths of calls. One thread fills it in, and after that
 * any may read it. */
#pragma once

#include "core/analysis/profile/weft-stacks.h"
#include "core/base/weft-output.h"
#include "core/state/weft-lane-key.h"

typedef enum
{
  WEFT_PROFILE_CALLS,   /* nanoseconds */
  WEFT_PROFILE_SAMPLES, /* their number */
  WEFT_PROFILE_WAITS,   /* nanoseconds */
  WEFT_PROFILE_LEAKS,   /* bytes */
  WEFT_N_PROFILE_KINDS
} WeftProfileKind;

/* A call, a sample, a wait or a block of memory. */
typedef struct
{
  gint64 weight; /* 0 if there is none */
  WeftRange range;
  WeftLaneKey thread; /* its id may be -1 */
} WeftCase;

typedef struct
{
  gint64 self;
  gint64 total; /* with all that it called */
  gint64 count; /* of cases */
  WeftCase worst;
} WeftCost;

typedef struct
{
  char *identity; /* the same in another trace's profile */
  const char *name;
  char *source; /* "main.c:12", or NULL */
  guint machine;
  WeftCost cost; /* in which recursion counts once */

  /* Private. */
  guint n_open;
} WeftFunction;

typedef struct
{
  WeftProfileKind kind;
  GArray *functions; /* WeftFunction */
  WeftStacks paths;  /* a frame's value is a function's index */
  GArray *costs;     /* a WeftCost for each path; the empty one has the total of all */
  gboolean is_cut;   /* there were too many paths, and some count as their callers' own cost */

  /* Private. */
  GHashTable *by_identity;
  GArray *open;
} WeftProfile;

WeftProfile *weft_profile_new (WeftProfileKind kind);
void weft_profile_free (WeftProfile *self);

/* The index of a function, which is added if it is new. Functions are told apart by name. */
guint weft_profile_add_function (WeftProfile *self, guint machine, const char *name);
/* These two come in pairs, as calls do. `count` is of the cases that the function has a part in,
 * of which `worst` is the heaviest. */
void weft_profile_enter (WeftProfile *self, guint function);
void weft_profile_leave (WeftProfile *self, gint64 own, gint64 count, const WeftCase *worst);

/* A line for each path that has a cost of its own, heaviest first, as "main;draw;blit 1200". */
void weft_profile_write_folded (const WeftProfile *self, guint64 limit, WeftOutput *output);

static inline WeftFunction *
weft_profile_function (const WeftProfile *self, guint64 index)
{
  return &g_array_index (self->functions, WeftFunction, index);
}

static inline WeftCost *
weft_profile_cost (const WeftProfile *self, guint32 path)
{
  return &g_array_index (self->costs, WeftCost, path);
}

static inline void
weft_cost_add (WeftCost *self, const WeftCost *other)
{
  self->self += other->self;
  self->total += other->total;
  self->count += other->count;
  if (other->worst.weight > self->worst.weight)
    self->worst = other->worst;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftProfile, weft_profile_free)
