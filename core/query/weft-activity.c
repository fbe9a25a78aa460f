#include "core/query/weft-activity.h"

#include "core/base/weft-limits.h"
#include "core/index/weft-index-private.h"
#include "core/query/weft-rows-private.h"
#include "core/state/weft-model.h"

/* How much is decoded for exact marks: of the trace, or of a filter's counted matches. */
#define MAX_EXACT_BYTES (8 * WEFT_MIB)
#define MAX_EXACT_MATCHES 20000
#define MAX_EXACT_CHUNKS 512
/* For the rows of threads. */
#define MAX_THREAD_BYTES (32 * WEFT_MIB)
#define TYPICAL_EVENT_BYTES 32.0

typedef enum
{
  SERIES_STREAM,
  SERIES_CPU,
  SERIES_THREAD,
  SERIES_USER_EVENTS,
  N_SERIES_KINDS
} SeriesKind;

typedef struct
{
  SeriesKind kind;
  guint machine;
  gint64 id;
} SeriesKey;

typedef struct
{
  SeriesKey key;
  float rows[];
} Series;

struct _WeftActivity
{
  WeftGrid grid;
  WeftActivityDetail detail;
  float *total;
  GHashTable *series;
};

typedef struct
{
  WeftActivity *activity;
  WeftRowView view;
  WeftRange range;
  Series *latest[N_SERIES_KINDS];
} Tally;

static guint
key_hash (gconstpointer data)
{
  const SeriesKey *key = data;

  return g_int64_hash (&key->id) * 8 + key->machine * 65599 + key->kind;
}

static gboolean
key_equal (gconstpointer left, gconstpointer right)
{
  const SeriesKey *a = left, *b = right;

  return a->id == b->id && a->kind == b->kind && a->machine == b->machine;
}

/* NULL if there is no room for another thread. */
static float *
get_rows (Tally *tally, SeriesKey key)
{
  WeftActivity *activity = tally->activity;
  gsize size = sizeof (Series) + activity->grid.n_bins * sizeof (float);
  Series *series = tally->latest[key.kind];

  if ((series == NULL || !key_equal (series, &key))
      && (series = g_hash_table_lookup (activity->series, &key)) == NULL)
    {
      if (key.kind >= SERIES_THREAD
          && g_hash_table_size (activity->series) * size > MAX_THREAD_BYTES)
        return NULL;
      series = g_malloc0 (size);
      series->key = key;
      g_hash_table_add (activity->series, series);
    }
  tally->latest[key.kind] = series;
  return series->rows;
}

static guint
bin_of (const WeftGrid *grid, WeftTime time)
{
  return ((guint64) time - (guint64) grid->begin) / grid->bin_ns;
}

static void
count_in (float *rows, guint bin)
{
  if (rows != NULL)
    rows[bin]++;
}

static void
add_event (Tally *tally, const WeftEvent *event)
{
  WeftInspector *inspector = tally->view.inspector;
  guint bin = bin_of (&tally->activity->grid, event->order);
  guint machine = event->stream->source->machine;
  const WeftRunner *runner = weft_inspector_get_runner (inspector, event);
  int cpu = weft_inspector_get_cpu (inspector, event);
  gint64 id;

  count_in (tally->activity->total, bin);
  count_in (get_rows (tally, (SeriesKey){ SERIES_STREAM, 0, event->stream->index }), bin);
  if (cpu >= 0 || runner->hex_id)
    count_in (get_rows (tally, (SeriesKey){ SERIES_CPU, machine, MAX (cpu, 0) }), bin);
  if (!runner->known)
    return;

  id = weft_id_is_contained (weft_runner_get_id (runner)) ? weft_runner_get_id (runner)
                                                          : runner->tid;
  count_in (get_rows (tally, (SeriesKey){ SERIES_THREAD, machine, id }), bin);
  if (weft_inspector_is_user_event (inspector, event))
    count_in (get_rows (tally, (SeriesKey){ SERIES_USER_EVENTS, machine, id }), bin);
}

static void
map_events (WeftScanJob *job, gpointer data)
{
  Tally *tally = data;
  const WeftFilter *filter = tally->view.list->filter;
  const WeftEvent *event;

  while ((event = weft_scan_job_next (job)) != NULL)
    if (filter == NULL || weft_filter_matches (filter, tally->view.inspector, event))
      add_event (tally, event);
}

static void
add_matches (Tally *tally, GCancellable *cancellable)
{
  WeftEventId first = weft_event_id_at (tally->range.begin);
  g_autoptr (WeftRowWalk) walk =
      weft_row_view_walk (&tally->view, weft_chunks_find_id (tally->view.chunks, &first));
  const WeftEvent *event;

  while ((event = weft_row_walk_next (walk)) != NULL && event->order <= tally->range.end
         && !g_cancellable_is_cancelled (cancellable))
    if (event->order >= tally->range.begin)
      add_event (tally, event);
}

/* Spreads rows evenly over `span`, and counts those within `within`. */
static void
spread (Tally *tally, const WeftStream *stream, WeftRange span, double n_rows, WeftRange within)
{
  const WeftGrid *grid = &tally->activity->grid;
  WeftRange part = weft_range_intersect (span, within);
  double per_ns = n_rows / (double) (span.end - span.begin + 1);
  float *stream_rows, *cpu_rows;

  if (part.begin > part.end || n_rows <= 0)
    return;

  stream_rows = get_rows (tally, (SeriesKey){ SERIES_STREAM, 0, stream->index });
  cpu_rows = stream->cpu >= 0
                 ? get_rows (tally, (SeriesKey){ SERIES_CPU, stream->source->machine, stream->cpu })
                 : NULL;
  for (guint bin = bin_of (grid, part.begin); part.begin <= part.end; bin++)
    {
      WeftTime next =
          weft_time_clamp (MIN (grid->begin + (__int128) grid->bin_ns * (bin + 1) - 1, part.end))
          + 1;
      float rows = (float) (per_ns * (double) (next - part.begin));

      tally->activity->total[bin] += rows;
      stream_rows[bin] += rows;
      if (cpu_rows != NULL)
        cpu_rows[bin] += rows;
      part.begin = next;
    }
}

static void
spread_chunk (Tally *tally, const WeftChunk *chunk, WeftRange within)
{
  if (chunk->first.stream < tally->view.trace->streams->len)
    spread (tally, weft_trace_stream (tally->view.trace, chunk->first.stream),
            (WeftRange){ chunk->first.order, chunk->last }, (double) chunk->n_rows, within);
}

static void
add_chunks (Tally *tally, WeftRange within)
{
  WeftEventId first = weft_event_id_at (within.begin);
  WeftChunkStart start = weft_chunks_find_id (tally->view.chunks, &first);
  g_autoptr (GArray) open = start.open;
  WeftChunk chunk;

  for (guint i = 0; i < open->len; i++)
    spread_chunk (tally, &g_array_index (open, WeftChunk, i), within);
  for (guint i = start.next;
       weft_chunks_get (tally->view.chunks, i, &chunk) && chunk.first.order <= within.end; i++)
    spread_chunk (tally, &chunk, within);
}

static void
add_packets (Tally *tally, WeftRange within)
{
  for (guint i = 0; i < tally->view.trace->streams->len; i++)
    {
      const WeftStream *stream = weft_trace_stream (tally->view.trace, i);

      for (guint j = weft_stream_find_packet (stream, within.begin);
           j < stream->packets->len && weft_stream_packet (stream, j)->begin <= within.end; j++)
        {
          const WeftPacket *packet = weft_stream_packet (stream, j);

          spread (tally, stream, (WeftRange){ packet->begin, packet->end },
                  (double) (packet->end_bit - packet->first_bit) / 8 / TYPICAL_EVENT_BYTES, within);
        }
    }
}

static gboolean
has_few_matches (const Tally *tally)
{
  WeftEventId first = weft_event_id_at (tally->range.begin),
              end = weft_event_id_at (tally->range.end + 1);
  WeftChunkStart from, to;

  if (tally->view.list->filter == NULL || tally->range.end >= tally->view.frontier)
    return FALSE;

  from = weft_chunks_find_id (tally->view.chunks, &first);
  to = weft_chunks_find_id (tally->view.chunks, &end);
  g_array_unref (from.open);
  g_array_unref (to.open);
  return to.first_row - from.first_row <= MAX_EXACT_MATCHES
         && to.next - from.next <= MAX_EXACT_CHUNKS;
}

static WeftActivityDetail
fill (Tally *tally, GCancellable *cancellable)
{
  const WeftRowView *view = &tally->view;
  WeftRange counted = { tally->range.begin, MIN (tally->range.end, view->frontier - 1) };
  WeftRange uncounted = { MAX (tally->range.begin, view->frontier), tally->range.end };

  if (tally->range.begin > tally->range.end)
    return WEFT_ACTIVITY_EXACT;
  if (has_few_matches (tally))
    {
      add_matches (tally, cancellable);
      return WEFT_ACTIVITY_EXACT;
    }
  if (weft_trace_estimate_bytes (view->trace, tally->range) <= MAX_EXACT_BYTES)
    {
      weft_scan_run (&(WeftScan){ .trace = view->trace,
                                  .range = tally->range,
                                  .jobs = 1,
                                  .data = tally,
                                  .map = map_events },
                     cancellable, NULL);
      return WEFT_ACTIVITY_EXACT;
    }

  if (counted.begin <= counted.end)
    add_chunks (tally, counted);
  if (uncounted.begin > uncounted.end)
    return WEFT_ACTIVITY_COUNTED;
  if (view->list->filter == NULL)
    add_packets (tally, uncounted);
  return WEFT_ACTIVITY_ESTIMATED;
}

WeftActivity *
weft_activity_compute (WeftRowList *rows, const WeftGrid *grid, GCancellable *cancellable)
{
  g_autoptr (WeftActivity) self = g_atomic_rc_box_new0 (WeftActivity);
  Tally tally = { .activity = self };

  g_return_val_if_fail (grid != NULL, NULL);

  self->grid = *grid;
  self->total = g_new0 (float, grid->n_bins);
  self->series = g_hash_table_new_full (key_hash, key_equal, g_free, NULL);

  weft_row_view_init (&tally.view, rows);
  tally.range = weft_range_intersect (weft_grid_get_range (grid), tally.view.trace->range);
  self->detail = fill (&tally, cancellable);
  weft_row_view_clear (&tally.view);
  return g_cancellable_is_cancelled (cancellable) ? NULL : g_steal_pointer (&self);
}

static void
activity_clear (gpointer data)
{
  WeftActivity *self = data;

  g_free (self->total);
  g_hash_table_unref (self->series);
}

void
weft_activity_unref (WeftActivity *self)
{
  g_atomic_rc_box_release_full (self, activity_clear);
}

gsize
weft_activity_get_size (const WeftActivity *self)
{
  g_return_val_if_fail (self != NULL, 0);

  return (g_hash_table_size (self->series) + 1)
         * (sizeof (Series) + self->grid.n_bins * sizeof (float));
}

WeftActivityDetail
weft_activity_get_detail (const WeftActivity *self)
{
  return self->detail;
}

const float *
weft_activity_get_total (const WeftActivity *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return self->total;
}

static const float *
find_rows (const WeftActivity *self, SeriesKey key)
{
  const Series *series = g_hash_table_lookup (self->series, &key);

  return series != NULL ? series->rows : NULL;
}

const float *
weft_activity_get_stream (const WeftActivity *self, guint stream)
{
  g_return_val_if_fail (self != NULL, NULL);

  return find_rows (self, (SeriesKey){ SERIES_STREAM, 0, stream });
}

/* A thread that is known only within its container shares its id with others. */
static gint64
get_series_id (const WeftLaneKey *lane)
{
  return lane->kind == WEFT_LANE_THREAD && lane->birth > WEFT_TIME_MIN
                 && lane->birth <= weft_guest_birth (WEFT_SPACE_MASK)
             ? weft_virtual_id (lane->birth - WEFT_TIME_MIN, lane->id)
             : lane->id;
}

const float *
weft_activity_get_lane (const WeftActivity *self, const WeftLaneKey *lane)
{
  g_return_val_if_fail (self != NULL, NULL);
  g_return_val_if_fail (lane != NULL, NULL);

  return find_rows (self, (SeriesKey){ lane->kind == WEFT_LANE_THREAD ? SERIES_THREAD : SERIES_CPU,
                                       lane->machine, get_series_id (lane) });
}

const float *
weft_activity_get_user_events (const WeftActivity *self, const WeftLaneKey *thread)
{
  g_return_val_if_fail (self != NULL, NULL);
  g_return_val_if_fail (thread != NULL, NULL);

  return find_rows (self,
                    (SeriesKey){ SERIES_USER_EVENTS, thread->machine, get_series_id (thread) });
}
