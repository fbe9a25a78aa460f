/* A transfer is up to three steps at one time, of which the last has the direction for a state. */
#include "core/analysis/resources/weft-ledger.h"

enum
{
  STEP_PLACE = WEFT_TRANSFER_OTHER + 1,
  STEP_DURATION
};

void
weft_ledger_add (WeftStore *store, guint32 lane, const WeftTransfer *transfer)
{
  weft_store_append (store, lane, transfer->end, STEP_PLACE, transfer->cpu + 1, transfer->tid + 1);
  if (transfer->duration_ns > 0)
    weft_store_append (store, lane, transfer->end, STEP_DURATION, 0, transfer->duration_ns);
  weft_store_append (store, lane, transfer->end, transfer->direction, transfer->account,
                     (guint64) MAX (transfer->bytes, -1) + 1);
}

gboolean
weft_ledger_next (WeftLaneReader *reader, WeftTime begin, WeftTransfer *transfer)
{
  WeftStep step;

  *transfer = (WeftTransfer){ .tid = -1, .cpu = -1 };
  while (weft_lane_reader_next (reader, &step))
    if (step.begin < begin)
      continue;
    else if (step.state == STEP_PLACE)
      *transfer =
          (WeftTransfer){ .tid = (gint64) (step.extra - 1), .cpu = (int) (step.detail - 1) };
    else if (step.state == STEP_DURATION)
      transfer->duration_ns = (gint64) step.extra;
    else if (step.state <= WEFT_TRANSFER_OTHER)
      {
        transfer->end = step.begin;
        transfer->account = step.detail;
        transfer->direction = step.state;
        transfer->bytes = (gint64) (step.extra - 1);
        return TRUE;
      }
  return FALSE;
}
