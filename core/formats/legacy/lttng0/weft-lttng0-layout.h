/* The headers of blocks and events in the traces of LTTng 0.x, versions 1.0 to 2.6. */
#pragma once

#include "core/formats/legacy/weft-blocks.h"

#define WEFT_LTTNG0_VERSION(major, minor) ((guint) (major) << 8 | (minor))

enum
{
  WEFT_LTTNG0_MARKER_ID,
  WEFT_LTTNG0_MARKER_FORMAT,
  WEFT_LTTNG0_HEARTBEAT, /* this and the next exist in version 1.0 only */
  WEFT_LTTNG0_FULL_HEARTBEAT,
};

/* What is the same for all blocks of a trace. A stream's `format_data` is a copy. */
typedef struct
{
  guint version;
  gboolean big_endian;
  gboolean is_literal; /* version 1.0 as its document has it, which no tracer wrote */
  guint header_bytes;
  guint word_bytes;
  guint alignment; /* bytes; 0 if packed */
  guint64 hz;
  guint64 start_seconds;
  guint64 start_ns;
  guint counter_bytes; /* of an event in version 1.0 */
  /* The compact channel of version 1.0. */
  guint dropped_counter_bits;
  guint counter_bits;
  guint data_shift;
} WeftLttng0Layout;

/* Whether the file at `path` starts with a block header of any version. */
gboolean weft_lttng0_has_magic (const char *path);
/* Reads it from a file of definitions. */
gboolean weft_lttng0_layout_read (WeftLttng0Layout *self, WeftFile *file, GError **error);
/* The alignment of an integer of `size` bytes, given the `alignment` of its block or marker. */
guint weft_lttng0_layout_align (const WeftLttng0Layout *self, guint size, guint alignment);
gboolean weft_lttng0_layout_has_compact (const WeftLttng0Layout *self);

WeftBlockFormat weft_lttng0_block_format (const WeftLttng0Layout *self, const WeftClock *clock);

gboolean weft_lttng0_read_header (const WeftStream *stream, guint packet, WeftEventHeader *header);
/* Stops before the word that it reads, because the payload's first field may be in that word. */
gboolean
weft_lttng0_read_compact_header (const WeftStream *stream, guint packet, WeftEventHeader *header);
