#include "core/share/weft-picture.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "core/analysis/tracks/weft-counter.h"
#include "core/base/weft-text.h"
#include "core/base/weft-time-text.h"
#include "core/bookmarks/weft-view.h"
#include "core/query/weft-activity.h"

/* In pixels. */
#define TITLE_WIDTH 200
#define PLOT_WIDTH 800
#define ROW_HEIGHT 22
#define MAX_CURVES 8 /* of one counter */
#define CURVE_HEIGHT 44
#define CHARACTER_WIDTH 7

#define MAX_LANES 24
#define MAX_UNCHOSEN_LANES 6 /* threads, and as many CPUs */
#define INSTANT_SPAN_NS 20000000

static const struct
{
  const char *color;
  const char *title;
} looks[WEFT_N_STATES] = {
  [WEFT_STATE_UNKNOWN] = { "#f3e3ea", N_ ("Unknown") },
  [WEFT_STATE_RUNNING] = { "#12a37f", N_ ("Running") },
  [WEFT_STATE_SYSCALL] = { "#5b9bd5", N_ ("System call") },
  [WEFT_STATE_PREEMPTED] = { "#ee9b12", N_ ("Preempted") },
  [WEFT_STATE_WOKEN] = { "#e9cf3a", N_ ("Woken") },
  [WEFT_STATE_BLOCKED] = { "#d9dbe0", N_ ("Blocked") },
  [WEFT_STATE_UNINTERRUPTIBLE] = { "#d55e00", N_ ("Uninterruptible") },
  [WEFT_STATE_OFF_CPU] = { "#b4b8c0", N_ ("Off CPU") },
};

typedef struct
{
  GString *out;
  WeftIndex *index;
  const WeftTrace *trace;
  const WeftCatalog *catalog;
  WeftProgress *progress;
  WeftGrid grid;
  int y;
} Picture;

typedef struct
{
  WeftLaneKey lane;
  gint64 busy_ns;
} Candidate;

void
weft_html_append (GString *html, const char *text)
{
  g_autofree char *safe = weft_text_safe (text, -1);
  g_autofree char *escaped = g_markup_escape_text (safe, -1);

  g_string_append (html, escaped);
}

static int
bin_to_x (const Picture *self, gint64 bin)
{
  return TITLE_WIDTH + (int) (CLAMP (bin, 0, self->grid.n_bins) * PLOT_WIDTH / self->grid.n_bins);
}

static int
time_to_x (const Picture *self, WeftTime time)
{
  return bin_to_x (self, (time - self->grid.begin) / self->grid.bin_ns);
}

/* On the present row, as far as it fits into `width`. */
static void
put_text (const Picture *self, int x, int width, const char *anchor, const char *text)
{
  g_autofree char *line = weft_text_line (text, -1);
  g_autofree char *part =
      g_utf8_substring (line, 0, MIN (g_utf8_strlen (line, -1), width / CHARACTER_WIDTH));

  g_string_append_printf (self->out, "<text x='%d' y='%d' text-anchor='%s'>", x, self->y + 15,
                          anchor);
  weft_html_append (self->out, part);
  g_string_append (self->out, "</text>");
}

static void
put_box (const Picture *self, int left, int right, int top, int height, const char *color)
{
  g_string_append_printf (self->out, "<rect x='%d' y='%d' width='%d' height='%d' fill='%s'/>", left,
                          top, MAX (right - left, 1), height, color);
}

/* Any activity shows rather than the sleep around it, however brief it is. */
static const char *
choose_color (const WeftBin *bin)
{
  const char *color = NULL;
  guint best = 0;

  for (WeftState state = 0; state < WEFT_N_STATES; state++)
    {
      guint weight = bin->share[state] << (state == WEFT_STATE_BLOCKED ? 0 : 8);

      if (looks[state].color != NULL && weight > best)
        {
          best = weight;
          color = looks[state].color;
        }
    }
  return color;
}

static char *
name_lane (const Picture *self, const WeftLaneKey *lane)
{
  const char *host =
      self->trace->machines->len > 1 ? self->trace->machines->pdata[lane->machine] : "";
  WeftThread thread = { .name = "" };

  if (lane->kind != WEFT_LANE_THREAD)
    return g_strchug (g_strdup_printf (_ ("%s CPU %d"), host, (int) lane->id));
  weft_index_get_thread_by_key (self->index, lane, &thread);
  return g_strchug (g_strdup_printf (thread.hex_id ? "%s %s 0x%" G_GINT64_MODIFIER "x"
                                                   : "%s %s %" G_GINT64_FORMAT,
                                     host, thread.name, lane->id));
}

static void
put_lane (Picture *self, const WeftLaneKey *lane)
{
  WeftTile *tile = weft_tile_compute (self->index, lane, &self->grid,
                                      weft_progress_get_cancellable (self->progress));
  g_autofree char *title = name_lane (self, lane);

  if (tile == NULL)
    return;

  put_text (self, 0, TITLE_WIDTH, "start", title);
  for (guint first = 0, end = 0; first < self->grid.n_bins; first = end)
    {
      const char *color = choose_color (&tile->bins[first]);

      while (end < self->grid.n_bins && choose_color (&tile->bins[end]) == color
             && tile->bins[end].tid == tile->bins[first].tid)
        end++;
      if (color != NULL)
        put_box (self, bin_to_x (self, first), bin_to_x (self, end) - (tile->bins[first].tid != 0),
                 self->y + 2, ROW_HEIGHT - 4, color);
    }
  for (guint i = 0; i < tile->labels->len; i++)
    {
      const WeftTileLabel *label = &g_array_index (tile->labels, WeftTileLabel, i);
      int left = time_to_x (self, label->begin) + 3, width = time_to_x (self, label->end) - left;

      if (label->text != NULL && width >= 4 * CHARACTER_WIDTH)
        put_text (self, left, width, "start", label->text);
    }
  weft_tile_unref (tile);
  self->y += ROW_HEIGHT;
}

/* A bar for each bin, from its least value to its greatest, joined to the bin before. */
static void
put_curve (Picture *self, const char *title, const WeftCounterBin *bins)
{
  double least = NAN, most = NAN;
  g_autofree char *extent = NULL;

  for (guint i = 0; i < self->grid.n_bins; i++)
    {
      least = fmin (least, fmin (bins[i].min, bins[i].last));
      most = fmax (most, fmax (bins[i].max, bins[i].last));
    }
  g_string_append (self->out, "<path fill='none' stroke='#1c71d8' d='");
  for (guint i = 0; i < self->grid.n_bins; i++)
    {
      double previous = i > 0 ? bins[i - 1].last : NAN;
      double values[] = { isnan (previous) ? bins[i].last : previous,
                          fmin (bins[i].min, bins[i].last), fmax (bins[i].max, bins[i].last),
                          bins[i].last };

      for (guint j = 0; j < G_N_ELEMENTS (values) && !isnan (bins[i].last); j++)
        {
          double share = (values[j] / 2 - least / 2) / (most / 2 - least / 2);
          int y = self->y + CURVE_HEIGHT - 3
                  - (int) ((isfinite (share) ? share : 0.5) * (CURVE_HEIGHT - 6));

          if (j == 0 && isnan (previous))
            g_string_append_printf (self->out, "M%d %d", bin_to_x (self, i), y);
          else if (j > 0 && values[j] != values[j - 1])
            g_string_append_printf (self->out, "V%d", y);
        }
      if (!isnan (bins[i].last))
        g_string_append_printf (self->out, "H%d", bin_to_x (self, i + 1));
    }
  g_string_append (self->out, "'/>");

  put_text (self, 0, TITLE_WIDTH, "start", title);
  self->y += CURVE_HEIGHT / 2;
  extent = isnan (least) ? g_strdup (_ ("No values")) : g_strdup_printf ("%g … %g", least, most);
  put_text (self, 0, TITLE_WIDTH, "start", extent);
  self->y += CURVE_HEIGHT / 2;
}

/* One that does not suit the trace is left out. */
static void
put_counter (Picture *self, const WeftViewCounter *wanted)
{
  WeftCounter *counter = weft_counter_get (self->index, wanted->field, wanted->filter, NULL);
  g_autoptr (WeftChart) chart =
      counter != NULL ? weft_counter_build (counter, self->progress, NULL) : NULL;
  guint n_series = chart != NULL ? MIN (chart->series->len, MAX_CURVES) : 0;
  g_autofree WeftCounterBin *bins =
      n_series > 0 ? weft_chart_read (chart, n_series, &self->grid) : NULL;

  for (guint i = 0; i < n_series; i++)
    {
      gboolean is_rest =
          chart->style != WEFT_CHART_LEVEL && i + 1 == n_series && i + 1 < chart->series->len;
      g_autofree char *title =
          chart->is_split
              ? g_strdup_printf (_ ("%s: %s"),
                                 is_rest ? _ ("Others") : weft_chart_series (chart, i)->title,
                                 chart->title)
              : g_strdup (chart->title);

      put_curve (self, title, bins + (gsize) i * self->grid.n_bins);
    }
}

static void
put_events (Picture *self, const char *filter_text)
{
  GCancellable *cancellable = weft_progress_get_cancellable (self->progress);
  g_autoptr (WeftFilter) filter =
      *filter_text != '\0' ? weft_filter_new ((WeftTrace *) self->trace, filter_text, NULL, NULL)
                           : NULL;
  g_autoptr (WeftRowList) rows = weft_row_list_new (self->index, filter);
  g_autoptr (WeftActivity) activity = weft_row_list_count (rows, cancellable, NULL)
                                          ? weft_activity_compute (rows, &self->grid, cancellable)
                                          : NULL;
  const float *counts = activity != NULL ? weft_activity_get_total (activity) : NULL;

  put_text (self, 0, TITLE_WIDTH, "start", filter != NULL ? _ ("Matching events") : _ ("Events"));
  for (guint first = 0, end = 0; counts != NULL && first < self->grid.n_bins; first = ++end)
    {
      while (end < self->grid.n_bins && counts[end] > 0)
        end++;
      if (end > first)
        put_box (self, bin_to_x (self, first), bin_to_x (self, end), self->y + 6, 10, "#3d4a5c");
    }
  self->y += ROW_HEIGHT;
}

static void
put_ruler (Picture *self)
{
  static const char *const anchors[] = { "start", "middle", "end" };

  for (guint i = 0; i < G_N_ELEMENTS (anchors); i++)
    {
      guint bin = self->grid.n_bins * i / 2;
      g_autofree char *text =
          weft_time_format (self->grid.begin + bin * self->grid.bin_ns,
                            weft_trace_time_base (self->trace), WEFT_TIME_ELAPSED);

      put_text (self, bin_to_x (self, bin), PLOT_WIDTH, anchors[i], text);
    }
  self->y += ROW_HEIGHT;
}

static void
add_lane (const Picture *self, GArray *lanes, WeftLaneKey lane)
{
  if (lane.kind == WEFT_LANE_THREAD)
    lane = weft_index_identify_thread (self->index, lane.machine, lane.id, lane.birth);
  for (guint i = 0; i < lanes->len; i++)
    if (weft_lane_key_equal (&g_array_index (lanes, WeftLaneKey, i), &lane))
      return;
  if (lanes->len < MAX_LANES)
    g_array_append_val (lanes, lane);
}

static void
add_candidate (const Picture *self, GArray *candidates, WeftLaneKey lane)
{
  gint64 sums[WEFT_N_STATES] = { 0 };
  Candidate candidate = { lane };

  weft_lane_sum (self->index, &lane, weft_grid_get_range (&self->grid), sums);
  for (WeftState state = 0; state < WEFT_N_STATES; state++)
    if (weft_state_is_running (state) || weft_state_is_runnable (state))
      candidate.busy_ns += sums[state];
  if (candidate.busy_ns > 0)
    g_array_append_val (candidates, candidate);
}

static int
compare_candidates (gconstpointer left, gconstpointer right)
{
  const Candidate *a = left, *b = right;

  return (a->busy_ns < b->busy_ns) - (a->busy_ns > b->busy_ns);
}

static void
add_busiest (const Picture *self, GArray *lanes, GArray *candidates)
{
  g_array_sort (candidates, compare_candidates);
  for (guint i = 0; i < MIN (candidates->len, MAX_UNCHOSEN_LANES); i++)
    add_lane (self, lanes, g_array_index (candidates, Candidate, i).lane);
  g_array_set_size (candidates, 0);
}

/* The bookmark's own and the pinned ones; if none is pinned, the busiest. */
static GArray *
choose_lanes (const Picture *self, const WeftBookmark *bookmark, const WeftView *view)
{
  const WeftSource *source = weft_trace_find_source (self->trace, bookmark->source);
  guint machine = source != NULL ? source->machine : 0;
  GArray *lanes = g_array_new (FALSE, FALSE, sizeof (WeftLaneKey));
  g_autoptr (GArray) candidates = g_array_new (FALSE, FALSE, sizeof (Candidate));

  if (bookmark->tid >= 0)
    add_lane (self, lanes,
              (WeftLaneKey){ WEFT_LANE_THREAD, machine, bookmark->tid, bookmark->range.begin });
  if (bookmark->cpu >= 0)
    add_lane (self, lanes, (WeftLaneKey){ WEFT_LANE_CPU, machine, bookmark->cpu });
  for (guint i = 0; i < view->lanes->len; i++)
    add_lane (self, lanes, g_array_index (view->lanes, WeftLaneKey, i));
  if (view->lanes->len > 0)
    return lanes;

  for (guint i = 0; i < self->catalog->threads->len; i++)
    if (weft_catalog_thread (self->catalog, i)->has_states)
      add_candidate (self, candidates,
                     weft_lane_key_for_thread (weft_catalog_thread (self->catalog, i)));
  add_busiest (self, lanes, candidates);
  for (guint i = 0; i < self->catalog->cpus->len; i++)
    add_candidate (
        self, candidates,
        weft_lane_key_for_cpu (&g_array_index (self->catalog->cpus, WeftCpu, i), WEFT_LANE_CPU));
  add_busiest (self, lanes, candidates);
  return lanes;
}

static WeftGrid
make_grid (const WeftTrace *trace, WeftRange marked, gint64 span_ns)
{
  gint64 length = marked.end - marked.begin;
  gint64 margin = span_ns > length ? (span_ns - length) / 2
                  : length > 0     ? length / 8
                                   : INSTANT_SPAN_NS / 2;
  WeftRange range = weft_range_intersect (
      trace->range, (WeftRange){ weft_time_clamp ((__int128) marked.begin - margin),
                                 weft_time_clamp ((__int128) marked.end + margin) });
  gint64 bin_ns = MAX (range.end - range.begin, 0) / PLOT_WIDTH + 1;

  return (WeftGrid){ range.begin, bin_ns, MAX (range.end - range.begin, 0) / bin_ns + 1 };
}

gboolean
weft_picture_append (GString *html,
                     WeftIndex *index,
                     const WeftBookmark *bookmark,
                     WeftProgress *progress,
                     GError **error)
{
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);
  g_autoptr (WeftCatalog) catalog = weft_index_dup_catalog (index);
  g_autoptr (WeftView) view =
      weft_view_from_text (bookmark->view ?: "", trace, bookmark->range.begin);
  g_autoptr (GString) out = g_string_new (NULL);
  Picture self = { out,     index,    trace,
                   catalog, progress, make_grid (trace, bookmark->range, view->span_ns) };
  g_autoptr (GArray) lanes = choose_lanes (&self, bookmark, view);
  int left = time_to_x (&self, bookmark->range.begin);

  put_ruler (&self);
  for (guint i = 0; i < lanes->len; i++)
    put_lane (&self, &g_array_index (lanes, WeftLaneKey, i));
  for (guint i = 0; i < MIN (view->counters->len, MAX_LANES); i++)
    put_counter (&self, &g_array_index (view->counters, WeftViewCounter, i));
  put_events (&self, view->filter);

  g_string_append_printf (html, "<svg role='img' viewBox='0 0 %d %d' aria-label='",
                          TITLE_WIDTH + PLOT_WIDTH, self.y);
  weft_html_append (html, _ ("The timeline around the bookmark"));
  g_string_append_printf (
      html, "'>%s<rect class='mark' x='%d' y='%d' width='%d' height='%d'/></svg>\n", out->str, left,
      ROW_HEIGHT, MAX (time_to_x (&self, bookmark->range.end) - left, 1), self.y - ROW_HEIGHT - 1);
  if (*view->filter != '\0')
    {
      weft_html_append (g_string_append (html, "<p class='dim'>"), _ ("Filter"));
      weft_html_append (g_string_append (html, " <code>"), view->filter);
      g_string_append (html, "</code></p>\n");
    }
  return weft_progress_check (progress, error);
}

void
weft_picture_append_legend (GString *html)
{
  g_string_append (html, "<p class='legend'>");
  for (WeftState state = 0; state < WEFT_N_STATES; state++)
    if (looks[state].color != NULL)
      {
        g_string_append_printf (html, "<i style='background:%s'></i>", looks[state].color);
        weft_html_append (html, _ (looks[state].title));
      }
  g_string_append (html, "</p>\n");
}
