/* A lane that lists transfers, such as a disk's requests, so that any scope can be summed up. */
#pragma once

#include "core/store/weft-store.h"

typedef enum
{
  WEFT_TRANSFER_IN,    /* read or received */
  WEFT_TRANSFER_OUT,   /* written or sent */
  WEFT_TRANSFER_OTHER, /* a flush, a sync or a discard; or it is unknown */
} WeftDirection;

typedef struct
{
  WeftTime end;
  guint account; /* the number of the series that stands for the disk, interface or file */
  WeftDirection direction;
  gint64 bytes;       /* negative if it failed */
  gint64 tid;         /* or -1 */
  int cpu;            /* or -1 */
  gint64 duration_ns; /* or 0 */
} WeftTransfer;

/* For the thread that holds the store's lock. */
void weft_ledger_add (WeftStore *store, guint32 lane, const WeftTransfer *transfer);
/* The next that ends at `begin` or later. `reader` must have started before that. */
gboolean weft_ledger_next (WeftLaneReader *reader, WeftTime begin, WeftTransfer *transfer);
