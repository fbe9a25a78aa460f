/* Each packet of the original becomes one packet, so that losses stay where they were. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "core/base/weft-limits.h"
#include "core/base/weft-parallel.h"
#include "core/base/weft-text.h"
#include "core/schema/weft-cut-env.h"
#include "core/share/weft-ctf-writer-private.h"
#include "core/share/weft-cut-files.h"

#define CTF_MAGIC 0xc1fc1fc1
#define BUFFER_BYTES (256 * 1024)

/* One stream's file. */
typedef struct
{
  WeftCtfWriter *writer;
  const WeftStream *stream;
  const WeftCtfLayout *layout;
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
has_failed (WeftCtfWriter *self)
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

gboolean
weft_ctf_drops_states (const WeftCtfWriting *writing)
{
  for (guint i = 0; i < writing->trace->sources->len; i++)
    {
      const WeftSource *source = weft_trace_source (writing->trace, i);

      for (guint j = 0; j < source->schema->event_classes->len; j++)
        if (!weft_ctf_declares (writing, source, source->schema->event_classes->pdata[j]))
          return TRUE;
    }
  return FALSE;
}

static gboolean
is_wanted (Output *self, const WeftEvent *event)
{
  WeftCtfWriter *writer = self->writer;

  if (writer->writing->filter == NULL
      || weft_filter_matches (writer->writing->filter, self->inspector, event))
    return TRUE;
  if (!g_atomic_int_get (&writer->lacks_states)
      && writer->dialect->events[event->class->index].reading != NULL
      && weft_ctf_declares (writer->writing, writer->source, event->class))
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
describe_runner (const WeftCtfWriter *self, const WeftStream *stream)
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
  WeftCtfWriter *self = data;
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

static WeftCtfLayout
make_layout (const WeftCtfWriter *self, const WeftStreamClass *class)
{
  WeftCtfLayout layout = { .extras = { .kind = WEFT_TYPE_STRUCT } };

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
choose_streams (WeftCtfWriter *self, const char *folder)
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
  g_autofree WeftCtfLayout *layouts = g_new (WeftCtfLayout, classes->len);
  g_autoptr (GPtrArray) streams = g_ptr_array_new ();
  g_autoptr (GPtrArray) paths = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) runners = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GString) metadata = NULL;
  WeftCtfWriter self = { writing,
                         source,
                         weft_index_get_dialect (writing->index, source),
                         weft_ctf_fields_new (),
                         layouts,
                         streams,
                         paths,
                         runners,
                         writing->range.begin > 0 ? 0
                                                  : writing->range.begin / WEFT_NS_PER_SECOND - 1 };

  for (guint i = 0; i < classes->len; i++)
    layouts[i] = make_layout (&self, g_ptr_array_index (classes, i));
  choose_streams (&self, folder);
  if (writing->range.begin <= writing->trace->range.begin && writing->filter == NULL)
    self.opening = weft_schema_get_env (source->schema, WEFT_ENV_OPENING);
  else if (self.dialect->tracer != NULL || writing->index->options.rules != NULL)
    self.opening = g_ptr_array_index (writing->openings, source->machine);
  g_string_free (weft_ctf_describe (&self), TRUE);
  weft_parallel_for (streams->len, weft_index_get_jobs (writing->index), write_stream, &self);
  metadata = weft_ctf_describe (&self);
  writing->lacks_states |= self.lacks_states;

  for (guint i = 0; i < classes->len; i++)
    g_clear_pointer (&layouts[i].extras.members, g_array_unref);
  weft_ctf_fields_free (self.fields);
  if (self.error_number != 0)
    return weft_cut_fail (error, self.error_number);
  return weft_progress_check (writing->progress, error)
         && weft_cut_put_file (folder, "metadata", metadata->str, error);
}
