/* How the user was looking at a trace, as a bookmark keeps it. Plain data, for any thread. */
#pragma once

#include "core/state/weft-lane-key.h"
#include "core/trace/weft-trace.h"

typedef struct
{
  char *field;
  char *filter; /* "" for all events */
} WeftViewCounter;

/* It owns all that it points to. */
typedef struct
{
  gint64 span_ns;   /* the visible duration; or 0 */
  char *filter;     /* "" if there is none */
  GArray *lanes;    /* the pinned ones, as WeftLaneKeys */
  GArray *counters; /* WeftViewCounter */
} WeftView;

WeftView *weft_view_new (void);
void weft_view_free (WeftView *self);
void weft_view_add_counter (WeftView *self, const char *field, const char *filter);

/* For WeftBookmark's `view`. */
char *weft_view_to_text (const WeftView *self, const WeftTrace *trace);
/* Leaves out what it cannot read, and the lanes of hosts that are not open. A thread is the one of
 * its id that lives at `time`. */
WeftView *weft_view_from_text (const char *text, const WeftTrace *trace, WeftTime time);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftView, weft_view_free)
