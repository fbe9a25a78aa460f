#include <glib/gi18n-lib.h>
#include <xxhash.h>

#include "core/base/weft-error.h"
#include "core/base/weft-parallel.h"
#include "core/formats/open/weft-arrange.h"
#include "core/formats/weft-offset.h"
#include "core/trace/weft-cursor.h"

#include "core/trace/weft-clock-file.h"

#define FIRST_EVENT_WINDOW 4096
#define LAST_EVENT_WINDOW 65536

typedef struct
{
  const WeftTrace *trace;
  const WeftTrace *previous;
  gboolean timed;    /* which streams to measure */
  WeftRange *ranges; /* for each stream; the end precedes the begin if it has no events */
} Measurement;

static gboolean
assign_offset (WeftTrace *trace, const WeftOffset *offset, gboolean *shifted, GError **error)
{
  gboolean by_name = FALSE, used = FALSE;

  for (guint i = 0; i < trace->sources->len; i++)
    by_name |= strcmp (weft_trace_source (trace, i)->name, offset->trace) == 0;
  for (guint i = 0; i < trace->sources->len; i++)
    {
      WeftSource *source = g_ptr_array_index (trace->sources, i);

      if (by_name ? strcmp (source->name, offset->trace) == 0
                  : weft_offset_covers_source (offset, trace, source))
        {
          source->map = offset->map;
          shifted[i] = used = TRUE;
        }
    }
  if (!used)
    {
      g_autofree char *name = g_filename_display_name (offset->trace);

      g_set_error (error, WEFT_ERROR, WEFT_ERROR_USAGE,
                   _ ("The offset is for “%s”, which is none of the traces; the first is “%s”"),
                   name, weft_trace_source (trace, 0)->name);
    }
  return used;
}

static guint
count_old_packets (const WeftStream *stream, const WeftTrace *previous)
{
  return previous != NULL && stream->index < previous->streams->len
             ? weft_trace_stream (previous, stream->index)->packets->len
             : 0;
}

/* Searches by time need begins that never fall. */
static void
order_packets (WeftTrace *trace, WeftStream *stream, const WeftTrace *previous)
{
  WeftTime horizon = previous != NULL ? MIN (previous->horizon, WEFT_TIME_MAX) : WEFT_TIME_MIN;

  for (guint i = count_old_packets (stream, previous); i < stream->packets->len; i++)
    {
      WeftPacket *packet = &g_array_index (stream->packets, WeftPacket, i);

      packet->begin = weft_clock_map_to_axis (&stream->map, packet->begin);
      packet->end = weft_clock_map_to_axis (&stream->map, packet->end);
      /* A late packet's events keep their times, but take their places where they can be seen. */
      packet->begin = MAX (packet->begin, horizon);
      if (i > 0 && packet->begin < packet[-1].begin)
        {
          weft_diagnostics_add (
              trace->diagnostics, WEFT_DIAGNOSTIC_TIME_BACKWARDS,
              weft_stream_place (stream, i, 0, (WeftRange){ packet[-1].end, packet[-1].end }),
              packet[-1].end - packet->begin, _ ("time steps backwards"));
          packet->begin = packet[-1].end;
        }
      packet->end = MAX (packet->end, packet->begin);
      packet->end_bit = MAX (packet->end_bit, packet->first_bit);
      trace->n_bytes += (packet->end_bit - packet->first_bit) / 8;
    }
  stream->switch_hints = g_new0 (guint8, stream->packets->len);
}

static void
shift_diagnostics (WeftTrace *trace)
{
  g_autoptr (GHashTable) streams = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (WeftDiagnostics) unshifted = trace->diagnostics;
  g_autoptr (GArray) list = weft_diagnostics_list (unshifted);

  for (guint i = 0; i < trace->streams->len; i++)
    {
      WeftStream *stream = g_ptr_array_index (trace->streams, i);

      for (guint j = 0; j < stream->files->len; j++)
        g_hash_table_insert (streams, ((WeftFile *) g_ptr_array_index (stream->files, j))->name,
                             stream);
    }

  trace->diagnostics = weft_diagnostics_new ();
  for (guint i = 0; i < list->len; i++)
    {
      WeftDiagnostic *diagnostic = &g_array_index (list, WeftDiagnostic, i);
      const WeftStream *stream = g_hash_table_lookup (streams, diagnostic->file);

      if (stream != NULL && diagnostic->range.begin != WEFT_TIME_NONE)
        diagnostic->range = weft_clock_map_range (&stream->source->map, diagnostic->range);
      weft_diagnostics_append (trace->diagnostics, diagnostic);
    }
}

static void
measure_stream (guint index, gpointer data)
{
  const Measurement *measurement = data;
  const WeftStream *stream = weft_trace_stream (measurement->trace, index);
  WeftRange *range = &measurement->ranges[index];
  g_autoptr (WeftCursor) first = NULL;
  g_autoptr (WeftCursor) last = NULL;
  const WeftEvent *event;

  *range = (WeftRange){ WEFT_TIME_MAX, WEFT_TIME_MIN - 1 };
  if ((stream->class->clock != NULL) != measurement->timed
      || stream->packets->len == count_old_packets (stream, measurement->previous))
    return;

  first = weft_cursor_new (NULL, FIRST_EVENT_WINDOW);
  weft_cursor_seek (first, stream, (WeftPosition){ 0 }, G_MAXUINT);
  if ((event = weft_cursor_next (first)) == NULL)
    return;
  range->begin = event->order;

  last = weft_cursor_new (NULL, LAST_EVENT_WINDOW);
  for (guint end = stream->packets->len; end > 0 && range->end < range->begin; end--)
    {
      weft_cursor_seek (last, stream, (WeftPosition){ .packet = end - 1 }, end);
      while ((event = weft_cursor_next (last)) != NULL)
        range->end = event->order;
    }
}

/* Streams without a clock come second, and start where the others do. */
static void
place_streams (WeftTrace *trace, gboolean timed, const WeftOpenOptions *options)
{
  g_autofree WeftRange *ranges = g_new (WeftRange, trace->streams->len);
  /* Its own untimed events must not move the origin of a trace that grows. */
  WeftTime origin =
      options->previous != NULL && !options->previous->has_time ? 0 : trace->range.begin;

  for (guint i = 0; i < trace->streams->len; i++)
    {
      WeftStream *stream = g_ptr_array_index (trace->streams, i);

      if ((stream->class->clock != NULL) == timed)
        {
          stream->map =
              timed ? stream->source->map : weft_clock_map_shift (stream->source->map, origin);
          order_packets (trace, stream, options->previous);
        }
    }

  weft_parallel_for (trace->streams->len, options->jobs, measure_stream,
                     &(Measurement){ trace, options->previous, timed, ranges });
  for (guint i = 0; i < trace->streams->len; i++)
    if (ranges[i].begin <= ranges[i].end)
      {
        WeftSource *source = (WeftSource *) weft_trace_stream (trace, i)->source;

        source->range = source->range.begin != WEFT_TIME_NONE
                            ? weft_range_union (source->range, ranges[i])
                            : ranges[i];
        trace->range = trace->has_events ? weft_range_union (trace->range, ranges[i]) : ranges[i];
        trace->has_events = TRUE;
      }
}

/* A packet may begin long before its first event, so only that event tells. */
static void
report_if_late (WeftTrace *trace, const WeftStream *stream, const WeftTrace *previous)
{
  guint first_new = count_old_packets (stream, previous);
  g_autoptr (WeftCursor) cursor = weft_cursor_new (NULL, FIRST_EVENT_WINDOW);
  const WeftEvent *event;

  weft_cursor_seek (cursor, stream, (WeftPosition){ .packet = first_new }, G_MAXUINT);
  event = weft_cursor_next (cursor);
  if (event != NULL && event->time != WEFT_TIME_NONE && event->time < previous->horizon - 1)
    weft_diagnostics_add (
        trace->diagnostics, WEFT_DIAGNOSTIC_LATE_EVENTS,
        weft_stream_place (stream, event->packet, 0, (WeftRange){ event->time, event->order }), 0,
        _ ("events came too late to be put in order; states here may be wrong until the trace is "
           "opened again"));
}

/* Unlike damage, lateness leaves no mark in the files, so each trace hands it down. */
static void
report_late_events (WeftTrace *trace, const WeftTrace *previous)
{
  g_autoptr (GArray) earlier = weft_diagnostics_list (previous->diagnostics);

  for (guint i = 0; i < earlier->len; i++)
    if (g_array_index (earlier, WeftDiagnostic, i).kind == WEFT_DIAGNOSTIC_LATE_EVENTS)
      weft_diagnostics_append (trace->diagnostics, &g_array_index (earlier, WeftDiagnostic, i));

  for (guint i = 0; i < trace->streams->len && trace->streams->len > 1; i++)
    {
      const WeftStream *stream = weft_trace_stream (trace, i);

      if (stream->packets->len > count_old_packets (stream, previous))
        report_if_late (trace, stream, previous);
    }
}

static gboolean
clocks_agree (const WeftClock *a, const WeftClock *b)
{
  return a == b || (a->absolute && b->absolute)
         || (a->identity != NULL && g_strcmp0 (a->identity, b->identity) == 0);
}

static void
compare_clocks (WeftTrace *trace, gboolean *excused)
{
  const WeftStream *reference = NULL;

  for (guint i = 0; i < trace->streams->len; i++)
    {
      const WeftStream *stream = weft_trace_stream (trace, i);
      const WeftSource *source = stream->source;

      if (stream->class->clock == NULL)
        continue;
      if (reference == NULL)
        reference = stream;
      trace->has_wall_clock |= stream->class->clock->absolute;
      if (source != reference->source && !excused[source->index]
          && !excused[reference->source->index]
          && !clocks_agree (stream->class->clock, reference->class->clock))
        {
          weft_diagnostics_add (
              trace->diagnostics, WEFT_DIAGNOSTIC_CLOCKS, WEFT_PLACE (source->name, -1), 0,
              _ ("its clock is unrelated to that of “%s”, so it may need an offset"),
              reference->source->name);
          excused[source->index] = TRUE;
        }
    }
  trace->has_time = reference != NULL || trace->streams->len == 0;
}

/* By its first packet, which stays as it is when a recording goes on. */
static void
identify_sources (WeftTrace *trace, const WeftTrace *previous)
{
  for (guint i = trace->streams->len; i-- > 0;)
    {
      const WeftStream *stream = weft_trace_stream (trace, i);
      const WeftSchema *schema = stream->source->schema;
      const char *host = weft_schema_get_env (schema, "hostname") ?: "";
      guint64 seed;

      if (stream->packets->len == 0)
        continue;
      seed = weft_stream_packet (stream, 0)->begin ^ weft_stream_packet (stream, 0)->end_bit << 32;
      seed = XXH3_64bits_withSeed (schema->uuid, sizeof schema->uuid, seed);
      ((WeftSource *) stream->source)->identity =
          XXH3_64bits_withSeed (host, strlen (host), seed) | 1;
    }
  for (guint i = 0; previous != NULL && i < previous->sources->len; i++)
    if (weft_trace_source (previous, i)->identity != 0)
      ((WeftSource *) trace->sources->pdata[i])->identity =
          weft_trace_source (previous, i)->identity;
}

gboolean
weft_arrange_times (WeftTrace *trace, const WeftOpenOptions *options, GError **error)
{
  g_autofree gboolean *shifted = g_new0 (gboolean, trace->sources->len);

  for (guint i = 0; i < options->n_offsets; i++)
    /* The trace that an offset is for may yet appear. */
    if (!assign_offset (trace, &options->offsets[i], shifted, options->growing ? NULL : error)
        && !options->growing)
      return FALSE;
  identify_sources (trace, options->previous);
  if (!options->growing && options->previous == NULL)
    weft_clock_file_apply (trace, shifted);
  for (guint i = 0; i < trace->sources->len; i++)
    if (shifted[i])
      {
        shift_diagnostics (trace);
        break;
      }

  if (options->previous != NULL)
    {
      trace->range = options->previous->range;
      trace->has_events = options->previous->has_events;
      trace->n_bytes = options->previous->n_bytes;
    }
  for (guint i = 0; i < trace->sources->len; i++)
    ((WeftSource *) trace->sources->pdata[i])->range =
        options->previous != NULL && i < options->previous->sources->len
            ? weft_trace_source (options->previous, i)->range
            : WEFT_RANGE_NONE;
  place_streams (trace, TRUE, options);
  place_streams (trace, FALSE, options);
  compare_clocks (trace, shifted);
  if (options->previous != NULL)
    report_late_events (trace, options->previous);
  return TRUE;
}
