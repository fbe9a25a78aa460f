/* The built-in kinds of spans, as tables of what their events mean. Private to the spans. */
#pragma once

#include <glib.h>

typedef enum
{
  /* These are of a thread. */
  WEFT_MARK_BEGIN,
  WEFT_MARK_END,
  WEFT_MARK_END_INNERMOST,
  WEFT_MARK_END_ATTEMPT, /* ends its span even if it has failed */
  WEFT_MARK_ASK,         /* it is about to lock a mutex */
  WEFT_MARK_MARKER,      /* its text says whether it begins or ends one */
  WEFT_MARK_INSTANT,     /* a marker that says neither */
  WEFT_MARK_TICK,        /* ends and begins one, if `key` belongs to a timer */
  WEFT_MARK_PUBLISH,     /* the publisher `key` is given a message */
  WEFT_MARK_STAMP,       /* the thread's latest message leaves with the time stamp `value` */
  WEFT_MARK_TAKE,        /* the subscription `key` takes the message with the stamp `value` */
  WEFT_MARK_ENQUEUE,     /* within a process, it goes to the slot `value` of the queue `key` */
  WEFT_MARK_DEQUEUE,     /* and is taken from there */
  WEFT_MARK_DELIVER,     /* the callback `key` starts; within its process if `value` */
  WEFT_MARK_PEND,        /* it blocks on the semaphore `key` */
  WEFT_MARK_GIVE,
  WEFT_MARK_GET, /* it has got it, or has failed */
  WEFT_MARK_INTERRUPT,
  WEFT_MARK_RETURN, /* from that */

  WEFT_MARK_RETRY,   /* the next begin with this key goes on with the same span */
  WEFT_MARK_KEYLESS, /* an end that lacks the key */
  WEFT_MARK_KEYLESS_BEGIN,

  /* These give names. */
  WEFT_MARK_SYMBOL,    /* `key` is called `text` */
  WEFT_MARK_OWNER,     /* `key` belongs to `value` */
  WEFT_MARK_LABEL,     /* what belongs to `key` is about `text` */
  WEFT_MARK_PERIOD,    /* or about a timer of `value` nanoseconds */
  WEFT_MARK_NODE,      /* what belongs to `key` is part of the node `value` */
  WEFT_MARK_NODE_NAME, /* the node `key` is called `text`, within the event's namespace */
  WEFT_MARK_DISK,      /* the device `value` is called `text` */
} WeftMarkKind;

/* One thing that an event means. It applies if the event has the fields `key` and `value`. */
typedef struct
{
  const char *event; /* NULL ends a table */
  WeftMarkKind kind;
  const char *key; /* these four are fields, or NULL */
  const char *value;
  const char *text;
  const char *status; /* it has failed unless this is 0 */
} WeftMarkSource;

typedef enum
{
  WEFT_PAIRING_NESTED,    /* a stack for each thread */
  WEFT_PAIRING_IN_THREAD, /* by key, within a thread */
  WEFT_PAIRING_EXCLUSIVE, /* the same, but only one thread at a time can have a key */
  WEFT_PAIRING_BY_KEY,    /* may end on another thread; each thread may have a key once */
  WEFT_PAIRING_UNIQUE,    /* the same, but a machine has each key only once */
} WeftPairing;

typedef enum
{
  WEFT_NAMING_TEXT,     /* the mark's */
  WEFT_NAMING_FUNCTION, /* these two by the symbol at the key */
  WEFT_NAMING_VARIABLE,
  WEFT_NAMING_HANDLE, /* by what other marks say about the key */
  WEFT_NAMING_DISK,
} WeftNaming;

typedef enum
{
  WEFT_SPAN_KIND_HAS_LANES = 1 << 0,
  WEFT_SPAN_KIND_COMES_FIRST = 1 << 1,  /* it is what a program is traced for */
  WEFT_SPAN_KIND_NEEDS_THREAD = 1 << 2, /* too many are open at once to be paired without */
  WEFT_SPAN_KIND_ON_REQUEST = 1 << 3,   /* indexing leaves it out */
  WEFT_SPAN_KIND_INSTANT = 1 << 4,      /* it has no duration */
} WeftSpanKindFlags;

typedef struct
{
  const char *name;
  const char *title; /* to be translated */
  const char *to_record;
  WeftPairing pairing;
  WeftNaming naming;
  WeftSpanKindFlags flags;
  /* NULL: any two events whose names make a pair. */
  const WeftMarkSource *events;
  const WeftMarkSource *names; /* or NULL */
  const char *advice; /* to be translated: how to record it, where `to_record` does not say all */
} WeftSpanKind;

/* Ends with one that has no name. */
extern const WeftSpanKind weft_span_kinds[];
/* The events that carry a line of text from user space. */
extern const WeftMarkSource weft_marker_sources[];
