/* Splits the time that a thread ran, or was ready to, by what its CPU did meanwhile. */
#include "core/analysis/causes/weft-why-private.h"
#include "core/state/weft-linux.h"

#define MS 1000000
/* Every wake-up by an interrupt has the rest of that to wait for. */
#define MIN_STEP_NS 100000
/* The kernel traces the begin of a page fault only. Those this close are taken to fill the time. */
#define MAX_FAULT_NS 200000
/* Amid such a burst, one may take this many times as long, as when it needs a new page table. */
#define MAX_FAULT_RATIO 100
#define MIN_BURST 16
/* A wake-up under way does not keep a CPU from going idle for this long. */
#define MIN_PASSED_OVER_NS (1 * MS)
/* Nor does an idle CPU take this long to wake up. */
#define MIN_THROTTLED_NS (8 * MS)

typedef struct
{
  WeftRange range;
  const char *name;
} Part;

/* Hands `step` to `next` in pieces, of which `parts` get another cause, if they matter. */
static void
split (WeftWalk *walk,
       WeftWhyStep step,
       const GArray *parts,
       WeftCause cause,
       void (*next) (WeftWalk *, WeftWhyStep))
{
  gint64 total = 0;
  gboolean matters;

  for (guint i = 0; i < parts->len; i++)
    total += g_array_index (parts, Part, i).range.end - g_array_index (parts, Part, i).range.begin;
  matters = walk->is_fine
            || (total >= MIN_STEP_NS && total > (step.end - step.begin) / (total >= MS ? 10 : 2));
  for (guint i = 0; matters && i < parts->len; i++)
    {
      const Part *part = &g_array_index (parts, Part, i);
      WeftWhyStep taken = step;

      taken.begin = i > 0 ? part[-1].range.end : step.begin;
      taken.end = part->range.begin;
      next (walk, taken);
      taken.begin = part->range.begin;
      taken.end = part->range.end;
      taken.cause = cause;
      taken.device = part->name;
      taken.behind = NULL;
      taken.is_cpu_idle = FALSE;
      next (walk, taken);
      if (i + 1 == parts->len)
        step.begin = taken.end;
    }
  next (walk, step);
}

static void
add_part (GArray *parts, const WeftWhyStep *step, WeftRange range, const char *name)
{
  Part part = { weft_range_intersect (range, (WeftRange){ step->begin, step->end }), name };
  Part *last = parts->len > 0 ? &g_array_index (parts, Part, parts->len - 1) : NULL;

  if (part.range.end <= part.range.begin)
    return;
  if (last != NULL && last->range.end == part.range.begin && last->name == name)
    last->range.end = part.range.end;
  else
    g_array_append_val (parts, part);
}

static WeftIntervals *
open_lane (const WeftWalk *walk, const WeftWhyStep *step, WeftLaneKind kind)
{
  return weft_intervals_new (walk->index, &(WeftLaneKey){ kind, step->thread->machine, step->cpu },
                             (WeftRange){ step->begin, step->end });
}

/* `levels` reads the CPU's interrupts, over at least the step. */
static void
split_levels (WeftWalk *walk, WeftWhyStep step, WeftIntervals *levels)
{
  g_autoptr (GArray) parts = g_array_new (FALSE, FALSE, sizeof (Part));
  WeftInterval level;

  weft_intervals_seek (levels, step.begin);
  while (weft_intervals_next (levels, &level) && level.begin < step.end)
    if (level.state == WEFT_STATE_IRQ || level.state == WEFT_STATE_SOFTIRQ)
      add_part (parts, &step, (WeftRange){ level.begin, level.end },
                level.detail != NULL ? level.detail : weft_state_name (level.state));
  split (walk, step, parts, WEFT_CAUSE_INTERRUPTS, weft_walk_emit);
}

static void
split_interrupts (WeftWalk *walk, WeftWhyStep step)
{
  g_autoptr (WeftIntervals) levels = NULL;

  if (step.end - step.begin < (walk->is_fine ? 1 : MIN_STEP_NS))
    weft_walk_emit (walk, step);
  else
    split_levels (walk, step, levels = open_lane (walk, &step, WEFT_LANE_IRQ));
}

void
weft_walk_running (WeftWalk *walk, WeftWhyStep step)
{
  g_autoptr (GArray) bursts = g_array_new (FALSE, FALSE, sizeof (Part));
  g_autoptr (WeftLaneReader) faults =
      weft_clues_open (walk->clues, WEFT_CLUE_FAULT, step.thread->machine, step.cpu,
                       (WeftRange){ step.begin, step.end });
  WeftTime since = WEFT_TIME_NONE; /* the begin of slow faults that the burst may go on after */
  gint64 n_close = 0, close_ns = 0;
  WeftClue fault;

  while (weft_clues_next (faults, &fault))
    {
      gint64 gap = fault.next - fault.time;

      if (since == WEFT_TIME_NONE)
        since = fault.time;
      if (fault.time >= step.begin && gap <= MAX_FAULT_NS)
        {
          add_part (bursts, &step, (WeftRange){ since, fault.next }, NULL);
          n_close++;
          close_ns += gap;
        }
      else if (n_close >= MIN_BURST && (fault.next - since) / MAX_FAULT_RATIO < close_ns / n_close)
        continue;
      else
        n_close = close_ns = 0;
      since = WEFT_TIME_NONE;
    }
  step.cause = WEFT_CAUSE_OWN_WORK;
  split (walk, step, bursts, WEFT_CAUSE_PAGE_FAULTS, split_interrupts);
}

/* When Linux ran nothing, or a normal thread, rather than this one: it does so only once a budget
 * is used up. A normal thread that was there first may just be slow to leave the kernel. */
static WeftRange
find_throttled (const WeftWalk *walk, const WeftWhyStep *step, WeftRange wait)
{
  WeftLaneKey cpu = { WEFT_LANE_CPU, step->thread->machine, step->cpu };
  g_autoptr (WeftIntervals) holders = NULL;
  WeftRange throttled = WEFT_RANGE_NONE;
  WeftInterval holder;

  if (wait.end - wait.begin < MIN_PASSED_OVER_NS || step->thread->hex_id)
    return throttled;
  holders = weft_intervals_new (walk->index, &cpu, wait);
  while (weft_intervals_next (holders, &holder))
    {
      WeftRange part = weft_range_intersect (wait, (WeftRange){ holder.begin, holder.end });
      gboolean is_idle = holder.state == WEFT_STATE_IDLE;

      if (!is_idle
          && !(weft_thread_is_real_time (step->thread, step->priority) && holder.priority >= 0))
        continue;
      if (holder.begin >= wait.begin ? part.end - part.begin >= MIN_PASSED_OVER_NS
                                     : is_idle && part.end - part.begin >= MIN_THROTTLED_NS)
        throttled = (WeftRange){ throttled.begin != WEFT_TIME_NONE ? throttled.begin : part.begin,
                                 part.end };
    }
  return throttled;
}

static gboolean
is_inversion (const WeftWalk *walk, const WeftWhyStep *step, int behind_priority)
{
  return walk->depth > 1 && weft_thread_is_real_time (walk->chain[0], walk->wait.priority)
         && step->behind != walk->chain[0] && walk->wait.priority != WEFT_NO_PRIORITY
         && behind_priority > walk->wait.priority && step->priority > walk->wait.priority;
}

void
weft_walk_runnable (WeftWalk *walk, WeftWhyStep step, WeftRange wait, gboolean is_cpu_sure)
{
  WeftRange throttled = is_cpu_sure ? find_throttled (walk, &step, wait) : WEFT_RANGE_NONE;
  g_autoptr (WeftIntervals) holders = open_lane (walk, &step, WEFT_LANE_CPU);
  g_autoptr (WeftIntervals) levels = open_lane (walk, &step, WEFT_LANE_IRQ);
  WeftInterval holder;

  while (step.begin < step.end && weft_intervals_next (holders, &holder)
         && !weft_progress_is_cancelled (walk->progress))
    {
      WeftWhyStep part = step;

      part.end = CLAMP (holder.begin, step.begin, step.end);
      weft_walk_emit (walk, part);
      part.begin = part.end;
      step.begin = part.end = CLAMP (holder.end, part.begin, step.end);
      part.is_cpu_idle = holder.state == WEFT_STATE_IDLE;
      if (holder.thread < walk->catalog->threads->len)
        {
          part.behind = weft_catalog_thread (walk->catalog, holder.thread);
          part.cause = is_inversion (walk, &part, holder.priority) ? WEFT_CAUSE_INVERSION
                                                                   : WEFT_CAUSE_PREEMPTED;
        }
      if (part.begin >= throttled.begin && part.end <= throttled.end)
        {
          part.cause = WEFT_CAUSE_THROTTLED;
          weft_walk_emit (walk, part);
        }
      else
        split_levels (walk, part, levels);
    }
  weft_walk_emit (walk, step);
}
