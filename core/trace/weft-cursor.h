/* Walks the events of one stream. A cursor is for one thread at a time; the stream must outlive it.
 * Damage ends a packet early and is reported; it is never an error. */
#pragma once

#include "core/trace/weft-event.h"

/* A point between events, from which decoding can go on. */
typedef struct
{
  guint32 packet;
  guint64 bit; /* 0: before the packet's first event, and the rest is not used */
  guint64 clock;
  WeftTime order;
} WeftPosition;

typedef struct _WeftCursor WeftCursor;

/* `diagnostics` may be NULL. `buffer_bytes` is how much to read at once. */
WeftCursor *weft_cursor_new (WeftDiagnostics *diagnostics, gsize buffer_bytes);
void weft_cursor_free (WeftCursor *self);

/* Places the cursor at `from`, to stop before the packet `end_packet`. */
void
weft_cursor_seek (WeftCursor *self, const WeftStream *stream, WeftPosition from, guint end_packet);
/* The next event, or NULL at the end. */
const WeftEvent *weft_cursor_next (WeftCursor *self);
/* The point after the latest event, and the point before it. */
WeftPosition weft_cursor_tell (const WeftCursor *self);
WeftPosition weft_cursor_tell_before (const WeftCursor *self);

/* Called on leaving a packet after which events may be missing, with its last event's order. */
typedef void (*WeftGapFunc) (guint packet, WeftTime order, gpointer data);
void weft_cursor_set_gap_func (WeftCursor *self, WeftGapFunc func, gpointer data);

/* For front ends, which try out bytes before they enter them in a stream's packet table: makes
 * `packet` the only one that the cursor walks. It may be changed and tried again; bytes that the
 * cursor holds are not read twice. `stream` need not be part of a trace yet. */
void weft_cursor_try (WeftCursor *self, const WeftStream *stream, const WeftPacket *packet);
/* Why the latest packet ended: WEFT_DECODE_OK at its very end. */
WeftDecodeStatus weft_cursor_get_status (const WeftCursor *self);
/* Whether all bits of the event's bytes are zero. */
gboolean weft_event_is_blank (const WeftEvent *event);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftCursor, weft_cursor_free)
