/* What each tracer calls the events and fields that states are made of. */
#pragma once

#include "core/schema/weft-schema.h"
#include "core/state/weft-fact.h"

typedef enum
{
  WEFT_SLOT_TID,
  WEFT_SLOT_PID,
  WEFT_SLOT_COMM,
  WEFT_SLOT_PRIORITY,
  WEFT_SLOT_OTHER_TID,
  WEFT_SLOT_OTHER_PID,
  WEFT_SLOT_OTHER_COMM,
  WEFT_SLOT_OTHER_PRIORITY,
  WEFT_SLOT_STATE,
  WEFT_SLOT_TARGET_CPU,
  WEFT_SLOT_NUMBER, /* of a system call or an interrupt */
  WEFT_SLOT_NAME,   /* likewise; or the path that is executed */
  WEFT_SLOT_SUBTYPE,
  WEFT_SLOT_SPACE, /* a PID namespace */
  WEFT_SLOT_VTID,  /* an id within that, or an array that ends with it */
  WEFT_SLOT_PROOF, /* only tells the event from another of the same name */
  WEFT_N_SLOTS
} WeftSlot;

typedef struct
{
  /* The event's name. A `*` stands for any text, which names the system call or interrupt unless a
   * field does. `|` separates alternatives. */
  const char *events;
  WeftFactKind kind;
  /* A field's name, or several with `|`. An event that lacks a thread id or a proof is not meant.
   */
  const char *fields[WEFT_N_SLOTS];
  gint64 subtype;  /* the value that WEFT_SLOT_SUBTYPE must have, if it is named */
  WeftState state; /* that a thread is left in, if the kind of event tells and no field does */
} WeftMeaning;

typedef struct
{
  gboolean (*wrote) (const WeftSchema *schema);
  const WeftMeaning *meanings; /* ends with NULL `events`; the first that fits applies */
  WeftFactFlags flags;         /* with WEFT_FACT_FIRMWARE, a switch's state says nothing */
  int priority_offset;         /* makes Linux's normal priority 20 */
  gboolean one_cpu_by_default;
  gboolean streams_start_together;  /* and not each at its first event */
  const WeftMeaning *more_meanings; /* for the events that `meanings` lacks; or NULL */
} WeftTracer;

/* The name without the subsystem that perf puts before those of the kernel's events. */
const char *weft_tracer_strip_subsystem (const char *event);

/* NULL if the schema has no events that states could be made of. Any thread may call. */
const WeftTracer *weft_tracer_detect (const WeftSchema *schema);
