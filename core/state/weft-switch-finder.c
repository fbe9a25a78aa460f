#include "core/state/weft-switch-finder.h"

#include "core/schema/weft-cut-env.h"
#include "core/trace/weft-cursor-private.h"

#define WINDOW_BYTES 16384
/* A packet's hint: it has neither switch nor gap. Stores race, but all store the same. */
#define HINT_UNEVENTFUL 1

/* A switch, a gap, or the end of the stream. */
typedef struct
{
  WeftEventId id;
  WeftRunner before;
  WeftRunner after;
  gboolean is_switch;
} Marker;

struct _WeftSwitchFinder
{
  const WeftStream *stream;
  const WeftDialect *dialect;
  WeftCursor *cursor;
  guint packet;                  /* the one that the cursor is in */
  gboolean packet_is_uneventful; /* so far */
  gboolean met_gap;

  /* Neighbours, with nothing between them from `from` on. */
  gboolean is_placed;
  gboolean has_previous;
  Marker previous;
  Marker next;
  WeftEventId from;
};

static const WeftRunner nobody;

void
weft_runner_read (WeftRunner *self,
                  const WeftEvent *event,
                  const WeftField *tid,
                  const WeftField *comm)
{
  gsize length;
  const char *text = weft_event_read_text (event, comm, &length);

  self->known = TRUE;
  self->hex_id = self->is_virtual = FALSE;
  self->tid = weft_event_read_integer (event, tid);
  length = MIN (length, WEFT_COMM_SIZE - 1);
  if (text != NULL)
    memcpy (self->comm, text, length);
  self->comm[length] = '\0';
}

const char *
weft_runner_find_saved_name (const WeftSource *source, gint64 tid)
{
  return source->thread_names != NULL
             ? g_hash_table_lookup (source->thread_names, GINT_TO_POINTER (tid))
             : NULL;
}

void
weft_runner_read_packet (WeftRunner *self, const WeftStream *stream, guint packet)
{
  const WeftPacket *entry = weft_stream_packet (stream, packet);
  g_autoptr (WeftFields) fields = weft_fields_new ();
  const WeftValue *tid, *name;
  WeftPacketInfo info;

  *self = (WeftRunner){ 0 };
  if (weft_decoder_read_packet (stream->source->decoder, stream->files->pdata[entry->file],
                                entry->offset, fields, &info)
      != WEFT_DECODE_OK)
    return;
  tid = weft_value_find_member (fields->payload, "thread_id");
  name = weft_value_find_member (fields->payload, "thread_name");
  self->known =
      tid != NULL && tid->type->kind == WEFT_TYPE_INTEGER && !weft_type_is_wide_integer (tid->type);
  self->tid = self->known ? tid->s : 0;
  if (name != NULL && (name->type->kind == WEFT_TYPE_STRING || name->type->kind == WEFT_TYPE_TEXT)
      && name->length > 0)
    memcpy (self->comm, name->bytes, MIN (name->length, WEFT_COMM_SIZE - 1));
}

static void
note_gap (guint packet, WeftTime order, gpointer data)
{
  ((WeftSwitchFinder *) data)->met_gap = TRUE;
}

WeftSwitchFinder *
weft_switch_finder_new (const WeftStream *stream, const WeftDialect *dialect)
{
  WeftSwitchFinder *self = g_new0 (WeftSwitchFinder, 1);

  self->stream = stream;
  self->dialect = dialect;
  self->cursor = weft_cursor_new (NULL, WINDOW_BYTES);
  weft_cursor_set_gap_func (self->cursor, note_gap, self);
  return self;
}

void
weft_switch_finder_free (WeftSwitchFinder *self)
{
  weft_cursor_free (self->cursor);
  g_free (self);
}

static gboolean
is_uneventful (const WeftSwitchFinder *self, guint packet)
{
  return __atomic_load_n (&self->stream->switch_hints[packet], __ATOMIC_RELAXED) == HINT_UNEVENTFUL;
}

static void
enter_packet (WeftSwitchFinder *self, guint packet)
{
  self->packet = packet;
  self->packet_is_uneventful = TRUE;
  self->met_gap = FALSE;
  weft_cursor_seek (self->cursor, self->stream, (WeftPosition){ .packet = packet }, packet + 1);
}

static void
read_switch (const WeftSwitchFinder *self,
             const WeftEvent *event,
             const WeftReading *reading,
             Marker *marker)
{
  const WeftField *fields = reading->fields;
  WeftFactKind kind = reading->meaning->kind;

  marker->id = weft_event_get_id (event);
  marker->is_switch = TRUE;
  marker->before.known = marker->after.known = FALSE;
  weft_runner_read (kind == WEFT_FACT_SWITCH_IN ? &marker->after : &marker->before, event,
                    &fields[WEFT_SLOT_TID], &fields[WEFT_SLOT_COMM]);
  if (kind == WEFT_FACT_SWITCH)
    weft_runner_read (&marker->after, event, &fields[WEFT_SLOT_OTHER_TID],
                      &fields[WEFT_SLOT_OTHER_COMM]);
  marker->before.hex_id = marker->after.hex_id =
      (self->dialect->tracer->flags & WEFT_FACT_FIRMWARE) != 0;
}

/* FALSE at the end of the packet. */
static gboolean
next_in_packet (WeftSwitchFinder *self, Marker *marker)
{
  const WeftEvent *event;

  while ((event = weft_cursor_next_inline (self->cursor)) != NULL)
    {
      const WeftReading *reading = weft_dialect_find_reading (self->dialect, event);

      if (reading != NULL && reading->meaning->kind >= WEFT_FACT_SWITCH
          && reading->meaning->kind <= WEFT_FACT_SWITCH_IN)
        {
          read_switch (self, event, reading, marker);
          self->packet_is_uneventful = FALSE;
          return TRUE;
        }
    }

  if (self->met_gap)
    {
      *marker = (Marker){ .id = { self->cursor->event.order, self->stream->index, self->packet,
                                  G_MAXUINT64 } };
      self->met_gap = self->packet_is_uneventful = FALSE;
      return TRUE;
    }
  if (self->packet_is_uneventful)
    __atomic_store_n (&self->stream->switch_hints[self->packet], HINT_UNEVENTFUL, __ATOMIC_RELAXED);
  return FALSE;
}

static void
next_marker (WeftSwitchFinder *self, Marker *marker)
{
  while (!next_in_packet (self, marker))
    {
      guint packet = self->packet + 1;

      while (packet < self->stream->packets->len && is_uneventful (self, packet))
        packet++;
      if (packet == self->stream->packets->len)
        {
          *marker = (Marker){ .id = { G_MAXINT64, G_MAXUINT32, packet, 0 } };
          return;
        }
      enter_packet (self, packet);
    }
}

/* Only a cut knows who runs before the first switch. */
static Marker
make_first_marker (const WeftSwitchFinder *self)
{
  g_autofree char *key = g_strdup_printf (WEFT_ENV_RUNNER "%d", MAX (self->stream->cpu, 0));
  char *text = (char *) weft_schema_get_env (self->dialect->schema, key);
  Marker marker = { .id = { G_MININT64, 0, G_MAXUINT32, 0 } };

  if (text != NULL)
    {
      marker.after = (WeftRunner){ TRUE, (self->dialect->flags & WEFT_FACT_FIRMWARE) != 0,
                                   g_ascii_strtoll (text, &text, 10) };
      g_strlcpy (marker.after.comm, text + (*text == ' '), WEFT_COMM_SIZE);
    }
  return marker;
}

/* Finds the last marker before the packet where the search started. */
static void
look_back (WeftSwitchFinder *self)
{
  g_autoptr (WeftSwitchFinder) scout = weft_switch_finder_new (self->stream, self->dialect);

  for (guint packet = self->from.packet; packet-- > 0 && !self->has_previous;)
    {
      if (is_uneventful (self, packet))
        continue;
      enter_packet (scout, packet);
      while (next_in_packet (scout, &self->previous))
        self->has_previous = TRUE;
    }
  if (!self->has_previous)
    self->previous = make_first_marker (self);
  self->has_previous = TRUE;
}

static void
move_to (WeftSwitchFinder *self, const WeftEventId *id)
{
  gboolean is_own = id->stream == self->stream->index && id->bit != 0;

  if (!self->is_placed || weft_event_id_compare (id, &self->from) < 0
      || weft_event_id_compare (id, &self->next.id) > 0)
    {
      guint packet = is_own ? id->packet : weft_stream_find_packet (self->stream, id->order);

      if (!self->is_placed || weft_event_id_compare (id, &self->from) < 0 || packet > self->packet)
        {
          self->from = (WeftEventId){ packet > 0 ? weft_stream_packet (self->stream, packet)->begin
                                                 : G_MININT64,
                                      self->stream->index, packet, 0 };
          self->is_placed = TRUE;
          self->has_previous = FALSE;
          enter_packet (self, packet);
          next_marker (self, &self->next);
        }
    }

  while (weft_event_id_compare (&self->next.id, id) < 0)
    {
      self->previous = self->next;
      self->has_previous = TRUE;
      self->from = self->previous.id;
      self->from.bit += self->from.bit < G_MAXUINT64;
      next_marker (self, &self->next);
    }
}

/* Whether another stream's event falls where this one has no data. */
static gboolean
is_in_hole (const WeftSwitchFinder *self, const WeftEventId *id)
{
  guint index = weft_stream_find_packet (self->stream, id->order + 1);
  const WeftPacket *packet = weft_stream_packet (self->stream, index);

  if (self->has_previous && !self->previous.is_switch && self->previous.id.packet == index)
    return TRUE;
  return id->order < packet->begin
         || (id->order > packet->end && index + 1 == self->stream->packets->len);
}

const WeftRunner *
weft_switch_finder_find (WeftSwitchFinder *self, const WeftEventId *id)
{
  if (self->stream->packets->len == 0)
    return &nobody;

  move_to (self, id);
  if (id->stream != self->stream->index && is_in_hole (self, id))
    return &nobody;
  if (self->next.before.known)
    return &self->next.before;
  if (weft_event_id_compare (id, &self->next.id) == 0)
    return &self->next.after;

  if (!self->has_previous)
    look_back (self);
  return &self->previous.after;
}
