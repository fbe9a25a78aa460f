/* How the times of one trace become those of the axis that all traces share, and back. Plain data,
 * for any thread. A zeroed map changes nothing. */
#pragma once

#include "core/base/weft-time.h"

typedef struct
{
  gint64 offset_ns;
} WeftClockMap;

static inline WeftTime
weft_clock_map_to_axis (const WeftClockMap *self, __int128 time)
{
  return weft_time_clamp (time + self->offset_ns);
}

static inline WeftTime
weft_clock_map_from_axis (const WeftClockMap *self, WeftTime time)
{
  return weft_time_clamp ((__int128) time - self->offset_ns);
}

static inline WeftRange
weft_clock_map_range (const WeftClockMap *self, WeftRange range)
{
  return (WeftRange){ weft_clock_map_to_axis (self, range.begin),
                      weft_clock_map_to_axis (self, range.end) };
}

/* The map that puts everything `ns` later than `self` does. */
static inline WeftClockMap
weft_clock_map_shift (WeftClockMap self, gint64 ns)
{
  self.offset_ns = weft_time_clamp ((__int128) self.offset_ns + ns);
  return self;
}
