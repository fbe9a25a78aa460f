#include "core/query/weft-threads.h"

const WeftThread *
weft_catalog_find_thread (const WeftCatalog *self, WeftIndex *index, const WeftLaneKey *lane)
{
  g_return_val_if_fail (self != NULL && lane != NULL, NULL);

  WeftThreadId id = weft_index_find_thread (index, lane->machine, lane->id, lane->birth);

  return id < self->threads->len ? weft_catalog_thread (self, id) : NULL;
}

const WeftThread *
weft_catalog_find_leader (const WeftCatalog *self, WeftIndex *index, const WeftThread *thread)
{
  g_return_val_if_fail (thread != NULL, NULL);

  WeftLaneKey leader = { WEFT_LANE_THREAD, thread->machine, thread->pid, thread->seen.begin };

  return thread->pid >= 0 && thread->pid != thread->tid
             ? weft_catalog_find_thread (self, index, &leader) ?: thread
             : thread;
}
