/* The fields of an event that hold addresses of code, and the functions there. For the inspector's
 * thread. */
#pragma once

#include "core/index/weft-inspector.h"

/* Whether events of the class have such a field. Any thread may call this. */
gboolean weft_addresses_occur_in (const WeftEventClass *class);

/* Likewise. Naming them takes a built index if weft_code_map_applies(). */
gboolean weft_addresses_occur_in_trace (const WeftTrace *trace);

/* Gets a value of the event, its function, and its line or NULL. TRUE ends the search. */
typedef gboolean (*WeftAddressFunc) (const WeftValue *value,
                                     const char *function,
                                     const char *line,
                                     gpointer data);

/* Calls `func` for each address that has a name, and returns whether it gave TRUE. `fields` are the
 * event's, or a copy of those. */
gboolean weft_addresses_find (WeftInspector *inspector,
                              const WeftEvent *event,
                              const WeftFields *fields,
                              WeftAddressFunc func,
                              gpointer data);
/* A copy of `fields` in which those are text, as "main (app.c:12)"; NULL if none is.
 * For people, it `shortens` the names. */
WeftFields *weft_addresses_dup_named_fields (WeftInspector *inspector,
                                             const WeftEvent *event,
                                             const WeftFields *fields,
                                             gboolean shortens);

/* What stands for `value` in `named`, which is such a copy of `fields` or NULL. */
static inline const WeftValue *
weft_addresses_find_named (const WeftFields *fields,
                           const WeftFields *named,
                           const WeftValue *value)
{
  guintptr place = ((guintptr) value - (guintptr) fields->values) / sizeof *value;

  return named != NULL && place < named->n_values ? named->values + place : value;
}

/* In perf's chains, these say whose frames follow. */
static inline gboolean
weft_address_is_marker (guint64 address)
{
  return address >= (guint64) -4095;
}
