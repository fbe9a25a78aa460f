/* The way to a field, as filters and columns spell it: `a.b[0]`, `fields.x` or `context.x`. A name
 * that is no identifier goes in backquotes. A path never changes, and any thread may use it. */
#pragma once

#include "core/index/weft-inspector.h"

typedef struct
{
  char *name; /* NULL for an array element */
  guint64 index;
} WeftPathStep;

typedef enum
{
  WEFT_ORIGIN_EVENT,
  WEFT_ORIGIN_LOG_LEVEL, /* `loglevel` */
  WEFT_ORIGIN_PACKET,    /* `packet.x`, in the packet's context */
} WeftFieldOrigin;

typedef struct
{
  WeftFieldOrigin origin;
  WeftFieldScope scope;
  GArray *steps; /* WeftPathStep; the first has a name */
} WeftFieldPath;

/* Fails with WEFT_ERROR_USAGE. */
WeftFieldPath *weft_field_path_parse (const char *text, GError **error);
/* Gives `loglevel` and `packet.x` their origin, unless an event has a field of that name. */
void weft_field_path_bind (WeftFieldPath *self, const WeftTrace *trace);
/* Parses, binds and checks it. */
WeftFieldPath *weft_field_path_find (const char *text, const WeftTrace *trace, GError **error);
void weft_field_path_free (WeftFieldPath *self);

/* NULL if the event lacks it. The last is for paths of the event's own fields. */
const WeftValue *
weft_field_path_read (const WeftFieldPath *self, WeftInspector *inspector, const WeftEvent *event);
const WeftValue *weft_field_path_pick (const WeftFieldPath *self,
                                       const WeftEventClass *class,
                                       const WeftFields *fields,
                                       const WeftFields *packet);
const WeftValue *weft_field_path_resolve (const WeftFieldPath *self, const WeftFields *fields);
/* Whether events of `class`, or any of `trace`, can have it. */
gboolean weft_field_path_fits (const WeftFieldPath *self, const WeftEventClass *class);
gboolean weft_field_path_exists (const WeftFieldPath *self, const WeftTrace *trace);
/* Whether `func` gives TRUE for any of the types that it can have in an event of `trace`.
 * Variants and optionals stand for their options. */
typedef gboolean (*WeftTypeFunc) (const WeftType *type, gconstpointer data);
gboolean weft_field_path_any_type_in_trace (const WeftFieldPath *self,
                                            const WeftTrace *trace,
                                            WeftTypeFunc func,
                                            gconstpointer data);
/* Fails with WEFT_ERROR_USAGE, and suggests the nearest name, if no event of `trace` can have it.
 * `text` is how the user spelt it. A trace that still grows may gain any field, and passes. */
gboolean weft_field_path_check (const WeftFieldPath *self,
                                const char *text,
                                const WeftTrace *trace,
                                GError **error);

/* The path of `value`, which is within `fields`. It starts with "fields." or "context." only where
 * it would otherwise mean something else. */
char *weft_field_path_of (const WeftFields *fields, const WeftValue *value);
/* The same for a direct member of the payload; of the context, always with "context."; and of the
 * packet's context. */
char *weft_field_path_for_member (const char *name);
char *weft_field_path_for_context_member (const char *name);
char *weft_field_path_for_packet_member (const char *name);
/* The paths of the direct members of every payload and context: sorted, each once. */
GStrv weft_field_path_list (const WeftTrace *trace);
/* The same for `loglevel` and the members of packets' contexts. */
GStrv weft_field_path_list_outside (const WeftTrace *trace);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftFieldPath, weft_field_path_free)
