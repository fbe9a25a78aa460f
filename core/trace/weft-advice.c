#include "core/trace/weft-advice.h"

const char *
weft_advise_on_scheduler (const WeftTrace *trace)
{
  g_return_val_if_fail (trace != NULL, NULL);

  const char *advice = NULL;

  for (guint i = 0; i < trace->sources->len; i++)
    {
      const char *tracer =
          weft_schema_get_env (weft_trace_source (trace, i)->schema, "tracer_name");

      if (g_strcmp0 (tracer, "ftrace") == 0)
        return "trace-cmd record -e sched -e irq";
      if (g_strcmp0 (tracer, "perf") == 0)
        return "perf record --switch-events --sample-cpu";
      if (tracer != NULL && g_str_has_prefix (tracer, "lttng"))
        advice = "lttng enable-event --kernel 'sched_*,irq_*,lttng_statedump_*'";
    }
  return advice;
}
