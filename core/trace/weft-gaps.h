/* Where and when events may be missing. Any thread may call these functions. */
#pragma once

#include "core/trace/weft-trace.h"

typedef struct
{
  WeftDiagnostic diagnostic;
  /* Each is -1 if the diagnostic does not single one out. */
  int machine;
  int stream;
} WeftGap;

/* Whose gap the diagnostic would be, by its file and CPU. */
WeftGap weft_gap_find (const WeftTrace *trace, const WeftDiagnostic *diagnostic);
/* A new array of the WeftGaps that have a place in time. Their strings belong to `diagnostics`. */
GArray *weft_gaps_list (const WeftTrace *trace, WeftDiagnostics *diagnostics);

/* Whether events of that CPU may be missing; or of any on the machine, if `cpu` is -1. */
static inline gboolean
weft_gap_concerns (const WeftGap *self, guint machine, int cpu)
{
  return (self->machine < 0 || self->machine == (int) machine)
         && (MIN (self->diagnostic.cpu, cpu) < 0 || self->diagnostic.cpu == cpu);
}
