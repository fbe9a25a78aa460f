/* A table says which events and fields tell of which resource, whoever recorded them. */
#include "core/analysis/resources/weft-resources.h"

#include "core/analysis/resources/weft-disks.h"
#include "core/analysis/resources/weft-heaps.h"
#include "core/analysis/resources/weft-ledger.h"
#include "core/analysis/resources/weft-probing.h"
#include "core/state/weft-tracers.h"

#define MAX_SERIES 10000
#define MAX_REQUESTS 65536
#define SECTOR_BYTES 512

typedef enum
{
  FREQUENCY,
  IDLE,
  FAULT,
  SAMPLED_FAULTS,
  DISK_NAME,
  ISSUE,
  REQUEUE,
  COMPLETE,
  PACKET,
  EARLY_PACKET, /* the same on its way there, which counts only in a trace that lacks the other */
  ALLOCATE,
  START,
} Action;

typedef struct
{
  const char *events;
  Action action;
  WeftResourceKind kind;
  /* Fields. An event that lacks one of the first four is not meant. */
  const char *id, *amount, *text, *place, *old_place, *failure;
} Meaning;

#define PERF_FAULTS "faults|faults:*|page-faults*|minor-faults*|major-faults*", SAMPLED_FAULTS
#define LIBC(function) "lttng_ust_libc:" function, ALLOCATE, WEFT_RESOURCE_HEAP

/* clang-format off */
static const Meaning meanings[] = {
  { "cpu_frequency|power?cpu_frequency", FREQUENCY, WEFT_RESOURCE_FREQUENCY, "cpu_id", "state" },
  { "cpu_idle|power?cpu_idle", IDLE, WEFT_RESOURCE_IDLE, "cpu_id", "state" },
  { "page_fault_user|*exceptions_page_fault_user", FAULT, WEFT_RESOURCE_USER_FAULTS },
  { "page_fault_kernel|*exceptions_page_fault_kernel", FAULT, WEFT_RESOURCE_KERNEL_FAULTS },
  { PERF_FAULTS, WEFT_RESOURCE_SAMPLED_FAULTS, .amount = "perf_period" },
  { PERF_FAULTS, WEFT_RESOURCE_FAULT_SAMPLES, .place = "perf_ip" },
  { "lttng_statedump_block_device", DISK_NAME, WEFT_RESOURCE_DISK, "dev", .text = "diskname" },
  { "block_rq_issue", ISSUE, WEFT_RESOURCE_DISK, "dev", .place = "sector" },
  { "block_rq_requeue", REQUEUE, WEFT_RESOURCE_DISK, "dev", .place = "sector" },
  { "block_rq_complete", COMPLETE, WEFT_RESOURCE_DISK, "dev", "nr_sector", .place = "sector",
    .failure = "error|errors" },
  { "net_dev_xmit", PACKET, WEFT_RESOURCE_SENT, NULL, "len", "name", .failure = "rc" },
  { "net_dev_queue", EARLY_PACKET, WEFT_RESOURCE_SENT, NULL, "len", "name" },
  { "netif_receive_skb|net_if_receive_skb", PACKET, WEFT_RESOURCE_RECEIVED, NULL, "len", "name" },
  { "netif_rx|net_if_rx", EARLY_PACKET, WEFT_RESOURCE_RECEIVED, NULL, "len", "name" },
  { LIBC ("malloc"), .amount = "size", .place = "ptr" },
  { LIBC ("calloc"), .amount = "size", .place = "ptr" },
  { LIBC ("memalign"), .amount = "size", .place = "ptr" },
  { LIBC ("posix_memalign"), .amount = "size", .place = "out_ptr", .failure = "result" },
  { LIBC ("realloc"), .amount = "size", .place = "ptr", .old_place = "in_ptr" },
  { LIBC ("free"), .old_place = "ptr" },
  { "lttng_ust_statedump:start", START, WEFT_RESOURCE_HEAP },
};
/* clang-format on */

typedef struct
{
  const Meaning *meaning;
  WeftField id, amount, text, place, old_place, failure;
  WeftField factor, space;
  gint64 pid; /* of a trace that is one process's */
} Probe;

/* All that the frequent events need. */
typedef struct
{
  guint8 action;
  guint8 kind;
  guint16 machine;
  guint32 id;
  gint64 amount;
} Sample;

/* Followed by a text. */
typedef struct
{
  Sample sample;
  guint64 place; /* a sector or an address */
  guint64 old_place;
  guint32 space;
  gint16 cpu;
  guint8 direction;
  guint8 has_failed;
} Details;

typedef struct
{
  guint64 sector;
  guint account;
  WeftDirection direction;
  gint64 tid;
  gboolean is_requeued;
} Request;

typedef struct
{
  WeftSeriesSet set;
  const WeftTrace *trace; /* while it is scanned */
  WeftHeaps *heaps;
  GHashTable *requests; /* that were issued */
} Resources;

static gboolean
is_request (Action action)
{
  return action >= ISSUE && action <= COMPLETE;
}

static gpointer
probe (WeftProducer *producer, const WeftSource *source, const WeftEventClass *class)
{
  const char *name = weft_tracer_strip_subsystem (class->name);

  for (const Meaning *row = meanings; row < meanings + G_N_ELEMENTS (meanings); row++)
    if (weft_name_is_among (name, row->events))
      {
#define FIND(scope, names) weft_find_any_field (source, class, WEFT_FIELD_SCOPE_##scope, names)
        const char *pid = weft_schema_get_env (source->schema, "vpid");
        Probe found = { row,
                        FIND (PAYLOAD, row->id),
                        FIND (ANY, row->amount),
                        FIND (PAYLOAD, row->text),
                        FIND (PAYLOAD, row->place),
                        FIND (PAYLOAD, row->old_place),
                        FIND (PAYLOAD, row->failure) };

        if ((row->id != NULL && found.id.type == NULL)
            || (row->amount != NULL && found.amount.type == NULL)
            || (row->text != NULL && found.text.type == NULL)
            || (row->place != NULL && found.place.type == NULL))
          continue;
        if (is_request (row->action))
          found.text = FIND (PAYLOAD, "rwbs");
        if (row->action == ISSUE)
          found.amount = FIND (PAYLOAD, "tid|common_pid");
        if (row->kind == WEFT_RESOURCE_HEAP)
          {
            found.id = FIND (CONTEXT, "vpid");
            found.text = FIND (CONTEXT, "procname");
            found.space = FIND (CONTEXT, "pid_ns");
            found.factor = FIND (PAYLOAD, "nmemb");
            found.pid = pid != NULL ? g_ascii_strtoll (pid, NULL, 10) : 0;
          }
        return g_memdup2 (&found, sizeof found);
#undef FIND
      }
  return NULL;
}

static void
map (WeftWorker *worker, const WeftEvent *event, gconstpointer data)
{
  const Probe *probe = data;
  const Meaning *meaning = probe->meaning;
  Details details = { { meaning->action, meaning->kind, event->stream->source->machine,
                        weft_event_read_integer (event, &probe->id) ?: probe->pid,
                        weft_event_read_integer (event, &probe->amount) } };

  if (meaning->action <= FAULT)
    {
      *(Sample *) weft_scan_job_emit (worker->job, sizeof (Sample)) = details.sample;
      return;
    }
  if (meaning->action == SAMPLED_FAULTS)
    {
      gsize size = strlen (event->class->name) + 1;
      Details *record = weft_scan_job_emit (worker->job, sizeof details + size);

      *record = details;
      memcpy (record + 1, event->class->name, size);
      return;
    }

  details.place = weft_event_read_integer (event, &probe->place);
  details.old_place = weft_event_read_integer (event, &probe->old_place);
  details.has_failed = weft_event_read_integer (event, &probe->failure) != 0;
  details.space = weft_event_read_integer (event, &probe->space);
  if (probe->factor.type != NULL)
    details.sample.amount = (gint64) ((guint64) details.sample.amount
                                      * (guint64) weft_event_read_integer (event, &probe->factor));
  if (meaning->kind != WEFT_RESOURCE_HEAP)
    details.cpu = (gint16) weft_inspector_get_cpu (worker->inspector, event);
  if (is_request (meaning->action))
    {
      char operation = weft_disk_read_operation (event, &probe->text);

      details.direction = operation == 'W'   ? WEFT_TRANSFER_OUT
                          : operation == 'R' ? WEFT_TRANSFER_IN
                                             : WEFT_TRANSFER_OTHER;
      /* A discard moves no data. */
      if (meaning->action == COMPLETE && details.direction == WEFT_TRANSFER_OTHER
          && probe->text.type != NULL)
        details.sample.amount = 0;
    }
  weft_emit_with_text (worker, &details, sizeof details, event, &probe->text);
}

static WeftTimeSeries *
get_series (Resources *self, const Sample *sample, WeftResourceKind kind, const char *name)
{
  return weft_series_get (&self->set, kind, sample->machine, sample->id, name);
}

/* A CPU's state is not known beyond the recording that told of it. */
static void
end_recording (Resources *self, WeftTimeSeries *idle, WeftTime now)
{
  WeftTime end = weft_trace_stream (self->trace, idle->note)->source->range.end;

  if (end < now)
    weft_series_put_state (&self->set, idle, end, 0);
}

static void
fold_idle (Resources *self, const WeftRecord *record, const Sample *sample)
{
  WeftTimeSeries *series = get_series (self, sample, WEFT_RESOURCE_IDLE, "");
  guint32 number = sample->amount;
  guint state = number == G_MAXUINT32                              ? WEFT_IDLE_AWAKE
                : number < WEFT_STORE_STATES - WEFT_IDLE_STATE (0) ? WEFT_IDLE_STATE (number)
                                                                   : 0;

  if (series == NULL)
    return;
  if (series->lane != WEFT_NO_LANE && series->note != record->stream)
    end_recording (self, series, record->order);
  series->value = (guint) series->value | 1U << state;
  series->note = record->stream;
  weft_series_put_state (&self->set, series, record->order, state);
}

/* A CPU reports its own idle states, so that a gap in its stream hides them. */
static void
fold_gap (Resources *self, const WeftRecord *record)
{
  const WeftStream *stream = weft_trace_stream (self->trace, record->stream);
  WeftTimeSeries *series = stream->cpu >= 0
                               ? weft_series_get (&self->set, WEFT_RESOURCE_IDLE,
                                                  stream->source->machine, stream->cpu, "")
                               : NULL;

  if (series != NULL && series->lane != WEFT_NO_LANE && series->note == record->stream)
    weft_series_put_state (&self->set, series, record->order, 0);
}

/* A request that is issued again still belongs to the thread that did so first. */
static void
issue (Resources *self, const Request *request, Action action)
{
  Request *issued = g_hash_table_lookup (self->requests, request);

  if (issued != NULL && (action == REQUEUE || issued->is_requeued))
    issued->is_requeued = action == REQUEUE;
  else if (action == ISSUE)
    {
      if (g_hash_table_size (self->requests) == MAX_REQUESTS)
        g_hash_table_remove_all (self->requests);
      g_hash_table_add (self->requests, g_memdup2 (request, sizeof *request));
    }
}

static void
fold_request (Resources *self, WeftTime time, const Details *details)
{
  const Sample *sample = &details->sample;
  /* Device 0 has the commands that are for no disk. */
  const WeftTimeSeries *disk =
      sample->id != 0 ? get_series (self, sample, WEFT_RESOURCE_DISK, "") : NULL;
  /* A flush is issued at sector 0, and completes at sector -1. */
  Request key = { details->place != G_MAXUINT64 ? details->place : 0,
                  disk != NULL ? disk->number : 0, details->direction,
                  sample->amount > 0 ? sample->amount : -1 };
  WeftTransfer transfer = { time, key.account, key.direction, 0, -1, details->cpu };
  g_autofree Request *issued = NULL;

  if (disk == NULL)
    return;
  if (sample->action != COMPLETE)
    {
      issue (self, &key, sample->action);
      return;
    }

  if (g_hash_table_steal_extended (self->requests, &key, (gpointer *) &issued, NULL))
    transfer.tid = issued->tid;
  /* A write that needed a flush is reported a second time once that is done, without sectors. */
  else if (sample->amount == 0 && key.direction == WEFT_TRANSFER_OUT)
    return;
  transfer.bytes = details->has_failed ? -1 : (sample->amount & G_MAXUINT32) * SECTOR_BYTES;
  weft_ledger_add (self->set.producer.store, WEFT_LEDGER_DISKS, &transfer);
  if (transfer.bytes > 0)
    weft_series_put_amount (&self->set,
                            get_series (self, sample, WEFT_RESOURCE_READ + key.direction, ""), time,
                            (double) transfer.bytes);
}

/* Early packets count until the first of the others comes, and as many of those are then skipped.
 * The series' note is their number, and afterwards -1 less the number still to skip. */
static gboolean
counts (WeftTimeSeries *series, Action action)
{
  if (action == EARLY_PACKET)
    {
      series->note += series->note >= 0;
      return series->note > 0;
    }
  if (series->note >= 0)
    series->note = -1 - series->note;
  if (series->note == -1)
    return TRUE;
  series->note++;
  return FALSE;
}

static void
fold_packet (Resources *self, WeftTime time, const Details *details, const char *name)
{
  const Sample *sample = &details->sample;
  const WeftTimeSeries *interface = get_series (self, sample, WEFT_RESOURCE_INTERFACE, name);
  WeftTimeSeries *series = get_series (self, sample, sample->kind, name);
  WeftTransfer transfer = { time,
                            0,
                            sample->kind - WEFT_RESOURCE_RECEIVED,
                            details->has_failed ? -1 : sample->amount & G_MAXUINT32,
                            -1,
                            details->cpu };

  if (interface == NULL || series == NULL || !counts (series, sample->action))
    return;
  transfer.account = interface->number;
  weft_ledger_add (self->set.producer.store, WEFT_LEDGER_NETWORK, &transfer);
  weft_series_put_amount (&self->set, series, time, (double) MAX (transfer.bytes, 0));
}

static void
fold_heap (Resources *self, WeftTime time, const Details *details, const char *name)
{
  const Sample *sample = &details->sample;
  WeftTimeSeries *heap =
      weft_series_get (&self->set, WEFT_RESOURCE_HEAP, sample->machine,
                       (gint64) ((guint64) details->space << 32 | sample->id), "");

  if (sample->action == START)
    weft_heaps_restart (self->heaps, heap, time);
  /* A failed realloc() leaves the old block. */
  else if (!details->has_failed && (details->place != 0 || sample->amount == 0))
    {
      /* The tracer's own threads are named after the program too. */
      if (heap != NULL && (heap->value == 0 || g_str_has_suffix (heap->label, "-ust")))
        weft_series_set_label (&self->set, heap, name);
      weft_heaps_change (self->heaps, heap, time, details->old_place, details->place,
                         sample->amount);
    }
}

static void
fold_record (Resources *self, const WeftRecord *record)
{
  const Sample *sample = weft_record_data (record);
  const Details *details = (const Details *) sample;
  const char *text = sample->action > FAULT ? (const char *) (details + 1) : "";
  WeftSeriesSet *set = &self->set;
  WeftTime time = record->order;

  switch ((Action) sample->action)
    {
    case FREQUENCY:
      weft_series_put_level (set, get_series (self, sample, sample->kind, ""), time,
                             1000.0 * (double) sample->amount);
      break;
    case IDLE:
      fold_idle (self, record, sample);
      break;
    case FAULT:
    case SAMPLED_FAULTS:
      weft_series_put_amount (set, get_series (self, sample, sample->kind, text), time,
                              (double) MAX (sample->amount, 1));
      break;
    case DISK_NAME:
      weft_series_set_label (set, get_series (self, sample, sample->kind, ""), text);
      break;
    case ISSUE:
    case REQUEUE:
    case COMPLETE:
      fold_request (self, time, details);
      break;
    case PACKET:
    case EARLY_PACKET:
      fold_packet (self, time, details, text);
      break;
    default:
      fold_heap (self, time, details, text);
    }
}

static void
fold (WeftProducer *producer, const WeftRecord *const *records, guint n_records)
{
  for (guint i = 0; i < n_records; i++)
    (records[i]->kind == WEFT_RECORD_GAP ? fold_gap : fold_record) ((Resources *) producer,
                                                                    records[i]);
}

static void
begin_scan (WeftProducer *producer, const WeftTrace *trace, WeftRange range)
{
  ((Resources *) producer)->trace = trace;
  while (weft_store_get_n_lanes (producer->store) <= WEFT_LEDGER_NETWORK)
    weft_store_add_lane (producer->store);
}

static guint
hash_request (gconstpointer data)
{
  const Request *request = data;

  return g_int64_hash (&request->sector) * 31 + request->account;
}

static gboolean
requests_equal (gconstpointer a, gconstpointer b)
{
  return memcmp (a, b, G_STRUCT_OFFSET (Request, tid)) == 0;
}

static void
free_resources (WeftProducer *producer)
{
  Resources *self = (Resources *) producer;

  weft_series_set_clear (producer);
  weft_heaps_free (self->heaps);
  g_hash_table_unref (self->requests);
}

WeftSeriesSet *
weft_resources_get (WeftIndex *index)
{
  g_return_val_if_fail (index != NULL, NULL);

  static const WeftProducerClass class = { .name = "resources",
                                           .version = 3,
                                           .wants_gaps = TRUE,
                                           .probe = probe,
                                           .map = map,
                                           .begin_scan = begin_scan,
                                           .fold = fold,
                                           .pack = weft_series_set_pack,
                                           .unpack = weft_series_set_unpack,
                                           .free = free_resources };
  g_autoptr (GPtrArray) existing = weft_index_list_producers (index, &class);
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);
  Resources *self;

  if (existing->len > 0)
    return existing->pdata[0];
  if (!weft_trace_suits (trace, &class))
    return NULL;
  self = g_new0 (Resources, 1);
  self->set.producer = (WeftProducer){ &class, g_strdup ("") };
  weft_series_set_init (&self->set, MAX_SERIES);
  self->heaps = weft_heaps_new (&self->set);
  self->requests = g_hash_table_new_full (hash_request, requests_equal, g_free, NULL);
  return weft_index_add_producer (index, &self->set.producer);
}

char *
weft_resource_get_name (const WeftTimeSeries *account)
{
  g_return_val_if_fail (account != NULL, NULL);

  if (*account->label != '\0' || account->kind != WEFT_RESOURCE_DISK)
    return g_strdup (*account->label != '\0' ? account->label : account->name);
  return weft_disk_format_number (account->id);
}
