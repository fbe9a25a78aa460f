/* Late cycles and starved threads, from one reading of each thread's lane. */
#include <glib/gi18n-lib.h>

#include "core/analysis/causes/weft-why-text.h"
#include "core/analysis/findings/weft-finding.h"
#include "core/analysis/latency/weft-cycles.h"
#include "core/base/weft-bisect.h"
#include "core/base/weft-parallel.h"
#include "core/base/weft-time-text.h"
#include "core/state/weft-linux.h"

#define MAX_CASES 8     /* of a thread, whose causes are looked into */
#define MAX_THREADS 64U /* likewise */
#define MAX_SAMPLES 256
#define MIN_WAITS 8
#define MIN_WAIT_RATIO 20

#define MIN_INVERSION_NS (1 * WEFT_MS)
#define NORMAL_STARVED_NS (100 * WEFT_MS)
#define REAL_TIME_STARVED_NS (10 * WEFT_MS)
#define LONG_STARVED_NS (1000 * WEFT_MS)

typedef struct
{
  WeftFinding finding;
  WeftCycle cycle;
} Case;

/* The worst cases of one kind. */
typedef struct
{
  Case worst[MAX_CASES + 1];
  guint n_worst;
  guint64 count;
} Cases;

typedef struct
{
  const WeftSearch *search;
  const WeftThread *thread;

  Cases late;
  gboolean is_periodic;
  Cases timely;        /* real-time cycles that may hold an inversion all the same */
  WeftTime late_until; /* cycles that are due before this only catch up */

  Cases starved;
  WeftInterval wait; /* for a CPU, while it goes on */
  gint64 samples[MAX_SAMPLES];
  guint n_samples;
  guint64 n_waits;
  guint shift; /* there is a sample for each 2^shift waits */
} Reading;

typedef struct
{
  WeftSearch *search;
  GMutex mutex;
  GPtrArray *readings; /* the most serious so far */
  guint n_done;
} Job;

static void
add_case (Reading *self, Cases *cases, Case added)
{
  const WeftScope *scope = &self->search->question->scope;
  guint place = cases->n_worst;

  if (added.finding.range.end < scope->range.begin || added.finding.range.begin > scope->range.end
      || !weft_scope_has_cpu (scope, self->thread->machine, added.finding.cpu))
    return;
  added.finding.thread = self->thread;
  added.finding.machine = self->thread->machine;
  for (; place > 0 && weft_finding_compare (&added, &cases->worst[place - 1]) < 0; place--)
    cases->worst[place] = cases->worst[place - 1];
  cases->worst[place] = added;
  cases->n_worst = MIN (cases->n_worst + 1, MAX_CASES);
  cases->count++;
}

static void
on_cycle (const WeftCycle *cycle, gpointer data)
{
  Reading *self = data;
  gint64 length = cycle->end - cycle->due, usual = cycle->usual.end - cycle->usual.begin;
  gboolean urgent = weft_thread_is_real_time (self->thread, cycle->priority);
  gboolean overran = length > cycle->period_ns && length - usual > usual / 2
                     && (urgent || length - usual > WEFT_NORMAL_DELAY_NS);
  gboolean is_late = overran || (urgent && length > cycle->period_ns / 2 && length / 10 > usual);
  gboolean is_new = cycle->due >= self->late_until;

  self->is_periodic = TRUE;
  if (is_late)
    self->late_until = MAX (self->late_until, cycle->end);
  if (is_new && !cycle->is_first && (is_late || (urgent && length >= MIN_INVERSION_NS)))
    add_case (self, is_late ? &self->late : &self->timely,
              (Case){ { is_late ? WEFT_FINDING_LATE_CYCLE : WEFT_FINDING_INVERSION,
                        overran && !cycle->is_guess,
                        urgent,
                        { cycle->due, cycle->end },
                        .cpu = cycle->cpu,
                        .usual_ns = usual },
                      *cycle });
}

static void
sample_wait (Reading *self, gint64 ns)
{
  if (self->n_waits++ & ((G_GUINT64_CONSTANT (1) << self->shift) - 1))
    return;
  if (self->n_samples == MAX_SAMPLES)
    {
      for (guint i = 0; i < MAX_SAMPLES / 2; i++)
        self->samples[i] = self->samples[2 * (gsize) i];
      self->n_samples /= 2;
      self->shift++;
    }
  self->samples[self->n_samples++] = ns;
}

/* It is usual for a real-time thread to be preempted by a more urgent one, but not to start late.
 */
static void
end_wait (Reading *self)
{
  const WeftInterval *wait = &self->wait;
  gint64 length = wait->end - wait->begin;
  gboolean urgent =
      weft_thread_is_real_time (self->thread, wait->priority) && wait->state == WEFT_STATE_WOKEN;

  sample_wait (self, length);
  if (length >= (urgent                ? REAL_TIME_STARVED_NS
                 : wait->priority > 20 ? LONG_STARVED_NS
                                       : NORMAL_STARVED_NS)
      && g_strcmp0 (wait->detail, "sched_yield") != 0)
    add_case (self, &self->starved,
              (Case){ { WEFT_FINDING_STARVED,
                        length >= LONG_STARVED_NS && wait->priority <= 20,
                        urgent,
                        { wait->begin, wait->end },
                        .cpu = wait->cpu } });
  self->wait.state = WEFT_STATE_UNKNOWN;
}

/* Drops the waits that are not unusual for the thread. */
static void
judge_waits (Reading *self)
{
  guint kept = 0;

  if (self->starved.n_worst > 0)
    qsort (self->samples, self->n_samples, sizeof *self->samples, weft_durations_compare);
  for (guint i = 0; i < self->starved.n_worst; i++)
    {
      WeftFinding finding = self->starved.worst[i].finding;
      gint64 length = finding.range.end - finding.range.begin;

      finding.usual_ns = self->n_waits >= MIN_WAITS ? self->samples[(self->n_samples - 1) / 2] : -1;
      if (finding.usual_ns >= 0 && length / MIN_WAIT_RATIO > finding.usual_ns)
        finding.is_high |= finding.is_real_time && !self->is_periodic;
      else if (length < (finding.usual_ns < 0 ? NORMAL_STARVED_NS : LONG_STARVED_NS))
        continue;
      self->starved.worst[kept++].finding = finding;
    }
  if (kept < self->starved.n_worst)
    self->starved.count = self->starved.n_worst = kept;
}

static void
read_lane (Reading *self)
{
  const WeftSearch *search = self->search;
  WeftRange range = weft_cycles_widen (search->question->scope.range, self->thread);
  WeftLaneKey lane = weft_lane_key_for_thread (self->thread);
  g_autoptr (WeftIntervals) intervals = weft_intervals_new (search->question->index, &lane, range);
  WeftCycleFinder *finder = weft_thread_is_background (self->thread)
                                ? NULL
                                : weft_cycle_finder_new (search->question->index, search->catalog,
                                                         self->thread, range, on_cycle, NULL, self);
  WeftInterval interval;

  weft_intervals_skip_calls (intervals, weft_syscall_sleeps);
  for (guint n = 1; weft_intervals_next (intervals, &interval)
                    && (n % 4096 != 0 || !weft_progress_is_cancelled (search->progress));
       n++)
    {
      if (finder != NULL)
        weft_cycle_finder_add (finder, &interval);
      if (weft_state_is_runnable (self->wait.state) && weft_state_is_runnable (interval.state))
        self->wait.end = interval.end;
      else if (weft_state_is_runnable (self->wait.state))
        end_wait (self);
      else if (weft_state_is_runnable (interval.state))
        self->wait = interval;
    }
  /* One that the trace ends in may be the very trouble. */
  if (weft_state_is_runnable (self->wait.state))
    end_wait (self);
  g_clear_pointer (&finder, weft_cycle_finder_finish);
  judge_waits (self);
}

/* NULL if it has no case. */
static const WeftFinding *
get_worst (const Reading *self)
{
  const Cases *all[] = { &self->late, &self->timely, &self->starved };
  const WeftFinding *worst = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (all); i++)
    if (all[i]->n_worst > 0 && (worst == NULL || weft_finding_compare (all[i]->worst, worst) < 0))
      worst = &all[i]->worst->finding;
  return worst;
}

static void
read_thread (guint item, gpointer data)
{
  Job *job = data;
  const WeftScope *scope = &job->search->question->scope;
  const WeftThread *thread = weft_catalog_thread (job->search->catalog, item);
  WeftLaneKey lane = weft_lane_key_for_thread (thread);
  g_autofree Reading *self = NULL;

  weft_progress_set (job->search->progress, (g_atomic_int_add (&job->n_done, 1) + 1.0)
                                                / job->search->catalog->threads->len);
  if (!thread->has_states || !weft_scope_has_thread (scope, &lane)
      || !weft_range_overlaps (thread->seen, scope->range)
      || weft_progress_is_cancelled (job->search->progress))
    return;

  self = g_new0 (Reading, 1);
  self->search = job->search;
  self->thread = thread;
  self->late_until = WEFT_TIME_MIN;
  read_lane (self);

  g_mutex_lock (&job->mutex);
  job->search->n_periodic += self->is_periodic;
  if (get_worst (self) != NULL)
    {
      guint place = WEFT_BISECT (
          job->readings->len, i,
          weft_finding_compare (get_worst (job->readings->pdata[i]), get_worst (self)) < 0);

      g_ptr_array_insert (job->readings, (int) place, g_steal_pointer (&self));
      g_ptr_array_set_size (job->readings, (int) MIN (job->readings->len, MAX_THREADS));
    }
  g_mutex_unlock (&job->mutex);
}

static void
add_finding (WeftSearch *search, Case *found)
{
  WeftFinding *finding = &found->finding;
  g_autofree char *name = weft_thread_tell_apart (finding->thread, finding->cause.culprit,
                                                  finding->cause.longest.thread);
  g_autofree char *length = weft_duration_format (finding->range.end - finding->range.begin);
  g_autofree char *usual = weft_duration_format (finding->usual_ns);
  g_autofree char *period = weft_duration_format (found->cycle.period_ns);

  if (finding->kind == WEFT_FINDING_STARVED && finding->usual_ns < 0)
    weft_search_add (search, finding, _ ("%s waited %s for a CPU."), name, length);
  else if (finding->kind == WEFT_FINDING_STARVED)
    weft_search_add (search, finding, _ ("%s waited %s for a CPU, instead of the usual %s."), name,
                     length, usual);
  else if (finding->kind == WEFT_FINDING_INVERSION)
    weft_search_add (search, finding, _ ("%s keeps up with its period of %s, but a cycle took %s."),
                     name, period, length);
  else
    weft_search_add (
        search, finding,
        found->cycle.is_guess
            ? _ ("%s seems to run every %s, and a cycle may have taken %s instead of the usual %s.")
        : found->cycle.is_whole
            ? _ ("%s runs every %s, and a cycle took %s instead of the usual %s.")
            : _ ("%s runs every %s, and a cycle took at least %s instead of the usual %s."),
        name, period, length, usual);
}

/* One finding for each cause. Lesser cases, and those not looked into, are counted with the worst.
 */
static void
report_cases (WeftSearch *search, Cases *cases)
{
  guint n_causes = 0;

  for (guint i = 0; i < cases->n_worst; i++)
    {
      Case *found = &cases->worst[i];
      WeftFinding *finding = &found->finding;
      guint same = 0;

      weft_finding_explain (finding, search,
                            finding->kind == WEFT_FINDING_LATE_CYCLE ? found->cycle.usual
                                                                     : WEFT_RANGE_NONE);
      if (finding->kind == WEFT_FINDING_INVERSION
          && (finding->cause.cause != WEFT_CAUSE_INVERSION || finding->cause.ns < MIN_INVERSION_NS))
        continue;
      /* Where its CPU's events are missing, it may well have run. */
      if (finding->kind == WEFT_FINDING_STARVED && finding->cause.cause == WEFT_CAUSE_UNKNOWN
          && !finding->cause.longest.is_cpu_idle)
        continue;
      /* That may be what it wakes up for now and then. */
      if (!finding->is_real_time && finding->cause.cause == WEFT_CAUSE_OWN_WORK)
        finding->is_high = FALSE;
      while (same < n_causes
             && (cases->worst[same].finding.cause.cause != finding->cause.cause
                 || cases->worst[same].finding.cause.culprit != finding->cause.culprit))
        same++;
      if (same == n_causes && (n_causes == 0 || finding->is_high))
        cases->worst[n_causes++] = *found;
      cases->worst[same < n_causes ? same : 0].finding.count++;
    }
  if (cases->worst[0].finding.kind != WEFT_FINDING_INVERSION)
    cases->worst[0].finding.count += cases->count - cases->n_worst;
  for (guint i = 0; i < n_causes; i++)
    add_finding (search, &cases->worst[i]);
}

void
weft_search_threads (WeftSearch *self)
{
  g_autoptr (GPtrArray) readings = g_ptr_array_new_with_free_func (g_free);
  Job job = { self, .readings = readings };

  g_mutex_init (&job.mutex);
  weft_parallel_for (self->catalog->threads->len, weft_index_get_jobs (self->question->index),
                     read_thread, &job);
  g_mutex_clear (&job.mutex);
  for (guint i = 0, n_starving = 0; i < readings->len; i++)
    {
      Reading *reading = readings->pdata[i];
      gboolean only_starves = reading->late.n_worst + reading->timely.n_worst == 0;
      guint n_before = self->findings->len;

      /* Long waits are costly to explain, and the list has no room for more. */
      if (only_starves && n_starving > WEFT_MAX_FINDINGS)
        continue;
      report_cases (self, &reading->late);
      report_cases (self, &reading->timely);
      report_cases (self, &reading->starved);
      n_starving += only_starves && self->findings->len > n_before;
    }
}
