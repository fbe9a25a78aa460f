/* How durations are spread, as a row of buttons.
 *
 * Signal "bar-chosen" (guint bar). */
#pragma once

#include "core/analysis/latency/weft-latency.h"
#include "ui/session/weft-session.h"

#define WEFT_TYPE_HISTOGRAM (weft_histogram_get_type ())
G_DECLARE_FINAL_TYPE (WeftHistogram, weft_histogram, WEFT, HISTOGRAM, GtkBox)

WeftHistogram *weft_histogram_new (void);
void weft_histogram_set_counts (WeftHistogram *self, const guint64 counts[WEFT_HISTOGRAM_BARS]);

/* Such as "2 ms to 5 ms". */
char *weft_histogram_describe_bar (guint bar);
