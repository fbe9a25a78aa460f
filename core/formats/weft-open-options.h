/* How the user wants traces opened. Plain data, for any thread. */
#pragma once

#include <gio/gio.h>

#include "core/trace/weft-trace.h"

typedef struct
{
  const char *trace; /* a source's name, or a path at or above its folder */
  WeftClockMap map;
} WeftOffset;

/* Reads "TRACE=DURATION". Cuts `text` at its last "=", and `offset` points into it. */
gboolean weft_offset_parse (char *text, WeftOffset *offset, GError **error);

typedef struct
{
  guint jobs;        /* 0: one for each processor */
  gboolean strict;   /* trust no index file: read every packet header */
  gboolean no_cache; /* an archive is unpacked afresh, and not kept */
  const WeftOffset *offsets;
  guint n_offsets;
  gboolean growing;          /* a half-written packet is awaited, and is no damage */
  const WeftTrace *previous; /* the trace that this one continues, or NULL */
} WeftOpenOptions;
