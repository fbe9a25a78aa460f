#include "core/base/weft-time.h"

static int
compare_begins (gconstpointer left, gconstpointer right)
{
  const WeftRange *a = left, *b = right;

  return (a->begin > b->begin) - (a->begin < b->begin);
}

GArray *
weft_ranges_merge (GArray *ranges)
{
  g_return_val_if_fail (ranges != NULL, NULL);

  WeftRange *all = (WeftRange *) ranges->data;
  guint length = 0;

  g_array_sort (ranges, compare_begins);
  for (guint i = 0; i < ranges->len; i++)
    if (length > 0 && all[i].begin <= all[length - 1].end)
      all[length - 1] = weft_range_union (all[length - 1], all[i]);
    else
      all[length++] = all[i];
  return g_array_set_size (ranges, length);
}
