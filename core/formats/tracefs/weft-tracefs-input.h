/* Reads the numbers, strings and blocks that trace.dat and perf.data describe a kernel with.
 * A read past the end gives zero or nothing and sets `failed`, so that one check serves many. */
#pragma once

#include "core/base/weft-file.h"

typedef struct
{
  WeftFile *file;      /* or NULL, to read from: */
  const guint8 *bytes; /* the byte at offset 0 */
  guint64 offset;
  guint64 end;
  gboolean big_endian;
  gboolean failed;
} WeftTracefsInput;

/* An unsigned number of 1, 2, 4 or 8 bytes. */
static inline guint64
weft_tracefs_number (const guint8 *bytes, guint size, gboolean big_endian)
{
  guint64 word = 0;

  memcpy (&word, bytes, size);
  return big_endian ? GUINT64_FROM_BE (word) >> (64 - size * 8) : GUINT64_FROM_LE (word);
}

gboolean weft_tracefs_input_read (WeftTracefsInput *self, void *buffer, gsize size);
guint64 weft_tracefs_input_read_number (WeftTracefsInput *self, guint size);
/* These two never give NULL. A block ends in a zero byte of its own, and is at most
 * WEFT_MAX_METADATA_BYTES long. */
char *weft_tracefs_input_read_string (WeftTracefsInput *self);
char *weft_tracefs_input_read_block (WeftTracefsInput *self, guint64 size);
