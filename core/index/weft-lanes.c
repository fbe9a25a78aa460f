#include "core/index/weft-lanes.h"

static gboolean
find_lane (const WeftModel *model, const WeftLaneKey *key, guint32 *lane, WeftThreadId *id)
{
  const WeftModelThread *thread;
  const WeftModelCpu *cpu;

  if (key->kind != WEFT_LANE_THREAD)
    {
      if ((cpu = weft_model_find_cpu (model, key->machine, key->id)) == NULL)
        return FALSE;
      *lane = key->kind == WEFT_LANE_CPU ? cpu->info.lane : cpu->info.irq_lane;
      return TRUE;
    }

  if ((thread = weft_model_find_thread (model, key->machine, key->id, key->birth)) == NULL)
    return FALSE;
  *lane = thread->info.lane;
  *id = thread->id;
  return TRUE;
}

WeftLaneReader *
weft_lane_open (WeftIndex *index, const WeftLaneKey *lane, WeftRange range, WeftThreadId *thread)
{
  g_return_val_if_fail (index != NULL, NULL);

  const WeftModel *model = index->states->model;
  WeftThreadId id = WEFT_NO_THREAD;
  guint32 number;
  gboolean found;

  weft_store_lock (model->store);
  found = find_lane (model, lane, &number, &id);
  weft_store_unlock (model->store);
  if (thread != NULL)
    *thread = id;
  return found ? weft_lane_reader_new (model->store, number, range) : NULL;
}

const char *
weft_lane_get_step_name (WeftIndex *index, WeftLaneKind kind, const WeftStep *step)
{
  return kind == WEFT_LANE_CPU
             ? NULL
             : weft_names_get (index->names, step->detail >> (kind == WEFT_LANE_IRQ ? 2 : 1));
}
