/* No segment arrives before it is sent. Each that a host receives therefore bounds its correction
 * from below, and each that it sends from above; the correction is a line between the two. */
#include "core/share/weft-sync.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "core/base/weft-error.h"
#include "core/base/weft-limits.h"
#include "core/base/weft-text.h"
#include "core/base/weft-time-text.h"
#include "core/share/weft-segments.h"
#include "core/trace/weft-clock-file.h"

#define MAX_CHECKED_BYTES (256 * WEFT_MIB)
/* Twice what NTP may slew a clock by. */
#define MAX_MEASURED_DRIFT 1e-3
#define N_HALVINGS 64

/* In nanoseconds from the fit's origin and first guess, so that a double is exact. */
typedef struct
{
  double time;
  double correction;
  gboolean is_upper;
} Bound;

/* The offsets that the bounds leave for one drift; none if `low` is above `high`. */
typedef struct
{
  double low;
  double high;
  gboolean widens; /* with more drift */
} Room;

static Room
measure_room (const GArray *bounds, double drift)
{
  Room room = { -INFINITY, INFINITY };
  double low_time = 0, high_time = 0;

  for (guint i = 0; i < bounds->len; i++)
    {
      const Bound *bound = &g_array_index (bounds, Bound, i);
      double offset = bound->correction - drift * bound->time;

      if (bound->is_upper ? offset < room.high : offset > room.low)
        {
          *(bound->is_upper ? &room.high : &room.low) = offset;
          *(bound->is_upper ? &high_time : &low_time) = bound->time;
        }
    }
  room.widens = low_time > high_time;
  return room;
}

static gboolean
is_possible (Room room)
{
  return room.low <= room.high;
}

static gboolean
widens (Room room)
{
  return room.widens;
}

/* The last drift from `from` towards `to` whose room `holds`. */
static double
find_drift (const GArray *bounds, double from, double to, gboolean (*holds) (Room room))
{
  for (guint i = 0; i < N_HALVINGS; i++)
    {
      double middle = (from + to) / 2;

      *(holds (measure_room (bounds, middle)) ? &from : &to) = middle;
    }
  return from;
}

/* Adds to `map` the line in the middle of those that are possible. It has no drift unless the
 * bounds demand one. `span` is the host's time, like the bounds'. */
static void
fit_line (const GArray *bounds, const double span[2], WeftClockMap *map)
{
  double widest = find_drift (bounds, -MAX_MEASURED_DRIFT, MAX_MEASURED_DRIFT, widens);
  double drifts[] = { find_drift (bounds, widest, -MAX_MEASURED_DRIFT, is_possible),
                      find_drift (bounds, widest, MAX_MEASURED_DRIFT, is_possible) };
  double drift = drifts[0] <= 0 && drifts[1] >= 0 ? 0 : (drifts[0] + drifts[1]) / 2;
  Room room = measure_room (bounds, drift);
  double offset = (room.low + room.high) / 2, doubt = fabs (room.high - offset);

  for (guint i = 0; i < G_N_ELEMENTS (drifts); i++)
    {
      Room extreme = measure_room (bounds, drifts[i]);

      for (guint j = 0; j < 2; j++)
        {
          double shift = (drifts[i] - drift) * span[j] - offset;

          doubt = fmax (doubt, fmax (fabs (extreme.low + shift), fabs (extreme.high + shift)));
        }
    }
  *map = weft_clock_map_shift (*map, weft_time_clamp ((__int128) round (offset)));
  map->drift = drift;
  map->uncertainty_ns = weft_time_clamp (map->uncertainty_ns + (__int128) doubt + 1);
}

static void
measure_span (const WeftTrace *trace, guint machine, WeftTime origin, double span[2])
{
  span[0] = span[1] = 0;
  for (guint i = 0; i < trace->sources->len; i++)
    {
      const WeftSource *source = weft_trace_source (trace, i);

      if (source->machine != machine || source->range.begin == WEFT_TIME_NONE)
        continue;
      span[0] =
          fmin (span[0],
                (double) (weft_clock_map_from_axis (&source->map, source->range.begin) - origin));
      span[1] = fmax (
          span[1], (double) (weft_clock_map_from_axis (&source->map, source->range.end) - origin));
    }
}

/* Measures a machine against the reference and those that are aligned with it already. */
static gboolean
align_machine (const WeftTrace *trace,
               const GArray *segments,
               guint reference,
               guint machine,
               WeftClockMap *maps)
{
  g_autoptr (GArray) bounds = g_array_new (FALSE, FALSE, sizeof (Bound));
  WeftClockMap map = { 0 };
  guint n_upper = 0;
  double span[2];

  for (guint i = 0; i < segments->len; i++)
    {
      const WeftSegment *segment = &g_array_index (segments, WeftSegment, i);
      gboolean sends = segment->sent.source->machine == machine;
      WeftSegmentEnd own = sends ? segment->sent : segment->received;
      WeftSegmentEnd other = sends ? segment->received : segment->sent;
      const WeftClockMap *other_map = &maps[other.source->machine];
      gint64 correction = weft_clock_map_to_axis (other_map, other.time) - own.time;

      if (own.source->machine != machine
          || (other.source->machine != reference && !weft_clock_map_is_measured (other_map)))
        continue;
      if (bounds->len == 0)
        map = (WeftClockMap){ correction, own.time };
      map.uncertainty_ns = MAX (map.uncertainty_ns, other_map->uncertainty_ns);
      g_array_append_val (bounds,
                          ((Bound){ (double) (own.time - map.origin),
                                    (double) ((__int128) correction - map.offset_ns), sends }));
      n_upper += sends;
    }
  if (n_upper == 0 || n_upper == bounds->len)
    return FALSE;

  measure_span (trace, machine, map.origin, span);
  fit_line (bounds, span, &map);
  maps[machine] = map;
  return TRUE;
}

/* Returns whether any machine could be aligned. */
static gboolean
align_all (const WeftTrace *trace, const GArray *segments, guint reference, WeftClockMap *maps)
{
  gboolean any = FALSE, goes_on = TRUE;

  while (goes_on)
    {
      goes_on = FALSE;
      for (guint i = 0; i < trace->machines->len; i++)
        if (i != reference && !weft_clock_map_is_measured (&maps[i]))
          goes_on |= align_machine (trace, segments, reference, i, maps);
      any |= goes_on;
    }
  return any;
}

gboolean
weft_sync_by_segments (const WeftTrace *trace, guint jobs, WeftProgress *progress, GError **error)
{
  g_return_val_if_fail (trace != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  g_autofree WeftClockMap *maps = g_new0 (WeftClockMap, trace->machines->len);
  g_autoptr (GArray) segments = NULL;

  if (weft_segments_are_declared (trace)
      && (segments = weft_segments_match (trace, WEFT_RANGE_ALL, jobs, progress, error)) == NULL)
    return FALSE;

  for (guint i = 0; segments != NULL && i < trace->sources->len; i++)
    if (align_all (trace, segments, weft_trace_source (trace, i)->machine, maps))
      return weft_clock_file_save (trace, weft_trace_source (trace, i), maps, error);

  g_set_error_literal (
      error, WEFT_ERROR, WEFT_ERROR_NOT_FOUND,
      trace->machines->len < 2
          ? _ ("There are no clocks to align: all traces are of one host")
          : _ ("No two hosts show the same TCP segments in both directions. Record "
               "net_dev_queue and net_if_receive_skb on each, or pair events."));
  return FALSE;
}

/* Where the hosts are too much to read: the end of the time that they share, which has the most
 * drift. */
static WeftRange
choose_checked_range (const WeftTrace *trace)
{
  WeftRange range = trace->range;

  if (trace->n_bytes <= MAX_CHECKED_BYTES)
    return range;
  for (guint i = 0; i < trace->sources->len; i++)
    if (weft_trace_source (trace, i)->range.begin != WEFT_TIME_NONE
        && weft_range_overlaps (range, weft_trace_source (trace, i)->range))
      range = weft_range_intersect (range, weft_trace_source (trace, i)->range);
  while (range.end - range.begin > 1
         && weft_trace_estimate_bytes (trace, range) > MAX_CHECKED_BYTES)
    range.begin += (range.end - range.begin) / 2;
  return range;
}

char *
weft_sync_check (const WeftTrace *trace, guint jobs, WeftProgress *progress)
{
  g_return_val_if_fail (trace != NULL, NULL);

  g_autoptr (GArray) segments =
      weft_segments_are_declared (trace)
          ? weft_segments_match (trace, choose_checked_range (trace), jobs, progress, NULL)
          : NULL;
  const WeftSegment *worst = NULL;
  gint64 worst_ns = 0;
  g_autofree char *duration = NULL;

  for (guint i = 0; segments != NULL && i < segments->len; i++)
    {
      const WeftSegment *segment = &g_array_index (segments, WeftSegment, i);
      gint64 early_ns =
          weft_clock_map_to_axis (&segment->sent.source->map, segment->sent.time)
          - weft_clock_map_to_axis (&segment->received.source->map, segment->received.time);

      if (early_ns > worst_ns)
        {
          worst = segment;
          worst_ns = early_ns;
        }
    }
  if (worst == NULL)
    return NULL;

  duration = weft_duration_format (worst_ns);
  return g_strdup_printf (
      _ ("The clocks differ: a TCP segment reaches “%s” %s before “%s” sends it"),
      worst->received.source->name, duration, worst->sent.source->name);
}

gboolean
weft_sync_by_pairs (const WeftTrace *trace,
                    guint machine,
                    const WeftSyncPair *pairs,
                    guint n_pairs,
                    GError **error)
{
  g_return_val_if_fail (trace != NULL, FALSE);
  g_return_val_if_fail (machine < trace->machines->len, FALSE);
  g_return_val_if_fail (n_pairs == 1 || n_pairs == 2, FALSE);

  g_autofree WeftClockMap *maps = g_new0 (WeftClockMap, trace->machines->len);
  const WeftSource *reference = NULL, *moved = NULL;
  WeftClockMap *map = &maps[machine];
  double own_ns;

  for (guint i = trace->sources->len; i-- > 0;)
    if (weft_trace_source (trace, i)->machine == machine)
      moved = weft_trace_source (trace, i);
    else if (!weft_clock_map_is_measured (&weft_trace_source (trace, i)->map))
      reference = weft_trace_source (trace, i);
  if (reference == NULL || moved == NULL)
    {
      g_set_error_literal (error, WEFT_ERROR, WEFT_ERROR_USAGE,
                           _ ("No other host has a clock of its own to align this one with"));
      return FALSE;
    }

  map->origin = weft_clock_map_from_axis (&moved->map, pairs[0].moved);
  map->offset_ns = weft_clock_map_from_axis (&reference->map, pairs[0].fixed) - map->origin;
  map->uncertainty_ns = WEFT_UNCERTAINTY_UNKNOWN;
  own_ns =
      (double) (weft_clock_map_from_axis (&moved->map, pairs[n_pairs - 1].moved) - map->origin);
  if (n_pairs == 2)
    map->drift = own_ns != 0 ? (double) (pairs[1].fixed - pairs[0].fixed) / own_ns - 1 : INFINITY;
  if (fabs (map->drift) <= WEFT_MAX_DRIFT)
    return weft_clock_file_save (trace, reference, maps, error);

  g_set_error_literal (error, WEFT_ERROR, WEFT_ERROR_USAGE,
                       _ ("By these two pairs, one clock would run more than a tenth faster than "
                          "the other. Pick pairs that lie far apart."));
  return FALSE;
}

char *
weft_sync_describe (const WeftClockMap *map)
{
  g_return_val_if_fail (map != NULL, NULL);

  g_autofree char *offset = weft_duration_format (map->offset_ns);
  g_autofree char *doubt = weft_duration_format (map->uncertainty_ns);

  if (map->uncertainty_ns == WEFT_UNCERTAINTY_UNKNOWN)
    return g_strdup_printf (_ ("shifted by %s and %.1f ppm, as well as the paired events agree"),
                            offset, map->drift * 1e6);
  return g_strdup_printf (_ ("shifted by %s and %.1f ppm, to within %s"), offset, map->drift * 1e6,
                          doubt);
}
