/* With G_MESSAGES_DEBUG=weft-timing the window reports what it has shown and when, for benchmarks
 * and tests: a kind, `at=` with the monotonic time in microseconds, and further `name=number`. */
#pragma once

#include <glib.h>

#define WEFT_TIMING_DOMAIN "weft-timing"

#define weft_timing_report(kind, at, format, ...)                                                  \
  g_log (WEFT_TIMING_DOMAIN, G_LOG_LEVEL_DEBUG, kind " at=%" G_GINT64_FORMAT " " format, (at),     \
         __VA_ARGS__)
