/* Turns the events of built-in kinds of spans into marks. Private to the spans. */
#pragma once

#include "core/analysis/tracks/weft-span-kinds.h"
#include "core/index/weft-producer.h"

typedef struct
{
  gint64 tid; /* or -1 */
  gint64 pid; /* see WeftProcessTime */
  guint64 key;
  guint64 value; /* of a disk request: its device, and above 32 bits what it does */
  guint32 machine;
  guint32 stream;
  int cpu; /* or -1 */
  guint16 length;
  guint8 kind;
  guint8 has_failed : 1;
  guint8 is_named : 1; /* `text` is the name of the key, and not of the program */
  char text[];         /* terminated */
} WeftMark;

/* A new array with what WeftProducerClass calls a probe, or NULL, for each class of `source`.
 * NULL if none of them begins such spans. */
GPtrArray *weft_span_probes_new (const WeftSpanKind *kind, const WeftSource *source);
void weft_span_probe_map (WeftWorker *worker, const WeftEvent *event, gconstpointer data);

/* Whether it is Linux's, which declares many events that were not asked for. */
gboolean weft_source_is_linux (const WeftSource *source);

/* Adds a mark with `text`, which may be NULL, for the thread that was running. */
WeftMark *weft_mark_emit (WeftWorker *worker,
                          const WeftEvent *event,
                          WeftMarkKind kind,
                          const char *text,
                          gsize length);
