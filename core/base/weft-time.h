/* Time: nanoseconds since the origin of the trace's clock, which is usually the Unix epoch. */
#pragma once

#include <glib.h>

typedef gint64 WeftTime;

#define WEFT_NS_PER_SECOND G_GINT64_CONSTANT (1000000000)
#define WEFT_TIME_NONE G_MININT64
/* The years 1896 to 2189, chosen so that the difference of any two times fits. */
#define WEFT_TIME_MIN (-(G_GINT64_CONSTANT (1) << 61))
#define WEFT_TIME_MAX (G_MAXINT64 + WEFT_TIME_MIN - 2)

/* Both ends are included. */
typedef struct
{
  WeftTime begin;
  WeftTime end;
} WeftRange;

#define WEFT_RANGE_ALL ((WeftRange){ WEFT_TIME_MIN, WEFT_TIME_MAX })
#define WEFT_RANGE_NONE ((WeftRange){ WEFT_TIME_NONE, WEFT_TIME_NONE })

static inline WeftTime
weft_time_clamp (__int128 ns)
{
  return (WeftTime) CLAMP (ns, WEFT_TIME_MIN, WEFT_TIME_MAX);
}

static inline gboolean
weft_range_overlaps (WeftRange a, WeftRange b)
{
  return a.begin <= b.end && b.begin <= a.end;
}

/* Its end precedes its begin if they do not overlap. */
static inline WeftRange
weft_range_intersect (WeftRange a, WeftRange b)
{
  return (WeftRange){ MAX (a.begin, b.begin), MIN (a.end, b.end) };
}

static inline WeftRange
weft_range_union (WeftRange a, WeftRange b)
{
  return (WeftRange){ MIN (a.begin, b.begin), MAX (a.end, b.end) };
}

/* Sorts an array of WeftRange, joins those that overlap, and returns it. */
GArray *weft_ranges_merge (GArray *ranges);
