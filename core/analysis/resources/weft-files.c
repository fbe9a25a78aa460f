/* Replays what the kernel does to each process's table of descriptors. A call is judged by the
 * table as it was at its entry, and changes it at its exit; only a close acts at once, as another
 * thread may get that number before it returns. */
#include "core/analysis/resources/weft-files.h"

#include "core/analysis/resources/weft-descriptors.h"
#include "core/analysis/resources/weft-file-calls.h"
#include "core/analysis/resources/weft-ledger.h"

#define MAX_FILES 100000
#define MAX_THREADS 100000
#define MAX_PATH_BYTES 1024

/* As on Linux, whatever system this runs on. */
#define LINUX_O_CLOEXEC 02000000
#define LINUX_CLONE_FILES 0x400
#define LINUX_F_DUPFD 0
#define LINUX_F_SETFD 2
#define LINUX_F_DUPFD_CLOEXEC 1030
#define LINUX_CLOSE_RANGE_CLOEXEC 4

typedef struct
{
  gint64 key;
  guint machine;
  gint64 tid;
  WeftDescriptors *table;

  /* The call that it is in, if that has a kind. */
  WeftCall call;
  WeftTime begin;
  char *path;
  WeftTimeSeries *accounts[2];
} Thread;

typedef struct
{
  WeftSeriesSet set;
  GHashTable *threads;
  guint n_descriptors;
  WeftTime gap_begin; /* the latest */
  const WeftTrace *trace;
  GArray *recorded_until; /* for each machine, the end of the recordings met so far */

  /* The state dump tells of a table right after a thread that has it. */
  gint64 dumped_table;
  gint64 dumped_tid;
} Files;

static void
free_thread (gpointer data)
{
  Thread *thread = data;

  weft_descriptors_unref (thread->table);
  g_free (thread->path);
  g_free (thread);
}

static gint64
get_key (guint machine, gint64 tid)
{
  return (gint64) machine << 32 | (guint32) tid;
}

/* Takes `table`. */
static Thread *
add_thread (Files *self, guint machine, gint64 tid, WeftDescriptors *table)
{
  Thread *thread = g_new (Thread, 1);

  *thread = (Thread){ get_key (machine, tid), machine, tid, table };
  g_hash_table_add (self->threads, thread);
  return thread;
}

/* Its `pid` is -1, and its name empty, if the index does not know them. */
static WeftThread
look_up (const Files *self, guint machine, gint64 tid, WeftTime time)
{
  WeftIndex *index = self->set.producer.index;
  WeftThread known = { tid, -1, "" };

  weft_index_get_thread (index, weft_index_find_thread (index, machine, tid, time), &known);
  return known;
}

static Thread *
get_thread (Files *self, guint machine, gint64 tid, WeftTime time)
{
  Thread *thread = g_hash_table_lookup (self->threads, &(gint64){ get_key (machine, tid) }),
         *leader;
  gint64 pid;

  if (thread != NULL)
    return thread;
  if ((pid = look_up (self, machine, tid, time).pid) <= 0
      || get_key (machine, pid) == get_key (machine, tid))
    return add_thread (self, machine, tid, weft_descriptors_new (&self->n_descriptors));
  leader = g_hash_table_lookup (self->threads, &(gint64){ get_key (machine, pid) })
               ?: add_thread (self, machine, pid, weft_descriptors_new (&self->n_descriptors));
  return add_thread (self, machine, tid, weft_descriptors_ref (leader->table));
}

/* For what has no path: "socket:[ping 687, fd 3]". */
static char *
describe (const Files *self, const Thread *thread, const char *what, int fd, WeftTime time)
{
  WeftThread owner = look_up (self, thread->machine, thread->tid, time);

  if (owner.pid > 0)
    owner = look_up (self, thread->machine, owner.pid, time);
  return g_strdup_printf ("%s:[%s%s%" G_GINT64_FORMAT ", fd %d]", what, owner.name,
                          *owner.name != '\0' ? " " : "", owner.tid, fd);
}

/* NULL if there is no room. */
static WeftTimeSeries *
get_account (Files *self, Thread *thread, int fd, WeftTime time)
{
  WeftDescriptor *descriptor =
      weft_descriptors_get (thread->table, fd)
          ?: weft_descriptors_set (thread->table, fd, &(WeftDescriptor){ 0 });
  g_autofree char *name = NULL;

  if (descriptor == NULL || descriptor->account != NULL)
    return descriptor != NULL ? descriptor->account : NULL;
  if (descriptor->name != NULL)
    return descriptor->account =
               weft_series_get (&self->set, WEFT_FILE_KNOWN, thread->machine, 0, descriptor->name);
  /* The state dump may yet name one that was open from the start. */
  name = describe (self, thread, "unknown", fd, time);
  return descriptor->account = weft_series_get (&self->set, WEFT_FILE_UNKNOWN, thread->machine,
                                                descriptor->is_new, name);
}

/* NULL if the tracer did not get it. It stays relative if its folder is unknown. */
static char *
resolve_path (const Thread *thread, const WeftCall *call, const char *path)
{
  const WeftDescriptor *folder = weft_descriptors_get (thread->table, call->fd);

  while (g_str_has_prefix (path, "./") && path[2] != '\0' && path[2] != '/')
    path += 2;
  if (*path == '\0' || *path == '/' || folder == NULL || folder->name == NULL
      || strlen (folder->name) > MAX_PATH_BYTES)
    return *path != '\0' ? g_strdup (path) : NULL;
  return g_build_filename (folder->name, g_str_equal (path, ".") ? NULL : path, NULL);
}

static void
open_as (Thread *thread, int fd, const char *name, gboolean closes_on_exec)
{
  g_autoptr (GRefString) kept = name != NULL ? g_ref_string_new (name) : NULL;

  weft_descriptors_set (thread->table, fd, &(WeftDescriptor){ kept, NULL, closes_on_exec, TRUE });
}

static void
duplicate (Thread *thread, int old_fd, int fd, gboolean closes_on_exec)
{
  WeftDescriptor *copy =
      old_fd != fd
          ? weft_descriptors_set (thread->table, fd, weft_descriptors_get (thread->table, old_fd))
          : NULL;

  if (copy != NULL)
    copy->closes_on_exec = closes_on_exec;
}

static void
execute (Thread *thread, const Thread *former)
{
  WeftDescriptors *table = weft_descriptors_copy (former->table, TRUE);

  weft_descriptors_unref (thread->table);
  thread->table = table;
}

static void
enter (Files *self, Thread *thread, const WeftCall *call, WeftTime time)
{
  WeftCallAction action = call->kind->action;

  thread->call = *call;
  thread->begin = time;
  g_free (thread->path);
  thread->path = resolve_path (thread, call, (const char *) (call + 1));
  if (action <= WEFT_CALL_COPY)
    thread->accounts[0] = get_account (self, thread, call->fd, time);
  if (action == WEFT_CALL_COPY)
    thread->accounts[1] = get_account (self, thread, (int) call->other, time);
  if (action == WEFT_CALL_CLOSE && call->fd >= 0)
    {
      weft_descriptors_set (thread->table, call->fd, NULL);
      weft_series_get (&self->set, WEFT_FILE_CLOSED, 0, 0, "");
    }
}

/* `thread` is NULL if the trace lacks the call's entry. */
static void
transfer (Files *self,
          const Thread *thread,
          WeftCallAction action,
          const WeftCall *exit,
          WeftTime time)
{
  for (guint i = 0; i <= (action == WEFT_CALL_COPY); i++)
    {
      const WeftTimeSeries *account = thread != NULL ? thread->accounts[i] : NULL;

      if (account == NULL)
        account = weft_series_get (&self->set, WEFT_FILE_NONE, exit->machine, 0, "unknown");
      if (account != NULL)
        weft_ledger_add (self->set.producer.store, WEFT_LEDGER_FILES,
                         &(WeftTransfer){ time, account->number,
                                          action == WEFT_CALL_COPY ? i : (WeftDirection) action,
                                          exit->flags, exit->tid, exit->cpu,
                                          thread != NULL ? time - thread->begin : 0 });
    }
}

static void
control (Thread *thread, const WeftCall *call, int result)
{
  WeftDescriptor *descriptor = weft_descriptors_get (thread->table, call->fd);

  if (call->other == LINUX_F_DUPFD || call->other == LINUX_F_DUPFD_CLOEXEC)
    duplicate (thread, call->fd, result, call->other == LINUX_F_DUPFD_CLOEXEC);
  else if (call->other == LINUX_F_SETFD && descriptor != NULL)
    descriptor->closes_on_exec = (call->flags & 1) != 0;
}

static void
succeed (Files *self, Thread *thread, const WeftCall *call, const WeftCall *exit, WeftTime time)
{
  gboolean closes_on_exec = (call->flags & LINUX_O_CLOEXEC) != 0;
  int fd = call->kind->action == WEFT_CALL_MAKE_PAIR ? exit->fd : (int) exit->flags;
  g_autofree char *made =
      call->kind->what != NULL ? describe (self, thread, call->kind->what, fd, time) : NULL;

  switch (call->kind->action)
    {
    case WEFT_CALL_MAKE_PAIR:
      if (fd < 0 || exit->other < 0)
        break;
      open_as (thread, (int) exit->other, made, closes_on_exec);
      G_GNUC_FALLTHROUGH;
    case WEFT_CALL_MAKE:
    case WEFT_CALL_OPEN:
      open_as (thread, fd, made ?: thread->path, closes_on_exec);
      break;
    case WEFT_CALL_DUPLICATE:
      duplicate (thread, call->fd, fd, closes_on_exec);
      break;
    case WEFT_CALL_CONTROL:
      control (thread, call, fd);
      break;
    case WEFT_CALL_CLOSE_RANGE:
      weft_descriptors_close (thread->table, call->fd, call->other,
                              (call->flags & LINUX_CLOSE_RANGE_CLOEXEC) != 0);
      break;
    case WEFT_CALL_CHANGE_FOLDER:
      if (call->fd == WEFT_WORKING_FOLDER)
        open_as (thread, WEFT_WORKING_FOLDER, thread->path, FALSE);
      duplicate (thread, call->fd, WEFT_WORKING_FOLDER, FALSE);
      break;
    case WEFT_CALL_EXECUTE:
      execute (thread, thread);
      break;
    default:
      break;
    }
}

/* `thread` may be NULL. */
static void
leave (Files *self, Thread *thread, const WeftCall *exit, WeftTime time)
{
  /* Across a gap, it may be the exit of a later call. */
  gboolean is_paired = thread != NULL && thread->call.kind != NULL
                       && (exit->kind == NULL || exit->kind == thread->call.kind)
                       && thread->begin > self->gap_begin;
  WeftCall call = is_paired ? thread->call : (WeftCall){ exit->kind, .other = -1, .fd = -1 };

  if (thread != NULL)
    thread->call.kind = NULL;
  if (call.kind == NULL)
    return;
  if (call.kind->action <= WEFT_CALL_COPY)
    transfer (self, is_paired ? thread : NULL, call.kind->action, exit, time);
  else if (thread != NULL && exit->flags >= 0)
    {
      if (!is_paired)
        g_clear_pointer (&thread->path, g_free);
      succeed (self, thread, &call, exit, time);
    }
}

static void
fork_thread (Files *self, const WeftCall *call, WeftTime time)
{
  Thread *parent = get_thread (self, call->machine, call->tid, time);
  gint64 pid = look_up (self, call->machine, call->other, time).pid;
  gboolean has_flags = parent->call.kind != NULL && parent->call.kind->action == WEFT_CALL_CLONE;

  if ((pid > 0 && pid != call->other) || (has_flags && (parent->call.flags & LINUX_CLONE_FILES)))
    add_thread (self, call->machine, call->other, weft_descriptors_ref (parent->table));
  /* Otherwise it may be a thread, and a copy would go out of date. */
  else if (pid > 0 || has_flags)
    add_thread (self, call->machine, call->other, weft_descriptors_copy (parent->table, FALSE));
  else
    add_thread (self, call->machine, call->other, weft_descriptors_new (&self->n_descriptors));
}

static void
dump_file (Files *self, const WeftCall *call, WeftTime time)
{
  const char *name = (const char *) (call + 1);
  gint64 tid = call->other == self->dumped_table ? self->dumped_tid : call->other;
  const WeftDescriptor *known;
  Thread *thread;

  if (tid <= 0 || tid > G_MAXINT32 || *name == '\0')
    return;
  thread = get_thread (self, call->machine, tid, time);
  known = weft_descriptors_get (thread->table, call->fd);
  if (known != NULL && known->name != NULL)
    return;
  if (known != NULL && !known->is_new)
    weft_series_set_label (&self->set, known->account, name);
  open_as (thread, call->fd, name, (call->flags & LINUX_O_CLOEXEC) != 0);
}

static void
fold_call (Files *self, const WeftCall *call, WeftTime time)
{
  guint machine = call->machine;

  if (call->is_exit)
    leave (self, call->tid > 0 ? get_thread (self, machine, call->tid, time) : NULL, call, time);
  else if (call->kind->action == WEFT_CALL_FORKED)
    fork_thread (self, call, time);
  else if (call->kind->action == WEFT_CALL_EXECUTED)
    execute (get_thread (self, machine, call->other, time),
             get_thread (self, machine, call->fd > 0 ? call->fd : call->other, time));
  else if (call->kind->action == WEFT_CALL_EXITED)
    g_hash_table_remove (self->threads, &(gint64){ get_key (machine, call->other) });
  else if (call->kind->action == WEFT_CALL_HAS_TABLE)
    {
      self->dumped_table = call->flags;
      self->dumped_tid = call->other;
    }
  else if (call->kind->action == WEFT_CALL_HAS_FILE)
    dump_file (self, call, time);
  else if (call->tid > 0)
    enter (self, get_thread (self, machine, call->tid, time), call, time);
}

static gboolean
is_of_machine (gpointer key, gpointer thread, gpointer machine)
{
  return ((const Thread *) key)->machine == GPOINTER_TO_UINT (machine);
}

/* Any descriptor may have changed between two recordings. */
static void
enter_source (Files *self, guint32 stream)
{
  const WeftSource *source = weft_trace_stream (self->trace, stream)->source;
  WeftTime *until = &g_array_index (self->recorded_until, WeftTime, source->machine);

  if (source->range.begin > *until)
    g_hash_table_foreach_remove (self->threads, is_of_machine, GUINT_TO_POINTER (source->machine));
  *until = MAX (*until, source->range.end);
}

static void
fold (WeftProducer *producer, const WeftRecord *const *records, guint n_records)
{
  Files *self = (Files *) producer;

  for (guint i = 0; i < n_records; i++)
    {
      /* Without the threads' exits they would pile up. */
      if (g_hash_table_size (self->threads) >= MAX_THREADS)
        g_hash_table_remove_all (self->threads);
      enter_source (self, records[i]->stream);
      if (records[i]->kind == WEFT_RECORD_GAP)
        self->gap_begin = records[i]->order;
      else
        fold_call (self, weft_record_data (records[i]), records[i]->order);
    }
}

static void
begin_scan (WeftProducer *producer, const WeftTrace *trace, WeftRange range)
{
  Files *self = (Files *) producer;

  if (weft_store_get_n_lanes (producer->store) == WEFT_LEDGER_FILES)
    weft_store_add_lane (producer->store);
  self->trace = trace;
  g_array_set_size (self->recorded_until, trace->machines->len);
  /* These must have room. */
  for (guint machine = 0; machine < trace->machines->len; machine++)
    weft_series_get (&self->set, WEFT_FILE_NONE, machine, 0, "unknown");
}

static void
free_files (WeftProducer *producer)
{
  g_hash_table_unref (((Files *) producer)->threads);
  g_array_unref (((Files *) producer)->recorded_until);
  weft_series_set_clear (producer);
}

WeftSeriesSet *
weft_files_get (WeftIndex *index)
{
  g_return_val_if_fail (index != NULL, NULL);

  static const WeftProducerClass class = { .name = "files",
                                           .version = 2,
                                           .wants_gaps = TRUE,
                                           .probe = weft_file_calls_probe,
                                           .map = weft_file_calls_map,
                                           .begin_scan = begin_scan,
                                           .fold = fold,
                                           .pack = weft_series_set_pack,
                                           .unpack = weft_series_set_unpack,
                                           .free = free_files };
  Files *self = g_new0 (Files, 1);

  self->recorded_until = g_array_new (FALSE, TRUE, sizeof (WeftTime));
  self->set.producer = (WeftProducer){ &class, g_strdup (""), WEFT_NEEDS_ALL_STATES };
  weft_series_set_init (&self->set, MAX_FILES);
  self->threads = g_hash_table_new_full (g_int64_hash, g_int64_equal, free_thread, NULL);
  self->gap_begin = WEFT_TIME_NONE;
  return weft_index_add_producer (index, &self->set.producer);
}
