#include "ui/timeline/weft-trace-lane.h"

#include <glib/gi18n.h>

#include "core/base/weft-text.h"
#include "core/filter/weft-filter-text.h"
#include "ui/session/weft-describe.h"
#include "ui/timeline/weft-marks.h"
#include "ui/timeline/weft-state-painter.h"

#define TICK_STRIP_HEIGHT 4

struct _WeftTraceLane
{
  WeftLane parent_instance;

  WeftMarkOwner owner;
  WeftLane *interrupts; /* of a CPU */
  int has_states;       /* atomic */
  int cpu;
  const char *thread_name; /* the index's */
  WeftRange seen;
};

G_DEFINE_FINAL_TYPE (WeftTraceLane, weft_trace_lane, WEFT_TYPE_LANE)

static gpointer
weft_trace_lane_compute (WeftTileSource *source,
                         WeftIndex *index,
                         const WeftGrid *grid,
                         gboolean *provisional,
                         GCancellable *cancellable)
{
  WeftTile *tile =
      weft_tile_compute (index, WEFT_TRACE_LANE (source)->owner.lane, grid, cancellable);

  *provisional = tile && tile->provisional;
  return tile;
}

static void
draw_cpu (WeftTraceLane *self, WeftCanvas *canvas)
{
  if (!weft_session_get_catalog (canvas->session)->complete
      && weft_index_get_frontier (weft_session_get_index (canvas->session)) < canvas->range.end)
    weft_marks_draw_density (canvas, self->owner, 0.18);
  weft_canvas_paint_tiles (canvas, WEFT_TILE_SOURCE (self), weft_paint_cpu_tile, NULL);
  weft_canvas_paint_tiles (canvas, WEFT_TILE_SOURCE (self->interrupts), weft_paint_irq_tile, NULL);
}

static void
draw_stateless_thread (WeftTraceLane *self, WeftCanvas *canvas)
{
  double x0 = weft_canvas_time_to_x (canvas, self->seen.begin);
  double x1 = weft_canvas_time_to_x (canvas, self->seen.end);
  double bottom = canvas->y + canvas->height - 3;

  weft_canvas_fill (canvas, x0, x1, bottom - 1, bottom,
                    canvas->palette->states[WEFT_STATE_BLOCKED]);
  if (!weft_marks_draw_density (canvas, self->owner, 0.8))
    weft_canvas_label (canvas, x0, x1, bottom - 9, _ ("Zoom in to see its events"),
                       canvas->palette->dim_text);
}

static void
weft_trace_lane_draw (WeftLane *lane, WeftCanvas *canvas)
{
  WeftTraceLane *self = WEFT_TRACE_LANE (lane);

  if (self->interrupts)
    draw_cpu (self, canvas);
  else if (self->has_states)
    weft_canvas_paint_tiles (canvas, WEFT_TILE_SOURCE (self), weft_paint_thread_tile, NULL);
  else if (self->owner.lane)
    draw_stateless_thread (self, canvas);
  else
    weft_marks_draw_density (canvas, self->owner, 0.8);
  if (self->has_states)
    weft_marks_draw_ticks (canvas, self->owner);
  weft_marks_draw_matches (canvas, self->owner);
}

static char *
name_thread (WeftIndex *index, WeftThreadId id)
{
  WeftThread thread;

  if (id == WEFT_NO_THREAD || !weft_index_get_thread (index, id, &thread))
    return NULL;
  return weft_describe_thread (thread.name, thread.tid, thread.hex_id);
}

static char *
title_interval (WeftIndex *index, const WeftLaneKey *lane, const WeftInterval *interval)
{
  g_autofree char *detail = interval->detail ? weft_text_line (interval->detail, -1) : NULL;
  char *runner = lane->kind == WEFT_LANE_CPU ? name_thread (index, interval->thread) : NULL;

  if (runner)
    return runner;
  if (detail)
    return g_strdup_printf ("%s · %s", weft_state_label (interval->state), detail);
  return g_strdup (weft_state_label (interval->state));
}

/* For a worker: describes an interval of `lane`. */
static void
describe_interval (WeftLaneItem *item,
                   WeftIndex *index,
                   const WeftLaneKey *lane,
                   const WeftInterval *interval)
{
  g_autofree char *waker = NULL;

  item->title = title_interval (index, lane, interval);
  item->range = (WeftRange){ interval->begin, interval->end };
  item->has_interval = TRUE;
  item->interval = *interval;

  if (interval->waker_kind == WEFT_WAKER_THREAD)
    waker = name_thread (index, interval->waker_thread);
  else if (interval->waker_kind != WEFT_WAKER_NONE && interval->waker_name)
    waker = weft_text_line (interval->waker_name, -1);
  if (waker)
    item->text = g_strdup_printf (_ ("Woken by %s"), waker);
  else if (lane->kind == WEFT_LANE_THREAD && interval->cpu >= 0
           && weft_state_is_running (interval->state))
    item->text = g_strdup_printf (_ ("On CPU %d"), interval->cpu);
  else if (lane->kind == WEFT_LANE_THREAD && interval->cpu >= 0
           && weft_state_is_runnable (interval->state))
    item->text = g_strdup_printf (_ ("Waiting for CPU %d"), interval->cpu);
}

/* An interrupt is seldom as wide as the pointer's aim. */
static gboolean
pick_interrupt (const WeftLaneKey *band,
                WeftIndex *index,
                WeftTime time,
                gint64 slack,
                WeftLaneItem *item)
{
  WeftInterval interval;

  if (!weft_interval_at (index, band, time, &interval))
    return FALSE;
  if (interval.state == WEFT_STATE_ABSENT)
    {
      WeftTime nearest =
          time - interval.begin < interval.end - time ? interval.begin - 1 : interval.end;

      if (ABS (nearest - time) > slack || !weft_interval_at (index, band, nearest, &interval))
        return FALSE;
    }
  if (interval.state != WEFT_STATE_IRQ && interval.state != WEFT_STATE_SOFTIRQ)
    return FALSE;
  describe_interval (item, index, band, &interval);
  return TRUE;
}

static gboolean
weft_trace_lane_pick (WeftLane *lane,
                      WeftIndex *index,
                      WeftTime time,
                      gint64 slack,
                      double y,
                      WeftLaneItem *item)
{
  WeftTraceLane *self = WEFT_TRACE_LANE (lane);
  gboolean on_ticks = y >= weft_lane_get_height (lane) - TICK_STRIP_HEIGHT
                      || (!self->interrupts && y < TICK_STRIP_HEIGHT);
  WeftInterval interval;

  if (!weft_trace_lane_has_states (self))
    return weft_marks_pick (self->owner, index, time, slack, item);
  if (on_ticks && weft_marks_pick (self->owner, index, time, slack, item))
    return TRUE;
  if (self->interrupts && y < WEFT_IRQ_BAND_HEIGHT
      && pick_interrupt (weft_lane_get_key (self->interrupts), index, time, slack, item))
    return TRUE;
  if (!weft_interval_at (index, self->owner.lane, time, &interval)
      || interval.state == WEFT_STATE_ABSENT)
    return FALSE;
  describe_interval (item, index, self->owner.lane, &interval);
  return TRUE;
}

static void
weft_trace_lane_finalize (GObject *object)
{
  WeftTraceLane *self = WEFT_TRACE_LANE (object);

  g_clear_object (&self->interrupts);
  G_OBJECT_CLASS (weft_trace_lane_parent_class)->finalize (object);
}

static void
weft_trace_lane_class_init (WeftTraceLaneClass *class)
{
  G_OBJECT_CLASS (class)->finalize = weft_trace_lane_finalize;
  WEFT_TILE_SOURCE_CLASS (class)->compute = weft_trace_lane_compute;
  WEFT_TILE_SOURCE_CLASS (class)->free_tile = (GDestroyNotify) weft_tile_unref;
  WEFT_LANE_CLASS (class)->draw = weft_trace_lane_draw;
  WEFT_LANE_CLASS (class)->pick = weft_trace_lane_pick;
}

static void
weft_trace_lane_init (WeftTraceLane *self)
{
  self->cpu = -1;
}

static WeftTraceLane *
new_for_key (WeftLaneKey key)
{
  WeftTraceLane *self = g_object_new (WEFT_TYPE_TRACE_LANE, NULL);

  weft_lane_set_key (WEFT_LANE (self), &key);
  self->owner.lane = weft_lane_get_key (WEFT_LANE (self));
  return self;
}

WeftLane *
weft_trace_lane_new_for_cpu (WeftTrace *trace, const WeftCpu *cpu)
{
  WeftTraceLane *self = new_for_key (weft_lane_key_for_cpu (cpu, WEFT_LANE_CPU));
  g_autofree char *title = g_strdup_printf (_ ("CPU %d"), cpu->number);

  self->interrupts = WEFT_LANE (new_for_key (weft_lane_key_for_cpu (cpu, WEFT_LANE_IRQ)));
  self->has_states = TRUE;
  self->cpu = cpu->number;
  weft_lane_set_title (WEFT_LANE (self), title,
                       trace->machines->len > 1 && cpu->machine < trace->machines->len
                           ? trace->machines->pdata[cpu->machine]
                           : NULL);
  weft_lane_set_height (WEFT_LANE (self), WEFT_CPU_LANE_HEIGHT);
  return WEFT_LANE (self);
}

WeftLane *
weft_trace_lane_new_for_thread (const WeftThread *thread)
{
  WeftTraceLane *self = new_for_key (weft_lane_key_for_thread (thread));

  weft_trace_lane_update_thread (self, thread);
  return WEFT_LANE (self);
}

WeftLane *
weft_trace_lane_new_for_stream (WeftTrace *trace, guint index)
{
  WeftTraceLane *self = g_object_new (WEFT_TYPE_TRACE_LANE, NULL);
  const WeftStream *stream = weft_trace_stream (trace, index);
  g_autofree char *cpu = stream->cpu >= 0 ? g_strdup_printf (_ ("CPU %d"), stream->cpu) : NULL;

  self->owner.stream = index;
  self->cpu = stream->cpu;
  weft_lane_set_title (WEFT_LANE (self), stream->name,
                       trace->sources->len > 1 ? stream->source->name : cpu);
  return WEFT_LANE (self);
}

void
weft_trace_lane_update_thread (WeftTraceLane *self, const WeftThread *thread)
{
  g_autofree char *id = NULL;
  g_autofree char *subtitle = NULL;

  g_atomic_int_set (&self->has_states, thread->has_states);
  self->seen = thread->seen;
  if (self->thread_name == thread->name)
    return;
  self->thread_name = thread->name;
  id = weft_thread_format_id (thread);
  subtitle = *thread->name ? g_strjoin (" · ", id, thread->host, NULL) : g_strdup (thread->host);
  weft_lane_set_title (WEFT_LANE (self), *thread->name ? thread->name : id, subtitle);
}

gboolean
weft_trace_lane_has_states (WeftTraceLane *self)
{
  return g_atomic_int_get (&self->has_states);
}

gboolean
weft_trace_lane_has_gap (WeftTraceLane *self, const WeftGap *gap)
{
  const WeftLaneKey *lane = self->owner.lane;

  if (lane != NULL)
    return lane->kind != WEFT_LANE_THREAD && weft_gap_concerns (gap, lane->machine, self->cpu);
  if (gap->stream >= 0)
    return gap->stream == (int) self->owner.stream;
  return gap->diagnostic.cpu < 0 || gap->diagnostic.cpu == self->cpu;
}

char *
weft_trace_lane_dup_filter (WeftTraceLane *self, const WeftTrace *trace, const WeftCatalog *catalog)
{
  if (self->owner.lane != NULL)
    return weft_filter_clause_for_lane (trace, catalog, self->owner.lane);
  return weft_filter_clause_for_stream (trace, weft_trace_stream (trace, self->owner.stream));
}

char *
weft_thread_format_id (const WeftThread *thread)
{
  if (thread->hex_id)
    return g_strdup_printf ("0x%" G_GINT64_MODIFIER "x", thread->tid);
  return g_strdup_printf ("%" G_GINT64_FORMAT, thread->tid);
}
