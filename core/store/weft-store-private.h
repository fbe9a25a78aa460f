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
  /* An atomic box of a power of two, or NULL. It is replaced when it is full, so that readers can
   * share it. */
  WeftStoreBlock *blocks;
  guint n_blocks;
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

static inline guint64
weft_store_block_get_offset (const WeftStoreBlock *self)
{
  return self->place >> WEFT_BLOCK_LENGTH_BITS;
}

static inline guint
weft_store_block_get_length (const WeftStoreBlock *self)
{
  return self->place & ((1 << WEFT_BLOCK_LENGTH_BITS) - 1);
}

/* These two are for a thread that holds the lock. */
void weft_store_write_out (WeftStore *self);
/* Makes room for a step at `time` in the lane's tail. */
void weft_store_make_room (WeftStore *self, WeftStoreLane *lane, WeftTime time);

gboolean weft_store_read (WeftStore *self, guint64 offset, guint8 *bytes, gsize length);
/* FALSE, and marks the store as damaged, unless `bytes` are the block as it was written. They are
 * NULL if they could not be read. */
gboolean weft_store_check_block (WeftStore *self, const WeftStoreBlock *block, const guint8 *bytes);

/* Appends several steps to one lane, with what they change in registers. Nothing else may use the
 * store until it is closed. */
typedef struct
{
  WeftStore *store;
  WeftStoreLane *lane;
  guint8 *out;
  int room; /* after which one more step fits; negative if none does */
  guint8 state;
  WeftTime latest;
} WeftStepWriter;

static inline WeftStepWriter
weft_step_writer_open (WeftStore *store, WeftStoreLane *lane)
{
  return (WeftStepWriter){ store,
                           lane,
                           lane->tail != NULL ? lane->tail + lane->tail_length : NULL,
                           lane->tail_capacity - lane->tail_length - WEFT_MAX_STEP_BYTES,
                           lane->state,
                           lane->latest };
}

static inline void
weft_step_writer_close (const WeftStepWriter *self)
{
  self->lane->tail_length = self->lane->tail_capacity - WEFT_MAX_STEP_BYTES - self->room;
  self->lane->state = self->state;
  self->lane->latest = self->latest;
}

G_ALWAYS_INLINE static inline void
weft_step_writer_put (WeftStepWriter *self,
                      WeftTime time,
                      guint8 state,
                      guint32 detail,
                      guint64 extra)
{
  WeftStoreLane *lane = self->lane;
  guint8 *tag, *out;
  guint64 elapsed;
  guint width;

  time = MAX (time, self->latest);
  if (G_UNLIKELY (self->room < 0))
    {
      weft_step_writer_close (self);
      weft_store_make_room (self->store, lane, time);
      *self = weft_step_writer_open (self->store, lane);
    }

  elapsed = time - self->latest;
  lane->sums[self->state] += (gint64) elapsed;
  self->latest = time;
  self->state = state;

  width = (elapsed > G_MAXUINT16) + (elapsed > 0xffffff) + (elapsed > G_MAXUINT32);
  elapsed = GUINT64_TO_LE (elapsed);
  tag = self->out;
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
  *tag = state;
  self->room -= (int) (out - tag);
  self->out = out;
}

static inline WeftStoreLane *
weft_store_lane (const WeftStore *self, guint32 index)
{
  return &g_array_index (self->lanes, WeftStoreLane, index);
}

G_ALWAYS_INLINE static inline void
weft_store_append_inline (WeftStore *self,
                          guint32 lane,
                          WeftTime time,
                          guint8 state,
                          guint32 detail,
                          guint64 extra)
{
  WeftStepWriter writer = weft_step_writer_open (self, weft_store_lane (self, lane));

  weft_step_writer_put (&writer, time, state, detail, extra);
  weft_step_writer_close (&writer);
}
