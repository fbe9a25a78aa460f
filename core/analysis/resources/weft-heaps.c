#include "core/analysis/resources/weft-heaps.h"

/* In all processes together; they take about 40 MB. */
#define MAX_BLOCKS 1000000

struct _WeftHeaps
{
  WeftSeriesSet *set;
  GHashTable *tables; /* for each series, the sizes by address */
  guint n_blocks;
};

WeftHeaps *
weft_heaps_new (WeftSeriesSet *set)
{
  WeftHeaps self = { set, g_hash_table_new_full (NULL, NULL, NULL,
                                                 (GDestroyNotify) g_hash_table_unref) };

  return g_memdup2 (&self, sizeof self);
}

void
weft_heaps_free (WeftHeaps *self)
{
  g_hash_table_unref (self->tables);
  g_free (self);
}

static void
forget (WeftHeaps *self, WeftTimeSeries *heap)
{
  GHashTable *sizes = g_hash_table_lookup (self->tables, heap);

  self->n_blocks -= sizes != NULL ? g_hash_table_size (sizes) : 0;
  g_hash_table_remove (self->tables, heap);
}

/* A block from before the recording has no known size, and was never counted. */
static gsize
release (WeftHeaps *self, GHashTable *sizes, guint64 address)
{
  gpointer size = NULL;

  if (address != 0)
    self->n_blocks -= g_hash_table_steal_extended (sizes, GSIZE_TO_POINTER (address), NULL, &size);
  return GPOINTER_TO_SIZE (size);
}

void
weft_heaps_change (WeftHeaps *self,
                   WeftTimeSeries *heap,
                   WeftTime time,
                   guint64 freed,
                   guint64 allocated,
                   guint64 size)
{
  GHashTable *sizes = g_hash_table_lookup (self->tables, heap);
  double bytes;

  if (heap == NULL || heap->end != WEFT_TIME_MAX)
    return;
  if (sizes == NULL)
    g_hash_table_insert (self->tables, heap, sizes = g_hash_table_new (NULL, NULL));

  /* An address that is given out again was freed, whether or not the trace shows it. */
  bytes = heap->value - (double) release (self, sizes, freed);
  bytes -= (double) release (self, sizes, allocated);
  if (allocated != 0 && size > 0)
    {
      if (self->n_blocks == MAX_BLOCKS)
        {
          heap->end = time;
          forget (self, heap);
          return;
        }
      g_hash_table_insert (sizes, GSIZE_TO_POINTER (allocated), GSIZE_TO_POINTER (size));
      self->n_blocks++;
      bytes += (double) size;
    }
  if (bytes != heap->value)
    weft_series_put_level (self->set, heap, time, bytes);
}

/* The first start is announced after some allocations; a further one is taken for an exec. */
void
weft_heaps_restart (WeftHeaps *self, WeftTimeSeries *heap, WeftTime time)
{
  if (heap == NULL || heap->note++ == 0 || heap->value == 0 || heap->end != WEFT_TIME_MAX)
    return;
  forget (self, heap);
  weft_series_put_level (self->set, heap, time, 0);
}
