#include "core/trace/weft-gaps.h"

static gboolean
is_about (const WeftDiagnostic *diagnostic, const WeftStream *stream)
{
  if (diagnostic->cpu >= 0 && stream->cpu >= 0 && diagnostic->cpu != stream->cpu)
    return FALSE;
  for (guint i = 0; i < stream->files->len; i++)
    if (g_str_equal (((const WeftFile *) stream->files->pdata[i])->name, diagnostic->file))
      return TRUE;
  return FALSE;
}

WeftGap
weft_gap_find (const WeftTrace *trace, const WeftDiagnostic *diagnostic)
{
  WeftGap gap = { *diagnostic, -1, -1 };
  gboolean is_first = TRUE;

  for (guint i = 0; i < trace->streams->len; i++)
    {
      const WeftStream *stream = weft_trace_stream (trace, i);
      int machine = (int) stream->source->machine;

      if (!is_about (diagnostic, stream))
        continue;
      gap.machine = is_first || gap.machine == machine ? machine : -1;
      gap.stream = is_first ? (int) i : -1;
      is_first = FALSE;
    }
  return gap;
}

GArray *
weft_gaps_list (const WeftTrace *trace, WeftDiagnostics *diagnostics)
{
  g_return_val_if_fail (trace != NULL, NULL);

  g_autoptr (GArray) all = weft_diagnostics_list (diagnostics);
  GArray *gaps = g_array_new (FALSE, FALSE, sizeof (WeftGap));
  WeftGap gap = { 0 };

  for (guint i = 0; i < all->len; i++)
    {
      const WeftDiagnostic *next = &g_array_index (all, WeftDiagnostic, i);

      if (!weft_diagnostic_kind_is_gap (next->kind) || next->range.begin == WEFT_TIME_NONE)
        continue;
      /* They come by file, and a file may have thousands. */
      if (next->file != gap.diagnostic.file || next->cpu != gap.diagnostic.cpu)
        gap = weft_gap_find (trace, next);
      gap.diagnostic = *next;
      g_array_append_val (gaps, gap);
    }
  return gaps;
}
