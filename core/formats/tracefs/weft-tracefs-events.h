/* A kernel's descriptions of its events, as trace.dat and perf.data store them.
 *
 * A record's fields may point elsewhere: into the record, at a symbol or at a string of the
 * kernel's. No WeftType does, so weft_tracefs_event_encode() puts what they point at in their
 * place. Fill the set in on one thread; after that, any thread may use it. */
#pragma once

#include "core/formats/tracefs/weft-kallsyms.h"
#include "core/formats/tracefs/weft-tracefs-input.h"
#include "core/schema/weft-schema.h"

#define WEFT_TRACEFS_MAGIC "\027\010Dtracing"

/* In the order of version 6 of trace.dat, and of perf's tracing data. */
typedef enum
{
  WEFT_TRACEFS_HEADERS,
  WEFT_TRACEFS_FTRACE_EVENTS,
  WEFT_TRACEFS_EVENTS,
  WEFT_TRACEFS_KALLSYMS,
  WEFT_TRACEFS_PRINTK,
  WEFT_TRACEFS_COMMAND_LINES,
  WEFT_TRACEFS_N_PARTS
} WeftTracefsPart;

typedef struct _WeftTracefsEvents WeftTracefsEvents;

typedef struct
{
  guint id; /* a record's first two bytes, and the `config` of perf's attribute */
  char *system;
  char *name;
  gboolean is_stack; /* its last field is the stack of the event before it */

  /* Private. */
  const WeftTracefsEvents *set;
  char *description;
  GArray *fields;
  guint size;        /* of the fields that every record has */
  gboolean is_plain; /* its records need no change */
} WeftTracefsEvent;

struct _WeftTracefsEvents
{
  char *version; /* of the file */
  gboolean big_endian;
  guint long_size; /* the kernel's, once the headers are read */
  guint page_size;
  GPtrArray *by_id;         /* WeftTracefsEvent, or NULL */
  guint n_unreadable;       /* descriptions that were left out */
  WeftKallsyms *kallsyms;   /* or NULL */
  GHashTable *thread_names; /* the saved command lines, by GINT_TO_POINTER (id) */

  /* Private. */
  GHashTable *strings;
};

/* Reads from the magic to the page size, and sets the input's byte order. */
WeftTracefsEvents *weft_tracefs_events_new (WeftTracefsInput *input, GError **error);
WeftTracefsEvents *weft_tracefs_events_ref (WeftTracefsEvents *self);
void weft_tracefs_events_unref (WeftTracefsEvents *self);

gboolean weft_tracefs_events_read_part (WeftTracefsEvents *self,
                                        WeftTracefsPart part,
                                        WeftTracefsInput *input,
                                        GError **error);
/* All parts, where one follows another. */
gboolean
weft_tracefs_events_read_parts (WeftTracefsEvents *self, WeftTracefsInput *input, GError **error);

/* Or NULL. */
static inline const WeftTracefsEvent *
weft_tracefs_events_find (const WeftTracefsEvents *self, guint64 id)
{
  return id < self->by_id->len ? g_ptr_array_index (self->by_id, id) : NULL;
}

/* Adds the fields named common_* to the end of the context of `class`, which may have none yet, and
 * makes the others its payload. All are aligned on bytes. Call it once all parts are read; `schema`
 * keeps the set alive. */
gboolean weft_tracefs_event_describe (const WeftTracefsEvent *self,
                                      WeftSchema *schema,
                                      WeftEventClass *class,
                                      GError **error);
/* Appends those fields, from a record as the kernel wrote it: perf's raw sample. Returns FALSE, and
 * appends nothing, if one lies outside the record. */
gboolean weft_tracefs_event_encode (const WeftTracefsEvent *self,
                                    const guint8 *record,
                                    gsize size,
                                    GByteArray *out);

/* These two do the same for just the stack of an event that is one. `record` may be NULL, for none.
 */
WeftType *weft_tracefs_event_describe_stack (const WeftTracefsEvent *self, WeftSchema *schema);
void
weft_tracefs_event_encode_stack (const WeftTracefsEvent *self, GBytes *record, GByteArray *out);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftTracefsEvents, weft_tracefs_events_unref)
