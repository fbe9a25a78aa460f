/* How the times of one trace become those of the axis that all traces share, and back. Plain data,
 * for any thread. A zeroed map changes nothing. */
#pragma once

#include <math.h>

#include "core/base/weft-time.h"

#define WEFT_MAX_DRIFT 0.1
#define WEFT_UNCERTAINTY_UNKNOWN (-1)

/* A time T becomes T + `offset_ns` + `drift` * (T - `origin`). */
typedef struct
{
  gint64 offset_ns;
  WeftTime origin;
  double drift;          /* within WEFT_MAX_DRIFT of 0 */
  gint64 uncertainty_ns; /* 0 unless the map comes from aligning clocks */
} WeftClockMap;

static inline gboolean
weft_clock_map_is_measured (const WeftClockMap *self)
{
  return self->uncertainty_ns != 0;
}

static inline WeftTime
weft_clock_map_to_axis (const WeftClockMap *self, __int128 time)
{
  if (G_UNLIKELY (self->drift != 0))
    time += llround (self->drift * (double) (weft_time_clamp (time) - self->origin));
  return weft_time_clamp (time + self->offset_ns);
}

static inline WeftTime
weft_clock_map_from_axis (const WeftClockMap *self, WeftTime time)
{
  WeftTime own = weft_time_clamp ((__int128) time - self->offset_ns);

  if (G_LIKELY (self->drift == 0))
    return own;
  own = weft_time_clamp (
      (__int128) own - llround (self->drift / (1 + self->drift) * (double) (own - self->origin)));
  /* Rounding twice may miss by one. */
  return own + (weft_clock_map_to_axis (self, own) < time)
         - (weft_clock_map_to_axis (self, own) > time);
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
