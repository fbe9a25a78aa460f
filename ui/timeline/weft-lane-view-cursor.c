/* The row that keys act on, and the scrolling that keeps it in sight as lanes come and go. */
#include <glib/gi18n.h>

#include "ui/timeline/weft-lane-view-private.h"
#include "ui/timeline/weft-ruler.h"
#include "ui/widgets/weft-view-actions.h"

const WeftLaneKey *
weft_lane_view_get_cursor_key (WeftLaneView *self)
{
  return self->cursor_lane ? weft_lane_get_key (self->cursor_lane) : NULL;
}

static void
scroll_to_row (WeftLaneView *self, guint index)
{
  const WeftLaneList *list = weft_lane_model_get_list (self->model);
  const WeftLaneRow *row = weft_lane_list_row (list, index);
  WeftSceneLayout layout = weft_lane_view_get_layout (self);
  int fixed = weft_scene_layout_fixed_height (&layout, list);

  if (row->y >= fixed && layout.height > WEFT_RULER_HEIGHT)
    gtk_adjustment_clamp_page (self->scroll, row->y - fixed, row->y + row->height);
}

/* A screen reader has only this to go by. */
static void
describe (WeftLaneView *self)
{
  WeftRange range = weft_viewport_get_target (self->viewport);
  const WeftInterval *interval = weft_selection_get_interval (self->selection);
  g_autofree char *begin = weft_session_format_time (self->session, range.begin);
  g_autofree char *end = weft_session_format_time (self->session, range.end);
  g_autoptr (GString) text = g_string_new (NULL);

  if (self->cursor_row >= 0)
    {
      const WeftLaneGroup *group =
          weft_lane_list_group (weft_lane_model_get_list (self->model), self->cursor_row);

      g_string_append_printf (text,
                              !group             ? _ ("Lane %s.")
                              : group->collapsed ? _ ("Group %s, collapsed.")
                                                 : _ ("Group %s."),
                              group ? group->title : weft_lane_get_title (self->cursor_lane));
      g_string_append_c (text, ' ');
    }
  if (interval)
    g_string_append_printf (text, "%s. ", weft_state_label (interval->state));
  if (weft_selection_get_range (self->selection, &range))
    {
      g_autofree char *start = weft_session_format_time (self->session, range.begin);
      g_autofree char *length =
          weft_session_format_duration (self->session, range.end - range.begin);

      g_string_append_printf (text, _ ("Selected %s from %s."), length, start);
      g_string_append_c (text, ' ');
    }
  if (weft_lane_view_has_snapped (self, self->snapped[0])
      || weft_lane_view_has_snapped (self, self->snapped[1]))
    g_string_append_printf (text, "%s ", _ ("Snapped."));
  g_string_append_printf (text, _ ("Showing %s to %s."), begin, end);
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  text->str, -1);
}

static void
place_cursor (WeftLaneView *self, int row)
{
  const WeftLaneGroup *group =
      row >= 0 ? weft_lane_list_group (weft_lane_model_get_list (self->model), row) : NULL;
  WeftLane *lane = row >= 0 ? weft_lane_model_get_lane (self->model, row) : NULL;

  self->cursor_row = row;
  g_set_object (&self->cursor_lane, lane);
  g_free (self->cursor_group);
  self->cursor_group = group ? g_strdup (group->id) : NULL;
  weft_lane_view_update_actions (self);
  describe (self);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

void
weft_lane_view_set_cursor (WeftLaneView *self, int row)
{
  self->has_lane_to_reveal = FALSE;
  place_cursor (self, row);
  if (weft_lane_view_get_cursor_key (self))
    weft_lane_model_keep_lane (self->model, weft_lane_view_get_cursor_key (self));
  if (row >= 0)
    scroll_to_row (self, row);
}

static int
find_cursor (WeftLaneView *self, const WeftLaneList *list)
{
  const WeftLaneKey *key = weft_lane_view_get_cursor_key (self);

  if (key && !g_ptr_array_find (list->extra_lanes, self->cursor_lane, NULL))
    return weft_lane_list_find (list, key);
  for (guint i = 0; (self->cursor_group || self->cursor_lane) && i < list->rows->len; i++)
    {
      const WeftLaneGroup *group = weft_lane_list_group (list, i);

      if (group ? g_strcmp0 (group->id, self->cursor_group) == 0
                : weft_lane_list_row (list, i)->kind >= WEFT_ROW_STREAM
                      && weft_lane_model_get_lane (self->model, i) == self->cursor_lane)
        return (int) i;
    }
  return -1;
}

/* A lane that comes from below goes to the top, so that its spans show too. */
static void
bring_into_sight (WeftLaneView *self, int row)
{
  double before = gtk_adjustment_get_value (self->scroll);

  weft_lane_view_set_cursor (self, row);
  if (gtk_adjustment_get_value (self->scroll) > before)
    {
      gtk_adjustment_set_value (self->scroll, gtk_adjustment_get_upper (self->scroll));
      scroll_to_row (self, row);
    }
}

static void
reveal_lane (WeftLaneView *self, const WeftLaneKey *key)
{
  const WeftLaneList *list = weft_lane_model_get_list (self->model);
  int row = list ? weft_lane_list_find (list, key) : -1;
  const WeftLaneGroup *group = row >= 0 ? weft_lane_list_group (list, row) : NULL;

  self->lane_to_reveal = *key;
  self->has_lane_to_reveal = TRUE;
  if (weft_lane_model_is_busy (self->model) && (row < 0 || group))
    return;
  if (group)
    weft_lane_model_toggle_group (self->model, group->id);
  else
    bring_into_sight (self, row);
}

static void
choose_best_match (WeftLaneView *self, const WeftLaneList *list)
{
  WeftRange range;

  self->wants_best_match = FALSE;
  if (list->best_match < 0)
    return;
  weft_lane_view_set_cursor (self, list->best_match);
  if (weft_selection_get_range (self->selection, &range) && range.begin == range.end)
    weft_lane_view_choose (self, range.begin, WEFT_LANE_HEIGHT / 2.0, FALSE);
}

void
weft_lane_view_update_scroll (WeftLaneView *self)
{
  const WeftLaneList *list = weft_lane_model_get_list (self->model);
  double page = MAX (gtk_widget_get_height (GTK_WIDGET (self)) - WEFT_RULER_HEIGHT, 0);

  gtk_adjustment_configure (self->scroll, gtk_adjustment_get_value (self->scroll), 0,
                            MAX (list ? list->height : 0, page), WEFT_LANE_HEIGHT, page * 0.9,
                            page);
}

/* Threads come and go with the range, but the cursor's lane, or else the top one, stays in place.
 */
static double
find_steady_scroll (WeftLaneView *self, const WeftLaneList *before, const WeftLaneList *list)
{
  double scroll = gtk_adjustment_get_value (self->scroll);
  guint top, bottom, now;
  int row;

  if (!before || scroll == 0
      || (before->range.begin == list->range.begin && before->range.end == list->range.end))
    return scroll;

  top = MAX (weft_lane_list_row_at (before, scroll), before->n_pinned_rows);
  bottom = weft_lane_list_row_at (before, scroll + gtk_adjustment_get_page_size (self->scroll));
  if (self->cursor_row >= (int) top && self->cursor_row <= (int) bottom)
    top = self->cursor_row;
  if ((row = weft_lane_list_find_common (before, top, list, &now)) < 0)
    return scroll;
  return scroll + weft_lane_list_row (list, now)->y
         - weft_lane_list_row (before, MIN ((guint) row, bottom))->y;
}

/* The one lane that the user has just added; or -1. */
static int
find_added (const WeftLaneList *before, const WeftLaneList *list)
{
  guint last = list->extra_lanes->len - 1;

  if (!before || before->extra_lanes->len != last
      || !weft_lane_get_removable (list->extra_lanes->pdata[last]))
    return -1;
  for (guint i = 0; i < list->rows->len; i++)
    if (weft_lane_list_row (list, i)->kind == WEFT_ROW_EXTRA
        && weft_lane_list_row (list, i)->item == last)
      return (int) i;
  return -1;
}

static void
on_list_changed (WeftLaneView *self, const WeftLaneList *before)
{
  const WeftLaneList *list = weft_lane_model_get_list (self->model);
  double scroll = find_steady_scroll (self, before, list);
  int added = find_added (before, list);

  weft_lane_view_update_scroll (self);
  gtk_adjustment_set_value (self->scroll, scroll);
  place_cursor (self, find_cursor (self, list));
  if (self->wants_best_match && !weft_lane_model_is_busy (self->model))
    choose_best_match (self, list);
  else if (self->has_lane_to_reveal)
    reveal_lane (self, &self->lane_to_reveal);
  if (added >= 0)
    scroll_to_row (self, added);
  weft_lane_view_update_tip (self);
  gtk_widget_queue_allocate (GTK_WIDGET (self));
}

/* What is found would otherwise be out of sight, and so would the cursor's lane afterwards. */
static void
on_search_changed (WeftLaneView *self)
{
  const WeftLaneKey *key = weft_lane_view_get_cursor_key (self);

  gtk_adjustment_set_value (self->scroll, 0);
  self->has_lane_to_reveal = key != NULL;
  if (key)
    self->lane_to_reveal = *key;
}

static void
on_selection_changed (WeftLaneView *self)
{
  const WeftLaneKey *lane = weft_selection_get_lane (self->selection);
  const WeftLaneKey *cursor = weft_lane_view_get_cursor_key (self);

  if (lane && !(cursor && weft_lane_key_equal (lane, cursor)))
    reveal_lane (self, lane);
  weft_lane_view_update_actions (self);
  describe (self);
}

static void
on_range_changed (WeftLaneView *self)
{
  WeftRange range = weft_viewport_get_range (self->viewport),
            target = weft_viewport_get_target (self->viewport);

  if (range.begin == target.begin && range.end == target.end)
    describe (self);
  weft_lane_view_hide_tip (self);
  weft_lane_view_update_tip (self);
}

void
weft_lane_view_init_cursor (WeftLaneView *self)
{
  weft_watch (self->model, "changed", on_list_changed, self);
  weft_watch (self->model, "notify::search", on_search_changed, self);
  weft_watch (self->session, "reveal-lane", reveal_lane, self);
  weft_watch (self->session, "notify::time-style", describe, self);
  weft_watch (self->selection, "changed", on_selection_changed, self);
  weft_watch (self->viewport, "changed", on_range_changed, self);
  describe (self);
}

void
weft_lane_view_choose_best_match (WeftLaneView *self)
{
  self->wants_best_match = TRUE;
  if (!weft_lane_model_is_busy (self->model))
    choose_best_match (self, weft_lane_model_get_list (self->model));
  gtk_widget_grab_focus (GTK_WIDGET (self));
}
