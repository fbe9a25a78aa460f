#include "ui/timeline/weft-scene.h"

#include <math.h>

#include "ui/timeline/weft-canvas-private.h"
#include "ui/timeline/weft-legend.h"
#include "ui/timeline/weft-marks.h"
#include "ui/timeline/weft-overlay.h"
#include "ui/timeline/weft-ruler.h"
#include "ui/timeline/weft-state-painter.h"
#include "ui/timeline/weft-trace-lane.h"

#define INDENT 14
#define MIN_JOIN_SPACING 6
#define NAME_MARGIN 10
/* About one event in two pixels. */
#define SPARSE_BYTES_PER_PIXEL 16

struct _WeftScene
{
  WeftSession *session;
  WeftLaneModel *model;
  WeftCanvasPrivate tools;
  GPtrArray *watched; /* the objects whose signals are connected */
  GPtrArray *extras;  /* likewise */
  void (*on_change) (gpointer);
  gpointer data;
};

typedef struct
{
  WeftScene *scene;
  WeftCanvas canvas;
  const WeftSceneLayout *layout;
  const WeftLaneList *list;
  double fixed_bottom; /* of the rows that do not scroll */
} Frame;

gboolean
weft_scene_layout_equal (const WeftSceneLayout *a, const WeftSceneLayout *b)
{
  return a->width == b->width && a->height == b->height && a->scroll == b->scroll
         && a->cursor_row == b->cursor_row && a->has_focus_ring == b->has_focus_ring;
}

int
weft_scene_layout_fixed_height (const WeftSceneLayout *layout, const WeftLaneList *list)
{
  const WeftLaneRow *last =
      list->n_pinned_rows > 0 ? weft_lane_list_row (list, list->n_pinned_rows - 1) : NULL;
  int height = last ? last->y + last->height : 0;

  return height <= (layout->height - WEFT_RULER_HEIGHT) * 0.6 ? height : 0;
}

double
weft_scene_layout_row_top (const WeftSceneLayout *layout, const WeftLaneList *list, guint row)
{
  int y = weft_lane_list_row (list, row)->y;

  return WEFT_RULER_HEIGHT + y
         - (y < weft_scene_layout_fixed_height (layout, list) ? 0 : layout->scroll);
}

int
weft_scene_layout_row_at (const WeftSceneLayout *layout, const WeftLaneList *list, double y)
{
  guint row;

  y -= WEFT_RULER_HEIGHT;
  if (!list || y < 0)
    return -1;
  row = weft_lane_list_row_at (
      list, y < weft_scene_layout_fixed_height (layout, list) ? y : y + layout->scroll);
  return row < list->rows->len ? (int) row : -1;
}

gboolean
weft_lane_shows_gap (WeftLane *lane, const WeftGap *gap)
{
  return WEFT_LANE_GET_CLASS (lane)->export_values != NULL
         || (WEFT_IS_TRACE_LANE (lane) && weft_trace_lane_has_gap (WEFT_TRACE_LANE (lane), gap));
}

static gboolean
find_lane (gconstpointer data, const WeftLaneKey *key, double *y)
{
  const Frame *frame = data;
  int row = weft_lane_list_find (frame->list, key);

  if (row < 0)
    return FALSE;
  *y = weft_scene_layout_row_top (frame->layout, frame->list, row)
       + weft_lane_list_row (frame->list, row)->height / 2.0;
  /* One that has scrolled under the pinned rows is not among them. */
  if (*y < frame->fixed_bottom && (guint) row >= frame->list->n_pinned_rows)
    *y = frame->fixed_bottom > WEFT_RULER_HEIGHT ? frame->fixed_bottom : *y;
  return TRUE;
}

static void
draw_expander (WeftCanvas *canvas, double x, double y, gboolean collapsed)
{
  cairo_save (canvas->cr);
  cairo_translate (canvas->cr, x, y);
  cairo_rotate (canvas->cr, collapsed ? -G_PI_2 : 0);
  cairo_move_to (canvas->cr, -3.5, -1.5);
  cairo_line_to (canvas->cr, 0, 2);
  cairo_line_to (canvas->cr, 3.5, -1.5);
  cairo_set_line_width (canvas->cr, 1.5);
  cairo_set_line_cap (canvas->cr, CAIRO_LINE_CAP_ROUND);
  gdk_cairo_set_source_rgba (canvas->cr, &canvas->palette->text);
  cairo_stroke (canvas->cr);
  cairo_restore (canvas->cr);
}

static void
draw_name (WeftCanvas *canvas, double x, const char *title, const char *subtitle, gboolean bold)
{
  double y = canvas->y + MIN (canvas->height, WEFT_CPU_LANE_HEIGHT) / 2;
  double right = WEFT_NAMES_WIDTH - NAME_MARGIN + 2;
  double subtitle_width =
      subtitle ? MIN (weft_canvas_measure (canvas, subtitle, FALSE), (right - x) / 2) : 0;

  weft_canvas_text (canvas, x, y, right - x - subtitle_width - 6, title, bold,
                    canvas->palette->text);
  if (subtitle)
    weft_canvas_text (canvas, right - subtitle_width, y, subtitle_width, subtitle, FALSE,
                      canvas->palette->dim_text);
}

static void
draw_lane_name (WeftCanvas *canvas, const WeftLaneRow *row, WeftLane *lane, gboolean has_states)
{
  double x = NAME_MARGIN + row->depth * INDENT,
         y = canvas->y + MIN (canvas->height, WEFT_CPU_LANE_HEIGHT) / 2;

  /* The colour that the thread has on CPU lanes. */
  if (row->kind == WEFT_ROW_THREAD && has_states)
    weft_canvas_fill_rounded (
        canvas, x, x + 8, y - 4, y + 4,
        weft_paint_get_thread_color (canvas, (guint32) weft_lane_get_key (lane)->id));
  draw_name (canvas, x + (row->kind == WEFT_ROW_CPU || row->kind == WEFT_ROW_STREAM ? 0 : INDENT),
             weft_lane_get_title (lane), weft_lane_get_subtitle (lane), FALSE);
}

/* On `lane`, or all of them if that is NULL. */
static void
draw_gaps (Frame *frame, WeftLane *lane, double top, double bottom)
{
  WeftCanvas *canvas = &frame->canvas;

  for (guint i = 0; i < frame->list->gaps->len; i++)
    {
      const WeftGap *gap = &g_array_index (frame->list->gaps, WeftGap, i);
      double x0, x1;

      if (!weft_range_overlaps (gap->diagnostic.range, canvas->range)
          || (lane && !weft_lane_shows_gap (lane, gap)))
        continue;
      x0 = weft_canvas_time_to_x (canvas, gap->diagnostic.range.begin);
      x1 = MAX (weft_canvas_time_to_x (canvas, gap->diagnostic.range.end), x0 + 2);
      if (lane)
        weft_canvas_hatch (canvas, x0, x1, top, bottom,
                           weft_color_fade (canvas->palette->loss, 0.7));
      else
        weft_canvas_fill (canvas, x0, x1, top, bottom, canvas->palette->loss);
    }
}

static void
draw_row (Frame *frame, guint index, double clip_top)
{
  WeftCanvas *canvas = &frame->canvas;
  const WeftLaneRow *row = weft_lane_list_row (frame->list, index);
  const WeftLaneGroup *group = weft_lane_list_group (frame->list, index);
  WeftLane *lane = weft_lane_model_get_lane (frame->scene->model, index);
  double top = weft_scene_layout_row_top (frame->layout, frame->list, index),
         bottom = top + row->height;
  double right = frame->layout->width;
  gboolean has_cursor = (int) index == frame->layout->cursor_row;

  canvas->y = top;
  canvas->height = row->height;
  canvas->extra_height = group ? 0 : frame->list->stretch - 1;
  weft_canvas_set_clip (canvas, 0, right, MAX (top, clip_top), bottom);
  if (has_cursor)
    weft_canvas_fill (canvas, 0, WEFT_NAMES_WIDTH, top, bottom,
                      weft_color_fade (canvas->palette->accent, 0.2));
  if (has_cursor && frame->layout->has_focus_ring)
    weft_canvas_outline (canvas, 0, WEFT_NAMES_WIDTH, top, bottom, 2,
                         weft_color_fade (canvas->palette->accent, 0.6));
  if (group)
    {
      weft_canvas_fill (canvas, 0, right, top, bottom, canvas->palette->shade);
      draw_expander (canvas, NAME_MARGIN + 4, (top + bottom) / 2, group->collapsed);
      draw_name (canvas, NAME_MARGIN + INDENT, group->title, group->subtitle, TRUE);
      weft_canvas_set_clip (canvas, canvas->x, right, MAX (top, clip_top), bottom);
      if ((lane = weft_lane_model_get_sum (frame->scene->model, group)))
        WEFT_LANE_GET_CLASS (lane)->draw (lane, canvas);
      return;
    }
  if (row->depth == 0 && index > 0 && row[-1].depth > 0)
    weft_canvas_fill (canvas, 0, right, top, top + 1, canvas->palette->line);
  draw_lane_name (canvas, row, lane, frame->list->has_states);

  weft_canvas_set_clip (canvas, canvas->x, right, MAX (top, clip_top), bottom);
  if (has_cursor)
    weft_canvas_fill (canvas, canvas->x, right, top, bottom,
                      weft_color_fade (canvas->palette->accent, 0.06));
  WEFT_LANE_GET_CLASS (lane)->draw (lane, canvas);
  if (row->kind == WEFT_ROW_CPU || row->kind == WEFT_ROW_STREAM)
    draw_gaps (frame, lane, top + 2, bottom - 2);
  else if (WEFT_LANE_GET_CLASS (lane)->export_values)
    draw_gaps (frame, lane, bottom - 5, bottom);
}

static void
draw_rows (Frame *frame)
{
  const WeftLaneList *list = frame->list;
  const WeftSceneLayout *layout = frame->layout;
  double fixed = frame->fixed_bottom - WEFT_RULER_HEIGHT;

  for (guint i = 0; fixed > 0 && i < list->n_pinned_rows; i++)
    draw_row (frame, i, WEFT_RULER_HEIGHT);
  for (guint i = weft_lane_list_row_at (list, layout->scroll + fixed);
       i < list->rows->len && weft_scene_layout_row_top (layout, list, i) < layout->height; i++)
    draw_row (frame, i, frame->fixed_bottom);

  frame->canvas.extra_height = 0;
  weft_canvas_set_clip (&frame->canvas, 0, layout->width, 0, layout->height);
  if (fixed > 0)
    weft_canvas_fill (&frame->canvas, 0, layout->width, frame->fixed_bottom - 1,
                      frame->fixed_bottom, frame->canvas.palette->dim_text);
}

static double
get_half_height (const Frame *frame, const WeftLaneKey *key)
{
  return (key->kind == WEFT_LANE_THREAD ? WEFT_LANE_HEIGHT : WEFT_CPU_LANE_HEIGHT) / 2.0
         * frame->list->stretch;
}

/* A line beneath each step, which leaves the states in sight however many steps there are. */
static void
draw_highlight (Frame *frame)
{
  WeftCanvas *canvas = &frame->canvas;
  const GArray *steps = weft_session_get_highlight (canvas->session);
  double previous_x = -G_MAXDOUBLE, previous_y = NAN, y;

  for (guint i = 0; i < steps->len; i++)
    {
      const WeftHighlight *step = &g_array_index (steps, WeftHighlight, i);
      double x = weft_canvas_time_to_x (canvas, step->range.begin);

      if (!find_lane (frame, &step->lane, &y) || y == frame->fixed_bottom)
        {
          previous_y = NAN;
          continue;
        }
      y += get_half_height (frame, &step->lane) - 2;
      weft_canvas_fill (canvas, x, weft_canvas_time_to_x (canvas, step->range.end), y, y + 2,
                        canvas->palette->path);
      if (!isnan (previous_y) && y != previous_y && x - previous_x >= MIN_JOIN_SPACING)
        {
          weft_canvas_fill (canvas, x, x + 1, MIN (y, previous_y), MAX (y, previous_y),
                            canvas->palette->path);
          previous_x = x;
        }
      previous_y = y;
    }
}

static void
draw_selection (Frame *frame)
{
  WeftCanvas *canvas = &frame->canvas;
  WeftSelection *selection = weft_session_get_selection (canvas->session);
  const WeftInterval *interval = weft_selection_get_interval (selection);
  const WeftLaneKey *lane = weft_selection_get_lane (selection);
  const GArray *lanes = weft_selection_get_lanes (selection);
  GdkRGBA color = canvas->palette->accent;
  double bottom = frame->layout->height, x0, x1, y;
  WeftRange range;

  if (!weft_selection_get_range (selection, &range))
    return;
  x0 = weft_canvas_time_to_x (canvas, range.begin);
  x1 = weft_canvas_time_to_x (canvas, range.end);
  weft_canvas_fill (canvas, x0, x1, 0, bottom, weft_color_fade (color, 0.09));
  weft_canvas_fill (canvas, x0, x0 + 1, 0, bottom, color);
  weft_canvas_fill (canvas, x1, x1 + 1, 0, bottom, color);
  for (guint i = 0; lanes->len > 1 && i < lanes->len; i++)
    if (find_lane (frame, &g_array_index (lanes, WeftLaneKey, i), &y) && y != frame->fixed_bottom)
      weft_canvas_fill (canvas, x0, x1, y - get_half_height (frame, (WeftLaneKey *) lanes->data),
                        y + get_half_height (frame, (WeftLaneKey *) lanes->data),
                        weft_color_fade (color, 0.2));
  if (interval && lane && find_lane (frame, lane, &y) && y != frame->fixed_bottom)
    weft_canvas_outline (canvas, weft_canvas_time_to_x (canvas, interval->begin) - 1,
                         weft_canvas_time_to_x (canvas, interval->end) + 2,
                         y - get_half_height (frame, lane) + 1,
                         y + get_half_height (frame, lane) - 1, 2, canvas->palette->text);
  else if (lane && weft_selection_get_event (selection) && find_lane (frame, lane, &y))
    weft_canvas_fill_rounded (canvas, x0 - 3.5, x0 + 4.5, y - 4, y + 4, color);
}

static void
draw_overlays (Frame *frame)
{
  WeftCanvas *canvas = &frame->canvas;
  GListModel *overlays = G_LIST_MODEL (weft_session_get_overlays (canvas->session));

  canvas->y = WEFT_RULER_HEIGHT;
  canvas->height = frame->layout->height - canvas->y;
  weft_canvas_set_clip (canvas, canvas->x, frame->layout->width, canvas->y, frame->layout->height);
  draw_selection (frame);
  draw_highlight (frame);
  for (guint i = 0; i < g_list_model_get_n_items (overlays); i++)
    {
      g_autoptr (WeftOverlay) overlay = g_list_model_get_item (overlays, i);

      WEFT_OVERLAY_GET_CLASS (overlay)->draw (overlay, canvas);
    }
}

static WeftCanvas
lay_out_canvas (WeftScene *self, const WeftSceneLayout *layout)
{
  return (WeftCanvas){
    .session = self->session,
    .range = weft_viewport_get_range (weft_session_get_viewport (self->session)),
    .x = WEFT_NAMES_WIDTH,
    .width = MAX (layout->width - WEFT_NAMES_WIDTH, 1),
    .priv = &self->tools,
  };
}

int
weft_scene_measure (WeftScene *self, const WeftSceneLayout *layout)
{
  WeftCanvas canvas = { .session = self->session, .width = layout->width, .priv = &self->tools };

  return (int) (layout->height
                + (layout->has_legend
                       ? weft_legend_draw (&canvas, weft_lane_model_get_list (self->model))
                       : 0));
}

static void
draw_legend (Frame *frame)
{
  WeftCanvas *canvas = &frame->canvas;

  canvas->y = frame->layout->height;
  canvas->width = frame->layout->width;
  weft_canvas_set_clip (canvas, 0, canvas->width, canvas->y, G_MAXINT);
  weft_canvas_fill (canvas, 0, canvas->width, canvas->y, canvas->y + 1, canvas->palette->line);
  weft_legend_draw (canvas, frame->list);
}

gboolean
weft_scene_draw (WeftScene *self,
                 cairo_t *cr,
                 int scale,
                 const WeftPalette *palette,
                 const WeftSceneLayout *layout)
{
  Frame frame = { self, lay_out_canvas (self, layout), layout,
                  weft_lane_model_get_list (self->model) };
  WeftCanvas *canvas = &frame.canvas;

  canvas->cr = cr;
  canvas->scale = scale;
  canvas->palette = palette;
  self->tools.find_lane_data = &frame;
  self->tools.busiest = frame.list ? frame.list->busiest : NULL;
  self->tools.is_sparse =
      (double) weft_trace_estimate_bytes (weft_session_get_trace (self->session), canvas->range)
      < canvas->width * SPARSE_BYTES_PER_PIXEL;
  weft_activity_source_update (&self->tools.filter, weft_session_get_filter (self->session));
  weft_activity_source_update (&self->tools.search, weft_session_get_search (self->session));

  weft_canvas_begin (canvas, layout->width, weft_scene_measure (self, layout));
  weft_canvas_fill (canvas, canvas->x - 1, canvas->x, 0, layout->height, palette->line);
  weft_canvas_set_clip (canvas, canvas->x, layout->width, 0, layout->height);
  weft_ruler_draw_grid (canvas, layout->height);
  if (frame.list)
    {
      frame.fixed_bottom = WEFT_RULER_HEIGHT + weft_scene_layout_fixed_height (layout, frame.list);
      draw_gaps (&frame, NULL, WEFT_RULER_HEIGHT - 3, WEFT_RULER_HEIGHT);
      draw_rows (&frame);
      draw_overlays (&frame);
    }
  weft_ruler_draw (canvas, layout->height);
  if (layout->has_legend)
    draw_legend (&frame);
  cairo_reset_clip (cr);
  self->tools.find_lane_data = NULL;
  return weft_tile_cache_end_frame (self->tools.tiles) && frame.list;
}

const WeftBookmark *
weft_scene_find_bookmark (WeftScene *self, const WeftSceneLayout *layout, double x)
{
  WeftCanvas canvas = lay_out_canvas (self, layout);

  return weft_ruler_find_bookmark (&canvas, x);
}

static void
redraw (WeftScene *self)
{
  self->on_change (self->data);
}

static void
on_more_known (WeftScene *self)
{
  weft_tile_cache_advance (self->tools.tiles);
  redraw (self);
}

static void
watch (WeftScene *self,
       GPtrArray *watched,
       gpointer object,
       const char *signal,
       void (*func) (WeftScene *))
{
  g_signal_connect_swapped (object, signal, G_CALLBACK (func), self);
  g_ptr_array_add (watched, g_object_ref (object));
}

static void
unwatch (WeftScene *self, GPtrArray *watched)
{
  for (guint i = 0; i < watched->len; i++)
    g_signal_handlers_disconnect_by_data (watched->pdata[i], self);
  g_ptr_array_set_size (watched, 0);
}

static void
on_sources_changed (WeftScene *self)
{
  const WeftLaneList *list = weft_lane_model_get_list (self->model);
  GListModel *overlays = G_LIST_MODEL (weft_session_get_overlays (self->session));

  unwatch (self, self->extras);
  for (guint i = 0; list && i < list->extra_lanes->len; i++)
    watch (self, self->extras, list->extra_lanes->pdata[i], "invalidated", redraw);
  for (guint i = 0; i < g_list_model_get_n_items (overlays); i++)
    {
      g_autoptr (WeftOverlay) overlay = g_list_model_get_item (overlays, i);

      watch (self, self->extras, overlay, "invalidated", redraw);
    }
  redraw (self);
}

static void
watch_session (WeftScene *self)
{
  WeftSession *session = self->session;
  WeftMatches *matches[] = { weft_session_get_filter (session), weft_session_get_search (session) };

  watch (self, self->watched, self->model, "changed", on_sources_changed);
  watch (self, self->watched, weft_session_get_overlays (session), "items-changed",
         on_sources_changed);
  watch (self, self->watched, session, "catalog-changed", on_more_known);
  watch (self, self->watched, session, "highlight-changed", redraw);
  watch (self, self->watched, session, "notify::time-style", redraw);
  watch (self, self->watched, weft_session_get_viewport (session), "changed", redraw);
  watch (self, self->watched, weft_session_get_selection (session), "changed", redraw);
  watch (self, self->watched, weft_session_get_bookmarks (session), "changed", redraw);
  for (guint i = 0; i < G_N_ELEMENTS (matches); i++)
    watch (self, self->watched, matches[i], "counted", on_more_known);
  on_sources_changed (self);
}

WeftScene *
weft_scene_new (WeftSession *session,
                WeftLaneModel *model,
                const PangoFontDescription *font,
                void (*on_change) (gpointer),
                gpointer data)
{
  g_return_val_if_fail (WEFT_IS_SESSION (session), NULL);

  WeftScene *self = g_new0 (WeftScene, 1);
  g_autoptr (WeftRowList) rows = weft_row_list_new (weft_session_get_index (session), NULL);

  self->session = g_object_ref (session);
  self->model = g_object_ref (model);
  self->tools.tiles = weft_tile_cache_new (weft_session_get_index (session), on_change, data);
  self->tools.text_cache = weft_text_cache_new (font);
  self->tools.events = weft_activity_source_new (rows);
  self->tools.find_lane = find_lane;
  self->watched = g_ptr_array_new_with_free_func (g_object_unref);
  self->extras = g_ptr_array_new_with_free_func (g_object_unref);
  self->on_change = on_change;
  self->data = data;
  if (on_change)
    watch_session (self);
  return self;
}

void
weft_scene_free (WeftScene *self)
{
  unwatch (self, self->watched);
  unwatch (self, self->extras);
  g_ptr_array_unref (self->watched);
  g_ptr_array_unref (self->extras);
  weft_canvas_tools_clear (&self->tools);
  g_object_unref (self->model);
  g_object_unref (self->session);
  g_free (self);
}
