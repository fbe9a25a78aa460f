#include "core/bookmarks/weft-location.h"

#include "core/base/weft-limits.h"
#include "core/base/weft-text.h"

typedef enum
{
  INSTANT,
  START,
  END,
  N_ENDS
} End;

static const char *const time_attributes[N_ENDS] = { "time", "start_time", "end_time" };
static const char *const cycle_attributes[N_ENDS] = { "cycle", "start_cycle", "end_cycle" };

/* How the numbers of one location become times. */
typedef struct
{
  WeftClockMap map;
  gboolean in_cycles;
  const WeftStream *counter; /* NULL unless in cycles */
} Scale;

/* The stream of `cpu`, or else of the lowest-numbered CPU. */
static const WeftStream *
find_counter (const WeftTrace *trace, const WeftSource *source, int cpu)
{
  const WeftStream *best = NULL;

  for (guint i = 0; i < trace->streams->len; i++)
    {
      const WeftStream *stream = weft_trace_stream (trace, i);

      if (stream->source != source || stream->class->clock == NULL || stream->packets->len == 0)
        continue;
      if (cpu >= 0 && stream->cpu == cpu)
        return stream;
      if (best == NULL || (guint) stream->cpu < (guint) best->cpu)
        best = stream;
    }
  return best;
}

static Scale
make_scale (const WeftTrace *trace, const WeftSource *source, int cpu, gboolean in_cycles)
{
  return (Scale){ source != NULL ? source->map : (WeftClockMap){ 0 }, in_cycles,
                  in_cycles ? find_counter (trace, source, cpu) : NULL };
}

static WeftTime
cycles_to_time (const Scale *scale, guint64 cycles)
{
  const WeftStreamClass *class = scale->counter->class;
  WeftTime time = class->convert_cycles != NULL ? class->convert_cycles (scale->counter, cycles)
                                                : weft_clock_to_time (class->clock, cycles);

  return weft_clock_map_to_axis (&scale->map, time);
}

/* The first cycle that is not before `time`. */
static guint64
time_to_cycles (const Scale *scale, WeftTime time)
{
  guint64 low = 0, high = G_MAXUINT64;

  while (low < high)
    {
      guint64 middle = low + (high - low) / 2;

      if (cycles_to_time (scale, middle) < time)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

static gboolean
parse_unsigned (const char *text, guint64 max, guint64 *value)
{
  g_autofree char *copy = g_strdup (text);

  return text != NULL && g_ascii_string_to_unsigned (g_strstrip (copy), 10, 0, max, value, NULL);
}

static WeftTime
parse_seconds (const Scale *scale, const char *text)
{
  gboolean is_negative;
  __int128 ns = 0;
  guint n_digits = 0;

  text += strspn (text, " \t\n");
  is_negative = *text == '-';
  for (text += is_negative; g_ascii_isdigit (*text) && ns <= WEFT_TIME_MAX; n_digits++)
    ns = ns * 10 + (__int128) (*text++ - '0') * WEFT_NS_PER_SECOND;
  if (*text == '.' || *text == ',')
    for (gint64 unit = WEFT_NS_PER_SECOND / 10; g_ascii_isdigit (*++text); unit /= 10, n_digits++)
      ns += (*text - '0') * unit;

  ns = is_negative ? -ns : ns;
  return n_digits > 0 && text[strspn (text, " \t\n")] == '\0' && ns == weft_time_clamp (ns)
             ? weft_clock_map_to_axis (&scale->map, ns)
             : WEFT_TIME_NONE;
}

static WeftTime
read_end (const WeftXml *location, const Scale *scale, End end)
{
  const char *text =
      weft_xml_get (location, (scale->in_cycles ? cycle_attributes : time_attributes)[end]);
  guint64 cycles;

  if (text == NULL)
    return WEFT_TIME_NONE;
  if (!scale->in_cycles)
    return parse_seconds (scale, text);
  return scale->counter != NULL && parse_unsigned (text, G_MAXUINT64, &cycles)
             ? cycles_to_time (scale, cycles)
             : WEFT_TIME_NONE;
}

static WeftRange
read_range (const WeftXml *location, Scale scale)
{
  WeftTime start = read_end (location, &scale, INSTANT), end = start;

  if (start == WEFT_TIME_NONE)
    {
      start = read_end (location, &scale, START);
      end = read_end (location, &scale, END);
    }
  if (start == WEFT_TIME_NONE || end == WEFT_TIME_NONE)
    start = end = MAX (start, end);
  return (WeftRange){ MIN (start, end), MAX (start, end) };
}

static gint64
read_number (const WeftXml *location, const char *attribute, guint64 max)
{
  guint64 value;

  return parse_unsigned (weft_xml_get (location, attribute), max, &value) ? (gint64) value : -1;
}

gboolean
weft_location_read (const WeftXml *location,
                    const WeftTrace *trace,
                    const WeftSource *source,
                    WeftBookmark *bookmark)
{
  const char *name = weft_xml_get (location, "name");
  const char *identity = weft_xml_get (location, "weft_trace");

  bookmark->source = identity != NULL ? g_ascii_strtoull (identity, NULL, 16) : 0;
  source = weft_trace_find_source (trace, bookmark->source) ?: source;
  bookmark->event = weft_xml_get (location, "weft_event");
  bookmark->view = weft_xml_get (location, "weft_view");
  bookmark->name = name != NULL ? name : "";
  bookmark->color = weft_xml_get (location, "color");
  bookmark->cpu = (int) read_number (location, "cpu", WEFT_MAX_CPUS);
  bookmark->tid = read_number (location, "tid", G_MAXINT64);
  bookmark->range = read_range (location, make_scale (trace, source, bookmark->cpu, FALSE));
  if (bookmark->range.begin == WEFT_TIME_NONE)
    bookmark->range = read_range (location, make_scale (trace, source, bookmark->cpu, TRUE));
  return bookmark->range.begin != WEFT_TIME_NONE;
}

static void
write_end (WeftXml *location, const Scale *scale, End end, WeftTime time)
{
  g_autoptr (GString) text = g_string_new (NULL);

  if (scale->in_cycles)
    weft_text_append_unsigned (text, time_to_cycles (scale, time));
  else
    weft_text_append_seconds (text, weft_clock_map_from_axis (&scale->map, time));
  weft_xml_set (location, (scale->in_cycles ? cycle_attributes : time_attributes)[end], text->str);
}

static void
write_range (WeftXml *location,
             const WeftTrace *trace,
             const WeftSource *source,
             const WeftBookmark *bookmark)
{
  Scale seconds = make_scale (trace, source, bookmark->cpu, FALSE);
  Scale cycles = make_scale (trace, source, bookmark->cpu, TRUE);
  gboolean in_cycles = read_range (location, seconds).begin == WEFT_TIME_NONE
                       && read_range (location, cycles).begin != WEFT_TIME_NONE;
  const Scale *scale = in_cycles ? &cycles : &seconds;
  WeftRange range = bookmark->range;

  for (End end = 0; end < N_ENDS; end++)
    {
      weft_xml_set (location, time_attributes[end], NULL);
      weft_xml_set (location, cycle_attributes[end], NULL);
    }
  if (range.begin == range.end)
    write_end (location, scale, INSTANT, range.begin);
  else
    {
      write_end (location, scale, START, MIN (range.begin, range.end));
      write_end (location, scale, END, MAX (range.begin, range.end));
    }
}

static void
write_number (WeftXml *location, const char *attribute, gint64 value)
{
  g_autofree char *text = value >= 0 ? g_strdup_printf ("%" G_GINT64_FORMAT, value) : NULL;

  weft_xml_set (location, attribute, text);
}

static void
write_string (WeftXml *location, const char *attribute, const char *value)
{
  g_autofree char *valid = value != NULL ? weft_text_valid (value, -1) : NULL;

  weft_xml_set (location, attribute, valid);
}

void
weft_location_write (WeftXml *location,
                     const WeftTrace *trace,
                     const WeftSource *source,
                     const WeftBookmark *before,
                     const WeftBookmark *bookmark)
{
  gboolean changes_clock = before == NULL || before->source != bookmark->source;
  g_autofree char *identity = g_strdup_printf ("%016" G_GINT64_MODIFIER "x", bookmark->source);

  source = weft_trace_find_source (trace, bookmark->source) ?: source;
  if (before == NULL || g_strcmp0 (before->name, bookmark->name) != 0)
    write_string (location, "name", bookmark->name);
  if (before == NULL || before->cpu != bookmark->cpu)
    write_number (location, "cpu", bookmark->cpu);
  if (changes_clock || before->range.begin != bookmark->range.begin
      || before->range.end != bookmark->range.end)
    write_range (location, trace, source, bookmark);
  if (before == NULL || before->tid != bookmark->tid)
    write_number (location, "tid", bookmark->tid);
  if (before == NULL || g_strcmp0 (before->color, bookmark->color) != 0)
    write_string (location, "color", bookmark->color);
  if (before == NULL || g_strcmp0 (before->event, bookmark->event) != 0)
    write_string (location, "weft_event", bookmark->event);
  if (before == NULL || g_strcmp0 (before->view, bookmark->view) != 0)
    write_string (location, "weft_view", bookmark->view);
  if (changes_clock)
    write_string (location, "weft_trace", bookmark->source != 0 ? identity : NULL);
  if (before == NULL || g_strcmp0 (before->note, bookmark->note) != 0)
    {
      g_autofree char *note = weft_text_valid (bookmark->note != NULL ? bookmark->note : "", -1);

      weft_xml_set_text (location, g_strstrip (note));
    }
}
