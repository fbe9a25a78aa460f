/* What a trace's metadata says, whatever its format: clocks, stream classes and event classes.
 *
 * A front end fills in a schema on one thread and seals it. It never changes after that, and any
 * thread may read it. The schema owns all that it points to. */
#pragma once

#include "core/base/weft-time.h"
#include "core/schema/weft-type.h"

typedef struct _WeftSchema WeftSchema;
typedef struct _WeftStreamClass WeftStreamClass;

typedef struct
{
  const char *name;
  const char *identity;    /* clocks that have the same are comparable; or NULL */
  const char *description; /* or NULL */
  guint64 frequency;       /* Hz, not 0 */
  gint64 offset_seconds;
  gint64 offset_cycles;
  gboolean absolute; /* counts from the Unix epoch */
} WeftClock;

typedef struct _WeftEventClass
{
  const char *name;
  guint64 id;
  guint index; /* in the schema's event_classes; appending metadata does not change it */
  WeftStreamClass *stream_class;
  int log_level;     /* or -1 */
  WeftType *context; /* a struct, or NULL */
  WeftType *payload; /* a struct, or NULL */
  /* Gives an event's WeftFields in its tracer's own words, as UTF-8. It may be NULL, and may give
   * NULL. It takes milliseconds, on any thread but the main one. */
  char *(*print) (const struct _WeftEventClass *class, gconstpointer fields);
  gconstpointer print_data;
} WeftEventClass;

/* The state of a header reader, in bits from the start of the packet. */
typedef struct
{
  const guint8 *data; /* bit B is in data[B / 8], for B from `position` to `limit` */
  guint64 limit;
  guint64 position; /* in: the event's start; out: the header's end */
  guint64 clock;    /* the reader's own; carried from event to event, starting at the packet's */
  guint64 id;       /* out */
  WeftTime time;    /* out */
  gint64 body_bits; /* out: the size of context and payload, without leading padding; or left -1 */
} WeftEventHeader;

struct _WeftStream;
/* Reads an event header that no type can describe. Returns FALSE if it would pass `limit`. Runs on
 * any thread. */
typedef gboolean (*WeftHeaderReader) (const struct _WeftStream *stream,
                                      guint packet,
                                      WeftEventHeader *header);

/* Converts a counter whose rate changes from packet to packet. Runs on any thread. */
typedef WeftTime (*WeftCycleConverter) (const struct _WeftStream *stream, guint64 cycles);

struct _WeftStreamClass
{
  guint64 id;
  guint index;                  /* in the schema's stream_classes */
  const WeftClock *clock;       /* NULL if events have no time */
  gboolean is_timed_by_payload; /* an event's time is the clock after it, not after its header */
  WeftType *packet_context;     /* each is a struct, or NULL */
  WeftType *event_header;
  WeftType *event_context;
  WeftHeaderReader read_header;      /* replaces `event_header` if set */
  WeftCycleConverter convert_cycles; /* NULL if `clock` is enough */
  GPtrArray *event_classes;
  GHashTable *events_by_id; /* private */
};

typedef struct
{
  const char *key;
  const char *value; /* integers in decimal */
} WeftEnvEntry;

struct _WeftSchema
{
  const char *format; /* for display and `info`, such as "CTF 1.8" */
  gboolean has_uuid;
  guint8 uuid[16];
  WeftType *packet_header; /* a struct, or NULL */
  GArray *env;             /* WeftEnvEntry */
  GPtrArray *clocks;
  GPtrArray *stream_classes;
  GPtrArray *event_classes;

  /* Private. */
  guint n_registers;
  GPtrArray *types;
  GStringChunk *strings;
  GHashTable *streams_by_id;
  GArray *kept;
};

WeftSchema *weft_schema_new (const char *format);
WeftSchema *weft_schema_ref (WeftSchema *self);
void weft_schema_unref (WeftSchema *self);

const char *weft_schema_intern (WeftSchema *self, const char *text);
/* Aligned on 8 bits if it is a string, text or blob, else on 1; base 10. Fails only at
 * WEFT_MAX_TYPES. */
WeftType *weft_schema_new_type (WeftSchema *self, WeftTypeKind kind, GError **error);
/* Whether so many more types stay within that limit. */
gboolean weft_schema_has_room (const WeftSchema *self, guint n_types, GError **error);
/* Takes `data`, which the front end needs for as long as the schema lives. */
void weft_schema_keep (WeftSchema *self, gpointer data, GDestroyNotify free_data);
/* At 1 GHz, without offset. */
WeftClock *weft_schema_add_clock (WeftSchema *self, const char *name);
/* These two give NULL if the id is taken. */
WeftStreamClass *weft_schema_add_stream_class (WeftSchema *self, guint64 id);
WeftEventClass *weft_schema_add_event_class (WeftSchema *self,
                                             WeftStreamClass *stream_class,
                                             guint64 id,
                                             const char *name);
void weft_schema_add_env (WeftSchema *self, const char *key, const char *value);
/* Resolves alignments and registers, and enforces WEFT_MAX_NESTING. */
gboolean weft_schema_seal (WeftSchema *self, GError **error);

/* These give NULL if there is none. */
const char *weft_schema_get_env (const WeftSchema *self, const char *key);
WeftStreamClass *weft_schema_find_stream_class (const WeftSchema *self, guint64 id);
WeftEventClass *weft_stream_class_find_event (const WeftStreamClass *self, guint64 id);

WeftTime weft_clock_to_time (const WeftClock *clock, guint64 cycles);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftSchema, weft_schema_unref)
