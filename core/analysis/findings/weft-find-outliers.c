/* Spans and interrupts that take far longer than nearly all others of their name. */
#include <glib/gi18n-lib.h>

#include "core/analysis/causes/weft-why-text.h"
#include "core/analysis/findings/weft-finding.h"
#include "core/analysis/latency/weft-cycles.h"
#include "core/analysis/latency/weft-instances.h"
#include "core/base/weft-time-text.h"
#include "core/query/weft-sums.h"
#include "core/query/weft-threads.h"
#include "core/state/weft-linux.h"

#define MIN_INSTANCES 10
#define MIN_RATIO 10
/* The very worst may have an excuse. */
#define N_WORST 4
/* Where more take several times the usual, it is how the program works. */
#define MAX_PERCENT 10

#define MIN_SPAN_NS (5 * WEFT_MS)
/* The kernel itself hands softirqs to a thread after 2 ms. */
#define MIN_INTERRUPT_NS (10 * WEFT_MS)
#define HIGH_INTERRUPT_NS (100 * WEFT_MS)

/* Eight to each power of two, so that the usual figure is within 7%. */
#define N_BINS (8 * 62)

typedef struct
{
  const char *name;
  guint machine;
  gboolean is_told;
  WeftInstance worst[N_WORST];
  WeftTime first_end;
  guint64 count;
  GArray *few;   /* the durations, until there are too many */
  guint64 *bins; /* then */
} Group;

typedef struct
{
  WeftLatencyKind kind;
  GHashTable *groups; /* a set */
  Group *recent;
} Tally;

typedef struct
{
  WeftFinding finding;
  Group *group;
} Candidate;

static guint
group_hash (gconstpointer group)
{
  return g_str_hash (((const Group *) group)->name);
}

static gboolean
group_equal (gconstpointer left, gconstpointer right)
{
  const Group *a = left, *b = right;

  return a->machine == b->machine && g_str_equal (a->name, b->name);
}

static void
group_free (gpointer data)
{
  Group *self = data;

  g_clear_pointer (&self->few, g_array_unref);
  g_free (self->bins);
  g_free (self);
}

static guint
find_bin (gint64 ns)
{
  guint shift = MAX (g_bit_storage (ns), 4) - 4;

  return 8 * shift + (guint) (ns >> shift);
}

static gint64
get_bin_middle (guint bin)
{
  guint shift = MAX (bin / 8, 1) - 1;

  return ((gint64) (bin - 8 * shift) << shift) + ((G_GINT64_CONSTANT (1) << shift) >> 1);
}

static void
add_duration (Group *self, gint64 ns)
{
  if (self->count++ == N_BINS)
    {
      self->bins = g_new0 (guint64, N_BINS);
      for (guint i = 0; i < self->few->len; i++)
        self->bins[find_bin (g_array_index (self->few, gint64, i))]++;
      g_clear_pointer (&self->few, g_array_unref);
    }
  if (self->bins != NULL)
    self->bins[find_bin (ns)]++;
  else
    g_array_append_val (self->few, ns);
}

static void
rank (Group *self, const WeftInstance *instance)
{
  guint place = MIN (self->count, N_WORST);

  for (; place > 0 && instance->duration_ns >= self->worst[place - 1].duration_ns
         && weft_instance_compare (instance, &self->worst[place - 1]) < 0;
       place--)
    if (place < N_WORST)
      self->worst[place] = self->worst[place - 1];
  if (place < N_WORST)
    self->worst[place] = *instance;
}

static Group *
find_group (GHashTable *groups, const char *name, guint machine)
{
  Group key = { name, machine, .first_end = WEFT_TIME_MAX };
  Group *group = g_hash_table_lookup (groups, &key);

  if (group == NULL)
    {
      key.few = g_array_new (FALSE, FALSE, sizeof (gint64));
      g_hash_table_add (groups, group = g_memdup2 (&key, sizeof key));
    }
  return group;
}

static void
add_instances (const WeftInstance *instances, guint n_instances, gpointer data)
{
  Tally *self = data;

  for (const WeftInstance *instance = instances; instance < instances + n_instances; instance++)
    {
      const char *name = weft_instance_get_group (instance, self->kind);

      if (name == NULL || instance->lossy)
        continue;
      if (self->recent == NULL || name != self->recent->name
          || instance->thread.machine != self->recent->machine)
        self->recent = find_group (self->groups, name, instance->thread.machine);
      self->recent->first_end =
          MIN (self->recent->first_end, instance->start + instance->duration_ns);
      rank (self->recent, instance);
      add_duration (self->recent, instance->duration_ns);
    }
}

static gint64
get_median (Group *self)
{
  guint bin = 0;

  if (self->few != NULL)
    {
      g_array_sort (self->few, weft_durations_compare);
      return g_array_index (self->few, gint64, (self->count - 1) / 2);
    }
  for (guint64 below = self->bins[0]; below < (self->count + 1) / 2; below += self->bins[++bin])
    continue;
  return get_bin_middle (bin);
}

static guint64
count_from (const Group *self, gint64 ns)
{
  guint64 count = 0;

  for (guint i = 0; self->few != NULL && i < self->few->len; i++)
    count += g_array_index (self->few, gint64, i) >= ns;
  for (guint bin = find_bin (ns); self->bins != NULL && bin < N_BINS; bin++)
    count += self->bins[bin];
  return count;
}

static gboolean
stands_out (Group *self, guint place, gint64 least_ns, WeftFinding *finding)
{
  const WeftInstance *worst = &self->worst[place];
  gint64 usual = get_median (self);

  if (worst->duration_ns < least_ns || worst->duration_ns / MIN_RATIO < usual
      || count_from (self, worst->thread.id >= 0 ? 4 * usual : worst->duration_ns / 3)
             > self->count * MAX_PERCENT / 100)
    return FALSE;
  finding->range = (WeftRange){ worst->start, worst->start + worst->duration_ns };
  finding->machine = worst->thread.machine;
  finding->cpu = worst->cpu;
  finding->usual_ns = usual;
  finding->count = count_from (self, MAX (least_ns, usual * MIN_RATIO)) - place;
  return TRUE;
}

static void
note_instances (const WeftInstance *instances, guint n_instances, gpointer has_any)
{
  *(gboolean *) has_any = TRUE;
}

/* A first call often sets things up, and holds up those that begin meanwhile. The first within a
 * range need not be one. */
static gboolean
is_first_call (const WeftSearch *search, WeftSpans *spans, const Candidate *candidate)
{
  WeftRange range = search->question->scope.range;
  WeftLatencyQuery before = { WEFT_LATENCY_SPAN,
                              spans,
                              { { weft_cycles_widen (range, NULL).begin, range.begin - 1 },
                                candidate->group->machine },
                              candidate->group->name };
  gboolean has_earlier = FALSE;

  if (candidate->finding.thread == NULL
      || candidate->finding.range.begin >= candidate->group->first_end)
    return FALSE;
  if (range.begin > search->catalog->range.begin)
    weft_instances_find (search->question->index, &before, note_instances, &has_earlier, NULL,
                         NULL);
  return !has_earlier;
}

/* Whether a program's thread that minds such a delay was beneath it, or ran straight after it. */
static gboolean
has_victim (const WeftSearch *search, const WeftFinding *finding, gint64 ns)
{
  WeftLaneKey cpu = { WEFT_LANE_CPU, finding->machine, finding->cpu };
  g_autoptr (WeftIntervals) holders =
      weft_intervals_new (search->question->index, &cpu,
                          (WeftRange){ finding->range.begin, finding->range.end + WEFT_MS });
  WeftInterval holder;

  while (weft_intervals_next (holders, &holder))
    if (holder.thread < search->catalog->threads->len)
      {
        const WeftThread *thread = weft_catalog_thread (search->catalog, holder.thread);

        if (!weft_thread_is_background (thread)
            && (weft_thread_is_real_time (thread, holder.priority) || ns > WEFT_NORMAL_DELAY_NS))
          return TRUE;
      }
  return FALSE;
}

/* These two give FALSE if it has an excuse. */

static gboolean
add_interrupt (WeftSearch *search, WeftFinding *finding, const char *length, const char *usual)
{
  gint64 ns = finding->range.end - finding->range.begin;
  WeftCpuTimes times = weft_cpu_sum (
      search->question->index, &(WeftCpu){ .machine = finding->machine, .number = finding->cpu },
      finding->range);

  /* Threads can preempt a softirq. */
  if (times.irq_ns + times.softirq_ns < ns / 2)
    return FALSE;
  finding->is_high = ns >= HIGH_INTERRUPT_NS;
  finding->cause = (WeftShare){ WEFT_CAUSE_INTERRUPTS, NULL, finding->name, ns };
  if (finding->is_high || has_victim (search, finding, ns))
    weft_search_add (search, finding,
                     _ ("The interrupt %s took %s on CPU %d, instead of the usual %s."),
                     finding->name, length, finding->cpu, usual);
  return TRUE;
}

static gboolean
add_span (WeftSearch *search,
          const char *kind,
          WeftFinding *finding,
          const char *length,
          const char *usual)
{
  const WeftWhyStep *step = &finding->cause.longest;
  gboolean is_message = g_str_equal (kind, WEFT_SPANS_MESSAGES);
  g_autofree char *thread = NULL;

  if (finding->thread == NULL)
    {
      weft_search_add (search, finding, _ ("%s took %s instead of the usual %s."), finding->name,
                       length, usual);
      return TRUE;
    }
  if (!is_message)
    weft_finding_explain (finding, search, WEFT_RANGE_NONE);
  /* A call that sleeps, or waits for work, takes as long as it is meant to. */
  if (finding->cause.ns > 0
      && (finding->cause.cause == WEFT_CAUSE_TIMER
          || (!step->is_waited && weft_syscall_polls (step->syscall))))
    return FALSE;

  finding->is_high = finding->is_real_time = finding->cause.cause == WEFT_CAUSE_INVERSION;
  thread = weft_thread_tell_apart (finding->thread, finding->cause.culprit, step->thread);
  weft_search_add (search, finding,
                   /* Translators: in each, a thread, a duration, a name, and a duration. */
                   is_message
                       ? _ ("%s got a message %s after it was sent on %s, instead of the usual %s.")
                   : g_str_equal (kind, WEFT_SPANS_LOCK_WAITS)
                       ? _ ("%s waited %s for the lock %s, instead of the usual %s.")
                   : g_str_equal (kind, WEFT_SPANS_LOCK_HOLDS)
                       ? _ ("%s spent %s holding the lock %s, instead of the usual %s.")
                       : _ ("%s spent %s in %s, instead of the usual %s."),
                   thread, length, finding->name, usual);
  return TRUE;
}

static gboolean
search_kind (WeftSearch *self, WeftLatencyKind kind, WeftSpans *spans, GError **error)
{
  WeftIndex *index = self->question->index;
  g_autoptr (GHashTable) groups = g_hash_table_new_full (group_hash, group_equal, group_free, NULL);
  g_autoptr (GArray) found = g_array_new (FALSE, FALSE, sizeof (Candidate));
  guint n_left = 2 * WEFT_MAX_FINDINGS;
  GHashTableIter iter;
  Group *group;

  if (!weft_instances_find (index, &(WeftLatencyQuery){ kind, spans, self->question->scope },
                            add_instances, &(Tally){ kind, groups }, self->progress, error))
    return FALSE;

  for (g_hash_table_iter_init (&iter, groups);
       g_hash_table_iter_next (&iter, (gpointer *) &group, NULL);)
    {
      WeftFinding finding = { spans != NULL ? WEFT_FINDING_SLOW_SPAN : WEFT_FINDING_LONG_INTERRUPT,
                              .name = group->name };

      if (group->count < MIN_INSTANCES)
        continue;
      self->n_spans += spans != NULL;
      for (guint i = 0;
           i < N_WORST
           && stands_out (group, i, spans != NULL ? MIN_SPAN_NS : MIN_INTERRUPT_NS, &finding);
           i++)
        {
          finding.thread = weft_catalog_find_thread (self->catalog, index, &group->worst[i].thread);
          g_array_append_vals (found, &(Candidate){ finding, group }, 1);
        }
    }

  g_array_sort (found, weft_finding_compare);
  for (guint i = 0; i < found->len && n_left > 0; i++)
    {
      Candidate *candidate = &g_array_index (found, Candidate, i);
      WeftFinding *finding = &candidate->finding;
      g_autofree char *length = weft_duration_format (finding->range.end - finding->range.begin);
      g_autofree char *usual = weft_duration_format (finding->usual_ns);

      if (candidate->group->is_told || is_first_call (self, spans, candidate))
        continue;
      n_left--;
      candidate->group->is_told =
          spans != NULL ? add_span (self, weft_spans_get_name (spans), finding, length, usual)
                        : add_interrupt (self, finding, length, usual);
    }
  return TRUE;
}

gboolean
weft_spans_are_checked (const WeftSpans *spans)
{
  return weft_spans_have_lanes (spans) && !weft_spans_are_instants (spans);
}

gboolean
weft_search_outliers (WeftSearch *self, const GPtrArray *kinds, GError **error)
{
  for (guint i = 0; i < kinds->len; i++)
    if (weft_spans_are_checked (kinds->pdata[i])
        && !search_kind (self, WEFT_LATENCY_SPAN, kinds->pdata[i], error))
      return FALSE;
  return search_kind (self, WEFT_LATENCY_IRQ, NULL, error)
         && search_kind (self, WEFT_LATENCY_SOFTIRQ, NULL, error);
}
