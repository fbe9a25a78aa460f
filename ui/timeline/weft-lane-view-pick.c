/* Finds out what is under the pointer, for the tip and for clicks. */
#include "ui/timeline/weft-lane-view-private.h"

#include <glib/gi18n.h>

#include "core/base/weft-text.h"
#include "ui/session/weft-commands.h"
#include "ui/session/weft-describe.h"
#include "ui/timeline/weft-ruler.h"

#define SLACK_PIXELS 3

typedef struct
{
  WeftLane *lane;
  WeftIndex *index;
  WeftTime time;
  gint64 slack;
  double y;
  gboolean whole;
  WeftLaneItem item;
} Pick;

static gint64
slack_of (WeftLaneView *self)
{
  return weft_lane_view_x_to_time (self, WEFT_NAMES_WIDTH + SLACK_PIXELS)
         - weft_lane_view_x_to_time (self, WEFT_NAMES_WIDTH);
}

static Pick *
pick_new (WeftLaneView *self, WeftLane *lane, WeftTime time, double y, gboolean whole)
{
  Pick *pick = g_new (Pick, 1);

  *pick = (Pick){ g_object_ref (lane),
                  weft_index_ref (weft_session_get_index (self->session)),
                  time,
                  slack_of (self),
                  y,
                  whole };
  return pick;
}

static void
pick_free (gpointer data)
{
  Pick *pick = data;

  weft_lane_item_clear (&pick->item);
  g_object_unref (pick->lane);
  weft_index_unref (pick->index);
  g_free (pick);
}

static gpointer
find_item (gpointer input, GCancellable *cancellable, GError **error)
{
  Pick *pick = input;
  WeftLaneClass *class = WEFT_LANE_GET_CLASS (pick->lane);

  return class->pick
                 && class->pick (pick->lane, pick->index, pick->time, pick->slack, pick->y,
                                 &pick->item)
             ? &pick->item
             : NULL;
}

static void
append_line (GString *markup, const char *tag, const char *text)
{
  g_autofree char *safe = text ? weft_text_safe (text, -1) : NULL;
  g_autofree char *escaped = safe ? g_markup_escape_text (safe, -1) : NULL;

  if (escaped && *escaped)
    g_string_append_printf (markup, "%s<%s>%s</%s>", markup->len > 0 ? "\n" : "", tag, escaped,
                            tag);
}

static void
append_item (WeftLaneView *self,
             GString *markup,
             const char *title,
             const char *text,
             WeftRange range)
{
  WeftRange shown = weft_range_intersect (range, weft_session_get_trace (self->session)->range);
  g_autofree char *start = weft_session_format_time (self->session, shown.begin);
  g_autofree char *length = weft_session_format_duration (self->session, shown.end - shown.begin);
  /* Translators: a duration and its start, such as "19.63 ms from +1.902". */
  g_autofree char *when = g_strdup_printf (_ ("%s from %s"), length, start);

  append_line (markup, "b", title);
  append_line (markup, "span", text);
  append_line (markup, "span", shown.begin < shown.end ? when : start);
}

/* The first gap at `time` on `lane`, or on any if that is NULL. */
static void
append_gap (WeftLaneView *self, GString *markup, WeftLane *lane, WeftTime time)
{
  const WeftLaneList *list = weft_lane_model_get_list (self->model);
  WeftRange near = { time - slack_of (self), time + slack_of (self) };

  for (guint i = 0; list && i < list->gaps->len; i++)
    {
      const WeftGap *gap = &g_array_index (list->gaps, WeftGap, i);

      if (weft_range_overlaps (gap->diagnostic.range, near)
          && (!lane || weft_lane_shows_gap (lane, gap)))
        {
          g_autofree char *text = weft_describe_diagnostic (&gap->diagnostic);

          append_item (self, markup, text, NULL, gap->diagnostic.range);
          return;
        }
    }
}

static void
show_tip (WeftLaneView *self, const GString *markup)
{
  if (markup->len > 0 && strcmp (markup->str, gtk_label_get_label (GTK_LABEL (self->tip))) != 0)
    gtk_label_set_markup (GTK_LABEL (self->tip), markup->str);
  if (markup->len > 0 || gtk_widget_get_child_visible (self->tip))
    gtk_widget_queue_allocate (GTK_WIDGET (self));
  gtk_widget_set_child_visible (self->tip, markup->len > 0);
}

static void
on_hovered (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  g_autoptr (GString) markup = g_string_new (NULL);
  const WeftLaneItem *item = result;
  Pick *pick = input;

  if (item)
    append_item (owner, markup, item->title, item->text, item->range);
  append_gap (owner, markup, pick->lane, pick->time);
  show_tip (owner, markup);
}

static void
describe_ruler (WeftLaneView *self, GString *markup, WeftTime time)
{
  WeftSceneLayout layout = weft_lane_view_get_layout (self);
  const WeftBookmark *bookmark = weft_scene_find_bookmark (self->scene, &layout, self->pointer_x);

  if (bookmark && self->pointer_y < WEFT_RULER_FLAG_HEIGHT)
    append_item (self, markup, weft_describe_bookmark (bookmark), bookmark->note, bookmark->range);
  else
    append_gap (self, markup, NULL, time);
  if (markup->len == 0)
    append_item (self, markup, NULL, NULL, (WeftRange){ time, time });
}

static void
describe_thread (WeftLaneView *self, GString *markup, const WeftThread *thread)
{
  g_autofree char *title = weft_describe_thread (thread->name, thread->tid, thread->hex_id);
  g_autofree char *running = weft_session_format_duration (self->session, thread->times.running_ns);
  g_autofree char *runnable =
      weft_session_format_duration (self->session, thread->times.runnable_ns);
  g_autofree char *text =
      g_strdup_printf (_ ("Ran for %s, waited %s for a CPU"), running, runnable);

  append_line (markup, "b", title);
  append_line (markup, "span",
               thread->has_states && weft_lane_model_get_list (self->model)->catalog->complete
                   ? text
                   : NULL);
}

static void
describe_name (WeftLaneView *self, GString *markup, guint index, WeftLane *lane)
{
  const WeftLaneList *list = weft_lane_model_get_list (self->model);
  const WeftLaneRow *row = weft_lane_list_row (list, index);

  if (row->kind == WEFT_ROW_THREAD)
    describe_thread (self, markup, weft_catalog_thread (list->catalog, row->item));
  else if (row->kind != WEFT_ROW_CPU)
    {
      append_line (markup, "b", weft_lane_get_title (lane));
      append_line (markup, "span", weft_lane_get_subtitle (lane));
    }
}

void
weft_lane_view_hide_tip (WeftLaneView *self)
{
  weft_job_cancel (self->hoverer);
  gtk_widget_set_child_visible (self->tip, FALSE);
}

void
weft_lane_view_update_tip (WeftLaneView *self)
{
  g_autoptr (GString) markup = g_string_new (NULL);
  WeftRange range = weft_viewport_get_range (self->viewport),
            target = weft_viewport_get_target (self->viewport);
  gboolean is_still = range.begin == target.begin && range.end == target.end
                      && !(self->drag.kind != WEFT_DRAG_NONE && self->drag.moved);
  gboolean is_wanted =
      self->has_pointer && self->scene && is_still && !gtk_widget_get_visible (self->menu);
  int row = is_wanted ? weft_lane_view_row_at (self, self->pointer_y) : -1;
  WeftLane *lane = row >= 0 ? weft_lane_model_get_lane (self->model, row) : NULL;
  WeftTime time = weft_lane_view_x_to_time (self, self->pointer_x);

  if (lane && self->pointer_x >= WEFT_NAMES_WIDTH)
    {
      weft_job_queue (
          self->hoverer,
          pick_new (self, lane, time, weft_lane_view_y_in_row (self, row, self->pointer_y), FALSE));
      return;
    }
  weft_job_cancel (self->hoverer);
  if (lane)
    describe_name (self, markup, row, lane);
  else if (is_wanted && self->pointer_y < WEFT_RULER_HEIGHT && self->pointer_x >= WEFT_NAMES_WIDTH)
    describe_ruler (self, markup, time);
  show_tip (self, markup);
}

static void
on_chosen (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  WeftLaneView *self = owner;
  const WeftLaneItem *item = result;
  Pick *pick = input;
  const WeftLaneKey *key = weft_lane_get_key (pick->lane);
  WeftRange range = { pick->time, pick->time };

  /* What is not a state has no other way to show as chosen. */
  if (item && (pick->whole || !item->has_interval))
    range = weft_range_intersect (item->range, weft_session_get_trace (self->session)->range);
  if (item && item->is_elsewhere)
    weft_choose_range (self->session, range, &item->lane);
  else if (item && item->has_event)
    weft_selection_select_event (self->selection, &item->event, key);
  else if (item && item->has_interval)
    weft_selection_select_interval (self->selection, range, key, &item->interval);
  else
    weft_selection_select_range (self->selection, range, key);
}

void
weft_lane_view_choose (WeftLaneView *self, WeftTime time, double y, gboolean whole)
{
  weft_job_start (self->chooser, pick_new (self, self->cursor_lane, time, y, whole));
}

void
weft_lane_view_init_picking (WeftLaneView *self)
{
  static const WeftJobFuncs hover_funcs = { find_item, on_hovered, pick_free };
  static const WeftJobFuncs choose_funcs = { find_item, on_chosen, pick_free };

  self->hoverer = weft_job_new (&hover_funcs, self);
  self->chooser = weft_job_new (&choose_funcs, self);
}
