/* Notices growth in folders by polling, which also works on network file systems, and judges up to
 * when a growing trace is complete. Private to live traces; for one thread at a time. */
#pragma once

#include "core/trace/weft-trace.h"

typedef struct _WeftWatch WeftWatch;

WeftWatch *weft_watch_new (void);
void weft_watch_free (WeftWatch *self);

/* Whether any file at or below `paths` has appeared or changed since the previous call. */
gboolean weft_watch_poll (WeftWatch *self, const char *const *paths);

/* The horizon that the streams which are not quiet allow. `trace` was opened after the latest poll,
 * and after `bounds` (WeftBound) were taken. Without those, the files alone decide. */
WeftTime
weft_watch_find_horizon (const WeftWatch *self, const WeftTrace *trace, const GArray *bounds);
