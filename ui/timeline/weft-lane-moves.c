/* The order that the user has dragged rows into, laid over the one that they are listed in. */
#include "ui/timeline/weft-lane-list.h"

guint64
weft_lane_list_identify (const WeftLaneList *self, guint index)
{
  const WeftLaneRow *row = weft_lane_list_row (self, index);
  guint64 id = row->item;

  if (row->kind == WEFT_ROW_GROUP)
    id = g_str_hash (weft_lane_list_group (self, index)->id);
  else if (row->kind == WEFT_ROW_EXTRA)
    id = GPOINTER_TO_SIZE (self->extra_lanes->pdata[row->item]);
  return id << 3 | row->kind;
}

guint
weft_lane_list_skip (const WeftLaneList *self, guint index)
{
  guint end = index + 1;

  while (end < self->rows->len && end != self->n_pinned_rows
         && weft_lane_list_row (self, end)->depth > weft_lane_list_row (self, index)->depth)
    end++;
  return end;
}

static void
rotate (gpointer items, gsize size, guint first, guint middle, guint end)
{
  g_autofree char *head = g_memdup2 ((char *) items + first * size, (middle - first) * size);

  memmove ((char *) items + first * size, (char *) items + middle * size, (end - middle) * size);
  memcpy ((char *) items + (first + end - middle) * size, head, (middle - first) * size);
}

static void
apply_move (WeftLaneList *self, const WeftLaneMove *move, guint *origins)
{
  guint from = G_MAXUINT, to = G_MAXUINT, end;

  for (guint i = 0; i < self->rows->len; i++)
    {
      guint64 id = weft_lane_list_identify (self, i);

      from = id == move->row ? i : from;
      to = id == move->target ? i : to;
    }
  /* Either may be hidden just now, or pinned since. */
  if (MAX (from, to) == G_MAXUINT || (from < self->n_pinned_rows) != (to < self->n_pinned_rows))
    return;
  end = weft_lane_list_skip (self, from);
  to = move->is_after ? weft_lane_list_skip (self, to) : to;
  if (to >= from && to <= end)
    return;

  rotate (self->rows->data, sizeof (WeftLaneRow), MIN (from, to), to < from ? from : end,
          MAX (end, to));
  rotate (origins, sizeof *origins, MIN (from, to), to < from ? from : end, MAX (end, to));
}

guint *
weft_lane_list_apply_moves (WeftLaneList *self, const GArray *moves)
{
  g_autofree guint *origins = NULL;
  guint *places;
  int y = 0;

  if (moves->len == 0 || self->rows->len == 0)
    return NULL;
  origins = g_new (guint, self->rows->len);
  for (guint i = 0; i < self->rows->len; i++)
    origins[i] = i;
  for (guint i = 0; i < moves->len; i++)
    apply_move (self, &g_array_index (moves, WeftLaneMove, i), origins);

  places = g_new (guint, self->rows->len);
  for (guint i = 0; i < self->rows->len; i++)
    {
      g_array_index (self->rows, WeftLaneRow, i).y = y;
      y += weft_lane_list_row (self, i)->height;
      places[origins[i]] = i;
    }
  return places;
}
