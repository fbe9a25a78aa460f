#include "core/state/weft-catalog.h"

#include "core/base/weft-counted.h"

WeftCatalog *
weft_catalog_new (void)
{
  WeftCatalog *self = g_atomic_rc_box_new0 (WeftCatalog);

  self->threads = g_array_new (FALSE, FALSE, sizeof (WeftThread));
  self->cpus = g_array_new (FALSE, FALSE, sizeof (WeftCpu));
  self->event_counts = g_array_new (FALSE, TRUE, sizeof (guint64));
  self->stream_counts = g_array_new (FALSE, TRUE, sizeof (guint64));
  self->diagnostics = weft_diagnostics_new ();
  return self;
}

static void
catalog_clear (gpointer data)
{
  WeftCatalog *self = data;

  g_array_unref (self->threads);
  g_array_unref (self->cpus);
  g_array_unref (self->event_counts);
  g_array_unref (self->stream_counts);
  weft_diagnostics_unref (self->diagnostics);
}

WEFT_DEFINE_COUNTED (WeftCatalog, weft_catalog, catalog_clear)

int
weft_cpu_compare (gconstpointer left, gconstpointer right)
{
  const WeftCpu *a = left, *b = right;

  return a->machine != b->machine ? (a->machine > b->machine) - (a->machine < b->machine)
                                  : a->number - b->number;
}

const char *
weft_state_name (WeftState state)
{
  if (weft_state_is_running (state))
    return "running";
  if (weft_state_is_runnable (state))
    return "runnable";
  if (weft_state_is_blocked (state))
    return "blocked";
  if (state == WEFT_STATE_IDLE)
    return "idle";
  if (state == WEFT_STATE_IRQ)
    return "irq";
  return state == WEFT_STATE_SOFTIRQ ? "softirq" : "unknown";
}

WeftThreadTimes
weft_thread_times_from_sums (const gint64 *sums)
{
  return (WeftThreadTimes){
    .running_ns = sums[WEFT_STATE_RUNNING] + sums[WEFT_STATE_SYSCALL],
    .syscall_ns = sums[WEFT_STATE_SYSCALL],
    .runnable_ns = sums[WEFT_STATE_PREEMPTED] + sums[WEFT_STATE_WOKEN],
    .blocked_ns = sums[WEFT_STATE_BLOCKED] + sums[WEFT_STATE_UNINTERRUPTIBLE],
    .unknown_ns = sums[WEFT_STATE_UNKNOWN] + sums[WEFT_STATE_OFF_CPU],
  };
}
