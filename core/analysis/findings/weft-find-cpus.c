/* CPUs that have more to do than they can, and events that were lost. */
#include <glib/gi18n-lib.h>

#include "core/analysis/findings/weft-finding.h"
#include "core/base/weft-time-text.h"
#include "core/index/weft-lanes.h"
#include "core/query/weft-sums.h"
#include "core/trace/weft-gaps.h"

#define MAX_BINS 1000
#define MIN_BIN_NS (100 * WEFT_MS)
#define MIN_SATURATED_NS (1000 * WEFT_MS)
#define MIN_BUSY_PERCENT 98
#define MAX_SAMPLES 10

static gint64
get_length (WeftRange range)
{
  return range.end - range.begin;
}

/* The longest stretch without a rest, and how many there are. */
static void
find_busy (const WeftSearch *self, const WeftCpu *cpu, WeftRange range, WeftFinding *finding)
{
  gint64 step = MAX (get_length (range) / MAX_BINS, MIN_BIN_NS);
  WeftRange busy = { range.begin, range.begin };
  WeftLaneKey lane = weft_lane_key_for_cpu (cpu, WEFT_LANE_CPU);
  g_autoptr (WeftLaneReader) reader = weft_lane_open (self->question->index, &lane, range, NULL);
  gint64 sums[WEFT_STORE_STATES];

  weft_lane_reader_sum (reader, range.begin, sums);
  while (range.end - busy.end >= step)
    {
      gint64 before = sums[WEFT_STATE_RUNNING];

      weft_lane_reader_sum (reader, busy.end += step, sums);
      if (sums[WEFT_STATE_RUNNING] - before < step / 100 * MIN_BUSY_PERCENT)
        busy.begin = busy.end;
      finding->count +=
          get_length (busy) >= MIN_SATURATED_NS && get_length (busy) - step < MIN_SATURATED_NS;
      if (get_length (busy) > get_length (finding->range))
        finding->range = busy;
    }
}

/* One thread that computes is no trouble. Those that ran on the CPU in the second from `time` must
 * have waited for it, together, most of that time. Gives the one that ran longest, or else NULL. */
static const WeftThread *
find_queue_head (const WeftSearch *self, const WeftCpu *cpu, WeftTime time)
{
  WeftRange range = { time, time + MIN_SATURATED_NS };
  const WeftThread *head = NULL;
  WeftLaneKey lane = weft_lane_key_for_cpu (cpu, WEFT_LANE_CPU);
  g_autoptr (WeftIntervals) holders = weft_intervals_new (self->question->index, &lane, range);
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  g_autoptr (GArray) lanes = g_array_append_val (g_array_new (FALSE, FALSE, sizeof lane), lane);
  gint64 waited_ns = 0, most_ns = 0;
  WeftInterval holder;

  while (weft_intervals_next (holders, &holder))
    if (holder.thread < self->catalog->threads->len
        && g_hash_table_add (seen, GUINT_TO_POINTER (holder.thread)))
      {
        const WeftThread *thread = weft_catalog_thread (self->catalog, holder.thread);
        WeftThreadTimes times = weft_thread_sum (self->question->index, thread,
                                                 &(WeftScope){ range, cpu->machine, lanes });

        waited_ns += times.runnable_ns;
        if (times.running_ns > most_ns)
          head = thread;
        most_ns = MAX (most_ns, times.running_ns);
      }
  return waited_ns > MIN_SATURATED_NS / 2 ? head : NULL;
}

/* Narrows a busy stretch to its longest part with a queue. A long one is judged by samples. */
static gboolean
find_queue (const WeftSearch *self, const WeftCpu *cpu, WeftFinding *finding)
{
  WeftLaneKey lane = weft_lane_key_for_cpu (cpu, WEFT_LANE_CPU);
  g_autoptr (GArray) lanes = g_array_append_val (g_array_new (FALSE, FALSE, sizeof lane), lane);
  WeftRange busy = finding->range, queued = { busy.begin, busy.begin };
  gint64 n_parts = MIN (get_length (busy) / MIN_SATURATED_NS, MAX_SAMPLES);

  finding->range = queued;
  for (gint64 part = 1; part <= n_parts; part++)
    {
      const WeftThread *head = find_queue_head (self, cpu, queued.end);

      queued.end = busy.end - get_length (busy) / n_parts * (n_parts - part);
      if (head == NULL)
        queued.begin = queued.end;
      else if (get_length (queued) > get_length (finding->range))
        {
          finding->range = queued;
          finding->cause = (WeftShare){ WEFT_CAUSE_PREEMPTED, head };
        }
    }
  if (finding->cause.culprit != NULL)
    finding->cause.ns = weft_thread_sum (self->question->index, finding->cause.culprit,
                                         &(WeftScope){ finding->range, cpu->machine, lanes })
                            .running_ns;
  return finding->cause.culprit != NULL;
}

static void
add_saturation (WeftSearch *self, const WeftCpu *cpu, WeftRange range, WeftFinding *finding)
{
  WeftCpuTimes all = weft_cpu_sum (self->question->index, cpu, range);
  g_autofree char *length = weft_duration_format (get_length (finding->range));
  g_autofree char *share = weft_duration_format (finding->cause.ns);

  weft_search_add (self, finding,
                   /* xgettext:c-format */
                   _ ("CPU %d was busy for %s on end, and threads queued for it; over all, it is "
                      "%.0f%% busy. %s ran for %s of that time."),
                   cpu->number, length,
                   100.0 * (double) all.busy_ns / (double) (all.busy_ns + all.idle_ns),
                   finding->cause.culprit->name, share);
}

/* The CPUs are one finding together. */
static void
search_saturation (WeftSearch *self)
{
  const WeftScope *scope = &self->question->scope;
  WeftRange range = weft_range_intersect (scope->range, self->catalog->range);
  const WeftCpu *worst_cpu = NULL;
  WeftFinding worst = { 0 };
  guint64 count = 0;

  for (guint i = 0; i < self->catalog->cpus->len && range.begin < range.end
                    && !weft_progress_is_cancelled (self->progress);
       i++)
    {
      const WeftCpu *cpu = &g_array_index (self->catalog->cpus, WeftCpu, i);
      WeftFinding finding = { WEFT_FINDING_SATURATED_CPU, .machine = cpu->machine,
                              .cpu = cpu->number, .usual_ns = -1 };

      if (cpu->has_states && weft_scope_has_cpu (scope, cpu->machine, cpu->number))
        find_busy (self, cpu, range, &finding);
      if (finding.count == 0 || !find_queue (self, cpu, &finding))
        continue;
      count += finding.count;
      if (get_length (finding.range) > get_length (worst.range))
        {
          worst = finding;
          worst_cpu = cpu;
        }
    }
  worst.count = count;
  if (worst_cpu != NULL)
    add_saturation (self, worst_cpu, range, &worst);
}

static gboolean
is_in_scope (const WeftScope *scope, const WeftGap *gap)
{
  const WeftLaneKey *chosen = weft_scope_get_cpu (scope);
  int cpu = gap->diagnostic.cpu < 0 && chosen != NULL ? (int) chosen->id : gap->diagnostic.cpu;

  return weft_range_overlaps (gap->diagnostic.range, scope->range)
         && (gap->machine < 0 || weft_scope_has_cpu (scope, gap->machine, cpu));
}

static void
search_losses (WeftSearch *self)
{
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (self->question->index);
  g_autoptr (GArray) gaps = weft_gaps_list (trace, self->catalog->diagnostics);
  WeftFinding finding = { WEFT_FINDING_LOST_EVENTS, .usual_ns = -1 };
  guint64 n_events = 0;
  g_autofree char *places = NULL;
  g_autofree char *count = NULL;

  for (guint i = 0; i < gaps->len; i++)
    {
      const WeftGap *gap = &g_array_index (gaps, WeftGap, i);
      const WeftDiagnostic *loss = &gap->diagnostic;

      if (loss->kind > WEFT_DIAGNOSTIC_LOST_PACKETS || !is_in_scope (&self->question->scope, gap))
        continue;
      if (finding.count == 0 || get_length (loss->range) > get_length (finding.range))
        {
          finding.range = loss->range;
          finding.machine = MAX (gap->machine, 0);
          finding.cpu = gap->machine >= 0 ? loss->cpu : -1;
        }
      finding.count += loss->count;
      n_events += loss->kind == WEFT_DIAGNOSTIC_LOST_EVENTS ? loss->amount : 0;
    }
  if (finding.count == 0)
    return;
  count = g_strdup_printf ("%'" G_GUINT64_FORMAT, n_events);
  places = g_strdup_printf ("%'" G_GUINT64_FORMAT, finding.count);
  weft_search_add (
      self, &finding,
      _ ("The tracer lost events (number: %s; places: %s). What happened there was not "
         "checked; larger buffers would help."),
      n_events > 0 ? count : _ ("unknown"), places);
}

void
weft_search_cpus (WeftSearch *self)
{
  if (weft_scope_get_thread (&self->question->scope) == NULL)
    search_saturation (self);
  search_losses (self);
}
