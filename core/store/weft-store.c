/* Each lane's latest steps collect in a small tail in memory. A full tail becomes a block of the
 * file, and starts with the sums so far. */
#include "core/store/weft-store-private.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <unistd.h>

#include "core/base/weft-cache-dir.h"
#include "core/base/weft-error.h"
#include "core/base/weft-file.h"
#include "core/base/weft-limits.h"

/* Most threads are short-lived, so that tails start small and share a budget. */
#define FIRST_TAIL_BYTES 64
#define TAIL_BUDGET_BYTES (64 * WEFT_MIB)
#define MAX_HEADER_BYTES                                                                           \
  (WEFT_BLOCK_CHECKSUM_BYTES + (WEFT_STORE_STATES + 2) * WEFT_MAX_VARINT_BYTES)
#define WRITE_BYTES (WEFT_MIB / 4)
#define MAX_UNWRITTEN_BYTES (128 * WEFT_MIB)

static void
lane_clear (gpointer data)
{
  WeftStoreLane *lane = data;

  g_free (lane->tail);
  g_clear_pointer (&lane->blocks, g_atomic_rc_box_release);
}

WeftStore *
weft_store_new (void)
{
  WeftStore *self = g_new0 (WeftStore, 1);

  g_mutex_init (&self->mutex);
  self->fd = -1;
  self->lanes = g_array_new (FALSE, FALSE, sizeof (WeftStoreLane));
  g_array_set_clear_func (self->lanes, lane_clear);
  self->end = WEFT_TIME_MIN;
  self->unwritten = g_byte_array_new ();
  return self;
}

void
weft_store_free (WeftStore *self)
{
  if (self->fd >= 0)
    close (self->fd);
  g_array_unref (self->lanes);
  g_byte_array_unref (self->unwritten);
  g_mutex_clear (&self->mutex);
  g_free (self);
}

void
weft_store_lock (WeftStore *self)
{
  g_mutex_lock (&self->mutex);
}

void
weft_store_unlock (WeftStore *self)
{
  g_mutex_unlock (&self->mutex);
}

guint32
weft_store_add_lane (WeftStore *self)
{
  WeftStoreLane lane = { .latest = WEFT_TIME_NONE };

  g_return_val_if_fail (self != NULL, 0);

  g_array_append_val (self->lanes, lane);
  return self->lanes->len - 1;
}

guint32
weft_store_get_n_lanes (WeftStore *self)
{
  g_return_val_if_fail (self != NULL, 0);

  return self->lanes->len;
}

static void
try_writing (WeftStore *self)
{
  if (self->unwritten->len == 0)
    return;
  if ((self->fd < 0 && (self->fd = weft_cache_dir_open_scratch (NULL)) < 0)
      || !weft_write_at (self->fd, self->written_bytes, self->unwritten->data,
                         self->unwritten->len))
    {
      g_atomic_int_set (&self->write_errno, errno != 0 ? errno : EIO);
      return;
    }
  self->written_bytes += self->unwritten->len;
  g_byte_array_set_size (self->unwritten, 0);
  g_atomic_int_set (&self->write_errno, 0);
}

void
weft_store_write_out (WeftStore *self)
{
  if (self->write_errno == 0)
    try_writing (self);
}

static guint32
checksum_block (const guint8 *bytes, guint length)
{
  return weft_checksum (bytes + WEFT_BLOCK_CHECKSUM_BYTES, length - WEFT_BLOCK_CHECKSUM_BYTES);
}

static void
add_block (WeftStoreLane *lane, WeftStoreBlock block)
{
  if ((lane->n_blocks & (lane->n_blocks - 1)) == 0)
    {
      WeftStoreBlock *grown = g_atomic_rc_box_alloc (MAX (2 * lane->n_blocks, 1) * sizeof block);

      for (guint i = 0; i < lane->n_blocks; i++)
        grown[i] = lane->blocks[i];
      g_clear_pointer (&lane->blocks, g_atomic_rc_box_release);
      lane->blocks = grown;
    }
  lane->blocks[lane->n_blocks++] = block;
}

static void
seal_tail (WeftStore *self, WeftStoreLane *lane)
{
  guint32 checksum;

  if (lane->tail_length == 0)
    return;

  checksum = checksum_block (lane->tail, lane->tail_length);
  memcpy (lane->tail, &checksum, sizeof checksum);
  add_block (lane, (WeftStoreBlock){ lane->tail_begin, (self->written_bytes + self->unwritten->len)
                                                               << WEFT_BLOCK_LENGTH_BITS
                                                           | lane->tail_length });
  g_byte_array_append (self->unwritten, lane->tail, lane->tail_length);
  lane->tail_length = 0;
  if (self->unwritten->len >= WRITE_BYTES)
    weft_store_write_out (self);
}

static void
release_tails (WeftStore *self)
{
  for (guint i = 0; i < self->lanes->len; i++)
    {
      WeftStoreLane *lane = weft_store_lane (self, i);

      seal_tail (self, lane);
      g_clear_pointer (&lane->tail, g_free);
      lane->tail_capacity = 0;
    }
  self->tail_bytes = 0;
}

static void
grow_tail (WeftStore *self, WeftStoreLane *lane, guint needed)
{
  guint capacity = MAX (lane->tail_capacity, FIRST_TAIL_BYTES);

  while (capacity < needed)
    capacity *= 2;
  self->tail_bytes += capacity - lane->tail_capacity;
  lane->tail = g_realloc (lane->tail, capacity);
  lane->tail_capacity = capacity;
}

static guint8 *
put_sums (guint8 *out, const gint64 *sums)
{
  guint mask = 0;

  for (guint state = 0; state < WEFT_STORE_STATES; state++)
    mask |= (sums[state] != 0) << state;
  out = weft_varint_put (out, mask);
  for (guint state = 0; state < WEFT_STORE_STATES; state++)
    if (sums[state] != 0)
      out = weft_varint_put (out, sums[state]);
  return out;
}

static void
start_block (WeftStore *self, WeftStoreLane *lane, WeftTime time)
{
  guint8 header[MAX_HEADER_BYTES] = { 0 };
  guint length;

  if (lane->latest != WEFT_TIME_NONE)
    lane->sums[lane->state] += time - lane->latest;
  lane->latest = lane->tail_begin = time;

  length = weft_varint_put (put_sums (header + WEFT_BLOCK_CHECKSUM_BYTES, lane->sums), lane->extra)
           - header;
  if (length + WEFT_MAX_STEP_BYTES > lane->tail_capacity)
    grow_tail (self, lane, length + WEFT_MAX_STEP_BYTES);
  memcpy (lane->tail, header, length);
  lane->tail_length = length;
}

void
weft_store_make_room (WeftStore *self, WeftStoreLane *lane, WeftTime time)
{
  if (self->tail_bytes > TAIL_BUDGET_BYTES)
    release_tails (self);
  else if (lane->tail_capacity == WEFT_BLOCK_BYTES)
    seal_tail (self, lane);

  if (lane->tail_length == 0)
    start_block (self, lane, time);
  else
    grow_tail (self, lane, lane->tail_length + WEFT_MAX_STEP_BYTES);
}

void
weft_store_append (WeftStore *self,
                   guint32 lane,
                   WeftTime time,
                   guint8 state,
                   guint32 detail,
                   guint64 extra)
{
  weft_store_append_inline (self, lane, time, state, detail, extra);
}

gboolean
weft_store_advance (WeftStore *self, WeftTime end, GError **error)
{
  g_autofree char *folder = NULL;

  g_return_val_if_fail (self != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  self->end = end;
  if (self->unwritten->len > MAX_UNWRITTEN_BYTES)
    try_writing (self);
  if (self->unwritten->len <= MAX_UNWRITTEN_BYTES)
    return TRUE;

  folder = g_filename_display_name (g_get_user_cache_dir ());
  g_set_error (error, WEFT_ERROR, WEFT_ERROR_WRITE, _ ("Cannot write to the cache in %s: %s"),
               folder, g_strerror (self->write_errno));
  return FALSE;
}

void
weft_store_get_totals (WeftStore *self, guint32 index, gint64 sums[WEFT_STORE_STATES])
{
  g_return_if_fail (self != NULL);

  const WeftStoreLane *lane = weft_store_lane (self, index);

  memcpy (sums, lane->sums, sizeof lane->sums);
  if (lane->latest != WEFT_TIME_NONE && lane->latest < self->end)
    sums[lane->state] += self->end - lane->latest;
}

gboolean
weft_store_read (WeftStore *self, guint64 offset, guint8 *bytes, gsize length)
{
  if (G_UNLIKELY (g_atomic_int_get (&self->write_errno) != 0))
    {
      g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);
      gsize n_written = MIN (length, self->written_bytes - MIN (offset, self->written_bytes));

      if (n_written < length)
        memcpy (bytes + n_written,
                self->unwritten->data + (offset + n_written - self->written_bytes),
                length - n_written);
      length = n_written;
    }
  return length == 0 || weft_read_at (self->fd, offset, bytes, length) == length;
}

gboolean
weft_store_check_block (WeftStore *self, const WeftStoreBlock *block, const guint8 *bytes)
{
  guint32 checksum;

  if (bytes != NULL)
    {
      memcpy (&checksum, bytes, sizeof checksum);
      if (checksum == checksum_block (bytes, weft_store_block_get_length (block)))
        return TRUE;
    }
  g_atomic_int_set (&self->damaged, TRUE);
  return FALSE;
}

gboolean
weft_store_is_damaged (WeftStore *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return g_atomic_int_get (&self->damaged);
}

static gboolean
verify_blocks (WeftStore *self)
{
  guint8 bytes[WEFT_BLOCK_BYTES];

  for (guint i = 0; i < self->lanes->len; i++)
    for (guint j = 0; j < weft_store_lane (self, i)->n_blocks; j++)
      {
        const WeftStoreBlock *block = &weft_store_lane (self, i)->blocks[j];

        if (!weft_store_read (self, weft_store_block_get_offset (block), bytes,
                              weft_store_block_get_length (block))
            || !weft_store_check_block (self, block, bytes))
          return FALSE;
      }
  return TRUE;
}

static void
pack_lane (const WeftStoreLane *lane, GByteArray *out)
{
  WeftStoreBlock previous = { 0 };
  guint8 sums[MAX_HEADER_BYTES];

  weft_pack_number (out, lane->n_blocks);
  if (lane->n_blocks == 0)
    return;

  for (guint i = 0; i < lane->n_blocks; i++)
    {
      const WeftStoreBlock *block = &lane->blocks[i];

      weft_pack_after (out, block->begin, previous.begin);
      weft_pack_number (out, block->place - previous.place);
      previous = *block;
    }
  weft_pack_after (out, lane->latest, previous.begin);
  weft_pack_number (out, lane->state);
  g_byte_array_append (out, sums, put_sums (sums, lane->sums) - sums);
}

int
weft_store_pack (WeftStore *self, GByteArray *out, guint64 *n_bytes)
{
  g_return_val_if_fail (self != NULL, -1);

  release_tails (self);
  weft_store_write_out (self);
  weft_pack_after (out, self->end, 0);
  weft_pack_number (out, self->lanes->len);
  for (guint i = 0; i < self->lanes->len; i++)
    pack_lane (weft_store_lane (self, i), out);
  *n_bytes = self->written_bytes;
  if (self->fd < 0)
    self->fd = weft_cache_dir_open_scratch (NULL);
  return self->write_errno == 0 ? self->fd : -1;
}

static void
unpack_lane (WeftStoreLane *lane, WeftUnpacker *in)
{
  guint n_blocks = weft_unpack_count (in);
  WeftStoreBlock block = { 0 };
  guint64 mask;

  if (n_blocks == 0)
    return;

  for (guint i = 0; i < n_blocks; i++)
    {
      block.begin = weft_unpack_time (in, block.begin);
      block.place += weft_unpack_number (in);
      in->failed |= weft_store_block_get_length (&block) <= WEFT_BLOCK_CHECKSUM_BYTES
                    || weft_store_block_get_length (&block) > WEFT_BLOCK_BYTES;
      add_block (lane, block);
    }
  lane->latest = weft_unpack_time (in, block.begin);
  lane->state = weft_unpack_below (in, WEFT_STORE_STATES);
  mask = weft_unpack_number (in);
  for (guint state = 0; state < WEFT_STORE_STATES; state++)
    if (mask >> state & 1)
      lane->sums[state] = (gint64) weft_unpack_below (in, G_MAXINT64);
}

gboolean
weft_store_unpack (WeftStore *self, WeftUnpacker *in, int fd, gboolean verify)
{
  g_return_val_if_fail (self != NULL, FALSE);
  g_return_val_if_fail (in != NULL, FALSE);

  self->fd = fd;

  self->end = weft_unpack_time (in, 0);
  for (guint left = weft_unpack_count (in); left > 0 && !in->failed; left--)
    {
      guint32 lane = weft_store_add_lane (self);

      unpack_lane (weft_store_lane (self, lane), in);
    }
  if (!in->failed && (!verify || verify_blocks (self)))
    return TRUE;

  close (fd);
  self->fd = -1;
  self->end = WEFT_TIME_MIN;
  g_array_set_size (self->lanes, 0);
  g_atomic_int_set (&self->damaged, FALSE);
  return FALSE;
}
