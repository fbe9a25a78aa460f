#include "core/export/weft-export.h"

#include "core/query/weft-intervals.h"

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
  WeftIndex *index;
  const WeftExportOptions *options;
  GCancellable *cancellable;
  WeftTable *table;
  guint64 n_rows;
  const WeftThread *thread;
  Row held; /* may still grow; empty if there is none */
} Export;

static gboolean
is_over (const Export *self)
{
  return self->n_rows >= self->options->limit || weft_table_has_failed (self->table)
         || g_cancellable_is_cancelled (self->cancellable);
}

static gboolean
is_interrupt (WeftState state)
{
  return state == WEFT_STATE_IRQ || state == WEFT_STATE_SOFTIRQ;
}

static char *
describe (const Row *row)
{
  if (weft_state_is_runnable (row->state))
    return g_strdup (row->state == WEFT_STATE_WOKEN ? "woken" : "preempted");
  /* One that has only a number is called "irq 239" already. */
  if (row->state == WEFT_STATE_IRQ && row->name != NULL && g_str_has_prefix (row->name, "irq "))
    return g_strdup (row->name);
  if (is_interrupt (row->state))
    return g_strjoin (" ", weft_state_name (row->state), row->name, NULL);
  if (row->state == WEFT_STATE_UNINTERRUPTIBLE)
    return row->name != NULL ? g_strconcat (row->name, ", uninterruptible", NULL)
                             : g_strdup ("uninterruptible");
  if (row->state == WEFT_STATE_OFF_CPU)
    return g_strdup ("runnable or blocked");
  return g_strdup (row->name != NULL ? row->name : "");
}

static void
write_held (Export *self)
{
  const Row *row = &self->held;
  g_autofree char *detail = NULL;

  if (self->options->scope != NULL
      && !weft_scope_has_cpu (self->options->scope, self->thread->machine, row->cpu))
    self->held = (Row){ 0 };
  if (row->begin == row->end || self->n_rows >= self->options->limit)
    return;
  detail = describe (row);
  weft_table_add_time (self->table, row->begin);
  weft_table_add_time (self->table, row->end);
  weft_table_add_id (self->table, self->thread->tid, self->thread->hex_id);
  weft_table_add_text (self->table, self->thread->name);
  weft_table_add_text (
      self->table, weft_state_name (is_interrupt (row->state) ? WEFT_STATE_RUNNING : row->state));
  weft_table_add_id (self->table, row->cpu, FALSE);
  weft_table_add_text (self->table, detail);
  if (self->thread->host != NULL)
    weft_table_add_text (self->table, self->thread->host);
  self->n_rows++;
  self->held = (Row){ 0 };
}

static void
add_row (Export *self, Row row)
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
      write_held (self);
      *held = row;
    }
}

/* Cuts the CPU's interrupts out of a stretch of running. */
static void
add_running (Export *self, Row row)
{
  WeftLaneKey lane = { WEFT_LANE_IRQ, self->thread->machine, row.cpu, 0 };
  g_autoptr (WeftIntervals) interrupts =
      weft_intervals_new (self->index, &lane, (WeftRange){ row.begin, row.end - 1 });
  WeftInterval interrupt;

  while (weft_intervals_next (interrupts, &interrupt) && !is_over (self))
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
export_thread (Export *self, WeftRange range)
{
  WeftLaneKey lane = weft_lane_key_for_thread (self->thread);
  g_autoptr (WeftIntervals) intervals = weft_intervals_new (self->index, &lane, range);
  WeftInterval interval;

  while (!is_over (self) && weft_intervals_next (intervals, &interval))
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
  write_held (self);
}

gboolean
weft_export_states (WeftIndex *index,
                    GArray *threads,
                    const WeftExportOptions *options,
                    WeftOutput *output,
                    guint64 *n_rows,
                    GCancellable *cancellable,
                    GError **error)
{
  g_return_val_if_fail (index != NULL, FALSE);
  g_return_val_if_fail (options != NULL, FALSE);
  g_return_val_if_fail (output != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);
  const WeftColumn columns[] = { { "start_ns" }, { "end_ns" },
                                 { "tid" },      { "name" },
                                 { "state" },    { "cpu" },
                                 { "detail" },   { trace->machines->len > 1 ? "host" : NULL },
                                 { NULL } };
  g_autoptr (WeftCatalog) catalog = weft_index_dup_catalog (index);
  g_autoptr (WeftTable) table = weft_table_new (
      output, columns,
      (WeftTableStyle){ options->format, options->raw, weft_trace_time_base (trace) });
  Export self = { index, options, cancellable, table };
  WeftRange range = weft_range_intersect (options->range, trace->range);
  guint count = threads != NULL ? threads->len : catalog->threads->len;

  for (guint i = 0; i < count && range.begin < range.end && !is_over (&self); i++)
    {
      WeftThreadId id = threads != NULL ? g_array_index (threads, WeftThreadId, i) : i;

      if (id >= catalog->threads->len)
        continue;
      self.thread = weft_catalog_thread (catalog, id);
      export_thread (&self, range);
      if (options->progress != NULL)
        options->progress ((i + 1.0) / count, self.n_rows, options->progress_data);
    }
  if (n_rows != NULL)
    *n_rows = self.n_rows;
  return !g_cancellable_set_error_if_cancelled (cancellable, error)
         && weft_table_finish (table, error);
}
