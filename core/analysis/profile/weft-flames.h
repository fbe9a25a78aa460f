/* A profile, laid out as a flame graph. It never changes, and any thread may read it. */
#pragma once

#include "core/analysis/profile/weft-profile.h"
#include "core/analysis/report/weft-report.h"

typedef struct _WeftFlame WeftFlame;

struct _WeftFlame
{
  const WeftFunction *function; /* NULL for the root, which stands for all */
  WeftCost cost;
  gint64 baseline; /* the total of the same path there */
  gint64 start;    /* the weight to its left */
  guint depth;
  const WeftFlame *parent;
  const WeftFlame *children; /* side by side, the heaviest first */
  guint n_children;
};

typedef struct
{
  WeftReport *report;
  const WeftProfile *profile;
  gboolean has_baseline;
  gint64 greatest_change; /* of any flame's total, up or down */
  guint n_flames;
  WeftFlame *flames; /* level by level, from the root */
} WeftFlames;

/* From a report of weft_topic_profile(). If it is inverted, the functions that have a cost of their
 * own come first, and then their callers. Not for the main thread. */
WeftFlames *weft_flames_new (WeftReport *report, gboolean inverted);
WeftFlames *weft_flames_ref (WeftFlames *self);
void weft_flames_unref (WeftFlames *self);

/* Sets, for each function of the profile, whether its name or source has `text` in either case.
 * Returns the weight of the paths through those. */
gint64 weft_flames_search (const WeftFlames *self, const char *text, gboolean *matches);
