/* Reads all records of a perf.data, and writes its events to another file, by CPU and time. */
#pragma once

#include "core/formats/perf/weft-perf-events.h"
#include "core/formats/weft-format.h"

typedef struct
{
  /* The caller gives these. */
  int fd; /* an empty file */
  WeftDiagnostics *diagnostics;

  /* Arrays of WeftPerfBlock, by weft_perf_stream_index(). */
  GPtrArray *streams;
  /* Of the recording. The events that perf makes up, to say what was there before, have 0. */
  guint64 first_time;
} WeftPerfImport;

/*  `cpu` may be -1. */
static inline guint
weft_perf_stream_index (int cpu, guint channel)
{
  return (cpu + 1) * WEFT_PERF_N_CHANNELS + channel;
}

/* `files` are WeftFile: the one with the header, and any parts. */
gboolean weft_perf_import (WeftPerfImport *import,
                           const WeftPerfLayout *layout,
                           GPtrArray *files,
                           GCancellable *cancellable,
                           GError **error);
