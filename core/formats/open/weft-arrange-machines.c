#include "core/formats/open/weft-arrange.h"

static const char *
host_of (const WeftSource *source)
{
  static const char *const keys[] = { "hostname", "host", "node_name" };
  const char *host = NULL;

  for (guint i = 0; host == NULL && i < G_N_ELEMENTS (keys); i++)
    host = weft_schema_get_env (source->schema, keys[i]);
  return host != NULL ? host : "";
}

static gboolean
is_user_space (const WeftSource *source)
{
  return g_strcmp0 (weft_schema_get_env (source->schema, "domain"), "ust") == 0;
}

/* For each source, from its first packet's begin to its last packet's end. */
static WeftRange *
measure_sources (const WeftTrace *trace)
{
  WeftRange *ranges = g_new (WeftRange, trace->sources->len);

  for (guint i = 0; i < trace->sources->len; i++)
    ranges[i] = (WeftRange){ WEFT_TIME_MAX, WEFT_TIME_MIN };
  for (guint i = 0; i < trace->streams->len; i++)
    {
      const WeftStream *stream = weft_trace_stream (trace, i);
      WeftRange *range = &ranges[stream->source->index];

      if (stream->packets->len > 0)
        *range = weft_range_union (
            *range, (WeftRange){ weft_stream_packet (stream, 0)->begin,
                                 weft_stream_packet (stream, stream->packets->len - 1)->end });
    }
  return ranges;
}

/* A clock that is Linux's CLOCK_MONOTONIC, or NULL. LTTng's comes with its offset from the epoch.
 */
static const WeftClock *
find_monotonic_clock (const WeftSource *source, gboolean absolute)
{
  const GPtrArray *clocks = source->schema->clocks;
  const WeftClock *clock = clocks->len == 1 ? g_ptr_array_index (clocks, 0) : NULL;

  return clock != NULL && g_str_equal (clock->name, "monotonic") && !clock->absolute == !absolute
             ? clock
             : NULL;
}

/* Whether `other` is from user space on the host of `source`, as far as that has one, and says when
 * the monotonic clock of `source` began. */
static gboolean
find_epoch (const WeftSource *source, const WeftSource *other, WeftClockMap *map)
{
  const WeftClock *own = find_monotonic_clock (source, FALSE);
  const WeftClock *clock = own != NULL ? find_monotonic_clock (other, TRUE) : NULL;

  if (clock == NULL || !is_user_space (other)
      || (*host_of (source) != '\0' && !g_str_equal (host_of (source), host_of (other))))
    return FALSE;

  *map = (WeftClockMap){ .offset_ns = weft_clock_to_time (clock, 0) };
  return TRUE;
}

/* The clock starts anew at each boot, so that only traces that overlap are taken to share it. */
static WeftClockMap
find_shared_map (const WeftTrace *trace, const WeftRange *ranges, const WeftSource *source)
{
  WeftClockMap map;

  for (guint i = 0; i < trace->sources->len; i++)
    if (find_epoch (source, weft_trace_source (trace, i), &map)
        && weft_range_overlaps (ranges[i], weft_clock_map_range (&map, ranges[source->index])))
      return map;
  return (WeftClockMap){ 0 };
}

GArray *
weft_arrange_offsets (const WeftTrace *trace, const WeftOpenOptions *options)
{
  g_autofree WeftRange *ranges = measure_sources (trace);
  GArray *offsets = g_array_new (FALSE, FALSE, sizeof (WeftOffset));
  const WeftTrace *previous = options->previous;

  for (guint i = 0; i < trace->sources->len; i++)
    {
      const WeftSource *source = weft_trace_source (trace, i);
      WeftOffset offset = { source->name };

      if (find_monotonic_clock (source, FALSE) != NULL)
        offset.map = previous != NULL && i < previous->sources->len
                         ? weft_trace_source (previous, i)->map
                         : find_shared_map (trace, ranges, source);
      if (offset.map.offset_ns != 0)
        g_array_append_val (offsets, offset);
    }
  return g_array_append_vals (offsets, options->offsets, options->n_offsets);
}

/* ftrace's text does not name its host. A trace whose clock it shares does. */
static const char *
find_host (const WeftTrace *trace, const WeftSource *source)
{
  WeftClockMap map;

  for (guint i = 0; *host_of (source) == '\0' && i < trace->sources->len; i++)
    if (find_epoch (source, weft_trace_source (trace, i), &map)
        && map.offset_ns == source->map.offset_ns)
      return host_of (weft_trace_source (trace, i));
  return host_of (source);
}

/* Two kernels that run at once are two machines, whatever they are called. */
static gboolean
can_join (const WeftTrace *trace, const WeftRange *ranges, const WeftSource *source, guint machine)
{
  const char *host = g_ptr_array_index (trace->machines, machine);

  if (is_user_space (source))
    return TRUE;

  for (guint i = 0; i < source->index; i++)
    {
      const WeftSource *other = weft_trace_source (trace, i);

      if (other->machine == machine && !is_user_space (other)
          && (*host == '\0' || weft_range_overlaps (ranges[i], ranges[source->index])))
        return FALSE;
    }
  return TRUE;
}

/* Rows and options know a machine only by its name. */
static void
make_names_unique (WeftTrace *trace)
{
  g_autoptr (GHashTable) counts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; trace->machines->len > 1 && i < trace->machines->len; i++)
    {
      char *name = trace->machines->pdata[i];
      guint count = GPOINTER_TO_UINT (g_hash_table_lookup (counts, name)) + 1;

      trace->machines->pdata[i] =
          count > 1 || *name == '\0' ? g_strdup_printf ("%s#%u", name, count) : g_strdup (name);
      g_hash_table_replace (counts, name, GUINT_TO_POINTER (count));
    }
}

void
weft_arrange_machines (WeftTrace *trace)
{
  g_autofree WeftRange *ranges = measure_sources (trace);

  for (guint i = 0; i < trace->sources->len; i++)
    {
      WeftSource *source = g_ptr_array_index (trace->sources, i);
      const char *host = find_host (trace, source);

      /* The newest first: sources are sorted by folder, so that a session's are neighbours. */
      source->machine = trace->machines->len;
      for (guint machine = trace->machines->len; machine-- > 0;)
        if (strcmp (host, g_ptr_array_index (trace->machines, machine)) == 0)
          {
            if (can_join (trace, ranges, source, machine))
              source->machine = machine;
            break;
          }
      if (source->machine == trace->machines->len)
        g_ptr_array_add (trace->machines, g_strdup (host));
    }
  make_names_unique (trace);
}
