/* Collects a few hundred wake-ups at a time. The sort of them that ends most of the thread's sleep
 * starts its cycles, if they are evenly spaced; other wake-ups end waits within a cycle. */
#include "core/analysis/latency/weft-cycles.h"

#include "core/analysis/tracks/weft-clues.h"
#include "core/state/weft-linux.h"

#define BATCH 512
#define OVERLAP 48
#define MIN_CYCLES 6
#define MAX_SORTS 8
#define PERIOD_SAMPLES 31
#define MIN_MARGIN_NS 2000000000
/* No thread has these ids. */
#define BY_TIMER (WEFT_NO_THREAD - 1)
#define BY_SOFTIRQ (WEFT_NO_THREAD - 2)

typedef struct
{
  WeftTime asleep; /* since when it had been, or had meant to be */
  WeftTime due;
  WeftTime ran; /* or WEFT_TIME_NONE */
  const char *call;
  WeftThreadId waker; /* or BY_TIMER, BY_SOFTIRQ, or WEFT_NO_THREAD for any other interrupt */
  int cpu;
  int priority;
  guint is_exact : 1;    /* `due` is the timer's own */
  guint has_rested : 1;  /* `asleep` is the entry of a call that only sleeps */
  guint follows_gap : 1; /* the trace does not show all since the wake-up before */
} Wake;

struct _WeftCycleFinder
{
  const WeftCatalog *catalog;
  const WeftThread *thread;
  WeftCycleFunc on_cycle;
  WeftCycleFunc on_timer;
  gpointer data;

  WeftLaneReader *timers;
  WeftClue timer; /* the next to expire */
  gboolean has_timer;
  WeftInterval previous;
  Wake next; /* as far as it is known */
  GArray *wakes;
  guint n_given; /* of those, whose cycles have been given out */
};

/* Wake-ups by one waker in one call. */
typedef struct
{
  const Wake *wake; /* the latest */
  guint count;
  gint64 slept_ns;
} Sort;

/* The wake-ups that start cycles, as places in `wakes`. */
typedef struct
{
  Wake sort;
  guint starts[BATCH];
  guint n_starts;
  gint64 period_ns;
  gboolean has_bystanders; /* where interrupts are not recorded, they may pass for wakers */
} Rhythm;

WeftRange
weft_cycles_widen (WeftRange range, const WeftThread *thread)
{
  __int128 margin = MAX ((__int128) range.end - range.begin, MIN_MARGIN_NS);

  /* A slow thread too must have enough wake-ups to tell its period by. */
  if (thread != NULL && thread->switches > 0)
    margin = MAX (margin,
                  (__int128) (thread->seen.end - thread->seen.begin) * OVERLAP / thread->switches);
  return (WeftRange){ weft_time_clamp (range.begin - margin),
                      weft_time_clamp (range.end + margin) };
}

WeftCycleFinder *
weft_cycle_finder_new (WeftIndex *index,
                       const WeftCatalog *catalog,
                       const WeftThread *thread,
                       WeftRange range,
                       WeftCycleFunc on_cycle,
                       WeftCycleFunc on_timer,
                       gpointer data)
{
  g_return_val_if_fail (index != NULL, NULL);
  g_return_val_if_fail (catalog != NULL, NULL);
  g_return_val_if_fail (thread != NULL, NULL);

  WeftCycleFinder *self = g_new (WeftCycleFinder, 1);

  *self = (WeftCycleFinder){ catalog, thread, on_cycle, on_timer, data };
  range = weft_range_intersect (range, thread->seen);
  self->timers = weft_clues_open (weft_clues_get (index), WEFT_CLUE_TIMER, thread->machine,
                                  thread->tid, range);
  while ((self->has_timer = weft_clues_next (self->timers, &self->timer))
         && self->timer.time < range.begin)
    continue;
  self->next.asleep = WEFT_TIME_NONE;
  self->wakes = g_array_new (FALSE, FALSE, sizeof (Wake));
  return self;
}

static Wake *
get_wake (const WeftCycleFinder *self, guint place)
{
  return &g_array_index (self->wakes, Wake, place);
}

static gboolean
is_same_sort (const Wake *a, const Wake *b)
{
  return a->waker == b->waker && (a->waker == BY_TIMER || a->call == b->call);
}

static int
compare_times (gconstpointer a, gconstpointer b)
{
  return (*(const gint64 *) a > *(const gint64 *) b) - (*(const gint64 *) a < *(const gint64 *) b);
}

static gint64
get_gap (const WeftCycleFinder *self, const Rhythm *rhythm, guint cycle)
{
  return get_wake (self, rhythm->starts[cycle + 1])->due
         - get_wake (self, rhythm->starts[cycle])->due;
}

static void
find_period (const WeftCycleFinder *self, Rhythm *rhythm)
{
  guint n_gaps = rhythm->n_starts - 1, n_samples = MIN (n_gaps, PERIOD_SAMPLES);
  gint64 gaps[PERIOD_SAMPLES];

  for (guint i = 0; i < n_samples; i++)
    gaps[i] = get_gap (self, rhythm, i * n_gaps / n_samples);
  qsort (gaps, n_samples, sizeof *gaps, compare_times);
  /* Above the median, as catching up makes many short ones. */
  rhythm->period_ns = gaps[(n_samples - 1) * 4 / 5];
}

/* A loop that sleeps for a fixed time after its work is less even than one that keeps to a clock.
 */
static gboolean
is_regular (const WeftCycleFinder *self, const Rhythm *rhythm, guint cycle)
{
  return cycle < rhythm->n_starts - 1
         && ABS (get_gap (self, rhythm, cycle) - rhythm->period_ns)
                < rhythm->period_ns / (rhythm->sort.waker == BY_TIMER ? 4 : 10);
}

static gboolean
is_catching_up (const WeftCycleFinder *self, const Rhythm *rhythm, guint cycle)
{
  return cycle < rhythm->n_starts - 1 && get_gap (self, rhythm, cycle) < rhythm->period_ns / 2;
}

/* Whether one of the two cycles before or after is regular. If they run out, it is `at_edge`, or
 * whether the thread was still catching up. */
static gboolean
is_near_regular (const WeftCycleFinder *self,
                 const Rhythm *rhythm,
                 guint cycle,
                 int step,
                 gboolean at_edge)
{
  for (guint n_others = 0; n_others < 2; n_others += !is_catching_up (self, rhythm, cycle))
    {
      if ((cycle += step) >= rhythm->n_starts - 1)
        return at_edge;
      if (is_regular (self, rhythm, cycle))
        return TRUE;
      at_edge |= step > 0 && is_catching_up (self, rhythm, cycle);
    }
  return FALSE;
}

/* A new sort takes the place of the rarest, and of those the one that was seen longest ago. */
static Sort *
find_sort (Sort *sorts, const Wake *wake)
{
  Sort *rarest = sorts;

  for (Sort *sort = sorts; sort < sorts + MAX_SORTS; sort++)
    {
      if (sort->wake == NULL || is_same_sort (sort->wake, wake))
        return sort;
      if (sort->count < rarest->count
          || (sort->count == rarest->count && sort->wake < rarest->wake))
        rarest = sort;
    }
  *rarest = (Sort){ 0 };
  return rarest;
}

static gboolean
choose_sort (const WeftCycleFinder *self, Rhythm *rhythm)
{
  Sort sorts[MAX_SORTS] = { 0 }, *best = NULL;

  for (guint i = 0; i < self->wakes->len; i++)
    {
      const Wake *wake = get_wake (self, i);
      Sort *sort = find_sort (sorts, wake);

      sort->wake = wake;
      sort->count++;
      sort->slept_ns += MAX (wake->due - wake->asleep, 0);
    }
  for (guint j = 0; j < MAX_SORTS; j++)
    if (sorts[j].count > MIN_CYCLES
        && (best == NULL || sorts[j].wake->waker == BY_TIMER
            || (best->wake->waker != BY_TIMER && sorts[j].slept_ns > best->slept_ns)))
      best = &sorts[j];
  if (best != NULL)
    rhythm->sort = *best->wake;
  return best != NULL;
}

/* Whether a wake-up of another sort comes from the usual interrupt all the same. */
static gboolean
is_disguised (const WeftCycleFinder *self, const Rhythm *rhythm, const Wake *wake, WeftTime last)
{
  gint64 period = rhythm->period_ns;

  if (!self->catalog->lacks_interrupts || rhythm->sort.waker == BY_TIMER
      || wake->call != rhythm->sort.call || wake->due - last < period - period / 10)
    return FALSE;
  return wake->waker == WEFT_NO_THREAD
         || (wake->due - wake->asleep < period
             && (wake->due - last + period / 10) % period < period / 5);
}

static gboolean
find_rhythm (const WeftCycleFinder *self, Rhythm *rhythm)
{
  guint n_regular = 0, n_others = 0, n_usual = 0;
  gint64 regular_ns = 0;

  if (!choose_sort (self, rhythm))
    return FALSE;

  for (guint i = 0; i < self->wakes->len; i++)
    if (is_same_sort (&rhythm->sort, get_wake (self, i)))
      rhythm->starts[n_usual++] = i;
  rhythm->n_starts = n_usual;
  find_period (self, rhythm);
  if (rhythm->period_ns <= 0)
    return FALSE;

  rhythm->n_starts = 1;
  for (guint i = rhythm->starts[0] + 1; i < self->wakes->len; i++)
    if (is_same_sort (&rhythm->sort, get_wake (self, i))
        || is_disguised (self, rhythm, get_wake (self, i),
                         get_wake (self, rhythm->starts[rhythm->n_starts - 1])->due))
      rhythm->starts[rhythm->n_starts++] = i;
  rhythm->has_bystanders =
      self->catalog->lacks_interrupts && rhythm->sort.waker != BY_TIMER
      && (rhythm->sort.waker != WEFT_NO_THREAD || n_usual < rhythm->n_starts * 3 / 4);

  /* In the sum of neighbouring gaps, their jitter cancels out. */
  for (guint i = 0; i < rhythm->n_starts; i++)
    if (is_regular (self, rhythm, i))
      {
        n_regular++;
        regular_ns += get_gap (self, rhythm, i);
      }
    else
      n_others += !is_catching_up (self, rhythm, i);
  rhythm->period_ns = regular_ns / MAX (n_regular, 1);
  return n_regular >= MIN_CYCLES && n_regular * 2 >= n_others * 3;
}

/* `is_last` if no wake-up follows those at hand. */
static WeftCycle
make_cycle (const WeftCycleFinder *self, const Rhythm *rhythm, guint place, gboolean is_last)
{
  const Wake *start = get_wake (self, rhythm->starts[place]);
  guint next = place + 1 < rhythm->n_starts ? rhythm->starts[place + 1] : G_MAXUINT;
  WeftCycle cycle = { start->due, start->ran,      start->ran,
                      start->cpu, start->priority, rhythm->period_ns };

  for (guint i = rhythm->starts[place] + 1; i < self->wakes->len + is_last; i++)
    {
      const Wake *wake = i < self->wakes->len ? get_wake (self, i) : &self->next;

      if (wake->follows_gap || wake->asleep == WEFT_TIME_NONE)
        break;
      if (i == next || wake->has_rested
          || (wake->call == start->call && weft_syscall_polls (wake->call)))
        {
          cycle.end = MAX (wake->asleep, cycle.ran);
          cycle.is_whole = TRUE;
          break;
        }
      cycle.is_guess |= rhythm->has_bystanders && wake->call == start->call;
    }
  return cycle;
}

static int
compare_lengths (gconstpointer a, gconstpointer b)
{
  const WeftRange *x = a, *y = b;

  return x->end - x->begin != y->end - y->begin
             ? compare_times (&(gint64){ x->end - x->begin }, &(gint64){ y->end - y->begin })
             : compare_times (&x->begin, &y->begin);
}

/* Gives out the cycles that start before the wake-up `until`, but not a thread's start-up or end.
 */
static void
give_cycles (WeftCycleFinder *self, guint until, gboolean is_last)
{
  g_autoptr (GArray) cycles = NULL;
  g_autoptr (GArray) lengths = NULL;
  WeftTime busy_until = WEFT_TIME_MIN;
  Rhythm rhythm;

  if (!find_rhythm (self, &rhythm))
    return;

  cycles = g_array_new (FALSE, FALSE, sizeof (WeftCycle));
  lengths = g_array_new (FALSE, FALSE, sizeof (WeftRange));
  for (guint i = 0; i < rhythm.n_starts; i++)
    {
      WeftCycle cycle = make_cycle (self, &rhythm, i, is_last);

      cycle.is_first = !is_near_regular (self, &rhythm, i, -1, FALSE);
      if (cycle.ran == WEFT_TIME_NONE
          || (!is_regular (self, &rhythm, i)
              && (cycle.is_first
                  || !is_near_regular (self, &rhythm, i, 1, self->thread->death == WEFT_TIME_MAX))))
        continue;
      if (cycle.is_whole && cycle.due >= busy_until)
        g_array_append_vals (lengths, &(WeftRange){ cycle.due, cycle.end }, 1);
      busy_until = cycle.end;
      if (rhythm.starts[i] >= self->n_given && rhythm.starts[i] < until)
        g_array_append_val (cycles, cycle);
    }

  g_array_sort (lengths, compare_lengths);
  for (guint i = 0; i < cycles->len && lengths->len > 0; i++)
    {
      g_array_index (cycles, WeftCycle, i).usual =
          g_array_index (lengths, WeftRange, (lengths->len - 1) / 2);
      self->on_cycle (&g_array_index (cycles, WeftCycle, i), self->data);
    }
}

static void
set_running (WeftCycleFinder *self, const WeftInterval *interval, WeftTime time)
{
  Wake *wake = self->wakes->len > 0 ? get_wake (self, self->wakes->len - 1) : NULL;

  if (wake == NULL || wake->ran != WEFT_TIME_NONE || self->next.follows_gap)
    return;
  wake->ran = MAX (time, wake->due);
  wake->cpu = interval->cpu;
  wake->priority = interval->priority;
  if (wake->is_exact && self->on_timer != NULL)
    self->on_timer (&(WeftCycle){ wake->due, wake->ran, wake->ran, wake->cpu, wake->priority },
                    self->data);
}

/* A batch keeps some wake-ups on either side of those whose cycles it gives out. */
static void
add_wake (WeftCycleFinder *self, WeftTime due, WeftThreadId waker)
{
  self->next.due = due;
  self->next.ran = WEFT_TIME_NONE;
  self->next.waker = waker;
  g_array_append_val (self->wakes, self->next);
  self->next = (Wake){ WEFT_TIME_NONE };
  if (self->wakes->len < BATCH)
    return;

  if (self->on_cycle != NULL)
    give_cycles (self, BATCH - OVERLAP, FALSE);
  g_array_remove_range (self->wakes, 0, BATCH - 2 * OVERLAP);
  self->n_given = OVERLAP;
}

/* A timer that is already due when it is set wakes a thread that has not left its CPU. */
static gboolean
add_timers (WeftCycleFinder *self, WeftTime until)
{
  gboolean has_woken = FALSE;

  for (; self->has_timer && self->timer.time <= until;
       self->has_timer = weft_clues_next (self->timers, &self->timer))
    {
      if (self->next.asleep == WEFT_TIME_NONE)
        self->next.asleep = self->timer.since;
      self->next.is_exact = has_woken = TRUE;
      add_wake (self, self->timer.due, BY_TIMER);
      if (weft_state_is_running (self->previous.state))
        set_running (self, &self->previous, self->timer.time);
    }
  return has_woken;
}

/* Where only the kernel's flags are known, they still tell a reply from the network from a timer.
 */
static WeftThreadId
name_waker (const WeftInterval *woken, const char *call)
{
  if (weft_syscall_sleeps (call)
      || (woken->waker_kind >= WEFT_WAKER_IRQ && woken->waker_work == WEFT_INTERRUPT_TIMER))
    return BY_TIMER;
  return woken->waker_kind == WEFT_WAKER_SOFTIRQ ? BY_SOFTIRQ : woken->waker_thread;
}

void
weft_cycle_finder_add (WeftCycleFinder *self, const WeftInterval *interval)
{
  gboolean by_own_timer = add_timers (self, interval->begin);
  Wake *next = &self->next;

  if (interval->state == WEFT_STATE_WOKEN && self->previous.state == WEFT_STATE_BLOCKED
      && !by_own_timer && next->asleep != WEFT_TIME_NONE)
    add_wake (self, interval->begin, name_waker (interval, next->call));
  else if (weft_state_is_running (interval->state))
    set_running (self, interval, interval->begin);
  else if (interval->state == WEFT_STATE_UNKNOWN || interval->state == WEFT_STATE_OFF_CPU)
    *next = (Wake){ WEFT_TIME_NONE, .follows_gap = TRUE };

  if (interval->entered && !next->has_rested && weft_syscall_sleeps (interval->detail))
    {
      next->asleep = interval->begin;
      next->has_rested = TRUE;
    }
  if (interval->state == WEFT_STATE_BLOCKED && self->previous.state != WEFT_STATE_BLOCKED)
    {
      next->asleep = next->has_rested ? next->asleep : interval->begin;
      next->call = interval->detail;
    }
  self->previous = *interval;
}

void
weft_cycle_finder_finish (WeftCycleFinder *self)
{
  g_return_if_fail (self != NULL);

  if (self->on_cycle != NULL)
    give_cycles (self, G_MAXUINT, TRUE);
  g_clear_pointer (&self->timers, weft_lane_reader_free);
  g_array_unref (self->wakes);
  g_free (self);
}
