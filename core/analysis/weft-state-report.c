#include "core/analysis/weft-state-report.h"

#include <glib/gi18n-lib.h>

#include "core/query/weft-tally.h"

typedef struct
{
  WeftTime begin;
  WeftTime end;
  WeftState state; /* an interrupt's stands for running */
  int cpu;
  const char *name; /* of the system call or interrupt, or NULL */
} Row;

typedef struct
{
  const WeftQuestion *question;
  WeftProgress *progress;
  WeftReport *report;
  gboolean is_over;
  WeftRange range;
  GHashTable *interrupts; /* WeftIntervals, by their lanes */
  const WeftThread *thread;
  Row held; /* may still grow; empty if there is none */
} Listing;

static gboolean
is_interrupt (WeftState state)
{
  return state == WEFT_STATE_IRQ || state == WEFT_STATE_SOFTIRQ;
}

/* Sets `joined` to what must be freed, if anything. */
static const char *
describe (const Row *row, char **joined)
{
  if (weft_state_is_runnable (row->state))
    return row->state == WEFT_STATE_WOKEN ? "woken" : "preempted";
  /* One that has only a number is called "irq 239" already. */
  if (row->state == WEFT_STATE_IRQ && row->name != NULL && g_str_has_prefix (row->name, "irq "))
    return row->name;
  if (is_interrupt (row->state))
    return *joined = g_strjoin (" ", weft_state_name (row->state), row->name, NULL);
  if (row->state == WEFT_STATE_UNINTERRUPTIBLE)
    return row->name != NULL ? (*joined = g_strconcat (row->name, ", uninterruptible", NULL))
                             : "uninterruptible";
  if (row->state == WEFT_STATE_OFF_CPU)
    return "runnable or blocked";
  return row->name != NULL ? row->name : "";
}

static void
add_held (Listing *self)
{
  Row held = self->held;
  g_autofree char *joined = NULL;
  WeftReportRow *row;
  WeftReportCell *cell;

  self->held = (Row){ 0 };
  if (held.begin == held.end
      || !weft_scope_has_cpu (&self->question->scope, self->thread->machine, held.cpu))
    return;
  self->is_over =
      self->is_over || !weft_question_wants_row (self->question, self->report, self->progress);
  if (self->is_over)
    return;
  row = weft_report_add_row (self->report, NULL);
  row->lane = weft_lane_key_for_thread (self->thread);
  row->hex_id = self->thread->hex_id;
  cell = row->cells;
  cell++->number = held.begin;
  cell++->number = held.end;
  cell++->number = self->thread->tid;
  cell++->text = self->thread->name;
  cell++->text = weft_state_name (is_interrupt (held.state) ? WEFT_STATE_RUNNING : held.state);
  cell++->number = weft_number_unless_negative (held.cpu);
  cell++->text = weft_report_keep (self->report, describe (&held, &joined));
  if (self->thread->host != NULL && cell < row->cells + self->report->n_columns)
    cell->text = self->thread->host;
}

static void
add_row (Listing *self, Row row)
{
  Row *held = &self->held;

  if (row.begin >= row.end)
    return;
  if (weft_state_is_runnable (row.state) || row.state == WEFT_STATE_OFF_CPU)
    row.name = NULL;
  if (row.state == WEFT_STATE_SYSCALL)
    row.state = WEFT_STATE_RUNNING;

  if (held->begin < held->end && held->end == row.begin && held->state == row.state
      && held->cpu == row.cpu && g_strcmp0 (held->name, row.name) == 0)
    held->end = row.end;
  else
    {
      add_held (self);
      *held = row;
    }
}

static WeftIntervals *
get_interrupts (Listing *self, int cpu)
{
  WeftLaneKey lane = { WEFT_LANE_IRQ, self->thread->machine, cpu, 0 };
  WeftIntervals *found = g_hash_table_lookup (self->interrupts, &lane);

  if (found == NULL)
    g_hash_table_insert (self->interrupts, g_memdup2 (&lane, sizeof lane),
                         found = weft_intervals_new (self->question->index, &lane, self->range));
  return found;
}

/* Cuts the CPU's interrupts out of a stretch of running. */
static void
add_running (Listing *self, Row row)
{
  WeftIntervals *interrupts = get_interrupts (self, row.cpu);
  WeftInterval interrupt = { .end = row.begin };

  weft_intervals_seek (interrupts, row.begin);
  while (interrupt.end < row.end && weft_intervals_next (interrupts, &interrupt) && !self->is_over)
    {
      WeftTime begin = MAX (interrupt.begin, row.begin), end = MIN (interrupt.end, row.end);

      if (!is_interrupt (interrupt.state) || begin >= end)
        continue;
      add_row (self, (Row){ row.begin, begin, row.state, row.cpu, row.name });
      add_row (self, (Row){ begin, end, interrupt.state, row.cpu, interrupt.detail });
      row.begin = end;
    }
  add_row (self, row);
}

static void
list_thread (Listing *self)
{
  WeftRange range = self->range;
  WeftLaneKey lane = weft_lane_key_for_thread (self->thread);
  g_autoptr (WeftIntervals) intervals = weft_intervals_new (self->question->index, &lane, range);
  WeftInterval interval;

  while (!self->is_over && weft_intervals_next (intervals, &interval))
    {
      Row row = { MAX (interval.begin, range.begin), MIN (interval.end, range.end), interval.state,
                  interval.cpu, interval.detail };

      if (row.state == WEFT_STATE_ABSENT || row.begin >= row.end)
        continue;
      if (weft_state_is_running (row.state) && row.cpu >= 0)
        add_running (self, row);
      else
        add_row (self, row);
    }
  add_held (self);
}

void
weft_states_add_notes (const WeftCatalog *catalog, WeftReport *report)
{
  g_return_if_fail (catalog != NULL);
  g_return_if_fail (report != NULL);

  if (catalog->lacks_wakeups && report->n_drained + report->rows->len > 0)
    weft_report_note (report, "%s",
                      _ ("The trace has no wake-ups, so that blocked time includes the wait for a "
                         "CPU after each sleep. Record sched_waking to tell them apart."));
}

WeftReport *
weft_states_list (const WeftQuestion *question, const GArray *threads, WeftProgress *progress)
{
  g_return_val_if_fail (question != NULL, NULL);

  static const WeftReportColumn columns[] = {
    { "start_ns", .unit = WEFT_UNIT_TIME },
    { "end_ns", .unit = WEFT_UNIT_TIME },
    { "tid", .unit = WEFT_UNIT_ID },
    { "name" },
    { "state" },
    { "cpu", .unit = WEFT_UNIT_ID },
    { "detail" },
  };
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (question->index);
  g_autoptr (WeftCatalog) catalog = weft_index_dup_catalog (question->index);
  g_autoptr (GHashTable) interrupts = g_hash_table_new_full (
      weft_lane_key_hash, weft_lane_key_equal, g_free, (GDestroyNotify) weft_intervals_free);
  WeftRange range = weft_range_intersect (question->scope.range, trace->range);
  Listing self = {
    question, progress, weft_question_new_report (question, columns, G_N_ELEMENTS (columns)),
    FALSE,    range,    interrupts
  };
  guint count = threads != NULL ? threads->len : catalog->threads->len;

  self.report->heeds_filter = TRUE;
  self.report->to_record = WEFT_RECORD_SCHEDULER;
  for (guint i = 0; i < count && range.begin < range.end && !self.is_over; i++)
    {
      WeftThreadId id = threads != NULL ? g_array_index (threads, WeftThreadId, i) : i;

      if (id >= catalog->threads->len)
        continue;
      self.thread = weft_catalog_thread (catalog, id);
      list_thread (&self);
      weft_progress_set (progress, (i + 1.0) / count);
    }
  weft_states_add_notes (catalog, self.report);
  return self.report;
}

WeftReport *
weft_topic_states (const WeftQuestion *question, WeftProgress *progress, GError **error)
{
  g_return_val_if_fail (question != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  g_autoptr (WeftCatalog) catalog = NULL;
  g_autoptr (GArray) threads = NULL;

  if (!weft_index_build (question->index, progress, error))
    return NULL;
  catalog = weft_index_dup_catalog (question->index);
  threads = weft_scope_list_threads (&question->scope, question->index, catalog, progress, error);
  return threads != NULL ? weft_states_list (question, threads, progress) : NULL;
}
