/* The events that open, close and use file descriptors, as records for the producer of files. */
#pragma once

#include "core/index/weft-producer.h"

typedef enum
{
  /* System calls. */
  WEFT_CALL_READ,
  WEFT_CALL_WRITE,
  WEFT_CALL_SYNC,
  WEFT_CALL_COPY, /* from `fd` to `other` */
  WEFT_CALL_OPEN, /* the text, within the folder `fd` */
  WEFT_CALL_MAKE, /* something without a path */
  WEFT_CALL_MAKE_PAIR,
  WEFT_CALL_DUPLICATE,
  WEFT_CALL_CONTROL, /* with the command `other` */
  WEFT_CALL_CLOSE,
  WEFT_CALL_CLOSE_RANGE,
  WEFT_CALL_CHANGE_FOLDER,
  WEFT_CALL_CLONE,
  WEFT_CALL_EXECUTE,
  /* Other events, which are about the thread `other`. */
  WEFT_CALL_FORKED,   /* by `tid` */
  WEFT_CALL_EXECUTED, /* it was `fd` until then */
  WEFT_CALL_EXITED,
  WEFT_CALL_HAS_TABLE, /* at the address `flags` */
  WEFT_CALL_HAS_FILE,  /* `other` may be the table's address instead */
} WeftCallAction;

/* AT_FDCWD: the working folder is kept like a descriptor. */
#define WEFT_WORKING_FOLDER (-100)

typedef struct
{
  const char *names;
  WeftCallAction action;
  const char *fd, *other, *flags, *text; /* fields */
  const char *what;                      /* it makes */
} WeftCallKind;

/* Followed by a text. */
typedef struct
{
  const WeftCallKind *kind; /* NULL for an exit that does not say of what */
  gint64 tid;               /* or -1 */
  gint64 other;
  gint64 flags; /* of an exit: its result */
  int fd;       /* WEFT_WORKING_FOLDER if there is none */
  guint machine;
  int cpu;
  gboolean is_exit; /* `fd` and `other` are then the pair that was made, or -1 */
} WeftCall;

/* As in WeftProducerClass. */
gpointer weft_file_calls_probe (WeftProducer *producer,
                                const WeftSource *source,
                                const WeftEventClass *class);
void weft_file_calls_map (WeftWorker *worker, const WeftEvent *event, gconstpointer data);
