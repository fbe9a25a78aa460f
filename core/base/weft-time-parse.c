/* The reading half of weft-time-text.h. Each scan_*() moves `*p` only past what it accepts. */
#include "core/base/weft-time-text.h"

#include <glib/gi18n-lib.h>

#include "core/base/weft-error.h"
#include "core/base/weft-text.h"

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

/* ISO 8601 may leave out the colons, but only after a date. */
static gboolean
scan_clock (const char **p, gboolean dated, int clock[3], Decimal *fraction)
{
  gboolean colons;

  skip_spaces (p);
  if (!scan_digits (p, 1, 2, &clock[0]))
    return FALSE;
  colons = scan_word (p, ":");
  if ((!colons && !dated) || !scan_digits (p, 2, 2, &clock[1]))
    return FALSE;
  if (colons ? scan_word (p, ":") : g_ascii_isdigit (**p))
    {
      if (!scan_digits (p, 2, 2, &clock[2]))
        return FALSE;
      scan_fraction (p, fraction);
    }
  return TRUE;
}

static GTimeZone *
scan_zone (const char **p)
{
  const char *at = *p;
  int sign, hours, minutes;

  if (scan_word (p, "Z") || scan_word (p, " UTC") || scan_word (p, " GMT"))
    return g_time_zone_new_utc ();

  skip_spaces (&at);
  sign = scan_word (&at, "+") ? 1 : scan_word (&at, "-") ? -1 : 0;
  if (sign == 0 || !scan_digits (&at, 2, 2, &hours) || hours > 23)
    return g_time_zone_new_local ();
  scan_word (&at, ":");
  if (!scan_digits (&at, 2, 2, &minutes) || minutes > 59)
    minutes = 0;
  *p = at;
  return g_time_zone_new_offset (sign * (hours * 3600 + minutes * 60));
}

/* A time of day, with or without a date. The rest of a log line may follow a date. */
static gboolean
read_calendar (const char *p, WeftTimeBase base, Wide *time)
{
  g_autoptr (GDateTime) begin_utc = g_date_time_new_from_unix_utc (base.begin / WEFT_NS_PER_SECOND);
  g_autoptr (GDateTime) moment = NULL;
  g_autoptr (GTimeZone) zone = NULL;
  Date date = { g_date_time_get_year (begin_utc), 0, 0 };
  gboolean dated = scan_iso_date (&p, &date) || scan_syslog_date (&p, &date);
  int clock[3] = { 0 };
  Decimal fraction = { 0, 1 };

  if ((!dated || *p != '\0') && !scan_clock (&p, dated, clock, &fraction))
    return FALSE;
  zone = scan_zone (&p);
  if (*p != '\0' && !(dated && *p == ' '))
    return FALSE;

  if (!dated)
    {
      g_autoptr (GDateTime) begin = g_date_time_to_timezone (begin_utc, zone);
      /* A time of day long before the trace's start is after its midnight. */
      g_autoptr (GDateTime) day =
          g_date_time_add_days (begin, clock[0] + 12 < g_date_time_get_hour (begin));

      g_date_time_get_ymd (day, &date.year, &date.month, &date.day);
    }
  moment = g_date_time_new (zone, date.year, date.month, date.day, clock[0], clock[1], clock[2]);
  if (moment == NULL)
    return FALSE;
  *time = (Wide) g_date_time_to_unix (moment) * WEFT_NS_PER_SECOND
          + decimal_times (fraction, WEFT_NS_PER_SECOND);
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
read_time (const char *text, gsize length, WeftTimeBase base, Wide *time)
{
  g_autofree char *plain = trim (text, length);

  return read_number (plain, base, time) || (base.has_time && read_calendar (plain, base, time));
}

/* The first pair of brackets that holds a time, as in "[INFO] [1798176113.02] [node]: late". */
static gboolean
read_log_line (const char *text, WeftTimeBase base, Wide *time)
{
  const char *close;

  skip_spaces (&text);
  for (; *text == '[' && (close = strchr (text, ']')) != NULL; skip_spaces (&text))
    {
      if (read_time (text, close - text, base, time))
        return TRUE;
      text = close + 1;
    }
  return FALSE;
}

gboolean
weft_time_parse (const char *text, WeftTimeBase base, WeftTime *time, GError **error)
{
  g_autofree char *shown = weft_text_line (text, (gssize) strnlen (text, MAX_TEXT_BYTES));
  Wide read;

  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  if (!read_time (text, strlen (text), base, &read) && !read_log_line (text, base, &read))
    {
      if (base.has_time)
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
