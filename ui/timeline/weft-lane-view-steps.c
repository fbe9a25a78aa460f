/* Steps through the states and events of the cursor's lane. */
#include "ui/timeline/weft-lane-view-private.h"

#include "core/filter/weft-filter-text.h"
#include "ui/timeline/weft-trace-lane.h"

/* A held key must not run on long after it is let go. */
#define MAX_WAITING_STEPS 16

typedef struct
{
  WeftLaneStep step;
  WeftIndex *index;
  WeftRowList *rows; /* for events */
  gboolean has_lane;
  WeftLaneKey lane;
  WeftRange from;
  gboolean on_event;
  WeftEventId event;
  WeftInterval interval;
} Walk;

static void
walk_free (gpointer data)
{
  Walk *walk = data;

  g_clear_pointer (&walk->rows, weft_row_list_unref);
  weft_index_unref (walk->index);
  g_free (walk);
}

static gboolean
find_event (Walk *walk, GCancellable *cancellable)
{
  /* A selection that is being extended has the events at its end already. */
  WeftTime edge = walk->step.backward ? walk->from.begin : walk->from.end + walk->step.extends;
  WeftEventId anchor = walk->on_event ? walk->event : weft_event_id_at (edge);
  g_autoptr (WeftRowPage) page = NULL;
  const WeftEventId *found;

  if (walk->on_event && !walk->step.backward)
    anchor.bit++;
  page =
      weft_row_list_fetch (walk->rows, &anchor, walk->step.backward ? -1 : 0, 1, cancellable, NULL);
  if (!page || page->rows->len == 0)
    return FALSE;
  found = &g_array_index (page->rows, WeftRow, 0).id;
  walk->event = *found;
  return (weft_event_id_compare (found, &anchor) < 0) == walk->step.backward;
}

/* Starts from `from`, and takes the state that holds the time just beyond it. */
static gboolean
find_state (Walk *walk)
{
  WeftTime time = walk->step.backward ? walk->from.begin - 1 : walk->from.end;
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (walk->index);

  while (time >= trace->range.begin && time < trace->range.end
         && weft_interval_at (walk->index, &walk->lane, time, &walk->interval))
    {
      if (walk->interval.state != WEFT_STATE_ABSENT)
        return TRUE;
      time = walk->step.backward ? MIN (walk->interval.begin, time) - 1
                                 : MAX (walk->interval.end, time + 1);
    }
  return FALSE;
}

static gpointer
take_step (gpointer input, GCancellable *cancellable, GError **error)
{
  Walk *walk = input;

  return (walk->step.by_event ? find_event (walk, cancellable) : find_state (walk)) ? walk : NULL;
}

static void
arrive (WeftLaneView *self, const Walk *walk)
{
  const WeftLaneKey *lane = walk->has_lane ? &walk->lane : NULL;
  WeftRange range = { walk->event.order, walk->event.order }, selected;

  if (!walk->step.by_event)
    range = weft_range_intersect ((WeftRange){ walk->interval.begin, walk->interval.end },
                                  weft_session_get_trace (self->session)->range);

  if (walk->step.extends && weft_selection_get_range (self->selection, &selected))
    weft_selection_select_range (self->selection, weft_range_union (range, selected), lane);
  else if (walk->step.by_event)
    weft_selection_select_event (self->selection, &walk->event, lane);
  else
    weft_selection_select_interval (self->selection, range, lane, &walk->interval);
  if (walk->step.extends || !weft_range_overlaps (range, weft_viewport_get_target (self->viewport)))
    weft_viewport_reveal (self->viewport,
                          walk->step.backward == walk->step.extends ? range.begin : range.end);
}

/* The events of the cursor's lane that pass the filter. */
static WeftRowList *
list_events (WeftLaneView *self)
{
  WeftMatches *matches = weft_session_get_filter (self->session);
  g_autofree char *text = weft_lane_view_dup_lane_filter (self);
  g_autoptr (WeftFilter) filter =
      text ? weft_filter_new (weft_session_get_trace (self->session), text, NULL, NULL) : NULL;

  if (!filter)
    return weft_row_list_ref (weft_matches_get_rows (matches));
  return weft_row_list_new (weft_session_get_index (self->session), filter);
}

static void
start_step (WeftLaneView *self, WeftLaneStep step)
{
  const WeftLaneKey *lane = weft_lane_view_get_cursor_key (self);
  const WeftLaneKey *selected_lane = weft_selection_get_lane (self->selection);
  const WeftInterval *interval = weft_selection_get_interval (self->selection);
  const WeftEventId *event = weft_selection_get_event (self->selection);
  WeftRange sight = weft_viewport_get_target (self->viewport);
  WeftTime edge = step.backward ? sight.end : sight.begin;
  Walk *walk = g_new (Walk, 1);

  step.by_event |= !lane
                   || (WEFT_IS_TRACE_LANE (self->cursor_lane)
                       && !weft_trace_lane_has_states (WEFT_TRACE_LANE (self->cursor_lane)));
  *walk = (Walk){ step, weft_index_ref (weft_session_get_index (self->session)),
                  .has_lane = lane != NULL, .from = { edge, edge }, .on_event = event != NULL };
  if (lane)
    walk->lane = *lane;
  if (event)
    walk->event = *event;
  weft_selection_get_range (self->selection, &walk->from);
  if (step.by_event)
    walk->rows = list_events (self);
  else if (interval && selected_lane && weft_lane_key_equal (lane, selected_lane))
    walk->from = (WeftRange){ interval->begin, interval->end };
  weft_job_start (self->stepper, walk);
}

static void
on_stepped (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  WeftLaneView *self = owner;

  if (!result)
    {
      g_array_set_size (self->steps, 0);
      gtk_widget_error_bell (GTK_WIDGET (self));
      return;
    }
  arrive (self, result);
  if (self->steps->len > 0)
    {
      start_step (self, g_array_index (self->steps, WeftLaneStep, 0));
      g_array_remove_index (self->steps, 0);
    }
}

void
weft_lane_view_step (WeftLaneView *self, WeftLaneStep step)
{
  weft_job_cancel (self->chooser);
  if (!weft_job_is_busy (self->stepper))
    {
      g_array_set_size (self->steps, 0);
      start_step (self, step);
    }
  else if (self->steps->len < MAX_WAITING_STEPS)
    g_array_append_val (self->steps, step);
}

char *
weft_lane_view_dup_lane_filter (WeftLaneView *self)
{
  const char *filter = weft_matches_get_text (weft_session_get_filter (self->session));
  g_autofree char *own = NULL;

  if (!WEFT_IS_TRACE_LANE (self->cursor_lane))
    return NULL;
  own = weft_trace_lane_dup_filter (WEFT_TRACE_LANE (self->cursor_lane),
                                    weft_session_get_trace (self->session),
                                    weft_session_get_catalog (self->session));
  return weft_filter_keep_only (g_strcmp0 (filter, own) != 0 ? filter : NULL, own);
}

void
weft_lane_view_init_stepping (WeftLaneView *self)
{
  static const WeftJobFuncs funcs = { take_step, on_stepped, walk_free };

  self->stepper = weft_job_new (&funcs, self);
  self->steps = g_array_new (FALSE, FALSE, sizeof (WeftLaneStep));
}
