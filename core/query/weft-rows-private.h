/* The inside of a row list. Private to the queries. */
#pragma once

#include "core/query/weft-row-walk.h"
#include "core/query/weft-rows.h"

struct _WeftRowList
{
  WeftIndex *index;
  WeftFilter *filter;

  /* With a filter. */
  WeftChunks *matches;
  GMutex mutex;
  WeftTime frontier;
  double progress;
  WeftTime counted_until; /* by the latest count that was not cancelled; the counter's */
};

/* A list as it is at one moment. */
typedef struct
{
  WeftRowList *list;
  WeftTrace *trace;
  WeftChunks *chunks;
  WeftTime frontier; /* the chunks hold all rows before this */
  WeftInspector *inspector;
} WeftRowView;

void weft_row_view_init (WeftRowView *self, WeftRowList *list);
void weft_row_view_clear (WeftRowView *self);

static inline gboolean
weft_row_view_is_complete (const WeftRowView *self)
{
  return self->frontier >= self->trace->horizon || self->frontier > self->trace->range.end;
}

/* Takes `start.open`. */
WeftRowWalk *weft_row_view_walk (const WeftRowView *self, WeftChunkStart start);

/* Scans `range` for rows, and hands them to `consume` in chunks: of one row each if
 * `singly`. `progress` may be NULL. */
typedef struct
{
  WeftRange range;
  gboolean singly;
  gboolean (*consume) (const WeftChunk *chunk, gpointer data);
  void (*progress) (WeftTime frontier, double fraction, gpointer data);
  gpointer data;
} WeftRowScan;

gboolean weft_row_view_scan (const WeftRowView *self,
                             const WeftRowScan *scan,
                             GCancellable *cancellable,
                             GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (WeftRowView, weft_row_view_clear)
