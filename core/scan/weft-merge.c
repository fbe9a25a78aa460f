#include "core/scan/weft-merge.h"

void
weft_merge_push (WeftMerge *self, gpointer item)
{
  g_return_if_fail (self != NULL);

  guint place = self->length++;

  if (place == self->capacity)
    {
      self->capacity = MAX (self->capacity * 2, 16);
      self->items = g_renew (WeftEventId *, self->items, self->capacity);
    }
  for (; place > 0 && weft_event_id_compare (item, self->items[(place - 1) / 2]) < 0;
       place = (place - 1) / 2)
    self->items[place] = self->items[(place - 1) / 2];
  self->items[place] = item;
}

gpointer
weft_merge_pop (WeftMerge *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  gpointer top = weft_merge_top (self);

  if (top != NULL)
    {
      self->items[0] = self->items[--self->length];
      weft_merge_sink_top (self);
    }
  return top;
}

void
weft_merge_clear (WeftMerge *self, GDestroyNotify free_item)
{
  for (guint i = 0; free_item != NULL && i < self->length; i++)
    free_item (self->items[i]);
  g_free (self->items);
  *self = (WeftMerge){ 0 };
}
