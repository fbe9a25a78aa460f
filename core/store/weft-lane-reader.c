/* Parses a lane one whole block at a time. */
#include "core/base/weft-bisect.h"
#include "core/store/weft-store-private.h"

/* Room for parsing to overrun a block, should its content be nonsense. */
#define SLACK_BYTES ((WEFT_STORE_STATES + 4) * WEFT_MAX_VARINT_BYTES)
#define MAX_STEPS (WEFT_BLOCK_BYTES / 3 + 1)
/* A busy lane has several blocks within this, and a call for each costs more than the copying. */
#define READ_AHEAD_BYTES 32768

struct _WeftLaneReader
{
  WeftStore *store;
  WeftRange range;
  WeftStoreBlock *blocks; /* shared with the lane; or NULL */
  guint n_stored;         /* of those; a block of that number is the tail */
  guint first;            /* the blocks that overlap the range */
  guint end;
  WeftTime lane_end;
  WeftTime tail_begin;
  guint8 *tail;
  guint tail_length;

  /* A part of the store's file. */
  guint8 *bytes;
  gsize capacity;
  guint64 offset;
  gsize length;

  guint block; /* the one in `steps` */
  guint n_steps;
  guint next;
  guint n_walked; /* blocks that were read to their end */
  gint64 first_sums[WEFT_STORE_STATES];
  gint64 sums[WEFT_STORE_STATES];
  guint n_summed; /* the steps that those include; G_MAXUINT if they are another block's */
  WeftStep steps[MAX_STEPS];
};

static WeftTime
get_begin (const WeftLaneReader *self, guint block)
{
  if (block < self->n_stored)
    return self->blocks[block].begin;
  return block == self->n_stored && self->tail_length > 0 ? self->tail_begin : self->lane_end;
}

/* The last of the reader's blocks that begins at or before `time`, or else the first. */
static guint
find_block (const WeftLaneReader *self, WeftTime time)
{
  return self->first
         + WEFT_BISECT (self->end - self->first - 1, i,
                        get_begin (self, self->first + 1 + i) <= time);
}

static void
share_lane (WeftLaneReader *self, const WeftStoreLane *lane)
{
  self->blocks = lane->blocks != NULL ? g_atomic_rc_box_acquire (lane->blocks) : NULL;
  self->n_stored = lane->n_blocks;
  self->lane_end = MAX (self->store->end, lane->latest);
  self->tail_begin = lane->tail_begin;
  self->tail_length = lane->tail_length;
  if ((self->end = lane->n_blocks + (lane->tail_length > 0)) == 0)
    return;

  self->first = find_block (self, self->range.begin);
  self->end = find_block (self, self->range.end) + 1;
  if (self->end > self->n_stored)
    self->tail =
        memcpy (g_malloc0 (lane->tail_length + SLACK_BYTES), lane->tail, lane->tail_length);
}

WeftLaneReader *
weft_lane_reader_new (WeftStore *store, guint32 lane, WeftRange range)
{
  g_return_val_if_fail (store != NULL, NULL);

  WeftLaneReader *self = memset (g_new (WeftLaneReader, 1), 0, offsetof (WeftLaneReader, steps));

  self->store = store;
  self->range = range;

  weft_store_lock (store);
  if (store->unwritten->len > 0)
    weft_store_write_out (store);
  share_lane (self, weft_store_lane (store, lane));
  weft_store_unlock (store);

  weft_lane_reader_seek (self, range.begin);
  return self;
}

void
weft_lane_reader_free (WeftLaneReader *self)
{
  g_clear_pointer (&self->blocks, g_atomic_rc_box_release);
  g_free (self->tail);
  g_free (self->bytes);
  g_free (self);
}

/* How far a block's end lies beyond `offset`; more than any read if it starts before that. */
static guint64
measure_reach (const WeftStoreBlock *block, guint64 offset)
{
  return weft_store_block_get_offset (block) >= offset
             ? weft_store_block_get_offset (block) - offset + weft_store_block_get_length (block)
             : G_MAXUINT64;
}

/* Those up to the block `last` come along if they are near. NULL if reading fails. */
static const guint8 *
read_block (WeftLaneReader *self, guint index, guint last)
{
  const WeftStoreBlock *block = &self->blocks[index];
  guint64 offset = weft_store_block_get_offset (block);

  if (measure_reach (block, self->offset) <= self->length)
    return self->bytes + (offset - self->offset);

  self->offset = offset;
  self->length = weft_store_block_get_length (block);
  while (++index <= last && measure_reach (&self->blocks[index], offset) <= READ_AHEAD_BYTES)
    self->length = MAX (self->length, measure_reach (&self->blocks[index], offset));
  if (self->length > self->capacity)
    {
      self->capacity = self->length > WEFT_BLOCK_BYTES ? READ_AHEAD_BYTES : WEFT_BLOCK_BYTES;
      g_free (self->bytes);
      self->bytes = g_malloc0 (self->capacity + SLACK_BYTES);
    }
  if (weft_store_read (self->store, offset, self->bytes, self->length))
    return self->bytes;
  self->length = 0;
  return NULL;
}

static void
parse_block (WeftLaneReader *self, const guint8 *in, guint length, WeftTime time, WeftTime end)
{
  static const guint64 masks[] = { G_MAXUINT16, 0xffffff, G_MAXUINT32, G_MAXUINT64 };
  const guint8 *limit = in + length;
  WeftStep *step = self->steps;
  guint64 states, extra, number;

  in = weft_varint_get (in + WEFT_BLOCK_CHECKSUM_BYTES, &states);
  for (guint state = 0; state < WEFT_STORE_STATES; state++)
    {
      number = 0;
      if (states >> state & 1)
        in = weft_varint_get (in, &number);
      self->first_sums[state] = (gint64) number;
    }
  in = weft_varint_get (in, &extra);

  for (WeftStep *previous = step; step == self->steps || in < limit; previous = step++)
    {
      guint tag = *in, width = tag >> WEFT_TAG_WIDTH_SHIFT & 3;

      memcpy (&number, in + 1, sizeof number);
      time += (gint64) MIN (GUINT64_FROM_LE (number) & masks[width], (guint64) (end - time));
      in += 1 + weft_step_widths[width];
      number = 0;
      if (tag & WEFT_TAG_DETAIL)
        in = weft_varint_get (in, &number);
      if (tag & WEFT_TAG_EXTRA)
        in = weft_varint_get (in, &extra);
      previous->end = time;
      *step =
          (WeftStep){ time, end, MIN (tag & WEFT_TAG_STATE, WEFT_STORE_STATES - 1), number, extra };
    }
  self->n_steps = step - self->steps;
}

static void
load_block (WeftLaneReader *self, guint index, gboolean reads_ahead)
{
  WeftTime begin = get_begin (self, index), end = MAX (begin, get_begin (self, index + 1));
  const guint8 *bytes =
      index == self->n_stored
          ? self->tail
          : read_block (self, index, reads_ahead ? MIN (self->end, self->n_stored) - 1 : index);

  self->block = index;
  self->next = 0;
  self->n_summed = G_MAXUINT;
  if (index == self->n_stored)
    parse_block (self, bytes, self->tail_length, begin, end);
  else if (weft_store_check_block (self->store, &self->blocks[index], bytes))
    parse_block (self, bytes, weft_store_block_get_length (&self->blocks[index]), begin, end);
  else
    {
      self->steps[0] = (WeftStep){ begin, end };
      self->n_steps = 1;
    }
}

void
weft_lane_reader_seek (WeftLaneReader *self, WeftTime time)
{
  if (self->end == 0)
    return;

  if (self->n_steps == 0 || (time < self->steps[0].begin && self->block > self->first)
      || (time >= self->steps[self->n_steps - 1].end && self->block + 1 < self->end))
    {
      load_block (self, find_block (self, time), FALSE);
      self->n_walked = 0;
    }
  if (self->next > 0 && time < self->steps[--self->next].begin)
    self->next = 0;
  while (self->steps[self->next].end <= time && self->next + 1 < self->n_steps)
    self->next++;
}

static inline gboolean
has_next (WeftLaneReader *self)
{
  if (G_UNLIKELY (self->next == self->n_steps))
    {
      if (self->block + 1 >= self->end)
        return FALSE;
      /* Many readers want just a few steps. */
      load_block (self, self->block + 1, self->n_walked++ > 0);
    }
  return self->steps[self->next].begin <= self->range.end;
}

gboolean
weft_lane_reader_next (WeftLaneReader *self, WeftStep *step)
{
  if (!has_next (self))
    return FALSE;
  *step = self->steps[self->next++];
  return TRUE;
}

guint
weft_lane_reader_take (WeftLaneReader *self, const WeftStep **steps)
{
  guint end;

  if (!has_next (self))
    return 0;
  for (end = self->n_steps; self->steps[end - 1].begin > self->range.end;)
    end--;
  *steps = self->steps + self->next;
  self->next = end;
  return self->steps + end - *steps;
}

void
weft_lane_reader_sum (WeftLaneReader *self, WeftTime time, gint64 sums[WEFT_STORE_STATES])
{
  const WeftStep *step;

  g_return_if_fail (self != NULL);

  weft_lane_reader_seek (self, time);
  if (self->n_summed > self->next)
    {
      memcpy (self->sums, self->first_sums, sizeof self->sums);
      self->n_summed = 0;
    }
  for (step = self->steps + self->n_summed; step < self->steps + self->next; step++)
    self->sums[step->state] += step->end - step->begin;
  self->n_summed = self->next;

  memcpy (sums, self->sums, sizeof self->sums);
  if (self->n_steps > 0)
    sums[step->state] += CLAMP (time, step->begin, step->end) - step->begin;
}
