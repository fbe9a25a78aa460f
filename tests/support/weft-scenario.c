#include "weft-scenario.h"

#include <glib/gstdio.h>
#include <stdio.h>

#include "core/base/weft-cache-dir.h"
#include "core/formats/open/weft-open.h"

#define PACKET_HEADER_BYTES 68
#define COMM_BYTES 16
#define EXTENDED_ID 31
#define COMPACT_TIME_BITS 27
#define HOST_SPACE 4026531836U

static const char metadata_head[] =
    "/* CTF 1.8 */\n"
    "typealias integer { size = 8; signed = false; encoding = UTF8; } := char_t;\n"
    "typealias integer { size = 32; signed = true; } := s32;\n"
    "typealias integer { size = 32; signed = false; } := u32;\n"
    "typealias integer { size = 64; signed = true; } := s64;\n"
    "typealias integer { size = 64; signed = false; } := u64;\n"
    "typealias integer { size = 5; align = 1; } := u5;\n"
    "trace { major = 1; minor = 8; byte_order = le;\n"
    "  packet.header := struct { u32 magic; u32 stream_id; u64 stream_instance_id; }; };\n"
    "clock { name = monotonic; freq = 1000000000; absolute = true; };\n"
    "typealias integer { size = 27; align = 1; map = clock.monotonic.value; } := time27;\n"
    "typealias integer { size = 64; map = clock.monotonic.value; } := time64;\n"
    "stream { id = 0;\n"
    "  packet.context := struct { time64 timestamp_begin; time64 timestamp_end;\n"
    "    u64 content_size; u64 packet_size; u64 packet_seq_num; u64 events_discarded;\n"
    "    u32 cpu_id; };\n"
    "  event.header := struct {\n"
    "    enum : u5 { compact = 0 ... 30, extended = 31 } id;\n"
    "    variant <id> { struct { time27 timestamp; } compact;\n"
    "      struct { u32 id; time64 timestamp; } extended; } v; } align(8);\n";

/* Each letter of a layout is a field: the name (c, C), id (t, T) or priority (p, P) of `tid` and of
 * `other`; `value` in 32 or 64 bits (v, V); `text` (s); or a zero (0). */
static const struct
{
  const char *name;
  const char *layout;
  const char *fields;
} kinds[WEFT_SCENARIO_N_KINDS] = {
  { "sched_switch", "ctpVCTP",
    "prev_comm prev_tid prev_prio prev_state next_comm next_tid next_prio" },
  { "sched_waking", "ctpv", "comm tid prio target_cpu" },
  { "syscall_entry_futex", "V0000000",
    "uaddr op val utime_low utime_high uaddr2_low uaddr2_high val3" },
  { "syscall_exit_futex", "V00", "ret uaddr_low uaddr_high" },
  { "syscall_entry_read", "0V", "fd count" },
  { "syscall_exit_read", "V", "ret" },
  { "irq_handler_entry", "vs", "irq name" },
  { "irq_handler_exit", "v0", "irq ret" },
  { "irq_softirq_entry", "v", "vec" },
  { "irq_softirq_exit", "v", "vec" },
  { "sched_process_fork", "ctCTv", "parent_comm parent_tid child_comm child_tid child_pid" },
  { "sched_process_exec", "stT", "filename tid old_tid" },
  { "sched_process_exit", "ctp", "comm tid prio" },
  { "lttng_statedump_process_state", "tTcv", "tid pid name status" },
  { "block_rq_issue", "0Vtc", "dev sector tid comm" },
  { "block_rq_complete", "0V", "dev sector" },
  { "sample", "Vs", "value text" },
  { "sched_migrate_task", "ctv", "comm tid dest_cpu" },
  { "sched_wakeup", "ctpv", "comm tid prio target_cpu" },
  { "lttng_ust_cyg_profile:func_entry", "V0", "addr call_site" },
  { "lttng_ust_cyg_profile:func_exit", "V0", "addr call_site" },
};

typedef struct
{
  char comm[COMM_BYTES];
  int priority;
  int vtid;
  guint32 space;
} Thread;

typedef struct
{
  FILE *file;
  GByteArray *packet; /* empty until the first event */
  GByteArray *index;
  WeftTime begin;
  WeftTime latest;
  guint64 n_packets;
  guint64 n_lost;
} Stream;

struct _WeftScenario
{
  WeftScenarioOptions options;
  char *folder;
  Stream *streams;
  GHashTable *threads;
  GArray *events;
  GByteArray *scratch;
  WeftTime first;
  WeftTime last;
  gboolean finished;
};

static void
put (GByteArray *out, guint64 value, guint n_bytes)
{
  value = GUINT64_TO_LE (value);
  g_byte_array_append (out, (const guint8 *) &value, n_bytes);
}

static void
put_big_endian (GByteArray *out, guint64 value)
{
  put (out, GUINT64_SWAP_LE_BE (value), 8);
}

static void
write_file (const char *folder, const char *name, const void *bytes, gsize length)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  g_autofree char *parent = g_path_get_dirname (path);
  g_autoptr (GError) error = NULL;

  g_assert_no_errno (g_mkdir_with_parents (parent, 0755));
  g_file_set_contents_full (path, bytes, (gssize) length, G_FILE_SET_CONTENTS_NONE, 0644, &error);
  g_assert_no_error (error);
}

static gboolean
is_enabled (const WeftScenario *self, WeftScenarioKind kind)
{
  return !(self->options.omitted >> kind & 1)
         && (kind >= WEFT_SCENARIO_CALL) == (self->options.domain != WEFT_SCENARIO_KERNEL);
}

static void
write_metadata (const WeftScenario *self)
{
  gboolean is_kernel = self->options.domain == WEFT_SCENARIO_KERNEL;
  g_autoptr (GString) text = g_string_new (metadata_head);

  if (!is_kernel)
    g_string_append_printf (text,
                            "  event.context := struct { s32 _vtid; char_t _procname[16]; %s};",
                            self->options.domain == WEFT_SCENARIO_USER ? "" : "u32 _pid_ns; ");
  g_string_append_printf (
      text, "};\nenv { hostname = \"%s\"; %s tracer_major = 2; tracer_minor = 13; };\n",
      self->options.hostname != NULL ? self->options.hostname : "scenario",
      is_kernel
          ? "domain = \"kernel\"; kernel_release = \"6.1.0\"; tracer_name = \"lttng-modules\";"
          : "domain = \"ust\"; tracer_name = \"lttng-ust\";");
  for (guint kind = 0; kind < WEFT_SCENARIO_N_KINDS; kind++)
    {
      g_auto (GStrv) names = g_strsplit (kinds[kind].fields, " ", -1);

      if (!is_enabled (self, kind))
        continue;
      g_string_append_printf (text,
                              "event { name = \"%s\"; id = %u; stream_id = 0; fields := struct {",
                              kinds[kind].name, kind);
      for (guint i = 0; names[i] != NULL; i++)
        {
          char code = kinds[kind].layout[i];
          gboolean is_comm = code == 'c' || code == 'C';

          g_string_append_printf (text, " %s _%s%s;",
                                  is_comm       ? "char_t"
                                  : code == 's' ? "string"
                                  : code == 'V' ? "s64"
                                                : "s32",
                                  names[i], is_comm ? "[16]" : "");
        }
      g_string_append (text, " }; };\n");
    }
  write_file (self->folder, "metadata", text->str, text->len);
}

WeftScenario *
weft_scenario_new (const WeftScenarioOptions *options)
{
  WeftScenario *self = g_new0 (WeftScenario, 1);

  self->options = *options;
  if (options->packet_bytes == 0)
    self->options.packet_bytes = 4096;
  self->folder = options->folder != NULL ? g_strdup (options->folder)
                                         : g_dir_make_tmp ("weft-scenario-XXXXXX", NULL);
  self->streams = g_new0 (Stream, options->n_cpus);
  self->threads = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  self->events = g_array_new (FALSE, FALSE, sizeof (WeftScenarioEvent));
  self->scratch = g_byte_array_new ();
  self->first = WEFT_TIME_NONE;
  write_metadata (self);

  for (guint cpu = 0; cpu < options->n_cpus; cpu++)
    {
      g_autofree char *path = g_strdup_printf ("%s/chan_%u", self->folder, cpu);
      Stream *stream = &self->streams[cpu];

      stream->file = g_fopen (path, "wbe");
      g_assert_nonnull (stream->file);
      stream->packet = g_byte_array_new ();
      stream->index = g_byte_array_new ();
      put_big_endian (stream->index, G_GUINT64_CONSTANT (0xc1f1dcc100000001));
      put_big_endian (stream->index, G_GUINT64_CONSTANT (0x0000000100000048));
    }
  return self;
}

void
weft_scenario_free (WeftScenario *self)
{
  weft_scenario_finish (self);
  if (self->options.folder == NULL)
    weft_remove_tree (self->folder);
  g_free (self->folder);
  g_free (self->streams);
  g_hash_table_unref (self->threads);
  g_array_unref (self->events);
  g_byte_array_unref (self->scratch);
  g_free (self);
}

static Thread *
get_thread (WeftScenario *self, int tid)
{
  Thread *thread = g_hash_table_lookup (self->threads, GINT_TO_POINTER (tid));

  if (thread == NULL)
    {
      thread = g_new0 (Thread, 1);
      g_snprintf (thread->comm, COMM_BYTES, tid != 0 ? "thread-%d" : "swapper/%d", tid);
      thread->priority = 20;
      thread->vtid = tid;
      thread->space = HOST_SPACE;
      g_hash_table_insert (self->threads, GINT_TO_POINTER (tid), thread);
    }
  return thread;
}

void
weft_scenario_describe_thread (WeftScenario *self, int tid, const char *name, int priority)
{
  Thread *thread = get_thread (self, tid);

  memset (thread->comm, 0, COMM_BYTES);
  g_strlcpy (thread->comm, name, COMM_BYTES);
  thread->priority = priority;
}

void
weft_scenario_contain_thread (WeftScenario *self, int tid, guint32 space, int vtid)
{
  Thread *thread = get_thread (self, tid);

  thread->space = space;
  thread->vtid = vtid;
}

static void
write_packet (WeftScenario *self, guint cpu, WeftTime end)
{
  Stream *stream = &self->streams[cpu];
  g_autoptr (GByteArray) out = g_byte_array_new ();
  guint64 content_bytes = PACKET_HEADER_BYTES + stream->packet->len;
  guint64 size = MAX (self->options.packet_bytes, content_bytes);
  guint64 begin = stream->n_packets > 0 ? stream->begin : self->first;
  guint64 context[] = { cpu,           begin, end, content_bytes * 8, size * 8, stream->n_packets,
                        stream->n_lost };
  guint64 entry[] = {
    ftell (stream->file), size * 8, content_bytes * 8, begin, end, stream->n_lost, 0, cpu,
    stream->n_packets
  };

  put (out, 0xc1fc1fc1, 8);
  for (guint i = 0; i < G_N_ELEMENTS (context); i++)
    put (out, context[i], 8);
  put (out, cpu, 4);
  g_byte_array_append (out, stream->packet->data, stream->packet->len);
  g_byte_array_set_size (out, size);
  memset (out->data + content_bytes, 0, size - content_bytes);
  g_assert_cmpuint (fwrite (out->data, 1, size, stream->file), ==, size);
  for (guint i = 0; i < G_N_ELEMENTS (entry); i++)
    put_big_endian (stream->index, entry[i]);

  g_byte_array_set_size (stream->packet, 0);
  stream->begin = stream->latest = end;
  stream->n_packets++;
}

static void
put_context (WeftScenario *self, GByteArray *out, const Thread *thread)
{
  put (out, thread->vtid, 4);
  g_byte_array_append (out, (const guint8 *) thread->comm, COMM_BYTES);
  if (self->options.domain == WEFT_SCENARIO_USER_WITH_PID_NS)
    put (out, thread->space, 4);
}

static void
put_payload (WeftScenario *self, GByteArray *out, const WeftScenarioEvent *event)
{
  const char *text = event->text != NULL ? event->text : "";

  for (const char *code = kinds[event->kind].layout; *code != '\0'; code++)
    {
      int tid = g_ascii_isupper (*code) ? event->other : event->tid;

      switch (g_ascii_tolower (*code))
        {
        case 'c':
          g_byte_array_append (out, (const guint8 *) get_thread (self, tid)->comm, COMM_BYTES);
          break;
        case 't':
          put (out, tid, 4);
          break;
        case 'p':
          put (out, get_thread (self, tid)->priority, 4);
          break;
        case 'v':
          put (out, event->value, *code == 'V' ? 8 : 4);
          break;
        case 's':
          g_byte_array_append (out, (const guint8 *) text, strlen (text) + 1);
          break;
        default:
          put (out, 0, 4);
        }
    }
}

void
weft_scenario_add (WeftScenario *self, WeftScenarioEvent event)
{
  Stream *stream = &self->streams[event.cpu];

  g_assert_cmpuint (event.cpu, <, self->options.n_cpus);
  g_assert_cmpint (event.time, >=, stream->latest);
  if (self->first == WEFT_TIME_NONE || event.time < self->first)
    self->first = event.time;
  self->last = MAX (self->last, event.time);
  if (!self->options.forget_events)
    g_array_append_val (self->events, event);
  if (!is_enabled (self, event.kind))
    return;

  g_byte_array_set_size (self->scratch, 0);
  if (self->options.domain != WEFT_SCENARIO_KERNEL)
    put_context (self, self->scratch, get_thread (self, event.tid));
  put_payload (self, self->scratch, &event);
  if (stream->packet->len > 0
      && PACKET_HEADER_BYTES + stream->packet->len + 13 + self->scratch->len
             > self->options.packet_bytes)
    write_packet (self, event.cpu, event.time);

  if (stream->latest == 0 || (event.time - stream->latest) >> COMPACT_TIME_BITS != 0)
    {
      put (stream->packet, EXTENDED_ID, 1);
      put (stream->packet, event.kind, 4);
      put (stream->packet, event.time, 8);
    }
  else
    put (stream->packet, (guint64) event.time << 5 | event.kind, 4);
  g_byte_array_append (stream->packet, self->scratch->data, self->scratch->len);
  stream->latest = event.time;
}

void
weft_scenario_lose (WeftScenario *self, WeftTime time, guint cpu, guint n_events)
{
  Stream *stream = &self->streams[cpu];

  /* A packet of its own pins the loss down, and keeps it out of the first, where it has no count.
   */
  write_packet (self, cpu, MAX (stream->latest, self->first));
  stream->n_lost += n_events;
  write_packet (self, cpu, time);
  self->last = MAX (self->last, time);
}

static int
compare_events (gconstpointer left, gconstpointer right)
{
  const WeftScenarioEvent *a = left, *b = right;

  return a->time != b->time ? (a->time > b->time) - (a->time < b->time)
                            : (int) a->cpu - (int) b->cpu;
}

const char *
weft_scenario_finish (WeftScenario *self)
{
  if (self->finished)
    return self->folder;

  self->finished = TRUE;
  self->first = MAX (self->first, 0);
  for (guint cpu = 0; cpu < self->options.n_cpus; cpu++)
    {
      Stream *stream = &self->streams[cpu];
      g_autofree char *name = g_strdup_printf ("index/chan_%u.idx", cpu);

      write_packet (self, cpu, self->last);
      g_assert_no_errno (fclose (stream->file));
      if (self->options.write_index)
        write_file (self->folder, name, stream->index->data, stream->index->len);
      g_byte_array_unref (stream->packet);
      g_byte_array_unref (stream->index);
    }
  g_array_sort (self->events, compare_events);
  return self->folder;
}

WeftTrace *
weft_scenario_open (WeftScenario *self)
{
  g_autoptr (GError) error = NULL;
  WeftTrace *trace =
      weft_trace_open ((const char *[]){ weft_scenario_finish (self), NULL }, NULL, NULL, &error);

  g_assert_no_error (error);
  return trace;
}

WeftIndex *
weft_scenario_build_index (WeftScenario *self, const WeftIndexOptions *options)
{
  g_autoptr (WeftTrace) trace = weft_scenario_open (self);
  WeftIndex *index =
      weft_index_new (trace, options != NULL ? options : &(WeftIndexOptions){ .no_cache = TRUE });
  g_autoptr (GError) error = NULL;

  weft_index_build (index, NULL, &error);
  g_assert_no_error (error);
  return index;
}

guint
weft_scenario_get_n_cpus (const WeftScenario *self)
{
  return self->options.n_cpus;
}

const GArray *
weft_scenario_get_events (const WeftScenario *self)
{
  return self->events;
}

const char *
weft_scenario_kind_get_name (WeftScenarioKind kind)
{
  return kinds[kind].name;
}
