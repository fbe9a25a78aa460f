/* Finds the packets of a file in which each has a header with a magic number, as in LTTng 0.x and
 * the draft of CTF. Damage costs the packets that it touches, and is reported. */
#pragma once

#include "core/formats/legacy/weft-legacy.h"

#define WEFT_MAX_BLOCK_HEADER_BYTES 128

/* What a header says, unchecked. Sizes are in bytes and include the header. */
typedef struct
{
  guint64 size;
  guint64 content;
  guint64 begin; /* cycles */
  guint64 end;
  guint32 lost_events; /* a running total, as is the next */
  guint32 lost_blocks;
  guint32 sequence;
  guint sequence_bits; /* 0 if there is no sequence number */
  guint32 flags;       /* WeftPacketFlags */
  const char *refusal; /* why it is no part of this trace; or NULL */
} WeftBlock;

typedef struct
{
  guint header_bytes;
  guint page_bytes; /* a block may be followed by padding up to a multiple of this; or 0 */
  /* Events are lost between two blocks, and not at the end of the one that counts them. */
  gboolean loses_between;
  const WeftClock *clock;
  /* Returns FALSE if `header` is none. */
  gboolean (*parse) (const guint8 *header, gconstpointer data, WeftBlock *block);
  gconstpointer data;
} WeftBlockFormat;

/* Fills the packet table of a stream of one file. `diagnostics` may be NULL. */
void weft_blocks_scan (WeftStream *stream,
                       const WeftBlockFormat *format,
                       WeftDiagnostics *diagnostics,
                       GCancellable *cancellable);
/* Completes the table once the stream has its source and class, and hands it to the loader. */
void weft_blocks_add_stream (WeftLoader *loader, WeftStream *stream);
