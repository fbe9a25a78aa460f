/* The inside of a store.
 *
 * A lane is a series of blocks, of which the last may still be in memory. A block has a checksum; a
 * mask of the states that the lane was in before it, with the time spent in each; the `extra` in
 * force; and steps. A step is a tag, the time since the previous step, and the numbers that its tag
 * announces. */
#pragma once

#include <string.h>

#include "core/base/weft-pack.h"
#include "core/store/weft-store.h"

#define WEFT_BLOCK_BYTES 1024
#define WEFT_BLOCK_LENGTH_BITS 11
#define WEFT_BLOCK_CHECKSUM_BYTES 4
#define WEFT_MAX_STEP_BYTES (1 + 8 + 2 * WEFT_MAX_VARINT_BYTES)

#define WEFT_TAG_STATE 0x0f
#define WEFT_TAG_WIDTH_SHIFT 4
#define WEFT_TAG_DETAIL 0x40
#define WEFT_TAG_EXTRA 0x80

/* The bytes of a step's time, for each width in a tag. */
static const guint8 weft_step_widths[4] = { 2, 3, 4, 8 };

typedef struct
{
  WeftTime begin;
  guint64 place; /* the offset in the file, above WEFT_BLOCK_LENGTH_BITS of length */
} WeftStoreBlock;

typedef struct
{
  guint8 *tail;
  guint16 tail_length;
  guint16 tail_capacity;
  guint8 state;    /* of the latest step */
  WeftTime latest; /* WEFT_TIME_NONE while the lane is empty */
  guint64 extra;
  gint64 sums[WEFT_STORE_STATES]; /* up to the latest step */
  WeftTime tail_begin;
  GArray *blocks; /* or NULL */
} WeftStoreLane;

struct _WeftStore
{
  GMutex mutex;
  int fd;
  GArray *lanes;
  WeftTime end;
  gsize tail_bytes;
  GByteArray *unwritten;
  guint64 written_bytes;
  int write_errno; /* atomic; while it is set, blocks stay in `unwritten` */
  int damaged;     /* atomic */
};

/* These two are for a thread that holds the lock. */
void weft_store_write_out (WeftStore *self);
/* Makes room for a step at `time` in the lane's tail. */
void weft_store_make_room (WeftStore *self, WeftStoreLane *lane, WeftTime time);

/* FALSE, and marks the store as damaged, unless the block is as it was written. */
gboolean
weft_store_read_block (WeftStore *self, const WeftStoreBlock *block, guint8 *bytes, guint *length);

static inline void
weft_store_append_inline (WeftStore *self,
                          guint32 index,
                          WeftTime time,
                          guint8 state,
                          guint32 detail,
                          guint64 extra)
{
  WeftStoreLane *lane = &g_array_index (self->lanes, WeftStoreLane, index);
  guint8 *tag, *out;
  guint64 elapsed;
  guint width;

  time = MAX (time, lane->latest);
  if (G_UNLIKELY (lane->tail_length + WEFT_MAX_STEP_BYTES > lane->tail_capacity))
    weft_store_make_room (self, lane, time);

  elapsed = time - lane->latest;
  lane->sums[lane->state] += (gint64) elapsed;
  lane->latest = time;
  lane->state = state;

  width = (elapsed >> 16 != 0) + (elapsed >> 24 != 0) + (elapsed >> 32 != 0);
  elapsed = GUINT64_TO_LE (elapsed);
  tag = lane->tail + lane->tail_length;
  memcpy (tag + 1, &elapsed, sizeof elapsed);
  out = tag + 1 + weft_step_widths[width];
  state |= width << WEFT_TAG_WIDTH_SHIFT;
  if (detail != 0)
    {
      state |= WEFT_TAG_DETAIL;
      out = weft_varint_put (out, detail);
    }
  if (extra != lane->extra)
    {
      state |= WEFT_TAG_EXTRA;
      out = weft_varint_put (out, extra);
      lane->extra = extra;
    }
  lane->tail_length = out - lane->tail;
  *tag = state;
}
