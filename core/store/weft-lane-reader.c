#include "core/store/weft-store-private.h"

/* Room for parsing to overrun a block, should its content be nonsense. */
#define SLACK_BYTES ((WEFT_STORE_STATES + 4) * WEFT_MAX_VARINT_BYTES)
/* The place of the block that was still in memory. */
#define IN_TAIL 0

struct _WeftLaneReader
{
  WeftStore *store;
  WeftRange range;
  WeftStoreBlock *blocks;
  guint n_blocks;
  WeftTime blocks_end;
  guint8 *tail;
  guint tail_length;

  guint block; /* the one in `bytes`; `n_blocks` if none is */
  const guint8 *next;
  const guint8 *end;
  WeftTime block_end;
  WeftStep step;                  /* the next to be returned */
  gint64 sums[WEFT_STORE_STATES]; /* up to that step */
  guint8 bytes[WEFT_BLOCK_BYTES + SLACK_BYTES];
};

/* The last block that begins at or before `time`, or else the first. */
static guint
find_block (const WeftStoreBlock *blocks, guint n_blocks, WeftTime time)
{
  guint low = 0, high = n_blocks;

  while (high - low > 1)
    {
      guint middle = low + (high - low) / 2;

      if (blocks[middle].begin <= time)
        low = middle;
      else
        high = middle;
    }
  return low;
}

static void
copy_lane (WeftLaneReader *self, const WeftStoreLane *lane)
{
  const WeftStoreBlock *all =
      lane->blocks != NULL ? (const WeftStoreBlock *) lane->blocks->data : NULL;
  guint n_all = all != NULL ? lane->blocks->len : 0;
  guint first = find_block (all, n_all, self->range.begin);
  guint end = MIN (find_block (all, n_all, MAX (self->range.begin, self->range.end)) + 1, n_all);

  self->n_blocks = end - first;
  self->blocks = g_new (WeftStoreBlock, self->n_blocks + 1);
  if (all != NULL)
    memcpy (self->blocks, all + first, self->n_blocks * sizeof (WeftStoreBlock));

  self->blocks_end = end < n_all ? all[end].begin : MAX (self->store->end, lane->latest);
  if (end == n_all && lane->tail_length > 0)
    {
      self->blocks[self->n_blocks++] = (WeftStoreBlock){ lane->tail_begin, IN_TAIL };
      self->tail = g_memdup2 (lane->tail, lane->tail_length);
      self->tail_length = lane->tail_length;
    }
}

WeftLaneReader *
weft_lane_reader_new (WeftStore *store, guint32 lane, WeftRange range)
{
  WeftLaneReader *self = g_new0 (WeftLaneReader, 1);

  g_return_val_if_fail (store != NULL, NULL);

  self->store = store;
  self->range = range;

  weft_store_lock (store);
  if (store->unwritten->len > 0)
    weft_store_write_out (store);
  copy_lane (self, &g_array_index (store->lanes, WeftStoreLane, lane));
  weft_store_unlock (store);

  self->block = self->n_blocks;
  weft_lane_reader_seek (self, range.begin);
  return self;
}

void
weft_lane_reader_free (WeftLaneReader *self)
{
  g_free (self->blocks);
  g_free (self->tail);
  g_free (self);
}

/* Parses the step at `next`, which begins at `begin`, and peeks at the following one for its end.
 */
static inline void
parse_step (WeftLaneReader *self, WeftTime begin)
{
  const guint8 *in = self->next;
  guint8 tag = *in;
  guint64 number = 0;

  in += 1 + weft_step_widths[tag >> WEFT_TAG_WIDTH_SHIFT & 3];
  if (tag & WEFT_TAG_DETAIL)
    in = weft_varint_get (in, &number);
  if (tag & WEFT_TAG_EXTRA)
    in = weft_varint_get (in, &self->step.extra);
  self->step.begin = begin;
  self->step.state = MIN (tag & WEFT_TAG_STATE, WEFT_STORE_STATES - 1);
  self->step.detail = number;
  self->step.end = self->block_end;
  self->next = in;

  if (in < self->end)
    {
      memcpy (&number, in + 1, sizeof number);
      number = GUINT64_FROM_LE (number)
               & G_MAXUINT64 >> (64 - 8 * weft_step_widths[*in >> WEFT_TAG_WIDTH_SHIFT & 3]);
      self->step.end = begin + (gint64) MIN (number, (guint64) (self->block_end - begin));
    }
}

static void
load_block (WeftLaneReader *self, guint index)
{
  const WeftStoreBlock *block = &self->blocks[index];
  const guint8 *in = self->bytes + WEFT_BLOCK_CHECKSUM_BYTES;
  guint length = self->tail_length;
  guint64 mask;

  self->block = index;
  self->block_end =
      MAX (block->begin, index + 1 < self->n_blocks ? block[1].begin : self->blocks_end);
  if (block->place == IN_TAIL && self->tail != NULL)
    memcpy (self->bytes, self->tail, length);
  else if (!weft_store_read_block (self->store, block, self->bytes, &length))
    {
      self->next = self->end = self->bytes;
      self->step = (WeftStep){ block->begin, self->block_end };
      return;
    }

  in = weft_varint_get (in, &mask);
  for (guint state = 0; state < WEFT_STORE_STATES; state++)
    {
      guint64 sum = 0;

      if (mask >> state & 1)
        in = weft_varint_get (in, &sum);
      self->sums[state] = (gint64) sum;
    }
  self->next = weft_varint_get (in, &self->step.extra);
  self->end = self->bytes + length;
  parse_step (self, block->begin);
}

static inline void
advance_in_block (WeftLaneReader *self)
{
  self->sums[self->step.state] += self->step.end - self->step.begin;
  parse_step (self, self->step.end);
}

void
weft_lane_reader_seek (WeftLaneReader *self, WeftTime time)
{
  if (self->n_blocks == 0)
    return;

  if (self->block == self->n_blocks || time < self->step.begin
      || (time >= self->block_end && self->block + 1 < self->n_blocks))
    load_block (self, find_block (self->blocks, self->n_blocks, time));
  while (self->step.end <= time && self->next < self->end)
    advance_in_block (self);
}

gboolean
weft_lane_reader_next (WeftLaneReader *self, WeftStep *step)
{
  if (self->block == self->n_blocks || self->step.begin > self->range.end)
    return FALSE;

  *step = self->step;
  if (G_LIKELY (self->next < self->end))
    advance_in_block (self);
  else if (self->block + 1 < self->n_blocks)
    load_block (self, self->block + 1);
  else
    self->block = self->n_blocks;
  return TRUE;
}

void
weft_lane_reader_sum (WeftLaneReader *self, WeftTime time, gint64 sums[WEFT_STORE_STATES])
{
  g_return_if_fail (self != NULL);

  weft_lane_reader_seek (self, time);
  memcpy (sums, self->sums, sizeof self->sums);
  sums[self->step.state] += CLAMP (time, self->step.begin, self->step.end) - self->step.begin;
}
