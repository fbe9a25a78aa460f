/* Adds up samples, waits or leaks by their stack of addresses, and then names each stack once. */
#include <glib/gi18n-lib.h>

#include "core/analysis/profile/weft-profile-private.h"
#include "core/analysis/profile/weft-stack-log.h"
#include "core/base/weft-error.h"
#include "core/index/weft-code-map.h"

#define MAX_TALLIES 100000
#define MAX_SYMBOL_NOTES 2

/* Cases whose addresses mean the same. */
typedef struct
{
  guint32 subject;
  guint32 stack;
  guint epoch;
  WeftCost cost;
} Tally;

typedef struct
{
  const WeftProfiling *profiling;
  const WeftScope *scope;
  WeftIndex *index;
  WeftCodeMap *code;
  WeftStackLog *log;
  GArray *subjects;
  GHashTable *known; /* the tallies */
  GPtrArray *tallies;
  GHashTable *reasons; /* the weight that each keeps from being named */
  gboolean lacks_stacks, lacks_room, lacks_process;
  gboolean has_kernel_names, has_scheduler;
} Sum;

typedef struct
{
  WeftProcessTime process;
  WeftMapping unplaced;
  gint64 weight;
} Naming;

static const WeftStackSubject *
get_subject (const Sum *sum, guint index)
{
  return &g_array_index (sum->subjects, WeftStackSubject, index);
}

/* Addresses without a name would split the graph, and are put together unless they are of use: a
 * leak's, or a wait's within a known file. */
static char *
name_address (Sum *sum, const Naming *naming, const WeftFrame *frame)
{
  WeftSymbols *symbols = weft_index_get_symbols (sum->index);
  guint64 address = frame->value - (frame->tag == WEFT_FRAME_RETURN);
  const WeftMapping *placed = weft_code_map_find (sum->code, naming->process, address);
  const WeftMapping *mapping = placed != NULL ? placed : &naming->unplaced;
  const char *name = weft_symbols_find (symbols, naming->process.machine, mapping, NULL, address),
             *reason;
  g_autofree char *file = NULL;

  if (name != NULL && address > G_MAXINT64)
    {
      sum->has_kernel_names = TRUE;
      sum->has_scheduler |= g_str_has_suffix (name, "schedule");
    }
  if (name != NULL)
    return g_strdup (name);
  /* Code without frame pointers leaves addresses in a stack that are of no program. */
  if ((placed != NULL || address > G_MAXINT64
       || weft_code_map_get_epoch (sum->code, naming->process) == 0)
      && (reason = weft_symbols_explain (symbols, naming->process.machine, mapping, NULL, address))
             != NULL)
    {
      if (!g_hash_table_contains (sum->reasons, reason))
        g_hash_table_insert (sum->reasons, (char *) reason, g_new0 (gint64, 1));
      *(gint64 *) g_hash_table_lookup (sum->reasons, reason) += naming->weight;
    }

  if (placed == NULL || address > G_MAXINT64)
    return sum->log->kind != WEFT_PROFILE_LEAKS
               ? g_strdup (address > G_MAXINT64 ? "[kernel]" : "[unknown]")
               : g_strdup_printf ("0x%" G_GINT64_MODIFIER "x", frame->value);
  file = g_filename_display_basename (placed->path);
  if (sum->log->kind == WEFT_PROFILE_SAMPLES)
    return file[0] == '[' ? g_strdup (file) : g_strdup_printf ("[%s]", file);
  return g_strdup_printf ("%s+0x%" G_GINT64_MODIFIER "x", file,
                          frame->value - placed->base + placed->offset);
}

/* The innermost first. */
static GArray *
copy_frames (WeftStackLog *log, guint32 stack)
{
  GArray *frames = g_array_new (FALSE, FALSE, sizeof (WeftFrame));

  weft_store_lock (log->producer.store);
  for (; stack != WEFT_EMPTY_STACK && stack < log->stacks.frames->len;
       stack = weft_stacks_get (&log->stacks, stack)->parent)
    g_array_append_vals (frames, weft_stacks_get (&log->stacks, stack), 1);
  weft_store_unlock (log->producer.store);
  return frames;
}

/* A kernel of 32 bits has the upper half, too. */
static gboolean
is_of_kernel (const WeftFrame *frame)
{
  return frame->tag == WEFT_FRAME_NAME || frame->value > G_MAXINT64 || frame->value >> 31 == 1;
}

/* The outermost first. Every wait ends in the scheduler and the tracer, which are left out. */
static GPtrArray *
name_stack (Sum *sum, const Naming *naming, guint32 stack)
{
  g_autoptr (GArray) frames = copy_frames (sum->log, stack);
  GPtrArray *names = g_ptr_array_new_with_free_func (g_free);

  for (guint i = frames->len; i-- > 0;)
    {
      const WeftFrame *frame = &g_array_index (frames, WeftFrame, i);
      g_autofree char *name = frame->tag == WEFT_FRAME_NAME
                                  ? g_strdup (weft_names_get (sum->log->names, frame->value))
                                  : name_address (sum, naming, frame);

      if (name == NULL
          || (sum->log->kind == WEFT_PROFILE_WAITS && names->len > 0 && is_of_kernel (frame)
              && (g_str_equal (name, "schedule") || g_str_equal (name, "__schedule"))))
        break;
      /* One frame stands for a row of nameless ones. The function that allocates may be the latest
       * that was traced. */
      if (names->len == 0 || !g_str_equal (name, names->pdata[names->len - 1])
          || (name[0] != '['
              && (frame->tag != WEFT_FRAME_RETURN || frame[1].tag != WEFT_FRAME_CALL)))
        g_ptr_array_add (names, g_steal_pointer (&name));
    }
  if (names->len == 0)
    g_ptr_array_add (names, g_strdup ("[unknown]"));
  sum->lacks_room |= stack == WEFT_NO_STACK;
  sum->lacks_stacks |= stack == WEFT_EMPTY_STACK;
  return names;
}

static void
add_tally (Sum *sum, const Tally *tally)
{
  const WeftStackSubject *subject = get_subject (sum, tally->subject);
  WeftProfile *profile = sum->profiling->profile;
  guint machine = subject->thread.machine;
  WeftTime time = tally->cost.worst.range.begin;
  Naming naming = { { machine, subject->pid, time },
                    { "", .is_seen_by_kernel = sum->log->kind != WEFT_PROFILE_LEAKS },
                    tally->cost.self };
  g_autoptr (GPtrArray) names = NULL;
  WeftThread thread;

  /* A process has the name of its program. */
  if (weft_index_get_thread (
          sum->index,
          weft_index_find_thread (sum->index, machine,
                                  subject->pid > 0 ? subject->pid : subject->thread.id, time),
          &thread))
    naming.unplaced.path = (char *) thread.name;

  names = name_stack (sum, &naming, tally->stack);
  for (guint i = 0; i < names->len; i++)
    weft_profile_enter (profile,
                        weft_profiling_add_function (sum->profiling, machine, names->pdata[i]));
  for (guint i = 0; i < names->len; i++)
    weft_profile_leave (profile, i == 0 ? tally->cost.self : 0, tally->cost.count,
                        &tally->cost.worst);
}

static void
add_tallies (Sum *sum)
{
  for (guint i = 0; i < sum->tallies->len && !weft_progress_is_cancelled (sum->profiling->progress);
       i++)
    add_tally (sum, sum->tallies->pdata[i]);
  g_hash_table_remove_all (sum->known);
  g_ptr_array_set_size (sum->tallies, 0);
}

static guint
hash_tally (gconstpointer data)
{
  const Tally *tally = data;

  return tally->stack * 2654435761U + tally->subject * 31 + tally->epoch;
}

static gboolean
tallies_equal (gconstpointer a, gconstpointer b)
{
  const Tally *x = a, *y = b;

  return x->stack == y->stack && x->subject == y->subject && x->epoch == y->epoch;
}

/* `weight` is its part in the scope, and `whole` all of it. */
static void
add_case (Sum *sum, guint32 index, const WeftStep *step, gint64 weight, gint64 whole)
{
  const WeftStackSubject *subject = get_subject (sum, index);
  WeftProcessTime process = { subject->thread.machine, subject->pid, step->begin };
  WeftTime end = step->begin + (sum->log->kind == WEFT_PROFILE_WAITS ? whole : 0);
  Tally key = { index, step->detail }, *tally;

  if (weight <= 0 || !weft_scope_has_cpu (sum->scope, process.machine, weft_step_get_cpu (step)))
    return;
  key.epoch = weft_code_map_get_epoch (sum->code, process);
  if ((tally = g_hash_table_lookup (sum->known, &key)) == NULL)
    {
      if (sum->tallies->len == MAX_TALLIES)
        add_tallies (sum);
      g_ptr_array_add (sum->tallies, tally = g_memdup2 (&key, sizeof key));
      g_hash_table_add (sum->known, tally);
    }
  weft_cost_add (&tally->cost,
                 &(WeftCost){ weight, 0, 1, { whole, { step->begin, end }, subject->thread } });
}

/* It starts with the last step before `begin`, if there is one. */
static WeftLaneReader *
open_lane (const Sum *sum, guint32 lane, WeftTime end)
{
  return weft_lane_reader_new (
      sum->log->producer.store, lane,
      (WeftRange){ MAX (sum->scope->range.begin - 1, WEFT_TIME_MIN), end });
}

static void
add_samples (Sum *sum, guint index)
{
  g_autoptr (WeftLaneReader) reader =
      open_lane (sum, get_subject (sum, index)->lane, sum->scope->range.end);
  WeftStep step;

  while (weft_lane_reader_next (reader, &step))
    if (step.begin >= sum->scope->range.begin)
      add_case (sum, index, &step, 1, 1);
}

static gboolean
is_off_cpu (WeftState state)
{
  return weft_state_is_blocked (state) || weft_state_is_runnable (state)
         || state == WEFT_STATE_OFF_CPU;
}

/* The thread's states tell how long each wait was, and where a loss of events cut it short. */
static void
add_waits (Sum *sum, guint index)
{
  const WeftStackSubject *subject = get_subject (sum, index);
  WeftRange range = sum->scope->range;
  g_autoptr (WeftLaneReader) reader = open_lane (sum, subject->lane, range.end);
  g_autoptr (WeftIntervals) intervals = NULL;
  WeftInterval interval = { WEFT_TIME_MIN, WEFT_TIME_MIN };
  gboolean has_interval = TRUE;
  WeftStep step;

  while (has_interval && weft_lane_reader_next (reader, &step))
    {
      WeftTime end = step.begin;

      if (intervals == NULL)
        intervals = weft_intervals_new (sum->index, &subject->thread,
                                        (WeftRange){ step.begin, WEFT_TIME_MAX });
      while (has_interval && interval.end <= step.begin)
        has_interval = weft_intervals_next (intervals, &interval);
      for (; has_interval && is_off_cpu (interval.state) && interval.begin < step.end;
           has_interval = weft_intervals_next (intervals, &interval))
        end = interval.end;
      add_case (sum, index, &step, MIN (end, range.end) - MAX (step.begin, range.begin),
                end - step.begin);
    }
}

typedef struct
{
  guint64 address;
  gint64 pid;
  guint machine;
  guint32 subject;
  WeftStep step;
} Block;

static gboolean
blocks_equal (gconstpointer a, gconstpointer b)
{
  const Block *x = a, *y = b;

  return x->address == y->address && x->pid == y->pid && x->machine == y->machine;
}

/* What was allocated in the scope, and is not freed by the end of the trace. An address that is
 * given out again has been freed, even if that event was lost. */
static void
add_leaks (Sum *sum, guint32 lane)
{
  g_autoptr (WeftLaneReader) reader = open_lane (sum, lane, WEFT_TIME_MAX);
  g_autoptr (GHashTable) live = g_hash_table_new_full (g_int64_hash, blocks_equal, g_free, NULL);
  WeftRange range = sum->scope->range;
  const Block *leak;
  GHashTableIter iter;
  WeftStep step;

  while (weft_lane_reader_next (reader, &step)
         && (step.begin <= range.end || g_hash_table_size (live) > 0))
    {
      const WeftStackSubject *subject;
      Block block;

      if (step.state == WEFT_STEP_STACK || step.detail >= sum->subjects->len)
        continue;
      subject = get_subject (sum, step.detail);
      block = (Block){ step.extra, subject->pid, subject->thread.machine, step.detail };
      sum->lacks_process |= subject->pid < 0;
      g_hash_table_remove (live, &block);
      if (step.state == WEFT_STEP_ALLOCATE && step.begin >= range.begin && step.begin <= range.end
          && weft_scope_has_thread (sum->scope, &subject->thread)
          && weft_lane_reader_next (reader, &block.step))
        g_hash_table_add (live, g_memdup2 (&block, sizeof block));
    }
  for (g_hash_table_iter_init (&iter, live);
       g_hash_table_iter_next (&iter, (gpointer *) &leak, NULL);)
    add_case (sum, leak->subject, &leak->step, weft_step_get_size (&leak->step),
              weft_step_get_size (&leak->step));
}

/* A kernel's tracer may leave it to the scheduler's events to tell the process. */
static void
copy_subjects (Sum *sum)
{
  weft_store_lock (sum->log->producer.store);
  for (guint i = 0; i < sum->log->subjects->len; i++)
    g_array_append_vals (sum->subjects, sum->log->subjects->pdata[i], 1);
  weft_store_unlock (sum->log->producer.store);

  for (guint i = 0; i < sum->subjects->len && sum->log->kind != WEFT_PROFILE_LEAKS; i++)
    {
      WeftStackSubject *subject = &g_array_index (sum->subjects, WeftStackSubject, i);
      WeftThread thread;

      if (subject->pid < 0 && weft_index_get_thread_by_key (sum->index, &subject->thread, &thread))
        subject->pid = thread.pid;
    }
}

/* Samples of different events do not add up. Gives the one that was asked for, or else the first
 * that the trace declares. */
static gboolean
choose_event (Sum *sum, WeftName *chosen, GError **error)
{
  const char *wanted = sum->profiling->question->name;
  g_autoptr (GPtrArray) names = g_ptr_array_new_null_terminated (1, NULL, TRUE);
  g_autofree char *all = NULL;

  *chosen = 0;
  for (guint i = 0; i < sum->subjects->len; i++)
    {
      WeftName event = get_subject (sum, i)->event;
      const char *name = weft_names_get (sum->log->names, event);

      if (name == NULL || g_ptr_array_find (names, name, NULL))
        continue;
      g_ptr_array_add (names, (char *) name);
      if (wanted != NULL ? g_str_equal (wanted, name) : *chosen == 0 || event < *chosen)
        *chosen = event;
    }
  all = g_strjoinv (", ", (char **) names->pdata);
  if (names->len > 0 && *chosen == 0)
    {
      g_set_error (error, WEFT_ERROR, WEFT_ERROR_USAGE,
                   _ ("There are no samples of “%s”; this trace has %s"), wanted, all);
      return FALSE;
    }
  if (names->len > 1 && wanted == NULL)
    weft_report_note (
        sum->profiling->report,
        _ ("These are the samples of %s. “weft-cli profile --name” chooses among %s."),
        weft_names_get (sum->log->names, *chosen), all);
  return TRUE;
}

static int
compare_reasons (gconstpointer a, gconstpointer b, gpointer reasons)
{
  gint64 x = *(gint64 *) g_hash_table_lookup (reasons, a);
  gint64 y = *(gint64 *) g_hash_table_lookup (reasons, b);

  return x != y ? (x < y) - (x > y) : strcmp (a, b);
}

static gboolean
has_gaps (const Sum *sum)
{
  g_autoptr (WeftCatalog) catalog = weft_index_dup_catalog (sum->index);
  g_autoptr (GArray) list = weft_diagnostics_summarize (catalog->diagnostics);

  for (guint i = 0; i < list->len; i++)
    if (weft_diagnostic_kind_is_gap (g_array_index (list, WeftDiagnostic, i).kind))
      return TRUE;
  return FALSE;
}

gboolean
weft_profile_is_declared (const WeftTrace *trace, const char *event)
{
  for (guint i = 0; i < trace->sources->len; i++)
    {
      const GPtrArray *classes = weft_trace_source (trace, i)->schema->event_classes;

      for (guint j = 0; j < classes->len; j++)
        if (g_str_equal (((WeftEventClass *) classes->pdata[j])->name, event))
          return TRUE;
    }
  return FALSE;
}

static void
add_leak_notes (const Sum *sum, WeftReport *report)
{
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (sum->index);

  if (sum->profiling->profile->functions->len == 0)
    {
      if (sum->subjects->len > 0)
        weft_report_note (report, "%s", _ ("Nothing that was allocated here is left unfreed."));
      return;
    }
  if (!weft_profile_is_declared (trace, "lttng_ust_libc:free"))
    weft_report_note (report,
                      _ ("No free() was recorded, so that every block is listed. Record with: %s"),
                      "lttng enable-event -u 'lttng_ust_libc:*'");
  if (has_gaps (sum))
    weft_report_note (report, "%s",
                      _ ("Events were lost, so that some of these blocks may have been freed."));
  if (sum->lacks_stacks)
    weft_report_note (report, _ ("To see which functions allocate, record with: %s"),
                      "lttng add-context -u -t ip -t vpid -t vtid");
  if (sum->lacks_process)
    weft_report_note (
        report,
        _ ("All blocks are taken to be of one process. To tell processes apart, record with: %s"),
        "lttng add-context -u -t vpid");
}

static void
add_notes (const Sum *sum, WeftReport *report)
{
  g_autoptr (GList) reasons =
      g_list_sort_with_data (g_hash_table_get_keys (sum->reasons), compare_reasons, sum->reasons);
  gint64 negligible = weft_profile_cost (sum->profiling->profile, WEFT_EMPTY_STACK)->total / 100;
  g_auto (GStrv) passed_over = weft_symbols_list_passed_over (weft_index_get_symbols (sum->index));

  if (sum->log->kind == WEFT_PROFILE_LEAKS)
    add_leak_notes (sum, report);
  if (sum->log->kind == WEFT_PROFILE_WAITS && sum->has_kernel_names && !sum->has_scheduler)
    weft_report_note (report, "%s",
                      _ ("No stack passes through the scheduler, so that the kernel’s names are "
                         "probably wrong. Its symbols must be from the boot that was traced."));
  if (sum->lacks_room)
    weft_report_note (report, "%s",
                      _ ("The trace has too many different stacks; the later ones are unknown."));
  for (guint i = 0; passed_over[i] != NULL && sum->profiling->profile->functions->len > 0; i++)
    weft_report_note (report, "%s", passed_over[i]);
  for (guint i = 0; i < MAX_SYMBOL_NOTES && g_list_nth (reasons, i) != NULL; i++)
    if (*(gint64 *) g_hash_table_lookup (sum->reasons, g_list_nth_data (reasons, i)) > negligible)
      weft_report_note (report, "%s", (char *) g_list_nth_data (reasons, i));
}

gboolean
weft_profile_add_stacks (const WeftProfiling *self, GError **error)
{
  WeftIndex *index = self->question->index;
  WeftProfileKind kind = self->profile->kind;
  g_autoptr (GArray) subjects = g_array_new (FALSE, FALSE, sizeof (WeftStackSubject));
  g_autoptr (GHashTable) known = g_hash_table_new (hash_tally, tallies_equal);
  g_autoptr (GPtrArray) tallies = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GHashTable) reasons = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  Sum sum = { self,
              &self->question->scope,
              index,
              weft_index_get_code_map (index),
              weft_stack_log_get (index, kind),
              subjects,
              known,
              tallies,
              reasons };
  WeftName event;
  guint n_lanes;

  if (!weft_producer_build (&sum.log->producer, self->progress, error))
    return FALSE;
  copy_subjects (&sum);
  if (!choose_event (&sum, &event, error))
    return FALSE;

  n_lanes = kind == WEFT_PROFILE_LEAKS && subjects->len > 0 ? WEFT_N_HEAP_LANES : subjects->len;
  for (guint i = 0; i < n_lanes && !weft_progress_is_cancelled (self->progress); i++)
    {
      if (kind == WEFT_PROFILE_LEAKS)
        add_leaks (&sum, i);
      else if (get_subject (&sum, i)->event == event
               && weft_scope_has_thread (sum.scope, &get_subject (&sum, i)->thread))
        (kind == WEFT_PROFILE_WAITS ? add_waits : add_samples) (&sum, i);
      weft_progress_set (self->progress, (double) i / n_lanes);
    }
  add_tallies (&sum);
  add_notes (&sum, self->report);
  return TRUE;
}
