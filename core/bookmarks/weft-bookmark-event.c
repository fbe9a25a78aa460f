#include "core/bookmarks/weft-bookmark-event.h"

/* Of the events at one time, only so many are looked at. */
#define MAX_SIMULTANEOUS 1024

void
weft_bookmark_attach (WeftBookmark *bookmark, const WeftRow *row)
{
  g_return_if_fail (bookmark != NULL);
  g_return_if_fail (row != NULL);

  /* Idle threads have no lane. */
  gboolean has_thread = row->runner.known && row->runner.tid > 0;

  bookmark->range = (WeftRange){ row->id.order, row->id.order };
  bookmark->event = row->class->name;
  bookmark->source = row->stream->source->identity;
  bookmark->tid = has_thread ? row->runner.tid : -1;
  bookmark->cpu = has_thread ? -1 : row->cpu;
}

static gboolean
is_event_of (const WeftBookmark *bookmark, const WeftRow *row)
{
  return g_strcmp0 (row->class->name, bookmark->event) == 0
         && (bookmark->tid < 0 || !row->runner.known || row->runner.tid == bookmark->tid)
         && (bookmark->cpu < 0 || row->cpu == bookmark->cpu);
}

WeftRowPage *
weft_bookmark_find_event (const WeftBookmark *bookmark, WeftIndex *index, GCancellable *cancellable)
{
  g_return_val_if_fail (bookmark != NULL, NULL);
  g_return_val_if_fail (index != NULL, NULL);

  g_autoptr (WeftRowList) rows = weft_row_list_new (index, NULL);
  WeftEventId anchor = weft_event_id_at (bookmark->range.begin);
  g_autoptr (WeftRowPage) page =
      weft_row_list_fetch (rows, &anchor, 0, MAX_SIMULTANEOUS, cancellable, NULL);

  for (guint i = 0; page != NULL && i < page->rows->len; i++)
    {
      const WeftRow *row = &g_array_index (page->rows, WeftRow, i);

      if (row->id.order == anchor.order && is_event_of (bookmark, row))
        return weft_row_list_fetch (rows, &row->id, 0, 1, cancellable, NULL);
    }
  return NULL;
}
