#include "core/state/weft-priority.h"

#include "core/state/weft-catalog.h"
#include "core/state/weft-tracers.h"

/* On LTTng's scale, which is the kernel's less MAX_RT_PRIO. */
#define NICE_ZERO 20

gboolean
weft_priorities_are_linux (const WeftTrace *trace, guint machine)
{
  g_return_val_if_fail (trace != NULL, FALSE);

  for (guint i = 0; i < trace->sources->len; i++)
    {
      const WeftSource *source = weft_trace_source (trace, i);
      const WeftTracer *tracer =
          source->machine == machine ? weft_tracer_detect (source->schema) : NULL;

      if (tracer != NULL)
        return !(tracer->flags & WEFT_FACT_FIRMWARE);
    }
  return FALSE;
}

char *
weft_priority_describe (int priority, gboolean is_linux)
{
  if (priority == WEFT_NO_PRIORITY)
    return NULL;
  if (!is_linux || priority < WEFT_DEADLINE_PRIORITY || priority >= 2 * NICE_ZERO)
    return g_strdup_printf ("%d", priority);
  if (priority == WEFT_DEADLINE_PRIORITY)
    return g_strdup ("deadline");
  return priority < 0 ? g_strdup_printf ("FIFO %d", -1 - priority)
                      : g_strdup_printf ("nice %d", priority - NICE_ZERO);
}
