/* All that the user opened, on one time axis: sources, their streams, and the streams' packets.
 *
 * A trace never changes once it is open, and any thread may read it. One that grows is followed
 * by opening its successor, in which sources, streams and packets keep their indexes. */
#pragma once

#include "core/base/weft-clock-map.h"
#include "core/base/weft-diagnostics.h"
#include "core/base/weft-file.h"
#include "core/decode/weft-decoder.h"
#include "core/schema/weft-schema.h"

typedef enum
{
  /* Events may be missing after this packet's last. */
  WEFT_PACKET_GAP_AFTER = 1 << 0,
  /* The file ends within it, which has been reported: half an event is no further damage. */
  WEFT_PACKET_CUT = 1 << 1,
  /* Known from an index file only: the decoder checks the magic, and takes `first_bit`, `end_bit`
   * (at most the one given) and `clock` from the packet's own header. */
  WEFT_PACKET_UNVERIFIED = 1 << 2,
  /* `end` is the tracer's own, so that a much later event is a sign of damage. */
  WEFT_PACKET_HAS_END = 1 << 3,
  /* The clock has no other anchor than the events, so a small step back is not taken for a wrap. */
  WEFT_PACKET_FREE_CLOCK = 1 << 4,
  /* Compressed or checksummed: read through the stream's `expand`. */
  WEFT_PACKET_CODED = 1 << 5,
  /* Its size was given in bytes: what is left of the last one after an event is padding. */
  WEFT_PACKET_WHOLE_BYTES = 1 << 6,
} WeftPacketFlags;

/* A run of events that can be decoded by itself: a packet, or a piece of a stream without any. */
typedef struct
{
  guint64 offset; /* bytes into the file; bits and alignments count from here */
  guint64 first_bit;
  guint64 end_bit;
  guint64 clock;  /* the stream's clock value before the first event */
  WeftTime begin; /* never less than the previous packet's, once the trace is open */
  WeftTime end;
  guint32 file; /* index into the stream's files */
  guint32 flags;
} WeftPacket;

typedef struct _WeftStream WeftStream;

/* One trace in the tracer's sense, with all its rotation chunks and snapshots. */
typedef struct
{
  guint index;
  char *name;         /* unique and short, such as "kernel" or "ust/uid/0/64-bit" */
  GPtrArray *folders; /* the paths that it was read from: folders, or a single file */
  WeftSchema *schema;
  WeftDecoder *decoder;
  guint machine;          /* sources of one machine share CPUs and thread ids */
  WeftClockMap map;       /* the user's; already applied to all times */
  WeftRange range;        /* from its first event to its last; WEFT_RANGE_NONE if it has none */
  guint first_event_type; /* plus an event class's index: its number within this trace */
  /* Names for the threads that no event names, by GINT_TO_POINTER (id); or NULL. Owned. */
  GHashTable *thread_names;
  guint64 identity; /* the same wherever the trace is moved; 0 if it has no packets */
} WeftSource;

/* Checks and expands a packet. Returns it from its `offset` on, so that `first_bit` still holds,
 * and sets `end_bit`; or NULL if it is unusable. `diagnostics` may be NULL. Runs on any thread. */
typedef GByteArray *(*WeftExpandFunc) (const WeftStream *stream,
                                       guint packet,
                                       guint64 *end_bit,
                                       WeftDiagnostics *diagnostics);

struct _WeftStream
{
  guint index;
  const WeftSource *source;
  const WeftStreamClass *class;
  char *name;       /* such as "chan_1" */
  char *channel;    /* such as "chan" */
  int cpu;          /* or -1 */
  guint64 instance; /* tells apart the streams that share a file, a class and a CPU */
  GPtrArray *files; /* WeftFile */
  GArray *packets;  /* WeftPacket, in time order */
  WeftExpandFunc expand;
  gpointer format_data; /* the front end's, for `expand` and the class's `read_header` */
  GDestroyNotify free_format_data;
  /* Applied to the times of events. A stream whose class has no clock counts events instead of
   * nanoseconds, and this puts it at the start of the others. */
  WeftClockMap map;
  /* Private: what searches for scheduler switches have learnt about each packet. */
  guint8 *switch_hints;
};

/* A path that the user gave. */
typedef struct
{
  char *path;          /* absolute: the folder (also if a file within it was named), or the file */
  char *folder;        /* where its content is: `path`, or an archive's place in the cache */
  gboolean is_archive; /* or any other single file: nothing is stored in it, and it cannot grow */
  gboolean has_own_folder; /* `folder` is the one that the archive was made of */

  /* Private. */
  char *temporary_folder; /* removed with the trace; or NULL */
  int hold_fd;
} WeftRoot;

/* UTF-8, without an archive's extension. */
char *weft_root_get_title (const WeftRoot *root);
/* The part of `path` below the root's folder: "" for that folder itself, NULL if it is elsewhere.
 */
const char *weft_root_get_relative (const WeftRoot *root, const char *path);

typedef struct
{
  char *title; /* UTF-8 */
  GPtrArray *roots;
  GPtrArray *sources;
  GPtrArray *streams;
  GPtrArray *machines; /* their host names, or "" */
  WeftRange range;     /* from the first event to the last; 0 to 0 if there are none */
  gboolean has_events;
  gboolean has_time;       /* if not, the axis counts events and not nanoseconds */
  gboolean has_wall_clock; /* times count from the Unix epoch */
  /* No event will ever be added before this time: WEFT_TIME_MAX + 1 unless the trace is growing. */
  WeftTime horizon;
  guint n_event_types;
  guint64 n_bytes;              /* of events */
  WeftDiagnostics *diagnostics; /* found while opening; decoding finds more */

  /* Private: see weft_loader_carry_over(). */
  gpointer carry_over;
  GDestroyNotify free_carry_over;
} WeftTrace;

WeftTrace *weft_trace_new (void);
WeftTrace *weft_trace_ref (WeftTrace *self);
void weft_trace_unref (WeftTrace *self);

/* The bytes of the packets that overlap `range`, pro rata. */
guint64 weft_trace_estimate_bytes (const WeftTrace *self, WeftRange range);

/* The source of that identity, or NULL. */
const WeftSource *weft_trace_find_source (const WeftTrace *self, guint64 identity);

/* The map under which the first event of `source` coincides with the first of the others. */
WeftClockMap weft_trace_align_source (const WeftTrace *self, const WeftSource *source);

WeftStream *
weft_stream_new (const WeftSource *source, const WeftStreamClass *class, const char *name);
void weft_stream_free (WeftStream *self);
guint64 weft_stream_estimate_bytes (const WeftStream *self, WeftRange range);
/* The first packet that can hold an event at or after `time`. */
guint weft_stream_find_packet (const WeftStream *self, WeftTime time);
/* A place within a packet, for a diagnostic. */
WeftPlace weft_stream_place (const WeftStream *self, guint packet, guint64 bit, WeftRange range);

static inline const WeftStream *
weft_trace_stream (const WeftTrace *self, guint index)
{
  return g_ptr_array_index (self->streams, index);
}

static inline const WeftSource *
weft_trace_source (const WeftTrace *self, guint index)
{
  return g_ptr_array_index (self->sources, index);
}

static inline const WeftPacket *
weft_stream_packet (const WeftStream *self, guint index)
{
  return &g_array_index (self->packets, WeftPacket, index);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftTrace, weft_trace_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftStream, weft_stream_free)
