/* A preview is an index of just the part of a trace that the user looks at, for as long as the real
 * one has not come that far. What happened before it is unknown to it. */
#include "core/base/weft-limits.h"
#include "core/index/weft-index-private.h"

#define MAX_PREVIEW_BYTES (64 * WEFT_MIB)
/* Some of the trace on either side: it makes states known, and serves the next request. */
#define MARGIN_BYTES (2 * WEFT_MIB)
#define MAX_PREVIEWS 12

static WeftIndex *
find_preview (WeftIndex *self, const WeftTrace *trace, WeftRange range)
{
  for (GList *link = self->previews.head; link != NULL; link = link->next)
    {
      WeftIndex *preview = link->data;

      if (preview->trace == trace && preview->range.begin <= range.begin
          && range.end <= preview->range.end)
        {
          g_queue_unlink (&self->previews, link);
          g_queue_push_head_link (&self->previews, link);
          return preview;
        }
    }
  return NULL;
}

static WeftIndex *
build_preview (WeftIndex *self, WeftTrace *trace, WeftRange range, GCancellable *cancellable)
{
  WeftIndexOptions options = { self->options.jobs, TRUE, self->options.rules };
  g_autoptr (WeftIndex) preview = weft_index_new (trace, &options);
  __int128 margin =
      (__int128) (trace->range.end - trace->range.begin) * MARGIN_BYTES / (trace->n_bytes + 1);

  /* Its strings must last as long as the index that it stands in for. */
  if (self->preview_names == NULL)
    self->preview_names = weft_names_new ();
  weft_names_free (preview->names);
  preview->names = preview->states->model->names = self->preview_names;
  preview->owns_names = FALSE;

  preview->range =
      weft_range_intersect (trace->range, (WeftRange){ weft_time_clamp (range.begin - margin),
                                                       weft_time_clamp (range.end + margin) });
  if (!weft_index_build (preview, &(WeftProgress){ cancellable }, NULL))
    return NULL;

  g_queue_push_head (&self->previews, g_steal_pointer (&preview));
  if (self->previews.length > MAX_PREVIEWS)
    weft_index_unref (g_queue_pop_tail (&self->previews));
  return g_queue_peek_head (&self->previews);
}

WeftIndex *
weft_index_dup_view (WeftIndex *self, WeftRange range, GCancellable *cancellable)
{
  g_autoptr (WeftTrace) trace = weft_index_dup_trace (self);
  g_autoptr (GMutexLocker) locker = NULL;
  WeftIndex *view;

  range = weft_range_intersect (range, trace->range);
  if (range.begin > range.end || range.end < weft_index_get_frontier (self)
      || trace->horizon <= WEFT_TIME_MAX
      || weft_trace_estimate_bytes (trace, range) > MAX_PREVIEW_BYTES)
    return weft_index_ref (self);

  locker = g_mutex_locker_new (&self->preview_mutex);
  if ((view = find_preview (self, trace, range)) == NULL)
    view = build_preview (self, trace, range, cancellable);
  return weft_index_ref (view != NULL ? view : self);
}
