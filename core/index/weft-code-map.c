#include "core/index/weft-code-map.h"

#include "core/base/weft-bisect.h"
#include "core/base/weft-text.h"
#include "core/state/weft-fact.h"

#define MAX_CHANGES 500000
#define MAX_PATH_BYTES 4096
#define MAX_BUILD_ID_BYTES 64
#define MAX_ANCESTORS 64

typedef enum
{
  CHANGE_LOAD,     /* of a whole program or library, which may have been there before */
  CHANGE_MAP,      /* of a piece of one */
  CHANGE_FORK,     /* the process is new, and has what its parent had */
  CHANGE_EXEC,     /* it has nothing left */
  CHANGE_BUILD_ID, /* of what was loaded at `base` */
} ChangeKind;

typedef struct
{
  const char *event;
  ChangeKind kind;
  const char *base, *size, *path;
} Source;

static const Source sources[] = {
  { "lttng_ust_statedump:bin_info", CHANGE_LOAD, "baddr", "memsz", "path" },
  { "lttng_ust_statedump:soinfo", CHANGE_LOAD, "baddr", "memsz", "sopath" },
  { "lttng_ust_lib:load", CHANGE_LOAD, "baddr", "memsz", "path" },
  { "lttng_ust_dl:dl*open", CHANGE_LOAD, "baddr", "memsz", "path" },
  { "lttng_ust_*:build_id", CHANGE_BUILD_ID, "baddr" },
  { "perf_mmap*", CHANGE_MAP, "start", "len", "filename" },
  { "perf_fork", CHANGE_FORK, "ppid" },
  { "perf_comm", CHANGE_EXEC, "exec" },
};

typedef struct
{
  const Source *source;
  WeftPidField pid;
} Probe;

typedef struct
{
  ChangeKind kind;
  guint machine;
  gint64 pid;
  guint64 base; /* or the parent */
  guint64 size;
  guint64 offset;
  gboolean is_pic;
  char build_id[2 * MAX_BUILD_ID_BYTES + 1]; /* in hexadecimal */
  char path[];
} Record;

typedef struct
{
  WeftTime time;
  ChangeKind kind;
  gint32 parent;
  const WeftMapping *mapping; /* or NULL */
} Change;

typedef struct
{
  gint64 pid;
  guint machine;
  GArray *changes;
} Process;

struct _WeftCodeMap
{
  WeftProducer producer;
  GRWLock lock;
  GHashTable *processes;
  GPtrArray *mappings; /* which never change, as readers keep them */
  GStringChunk *paths;
  guint n_changes;
  WeftTime latest; /* atomic; of any change */
};

WeftPidField
weft_pid_field_find (const WeftSource *source, const WeftEventClass *class)
{
  g_return_val_if_fail (source != NULL && class != NULL, (WeftPidField){ .otherwise = -1 });

  /* LTTng's buffers for one process name it there. */
  const char *pid = weft_schema_get_env (source->schema, "vpid");
  WeftPidField self = {
    weft_decoder_find_field (source->decoder, class, WEFT_FIELD_SCOPE_CONTEXT, "vpid"),
    weft_decoder_find_field (source->decoder, class, WEFT_FIELD_SCOPE_CONTEXT, "pid_ns"),
    pid != NULL ? (gint32) g_ascii_strtoll (pid, NULL, 10) : -1
  };

  if (self.field.type == NULL)
    self.field = weft_decoder_find_field (source->decoder, class, WEFT_FIELD_SCOPE_ANY, "perf_pid");
  return self;
}

gint64
weft_pid_field_read (const WeftPidField *self, const WeftEvent *event)
{
  gint64 pid = self->field.type != NULL ? (gint32) weft_event_read_integer (event, &self->field)
                                        : self->otherwise;
  guint32 space = self->space.type != NULL ? weft_event_read_integer (event, &self->space) : 0;

  return pid < 0 || space == 0 || space == WEFT_ROOT_SPACE ? pid : weft_virtual_id (space, pid);
}

static const Source *
find_source (const WeftEventClass *class)
{
  for (const Source *row = sources; row < sources + G_N_ELEMENTS (sources); row++)
    if (*row->event == *class->name && g_pattern_match_simple (row->event, class->name))
      return weft_type_find_member (class->payload, row->base) >= 0 ? row : NULL;
  return NULL;
}

gboolean
weft_code_map_applies (const WeftTrace *trace)
{
  g_return_val_if_fail (trace != NULL, FALSE);

  for (guint i = 0; i < trace->sources->len; i++)
    {
      const GPtrArray *classes = weft_trace_source (trace, i)->schema->event_classes;

      for (guint j = 0; j < classes->len; j++)
        if (find_source (classes->pdata[j]) != NULL)
          return TRUE;
    }
  return trace->horizon <= WEFT_TIME_MAX;
}

static gpointer
probe (WeftProducer *producer, const WeftSource *source, const WeftEventClass *class)
{
  Probe probe = { find_source (class) };

  if (probe.source == NULL)
    return NULL;
  probe.pid = weft_pid_field_find (source, class);
  if (weft_type_find_member (class->payload, "pid") >= 0)
    probe.pid.field =
        weft_decoder_find_field (source->decoder, class, WEFT_FIELD_SCOPE_PAYLOAD, "pid");
  return g_memdup2 (&probe, sizeof probe);
}

static guint64
read_number (const WeftValue *payload, const char *name, guint64 otherwise)
{
  const WeftValue *value = name != NULL ? weft_value_find_member (payload, name) : NULL;

  return value != NULL && value->type->kind <= WEFT_TYPE_BOOLEAN && value->type->bits <= 64
             ? value->u
             : otherwise;
}

static gboolean
is_text (const WeftValue *value)
{
  return value != NULL
         && (value->type->kind == WEFT_TYPE_STRING || value->type->kind == WEFT_TYPE_TEXT);
}

static void
read_build_id (const WeftValue *id, Record *record)
{
  g_autoptr (GString) text = g_string_new (NULL);

  if (is_text (id))
    g_string_append_len (text, (const char *) id->bytes, (gssize) id->length);
  else if (id != NULL && id->type->kind == WEFT_TYPE_BLOB)
    weft_text_append_hex (text, id->bytes, id->length);
  else
    for (guint i = 0; id != NULL && i < MIN (id->n_children, MAX_BUILD_ID_BYTES); i++)
      weft_text_append_hex (text, &(guint8){ weft_value_get_child (id, i)->u }, 1);
  g_strlcpy (record->build_id, text->str, sizeof record->build_id);
}

static void
map (WeftWorker *worker, const WeftEvent *event, gconstpointer data)
{
  const Probe *probe = data;
  const Source *source = probe->source;
  const WeftValue *payload = weft_inspector_get_fields (worker->inspector, event)->payload;
  const WeftValue *path =
      source->path != NULL ? weft_value_find_member (payload, source->path) : NULL;
  gsize length = is_text (path) ? MIN (path->length, MAX_PATH_BYTES) : 0;
  Record *record = weft_scan_job_emit (worker->job, sizeof *record + length + 1);

  *record = (Record){ source->kind,
                      event->stream->source->machine,
                      weft_pid_field_read (&probe->pid, event),
                      read_number (payload, source->base, 0),
                      read_number (payload, source->size, 0),
                      read_number (payload, "pgoff", 0),
                      read_number (payload, "is_pic", 1) != 0 };
  read_build_id (weft_value_find_member (payload, "build_id"), record);
  if (length > 0)
    memcpy (record->path, path->bytes, length);
  record->path[length] = '\0';
}

static gboolean
processes_equal (gconstpointer a, gconstpointer b)
{
  const Process *x = a, *y = b;

  return x->pid == y->pid && x->machine == y->machine;
}

static const GArray *
get_changes (WeftCodeMap *self, guint machine, gint64 pid)
{
  static const GArray none;
  const Process *process = g_hash_table_lookup (self->processes, &(Process){ pid, machine });

  return process != NULL ? process->changes : &none;
}

static void
add_change (WeftCodeMap *self, Process key, Change change)
{
  Process *process = g_hash_table_lookup (self->processes, &key);

  if (process == NULL)
    {
      process = g_new (Process, 1);
      *process = (Process){ key.pid, key.machine, g_array_new (FALSE, FALSE, sizeof change) };
      g_hash_table_add (self->processes, process);
    }
  g_array_append_val (process->changes, change);
  self->n_changes++;
  __atomic_store_n (&self->latest, MAX (self->latest, change.time), __ATOMIC_RELAXED);
}

static const WeftMapping *
keep_mapping (WeftCodeMap *self, WeftMapping mapping, const char *build_id)
{
  guint8 bytes[MAX_BUILD_ID_BYTES];
  gsize length = 0;

  for (const char *digit = build_id;
       length < sizeof bytes && g_ascii_isxdigit (digit[0]) && g_ascii_isxdigit (digit[1]);
       digit += 2)
    bytes[length++] = g_ascii_xdigit_value (digit[0]) * 16 + g_ascii_xdigit_value (digit[1]);
  mapping.path = g_string_chunk_insert_const (self->paths, mapping.path);
  mapping.build_id = length > 0 ? g_bytes_new (bytes, length) : NULL;
  g_ptr_array_add (self->mappings, g_memdup2 (&mapping, sizeof mapping));
  return g_ptr_array_index (self->mappings, self->mappings->len - 1);
}

static void
set_build_id (WeftCodeMap *self, const Record *record)
{
  const GArray *changes = get_changes (self, record->machine, record->pid);

  for (guint i = changes->len; i-- > 0;)
    {
      Change *change = &g_array_index (changes, Change, i);

      if (change->mapping == NULL || change->mapping->base != record->base)
        continue;
      if (change->mapping->build_id == NULL && record->build_id[0] != '\0')
        change->mapping = keep_mapping (self, *change->mapping, record->build_id);
      return;
    }
}

/* A new thread is no new process. The kernel's modules are in its own listing. */
static gboolean
is_change (const Record *record)
{
  if (record->kind == CHANGE_FORK)
    return (gint32) record->base != record->pid;
  if (record->kind == CHANGE_EXEC)
    return record->base != 0;
  return record->size > 0 && record->base > 0
         && (record->kind == CHANGE_LOAD || record->pid >= 0 || record->path[0] == '[');
}

static void
fold (WeftProducer *producer, const WeftRecord *const *records, guint n_records)
{
  WeftCodeMap *self = (WeftCodeMap *) producer;
  g_autoptr (GRWLockWriterLocker) locker = g_rw_lock_writer_locker_new (&self->lock);

  for (guint i = 0; i < n_records && self->n_changes < MAX_CHANGES; i++)
    {
      const Record *record = weft_record_data (records[i]);
      WeftMapping mapping = { (char *) record->path, record->base, record->size,
                              record->is_pic,        NULL,         record->kind == CHANGE_MAP,
                              record->offset };

      if (record->kind == CHANGE_BUILD_ID)
        set_build_id (self, record);
      else if (is_change (record))
        add_change (self, (Process){ record->pid, record->machine },
                    (Change){ records[i]->order, record->kind, (gint32) record->base,
                              record->kind <= CHANGE_MAP
                                  ? keep_mapping (self, mapping, record->build_id)
                                  : NULL });
    }
}

static guint
count_until (const GArray *changes, WeftTime time)
{
  return WEFT_BISECT (changes->len, i, g_array_index (changes, Change, i).time <= time);
}

static gboolean
holds (const WeftMapping *mapping, guint64 address)
{
  return address - mapping->base < mapping->size;
}

static const WeftMapping *
find_in_process (WeftCodeMap *self, WeftProcessTime at, guint64 address, guint n_ancestors)
{
  const GArray *changes = get_changes (self, at.machine, at.pid);
  guint n_earlier = count_until (changes, at.time);

  for (guint i = n_earlier; i-- > 0;)
    {
      const Change *change = &g_array_index (changes, Change, i);

      if (change->kind == CHANGE_FORK && n_ancestors < MAX_ANCESTORS)
        return find_in_process (self, (WeftProcessTime){ at.machine, change->parent, change->time },
                                address, n_ancestors + 1);
      if (change->mapping == NULL)
        return NULL;
      if (holds (change->mapping, address))
        return change->mapping;
    }
  /* A library may be listed after its first call. */
  for (guint i = n_earlier;
       i < changes->len && g_array_index (changes, Change, i).kind == CHANGE_LOAD; i++)
    if (holds (g_array_index (changes, Change, i).mapping, address))
      return g_array_index (changes, Change, i).mapping;
  return NULL;
}

const WeftMapping *
weft_code_map_find (WeftCodeMap *self, WeftProcessTime at, guint64 address)
{
  g_autoptr (GRWLockReaderLocker) locker =
      self != NULL ? g_rw_lock_reader_locker_new (&self->lock) : NULL;
  const GArray *unowned;

  /* Where changes were dropped, what was kept may be out of date. */
  if (self == NULL || self->n_changes >= MAX_CHANGES)
    return NULL;
  if (address <= G_MAXINT64)
    return find_in_process (self, at, address, 0);

  unowned = get_changes (self, at.machine, -1);
  for (guint i = 0; i < unowned->len; i++)
    if (g_array_index (unowned, Change, i).kind == CHANGE_MAP)
      return g_array_index (unowned, Change, i).mapping;
  return NULL;
}

guint
weft_code_map_get_epoch (WeftCodeMap *self, WeftProcessTime at)
{
  g_autoptr (GRWLockReaderLocker) locker =
      self != NULL ? g_rw_lock_reader_locker_new (&self->lock) : NULL;

  return self != NULL ? count_until (get_changes (self, at.machine, at.pid), at.time) : 0;
}

gboolean
weft_code_map_changes_from (WeftCodeMap *self, WeftTime time)
{
  return self != NULL && __atomic_load_n (&self->latest, __ATOMIC_RELAXED) >= time;
}

static void
pack_mapping (GByteArray *out, const WeftMapping *mapping)
{
  g_autoptr (GString) id = g_string_new (NULL);

  if (mapping->build_id != NULL)
    weft_text_append_hex (id, g_bytes_get_data (mapping->build_id, NULL),
                          g_bytes_get_size (mapping->build_id));
  weft_pack_string (out, mapping->path);
  weft_pack_number (out, mapping->base);
  weft_pack_number (out, mapping->size);
  weft_pack_number (out, mapping->offset);
  weft_pack_number (out, mapping->is_pic);
  weft_pack_string (out, id->str);
}

static void
pack (WeftProducer *producer, GByteArray *out)
{
  WeftCodeMap *self = (WeftCodeMap *) producer;
  const Process *process;
  GHashTableIter iter;

  weft_pack_number (out, self->n_changes);
  for (g_hash_table_iter_init (&iter, self->processes);
       g_hash_table_iter_next (&iter, (gpointer *) &process, NULL);)
    for (guint i = 0; i < process->changes->len; i++)
      {
        const Change *change = &g_array_index (process->changes, Change, i);

        weft_pack_after (out, process->pid, -1);
        weft_pack_number (out, process->machine);
        weft_pack_after (out, change->time, WEFT_TIME_MIN);
        weft_pack_number (out, change->kind);
        if (change->mapping != NULL)
          pack_mapping (out, change->mapping);
        else
          weft_pack_number (out, (guint32) change->parent);
      }
}

static const WeftMapping *
unpack_mapping (WeftCodeMap *self, WeftUnpacker *in, ChangeKind kind)
{
  WeftMapping mapping = { (char *) weft_unpack_string (in),
                          .is_seen_by_kernel = kind == CHANGE_MAP };

  mapping.base = weft_unpack_number (in);
  mapping.size = weft_unpack_number (in);
  mapping.offset = weft_unpack_number (in);
  mapping.is_pic = weft_unpack_number (in) != 0;
  return keep_mapping (self, mapping, weft_unpack_string (in));
}

static void
unpack (WeftProducer *producer, WeftUnpacker *in, const WeftTrace *trace)
{
  WeftCodeMap *self = (WeftCodeMap *) producer;
  g_autoptr (GRWLockWriterLocker) locker = g_rw_lock_writer_locker_new (&self->lock);

  for (guint left = weft_unpack_count (in); left > 0 && !in->failed; left--)
    {
      Process key = { weft_unpack_after (in, -1) };
      Change change = { 0 };

      key.machine = weft_unpack_below (in, trace->machines->len);
      change.time = weft_unpack_time (in, WEFT_TIME_MIN);
      change.kind = weft_unpack_below (in, CHANGE_BUILD_ID);
      if (change.kind <= CHANGE_MAP)
        change.mapping = unpack_mapping (self, in, change.kind);
      else
        change.parent = (gint32) weft_unpack_number (in);
      add_change (self, key, change);
    }
}

static void
free_process (gpointer data)
{
  g_array_unref (((Process *) data)->changes);
  g_free (data);
}

static void
free_mapping (gpointer data)
{
  g_clear_pointer (&((WeftMapping *) data)->build_id, g_bytes_unref);
  g_free (data);
}

static void
free_code_map (WeftProducer *producer)
{
  WeftCodeMap *self = (WeftCodeMap *) producer;

  g_rw_lock_clear (&self->lock);
  g_hash_table_unref (self->processes);
  g_ptr_array_unref (self->mappings);
  g_string_chunk_free (self->paths);
}

WeftProducer *
weft_code_map_new (void)
{
  static const WeftProducerClass class = { .name = "code",
                                           .version = 2,
                                           .probe = probe,
                                           .map = map,
                                           .fold = fold,
                                           .pack = pack,
                                           .unpack = unpack,
                                           .free = free_code_map };
  WeftCodeMap *self = g_new0 (WeftCodeMap, 1);

  self->producer = (WeftProducer){ &class, g_strdup ("") };
  self->latest = WEFT_TIME_NONE;
  g_rw_lock_init (&self->lock);
  self->processes = g_hash_table_new_full (g_int64_hash, processes_equal, free_process, NULL);
  self->mappings = g_ptr_array_new_with_free_func (free_mapping);
  self->paths = g_string_chunk_new (4096);
  return &self->producer;
}
