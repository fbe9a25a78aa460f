#include "ui/timeline/weft-ruler.h"

#include <glib/gi18n.h>

#include "ui/session/weft-bookmark-model.h"
#include "ui/session/weft-describe.h"
#include "ui/timeline/weft-canvas-private.h"

#define MIN_TICK_SPACING 80
#define MAX_FLAG_WIDTH 180
#define FLAG_PADDING 5
#define N_DECIMALS 9
#define MINUTE (60 * WEFT_NS_PER_SECOND)
#define DAY (1440 * MINUTE)

typedef struct
{
  WeftTime first;
  gint64 step;
  int decimals;
} Ticks;

static char *
format_tick (WeftSession *session, WeftTime time, int decimals)
{
  WeftTimeStyle style = weft_session_get_time_style (session);
  g_autofree char *text = weft_session_format_time (session, time);
  char *point = strrchr (text, '.');
  const char *start = strchr (text, 'T') ? strchr (text, 'T') + 1 : text + (*text == '+');

  if (!point)
    return g_steal_pointer (&text);
  point[decimals > 0 ? decimals + 1 : 0] = '\0';
  return g_strconcat (start, style == WEFT_TIME_ELAPSED ? " s" : NULL, NULL);
}

/* "1 d 6 h", in the units that are not 0. */
static char *
format_elapsed (gint64 ns)
{
  const gint64 parts[] = { ns / DAY, ns % DAY / (60 * MINUTE), ns / MINUTE % 60 };
  static const char *const units[] = { "d", "h", "min" };
  GString *text = g_string_new (ns < MINUTE ? "0" : "");

  for (guint i = 0; i < G_N_ELEMENTS (parts); i++)
    if (parts[i] > 0)
      g_string_append_printf (text, "%s%" G_GINT64_FORMAT " %s", text->len > 0 ? " " : "", parts[i],
                              units[i]);
  return g_string_free (text, FALSE);
}

/* The time on the clock that the ruler shows; NULL if it shows none. */
static GDateTime *
read_clock (WeftSession *session, WeftTime time)
{
  WeftTimeStyle style = weft_session_get_time_style (session);

  if (!weft_session_get_trace (session)->has_time || style == WEFT_TIME_ELAPSED
      || style == WEFT_TIME_RAW)
    return NULL;
  return (style == WEFT_TIME_UTC ? g_date_time_new_from_unix_utc
                                 : g_date_time_new_from_unix_local) (time / WEFT_NS_PER_SECOND);
}

static char *
label_tick (WeftSession *session, WeftTime time, const Ticks *ticks)
{
  const WeftTrace *trace = weft_session_get_trace (session);
  g_autoptr (GDateTime) clock = ticks->step >= MINUTE ? read_clock (session, time) : NULL;

  if (clock)
    return g_date_time_format (
        clock,
        ticks->step >= DAY || g_date_time_get_hour (clock) + g_date_time_get_minute (clock) == 0
            ? "%F"
            : "%R");
  if (ticks->step >= MINUTE && trace->has_time
      && weft_session_get_time_style (session) == WEFT_TIME_ELAPSED)
    return format_elapsed (time - trace->range.begin);
  return format_tick (session, time, ticks->decimals);
}

/* Steps of 1, 2 or 5 times a power of ten; on a clock, of whole minutes, hours and days. */
static gint64
next_step (gint64 step, gboolean is_clock)
{
  static const int seconds[] = { 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 43200, 86400 };
  gint64 power = 1;

  for (guint i = 0; is_clock && step >= 10 * WEFT_NS_PER_SECOND && i < G_N_ELEMENTS (seconds); i++)
    if (seconds[i] * WEFT_NS_PER_SECOND > step)
      return seconds[i] * WEFT_NS_PER_SECOND;
  if (is_clock && step >= DAY)
    power = DAY;
  while (power <= step / 10)
    power *= 10;
  return step == 2 * power ? 5 * power : 2 * step;
}

static Ticks
choose_ticks (WeftCanvas *canvas)
{
  WeftTrace *trace = weft_session_get_trace (canvas->session);
  WeftTimeStyle style =
      trace->has_time ? weft_session_get_time_style (canvas->session) : WEFT_TIME_ELAPSED;
  double pixels_per_ns = canvas->width / (double) (canvas->range.end - canvas->range.begin);
  g_autoptr (GDateTime) clock = read_clock (canvas->session, canvas->range.begin);
  WeftTime origin = style == WEFT_TIME_ELAPSED ? trace->range.begin
                    : clock                    ? -1000 * g_date_time_get_utc_offset (clock)
                                               : 0;
  Ticks ticks = { .step = 1 };

  for (;; ticks.step = next_step (ticks.step, trace->has_time && style != WEFT_TIME_RAW))
    {
      double spacing = (double) ticks.step * pixels_per_ns;
      g_autofree char *sample = NULL;

      if (ticks.step > G_MAXINT64 / 5)
        break;
      if (spacing < MIN_TICK_SPACING)
        continue;
      ticks.decimals = N_DECIMALS;
      for (gint64 rest = ticks.step; rest % 10 == 0 && ticks.decimals > 0; rest /= 10)
        ticks.decimals--;
      /* The trace's end, so that the spacing does not change with the digits in sight. */
      sample = label_tick (canvas->session, trace->range.end, &ticks);
      if (weft_canvas_measure (canvas, sample, FALSE) + 24 <= spacing)
        break;
    }
  ticks.first =
      canvas->range.begin - ((canvas->range.begin - origin) % ticks.step + ticks.step) % ticks.step;
  return ticks;
}

void
weft_ruler_draw_grid (WeftCanvas *canvas, double bottom)
{
  Ticks ticks = choose_ticks (canvas);

  for (__int128 time = ticks.first; time <= canvas->range.end; time += ticks.step)
    {
      double x = weft_canvas_time_to_x (canvas, (WeftTime) time);

      weft_canvas_fill (canvas, x, x + 1, WEFT_RULER_HEIGHT, bottom, canvas->palette->shade);
    }
}

/* Leaves out the labels that would run into what is between `taken0` and `taken1`. */
static void
draw_ticks (WeftCanvas *canvas, double taken0, double taken1)
{
  Ticks ticks = choose_ticks (canvas);
  double middle = (WEFT_RULER_FLAG_HEIGHT + WEFT_RULER_HEIGHT) / 2.0;

  for (__int128 time = ticks.first; time <= canvas->range.end; time += ticks.step)
    {
      g_autofree char *text = label_tick (canvas->session, (WeftTime) time, &ticks);
      double x = weft_canvas_time_to_x (canvas, (WeftTime) time);
      double end = x + 5 + weft_canvas_measure (canvas, text, FALSE);

      if (x >= taken0 && x <= taken1)
        continue;
      weft_canvas_fill (canvas, x, x + 1, middle - 6, WEFT_RULER_HEIGHT,
                        weft_color_fade (canvas->palette->dim_text, 0.5));
      if (x + 3 >= canvas->x && end <= canvas->x + canvas->width && (end < taken0 || x > taken1))
        weft_canvas_text (canvas, x + 5, middle, canvas->width, text, FALSE,
                          canvas->palette->dim_text);
    }
}

typedef struct
{
  const WeftBookmarkList *list;
  guint next;
  const WeftBookmark *bookmark;
  double x0, x1;      /* of its range */
  double left, right; /* of its flag */
} Flags;

/* Steps through the flags in sight, each of which ends before the next begins. */
static gboolean
next_flag (WeftCanvas *canvas, Flags *flags)
{
  while (flags->list && flags->next < flags->list->length)
    {
      const WeftBookmark *bookmark = &flags->list->items[flags->next++];
      double limit = canvas->x + canvas->width;

      if (!weft_range_overlaps (bookmark->range, canvas->range))
        continue;
      flags->x0 = weft_canvas_time_to_x (canvas, bookmark->range.begin);
      flags->x1 = weft_canvas_time_to_x (canvas, bookmark->range.end);
      if (flags->x1 < flags->right)
        continue;
      flags->bookmark = bookmark;
      flags->left = MAX (flags->x0, MAX (flags->right + 1, canvas->x));
      if (flags->next < flags->list->length && bookmark[1].range.begin > canvas->range.begin)
        limit = MIN (limit, weft_canvas_time_to_x (canvas, bookmark[1].range.begin) - 1);
      flags->right = flags->left + 4;
      if (limit > flags->right)
        flags->right = MIN (
            limit,
            flags->left + 2 * FLAG_PADDING
                + MIN (MAX_FLAG_WIDTH,
                       weft_canvas_measure (canvas, weft_describe_bookmark (bookmark), FALSE)));
      return TRUE;
    }
  return FALSE;
}

static Flags
first_flags (WeftCanvas *canvas)
{
  return (Flags){ weft_bookmark_model_get_list (weft_session_get_bookmarks (canvas->session)) };
}

static void
draw_bookmarks (WeftCanvas *canvas, double bottom)
{
  const double top = 2, base = WEFT_RULER_FLAG_HEIGHT;

  for (Flags flags = first_flags (canvas); next_flag (canvas, &flags);)
    {
      GdkRGBA color = weft_palette_bookmark (canvas->palette, flags.bookmark->color);

      weft_canvas_fill (canvas, flags.x0, flags.x1, top, base, weft_color_fade (color, 0.25));
      weft_canvas_fill (canvas, flags.x0, flags.x0 + 1, top, bottom, weft_color_fade (color, 0.7));
      if (flags.x1 > flags.x0 + 2)
        weft_canvas_fill (canvas, flags.x1, flags.x1 + 1, top, bottom,
                          weft_color_fade (color, 0.7));
      weft_canvas_fill (canvas, flags.left, flags.right, top, base, color);
      weft_canvas_text (canvas, flags.left + FLAG_PADDING, (top + base) / 2,
                        flags.right - flags.left - 2 * FLAG_PADDING + 1,
                        weft_describe_bookmark (flags.bookmark), FALSE,
                        weft_palette_text_on (color));
    }
}

const WeftBookmark *
weft_ruler_find_bookmark (WeftCanvas *canvas, double x)
{
  const WeftBookmark *found = NULL;

  for (Flags flags = first_flags (canvas); next_flag (canvas, &flags);)
    if (x >= flags.left - 2 && x <= MAX (flags.right, flags.x1))
      found = flags.bookmark;
  return found;
}

static void
draw_selection (WeftCanvas *canvas, double *taken0, double *taken1)
{
  GdkRGBA color = canvas->palette->accent;
  const double top = WEFT_RULER_FLAG_HEIGHT + 1, bottom = WEFT_RULER_HEIGHT - 2;
  double x0, x1, width, left, right = canvas->x + canvas->width;
  g_autofree char *text = NULL;
  WeftRange range;

  if (!weft_selection_get_range (weft_session_get_selection (canvas->session), &range)
      || !weft_range_overlaps (range, canvas->range))
    return;
  x0 = MAX (weft_canvas_time_to_x (canvas, range.begin), canvas->x);
  x1 = MIN (weft_canvas_time_to_x (canvas, range.end), right);
  text = range.begin == range.end
             ? format_tick (canvas->session, range.begin, N_DECIMALS)
             : weft_session_format_duration (canvas->session, range.end - range.begin);
  width = weft_canvas_measure (canvas, text, TRUE) + 12;
  left = CLAMP ((x0 + x1 - width) / 2, canvas->x, MAX (right - width, canvas->x));

  *taken0 = left - 4;
  *taken1 = left + width + 4;
  weft_canvas_fill (canvas, x0, x1, top, WEFT_RULER_HEIGHT, weft_color_fade (color, 0.15));
  weft_canvas_fill (canvas, x0, x1 + 1, bottom, WEFT_RULER_HEIGHT, color);
  weft_canvas_fill_rounded (canvas, left, left + width, top, bottom, color);
  weft_canvas_text (canvas, left + 6, (top + bottom) / 2, width, text, TRUE,
                    weft_palette_text_on (color));
}

static void
draw_corner (WeftCanvas *canvas)
{
  g_autofree char *length =
      weft_session_format_duration (canvas->session, canvas->range.end - canvas->range.begin);
  /* Translators: the length of the visible range, such as "20 ms in view". */
  g_autofree char *text = g_strdup_printf (_ ("%s in view"), length);
  double room = canvas->x - 16;

  if (!weft_session_get_trace (canvas->session)->has_time)
    weft_canvas_text (canvas, 10, WEFT_RULER_FLAG_HEIGHT / 2.0 + 2, room,
                      _ ("No timestamps: events in order"), TRUE, canvas->palette->text);
  weft_canvas_text (canvas, 10, (WEFT_RULER_FLAG_HEIGHT + WEFT_RULER_HEIGHT) / 2.0, room, text,
                    FALSE, canvas->palette->dim_text);
}

void
weft_ruler_draw (WeftCanvas *canvas, double bottom)
{
  double right = canvas->x + canvas->width, taken0 = 0, taken1 = 0;

  weft_canvas_set_clip (canvas, 0, right, 0, WEFT_RULER_HEIGHT);
  weft_canvas_fill (canvas, 0, right, WEFT_RULER_HEIGHT - 1, WEFT_RULER_HEIGHT,
                    canvas->palette->line);
  draw_corner (canvas);
  weft_canvas_set_clip (canvas, canvas->x, right, 0, bottom);
  draw_bookmarks (canvas, bottom);
  draw_selection (canvas, &taken0, &taken1);
  draw_ticks (canvas, taken0, taken1);
}
