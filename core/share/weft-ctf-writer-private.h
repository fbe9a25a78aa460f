/* One trace of a cut, between the writing of its streams and of its metadata. */
#pragma once

#include "core/index/weft-index-private.h"
#include "core/share/weft-ctf-fields.h"
#include "core/share/weft-ctf-writer.h"

/* What is written for the streams of one class, besides the events' own fields. */
typedef struct
{
  gboolean has_cpu;
  gboolean adds_thread; /* without all switches, nothing else would tell who logged an event */
  WeftType extras;      /* the tracer's own members of the packet context */
} WeftCtfLayout;

typedef struct
{
  WeftCtfWriting *writing;
  const WeftSource *source;
  const WeftDialect *dialect;
  WeftCtfFields *fields;
  WeftCtfLayout *layouts; /* by stream class */
  GPtrArray *streams;
  GPtrArray *paths;      /* of their files */
  GPtrArray *runners;    /* for each, the value for WEFT_ENV_RUNNER; or NULL */
  gint64 origin_seconds; /* of the clock, which cannot go below zero */
  const char *opening;   /* or NULL */
  int lacks_states;      /* atomic */
  int error_number;      /* atomic */
} WeftCtfWriter;

/* Not if states come from it and the filter leaves it out. They are then read as from a trace that
 * was recorded without these events. */
gboolean weft_ctf_declares (const WeftCtfWriting *writing,
                            const WeftSource *source,
                            const WeftEventClass *class);
/* The metadata. It is needed both before and after the streams: see weft_ctf_fields_declare(). */
GString *weft_ctf_describe (const WeftCtfWriter *self);
