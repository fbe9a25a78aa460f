/* A segment is known by its sequence number, acknowledgement and flags: addresses and ports change
 * on the way, and the checksum is often filled in after the sender's event. */
#include "core/share/weft-segments.h"

#include <xxhash.h>

#include "core/scan/weft-scan.h"

#define MAX_SEGMENTS 500000

typedef enum
{
  NO_SEGMENT,
  SENT,
  RECEIVED,
} Direction;

typedef struct
{
  guint64 key;
  WeftTime time;
  Direction direction;
} Sighting;

typedef struct
{
  guint64 key;
  WeftSegment segment;
  gboolean is_ambiguous; /* several hosts have sent it, or received it */
} Entry;

typedef struct
{
  const WeftTrace *trace;
  WeftProgress *progress;
  guint8 *directions; /* by event type */
  GHashTable *entries;
  guint64 mask; /* only keys without these bits are kept, which is the same sample on each host */
} Matcher;

typedef struct
{
  const Matcher *matcher;
  WeftFields *fields;
} Worker;

static Direction
get_direction (const WeftEventClass *class)
{
  static const struct
  {
    const char *event;
    const char *field;
    Direction direction;
  } probes[] = {
    { "inet_sock_local_out", "seq", SENT },
    { "inet_sock_local_in", "seq", RECEIVED },
    { "net_dev_queue", "network_header", SENT },
    { "net_if_receive_skb", "network_header", RECEIVED },
    { "netif_receive_skb", "network_header", RECEIVED },
  };

  for (guint i = 0; i < G_N_ELEMENTS (probes); i++)
    if (g_str_equal (class->name, probes[i].event)
        && weft_type_find_member (class->payload, probes[i].field) >= 0)
      return probes[i].direction;
  return NO_SEGMENT;
}

static gboolean
declares_segments (const GPtrArray *classes)
{
  for (guint i = 0; i < classes->len; i++)
    if (get_direction (g_ptr_array_index (classes, i)) != NO_SEGMENT)
      return TRUE;
  return FALSE;
}

gboolean
weft_segments_are_declared (const WeftTrace *trace)
{
  const WeftSource *first = NULL;

  for (guint i = 0; trace->machines->len > 1 && i < trace->sources->len; i++)
    {
      const WeftSource *source = weft_trace_source (trace, i);

      if (!declares_segments (source->schema->event_classes))
        continue;
      if (first != NULL && first->machine != source->machine)
        return TRUE;
      first = source;
    }
  return FALSE;
}

static gboolean
wants_stream (const WeftStream *stream, gpointer data)
{
  return stream->class->clock != NULL && declares_segments (stream->class->event_classes);
}

static gpointer
worker_new (gpointer matcher)
{
  return g_memdup2 (&(Worker){ matcher, weft_fields_new () }, sizeof (Worker));
}

static void
worker_free (gpointer worker, gpointer matcher)
{
  weft_fields_free (((Worker *) worker)->fields);
  g_free (worker);
}

/* FALSE for a packet that is not TCP. */
static gboolean
read_key (const WeftValue *payload, guint64 *key)
{
  static const char *const names[] = { "seq", "ack_seq", "flags" };
  const WeftValue *network = weft_value_find_member (payload, "network_header");
  const WeftValue *header =
      network != NULL ? weft_value_find_member (network, "transport_header") : payload;
  guint64 numbers[G_N_ELEMENTS (names)];

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    {
      const WeftValue *value = weft_value_find_member (header, names[i]);

      if (value == NULL || value->type->kind != WEFT_TYPE_INTEGER
          || weft_type_is_wide_integer (value->type))
        return FALSE;
      numbers[i] = value->u;
    }
  *key = XXH3_64bits (numbers, sizeof numbers);
  return numbers[0] != 0 || numbers[1] != 0;
}

static void
map (WeftScanJob *job, gpointer data)
{
  const Worker *worker = data;
  const WeftSource *source = weft_scan_job_get_stream (job)->source;
  const WeftEvent *event;

  while ((event = weft_scan_job_next (job)) != NULL)
    {
      Direction direction =
          worker->matcher->directions[source->first_event_type + event->class->index];
      guint64 key;

      if (direction == NO_SEGMENT)
        continue;
      weft_event_decode (event, worker->fields);
      if (read_key (worker->fields->payload, &key))
        *(Sighting *) weft_scan_job_emit (job, sizeof (Sighting)) =
            (Sighting){ key, weft_clock_map_from_axis (&source->map, event->time), direction };
    }
}

static gboolean
is_out_of_sample (gpointer key, gpointer entry, gpointer matcher)
{
  return (*(const guint64 *) key & ((const Matcher *) matcher)->mask) != 0;
}

/* Of a segment that is repeated, all that is certain is that the first leaves before the last
 * arrives. */
static void
add_sighting (Matcher *self, const WeftSource *source, const Sighting *sighting)
{
  Entry *entry = g_hash_table_lookup (self->entries, &sighting->key);
  WeftSegmentEnd *end;

  if (entry == NULL)
    g_hash_table_add (self->entries, entry = g_memdup2 (&(Entry){ sighting->key }, sizeof (Entry)));
  end = sighting->direction == SENT ? &entry->segment.sent : &entry->segment.received;
  entry->is_ambiguous |= end->source != NULL && end->source->machine != source->machine;
  if (end->source == NULL || sighting->direction == RECEIVED)
    *end = (WeftSegmentEnd){ source, sighting->time };

  if (g_hash_table_size (self->entries) > MAX_SEGMENTS)
    {
      self->mask = self->mask << 1 | 1;
      g_hash_table_foreach_remove (self->entries, is_out_of_sample, self);
    }
}

static gboolean
consume (const WeftRecord *const *records, guint n_records, gpointer data)
{
  Matcher *self = data;

  for (guint i = 0; i < n_records; i++)
    {
      const Sighting *sighting = weft_record_data (records[i]);

      if ((sighting->key & self->mask) == 0)
        add_sighting (self, weft_trace_stream (self->trace, records[i]->stream)->source, sighting);
    }
  return TRUE;
}

static gboolean
report_progress (WeftTime frontier, double fraction, gpointer data)
{
  weft_progress_set (((Matcher *) data)->progress, fraction);
  return TRUE;
}

GArray *
weft_segments_match (const WeftTrace *trace,
                     WeftRange range,
                     guint jobs,
                     WeftProgress *progress,
                     GError **error)
{
  g_autofree guint8 *directions = g_new (guint8, trace->n_event_types);
  g_autoptr (GHashTable) entries =
      g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
  Matcher self = { trace, progress, directions, entries };
  WeftScan scan = { trace,
                    range,
                    jobs,
                    .data = &self,
                    .wants_stream = wants_stream,
                    .worker_new = worker_new,
                    .worker_free = worker_free,
                    .map = map,
                    .consume = consume,
                    .progress = report_progress };
  GHashTableIter iterator;
  const Entry *entry;
  GArray *segments;

  for (guint i = 0; i < trace->sources->len; i++)
    {
      const WeftSource *source = weft_trace_source (trace, i);

      for (guint j = 0; j < source->schema->event_classes->len; j++)
        directions[source->first_event_type + j] =
            get_direction (g_ptr_array_index (source->schema->event_classes, j));
    }
  if (!weft_scan_run (&scan, weft_progress_get_cancellable (progress), error))
    return NULL;

  segments = g_array_new (FALSE, FALSE, sizeof (WeftSegment));
  g_hash_table_iter_init (&iterator, entries);
  while (g_hash_table_iter_next (&iterator, (gpointer *) &entry, NULL))
    if (!entry->is_ambiguous && entry->segment.sent.source != NULL
        && entry->segment.received.source != NULL
        && entry->segment.sent.source->machine != entry->segment.received.source->machine)
      g_array_append_val (segments, entry->segment);
  return segments;
}
