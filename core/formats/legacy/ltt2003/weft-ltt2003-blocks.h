/* The binary files of the 2003 format: blocks of one size, each with its own rate of time. */
#pragma once

#include "core/formats/legacy/weft-legacy.h"

/* The same for all files of a trace. */
typedef struct
{
  gboolean big_endian;
  guint64 block_bytes;
  /* Event ids; -1 for one that the trace does not have. */
  int block_start;
  int block_end;
  int heartbeat;
} WeftLtt2003Layout;

/* Fills the packet tables of all WeftStreams of a trace, which have their source and class.
 * `diagnostics` may be NULL. */
void weft_ltt2003_scan (GPtrArray *streams,
                        const WeftLtt2003Layout *layout,
                        WeftDiagnostics *diagnostics,
                        GCancellable *cancellable);

gboolean weft_ltt2003_read_header (const WeftStream *stream, guint packet, WeftEventHeader *header);
WeftTime weft_ltt2003_convert_cycles (const WeftStream *stream, guint64 cycles);
