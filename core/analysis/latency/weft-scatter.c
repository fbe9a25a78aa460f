#include "core/analysis/latency/weft-scatter.h"

#include <math.h>

typedef struct
{
  WeftScatterAxis axis;
  const WeftGrid *grid;
  guint64 *bins;
} Fill;

typedef struct
{
  WeftScatterAxis axis;
  int level;
  int distance;
  WeftInstance *nearest;
} Pick;

guint
weft_scatter_get_level (WeftScatterAxis axis, gint64 ns)
{
  double share = log ((double) CLAMP (ns, axis.min_ns, axis.max_ns) / (double) axis.min_ns)
                 / log ((double) axis.max_ns / (double) axis.min_ns);

  return (guint) round (share * (WEFT_SCATTER_LEVELS - 1));
}

static void
fill_bins (const WeftInstance *instances, guint n_instances, gpointer data)
{
  const Fill *self = data;

  for (guint i = 0; i < n_instances; i++)
    self->bins[(instances[i].start - self->grid->begin) / self->grid->bin_ns] |=
        G_GUINT64_CONSTANT (1) << weft_scatter_get_level (self->axis, instances[i].duration_ns);
}

guint64 *
weft_scatter_fill (WeftIndex *index,
                   WeftLatencyQuery query,
                   WeftScatterAxis axis,
                   const WeftGrid *grid,
                   WeftProgress *progress)
{
  g_return_val_if_fail (grid != NULL, NULL);
  g_return_val_if_fail (axis.min_ns > 0 && axis.max_ns > axis.min_ns, NULL);

  g_autofree guint64 *bins = g_new0 (guint64, grid->n_bins);

  query.scope.range =
      (WeftRange){ grid->begin,
                   weft_time_clamp (grid->begin + (__int128) grid->bin_ns * grid->n_bins - 1) };
  return weft_instances_find (index, &query, fill_bins, &(Fill){ axis, grid, bins }, progress, NULL)
             ? g_steal_pointer (&bins)
             : NULL;
}

static void
weigh (const WeftInstance *instances, guint n_instances, gpointer data)
{
  Pick *self = data;

  for (guint i = 0; i < n_instances; i++)
    {
      int distance =
          abs ((int) weft_scatter_get_level (self->axis, instances[i].duration_ns) - self->level);

      if (distance < self->distance
          || (distance == self->distance
              && weft_instance_compare (&instances[i], self->nearest) < 0))
        *self->nearest = instances[i];
      self->distance = MIN (self->distance, distance);
    }
}

gboolean
weft_scatter_pick (WeftIndex *index,
                   WeftLatencyQuery query,
                   WeftScatterAxis axis,
                   WeftRange range,
                   int level,
                   WeftInstance *instance)
{
  g_return_val_if_fail (instance != NULL, FALSE);

  Pick pick = { axis, level, G_MAXINT, instance };

  query.scope.range = range;
  weft_instances_find (index, &query, weigh, &pick, NULL, NULL);
  return pick.distance < G_MAXINT;
}
