/* Where a range of a thread's time went, as a few totals that add up to it. Not for the main
 * thread. Threads and strings belong to the catalog and its index. */
#pragma once

#include "core/analysis/causes/weft-why.h"

typedef struct
{
  WeftCause cause;
  const WeftThread *culprit; /* or NULL */
  const char *device;        /* an interrupt's or a disk's name; or NULL */
  gint64 ns;
  gboolean is_rest;    /* of several small ones with this cause */
  WeftWhyStep longest; /* of the like steps that take the most time together */
  gint64 alike_ns;     /* that time */
} WeftShare;

/* A new array of WeftShare, largest first. `range` excludes its end. */
GArray *weft_budget_find (WeftIndex *index,
                          const WeftCatalog *catalog,
                          const WeftThread *thread,
                          WeftRange range,
                          WeftProgress *progress);

/* What `thread` did for that time, as a translated clause that is fit to show. */
char *weft_share_describe (const WeftShare *self, const WeftThread *thread);
/* For scripts, as "priority-inversion"; and translated. Any thread may call these. */
const char *weft_cause_name (WeftCause cause);
const char *weft_cause_get_title (WeftCause cause);
