/* Spans and interrupts that take far longer than nearly all others of their name. */
#include <glib/gi18n-lib.h>

#include "core/analysis/causes/weft-why-text.h"
#include "core/analysis/findings/weft-finding.h"
#include "core/analysis/latency/weft-instances.h"
#include "core/base/weft-time-text.h"
#include "core/query/weft-threads.h"
#include "core/state/weft-linux.h"

#define MIN_INSTANCES 10
#define MIN_RATIO 10
/* Where more take several times the usual, it is how the program works. */
#define MAX_PERCENT 10

#define MIN_SPAN_NS (5 * WEFT_MS)
/* The kernel itself hands softirqs to a thread after 2 ms. */
#define MIN_INTERRUPT_NS (10 * WEFT_MS)
#define HIGH_INTERRUPT_NS (100 * WEFT_MS)

/* Eight to each power of two, so that the usual figure is within 5%. */
#define N_BINS (8 * 62)

typedef struct
{
  WeftInstance worst;
  WeftTime first; /* the start of the earliest */
  guint64 count;
  GArray *few;   /* the durations, until there are too many */
  guint64 *bins; /* then */
} Group;

typedef struct
{
  WeftLatencyKind kind;
  GHashTable *groups; /* by name */
  const char *recent_name;
  Group *recent;
} Tally;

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
add_instances (const WeftInstance *instances, guint n_instances, gpointer data)
{
  Tally *self = data;

  for (const WeftInstance *instance = instances; instance < instances + n_instances; instance++)
    {
      const char *name = weft_instance_get_group (instance, self->kind);

      if (name == NULL || instance->lossy)
        continue;
      if (name != self->recent_name
          && (self->recent = g_hash_table_lookup (self->groups, name)) == NULL)
        {
          self->recent = g_new0 (Group, 1);
          *self->recent =
              (Group){ *instance, instance->start, 0, g_array_new (FALSE, FALSE, sizeof (gint64)) };
          g_hash_table_insert (self->groups, (char *) name, self->recent);
        }
      self->recent_name = name;
      self->recent->first = MIN (self->recent->first, instance->start);
      if (weft_instance_compare (instance, &self->recent->worst) < 0)
        self->recent->worst = *instance;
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

/* A first call often sets things up. */
static gboolean
stands_out (Group *self, gint64 least_ns, WeftFinding *finding)
{
  const WeftInstance *worst = &self->worst;
  gint64 usual = get_median (self);

  if (worst->duration_ns < least_ns || worst->duration_ns / MIN_RATIO < usual
      || (worst->thread.id >= 0 && worst->start == self->first)
      || count_from (self, worst->thread.id >= 0 ? 4 * usual : worst->duration_ns / 3)
             > self->count * MAX_PERCENT / 100)
    return FALSE;
  finding->range = (WeftRange){ worst->start, worst->start + worst->duration_ns };
  finding->machine = worst->thread.machine;
  finding->cpu = worst->cpu;
  finding->usual_ns = usual;
  finding->count = count_from (self, MAX (least_ns, usual * MIN_RATIO));
  return TRUE;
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

static void
add_interrupt (WeftSearch *search, WeftFinding *finding, const char *length, const char *usual)
{
  gint64 ns = finding->range.end - finding->range.begin;

  finding->is_high = ns >= HIGH_INTERRUPT_NS;
  finding->cause = (WeftShare){ WEFT_CAUSE_INTERRUPTS, NULL, finding->name, ns };
  if (finding->is_high || has_victim (search, finding, ns))
    weft_search_add (search, finding,
                     _ ("The interrupt %s took %s on CPU %d, instead of the usual %s."),
                     finding->name, length, finding->cpu, usual);
}

static void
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
      return;
    }
  if (!is_message)
    weft_finding_explain (finding, search, WEFT_RANGE_NONE);
  /* A call that sleeps, or waits for work, takes as long as it is meant to. */
  if (finding->cause.ns > 0
      && (finding->cause.cause == WEFT_CAUSE_TIMER
          || (!step->is_waited && weft_syscall_polls (step->syscall))))
    return;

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
}

static gboolean
search_kind (WeftSearch *self, WeftLatencyKind kind, WeftSpans *spans, GError **error)
{
  WeftIndex *index = self->question->index;
  g_autoptr (GHashTable) groups = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, group_free);
  g_autoptr (GArray) found = g_array_new (FALSE, FALSE, sizeof (WeftFinding));
  GHashTableIter iter;
  gpointer name, group;

  if (!weft_instances_find (index, &(WeftLatencyQuery){ kind, spans, self->question->scope },
                            add_instances, &(Tally){ kind, groups }, self->progress, error))
    return FALSE;

  for (g_hash_table_iter_init (&iter, groups); g_hash_table_iter_next (&iter, &name, &group);)
    {
      WeftFinding finding = { spans != NULL ? WEFT_FINDING_SLOW_SPAN : WEFT_FINDING_LONG_INTERRUPT,
                              .name = name };

      if (((Group *) group)->count < MIN_INSTANCES)
        continue;
      self->n_spans += spans != NULL;
      finding.thread =
          weft_catalog_find_thread (self->catalog, index, &((Group *) group)->worst.thread);
      if (stands_out (group, spans != NULL ? MIN_SPAN_NS : MIN_INTERRUPT_NS, &finding))
        g_array_append_val (found, finding);
    }

  g_array_sort (found, weft_finding_compare);
  for (guint i = 0; i < MIN (found->len, 2 * WEFT_MAX_FINDINGS); i++)
    {
      WeftFinding *finding = &g_array_index (found, WeftFinding, i);
      g_autofree char *length = weft_duration_format (finding->range.end - finding->range.begin);
      g_autofree char *usual = weft_duration_format (finding->usual_ns);

      if (spans != NULL)
        add_span (self, weft_spans_get_name (spans), finding, length, usual);
      else
        add_interrupt (self, finding, length, usual);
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
