/* One event, found but not yet decoded, and the ways to get at its fields. */
#pragma once

#include "core/trace/weft-trace.h"

/* Names an event, and orders it among all others. */
typedef struct
{
  WeftTime order;
  guint32 stream;
  guint32 packet;
  guint64 bit;
} WeftEventId;

/* Valid until the cursor that gave it moves. */
typedef struct
{
  const WeftStream *stream;
  const WeftEventClass *class;
  WeftTime time; /* WEFT_TIME_NONE if the stream has no clock */
  /* Its place on the time axis. That is `time`, except that it never steps back within a stream. */
  WeftTime order;
  guint32 packet;
  guint64 start_bit;
  guint64 end_bit;

  /* Private. */
  const guint8 *data;
  guint64 body_bit;
  guint64 marks[WEFT_EVENT_MARKS];
  guint64 *registers;
} WeftEvent;

static inline WeftEventId
weft_event_get_id (const WeftEvent *event)
{
  return (WeftEventId){ event->order, event->stream->index, event->packet, event->start_bit };
}

/* An id before every event at `time`, and after every earlier one. */
static inline WeftEventId
weft_event_id_at (WeftTime time)
{
  return (WeftEventId){ time, 0, 0, 0 };
}

static inline int
weft_event_id_compare (const WeftEventId *a, const WeftEventId *b)
{
  if (a->order != b->order)
    return a->order < b->order ? -1 : 1;
  if (a->stream != b->stream)
    return a->stream < b->stream ? -1 : 1;
  if (a->packet != b->packet)
    return a->packet < b->packet ? -1 : 1;
  return (a->bit > b->bit) - (a->bit < b->bit);
}

/* Decodes all fields. Their values may point into the event's packet. */
void weft_event_decode (const WeftEvent *event, WeftFields *fields);

typedef enum
{
  WEFT_FIELD_SCOPE_PAYLOAD = 1 << 0,
  WEFT_FIELD_SCOPE_CONTEXT = 1 << 1,
  WEFT_FIELD_SCOPE_ANY =
      WEFT_FIELD_SCOPE_PAYLOAD | WEFT_FIELD_SCOPE_CONTEXT, /* the payload first */
} WeftFieldScope;

/* A direct member of an event class's payload or context, resolved once so that reading it decodes
 * nothing else. */
typedef struct
{
  const WeftType *type; /* NULL if the class has no such member */
  gboolean is_comm;     /* a direct text of 16 bytes, as Linux names its threads */

  /* Private. */
  const char *name;
  WeftFieldScope scope;
  int mark;
  guint64 offset_bits;
  /* Of a direct little-endian integer of whole, aligned bytes: the bits of a word that are its own,
   * and the one that is its sign, if any. Else 0. */
  guint64 mask;
  guint64 sign;
} WeftField;

WeftField weft_decoder_find_field (const WeftDecoder *self,
                                   const WeftEventClass *class,
                                   WeftFieldScope scope,
                                   const char *name);

/* Whether it is an integer or a UTF-8 text that is read without decoding the event. */
static inline gboolean
weft_field_is_direct (const WeftField *self)
{
  return self->mark >= 0;
}

/* For these, `field` must be of the event's class. */

/* Private: the long way for what follows. */
gint64 weft_event_read_any_integer (const WeftEvent *event, const WeftField *field);

/* An integer of up to 64 bits or a boolean; anything else gives 0. */
static inline gint64
weft_event_read_integer (const WeftEvent *event, const WeftField *field)
{
  guint64 word;

  if (G_UNLIKELY (field->mask == 0))
    return weft_event_read_any_integer (event, field);
  memcpy (&word, event->data + (event->marks[field->mark] + field->offset_bits) / 8, sizeof word);
  return (gint64) (((GUINT64_FROM_LE (word) & field->mask) ^ field->sign) - field->sign);
}

/* The bytes of a UTF-8 string or text, without terminator; anything else gives NULL. */
const char *weft_event_read_text (const WeftEvent *event, const WeftField *field, gsize *length);

/* The 16 bytes of a field that `is_comm`. Any bytes may follow its terminator. */
static inline void
weft_event_read_comm (const WeftEvent *event, const WeftField *field, guint64 words[2])
{
  memcpy (words, event->data + (event->marks[field->mark] + field->offset_bits) / 8, 16);
}
