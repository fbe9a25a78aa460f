/* Lanes of values over time, kept on disk. A lane is a series of steps, each lasting until the
 * next. The time spent in each state between any two instants costs two block reads.
 *
 * One thread at a time writes, between weft_store_lock() and weft_store_unlock(). Any thread but
 * the main one may read meanwhile. */
#pragma once

#include "core/base/weft-pack.h"
#include "core/base/weft-time.h"

#define WEFT_STORE_STATES 12

typedef struct
{
  WeftTime begin;
  WeftTime end;   /* the next step's begin, or where the store ends; may equal `begin` */
  guint8 state;   /* below WEFT_STORE_STATES */
  guint32 detail; /* takes no room when it is 0 */
  guint64 extra;  /* takes no room when it is the previous step's */
} WeftStep;

typedef struct _WeftStore WeftStore;

/* Never waits. It fills a scratch file of the cache, or memory for as long as that fails. */
WeftStore *weft_store_new (void);
void weft_store_free (WeftStore *self);

void weft_store_lock (WeftStore *self);
void weft_store_unlock (WeftStore *self);
guint32 weft_store_add_lane (WeftStore *self);
/* A time before the lane's latest step counts as that step's. */
void weft_store_append (WeftStore *self,
                        guint32 lane,
                        WeftTime time,
                        guint8 state,
                        guint32 detail,
                        guint64 extra);
/* Sets where the last step of every lane ends, and fails if too much waits to be written. Nothing
 * is lost then: it tries again at the next call. */
gboolean weft_store_advance (WeftStore *self, WeftTime end, GError **error);

/* The nanoseconds that a lane has spent in each state so far. For the thread that holds the lock.
 */
void weft_store_get_totals (WeftStore *self, guint32 index, gint64 sums[WEFT_STORE_STATES]);
/* Whether a reader has met a block that is not as it was written. Such a block reads as state 0. */
gboolean weft_store_is_damaged (WeftStore *self);

/* Writes all blocks to the store's file, of which they fill the first `n_bytes`, and packs what
 * weft_store_unpack() needs to find them. Returns the file's descriptor, or -1 if writing failed.
 */
int weft_store_pack (WeftStore *self, GByteArray *out, guint64 *n_bytes);
/* Makes an empty store one to read from. Takes `fd`. If anything is amiss, which with `verify`
 * includes every block, the store stays empty. */
gboolean weft_store_unpack (WeftStore *self, WeftUnpacker *in, int fd, gboolean verify);
guint32 weft_store_get_n_lanes (WeftStore *self);

/* The part of a lane that overlaps `range`, as it is now; for one thread at a time. */
typedef struct _WeftLaneReader WeftLaneReader;

WeftLaneReader *weft_lane_reader_new (WeftStore *store, guint32 lane, WeftRange range);
void weft_lane_reader_free (WeftLaneReader *self);
/* Makes the next step the last one that begins at or before `time`, or else the lane's first. A new
 * reader is at the begin of its range. */
void weft_lane_reader_seek (WeftLaneReader *self, WeftTime time);
/* Steps are not cut to the range. FALSE once they begin after it. */
gboolean weft_lane_reader_next (WeftLaneReader *self, WeftStep *step);
/* The same in bulk: gives at least one step, which stay valid until the next call; 0 at the end. */
guint weft_lane_reader_take (WeftLaneReader *self, const WeftStep **steps);
/* The nanoseconds in each state from the lane's first step up to `time`. Seeks there. */
void weft_lane_reader_sum (WeftLaneReader *self, WeftTime time, gint64 sums[WEFT_STORE_STATES]);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftStore, weft_store_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (WeftLaneReader, weft_lane_reader_free)
