/* Fetching rows: through the chunks as far as they have been counted, and by scanning beyond. */
#include "core/query/weft-rows-private.h"

#include "core/base/weft-counted.h"
#include "core/index/weft-addresses.h"

/* The first stretch that a search backwards tries; each further one is four times as long. */
#define FIRST_LOOK_BACK_BYTES 65536
/* Far more than a line can show. */
#define BRIEF_LENGTH 4096

typedef struct
{
  WeftRowView view;
  WeftRowPage *page;
  GCancellable *cancellable;
  guint wanted;
  gsize field_limit;

  /* While scanning. */
  WeftEventId bound;
  guint64 skip;
  GArray *found; /* WeftChunk */
} Fetch;

static void
row_clear (gpointer data)
{
  weft_fields_free (((WeftRow *) data)->fields);
  g_clear_pointer (&((WeftRow *) data)->packet, weft_fields_free);
  g_clear_pointer (&((WeftRow *) data)->named, weft_fields_free);
}

static void
page_clear (gpointer data)
{
  WeftRowPage *self = data;

  g_array_unref (self->rows);
  weft_trace_unref (self->trace);
}

WEFT_DEFINE_COUNTED (WeftRowPage, weft_row_page, page_clear)

static void
add_row (const Fetch *fetch, const WeftEvent *event)
{
  WeftInspector *inspector = fetch->view.inspector;
  const WeftFields *packet = weft_inspector_get_packet (inspector, event);
  WeftRow row = { weft_event_get_id (event), event->stream, event->class, event->time };

  row.cpu = weft_inspector_get_cpu (inspector, event);
  row.runner = *weft_inspector_get_runner (inspector, event);
  row.fields = weft_fields_copy (weft_inspector_get_fields (inspector, event), fetch->field_limit);
  row.named = weft_addresses_dup_named_fields (inspector, event, row.fields, TRUE);
  row.packet = packet != NULL ? weft_fields_copy (packet, fetch->field_limit) : NULL;
  g_array_append_val (fetch->page->rows, row);
}

static gint64
rank (const WeftRowView *view, const WeftEventId *id)
{
  g_autoptr (WeftRowWalk) walk = NULL;
  const WeftEvent *event;
  WeftChunkStart start;
  guint64 row;

  if (id->order >= view->frontier && !weft_row_view_is_complete (view))
    return id->order < view->trace->range.begin ? 0 : -1;

  start = weft_chunks_find_id (view->chunks, id);
  walk = weft_row_view_walk (view, start);
  for (row = start.first_row; (event = weft_row_walk_next (walk)) != NULL; row++)
    {
      WeftEventId other = weft_event_get_id (event);

      if (weft_event_id_compare (&other, id) >= 0)
        break;
    }
  return (gint64) row;
}

gint64
weft_row_list_rank (WeftRowList *self, const WeftEventId *id)
{
  g_auto (WeftRowView) view;

  g_return_val_if_fail (self != NULL, 0);

  weft_row_view_init (&view, self);
  return rank (&view, id);
}

static gboolean
take_forward (const WeftChunk *chunk, gpointer data)
{
  Fetch *fetch = data;

  if (weft_event_id_compare (&chunk->first, &fetch->bound) < 0)
    return TRUE;
  if (fetch->skip > 0)
    fetch->skip--;
  else
    g_array_append_vals (fetch->found, chunk, 1);
  return fetch->page->rows->len + fetch->found->len < fetch->wanted;
}

/* Adds the rows that come `skip` after the first at or after `from`. */
static gboolean
scan_forward (Fetch *fetch, WeftEventId from, guint64 skip, GError **error)
{
  WeftRowScan scan = {
    { MAX (from.order, WEFT_TIME_MIN), WEFT_TIME_MAX }, TRUE, take_forward, NULL, fetch
  };
  g_autoptr (WeftRowWalk) walk = NULL;
  const WeftEvent *event;

  fetch->bound = from;
  fetch->skip = skip;
  fetch->found = g_array_new (FALSE, FALSE, sizeof (WeftChunk));
  if (!weft_row_view_scan (&fetch->view, &scan, fetch->cancellable, error))
    {
      g_array_unref (fetch->found);
      return FALSE;
    }

  walk = weft_row_walk_new (fetch->view.trace, NULL, (WeftChunkStart){ .open = fetch->found }, NULL,
                            NULL);
  while ((event = weft_row_walk_next (walk)) != NULL)
    add_row (fetch, event);
  return TRUE;
}

static gboolean
fetch_by_number (Fetch *fetch, guint64 first, GError **error)
{
  const WeftRowView *view = &fetch->view;
  gint64 counted = weft_row_view_is_complete (view)
                       ? G_MAXINT64
                       : rank (view, &(WeftEventId){ view->frontier - 1, G_MAXUINT32, 0, 0 });
  WeftChunkStart start =
      weft_chunks_find_row (view->chunks, counted > 0 ? MIN (first, (guint64) counted - 1) : 0);
  g_autoptr (WeftRowWalk) walk = weft_row_view_walk (view, start);
  const WeftEvent *event;
  guint64 row;

  fetch->page->first_row = (gint64) first;
  fetch->page->at_start = first == 0;
  for (row = start.first_row;
       fetch->page->rows->len < fetch->wanted && (event = weft_row_walk_next (walk)) != NULL
       && event->order < view->frontier;
       row++)
    {
      if (g_cancellable_set_error_if_cancelled (fetch->cancellable, error))
        return FALSE;
      if (row >= first)
        add_row (fetch, event);
    }
  if (fetch->page->rows->len == fetch->wanted || weft_row_view_is_complete (view))
    return TRUE;
  return scan_forward (fetch, weft_event_id_at (view->frontier), first > row ? first - row : 0,
                       error);
}

static gboolean
take_backward (const WeftChunk *chunk, gpointer data)
{
  Fetch *fetch = data;

  if (weft_event_id_compare (&chunk->first, &fetch->bound) >= 0)
    return FALSE;

  if (fetch->found->len >= 2 * fetch->skip)
    g_array_remove_range (fetch->found, 0, fetch->skip);
  g_array_append_vals (fetch->found, chunk, 1);
  return TRUE;
}

/* Moves `id` back by `n_rows`, or to the start of the list. Streams decode only forwards, so this
 * scans ever longer stretches, each ending where the last began. */
static gboolean
scan_backward (Fetch *fetch, WeftEventId *id, guint64 n_rows, GError **error)
{
  const WeftTrace *trace = fetch->view.trace;
  __int128 length = (__int128) (trace->range.end - trace->range.begin) * FIRST_LOOK_BACK_BYTES
                        / (trace->n_bytes + 1)
                    + 1;
  WeftRowScan scan = {
    { 0, CLAMP (id->order, WEFT_TIME_MIN, trace->range.end) }, TRUE, take_backward, NULL, fetch
  };

  fetch->bound = *id;
  for (fetch->skip = n_rows; fetch->skip > 0 && scan.range.end >= trace->range.begin; length *= 4)
    {
      g_autoptr (GArray) found = fetch->found = g_array_new (FALSE, FALSE, sizeof (WeftChunk));
      guint taken;

      scan.range.begin = weft_time_clamp (scan.range.end - length);
      if (!weft_row_view_scan (&fetch->view, &scan, fetch->cancellable, error))
        return FALSE;

      if ((taken = MIN (found->len, fetch->skip)) > 0)
        *id = g_array_index (found, WeftChunk, found->len - taken).first;
      fetch->skip -= taken;
      scan.range.end = scan.range.begin - 1;
    }
  fetch->page->at_start = fetch->skip > 0;
  if (fetch->page->at_start)
    fetch->page->first_row = 0;
  return TRUE;
}

static gboolean
fetch_rows (Fetch *fetch, const WeftEventId *anchor, gint64 skip, GError **error)
{
  gint64 row = anchor != NULL ? rank (&fetch->view, anchor) : 0;
  WeftEventId from;

  if (row >= 0)
    return fetch_by_number (fetch, skip < -row ? 0 : (guint64) row + skip, error);

  from = *anchor;
  return (skip >= 0 || scan_backward (fetch, &from, -(guint64) skip, error))
         && scan_forward (fetch, from, MAX (skip, 0), error);
}

static WeftRowPage *
fetch_page (WeftRowList *self,
            const WeftEventId *anchor,
            gint64 skip,
            guint count,
            gsize field_limit,
            GCancellable *cancellable,
            GError **error)
{
  g_return_val_if_fail (self != NULL, NULL);
  g_return_val_if_fail (error == NULL || *error == NULL, NULL);

  g_autoptr (WeftRowPage) page = g_atomic_rc_box_new0 (WeftRowPage);
  /* One more row tells whether the list goes on, but for a search it could take as long again. */
  Fetch fetch = { .page = page,
                  .cancellable = cancellable,
                  .field_limit = field_limit,
                  .wanted = count == 1 && self->filter != NULL ? 1 : count + 1 };
  gboolean fetched;

  weft_row_view_init (&fetch.view, self);
  page->rows = g_array_new (FALSE, FALSE, sizeof (WeftRow));
  g_array_set_clear_func (page->rows, row_clear);
  page->trace = weft_trace_ref (fetch.view.trace);
  page->first_row = -1;

  fetched = fetch_rows (&fetch, anchor, skip, error);
  weft_row_view_clear (&fetch.view);
  if (!fetched)
    return NULL;

  page->at_end = page->rows->len < fetch.wanted;
  g_array_set_size (page->rows, MIN (page->rows->len, count));
  return g_steal_pointer (&page);
}

WeftRowPage *
weft_row_list_fetch (WeftRowList *self,
                     const WeftEventId *anchor,
                     gint64 skip,
                     guint count,
                     GCancellable *cancellable,
                     GError **error)
{
  return fetch_page (self, anchor, skip, count, BRIEF_LENGTH, cancellable, error);
}

WeftRowPage *
weft_row_list_fetch_whole (WeftRowList *self,
                           const WeftEventId *anchor,
                           gint64 skip,
                           guint count,
                           GCancellable *cancellable,
                           GError **error)
{
  return fetch_page (self, anchor, skip, count, G_MAXSIZE, cancellable, error);
}
