#include "core/base/weft-time-text.h"

#include <glib/gi18n-lib.h>

#include "core/base/weft-text.h"

#define NS_PER_MINUTE (60 * WEFT_NS_PER_SECOND)

static char *
format_calendar (WeftTime time, gboolean utc)
{
  gint64 fraction = (time % WEFT_NS_PER_SECOND + WEFT_NS_PER_SECOND) % WEFT_NS_PER_SECOND;
  gint64 seconds = (time - fraction) / WEFT_NS_PER_SECOND;
  g_autoptr (GDateTime) moment =
      utc ? g_date_time_new_from_unix_utc (seconds) : g_date_time_new_from_unix_local (seconds);
  g_autofree char *whole = g_date_time_format (moment, utc ? "%Y-%m-%dT%H:%M:%S" : "%H:%M:%S");

  return g_strdup_printf ("%s.%09d%s", whole, (int) fraction, utc ? "Z" : "");
}

char *
weft_time_format (WeftTime time, WeftTimeBase base, WeftTimeStyle style)
{
  GString *text;

  if (time == WEFT_TIME_NONE)
    return g_strdup ("");
  if (!base.has_time)
    return g_strdup_printf ("#%" G_GINT64_FORMAT, time);

  time = weft_time_clamp (time);
  if (style == WEFT_TIME_LOCAL || style == WEFT_TIME_UTC)
    return format_calendar (time, style == WEFT_TIME_UTC);

  text = g_string_new (style == WEFT_TIME_ELAPSED && time >= base.begin ? "+" : "");
  weft_text_append_seconds (text, style == WEFT_TIME_ELAPSED ? time - base.begin : time);
  /* Without its unit, this would be read as a time before the clock's origin. */
  if (style == WEFT_TIME_ELAPSED && time < base.begin)
    g_string_append_c (text, 's');
  return g_string_free (text, FALSE);
}

/* In the largest unit up to seconds, without trailing zeros. */
static char *
format_in_unit (gboolean negative, guint64 ns)
{
  static const char *const units[] = { "ns", "µs", "ms", "s" };
  GString *text = g_string_new (negative ? "-" : "");
  guint64 scale = 1;
  guint unit = 0;

  for (; unit + 1 < G_N_ELEMENTS (units) && ns >= scale * 1000; unit++)
    scale *= 1000;
  weft_text_append_unsigned (text, ns / scale);
  if ((ns %= scale) > 0)
    g_string_append_c (text, '.');
  for (; ns > 0; ns %= scale)
    {
      scale /= 10;
      weft_text_append_unsigned (text, ns / scale);
    }
  g_string_append_printf (text, " %s", units[unit]);
  return g_string_free (text, FALSE);
}

static guint64
magnitude_of (gint64 ns)
{
  return ns < 0 ? -(guint64) ns : (guint64) ns;
}

char *
weft_duration_format (gint64 ns)
{
  guint64 magnitude = magnitude_of (ns), step = 1;
  guint64 seconds = (magnitude + WEFT_NS_PER_SECOND / 2) / WEFT_NS_PER_SECOND;
  const char *sign = ns < 0 ? "-" : "";

  if (seconds >= 2 * 86400)
    return g_strdup_printf ("%s%u d %u h", sign, (guint) ((seconds + 1800) / 86400),
                            (guint) ((seconds + 1800) / 3600 % 24));
  if (seconds >= 3600)
    return g_strdup_printf ("%s%u h %u min", sign, (guint) ((seconds + 30) / 3600),
                            (guint) ((seconds + 30) / 60 % 60));
  if (magnitude >= 2 * NS_PER_MINUTE)
    return g_strdup_printf ("%s%u min %u s", sign, (guint) (seconds / 60), (guint) (seconds % 60));

  while (magnitude / step >= 10000)
    step *= 10;
  return format_in_unit (ns < 0, (magnitude + step / 2) / step * step);
}

char *
weft_duration_format_exact (gint64 ns)
{
  return format_in_unit (ns < 0, magnitude_of (ns));
}

char *
weft_span_format (gint64 length, WeftTimeBase base)
{
  g_autofree char *number = NULL;

  if (base.has_time)
    return weft_duration_format (length);

  number = g_strdup_printf ("%" G_GINT64_FORMAT, length);
  return g_strdup_printf (g_dngettext (GETTEXT_PACKAGE, "%s event", "%s events",
                                       MIN (magnitude_of (length), G_MAXUINT32)),
                          number);
}

char *
weft_range_explain_miss (WeftRange range, WeftTimeBase base)
{
  WeftTime typed = range.begin > 0 ? range.begin : range.end;
  WeftTime length = base.end - base.begin;
  gboolean misses = range.end < base.begin || range.begin > base.end;
  gboolean lacks_plus = base.has_time && typed > 0 && typed <= length && typed < base.begin
                        && (misses || base.begin - typed > length);
  g_autofree char *first = weft_time_format (base.begin, base, WEFT_TIME_RAW);
  g_autofree char *last = weft_time_format (base.end, base, WEFT_TIME_RAW);
  g_autofree char *elapsed = lacks_plus ? weft_duration_format_exact (typed) : NULL;

  if (lacks_plus)
    return g_strdup_printf (
        _ ("%s is before the trace, which begins at %s; to count from there, put a “+” in front"),
        elapsed, first);
  if (misses)
    return g_strdup_printf (_ ("The range is outside the trace, which runs from %s to %s"), first,
                            last);
  return NULL;
}
