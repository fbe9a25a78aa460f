/* A heap of items that each start with a WeftEventId, the least on top. */
#pragma once

#include "core/trace/weft-event.h"

typedef struct
{
  WeftEventId **items;
  guint length;
  guint capacity;
} WeftMerge;

static inline gpointer
weft_merge_top (const WeftMerge *self)
{
  return self->length > 0 ? self->items[0] : NULL;
}

/* Restores the order after the top item's id has grown. */
static inline void
weft_merge_sink_top (WeftMerge *self)
{
  WeftEventId **items = self->items;
  WeftEventId *sinking = items[0];
  guint place = 0;

  for (guint child = 1; child < self->length; child = 2 * place + 1)
    {
      if (child + 1 < self->length)
        child += weft_event_id_compare (items[child + 1], items[child]) < 0;
      if (weft_event_id_compare (sinking, items[child]) <= 0)
        break;
      items[place] = items[child];
      place = child;
    }
  items[place] = sinking;
}

void weft_merge_push (WeftMerge *self, gpointer item);
gpointer weft_merge_pop (WeftMerge *self);
/* `free_item` may be NULL. */
void weft_merge_clear (WeftMerge *self, GDestroyNotify free_item);
