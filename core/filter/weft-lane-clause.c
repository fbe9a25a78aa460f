#include "core/filter/weft-filter-text.h"

#include "core/base/weft-text.h"

char *
weft_filter_clause_for_stream (const WeftTrace *trace, const WeftStream *stream)
{
  g_return_val_if_fail (trace != NULL && stream != NULL, NULL);

  g_autofree char *source = weft_filter_clause_for_text ("trace", stream->source->name, -1);
  g_autofree char *channel = weft_filter_clause_for_text ("channel", stream->channel, -1);
  GString *clause = g_string_new (channel);

  if (trace->sources->len > 1)
    g_string_printf (clause, "%s && %s", source, channel);
  if (stream->cpu >= 0)
    g_string_append_printf (clause, " && cpu == %d", stream->cpu);
  return g_string_free (clause, FALSE);
}

static void
append_machine (GString *clause, const WeftTrace *trace, guint machine)
{
  const char *separator = " && trace in (";

  for (guint i = 0; i < trace->sources->len; i++)
    if (weft_trace_source (trace, i)->machine == machine)
      {
        g_autofree char *name = weft_filter_quote (weft_trace_source (trace, i)->name, -1);

        g_string_append_printf (clause, "%s%s", separator, name);
        separator = ", ";
      }
  g_string_append_c (clause, ')');
}

static void
append_life (GString *clause, const WeftCatalog *catalog, const WeftLaneKey *lane)
{
  WeftTime next_birth = WEFT_TIME_MAX;
  gboolean is_first = TRUE;

  for (guint i = 0; i < catalog->threads->len; i++)
    {
      const WeftThread *other = weft_catalog_thread (catalog, i);

      if (other->tid != lane->id || other->machine != lane->machine)
        continue;
      is_first &= other->birth >= lane->birth;
      if (other->birth > lane->birth)
        next_birth = MIN (next_birth, other->birth);
    }
  if (!is_first)
    g_string_append_printf (clause, " && time >= %" G_GINT64_FORMAT "ns", lane->birth);
  if (next_birth != WEFT_TIME_MAX)
    g_string_append_printf (clause, " && time < %" G_GINT64_FORMAT "ns", next_birth);
}

char *
weft_filter_clause_for_lane (const WeftTrace *trace,
                             const WeftCatalog *catalog,
                             const WeftLaneKey *lane)
{
  g_return_val_if_fail (trace != NULL && catalog != NULL && lane != NULL, NULL);

  GString *clause = g_string_new (lane->kind == WEFT_LANE_THREAD ? "tid == " : "cpu == ");

  weft_text_append_signed (clause, lane->id);
  if (trace->machines->len > 1)
    append_machine (clause, trace, lane->machine);
  if (lane->kind == WEFT_LANE_THREAD)
    append_life (clause, catalog, lane);
  return g_string_free (clause, FALSE);
}
