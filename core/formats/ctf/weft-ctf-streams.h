/* Joins the packet tables of a source's files into streams. One stream may be spread over the files
 * of a size limit, the chunks of a rotated session, or snapshots that overlap. */
#pragma once

#include "core/formats/ctf/weft-ctf-scan.h"

typedef struct _WeftCtfStreams WeftCtfStreams;

WeftCtfStreams *weft_ctf_streams_new (const WeftSource *source);
void weft_ctf_streams_free (WeftCtfStreams *self);

/* For these two, `scans` are the WeftCtfScans of one folder. */

/* Whether they continue or repeat the streams so far, and are not another recording. */
gboolean weft_ctf_streams_accept (const WeftCtfStreams *self, const GPtrArray *scans);
void weft_ctf_streams_add (WeftCtfStreams *self, const GPtrArray *scans);

/* Appends the WeftStreams to `streams`, and reports what their tracer lost. */
void
weft_ctf_streams_finish (WeftCtfStreams *self, WeftDiagnostics *diagnostics, GPtrArray *streams);

/* See weft-ctf-losses.c. `packets` are the stream's WeftCtfPackets, and `bits` a table's. */
void weft_ctf_report_losses (WeftStream *stream,
                             const GArray *packets,
                             const guint8 *bits,
                             WeftDiagnostics *diagnostics);
