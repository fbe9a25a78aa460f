/* Each clue is one step of a lane. A timer's is put together from three events on one CPU: its
 * start, its expiry, and the wake-up that follows at once. */
#include "core/analysis/tracks/weft-clues.h"

#include "core/analysis/resources/weft-disks.h"
#include "core/analysis/tracks/weft-locks.h"
#include "core/base/weft-text.h"
#include "core/state/weft-tracers.h"

/* Timers, and requests whose end is not recorded, pile up to this. */
#define MAX_PENDING 200000
/* Where the end of an expiry is not recorded, a later wake-up is not its work. */
#define MAX_EXPIRY_NS 2000000

typedef enum
{
  TIMER_START,
  TIMER_EXPIRE,
  TIMER_DONE,
  WAKE,
  FAULT,
  REQUEST_INSERT,
  REQUEST_ISSUE,
  REQUEST_COMPLETE,
  DISK_NAME,
  SWITCH,
} Role;

static const struct
{
  const char *event; /* the end of its name, as LTTng puts a subsystem first */
  Role role;
  const char *key;
  const char *value;
} sources[] = {
  { "hrtimer_start", TIMER_START, "hrtimer", "softexpires" },
  { "hrtimer_expire_entry", TIMER_EXPIRE, "hrtimer", "now" },
  { "hrtimer_expire_exit", TIMER_DONE },
  { "sched_waking", WAKE, "tid" },
  { "sched_waking", WAKE, "pid" },
  { "sched_wakeup", WAKE, "tid" },
  { "sched_wakeup", WAKE, "pid" },
  { "sched_switch", SWITCH, "next_tid" },
  { "sched_switch", SWITCH, "next_pid" },
  { "page_fault_user", FAULT },
  { "page_fault_kernel", FAULT },
  { "block_rq_insert", REQUEST_INSERT, "sector", "dev" },
  { "block_rq_issue", REQUEST_ISSUE, "sector", "dev" },
  { "block_rq_complete", REQUEST_COMPLETE, "sector", "dev" },
  { "lttng_statedump_block_device", DISK_NAME, "diskname", "dev" },
};

typedef struct
{
  Role role;
  WeftField key;
  WeftField value;
} Probe;

typedef struct
{
  guint64 key;
  gint64 value;
  gint32 tid; /* of the thread that was running; or -1 */
  guint16 machine;
  guint16 cpu;
  char name[]; /* of a disk; terminated */
} Record;

/* What a worker has seen of a CPU's stream, which spares it most records and lookups. */
typedef struct
{
  guint job;
  guint32 packet;
  gint64 running;      /* or -1 if no switch has told yet */
  gboolean may_expire; /* a timer may be expiring just now */
} Watch;

/* A timer or a request that has begun; or the timer that has just expired on a CPU. */
typedef struct
{
  guint64 key;
  guint64 space; /* the machine and the disk */
  WeftTime since;
  gint64 due; /* on the timer's own clock, and once it has expired on the trace's */
  gint32 tid;
  gboolean is_queued; /* a request that is not issued yet */
  /* Of a CPU: the latest reading of a timer's clock, and when that was first seen. */
  gint64 now;
  WeftTime now_at;
} Pending;

enum
{
  SPACE_TIMERS = G_MAXUINT32,
  SPACE_CPUS = G_MAXUINT32 - 1,
};

/* All of it needs the store's lock. */
struct _WeftClues
{
  WeftProducer producer;
  GHashTable *lanes; /* plus one, by pack_key() */
  GHashTable *disks; /* their names, likewise */
  GHashTable *pending;
  Pending *recent[256]; /* some of those, by their hash */
  guint kinds;          /* a bit for each that has a lane */
};

static guint64
pack_key (WeftClueKind kind, guint machine, guint32 id)
{
  return (guint64) kind << 56 | (guint64) machine << 32 | id;
}

static int
find_source (const WeftEventClass *class)
{
  const char *name = weft_tracer_strip_subsystem (class->name);

  for (guint i = 0; i < G_N_ELEMENTS (sources); i++)
    if (g_str_has_suffix (name, sources[i].event)
        && (sources[i].key == NULL || weft_type_find_member (class->payload, sources[i].key) >= 0)
        && (sources[i].value == NULL
            || weft_type_find_member (class->payload, sources[i].value) >= 0))
      return (int) i;
  return -1;
}

/* A bit for each role that a source's events have. */
static guint
find_roles (const WeftSource *source)
{
  guint roles = 0;

  for (guint i = 0; i < source->schema->event_classes->len; i++)
    {
      int row = find_source (source->schema->event_classes->pdata[i]);

      roles |= row >= 0 ? 1U << sources[row].role : 0;
    }
  return roles & 1U << TIMER_EXPIRE ? roles : roles & ~(1U << WAKE | 1U << SWITCH);
}

static gpointer
probe (WeftProducer *producer, const WeftSource *source, const WeftEventClass *class)
{
  int row = find_source (class);
  Probe found;

  if (row < 0
      || ((sources[row].role == WAKE || sources[row].role == SWITCH)
          && !(find_roles (source) & 1U << WAKE)))
    return NULL;
  found = (Probe){ sources[row].role };
  if (sources[row].key != NULL)
    found.key = weft_decoder_find_field (source->decoder, class, WEFT_FIELD_SCOPE_PAYLOAD,
                                         sources[row].key);
  if (sources[row].value != NULL)
    found.value = weft_decoder_find_field (source->decoder, class, WEFT_FIELD_SCOPE_PAYLOAD,
                                           sources[row].value);
  return g_memdup2 (&found, sizeof found);
}

static gpointer
watch_new (WeftProducer *producer, const WeftTrace *trace)
{
  return g_new0 (Watch, 1);
}

static void
watch_free (WeftWorker *worker)
{
  g_free (worker->data);
}

static void
emit_record (WeftWorker *worker, const WeftEvent *event, const Probe *found)
{
  const Watch *watch = worker->data;
  Record record = { found->key.type != NULL ? weft_event_read_integer (event, &found->key) : 0,
                    found->value.type != NULL ? weft_event_read_integer (event, &found->value) : 0,
                    -1, event->stream->source->machine,
                    weft_inspector_get_cpu (worker->inspector, event) };
  gsize length = 0;
  const char *name =
      found->role == DISK_NAME ? weft_event_read_text (event, &found->key, &length) : NULL;
  Record *emitted;

  if (found->role == TIMER_START || found->role == REQUEST_INSERT || found->role == REQUEST_ISSUE)
    {
      const WeftRunner *runner =
          watch->running < 0 ? weft_inspector_get_nameless_runner (worker->inspector, event) : NULL;
      gint64 tid = runner == NULL ? watch->running : runner->known ? runner->tid : -1;

      /* Only the tick is set by the idle thread. */
      if (tid == 0 && found->role == TIMER_START)
        return;
      record.tid = tid > 0 ? (gint32) tid : -1;
    }
  length = MIN (length, WEFT_COMM_SIZE);
  emitted = weft_scan_job_emit (worker->job, sizeof record + (found->role == DISK_NAME) + length);
  ((WeftRecord *) emitted - 1)->kind = found->role;
  *emitted = record;
  if (found->role == DISK_NAME)
    *(char *) mempcpy (emitted->name, name != NULL ? name : "", length) = '\0';
}

static void
map (WeftWorker *worker, const WeftEvent *event, gconstpointer data)
{
  const Probe *found = data;
  Watch *watch = worker->data;

  if (watch->job != worker->n_jobs || watch->packet != event->packet || event->stream->cpu < 0)
    *watch = (Watch){ worker->n_jobs, event->packet, -1, TRUE };
  if (found->role == SWITCH)
    watch->running = weft_event_read_integer (event, &found->key);
  else if (found->role != TIMER_DONE && (found->role != WAKE || watch->may_expire))
    emit_record (worker, event, found);
  if (found->role >= TIMER_EXPIRE && found->role <= WAKE)
    watch->may_expire = found->role == TIMER_EXPIRE;
}

static void
add_lane (WeftClues *self, guint64 key, guint32 lane)
{
  g_hash_table_insert (self->lanes, g_memdup2 (&key, sizeof key), GUINT_TO_POINTER (lane + 1));
  self->kinds |= 1U << (key >> 56 & 3);
}

static void
append (WeftClues *self, guint64 key, WeftTime time, WeftTime since, guint64 extra)
{
  guint32 lane = GPOINTER_TO_UINT (g_hash_table_lookup (self->lanes, &key)) - 1;

  if (lane == G_MAXUINT32)
    add_lane (self, key, lane = weft_store_add_lane (self->producer.store));
  weft_store_append (self->producer.store, lane, time, 1 + (key >> 56),
                     MIN ((guint64) time - since, G_MAXUINT32), extra);
}

static guint
hash_pending (gconstpointer data)
{
  const Pending *pending = data;

  return (pending->key ^ pending->space * 31) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15) >> 32;
}

static gboolean
pending_equal (gconstpointer a, gconstpointer b)
{
  const Pending *x = a, *y = b;

  return x->key == y->key && x->space == y->space;
}

static Pending *
find_pending (WeftClues *self, const Record *record, guint32 space, guint64 key, gboolean creates)
{
  Pending wanted = { key, (guint64) record->machine << 32 | space, .tid = -1 };
  Pending **found = &self->recent[hash_pending (&wanted) % G_N_ELEMENTS (self->recent)];

  if ((*found == NULL || !pending_equal (*found, &wanted))
      && (*found = g_hash_table_lookup (self->pending, &wanted)) == NULL && creates)
    g_hash_table_add (self->pending, *found = g_memdup2 (&wanted, sizeof wanted));
  return *found;
}

/* The kernel reads the clock once for all the timers of an interrupt. Both that reading and the
 * timer are on the timer's clock, so that the trace's may be any. */
static void
expire_timer (WeftClues *self, WeftTime time, const Record *record)
{
  Pending *timer = find_pending (self, record, SPACE_TIMERS, record->key, FALSE);
  Pending *cpu = find_pending (self, record, SPACE_CPUS, record->cpu, TRUE);

  if (cpu->now != record->value)
    cpu->now_at = time;
  cpu->now = record->value;
  cpu->tid = timer != NULL && timer->due <= cpu->now ? timer->tid : -1;
  if (timer == NULL)
    return;
  cpu->since = timer->since;
  cpu->due = weft_time_clamp ((__int128) cpu->now_at - cpu->now + timer->due);
  timer->tid = -1;
}

static void
fold_record (WeftClues *self, Role role, WeftTime time, const Record *record)
{
  guint32 space = role <= TIMER_EXPIRE ? SPACE_TIMERS : (guint32) record->value;
  Pending *pending;

  switch (role)
    {
    case TIMER_START:
    case REQUEST_INSERT:
    case REQUEST_ISSUE:
      pending = find_pending (self, record, space, record->key, TRUE);
      /* What waits in a queue is issued by whoever comes by. */
      if (role != REQUEST_ISSUE || !pending->is_queued)
        pending->tid = record->tid;
      pending->is_queued = role == REQUEST_INSERT;
      pending->since = time;
      pending->due = record->value;
      break;
    case TIMER_EXPIRE:
      expire_timer (self, time, record);
      break;
    case WAKE:
      pending = find_pending (self, record, SPACE_CPUS, record->cpu, FALSE);
      if (pending != NULL && pending->tid > 0 && pending->tid == (gint64) record->key
          && time - pending->now_at < MAX_EXPIRY_NS)
        append (self, pack_key (WEFT_CLUE_TIMER, record->machine, pending->tid), time,
                pending->since, (guint64) time - pending->due);
      if (pending != NULL)
        pending->tid = -1;
      break;
    case FAULT:
      append (self, pack_key (WEFT_CLUE_FAULT, record->machine, record->cpu), time, time, 0);
      break;
    case REQUEST_COMPLETE:
      pending = find_pending (self, record, space, record->key, FALSE);
      append (self, pack_key (WEFT_CLUE_DISK, record->machine, 0), time,
              pending != NULL ? pending->since : time,
              (guint64) space << 32 | (guint32) (pending != NULL ? pending->tid + 1 : 0));
      if (pending != NULL)
        {
          self->recent[hash_pending (pending) % G_N_ELEMENTS (self->recent)] = NULL;
          g_hash_table_remove (self->pending, pending);
        }
      break;
    default:
      if (!g_hash_table_contains (self->disks, &(guint64){ pack_key (0, record->machine, space) }))
        g_hash_table_insert (self->disks,
                             g_memdup2 (&(guint64){ pack_key (0, record->machine, space) }, 8),
                             weft_text_valid (record->name, -1));
    }
}

static void
fold (WeftProducer *producer, const WeftRecord *const *records, guint n_records)
{
  WeftClues *self = (WeftClues *) producer;

  for (guint i = 0; i < n_records; i++)
    {
      /* After a loss, a timer may have been set anew. */
      if (records[i]->kind == WEFT_RECORD_GAP || g_hash_table_size (self->pending) > MAX_PENDING)
        {
          g_hash_table_remove_all (self->pending);
          memset (self->recent, 0, sizeof self->recent);
        }
      if (records[i]->kind != WEFT_RECORD_GAP)
        fold_record (self, records[i]->kind, records[i]->order, weft_record_data (records[i]));
    }
}

static void
pack (WeftProducer *producer, GByteArray *out)
{
  WeftClues *self = (WeftClues *) producer;
  GHashTableIter iter;
  gpointer key, value;

  weft_pack_number (out, g_hash_table_size (self->lanes));
  for (g_hash_table_iter_init (&iter, self->lanes); g_hash_table_iter_next (&iter, &key, &value);)
    {
      weft_pack_number (out, *(guint64 *) key);
      weft_pack_number (out, GPOINTER_TO_UINT (value) - 1);
    }
  weft_pack_number (out, g_hash_table_size (self->disks));
  for (g_hash_table_iter_init (&iter, self->disks); g_hash_table_iter_next (&iter, &key, &value);)
    {
      weft_pack_number (out, *(guint64 *) key);
      weft_pack_string (out, value);
    }
}

static void
unpack (WeftProducer *producer, WeftUnpacker *in, const WeftTrace *trace)
{
  WeftClues *self = (WeftClues *) producer;

  for (guint left = weft_unpack_count (in); left > 0 && !in->failed; left--)
    {
      guint64 key = weft_unpack_number (in);
      guint32 lane = weft_unpack_below (in, weft_store_get_n_lanes (producer->store));

      if (!in->failed)
        add_lane (self, key, lane);
    }
  for (guint left = weft_unpack_count (in); left > 0 && !in->failed; left--)
    {
      guint64 key = weft_unpack_number (in);

      g_hash_table_insert (self->disks, g_memdup2 (&key, sizeof key),
                           weft_text_valid (weft_unpack_string (in), -1));
    }
}

static void
free_clues (WeftProducer *producer)
{
  WeftClues *self = (WeftClues *) producer;

  g_hash_table_unref (self->lanes);
  g_hash_table_unref (self->disks);
  g_hash_table_unref (self->pending);
}

WeftClues *
weft_clues_get (WeftIndex *index)
{
  g_return_val_if_fail (index != NULL, NULL);

  static const WeftProducerClass class = { .name = "clues",
                                           .version = 1,
                                           .wants_gaps = TRUE,
                                           .probe = probe,
                                           .worker_new = watch_new,
                                           .worker_free = watch_free,
                                           .map = map,
                                           .fold = fold,
                                           .pack = pack,
                                           .unpack = unpack,
                                           .free = free_clues };
  g_autoptr (GPtrArray) existing = weft_index_list_producers (index, &class);
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (index);
  guint roles = 0;
  WeftClues *self;

  if (existing->len > 0)
    return existing->pdata[0];
  for (guint i = 0; i < trace->sources->len; i++)
    roles |= find_roles (weft_trace_source (trace, i));
  if (!(roles & (1U << TIMER_EXPIRE | 1U << FAULT | 1U << REQUEST_COMPLETE)))
    return NULL;

  self = g_new0 (WeftClues, 1);
  self->producer = (WeftProducer){ &class, g_strdup ("") };
  if (weft_inspector_needs_index (index))
    self->producer.needs = WEFT_NEEDS_ALL_STATES;
  self->lanes = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
  self->disks = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, g_free);
  self->pending = g_hash_table_new_full (hash_pending, pending_equal, g_free, NULL);
  return weft_index_add_producer (index, &self->producer);
}

gboolean
weft_clues_build (WeftIndex *index, WeftProgress *progress, GError **error)
{
  g_return_val_if_fail (index != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  WeftClues *self = weft_clues_get (index);

  return weft_index_build (index, progress, error)
         && (self == NULL || weft_producer_build (&self->producer, progress, error))
         && weft_locks_build (index, progress, error);
}

gboolean
weft_clues_have (WeftClues *self, WeftClueKind kind)
{
  guint kinds;

  if (self == NULL)
    return FALSE;
  weft_store_lock (self->producer.store);
  kinds = self->kinds;
  weft_store_unlock (self->producer.store);
  return (kinds & 1U << kind) != 0;
}

const char *
weft_clues_get_disk_name (WeftClues *self, guint machine, guint32 disk)
{
  guint64 key = pack_key (0, machine, disk);
  g_autofree char *numbers = weft_disk_format_number (disk);
  const char *name;

  if (self == NULL || disk == 0)
    return NULL;
  weft_store_lock (self->producer.store);
  name = g_hash_table_lookup (self->disks, &key);
  weft_store_unlock (self->producer.store);
  return name != NULL ? name : g_intern_string (numbers);
}

WeftLaneReader *
weft_clues_open (WeftClues *self, WeftClueKind kind, guint machine, gint64 id, WeftRange range)
{
  guint32 lane;

  if (self == NULL)
    return NULL;
  weft_store_lock (self->producer.store);
  lane = GPOINTER_TO_UINT (
      g_hash_table_lookup (self->lanes, &(guint64){ pack_key (kind, machine, (guint32) id) }));
  weft_store_unlock (self->producer.store);
  return lane != 0 ? weft_lane_reader_new (self->producer.store, lane - 1, range) : NULL;
}

gboolean
weft_clues_next (WeftLaneReader *reader, WeftClue *clue)
{
  WeftStep step;

  if (reader == NULL || !weft_lane_reader_next (reader, &step))
    return FALSE;

  *clue = (WeftClue){ step.begin, step.end, step.begin - step.detail, .tid = -1 };
  if (step.state == 1 + WEFT_CLUE_TIMER)
    clue->due = (WeftTime) ((guint64) step.begin - step.extra);
  else
    {
      clue->disk = step.extra >> 32;
      clue->tid = (gint64) (guint32) step.extra - 1;
    }
  return TRUE;
}
