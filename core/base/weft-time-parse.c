/* The reading half of weft-time-text.h. Each scan_*() moves `*p` only past what it accepts. */
#include "core/base/weft-time-text.h"

#include <glib/gi18n-lib.h>

#include "core/base/weft-error.h"
#include "core/base/weft-text.h"

#define SECONDS_PER_DAY 86400
#define NS_PER_HOUR (3600 * WEFT_NS_PER_SECOND)
/* Longer text is a pasted line, whose time is near its start. */
#define MAX_TEXT_BYTES 256

typedef __int128 Wide;

/* A number without sign: `digits` / `scale`. */
typedef struct
{
  Wide digits;
  Wide scale;
} Decimal;

typedef struct
{
  int year, month, day;
} Date;

static gboolean
scan_word (const char **p, const char *word)
{
  if (g_ascii_strncasecmp (*p, word, strlen (word)) != 0)
    return FALSE;
  *p += strlen (word);
  return TRUE;
}

static void
skip_spaces (const char **p)
{
  while (scan_word (p, " "))
    ;
}

static gboolean
scan_digits (const char **p, guint least, guint most, int *value)
{
  guint count = 0;

  for (*value = 0; count < most && g_ascii_isdigit ((*p)[count]); count++)
    *value = *value * 10 + ((*p)[count] - '0');
  if (count < least)
    return FALSE;
  *p += count;
  return TRUE;
}

/* Trace Compass groups decimals by three: ".021 881 082". */
static void
scan_fraction (const char **p, Decimal *number)
{
  guint count = 0;

  if ((**p != '.' && **p != ',') || !g_ascii_isdigit ((*p)[1]))
    return;
  for ((*p)++; g_ascii_isdigit (**p);)
    {
      if (count++ < 12)
        *number = (Decimal){ number->digits * 10 + (**p - '0'), number->scale * 10 };
      (*p)++;
      if ((count == 3 || count == 6) && **p == ' ' && strspn (*p + 1, "0123456789") == 3)
        (*p)++;
    }
}

static gboolean
scan_decimal (const char **p, Decimal *number)
{
  const char *start = *p;
  gsize count = strspn (start, "0123456789");

  *number = (Decimal){ 0, 1 };
  if (count > 20)
    return FALSE;
  for (; *p < start + count; (*p)++)
    number->digits = number->digits * 10 + (**p - '0');
  scan_fraction (p, number);
  return *p > start;
}

static Wide
decimal_times (Decimal number, gint64 unit)
{
  return number.digits / number.scale * unit + number.digits % number.scale * unit / number.scale;
}

/* Nanoseconds, or 0 if there is no unit. */
static gint64
scan_unit (const char **p)
{
  static const struct
  {
    const char *name;
    gint64 ns;
  } units[] = {
    { "ns", 1 },
    { "us", 1000 },
    { "\u00b5s", 1000 },
    { "\u03bcs", 1000 },
    { "ms", 1000000 },
    { "min", NS_PER_HOUR / 60 },
    { "m", NS_PER_HOUR / 60 },
    { "sec", WEFT_NS_PER_SECOND },
    { "s", WEFT_NS_PER_SECOND },
    { "h", NS_PER_HOUR },
    { "d", NS_PER_HOUR * 24 },
  };
  const char *at = *p;

  skip_spaces (&at);
  for (guint i = 0; i < G_N_ELEMENTS (units); i++)
    if (scan_word (&at, units[i].name))
      {
        *p = at;
        return units[i].ns;
      }
  return 0;
}

/* All of `p`: a signed sum of numbers with units, or one number of `default_unit`. */
static gboolean
read_amount (const char *p, gint64 default_unit, Wide *ns, gboolean *has_unit)
{
  gboolean negative = !scan_word (&p, "+") && (scan_word (&p, "-") || scan_word (&p, "−"));

  *ns = 0;
  *has_unit = FALSE;
  skip_spaces (&p);
  do
    {
      Decimal number;
      gint64 unit;

      if (!scan_decimal (&p, &number))
        return FALSE;
      unit = scan_unit (&p);
      if (unit == 0 && (*has_unit || *p != '\0'))
        return FALSE;
      *has_unit = unit != 0;
      *ns += decimal_times (number, unit != 0 ? unit : default_unit);
      skip_spaces (&p);
    }
  while (*p != '\0');
  *ns = negative ? -*ns : *ns;
  return TRUE;
}

static Wide
distance (Wide a, Wide b)
{
  return a > b ? a - b : b - a;
}

/* A whole number that is too large for seconds is a log's milli-, micro- or nanoseconds. */
static Wide
rescale_to_trace (Wide as_seconds, WeftTime begin)
{
  Wide best = as_seconds / WEFT_NS_PER_SECOND;

  for (Wide other = best * 1000; other != as_seconds; other *= 1000)
    if (distance (other, begin) < distance (best, begin))
      best = other;
  return best;
}

static gboolean
read_number (const char *p, WeftTimeBase base, Wide *time)
{
  gboolean has_unit;

  if (!base.has_time)
    scan_word (&p, "#");
  if (!read_amount (p, base.has_time ? WEFT_NS_PER_SECOND : 1, time, &has_unit))
    return FALSE;

  if (*p == '+' || (has_unit && !g_ascii_isdigit (*p) && *p != '.'))
    *time += base.begin;
  else if (base.has_time && !has_unit && *time > WEFT_TIME_MAX && strpbrk (p, ".,") == NULL)
    *time = rescale_to_trace (*time, base.begin);
  return TRUE;
}

static gboolean
scan_iso_date (const char **p, Date *date)
{
  const char *at = *p;
  Date read;

  if (!scan_digits (&at, 4, 4, &read.year))
    return FALSE;
  at += *at == '-' || *at == '/';
  if (!scan_digits (&at, 2, 2, &read.month))
    return FALSE;
  at += *at == '-' || *at == '/';
  if (!scan_digits (&at, 2, 2, &read.day) || (*at != '\0' && strchr ("Tt _", *at++) == NULL))
    return FALSE;
  *date = read;
  *p = at;
  return TRUE;
}

/* "Dec 25 ", in the trace's year. */
static gboolean
scan_syslog_date (const char **p, Date *date)
{
  static const char *const months[] = { "Jan ", "Feb ", "Mar ", "Apr ", "May ", "Jun ",
                                        "Jul ", "Aug ", "Sep ", "Oct ", "Nov ", "Dec " };

  for (guint i = 0; i < G_N_ELEMENTS (months); i++)
    if (scan_word (p, months[i]))
      {
        date->month = (int) i + 1;
        skip_spaces (p);
        return scan_digits (p, 1, 2, &date->day);
      }
  return FALSE;
}

/* ISO 8601 may leave out the colons, but only after its date. */
static gboolean
scan_clock (const char **p, gboolean is_iso, int clock[3], Decimal *fraction)
{
  gboolean colons;

  skip_spaces (p);
  if (!scan_digits (p, 1, 2, &clock[0]))
    return FALSE;
  colons = scan_word (p, ":");
  if ((!colons && !is_iso) || !scan_digits (p, 2, 2, &clock[1]))
    return FALSE;
  if (colons ? scan_word (p, ":") : g_ascii_isdigit (**p))
    {
      if (!scan_digits (p, 2, 2, &clock[2]))
        return FALSE;
      scan_fraction (p, fraction);
    }
  return TRUE;
}

/* Fails for an hour such as "17 PM". */
static gboolean
scan_half_of_day (const char **p, int *hour)
{
  static const char *const words[] = { "am", "pm", "a.m.", "p.m." };

  for (guint i = 0; i < G_N_ELEMENTS (words); i++)
    {
      const char *at = *p;

      skip_spaces (&at);
      if (!scan_word (&at, words[i]) || (*at != '\0' && *at != ' '))
        continue;
      if (*hour > 12)
        return FALSE;
      *hour = *hour % 12 + (i % 2 == 1 ? 12 : 0);
      *p = at;
      break;
    }
  return TRUE;
}

/* "+01:00", "-0500" or "+1", in seconds. */
static gboolean
scan_offset (const char **p, int *offset)
{
  const char *at = *p;
  int sign, hours, minutes;

  skip_spaces (&at);
  sign = scan_word (&at, "+") ? 1 : scan_word (&at, "-") || scan_word (&at, "−") ? -1 : 0;
  if (sign == 0 || !scan_digits (&at, 1, 2, &hours) || hours > 23)
    return FALSE;
  scan_word (&at, ":");
  if (!scan_digits (&at, 2, 2, &minutes) || minutes > 59)
    minutes = 0;
  *offset = sign * (hours * 3600 + minutes * 60);
  *p = at;
  return TRUE;
}

/* What the user's own zone calls itself in the trace's year comes first: CST and IST mean several
 * things. The table has the common names that do not. */
static GTimeZone *
find_abbreviation (const char *name, WeftTimeBase base)
{
  static const struct
  {
    const char *name;
    int hours;
  } known[] = {
    { "WET", 0 },  { "WEST", 1 },  { "CET", 1 },   { "CEST", 2 },  { "MEZ", 1 },   { "MESZ", 2 },
    { "EET", 2 },  { "EEST", 3 },  { "MSK", 3 },   { "WIB", 7 },   { "WITA", 8 },  { "JST", 9 },
    { "KST", 9 },  { "AEST", 10 }, { "AEDT", 11 }, { "NZST", 12 }, { "NZDT", 13 }, { "EST", -5 },
    { "EDT", -4 }, { "MST", -7 },  { "MDT", -6 },  { "PST", -8 },  { "PDT", -7 },
  };
  g_autoptr (GTimeZone) local = g_time_zone_new_local ();

  for (gint64 days = 0; days < 365; days += 30)
    {
      int interval = g_time_zone_find_interval (
          local, G_TIME_TYPE_UNIVERSAL, base.begin / WEFT_NS_PER_SECOND + days * SECONDS_PER_DAY);

      if (g_str_equal (name, g_time_zone_get_abbreviation (local, interval)))
        return g_time_zone_new_offset (g_time_zone_get_offset (local, interval));
    }
  for (guint i = 0; i < G_N_ELEMENTS (known); i++)
    if (g_str_equal (name, known[i].name))
      return g_time_zone_new_offset (known[i].hours * 3600);
  return NULL;
}

/* The local zone if none is named. Fails for what looks like a zone's name and is not known. */
static GTimeZone *
scan_zone (const char **p, WeftTimeBase base, GError **error)
{
  const char *at = *p + strspn (*p, " (");
  g_autofree char *word = g_strndup (at, strcspn (at, " ),"));
  GTimeZone *zone = NULL;
  int offset = 0;

  if (scan_word (p, "Z") || scan_offset (p, &offset))
    return g_time_zone_new_offset (offset);
  if (scan_word (&at, "UTC") || scan_word (&at, "GMT")
      || (g_str_equal (word, "Z") && scan_word (&at, "Z")))
    {
      scan_offset (&at, &offset);
      *p = at;
      return g_time_zone_new_offset (offset);
    }

  if (g_regex_match_simple ("^[A-Z][a-z]+(/[A-Z][A-Za-z_-]+)+$", word, G_REGEX_RAW, 0))
    zone = g_time_zone_new_identifier (word);
  else if ((zone = find_abbreviation (word, base)) == NULL
           && g_regex_match_simple ("^(?!CRIT|ALERT)[A-Z]{2,4}T$", word, G_REGEX_RAW, 0))
    {
      g_set_error (error, WEFT_ERROR, WEFT_ERROR_USAGE,
                   _ ("The time zone “%s” is unknown or has several meanings; write an offset such "
                      "as +01:00"),
                   word);
      return NULL;
    }
  if (zone == NULL)
    return g_time_zone_new_local ();
  *p = at + strlen (word);
  *p += **p == ')';
  return zone;
}

static Wide
distance_to_trace (Wide time, WeftTimeBase base)
{
  return distance (time, CLAMP (time, base.begin, MAX (base.begin, base.end)));
}

static int
offset_at (GTimeZone *zone, gint64 seconds)
{
  return g_time_zone_get_offset (zone,
                                 g_time_zone_find_interval (zone, G_TIME_TYPE_UNIVERSAL, seconds));
}

/* `wall` is what the zone's clocks show, in nanoseconds as if that were UTC. When they go back,
 * they show an hour twice. */
static gboolean
place_in_zone (Wide wall, GTimeZone *zone, WeftTimeBase base, Wide *time, GError **error)
{
  gint64 seconds = (gint64) (wall / WEFT_NS_PER_SECOND);
  int before = offset_at (zone, seconds - SECONDS_PER_DAY);
  int after = offset_at (zone, seconds + SECONDS_PER_DAY);
  Wide second = wall - (Wide) after * WEFT_NS_PER_SECOND;

  *time = wall - (Wide) before * WEFT_NS_PER_SECOND;
  if (before == after || offset_at (zone, seconds - after) != after)
    return TRUE;

  if (offset_at (zone, seconds - before) != before
      || distance_to_trace (second, base) < distance_to_trace (*time, base))
    *time = second;
  else if (distance_to_trace (second, base) == 0)
    {
      g_set_error (error, WEFT_ERROR, WEFT_ERROR_USAGE,
                   _ ("That time occurs twice in the trace, as the clocks went back; add its "
                      "offset, %+03d:%02d or %+03d:%02d"),
                   before / 3600, ABS (before) / 60 % 60, after / 3600, ABS (after) / 60 % 60);
      return FALSE;
    }
  return TRUE;
}

/* A time of day, with or without a date. The rest of a log line may follow a date. Sets `error`
 * only for text that is a time, but not a clear one. */
static gboolean
read_calendar (const char *p, WeftTimeBase base, Wide *time, GError **error)
{
  g_autoptr (GDateTime) begin_utc = g_date_time_new_from_unix_utc (base.begin / WEFT_NS_PER_SECOND);
  g_autoptr (GDateTime) begin = NULL;
  g_autoptr (GDateTime) moment = NULL;
  g_autoptr (GTimeZone) zone = NULL;
  Date date = { g_date_time_get_year (begin_utc), 0, 0 };
  gboolean is_iso = scan_iso_date (&p, &date);
  gboolean dated = is_iso || scan_syslog_date (&p, &date);
  int clock[3] = { 0 };
  Decimal fraction = { 0, 1 };
  Wide wall, next_day;

  if (((!dated || *p != '\0') && !scan_clock (&p, is_iso, clock, &fraction))
      || !scan_half_of_day (&p, &clock[0]) || (zone = scan_zone (&p, base, error)) == NULL
      || (*p != '\0' && !(dated && *p == ' ')))
    return FALSE;

  begin = g_date_time_to_timezone (begin_utc, zone);
  if (!dated)
    g_date_time_get_ymd (begin, &date.year, &date.month, &date.day);
  else if (!is_iso && g_regex_match_simple ("^ [0-9]{4}$", p, G_REGEX_RAW, 0))
    date.year = (int) g_ascii_strtoll (p, NULL, 10); /* as date(1) puts it */
  moment = g_date_time_new_utc (date.year, date.month, date.day, clock[0], clock[1], clock[2]);
  if (moment == NULL)
    return FALSE;
  wall = (Wide) g_date_time_to_unix (moment) * WEFT_NS_PER_SECOND
         + decimal_times (fraction, WEFT_NS_PER_SECOND);
  if (!place_in_zone (wall, zone, base, time, error))
    return FALSE;
  if (dated || *time >= base.begin)
    return TRUE;

  /* It is after midnight if the trace lasts until then, or begins long after that time of day. */
  if (!place_in_zone (wall + (Wide) 24 * NS_PER_HOUR, zone, base, &next_day, error))
    return FALSE;
  if (next_day <= base.end || clock[0] + 12 < g_date_time_get_hour (begin))
    *time = next_day;
  return TRUE;
}

/* Without the spaces, brackets and quotes around it, nor the colon that perf puts after a time. */
static char *
trim (const char *text, gsize length)
{
  g_autofree char *part = g_strndup (text, MIN (length, MAX_TEXT_BYTES));
  GString *plain = g_string_new (part);

  g_string_replace (plain, "\u00a0", " ", 0);
  g_string_replace (plain, "\u202f", " ", 0);
  g_strdelimit (plain->str, "\t\r\n", ' ');
  g_string_erase (plain, 0, (gssize) strspn (plain->str, " [(<{\"'"));
  while (plain->len > 0 && strchr (" ])>}\"':,;", plain->str[plain->len - 1]) != NULL)
    g_string_truncate (plain, plain->len - 1);
  return g_string_free (plain, FALSE);
}

static gboolean
read_time (const char *text, gsize length, WeftTimeBase base, Wide *time, GError **error)
{
  g_autofree char *plain = trim (text, length);

  return read_number (plain, base, time)
         || (base.has_time && read_calendar (plain, base, time, error));
}

/* The first pair of brackets that holds a time, as in "[INFO] [1798176113.02] [node]: late". */
static gboolean
read_log_line (const char *text, WeftTimeBase base, Wide *time, GError **error)
{
  const char *close;

  skip_spaces (&text);
  for (; *error == NULL && *text == '[' && (close = strchr (text, ']')) != NULL;
       skip_spaces (&text))
    {
      if (read_time (text, close - text, base, time, error))
        return TRUE;
      text = close + 1;
    }
  return FALSE;
}

gboolean
weft_time_parse (const char *text, WeftTimeBase base, WeftTime *time, GError **error)
{
  g_autofree char *shown = weft_text_line (text, (gssize) strnlen (text, MAX_TEXT_BYTES));
  GError *doubt = NULL;
  Wide read;

  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  if (!read_time (text, strlen (text), base, &read, &doubt)
      && !read_log_line (text, base, &read, &doubt))
    {
      if (doubt != NULL)
        g_propagate_error (error, doubt);
      else if (base.has_time)
        g_set_error (error, WEFT_ERROR, WEFT_ERROR_USAGE,
                     _ ("“%s” is not a time; write it like +1.9s, 1798176113.021881082, "
                        "05:21:53.02 or 2026-12-25T05:21:53Z"),
                     shown);
      else
        g_set_error (error, WEFT_ERROR, WEFT_ERROR_USAGE,
                     _ ("“%s” is not a position; this trace has no times, so write it like #12"),
                     shown);
      return FALSE;
    }
  if (read < WEFT_TIME_MIN || read > WEFT_TIME_MAX)
    {
      g_set_error (error, WEFT_ERROR, WEFT_ERROR_USAGE, _ ("The time “%s” is out of range"), shown);
      return FALSE;
    }
  *time = (WeftTime) read;
  return TRUE;
}

static gboolean
parse_length (const char *text, gint64 default_unit, gint64 *ns, GError **error)
{
  g_autofree char *plain = trim (text, strlen (text));
  g_autofree char *shown = weft_text_line (plain, -1);
  gboolean has_unit;
  Wide read;

  if (!read_amount (plain, default_unit, &read, &has_unit) || distance (read, 0) > WEFT_TIME_MAX)
    {
      g_set_error (error, WEFT_ERROR, WEFT_ERROR_USAGE,
                   _ ("“%s” is not a duration; write it like 1.9s, 250ms, 80us or 5ns"), shown);
      return FALSE;
    }
  *ns = (gint64) read;
  return TRUE;
}

gboolean
weft_duration_parse (const char *text, gint64 *ns, GError **error)
{
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  return parse_length (text, WEFT_NS_PER_SECOND, ns, error);
}

static gboolean
parse_ends (const char *text,
            const char *separator,
            WeftTimeBase base,
            WeftRange *range,
            GError **error)
{
  g_auto (GStrv) ends = g_strsplit (text, separator, 2);
  gint64 length;

  if (!weft_time_parse (ends[0], base, &range->begin, error))
    return FALSE;
  if (!g_str_equal (separator, " for "))
    return weft_time_parse (ends[1], base, &range->end, error);
  if (!parse_length (ends[1], base.has_time ? WEFT_NS_PER_SECOND : 1, &length, error))
    return FALSE;
  range->end = weft_time_clamp ((Wide) range->begin + length);
  return TRUE;
}

gboolean
weft_range_parse (const char *text, WeftTimeBase base, WeftRange *range, GError **error)
{
  static const char *const separators[] = { "..", "…", "–", " - ", " to ", " for " };
  g_autoptr (GError) range_error = NULL;
  WeftRange read;

  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  for (guint i = 0; i < G_N_ELEMENTS (separators) && range_error == NULL; i++)
    if (strstr (text, separators[i]) != NULL
        && parse_ends (text, separators[i], base, &read, &range_error))
      {
        *range = (WeftRange){ MIN (read.begin, read.end), MAX (read.begin, read.end) };
        return TRUE;
      }

  /* A log line may well have one of those words in its message. */
  if (!weft_time_parse (text, base, &read.begin, range_error == NULL ? &range_error : NULL))
    {
      g_propagate_error (error, g_steal_pointer (&range_error));
      return FALSE;
    }
  *range = (WeftRange){ read.begin, read.begin };
  return TRUE;
}

gboolean
weft_range_parse_elapsed (const char *text, WeftTimeBase base, WeftRange *range, GError **error)
{
  g_return_val_if_fail (text != NULL, FALSE);
  g_return_val_if_fail (range != NULL, FALSE);

  g_autoptr (GRegex) starts = g_regex_new ("(^|\\.\\.|–| - | to )\\s*(?=\\d)", 0, 0, NULL);
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  g_autofree char *relative = g_regex_replace (starts, valid, -1, 0, "\\1+", 0, NULL);
  gboolean has_unit = g_regex_match_simple ("^[+\\d.,\\s]+([nuµμm]?s|min|h|d)\\b", valid, 0, 0);
  WeftRange whole = { base.begin, base.end }, found;

  if (base.has_time && weft_range_parse (relative, base, &found, NULL)
      && (has_unit
          || (weft_range_overlaps (found, whole)
              && !(weft_range_parse (text, base, range, NULL)
                   && weft_range_overlaps (*range, whole)))))
    {
      *range = found;
      return TRUE;
    }
  return weft_range_parse (text, base, range, error);
}
