#include "core/query/weft-scope.h"

static const WeftLaneKey *
find_first (const WeftScope *self, gboolean thread)
{
  for (guint i = 0; self->lanes != NULL && i < self->lanes->len; i++)
    if ((g_array_index (self->lanes, WeftLaneKey, i).kind == WEFT_LANE_THREAD) == thread)
      return &g_array_index (self->lanes, WeftLaneKey, i);
  return NULL;
}

const WeftLaneKey *
weft_scope_get_thread (const WeftScope *self)
{
  g_return_val_if_fail (self != NULL, NULL);

  return find_first (self, TRUE);
}

const WeftLaneKey *
weft_scope_get_cpu (const WeftScope *self)
{
  return find_first (self, FALSE);
}

static gboolean
has_lane (const WeftScope *self, const WeftLaneKey *lane)
{
  if (self->machine != WEFT_ANY_MACHINE && self->machine != lane->machine)
    return FALSE;
  if (find_first (self, lane->kind == WEFT_LANE_THREAD) == NULL)
    return TRUE;

  for (guint i = 0; i < self->lanes->len; i++)
    {
      WeftLaneKey wanted = g_array_index (self->lanes, WeftLaneKey, i);

      if (wanted.machine == WEFT_ANY_MACHINE)
        wanted.machine = lane->machine;
      if (wanted.birth == WEFT_ANY_BIRTH)
        wanted.birth = lane->birth;
      if (weft_lane_key_equal (&wanted, lane))
        return TRUE;
    }
  return FALSE;
}

gboolean
weft_scope_has_thread (const WeftScope *self, const WeftLaneKey *thread)
{
  return has_lane (self, thread);
}

gboolean
weft_scope_has_cpu (const WeftScope *self, guint machine, int cpu)
{
  return has_lane (self, &(WeftLaneKey){ WEFT_LANE_CPU, machine, cpu });
}

gboolean
weft_scope_is_whole (const WeftScope *self, const WeftTrace *trace)
{
  g_return_val_if_fail (self != NULL && trace != NULL, FALSE);

  return self->range.begin <= trace->range.begin && self->range.end >= trace->range.end
         && self->lanes == NULL && self->machine == WEFT_ANY_MACHINE;
}
