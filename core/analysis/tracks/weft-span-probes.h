/* Turns the events of built-in kinds of spans into marks. Private to the spans. */
#pragma once

#include "core/index/weft-producer.h"

#define WEFT_MAX_BUILD_ID_BYTES 64

typedef enum
{
  WEFT_MARK_BEGIN,
  WEFT_MARK_END,
  WEFT_MARK_END_INNERMOST,
  WEFT_MARK_MAPPING,  /* `text` is loaded at `key`, with `value` bytes */
  WEFT_MARK_BUILD_ID, /* of the mapping at `key` */
  WEFT_MARK_SYMBOL,   /* `key` is called `text` */
  WEFT_MARK_OWNER,    /* `key` belongs to `value` */
  WEFT_MARK_LABEL,    /* what belongs to `key` is about `text` */
  WEFT_MARK_PERIOD,   /* or about a timer of `value` nanoseconds */
  WEFT_MARK_DISK,     /* the device `value` is called `text` */
} WeftMarkKind;

typedef struct
{
  gint64 tid; /* these two may be -1 */
  gint64 pid;
  guint64 key;
  guint64 value; /* of a disk request: its device */
  guint32 machine;
  int cpu; /* or -1 */
  guint16 length;
  guint8 kind;
  guint8 is_fixed; /* a mapping is not position-independent */
  char text[];     /* terminated */
} WeftMark;

/* See WeftProducerClass. `spans` is the kind's name. */
gpointer
weft_span_probe_new (const char *spans, const WeftSource *source, const WeftEventClass *class);
void weft_span_probe_map (WeftWorker *worker, const WeftEvent *event, gconstpointer data);
/* Whether the trace declares an event that begins such spans. */
gboolean weft_span_probes_apply (const char *spans, const WeftTrace *trace);

/* Adds a mark with `text`, which may be NULL, for the thread that was running. */
WeftMark *weft_mark_emit (WeftWorker *worker,
                          const WeftEvent *event,
                          WeftMarkKind kind,
                          const char *text,
                          gsize length);
