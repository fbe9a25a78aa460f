#include <math.h>

#include "core/base/weft-text.h"
#include "core/base/weft-time-text.h"

#define BEGIN G_GINT64_CONSTANT (1798176111120143404)
#define MOMENT G_GINT64_CONSTANT (1798176113021881082)
#define SECOND (MOMENT - 21881082)
#define HOUR (3600 * WEFT_NS_PER_SECOND)

static const WeftTimeBase base = { BEGIN, TRUE };

/* Takes `text`. */
static void
assert_text (char *text, const char *expected)
{
  g_assert_cmpstr (text, ==, expected);
  g_free (text);
}

static void
test_escapes (void)
{
  assert_text (weft_text_valid ("a\xff\xc3z\n\x1b", -1), "a\ufffd\ufffdz\n\x1b");
  assert_text (weft_text_valid ("a\0b\xed\xa0\x80", 6), "a\ufffdb\ufffd\ufffd\ufffd");
  assert_text (weft_text_valid ("é", 1), "\ufffd");
  assert_text (weft_text_line ("a\n\t\x1b[1m\xc2\x9b\xe2\x80\xae\xe2\x80\xac\"é", -1),
               "a\\n\\t\\x1b[1m\\u009b\\u202e\\u202c\"é");
  assert_text (weft_text_safe ("a\n\t\r\x7f", -1), "a\n\t\\r\\x7f");
  g_assert_cmpuint (weft_text_width ("aé日e\u0301"), ==, 5);
}

/* The quick way looks at several bytes at once, so try every byte at every place. */
static void
test_each_byte (void)
{
  for (guint length = 1; length < 20; length++)
    for (guint place = 0; place < length; place++)
      for (guint byte = 0; byte < 256; byte++)
        {
          g_autofree char *text = g_strnfill (length, 'a');
          g_autoptr (GString) out = g_string_new (NULL);
          gboolean plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';

          text[place] = (char) byte;
          weft_text_append (out, text, length, WEFT_ESCAPE_JSON);
          g_assert_true (g_utf8_validate (out->str, (gssize) out->len, NULL));
          g_assert_cmpint (out->len == length + 2, ==, plain);
          g_assert_cmpuint (strspn (out->str + 1, "a"), ==, byte == 'a' ? length : place);
        }
}

static void
check_number (guint64 value)
{
  g_autoptr (GString) out = g_string_new (NULL);

  weft_text_append_unsigned (out, value);
  weft_text_append_signed (g_string_append_c (out, ' '), (gint64) value);
  weft_text_append_in_base (g_string_append_c (out, ' '), value, 16);
  weft_text_append_seconds (g_string_append_c (out, ' '), (gint64) (value / 2));
  assert_text (g_strdup_printf ("%" G_GUINT64_FORMAT " %" G_GINT64_FORMAT " 0x%" G_GINT64_MODIFIER
                                "x %" G_GUINT64_FORMAT ".%09u",
                                value, (gint64) value, value, value / 2 / 1000000000,
                                (guint) (value / 2 % 1000000000)),
               out->str);
}

static void
test_numbers (void)
{
  g_autoptr (GRand) chance = g_rand_new_with_seed (1);

  for (guint64 power = 1, i = 0; i < 20; i++, power *= 10)
    for (int step = -1; step <= 1; step++)
      check_number (power + step);
  check_number (G_MAXUINT64);
  check_number ((guint64) G_MININT64);
  for (guint i = 0; i < 100000; i++)
    {
      union
      {
        guint64 bits;
        double real;
      } value = { (guint64) g_rand_int (chance) << 32 | g_rand_int (chance) };
      g_autoptr (GString) out = g_string_new (NULL);

      check_number (value.bits >> i % 64);
      weft_text_append_real (out, value.real);
      g_assert_true (isnan (value.real) || g_ascii_strtod (out->str, NULL) == value.real);
    }
}

static void
test_times (void)
{
  static const struct
  {
    const char *text;
    WeftTime time;
  } cases[] = {
    { "1798176113.021881082", MOMENT },
    { " [ 1798176113,021881082 ] ", MOMENT },
    { "1798176113.021881082:", MOMENT },
    { "1798176113021881082", MOMENT },
    { "1798176113021881", MOMENT - 82 },
    { "1798176113021", MOMENT - 881082 },
    { "1798176113", SECOND },
    { "-1.5", -1500000000 },
    { "+1.9s", BEGIN + 1900000000 },
    { "+250ms", BEGIN + 250000000 },
    { "+80us", BEGIN + 80000 },
    { "+ 80 µs", BEGIN + 80000 },
    { "+5ns", BEGIN + 5 },
    { "+1min30s", BEGIN + 90000000000 },
    { "-2ms", BEGIN - 2000000 },
    { "07:21:53.021881082", MOMENT },
    { "07:21:53.021 881 082", MOMENT },
    { "05:21:53Z", SECOND },
    { "2026-12-25T05:21:53.021881082Z", MOMENT },
    { "2026-12-25T00:21:53-05:00", SECOND },
    { "20261225T052153Z", SECOND },
    { "2026-12-25 06:21:53 CET", SECOND },
    { "2026-12-25 07:21:53 EET robot: late", SECOND },
    { "2026-12-25 06:21:53 UTC+1", SECOND },
    { "2026-12-25 10:51:53 GMT +05:30", SECOND },
    { "2026-12-25 14:21:53 Asia/Tokyo", SECOND },
    { "2026-12-24 9:21:53 PM PST", SECOND },
    { "2026-12-25 12:21:53 am EST", SECOND },
    { "7:21:53 AM", SECOND },
    { "7:21:53\u202fp.m.", SECOND + 12 * HOUR },
    { "Dec 25 06:21:53 CET 2025", SECOND - 365 * 24 * HOUR },
    { "Dec 25 07:21:53 amd64 CRIT late", SECOND },
    { "2026-12-25 07:21:53,021 WARNING late", SECOND + 21000000 },
    { "Dec 25 07:21:53 robot kernel: late", SECOND },
    { "[07:21:53.021881082] (+0.000001) demo sched_switch: { cpu_id = 1 }", MOMENT },
    { "[INFO] [1798176113.021881082] [node]: late", MOMENT },
  };
  static const char *const wrong[] = { "",
                                       "soon",
                                       "+",
                                       "1.2.3",
                                       "+5 parsecs",
                                       "25:00:00",
                                       "17:00:00 PM",
                                       "2026-12-25 06:21:53 IST",
                                       "[06:21:53 CST] late",
                                       "Dec 25 2025 07:21:53",
                                       "2026-02-30T00:00",
                                       "9999-01-01",
                                       "+999999999999h",
                                       "1 2",
                                       "99999999999999999999999",
                                       "\xff" };
  WeftTime time;

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_test_message ("%s", cases[i].text);
      g_assert_true (weft_time_parse (cases[i].text, base, &time, NULL));
      g_assert_cmpint (time, ==, cases[i].time);
    }
  for (guint i = 0; i < G_N_ELEMENTS (wrong); i++)
    g_assert_false (weft_time_parse (wrong[i], base, &time, NULL));

  /* A trace that begins at 23:21 local time goes on into the next day. */
  g_assert_true (weft_time_parse (
      "00:21:53", (WeftTimeBase){ BEGIN - 8 * 3600 * WEFT_NS_PER_SECOND, TRUE }, &time, NULL));
  g_assert_cmpint (time, ==, SECOND - 7 * 3600 * WEFT_NS_PER_SECOND);
}

/* At 01:00 UTC on 25 October 2026, Berlin's clocks go from 03:00 back to 02:00. */
static void
test_repeated_hour (void)
{
  const WeftTime change = 1792890000 * WEFT_NS_PER_SECOND;
  const struct
  {
    const char *text;
    int begin, end, time; /* minutes after the change */
  } cases[] = {
    { "02:30:00 Europe/Berlin", -40, -20, -30 },
    { "02:30:00 Europe/Berlin", 20, 40, 30 },
    { "02:30:00 Europe/Berlin", -10, 25, 30 },
    { "2026-10-25 02:30 Europe/Berlin", -40, 10, -30 },
    { "02:30:00 CET", -40, 40, 30 },
    { "01:30:00 Europe/Berlin", 20, 40, -90 },
    { "03:30:00 Europe/Berlin", -40, -20, 90 },
    { "04:00:00 Europe/Berlin", -1000, 200, 120 },
  };
  g_autoptr (GError) error = NULL;
  WeftTime time;

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      WeftTimeBase night = { change + cases[i].begin * HOUR / 60, TRUE,
                             change + cases[i].end * HOUR / 60 };

      g_assert_true (weft_time_parse (cases[i].text, night, &time, NULL));
      g_assert_cmpint (time, ==, change + cases[i].time * HOUR / 60);
    }
  g_assert_false (weft_time_parse (
      cases[0].text, (WeftTimeBase){ change - HOUR, TRUE, change + HOUR }, &time, &error));
  g_assert_nonnull (strstr (error->message, "+02:00 or +01:00"));
}

static void
test_times_read_back (void)
{
  const WeftTimeBase bases[] = { base, { 0, FALSE } };

  assert_text (weft_time_format (MOMENT, base, WEFT_TIME_ELAPSED), "+1.901737678");
  assert_text (weft_time_format (MOMENT, base, WEFT_TIME_LOCAL), "07:21:53.021881082");
  assert_text (weft_time_format (-1, base, WEFT_TIME_UTC), "1969-12-31T23:59:59.999999999Z");
  for (guint i = 0; i < G_N_ELEMENTS (bases); i++)
    for (WeftTimeStyle style = WEFT_TIME_ELAPSED; style <= WEFT_TIME_RAW; style++)
      for (WeftTime time = bases[i].begin - 1; time <= bases[i].begin + 1; time++)
        {
          g_autofree char *text = weft_time_format (time, bases[i], style);
          WeftTime read;

          g_assert_true (weft_time_parse (text, bases[i], &read, NULL));
          g_assert_cmpint (read, ==, time);
        }
}

static void
test_ranges (void)
{
  static const char *const texts[] = { "+1s..+3s", "+3s - +1s", "[+1s] to [+3s]", "+1s for 2s" };
  WeftRange range;

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    {
      g_assert_true (weft_range_parse (texts[i], base, &range, NULL));
      g_assert_cmpint (range.begin, ==, BEGIN + WEFT_NS_PER_SECOND);
      g_assert_cmpint (range.end, ==, BEGIN + 3 * WEFT_NS_PER_SECOND);
    }
  g_assert_true (weft_range_parse ("[07:21:53] failed to wake", base, &range, NULL));
  g_assert_true (range.begin == SECOND && range.end == SECOND);
  g_assert_false (weft_range_parse ("+1s..later", base, &range, NULL));
}

static void
test_ruler_ranges (void)
{
  static const char *const texts[] = { "1s..3s", "1 s to 3 s", "1..3", "+1s..3000 ms",
                                       "1s for 2s" };
  WeftTimeBase uptime = { 2 * WEFT_NS_PER_SECOND, TRUE, 9 * WEFT_NS_PER_SECOND };
  WeftRange range;

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    {
      g_assert_true (weft_range_parse_elapsed (
          texts[i], (WeftTimeBase){ BEGIN, TRUE, BEGIN + 5 * WEFT_NS_PER_SECOND }, &range, NULL));
      g_assert_cmpint (range.begin, ==, BEGIN + WEFT_NS_PER_SECOND);
      g_assert_cmpint (range.end, ==, BEGIN + 3 * WEFT_NS_PER_SECOND);
    }
  g_assert_true (weft_range_parse_elapsed ("3.5", uptime, &range, NULL));
  g_assert_cmpint (range.begin, ==, 3500000000);
  g_assert_true (weft_range_parse_elapsed ("3.5 s", uptime, &range, NULL));
  g_assert_cmpint (range.begin, ==, 5500000000);
  g_assert_true (weft_range_parse_elapsed ("1 d 6 h", uptime, &range, NULL));
  g_assert_cmpint (range.begin, ==, (2 + 30 * 3600) * WEFT_NS_PER_SECOND);
}

static void
test_durations (void)
{
  gint64 ns;

  assert_text (weft_duration_format (19634068), "19.63 ms");
  assert_text (weft_duration_format (999999), "1 ms");
  assert_text (weft_duration_format (-80), "-80 ns");
  assert_text (weft_duration_format (125 * WEFT_NS_PER_SECOND), "2 min 5 s");
  assert_text (weft_duration_format (G_MININT64), "-106752 d 0 h");
  assert_text (weft_duration_format_exact (19034060), "19.03406 ms");
  assert_text (weft_span_format (3, (WeftTimeBase){ 0, FALSE }), "3 events");
  g_assert_true (weft_duration_parse ("-1,5 ms", &ns, NULL));
  g_assert_cmpint (ns, ==, -1500000);
  g_assert_false (weft_duration_parse ("1s 5", &ns, NULL));
}

int
main (int argc, char **argv)
{
  g_setenv ("TZ", "EET-2", TRUE);
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/text/ruler-ranges", test_ruler_ranges);
  g_test_add_func ("/text/escapes", test_escapes);
  g_test_add_func ("/text/each-byte", test_each_byte);
  g_test_add_func ("/text/numbers", test_numbers);
  g_test_add_func ("/time/parse", test_times);
  g_test_add_func ("/time/repeated-hour", test_repeated_hour);
  g_test_add_func ("/time/read-back", test_times_read_back);
  g_test_add_func ("/time/ranges", test_ranges);
  g_test_add_func ("/time/durations", test_durations);
  return g_test_run ();
}
