#include "core/query/weft-rows-private.h"

#include "core/base/weft-counted.h"
#include "core/index/weft-index-private.h"

WeftRowList *
weft_row_list_new (WeftIndex *index, WeftFilter *filter)
{
  WeftRowList *self = g_atomic_rc_box_new0 (WeftRowList);

  g_return_val_if_fail (index != NULL, NULL);

  self->index = weft_index_ref (index);
  g_mutex_init (&self->mutex);
  if (filter != NULL)
    {
      self->filter = weft_filter_ref (filter);
      self->matches = weft_chunks_new ();
      self->frontier = self->counted_until = WEFT_TIME_MIN;
    }
  return self;
}

static void
row_list_clear (gpointer data)
{
  WeftRowList *self = data;

  g_clear_pointer (&self->matches, weft_chunks_free);
  g_clear_pointer (&self->filter, weft_filter_unref);
  weft_index_unref (self->index);
  g_mutex_clear (&self->mutex);
}

WEFT_DEFINE_COUNTED (WeftRowList, weft_row_list, row_list_clear)

WeftIndex *
weft_row_list_get_index (const WeftRowList *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return self->index;
}

WeftFilter *
weft_row_list_get_filter (const WeftRowList *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return self->filter;
}

static WeftChunks *
get_chunks (const WeftRowList *self)
{
  return self->filter == NULL ? self->index->rows->chunks : self->matches;
}

static WeftTime
get_frontier (const WeftRowList *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new ((GMutex *) &self->mutex);

  return self->filter != NULL ? self->frontier : weft_index_get_frontier (self->index);
}

guint64
weft_row_list_get_count (const WeftRowList *self)
{
  g_return_val_if_fail (self != NULL, 0);

  return weft_chunks_get_n_rows (get_chunks (self));
}

double
weft_row_list_get_progress (const WeftRowList *self)
{
  g_return_val_if_fail (self != NULL, 0);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new ((GMutex *) &self->mutex);

  return self->filter != NULL ? self->progress : weft_index_get_progress (self->index);
}

gboolean
weft_row_list_is_complete (const WeftRowList *self)
{
  g_return_val_if_fail (self != NULL, FALSE);

  g_autoptr (WeftTrace) trace = weft_index_dup_trace (self->index);

  return get_frontier (self) >= trace->horizon;
}

void
weft_row_view_init (WeftRowView *self, WeftRowList *list)
{
  /* In this order, each is at least as new as the one before. */
  self->list = list;
  self->frontier = get_frontier (list);
  self->chunks = get_chunks (list);
  self->trace = weft_index_dup_trace (list->index);
  self->inspector = weft_inspector_new (list->index);
}

void
weft_row_view_clear (WeftRowView *self)
{
  weft_inspector_free (self->inspector);
  weft_trace_unref (self->trace);
}

WeftRowWalk *
weft_row_view_walk (const WeftRowView *self, WeftChunkStart start)
{
  return weft_row_walk_new (self->trace, self->chunks, start, self->list->filter, self->inspector);
}

static gboolean
add_matches (const WeftChunk *chunk, gpointer data)
{
  weft_chunks_append (((WeftRowList *) data)->matches, chunk);
  return TRUE;
}

static void
set_frontier (WeftTime frontier, double fraction, gpointer data)
{
  WeftRowList *self = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->mutex);

  self->frontier = frontier;
  self->progress = fraction;
}

gboolean
weft_row_list_count (WeftRowList *self, GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (self != NULL, FALSE);
  g_return_val_if_fail (error == NULL || *error == NULL, FALSE);

  WeftRowScan scan = {
    { self->counted_until, WEFT_TIME_MAX }, FALSE, add_matches, set_frontier, self
  };
  g_auto (WeftRowView) view;

  weft_row_view_init (&view, self);
  if (self->filter == NULL || self->counted_until >= view.trace->horizon)
    return TRUE;

  /* The chunks of a cancelled count reach beyond its frontier, so that it cannot be continued. */
  set_frontier (self->counted_until, 0, self);
  weft_chunks_truncate (self->matches, self->counted_until);
  if (!weft_row_view_scan (&view, &scan, cancellable, error))
    return FALSE;

  self->counted_until = view.trace->horizon;
  set_frontier (self->counted_until, 1, self);
  return TRUE;
}
