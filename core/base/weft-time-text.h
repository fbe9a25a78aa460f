/* Times and durations as people type and read them. Nothing here depends on the locale, and any
 * thread may call these functions. Parsing fails with WEFT_ERROR_USAGE. */
#pragma once

#include "core/base/weft-time.h"

/* What times are relative to: see weft_trace_time_base(). */
typedef struct
{
  WeftTime begin;    /* the first event */
  gboolean has_time; /* if not, the axis counts events */
  WeftTime end;      /* the last event */
} WeftTimeBase;

/* For a WeftTrace. */
#define weft_trace_time_base(trace)                                                                \
  ((WeftTimeBase){ (trace)->range.begin, (trace)->has_time, (trace)->range.end })

typedef enum
{
  WEFT_TIME_ELAPSED, /* +1.900000000 */
  WEFT_TIME_LOCAL,   /* 05:21:53.021881082 */
  WEFT_TIME_UTC,     /* 2026-12-25T05:21:53.021881082Z */
  WEFT_TIME_RAW,     /* 1798176113.021881082 */
} WeftTimeStyle;

/* Takes seconds since the origin, a whole number of nanoseconds as in `time_ns`, "+1.9s", a time of
 * day, ISO 8601, a syslog date, or a log line that starts with one of these in brackets. Of a
 * local time that occurs twice, it takes the one nearer to the trace. */
gboolean weft_time_parse (const char *text, WeftTimeBase base, WeftTime *time, GError **error);
/* Two times with "..", " - ", "–" or " to " between them; a time, " for " and a duration; or one
 * time, which gives a range whose ends are equal. */
gboolean weft_range_parse (const char *text, WeftTimeBase base, WeftRange *range, GError **error);
/* The same, as a ruler that counts from the trace's begin shows times: "10s..11s" and "1 h 30 min"
 * are then from there, and so is a bare number that would miss the trace otherwise. */
gboolean
weft_range_parse_elapsed (const char *text, WeftTimeBase base, WeftRange *range, GError **error);
/* "1.9s", "-250ms", "80 µs", "1h30min"; seconds if there is no unit. */
gboolean weft_duration_parse (const char *text, gint64 *ns, GError **error);

/* A sentence for a range, as typed, that misses the trace or seems to lack a "+"; else NULL. An
 * open end is that of WEFT_RANGE_ALL. */
char *weft_range_explain_miss (WeftRange range, WeftTimeBase base);

/* Exact, so that weft_time_parse() reads it back. An axis without time gives "#12" in every style,
 * and WEFT_TIME_NONE gives "". */
char *weft_time_format (WeftTime time, WeftTimeBase base, WeftTimeStyle style);
/* To four digits: "19.63 ms", "80 ns", "2 min 5 s". */
char *weft_duration_format (gint64 ns);
/* With every digit that matters: "19.634068 ms". */
char *weft_duration_format_exact (gint64 ns);
/* weft_duration_format(), or a number of events on an axis without time. */
char *weft_span_format (gint64 length, WeftTimeBase base);
