/* Each packet of the original becomes one packet, so that losses stay where they were. */
#include "core/share/weft-ctf-writer.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "core/base/weft-limits.h"
#include "core/base/weft-parallel.h"
#include "core/base/weft-text.h"
#include "core/index/weft-index-private.h"
#include "core/schema/weft-cut-env.h"
#include "core/share/weft-ctf-fields.h"
#include "core/share/weft-cut-files.h"

#define CTF_MAGIC 0xc1fc1fc1
#define BUFFER_BYTES (256 * 1024)

/* What is written for the streams of one class, besides the events' own fields. */
typedef struct
{
  gboolean has_cpu;
  gboolean adds_thread; /* without all switches, nothing else would tell who logged an event */
  WeftType extras;      /* the tracer's own members of the packet context */
} Layout;

typedef struct
{
  WeftCtfWriting *writing;
  const WeftSource *source;
  const WeftDialect *dialect;
  WeftCtfFields *fields;
  Layout *layouts; /* by stream class */
  GPtrArray *streams;
  GPtrArray *paths;      /* of their files */
  GPtrArray *runners;    /* for each, the value for WEFT_ENV_RUNNER; or NULL */
  gint64 origin_seconds; /* of the clock, which cannot go below zero */
  const char *opening;   /* or NULL */
  int lacks_states;      /* atomic */
  int error_number;      /* atomic */
} Writer;

/* One stream's file. */
typedef struct
{
  Writer *writer;
  const WeftStream *stream;
  const Layout *layout;
  WeftCursor *cursor;
  WeftInspector *inspector;
  WeftFields *packet_fields;
  GString *buffer;
  int fd;
  guint64 size;

  gboolean has_switch; /* within the range, whatever the filter says */
  guint64 sequence;
  guint64 n_discarded;
  WeftPacketInfo info; /* of the original's latest packet */
  gboolean has_gap;    /* after that packet */
  gboolean counts_gap; /* and its count of discarded events says so */
} Output;

static gboolean
has_failed (Writer *self)
{
  return g_atomic_int_get (&self->error_number) != 0
         || weft_progress_is_cancelled (self->writing->progress);
}

static void
write_at (Output *self, guint64 offset, const GString *bytes)
{
  if (!weft_write_at (self->fd, offset, bytes->str, bytes->len))
    g_atomic_int_set (&self->writer->error_number, errno);
}

static void
flush (Output *self)
{
  write_at (self, self->size, self->buffer);
  self->size += self->buffer->len;
  g_string_truncate (self->buffer, 0);
}

static void
put_time (const Output *self, GString *out, WeftTime time)
{
  if (self->writer->writing->trace->has_time)
    weft_ctf_put_number (out, (guint64) time - self->writer->origin_seconds * WEFT_NS_PER_SECOND,
                         8);
}

static void
put_event (Output *self, const WeftEvent *event)
{
  WeftCtfFields *encoder = self->writer->fields;
  const WeftFields *fields = weft_inspector_get_fields (self->inspector, event);
  const WeftValue *context = weft_value_first_child (fields->context);

  weft_ctf_put_number (self->buffer, event->class->index + 1, 4);
  /* Other readers give up where time steps back. */
  put_time (self, self->buffer, event->order);
  if (self->layout->adds_thread)
    {
      const WeftRunner *runner = weft_inspector_get_runner (self->inspector, event);
      const char *name = runner->known ? runner->comm : "";

      weft_ctf_put_number (self->buffer, runner->known ? runner->tid : -1, 8);
      weft_text_put (self->buffer, name, strlen (name) + 1);
    }
  context =
      weft_ctf_fields_encode (encoder, self->buffer, self->stream->class->event_context, context);
  weft_ctf_fields_encode (encoder, self->buffer, event->class->context, context);
  weft_ctf_fields_encode (encoder, self->buffer, event->class->payload,
                          weft_value_first_child (fields->payload));
}

static GString *
make_header (const Output *self, WeftRange range, guint64 n_bytes)
{
  const WeftType *extras = &self->layout->extras;
  g_autoptr (GArray) values = g_array_new (FALSE, FALSE, sizeof (WeftValue));
  GString *out = g_string_new (NULL);

  weft_ctf_put_number (out, CTF_MAGIC, 4);
  weft_ctf_put_number (out, self->stream->class->index, 4);
  weft_ctf_put_number (out, self->stream->index, 4);
  put_time (self, out, range.begin);
  put_time (self, out, range.end);
  weft_ctf_put_number (out, n_bytes * 8, 8);
  weft_ctf_put_number (out, n_bytes * 8, 8);
  weft_ctf_put_number (out, self->sequence, 8);
  weft_ctf_put_number (out, self->n_discarded, 8);
  if (self->layout->has_cpu)
    weft_ctf_put_number (out, self->stream->cpu, 4);

  for (guint i = 0; i < weft_type_n_members (extras); i++)
    {
      const WeftMember *member = weft_type_member (extras, i);
      const WeftValue *value = weft_value_find_member (self->packet_fields->payload, member->name);
      WeftValue blank = { member->type, .span = 1 };

      if (member->type->kind > WEFT_TYPE_REAL)
        blank.bytes = (const guint8 *) "";
      g_array_append_vals (values, value != NULL && value->type == member->type ? value : &blank,
                           1);
    }
  weft_ctf_fields_encode (self->writer->fields, out, extras, (const WeftValue *) values->data);
  return out;
}

static void
read_context (Output *self, guint index)
{
  const WeftPacket *packet = weft_stream_packet (self->stream, index);

  if (self->stream->class->packet_context == NULL
      || weft_decoder_read_packet (self->stream->source->decoder,
                                   g_ptr_array_index (self->stream->files, packet->file),
                                   packet->offset, self->packet_fields, &self->info)
             != WEFT_DECODE_OK)
    {
      self->packet_fields->payload = NULL;
      self->info.roles = 0;
    }
}

/* Of a counter in the packet context; 0 if there is none, or if damage has made it absurd. */
static guint64
get_growth (const WeftPacketInfo *before, const WeftPacketInfo *now, WeftRole role)
{
  guint64 start = before->roles & WEFT_ROLE_BIT (role) ? before->value[role] : 0;
  guint64 growth = now->roles & WEFT_ROLE_BIT (role)
                       ? weft_clock_extend (start, now->value[role], now->bits[role]) - start
                       : 0;

  return growth <= G_MAXINT32 ? growth : 0;
}

/* Moves on to a packet of the original, and counts what is lost before it. */
static void
count_losses (Output *self, guint index)
{
  WeftPacketInfo before = self->info;
  guint64 n_events = 0, n_packets;

  read_context (self, index);
  if (weft_stream_packet (self->stream, index)->flags & WEFT_PACKET_GAP_AFTER)
    n_events = get_growth (&before, &self->info, WEFT_ROLE_DISCARDED);
  n_packets = MAX (get_growth (&before, &self->info, WEFT_ROLE_SEQUENCE), 1) - 1;

  /* A missing number is also the one way to tell of damage. */
  if (self->has_gap)
    self->sequence += MAX (n_packets, !self->counts_gap && n_events == 0);
  self->n_discarded += n_events;
  self->counts_gap = n_events > 0;
  self->has_gap = FALSE;
}

static guint64
measure_header (const Output *self)
{
  g_autoptr (GString) header = make_header (self, self->writer->writing->range, 0);

  return header->len;
}

static void
on_gap (guint packet, WeftTime order, gpointer data)
{
  ((Output *) data)->has_gap = TRUE;
}

/* States are then read as from a trace that was recorded without these events. */
static gboolean
is_declared (const WeftCtfWriting *writing, const WeftSource *source, const WeftEventClass *class)
{
  return writing->filter == NULL
         || weft_index_get_dialect (writing->index, source)->events[class->index].reading == NULL
         || weft_filter_wants_class (writing->filter, source, class);
}

gboolean
weft_ctf_drops_states (const WeftCtfWriting *writing)
{
  for (guint i = 0; i < writing->trace->sources->len; i++)
    {
      const WeftSource *source = weft_trace_source (writing->trace, i);

      for (guint j = 0; j < source->schema->event_classes->len; j++)
        if (!is_declared (writing, source, source->schema->event_classes->pdata[j]))
          return TRUE;
    }
  return FALSE;
}

static gboolean
is_wanted (Output *self, const WeftEvent *event)
{
  Writer *writer = self->writer;

  if (writer->writing->filter == NULL
      || weft_filter_matches (writer->writing->filter, self->inspector, event))
    return TRUE;
  if (!g_atomic_int_get (&writer->lacks_states)
      && writer->dialect->events[event->class->index].reading != NULL
      && is_declared (writer->writing, writer->source, event->class))
    g_atomic_int_set (&writer->lacks_states, TRUE);
  return FALSE;
}

static gboolean
is_switch (const WeftReading *reading)
{
  return reading != NULL && reading->meaning->kind >= WEFT_FACT_SWITCH
         && reading->meaning->kind <= WEFT_FACT_SWITCH_IN;
}

/* Returns the time of the last. */
static WeftTime
put_events (Output *self, guint packet)
{
  WeftCtfWriting *writing = self->writer->writing;
  WeftTime last = WEFT_TIME_MIN;
  guint64 n_events = 0;
  const WeftEvent *event;

  weft_cursor_seek (self->cursor, self->stream, (WeftPosition){ .packet = packet }, packet + 1);
  while ((event = weft_cursor_next (self->cursor)) != NULL && event->order <= writing->range.end)
    {
      if (event->order < writing->range.begin)
        continue;
      self->has_switch |= is_switch (self->writer->dialect->events[event->class->index].reading);
      if (!is_wanted (self, event))
        continue;
      put_event (self, event);
      last = event->order;
      n_events++;
      if (self->buffer->len < BUFFER_BYTES)
        continue;
      flush (self);
      if (has_failed (self->writer))
        break;
    }
  __atomic_fetch_add (&writing->n_events, n_events, __ATOMIC_RELAXED);
  return last;
}

static void
write_packet (Output *self, guint index)
{
  WeftCtfWriting *writing = self->writer->writing;
  const WeftPacket *packet = weft_stream_packet (self->stream, index);
  WeftRange range =
      weft_range_intersect (writing->range, (WeftRange){ packet->begin, packet->end });
  guint64 start = self->size;
  g_autoptr (GString) header = NULL;
  WeftTime last;
  guint64 n_read;

  count_losses (self, index);
  self->size += measure_header (self);
  last = put_events (self, index);
  flush (self);

  if (index + 1 < self->stream->packets->len)
    range.end = MIN (range.end, packet[1].begin);
  range.end = MAX (range.end, MAX (range.begin, last));
  header = make_header (self, range, self->size - start);
  write_at (self, start, header);
  self->sequence++;

  n_read = __atomic_add_fetch (&writing->n_bytes_read, (packet->end_bit - packet->first_bit) / 8,
                               __ATOMIC_RELAXED);
  weft_progress_set (writing->progress, MIN (1, (double) n_read / (double) (writing->n_bytes + 1)));
}

static void
write_packets (Output *self)
{
  const WeftStream *stream = self->stream;
  WeftRange range = self->writer->writing->range;
  guint index = weft_stream_find_packet (stream, range.begin);

  if (index > 0)
    read_context (self, index - 1);
  weft_cursor_set_gap_func (self->cursor, on_gap, self);
  for (; index < stream->packets->len && weft_stream_packet (stream, index)->begin <= range.end
         && !has_failed (self->writer);
       index++)
    write_packet (self, index);

  /* An empty packet at the end tells that events are missing until then. */
  if (self->size == 0 || (self->has_gap && !self->counts_gap))
    {
      g_autoptr (GString) header = NULL;

      self->sequence += self->has_gap;
      header = make_header (self, (WeftRange){ range.end, range.end }, measure_header (self));
      write_at (self, self->size, header);
    }
}

static char *
describe_runner (const Writer *self, const WeftStream *stream)
{
  WeftTime time = self->writing->range.begin;
  g_autoptr (WeftSwitchFinder) finder = weft_switch_finder_new (stream, self->dialect);
  const WeftRunner *runner = weft_switch_finder_find (
      finder, &(WeftEventId){ time, stream->index, weft_stream_find_packet (stream, time) });

  return runner->known ? g_strdup_printf ("%" G_GINT64_FORMAT " %s", runner->tid, runner->comm)
                       : NULL;
}

static void
write_stream (guint index, gpointer data)
{
  Writer *self = data;
  const WeftStream *stream = g_ptr_array_index (self->streams, index);
  g_autoptr (WeftCursor) cursor = weft_cursor_new (self->writing->diagnostics, BUFFER_BYTES);
  g_autoptr (WeftInspector) inspector = weft_inspector_new (self->writing->index);
  g_autoptr (WeftFields) packet_fields = weft_fields_new ();
  g_autoptr (GString) buffer = g_string_new (NULL);
  int fd = open (g_ptr_array_index (self->paths, index), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  Output output = { self,   stream,    &self->layouts[stream->class->index],
                    cursor, inspector, packet_fields,
                    buffer, fd };

  if (fd >= 0)
    write_packets (&output);
  if (fd < 0 || close (fd) != 0)
    g_atomic_int_set (&self->error_number, errno);
  if (!output.has_switch && self->dialect->streams[stream->class->index].has_switches
      && !self->dialect->mixes_cpus)
    self->runners->pdata[index] = describe_runner (self, stream);
}

/* `value` may be NULL. */
static void
put_env (GString *out, const char *key, const char *value)
{
  g_autofree char *identifier = weft_ctf_make_identifier (key);

  if (value == NULL)
    return;
  g_string_append_printf (out, "%s = ", identifier);
  if (g_ascii_string_to_signed (value, 10, 0, G_MAXINT64, NULL, NULL)
      && (value[0] > '0' || g_str_equal (value, "0")))
    g_string_append (out, value);
  else
    weft_ctf_put_quoted (out, value);
  g_string_append (out, ";\n");
}

static void
add_name (gpointer tid, gpointer name, gpointer lines)
{
  g_autofree char *line = g_strdelimit (g_strdup (name), "\n", ' ');

  g_string_append_printf (lines, "%d %s\n", GPOINTER_TO_INT (tid), line);
}

static void
describe_state (const Writer *self, GString *out)
{
  g_autoptr (GString) names = g_string_new (NULL);

  if (self->source->thread_names != NULL)
    g_hash_table_foreach (self->source->thread_names, add_name, names);
  put_env (out, WEFT_ENV_NAMES, names->len > 0 ? names->str : NULL);
  put_env (out, WEFT_ENV_OPENING, self->lacks_states ? NULL : self->opening);
  for (guint i = 0; i < self->streams->len; i++)
    {
      const WeftStream *stream = g_ptr_array_index (self->streams, i);
      g_autofree char *key = g_strdup_printf (WEFT_ENV_RUNNER "%d", MAX (stream->cpu, 0));
      g_autofree char *line = g_strconcat ("\n", key, " = ", NULL);

      /* Two channels may both have a CPU's switches. */
      if (self->runners->pdata[i] != NULL && strstr (out->str, line) == NULL)
        put_env (out, key, self->runners->pdata[i]);
    }
}

static void
describe_env (const Writer *self, GString *out)
{
  const WeftSchema *schema = self->source->schema;

  g_string_append (out, "env {\n");
  for (guint i = 0; i < schema->env->len; i++)
    {
      const WeftEnvEntry *entry = &g_array_index (schema->env, WeftEnvEntry, i);

      if (!g_str_has_prefix (entry->key, WEFT_ENV_STATE))
        put_env (out, entry->key, entry->value);
    }
  if (weft_schema_get_env (schema, WEFT_ENV_CUT_FROM) == NULL)
    put_env (out, WEFT_ENV_CUT_FROM, schema->format);
  if (self->lacks_states && weft_schema_get_env (schema, WEFT_ENV_THINNED_BY) == NULL)
    put_env (out, WEFT_ENV_THINNED_BY, weft_filter_get_text (self->writing->filter));
  describe_state (self, out);
  g_string_append (out, "};\n\n");
}

static void
describe_scope (const Writer *self, GString *out, const char *name, const WeftType *type)
{
  if (weft_type_n_members (type) == 0)
    return;
  g_string_append_printf (out, "%s := struct {\n", name);
  weft_ctf_fields_declare (self->fields, out, type, NULL);
  g_string_append (out, "};\n");
}

static void
describe_stream (const Writer *self, GString *out, const WeftStreamClass *class)
{
  static const char *const packet_names[] = { "timestamp_begin", "timestamp_end",
                                              "packet_size",     "content_size",
                                              "packet_seq_num",  "events_discarded",
                                              "cpu_id",          NULL };
  const Layout *layout = &self->layouts[class->index];
  gboolean has_time = self->writing->trace->has_time;

  g_string_append_printf (out,
                          "stream {\nid = %u;\npacket.context := struct {\n%s"
                          "uint64_t content_size;\nuint64_t packet_size;\n"
                          "uint64_t packet_seq_num;\nuint64_t events_discarded;\n%s",
                          class->index,
                          has_time ? "time_t timestamp_begin;\ntime_t timestamp_end;\n" : "",
                          layout->has_cpu ? "uint32_t cpu_id;\n" : "");
  weft_ctf_fields_declare (self->fields, out, &layout->extras, packet_names);
  g_string_append_printf (out, "};\nevent.header := struct {\nuint32_t id;\n%s};\n",
                          has_time ? "time_t timestamp;\n" : "");
  if (layout->adds_thread)
    {
      g_string_append (out, "event.context := struct {\n"
                            "integer { size = 64; align = 8; signed = 1; } _tid;\n"
                            "string _procname;\n");
      weft_ctf_fields_declare (self->fields, out, class->event_context,
                               (const char *const[]){ "tid", "procname", NULL });
      g_string_append (out, "};\n");
    }
  else
    describe_scope (self, out, "event.context", class->event_context);
  g_string_append (out, "};\n\n");
}

/* babeltrace2 2.0.4 aborts on a sequence or a variant in an event's own context. */
static void
describe_joined_scopes (const Writer *self, GString *out, const WeftEventClass *class)
{
  g_autoptr (GPtrArray) taken = g_ptr_array_new ();

  for (guint i = 0; i < weft_type_n_members (class->payload); i++)
    if (weft_type_member (class->payload, i)->name != NULL)
      g_ptr_array_add (taken, (char *) weft_type_member (class->payload, i)->name);
  g_ptr_array_add (taken, NULL);
  g_string_append (out, "fields := struct {\n");
  weft_ctf_fields_declare (self->fields, out, class->context, (const char *const *) taken->pdata);
  weft_ctf_fields_declare (self->fields, out, class->payload, NULL);
  g_string_append (out, "};\n");
}

static void
describe_event (const Writer *self, GString *out, const WeftEventClass *class)
{
  g_string_append (out, "event {\nname = ");
  weft_ctf_put_quoted (out, class->name);
  g_string_append_printf (out, ";\nid = %u;\nstream_id = %u;\n", class->index + 1,
                          class->stream_class->index);
  if (class->log_level >= 0)
    g_string_append_printf (out, "loglevel = %d;\n", class->log_level);
  if (weft_ctf_type_has_references (class->context))
    describe_joined_scopes (self, out, class);
  else
    {
      describe_scope (self, out, "context", class->context);
      describe_scope (self, out, "fields", class->payload);
    }
  g_string_append (out, "};\n\n");
}

static GString *
describe (const Writer *self)
{
  const WeftSchema *schema = self->source->schema;
  GString *out = g_string_new ("/* CTF 1.8 */\n\n"
                               "typealias integer { size = 32; align = 8; } := uint32_t;\n"
                               "typealias integer { size = 64; align = 8; } := uint64_t;\n\n"
                               "trace {\nmajor = 1;\nminor = 8;\nbyte_order = le;\n"
                               "packet.header := struct {\nuint32_t magic;\nuint32_t stream_id;\n"
                               "uint32_t stream_instance_id;\n};\n};\n\n");

  describe_env (self, out);
  if (self->writing->trace->has_time)
    g_string_append_printf (
        out,
        "clock {\nname = axis;\nuuid = \"%s\";\nfreq = 1000000000;\n"
        "offset_s = %" G_GINT64_FORMAT ";\nabsolute = %s;\n};\n\n"
        "typealias integer { size = 64; align = 8; map = clock.axis.value; } := time_t;\n\n",
        self->writing->clock_uuid, self->origin_seconds,
        self->writing->trace->has_wall_clock ? "true" : "false");
  for (guint i = 0; i < schema->stream_classes->len; i++)
    describe_stream (self, out, g_ptr_array_index (schema->stream_classes, i));
  for (guint i = 0; i < schema->event_classes->len; i++)
    if (is_declared (self->writing, self->source, g_ptr_array_index (schema->event_classes, i)))
      describe_event (self, out, g_ptr_array_index (schema->event_classes, i));
  return out;
}

static gboolean
has_switches (const WeftCtfWriting *writing, guint machine)
{
  for (guint i = 0; i < writing->trace->streams->len; i++)
    {
      const WeftStream *stream = weft_trace_stream (writing->trace, i);

      if (stream->source->machine == machine
          && weft_index_get_dialect (writing->index, stream->source)
                 ->streams[stream->class->index]
                 .has_switches)
        return TRUE;
    }
  return FALSE;
}

static Layout
make_layout (const Writer *self, const WeftStreamClass *class)
{
  Layout layout = { .extras = { .kind = WEFT_TYPE_STRUCT } };

  layout.adds_thread =
      self->writing->filter != NULL && has_switches (self->writing, self->source->machine);
  for (guint i = 0; i < class->event_classes->len; i++)
    {
      const WeftEventClass *event = g_ptr_array_index (class->event_classes, i);
      const WeftOrigin *origin = self->dialect->events[event->index].origin;

      layout.adds_thread &= origin == NULL || origin->tid.type == NULL;
    }
  for (guint i = 0; i < weft_type_n_members (class->packet_context); i++)
    {
      const WeftMember *member = weft_type_member (class->packet_context, i);

      if (member->name != NULL && member->type->roles == 0 && member->type->kind <= WEFT_TYPE_TEXT
          && !weft_type_is_wide_integer (member->type))
        weft_type_add_member (&layout.extras, member->name, member->type, NULL);
    }
  return layout;
}

static void
choose_streams (Writer *self, const char *folder)
{
  const WeftCtfWriting *writing = self->writing;
  g_autoptr (GHashTable) names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 0; i < writing->trace->streams->len; i++)
    {
      const WeftStream *stream = weft_trace_stream (writing->trace, i);

      if (stream->source != self->source)
        continue;
      self->layouts[stream->class->index].has_cpu |= stream->cpu >= 0;
      if (stream->packets->len == 0
          || (weft_stream_packet (stream, 0)->begin > writing->range.end
              && (self->source->range.begin > writing->range.end
                  || !weft_dialect_starts_late (self->dialect, stream))))
        continue;
      g_ptr_array_add (self->streams, (gpointer) stream);
      g_ptr_array_add (self->runners, NULL);
      g_ptr_array_add (self->paths,
                       g_build_filename (folder, weft_cut_take_name (names, stream->name), NULL));
    }
}

gboolean
weft_ctf_write (WeftCtfWriting *writing,
                const WeftSource *source,
                const char *folder,
                GError **error)
{
  const GPtrArray *classes = source->schema->stream_classes;
  g_autofree Layout *layouts = g_new (Layout, classes->len);
  g_autoptr (GPtrArray) streams = g_ptr_array_new ();
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) runners = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GString) metadata = NULL;
  Writer self = { writing,
                  source,
                  weft_index_get_dialect (writing->index, source),
                  weft_ctf_fields_new (),
                  layouts,
                  streams,
                  paths,
                  runners,
                  writing->range.begin > 0 ? 0 : writing->range.begin / WEFT_NS_PER_SECOND - 1 };

  for (guint i = 0; i < classes->len; i++)
    layouts[i] = make_layout (&self, g_ptr_array_index (classes, i));
  choose_streams (&self, folder);
  if (writing->range.begin <= writing->trace->range.begin && writing->filter == NULL)
    self.opening = weft_schema_get_env (source->schema, WEFT_ENV_OPENING);
  else if (self.dialect->tracer != NULL || writing->index->options.rules != NULL)
    self.opening = g_ptr_array_index (writing->openings, source->machine);
  g_string_free (describe (&self), TRUE);
  weft_parallel_for (streams->len, weft_index_get_jobs (writing->index), write_stream, &self);
  metadata = describe (&self);
  writing->lacks_states |= self.lacks_states;

  for (guint i = 0; i < classes->len; i++)
    g_clear_pointer (&layouts[i].extras.members, g_array_unref);
  weft_ctf_fields_free (self.fields);
  if (self.error_number != 0)
    return weft_cut_fail (error, self.error_number);
  return weft_progress_check (writing->progress, error)
         && weft_cut_put_file (folder, "metadata", metadata->str, error);
}
