#include "core/analysis/resources/weft-file-calls.h"

#include "core/analysis/resources/weft-probing.h"
#include "core/state/weft-tracers.h"

/* clang-format off */
static const WeftCallKind calls[] = {
  { "read|readv|pread*|recv|recvfrom|recvmsg", WEFT_CALL_READ, "fd" },
  { "write|writev|pwrite*|send|sendto|sendmsg", WEFT_CALL_WRITE, "fd" },
  { "fsync|fdatasync|sync_file_range*", WEFT_CALL_SYNC, "fd" },
  { "sendfile*|splice|copy_file_range", WEFT_CALL_COPY, "in_fd|fd_in", "out_fd|fd_out" },
  { "open|openat|openat2|creat", WEFT_CALL_OPEN, "dfd", NULL, "flags", "filename|pathname" },
  { "socket|accept|accept4", WEFT_CALL_MAKE, .flags = "type|flags", .what = "socket" },
  { "eventfd*", WEFT_CALL_MAKE, .flags = "flags", .what = "eventfd" },
  { "timerfd_create", WEFT_CALL_MAKE, .flags = "flags", .what = "timerfd" },
  { "signalfd*", WEFT_CALL_MAKE, .flags = "flags", .what = "signalfd" },
  { "inotify_init*", WEFT_CALL_MAKE, .flags = "flags", .what = "inotify" },
  { "memfd_create", WEFT_CALL_MAKE, .what = "memfd" },
  { "epoll_create*|fanotify_init|io_uring_setup|mq_open|open_by_handle_at|perf_event_open|"
    "pidfd_getfd|pidfd_open|userfaultfd", WEFT_CALL_MAKE },
  { "pipe|pipe2", WEFT_CALL_MAKE_PAIR, .flags = "flags", .what = "pipe" },
  { "socketpair", WEFT_CALL_MAKE_PAIR, .flags = "type", .what = "socket" },
  { "dup|dup2|dup3", WEFT_CALL_DUPLICATE, "fildes|oldfd", NULL, "flags" },
  { "fcntl|fcntl64", WEFT_CALL_CONTROL, "fd", "cmd", "arg" },
  { "close", WEFT_CALL_CLOSE, "fd" },
  { "close_range", WEFT_CALL_CLOSE_RANGE, "fd", "max_fd", "flags" },
  { "chdir|fchdir", WEFT_CALL_CHANGE_FOLDER, "fd", .text = "filename" },
  { "clone", WEFT_CALL_CLONE, .flags = "clone_flags|flags" },
  { "execve|execveat", WEFT_CALL_EXECUTE },
  { NULL },
};

static const WeftCallKind others[] = {
  { "sched_process_fork", WEFT_CALL_FORKED, NULL, "child_tid|child_pid" },
  { "sched_process_exec", WEFT_CALL_EXECUTED, "old_tid|old_pid", "tid|pid" },
  { "sched_process_exit", WEFT_CALL_EXITED, NULL, "tid|pid" },
  { "lttng_statedump_process_state", WEFT_CALL_HAS_TABLE, NULL, "tid", "file_table_address" },
  { "lttng_statedump_file_descriptor", WEFT_CALL_HAS_FILE, "fd", "file_table_address|pid", "flags",
    "filename" },
  { NULL },
};
/* clang-format on */

typedef struct
{
  const WeftCallKind *kind;
  gboolean is_exit;
  WeftField fd, other, flags, text, parent;
  const char *pair; /* the array of descriptors that it makes; or NULL */
} Probe;

static const WeftCallKind *
find_kind (const WeftCallKind *kinds, const char *name)
{
  while (kinds->names != NULL && !weft_name_is_among (name, kinds->names))
    kinds++;
  return kinds->names != NULL ? kinds : NULL;
}

/* Before 2.6, LTTng had the last prefix for entries, and one event for all exits. */
static const WeftCallKind *
find_call (const char *event, gboolean *is_exit)
{
  static const char *const prefixes[] = { "syscall_entry_", "syscall_exit_", "sys_enter_",
                                          "sys_exit_", "sys_" };

  event += g_str_has_prefix (event, "compat_") ? strlen ("compat_") : 0;
  for (guint i = 0; i < G_N_ELEMENTS (prefixes); i++)
    if (g_str_has_prefix (event, prefixes[i]))
      {
        *is_exit = strstr (prefixes[i], "exit") != NULL;
        return find_kind (calls, event + strlen (prefixes[i]));
      }
  *is_exit = g_str_equal (event, "exit_syscall");
  return NULL;
}

gpointer
weft_file_calls_probe (WeftProducer *producer,
                       const WeftSource *source,
                       const WeftEventClass *class)
{
#define FIND(names) weft_find_any_field (source, class, WEFT_FIELD_SCOPE_PAYLOAD, names)
  const char *name = weft_tracer_strip_subsystem (class->name);
  Probe probe = { 0 };
  WeftField pair;

  probe.kind = find_call (name, &probe.is_exit) ?: find_kind (others, name);
  if (probe.kind == NULL && !g_str_equal (name, "exit_syscall"))
    return NULL;
  if (probe.is_exit)
    {
      pair = FIND ("fildes|socket|usockvec");
      probe.pair = pair.type != NULL && pair.type->kind == WEFT_TYPE_ARRAY ? pair.name : NULL;
      probe.flags = FIND ("ret");
      return probe.flags.type != NULL ? g_memdup2 (&probe, sizeof probe) : NULL;
    }
  probe.fd = FIND (probe.kind->fd);
  probe.other = FIND (probe.kind->other);
  probe.flags = FIND (probe.kind->flags);
  probe.text = FIND (probe.kind->text);
  probe.parent = FIND (probe.kind->action == WEFT_CALL_FORKED ? "parent_tid|parent_pid" : NULL);
  return g_memdup2 (&probe, sizeof probe);
#undef FIND
}

static int
get_element (const WeftValue *array, guint index)
{
  const WeftValue *element = weft_value_get_child (array, index);

  return element != NULL && element->type->kind == WEFT_TYPE_INTEGER ? (int) element->s : -1;
}

void
weft_file_calls_map (WeftWorker *worker, const WeftEvent *event, gconstpointer data)
{
  const Probe *probe = data;
  WeftCall call = { probe->kind,
                    weft_event_read_integer (event, &probe->parent),
                    weft_event_read_integer (event, &probe->other),
                    weft_event_read_integer (event, &probe->flags),
                    probe->fd.type != NULL ? (int) weft_event_read_integer (event, &probe->fd)
                                           : WEFT_WORKING_FOLDER,
                    event->stream->source->machine,
                    weft_inspector_get_cpu (worker->inspector, event),
                    probe->is_exit };

  if (probe->kind == NULL || probe->kind->action < WEFT_CALL_FORKED)
    {
      const WeftRunner *runner = weft_inspector_get_runner (worker->inspector, event);

      call.tid = runner->known ? runner->tid : -1;
    }
  if (probe->is_exit)
    {
      const WeftValue *pair =
          probe->pair != NULL ? weft_value_find_member (
              weft_inspector_get_fields (worker->inspector, event)->payload, probe->pair)
                              : NULL;

      call.fd = get_element (pair, 0);
      call.other = get_element (pair, 1);
    }
  weft_emit_with_text (worker, &call, sizeof call, event, &probe->text);
}
