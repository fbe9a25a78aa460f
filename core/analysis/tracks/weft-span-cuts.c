#include "core/analysis/tracks/weft-span-cuts.h"

#include "core/base/weft-bisect.h"

typedef struct
{
  WeftTime time;
  guint machine;
} Cut;

struct _WeftSpanCuts
{
  GArray *cuts; /* latest first */
};

WeftSpanCuts *
weft_span_cuts_new (void)
{
  WeftSpanCuts *self = g_new (WeftSpanCuts, 1);

  self->cuts = g_array_new (FALSE, FALSE, sizeof (Cut));
  return self;
}

void
weft_span_cuts_free (WeftSpanCuts *self)
{
  g_array_unref (self->cuts);
  g_free (self);
}

void
weft_span_cuts_add (WeftSpanCuts *self, WeftTime time, guint machine)
{
  guint place = WEFT_BISECT (self->cuts->len, at, g_array_index (self->cuts, Cut, at).time > time);

  g_array_insert_vals (self->cuts, place, &(Cut){ time, machine }, 1);
}

gboolean
weft_span_cuts_take (WeftSpanCuts *self, WeftTime now, WeftTime *time, guint *machine)
{
  const Cut *cut;

  if (self->cuts->len == 0
      || (cut = &g_array_index (self->cuts, Cut, self->cuts->len - 1))->time >= now)
    return FALSE;
  *time = cut->time;
  *machine = cut->machine;
  g_array_set_size (self->cuts, self->cuts->len - 1);
  return TRUE;
}

static int
compare_recordings (gconstpointer a, gconstpointer b)
{
  const WeftSource *x = *(WeftSource *const *) a, *y = *(WeftSource *const *) b;

  return (x->range.begin > y->range.begin) - (x->range.begin < y->range.begin);
}

/* A recording goes on after its last event, for as long as its packets say. */
static WeftTime *
find_ends (const WeftTrace *trace)
{
  WeftTime *ends = g_new (WeftTime, trace->sources->len);

  for (guint i = 0; i < trace->sources->len; i++)
    ends[i] = weft_trace_source (trace, i)->range.end;
  for (guint i = 0; i < trace->streams->len; i++)
    {
      const WeftStream *stream = weft_trace_stream (trace, i);
      const WeftPacket *last =
          stream->packets->len > 0 ? weft_stream_packet (stream, stream->packets->len - 1) : NULL;

      if (last != NULL && (last->flags & WEFT_PACKET_HAS_END))
        ends[stream->source->index] = MAX (ends[stream->source->index], last->end);
    }
  return ends;
}

void
weft_span_cuts_add_pauses (WeftSpanCuts *self,
                           const WeftTrace *trace,
                           GPtrArray *sources,
                           WeftTime since)
{
  g_autofree WeftTime *ends = find_ends (trace);
  g_autofree WeftTime *covered = g_new (WeftTime, trace->machines->len);

  for (guint i = 0; i < trace->machines->len; i++)
    covered[i] = WEFT_TIME_NONE;
  g_ptr_array_sort (sources, compare_recordings);
  for (guint i = 0; i < sources->len; i++)
    {
      const WeftSource *source = g_ptr_array_index (sources, i);
      WeftTime *until = &covered[source->machine];

      if (source->range.begin == WEFT_TIME_NONE)
        continue;
      if (*until != WEFT_TIME_NONE && *until < source->range.begin && source->range.begin >= since)
        weft_span_cuts_add (self, *until, source->machine);
      *until = MAX (*until, ends[source->index]);
    }
}
