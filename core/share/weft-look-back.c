#include "core/share/weft-look-back.h"

#include "core/base/weft-limits.h"
#include "core/index/weft-index-private.h"
#include "core/state/weft-opening.h"

#define MAX_RECENT_BYTES (32 * WEFT_MIB)
/* A tracer lists the processes and system calls when it starts. */
#define MAX_FIRST_BYTES (8 * WEFT_MIB)

static WeftIndex *
index_part (WeftIndex *whole,
            WeftTrace *trace,
            WeftRange range,
            WeftProgress *progress,
            GError **error)
{
  g_autoptr (WeftIndex) part = weft_index_new (
      trace, &(WeftIndexOptions){ whole->options.jobs, TRUE, whole->options.rules });

  part->range = range;
  return weft_index_build (part, &(WeftProgress){ weft_progress_get_cancellable (progress) }, error)
             ? g_steal_pointer (&part)
             : NULL;
}

GPtrArray *
weft_look_back (WeftIndex *index,
                WeftTime time,
                gboolean with_states,
                WeftProgress *progress,
                GError **error)
{
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);
  g_autoptr (GPtrArray) texts = g_ptr_array_new_with_free_func (g_free);
  WeftRange recent = { trace->range.begin, time - 1 }, first = trace->range;
  g_autoptr (WeftIndex) before = NULL;
  g_autoptr (WeftIndex) roster = NULL;

  g_ptr_array_set_size (texts, (int) trace->machines->len);
  if (recent.end < recent.begin)
    return g_steal_pointer (&texts);

  while (!weft_inspector_needs_index (index) && recent.end - recent.begin > 1
         && weft_trace_estimate_bytes (trace, recent) > MAX_RECENT_BYTES)
    recent.begin += (recent.end - recent.begin + 3) / 4;
  while (first.end > first.begin && weft_trace_estimate_bytes (trace, first) > MAX_FIRST_BYTES)
    first.end -= (first.end - first.begin + 1) / 2;

  if ((before = index_part (index, trace, recent, progress, error)) == NULL)
    return NULL;
  roster = recent.begin == first.begin && recent.end >= first.end
               ? weft_index_ref (before)
               : index_part (index, trace, first, progress, error);
  if (roster == NULL)
    return NULL;
  /* No other thread knows these two, so that they need no locks. */
  for (guint i = 0; i < texts->len; i++)
    texts->pdata[i] =
        weft_opening_describe (before->states->model, roster->states->model, i, with_states);
  return g_steal_pointer (&texts);
}
