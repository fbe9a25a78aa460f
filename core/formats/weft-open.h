/* Opens what the user named, in whatever format. */
#pragma once

#include <gio/gio.h>

#include "trace/weft-trace.h"

typedef struct
{
  const char *trace; /* a source's name, or a path at or above its folder */
  gint64 shift_ns;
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

/* Each path is a trace's folder, a folder above traces, a file within a trace, or an archive.
 * Reads metadata and packet headers only, but blocks: not for the main thread. Fails if nothing can
 * be read; a part that cannot becomes a diagnostic. `options` may be NULL. */
WeftTrace *weft_trace_open (const char *const *paths,
                            const WeftOpenOptions *options,
                            GCancellable *cancellable,
                            GError **error);
