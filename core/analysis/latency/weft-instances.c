/* Reads instances off the lanes, where each is the time between two steps. Lanes are
 * independent, and so are read in parallel. */
#include "core/analysis/latency/weft-instances.h"

#include "core/analysis/latency/weft-cycles.h"
#include "core/base/weft-bisect.h"
#include "core/base/weft-parallel.h"
#include "core/state/weft-linux.h"
#include "core/trace/weft-gaps.h"

#define BATCH_LENGTH 2048
#define N_CALLS 256
#define MAX_NESTED_INTERRUPTS 16

typedef struct
{
  WeftIndex *index;
  const WeftLatencyQuery *query;
  WeftInstancesFunc func;
  gpointer data;
  WeftProgress *progress;
  WeftCatalog *catalog;
  GArray *tracks;
  GPtrArray *threads; /* those that may have instances */
  GArray *gaps;
  GPtrArray *losses;  /* those of each machine */
  gboolean is_choosy; /* the query asks for more than a range and a least duration */
  guint n_lanes;
  GMutex mutex;
  guint n_done;
} Search;

/* The way along one lane. */
typedef struct
{
  Search *search;
  const WeftThread *thread; /* whose cycles are being found */
  const GArray *losses;     /* WeftRange, disjoint and in order: those that concern the lane */
  guint n_steps;
  guint length;
  WeftInstance batch[BATCH_LENGTH];
} Walk;

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

int
weft_instance_compare (gconstpointer a, gconstpointer b)
{
  const WeftInstance *x = a, *y = b;

  if (x->duration_ns != y->duration_ns)
    return ORDER (y->duration_ns, x->duration_ns);
  if (x->start != y->start)
    return ORDER (x->start, y->start);
  if (x->thread.id != y->thread.id)
    return ORDER (x->thread.id, y->thread.id);
  if (x->thread.machine != y->thread.machine)
    return ORDER (x->thread.machine, y->thread.machine);
  return x->cpu != y->cpu ? ORDER (x->cpu, y->cpu) : g_strcmp0 (x->detail, y->detail);
}

void
weft_instance_locate (const WeftInstance *self, WeftReportRow *row)
{
  g_return_if_fail (self != NULL);
  g_return_if_fail (row != NULL);

  row->range = (WeftRange){ self->start, self->start + self->duration_ns };
  row->hex_id = self->hex_id;
  row->has_lane = self->thread.id >= 0 || self->cpu >= 0;
  if (self->thread.id >= 0)
    row->lane = self->thread;
  else
    row->lane = (WeftLaneKey){ WEFT_LANE_CPU, self->thread.machine, self->cpu, 0 };
}

/* `cpu` is -1 for all. */
static GArray *
list_losses (const GArray *gaps, guint machine, int cpu)
{
  GArray *losses = g_array_new (FALSE, FALSE, sizeof (WeftRange));

  for (guint i = 0; i < gaps->len; i++)
    if (weft_gap_concerns (&g_array_index (gaps, WeftGap, i), machine, cpu))
      g_array_append_val (losses, g_array_index (gaps, WeftGap, i).diagnostic.range);
  return weft_ranges_merge (losses);
}

static gboolean
overlaps_loss (const GArray *losses, WeftRange range)
{
  guint low =
      WEFT_BISECT (losses->len, at, g_array_index (losses, WeftRange, at).end < range.begin);

  return low < losses->len && g_array_index (losses, WeftRange, low).begin <= range.end;
}

static void
flush (Walk *walk)
{
  Search *search = walk->search;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&search->mutex);

  search->func (walk->batch, walk->length, search->data);
  walk->length = 0;
}

/* "TOPIC: node NODE: FUNCTION" also goes by its name without the node, as in release 1. */
static gboolean
is_called (const char *name, const char *wanted)
{
  const char *node = name != NULL ? strstr (name, ": node /") : NULL;

  return g_strcmp0 (name, wanted) == 0
         || (node != NULL && strncmp (name, wanted, node - name) == 0
             && g_str_equal (strstr (node + 1, ": ") ?: "", wanted + (node - name)));
}

G_GNUC_NO_INLINE static gboolean
is_chosen (const WeftLatencyQuery *query, const WeftInstance *instance)
{
  return weft_scope_has_cpu (&query->scope, instance->thread.machine, instance->cpu)
         && (query->below_ns == 0 || instance->duration_ns < query->below_ns)
         && !(query->hides_sleeps
              && (weft_syscall_sleeps (instance->detail) || weft_syscall_polls (instance->detail)))
         && (query->group == NULL
             || is_called (weft_instance_get_group (instance, query->kind), query->group));
}

/* Ends the instance that has been put behind the batch, and adds it if the query wants it. */
static inline void
keep (Walk *walk, WeftTime end, gboolean cut_short)
{
  const Search *search = walk->search;
  const WeftLatencyQuery *query = search->query;
  WeftInstance *instance = &walk->batch[walk->length];
  WeftTime start = instance->start;

  instance->duration_ns = end - start;
  if ((cut_short && end == start) || start < query->scope.range.begin
      || start > query->scope.range.end || end - start < query->min_ns
      || (search->is_choosy && !is_chosen (query, instance)))
    return;

  if (cut_short
      || (walk->losses->len > 0 && overlaps_loss (walk->losses, (WeftRange){ start, end })))
    instance->lossy = TRUE;
  if (++walk->length == BATCH_LENGTH)
    flush (walk);
}

static void
emit (Walk *walk, WeftInstance instance, WeftTime end, gboolean cut_short)
{
  walk->batch[walk->length] = instance;
  keep (walk, end, cut_short);
}

/* An instance that starts within the range is followed to its end. */
static gboolean
goes_on (Walk *walk, WeftTime time, gboolean is_open)
{
  if (++walk->n_steps % 4096 == 0 && weft_progress_is_cancelled (walk->search->progress))
    return FALSE;
  return is_open || time <= walk->search->query->scope.range.end;
}

/* Starts just before the range, so that intervals of no length at its begin are met. */
static WeftRange
reading_range (const Walk *walk)
{
  return (WeftRange){ walk->search->query->scope.range.begin - 1, WEFT_TIME_MAX };
}

/* The execve() of a thread that is not the leader returns in the leader's name. */
static void
follow_heir (Walk *walk, WeftInstance instance, WeftThreadId heir)
{
  const WeftCatalog *catalog = walk->search->catalog;
  g_autoptr (WeftIntervals) intervals = NULL;
  WeftInterval interval;
  WeftLaneKey lane;

  if (heir >= catalog->threads->len)
    return;
  lane = weft_lane_key_for_thread (weft_catalog_thread (catalog, heir));
  intervals =
      weft_intervals_new (walk->search->index, &lane, (WeftRange){ lane.birth - 1, WEFT_TIME_MAX });
  while (weft_intervals_next (intervals, &interval) && !interval.entered)
    if (interval.detail == NULL)
      {
        if (interval.exited)
          emit (walk, instance, interval.begin, FALSE);
        return;
      }
}

static void
walk_calls (Walk *walk, const WeftThread *thread)
{
  Search *search = walk->search;
  WeftLaneKey lane = weft_lane_key_for_thread (thread);
  g_autoptr (WeftIntervals) intervals =
      weft_intervals_new (search->index, &lane, reading_range (walk));
  WeftInstance model = { .thread = lane, .name = thread->name, .hex_id = thread->hex_id };
  WeftSyscall calls[N_CALLS];
  guint n_calls = N_CALLS;

  while (n_calls == N_CALLS && !weft_progress_is_cancelled (search->progress))
    {
      n_calls =
          weft_intervals_read_calls (intervals, search->query->scope.range.end, calls, N_CALLS);
      for (const WeftSyscall *call = calls; call < calls + n_calls; call++)
        {
          WeftInstance *instance = &walk->batch[walk->length];

          *instance = model;
          instance->start = call->begin;
          instance->detail = call->name;
          instance->cpu = call->cpu;
          if (G_UNLIKELY (call->state == WEFT_STATE_ABSENT))
            follow_heir (walk, *instance, thread->heir);
          else
            keep (walk, call->end, call->state == WEFT_STATE_UNKNOWN);
        }
    }
}

static void
walk_wakeups (Walk *walk, const WeftThread *thread)
{
  Search *search = walk->search;
  gboolean is_open = FALSE;
  WeftLaneKey lane = weft_lane_key_for_thread (thread);
  WeftInstance instance = { .thread = lane, .name = thread->name, .hex_id = thread->hex_id };
  g_autoptr (WeftIntervals) intervals =
      weft_intervals_new (search->index, &lane, reading_range (walk));
  WeftInterval interval;

  weft_intervals_skip_calls (intervals, weft_syscall_sleeps);
  while (weft_intervals_next (intervals, &interval) && goes_on (walk, interval.begin, is_open))
    {
      if (is_open && interval.state != WEFT_STATE_WOKEN)
        {
          if (weft_state_is_running (interval.state))
            instance.cpu = interval.cpu;
          emit (walk, instance, interval.begin, !weft_state_is_running (interval.state));
        }
      else if (!is_open && interval.state == WEFT_STATE_WOKEN)
        {
          instance.start = interval.begin;
          instance.cpu = interval.cpu;
          instance.detail = weft_waker_get_name (search->catalog, &interval);
        }
      is_open = interval.state == WEFT_STATE_WOKEN;
    }
}

static void
emit_timer (const WeftCycle *cycle, gpointer data)
{
  Walk *walk = data;

  emit (walk,
        (WeftInstance){ cycle->due, 0, weft_lane_key_for_thread (walk->thread), walk->thread->name,
                        NULL, cycle->cpu, walk->thread->hex_id },
        cycle->end, FALSE);
}

static void
emit_cycle (const WeftCycle *cycle, gpointer data)
{
  if (cycle->is_whole)
    emit_timer (cycle, data);
}

static void
walk_cycles (Walk *walk, const WeftThread *thread)
{
  Search *search = walk->search;
  gboolean timers = search->query->kind == WEFT_LATENCY_TIMER;
  WeftRange range = weft_cycles_widen (search->query->scope.range, thread);
  WeftLaneKey lane = weft_lane_key_for_thread (thread);
  g_autoptr (WeftIntervals) intervals = weft_intervals_new (search->index, &lane, range);
  WeftCycleFinder *finder =
      weft_cycle_finder_new (search->index, search->catalog, thread, range,
                             timers ? NULL : emit_cycle, timers ? emit_timer : NULL, walk);
  WeftInterval interval;

  walk->thread = thread;
  weft_intervals_skip_calls (intervals, weft_syscall_sleeps);
  while (weft_intervals_next (intervals, &interval) && goes_on (walk, interval.begin, TRUE))
    weft_cycle_finder_add (finder, &interval);
  weft_cycle_finder_finish (finder);
}

/* Where a softirq that was preempted ends: its thread takes it along, to whichever CPU. */
static WeftTime
find_paused_end (Walk *walk, WeftThreadId carrier, WeftTime paused_at)
{
  const WeftCatalog *catalog = walk->search->catalog;
  WeftLaneKey lane = weft_lane_key_for_thread (weft_catalog_thread (catalog, carrier));
  g_autoptr (WeftIntervals) states =
      weft_intervals_new (walk->search->index, &lane, (WeftRange){ paused_at, WEFT_TIME_MAX });
  WeftInterval state, level = { 0 };

  while (weft_intervals_next (states, &state) && state.state != WEFT_STATE_UNKNOWN)
    {
      WeftLaneKey cpu = { WEFT_LANE_IRQ, lane.machine, state.cpu };
      g_autoptr (WeftIntervals) levels = NULL;

      if (!state.switched_in)
        continue;
      levels =
          weft_intervals_new (walk->search->index, &cpu, (WeftRange){ state.begin, WEFT_TIME_MAX });
      while (weft_intervals_next (levels, &level) && level.state != WEFT_STATE_ABSENT)
        continue;
      if (level.state != WEFT_STATE_ABSENT || !level.paused)
        return level.state == WEFT_STATE_ABSENT && level.exited && level.begin >= state.begin
                   ? level.begin
                   : WEFT_TIME_NONE;
    }
  return WEFT_TIME_NONE;
}

static void
walk_interrupts (Walk *walk, const WeftCpu *cpu)
{
  WeftState wanted =
      walk->search->query->kind == WEFT_LATENCY_IRQ ? WEFT_STATE_IRQ : WEFT_STATE_SOFTIRQ;
  WeftLaneKey lane = weft_lane_key_for_cpu (cpu, WEFT_LANE_IRQ);
  g_autoptr (WeftIntervals) intervals =
      weft_intervals_new (walk->search->index, &lane, reading_range (walk));
  WeftInterval stack[MAX_NESTED_INTERRUPTS], interval;
  g_autoptr (GArray) losses = list_losses (walk->search->gaps, cpu->machine, cpu->number);
  guint depth = 0;

  walk->losses = losses;
  while (weft_intervals_next (intervals, &interval) && goes_on (walk, interval.begin, depth > 0))
    {
      WeftTime end =
          interval.paused && depth > 0 && interval.thread < walk->search->catalog->threads->len
              ? find_paused_end (walk, interval.thread, interval.begin)
          : interval.exited ? interval.begin
                            : WEFT_TIME_NONE;

      if (end != WEFT_TIME_NONE && depth > 0)
        {
          const WeftInterval *entry = &stack[--depth];
          WeftInstance instance = { .start = entry->begin,
                                    .thread = { WEFT_LANE_THREAD, cpu->machine, -1 },
                                    .name = entry->detail != NULL ? entry->detail
                                                                  : weft_state_name (wanted),
                                    .cpu = cpu->number };

          if (entry->state == wanted)
            emit (walk, instance, end, FALSE);
        }
      if (interval.entered && depth < MAX_NESTED_INTERRUPTS)
        stack[depth++] = interval;
      /* What is not resumed has lost its exit. */
      while (depth > 0
             && (stack[depth - 1].state != interval.state
                 || stack[depth - 1].detail != interval.detail))
        depth--;
    }
}

static void
walk_track (Walk *walk, const WeftTrack *track)
{
  Search *search = walk->search;
  WeftTracks *tracks = weft_spans_get_tracks (search->query->spans);
  g_autoptr (WeftBarReader) reader = weft_bar_reader_new (tracks, track, reading_range (walk));
  WeftInstance instance = { .thread = track->thread, .name = track->title };
  WeftThread thread;
  WeftBar bar;

  walk->losses = search->losses->pdata[track->thread.machine];
  if (weft_index_get_thread_by_key (search->index, &track->thread, &thread))
    {
      instance.name = thread.name;
      instance.hex_id = thread.hex_id;
    }
  while (weft_bar_reader_next (reader, &bar) && goes_on (walk, bar.begin, FALSE))
    {
      instance.start = bar.begin;
      instance.detail = bar.name;
      instance.cpu = (int) bar.number - 1;
      if (bar.is_whole)
        emit (walk, instance, bar.end, FALSE);
    }
}

static void
walk_lane (guint item, gpointer data)
{
  static void (*const walks[]) (Walk *, const WeftThread *) = {
    [WEFT_LATENCY_WAKEUP] = walk_wakeups,
    [WEFT_LATENCY_SYSCALL] = walk_calls,
    [WEFT_LATENCY_CYCLE] = walk_cycles,
    [WEFT_LATENCY_TIMER] = walk_cycles,
  };
  Search *search = data;
  const WeftLatencyQuery *query = search->query;
  Walk walk;

  if (weft_progress_is_cancelled (search->progress))
    return;

  walk.search = search;
  walk.n_steps = walk.length = 0;
  if (query->kind == WEFT_LATENCY_SPAN)
    {
      const WeftTrack *track = &g_array_index (search->tracks, WeftTrack, item);

      if (weft_scope_has_thread (&query->scope, &track->thread))
        walk_track (&walk, track);
    }
  else if (query->kind != WEFT_LATENCY_IRQ && query->kind != WEFT_LATENCY_SOFTIRQ)
    {
      const WeftThread *thread = search->threads->pdata[item];

      walk.losses = search->losses->pdata[thread->machine];
      walks[query->kind](&walk, thread);
    }
  else if (weft_scope_get_thread (&query->scope) == NULL)
    walk_interrupts (&walk, &g_array_index (search->catalog->cpus, WeftCpu, item));

  if (walk.length > 0)
    flush (&walk);
  weft_progress_set (search->progress,
                     (g_atomic_int_add (&search->n_done, 1) + 1.0) / search->n_lanes);
}

static GPtrArray *
list_threads (const WeftCatalog *catalog, const WeftScope *scope)
{
  GPtrArray *threads = g_ptr_array_new ();

  for (guint i = 0; i < catalog->threads->len; i++)
    {
      const WeftThread *thread = weft_catalog_thread (catalog, i);
      WeftLaneKey key;

      if (!weft_range_overlaps (thread->seen, scope->range) || !thread->has_states)
        continue;
      key = weft_lane_key_for_thread (thread);
      if (weft_scope_has_thread (scope, &key))
        g_ptr_array_add (threads, (gpointer) thread);
    }
  return threads;
}

gboolean
weft_instances_find (WeftIndex *index,
                     const WeftLatencyQuery *query,
                     WeftInstancesFunc func,
                     gpointer data,
                     WeftProgress *progress,
                     GError **error)
{
  g_return_val_if_fail (index != NULL, FALSE);
  g_return_val_if_fail (query != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  g_autoptr (WeftCatalog) catalog = weft_index_dup_catalog (index);
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);
  g_autoptr (GArray) gaps = weft_gaps_list (trace, catalog->diagnostics);
  g_autoptr (GPtrArray) losses = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  g_autoptr (GArray) tracks = query->kind == WEFT_LATENCY_SPAN
                                  ? weft_tracks_list (weft_spans_get_tracks (query->spans))
                                  : NULL;
  g_autoptr (GPtrArray) threads = list_threads (catalog, &query->scope);
  gboolean on_cpus = query->kind == WEFT_LATENCY_IRQ || query->kind == WEFT_LATENCY_SOFTIRQ;
  Search search = { index, query, func, data, progress, catalog, tracks, threads, gaps, losses };

  for (guint machine = 0; machine < trace->machines->len; machine++)
    g_ptr_array_add (losses, list_losses (gaps, machine, -1));
  search.is_choosy = query->scope.lanes != NULL || query->scope.machine != WEFT_ANY_MACHINE
                     || query->below_ns > 0 || query->hides_sleeps || query->group != NULL;
  search.n_lanes = tracks != NULL ? tracks->len : on_cpus ? catalog->cpus->len : threads->len;
  g_mutex_init (&search.mutex);
  weft_parallel_for (search.n_lanes, weft_index_get_jobs (index), walk_lane, &search);
  g_mutex_clear (&search.mutex);
  return weft_progress_check (progress, error);
}
